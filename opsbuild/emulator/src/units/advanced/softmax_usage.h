// How CANN's softmax cuts a call into pieces, and how much of the temporary buffer a piece takes.
#pragma once

#include "opsbuild_emu/normalizing.h"
#include "units/advanced/traced.h"

namespace opsbuild::emu::advanced {

struct SoftmaxWork {
    uint32_t rows;   // Those that it computes.
    uint32_t piece;  // Those that it takes at a time.
    bool countsPadding;
    bool overwritesSource;
    bool overwritesOldSum;
    bool resultsInSource;
    Usage usage;
};

// Two forms take the free end of UB though they are given a buffer.
Scratch ScratchFor(SoftmaxKind kind, const SoftmaxTensors& tensors, const SoftmaxShape& shape, const Scratch& given);

SoftmaxWork PlanSoftmax(const Api& api, SoftmaxKind kind, const SoftmaxTensors& tensors, const SoftmaxShape& shape,
                        uint32_t bufferBytes);

}  // namespace opsbuild::emu::advanced
