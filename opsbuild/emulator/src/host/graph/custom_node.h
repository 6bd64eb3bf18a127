// A node whose operator launches its own kernels.
#pragma once

#include "graph/custom_op.h"
#include "host/graph/node.h"
#include "opsbuild_emu/operator_call.h"

namespace opsbuild::emu {

// The call's inputs are on the host. Throws GraphError.
std::vector<ge::Tensor> RunCustomNode(ge::BaseCustomOp& op, const OperatorCall& call);

}  // namespace opsbuild::emu
