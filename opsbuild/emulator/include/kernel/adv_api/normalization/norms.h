// The normalisations, their gradients and Welford's running moments.
#pragma once

#include "adv_api/array.h"
#include "kernel_tiling/kernel_tiling.h"
#include "opsbuild_emu/normalizing.h"

namespace AscendC {

struct LayerNormConfig {
    bool isNoBeta = false;
    bool isNoGamma = false;
    bool isOnlyOutput = false;
    bool isOutputRstd = true;
};
inline constexpr LayerNormConfig LNCFG_NORM = {};

struct NormalizeConfig {
    ReducePattern reducePattern = ReducePattern::AR;
    int32_t aLength = -1;
    bool isNoBeta = false;
    bool isNoGamma = false;
    bool isOnlyOutput = false;
};
constexpr NormalizeConfig GetNormalizeConfig(bool isNoBeta, bool isNoGamma) {
    return {ReducePattern::AR, -1, isNoBeta, isNoGamma};
}
inline constexpr NormalizeConfig NLCFG_NORM = GetNormalizeConfig(false, false);
inline constexpr NormalizeConfig NLCFG_NOBETA = GetNormalizeConfig(true, false);
inline constexpr NormalizeConfig NLCFG_NOGAMMA = GetNormalizeConfig(false, true);
inline constexpr NormalizeConfig NLCFG_NOOPT = GetNormalizeConfig(true, true);

struct LayerNormPara {
    uint32_t aLength;
    uint32_t rLength;
    uint32_t rLengthWithPadding;
};

struct NormalizePara {
    uint32_t aLength;
    uint32_t rLength;
    uint32_t rLengthWithPadding;
};

struct LayerNormGradShapeInfo {
    DataFormat dataFormat = DataFormat::ND;
};

struct WelfordUpdateConfig {
    bool isInplace = false;
};
inline constexpr WelfordUpdateConfig WFUPDATE_DEFAULT_CFG = {};

// Only dav-3510's WelfordFinalize takes one.
struct WelfordFinalizeConfig {
    bool isCorrection = false;
};
inline constexpr WelfordFinalizeConfig WFFINALIZE_DEFAULT_CFG = {};

struct WelfordUpdateParam {
    uint32_t rnLength;
    uint32_t abLength;
    uint32_t abComputeLength;
    float nRec;
};

using opsbuild::emu::advanced::WelfordFinalizePara;

namespace detail {

template <typename Tiling>
advanced::Rows RowsOf(const Tiling& tiling) {
    return {tiling.bLength * tiling.sLength, tiling.originalHLength, tiling.hLength};
}

template <typename T>
advanced::NormTensors NormTensorsOf(const LocalTensor<T>& dst, const LocalTensor<T>& mean,
                                    const LocalTensor<T>& variance, const LocalTensor<T>& src,
                                    const LocalTensor<T>& gamma, const LocalTensor<T>& beta) {
    return {ArrayOf(dst), ArrayOf(src), ArrayOf(gamma), ArrayOf(beta), ArrayOf(mean), ArrayOf(variance), kNoArray};
}

template <typename T, bool isReuseSource>
constexpr bool kReusesFloats = isReuseSource && std::is_same_v<PrimT<T>, float>;

// For the tilings that place three copies, or two if the source serves as one.
template <typename Tiling>
advanced::NormPlan PlanOf(const Tiling& tiling, bool reusesSource) {
    return {tiling.oneTmpSize, tiling.firstTmpStartPos,
            (reusesSource ? tiling.secondTmpStartPos : tiling.thirdTmpStartPos) + tiling.oneTmpSize, tiling.tmpBufSize,
            reusesSource};
}

inline advanced::NormPlan PlanOf(const LayerNormGradTiling& tiling, bool widened, bool reusesSource) {
    const uint32_t piece = tiling.loopNum != 0 ? tiling.oneCalSize : tiling.tailSize;
    return {piece, 0, (widened ? tiling.tmpTensor2Pos : tiling.x3TensorPos) + piece, tiling.stackBufferSize / 4,
            reusesSource};
}

template <typename U, typename T>
constexpr void RequireGammaAsExact() {
    static_assert(std::is_same_v<PrimT<U>, PrimT<T>> || std::is_same_v<PrimT<U>, float>,
                  "gamma and beta have the source's type, or are float");
}

}  // namespace detail

#define OPSBUILD_LAYER_NORMS(scratch, ...)                                                                             \
    template <typename T, bool isReuseSource = false>                                                                  \
    void LayerNorm(const LocalTensor<T>& dst, const LocalTensor<T>& mean, const LocalTensor<T>& variance,              \
                   const LocalTensor<T>& src, const LocalTensor<T>& gamma, const LocalTensor<T>& beta,                 \
                   __VA_ARGS__ const T epsilon, const LayerNormTiling& tiling) {                                       \
        detail::advanced::NormalizeRows(                                                                               \
            detail::apis::kLayerNorm, detail::NormTensorsOf(dst, mean, variance, src, gamma, beta),                    \
            {detail::advanced::RowForm::kLayer, detail::RowsOf(tiling), tiling.lastDimValueBack, epsilon,              \
             detail::PlanOf(tiling, detail::kReusesFloats<T, isReuseSource>)},                                         \
            scratch);                                                                                                  \
    }                                                                                                                  \
    template <typename U, typename T, bool isReuseSource = false, const LayerNormConfig& config = LNCFG_NORM>          \
    void LayerNorm(const LocalTensor<T>& dst, const LocalTensor<float>& mean, const LocalTensor<float>& spread,        \
                   const LocalTensor<T>& src, const LocalTensor<U>& gamma, const LocalTensor<U>& beta, float epsilon,  \
                   __VA_ARGS__ const LayerNormPara& para, const LayerNormSeparateTiling& tiling) {                     \
        OPSBUILD_REFUSE_TYPES(Normalize, PrimT<T>);                                                                    \
        detail::RequireGammaAsExact<U, T>();                                                                           \
        static_assert(!config.isOnlyOutput, "LayerNorm always writes its statistics");                                 \
        constexpr bool rstd = config.isOutputRstd || !detail::kInRegisters;                                            \
        const detail::advanced::NormPlan plan{tiling.oneTmpSize, tiling.firstTmpStartPos,                              \
                                              tiling.secondTmpStartPos + tiling.oneTmpSize, tiling.tmpBufSize, false}; \
        detail::advanced::NormalizeRows(                                                                               \
            detail::apis::kLayerNorm,                                                                                  \
            {detail::ArrayOf(dst), detail::ArrayOf(src), detail::ArrayIf(!config.isNoGamma, gamma),                    \
             detail::ArrayIf(!config.isNoBeta, beta), detail::ArrayOf(mean), detail::ArrayIf(!rstd, spread),           \
             detail::ArrayIf(rstd, spread)},                                                                           \
            {detail::advanced::RowForm::kLayerWithRstd,                                                                \
             {para.aLength, para.rLength, para.rLengthWithPadding},                                                    \
             detail::kInRegisters ? 1.0F / para.rLength : tiling.rValueBack,                                           \
             epsilon,                                                                                                  \
             plan,                                                                                                     \
             false,                                                                                                    \
             sizeof(PrimT<U>) == 2},                                                                                   \
            scratch);                                                                                                  \
    }                                                                                                                  \
    template <typename U, typename T, bool isReuseSource = false, const NormalizeConfig& config = NLCFG_NORM>          \
    void Normalize(const LocalTensor<T>& dst, const LocalTensor<float>& rstd, const LocalTensor<float>& mean,          \
                   const LocalTensor<float>& variance, const LocalTensor<T>& src, const LocalTensor<U>& gamma,         \
                   const LocalTensor<U>& beta, __VA_ARGS__ float epsilon, const NormalizePara& para) {                 \
        OPSBUILD_REFUSE_TYPES(Normalize, PrimT<T>);                                                                    \
        detail::RequireGammaAsExact<U, T>();                                                                           \
        static_assert(config.reducePattern == ReducePattern::AR && !config.isOnlyOutput,                               \
                      "Normalize takes rows, and writes rstd");                                                        \
        static_assert(config.aLength != 1 || detail::kInRegisters, "Normalize's config cannot have an aLength of 1");  \
        if (config.aLength != -1)                                                                                      \
            opsbuild::emu::Validate(                                                                                   \
                detail::apis::kNormalize,                                                                              \
                opsbuild::emu::Argument{"aLength - config.aLength", int64_t{para.aLength} - config.aLength});          \
        detail::advanced::NormalizeRows(                                                                               \
            detail::apis::kNormalize,                                                                                  \
            {detail::ArrayOf(dst), detail::ArrayOf(src), detail::ArrayIf(!config.isNoGamma, gamma),                    \
             detail::ArrayIf(!config.isNoBeta, beta), detail::ArrayOf(mean), detail::ArrayOf(variance),                \
             detail::ArrayOf(rstd)},                                                                                   \
            {detail::advanced::RowForm::kGivenMoments,                                                                 \
             {para.aLength, para.rLength, para.rLengthWithPadding},                                                    \
             0,                                                                                                        \
             epsilon,                                                                                                  \
             {},                                                                                                       \
             false,                                                                                                    \
             sizeof(PrimT<U>) == 2},                                                                                   \
            scratch);                                                                                                  \
    }                                                                                                                  \
    template <typename T, bool isReuseSource = false>                                                                  \
    void LayerNormGrad(const LocalTensor<T>& dx, const LocalTensor<T>& normalized, const LocalTensor<T>& dy,           \
                       const LocalTensor<T>& x, const LocalTensor<T>& variance, const LocalTensor<T>& mean,            \
                       const LocalTensor<T>& gamma, __VA_ARGS__ const T epsilon, const LayerNormGradTiling& tiling,    \
                       const LayerNormGradShapeInfo& shape = {}) {                                                     \
        if (shape.dataFormat != DataFormat::ND)                                                                        \
            opsbuild::emu::Unsupported("LayerNormGrad", "for formats other than ND");                                  \
        detail::advanced::LayerNormGradient(                                                                           \
            detail::NormTensorsOf(dx, mean, variance, x, gamma, gamma), detail::ArrayOf(dy),                           \
            detail::ArrayOf(normalized), detail::RowsOf(tiling), epsilon,                                              \
            detail::PlanOf(tiling, sizeof(PrimT<T>) == 2, detail::kReusesFloats<T, isReuseSource>), scratch);          \
    }                                                                                                                  \
    template <typename T, bool isReuseSource = false>                                                                  \
    void LayerNormGradBeta(const LocalTensor<T>& dGamma, const LocalTensor<T>& dBeta,                                  \
                           const LocalTensor<T>& normalized, const LocalTensor<T>& dy,                                 \
                           __VA_ARGS__ const LayerNormGradBetaTiling& tiling) {                                        \
        constexpr bool reuses = detail::kReusesFloats<T, isReuseSource>;                                               \
        const uint32_t end = reuses ? 0 : tiling.resForGammaTmpTensorPos + tiling.oneCalSize;                          \
        detail::advanced::LayerNormParameterGradient(                                                                  \
            detail::ArrayOf(dGamma), detail::ArrayOf(dBeta), detail::ArrayOf(normalized), detail::ArrayOf(dy),         \
            detail::RowsOf(tiling), {tiling.oneCalSize, 0, end, tiling.stackBufferSize, reuses}, scratch);             \
    }
OPSBUILD_WITH_AND_WITHOUT_TEMPORARY(OPSBUILD_LAYER_NORMS)
#undef OPSBUILD_LAYER_NORMS

// DeepNorm's documentation calls its third result rstd, and the device writes the variance there.
#define OPSBUILD_OTHER_NORMS(scratch, ...)                                                                            \
    template <typename T, bool isBasicBlock = false>                                                                  \
    void RmsNorm(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& gamma,                   \
                 __VA_ARGS__ const T epsilon, const RmsNormTiling& tiling) {                                          \
        const uint32_t end = tiling.mainBsLengthAlign + (sizeof(PrimT<T>) == 2 ? 2 : 1) * tiling.mainBshLength;       \
        detail::advanced::NormalizeRows(                                                                              \
            detail::apis::kRmsNorm,                                                                                   \
            {detail::ArrayOf(dst), detail::ArrayOf(src), detail::ArrayOf(gamma), {}, {}, {}, {}},                     \
            {detail::advanced::RowForm::kRms,                                                                         \
             detail::RowsOf(tiling),                                                                                  \
             tiling.reciprocalOfHLength,                                                                              \
             epsilon,                                                                                                 \
             {tiling.mainBshLength, 0, end, 0, false},                                                                \
             isBasicBlock},                                                                                           \
            scratch);                                                                                                 \
    }                                                                                                                 \
    template <typename T, bool isReuseSource = false, bool isBasicBlock = false>                                      \
    void DeepNorm(const LocalTensor<T>& dst, const LocalTensor<T>& mean, const LocalTensor<T>& variance,              \
                  const LocalTensor<T>& src, const LocalTensor<T>& gx, const LocalTensor<T>& beta,                    \
                  const LocalTensor<T>& gamma, __VA_ARGS__ const T alpha, const T epsilon,                            \
                  const DeepNormTiling& tiling) {                                                                     \
        OPSBUILD_REFUSE_TYPES(DeepNorm, PrimT<T>);                                                                    \
        detail::advanced::NormalizeRows(                                                                              \
            detail::apis::kDeepNorm, detail::NormTensorsOf(dst, mean, variance, src, gamma, beta),                    \
            {detail::advanced::RowForm::kDeep, detail::RowsOf(tiling), tiling.lastDimValueBack, epsilon,              \
             detail::PlanOf(tiling, detail::kReusesFloats<T, isReuseSource>), isBasicBlock},                          \
            scratch, detail::ArrayOf(gx), alpha);                                                                     \
    }                                                                                                                 \
    template <typename T, bool isReuseSource = false, bool isBasicBlock = false>                                      \
    void BatchNorm(const LocalTensor<T>& dst, const LocalTensor<T>& mean, const LocalTensor<T>& variance,             \
                   const LocalTensor<T>& src, const LocalTensor<T>& gamma, const LocalTensor<T>& beta,                \
                   __VA_ARGS__ const T epsilon, const BatchNormTiling& tiling) {                                      \
        OPSBUILD_REFUSE_TYPES(BatchNorm, PrimT<T>);                                                                   \
        detail::advanced::NormalizeColumns(detail::NormTensorsOf(dst, mean, variance, src, gamma, beta),              \
                                           {tiling.originalBLength, tiling.meanVarSize, tiling.meanVarSize}, epsilon, \
                                           isBasicBlock, detail::PlanOf(tiling, false), scratch);                     \
    }                                                                                                                 \
    template <typename T, bool isReuseSource = false>                                                                 \
    void GroupNorm(const LocalTensor<T>& dst, const LocalTensor<T>& mean, const LocalTensor<T>& variance,             \
                   const LocalTensor<T>& src, const LocalTensor<T>& gamma, const LocalTensor<T>& beta,                \
                   __VA_ARGS__ const T epsilon, const GroupNormTiling& tiling) {                                      \
        OPSBUILD_REFUSE_TYPES(GroupNorm, PrimT<T>);                                                                   \
        detail::advanced::NormalizeGroups(detail::NormTensorsOf(dst, mean, variance, src, gamma, beta),               \
                                          {tiling.n * tiling.c, tiling.hw, tiling.hwAlignSize}, tiling.c, tiling.g,   \
                                          epsilon, detail::PlanOf(tiling, detail::kReusesFloats<T, isReuseSource>),   \
                                          scratch);                                                                   \
    }
OPSBUILD_WITH_AND_WITHOUT_TEMPORARY(OPSBUILD_OTHER_NORMS)
#undef OPSBUILD_OTHER_NORMS

#if OPSBUILD_ARCH_HAS_VECTOR_REGISTERS
#define OPSBUILD_FINALIZE_CONFIG const WelfordFinalizeConfig &config = WFFINALIZE_DEFAULT_CFG,
#define OPSBUILD_CORRECTS config.isCorrection
#else
#define OPSBUILD_FINALIZE_CONFIG
#define OPSBUILD_CORRECTS false
#endif
#define OPSBUILD_WELFORD(scratch, ...)                                                                             \
    template <typename T, typename U, bool isReuseSource = false,                                                  \
              const WelfordUpdateConfig& config = WFUPDATE_DEFAULT_CFG>                                            \
    void WelfordUpdate(const LocalTensor<U>& mean, const LocalTensor<U>& variance, const LocalTensor<U>& inMean,   \
                       const LocalTensor<U>& inVariance, const LocalTensor<T>& x,                                  \
                       __VA_ARGS__ const WelfordUpdateParam& para) {                                               \
        OPSBUILD_REFUSE_TYPES(WelfordUpdate, PrimT<T>);                                                            \
        static_assert(std::is_same_v<PrimT<U>, float>, "WelfordUpdate keeps its moments as float");                \
        detail::advanced::WelfordUpdate(                                                                           \
            {detail::ArrayOf(mean), detail::ArrayOf(variance)},                                                    \
            {detail::ArrayOf(inMean), detail::ArrayOf(inVariance)}, detail::ArrayOf(x),                            \
            {{para.rnLength, para.abComputeLength, para.abLength}, para.nRec, config.isInplace, isReuseSource},    \
            scratch);                                                                                              \
    }                                                                                                              \
    template <bool isReuseSource = false, OPSBUILD_FINALIZE_CONFIG typename T>                                     \
    void WelfordFinalize(const LocalTensor<T>& mean, const LocalTensor<T>& variance, const LocalTensor<T>& inMean, \
                         const LocalTensor<T>& inVariance, __VA_ARGS__ const WelfordFinalizePara& para) {          \
        OPSBUILD_REFUSE_TYPES(WelfordFinalize, PrimT<T>);                                                          \
        detail::advanced::WelfordFinalize({detail::ArrayOf(mean), detail::ArrayOf(variance)},                      \
                                          {detail::ArrayOf(inMean), detail::ArrayOf(inVariance)}, {}, para,        \
                                          OPSBUILD_CORRECTS, scratch);                                             \
    }                                                                                                              \
    template <bool isReuseSource = false, OPSBUILD_FINALIZE_CONFIG typename T>                                     \
    void WelfordFinalize(const LocalTensor<T>& mean, const LocalTensor<T>& variance, const LocalTensor<T>& inMean, \
                         const LocalTensor<T>& inVariance, const LocalTensor<int32_t>& counts,                     \
                         __VA_ARGS__ const WelfordFinalizePara& para) {                                            \
        OPSBUILD_REFUSE_TYPES(WelfordFinalize, PrimT<T>);                                                          \
        detail::advanced::WelfordFinalize({detail::ArrayOf(mean), detail::ArrayOf(variance)},                      \
                                          {detail::ArrayOf(inMean), detail::ArrayOf(inVariance)},                  \
                                          {counts.AsOperand(), opsbuild::emu::DType::kInt32, 0}, para,             \
                                          OPSBUILD_CORRECTS, scratch);                                             \
    }
OPSBUILD_WITH_AND_WITHOUT_TEMPORARY(OPSBUILD_WELFORD)
#undef OPSBUILD_WELFORD
#undef OPSBUILD_CORRECTS
#undef OPSBUILD_FINALIZE_CONFIG

}  // namespace AscendC
