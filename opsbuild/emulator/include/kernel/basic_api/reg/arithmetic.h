// Instructions whose lanes do not mix. A name that differs from its row's is an older one.
#pragma once

#include "basic_api/reg/types.h"

namespace opsbuild::emu::reg {

// `mode` is a MaskMergeMode, or points to one of the …SpecificMode structures.
template <typename Mode>
constexpr AscendC::Reg::MaskMergeMode MergeModeOf(Mode mode) {
    if constexpr (std::is_pointer_v<Mode>) {
        return mode->mrgMode;
    } else {
        return mode;
    }
}

template <typename Mode>
constexpr bool KeepsSubnormals(Mode mode) {
    if constexpr (std::is_pointer_v<Mode>) {
        using Algo = decltype(mode->algo);
        if constexpr (std::is_same_v<Algo, AscendC::SqrtAlgo>) {
            return mode->precisionMode ||
                   (mode->algo != Algo::INTRINSIC && mode->algo != Algo::PRECISION_1ULP_FTZ_TRUE);
        } else if constexpr (std::is_same_v<Algo, AscendC::DivAlgo>) {
            return mode->algo >= Algo::PRECISION_0ULP_FTZ_FALSE;
        } else {
            return mode->algo == Algo::PRECISION_1ULP_FTZ_FALSE;
        }
    }
    return false;
}

// The element types that the mode's algorithm is written for.
template <typename Mode>
constexpr DTypes TypesOfMode(Mode mode) {
    if constexpr (std::is_same_v<Mode, const AscendC::Reg::DivSpecificMode*>) {
        using Algo = AscendC::DivAlgo;
        if (mode->algo == Algo::PRECISION_0ULP_FTZ_FALSE) return apis::kF32;
        if (mode->precisionMode || mode->algo == Algo::PRECISION_0ULP_FTZ_TRUE) return apis::kF32 | apis::kC64;
        if (mode->algo == Algo::PRECISION_1ULP_FTZ_FALSE) return apis::kFloats;
    } else if constexpr (std::is_same_v<Mode, const AscendC::Reg::SqrtSpecificMode*>) {
        if (mode->precisionMode || mode->algo == AscendC::SqrtAlgo::PRECISION_0ULP_FTZ_FALSE) return apis::kF32;
    }
    return apis::kAnyType;
}

}  // namespace opsbuild::emu::reg

