"""NumPy's arrays and torch's tensors. Whoever passes one has imported its library."""

import ctypes
import math
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from importlib import import_module
from typing import Any

from .errors import ArgumentError, CallError, no_tensors_of
from .packing import PACKED, pack, unpack
from .signature import NZ, NZ_NUMBER
from .staging import Queue
from .tensors import Spec, Tensor
from .values import dtype_name, library_dtype_name

# The storage formats of torch_npu that keep elements in the usual order: NCHW, NHWC, ND, NCDHW and NCL.
_PLAIN_FORMATS = (0, 1, 2, 30, 47)
_TO_ND = "Convert it with torch_npu.npu_format_cast(tensor, 2)."
_dtype_name = cache(dtype_name)


class Library(ABC):
    """Of arrays in one place."""

    queue: Queue | None = None

    def current(self) -> AbstractContextManager[object]:
        """Makes that place the thread's device."""
        return nullcontext()

    @abstractmethod
    def spec(self, array: Any) -> Spec: ...

    @abstractmethod
    def empty(self, spec: Spec) -> Any: ...

    @abstractmethod
    def tensor(self, array: Any, takes_views: bool) -> Tensor:
        """Its `owner` is `array`, or else a contiguous copy."""

    def is_blocked(self, array: Any) -> bool:
        """Whether its storage is in FRACTAL_NZ."""
        return False

    def blocks(self, array: Any, takes_views: bool) -> Tensor:
        """As `tensor`, for such an array. It is never copied."""
        raise NotImplementedError

    @abstractmethod
    def is_read_only(self, array: Any) -> bool: ...

    def require_writable(self, array: Any) -> None:
        if self.is_read_only(array):
            raise ArgumentError("the operator writes it, but it is read-only or expanded", "Pass a copy.")

    @abstractmethod
    def written(self, array: Any, owner: Any) -> None:
        """The owner of its tensor has changed."""

    def data(self, array: Any) -> bytes:
        tensor = self.tensor(array, takes_views=False)
        return ctypes.string_at(tensor.address, tensor.size)


