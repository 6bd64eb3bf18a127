#include "machine/raw_pointers.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "machine/device_work.h"
#include "machine/embedding.h"
#include "machine/findings.h"
#include "machine/global_memory.h"
#include "machine/heap.h"
#include "machine/pinned_memory.h"
#include "machine/sites.h"
#include "opsbuild_emu/program.h"
#include "opsbuild_emu/spec/rules/host.h"
#include "opsbuild_emu/spec/rules/memory.h"

namespace opsbuild::emu {
namespace {

// Closed pages, which stand for all of the host's memory in a kernel's arguments.
constexpr size_t kHostWindowBytes = 256 << 20;
constexpr size_t kKeptOffsets = 1 << 20;
std::atomic<uint8_t*> hostWindow{nullptr};

bool IsMapped(const void* address) {
    unsigned char resident;
    return mincore(PagesOf(address, 1).start, 1, &resident) == 0;
}

void RecordOverrun(const Culprit& culprit, const Allocation& allocation, const uint8_t* address, Site site) {
    Record(rules::kGmBounds, culprit,
           Format("a pointer reaches byte %td of %s", address - allocation.buffer.start,
                  DescribeGlobal(allocation.buffer).c_str()),
           "Check the index against the number of elements.", site);
}

}  // namespace

bool AdmitKernelAccess(Core& core, const uint8_t* address, Site site) {
    const auto lock = LockHeap();
    Allocation* allocation = AllocationNear(address);
    if (allocation == nullptr) return false;
    if (Holds(allocation->pages, address)) {
        // A write to closed memory comes twice: the first time, it is taken for a read.
        Open(*allocation, allocation->state != Allocation::State::kClosed);
    } else {
        RecordOverrun(CulpritOf(&core), *allocation, address, site);
        OpenGuards(*allocation, address, 1);
    }
    return true;
}

bool AdmitHostAccess(const uint8_t* address, uintptr_t instruction) {
    if (!InDeviceWork()) {
        RefuseDeviceMemory("host code", address, instruction);
        return AdmitPinnedAccess(address, instruction);
    }
    const auto lock = LockHeap();
    Allocation* allocation = AllocationNear(address);
    if (allocation == nullptr) return AdmitPinnedAccess(address, instruction);
    if (Holds(allocation->pages, address)) {
        Open(*allocation, true);
    } else {  // An AI CPU kernel.
        RecordOverrun({"", "", 0}, *allocation, address, HostSite(instruction));
        PrintFindings();
        OpenGuards(*allocation, address, 1);
    }
    return true;
}

void CloseGuards() {
    const auto lock = LockHeap();
    CloseAll();
    if (IsDebugged()) OpenAll();
}

void RefuseDeviceMemory(const char* user, const void* address, uintptr_t instruction) {
    const GlobalBuffer padded = FindPadded(address);
    if (padded.start == nullptr) return;
    const std::string message =
        Format("%s uses byte %td of %s, which is in the device's memory", user,
               static_cast<const uint8_t*>(address) - padded.start, DescribeGlobal(FindGlobal(padded.start)).c_str());
    ReportHostMistake(rules::kHostAccess, message,
                      "Copy it with aclrtMemcpy. A tiling or shape function can read only an input that is given on "
                      "the host, as those with ValueDepend in the OpDef are.",
                      instruction);
    AbandonCallAtOnce();
}

bool IsHostMemory(const void* address) {
    return address != nullptr && FindPadded(address).start == nullptr && IsMapped(address);
}

void* AsKernelSeesIt(const volatile void* argument) {
    void* const address = const_cast<void*>(argument);
    if (!IsHostMemory(address)) return address;
    static void* const window =
        mmap(nullptr, kHostWindowBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (window == MAP_FAILED) return nullptr;
    hostWindow = static_cast<uint8_t*>(window);
    return hostWindow + kHostWindowBytes / 2 + reinterpret_cast<uintptr_t>(address) % kKeptOffsets;
}

bool IsHostArgument(const void* address) {
    return hostWindow != nullptr && Holds({hostWindow, kHostWindowBytes}, address);
}

}  // namespace opsbuild::emu
