// Matmul's tiling as a plain struct, which the host and kernels share.
#pragma once

#include <stdint.h>

// clang-format off
#define OPSBUILD_CUBE_TILING_FIELDS(FIELD)                                                                           \
    FIELD(usedCoreNum) FIELD(M) FIELD(N) FIELD(Ka) FIELD(Kb)                                                         \
    FIELD(singleCoreM) FIELD(singleCoreN) FIELD(singleCoreK) FIELD(baseM) FIELD(baseN) FIELD(baseK)                  \
    FIELD(depthA1) FIELD(depthB1) FIELD(stepM) FIELD(stepN) FIELD(isBias) FIELD(transLength) FIELD(iterateOrder)     \
    FIELD(shareMode) FIELD(shareL1Size) FIELD(shareL0CSize) FIELD(shareUbSize)                                       \
    FIELD(batchM) FIELD(batchN) FIELD(singleBatchM) FIELD(singleBatchN) FIELD(stepKa) FIELD(stepKb)                  \
    FIELD(depthAL1CacheUB) FIELD(depthBL1CacheUB) FIELD(dbL0A) FIELD(dbL0B) FIELD(dbL0C)                             \
    FIELD(ALayoutInfoB) FIELD(ALayoutInfoS) FIELD(ALayoutInfoN) FIELD(ALayoutInfoG) FIELD(ALayoutInfoD)              \
    FIELD(BLayoutInfoB) FIELD(BLayoutInfoS) FIELD(BLayoutInfoN) FIELD(BLayoutInfoG) FIELD(BLayoutInfoD)              \
    FIELD(CLayoutInfoB) FIELD(CLayoutInfoS1) FIELD(CLayoutInfoN) FIELD(CLayoutInfoG) FIELD(CLayoutInfoS2)            \
    FIELD(BatchNum) FIELD(mxTypePara)
// clang-format on

namespace opsbuild {
namespace emu {
// The mxTypePara with which L1 holds the scales of just those base blocks that it holds.
constexpr int32_t kScalesCachedOnce = 0x01010101;
}  // namespace emu
}  // namespace opsbuild

namespace AscendC {
namespace tiling {

struct TCubeTiling {
#define OPSBUILD_FIELD(name) int32_t name = 0;
    OPSBUILD_CUBE_TILING_FIELDS(OPSBUILD_FIELD)
#undef OPSBUILD_FIELD
};

}  // namespace tiling
}  // namespace AscendC

using AscendC::tiling::TCubeTiling;
