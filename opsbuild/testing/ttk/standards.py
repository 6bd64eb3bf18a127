"""TTK's ways to compare an output, and their tolerances."""

import math
from collections.abc import Mapping
from typing import Any

from opsbuild.dtypes import DType
from opsbuild.errors import UsageError
from opsbuild.testing.tolerances import Allowance
from opsbuild.testing.ttk.row import Closeness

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
_RELATIVE_FLOOR = 1e-7
_SPELLINGS = {"mixed": "mix_tolerance", "bin": "binary_equal", "binary": "binary_equal", "close": "isclose"}
_MODELLED = "mix_tolerance, stat_rel_err, binary_equal, isclose and quant"


def allowance_for(dtype: DType, declared: Any, closeness: Closeness) -> Allowance:
    """`declared` is the `tolerance` of the operator's spec, by dtype."""
    own = declared.get(dtype.name) or {} if isinstance(declared, Mapping) else declared
    if not isinstance(own, Mapping):
        raise UsageError(
            "its tolerance is no dict of dicts", "Write {'float32': {'standard': 'binary_equal'}}."
        )
    options = dict(own)
    standard = str(options.pop("standard", None) or "mix_tolerance").lower()
    standard = _SPELLINGS.get(standard, standard)

    def option(name: str, default: float) -> float:
        value = options.pop(name, default)
        if not isinstance(value, int | float) or not value >= 0:
            raise UsageError(f"its tolerance gives {name} the value {value!r}", "Give a number, 0 or more.")
        return value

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
        allowance = Allowance(
            option("rtol", rtol), option("atol", atol), share, cap=option("max_abs_error_limit", cap)
        )
    elif standard == "stat_rel_err":
        mean = option("threshold", _THRESHOLDS.get(dtype.name, _THRESHOLDS["float32"]))
        allowance = Allowance(10 * mean, 10 * mean * _RELATIVE_FLOOR, mean=mean, mean_floor=_RELATIVE_FLOOR)
    else:
        raise UsageError(
            f"opsbuild does not model the standard {standard}, which its tolerance asks for on {dtype.name}",
            f"It has {_MODELLED}.",
        )
    for name in options:
        raise UsageError(f"its tolerance gives {name}, which {standard} does not have", "Remove it.")
    return allowance
