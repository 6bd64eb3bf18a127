// The tiling that CANN chooses for a product of 16-bit or 32-bit floats on one core.
#pragma once

#include "opsbuild_emu/device.h"
#include "opsbuild_emu/matmul_split.h"

namespace opsbuild {
namespace emu {
namespace matmul_split {

// What else CANN's choice depends on.
struct Operands {
    bool transposesA = false, transposesB = false;
    bool aInFractals = false, bInFractals = false;
    int64_t biasBits = 32;
    bool isAscend910b = true;
};

// Null, or why there is no tiling.
OPSBUILD_EMU_API const char* SplitForOneCore(const Problem& problem, const Operands& operands, TCubeTiling& tiling);

}  // namespace matmul_split
}  // namespace emu
}  // namespace opsbuild
