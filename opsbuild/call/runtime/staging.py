"""The device's memory and objects that one call holds, and the copies of the host's tensors."""

import ctypes
from collections.abc import Callable, Iterable, Sequence
from ctypes import POINTER, byref, c_int64, c_size_t, c_uint64, c_void_p
from dataclasses import dataclass
from typing import Any

from .device import Device
from .errors import ArgumentError, CallError
from .signature import FORMATS, NZ, NZ_NUMBER
from .tensors import DTYPES, Tensor, Use, contiguous_strides

_HOST_TO_DEVICE, _DEVICE_TO_HOST = 1, 2
_HUGE_PAGES_FIRST = 0


def array_of(ctype: Any, values: Sequence[Any]) -> Any:
    return (ctype * len(values))(*values)


@dataclass(frozen=True)
class Queue:
    """A framework's stream, for tensors that are on the device already."""

    index: int
    stream: Callable[[], int]
    """Asked for last, as it may first hand the framework's own queued work to the stream."""
    allocate: Callable[[int], Tensor]
    """Bytes that stay valid for the work that is then queued on the stream."""


class Staging:
    def __init__(self, device: Device) -> None:
        self.device = device
        self.addresses: dict[Tensor, int] = {}
        self._handles: dict[Tensor, c_void_p] = {}
        self._held: list[tuple[str, c_void_p]] = []
        self._expects_changes = False

    def release(self) -> None:
        while self._held:
            name, handle = self._held.pop()
            self.device.function(name)(handle)

    def allocate(self, size: int) -> int:
        address = c_void_p()
        if size:
            self.device.call("aclrtMalloc", byref(address), c_size_t(size), _HUGE_PAGES_FIRST)
            self._held.append(("aclrtFree", address))
        return address.value or 0

    def create(self, kind: str, *arguments: Any, is_owned: bool = False) -> c_void_p:
        """`is_owned`: it goes into a list, which destroys it."""
        handle = c_void_p(self.device.function(f"aclCreate{kind}", c_void_p)(*arguments))
        if not handle:
            raise CallError(f"aclCreate{kind} returned null")
        if not is_owned:
            self._held.append((f"aclDestroy{kind}", handle))
        return handle

    def upload(self, tensors: Iterable[Tensor]) -> None:
        """Tensors that overlap on the host share an allocation, so they overlap on the device too."""
        groups: list[tuple[list[int], list[Tensor]]] = []
        for tensor in sorted(tensors, key=lambda each: each.address):
            size = tensor.size
            if tensor.is_on_device or not size:
                self.addresses[tensor] = tensor.address if size else 0
            elif groups and tensor.address < (span := groups[-1][0])[1]:
                span[1] = max(span[1], tensor.address + size)
                groups[-1][1].append(tensor)
            else:
                groups.append(([tensor.address, tensor.address + size], [tensor]))
        for (start, end), members in groups:
            copy = self.allocate(end - start)
            if members[0].use is not Use.FILL:
                self._copy(copy, start, end - start, _HOST_TO_DEVICE)
            for tensor in members:
                self.addresses[tensor] = copy + tensor.address - start

    def download(self, tensors: Iterable[Tensor]) -> None:
        # A read-only view may show what was written through another tensor, so it comes last.
        for tensor in sorted(tensors, key=lambda each: each.use.value):
            if tensor.use is Use.READ or tensor.is_on_device or not (size := tensor.size):
                continue
            if tensor.use in (Use.FILL, Use.WRITE):
                self._copy(tensor.address, self.addresses[tensor], size, _DEVICE_TO_HOST)
                if tensor.use is Use.FILL:
                    self.device.spoil_unwritten(tensor.address, self.addresses[tensor], size, tensor.dtype)
                continue
            now = ctypes.create_string_buffer(size)
            self._copy(ctypes.addressof(now), self.addresses[tensor], size, _DEVICE_TO_HOST)
            if now.raw == bytes((ctypes.c_char * size).from_address(tensor.address)):
                continue
            if tensor.use is Use.READ_ONLY:
                raise ArgumentError("it changed an argument that is read-only or expanded", "Pass a copy.")
            ctypes.memmove(tensor.address, now, size)
            tensor.use = Use.WRITE

    def expect_changes(self, tensors: Sequence[Tensor]) -> None:
        """The emulator's checker takes any other write to an input for a fault."""
        if (tensors or self._expects_changes) and self.device.has("OpsbuildExpectChanges"):
            starts = array_of(c_void_p, [self.addresses[tensor] for tensor in tensors])
            sizes = array_of(c_size_t, [tensor.size for tensor in tensors])
            self.device.function("OpsbuildExpectChanges", None)(starts, sizes, c_size_t(len(tensors)))
        self._expects_changes = bool(tensors)

    def _copy(self, target: int, source: int, size: int, direction: int) -> None:
        count = c_size_t(size)
        self.device.call("aclrtMemcpy", c_void_p(target), count, c_void_p(source), count, direction)

    def tensor(self, tensor: Tensor, is_owned: bool = False) -> c_void_p:
        view = storage = (array_of(c_int64, tensor.shape), c_uint64(len(tensor.shape)))
        if tensor.storage is not None:
            storage = (array_of(c_int64, tensor.storage), c_uint64(len(tensor.storage)))
        elif tensor.strides is not None:
            storage = (array_of(c_int64, [tensor.extent]), c_uint64(1))
        strides = array_of(c_int64, tensor.strides or contiguous_strides(tensor.shape))
        number = NZ_NUMBER if tensor.format == NZ else FORMATS[tensor.format]
        layout = (DTYPES[tensor.dtype][0], strides, c_int64(tensor.offset), number)
        address = c_void_p(self.addresses[tensor])
        self._handles[tensor] = self.create("Tensor", *view, *layout, *storage, address, is_owned=is_owned)
        return self._handles[tensor]

    def shape_now(self, tensor: Tensor) -> tuple[int, ...]:
        sizes, rank = POINTER(c_int64)(), c_uint64()
        self.device.call("aclGetViewShape", self._handles[tensor], byref(sizes), byref(rank))
        shape = tuple(sizes[: rank.value]) if rank.value else ()
        # The caller owns the array: this is C++'s delete[].
        self.device.function("_ZdaPv", None)(sizes)
        return shape
