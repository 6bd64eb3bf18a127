"""Cases, whatever file they came from, and their trials.

A trial is one call: a case with one dtype, one shape and one value of each size. Its label can repeat it.
"""

import itertools
import math
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any

import msgspec

from opsbuild.call.signature import Launch
from opsbuild.errors import UsageError
from opsbuild.testing.arithmetic import Formula, evaluate_all
from opsbuild.testing.ttk.row import Row

MAX_ELEMENTS = 1 << 26
MAX_CALL_ELEMENTS = 1 << 29
MAX_RANK = 8
NO_AXES = "scalar"

Size = Annotated[int, msgspec.Meta(ge=0)]
Count = Annotated[int, msgspec.Meta(ge=1)]
Tolerance = Annotated[float, msgspec.Meta(ge=0)]
Share = Annotated[float, msgspec.Meta(ge=0, le=1)]
Range = tuple[int | float, int | float]
Formulas = tuple[Size | str, ...]
"""A word is arithmetic on the case's `sizes`."""


class Input(msgspec.Struct, frozen=True):
    shape: Formulas | None = None
    dtype: str | None = None
    range: Range | None = None
    values: Any = None
    format: str = "ND"
    strides: Formulas | None = None
    offset: Size | str = 0
    file: str | None = None
    """A .npy file, relative to the case file."""
    function: str | None = None
    """FILE:FUNCTION, which makes its values."""
    in_place: bool = False


class Output(msgspec.Struct, frozen=True):
    dtype: str | None = None
    rtol: Tolerance | None = None
    atol: Tolerance | None = None
    format: str = "ND"
    shape: Formulas | None = None
    strides: Formulas | None = None
    offset: Size | str = 0
    ignore: bool = False
    off_by_one: Share = 0
    """The share of its elements that may be the next value of their dtype."""


