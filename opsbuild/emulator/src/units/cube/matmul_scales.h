// The scales of an MX Matmul: one for every 32 elements along K, of each row of A and each column of B.
#pragma once

#include "units/cube/matmul_operands.h"

namespace opsbuild::emu::cube {

// Scales are stored in pairs, so each side has a whole number of these along K.
constexpr int64_t kPairedDepth = 2 * kScaledDepth;

// Multiplies a panel of ReadPanel's by its scales. `snapshot` holds them if they were in UB.
void ScalePanel(const Api& api, const MatmulState& state, bool isB, const Snapshot* snapshot, Range outer, Range inner,
                Factor& panel);
void CheckScales(const Api& api, const MatmulState& state);
// What the scales take of L1.
int64_t CachedScaleBytes(const MatmulState& state);

}  // namespace opsbuild::emu::cube
