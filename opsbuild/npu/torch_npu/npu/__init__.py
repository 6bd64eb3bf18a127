"""torch.npu. The emulator has one device, so a function that takes a device only checks it."""

from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import torch
from torch_npu.npu import graphs, memory, random, streams  # noqa: F401
from torch_npu.npu.graphs import *  # noqa: F403
from torch_npu.npu.memory import *  # noqa: F403
from torch_npu.npu.random import *  # noqa: F403
from torch_npu.npu.streams import *  # noqa: F403
from torch_npu.npu.utils import Device, checked_device

from opsbuild.npu.errors import MissingName, NotModelled


class _Config(SimpleNamespace):
    def __setattr__(self, name: str, value: Any) -> None:
        if name == "allow_internal_format":
            torch.ops.opsbuild_npu.allow_private_formats(bool(value))
        super().__setattr__(name, value)


config = _Config(allow_internal_format=False)
# These only choose how CANN runs torch's own operators, which the CPU computes here.
matmul = SimpleNamespace(allow_hf32=False)
conv = SimpleNamespace(allow_hf32=True)
_compiles_just_in_time = False
# torch_npu numbers the chips of a family in this order.
_SOC_VERSIONS = {
    "Ascend910B": (220, ["1", "2", "2C", "3", "4", "4-1"]),
    "Ascend910_93": (250, ["91", "92", "81", "82", "72", "62", "63"]),
}


def set_compile_mode(jit_compile: bool = False) -> None:
    global _compiles_just_in_time
    _compiles_just_in_time = jit_compile


def is_jit_compile_false() -> bool:
    return not _compiles_just_in_time


def device_count() -> int:
    return int(torch.ops.opsbuild_npu.device_count())


def is_available() -> bool:
    return device_count() > 0


def is_initialized() -> bool:
    return bool(torch.ops.opsbuild_npu.is_attached())


def init() -> None:
    """Also gives this thread a context, for libraries that call the runtime themselves."""
    torch.ops.opsbuild_npu.stream_handle(0)


def _is_in_bad_fork() -> bool:
    """torch asks before it seeds, which is safe after a fork here."""
    return False


def current_device() -> int:
    return 0


def set_device(device: Device) -> None:
    checked_device(device)
    init()


class device:
    def __init__(self, device: Device) -> None:
        self.idx = checked_device(device).index

    def __enter__(self) -> None:
        init()

    def __exit__(self, *exception: object) -> None:
        """No other device can have been current."""


class device_of(device):
    def __init__(self, obj: torch.Tensor) -> None:
        super().__init__(obj.device if obj.is_npu else None)


def synchronize(device: Device = None) -> None:
    checked_device(device)
    torch.ops.opsbuild_npu.synchronize()


@dataclass(frozen=True)
class _DeviceProperties:
    name: str
    total_memory: int
    cube_core_num: int
    vector_core_num: int
    L2_cache_size: int


def get_device_properties(device_name: Device = None) -> _DeviceProperties:
    checked_device(device_name)
    return _DeviceProperties(*torch.ops.opsbuild_npu.chip())


def get_device_name(device_name: Device = None) -> str:
    return get_device_properties(device_name).name


def get_soc_version() -> int:
    name = get_device_name()
    if name.startswith("Ascend950"):
        return 260
    for family, (first, members) in _SOC_VERSIONS.items():
        if (member := name.removeprefix(family)) in members:
            return first + members.index(member)
    raise NotModelled(f"torch.npu.get_soc_version for {name}")


def mem_get_info(device: Device = None) -> tuple[int, int]:
    return torch.ops.opsbuild_npu.free_bytes(), get_device_properties(device).total_memory


def is_bf16_supported(including_emulation: bool = False) -> bool:
    return True


def get_amp_supported_dtype() -> list[torch.dtype]:
    return [torch.float16, torch.bfloat16, torch.float32]


def __getattr__(name: str) -> Any:
    raise MissingName(f"torch.npu.{name}")
