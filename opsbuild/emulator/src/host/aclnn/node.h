// An OperatorCall in the form that host functions read through their contexts.
#pragma once

#include "host/aclnn/registry.h"
#include "opsbuild_emu/operator_call.h"

namespace opsbuild::emu {

// With a description, attributes take their declared kinds and defaults.
OPSBUILD_EMU_API Node MakeNode(const OperatorCall& call, const OperatorDescription* description,
                               const HostFunctions& functions);

}  // namespace opsbuild::emu
