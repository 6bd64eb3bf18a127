// Reductions and running sums along one axis of a matrix.
#pragma once

#include "adv_api/array.h"

namespace AscendC {

// A is an axis that stays, and R one that is reduced.
namespace Pattern::Reduce {
struct AR {};
struct RA {};
// These have names, and no reduction takes them.
struct R {};
struct ARA {};
struct ARAR {};
struct ARARA {};
struct ARARAR {};
struct ARARARA {};
struct ARARARAR {};
struct ARARARARA {};
struct RAR {};
struct RARA {};
struct RARAR {};
struct RARARA {};
struct RARARAR {};
struct RARARARA {};
}  // namespace Pattern::Reduce

#define OPSBUILD_PATTERN_REDUCTION(Kind, scratch, ...)                                                         \
    template <typename T, typename Axes, bool isReuseSource = false>                                           \
    void Reduce##Kind(const LocalTensor<T>& dst, const LocalTensor<T>& src, __VA_ARGS__ const uint32_t* shape, \
                      bool srcInnerPad) {                                                                      \
        static_assert(opsbuild::emu::Compiles(detail::apis::kAxisReduce##Kind, opsbuild::emu::kKernelArch.id,  \
                                              detail::kDType<PrimT<T>>),                                       \
                      "Reduce" #Kind " does not take this element type on this architecture");                 \
        constexpr bool eachRow = std::is_same_v<Axes, Pattern::Reduce::AR>;                                    \
        static_assert(eachRow || std::is_same_v<Axes, Pattern::Reduce::RA>, "the pattern is AR or RA");        \
        detail::advanced::FoldByPattern(detail::apis::kAxisReduce##Kind, detail::advanced::Fold::k##Kind,      \
                                        detail::ArrayOf(dst), detail::ArrayOf(src),                            \
                                        {shape[0], shape[1], srcInnerPad, eachRow, isReuseSource}, scratch);   \
    }
#define OPSBUILD_PATTERN_REDUCTIONS(...)          \
    OPSBUILD_PATTERN_REDUCTION(Sum, __VA_ARGS__)  \
    OPSBUILD_PATTERN_REDUCTION(Mean, __VA_ARGS__) \
    OPSBUILD_PATTERN_REDUCTION(Prod, __VA_ARGS__) \
    OPSBUILD_PATTERN_REDUCTION(Max, __VA_ARGS__)  \
    OPSBUILD_PATTERN_REDUCTION(Min, __VA_ARGS__)  \
    OPSBUILD_PATTERN_REDUCTION(Any, __VA_ARGS__)  \
    OPSBUILD_PATTERN_REDUCTION(All, __VA_ARGS__)
OPSBUILD_WITH_AND_WITHOUT_TEMPORARY(OPSBUILD_PATTERN_REDUCTIONS)
#undef OPSBUILD_PATTERN_REDUCTIONS
#undef OPSBUILD_PATTERN_REDUCTION

struct SumParams {
    uint32_t outter = 1;
    uint32_t inner;
    uint32_t n;
};

struct MeanParams {
    uint32_t outter = 1;
    uint32_t inner;
    uint32_t n;
};

#define OPSBUILD_SUMS(scratch, ...)                                                                           \
    template <typename T, int32_t reduceDim = -1, bool isReuseSource = false, bool isBasicBlock = false>      \
    void Sum(const LocalTensor<T>& dst, const LocalTensor<T>& src, __VA_ARGS__ const SumParams& params) {     \
        detail::advanced::SumRows(detail::apis::kSum, detail::advanced::Fold::kSum, detail::ArrayOf(dst),     \
                                  detail::ArrayOf(src), {params.outter, params.n, params.inner},              \
                                  detail::kDType<PrimT<T>>, scratch);                                         \
    }                                                                                                         \
    template <typename T, typename Accumulator = T, bool isReuseSource = false, bool isBasicBlock = false,    \
              int32_t reduceDim = -1>                                                                         \
    void Mean(const LocalTensor<T>& dst, const LocalTensor<T>& src, __VA_ARGS__ const MeanParams& params) {   \
        using Wider = std::conditional_t<(sizeof(PrimT<Accumulator>) > sizeof(PrimT<T>)), Accumulator, T>;    \
        detail::advanced::SumRows(detail::apis::kMean, detail::advanced::Fold::kMean, detail::ArrayOf(dst),   \
                                  detail::ArrayOf(src), {params.outter, params.n, params.inner},              \
                                  detail::kDType<PrimT<Wider>>, scratch);                                     \
    }                                                                                                         \
    template <typename T, bool isReuseSource = false>                                                         \
    void ReduceXorSum(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,      \
                      __VA_ARGS__ uint32_t count) {                                                           \
        OPSBUILD_REFUSE_TYPES(ReduceXorSum, T);                                                               \
        detail::advanced::SumOfXor(detail::ArrayOf(dst), detail::ArrayOf(src0), detail::ArrayOf(src1), count, \
                                   isReuseSource, scratch);                                                   \
    }
OPSBUILD_WITH_AND_WITHOUT_TEMPORARY(OPSBUILD_SUMS)
#undef OPSBUILD_SUMS

enum class CumSumAlgorithm { CUMSUM_ALGORITHM_LINEBYLINE, CUMSUM_ALGORITHM_SKLANSKY };

struct CumSumConfig {
    bool isLastAxis = true;
    bool isReuseSource = false;
    bool outputLastRow = false;
    CumSumAlgorithm algorithm = CumSumAlgorithm::CUMSUM_ALGORITHM_LINEBYLINE;
};
inline constexpr CumSumConfig defaultCumSumConfig = {true, false, true};

struct CumSumInfo {
    uint32_t outter = 0;
    uint32_t inner = 0;
};

#define OPSBUILD_CUM_SUM(scratch, ...)                                                                               \
    template <typename T, const CumSumConfig& config = defaultCumSumConfig>                                          \
    void CumSum(const LocalTensor<T>& dst, const LocalTensor<T>& lastRow, const LocalTensor<T>& src,                 \
                __VA_ARGS__ const CumSumInfo& info) {                                                                \
        detail::advanced::RunningSum(detail::ArrayOf(dst), detail::ArrayIf(config.outputLastRow, lastRow),           \
                                     detail::ArrayOf(src), {info.outter, info.inner, info.inner}, config.isLastAxis, \
                                     config.algorithm == CumSumAlgorithm::CUMSUM_ALGORITHM_SKLANSKY, scratch);       \
    }
OPSBUILD_WITH_AND_WITHOUT_TEMPORARY(OPSBUILD_CUM_SUM)
#undef OPSBUILD_CUM_SUM

}  // namespace AscendC
