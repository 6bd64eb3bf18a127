"""TTK's ways to compare an output, and their tolerances."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

from opsbuild.dtypes import DType
from opsbuild.errors import UsageError
from opsbuild.testing.tolerances import Allowance
from opsbuild.testing.ttk.row import STANDARDS, Closeness

# rtol, atol and the largest error of any element. Other floats have float32's.
_MIXED = {
    "float32": (2**-10, 2**-16, 0.01),
    "float16": (2**-9, 2**-9, 0.1),
    "bfloat16": (2**-6, 2**-6, 1.0),
    "float8_e4m3fn": (2**-2, 2**-4, 4.0),
    "float8_e5m2": (2**-1, 2**-3, 8.0),
}
_THRESHOLDS = {
    "float32": 2**-13,
    "float16": 2**-10,
    "bfloat16": 2**-7,
    "float8_e4m3fn": 2**-3,
    "float8_e5m2": 2**-2,
}
_CAP_STEPS = 32
RELATIVE_FLOOR = 1e-7
# For cross_check: the ratios of each level, and for each dtype the least large value and the atol below it.
_LEVELS = {"L0": (10, 2, 2), "L1": (5, 1.5, 1.5), "L2": (2, 1.2, 1.2)}
_SMALL_VALUES = {"float32": (2**-14, 2**-30), "float16": (2**-11, 2**-16), "bfloat16": (2**-8, 2**-16)}
_MODELLED = "mix_tolerance, stat_rel_err, binary_equal, isclose, cross_check and quant"


class Declared(NamedTuple):
    tolerance: Any
    """That of the operator's spec, by dtype."""
    standard: str = ""
    """For every float, in place of the spec's."""


class Ratios(NamedTuple):
    """The options of cross_check, by TTK's names."""

    mare_ratio: float
    mere_ratio: float
    rmse_ratio: float
    small_value: float
    small_value_atol: float


class _Options:
    """What a spec declares for one dtype."""

    def __init__(self, dtype: DType, declared: Declared) -> None:
        tolerance = declared.tolerance
        own = tolerance.get(dtype.name) or {} if isinstance(tolerance, Mapping) else tolerance
        if not isinstance(own, Mapping):
            raise UsageError(
                "its tolerance is no dict of dicts", "Write {'float32': {'standard': 'binary_equal'}}."
            )
        self.left = dict(own)
        standard = str(self.left.pop("standard", None) or "mix_tolerance").lower()
        self.standard = STANDARDS.get(standard, standard)
        if dtype.is_inexact and declared.standard not in ("", self.standard):
            self.standard, self.left = declared.standard, {}

    def take(self, name: str, default: float) -> float:
        value = self.left.pop(name, default)
        if not isinstance(value, int | float) or not value >= 0:
            raise UsageError(f"its tolerance gives {name} the value {value!r}", "Give a number, 0 or more.")
        return value

    def refuse_the_rest(self) -> None:
        for name in self.left:
            raise UsageError(f"its tolerance gives {name}, which {self.standard} does not have", "Remove it.")


def ratios_for(dtype: DType, declared: Declared) -> Ratios | None:
    """None unless the standard is cross_check."""
    options = _Options(dtype, declared)
    if options.standard != "cross_check" or dtype.kind != "float":
        return None
    level = str(options.left.pop("level", None) or "L1")
    if dtype.name not in _SMALL_VALUES or level not in _LEVELS:
        raise UsageError(
            f"its tolerance asks for cross_check at the level {level} on {dtype.name}",
            f"That standard has the levels {', '.join(_LEVELS)}, and is for {', '.join(_SMALL_VALUES)}.",
        )
    ratios = Ratios(*map(options.take, Ratios._fields, (*_LEVELS[level], *_SMALL_VALUES[dtype.name])))
    options.refuse_the_rest()
    if not all(ratios[:4]):
        raise UsageError("its tolerance gives a ratio or small_value the value 0", "Give a larger one.")
    return ratios


def allowance_for(dtype: DType, declared: Declared, closeness: Closeness) -> Allowance:
    """cross_check has no allowance of its own. The default one tells whether its passing proves anything."""
    options = _Options(dtype, Declared({}) if ratios_for(dtype, declared) else declared)
    standard, option = options.standard, options.take
    if standard == "quant":
        if dtype.name != "int8":
            raise UsageError(f"its tolerance asks for quant on {dtype.name}", "That standard is for int8.")
        allowance = Allowance(0, 1, option("ptol", 0), cap=math.inf)
    elif not dtype.is_inexact or standard == "binary_equal":
        return Allowance(0, 0, tells_zeros_apart=dtype.kind == "float")
    elif dtype.kind == "complex" or standard == "isclose":
        usual = 1e-3 if dtype.size == 2 or dtype.name == "complex32" else 1e-4
        given = zip(closeness, (usual, usual, 1e-8), strict=True)
        rtol, share, atol = (default if value is None else value for value, default in given)
        return Allowance(rtol, atol, share, cap=math.inf)
    elif standard == "mix_tolerance":
        rtol, atol, cap = _MIXED.get(dtype.name, _MIXED["float32"])
        share = max(0, 1 - option("required_matched_ratio", 0.99))
        steps = 0 if "max_abs_error_limit" in options.left else _CAP_STEPS
        cap = option("max_abs_error_limit", cap)
        allowance = Allowance(option("rtol", rtol), option("atol", atol), share, cap=cap, cap_steps=steps)
    elif standard == "stat_rel_err":
        mean = option("threshold", _THRESHOLDS.get(dtype.name, _THRESHOLDS["float32"]))
        allowance = Allowance(10 * mean, 10 * mean * RELATIVE_FLOOR, mean=mean, mean_floor=RELATIVE_FLOOR)
    else:
        raise UsageError(
            f"opsbuild does not model the standard {standard}, which its tolerance asks for on {dtype.name}",
            f"It has {_MODELLED}.",
        )
    options.refuse_the_rest()
    return allowance
