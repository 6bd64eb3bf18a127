// The nodes that bring tensors into a graph. They are the only built-in operators that graph mode has,
// so the headers of the others stand for this one, and using one of those fails to compile, by its name.
#pragma once

#include "graph/operator_reg.h"

// clang-format off
namespace ge {

REG_OP(Data).INPUT(x, "T").OUTPUT(y, "T").ATTR(index, Int, 0).OP_END_FACTORY_REG(Data)

REG_OP(Const).OUTPUT(y, "T").ATTR(value, Tensor, Tensor()).OP_END_FACTORY_REG(Const)

REG_OP(Constant).OUTPUT(y, "T").ATTR(value, Tensor, Tensor()).OP_END_FACTORY_REG(Constant)

}  // namespace ge
// clang-format on

// CANN's own headers declare the operators of an upstream checkout.
#if defined(OPSBUILD_CHECKOUT_IS_BUILT_IN) && __has_include("op_proto.h")
#include "op_proto.h"
#endif
