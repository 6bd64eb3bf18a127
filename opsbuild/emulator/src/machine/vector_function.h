// Whether the running core is inside a vector function of dav-3510.
#pragma once

#include "opsbuild_emu/machine.h"

namespace opsbuild::emu {

struct VectorFunction {
    uint32_t depth = 0;
    size_t printedBytes = 0;
};

OPSBUILD_EMU_API VectorFunction& OwnVectorFunction();
inline bool InVectorFunction() { return OwnVectorFunction().depth != 0; }

}  // namespace opsbuild::emu
