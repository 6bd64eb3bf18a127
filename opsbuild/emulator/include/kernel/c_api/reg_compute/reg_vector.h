// Masks, addresses and arithmetic in vector registers.
#pragma once

#include "c_api/reg_compute/registers.h"
#include "c_api/vector_compute/vector_compute.h"

#if OPSBUILD_ARCH_HAS_VECTOR_REGISTERS
namespace opsbuild::emu::c {

// The driver (address_registers.py) gives each call the counters of the loops around it, the outermost first.
template <size_t loops>
struct Turns {
    uint32_t of[loops];
};

template <size_t loops, typename... Strides>
reg::Offset OffsetAfter(uint32_t size, const Turns<loops>& turns, Strides... each) {
    const uint32_t strides[] = {static_cast<uint32_t>(each)...};
    uint32_t elements = 0;
    for (size_t loop = 0; loop < loops; ++loop) elements += turns.of[loop] * strides[loop];
    return {static_cast<int32_t>(elements * size), strides[loops - 1] * size};
}

template <typename... Strides>
reg::Offset OffsetAfter(uint32_t, uint32_t, Strides...) {
    Unsupported(RunningCFunction(),
                "unless it is inside one `for (T i = 0; ...; ++i)` for each stride, and no other loop");
}

// A set of kinds of access, as Reg::LocalMemBar has them.
enum Accesses { kVst = 1, kVld = 2, kSt = 4, kLd = 8, kV = kVst | kVld, kS = kSt | kLd };

}  // namespace opsbuild::emu::c

