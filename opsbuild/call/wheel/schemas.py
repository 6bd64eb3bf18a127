"""An operator's schemas, in torch's language."""

import math
import re
from dataclasses import dataclass
from typing import Any

from ..runtime import Parameter, Signature
from ..runtime.presenting import distinct_names

_TYPES = {
    "int64_t": "int",
    "float": "float",
    "bool": "bool",
    "char": "str",
    "aclIntArray": "int[]",
    "aclFloatArray": "float[]",
    "aclBoolArray": "bool[]",
}
_LISTS = {"int": "int[]", "uin": "int[]", "flo": "float[]", "boo": "bool[]"}
# To trace a change in place, torch passes the arguments as keywords to functions that have these parameters.
_TAKEN_IN_PLACE = ("mode", "dispatch_key")


@dataclass(frozen=True)
class Argument:
    name: str
    type: str
    default: Any = ...
    is_mutated: bool = False


@dataclass(frozen=True)
class Schema:
    arguments: tuple[Argument, ...]
    """The OpDef's inputs and attributes, and then the length of each output that nothing else gives."""
    made: tuple[Parameter, ...]
    """The outputs that it returns. torch cannot compile an operator that returns what it changes in place."""

    def __str__(self) -> str:
        required = [index for index, each in enumerate(self.arguments) if each.default is ...]
        # A default may only follow the last argument that has none.
        words = [
            f"{each.type} {each.name}" + (f"={_literal(each.default)}" if index > required[-1] else "")
            for index, each in enumerate(self.arguments)
        ]
        returned = ", ".join("Tensor[]" if output.is_list else "Tensor" for output in self.made)
        return f"({', '.join(words)}) -> {returned if len(self.made) == 1 else f'({returned})'}"


def obstacle(signature: Signature) -> str:
    """Why it cannot be an operator of torch's, or "" if it can."""
    for attribute in signature.attributes:
        if attribute.type not in _TYPES:
            return f"its attribute {attribute.name} is a {attribute.type}"
    if all(parameter.is_optional for parameter in signature.inputs):
        return "it needs no tensor, so nothing says which device it is for"
    for output in signature.outputs:
        if output.is_in_place and output.has_computed_shape:
            return f"it changes the shape of its input {output.name}"
    return ""


def schemas_of(signature: Signature) -> dict[str, Schema]:
    """By the names of their overloads. In `values`, the inputs that the host reads are lists of numbers."""
    listed = [
        parameter
        for parameter in signature.inputs
        if parameter.is_read_by_tiling and not (parameter.is_in_place or parameter.is_list)
        if len({dtype[:3] for dtype in parameter.dtypes}) == 1 and parameter.dtypes[0][:3] in _LISTS
    ]
    has_tensor = any(not (parameter.is_optional or parameter in listed) for parameter in signature.inputs)
    return {
        "": _schema(signature, []),
        **({"values": _schema(signature, listed)} if listed and has_tensor else {}),
    }


def _schema(signature: Signature, listed: list[Parameter]) -> Schema:
    made = tuple(output for output in signature.outputs if not output.is_in_place)
    has_list = any(parameter.is_list for parameter in signature.inputs)
    counted = [f"{output.name}_count" for output in made if output.is_list and not has_list]
    parameters = (*signature.inputs, *signature.attributes)
    names = distinct_names(
        [re.sub(r"\W", "_", name, flags=re.ASCII) for name in (*(p.name for p in parameters), *counted)],
        _TAKEN_IN_PLACE if len(made) < len(signature.outputs) else (),
    )
    called = (signature.generated or signature).parameters
    kinds = {own: other.type for own, other in zip(signature.parameters, called, strict=True)}
    arguments = [
        _argument(parameter, names[index], index, kinds[parameter], parameter in listed)
        for index, parameter in enumerate(parameters)
    ]
    return Schema((*arguments, *(Argument(name, "int") for name in names[len(parameters) :])), made)


def _argument(parameter: Parameter, name: str, index: int, api_type: str, is_listed: bool) -> Argument:
    if not parameter.holds_tensors:
        kind = _TYPES[parameter.type]
        if parameter.is_optional and _is_literal(parameter.default):
            return Argument(name, kind, parameter.default)
    elif api_type.startswith("aclScalar"):
        kind = "Scalar" + "[]" * api_type.endswith("List")
    elif is_listed:
        kind = _LISTS[parameter.dtypes[0][:3]]
    else:
        kind = "Tensor" + (f"(a{index}!)" if parameter.is_in_place else "") + "[]" * parameter.is_list
    # None stands for the OpDef's own default.
    kind, default = (f"{kind}?", None) if parameter.is_optional else (kind, ...)
    return Argument(name, kind, default, parameter.is_in_place)


def _is_literal(value: Any) -> bool:
    """torch's parser reads it back as it is."""
    if isinstance(value, tuple):
        return all(map(_is_literal, value))
    if isinstance(value, str):
        return re.fullmatch(r"[\w .,:/+-]*", value, re.ASCII) is not None
    if isinstance(value, float):
        return math.isfinite(value) and ("." in repr(value))
    return value is not None and abs(value) < 2**63


def _literal(value: Any) -> str:
    if isinstance(value, tuple):
        return f"[{', '.join(map(_literal, value))}]"
    return f'"{value}"' if isinstance(value, str) else repr(value)
