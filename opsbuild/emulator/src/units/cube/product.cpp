#include "units/cube/product.h"

#include <float.h>
#include <string.h>

#include <algorithm>
#include <array>

#include "machine/core.h"
#include "opsbuild_emu/spec/archs.h"
#include "opsbuild_emu/spec/rules/arguments.h"

namespace opsbuild::emu::cube {
namespace {

#if defined(__x86_64__)
constexpr int kLanes = 8;
#else
constexpr int kLanes = 4;
#endif
using Floats __attribute__((vector_size(4 * kLanes))) = float;
using Integers __attribute__((vector_size(4 * kLanes))) = int32_t;
using Words __attribute__((vector_size(4 * kLanes))) = uint32_t;

// Six rows of a strip fill the registers of both AVX2 and NEON.
constexpr int kRows = 6;
constexpr int kVectors = kStrip / kLanes;
// A sum of this many products of 8-bit integers is exact in float, and this much of a strip stays in the cache.
constexpr int64_t kDepth = 256;

__attribute__((always_inline)) inline void AddTo(uint8_t* place, const Integers& more) {
    Integers old;
    memcpy(&old, place, sizeof(old));
    const auto sum = reinterpret_cast<Integers>(reinterpret_cast<Words>(old) + reinterpret_cast<Words>(more));
    const Integers overflows = ((old ^ sum) & (more ^ sum)) >> 31;
    const Integers result = (sum & ~overflows) | (((old >> 31) ^ INT32_MAX) & overflows);
    memcpy(place, &result, sizeof(result));
}

__attribute__((always_inline)) inline void AddTo(uint8_t* place, const Floats& more) {
    Floats sum;
    memcpy(&sum, place, sizeof(sum));
    sum += more;
    memcpy(place, &sum, sizeof(sum));
}

template <int rows>
__attribute__((always_inline)) inline void AddTile(uint8_t* to, bool integers, const float* a, int64_t pitch,
                                                   const float* b, int64_t depth) {
    Floats sums[rows][kVectors] = {};
    for (int64_t step = 0; step < depth; ++step) {
#pragma GCC unroll 6
        for (int row = 0; row < rows; ++row) {
#pragma GCC unroll 4
            for (int vector = 0; vector < kVectors; ++vector) {
                Floats right;
                memcpy(&right, b + step * kStrip + vector * kLanes, sizeof(right));
                sums[row][vector] += a[row * pitch + step] * right;
            }
        }
    }
#pragma GCC unroll 24
    for (int index = 0; index < rows * kVectors; ++index) {
        const Floats sum = sums[index / kVectors][index % kVectors];
        uint8_t* place = to + index * sizeof(Floats);
        integers ? AddTo(place, __builtin_convertvector(sum, Integers)) : AddTo(place, sum);
    }
}

__attribute__((always_inline)) inline void AddTiles(const Sums& sums, const float* a, const float* b, int64_t m,
                                                    int64_t n, int64_t k) {
    for (int64_t first = 0; first < k; first += kDepth) {
        const int64_t depth = std::min(kDepth, k - first);
        for (int64_t strip = 0; strip < Parts(n, kStrip); ++strip) {
            const float* right = b + (strip * k + first) * kStrip;
            int64_t row = 0;
            for (; row + kRows <= m; row += kRows) {
                AddTile<kRows>(sums.At(row, strip), sums.integers, a + row * k + first, k, right, depth);
            }
            for (; row + 2 <= m; row += 2) {
                AddTile<2>(sums.At(row, strip), sums.integers, a + row * k + first, k, right, depth);
            }
            if (row < m) AddTile<1>(sums.At(row, strip), sums.integers, a + row * k + first, k, right, depth);
        }
    }
}

#if defined(__x86_64__)
__attribute__((target("avx2,fma"))) void AddWideTiles(const Sums& sums, const float* a, const float* b, int64_t m,
                                                      int64_t n, int64_t k) {
    AddTiles(sums, a, b, m, n, k);
}
#endif

// By their bits.
const float* ValuesOf(DType smallFloat) {
    constexpr int kFirst = static_cast<int>(DType::kHif8), kCount = static_cast<int>(DType::kFp4E1m2) - kFirst + 1;
    static const auto tables = [] {
        std::array<std::array<float, 256>, kCount> values;
        for (int index = 0; index < kCount * 256; ++index) {
            const uint8_t bits = index;
            Convert(&values[index / 256][bits], DType::kFloat, &bits, static_cast<DType>(kFirst + index / 256), 1);
        }
        return values;
    }();
    return tables[static_cast<int>(smallFloat) - kFirst].data();
}

}  // namespace

void MultiplyAdd(const Sums& sums, const float* a, const float* b, int64_t m, int64_t n, int64_t k) {
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return AddWideTiles(sums, a, b, m, n, k);
#endif
    AddTiles(sums, a, b, m, n, k);
}

void StartSums(const Sums& sums, int64_t m, int64_t n, const void* row) {
    for (int64_t strip = 0; strip < Parts(n, kStrip); ++strip) {
        if (row == nullptr) memset(sums.At(0, strip), 0, m * kStripRowBytes);
        for (int64_t index = 0; row != nullptr && index < m; ++index) {
            memcpy(sums.At(index, strip), static_cast<const uint8_t*>(row) + strip * kStripRowBytes, kStripRowBytes);
        }
    }
}

void ScaleRows(float* a, int64_t m, int64_t k, const float* scales, int64_t pitch) {
    for (int64_t row = 0; row < m; ++row, scales += pitch) {
        for (int64_t depth = 0; depth < k; ++depth) *a++ *= scales[depth / kScaledDepth];
    }
}

void ScaleStrips(float* b, int64_t n, int64_t k, const float* scales, int64_t pitch) {
    for (int64_t strip = 0; strip < Parts(n, kStrip); ++strip, scales += kStrip * pitch) {
        float group[kStrip];
        for (int64_t depth = 0; depth < k; ++depth, b += kStrip) {
            for (int64_t column = 0; depth % kScaledDepth == 0 && column < kStrip; ++column) {
                group[column] = scales[column * pitch + depth / kScaledDepth];
            }
            for (int64_t column = 0; column < kStrip; ++column) b[column] *= group[column];
        }
    }
}

void SaturateFloats(void* floats, int64_t count, DType type) {
    const float most = type == DType::kHalf ? 65504.0F : type == DType::kBfloat ? BitsAs<float>(0x7f7f0000U) : FLT_MAX;
    for (auto* at = static_cast<uint8_t*>(floats); count != 0; --count, at += sizeof(float)) {
        float value;
        memcpy(&value, at, sizeof(value));
        value = value != value ? 0 : std::clamp(value, -most, most);
        memcpy(at, &value, sizeof(value));
    }
}

void RequireFactors(const Api& api, DType a, DType b) {
    Validate(api, a);
    const DTypes both = SetOf(a) | SetOf(b);
    if (a != b && both != (apis::kE4m3 | apis::kE5m2) && both != apis::kFloats4) {
        Report(rules::kDtype, "Cast one of them first.", "%s cannot multiply %s by %s", api.name, NameOf(a), NameOf(b));
    }
}

void Widen(float* to, const uint8_t* from, DType type, int64_t count) {
    if (type == DType::kInt4) {
        for (int64_t index = 0; index < count; ++index) to[index] = Int4(from[index / 2] >> (index % 2 * 4));
    } else if (type == DType::kInt8) {
        std::copy_n(reinterpret_cast<const int8_t*>(from), count, to);
    } else if (IsSmallFloat(type)) {
        const float* values = ValuesOf(type);
        if (!IsHalfByte(type))
            return void(std::transform(from, from + count, to, [=](uint8_t bits) { return values[bits]; }));
        for (int64_t index = 0; index < count; ++index) to[index] = values[from[index / 2] >> (index % 2 * 4) & 15];
    } else {
        Convert(to, DType::kFloat, from, type, count);
    }
}

void RoundToHf32(float* values, int64_t count, bool tiesAway) {
    const int dropped = CurrentArch().hf32DroppedBits;
    for (int64_t index = 0; index < count; ++index) {
        if (values[index] != values[index]) continue;
        const uint32_t bits = BitsAs<uint32_t>(values[index]);
        const uint32_t nudge = (1U << (dropped - 1)) - 1 + (tiesAway ? 1 : (bits >> dropped) & 1);
        values[index] = BitsAs<float>((bits + nudge) >> dropped << dropped);
    }
}

void Unsparsify(float* to, const float* values, const uint8_t* indices, int64_t count) {
    std::fill_n(to, 2 * count, 0.0F);
    for (int64_t index = 0; index < count; ++index) {
        // The first of a pair picks among places 0 to 2 of its four, and the second among places 1 to 3.
        const int64_t place = std::min<int64_t>(((indices[index / 4] >> (index % 4 * 2)) & 3) + index % 2, 3);
        to[index / 2 * 4 + place] += values[index];
    }
}

}  // namespace opsbuild::emu::cube
