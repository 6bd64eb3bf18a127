#include "host/aclnn/capture.h"

#include <algorithm>

#include "host/acl/capture.h"

namespace opsbuild::emu {
namespace {

struct CapturedCall {
    SharedExecutor shared;
    void* workspace;
    std::vector<std::pair<void*, size_t>> changes;
    // As they were at the capture, since aclSetTensorAddr and aclInitTensor may change them.
    std::vector<std::pair<const aclStorage*, void*>> addresses = {};
    std::vector<const void*> allocated = {};

    bool operator()() {
        if (!std::all_of(allocated.begin(), allocated.end(), acl::IsStillAllocated)) return false;
        const auto exchange = [](auto& entry) { entry.second = entry.first->ExchangeAddr(entry.second); };
        std::for_each(addresses.begin(), addresses.end(), exchange);
        changes.swap(expectedChanges);
        const aclnnStatus status = shared.executor->RunSteps(workspace);
        changes.swap(expectedChanges);
        std::for_each(addresses.rbegin(), addresses.rend(), exchange);
        return status == OK;
    }
};

}  // namespace

aclnnStatus CaptureAclnn(void* workspace, aclOpExecutor& executor, aclrtStream stream) {
    CapturedCall call{Share(executor), workspace, expectedChanges};
    if (call.shared.computesShapes &&
        acl::NeedUncapturedStream("waiting for the shape of an aclnn function's output", stream) != ACL_SUCCESS) {
        return ACLNN_ERR_RUNTIME_ERROR;
    }
    if (executor.GetWorkspaceSize() != 0 && FindGlobal(workspace).start != nullptr) call.allocated.push_back(workspace);
    for (const aclTensor& tensor : call.shared.tensors) {
        void* const address = tensor.GetStorageAddr();
        if (tensor.IsEmpty() || FindGlobal(address).start == nullptr) continue;
        call.addresses.emplace_back(tensor.GetStorage(), address);
        call.allocated.push_back(address);
    }
    const aclError status = acl::Defer(stream, {acl::Task::Kind::kKernel, "an aclnn function", std::move(call)});
    return status == ACL_SUCCESS ? OK : ACLNN_ERR_RUNTIME_ERROR;
}

}  // namespace opsbuild::emu
