"""The arguments of one call, checked against the operator's signature."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from opsbuild.call.descriptions import Description
from opsbuild.call.layout import Layout
from opsbuild.call.runtime import ArgumentError
from opsbuild.call.runtime.values import DTYPE_TYPES, NUMBERS, checked_value
from opsbuild.call.signature import FORMATS, Parameter, Signature
from opsbuild.dtypes import Array, DType, dtype_of, find_dtype
from opsbuild.errors import UsageError, unknown_name


@dataclass(frozen=True, eq=False)
class Tensor:
    array: Array
    """For an output: its shape, its dtype, and what it holds before the call."""
    format: str = "ND"
    layout: Layout | None = None
    """None if it is contiguous, and fills its storage."""


Argument = Tensor | list[Tensor] | np.generic | list[np.generic] | DType | str | float | list[float] | None
"""A NumPy scalar is an aclScalar, and None a null pointer."""


@dataclass(frozen=True, eq=False)
class Call:
    signature: Signature
    arguments: Mapping[Parameter, Argument]
    """One for each parameter, in order."""
    outputs: tuple[Parameter, ...]
    """The tensors that come back."""
    changed: tuple[Parameter, ...] = ()
    """Inputs that the kernel is meant to write, whatever its OpDef says."""
    only_tiling: bool = False
    """No kernel is launched."""
    descriptions: Mapping[Parameter, Sequence[Description]] = field(default_factory=dict)
    """One for each tensor, or none at all."""


def make_call(
    signature: Signature,
    given: Mapping[str, Any],
    outputs: Sequence[str] | None = None,
    descriptions: Mapping[Parameter, Sequence[Description]] | None = None,
) -> Call:
    """Tensors are arrays or `Tensor`s. `outputs` names those to bring back, if not the signature's own."""
    by_parameter = {signature.parameter(name): value for name, value in given.items()}
    if len(by_parameter) < len(given):
        raise UsageError(f"two of {', '.join(given)} name the same parameter", f"It is {signature}.")
    arguments = {}
    for parameter in signature.parameters:
        try:
            arguments[parameter] = argument_for(signature, parameter, by_parameter)
        except UsageError as error:
            raise UsageError(f"{signature.name}: {parameter.name}: {error.message}", error.hint) from None
    descriptions = descriptions or {}
    paired = [p for p, own in descriptions.items() if any(each.is_complex32 for each in own)]
    _check_dtypes(signature, {p: argument for p, argument in arguments.items() if p not in paired})
    wanted = signature.outputs if outputs is None else map(signature.parameter, outputs)
    present = tuple(output for output in wanted if arguments[output] is not None)
    return Call(signature, arguments, present, descriptions=descriptions)


def tensors_of(argument: Argument) -> list[Tensor]:
    items: Sequence[object] = argument if isinstance(argument, list) else [argument]
    return [item for item in items if isinstance(item, Tensor)]


def argument_for(signature: Signature, parameter: Parameter, given: Mapping[Parameter, Any]) -> Argument:
    kind, value = parameter.type, given.get(parameter)
    is_pointer = kind == "char" or (kind.startswith("acl") and kind not in DTYPE_TYPES)
    if kind not in (*NUMBERS, *DTYPE_TYPES, "char") and not kind.startswith(("aclTensor", "aclScalar")):
        raise UsageError(f"opsbuild cannot pass a {kind}", "Call this operator from an example instead.")
    if value is None and (value := parameter.default) is None:
        # An aclnn function may take a null that its header does not announce.
        if signature.launch == "aclnn":
            may_be_null = is_pointer and (parameter.is_optional or parameter in given)
        else:
            may_be_null = parameter.holds_tensors and (parameter.is_optional or parameter.is_list)
        if may_be_null:
            return None
        raise UsageError("it needs a value", f"It has no default in {signature}.")
    try:
        if parameter.is_list and not isinstance(value, list | tuple):
            raise UsageError(f"its type is {kind}", "Give a list.")
        if parameter.holds_tensors:
            return [_tensor(item) for item in value] if parameter.is_list else _tensor(value)
        if kind.startswith("aclScalar"):
            return [_scalar(item) for item in value] if parameter.is_list else _scalar(value)
        return _attribute(kind, value)
    except ArgumentError as error:
        raise UsageError(error.message, error.hint or f"Its type is {kind}.") from None


def _tensor(value: Any) -> Tensor:
    tensor = value if isinstance(value, Tensor) else Tensor(value)
    if not isinstance(tensor.array, np.ndarray):
        raise UsageError(f"it is a tensor, not a {type(tensor.array).__name__}", "Give a NumPy array.")
    if tensor.format not in FORMATS:
        raise unknown_name("format", tensor.format, FORMATS)
    return replace(tensor, array=tensor.array.astype(dtype_of(tensor.array).numpy, copy=False))


def _scalar(value: Any) -> np.generic:
    array = np.asarray(value)
    if array.ndim:
        raise UsageError("it is one number", "Give a number, or a NumPy scalar to choose its dtype.")
    scalar: np.generic = array.astype(dtype_of(array).numpy).flat[0]
    return scalar


def _attribute(kind: str, value: Any) -> Argument:
    if kind in DTYPE_TYPES:
        if isinstance(value, type):
            value = np.dtype(value)
        return find_dtype(value.name if isinstance(value, DType) else str(value))
    checked: Argument = checked_value(kind, value)
    return list(checked) if isinstance(checked, tuple) else checked


def _check_dtypes(signature: Signature, arguments: Mapping[Parameter, Argument]) -> None:
    """CANN's runtime, when it is not given the OpDef's combinations, says only that it has no kernel."""
    lists = {parameter: tensors_of(argument) for parameter, argument in arguments.items() if parameter.dtypes}
    given = {parameter: tensors[0].array.dtype.name for parameter, tensors in lists.items() if tensors}
    if not given or signature.combinations({p: dtype for p, dtype in given.items() if not p.is_optional}):
        return

    def described(dtypes: Mapping[Parameter, str]) -> str:
        return ", ".join(f"{parameter.name} {dtypes[parameter]}" for parameter in given)

    taken = dict.fromkeys(map(described, signature.combinations({})))
    raise UsageError(f"{signature.name} does not take {described(given)}", f"It takes: {'; '.join(taken)}.")
