// Reductions of many full repeats at once. They give what the lane-by-lane ones give.
#pragma once

#include "units/vector/support.h"

namespace opsbuild::emu::vector {

// Leaves the sum of each `lanes` values at the start of `values`. `lanes` is a power of two.
void SumRepeats(float* values, size_t repeats, uint32_t lanes, DType type);
// The lane that wins among `lanes` values, a multiple of four.
uint32_t BestLane(Reduction reduction, const float* values, uint32_t lanes);

}  // namespace opsbuild::emu::vector
