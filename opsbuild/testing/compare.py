"""Compares an output with the expected one, and describes a mismatch."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from opsbuild.call.runtime.packing import PACKED
from opsbuild.dtypes import Array, dtype_of
from opsbuild.testing.tolerances import Allowance, comparable, measure, within

_SHOWN = 8
_LONG_RUN = 32


@dataclass(frozen=True)
class Comparison:
    used: float
    """How much of the allowance the result takes. It is wrong above 1."""
    summary: str = ""
    details: str = ""
    hint: str = ""

    @property
    def agrees(self) -> bool:
        return not self.summary


def unwritten(expected: Array) -> Array:
    """What an output holds before the call. `compare` accepts no element of it, at any tolerance."""
    dtype = dtype_of(expected)
    if dtype.name in PACKED:
        # These have no NaN.
        return np.asarray(np.where(expected.astype(np.float32) > 0, *dtype.limits)).astype(expected.dtype)
    if dtype.is_inexact:
        # A number and a NaN in every format, and neither is one that a kernel is likely to compute.
        nan_byte = b"\x80" if dtype.name == "hifloat8" else b"\xff"
        number, nan = (np.frombuffer(byte * dtype.size, expected.dtype)[0] for byte in (b"\xa5", nan_byte))
        return np.asarray(np.where(np.isnan(expected), number, nan))
    # Every bit but the second is flipped, which moves a number by over a quarter of its dtype's range.
    bits = np.dtype(f"u{dtype.size}")
    mask = ~np.array(1 << (8 * dtype.size - 2), bits)
    return np.asarray(expected.view(bits) ^ mask).view(expected.dtype)


def compare(
    name: str, expected: Array, actual: Array, allowance: Allowance, before: Array | None
) -> Comparison:
    """`before` is the input that was changed in place. Any other output began as `unwritten`."""
    shape = expected.shape
    if actual.size != expected.size:
        summary = f"{name} has the shape {list(actual.shape)}, and should have {list(shape)}"
        return Comparison(math.inf, summary, summary)
    untouched = (_bytes(actual) == _bytes(unwritten(expected) if before is None else before)).all(axis=1)
    skipped = untouched if before is None else _skipped_in_place(untouched, ~within(before, expected, 0, 0))
    measured = measure(actual, expected, allowance)
    used = math.inf if skipped.any() else measured.used
    if used <= 1:
        return Comparison(used)
    heading = f"{name}: {dtype_of(expected).name} {list(shape)}, {allowance}"
    expected, actual = comparable(expected), comparable(actual)

    def place(index: Any) -> str:
        return str([int(axis) for axis in np.unravel_index(index, shape)])

    def row(index: Any) -> str:
        got = "nothing was written" if untouched[index] else f"got {_shown(actual[index])}"
        return f"at {place(index)} expected {_shown(expected[index])}, {'but ' * bool(untouched[index])}{got}"

    wrong = np.flatnonzero(measured.wrong | skipped)
    if wrong.size:
        summary = f"{wrong.size} of {expected.size} elements of {name} are wrong"
        never = int(untouched[wrong].sum())
        extent = f"{wrong.size} wrong, from {place(wrong[0])} to {place(wrong[-1])}; {never} never written"
    else:
        summary = (
            f"{name} is off by {measured.mean_error:.3g} on average, where {allowance.mean:.3g} is allowed"
        )
        extent = "each element is within the tolerance, but so large a mean suggests a wrong constant"
        wrong = np.flatnonzero((actual != expected) & np.isfinite(expected))
    details = [heading, f"  {extent}", *(f"  {row(index)}" for index in wrong[:_SHOWN])]
    return Comparison(used, f"{summary}: {row(wrong[0])}", "\n".join(details))


def _skipped_in_place(untouched: Array, should_change: Array) -> Array:
    """Rounding may leave an element as it was, but not a long run of those that should change."""
    places = np.flatnonzero(should_change)
    stayed = untouched[places]
    runs = np.cumsum(~stayed)[stayed]
    skipped = np.zeros_like(untouched)
    skipped[places[stayed]] = np.bincount(runs)[runs] >= _LONG_RUN
    return skipped


def _bytes(array: Array) -> Array:
    return np.frombuffer(array.tobytes(), np.uint8).reshape(array.size, array.itemsize)


def _shown(value: Any) -> str:
    return str(value) if value.dtype.kind in "iu" else f"{value:.9g}"
