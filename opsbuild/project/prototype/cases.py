"""The cases that a new operator starts with: each combination of dtypes, at sizes with and without tails."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from opsbuild.dtypes import DTYPES
from opsbuild.project.prototype.model import Attribute, Prototype, Tensor

# The scaffold's arithmetic knows nothing of the others.
_CASE_DTYPES = DTYPES.keys() - {"float8_e8m0", "hifloat8", "float4_e2m1", "float4_e1m2", "complex32"}
_CASE_FORMATS = ("ND", "NCHW", "NHWC", "NDHWC", "NCDHW", "NCL")
# Whole blocks; less than a block; a part of a last block; and several tiles on every core.
_SHAPES = [[32, 64], [1], [7], [3, 343], [400009]]
_YAML_WORDS = ("yes", "no", "on", "off", "true", "false", "null")
_ORDINARY_VALUES = {"int": 1, "float": 1.0, "bool": False, "string": "", "dtype": 0}
_LIST_LENGTH = 3

_Pattern = tuple[tuple[str | None, str], ...]
"""For each tensor, its dtype, or None if that is the case's; and its format."""


@dataclass
class CasePlan:
    name: str
    dtypes: list[str] = field(default_factory=list)
    shapes: list[list[int]] = field(default_factory=list)
    inputs: dict[str, Any] = field(default_factory=dict)
    outputs: dict[str, Any] = field(default_factory=dict)


def plan_cases(prototype: Prototype) -> list[CasePlan]:
    patterns: dict[_Pattern, list[str]] = {}
    for combination in prototype.combinations if prototype.has_api else ():
        names = [tensor.elements[combination].name for tensor in prototype.tensors]
        formats = [tensor.formats[combination] for tensor in prototype.tensors]
        if {*names} <= _CASE_DTYPES and {*formats} <= {*_CASE_FORMATS}:
            # A tensor whose dtype never changes keeps it, so that its combinations share a case.
            varies = [len({*tensor.elements}) > 1 for tensor in prototype.tensors]
            lead = names[varies.index(True) if any(varies) else 0]
            own = (
                name if name != lead or (any(varies) and not v) else None
                for name, v in zip(names, varies, strict=True)
            )
            dtypes = patterns.setdefault(tuple(zip(own, formats, strict=True)), [])
            dtypes += [lead] * (lead not in dtypes)
    cases = [
        _case(prototype, "sizes" + (f"_{number}" if number > 1 else ""), pattern, dtypes)
        for number, (pattern, dtypes) in enumerate(patterns.items(), 1)
    ]
    if patterns and any(tensor.is_optional for tensor in prototype.tensors):
        cases.append(_case(prototype, "without_optional", *next(iter(patterns.items())), has_optional=False))
    return cases


def _case(
    prototype: Prototype, name: str, pattern: _Pattern, dtypes: list[str], has_optional: bool = True
) -> CasePlan:
    rank = max(0 if form == "ND" else len(form) for _, form in pattern)
    shapes = [[1] * (rank - len(shape)) + shape for shape in (_SHAPES if has_optional else _SHAPES[3:4])]
    case = CasePlan(name, dtypes, shapes)
    for tensor, (dtype, form) in zip(prototype.tensors, pattern, strict=True):
        spec: dict[str, Any] | None = {"dtype": dtype} if dtype else {}
        spec = {**(spec or {}), "format": form} if form != "ND" else spec
        if tensor.is_optional and not has_optional and tensor != prototype.outputs[0]:
            spec = None
        if not tensor.is_output:
            case.inputs[tensor.name] = [spec] * _LIST_LENGTH if tensor.is_list else spec
        elif spec != {} and not prototype.input_of(tensor):
            case.outputs[tensor.name if len(prototype.outputs) > 1 else "out"] = spec
    return case


def attribute_values(prototype: Prototype) -> dict[str, Any]:
    return {attribute.name: _value_in_cases(attribute) for attribute in prototype.attributes}


def _value_in_cases(attribute: Attribute) -> Any:
    if attribute.default is not None:
        return attribute.default
    return (
        [_ORDINARY_VALUES[attribute.type.item]]
        if attribute.type.depth
        else _ORDINARY_VALUES[attribute.type.item]
    )


def golden_results(prototype: Prototype) -> Iterator[Tensor]:
    """In the API's order, where a tensor that changes in place stands among the inputs."""
    changed = {output.name for output in prototype.outputs}
    yield from (each for each in prototype.inputs if each.name in changed)
    yield from (output for output in prototype.outputs if not prototype.input_of(output))


def as_yaml(value: Any) -> str:
    """On one line. Only names are left without quotes."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{yaml_name(key)}: {_named(key, item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(as_yaml, value)) + "]"
    return json.dumps(value, ensure_ascii=False)


def _named(key: str, value: Any) -> str:
    is_name = (
        key in ("dtype", "format") and isinstance(value, str) and value.isidentifier() and value.isascii()
    )
    return yaml_name(value) if is_name else as_yaml(value)


def yaml_name(name: str) -> str:
    return json.dumps(name) if name.lower() in _YAML_WORDS else name
