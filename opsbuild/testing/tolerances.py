"""How far an output may be from the expected one, and how much of that a result uses up."""

import math
from dataclasses import dataclass

import msgspec
import numpy as np

from opsbuild.dtypes import Array, DType, dtype_of, widened
from opsbuild.testing.trials import Case, Output

# rtol and atol. Those of version 1 are one unit in the last place, for the short floats.
_OLD_DEFAULTS = {
    "float32": (1e-4, 1e-5),
    "complex64": (1e-4, 1e-5),
    "float16": (2**-10, 2**-10),
    "bfloat16": (2**-7, 2**-7),
    "float8_e5m2": (2**-2, 2**-16),
    "float8_e4m3fn": (2**-3, 2**-9),
    "hifloat8": (2**-3, 2**-22),
    "complex32": (2**-10, 2**-10),
    "float64": (1e-9, 1e-12),
    "complex128": (1e-9, 1e-12),
}
# rtol and atol as in CANN's test kit, TTK, and the mean error over the mean size.
_DEFAULTS = {
    "float32": (2**-10, 2**-16, 2**-13),
    "complex64": (2**-10, 2**-16, 2**-13),
    "float16": (2**-9, 2**-9, 2**-9),
    "complex32": (2**-9, 2**-9, 2**-9),
    "bfloat16": (2**-6, 2**-6, 2**-7),
}
_OUTLIER_SHARE = 0.01
_OUTLIER_FACTOR = 2
# Fewer values do not show an output's size: they may all have come out small by cancellation.
_ENOUGH_VALUES = 32
# Below this, a golden function's result is its own rounding error around an exact 0.
NOISE = 1e-12


@dataclass(frozen=True)
class Allowance:
    rtol: float
    atol: float
    outliers: float = 0.0
    """The share of elements that may miss: by up to `factor` times the tolerance, or by one step."""
    factor: float = 1.0
    by_one_step: bool = False
    mean: float | None = None
    """For the mean error."""
    mean_floor: float | None = None
    """With one, each error in the mean is relative: over the expected size plus this."""
    cap: float | None = None
    """TTK's rule, in place of `factor`: no error is larger, and the share that may miss is rounded down."""
    cap_steps: int = 0
    """For a large value, the cap is so many steps of its dtype."""
    tells_zeros_apart: bool = False

    def spare(self, count: int) -> int:
        """How many of so many elements may miss."""
        whole = math.ceil if self.cap is None else math.floor
        return min(whole(round(self.outliers * count, 6)), count)

    def __str__(self) -> str:
        how_far = "by one" if self.by_one_step else f"by up to {self.factor:g} times that"
        outliers = f"; {100 * self.outliers:g}% may be off {how_far}" if self.outliers else ""
        if self.cap is not None:
            outliers = f"; {100 * self.outliers:g}% may miss, and none by more than {self.cap:g}"
            outliers += f" or {self.cap_steps} steps" * bool(self.cap_steps)
        return f"rtol {self.rtol:.3g}, atol {self.atol:.3g}{outliers}"


@dataclass(frozen=True, eq=False)
class Measured:
    """`used` is 0 for an exact result, 1 at the limit, and infinite if no tolerance could cover it."""

    wrong: Array
    """For each element, in a flat array."""
    used: float
    mean_error: float


def with_case_tolerances(output: Output, expected: Array, case: Case) -> Output:
    """From version 2 on, a case's are for floating outputs: an index that is 1% off is wrong."""
    if not (case.has_old_tolerances or dtype_of(expected).is_inexact):
        return output
    return msgspec.structs.replace(
        output,
        rtol=case.rtol if output.rtol is None else output.rtol,
        atol=case.atol if output.atol is None else output.atol,
    )


def allowance_for(expected: Array, output: Output, is_old: bool = False) -> Allowance:
    dtype = dtype_of(expected)
    if dtype.kind == "bool":
        # It is right or wrong, whatever is tolerated in the other outputs.
        return Allowance(0, 0)
    rtol, atol = _OLD_DEFAULTS.get(dtype.name, (0, 0))
    outliers, factor, mean = 0.0, 1, None
    if dtype.name in _DEFAULTS and not is_old:
        rtol, atol, relative_mean = _DEFAULTS[dtype.name]
        sizes = np.abs(widened(expected))
        sizes = sizes[np.isfinite(sizes)]
        if np.count_nonzero(sizes > NOISE) >= _ENOUGH_VALUES:
            # Or else zeros would pass for the small results of a softmax.
            atol = max(atol * min(1.0, float(sizes.max())), _least_step(dtype))
            mean = relative_mean * float(sizes.mean()) + _least_step(dtype)
        outliers, factor = _OUTLIER_SHARE, _OUTLIER_FACTOR
    if output.rtol is not None or output.atol is not None or output.off_by_one:
        rtol = rtol if output.rtol is None else output.rtol
        atol = atol if output.atol is None else output.atol
        return Allowance(rtol, atol, output.off_by_one, by_one_step=bool(output.off_by_one))
    return Allowance(rtol, atol, outliers, factor, mean=mean)


