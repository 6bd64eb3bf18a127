#include "opsbuild_emu/framework.h"

#include "host/acl/state.h"
#include "machine/global_memory.h"
#include "machine/heap.h"
#include "machine/unwritten.h"
#include "opsbuild_emu/spec/archs.h"

namespace opsbuild::emu {

void* AllocateTensor(size_t bytes, size_t paddedBytes) {
    void* const start = AllocatePadded(bytes, paddedBytes - RoundUp(bytes, kBlockBytes));
    if (start == nullptr) return nullptr;
    NameGlobal(start, "a tensor");  // MayBeReused knows this name.
    acl::Remember(acl::Kind::kDeviceMemory, start, bytes);
    return start;
}

void FreeTensor(void* start) {
    if (acl::Forget(acl::Kind::kDeviceMemory, start)) FreeGlobal(start);
}

void RunOnStream(void* stream, const char* name, bool waits, void (*work)(void*), void* context) {
    const StreamWork onStream(acl::KeyOf(stream), name);
    work(context);
    if (waits) WaitAfterThisWork();
}

void NoteTensorUse(const void* start, size_t bytes, TensorUse use) {
    if (use == TensorUse::kOpens) OpenGlobal(start);
    if (use == TensorUse::kSelects || use == TensorUse::kReads) NoteUse(start, bytes, Use::kRead);
    if (use == TensorUse::kReads) NoteHostRead(start, bytes);
    if (use == TensorUse::kWrites) NoteHostWrite(start, bytes);
    if (use == TensorUse::kExposes) BeforeGlobalWrite({static_cast<const uint8_t*>(start), bytes, Memory::kGlobal});
}

}  // namespace opsbuild::emu
