// The vector instructions that dav-3510 adds, and its forms of others that choose a precision.
#pragma once

#include "opsbuild_emu/spec/archs.h"

#if OPSBUILD_ARCH_HAS_VECTOR_REGISTERS
#include "basic_api/kernel_operator_vec_elementwise_intf.h"
#include "basic_api/kernel_precision_configs.h"
#include "opsbuild_emu/extended.h"
#include "opsbuild_emu/spec/apis/extended.h"

namespace AscendC {
namespace detail {

namespace extended = opsbuild::emu::extended;

template <typename T, auto algorithm>
void ApplyWith(const Api& api, Operation operation, const Extent& extent, const Operands& operands) {
    using Algo = decltype(algorithm);
    constexpr bool isRoot = std::is_same_v<Algo, SqrtAlgo>, isFloat = std::is_same_v<PrimT<T>, float>;
    bool flushes = algorithm == Algo::INTRINSIC || algorithm == Algo::PRECISION_1ULP_FTZ_TRUE;
    if constexpr (std::is_same_v<Algo, DivAlgo>) {
        constexpr bool compensates = algorithm == Algo::DIFF_COMPENSATION || algorithm == Algo::PRECISION_0ULP_FTZ_TRUE;
        static_assert(isFloat || (compensates ? std::is_same_v<PrimT<T>, complex64>
                                              : algorithm != Algo::PRECISION_0ULP_FTZ_FALSE),
                      "this algorithm of Div takes only float");
        flushes |= compensates;
    }
    if (flushes) return Apply<T>(api, operation, extent, operands);
    constexpr bool fastRoot = isRoot && algorithm != Algo::INTRINSIC && algorithm != Algo::PRECISION_1ULP_FTZ_TRUE &&
                              algorithm != Algo::PRECISION_1ULP_FTZ_FALSE;
    static_assert(isFloat || !fastRoot, "this algorithm of Sqrt takes only float");
    extended::ApplyPrecisely(api, operation, kDType<PrimT<T>>, extent, operands.at, operands.count, fastRoot);
}

template <const Api& row, typename T>
void ApplyFunction(extended::Function function, uint32_t count, const Operands& operands,
                   RoundMode mode = RoundMode::CAST_NONE) {
    static_assert(kCompiles<row, PrimT<T>>, "this instruction does not take this element type on this architecture");
    extended::ApplyFunction(row, function, kDType<PrimT<T>>, count, operands.at, opsbuild::emu::Rounding(mode));
}

}  // namespace detail

#define OPSBUILD_CONFIGURED(Name, Params, sources, ...)                                                               \
    template <typename T, const Name##Config& config, typename Count>                                                 \
    void Name(const LocalTensor<T>& dst, sources, Count count) {                                                      \
        OPSBUILD_REFUSE_TYPES(Name, PrimT<T>);                                                                        \
        detail::ApplyWith<T, config.algo>(detail::apis::k##Name, detail::Operation::k##Name, int32_t(count),          \
                                          detail::Dense(dst, __VA_ARGS__));                                           \
    }                                                                                                                 \
    template <typename T, bool isSetMask, const Name##Config& config, typename Mask>                                  \
    void Name(const LocalTensor<T>& dst, sources, Mask mask, uint8_t repeatTime, const Params& params) {              \
        OPSBUILD_REFUSE_BY_MASK(Name, PrimT<T>);                                                                      \
        detail::ApplyWith<T, config.algo>(detail::apis::k##Name, detail::Operation::k##Name,                          \
                                          {mask, repeatTime, isSetMask}, detail::Repeated(dst, __VA_ARGS__, params)); \
    }
#define OPSBUILD_TWO_SOURCES const LocalTensor<T>&src0, const LocalTensor<T>&src1
OPSBUILD_CONFIGURED(Exp, UnaryRepeatParams, const LocalTensor<T>& src, src)
OPSBUILD_CONFIGURED(Ln, UnaryRepeatParams, const LocalTensor<T>& src, src)
OPSBUILD_CONFIGURED(Sqrt, UnaryRepeatParams, const LocalTensor<T>& src, src)
OPSBUILD_CONFIGURED(Rsqrt, UnaryRepeatParams, const LocalTensor<T>& src, src)
OPSBUILD_CONFIGURED(Reciprocal, UnaryRepeatParams, const LocalTensor<T>& src, src)
OPSBUILD_CONFIGURED(Div, BinaryRepeatParams, OPSBUILD_TWO_SOURCES, src0, src1)
#undef OPSBUILD_TWO_SOURCES
#undef OPSBUILD_CONFIGURED

template <typename T>
void Neg(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
    detail::ApplyFunction<detail::apis::kNeg, T>(detail::extended::Function::kNegate, count, detail::Dense(dst, src));
}

template <typename T, RoundMode mode>
void Truncate(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
    static_assert(mode >= RoundMode::CAST_RINT && mode <= RoundMode::CAST_TRUNC,
                  "Truncate takes CAST_RINT, CAST_FLOOR, CAST_CEIL, CAST_ROUND or CAST_TRUNC");
    detail::ApplyFunction<detail::apis::kTruncate, T>(detail::extended::Function::kRound, count,
                                                      detail::Dense(dst, src), mode);
}

template <typename T, typename U, std::enable_if_t<!std::is_same_v<T, U>, int> = 0>
void Abs(const LocalTensor<T>& dst, const LocalTensor<U>& src, int32_t count) {
    OPSBUILD_REFUSE_PAIR(AbsOfComplex, PrimT<U>, PrimT<T>);
    detail::ApplyFunction<detail::apis::kAbsOfComplex, U>(detail::extended::Function::kMagnitude, count,
                                                          detail::Dense(dst, src));
}

// A count of 4-bit elements is one of their bytes.
template <typename T, bool isSetMask = true>
void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
    detail::Operands operands = detail::Dense(dst, src);
    operands.at[0].bits = operands.at[1].bits = 8 * sizeof(PrimT<T>);
    detail::ApplyFunction<detail::apis::kCopyByCount, T>(detail::extended::Function::kCopy, count, operands);
}

