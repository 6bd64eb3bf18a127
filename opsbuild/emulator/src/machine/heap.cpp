#include "machine/heap.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include <map>
#include <set>

#include "machine/device_work.h"
#include "machine/findings.h"
#include "machine/freed_addresses.h"
#include "machine/global_memory.h"
#include "machine/observer.h"
#include "opsbuild_emu/spec/archs.h"

namespace opsbuild::emu {
namespace {

// All that aclrtMalloc promises.
constexpr size_t kAlignment = 64;
constexpr size_t kHugePagesFrom = 4 << 20;

struct Heap {
    std::recursive_mutex lock;
    std::map<const uint8_t*, Allocation> byEnd;  // Of the guards.
    std::set<Allocation*> open;
    size_t liveBytes = 0;
};

// Never destroyed: programs free device memory from their own static destructors.
Heap& TheHeap() {
    static Heap& heap = *new Heap;
    return heap;
}

const uint8_t* EndOf(const GlobalBuffer& buffer) { return buffer.start + buffer.bytes; }

// A page at each end is never opened, so that a runaway loop stops before it reaches a neighbour.
GlobalBuffer MappingOf(const Allocation& allocation) {
    const GlobalBuffer guarded = allocation.WithGuards();
    return {guarded.start - PageBytes(), guarded.bytes + 2 * PageBytes()};
}

}  // namespace

size_t PageBytes() {
    static const size_t bytes = sysconf(_SC_PAGESIZE);
    return bytes;
}

GlobalBuffer PagesOf(const void* start, size_t bytes) {
    const size_t before = reinterpret_cast<uintptr_t>(start) % PageBytes();
    return {static_cast<uint8_t*>(const_cast<void*>(start)) - before, RoundUp(before + bytes, PageBytes())};
}

void Protect(const GlobalBuffer& pages, int protection) {
    if (mprotect(pages.start, pages.bytes, protection) == 0) return;
    ReportHostError("host-resources", "the system has no room for the pages of so many allocations",
                    "Free memory that is no longer needed, or raise vm.max_map_count.");
    _exit(EXIT_FAILURE);
}

std::unique_lock<std::recursive_mutex> LockHeap() { return std::unique_lock(TheHeap().lock); }

Allocation* AllocationNear(const void* address) {
    const auto found = TheHeap().byEnd.upper_bound(static_cast<const uint8_t*>(address));
    return found != TheHeap().byEnd.end() && Holds(found->second.WithGuards(), address) ? &found->second : nullptr;
}

void Open(Allocation& allocation, bool writes) {
    const Allocation::State wanted = writes ? Allocation::State::kWritable : Allocation::State::kReadable;
    if (allocation.state >= wanted) return;
    allocation.state = wanted;
    TheHeap().open.insert(&allocation);
    Protect(allocation.pages, writes ? PROT_READ | PROT_WRITE : PROT_READ);
}

void OpenGuards(Allocation& allocation, const uint8_t* start, size_t bytes) {
    TheHeap().open.insert(&allocation);
    const uint8_t* const first = allocation.pages.start;
    const uint8_t* const last = EndOf(allocation.pages);
    if (start < first) Protect(PagesOf(start, first - start), PROT_READ | PROT_WRITE);
    if (start + bytes > last) Protect(PagesOf(last, start + bytes - last), PROT_READ | PROT_WRITE);
}

void OpenAll() {
    for (auto& entry : TheHeap().byEnd) Open(entry.second, true);
}

void CloseAll() {
    for (Allocation* allocation : TheHeap().open) {
        Protect(allocation->WithGuards(), PROT_NONE);
        if (allocation->isShared) {
            Protect(allocation->pages, PROT_READ | PROT_WRITE);
        } else {
            allocation->state = Allocation::State::kClosed;
        }
    }
    TheHeap().open.clear();
}

void* AllocateGlobal(size_t bytes) { return AllocatePadded(bytes, CurrentChip().arch.allocationPaddingBytes); }

void* AllocatePadded(size_t bytes, size_t padding) {
    const DeviceWork work;
    const auto lock = LockHeap();
    Heap& heap = TheHeap();
    if (bytes > CurrentChip().globalBytes - heap.liveBytes) return nullptr;
    Allocation fresh{};
    fresh.paddedBytes = RoundUp(bytes, kBlockBytes) + padding;
    const size_t span = RoundUp(fresh.paddedBytes, kAlignment);
    fresh.pages.bytes = RoundUp(span, PageBytes());
    void* mapping = mmap(nullptr, kGuardBefore + fresh.pages.bytes + kGuardAfter + 2 * PageBytes(), PROT_NONE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapping == MAP_FAILED) return nullptr;
    fresh.pages.start = static_cast<uint8_t*>(mapping) + PageBytes() + kGuardBefore;
    fresh.buffer = {fresh.pages.start + fresh.pages.bytes - span, bytes};
    if (bytes >= kHugePagesFrom) madvise(fresh.pages.start, fresh.pages.bytes, MADV_HUGEPAGE);
    Allocation& allocation = heap.byEnd[EndOf(fresh.WithGuards())] = fresh;
    heap.liveBytes += bytes;
    if (Checking()) {
        Open(allocation, true);
        for (const GlobalBuffer& margin : {allocation.MarginBefore(), allocation.MarginAfter()}) {
            memset(margin.start, kGarbage, margin.bytes);
        }
    }
    for (Observer* observer : AllObservers()) observer->OnAllocate(allocation.buffer);
    return allocation.buffer.start;
}

bool FreeGlobal(void* start) {
    const DeviceWork work;
    const auto lock = LockHeap();
    Heap& heap = TheHeap();
    Allocation* allocation = AllocationNear(start);
    if (allocation == nullptr || allocation->buffer.start != start) return false;
    for (Observer* observer : AllObservers()) observer->OnFree(allocation->buffer);
    Unmap(MappingOf(*allocation));
    heap.liveBytes -= allocation->buffer.bytes;
    heap.open.erase(allocation);
    heap.byEnd.erase(EndOf(allocation->WithGuards()));
    return true;
}

GlobalBuffer FindGlobal(const void* address) {
    const auto lock = LockHeap();
    const Allocation* allocation = AllocationNear(address);
    if (allocation == nullptr) return {};
    const GlobalBuffer& buffer = allocation->buffer;
    return address == buffer.start || Holds(buffer, address) ? buffer : GlobalBuffer{};
}

GlobalBuffer FindPadded(const void* address) {
    const auto lock = LockHeap();
    const Allocation* allocation = AllocationNear(address);
    return allocation != nullptr ? GlobalBuffer{allocation->buffer.start, allocation->paddedBytes} : GlobalBuffer{};
}

void NameGlobal(const void* address, const char* name) {
    const auto lock = LockHeap();
    if (Allocation* allocation = AllocationNear(address)) allocation->name = name;
}

void MarkLaunchData(const void* address) {
    const auto lock = LockHeap();
    AllocationNear(address)->isLaunchData = true;
}

std::string DescribeGlobal(const GlobalBuffer& buffer) {
    const auto lock = LockHeap();
    const Allocation* allocation = AllocationNear(buffer.start);
    if (allocation == nullptr || allocation->name.empty()) return Format("an allocation of %zu bytes", buffer.bytes);
    return Format("%s (%zu bytes)", allocation->name.c_str(), buffer.bytes);
}

}  // namespace opsbuild::emu
