// A hook runs before its access, so it cannot know what a store writes. And GCC leaves out the hook of a store that
// follows a load of the same place. So the last few places are watched, and a store is announced at the core's next
// step.
#include "machine/pointer_accesses.h"

#include <string.h>

#include <algorithm>
#include <array>
#include <map>

#include "machine/findings.h"
#include "machine/global_memory.h"
#include "machine/heap.h"
#include "machine/observer.h"
#include "machine/sites.h"
#include "machine/unwritten.h"
#include "observers/check/places.h"
#include "observers/footprint/footprint.h"
#include "opsbuild_emu/buffers.h"
#include "opsbuild_emu/pointers.h"
#include "opsbuild_emu/spec/rules/arguments.h"
#include "opsbuild_emu/spec/rules/memory.h"

namespace opsbuild::emu {
namespace {

constexpr size_t kWatchedPlaces = 8;
constexpr size_t kOpenReferences = 4;
constexpr size_t kSmallestPage = 4096;
// An address in UB that is further than this from every tensor is taken to be the kernel's own choice.
constexpr ptrdiff_t kStrayBytes = 1024;

struct Place {
    Operand operand;
    std::string held;  // Its bytes, as the observers know them.
    Site site;
    bool writes;
    bool isPending;    // A store that is not announced yet.
    bool isReference;  // From operator(), which the observers follow themselves.
};

// Observed cores run one at a time, and each settles before it yields.
struct Watch {
    std::vector<Place> places;
    std::vector<const uint8_t*> references;
    std::array<uintptr_t, 64> ignoredPages[2];  // For loads and for stores.
};
Watch& watch = *new Watch;

// Above 0, the core is in the machine's code, or in a header's function that this has called.
__thread int depth __attribute__((tls_model("initial-exec")));

struct InMachine {
    InMachine() { ++depth; }
    ~InMachine() { --depth; }
};

// The buffers in UB that the core has pointers to: the start of each, by its end.
struct Exposed {
    std::map<const uint8_t*, const uint8_t*> starts;
};

Memory LocalMemoryOf(const Core& core, const void* address) {
    for (int memory = 1; memory < kMemories; ++memory) {
        if (Holds({core.base[memory], kWindowBytes}, address)) return static_cast<Memory>(memory);
    }
    return Memory::kGlobal;
}

bool IsWatchedGlobal(const void* address, bool writes) {
    const uintptr_t page = reinterpret_cast<uintptr_t>(address) / kSmallestPage;
    uintptr_t& ignored = watch.ignoredPages[writes][page % watch.ignoredPages[writes].size()];
    if (ignored == page) return false;
    const auto lock = LockHeap();
    const Allocation* allocation = AllocationNear(address);
    if (allocation != nullptr && (writes || !allocation->isLaunchData)) return true;
    ignored = page;
    return false;
}

void CheckExposed(const Core& core, const Span& span, bool writes) {
    const uint8_t* const end = span.start + span.bytes;
    const std::pair<const uint8_t* const, const uint8_t*>* nearest = nullptr;
    ptrdiff_t least = kStrayBytes;
    for (const auto& buffer : CoreLocal<Exposed>().starts) {
        const ptrdiff_t distance = std::max(buffer.second - span.start, end - buffer.first);
        if (distance <= 0) return;
        if (distance > least) continue;
        least = distance;
        nearest = &buffer;
    }
    if (nearest == nullptr || RecordAgain(rules::kTensorBounds, CurrentSite())) return;
    const uint8_t* base = core.base[static_cast<int>(Memory::kUb)];
    const bool before = span.start < nearest->second;
    Report(rules::kTensorBounds, "Make the buffer larger, or check the index.",
           "a pointer %s %s, outside its buffer, which %s at %td", writes ? "writes" : "reads",
           DescribePlace(&core, span).c_str(), before ? "starts" : "ends",
           (before ? nearest->second : nearest->first) - base);
}

void CheckLocal(const Core& core, const Span& span, bool writes) {
    const int memory = static_cast<int>(span.memory);
    if (span.memory != Memory::kUb) {
        Report(rules::kPosition, "Copy the data through global memory or UB.",
               "a pointer is used in %s, and the scalar unit reaches only GM and UB", NameOf(span.memory));
    }
    if (!Holds({core.base[memory], core.capacity[memory]}, span.start, span.bytes)) {
        Report(rules::kLocalCapacity, "Check the index, and that the buffers fit.",
               "a pointer reaches address %td of %s, which has %u bytes", span.start - core.base[memory],
               NameOf(span.memory), core.capacity[memory]);
    }
    if (Checking()) CheckExposed(core, span, writes);
}

void AnnounceStore(Core& core, Place& place) {
    const Operand& operand = place.operand;
    const Span span{operand.data, place.held.size(), operand.memory};
    const bool global = operand.memory == Memory::kGlobal;
    const std::string values(reinterpret_cast<const char*>(span.start), span.bytes);
    const EarlierSite site(place.site);
    const char* const api = place.isReference ? apis::kElementReference.name : kPointer.name;
    if (global && !place.writes) CheckGlobalAccess(core, api, span.start, span.bytes, true);
    if (!place.isReference) {
        const Instruction instruction(kPointer);
        memcpy(operand.data, place.held.data(), span.bytes);
        const Access access{Access::Kind::kWrite, span, operand, {}, values.data(), core.thread};
        for (Observer* observer : Listeners()) observer->OnAccess(core, instruction, access);
        memcpy(operand.data, values.data(), span.bytes);
    } else if (global && Checking()) {
        NoteKernelUse(core, api, span.start, span.bytes, Use::kWrite);
    }
    place.held = values;
    place.isPending = false;
}

// The places stay watched: in `*to = *from` and `*to = x.GetValue(0)`, the store's hook comes first.
void AnnounceStores() {
    const InMachine inMachine;
    for (Place& place : watch.places) {
        if (place.isPending || memcmp(place.operand.data, place.held.data(), place.held.size()) != 0) {
            AnnounceStore(RunningCore(), place);
        }
    }
}

bool TakeReference(const uint8_t* start, bool writes) {
    const auto found = std::find(watch.references.begin(), watch.references.end(), start);
    if (found != watch.references.end()) {
        watch.references.erase(found);
        return true;
    }
    // The second half of `x(0) += 1`.
    const Place* last = watch.places.empty() ? nullptr : &watch.places.back();
    return writes && last != nullptr && last->isReference && !last->writes && last->operand.data == start;
}

void WatchPlace(const Operand& operand, size_t bytes, bool writes, bool isReference) {
    std::vector<Place>& places = watch.places;
    const auto overlaps = [&](const Place& place) {
        return place.operand.data < operand.data + bytes && operand.data < place.operand.data + place.held.size();
    };
    places.erase(std::remove_if(places.begin(), places.end(), overlaps), places.end());
    if (places.size() == kWatchedPlaces) places.erase(places.begin());
    places.push_back(
        {operand, {reinterpret_cast<const char*>(operand.data), bytes}, CurrentSite(), writes, writes, isReference});
}

}  // namespace

void NotePointerAccess(Core& core, const void* address, size_t bytes, bool writes) {
    if (depth != 0 || bytes == 0) return;
    const Memory memory = LocalMemoryOf(core, address);
    const bool global = memory == Memory::kGlobal;
    if (global && !IsWatchedGlobal(address, writes)) return;
    const Operand operand{static_cast<uint8_t*>(const_cast<void*>(address)), memory};
    const Span span{operand.data, bytes, memory};
    AnnounceStores();
    const InMachine inMachine;
    const bool isReference = TakeReference(span.start, writes);
    if (!global && !isReference) CheckLocal(core, span, writes);
    if (global && writes) {
        CheckGlobalAccess(core, isReference ? apis::kElementReference.name : kPointer.name, span.start, bytes, true);
        BeforeGlobalWrite(span);
    } else if (!writes && !isReference) {
        NoteGlobalRead(operand, bytes);
        Instruction(kPointer).Read(operand, 0, bytes);
    }
    WatchPlace(operand, bytes, writes, isReference);
}

void NoteReference(const uint8_t* start) {
    if (watch.references.size() == kOpenReferences) watch.references.erase(watch.references.begin());
    watch.references.push_back(start);
}

void SettlePointers() {
    AnnounceStores();
    watch.places.clear();
    watch.references.clear();
}

void EnterInstruction(const Api& row) {
    const bool leavesMemory = &row == &apis::kGetValue || &row == &apis::kElementReference;
    if (depth == 0) leavesMemory ? AnnounceStores() : SettlePointers();
    ++depth;
}

void LeaveInstruction() { --depth; }

// A kernel that was stopped has left these as they were.
void StartPointers() {
    depth = 0;
    watch = {};
    EarlierSite::Forget();
}

uint64_t ExposeLocal(const Operand& tensor) {
    const CoreState& core = ThisCore();
    // Only instructions reach the cube's memories, so their addresses are the device's own.
    if (tensor.memory != Memory::kUb && tensor.memory != Memory::kGlobal) {
        return tensor.data - core.base[static_cast<int>(tensor.memory)];
    }
    if (core.observed && tensor.memory == Memory::kUb) {
        const int ub = static_cast<int>(Memory::kUb);
        const uint8_t* start = core.base[ub] + (tensor.slot != nullptr ? tensor.slot->address : 0);
        const uint8_t* end = tensor.limit != nullptr ? tensor.limit : core.base[ub] + core.capacity[ub];
        const uint8_t*& known = CoreLocal<Exposed>().starts.try_emplace(end, start).first->second;
        known = std::min({known, start, static_cast<const uint8_t*>(tensor.data)});
    }
    return reinterpret_cast<uint64_t>(tensor.data);
}

}  // namespace opsbuild::emu
