#include "opsbuild_emu/framework.h"

#include <memory>

#include "host/acl/capture.h"
#include "machine/crashes.h"
#include "machine/global_memory.h"
#include "machine/heap.h"
#include "machine/pinned_memory.h"
#include "machine/unwritten.h"
#include "opsbuild_emu/spec/archs.h"

namespace opsbuild::emu {

void* AllocateTensor(size_t bytes, size_t paddedBytes, void* stream, const FreedTensor* freed, size_t freedCount) {
    const DeviceWork work;
    Predecessors predecessors;
    for (const FreedTensor* block = freed; block != freed + freedCount; ++block) {
        std::vector<StreamKey> harmless;
        for (size_t at = 0; at < block->recordedCount; ++at) harmless.push_back(acl::KeyOf(block->recordedStreams[at]));
        // Nearly every block is still in use on its own stream, so there only one that would serve counts.
        if (!block->fits) harmless.push_back(acl::KeyOf(stream));
        predecessors.Add(FindGlobal(block->start), harmless);
        FreeTensor(block->start);
    }
    void* const start = AllocatePadded(bytes, paddedBytes - RoundUp(bytes, kBlockBytes));
    if (start == nullptr) return nullptr;
    predecessors.PassOnTo(FindGlobal(start));
    NameGlobal(start, "a tensor");  // MayBeReused knows this name.
    acl::Remember(acl::Kind::kDeviceMemory, start, bytes);
    return start;
}

void FreeTensor(void* start) {
    if (acl::Forget(acl::Kind::kDeviceMemory, start)) FreeGlobal(start);
}

void* AllocatePinnedTensor(size_t bytes) { return AllocatePinned(bytes); }
void FreePinnedTensor(void* start) { FreePinned(start); }
bool IsPinnedMemory(const void* address) { return FindPinned(address).start != nullptr; }

void RunOnStream(void* stream, const char* name, bool waits, void (*work)(void*), void* context) {
    WidenSignalStack();
    const StreamWork onStream(acl::KeyOf(stream), name);
    work(context);
    if (waits) WaitAfterThisWork();
}

bool DefersWork(void* stream) { return acl::Defers(stream); }

int CaptureOnStream(void* stream, const char* name, bool (*work)(void*), void (*release)(void*), void* context) {
    const auto run = [work, kept = std::shared_ptr<void>(context, release)] {
        WidenSignalStack();
        return work(kept.get());
    };
    return acl::Defer(stream, {acl::Task::Kind::kKernel, name, run});
}

bool IsTensorStillAllocated(const void* address) { return acl::IsStillAllocated(address); }

void NoteTensorUse(const void* start, size_t bytes, TensorUse use) {
    if (use == TensorUse::kOpens) OpenGlobal(start), OpenPinned(start, bytes);
    if (use == TensorUse::kSelects || use == TensorUse::kReads) NoteUse(start, bytes, Use::kRead);
    if (use == TensorUse::kReads) NoteHostRead(start, bytes);
    if (use == TensorUse::kWrites) NoteHostWrite(start, bytes);
    if (use == TensorUse::kExposes) BeforeGlobalWrite({static_cast<const uint8_t*>(start), bytes, Memory::kGlobal});
}

}  // namespace opsbuild::emu