namespace opsbuild::emu::builtins {

// clang-format off
enum Pat {
    PAT_ALL, PAT_VL1, PAT_VL2, PAT_VL3, PAT_VL4, PAT_VL8, PAT_VL16, PAT_VL32, PAT_VL64, PAT_VL128, PAT_M3, PAT_M4,
    PAT_H, PAT_Q, PAT_ALLF = 15
};

#define OPSBUILD_C_ORDER(earlier, later) c::earlier << 4 | c::later
enum MEM_TYPE {
    VV_ALL = OPSBUILD_C_ORDER(kV, kV), VST_VLD = OPSBUILD_C_ORDER(kVst, kVld),
    VLD_VST = OPSBUILD_C_ORDER(kVld, kVst), VST_VST = OPSBUILD_C_ORDER(kVst, kVst),
    VS_ALL = OPSBUILD_C_ORDER(kV, kS), VST_LD = OPSBUILD_C_ORDER(kVst, kLd),
    VLD_ST = OPSBUILD_C_ORDER(kVld, kSt), VST_ST = OPSBUILD_C_ORDER(kVst, kSt),
    SV_ALL = OPSBUILD_C_ORDER(kS, kV), ST_VLD = OPSBUILD_C_ORDER(kSt, kVld),
    LD_VST = OPSBUILD_C_ORDER(kLd, kVst), ST_VST = OPSBUILD_C_ORDER(kSt, kVst),
    SS_ALL = OPSBUILD_C_ORDER(kS, kS), ST_LD = OPSBUILD_C_ORDER(kSt, kLd),
    LD_ST = OPSBUILD_C_ORDER(kLd, kSt), ST_ST = OPSBUILD_C_ORDER(kSt, kSt)
};
#undef OPSBUILD_C_ORDER
OPSBUILD_C_MASKS(void asc_mem_bar(MEM_TYPE order), reg::OrderAccesses(order >> 4, order & 15))
OPSBUILD_C_MASKS(void asc_clear_ar_spr(), reg::ClearStoredBytes())

inline vector_bool MaskOfPattern(uint32_t size, Pat pattern) {
    const uint32_t lanes = reg::kBytes / size;
    const uint32_t counts[] = {lanes, 1, 2, 3, 4, 8, 16, 32, 64, 128, 0, 0, lanes / 2, lanes / 4, 0, 0};
    vector_bool mask;
    if (pattern == PAT_M3 || pattern == PAT_M4) {
        reg::SetEvery(c::kRegCreateMask, mask, size * (pattern == PAT_M3 ? 3 : 4));
    } else {
        reg::SetFirst(c::kRegCreateMask, mask, size, counts[pattern]);
    }
    return mask;
}

#define OPSBUILD_C_ADDRESS(name, size) \
    template <typename... Strides> \
    addr_reg name(Strides... strides) { \
        OPSBUILD_C_CALL; \
        return c::OffsetAfter(size, strides...); \
    }
#define OPSBUILD_C_WEAVE_MASKS(name, row, size, undoes) \
    OPSBUILD_C_MASKS(void name(vector_bool& dst0, vector_bool& dst1, c::Mask a, c::Mask b), \
                     reg::WeaveMasks(c::kReg##row, size, undoes, dst0, dst1, &a, &b))
#define OPSBUILD_C_OF_WIDTH(bits) \
    OPSBUILD_C_MASKS(vector_bool asc_create_mask_b##bits(Pat pattern), return MaskOfPattern(bits / 8, pattern)) \
    OPSBUILD_C_MASKS(vector_bool asc_update_mask_b##bits(uint32_t& left), \
                     return AscendC::Reg::UpdateMask<uint##bits##_t>(left)) \
    OPSBUILD_C_WEAVE_MASKS(asc_intlv_b##bits, Interleave, bits / 8, false) \
    OPSBUILD_C_WEAVE_MASKS(asc_deintlv_b##bits, DeInterleave, bits / 8, true) \
    OPSBUILD_C_ADDRESS(asc_update_addr_reg_b##bits, bits / 8) \
    OPSBUILD_C_ADDRESS(asc_create_iter_reg_b##bits, bits / 8)
OPSBUILD_C_OF_WIDTH(8)
OPSBUILD_C_OF_WIDTH(16)
OPSBUILD_C_OF_WIDTH(32)

// Each of these takes masks too.
#define OPSBUILD_C_BITWISE(name, op, types) \
    OPSBUILD_C_REG(name, (c::Out<T> dst, c::In<T> a, c::In<T> b, c::Mask mask), c::Is<T>(types), \
                   reg::Lanewise(c::kReg##op, c::BitsOf<T>(reg::Op::k##op), &dst, &a, &b, &mask)) \
    OPSBUILD_C_MASKS(void name(vector_bool& dst, c::Mask a, c::Mask b, c::Mask mask), \
                     reg::CombineMasks(c::kReg##op, reg::Op::k##op, dst, &a, &b, &mask))
OPSBUILD_C_BITWISE(asc_and, And, c::kArithmetic | c::kFp8)
OPSBUILD_C_BITWISE(asc_or, Or, c::kPlain)
OPSBUILD_C_BITWISE(asc_xor, Xor, c::kSmallInts)
OPSBUILD_C_BITWISE(asc_select, Select, c::kArithmetic | c::kFp8 | c::kHif8)

#define OPSBUILD_C_ONE_SOURCE(name, row, types, ...) \
    OPSBUILD_C_REG(name, (c::Out<T> dst, c::In<T> src, c::Mask mask), c::Is<T>(types), \
                   reg::Lanewise(c::kReg##row, __VA_ARGS__, &dst, &src, &src, &mask))
#define OPSBUILD_C_UNARY(name, op, types) OPSBUILD_C_ONE_SOURCE(name, op, types, c::FormOf<T>(reg::Op::k##op))
#define OPSBUILD_C_TO_WHOLE(name, rounding) \
    OPSBUILD_C_ONE_SOURCE(name, Truncate, c::kFloats | c::kBf16, c::FormOf<T>(reg::Op::kRound, 0, Rounding::rounding))
OPSBUILD_C_UNARY(asc_abs, Abs, c::kI8 | c::kI16 | c::kI32 | c::kFloats)
OPSBUILD_C_UNARY(asc_neg, Neg, c::kI8 | c::kI16 | c::kI32 | c::kFloats)
OPSBUILD_C_UNARY(asc_relu, Relu, c::kI32 | c::kFloats)
OPSBUILD_C_UNARY(asc_exp, Exp, c::kFloats)
OPSBUILD_C_UNARY(asc_ln, Ln, c::kFloats)
OPSBUILD_C_UNARY(asc_sqrt, Sqrt, c::kFloats)
OPSBUILD_C_TO_WHOLE(asc_rint, kNearestEven)
OPSBUILD_C_TO_WHOLE(asc_round, kNearestAway)
OPSBUILD_C_TO_WHOLE(asc_floor, kFloor)
OPSBUILD_C_TO_WHOLE(asc_ceil, kCeil)
OPSBUILD_C_TO_WHOLE(asc_trunc, kTruncate)
OPSBUILD_C_ONE_SOURCE(asc_not, Not, c::kPlain, c::BitsOf<T>(reg::Op::kNot))
OPSBUILD_C_ONE_SOURCE(asc_copy, Move, c::kArithmetic, c::Merging(c::BitsOf<T>(reg::Op::kMove)))

OPSBUILD_C_MASKS(void asc_not(vector_bool& dst, c::Mask src, c::Mask mask),
                 reg::CombineMasks(c::kRegNot, reg::Op::kNot, dst, &src, &src, &mask))
OPSBUILD_C_MASKS(void asc_copy(vector_bool& dst, c::Mask src, c::Mask mask),
                 reg::CombineMasks(c::kRegMove, reg::Op::kMove, dst, &src, &src, &mask))
OPSBUILD_C_MASKS(void asc_copy(vector_bool& dst, c::Mask src),
                 reg::CombineMasks(c::kRegMove, reg::Op::kMove, dst, &src, &src, nullptr))
OPSBUILD_C_REG(asc_copy, (vector_bool& dst, c::In<T> src, int16_t part), c::Is<T>(c::kU16 | c::kU32),
    if (part < 0 || part >= kBits<T>) {
        Report(rules::kArgument, "Count parts from 0.", "asc_copy is given part %d, of %d", part, int{kBits<T>});
    }
    reg::MaskFromBits(c::kRegMaskGenWithRegTensor, sizeof(T), dst, &src, part * (32 / sizeof(T))))

#define OPSBUILD_C_BINARY(name, row, op, types) \
    OPSBUILD_C_REG(name, (c::Out<T> dst, c::In<T> a, c::In<T> b, c::Mask mask), c::Is<T>(types), \
                   reg::Lanewise(c::kReg##row, c::FormOf<T>(reg::Op::k##op), &dst, &a, &b, &mask))
#define OPSBUILD_C_WITH_SCALAR(name, row, op, Scalar, types) \
    OPSBUILD_C_REG(name, (c::Out<T> dst, c::In<T> src, Scalar value, c::Mask mask), c::Is<T>(types), \
                   reg::WithScalar(c::kReg##row, c::FormOf<T>(reg::Op::k##op), &dst, &src, ScalarBits(value), &mask))
#define OPSBUILD_C_BOTH(name, op, types, scalarTypes) \
    OPSBUILD_C_BINARY(name, op, op, types) \
    OPSBUILD_C_WITH_SCALAR(name##_scalar, op##s, op, c::Exactly<T>, scalarTypes)
OPSBUILD_C_BOTH(asc_add, Add, c::kArithmetic, c::kArithmetic)
OPSBUILD_C_BOTH(asc_max, Max, c::kArithmetic, c::kArithmetic)
OPSBUILD_C_BOTH(asc_min, Min, c::kArithmetic, c::kPlain)
OPSBUILD_C_BOTH(asc_mul, Mul, c::kWords, c::kWords & ~c::kBf16)
OPSBUILD_C_BINARY(asc_sub, Sub, Sub, c::kArithmetic)
OPSBUILD_C_BINARY(asc_div, Div, Div, c::kWords & ~c::kBf16)
OPSBUILD_C_BINARY(asc_abs_sub, AbsSub, AbsSub, c::kFloats)
OPSBUILD_C_BINARY(asc_madd, MulDstAdd, MulDstAdd, c::kFloats)
OPSBUILD_C_BINARY(asc_prelu, Prelu, LeakyRelu, c::kFloats)
OPSBUILD_C_WITH_SCALAR(asc_leakyrelu, LeakyRelu, LeakyRelu, c::Exactly<T>, c::kFloats)
OPSBUILD_C_WITH_SCALAR(asc_axpy, Axpy, MulAddDst, c::Exactly<T>, c::kFloats)

#define OPSBUILD_C_SHIFT(name, op) \
    OPSBUILD_C_REG(name, (c::Out<T> dst, c::In<T> src, c::In<U> places, c::Mask mask), \
                   (c::Makes<T, U>(c::kSmallInts, c::kI8 | c::kI16 | c::kI32) && sizeof(T) == sizeof(U)), \
                   reg::Lanewise(c::kReg##op, c::FormOf<T>(reg::Op::k##op), &dst, &src, &places, &mask)) \
    OPSBUILD_C_WITH_SCALAR(name##_scalar, op##s, op, int16_t, c::kSmallInts)
OPSBUILD_C_SHIFT(asc_shiftleft, ShiftLeft)
OPSBUILD_C_SHIFT(asc_shiftright, ShiftRight)

#define OPSBUILD_C_CARRY(name, op, carryIn, ...) \
    OPSBUILD_C_REG(name, (vector_bool& carry, c::Out<T> dst, c::In<T> a, c::In<T> b, __VA_ARGS__), c::Is<T>(c::kInts32), \
                   reg::WithCarry(c::kReg##op##C, c::FormOf<T>(reg::Op::k##op), carry, &dst, &a, &b, carryIn, &mask))
OPSBUILD_C_CARRY(asc_add, Add, nullptr, c::Mask mask)
OPSBUILD_C_CARRY(asc_sub, Sub, nullptr, c::Mask mask)
OPSBUILD_C_CARRY(asc_addc, Add, &carried, c::Mask carried, c::Mask mask)
OPSBUILD_C_CARRY(asc_subc, Sub, &carried, c::Mask carried, c::Mask mask)
OPSBUILD_C_REG(asc_mull, (c::Out<T> low, c::Out<T> high, c::In<T> a, c::In<T> b, c::Mask mask), c::Is<T>(c::kInts32),
               reg::MultiplyWide(c::kRegMull, c::FormOf<T>(), &low, &high, &a, &b, &mask))

#define OPSBUILD_C_COMPARISON(name, op, types) \
    OPSBUILD_C_REG(name, (vector_bool& dst, c::In<T> a, c::In<T> b, c::Mask mask), c::Is<T>(types), \
                   reg::CompareLanes(c::kRegCompare, c::FormOf<T>(reg::Op::op), dst, &a, &b, &mask)) \
    OPSBUILD_C_REG(name##_scalar, (vector_bool& dst, c::In<T> src, c::Exactly<T> value, c::Mask mask), \
                   c::Is<T>(c::kArithmetic), \
                   reg::CompareWithScalar(c::kRegCompares, c::FormOf<T>(reg::Op::op), dst, &src, ScalarBits(value), &mask))
OPSBUILD_C_COMPARISON(asc_lt, kLess, c::kArithmetic)
OPSBUILD_C_COMPARISON(asc_le, kLessOrEqual, c::kArithmetic)
OPSBUILD_C_COMPARISON(asc_gt, kGreater, c::kArithmetic)
OPSBUILD_C_COMPARISON(asc_ge, kGreaterOrEqual, c::kArithmetic)
OPSBUILD_C_COMPARISON(asc_eq, kEqual, c::kArithmetic)
OPSBUILD_C_COMPARISON(asc_ne, kUnequal, c::kPlain)

// `slot` is the even or odd narrow lanes, or a register's low or high half.
#define OPSBUILD_C_IN_SLOT(suffix, unpack, slot) \
    OPSBUILD_C_REG(asc_exp_sub##suffix, (c::Out<T> dst, c::In<U> a, c::In<U> b, c::Mask mask), \
                   (c::Makes<T, U>(c::kF32, c::kFloats)), \
                   reg::ExpOfDifference(c::kRegExpSub, c::FormOf<T>({}, slot), c::FormOf<U>(), &dst, &a, &b, &mask)) \
    OPSBUILD_C_REG(asc_muls##suffix, (c::Out<T> dst, c::In<U> src, float value, c::Mask mask), \
                   (c::Makes<T, U>(c::kF16, c::kF32)), \
                   reg::CastProduct(c::kRegMulsCast, c::FormOf<T>({}, slot), &dst, &src, value, &mask)) \
    OPSBUILD_C_REG(asc_pack##suffix, (c::Out<T> dst, c::In<U> src), \
                   (c::Makes<T, U>(c::kU8, c::kInts16) || c::Makes<T, U>(c::kU16, c::kInts32)), \
                   reg::Repack(c::kRegPack, c::FormOf<T>({}, slot), c::FormOf<U>(), &dst, &src)) \
    OPSBUILD_C_REG(unpack, (c::Out<T> dst, c::In<U> src), \
                   (sizeof(T) <= 4 && Compiles(c::kRegUnPack, kKernelArch.id, kDType<U>, kDType<T>)), \
                   reg::Repack(c::kRegUnPack, c::FormOf<T>({}, slot), c::FormOf<U>(), &dst, &src)) \
    OPSBUILD_C_MASKS(void asc_pack##suffix(vector_bool& dst, c::Mask src), \
                     reg::RepackMask(c::kRegPack, false, slot, dst, &src)) \
    OPSBUILD_C_MASKS(void unpack(vector_bool& dst, c::Mask src), reg::RepackMask(c::kRegUnPack, true, slot, dst, &src))
OPSBUILD_C_IN_SLOT(, asc_unpack_lower, 0)
OPSBUILD_C_IN_SLOT(_v2, asc_unpack_upper, 1)

OPSBUILD_C_REG(asc_duplicate_scalar, (c::Out<T> dst, c::Exactly<T> value), c::Is<T>(c::kUnpacked & ~c::kHif8),
               reg::Fill(c::kRegDuplicate, c::BitsOf<T>(), &dst, ScalarBits(value), nullptr))
OPSBUILD_C_REG(asc_duplicate_scalar, (c::Out<T> dst, c::Exactly<T> value, c::Mask mask),
               c::Is<T>(c::kArithmetic | c::kFp8), reg::Fill(c::kRegDuplicate, c::BitsOf<T>(), &dst, ScalarBits(value), &mask))
OPSBUILD_C_REG(asc_duplicate, (c::Out<T> dst, c::In<T> src, c::Mask mask), c::Is<T>(c::kArithmetic | c::kFp8),
               reg::Spread(c::kRegDuplicate, c::BitsOf<T>(), &dst, &src, &mask))
OPSBUILD_C_REG(asc_unsqueeze, (c::Out<T> dst, c::Mask mask), c::Is<T>(c::kSmallInts),
               reg::CountBefore(c::kRegUnsqueeze, c::FormOf<T>(), &dst, &mask))

#define OPSBUILD_C_SEQUENCE(name, descends) \
    OPSBUILD_C_REG(name, (c::Out<T> dst, c::Exactly<T> least), c::Is<T>(c::kI8 | c::kI16 | c::kI32 | c::kFloats), \
                   reg::Sequence(c::kRegArange, c::FormOf<T>(), &dst, ScalarBits(least), descends))
OPSBUILD_C_SEQUENCE(asc_arange, false)
OPSBUILD_C_SEQUENCE(asc_arange_descend, true)

#define OPSBUILD_C_WEAVE(name, row, undoes) \
    OPSBUILD_C_REG(name, (c::Out<T> dst0, c::Out<T> dst1, c::In<T> a, c::In<T> b), c::Is<T>(c::kUnpacked), \
                   reg::Weave(c::kReg##row, c::BitsOf<T>(), undoes, &dst0, &dst1, &a, &b))
OPSBUILD_C_WEAVE(asc_intlv, Interleave, false)
OPSBUILD_C_WEAVE(asc_deintlv, DeInterleave, true)

#define OPSBUILD_C_SQUEEZE(name, counts) \
    OPSBUILD_C_REG(name, (c::Out<T> dst, c::In<T> src, c::Mask mask), c::Is<T>(c::kUnpacked), \
                   reg::Compress(c::kRegSqueeze, c::BitsOf<T>(), counts, &dst, &src, &mask))
OPSBUILD_C_SQUEEZE(asc_squeeze, false)
OPSBUILD_C_SQUEEZE(asc_squeeze_v2, true)
OPSBUILD_C_SQUEEZE(asc_squeeze_with_status, true)

#define OPSBUILD_C_HISTOGRAM(name, least, accumulates) \
    OPSBUILD_C_REG(name, (c::Out<T> dst, c::In<U> src, c::Mask mask), (c::Makes<T, U>(c::kU16, c::kU8)), \
                   reg::CountValues(c::kRegHistograms, least, accumulates, &dst, &src, &mask))
OPSBUILD_C_HISTOGRAM(asc_frequency_histogram_bin0, 0, false)
OPSBUILD_C_HISTOGRAM(asc_frequency_histogram_bin1, 128, false)
OPSBUILD_C_HISTOGRAM(asc_cumulative_histogram_bin0, 0, true)
OPSBUILD_C_HISTOGRAM(asc_cumulative_histogram_bin1, 128, true)

#define OPSBUILD_C_REDUCTION(name, row, op, bytes, takes) \
    OPSBUILD_C_REG(name, (c::Out<T> dst, c::In<U> src, c::Mask mask), takes, \
                   reg::ReduceLanes(c::kReg##row, c::FormOf<T>(reg::Op::op), c::FormOf<U>(), bytes / sizeof(U), &dst, \
                                    &src, &mask))
#define OPSBUILD_C_REDUCTIONS(name, op, takes) \
    OPSBUILD_C_REDUCTION(name, Reduce, op, reg::kBytes, takes) \
    OPSBUILD_C_REDUCTION(name##_datablock, ReduceDataBlock, op, kBlockBytes, takes)
OPSBUILD_C_REDUCTIONS(asc_reduce_max, kMax, (c::Keeps<T, U>(c::kWords & ~c::kBf16)))
OPSBUILD_C_REDUCTIONS(asc_reduce_min, kMin, (c::Keeps<T, U>(c::kWords & ~c::kBf16)))
OPSBUILD_C_REDUCTIONS(asc_reduce_sum, kAdd, (c::Keeps<T, U>(c::kInts32 | c::kFloats) || c::Makes<T, U>(c::kI32, c::kI16) ||
                                             c::Makes<T, U>(c::kU32, c::kU16)))
OPSBUILD_C_REDUCTION(asc_pair_reduce_sum, PairReduceElem, kAdd, 2 * sizeof(U), (c::Keeps<T, U>(c::kFloats)))

}  // namespace opsbuild::emu::builtins
// clang-format on
#endif
