"""What the tests of the C API share."""

import numpy as np

PRELUDE = """
#include "c_api/asc_simd.h"
template <typename T>
T* P(const LocalTensor<T>& tensor) { return (T*)tensor.GetPhyAddr(); }
template <typename T>
T* P(const GlobalTensor<T>& tensor) { return (T*)tensor.GetPhyAddr(); }
template <typename T>
T* At(uint64_t offset) { return (T*)asc_get_phy_buf_addr(offset); }
"""
NEWER = ("--npu-arch=dav-3510",)
ROUNDINGS = {
    "rn": np.rint,
    "rna": lambda values: np.copysign(np.floor(np.abs(values) + 0.5), values),
    "rd": np.floor,
    "ru": np.ceil,
    "rz": np.trunc,
}


def rounded(values, dtype, mode, fraction_bits=None):
    """`values` as `dtype`. A floating type has so many bits of fraction, and its normal range holds them."""
    values, nearest = values.astype(np.float64), ROUNDINGS.get(mode)
    if fraction_bits is None:
        limits = np.iinfo(dtype)
        return np.array([min(max(int(each), limits.min), limits.max) for each in nearest(values)], dtype)
    unit = np.ldexp(1.0, np.frexp(values)[1] - 1 - fraction_bits)
    if mode == "ro":
        whole = np.trunc(values / unit)
        return ((whole + np.sign(values) * (whole * unit != values) * (whole % 2 == 0)) * unit).astype(dtype)
    return (nearest(values / unit) * unit).astype(dtype)


def bits(flags):
    return np.packbits(flags, bitorder="little")
