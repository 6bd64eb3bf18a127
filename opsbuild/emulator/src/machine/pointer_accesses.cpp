// A hook runs before its access, so it cannot know what a store writes. And GCC leaves out the hook of a store that
// follows a load of the same place. So the last few places are watched, and a store is announced at the core's next
// step.
#include "machine/pointer_accesses.h"

#include <string.h>

#include <algorithm>
#include <array>

#include "machine/cube_client.h"
#include "machine/findings.h"
#include "machine/global_memory.h"
#include "machine/heap.h"
#include "machine/host_pointers.h"
#include "machine/observer.h"
#include "machine/pointer_origins.h"
#include "machine/sites.h"
#include "machine/threads.h"
#include "machine/unwritten.h"
#include "observers/footprint/footprint.h"
#include "opsbuild_emu/spec/rules/arguments.h"
#include "opsbuild_emu/spec/rules/memory.h"
#include "opsbuild_emu/spec/rules/registers.h"
#include "opsbuild_emu/spec/rules/simt.h"

namespace opsbuild::emu {
namespace {

constexpr size_t kWatchedPlaces = 8;
constexpr size_t kOpenReferences = 4;
constexpr size_t kSmallestPage = 4096;

struct Place {
    Operand operand;
    std::string held;  // Its bytes, as the observers know them.
    Site site;
    bool writes;
    bool isPending;    // A store that is not announced yet.
    bool isReference;  // From operator(), which the observers follow themselves.
};

struct ShownByte {
    uint8_t* byte;
    uint8_t shown;
    uint8_t real;
};

// Observed cores run one at a time, and each settles before it yields.
struct Watch {
    std::vector<Place> places;
    std::vector<const uint8_t*> references;
    std::vector<ShownByte> shown;
    void (*takeUb)(const void*, size_t, bool);
    std::array<uintptr_t, 64> ignoredPages[2];  // For loads and for stores.
};
Watch& watch = *new Watch;

// Above 0, the core is in the machine's code, or in a header's function that this has called.
__thread int depth __attribute__((tls_model("initial-exec")));

struct InMachine {
    InMachine() { ++depth; }
    ~InMachine() { --depth; }
};

Memory LocalMemoryOf(const Core& core, const void* address) {
    if (IsInSsbuffer(core, address)) return Memory::kSsbuffer;
    for (int memory = 1; memory < static_cast<int>(Memory::kSsbuffer); ++memory) {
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

void CheckLocal(const Core& core, const Span& span, bool writes) {
    const int memory = static_cast<int>(span.memory);
    if (span.memory != Memory::kUb && span.memory != Memory::kSsbuffer) {
        Report(rules::kPosition, "Copy the data through global memory or UB.",
               "a pointer is used in %s, and the scalar unit reaches only GM and UB", NameOf(span.memory));
    }
    if (!Holds({core.base[memory], core.capacity[memory]}, span.start, span.bytes)) {
        Report(rules::kLocalCapacity, "Check the index, and that the buffers fit.",
               "a pointer reaches address %td of %s, which has %u bytes", span.start - core.base[memory],
               NameOf(span.memory), core.capacity[memory]);
    }
    if (!Checking()) return;
    if (span.memory == Memory::kUb) return CheckOrigin(span, writes);
    if (writes) RequireSsbufferFree();
    // Its page speaks of 32 bytes, and CANN's own code goes by words of 32 bits.
    if ((reinterpret_cast<uintptr_t>(span.start) | span.bytes) % sizeof(uint32_t) == 0) return;
    Report(rules::kAlignmentWord, "Use aligned fields of 32 or 64 bits.",
           "a pointer takes %zu bytes at address %td of the SSBuffer, which are not whole words", span.bytes,
           span.start - core.base[memory]);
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

// Unless the core has stored there meanwhile.
void RestoreShownBytes() {
    const auto isIntact = [](const ShownByte& each) { return *each.byte == each.shown; };
    if (std::all_of(watch.shown.begin(), watch.shown.end(), isIntact)) {
        for (const auto& [byte, shown, real] : watch.shown) {
            *byte = real;
            for (Place& place : watch.places) {
                if (Holds({place.operand.data, place.held.size()}, byte)) place.held[byte - place.operand.data] = real;
            }
        }
    }
    watch.shown.clear();
}

// The places stay watched: in `*to = *from` and `*to = x.GetValue(0)`, the store's hook comes first.
void AnnounceStores() {
    const InMachine inMachine;
    if (!watch.shown.empty()) RestoreShownBytes();
    for (Place& place : watch.places) {
        if (place.isPending || memcmp(place.operand.data, place.held.data(), place.held.size()) != 0) {
            AnnounceStore(RunningCore(), place);
        }
    }
}

void EndWatch() {
    AnnounceStores();
    watch.places.clear();
    watch.references.clear();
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
    if (global && !IsWatchedGlobal(address, writes)) return RefuseHostPointer(core, kPointer.name, address, writes);
    const Operand operand{static_cast<uint8_t*>(const_cast<void*>(address)), memory};
    const Span span{operand.data, bytes, memory};
    if (watch.takeUb != nullptr && memory == Memory::kUb &&
        Holds({core.base[static_cast<int>(memory)], core.capacity[static_cast<int>(memory)]}, span.start, bytes)) {
        const InMachine inMachine;
        return watch.takeUb(address, bytes, writes);
    }
    // The load that follows operator() is the one that older bytes are shown to.
    const bool awaited = !watch.shown.empty() && !watch.references.empty() && watch.references.back() == span.start;
    if (writes || !awaited) AnnounceStores();
    const InMachine inMachine;
    const bool isReference = TakeReference(span.start, writes);
    if (!global && !isReference) CheckLocal(core, span, writes);
    if (global && writes) {
        RefuseInVectorFunction(kPointer.name, "uses global memory");
        CheckGlobalAccess(core, isReference ? apis::kElementReference.name : kPointer.name, span.start, bytes, true);
        BeforeGlobalWrite(span);
    } else if (!writes && !isReference) {
        NoteGlobalRead(operand, bytes);
        if (memory == Memory::kSsbuffer) NotePolling();
        Instruction(kPointer).Read(operand, 0, bytes);
    }
    if (!writes) NoteLoad(span);
    WatchPlace(operand, bytes, writes, isReference);
}

void ShowOlderByte(const uint8_t* byte, uint8_t value) {
    uint8_t* const at = const_cast<uint8_t*>(byte);
    auto known =
        std::find_if(watch.shown.begin(), watch.shown.end(), [&](const ShownByte& each) { return each.byte == at; });
    if (known == watch.shown.end()) known = watch.shown.insert(known, {at, value, *at});
    *at = known->shown = value;
}

void NoteReference(const uint8_t* start) {
    if (watch.references.size() == kOpenReferences) watch.references.erase(watch.references.begin());
    watch.references.push_back(start);
}

void SettlePointers() {
    NoteOtherWork();
    EndWatch();
}

void EnterInstruction(const Api& row, Pipe pipe) {
    const bool leavesMemory = &row == &apis::kGetValue || &row == &apis::kElementReference;
    if (pipe != Pipe::kScalar) NoteOtherWork();
    if (depth == 0) leavesMemory ? AnnounceStores() : EndWatch();
    ++depth;
}

void LeaveInstruction() { --depth; }

void RefuseInVectorFunction(const char* api, const char* deed) {
    if (runningThreads != nullptr) {
        Report(rules::kThreadCall, "Pass the thread a pointer from GetPhyAddr(), and use that.",
               "a thread calls %s, which is for the scalar unit", api);
    }
    if (!ThisCore().observed || watch.takeUb == nullptr || RecordAgain(rules::kVectorFunction, CurrentSite())) return;
    Report(rules::kVectorFunction, "Do that before or after the vector function.", "%s %s inside a vector function",
           api, deed);
}

void TakeUbPointers(void (*take)(const void*, size_t, bool)) {
    EndWatch();
    watch.takeUb = take;
}

// A kernel that was stopped has left these as they were.
void StartPointers() {
    depth = 0;
    watch = {};
    EarlierSite::Forget();
    StartOrigins();
}

void FinishPointers() {
    EndWatch();
    FinishOrigins();
}

}  // namespace opsbuild::emu
