"""Makes one call, as an example in C++ would. It uses only what CANN's libraries export."""

import ctypes
import math
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from ctypes import byref, c_size_t, c_uint32, c_uint64, c_void_p
from typing import Any

from .device import Device, Vendor
from .errors import CallError
from .signature import Parameter, Signature
from .staging import Queue, Staging, array_of
from .tensors import DTYPES, Tensor, Use
from .values import DTYPE_TYPES, NUMBERS

# NnopbaseAttrDtype
ATTRIBUTE_KINDS = {bool: 0, float: 1, int: 2, str: 3}
HOST_ARRAYS = {"int64": "aclIntArray", "float32": "aclFloatArray", "bool": "aclBoolArray"}
_ADD_INPUT = {
    "aclTensor": "NnopbaseAddInput",
    "aclTensorList": "NnopbaseAddDynamicInput",
    **{kind: f"NnopbaseAdd{kind.removeprefix('acl')}Input" for kind in HOST_ARRAYS.values()},
}
_spaces: dict[str, c_void_p] = {}

Argument = tuple[str, Any]
"""A C type, and a Tensor, a list of them, what `checked_value` gives, or None for a null pointer."""
Start = Callable[[Staging], tuple[int, Callable[[c_void_p, c_void_p], None]]]
"""Prepares a launch. Returns the size of its workspace, and what launches with that and a stream."""


def launch(
    vendor: Vendor,
    signature: Signature,
    arguments: Sequence[Argument],
    queue: Queue | None = None,
    reshaped: Mapping[Tensor, str] | None = None,
) -> None:
    """One argument for each parameter. The tensors in `reshaped`, with their names, get their new shapes."""

    def start(staging: Staging) -> tuple[int, Callable[[c_void_p, c_void_p], None]]:
        if signature.launch == "opdef":
            return _start_opdef(staging, signature, arguments)
        return _start_api(staging, vendor, signature.name, arguments)

    Device.has_launched = True
    run(vendor, signature.name, list(tensors_in(arguments)), start, queue, reshaped or {})


def run(
    vendor: Vendor,
    name: str,
    tensors: Sequence[Tensor],
    start: Start,
    queue: Queue | None,
    reshaped: Mapping[Tensor, str],
) -> None:
    device = vendor.device

    def work() -> None:
        staging = Staging(device)
        try:
            device.attach(queue.index if queue else vendor.index)
            staging.upload(tensors)
            size, finish = start(staging)
            workspace = queue.allocate(size) if queue and size else None
            address = c_void_p(workspace.address if workspace else staging.allocate(size))
            stream = c_void_p(queue.stream() if queue else device.own_stream())
            try:
                finish(address, stream)
            finally:
                waits = device.reports_at_once or not (queue and all(each.is_on_device for each in tensors))
                status = waits and device.function("aclrtSynchronizeStream")(stream)
            if status:
                raise device.failure("aclrtSynchronizeStream", status)
            for tensor, output in reshaped.items():
                _reshape(tensor, output, staging.shape_now(tensor))
            staging.download(tensors)
        finally:
            staging.release()

    device.run(vendor, name, work)
    # CANN keeps no journal, so this is how `opsbuild test` knows that a test called an operator.
    sys.audit("opsbuild.launch", name)
    for tensor in tensors:
        if tensor.is_on_device and tensor.use is not Use.READ:
            device.note_written(vendor, tensor.address, tensor.size)


def tensors_in(arguments: Sequence[Argument]) -> Iterator[Tensor]:
    for kind, value in arguments:
        if value is not None and kind.startswith("aclTensor"):
            yield from value if kind == "aclTensorList" else [value]


def _reshape(tensor: Tensor, name: str, shape: tuple[int, ...]) -> None:
    room = math.prod(tensor.shape)
    if min(shape, default=0) < 0 or math.prod(shape) > room:
        raise CallError(
            f"the operator gave {name} the shape {list(shape)}, which {room} elements cannot hold",
            "Check the shape that its kernel writes, and the size of the output.",
        )
    if tensor.strides is None:
        tensor.shape = shape


def _c_value(staging: Staging, kind: str, value: Any, is_owned: bool = False) -> Any:
    if value is None:
        return None
    if kind == "aclTensor":
        return staging.tensor(value, is_owned)
    if kind == "aclScalar":
        return staging.create("Scalar", value.data, DTYPES[value.dtype][0], is_owned=is_owned)
    if kind.endswith("List"):
        items = [_c_value(staging, kind.removesuffix("List"), item, is_owned=True) for item in value]
        return staging.create(kind.removeprefix("acl"), array_of(c_void_p, items), c_uint64(len(items)))
    if kind == "char":
        return ctypes.create_string_buffer(value.encode())
    if kind in DTYPE_TYPES:
        return ctypes.c_int(value)
    ctype = getattr(ctypes, NUMBERS[kind][0])
    if kind.endswith("Array"):
        return staging.create(kind.removeprefix("acl"), array_of(ctype, value), c_uint64(len(value)))
    return ctype(value)


