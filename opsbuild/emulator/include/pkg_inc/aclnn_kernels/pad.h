// The built-in padding with zeros. `paddings` holds a count before and after each axis.
#pragma once

#include "aclnn/opdev/make_op_executor.h"

namespace l0op {

const aclTensor* Pad(const aclTensor* x, const aclTensor* paddings, aclOpExecutor* executor);

}  // namespace l0op
