// Squeeze hands the size of its result to the next unaligned store.
#pragma once

#include "machine/unwritten.h"

namespace opsbuild::emu::reg {

void NoteSqueezed(const Api& api, uint32_t bytes, Taint taint);

}  // namespace opsbuild::emu::reg
