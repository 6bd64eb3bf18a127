"""Streams and events. torch's own classes do the work, through the library."""

from contextlib import AbstractContextManager, nullcontext
from ctypes import c_void_p
from typing import Any

import torch
from torch_npu.npu.utils import Device, checked_device

__all__ = ["Event", "Stream", "current_stream", "default_stream", "set_stream", "stream"]


class Stream(torch.Stream):  # type: ignore[misc]
    def __new__(cls, device: Device = None, priority: int = 0, **identity: int) -> Any:
        if identity:
            return super().__new__(cls, **identity)
        return super().__new__(cls, checked_device(device), priority=priority)

    @property
    def npu_stream(self) -> int:
        """The aclrtStream."""
        return int(torch.ops.opsbuild_npu.stream_handle(self.stream_id))

    @property
    def _as_parameter_(self) -> c_void_p:
        return c_void_p(self.npu_stream)

    def record_event(self, event: Any = None) -> Any:
        event = Event() if event is None else event
        event.record(self)
        return event


class Event(torch.Event):  # type: ignore[misc]
    def __new__(cls, enable_timing: bool = False, blocking: bool = False) -> Any:
        return super().__new__(cls, checked_device(None), enable_timing=enable_timing, blocking=blocking)


def _stream_with(identifier: int, device: Device) -> Any:
    index = checked_device(device).index
    kind = int(torch._C._autograd.DeviceType.PrivateUse1)
    return Stream(stream_id=identifier, device_index=index, device_type=kind)


def current_stream(device: Device = None) -> Any:
    return _stream_with(torch._C._accelerator_getStream(0).stream_id, device)


def default_stream(device: Device = None) -> Any:
    return _stream_with(0, device)


def set_stream(stream: Stream | None) -> None:
    if stream is not None:
        torch.accelerator.set_stream(stream)


def stream(stream: Stream | None) -> AbstractContextManager[Any]:
    # A stream of its own, since each remembers what to restore.
    return nullcontext() if stream is None else _stream_with(stream.stream_id, stream.device)
