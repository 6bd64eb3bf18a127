"""A row of a TTK case file. It gives tensors by position, since it does not know the parameters' names."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from opsbuild.call.descriptions import Description
from opsbuild.call.signature import FORMATS, Launch

Bounds = tuple[float, ...]
"""The least and the greatest value, and then any others that must occur."""

STANDARDS = {
    "mixed": "mix_tolerance",
    "stat_rel_err": "stat_rel_err",
    "close": "isclose",
    "bin": "binary_equal",
    "binary": "binary_equal",
    "cross_check": "cross_check",
}
"""The words of TTK's --compare, and a spec's names for them."""


@dataclass(frozen=True)
class RowTensor:
    shape: tuple[int, ...] | None
    """None for an output whose shape the row leaves open."""
    dtype: str = ""
    format: str = "ND"
    bounds: Bounds = (-2, 2)
    strides: tuple[int, ...] | None = None
    offset: int = 0
    original_format: str | None = None
    original_shape: tuple[int, ...] | None = None
    """Either is None if it is the plain one."""
    is_complex32: bool = False
    """Its dtype is then float16, and its shape ends with an axis for the two parts."""

    @property
    def description(self) -> Description:
        original_format = self.original_format or self.format
        return Description(self.format, original_format, self.original_shape, self.is_complex32)

    @property
    def array_format(self) -> str:
        """An array in a private format travels as ND, beside its description."""
        return self.format if self.format in FORMATS else "ND"

    @property
    def written_dtype(self) -> str:
        return "complex32" if self.is_complex32 else self.dtype

    @property
    def written_original_shape(self) -> tuple[int, ...] | None:
        if self.original_shape is not None:
            return self.original_shape
        return self.shape[:-1] if self.shape and self.is_complex32 else self.shape

    @property
    def span(self) -> int:
        """The elements of its storage."""
        shape = self.shape or ()
        if self.strides is None or not all(shape):
            return self.offset + math.prod(shape)
        return self.offset + 1 + sum((n - 1) * stride for n, stride in zip(shape, self.strides, strict=True))


Operand = RowTensor | tuple[RowTensor, ...] | None
"""For one parameter: a tensor, a list of them, or nothing."""


class Closeness(NamedTuple):
    """One output's tolerance in the row. None stands for TTK's default."""

    rtol: float | None = None
    share: float | None = None
    """Of the elements, which may miss."""
    atol: float | None = None


class Hook(NamedTuple):
    """A function or a class, by its name in a Python file."""

    file: Path
    name: str


@dataclass(frozen=True)
class Hooks:
    spec: Hook | None = None
    """The class that `__spec__` names. What it has comes before the other two."""
    golden: Hook | None = None
    inputs: Hook | None = None


@dataclass(frozen=True)
class Row:
    launch: Launch
    target: str
    """The operator in snake case, or the API."""
    attributes: Mapping[str, Any]
    inputs: tuple[Operand, ...] = ()
    """For an API, all of its tensors."""
    outputs: tuple[Operand, ...] = ()
    scalars: tuple[Operand, ...] = ()
    output_places: tuple[int | None, ...] = ()
    """Which of an API's tensors are its outputs."""
    in_place: tuple[int | None, ...] = ()
    """For each output, the input that it overwrites."""
    computed_shapes: tuple[int | None, ...] = ()
    """The outputs whose shapes the kernel decides."""
    closeness: tuple[Closeness, ...] = ()

    # These depend on where the file is, and on the run.
    hooks: Hooks = field(default_factory=Hooks)
    soc_facts: Mapping[str, str] = field(default_factory=dict)
    """For the golden function."""
    standard: str = ""
    """From --compare, in place of the spec's."""
    written_for: str = ""
    """The folder, such as arch35, if that is another architecture's."""

    @property
    def elements(self) -> int:
        """Of its largest parameter, gaps included. An empty axis counts as 1, so the others are limited."""

        def room(tensor: RowTensor) -> int:
            return max(tensor.span, math.prod(max(1, size) for size in tensor.shape or ()))

        return max((sum(map(room, flat([each]))) for each in (*self.inputs, *self.outputs)), default=1)


def flat(operands: Iterable[Operand]) -> list[RowTensor]:
    return [t for each in operands for t in (each if isinstance(each, tuple) else [each]) if t is not None]
