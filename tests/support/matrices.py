"""Matrices and their layouts, for the cube's tests."""

import ml_dtypes
import numpy as np

random = np.random.default_rng(7)


def draw(shape, dtype=np.float16):
    if np.dtype(dtype).kind == "i":
        return random.integers(-128, 128, shape).astype(dtype)
    return random.normal(0, 1, shape).astype(dtype)


def product(a, b):
    exact = a.astype(np.float64) @ b.astype(np.float64)
    return exact.astype(np.int32 if a.dtype.kind == "i" else np.float32)


def padded(matrix, rows, columns):
    return np.pad(matrix, [(0, -matrix.shape[0] % rows), (0, -matrix.shape[1] % columns)])


def nz(matrix, width=None):
    """Strips of `width` columns, by default 32 bytes, each with a multiple of 16 rows."""
    width = width or 32 // matrix.itemsize
    whole = padded(matrix, 16, width)
    return whole.reshape(len(whole), -1, width).transpose(1, 0, 2).copy()


def zz(matrix):
    width = 32 // matrix.itemsize
    whole = padded(matrix, 16, width)
    return whole.reshape(len(whole) // 16, 16, -1, width).transpose(0, 2, 1, 3).copy()


def packed(values, bits):
    """Several values to a byte, the first in the low bits."""
    groups = (values.astype(np.int64) % 2**bits).reshape(*values.shape[:-1], -1, 8 // bits)
    return (groups << np.arange(0, 8, bits)).sum(-1).astype(np.uint8)


# What each small float's codes stand for. hifloat8_t has only some from its page's table.
_E1M2 = np.arange(8) / 4
VALUES = {
    "fp8_e4m3fn_t": np.arange(256, dtype=np.uint8).view(ml_dtypes.float8_e4m3fn).astype(np.float32),
    "fp8_e5m2_t": np.arange(256, dtype=np.uint8).view(ml_dtypes.float8_e5m2).astype(np.float32),
    "fp4x2_e2m1_t": np.arange(16, dtype=np.uint8).view(ml_dtypes.float4_e2m1fn).astype(np.float32),
    "fp4x2_e1m2_t": np.float32([*_E1M2, *-_E1M2]),
    "hifloat8_t": np.float32(
        [{0: 0, 8: 1, 0x17: 3.75, 0x18: 0.5, 0x88: -1, 0x97: -3.75}.get(code, np.nan) for code in range(256)]
    ),
}


def draw_small(shape, name):
    """The codes of a small float, one to a byte, and their values."""
    values = VALUES[name]
    codes = random.choice(
        np.flatnonzero((abs(values) <= 8) & ((abs(values) >= 1 / 8) | (values == 0))), shape
    )
    return codes.astype(np.uint8), values[codes]


def stored(codes, name):
    return packed(codes, 4) if name.startswith("fp4") else codes.copy()


def draw_scales(lines, k):
    """The codes of MX scales for so many rows of A or columns of B, and each element's factor."""
    codes = random.integers(124, 130, (lines, -(-k // 64) * 2))
    return codes.astype(np.uint8), (2.0 ** (codes - 127)).repeat(32, 1)[:, :k]


def scale_blocks(codes):
    """Blocks of 16 by 2, row by row."""
    whole = padded(codes, 16, 2)
    return whole.reshape(len(whole) // 16, 16, -1, 2).transpose(0, 2, 1, 3).copy()


def quantiser(scale, offset=0, signed=True):
    bits = np.asarray(scale, np.float32).view(np.uint32).astype(np.uint64)
    return bits | np.uint64((offset % 512) << 37 | signed << 46)


def as_scale(scale):
    """The hardware keeps 10 bits of a scale's fraction."""
    return (np.asarray(scale, np.float32).view(np.uint32) & np.uint32(0xFFFFE000)).view(np.float32)


def sparse(rows, columns):
    """An int8 matrix with two values in every four, those values alone, and their packed indices."""
    places = np.sort(random.random((rows, columns // 4, 4)).argsort(-1)[..., :2], -1)
    values = draw(places.shape, np.int8)
    full = np.zeros((rows, columns // 4, 4), np.int8)
    np.put_along_axis(full, places, values, -1)
    indices = packed((places - [0, 1]).reshape(rows, -1), 2)
    return full.reshape(rows, -1), values.reshape(rows, -1), indices
