"""For a setup.py."""

from pathlib import Path
from typing import Any

from torch.utils.cpp_extension import CppExtension

PYTORCH_NPU_INSTALL_PATH = str(Path(__file__).parents[1])


def NpuExtension(name: str, sources: list[str], *arguments: Any, **settings: Any) -> Any:
    """torch's CppExtension, with torch_npu's headers and library."""
    added = {
        "include_dirs": f"{PYTORCH_NPU_INSTALL_PATH}/include",
        "library_dirs": f"{PYTORCH_NPU_INSTALL_PATH}/lib",
        "libraries": "torch_npu",
    }
    for key, value in added.items():
        settings[key] = [*settings.get(key, ()), value]
    return CppExtension(name, sources, *arguments, **settings)
