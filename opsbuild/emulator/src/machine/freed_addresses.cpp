#include "machine/freed_addresses.h"

#include <sys/mman.h>

#include "machine/heap.h"
#include "machine/interval_map.h"

namespace opsbuild::emu {
namespace {

// The heap's lock protects them. Never destroyed: programs free memory from their own static destructors.
bool isKeeping = false;
IntervalMap<bool>& Kept() {
    static IntervalMap<bool>& kept = *new IntervalMap<bool>;
    return kept;
}

}  // namespace

void KeepFreedAddresses(bool keeps) {
    const auto lock = LockHeap();
    isKeeping = keeps;
    if (keeps) return;
    Kept().ForEach(nullptr, reinterpret_cast<const uint8_t*>(UINTPTR_MAX),
                   [](auto from, auto to, bool) { munmap(const_cast<uint8_t*>(from), to - from); });
    Kept().Clear();
}

void Unmap(const GlobalBuffer& mapping) {
    const auto lock = LockHeap();
    constexpr int kReplaces = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED;
    if (isKeeping && mmap(mapping.start, mapping.bytes, PROT_NONE, kReplaces, -1, 0) != MAP_FAILED) {
        Kept().Assign(mapping.start, mapping.start + mapping.bytes, true);
    } else {
        munmap(mapping.start, mapping.bytes);
    }
}

bool IsKeptAddress(const void* address) {
    const auto lock = LockHeap();
    const auto* const start = static_cast<const uint8_t*>(address);
    bool isKept = false;
    if (isKeeping) Kept().ForEach(start, start + 1, [&](auto, auto, bool) { isKept = true; });
    return isKept;
}

}  // namespace opsbuild::emu
