// The functions of CANN's libnnopbase that a hand-written wrapper calls around a generated aclnnInner function.
#include "host/aclnn/failure.h"
#include "opsbuild_emu/executor.h"

using namespace opsbuild::emu;

namespace {

aclOpExecutor* LiveOrNull(void* executor) {
    return aclOpExecutor::IsLive(static_cast<aclOpExecutor*>(executor)) ? static_cast<aclOpExecutor*>(executor)
                                                                        : nullptr;
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

// The wrapper does not have this input, so its caller's indexes for aclSetTensorAddr pass over it.
aclnnStatus NnopbaseDisableOptionalInput(void* handle, size_t index) {
    aclOpExecutor* executor = LiveOrNull(handle);
    if (executor == nullptr)
        return Refuse(ACLNN_ERR_PARAM_NULLPTR, __func__, "the executor is null, or has been freed");
    if (index >= executor->inputs.size()) {
        return Refuse(ACLNN_ERR_PARAM_INVALID, __func__, "there is no input " + std::to_string(index));
    }
    executor->hiddenInputs.push_back(index);
    return OK;
}

void NnopbaseSetUserHandle(void* handle, void* value) {
    if (aclOpExecutor* executor = LiveOrNull(handle)) executor->userHandle = value;
}

void* NnopbaseGetUserHandle(void* handle) {
    const aclOpExecutor* executor = LiveOrNull(handle);
    return executor == nullptr ? nullptr : executor->userHandle;
}

const char* NnopbaseGetSocName() { return CurrentChip().soc; }

// These serve CANN's profiler, and do this little while it is off.
uint64_t NnopbaseMsprofSysTime() { return 0; }
void NnopbaseReportApiInfo(uint64_t, void*) {}

}  // extern "C"
#pragma GCC visibility pop
