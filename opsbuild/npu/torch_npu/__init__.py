"""opsbuild's stand-in for torch_npu: the `npu` device, on the CPU emulator.

It is imported from a copy in opsbuild's cache, which also has `include/` and `lib/` for extensions.
"""

import sys
from enum import IntEnum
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

from torch_npu import npu, utils  # noqa: E402, F401

torch._register_device_module("npu", npu)
torch.utils.generate_methods_for_privateuse1_backend(for_storage=True)
for _name in ("memory", "random", "streams"):
    sys.modules[f"torch.npu.{_name}"] = getattr(npu, _name)
watch_children()


class Format(IntEnum):
    UNDEFINED = -1
    NCHW = 0
    NHWC = 1
    ND = 2
    NC1HWC0 = 3
    FRACTAL_Z = 4
    NC1HWC0_C04 = 12
    HWCN = 16
    NDHWC = 27
    FRACTAL_NZ = 29
    NCDHW = 30
    NDC1HWC0 = 32
    FRACTAL_Z_3D = 33
    NC = 35
    NCL = 47


def get_npu_format(tensor: torch.Tensor) -> Format:
    return Format(torch.ops.opsbuild_npu.format_of(tensor))


def npu_format_cast(tensor: torch.Tensor, acl_format: int | torch.Tensor) -> torch.Tensor:
    """To a format that keeps the usual order of elements. Private formats are not modelled."""
    wanted = get_npu_format(acl_format) if isinstance(acl_format, torch.Tensor) else acl_format
    return torch.ops.opsbuild_npu.format_cast(tensor, int(wanted))


def __getattr__(name: str) -> Any:
    if not name.removeprefix("_").startswith("npu_"):
        raise errors.MissingName(f"torch_npu.{name}")

    # A file may import a fused operator that most of its tests never call.
    def fused(*arguments: Any, **keywords: Any) -> NoReturn:
        raise errors.NotModelled(f"torch_npu.{name}", "Write it with torch's operators, or use a device.")

    return fused
