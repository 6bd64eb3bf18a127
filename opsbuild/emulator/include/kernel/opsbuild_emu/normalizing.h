// The library calls behind softmax and the normalisations.
#pragma once

#include "opsbuild_emu/arrays.h"

namespace opsbuild::emu::advanced {

struct SoftmaxForm {
    bool fractal;  // NZ: columns come in strips of 16.
    bool basicBlock;
    bool reusesSource;
    bool packedStats;  // Otherwise each row's statistic fills a block.
};

struct SoftmaxShape : SoftmaxForm {
    Rows rows;  // The length is the part of each row that is not padding.
    uint32_t originalRows;
    bool planned;  // The call follows its tiling. Otherwise it plans for itself.
    struct {
        uint32_t srcK, splitM, reduceK, rangeM, tailM;
    } tiling;
    const Arena* arena;
};

enum class SoftmaxKind : uint8_t { kPlain, kLog, kGivenStats, kFlash, kFlashV2, kFlashV3, kGradient, kGradientSums };

// What is not wanted is left out. With `oldMax`, the flash forms carry on from an earlier call.
struct SoftmaxTensors {
    Array dst, src, sum, max, oldSum, oldMax, correction, ownMax;
};
// For the kinds up to kFlashV2.
OPSBUILD_EMU_API void Softmax(const Api& api, SoftmaxKind kind, const SoftmaxTensors& tensors,
                              const SoftmaxShape& shape, const Scratch& temporary);

struct MeanShift {
    Array mean, oldMean;
    uint32_t calls;
    uint32_t parts;
    float alpha;
};
OPSBUILD_EMU_API void ShiftedSoftmax(const SoftmaxTensors& tensors, const MeanShift& shift, const SoftmaxShape& shape,
                                     const Scratch& temporary);
OPSBUILD_EMU_API void SoftmaxGradient(const Api& api, const Array& dst, const Array& grad, const Array& src,
                                      const SoftmaxShape& shape, bool onlySums, const Scratch& temporary);
// Fills each row whose maximum has the bits `from`, and returns whether there was one.
OPSBUILD_EMU_API bool ReplaceRows(const Array& result, const Array& max, uint32_t from, float to,
                                  const SoftmaxShape& shape);

// What is not wanted is left out.
struct NormTensors {
    Array dst, src, gamma, beta, mean, variance, rstd;
};

// What a tiling says of the temporary buffer, in floats: copies of a piece of the input lie from `start` to `end`.
struct NormPlan {
    uint32_t piece;
    uint32_t start;
    uint32_t end;
    uint32_t room;      // The size of buffer that it was made for.
    bool reusesSource;  // The source serves as a copy.
};

// With kGivenMoments, the mean and the variance are inputs.
enum class RowForm : uint8_t { kLayer, kLayerWithRstd, kGivenMoments, kRms, kDeep };

struct RowNorm {
    RowForm form;
    Rows rows;
    float inverseLength;
    float epsilon;
    NormPlan plan;
    bool basicBlock = false;
    bool halfGamma = false;
};
// With a residual, the input is alpha * src + residual.
OPSBUILD_EMU_API void NormalizeRows(const Api& api, const NormTensors& tensors, const RowNorm& norm,
                                    const Scratch& temporary, const Array& residual = {}, float alpha = 1);
OPSBUILD_EMU_API void NormalizeColumns(const NormTensors& tensors, const Rows& rows, float epsilon, bool basicBlock,
                                       const NormPlan& plan, const Scratch& temporary);
// Each row is a channel of one sample.
OPSBUILD_EMU_API void NormalizeGroups(const NormTensors& tensors, const Rows& rows, uint32_t channels, uint32_t groups,
                                      float epsilon, const NormPlan& plan, const Scratch& temporary);
OPSBUILD_EMU_API void LayerNormGradient(const NormTensors& tensors, const Array& dy, const Array& normalized,
                                        const Rows& rows, float epsilon, const NormPlan& plan,
                                        const Scratch& temporary);
OPSBUILD_EMU_API void LayerNormParameterGradient(const Array& dGamma, const Array& dBeta, const Array& normalized,
                                                 const Array& dy, const Rows& rows, const NormPlan& plan,
                                                 const Scratch& temporary);

struct Moments {
    Array mean, variance;
};
struct WelfordStep {
    Rows row;
    float inverseCount;
    bool copiesRest;  // What lies between the row's length and its stride is copied.
    bool reusesSource;
};
OPSBUILD_EMU_API void WelfordUpdate(const Moments& next, const Moments& previous, const Array& x,
                                    const WelfordStep& step, const Scratch& temporary);

// How many samples each partial result stands for. The fields have CANN's names.
struct WelfordFinalizePara {
    uint32_t rnLength;
    uint32_t abLength;
    uint32_t headCount;
    uint32_t headCountLength;
    uint32_t tailCount;
    uint32_t tailCountLength;
    float abRec;
    float rRec;
    float rRecWithCorrection = 0;
};
// If `counts` is given, it says instead.
OPSBUILD_EMU_API void WelfordFinalize(const Moments& total, const Moments& parts, const Array& counts,
                                      const WelfordFinalizePara& shape, bool corrects, const Scratch& temporary);

}  // namespace opsbuild::emu::advanced
