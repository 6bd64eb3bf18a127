"""opsbuild's stand-in for torch_npu: the `npu` device, on the CPU emulator.

It is imported from a copy in opsbuild's cache, which also has `include/` and `lib/` for extensions.
"""

import sys
from pathlib import Path
from typing import Any, NoReturn

import torch

from opsbuild import __version__ as __opsbuild__
from opsbuild.npu import errors
from opsbuild.npu.children import watch_children

# torch_npu's releases are numbered as the torch that they are for.
__version__ = f"{torch.__version__.partition('+')[0]}+opsbuild.{__opsbuild__}"


def _register() -> Any:
    taken = torch._C._get_privateuse1_backend_name()
    if taken != "privateuseone":
        raise ImportError(f"torch has room for one added device, and '{taken}' has taken it")
    torch.utils.rename_privateuse1_backend("npu")
    library = torch.library.Library("opsbuild_npu", "FRAGMENT")
    library.define("raise_faults(int[] journal) -> ()")
    library.impl("raise_faults", errors.raise_faults, "CPU")
    library.define("raise_lacking(str what, str hint) -> ()")
    library.impl("raise_lacking", errors.raise_lacking, "CPU")
    torch.ops.load_library(Path(__file__).with_name("lib") / "libtorch_npu.so")
    return library


# Its operators last as long as it does.
_library = _register()

from torch_npu import _C, npu, utils  # noqa: E402, F401
from torch_npu.formats import *  # noqa: E402, F403

torch._register_device_module("npu", npu)
torch.utils.generate_methods_for_privateuse1_backend(for_storage=True)
for _name in ("memory", "random", "streams"):
    sys.modules[f"torch.npu.{_name}"] = getattr(npu, _name)
watch_children()


def __getattr__(name: str) -> Any:
    if not name.removeprefix("_").startswith("npu_"):
        raise errors.MissingName(f"torch_npu.{name}")

    # A file may import a fused operator that most of its tests never call.
    def fused(*arguments: Any, **keywords: Any) -> NoReturn:
        raise errors.NotModelled(f"torch_npu.{name}", "Write it with torch's operators, or use a device.")

    return fused
