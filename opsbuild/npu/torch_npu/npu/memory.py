"""What the allocator holds, in torch_npu's rounded sizes."""

from collections.abc import Callable
from typing import Any

import torch
from torch_npu.npu.utils import Device, checked_device

__all__ = [
    "empty_cache",
    "max_memory_allocated",
    "max_memory_reserved",
    "memory_allocated",
    "memory_reserved",
    "memory_stats",
    "reset_accumulated_memory_stats",
    "reset_max_memory_allocated",
    "reset_peak_memory_stats",
]


def _on_device(function: Callable[[int], Any]) -> Callable[..., Any]:
    return lambda device=None: function(checked_device(device).index)


empty_cache = torch.accelerator.empty_cache
memory_allocated = _on_device(torch.accelerator.memory_allocated)
max_memory_allocated = _on_device(torch.accelerator.max_memory_allocated)
memory_reserved = _on_device(torch.accelerator.memory_reserved)
max_memory_reserved = _on_device(torch.accelerator.max_memory_reserved)
reset_peak_memory_stats = reset_max_memory_allocated = _on_device(torch.accelerator.reset_peak_memory_stats)
reset_accumulated_memory_stats = _on_device(torch.accelerator.reset_accumulated_memory_stats)


def memory_stats(device: Device = None) -> dict[str, int]:
    """Only those that are counted."""
    stats = torch.accelerator.memory_stats(checked_device(device).index)
    counted = ("allocated_bytes.all.", "reserved_bytes.all.")
    return {name: value for name, value in stats.items() if name.startswith(counted)}
