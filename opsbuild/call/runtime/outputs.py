"""Decides the dtypes, formats and shapes of a call by OpDef."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from .errors import ArgumentError, NeedsValues, no_tensors_of
from .inference import Inference, Input, Probe, Question
from .presenting import what_it_takes
from .signature import FORMATS, NZ, Parameter, Signature
from .tensors import DTYPES, Spec

Shape = tuple[int, ...]


class Request(NamedTuple):
    """A call, as far as its outputs depend on it."""

    inputs: tuple[tuple[Spec, ...], ...]
    """For each of the OpDef's. One that is absent has no tensors."""
    values: tuple[tuple[str, tuple[bytes, ...]], ...]
    """Those of the inputs that inference may read, by name."""
    attributes: tuple[Any, ...]
    outputs: tuple[tuple[Spec | None, ...], ...]
    """None is a tensor to be made."""
    formats: tuple[tuple[str, str], ...]
    """Those that the caller has chosen, by name."""


class Plan(NamedTuple):
    outputs: tuple[tuple[Spec, ...], ...]
    formats: Mapping[str, str]


def make_plan(signature: Signature, inference: Inference, request: Request) -> Plan:
    planner = _Planner(signature, inference, request)
    return Plan(_grouped(planner.outputs(), request.outputs), planner.formats)


class _Planner:
    def __init__(self, signature: Signature, inference: Inference, request: Request) -> None:
        self._inference, self._request = inference, request
        self._inputs = dict(zip(signature.inputs, request.inputs, strict=True))
        outputs = dict(zip(signature.outputs, request.outputs, strict=True))
        self._slots = [(output, spec) for output, specs in outputs.items() for spec in specs]
        given = {**{p: tuple(filter(None, specs)) for p, specs in outputs.items()}, **self._inputs}
        chosen = dict(request.formats)
        self._rows = _combinations(signature, given, chosen)
        for p in (p for p in given if chosen.get(p.name) == NZ and p.formats[self._rows[0]] != NZ):
            raise ArgumentError(
                f"with these dtypes it does not take {p.name} in {NZ}", what_it_takes(signature)
            )
        self.formats = {p.name: chosen.get(p.name) or _format(p, self._rows[0]) for p in given}

    def outputs(self) -> list[Spec]:
        given = [spec for _, spec in self._slots if spec]
        if len(given) < len(self._slots):
            dtypes = self._dtypes()
            shapes = self._shapes(dtypes)
        else:
            dtypes, shapes = [spec.dtype for spec in given], [None] * len(given)
            if not all(output.is_in_place or output.has_computed_shape for output, _ in self._slots):
                # Only a graph needs inference to work, so if it fails here the tiling function decides.
                with suppress(ArgumentError, NeedsValues):
                    shapes = self._shapes(dtypes)
        slots = zip(self._slots, shapes, dtypes, strict=True)
        return [Spec(_shape(output, spec, shape), dtype) for (output, spec), shape, dtype in slots]

    def _dtypes(self) -> list[str]:
        # As in a graph, type inference starts from what the OpDef says, if that leaves no choice.
        allowed = [[spec.dtype] if spec else self._allowed(output) for output, spec in self._slots]
        declared = [each[0] if len(each) == 1 else None for each in allowed]
        if foreign := next((dtype for dtype in declared if dtype and dtype not in DTYPES), None):
            raise no_tensors_of(foreign)
        answers = self._ask(Question.DTYPES, declared)
        return [
            spec.dtype if spec else _dtype(output, inferred or only, choices)
            for (output, spec), (inferred, _), only, choices in zip(
                self._slots, answers, declared, allowed, strict=True
            )
        ]

    def _allowed(self, output: Parameter) -> list[str]:
        return list(dict.fromkeys(output.dtypes[row] for row in self._rows if output.dtypes))

    def _shapes(self, dtypes: Sequence[str]) -> list[Shape | None]:
        """For an output whose kernel decides, the largest. InferShape may say that too."""
        is_open = [output.has_computed_shape and spec is None for output, spec in self._slots]
        largest = (
            self._ask(Question.LARGEST_SHAPES, dtypes) if any(is_open) else [(None, None)] * len(is_open)
        )
        shapes = [shape if wanted else None for (_, shape), wanted in zip(largest, is_open, strict=True)]
        if None not in shapes:
            return shapes
        exact = self._ask(Question.SHAPES, dtypes)
        return [other if shape is None else shape for shape, (_, other) in zip(shapes, exact, strict=True)]

    def _ask(
        self, question: Question, dtypes: Sequence[str | None]
    ) -> Sequence[tuple[str | None, Shape | None]]:
        inputs = {parameter.name: self._described(parameter) for parameter in self._inputs}
        outputs = _grouped(dtypes, self._request.outputs)
        try:
            answers = self._inference.ask(question, list(inputs.values()), self._request.attributes, outputs)
        finally:
            for name, tensors in inputs.items():
                if any(isinstance(data, Probe) and data.was_read for _, _, data in tensors):
                    raise _needs_values(name)
        return answers or [(None, None)] * len(self._slots)

    def _described(self, parameter: Parameter) -> list[Input]:
        name, specs, values = parameter.name, self._inputs[parameter], dict(self._request.values)
        if specs and name in self._inference.read_inputs and name not in values:
            raise _needs_values(name)
        # An OpDef's own InferShape may read such an input without having said so.
        data = values.get(name) or [Probe(spec) if parameter.is_read_by_tiling else None for spec in specs]
        # Inference sees the shape and the format that a tensor had before it was cut into blocks.
        layout = "ND" if self.formats[name] == NZ else self.formats[name]
        return [(spec, layout, each) for spec, each in zip(specs, data, strict=True)]


