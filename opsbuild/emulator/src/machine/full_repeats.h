// Reading a vector operand in one piece, which costs the checker far less than a repeat at a time.
#pragma once

#include "opsbuild_emu/vector.h"

namespace opsbuild::emu {

// All its repeats, or all but a last one that is not full. Empty, with nothing read, unless they have no gaps.
OPSBUILD_EMU_API Span ReadFullRepeats(Instruction& instruction, const VectorOperand& operand, const Repeats& repeats);

}  // namespace opsbuild::emu
