"""TTK's standard cross_check: an output's errors may be only so many times a third party's."""

import math
from dataclasses import dataclass

import numpy as np

from opsbuild.dtypes import Array
from opsbuild.testing.compare import Comparison, compare
from opsbuild.testing.tolerances import Allowance, comparable
from opsbuild.testing.ttk.standards import RELATIVE_FLOOR, Ratios

_MOST_SMALL_MISSES = 2
_HINT = "The third party ran on this CPU. To hold the row to another standard, give --compare."


@dataclass(frozen=True, eq=False)
class CrossCheck:
    exact: Array
    """The golden's result, from inputs of a wider dtype and not rounded."""
    rival: Array
    """The third party's."""
    limits: Ratios

    def compare(self, name: str, expected: Array, actual: Array, before: Array | None) -> Comparison:
        """First the shape, what was never written, and the places of NaNs and infinities."""
        plain = compare(name, expected, actual, Allowance(0, math.inf), before)
        if not plain.agrees:
            return plain
        kind, ratio, limit = max(self._ratios(comparable(actual)), key=lambda each: each[1] / each[2])
        if ratio <= limit:
            return Comparison(ratio / limit)
        summary = f"the {kind} of {name} is {ratio:.3g} times the third party's, where {limit:g} is allowed"
        return Comparison(ratio / limit, summary, summary, _HINT)

    def _ratios(self, actual: Array) -> list[tuple[str, float, float]]:
        limits, is_finite = self.limits, np.isfinite(actual)
        exact, rival = (comparable(each)[is_finite] for each in (self.exact, self.rival))
        # A third party that overflows excuses nothing.
        errors = np.abs(np.stack([actual[is_finite], np.where(np.isfinite(rival), rival, exact)]) - exact)
        is_large = np.abs(exact) >= limits.small_value
        own, others = (errors[:, ~is_large] > limits.small_value_atol).sum(axis=1)
        ratios = [("count of misses near 0", own / max(others, 1), float(_MOST_SMALL_MISSES))]
        if is_large.any():
            errors = errors[:, is_large]
            relative = errors / (np.abs(exact[is_large]) + RELATIVE_FLOOR)
            for kind, (own, others), limit in (
                ("largest relative error", relative.max(axis=1), limits.mare_ratio),
                ("mean relative error", relative.mean(axis=1), limits.mere_ratio),
                ("root-mean-square error", np.sqrt(np.square(errors).mean(axis=1)), limits.rmse_ratio),
            ):
                ratios.append((kind, own / max(others, limits.small_value), limit))
        return ratios
