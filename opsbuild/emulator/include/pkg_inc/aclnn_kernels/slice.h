// The built-in copy of a box out of a tensor. A size of -1 reaches to the end.
#pragma once

#include "aclnn/opdev/make_op_executor.h"

namespace l0op {

const aclTensor* Slice(const aclTensor* x, const aclTensor* y, const aclTensor* offsets, const aclTensor* sizes,
                       aclOpExecutor* executor);
const aclTensor* Slice(const aclTensor* x, const aclIntArray* offsets, const aclIntArray* sizes,
                       aclOpExecutor* executor);

}  // namespace l0op
