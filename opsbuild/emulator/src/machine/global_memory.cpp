#include "machine/global_memory.h"

#include <dlfcn.h>
#include <sched.h>
#include <string.h>

#include <mutex>

#include "machine/findings.h"
#include "machine/freed_addresses.h"
#include "machine/heap.h"
#include "machine/host_pointers.h"
#include "machine/interval_map.h"
#include "machine/observer.h"
#include "machine/raw_pointers.h"
#include "machine/scheduler.h"
#include "machine/threads.h"
#include "opsbuild_emu/spec/rules/host.h"
#include "opsbuild_emu/spec/rules/memory.h"

namespace opsbuild::emu {
namespace {

void CheckUnallocated(const char* api, const uint8_t* start, size_t bytes, bool writes) {
    const char* verb = writes ? "writes" : "reads";
    RefuseHostPointer(RunningCore(), api, start, writes);
    Dl_info image;
    if (dladdr(start, &image) != 0) return;  // A __gm__ table in the kernel's own code.
    if (IsHostArgument(start)) Report(rules::kHostPointer, kHostPointerFix, "%s %s the host's memory", api, verb);
    if (IsKeptAddress(start)) Report(rules::kReplayFreed, kReplayFreedFix, "%s %s freed memory", api, verb);
    Report(rules::kGmAddress,
           "Pass memory from aclrtMalloc that is still allocated, call SetGlobalBuffer, and check the offset.",
           "%s %s %zu bytes at %s, which is in no device allocation", api, verb, bytes,
           reinterpret_cast<uintptr_t>(start) < kGuardAfter ? "a null address" : "an address");
}

// The rule that an access in or near the allocation breaks, or null.
const Rule* BoundsRule(const Allocation& allocation, const uint8_t* start, size_t bytes, bool writes) {
    const GlobalBuffer& buffer = allocation.buffer;
    // Allocations are whole blocks, and reading the last one whole is how DataCopy takes a tail.
    if (Holds({buffer.start, writes ? buffer.bytes : RoundUp(buffer.bytes, kBlockBytes)}, start, bytes)) return nullptr;
    if (Holds({buffer.start, allocation.paddedBytes}, start, bytes)) return &rules::kGmBoundsPadding;
    return Holds(allocation.WithGuards(), start, bytes) ? &rules::kGmBounds : &rules::kGmBoundsFar;
}

void ReportOverrun(const Rule& rule, const GlobalBuffer& buffer, const char* api, const uint8_t* start, size_t bytes,
                   bool writes) {
    const ptrdiff_t offset = start - buffer.start;
    Report(rule,
           runningThreads != nullptr
               ? kThreadBoundsFix
               : "Limit the last tile of the last core to what is left, and copy it with DataCopyPad.",
           "%s %s bytes %td to %td of %s", api, writes ? "writes" : "reads", offset,
           offset + static_cast<ptrdiff_t>(bytes) - 1, DescribeGlobal(buffer).c_str());
}

struct Writers {
    std::mutex lock;
    IntervalMap<uint32_t> last;
} writers;

bool OtherCoreIsStoring(const Core& core, const uint8_t* start, const uint8_t* end) {
    const LaunchState& launch = CurrentLaunch();
    for (uint32_t index = 0; index < core.index; ++index) {
        if (launch.cores[index]->storeEnd > start && launch.cores[index]->storeStart < end) return true;
    }
    return false;
}

}  // namespace

void NoteHostWrite(const void* address, size_t bytes) {
    const auto lock = LockHeap();
    for (Observer* observer : AllObservers()) observer->OnHostWrite(static_cast<const uint8_t*>(address), bytes);
}

void NoteHostRead(const void* address, size_t bytes) {
    for (Observer* observer : AllObservers()) observer->OnHostRead(static_cast<const uint8_t*>(address), bytes);
}

bool IsOutput(const GlobalBuffer& buffer) { return DescribeGlobal(buffer).rfind("output ", 0) == 0; }

void CheckGlobalAccess(Core& core, const char* api, const uint8_t* start, size_t bytes, bool writes) {
    auto& recent = core.recent[writes];
    for (const GlobalBuffer& buffer : recent) {
        if (Holds(buffer, start, bytes)) return;
    }
    auto lock = LockHeap();
    Allocation* allocation = AllocationNear(start);
    if (allocation == nullptr) {
        lock.unlock();
        return CheckUnallocated(api, start, bytes, writes);
    }
    Open(*allocation, writes);
    const GlobalBuffer buffer = allocation->buffer;
    const Rule* rule = BoundsRule(*allocation, start, bytes, writes);
    if (rule == nullptr) {
        recent[core.nextRecent[writes]++ % std::size(recent)] = buffer;
        return;
    }
    if (rule->effect != Effect::kStops) OpenGuards(*allocation, start, bytes);
    lock.unlock();  // A report may not return.
    ReportOverrun(*rule, buffer, api, start, bytes, writes);
}

void WriteGlobal(Core& core, uint8_t* to, const void* values, size_t bytes) {
    if (!CoresOverlapInTime()) {
        memmove(to, values, bytes);
        return;
    }
    std::unique_lock<std::mutex> guard(writers.lock);
    while (OtherCoreIsStoring(core, to, to + bytes)) sched_yield();
    bool overtaken = false;
    writers.last.ForEach(to, to + bytes, [&](auto, auto, uint32_t writer) { overtaken |= writer > core.index; });
    writers.last.Update(to, to + bytes, [&](const uint8_t* start, const uint8_t* end, uint32_t& writer) {
        if (writer > core.index) return;
        writer = core.index;
        if (overtaken) memmove(to + (start - to), static_cast<const uint8_t*>(values) + (start - to), end - start);
    });
    if (overtaken) return;
    core.storeStart = to;
    core.storeEnd = to + bytes;
    guard.unlock();
    memmove(to, values, bytes);
    core.storeEnd = nullptr;
}

void ForgetGlobalWriters() { writers.last.Clear(); }

}  // namespace opsbuild::emu
