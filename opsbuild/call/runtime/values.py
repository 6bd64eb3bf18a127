"""Checks the arguments that are not tensors."""

import ctypes
import math
from typing import Any, NamedTuple

from .errors import ArgumentError
from .tensors import DTYPES

# For each C type of a number or an array of numbers: its name in ctypes, and its type in Python.
NUMBERS: dict[str, tuple[str, type]] = {
    **{f"{sign}int{bits}_t": (f"c_{sign}int{bits}", int) for sign in ("", "u") for bits in (8, 16, 32, 64)},
    **{name: (f"c_{name}", int) for name in ("int", "long", "size_t")},
    "float": ("c_float", float),
    "double": ("c_double", float),
    "bool": ("c_bool", bool),
    "aclIntArray": ("c_int64", int),
    "aclFloatArray": ("c_float", float),
    "aclBoolArray": ("c_bool", bool),
}
DTYPE_TYPES = ("aclDataType", "DataType")
# As torch_npu passes Python's numbers.
_SCALARS: dict[type, tuple[str, Any]] = {
    bool: ("bool", ctypes.c_bool),
    int: ("int64", ctypes.c_int64),
    float: ("float64", ctypes.c_double),
}

_LIBRARY_NAMES = {"float8_e8m0": "float8_e8m0fnu", "float4_e2m1": "float4_e2m1fn"}
_OWN_NAMES = {theirs: ours for ours, theirs in _LIBRARY_NAMES.items()}


class Scalar(NamedTuple):
    data: bytes
    dtype: str


def checked_value(kind: str, given: Any) -> Any:
    """As a launch takes it, for a parameter of this C type."""
    if kind == "aclScalar":
        return _scalar(given)
    if kind == "aclScalarList":
        return tuple(map(_scalar, _sequence(given)))
    if kind in DTYPE_TYPES:
        return given if isinstance(given, int) else DTYPES[dtype_name(given)][0]
    if kind == "char":
        if not isinstance(given, str):
            raise ArgumentError(f"it is a str, not {_kind_of(given)}")
        if "\0" in given:
            raise ArgumentError("a C string ends at its first NUL", "Leave that character out.")
        return given
    if kind not in NUMBERS:
        raise ArgumentError(f"opsbuild cannot pass a {kind}", "Call this operator from an example instead.")
    if kind.endswith("Array"):
        return tuple(checked_number(kind, item) for item in _sequence(_plain(given)))
    return checked_number(kind, given)


def checked_number(kind: str, given: Any) -> float:
    ctype, wanted = NUMBERS[kind]
    value: float = _plain(given)
    is_wanted = isinstance(value, (int, float) if wanted is float else wanted)
    if not is_wanted or isinstance(value, bool) != (wanted is bool):
        raise ArgumentError(f"it takes {wanted.__name__} values, not {_kind_of(value)}")
    try:
        kept = getattr(ctypes, ctype)(value).value
        fits = math.isfinite(kept) == math.isfinite(value) if wanted is float else kept == value
    except OverflowError:
        fits = False
    if not fits:
        raise ArgumentError(f"{value} does not fit its type", "Use a smaller number.")
    return float(value) if wanted is float else value


def library_dtype_name(dtype: str) -> str:
    return _LIBRARY_NAMES.get(dtype, dtype)


def dtype_name(dtype: Any) -> str:
    """Of a dtype of NumPy's or torch's, of a NumPy scalar type, or of a name."""
    name = str(getattr(dtype, "__name__", dtype)).removeprefix("torch.").rstrip("_")
    name = _OWN_NAMES.get(name, name)
    if name not in DTYPES:
        raise ArgumentError(f"an NPU has no dtype {dtype}", f"Choose from: {', '.join(DTYPES)}.")
    return name


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else value


def _kind_of(value: Any) -> str:
    return "None" if value is None else f"a {type(value).__name__}"


def _sequence(given: Any) -> Any:
    if not isinstance(given, list | tuple | range):
        raise ArgumentError(f"it is a list, not {_kind_of(given)}")
    return given


def _scalar(given: Any) -> Scalar:
    if hasattr(given, "tobytes") and given.ndim == 0:
        return Scalar(given.tobytes(), dtype_name(given.dtype))
    value = _plain(given)
    if isinstance(value, complex):
        return Scalar(bytes((ctypes.c_double * 2)(value.real, value.imag)), "complex128")
    if type(value) not in _SCALARS:
        raise ArgumentError("it is one number", "Give a number, or a NumPy scalar to choose its dtype.")
    dtype, ctype = _SCALARS[type(value)]
    return Scalar(bytes(ctype(checked_number("int64_t", value) if dtype == "int64" else value)), dtype)
