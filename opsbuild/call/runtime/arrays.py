"""NumPy's arrays and torch's tensors. Whoever passes one has imported its library."""

import sys
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from importlib import import_module
from typing import Any

from .errors import ArgumentError
from .staging import Queue
from .tensors import Spec, Tensor
from .values import dtype_name

# The storage formats of torch_npu that keep elements in the usual order: NCHW, NHWC, ND, NCDHW and NCL.
_PLAIN_FORMATS = (0, 1, 2, 30, 47)
_dtype_name = cache(dtype_name)


class NumPy:
    queue: Queue | None = None

    def current(self) -> AbstractContextManager[object]:
        return nullcontext()

    def spec(self, array: Any) -> Spec:
        dtype = array.dtype
        return Spec(array.shape, _dtype_name(dtype if dtype.isnative else dtype.newbyteorder()))

    def empty(self, spec: Spec) -> Any:
        numpy = import_module("numpy")
        if not hasattr(numpy, spec.dtype):
            import_module("ml_dtypes")
        return numpy.empty(spec.shape, _library_name(spec.dtype))

    def tensor(self, array: Any, takes_views: bool, is_written: bool) -> Tensor:
        """Its `owner` is `array`, or else a contiguous copy."""
        flags, (shape, dtype), strides = array.flags, self.spec(array), None
        if is_written and not flags.writeable:
            raise ArgumentError("the operator writes it, but it is read-only", "Pass a copy.")
        if not array.dtype.isnative:
            array = array.astype(array.dtype.newbyteorder(), order="C")
        elif not flags.c_contiguous:
            if takes_views and all(step >= 0 and step % array.itemsize == 0 for step in array.strides):
                strides = tuple(step // array.itemsize for step in array.strides)
            else:
                array = array.copy(order="C")
        return Tensor(array.ctypes.data, shape, dtype, strides, is_written=is_written, owner=array)

    def is_writable(self, array: Any) -> bool:
        return bool(array.flags.writeable)

    def written(self, array: Any, copy: Any) -> None:
        if copy is not array:
            array[...] = copy

    def data(self, array: Any) -> bytes:
        return bytes(array.astype(array.dtype.newbyteorder("="), copy=False).tobytes())


class Torch(NumPy):
    def __init__(self, device: Any) -> None:
        self._torch, self._device = sys.modules["torch"], device
        if device.type not in ("cpu", "npu"):
            raise ArgumentError(
                f"it is on the device {device}", "Pass tensors that are on the CPU or an NPU."
            )
        if device.type == "npu":
            self.queue = Queue(device.index or 0, self._stream, self._workspace)

    def _stream(self) -> int:
        # Reading this empties torch_npu's task queue, so the launch follows all that came before it.
        return int(self._torch.npu.current_stream(self._device).npu_stream or 0)

    def _workspace(self, size: int) -> Tensor:
        return self.tensor(self.empty(Spec((size,), "uint8")), False, True)

    def current(self) -> AbstractContextManager[object]:
        return self._torch.npu.device(self._device) if self.queue else nullcontext()

    def spec(self, array: Any) -> Spec:
        return Spec(tuple(array.shape), _dtype_name(array.dtype))

    def empty(self, spec: Spec) -> Any:
        dtype = getattr(self._torch, _library_name(spec.dtype))
        return self._torch.empty(spec.shape, dtype=dtype, device=self._device)

    def tensor(self, array: Any, takes_views: bool, is_written: bool) -> Tensor:
        if array.layout != self._torch.strided:
            raise ArgumentError(f"its layout is {array.layout}", "Call to_dense() on it.")
        if self.queue and (layout := sys.modules["torch_npu"].get_npu_format(array)) not in _PLAIN_FORMATS:
            raise ArgumentError(
                f"its storage has torch_npu's private format {layout}",
                "Convert it with torch_npu.npu_format_cast(tensor, 2).",
            )
        if is_written and not self.is_writable(array):
            hint = "Pass a clone of it, or call the operator under torch.no_grad()."
            raise ArgumentError("the operator writes it, but it is expanded or needs a gradient", hint)
        if array.is_conj() or array.is_neg():
            array = array.detach().resolve_conj().resolve_neg()
        if not takes_views and not array.is_contiguous():
            array = array.detach().contiguous()
        shape, dtype = self.spec(array)
        strides = None if array.is_contiguous() else array.stride()
        is_on_device = self.queue is not None
        return Tensor(
            array.data_ptr(), shape, dtype, strides, is_on_device, is_written=is_written, owner=array
        )

    def is_writable(self, array: Any) -> bool:
        repeats = any(step == 0 and size > 1 for size, step in zip(array.shape, array.stride(), strict=True))
        return not ((repeats and array.numel()) or (array.requires_grad and self._torch.is_grad_enabled()))

    def written(self, array: Any, copy: Any) -> None:
        if copy is not array:
            array.detach().copy_(copy)
        elif not array.is_inference():
            # Autograd must learn that a tensor which it saved has changed.
            self._torch.autograd.graph.increment_version(array)

    def data(self, array: Any) -> bytes:
        flat = array.detach().cpu().reshape(-1).clone(memory_format=self._torch.contiguous_format)
        return bytes(flat.view(self._torch.uint8).tolist())


NUMPY = NumPy()
_torch_on = cache(Torch)


def library_of(value: Any) -> NumPy | None:
    """None if it is no array."""
    if (numpy := sys.modules.get("numpy")) and isinstance(value, numpy.ndarray):
        return NUMPY
    if (torch := sys.modules.get("torch")) and isinstance(value, torch.Tensor):
        return _torch_on(value.device)
    return None


def main_library(arrays: Iterable[Any]) -> NumPy:
    """Where the outputs are made: on the inputs' NPU, else with torch if one of them is torch's."""
    libraries = {library_of(array) or NUMPY for array in arrays}
    on_devices = [library for library in libraries if library.queue]
    if len(on_devices) > 1:
        raise ArgumentError("its tensors are on different NPUs", "Move them to one.")
    return on_devices[0] if on_devices else next(iter(libraries - {NUMPY}), NUMPY)


def _library_name(dtype: str) -> str:
    return f"{dtype}fnu" if dtype == "float8_e8m0" else dtype
