"""Random inputs, as a pair: on the CPU and on the device."""

import os
import unittest
from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any

import numpy as np
import torch
import torch_npu

from opsbuild.npu.errors import MissingName

_Pair = tuple[torch.Tensor, torch.Tensor]


def get_npu_device() -> str:
    return f"npu:{os.environ.get('SET_NPU_DEVICE', 0)}"


def set_npu_device() -> str:
    torch.npu.set_device(get_npu_device())
    return get_npu_device()


def create_common_tensor(item: Sequence[Any], minValue: float, maxValue: float, device: Any = None) -> _Pair:
    """`item` is a NumPy dtype, a storage format or -1, and a shape."""
    dtype, layout, shape = item[:3]
    host = torch.from_numpy(np.asarray(np.random.uniform(minValue, maxValue, shape)).astype(dtype))
    placed = host.to(device or get_npu_device())
    return host, placed if layout == -1 else torch_npu.npu_format_cast(placed, layout)


class SupportedDevices:
    """Skips a test on other SoCs than these, which are named as Ascend910B and Ascend910_93 are."""

    def __init__(self, supported_devices: Sequence[str]) -> None:
        self.names = tuple(supported_devices)

    def __call__(self, test: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(test)
        def guarded(*arguments: Any, **keywords: Any) -> Any:
            if not (chip := torch.npu.get_device_name()).startswith(self.names):
                raise unittest.SkipTest(f"it is for {', '.join(self.names)}, and the chip is {chip}")
            return test(*arguments, **keywords)

        return guarded


def __getattr__(name: str) -> Any:
    raise MissingName(f"torch_npu.testing.common_utils.{name}")
