// For a function that runs a graph's node through its aclnn API. The emulator's graphs launch the kernel instead.
#pragma once

#include <dlfcn.h>

#include <tuple>

#include "aclnn/aclnn_base.h"
#include "op_common/log/log.h"
#include "register/op_impl_registry.h"

namespace fallback {

using namespace ge;

template <typename... Arguments>
graphStatus RefuseFallback(const char* api, const Arguments&...) {
    opsbuild::emu::Unsupported(api, "as the fallback of a graph's node");
}

template <typename T>
aclScalar* ConvertScalarType(T value) {
    return std::is_same<T, float>::value ? aclCreateScalar(&value, ACL_FLOAT) : nullptr;
}

}  // namespace fallback

#define EXEC_OPAPI_CMD(api, ...) ::fallback::RefuseFallback(#api, __VA_ARGS__)
