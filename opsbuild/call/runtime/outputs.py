"""Decides the dtypes, formats and shapes of a call by OpDef."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from .errors import ArgumentError, NeedsValues
from .inference import Inference, Input, Question
from .signature import FORMATS, Parameter, Signature
from .tensors import Spec


@dataclass(frozen=True)
class Request:
    """A call, as far as its outputs depend on it."""

    inputs: tuple[tuple[Spec, ...], ...]
    """For each of the OpDef's. One that is absent has no tensors."""
    values: tuple[tuple[str, tuple[bytes, ...]], ...]
    """Those of the inputs that inference reads, by name."""
    attributes: tuple[Any, ...]
    outputs: tuple[tuple[Spec | None, ...], ...]
    """None is a tensor to be made."""


@dataclass(frozen=True)
class Plan:
    outputs: tuple[tuple[Spec, ...], ...]
    formats: Mapping[str, str]


def make_plan(
    signature: Signature, inference: Inference, request: Request, chosen: Mapping[str, str]
) -> Plan:
    """`chosen` has the formats that the caller asks for."""
    given = dict(zip(signature.inputs, request.inputs, strict=True))
    known = {
        p: tuple(filter(None, specs)) for p, specs in zip(signature.outputs, request.outputs, strict=True)
    }
    rows = _combinations(signature, {**known, **given}, chosen)
    formats = {p.name: chosen.get(p.name) or _format(p, rows[0]) for p in (*given, *known)}
    if all(all(specs) for specs in request.outputs):
        return Plan(tuple(known.values()), formats)

    values = dict(request.values)
    for name in inference.read_inputs & {p.name for p in given if given[p]} - values.keys():
        raise NeedsValues(f"the shapes of the outputs depend on the values of {name}")
    inputs: list[list[Input]] = [
        [
            (spec, formats[p.name], values[p.name][i] if p.name in values else None)
            for i, spec in enumerate(specs)
        ]
        for p, specs in given.items()
    ]
    attributes = {p.name: value for p, value in zip(signature.attributes, request.attributes, strict=True)}
    slots = [(p, spec) for p, specs in zip(signature.outputs, request.outputs, strict=True) for spec in specs]

    def ask(question: Question, dtypes: Sequence[str | None]) -> Sequence[Any]:
        answers = inference.ask(question, inputs, attributes, _grouped(dtypes, request.outputs))
        return answers or [(None, None)] * len(slots)

    # As in a graph, type inference starts from what the OpDef says, if that leaves no choice.
    declared = [spec.dtype if spec else _only_dtype(p, rows) for p, spec in slots]
    inferred = (dtype for dtype, _ in ask(Question.DTYPES, declared))
    dtypes = [
        spec.dtype if spec else _dtype(p, dtype or only, rows)
        for (p, spec), dtype, only in zip(slots, inferred, declared, strict=True)
    ]
    wanted = [
        None if spec else Question.LARGEST_SHAPES if p.has_computed_shape else Question.SHAPES
        for p, spec in slots
    ]
    answers = {question: ask(question, dtypes) for question in set(wanted) if question is not None}
    specs = []
    for index, ((parameter, spec), question) in enumerate(zip(slots, wanted, strict=True)):
        shape = spec.shape if spec else answers[question or Question.SHAPES][index][1]
        if shape is None and question == Question.LARGEST_SHAPES:
            shape = ask(Question.SHAPES, dtypes)[index][1]
        specs.append(Spec(_checked_shape(parameter, shape), dtypes[index]))
    return Plan(_grouped(specs, request.outputs), formats)


def takes(signature: Signature) -> list[str]:
    """Each combination of dtypes, in words."""
    rows = signature.combinations({})
    return list(dict.fromkeys(", ".join(f"{p.name} {dtype}" for p, dtype in row.items()) for row in rows))


def _grouped(items: Sequence[Any], like: Sequence[Sequence[object]]) -> tuple[tuple[Any, ...], ...]:
    remaining = iter(items)
    return tuple(tuple(next(remaining) for _ in group) for group in like)


def _combinations(
    signature: Signature, given: Mapping[Parameter, Sequence[Spec]], chosen: Mapping[str, str]
) -> list[int]:
    """The numbers of those that fit, with the likeliest formats first."""
    typed = {p: specs for p, specs in given.items() if p.dtypes and specs}
    count = min((len(p.dtypes) for p in signature.parameters if p.dtypes), default=1)
    # A kernel is chosen by a list's first tensor, and would misread one of a dtype that it never takes.
    rows = [
        row
        for row in range(count)
        if all(
            specs[0].dtype == p.dtypes[row] and {s.dtype for s in specs} <= {*p.dtypes}
            for p, specs in typed.items()
        )
    ]
    if not rows:
        words = (
            f"{p.name} {'/'.join(dict.fromkeys(s.dtype for s in typed[p]))}"
            for p in signature.parameters
            if p in typed
        )
        raise ArgumentError(
            f"it does not take {', '.join(words)}", "\n  ".join(["It takes:", *takes(signature)])
        )

    def unlikeliness(row: int) -> tuple[int, ...]:
        formats = {p.name: p.formats[row] for p in signature.parameters if p.formats}
        return (
            sum(formats.get(name, layout) != layout for name, layout in chosen.items()),
            sum(layout not in FORMATS for layout in formats.values()),
            sum(layout != "ND" for layout in formats.values()),
        )

    return sorted(rows, key=unlikeliness)


def _format(parameter: Parameter, row: int) -> str:
    return parameter.formats[row] if parameter.formats and parameter.formats[row] in FORMATS else "ND"


def _only_dtype(output: Parameter, rows: Sequence[int]) -> str | None:
    dtypes = {output.dtypes[row] for row in rows if output.dtypes}
    return dtypes.pop() if len(dtypes) == 1 else None


def _dtype(output: Parameter, inferred: str | None, rows: Sequence[int]) -> str:
    allowed = dict.fromkeys(output.dtypes[row] for row in rows if output.dtypes)
    if inferred is None:
        raise ArgumentError(
            f"{output.name} may be {' or '.join(allowed)}, and no type inference says which",
            "Pass it as out=, or register an InferDataType function.",
        )
    if allowed and inferred not in allowed:
        raise ArgumentError(
            f"type inference makes {output.name} {inferred}, but for these inputs the OpDef has "
            + " or ".join(allowed),
            "Make the two agree, or pass it as out=.",
        )
    return inferred


def _checked_shape(output: Parameter, shape: tuple[int, ...] | None) -> tuple[int, ...]:
    function = "InferShapeRange" if output.has_computed_shape else "InferShape"
    if shape is None:
        raise ArgumentError(
            f"no shape inference says how large {output.name} is",
            f"Pass it as out=, or register an {function} function.",
        )
    if min(shape, default=0) < 0:
        raise ArgumentError(
            f"shape inference leaves {output.name} open, as {list(shape)}",
            f"Pass it as out=, or make an {function} function give every size.",
        )
    return shape