class Bounds(msgspec.Struct, frozen=True):
    """The values that a sweep may give one size."""

    min: Count = 1
    max: Count = MAX_ELEMENTS
    multiple_of: Count = 1

    @property
    def least(self) -> int:
        return -(-self.min // self.multiple_of) * self.multiple_of

    @property
    def greatest(self) -> int:
        return self.max // self.multiple_of * self.multiple_of


@dataclass(frozen=True)
class SweepLimits:
    """In place of bounds, None keeps a size as it was written."""

    others: Bounds = field(default_factory=Bounds)
    axes: tuple[Bounds | None, ...] = ()
    """For each axis of the case's `shape`, or empty."""
    sizes: Mapping[str, Bounds | None] = field(default_factory=dict)
    max_elements: int | None = None


@dataclass(frozen=True)
class Refusal:
    """The operator must turn the call down, with this status or these words if they are given."""

    status: int | None = None
    words: str = ""


@dataclass(frozen=True)
class Case:
    file: Path
    key: str
    """Where it is in the file: cases[2]."""
    name: str
    launch: Launch
    api: str | None
    """Which API, or which OpDef, if the operator has several."""
    golden: str
    seed: int
    dtypes: tuple[str, ...]
    shapes: tuple[tuple[int, ...], ...] = ()
    """Empty if there is a `sized_shape`, or every input has a shape of its own."""
    sizes: Mapping[str, int | tuple[int, ...]] = field(default_factory=dict)
    range: Range | None = None
    inputs: Mapping[str, Input | tuple[Input, ...] | None] = field(default_factory=dict)
    attributes: Mapping[str, Any] = field(default_factory=dict)
    outputs: Mapping[str, Output | None] = field(default_factory=dict)
    rtol: float | None = None
    atol: float | None = None
    sweep: bool = False
    sized_shape: Formulas | None = None
    """For every input that has none, if it is made of `sizes`."""
    limits: SweepLimits = field(default_factory=SweepLimits)
    refusal: Refusal | None = None
    has_old_tolerances: bool = False
    """Its defaults are those of version 1 of cases.yaml."""
    row: Row | None = None
    """From a TTK file. It describes the one call, in place of the shapes, tensors and tolerances above."""

    @property
    def input_specs(self) -> list[Input]:
        return [spec for given in self.inputs.values() for spec in as_inputs(given)]

    @property
    def size_choices(self) -> list[tuple[int, ...]]:
        return [(given,) if isinstance(given, int) else given for given in self.sizes.values()]


def as_inputs(given: Input | tuple[Input, ...] | None) -> tuple[Input, ...]:
    return (given,) if isinstance(given, Input) else given or ()


@contextmanager
def blaming(file: Path, key: str) -> Iterator[None]:
    """Puts the file and the key in front of a mistake's message."""
    try:
        yield
    except UsageError as error:
        if error.message.startswith(f"{file}"):
            raise
        raise UsageError(f"{file}: {key + ': ' if key else ''}{error.message}", error.hint) from None


def check_rank(axes: Sequence[object]) -> None:
    if len(axes) > MAX_RANK:
        raise UsageError(f"a shape has at most {MAX_RANK} axes", "For several shapes, write [[8], [16]].")


def check_shape(shape: tuple[int, ...]) -> None:
    check_rank(shape)
    if _room_for(shape) > MAX_ELEMENTS:
        raise UsageError(f"the shape has more than {MAX_ELEMENTS} elements", "Use a smaller one.")


def shape_text(shape: Sequence[int]) -> str:
    return "x".join(map(str, shape)) or NO_AXES


def _room_for(shape: Sequence[int]) -> int:
    """An empty axis counts as 1, so that the others are still limited."""
    return math.prod(max(1, size) for size in shape)


@dataclass(frozen=True)
class Trial:
    case: Case
    dtype: str
    shape: tuple[int, ...] | None
    sizes: tuple[tuple[str, int], ...]

    @property
    def label(self) -> str:
        """Such as tail/float16/7x3/k=5."""
        if self.case.row:
            return self.case.name
        shape = [] if self.shape is None else [shape_text(self.shape)]
        return "/".join([self.case.name, self.dtype, *shape, *(f"{n}={size}" for n, size in self.sizes)])

    @property
    def seed(self) -> tuple[int, int]:
        return self.case.seed, zlib.crc32(self.label.encode())

    @property
    def extents(self) -> tuple[int, ...]:
        """The numbers that a sweep varies."""
        return (*(self.shape or ()), *(size for _, size in self.sizes))

    @property
    def elements(self) -> int:
        """Of its largest tensor, gaps included. Raises if its arithmetic does not work out."""
        return self.case.row.elements if self.case.row else max(self._rooms())

    def check_size(self) -> None:
        rooms = self._rooms()
        if max(rooms) > MAX_ELEMENTS:
            raise UsageError(
                f"a tensor spans more than {MAX_ELEMENTS} elements", "Use smaller sizes or strides."
            )
        if sum(rooms[1:]) > MAX_CALL_ELEMENTS:
            raise UsageError(
                f"its tensors span more than {MAX_CALL_ELEMENTS} elements in all",
                "Use fewer or smaller ones.",
            )

    def evaluated(self, formulas: Sequence[Formula]) -> tuple[int, ...]:
        return evaluate_all(formulas, dict(self.sizes))

    def shape_of(self, spec: Input | Output) -> tuple[int, ...] | None:
        """Its own or, for an input, the case's."""
        if spec.shape is not None:
            return self.evaluated(spec.shape)
        if isinstance(spec, Output):
            return None
        return self.shape if self.case.sized_shape is None else self.evaluated(self.case.sized_shape)

    def with_extents(self, extents: Sequence[int]) -> "Trial":
        rank = len(self.shape or ())
        sizes = tuple(zip((name for name, _ in self.sizes), extents[rank:], strict=True))
        return replace(self, shape=self.shape and tuple(extents[:rank]), sizes=sizes)

    def _rooms(self) -> list[int]:
        """For an input that the case does not describe, and then for each tensor that it does."""
        specs: list[Input | Output] = [*self.case.input_specs, *filter(None, self.case.outputs.values())]
        return [self._room(spec) for spec in (Input(), *specs)]

    def _room(self, spec: Input | Output) -> int:
        shape = self.shape_of(spec) or ()
        offset, *strides = self.evaluated((spec.offset, *(spec.strides or ())))
        last = sum(max(0, size - 1) * stride for size, stride in zip(shape, strides, strict=False))
        return offset + max(_room_for(shape), last + 1)


def trials_of(case: Case) -> list[Trial]:
    sizes = [tuple(zip(case.sizes, each, strict=True)) for each in itertools.product(*case.size_choices)]
    return [Trial(case, *each) for each in itertools.product(case.dtypes, case.shapes or (None,), sizes)]
