// The built-in changes of format.
#pragma once

#include "aclnn/opdev/make_op_executor.h"

namespace l0op {

// Relabels the tensor, or with an executor a view of it. No element moves.
const aclTensor* ReFormat(const aclTensor* x, const op::Format& format, aclOpExecutor* executor = nullptr);
// C0 is the number of elements in 32 bytes.
const aclTensor* TransData(const aclTensor* x, op::Format format, int64_t groups, aclOpExecutor* executor);
// C0 is 16 for 4-byte dtypes too.
const aclTensor* TransDataSpecial(const aclTensor* x, op::Format format, int64_t groups, aclOpExecutor* executor);

}  // namespace l0op
