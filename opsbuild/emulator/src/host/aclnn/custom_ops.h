// The classes that REG_AUTO_MAPPING_OP registers.
#pragma once

#include "graph/custom_op.h"

namespace opsbuild::emu {

// The one object of this type, from the process or else from the first vendor that has it. Null if there is none.
OPSBUILD_EMU_API ge::BaseCustomOp* FindCustomOp(const char* type);

}  // namespace opsbuild::emu
