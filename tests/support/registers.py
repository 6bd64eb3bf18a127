"""Cases whose code is the body of one vector function.

Each given array is loaded into a register of its name, and each expected one is stored from one. An array of
512 bytes has RegTraitNumTwo. `nameAt` points to an array. The masks `all` and `some` are for elements of any
width: `some` leaves out each 8 bytes whose place in the register is a multiple of 3.
"""

import ml_dtypes
import numpy as np
from support.kernels import Case, Table, type_name

PRELUDE = """
using namespace Reg;
using M = MaskMergeMode;
template <typename T, typename Tensor>
T* At(const Tensor& tensor) { return reinterpret_cast<T*>(tensor.GetPhyAddr()); }
MaskReg Some() {
    MaskReg every = CreateMask<uint8_t>(), kept;
    RegTensor<uint8_t> place, third;
    RegTensor<uint16_t> wide, three;
    Arange((RegTensor<int16_t>&)wide, 0);
    ShiftRights(wide, wide, int16_t(2), every);
    Duplicate(three, 3);
    Div((RegTensor<uint16_t>&)third, wide, three, every);
    Muls((RegTensor<uint16_t>&)third, (RegTensor<uint16_t>&)third, uint16_t(3), every);
    Sub(wide, wide, (RegTensor<uint16_t>&)third, every);
    Muls((RegTensor<uint16_t>&)place, wide, uint16_t(0x101), every);
    Compares<uint8_t, CMPMODE::NE>(kept, place, 0, every);
    return kept;
}
template <typename T, typename Tensor>
void Put(T* to, Tensor& from) {
    MaskReg every = CreateMask<uint8_t>();
    StoreAlign(to, from, every);
}
__simd_vf__ void Raise(__ubuf__ int32_t* at, int32_t by) {
    RegTensor<int32_t> values;
    MaskReg every = CreateMask<int32_t>();
    LoadAlign(values, at);
    Adds(values, values, by, every);
    StoreAlign(at, values, every);
}
template <RegLayout layout, RoundMode rounding = RoundMode::UNKNOWN, SatMode saturation = SatMode::SAT,
          M merge = M::ZEROING>
constexpr CastTrait kTrait{layout, saturation, merge, rounding};
"""
SOME_BITS = np.arange(256) // 8 % 3 != 0
bfloat16 = ml_dtypes.bfloat16


def some(lanes):
    return SOME_BITS[:: 256 // lanes]


def numbers(dtype, seed=0, count=None, low=-100, high=100):
    """A register's worth. Integers have any bits."""
    dtype, random = np.dtype(dtype), np.random.default_rng(seed)
    count = count or 256 // dtype.itemsize
    if dtype.kind in "iu":
        return np.frombuffer(random.bytes(count * dtype.itemsize), dtype)
    return random.uniform(low, high, count).astype(dtype)


def packed(bits):
    return np.packbits(np.asarray(bits, bool), bitorder="little")


def mask_of(lanes):
    """The 32 bytes of a mask with the first bit of each true lane."""
    bits = np.zeros(256, bool)
    bits[:: 256 // len(lanes)] = lanes
    return packed(bits)


def vector(name, code, given, expected, *, types=None, before="", after="", **options):
    """`types` gives an array another element type in C++. An array of any other size has no register."""
    arrays, pointers, registers, loads, stores = {**expected, **given}, [], [], [], []
    for key, array in arrays.items():
        element = (types or {}).get(key, type_name(array.dtype))
        pointers.append(f"{element}* {key}At = At<{element}>({key});")
        is_pair = array.nbytes == 512 and (array.itemsize == 8 or "complex" in element)
        if array.nbytes == 256 or is_pair:
            registers.append(f"RegTensor<{element}, RegTraitNum{'Two' if is_pair else 'One'}> {key};")
            loads += [f"LoadAlign({key}, {key}At);"] * (key in given)
            stores += [f"Put({key}At, {key});"] * (key in expected)
    masks = "MaskReg all = CreateMask<uint8_t>(), some = Some();"
    body = " ".join([*registers, masks, *loads, code, *stores])
    return Case(
        name, f"{' '.join(pointers)} {before} __VEC_SCOPE__ {{ {body} }} {after}", given, expected, **options
    )


def table(cases):
    return Table(cases, PRELUDE, ("--npu-arch=dav-3510",))
