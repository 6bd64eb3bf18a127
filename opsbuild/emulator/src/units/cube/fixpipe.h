// For APIs that infer Fixpipe's quantPre from their types.
#pragma once

#include "opsbuild_emu/cube.h"

namespace opsbuild::emu::cube {

struct Quantising {
    bool atAll, byColumns, roundsHybrid;
};

// Faults if no mode makes the one type from the other in this way.
QuantMode_t ModeFor(const char* api, DType to, DType from, Quantising how);

}  // namespace opsbuild::emu::cube
