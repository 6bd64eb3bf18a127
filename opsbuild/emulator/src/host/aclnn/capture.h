// What a graph needs in order to keep a call of an aclnn function, and run it later.
#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "opsbuild_emu/executor.h"

namespace opsbuild::emu {

// Each step says which tensors it uses, and whether the host must wait for a shape that it computes.
OPSBUILD_EMU_API void NoteStepUses(const aclOpExecutor& executor, const aclTensor& tensor);
void NoteStepComputesShapes(const aclOpExecutor& executor);

struct SharedExecutor {
    std::shared_ptr<const aclOpExecutor> executor;  // It outlives its handle.
    std::vector<aclTensor> tensors;
    bool computesShapes = false;
};
SharedExecutor Share(aclOpExecutor& executor);

// Inputs that the caller of the next launches has declared to change.
extern std::vector<std::pair<void*, size_t>> expectedChanges;

// For a stream that defers its work.
aclnnStatus CaptureAclnn(void* workspace, aclOpExecutor& executor, aclrtStream stream);

}  // namespace opsbuild::emu