def _needs_values(name: str) -> NeedsValues:
    return NeedsValues(f"the shapes of the outputs depend on the values of {name}")


def _grouped(items: Sequence[Any], like: Sequence[Sequence[object]]) -> tuple[tuple[Any, ...], ...]:
    remaining = iter(items)
    return tuple(tuple(next(remaining) for _ in group) for group in like)


def _combinations(
    signature: Signature, given: Mapping[Parameter, Sequence[Spec]], chosen: Mapping[str, str]
) -> list[int]:
    """The numbers of those that fit, with the likeliest formats first."""
    typed = [parameter for parameter in signature.parameters if parameter.dtypes]
    dtypes = {p: list(dict.fromkeys(spec.dtype for spec in given[p])) for p in typed if given[p]}
    rows = [
        row
        for row in range(min((len(parameter.dtypes) for parameter in typed), default=1))
        # A list's first tensor chooses the kernel, which would misread one of a dtype that it never takes.
        if all(own[0] == p.dtypes[row] and {*own} <= {*p.dtypes} for p, own in dtypes.items())
    ]
    if not rows:
        words = ", ".join(f"{parameter.name} {'/'.join(own)}" for parameter, own in dtypes.items())
        raise ArgumentError(f"it does not take {words}", what_it_takes(signature))

    def unlikeliness(row: int) -> tuple[int, ...]:
        formats = {p.name: p.formats[row] for p in signature.parameters if row < len(p.formats)}
        return (
            sum(formats.get(name, layout) != layout for name, layout in chosen.items()),
            sum(layout not in FORMATS for layout in formats.values()),
            sum(layout != "ND" for layout in formats.values()),
        )

    return sorted(rows, key=unlikeliness)


def _format(parameter: Parameter, row: int) -> str:
    return next((layout for layout in parameter.formats[row : row + 1] if layout in FORMATS), "ND")


def _dtype(output: Parameter, inferred: str | None, allowed: Sequence[str]) -> str:
    choices = " or ".join(allowed)
    if inferred is None:
        raise ArgumentError(
            f"{output.name} may be {choices}, and no type inference says which",
            "Pass it as out=, or register an InferDataType function.",
        )
    if allowed and inferred not in allowed:
        raise ArgumentError(
            f"type inference makes {output.name} {inferred}, but for these inputs the OpDef has {choices}",
            "Make the two agree, or pass it as out=.",
        )
    return inferred


def _shape(output: Parameter, given: Spec | None, inferred: Shape | None) -> Shape:
    function = "InferShapeRange" if output.has_computed_shape else "InferShape"
    is_known = inferred is not None and min(inferred, default=0) >= 0
    if given:
        is_free = output.is_in_place or output.has_computed_shape or (output.is_optional and 0 in given.shape)
        # An output that inference leaves alone has no axes.
        if inferred and is_known and not is_free and inferred != given.shape:
            raise ArgumentError(
                f"{output.name} has the shape {list(given.shape)}, but must have {list(inferred)}",
                "Leave out= out. If InferShape is what is wrong, mend it, or call the operator's aclnn API.",
            )
        return given.shape
    if inferred is None:
        raise ArgumentError(
            f"no shape inference says how large {output.name} is",
            f"Pass it as out=, or register an {function} function.",
        )
    if not is_known:
        raise ArgumentError(
            f"shape inference leaves {output.name} open, as {list(inferred)}",
            f"Pass it as out=, or make an {function} function give every size.",
        )
    return inferred
