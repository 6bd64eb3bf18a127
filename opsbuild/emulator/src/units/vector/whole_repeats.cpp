#include "units/vector/whole_repeats.h"

#include <algorithm>

namespace opsbuild::emu::vector {
namespace {

constexpr uint32_t kWidth = 4;
using Floats __attribute__((vector_size(kWidth * sizeof(float)))) = float;
using Ints __attribute__((vector_size(kWidth * sizeof(int32_t)))) = int32_t;

Floats FloatsAt(const float* values) { return LoadAt<Floats>(reinterpret_cast<const uint8_t*>(values), 0); }

void RoundToHalves(float* values, size_t count) {
    Half halves[kMaxLanes];
    for (size_t done = 0; done < count; done += kMaxLanes) {
        const size_t size = std::min<size_t>(count - done, kMaxLanes);
        Convert(halves, DType::kHalf, values + done, DType::kFloat, size);
        Saturate(halves, DType::kHalf, size);
        Convert(values + done, DType::kFloat, halves, DType::kHalf, size);
    }
}

}  // namespace

void SumRepeats(float* values, size_t repeats, uint32_t lanes, DType type) {
    for (size_t count = repeats * lanes / 2; count >= repeats; count /= 2) {
        size_t at = 0;
        for (; at + kWidth <= count; at += kWidth) {
            const Floats a = FloatsAt(values + 2 * at), b = FloatsAt(values + 2 * at + kWidth);
            const Floats sums = Floats{a[0], a[2], b[0], b[2]} + Floats{a[1], a[3], b[1], b[3]};
            memcpy(values + at, &sums, sizeof(sums));
        }
        for (; at < count; ++at) values[at] = values[2 * at] + values[2 * at + 1];
        if (type == DType::kHalf) RoundToHalves(values, count);
    }
}

uint32_t BestLane(Reduction reduction, const float* values, uint32_t lanes) {
    const float sign = reduction == Reduction::kMax ? 1 : -1;
    Floats largest = FloatsAt(values) * sign;
    for (uint32_t at = kWidth; at < lanes; at += kWidth) {
        const Floats next = FloatsAt(values + at) * sign;
        largest = next > largest ? next : largest;
    }
    const float best = std::max({largest[0], largest[1], largest[2], largest[3]}) * sign;
    // Backwards, so that the first of each stays.
    const Ints none = Ints{} + static_cast<int32_t>(lanes);
    Ints firstBest = none, firstNan = none, lane = none + Ints{0, 1, 2, 3};
    for (uint32_t at = lanes; at != 0; at -= kWidth) {
        const Floats next = FloatsAt(values + at - kWidth);
        lane -= static_cast<int32_t>(kWidth);
        firstBest = next == best ? lane : firstBest;
        firstNan = next != next ? lane : firstNan;
    }
    const auto least = [](Ints each) -> uint32_t { return std::min({each[0], each[1], each[2], each[3]}); };
    return least(least(firstNan) != lanes ? firstNan : firstBest);
}

}  // namespace opsbuild::emu::vector
