#include "machine/host_pointers.h"

#include <dlfcn.h>
#include <string.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "machine/freed_addresses.h"
#include "machine/global_memory.h"
#include "machine/heap.h"
#include "machine/raw_pointers.h"
#include "opsbuild_emu/program.h"
#include "opsbuild_emu/spec/rules/host.h"

namespace opsbuild::emu {
namespace {

// An access this close after a pointer's target is taken to go through that pointer.
constexpr uintptr_t kReach = 256;
constexpr size_t kLoadsKept = 8;
constexpr size_t kLargestLoad = 256;

thread_local LaunchArguments next{};
LaunchArguments& current = *new LaunchArguments{};
size_t givenCount = 0;

template <typename Visit>
void ForEachLikelyPointer(const void* start, size_t bytes, Visit visit) {
    for (size_t at = 0; at + sizeof(uintptr_t) <= bytes; at += sizeof(uintptr_t)) {
        uintptr_t word;
        memcpy(&word, static_cast<const uint8_t*>(start) + at, sizeof(word));
        if (word >> 32 != 0 && word >> 48 == 0) visit(word);
    }
}

}  // namespace

void NoteClosure(void* start, size_t bytes) { next = {{static_cast<uint8_t*>(start), bytes}, {}}; }

void NoteArgument(const void* start, size_t bytes) {
    ForEachLikelyPointer(start, bytes, [](uintptr_t word) {
        if (IsHostMemory(reinterpret_cast<const void*>(word))) next.pointers.push_back(word);
    });
}

void NoteClosureIsWhole() { next.isWhole = true; }
LaunchArguments& NextArguments() { return next; }

void TakeArguments() {
    current = std::exchange(next, {});
    givenCount = current.pointers.size();
}

void NoteLoad(const Span& span) {
    ForEachLikelyPointer(span.start, std::min(span.bytes, kLargestLoad), [](uintptr_t word) {
        std::vector<uintptr_t>& pointers = current.pointers;
        if (std::find(pointers.begin(), pointers.end(), word) != pointers.end()) return;
        if (pointers.size() == givenCount + kLoadsKept) pointers.erase(pointers.begin() + givenCount);
        pointers.push_back(word);
    });
}

void RefuseHostPointer(const Core& core, const char* api, const void* address, bool writes) {
    for (const uintptr_t pointer : current.pointers) {
        const uintptr_t offset = reinterpret_cast<uintptr_t>(address) - pointer;
        if (offset >= kReach || Holds(current.closure, address) || FindPadded(address).start != nullptr) continue;
        if (reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(&core) < sizeof(core)) continue;
        if (IsKeptAddress(address)) continue;
        // The kernel's own constants lie among the host's static variables.
        Dl_info image;
        if (offset != 0 && dladdr(address, &image) != 0) continue;
        Report(rules::kHostPointer, kHostPointerFix, "%s %s the host's memory, whose address came with other data", api,
               writes ? "writes" : "reads");
    }
}

}  // namespace opsbuild::emu
