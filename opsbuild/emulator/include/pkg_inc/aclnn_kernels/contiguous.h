// The built-in operators that go from a view to a contiguous tensor, and back.
#pragma once

#include "aclnn/opdev/make_op_executor.h"

namespace l0op {

const aclTensor* Contiguous(const aclTensor* x, aclOpExecutor* executor);
const aclTensor* ViewCopy(const aclTensor* x, const aclTensor* view, aclOpExecutor* executor);
// For element-wise work on a permuted view: its elements are taken, and given back, in the order that memory has them.
const aclTensor* PickViewAsContiguous(const aclTensor* x, aclOpExecutor* executor);
const aclTensor* ReViewToOut(const aclTensor* x, const aclTensor* view, aclOpExecutor* executor);

}  // namespace l0op