def measure(actual: Array, expected: Array, allowance: Allowance) -> Measured:
    errors, sizes = _errors(actual, expected)
    if not errors.size:
        return Measured(np.zeros(0, bool), 0.0, 0.0)
    with np.errstate(all="ignore"):
        if allowance.tells_zeros_apart:
            got, right = comparable(actual), comparable(expected)
            errors[(right == 0) & (np.signbit(got) != np.signbit(right))] = np.inf
        allowed = allowance.atol + allowance.rtol * sizes
        used = _ratios(errors, allowed)
        if (spare := allowance.spare(errors.size)) or allowance.cap is not None:
            furthest = allowed * allowance.factor if allowance.cap is None else np.asarray(allowance.cap)
            if allowance.by_one_step:
                furthest = np.maximum(furthest, _step_towards(actual, expected))
            if allowance.cap_steps and (errors > furthest).any():
                steps = allowance.cap_steps * _step_towards(actual, expected)
                # TTK takes the step at the largest error for all. Here that excuses no element that misses.
                furthest = np.maximum(
                    furthest, np.maximum(steps, np.minimum(allowed, steps[errors.argmax()]))
                )
            capped = _ratios(errors, furthest)
            outliers = np.argpartition(used, -spare)[used.size - spare :]
            misses = used > 1
            used[outliers] = capped[outliers]
            # Of too many outliers, none is more wrong than another.
            wrong = (capped > 1) | (misses if misses.sum() > spare else False)
            most = max(used.max(), capped.max())
        else:
            wrong, most = used > 1, used.max()
        if allowance.mean_floor is not None:
            errors = errors / (sizes + allowance.mean_floor)
        counted = errors[np.isfinite(comparable(expected))] if allowance.mean else errors[:0]
        mean_error = float(counted.mean()) if counted.size else 0.0
    return Measured(wrong, max(float(most), mean_error / (allowance.mean or 1)), mean_error)


def far_outliers(actual: Array, expected: Array, allowance: Allowance) -> int:
    """How many elements are further off than the default tolerances let any outlier be."""
    rtol, atol = (_OUTLIER_FACTOR * each for each in (allowance.rtol, allowance.atol))
    return int((~within(actual, expected, rtol, atol)).sum())


def within(actual: Array, expected: Array, rtol: float, atol: float) -> Array:
    """For each element, in a flat array."""
    return ~measure(actual, expected, Allowance(rtol, atol)).wrong


def comparable(array: Array) -> Array:
    """Flat, and in double precision. A bool is compared as its byte, in which only 0 and 1 are right."""
    return np.frombuffer(array.tobytes(), np.uint8) if array.dtype == np.bool_ else widened(array).ravel()


def _errors(actual: Array, expected: Array) -> tuple[Array, Array]:
    """And the expected values' sizes. NaN matches NaN, and an infinity only itself."""
    is_inexact = dtype_of(expected).is_inexact
    actual, expected = comparable(actual), comparable(expected)
    with np.errstate(all="ignore"):
        if not is_inexact:
            # In double precision, integers above 2**53 would be equal to their neighbours.
            distance = np.maximum(actual, expected) - np.minimum(actual, expected)
            return distance.view(f"u{actual.itemsize}").astype(float), np.abs(expected.astype(float))
        errors = np.abs(actual - expected)
        errors[np.isnan(errors)] = np.inf
        errors[(actual == expected) | (np.isnan(actual) & np.isnan(expected))] = 0
        return errors, np.where(np.isfinite(expected), np.abs(expected), 0)


def _ratios(errors: Array, allowed: Array) -> Array:
    ratios = np.where(errors == 0, 0, errors / allowed)
    return np.where(np.isnan(ratios), np.inf, ratios)


def _step_towards(actual: Array, expected: Array) -> Array:
    """From each expected value to the next one of its dtype."""
    if dtype_of(expected).kind != "float":
        return np.full(expected.size, float(dtype_of(expected).kind == "integer"))
    steps = np.abs(comparable(np.nextafter(expected.ravel(), actual.ravel())) - comparable(expected))
    return np.where(np.isfinite(steps), steps, 0)


def _least_step(dtype: DType) -> float:
    """Between two values near 0. The wider floats have no values that are both tiny and above the noise."""
    return 2**-24 if dtype.name in ("float16", "complex32") else 0.0
