"""Turns the bytes of a dumped tensor into numbers."""

import math
from functools import cache

import numpy as np

from opsbuild.dtypes import DTYPES, Array, DType

# No device prints complex numbers, or floats of 4 bits.
_BY_CODE = {
    dtype.acl: dtype for dtype in DTYPES.values() if dtype.kind != "complex" and "float4" not in dtype.name
}


def data_type(code: int) -> DType:
    """The type with this number. One that no device prints is read as bytes."""
    return _BY_CODE.get(code) or DType(f"dtype_{code}", code, 1, "integer")


def decode(dtype: DType, data: bytes) -> Array:
    """Floats that NumPy itself lacks become float32."""
    if dtype.name not in DTYPES:
        return np.frombuffer(data, np.uint8)
    if dtype.kind == "bool":
        return np.frombuffer(data, np.uint8).astype(bool)
    if dtype.name == "bfloat16":
        # Spares the import of ml_dtypes.
        return (np.frombuffer(data, "<u2").astype(np.uint32) << 16).view(np.float32)
    if dtype.name in ("hifloat8", "float8_e8m0"):
        return _values_of_bytes(dtype.name)[np.frombuffer(data, np.uint8)]
    values = np.frombuffer(data, dtype.numpy)
    return values if dtype.library == "numpy" else values.astype(np.float32)


@cache
def _values_of_bytes(name: str) -> Array:
    value_of = {"hifloat8": _hifloat8, "float8_e8m0": _e8m0}[name]
    return np.array([value_of(byte) for byte in range(256)], np.float32)


def _e8m0(byte: int) -> float:
    return math.nan if byte == 0xFF else 2.0 ** (byte - 127)


def _hifloat8(byte: int) -> float:
    """A sign, a prefix code for the exponent's width, a sign-magnitude exponent and a mantissa."""
    sign, rest = (-1.0 if byte & 0x80 else 1.0), byte & 0x7F
    if rest == 0:
        return math.nan if byte else 0.0
    if rest == 0x6F:
        return sign * math.inf
    if rest < 0x08:
        return sign * 2.0 ** (rest - 23)
    exponent_bits = 0 if rest < 0x10 else 1 if rest < 0x20 else 1 + (rest >> 5)
    mantissa_bits = min(3, 5 - exponent_bits)
    exponent = 0
    if exponent_bits:
        top = 1 << (exponent_bits - 1)
        field = rest >> mantissa_bits
        exponent = (top | field % top) * (-1 if field & top else 1)
    return sign * math.ldexp(1 + rest % (1 << mantissa_bits) / (1 << mantissa_bits), exponent)
