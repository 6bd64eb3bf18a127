// Exponentials and logarithms of whole arrays. They are computed in double and rounded once, with no fused step, so
// every machine gives the same bits.
#pragma once

#include <stddef.h>

namespace opsbuild::emu {

// Both arrays hold floats, at any alignment. `from` is `to` itself or apart from it.
void Exponentials(void* to, const void* from, size_t count);
void Logarithms(void* to, const void* from, size_t count);

}  // namespace opsbuild::emu