class NumPy(Library):
    def spec(self, array: Any) -> Spec:
        dtype = array.dtype
        return Spec(array.shape, _dtype_name(dtype if dtype.isnative else dtype.newbyteorder()))

    def empty(self, spec: Spec) -> Any:
        numpy = sys.modules.get("numpy") or import_module("numpy")
        try:
            if spec.dtype in ("hifloat8", "float4_e1m2"):
                import_module("en_dtypes")
            elif spec.dtype.startswith(("bfloat", "float8", "float4", "complex32")):
                import_module("ml_dtypes")
            dtype = numpy.dtype(library_dtype_name(spec.dtype))
        except ImportError as error:
            hint = f"Run: pip install {error.name}"
            raise CallError(no_tensors_of(spec.dtype, "NumPy").message, hint) from None
        except TypeError:
            raise no_tensors_of(spec.dtype, "NumPy") from None
        return numpy.empty(spec.shape, dtype)

    def tensor(self, array: Any, takes_views: bool) -> Tensor:
        (shape, dtype), strides = self.spec(array), None
        if dtype in PACKED:
            array = sys.modules["numpy"].frombuffer(bytearray(pack(array.tobytes())), "uint8")
        elif not array.dtype.isnative:
            array = array.astype(array.dtype.newbyteorder(), order="C")
        elif not array.flags.c_contiguous:
            if takes_views and all(step >= 0 and step % array.itemsize == 0 for step in array.strides):
                strides = tuple(step // array.itemsize for step in array.strides)
            else:
                array = array.copy(order="C")
        return Tensor(array.ctypes.data, shape, dtype, strides, owner=array)

    def is_read_only(self, array: Any) -> bool:
        return not array.flags.writeable

    def written(self, array: Any, owner: Any) -> None:
        if self.spec(array).dtype in PACKED:
            codes = unpack(owner.tobytes(), array.size)
            array[...] = sys.modules["numpy"].frombuffer(codes, array.dtype).reshape(array.shape)
        elif owner is not array:
            array[...] = owner


class Torch(Library):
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
        return self.tensor(self.empty(Spec((size,), "uint8")), takes_views=False)

    def current(self) -> AbstractContextManager[object]:
        return self._torch.npu.device(self._device) if self.queue else nullcontext()

    def spec(self, array: Any) -> Spec:
        return Spec(tuple(array.shape), _dtype_name(array.dtype))

    def empty(self, spec: Spec) -> Any:
        if (dtype := getattr(self._torch, library_dtype_name(spec.dtype), None)) is None:
            raise no_tensors_of(spec.dtype, "torch")
        return self._torch.empty(spec.shape, dtype=dtype, device=self._device)

    def tensor(self, array: Any, takes_views: bool) -> Tensor:
        if array.layout != self._torch.strided:
            raise ArgumentError(f"its layout is {array.layout}", "Call to_dense() on it.")
        if self.queue and (layout := sys.modules["torch_npu"].get_npu_format(array)) not in _PLAIN_FORMATS:
            name = (
                f"{int(layout)} ({NZ}), which it is not declared with" if layout == NZ_NUMBER else int(layout)
            )
            raise ArgumentError(f"its storage has torch_npu's private format {name}", _TO_ND)
        if array.is_conj() or array.is_neg():
            array = array.detach().resolve_conj().resolve_neg()
        strides = None if array.is_contiguous() else array.stride()
        if strides and not takes_views:
            array, strides = array.detach().contiguous(), None
        shape, dtype = self.spec(array)
        if not (address := array.data_ptr()) and 0 not in shape:
            raise ArgumentError(f"it is a {type(array).__name__} with no memory", "Pass a plain tensor.")
        return Tensor(address, shape, dtype, strides, self.queue is not None, owner=array)

    def is_blocked(self, array: Any) -> bool:
        if self.queue is None or array.layout != self._torch.strided:
            return False
        return bool(sys.modules["torch_npu"].get_npu_format(array) == NZ_NUMBER)

    def blocks(self, array: Any, takes_views: bool) -> Tensor:
        storage = array.untyped_storage()
        base = sys.modules["torch_npu"]._C._tensor_construct_from_storage(storage)
        *batch, rows, columns = base.shape
        width = 32 if base.itemsize == 1 else 16
        stored = (*batch, -(-columns // width), -(-rows // 16), 16, width)
        if array.is_conj() or array.is_neg() or math.prod(stored) * array.itemsize != storage.nbytes():
            raise ArgumentError(f"its blocks in {NZ} are not the usual ones for its dtype", _TO_ND)
        if not takes_views and not (array.shape == base.shape and array.is_contiguous()):
            hint = "Cast a clone of it: torch_npu.npu_format_cast(tensor.contiguous().clone(), 29)."
            raise ArgumentError(f"it is a view of a tensor in {NZ}", hint)
        shape, dtype = self.spec(array)
        tensor = Tensor(storage.data_ptr(), shape, dtype, array.stride(), True, NZ, owner=array)
        tensor.storage, tensor.offset = stored, array.storage_offset()
        return tensor

    def is_read_only(self, array: Any) -> bool:
        axes = () if array.is_contiguous() else zip(array.shape, array.stride(), strict=True)
        return any(step == 0 and size > 1 for size, step in axes)

    def require_writable(self, array: Any) -> None:
        super().require_writable(array)
        if array.requires_grad and self._torch.is_grad_enabled():
            hint = "Autograd cannot follow that. Pass a clone, or call it under torch.no_grad()."
            raise ArgumentError("the operator writes it, but it needs a gradient", hint)

    def written(self, array: Any, owner: Any) -> None:
        if owner is not array:
            array.detach().copy_(owner)
        elif not array.is_inference():
            # Autograd must learn that a tensor which it saved has changed.
            self._torch.autograd.graph.increment_version(array)

    def data(self, array: Any) -> bytes:
        return super().data(array) if self.queue is None else library_for(copy := array.cpu()).data(copy)


NUMPY = NumPy()
_torch_on = cache(Torch)


def library_of(value: Any) -> Library | None:
    """None if it is no array."""
    if (numpy := sys.modules.get("numpy")) and isinstance(value, numpy.ndarray):
        return NUMPY
    if (torch := sys.modules.get("torch")) and isinstance(value, torch.Tensor):
        return _torch_on(value.device)
    return None


def library_for(array: Any) -> Library:
    if library := library_of(array):
        return library
    kind = "None" if array is None else f"a {type(array).__name__}"
    raise ArgumentError(f"it is a tensor, not {kind}", "Give a NumPy array or a torch tensor.")


def main_library(arrays: Iterable[Any]) -> Library:
    """Where the outputs are made: on the inputs' NPU, else with torch if one of them is torch's."""
    libraries = {library_of(array) or NUMPY for array in arrays}
    on_devices = [library for library in libraries if library.queue]
    if len(on_devices) > 1:
        raise ArgumentError("its tensors are on different NPUs", "Move them to one.")
    return on_devices[0] if on_devices else next(iter(libraries - {NUMPY}), NUMPY)
