"""The ways to name the device."""

from typing import Any

import torch

Device = Any
"""An index, a text such as "npu:0", a torch.device, or None for the current one."""


def checked_device(device: Device) -> torch.device:
    if isinstance(device, int):
        device = f"npu:{max(device, 0)}"
    chosen = torch.device(device or "npu")
    if chosen.type != "npu":
        raise ValueError(f"Expected a npu device, but got: {chosen}")
    if chosen.index:
        raise RuntimeError(f"there is no {chosen}: the emulator has only npu:0")
    return torch.device("npu", 0)
