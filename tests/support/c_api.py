"""What the tests of the C API share."""

import re
from dataclasses import replace

import numpy as np

PRELUDE = """
#include "c_api/asc_simd.h"
template <typename T>
T* P(const LocalTensor<T>& tensor) { return (T*)tensor.GetPhyAddr(); }
template <typename T>
T* P(const GlobalTensor<T>& tensor) { return (T*)tensor.GetPhyAddr(); }
template <typename T>
T* At(uint64_t offset) { return (T*)asc_get_phy_buf_addr(offset); }
#define THEN_SYNC(name) [](auto... arguments) { name(arguments...); asc_sync(); }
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


def in_other_forms(cases, names):
    """Twins of the first cases that call these functions, with _sync added to each call or taken off."""
    left = {f"asc_{name}" for name in names.split()}

    def swap(call):
        other = call[0].removesuffix("_sync") if call[0].endswith("_sync") else f"{call[0]}_sync"
        if other not in left:
            return call[0]
        left.remove(other)
        return other if other.endswith("_sync") else f"THEN_SYNC({other})"

    codes = [(case, re.sub(r"\basc_\w+", swap, case.code)) for case in cases]
    assert not left
    return [replace(case, name=f"{case.name}-twin", code=code) for case, code in codes if code != case.code]