namespace AscendC::Reg {

#define OPSBUILD_R OPSBUILD_REG_FIRST
#define OPSBUILD_LANEWISE(row, op, mayMerge, Tensor, left, right)                                                  \
    OPSBUILD_REG_TYPES(row, Tensor);                                                                               \
    constexpr MaskMergeMode merge = reg::MergeModeOf(mode);                                                        \
    static_assert(merge == MaskMergeMode::ZEROING || (mayMerge && merge == MaskMergeMode::MERGING),                \
                  "Reg::" #row " does not take this MaskMergeMode");                                               \
    constexpr reg::Form form = reg::kForm<T, Tensor, reg::Op::k##op, merge, reg::KeepsSubnormals(mode)>;           \
    static_assert(Contains(reg::TypesOfMode(mode), form.type), "this mode of Reg::" #row " is not for this type"); \
    reg::Lanewise(apis::kReg##row, form, OPSBUILD_R(dstReg), OPSBUILD_R(left), OPSBUILD_R(right), &mask)
#define OPSBUILD_UNARY(Name, op, Mode)                                                  \
    template <typename T = DefaultType, Mode mode = MaskMergeMode::ZEROING, typename U> \
    OPSBUILD_REG_INLINE void Name(U& dstReg, U& srcReg, MaskReg& mask) {                \
        OPSBUILD_LANEWISE(Name, op, false, U, srcReg, srcReg);                          \
    }
#define OPSBUILD_BINARY(Name, row, op, Mode, mayMerge)                                  \
    template <typename T = DefaultType, Mode mode = MaskMergeMode::ZEROING, typename U> \
    OPSBUILD_REG_INLINE void Name(U& dstReg, U& srcReg0, U& srcReg1, MaskReg& mask) {   \
        OPSBUILD_LANEWISE(row, op, mayMerge, U, srcReg0, srcReg1);                      \
    }
#define OPSBUILD_PLAIN(Name, mayMerge) OPSBUILD_BINARY(Name, Name, Name, MaskMergeMode, mayMerge)
#define OPSBUILD_SHIFT(Name)                                                                                          \
    template <typename T = DefaultType, typename U = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING,        \
              typename S, typename V>                                                                                 \
    OPSBUILD_REG_INLINE void Name(S& dstReg, S& srcReg0, V& srcReg1, MaskReg& mask) {                                 \
        static_assert(                                                                                                \
            std::is_same_v<typename V::ActualT, std::make_signed_t<typename S::ActualT>> && S::REG_NUM == V::REG_NUM, \
            "Reg::" #Name " shifts by signed numbers as wide as its source's");                                       \
        OPSBUILD_LANEWISE(Name, Name, false, S, srcReg0, srcReg1);                                                    \
    }
#define OPSBUILD_WITH_SCALAR(Name, op, isShift)                                                                     \
    template <typename T = DefaultType, typename U, MaskMergeMode mode = MaskMergeMode::ZEROING, typename S>        \
    OPSBUILD_REG_INLINE void Name(S& dstReg, S& srcReg, U scalarValue, MaskReg& mask) {                             \
        OPSBUILD_REG_TYPES(Name, S);                                                                                \
        OPSBUILD_REG_ZEROES(Name, mode);                                                                            \
        static_assert(isShift ? kDType<U> == DType::kInt16 : Compiles(apis::kReg##Name, kKernelArch.id, kDType<U>), \
                      "Reg::" #Name " does not take a scalar of this type");                                        \
        reg::WithScalar(apis::kReg##Name, reg::kForm<T, S, reg::Op::k##op>, OPSBUILD_R(dstReg), OPSBUILD_R(srcReg), \
                        isShift ? ScalarBits(scalarValue) : reg::BitsFor<S>(scalarValue), &mask);                   \
    }
#define OPSBUILD_MOVE(Name)                                                                                     \
    template <typename T = DefaultType, MaskMergeMode mode = MaskMergeMode::MERGING, typename U>                \
    OPSBUILD_REG_INLINE void Name(U& dstReg, U& srcReg, MaskReg mask) {                                         \
        static_assert(mode == MaskMergeMode::MERGING, "Reg::Move takes only MaskMergeMode::MERGING");           \
        OPSBUILD_LANEWISE(Move, Move, true, U, srcReg, srcReg);                                                 \
    }                                                                                                           \
    template <typename T = DefaultType, typename U>                                                             \
    OPSBUILD_REG_INLINE void Name(U& dstReg, U& srcReg) {                                                       \
        OPSBUILD_REG_TYPES(Move, U);                                                                            \
        reg::Lanewise(apis::kRegMove, reg::kForm<T, U, reg::Op::kMove>, OPSBUILD_R(dstReg), OPSBUILD_R(srcReg), \
                      OPSBUILD_R(srcReg), nullptr);                                                             \
    }
#define OPSBUILD_CARRY(Name, op, carryIn, ...)                                                         \
    template <typename T = DefaultType, typename U>                                                    \
    OPSBUILD_REG_INLINE void Name(MaskReg& carry, U& dstReg, U& srcReg0, U& srcReg1, __VA_ARGS__) {    \
        OPSBUILD_REG_TYPES(op##C, U);                                                                  \
        reg::WithCarry(apis::kReg##op##C, reg::kForm<T, U, reg::Op::k##op>, carry, OPSBUILD_R(dstReg), \
                       OPSBUILD_R(srcReg0), OPSBUILD_R(srcReg1), carryIn, &mask);                      \
    }
#define OPSBUILD_CARRY_OUT(Name, op) OPSBUILD_CARRY(Name, op, nullptr, MaskReg& mask)
#define OPSBUILD_CARRY_THROUGH(Name, op) OPSBUILD_CARRY(Name, op, &carrySrc, MaskReg& carrySrc, MaskReg& mask)
#define OPSBUILD_COMPARISON(Tensor) reg::kForm<T, Tensor, reg::Op(int(reg::Op::kLess) + int(mode))>
#define OPSBUILD_COMPARE_SCALAR(Name)                                                               \
    template <typename T = DefaultType, CMPMODE mode = CMPMODE::EQ, typename U, typename S>         \
    OPSBUILD_REG_INLINE void Name(MaskReg& dst, U& srcReg, S scalarValue, MaskReg& mask) {          \
        OPSBUILD_REG_TYPES(Compares, U);                                                            \
        reg::CompareWithScalar(apis::kRegCompares, OPSBUILD_COMPARISON(U), dst, OPSBUILD_R(srcReg), \
                               reg::BitsFor<U>(scalarValue), &mask);                                \
    }
#define OPSBUILD_IN_SLOT(T, Tensor, row)                                                                            \
    static_assert(layout == RegLayout::ZERO || layout == RegLayout::ONE, "Reg::" #row " takes layout ZERO or ONE"); \
    constexpr reg::Form to = reg::kForm<T, Tensor, reg::Op::kNone, MaskMergeMode::ZEROING, false, 0, int(layout)>
#define OPSBUILD_EXP_SUB(Name)                                                                                \
    template <typename T = DefaultType, typename U = DefaultType, RegLayout layout = RegLayout::ZERO,         \
              MaskMergeMode mode = MaskMergeMode::ZEROING, typename S, typename V>                            \
    OPSBUILD_REG_INLINE void Name(S& dstReg, V& srcReg0, V& srcReg1, MaskReg& mask) {                         \
        OPSBUILD_REG_PAIR(ExpSub, V, S);                                                                      \
        OPSBUILD_REG_ZEROES(ExpSub, mode);                                                                    \
        OPSBUILD_IN_SLOT(T, S, ExpSub);                                                                       \
        reg::ExpOfDifference(apis::kRegExpSub, to, reg::kForm<U, V>, OPSBUILD_R(dstReg), OPSBUILD_R(srcReg0), \
                             OPSBUILD_R(srcReg1), &mask);                                                     \
    }
#define OPSBUILD_MULS_CAST(Name)                                                                                     \
    template <typename T0 = DefaultType, typename T1 = DefaultType, typename T2, RegLayout layout = RegLayout::ZERO, \
              typename T3, typename T4>                                                                              \
    OPSBUILD_REG_INLINE void Name(T3& dstReg, T4& srcReg, T2 scalarValue, MaskReg& mask) {                           \
        OPSBUILD_REG_PAIR(MulsCast, T4, T3);                                                                         \
        static_assert(reg::kForm<T1, T4>.type == kDType<T2>, "Reg::MulsCast takes a float as its scalar");           \
        OPSBUILD_IN_SLOT(T0, T3, MulsCast);                                                                          \
        reg::CastProduct(apis::kRegMulsCast, to, OPSBUILD_R(dstReg), OPSBUILD_R(srcReg), scalarValue, &mask);        \
    }

// clang-format off
OPSBUILD_UNARY(Abs, Abs, MaskMergeMode) OPSBUILD_UNARY(Neg, Neg, MaskMergeMode)
OPSBUILD_UNARY(Not, Not, MaskMergeMode) OPSBUILD_UNARY(Relu, Relu, MaskMergeMode)
OPSBUILD_UNARY(Exp, Exp, auto) OPSBUILD_UNARY(Sqrt, Sqrt, auto)
OPSBUILD_UNARY(Ln, Ln, auto) OPSBUILD_UNARY(Log, Ln, auto) OPSBUILD_UNARY(Log2, Log2, auto)
OPSBUILD_UNARY(Log10, Log10, auto)
OPSBUILD_PLAIN(Add, true) OPSBUILD_PLAIN(Max, true) OPSBUILD_PLAIN(Min, true)
OPSBUILD_PLAIN(Sub, false) OPSBUILD_PLAIN(Mul, false) OPSBUILD_BINARY(Div, Div, Div, auto, false)
OPSBUILD_PLAIN(And, false) OPSBUILD_PLAIN(Or, false) OPSBUILD_PLAIN(Xor, false)
OPSBUILD_BINARY(Prelu, Prelu, LeakyRelu, MaskMergeMode, false)
OPSBUILD_PLAIN(AbsSub, false) OPSBUILD_BINARY(FusedAbsSub, AbsSub, AbsSub, MaskMergeMode, false)
OPSBUILD_PLAIN(MulAddDst, false) OPSBUILD_BINARY(Mula, MulAddDst, MulAddDst, MaskMergeMode, false)
OPSBUILD_PLAIN(MulDstAdd, false) OPSBUILD_BINARY(FusedMulDstAdd, MulDstAdd, MulDstAdd, MaskMergeMode, false)
OPSBUILD_SHIFT(ShiftLeft) OPSBUILD_SHIFT(ShiftRight)
OPSBUILD_WITH_SCALAR(Adds, Add, false) OPSBUILD_WITH_SCALAR(Muls, Mul, false)
OPSBUILD_WITH_SCALAR(Maxs, Max, false) OPSBUILD_WITH_SCALAR(Mins, Min, false)
OPSBUILD_WITH_SCALAR(LeakyRelu, LeakyRelu, false) OPSBUILD_WITH_SCALAR(Axpy, MulAddDst, false)
OPSBUILD_WITH_SCALAR(ShiftLefts, ShiftLeft, true) OPSBUILD_WITH_SCALAR(ShiftRights, ShiftRight, true)
OPSBUILD_MOVE(Move) OPSBUILD_MOVE(Copy)
OPSBUILD_CARRY_OUT(Add, Add) OPSBUILD_CARRY_OUT(AddCarryOut, Add)
OPSBUILD_CARRY_OUT(Sub, Sub) OPSBUILD_CARRY_OUT(SubCarryOut, Sub)
OPSBUILD_CARRY_THROUGH(AddC, Add) OPSBUILD_CARRY_THROUGH(AddCarryOuts, Add)
OPSBUILD_CARRY_THROUGH(SubC, Sub) OPSBUILD_CARRY_THROUGH(SubCarryOuts, Sub)
OPSBUILD_COMPARE_SCALAR(Compares) OPSBUILD_COMPARE_SCALAR(CompareScalar)
OPSBUILD_EXP_SUB(ExpSub) OPSBUILD_EXP_SUB(FusedExpSub)
OPSBUILD_MULS_CAST(MulsCast) OPSBUILD_MULS_CAST(FusedMulsCast)

template <typename T = DefaultType, CMPMODE mode = CMPMODE::EQ, typename U>
OPSBUILD_REG_INLINE void Compare(MaskReg& dst, U& srcReg0, U& srcReg1, MaskReg& mask) {
    // clang-format on
    OPSBUILD_REG_TYPES(Compare, U);
    reg::CompareLanes(apis::kRegCompare, OPSBUILD_COMPARISON(U), dst, OPSBUILD_R(srcReg0), OPSBUILD_R(srcReg1), &mask);
}

template <typename T = DefaultType, typename U>
OPSBUILD_REG_INLINE void Select(U& dstReg, U& srcReg0, U& srcReg1, MaskReg& mask) {
    using namespace opsbuild::emu;
    reg::Lanewise(apis::kRegSelect, reg::kForm<T, U, reg::Op::kSelect>, OPSBUILD_R(dstReg), OPSBUILD_R(srcReg0),
                  OPSBUILD_R(srcReg1), &mask);
}

template <typename T = DefaultType, typename U = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING, typename S,
          typename V, std::enable_if_t<opsbuild::emu::IsComplex(opsbuild::emu::kDType<typename V::ActualT>), int> = 0>
OPSBUILD_REG_INLINE void Abs(S& dstReg, V& srcReg, MaskReg& mask) {
    OPSBUILD_REG_PAIR(Abs, V, S);
    OPSBUILD_REG_ZEROES(Abs, mode);
    reg::Magnitude(apis::kRegAbs, reg::kForm<T, S>, reg::kForm<U, V>, OPSBUILD_R(dstReg), OPSBUILD_R(srcReg), &mask);
}

template <typename T = DefaultType, typename U>
OPSBUILD_REG_INLINE void Mull(U& dstReg0, U& dstReg1, U& srcReg0, U& srcReg1, MaskReg& mask) {
    OPSBUILD_REG_TYPES(Mull, U);
    reg::MultiplyWide(apis::kRegMull, reg::kForm<T, U>, OPSBUILD_R(dstReg0), OPSBUILD_R(dstReg1), OPSBUILD_R(srcReg0),
                      OPSBUILD_R(srcReg1), &mask);
}

template <typename T = DefaultType, RoundMode roundMode = RoundMode::CAST_NONE,
          MaskMergeMode mode = MaskMergeMode::ZEROING, typename S>
OPSBUILD_REG_INLINE void Truncate(S& dstReg, S& srcReg, MaskReg& mask) {
    OPSBUILD_REG_TYPES(Truncate, S);
    OPSBUILD_REG_ZEROES(Truncate, mode);
    static_assert(roundMode <= RoundMode::CAST_TRUNC, "Reg::Truncate does not take this RoundMode");
    reg::Lanewise(apis::kRegTruncate, reg::kForm<T, S, reg::Op::kRound, mode, false, int(roundMode)>,
                  OPSBUILD_R(dstReg), OPSBUILD_R(srcReg), OPSBUILD_R(srcReg), &mask);
}

template <typename T = DefaultType, typename U = DefaultType, const CastTrait& trait = castTrait, typename S,
          typename V>
OPSBUILD_REG_INLINE void Cast(S& dstReg, V& srcReg, MaskReg& mask) {
    using namespace opsbuild::emu;
    static_assert(trait.mrgMode != MaskMergeMode::MERGING || trait.layoutMode <= RegLayout::ZERO,
                  "Reg::Cast merges only with RegLayout::ZERO");
    reg::CastLanes(apis::kRegCast,
                   reg::kForm<T, S, reg::Op::kNone, trait.mrgMode, false, int(trait.roundMode), int(trait.layoutMode)>,
                   reg::kForm<U, V>, trait.satMode == SatMode::SAT, OPSBUILD_R(dstReg), OPSBUILD_R(srcReg), &mask);
}

#undef OPSBUILD_MULS_CAST
#undef OPSBUILD_EXP_SUB
#undef OPSBUILD_IN_SLOT
#undef OPSBUILD_COMPARE_SCALAR
#undef OPSBUILD_COMPARISON
#undef OPSBUILD_CARRY_THROUGH
#undef OPSBUILD_CARRY_OUT
#undef OPSBUILD_CARRY
#undef OPSBUILD_MOVE
#undef OPSBUILD_WITH_SCALAR
#undef OPSBUILD_SHIFT
#undef OPSBUILD_PLAIN
#undef OPSBUILD_BINARY
#undef OPSBUILD_UNARY
#undef OPSBUILD_LANEWISE
#undef OPSBUILD_R

}  // namespace AscendC::Reg
