// Evenly spaced numbers.
#pragma once

#include "adv_api/array.h"

namespace AscendC {

template <typename T>
void Arange(const LocalTensor<T>& dst, const T first, const T step, int32_t count) {
    detail::advanced::Arange(detail::ArrayOf(dst), opsbuild::emu::ScalarBits(first), opsbuild::emu::ScalarBits(step),
                             count);
}

template <typename T>
void ArithProgression(const LocalTensor<T>& dst, const T first, const T step, int32_t count) {
    Arange(dst, first, step, count);
}

}  // namespace AscendC
