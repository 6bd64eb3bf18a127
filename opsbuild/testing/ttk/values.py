"""Makes the values of a row's tensors, by TTK's rules."""

import math
from typing import Any

import numpy as np

from opsbuild.dtypes import Array, DType, find_dtype
from opsbuild.errors import UsageError
from opsbuild.testing.inputs import exact_array
from opsbuild.testing.ttk.row import Bounds, RowTensor

# Of a tensor's elements, this share takes the values that its range names.
_NAMED_SHARE = 0.25


def drawn(tensor: RowTensor, generator: np.random.Generator) -> Array:
    dtype, shape = find_dtype(tensor.dtype), tensor.shape or ()
    count, bounds = math.prod(shape), tensor.bounds
    with np.errstate(all="ignore"):
        if dtype.kind == "complex":
            part = find_dtype(f"float{4 * dtype.size}")
            finite = tuple(each if math.isfinite(each) else 0 for each in bounds)
            parts = [_floats(count, part, each, generator) for each in (bounds, finite)]
            return np.stack(parts, axis=-1).view(dtype.numpy).reshape(shape)
        return (_floats if dtype.is_inexact else _integers)(count, dtype, bounds, generator).reshape(shape)


def written_out(tensor: RowTensor, values: Any) -> Array:
    """From the row's attributes. They fill the tensor in order, or are repeated along its first axes."""
    array, shape = exact_array(values, find_dtype(tensor.dtype)), tensor.shape or ()
    if array.size == math.prod(shape):
        return array.reshape(shape)
    try:
        return np.broadcast_to(array, shape).copy()
    except ValueError:
        raise UsageError(f"{array.size} values do not fill {list(shape)}", "Correct either.") from None


def _floats(count: int, dtype: DType, bounds: Bounds, generator: np.random.Generator) -> Array:
    named = np.array(bounds, np.float64).astype(dtype.numpy)
    if bounds[0] == bounds[1] or (math.isnan(bounds[0]) and math.isnan(bounds[1])):
        return _with_named(np.full(count, named[0]), named, generator)
    least, greatest = dtype.limits
    low, high = sorted(np.nan_to_num(np.array(bounds[:2], np.float64), neginf=least, posinf=greatest))
    if low < 0 < high and max(-low, high) >= 0.99 * greatest:
        # Uniform values over a whole dtype would all be huge.
        exponent = math.log2(greatest)
        sizes = np.exp2(generator.uniform(-exponent, exponent, count))
        values = np.clip(sizes * generator.choice([-1, 1], count), low, high)
    else:
        share = generator.random(count)
        values = low * (1 - share) + high * share
    return _with_named(values.astype(dtype.numpy), named, generator)


def _integers(count: int, dtype: DType, bounds: Bounds, generator: np.random.Generator) -> Array:
    if dtype.kind == "bool":
        has_zero = min(bounds[:2]) <= 0 <= max(bounds[:2])
        values = generator.integers(not has_zero, any(bounds[:2]), count, bool, endpoint=True)
        return _with_named(values, np.array(bounds, bool), generator)
    least, greatest = dtype.limits
    whole = [0 if math.isnan(each) else int(min(max(each, least), greatest)) for each in bounds]
    values = generator.integers(min(whole[:2]), max(whole[:2]), count, dtype.numpy, endpoint=True)
    return _with_named(values, np.array(whole, dtype.numpy), generator)


def _with_named(values: Array, named: Array, generator: np.random.Generator) -> Array:
    """The bounds occur too. A tensor with too few elements for all of them gets some, by chance."""
    if values.size <= named.size:
        return generator.permutation(np.concatenate([values, named]))[: values.size]
    each = max(1, int(_NAMED_SHARE * values.size / named.size))
    values[generator.choice(values.size, each * named.size, replace=False)] = np.repeat(named, each)
    return values
