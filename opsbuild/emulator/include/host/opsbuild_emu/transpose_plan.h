// What the host's sizes and the kernel's checks both know about Transpose and TransData.
#pragma once

#include <stdint.h>

namespace opsbuild {
namespace emu {
namespace plan {

// The blocked formats keep columns, or channels, in strips of 16.
constexpr uint32_t kStrip = 16;

// The values of AscendC::TransposeType that take a tiling. Heads are swapped with rows, split from them or merged.
enum TransposeKind : uint32_t { kSwapToNd = 1, kSwapToNz, kSplitToNz, kSplitToNd, kMergeToNd, kMergeToNz, kMatrix };
// Those that only a vector unit with registers has. They take three axes, of which the first may be 1.
enum AxesKind : uint32_t { kSwapLastTwo = 13, kSwapFirstTwo, kSwapOuterTwo, kInterleaveRows };

constexpr uint32_t LeastForTranspose(uint32_t kind, uint32_t typeSize) {
    return kStrip * kStrip * typeSize * (kind < kSwapToNd || kind >= kMatrix ? 0 : kind <= kSwapToNz ? 1 : 2);
}

// `shape` is N, C, D, H and W.
inline uint32_t TransDataBytes(const uint32_t (&shape)[5], bool fractal, bool toPlain) {
    const auto padded = [](uint32_t size) { return (size + kStrip - 1) / kStrip * kStrip; };
    const uint32_t samples = padded(shape[0]), pixels = shape[3] * shape[4];
    const uint32_t channel = 2 * shape[2] * padded(pixels), sample = padded(shape[1]) * channel;
    if (!fractal) return sample + (toPlain ? 2 * kStrip * kStrip : channel);
    if (toPlain) return samples * sample * (shape[0] % kStrip == 0 && shape[1] % kStrip == 0 ? 1 : 2);
    const uint32_t given = shape[1] * channel, acrossSamples = 2 * shape[2] * pixels * samples;
    return samples * sample + (given > acrossSamples ? given : acrossSamples);
}

}  // namespace plan
}  // namespace emu
}  // namespace opsbuild
