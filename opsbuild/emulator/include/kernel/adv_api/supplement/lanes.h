// The functions of each element that only a vector unit with registers has.
#pragma once

#include "adv_api/configs.h"
#include "adv_api/math/formula.h"
#include "opsbuild_emu/supplement.h"

namespace AscendC {

namespace detail {

using supplement::LaneOp;

template <typename T>
struct LaneOperand {
    using Element = T;
    static constexpr bool kIsTensor = false;
    static supplement::LaneSource Of(const T& scalar) {
        return {{{}, kDType<T>, 0}, opsbuild::emu::ScalarBits(scalar)};
    }
};
template <typename T>
struct LaneOperand<LocalTensor<T>> {
    using Element = PrimT<T>;
    static constexpr bool kIsTensor = true;
    static supplement::LaneSource Of(const LocalTensor<T>& tensor) { return {ArrayOf(tensor)}; }
};
template <typename T>
using LaneElement = typename LaneOperand<T>::Element;
template <typename T, typename... Sources>
inline constexpr bool kAllOf = (std::is_same_v<LaneElement<Sources>, T> && ...);

// Each source is a tensor or a scalar.
template <const Api& api, LaneOp op, typename T, typename First, typename... Rest>
void ComputeLanes(const advanced::Scratch& temporary, int64_t count, const LocalTensor<T>& dst, const First& first,
                  const Rest&... rest) {
    static_assert(Compiles(api, opsbuild::emu::kKernelArch.id, kDType<LaneElement<First>>, kDType<PrimT<T>>),
                  "this API does not take these element types on this architecture");
    supplement::ComputeLanes(
        api, {op, ArrayOf(dst), {LaneOperand<First>::Of(first), LaneOperand<Rest>::Of(rest)...}, 1 + sizeof...(rest)},
        temporary, count);
}

// Of two tensors, the one at `scalarAt` gives only its first element.
template <const Api& api, LaneOp op, int scalarAt, typename T, typename U, typename S>
void CombineWithScalar(const LocalTensor<T>& dst, const U& left, const S& right, uint32_t count) {
    static_assert(LaneOperand<U>::kIsTensor || LaneOperand<S>::kIsTensor, "one source must be a tensor");
    static_assert(kAllOf<LaneElement<U>, S>, "both sources must have the same element type");
    static_assert(Compiles(api, opsbuild::emu::kKernelArch.id, kDType<LaneElement<U>>, kDType<PrimT<T>>),
                  "the destination is bool, and the sources are bool or numbers");
    supplement::LaneCall call{op, ArrayOf(dst), {LaneOperand<U>::Of(left), LaneOperand<S>::Of(right)}, 2};
    if constexpr (std::is_same_v<U, S>) {
        static_assert(scalarAt == 0 || scalarAt == 1, "scalarTensorIndex is 0 or 1");
        call.sources[scalarAt].firstOnly = true;
    }
    supplement::ComputeLanes(api, call, {}, count);
}

}  // namespace detail

#define OPSBUILD_LANES(Name) detail::ComputeLanes<detail::apis::k##Name, detail::LaneOp::k##Name>
#define OPSBUILD_CONFIG(Name, NAME) const Name##Config& config = DEFAULT_##NAME##_CONFIG

#define OPSBUILD_BITWISE_AND_LOGICAL(Op, OP)                                                            \
    template <OPSBUILD_CONFIG(Bitwise##Op, BITWISE_##OP), typename T>                                   \
    void Bitwise##Op(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, \
                     uint32_t count) {                                                                  \
        OPSBUILD_LANES(Bitwise##Op)({}, count, dst, src0, src1);                                        \
    }                                                                                                   \
    template <OPSBUILD_CONFIG(Logical##Op, LOGICAL_##OP), typename T, typename U>                       \
    void Logical##Op(const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1, \
                     uint32_t count) {                                                                  \
        OPSBUILD_LANES(Logical##Op)({}, count, dst, src0, src1);                                        \
    }
OPSBUILD_BITWISE_AND_LOGICAL(And, AND)
OPSBUILD_BITWISE_AND_LOGICAL(Or, OR)
OPSBUILD_BITWISE_AND_LOGICAL(Xor, XOR)
#undef OPSBUILD_BITWISE_AND_LOGICAL

template <OPSBUILD_CONFIG(BitwiseNot, BITWISE_NOT), typename T>
void BitwiseNot(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
    OPSBUILD_LANES(BitwiseNot)({}, count, dst, src);
}

template <OPSBUILD_CONFIG(LogicalNot, LOGICAL_NOT), typename T, typename U>
void LogicalNot(const LocalTensor<T>& dst, const LocalTensor<U>& src, uint32_t count) {
    OPSBUILD_LANES(LogicalNot)({}, count, dst, src);
}

template <OPSBUILD_CONFIG(LogicalAnds, LOGICAL_ANDS), typename T, typename U, typename S>
void LogicalAnds(const LocalTensor<T>& dst, const U& src0, const S& src1, uint32_t count) {
    detail::CombineWithScalar<detail::apis::kLogicalAnds, detail::LaneOp::kLogicalAnd, config.scalarTensorIndex>(
        dst, src0, src1, count);
}

template <OPSBUILD_CONFIG(LogicalOrs, LOGICAL_ORS), typename T, typename U, typename S>
void LogicalOrs(const LocalTensor<T>& dst, const U& src0, const S& src1, uint32_t count) {
    detail::CombineWithScalar<detail::apis::kLogicalOrs, detail::LaneOp::kLogicalOr, config.scalarTensorIndex>(
        dst, src0, src1, count);
}

template <OPSBUILD_CONFIG(Clamp, CLAMP), typename T, typename U, typename S>
void Clamp(const LocalTensor<T>& dst, const LocalTensor<T>& src, const U& min, const S& max, uint32_t count) {
    static_assert(detail::kAllOf<PrimT<T>, U, S>, "min and max must have the destination's element type");
    OPSBUILD_LANES(Clamp)({}, count, dst, src, min, max);
}

template <typename T, typename U, typename S, typename V>
void Where(const LocalTensor<T>& dst, const U& src0, const S& src1, const LocalTensor<V>& condition, uint32_t count) {
    static_assert(detail::kAllOf<PrimT<T>, U, S>, "both sources must have the destination's element type");
    static_assert(std::is_same_v<PrimT<V>, bool>, "the condition is a tensor of bool");
    OPSBUILD_LANES(Where)({}, count, dst, src0, src1, condition);
}

template <typename T, typename U>
void IsFinite(const LocalTensor<U>& dst, const LocalTensor<T>& src, uint32_t count) {
    OPSBUILD_LANES(IsFinite)({}, count, dst, src);
}

#define OPSBUILD_TAKING_TEMPORARY(scratch, ...)                                                                   \
    template <OPSBUILD_CONFIG(IsInf, IS_INF), typename T, typename U>                                             \
    void IsInf(const LocalTensor<T>& dst, const LocalTensor<U>& src, __VA_ARGS__ uint32_t count) {                \
        OPSBUILD_LANES(IsInf)(scratch, count, dst, src);                                                          \
    }                                                                                                             \
    template <OPSBUILD_CONFIG(IsNan, IS_NAN), typename T, typename U>                                             \
    void IsNan(const LocalTensor<T>& dst, const LocalTensor<U>& src, __VA_ARGS__ uint32_t count) {                \
        OPSBUILD_LANES(IsNan)(scratch, count, dst, src);                                                          \
    }                                                                                                             \
    template <OPSBUILD_CONFIG(Rint, RINT), typename T>                                                            \
    void Rint(const LocalTensor<T>& dst, const LocalTensor<T>& src, __VA_ARGS__ uint32_t count) {                 \
        OPSBUILD_LANES(Rint)(scratch, count, dst, src);                                                           \
    }                                                                                                             \
    template <OPSBUILD_CONFIG(Fma, FMA), typename T>                                                              \
    void Fma(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,                   \
             const LocalTensor<T>& src2, __VA_ARGS__ uint32_t count) {                                            \
        OPSBUILD_LANES(Fma)(scratch, count, dst, src0, src1, src2);                                               \
    }                                                                                                             \
    template <typename T, bool isReuseSource = false>                                                             \
    void Hypot(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,                 \
               __VA_ARGS__ int64_t count = detail::kWhole) {                                                      \
        OPSBUILD_LANES(Hypot)(scratch, count, dst, src0, src1);                                                   \
    }                                                                                                             \
    template <OPSBUILD_CONFIG(SinCos, SINCOS), typename T>                                                        \
    void SinCos(const LocalTensor<T>& sines, const LocalTensor<T>& cosines, const LocalTensor<T>& src,            \
                __VA_ARGS__ uint32_t count) {                                                                     \
        OPSBUILD_REFUSE_TYPES(SinCos, PrimT<T>);                                                                  \
        detail::supplement::SineAndCosine(detail::ArrayOf(sines), detail::ArrayOf(cosines), detail::ArrayOf(src), \
                                          count, scratch);                                                        \
    }
OPSBUILD_WITH_AND_WITHOUT_TEMPORARY(OPSBUILD_TAKING_TEMPORARY)
#undef OPSBUILD_TAKING_TEMPORARY
#undef OPSBUILD_CONFIG
#undef OPSBUILD_LANES

}  // namespace AscendC
