"""The first of a call's two phases. It uses only what CANN's libraries export."""

import ctypes
from collections.abc import Callable, Sequence
from ctypes import byref, c_size_t, c_uint32, c_uint64, c_void_p
from typing import Any, NamedTuple

from .device import Device
from .errors import CallError
from .signature import Parameter, Signature
from .staging import Staging, array_of
from .tensors import DTYPES
from .values import DTYPE_TYPES, NUMBERS

# NnopbaseAttrDtype
_ATTRIBUTE_KINDS = {bool: 0, float: 1, int: 2, str: 3}
HOST_ARRAYS = {"int64": "aclIntArray", "float32": "aclFloatArray", "bool": "aclBoolArray"}
_ADD_INPUT = {
    "aclTensor": "NnopbaseAddInput",
    "aclTensorList": "NnopbaseAddDynamicInput",
    **{kind: f"NnopbaseAdd{kind.removeprefix('acl')}Input" for kind in HOST_ARRAYS.values()},
}
_spaces: dict[str, c_void_p] = {}

Argument = tuple[str, Any]
"""A C type, and a Tensor, a list of them, what `checked_value` gives, or None for a null pointer."""
Described = tuple[bool, int, int, Sequence[int]]
"""Whether it is an input, its parameter's index, its place in that, and the words of a `Description`."""


class Prepared(NamedTuple):
    workspace: int
    """Its size."""
    launch: Callable[[c_void_p, c_void_p], None]
    """Takes the workspace and a stream."""
    executor: c_void_p | None = None
    kept: object = None
    """What the executor may point into, such as a string."""


def prepare(
    staging: Staging,
    api: Callable[[], ctypes.CDLL],
    signature: Signature,
    arguments: Sequence[Argument],
    descriptions: Sequence[Described] = (),
) -> Prepared:
    """One argument for each parameter. `api` loads the library of aclnn functions."""
    if signature.launch == "opdef":
        return _prepare_opdef(staging, signature, arguments, descriptions)
    return _prepare_api(staging, api(), signature.name, arguments)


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


def _prepare_api(staging: Staging, api: ctypes.CDLL, name: str, arguments: Sequence[Argument]) -> Prepared:
    device, first = staging.device, f"{name}GetWorkspaceSize"
    try:
        plan, execute = getattr(api, first), getattr(api, name)
    except AttributeError:
        hint = 'Define both of its functions as extern "C", with ACLNN_API.'
        raise CallError(f"a header declares {name}, but the library does not export it", hint) from None
    values = [_c_value(staging, *argument) for argument in arguments]
    size, executor = c_uint64(), c_void_p()
    device.enter(first, plan, *values, byref(size), byref(executor))

    def launch(workspace: c_void_p, stream: c_void_p) -> None:
        device.enter(name, execute, workspace, size, executor, stream)

    return Prepared(size.value, launch, executor, values)


def _prepare_opdef(
    staging: Staging, signature: Signature, arguments: Sequence[Argument], descriptions: Sequence[Described]
) -> Prepared:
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
    for is_input, index, item, words in descriptions:
        place = (is_input, c_size_t(index), c_size_t(item))
        device.call("OpsbuildDescribeTensor", executor, *place, array_of(ctypes.c_int64, words))
    size = c_uint64()
    first, second = "NnopbaseRunForWorkspace", "NnopbaseRunWithWorkspace"
    device.enter(signature.name, device.function(first), executor, byref(size))

    def launch(workspace: c_void_p, stream: c_void_p) -> None:
        device.enter(signature.name, device.function(second), executor, stream, workspace, size)

    return Prepared(size.value, launch, executor, values)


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
    last = (c_size_t(index), _ATTRIBUTE_KINDS[python_type])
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
