// The one loop that multiplies matrices. Every element type goes through it as float.
#pragma once

#include "opsbuild_emu/machine.h"

namespace opsbuild::emu::cube {

// L0C holds a matrix as strips of 16 columns, one after another, each stored row by row.
constexpr int64_t kStrip = 16;
constexpr int64_t kStripRowBytes = kStrip * sizeof(float);

constexpr int64_t Parts(int64_t size, int64_t part) { return (size + part - 1) / part; }
constexpr int64_t RoundUp(int64_t size, int64_t unit) { return Parts(size, unit) * unit; }
// How many elements fill the 32-byte row of a fractal.
inline int64_t RowElements(DType type) { return kBlockBytes * 8 / BitsOf(type); }

struct Range {
    int64_t first;
    int64_t count;
};

// Sums in L0C's layout.
struct Sums {
    uint8_t* data;
    int64_t stripRows;
    bool integers;  // int32 and not float.

    uint8_t* At(int64_t row, int64_t strip) const { return data + (strip * stripRows + row) * kStripRowBytes; }
};

// sums += a * b, and integers saturate. `a` is m rows of k; `b` is whole strips of k rows.
void MultiplyAdd(const Sums& sums, const float* a, const float* b, int64_t m, int64_t n, int64_t k);
// Sets m rows to `row`, which has whole strips, or to zero if that is null.
void StartSums(const Sums& sums, int64_t m, int64_t n, const void* row);

// Each scale of an MX product serves this many elements along K.
constexpr int64_t kScaledDepth = 32;
// For MultiplyAdd's `a` and `b`. Each row of A, and each column of B's whole strips, has `pitch` places in `scales`.
void ScaleRows(float* a, int64_t m, int64_t k, const float* scales, int64_t pitch);
void ScaleStrips(float* b, int64_t n, int64_t k, const float* scales, int64_t pitch);

// In saturation mode, no result is infinite or NaN. `type` is what the floats are about to become.
void SaturateFloats(void* floats, int64_t count, DType type);

// Faults unless the cube multiplies these types.
void RequireFactors(const Api& api, DType a, DType b);
void Widen(float* to, const uint8_t* from, DType type, int64_t count);
void RoundToHf32(float* values, int64_t count, bool tiesAway);
// Spreads `count` values of a 2-of-4 sparse row over twice as many places. Each has a 2-bit index.
void Unsparsify(float* to, const float* values, const uint8_t* indices, int64_t count);

}  // namespace opsbuild::emu::cube
