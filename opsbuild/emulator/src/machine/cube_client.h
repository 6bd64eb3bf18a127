// A vector core that drives Matmul has its copies into L1 done for it by the cube core.
#pragma once

#include "opsbuild_emu/machine.h"

namespace opsbuild::emu {

struct CubeClient {
    bool enrolled;
    bool hasSsbuffer;
    bool hasNoDirectPath;
};

// From now on, the running core can copy from global memory into L1.
OPSBUILD_EMU_API void BecomeCubeClient(bool usesL1);
// For a store into the SSBuffer.
void RequireSsbufferFree();
// For a copy from UB into L1, which some chips allow only such a core.
OPSBUILD_EMU_API void RequirePathToL1();

}  // namespace opsbuild::emu
