// What the sources of the l0op functions share.
#pragma once

#include "host/builtins/builtin.h"

namespace l0op {

using namespace opsbuild::emu;
using Tensor = const aclTensor*;
using Integers = const aclIntArray*;
using Executor = aclOpExecutor*;

// An output that has no shape yet.
static inline aclTensor* Result(Tensor like, Executor executor, std::optional<op::DataType> dtype = std::nullopt) {
    if (like == nullptr) return nullptr;
    return executor->AllocTensor(dtype.value_or(like->GetDataType()), like->GetStorageFormat(),
                                 like->GetOriginalFormat());
}

}  // namespace l0op

// INFERRED gives the output its shape; INTO takes one that has it.
#define INFERRED(Type, ...) LaunchBuiltin(executor, #Type, true, op::GetOpArgContext(__VA_ARGS__))
#define INTO(Type, ...) LaunchBuiltin(executor, #Type, false, op::GetOpArgContext(__VA_ARGS__))