def entered(device: Device, name: str, function: Any, *arguments: Any) -> None:
    if status := device.enter(function, *arguments):
        raise device.failure(name, status)


def _start_api(
    staging: Staging, vendor: Vendor, name: str, arguments: Sequence[Argument]
) -> tuple[int, Callable[[c_void_p, c_void_p], None]]:
    device, first = staging.device, f"{name}GetWorkspaceSize"
    try:
        prepare, execute = getattr(vendor.api, first), getattr(vendor.api, name)
    except AttributeError:
        hint = 'Define both of its functions as extern "C", with ACLNN_API.'
        raise CallError(f"a header declares {name}, but the library does not export it", hint) from None
    values = [_c_value(staging, *argument) for argument in arguments]
    size, executor = c_uint64(), c_void_p()
    entered(device, first, prepare, *values, byref(size), byref(executor))

    # The executor may point into `values`, such as at a string.
    def finish(workspace: c_void_p, stream: c_void_p, kept: object = values) -> None:
        entered(device, name, execute, workspace, size, executor, stream)

    return size.value, finish


def _start_opdef(
    staging: Staging, signature: Signature, arguments: Sequence[Argument]
) -> tuple[int, Callable[[c_void_p, c_void_p], None]]:
    """With the runtime's functions that CANN's generated aclnn code calls, in the same order."""
    device, inputs = staging.device, signature.inputs
    given = dict(zip(signature.parameters, arguments, strict=True))
    values = {p: _c_value(staging, *given[p]) for p in signature.parameters if p.holds_tensors}
    executor = _executor(device, signature)
    for index, output in enumerate(signature.outputs):
        if output.is_in_place:
            device.call("NnopbaseSetRef", executor, c_size_t(inputs.index(output)), c_size_t(index))
    for index, parameter in enumerate(inputs):
        device.call(_ADD_INPUT[given[parameter][0]], executor, values[parameter], c_uint32(index))
    for index, parameter in enumerate(signature.attributes):
        values[parameter] = _add_attribute(device, executor, index, *given[parameter])
    for index, output in enumerate(signature.outputs):
        device.call(_output_function(output), executor, values[output], c_uint32(index))
    size = c_uint64()
    first, second = "NnopbaseRunForWorkspace", "NnopbaseRunWithWorkspace"
    entered(device, signature.name, device.function(first), executor, byref(size))

    def finish(workspace: c_void_p, stream: c_void_p, kept: object = values) -> None:
        entered(device, signature.name, device.function(second), executor, stream, workspace, size)

    return size.value, finish


def _output_function(output: Parameter) -> str:
    if output.is_list:
        return "NnopbaseAddDynamicOutput"
    return "NnopbaseAddOutputShapeDependTensor" if output.has_computed_shape else "NnopbaseAddOutput"


def _executor(device: Device, signature: Signature) -> c_void_p:
    # A space hands out any executor that is idle, so operators cannot share one.
    if signature.name not in _spaces:
        space = c_void_p()
        device.call("NnopbaseCreateExecutorSpace", byref(space))
        _spaces[signature.name] = space
    counts: list[Any] = []
    for side in (signature.inputs, signature.outputs, signature.attributes):
        counts += [bytes(2 if p.is_list else int(not p.is_optional) for p in side), c_uint32(len(side))]
    find = device.function("NnopbaseGetExecutor", c_void_p)
    if not (handle := find(_spaces[signature.name], signature.name.encode(), *counts)):
        hint = "CANN looks for vendors once, so load this one before the first use of the NPU."
        raise CallError(f"the runtime finds no kernel of {signature.name} for this chip", hint)
    return c_void_p(handle)


def _add_attribute(device: Device, executor: c_void_p, index: int, kind: str, value: Any) -> Any:
    """Returns its memory, which the executor points to."""
    python_type = str if kind == "char" else NUMBERS[kind][1]
    last = (c_size_t(index), ATTRIBUTE_KINDS[python_type])
    if kind == "char":
        data = ctypes.create_string_buffer(value.encode())
    else:
        data = array_of(getattr(ctypes, NUMBERS[kind][0]), value if kind.endswith("Array") else [value])
    if kind.endswith("Array"):
        sizes = (c_size_t(len(value)), c_size_t(ctypes.sizeof(data._type_)))
        device.call("NnopbaseAddArrayAttrWithDtype", executor, data, *sizes, *last)
    else:
        device.call("NnopbaseAddAttrWithDtype", executor, data, c_size_t(ctypes.sizeof(data)), *last)
    return data
