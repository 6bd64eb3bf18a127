// The built-in conversion between dtypes.
#pragma once

#include "aclnn/opdev/make_op_executor.h"

namespace l0op {

const aclTensor* Cast(const aclTensor* x, op::DataType dtype, aclOpExecutor* executor);
// Keeps a blocked format's storage shape.
const aclTensor* CastOnlyForConvBackward(const aclTensor* x, op::DataType dtype, aclOpExecutor* executor);

}  // namespace l0op