template <typename T>
void Prelu(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, uint32_t count) {
    detail::ApplyFunction<detail::apis::kPrelu, T>(detail::extended::Function::kPrelu, count,
                                                   detail::Dense(dst, src0, src1));
}

template <typename T>
void AbsSub(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, uint32_t count) {
    detail::ApplyFunction<detail::apis::kAbsSub, T>(detail::extended::Function::kAbsOfDifference, count,
                                                    detail::Dense(dst, src0, src1));
}

template <typename T>
void FusedAbsSub(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, uint32_t count) {
    AbsSub(dst, src0, src1, count);
}

template <typename T, typename U>
void ExpSub(const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1, uint32_t count) {
    OPSBUILD_REFUSE_PAIR(ExpSub, PrimT<U>, PrimT<T>);
    detail::ApplyFunction<detail::apis::kExpSub, U>(detail::extended::Function::kExpOfDifference, count,
                                                    detail::Dense(dst, src0, src1));
}

template <typename T, typename U>
void FusedExpSub(const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1, uint32_t count) {
    ExpSub(dst, src0, src1, count);
}

#define OPSBUILD_SHIFT_BY_TENSOR(Name)                                                                            \
    template <typename T, typename U>                                                                             \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<U>& src1, int32_t count) { \
        static_assert(                                                                                            \
            std::is_integral_v<PrimT<U>> && std::is_signed_v<PrimT<U>> && sizeof(PrimT<U>) == sizeof(PrimT<T>),   \
            "the shifts are signed integers, as wide as the elements");                                           \
        detail::ApplyFunction<detail::apis::k##Name, T>(detail::extended::Function::k##Name, count,               \
                                                        detail::Dense(dst, src0, src1));                          \
    }
OPSBUILD_SHIFT_BY_TENSOR(ShiftLeft)
OPSBUILD_SHIFT_BY_TENSOR(ShiftRight)
#undef OPSBUILD_SHIFT_BY_TENSOR

template <typename T>
void Mull(const LocalTensor<T>& low, const LocalTensor<T>& high, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
          uint32_t count) {
    OPSBUILD_REFUSE_TYPES(Mull, PrimT<T>);
    detail::extended::MultiplyLong(detail::Dense(low, high, src0, src1).at, detail::kDType<PrimT<T>>, count);
}

template <typename T>
void Interleave(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1, const LocalTensor<T>& src0,
                const LocalTensor<T>& src1, int32_t count) {
    OPSBUILD_REFUSE_TYPES(Interleave, PrimT<T>);
    detail::extended::Interleave(detail::Dense(dst0, dst1, src0, src1).at, detail::kDType<PrimT<T>>, count);
}

template <typename T>
void DeInterleave(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1, const LocalTensor<T>& src0,
                  const LocalTensor<T>& src1, int32_t count) {
    OPSBUILD_REFUSE_TYPES(DeInterleave, PrimT<T>);
    detail::extended::Deinterleave(detail::Dense(dst0, dst1, src0, src1).at, 2, detail::kDType<PrimT<T>>, count);
}

template <typename T>
void DeInterleave(const LocalTensor<T>& dst0, const LocalTensor<T>& dst1, const LocalTensor<T>& src, int32_t count) {
    OPSBUILD_REFUSE_TYPES(DeInterleave, PrimT<T>);
    detail::extended::Deinterleave(detail::Dense(dst0, dst1, src).at, 1, detail::kDType<PrimT<T>>, count);
}

}  // namespace AscendC
#endif
