// A project's op_api stubs make every launch succeed without a kernel. They are written against CANN's internals, so
// the headers in this folder do the same in their place.
#pragma once

#include "opdev/op_executor.h"

namespace opsbuild_unit {

// The first phase succeeds. The second would leave the outputs unwritten, so it stops the process by name.
inline aclnnStatus PlanLaunch(const char* type, aclOpExecutor* executor) {
    executor->AddStep([type](void*) -> aclnnStatus {
        opsbuild::emu::Unsupported(type, "the stubs in tests/ut/op_api launch no kernel");
    });
    return ACLNN_SUCCESS;
}

}  // namespace opsbuild_unit
