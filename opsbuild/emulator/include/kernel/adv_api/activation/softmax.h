// Softmax, its flash forms and its gradient. The tensors' own types decide, so half data may have float statistics.
#pragma once

#include "adv_api/activation/softmax_shapes.h"
#include "adv_api/array.h"
#include "opsbuild_emu/normalizing.h"

namespace AscendC {

namespace detail {

// When a form follows the tiling that it is given.
enum class Follows { kIfShapeMatches, kAlways, kNever };

// The shape comes from the argument, else from the tensor. A shape in `config` chooses basic blocks for itself.
template <typename Tiling>
advanced::SoftmaxShape SoftmaxShapeOf(const Shaped& src, const Tiling& tiling, SoftMaxShapeInfo given,
                                      advanced::SoftmaxForm form, const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG,
                                      Follows follows = Follows::kIfShapeMatches) {
    if (given.srcM == 0 || given.srcK == 0) {
        const ShapeInfo info = src.GetShapeInfo();
        if (const int last = info.shapeDim - 1; last >= 0 && info.shape[last] != 0) {
            given.srcK = info.shape[last] * (form.fractal && last >= 3 ? info.shape[last - 3] : 1);
            given.srcM = GetShapeSize(info) / given.srcK;
            given.oriSrcM = GetLastAxisOriginShapeND(info).m;
            given.oriSrcK = GetLastAxisOriginShapeND(info).k;
        }
    }
    if (follows == Follows::kAlways && (!kInRegisters || given.srcK == 0)) {
        given.srcM = tiling.srcM;
        given.srcK = tiling.srcK;
    }
    form.packedStats = config.mode == SoftmaxMode::SOFTMAX_OUTPUT_WITHOUT_BRC && !form.fractal;
    if (config.oriSrcM != 0 && config.oriSrcK != 0 && (!form.packedStats || kInRegisters)) {
        given.oriSrcK = config.oriSrcK;
        form.basicBlock = config.oriSrcK % 64 == 0 && config.oriSrcK < 2048 && config.oriSrcM % 8 == 0;
    }
    // Basic blocks have no padding, so their code never asks for the original shape.
    if (form.basicBlock && !form.fractal && given.oriSrcK == 0 && !kInRegisters) given.oriSrcK = given.srcK;
    return {form,
            {given.srcM, given.oriSrcK, given.srcK},
            given.oriSrcM,
            follows != Follows::kNever && given.srcM == tiling.srcM && given.srcK == tiling.srcK,
            {tiling.srcK, tiling.splitM, tiling.reduceK, tiling.rangeM, tiling.tailM},
            ScratchOf().arena};
}

template <typename V, typename S>
advanced::SoftmaxTensors FlashTensors(const LocalTensor<V>& dst, const LocalTensor<S>& sum, const LocalTensor<S>& max,
                                      const LocalTensor<V>& src, const LocalTensor<V>& expMax,
                                      const LocalTensor<S>& inSum, const LocalTensor<S>& inMax, bool update) {
    return {ArrayOf(dst),
            ArrayOf(src),
            ArrayOf(sum),
            ArrayOf(max),
            ArrayIf(update, inSum),
            ArrayIf(update, inMax),
            ArrayIf(update, expMax),
            kNoArray};
}

}  // namespace detail

#define OPSBUILD_SOFTMAX(scratch, ...)                                                                                 \
    template <typename T, bool isReuseSource = false, bool isBasicBlock = false,                                       \
              const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG>                                                       \
    void SoftMax(const LocalTensor<T>& dst, const LocalTensor<T>& src, __VA_ARGS__ const SoftMaxTiling& tiling,        \
                 const SoftMaxShapeInfo& shape = {}) {                                                                 \
        OPSBUILD_REFUSE_TYPES(SoftMax, PrimT<T>);                                                                      \
        detail::advanced::Softmax(                                                                                     \
            detail::apis::kSoftMax, detail::advanced::SoftmaxKind::kPlain,                                             \
            {detail::ArrayOf(dst), detail::ArrayOf(src), {}, {}, {}, {}, {}, {}},                                      \
            detail::SoftmaxShapeOf(src, tiling, shape, {false, isBasicBlock, isReuseSource, false}, config), scratch); \
    }                                                                                                                  \
    template <typename T = void, bool isReuseSource = false, bool isBasicBlock = false, bool isDataFormatNZ = false,   \
              const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG, typename V, typename S>                               \
    void SoftMax(const LocalTensor<V>& dst, const LocalTensor<S>& sum, const LocalTensor<S>& max,                      \
                 const LocalTensor<V>& src, __VA_ARGS__ const SoftMaxTiling& tiling,                                   \
                 const SoftMaxShapeInfo& shape = {}) {                                                                 \
        OPSBUILD_REFUSE_TYPES(SoftMax, PrimT<V>);                                                                      \
        detail::advanced::Softmax(                                                                                     \
            detail::apis::kSoftMax, detail::advanced::SoftmaxKind::kPlain,                                             \
            detail::FlashTensors(dst, sum, max, src, dst, sum, max, false),                                            \
            detail::SoftmaxShapeOf(src, tiling, shape, {isDataFormatNZ, isBasicBlock, false, false}, config),          \
            scratch);                                                                                                  \
    }                                                                                                                  \
    template <typename T = void, bool isReuseSource = false, bool isBasicBlock = false, bool isDataFormatNZ = false,   \
              const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG, typename V, typename S>                               \
    void SimpleSoftMax(const LocalTensor<V>& dst, const LocalTensor<S>& inSum, const LocalTensor<S>& inMax,            \
                       const LocalTensor<V>& src, __VA_ARGS__ const SoftMaxTiling& tiling,                             \
                       const SoftMaxShapeInfo& shape = {}) {                                                           \
        OPSBUILD_REFUSE_TYPES(SimpleSoftMax, PrimT<V>);                                                                \
        detail::advanced::Softmax(                                                                                     \
            detail::apis::kSimpleSoftMax, detail::advanced::SoftmaxKind::kGivenStats,                                  \
            {detail::ArrayOf(dst),                                                                                     \
             detail::ArrayOf(src),                                                                                     \
             {},                                                                                                       \
             {},                                                                                                       \
             detail::ArrayOf(inSum),                                                                                   \
             detail::ArrayOf(inMax),                                                                                   \
             {},                                                                                                       \
             {}},                                                                                                      \
            detail::SoftmaxShapeOf(src, tiling, shape, {isDataFormatNZ, isBasicBlock, false, false}, config),          \
            scratch);                                                                                                  \
    }
OPSBUILD_WITH_AND_WITHOUT_TEMPORARY(OPSBUILD_SOFTMAX)
#undef OPSBUILD_SOFTMAX

#define OPSBUILD_SOFTMAX_FLASH(scratch, ...)                                                                           \
    template <typename T = void, bool isReuseSource = false, bool isBasicBlock = false, typename V, typename S>        \
    void SoftmaxFlash(const LocalTensor<V>& dst, const LocalTensor<S>& sum, const LocalTensor<S>& max,                 \
                      const LocalTensor<V>& src, const LocalTensor<V>& expMax, const LocalTensor<S>& inSum,            \
                      const LocalTensor<S>& inMax, __VA_ARGS__ const SoftMaxTiling& tiling, bool isUpdate = false,     \
                      const SoftMaxShapeInfo& shape = {}) {                                                            \
        detail::advanced::Softmax(detail::apis::kSoftmaxFlash, detail::advanced::SoftmaxKind::kFlash,                  \
                                  detail::FlashTensors(dst, sum, max, src, expMax, inSum, inMax, isUpdate),            \
                                  detail::SoftmaxShapeOf(src, tiling, shape, {false, isBasicBlock, false, false}),     \
                                  scratch);                                                                            \
    }                                                                                                                  \
    template <typename T = void, bool isUpdate = false, bool isReuseSource = false, bool isBasicBlock = false,         \
              bool isDataFormatNZ = false, const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG, typename V, typename S>  \
    void SoftmaxFlashV2(const LocalTensor<V>& dst, const LocalTensor<S>& sum, const LocalTensor<S>& max,               \
                        const LocalTensor<V>& src, const LocalTensor<V>& expMax, const LocalTensor<S>& inSum,          \
                        const LocalTensor<S>& inMax, __VA_ARGS__ const SoftMaxTiling& tiling,                          \
                        const SoftMaxShapeInfo& shape = {}) {                                                          \
        OPSBUILD_REFUSE_TYPES(SoftmaxFlashV2, PrimT<V>);                                                               \
        constexpr auto follows = isDataFormatNZ         ? detail::Follows::kNever                                      \
                                 : config.isCheckTiling ? detail::Follows::kIfShapeMatches                             \
                                                        : detail::Follows::kAlways;                                    \
        detail::advanced::Softmax(                                                                                     \
            detail::apis::kSoftmaxFlashV2, detail::advanced::SoftmaxKind::kFlashV2,                                    \
            detail::FlashTensors(dst, sum, max, src, expMax, inSum, inMax, isUpdate),                                  \
            detail::SoftmaxShapeOf(src, tiling, shape, {isDataFormatNZ, isBasicBlock, false, false}, config, follows), \
            scratch);                                                                                                  \
    }                                                                                                                  \
    template <typename T, bool isUpdate = false, bool isReuseSource = false, bool isBasicBlock = false,                \
              bool isDataFormatNZ = false, const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG>                          \
    void SoftmaxFlashV2(const LocalTensor<T>& dst, const LocalTensor<T>& reduceMax, const LocalTensor<T>& sum,         \
                        const LocalTensor<T>& max, const LocalTensor<T>& src, const LocalTensor<T>& expMax,            \
                        const LocalTensor<T>& inSum, const LocalTensor<T>& inMax,                                      \
                        __VA_ARGS__ const SoftMaxTiling& tiling, const SoftMaxShapeInfo& shape = {}) {                 \
        opsbuild::emu::Validate(                                                                                       \
            detail::apis::kSoftmaxFlashV2,                                                                             \
            opsbuild::emu::Argument{"config.mode with outReduceMax", static_cast<int>(config.mode)});                  \
        if (config.mode != SoftmaxMode::SOFTMAX_OUTPUT_WITHOUT_BRC) return;                                            \
        auto tensors = detail::FlashTensors(dst, sum, max, src, expMax, inSum, inMax, isUpdate);                       \
        tensors.ownMax = detail::ArrayIf(isUpdate, reduceMax);                                                         \
        detail::advanced::Softmax(detail::apis::kSoftmaxFlashV2, detail::advanced::SoftmaxKind::kFlashV2, tensors,     \
                                  detail::SoftmaxShapeOf(src, tiling, shape, {false, isBasicBlock, false, false},      \
                                                         config, detail::Follows::kAlways),                            \
                                  scratch);                                                                            \
    }                                                                                                                  \
    template <typename T, typename U, bool isUpdate = false, bool isReuseSource = false, bool isBasicBlock = false,    \
              bool isDataFormatNZ = false, const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG>                          \
    void SoftmaxFlashV3(const LocalTensor<T>& dst, const LocalTensor<U>& mean, const LocalTensor<U>& sum,              \
                        const LocalTensor<U>& max, const LocalTensor<T>& src, const LocalTensor<T>& expMax,            \
                        const LocalTensor<U>& inMean, const LocalTensor<U>& inSum, const LocalTensor<U>& inMax,        \
                        __VA_ARGS__ const SoftMaxTiling& tiling, const SoftMaxParams& params) {                        \
        OPSBUILD_REFUSE_TYPES(SoftmaxFlashV3, PrimT<T>);                                                               \
        static_assert(std::is_same_v<PrimT<U>, float>, "SoftmaxFlashV3 keeps its statistics as float");                \
        detail::advanced::ShiftedSoftmax(                                                                              \
            detail::FlashTensors(dst, sum, max, src, expMax, inSum, inMax, isUpdate),                                  \
            {detail::ArrayOf(mean), detail::ArrayIf(isUpdate, inMean), params.loopCnt, params.splitMeanCnt,            \
             params.alpha},                                                                                            \
            detail::SoftmaxShapeOf(src, tiling, {params.srcM, params.srcK, params.oriSrcM, params.oriSrcK}, {},        \
                                   SOFTMAX_DEFAULT_CFG, detail::Follows::kAlways),                                     \
            scratch);                                                                                                  \
    }
OPSBUILD_WITH_AND_WITHOUT_TEMPORARY(OPSBUILD_SOFTMAX_FLASH)
#undef OPSBUILD_SOFTMAX_FLASH

#define OPSBUILD_SOFTMAX_GRADIENT(scratch, ...)                                                                       \
    template <typename T, bool isReuseSource = false, bool isDataFormatNZ = false>                                    \
    void SoftmaxGrad(const LocalTensor<T>& dst, const LocalTensor<T>& grad, const LocalTensor<T>& src,                \
                     __VA_ARGS__ const SoftMaxTiling& tiling, bool isFront = false,                                   \
                     const SoftMaxShapeInfo& shape = {}) {                                                            \
        detail::advanced::SoftmaxGradient(                                                                            \
            detail::apis::kSoftmaxGrad, detail::ArrayOf(dst), detail::ArrayOf(grad), detail::ArrayOf(src),            \
            detail::SoftmaxShapeOf(src, tiling, shape, {isDataFormatNZ, false, false, false}), isFront, scratch);     \
    }                                                                                                                 \
    template <typename T, bool isBasicBlock = false, bool isDataFormatNZ = false>                                     \
    void SoftmaxGradFront(const LocalTensor<T>& dst, const LocalTensor<T>& grad, const LocalTensor<T>& src,           \
                          __VA_ARGS__ const SoftMaxTiling& tiling, const SoftMaxShapeInfo& shape = {}) {              \
        detail::advanced::SoftmaxGradient(                                                                            \
            detail::apis::kSoftmaxGradFront, detail::ArrayOf(dst), detail::ArrayOf(grad), detail::ArrayOf(src),       \
            detail::SoftmaxShapeOf(src, tiling, shape, {isDataFormatNZ, isBasicBlock, false, false}), true, scratch); \
    }
OPSBUILD_WITH_AND_WITHOUT_TEMPORARY(OPSBUILD_SOFTMAX_GRADIENT)
#undef OPSBUILD_SOFTMAX_GRADIENT

// The logarithm is to base 10.
template <typename T, bool isReuseSource = false, bool isDataFormatNZ = false>
void LogSoftMax(const LocalTensor<T>& dst, const LocalTensor<T>& sum, const LocalTensor<T>& max,
                const LocalTensor<T>& src, const detail::Temporary& temporary, const LogSoftMaxTiling& tiling,
                const SoftMaxShapeInfo& shape = {}) {
    OPSBUILD_REFUSE_TYPES(LogSoftMax, PrimT<T>);
    detail::advanced::Softmax(detail::apis::kLogSoftMax, detail::advanced::SoftmaxKind::kLog,
                              detail::FlashTensors(dst, sum, max, src, dst, sum, max, false),
                              detail::SoftmaxShapeOf(src, tiling, shape, {isDataFormatNZ, false, false, false},
                                                     SOFTMAX_DEFAULT_CFG, detail::Follows::kNever),
                              detail::ScratchOf(temporary));
}

template <typename T, typename U, bool isDataFormatNZ = false, uint8_t stepSizeMode = 0>
bool AdjustSoftMaxRes(const LocalTensor<T>& result, const LocalTensor<U>& max, uint32_t from, const T to,
                      const SoftMaxShapeInfo& shape) {
    return detail::advanced::ReplaceRows(detail::ArrayOf(result), detail::ArrayOf(max), from, to,
                                         {{isDataFormatNZ, false, false, stepSizeMode != 0},
                                          {shape.srcM, shape.srcK, shape.srcK},
                                          shape.srcM,
                                          false,
                                          {},
                                          nullptr});
}

}  // namespace AscendC
