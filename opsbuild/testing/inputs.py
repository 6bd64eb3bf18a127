"""Makes the arrays that a trial passes in. None holds an infinity that the case did not write."""

import math
from pathlib import Path
from typing import Any

import numpy as np

from opsbuild.dtypes import Array, DType, find_dtype
from opsbuild.errors import UsageError
from opsbuild.testing.trials import MAX_ELEMENTS, Range

_DEFAULT_FLOATS = (-2, 2)
_DEFAULT_INTEGERS = (-100, 100)


def exact_array(values: Any, dtype: DType) -> Array:
    try:
        if isinstance(values, np.ndarray):
            if values.dtype.kind == "c" and dtype.kind != "complex":
                raise ValueError(f"they are complex, and the tensor is {dtype.name}")
        elif any(item is None for item in np.array(values, object).flat):
            raise ValueError("one is null")
        given = np.array(values, np.float64 if dtype.kind == "float" else None)
        with np.errstate(all="ignore"):
            array = given.astype(dtype.numpy)
    except (TypeError, ValueError, OverflowError) as error:
        raise UsageError(
            f"the values are not an array of numbers: {error}", "Write such as [1, 2]."
        ) from None
    if dtype.is_inexact:
        fits = np.array_equal(np.isfinite(array), np.isfinite(given.astype(np.complex128)))
    else:
        fits = np.array_equal(array, given)
    if not fits:
        raise UsageError(f"the values do not fit {dtype.name}", _limits(dtype))
    return array


def fitting_dtype(array: Array, wanted: str | None, usual: str) -> DType:
    """The trial's dtype, unless the array is of another kind, as a mask or an index is."""
    if wanted:
        return find_dtype(wanted)
    own = find_dtype({"f": "float32", "c": "complex64"}.get(array.dtype.kind, array.dtype.name))
    return find_dtype(usual) if own.kind == find_dtype(usual).kind else own


def read_array(file: Path, dtype: str | None) -> Array:
    hint = "Write it with numpy.save."
    try:
        stored = np.lib.format.open_memmap(file, mode="r")
    except (OSError, ValueError, EOFError, OverflowError) as error:
        raise UsageError(f"{file} is no .npy file of numbers: {error}", hint) from None
    if stored.size > MAX_ELEMENTS:
        raise UsageError(f"{file} has more than {MAX_ELEMENTS} elements", "Use a smaller array.")
    if stored.dtype.kind == "V" and stored.dtype.names is None:
        # NumPy saves bfloat16 and the 8-bit floats as nameless bytes.
        named = find_dtype(dtype or "bfloat16")
        if named.library == "numpy" or named.size != stored.itemsize:
            raise UsageError(f"{file} does not say what its elements are", "Give the input their `dtype`.")
        return (
            np.array(stored).view(named.numpy).astype(np.complex64 if named.kind == "complex" else np.float32)
        )
    if stored.dtype.kind not in "fciub":
        raise UsageError(f"{file} holds {stored.dtype}, and not numbers", hint)
    return np.array(stored, stored.dtype.newbyteorder("="))


def random_array(
    shape: tuple[int, ...], dtype: DType, bounds: Range | None, generator: np.random.Generator
) -> Array:
    """Uniform in the part of `bounds` that the dtype can hold."""
    least, greatest = dtype.limits
    if dtype.is_inexact:
        low, high = bounds or _DEFAULT_FLOATS
    else:
        low, high = bounds if bounds and dtype.kind == "integer" else _DEFAULT_INTEGERS
        low, high = math.ceil(low), math.floor(high)
    low, high = max(least, low), min(greatest, high)
    if low > high:
        raise UsageError(f"the range holds no {dtype.name}", _limits(dtype))
    if not dtype.is_inexact:
        return generator.integers(int(low), int(high), shape, dtype.numpy, endpoint=True)
    if (low or high) and not np.array([low, high], np.float64).astype(dtype.numpy).any():
        raise UsageError(f"all of the range rounds to 0 in {dtype.name}", "Use larger numbers, or [0, 0].")
    values = generator.uniform(low, high, shape)
    if dtype.kind == "complex":
        return np.asarray(values + 1j * generator.uniform(low, high, shape), dtype.numpy)
    return values.astype(dtype.numpy)


def _limits(dtype: DType) -> str:
    least, greatest = (f"{limit:.6g}" if dtype.is_inexact else limit for limit in dtype.limits)
    return f"A {dtype.name} lies between {least} and {greatest}."
