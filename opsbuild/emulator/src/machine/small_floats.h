// The bits of the floats of 8 and 4 bits.
#pragma once

#include "opsbuild_emu/dtype.h"

namespace opsbuild::emu {

float DecodeSmallFloat(DType type, uint8_t bits);
// Hybrid rounding takes its threshold from the lowest bits of the source, so it needs that type.
uint8_t EncodeSmallFloat(DType type, double value, DType source, Rounding rounding, Overflow overflow);

}  // namespace opsbuild::emu
