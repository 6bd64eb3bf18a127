#include "machine/ub_plan.h"

#include <sys/mman.h>

#include <algorithm>
#include <utility>

#include "machine/findings.h"
#include "machine/heap.h"
#include "machine/observer.h"
#include "machine/pointer_origins.h"
#include "machine/unwritten.h"
#include "opsbuild_emu/pointers.h"
#include "opsbuild_emu/spec/archs.h"
#include "opsbuild_emu/spec/rules/arguments.h"
#include "opsbuild_emu/spec/rules/buffers.h"
#include "opsbuild_emu/spec/rules/memory.h"
#include "opsbuild_emu/sync.h"
#include "opsbuild_emu/ub_arrays.h"

namespace opsbuild::emu {
namespace {

constexpr int kUb = static_cast<int>(Memory::kUb);
// Between arrays, while there is room, so that an index past one does not land in the next.
constexpr uint32_t kGapBytes = 256;
constexpr uint32_t kRoomForGaps = 32 << 10;

thread_local std::optional<uint64_t> nextDynamicBytes;
std::optional<uint64_t> dynamicBytes;

struct LastPlacement {
    std::optional<uint64_t> address;
    uint64_t endBefore = 0;
};

uint64_t LowestArray(const UbPlan& plan) {
    const uint32_t spare = RunningCore().ownsSpareUb ? 0 : CurrentArch().spareUbBytes;
    return plan.arrays.empty() ? ThisCore().capacity[kUb] - spare : plan.arrays.back().address;
}

uint64_t DynamicEnd(const UbPlan& plan) {
    return std::max(plan.buffersEnd, plan.hasDynamicArray ? dynamicBytes.value_or(0) : 0);
}

[[noreturn]] void ReportFull(const char* what, uint64_t bytes) {
    Report(rules::kLocalCapacity, "Use smaller arrays, tiles or fewer buffers.",
           "with %s, the kernel needs %llu bytes of UB, and has %llu", what, static_cast<unsigned long long>(bytes),
           static_cast<unsigned long long>(LowestArray({})));
    __builtin_unreachable();
}

// A device has the arrays from address 0, so there they may share bytes that are apart here.
void RequireOneWay(const UbPlan& plan) {
    if (plan.arrays.empty() || !plan.lowestOffset) return;
    Report(*plan.lowestOffset < plan.staticBytes ? rules::kArgumentValue : rules::kBufferUsage,
           "Take all of UB from arrays, or all of it by offsets.",
           "asc_get_phy_buf_addr gives address %llu, and the kernel's __ubuf__ arrays take the first %llu bytes of UB",
           static_cast<unsigned long long>(*plan.lowestOffset), static_cast<unsigned long long>(plan.staticBytes));
}

uint8_t* Expose(uint32_t address, uint32_t bytes) {
    Core& core = RunningCore();
    uint8_t* const start = core.base[kUb] + address;
    if (!core.observed) return start;
    NotePlacement(Memory::kUb, address, bytes);
    ExposeLocal({start, Memory::kUb, start + bytes});
    for (Observer* observer : Listeners()) observer->OnReserve(core, Memory::kUb, address, bytes);
    return start;
}

}  // namespace

const UbPlan& CurrentUbPlan() { return CoreLocal<UbPlan>(); }
std::optional<uint64_t> DynamicUbBytes() { return dynamicBytes; }
void NoteDynamicUb(uint64_t bytes) { nextDynamicBytes = bytes; }
std::optional<uint64_t>& NextDynamicUb() { return nextDynamicBytes; }
void TakeDynamicUb() { dynamicBytes = std::exchange(nextDynamicBytes, std::nullopt); }

void ReleaseReservedUb(uint32_t bytes, bool ofApis) {
    Core& core = RunningCore();
    const uint32_t usual = CurrentArch().ubBytes;
    core.ownsSpareUb = ofApis;
    if (std::exchange(core.capacity[kUb], usual + bytes) == usual + bytes) return;
    // A cube core starts first, and may write to its vector cores' UB before they have started.
    for (uint32_t place = core.cube; place < (core.cube ? 1 + core.ratio.vector : 1); ++place) {
        uint8_t* const ub = CurrentLaunch().cores[core.index + place]->ownUb;
        mprotect(ub, usual + bytes, PROT_READ | PROT_WRITE);
        if (core.cube || core.ratio.cube == 0) StartUnwritten(ub + usual, bytes);
    }
}

void NoteUbBuffers(uint64_t end) {
    UbPlan& plan = CoreLocal<UbPlan>();
    plan.buffersEnd = std::max(plan.buffersEnd, end);
    if (!plan.arrays.empty() && end > LowestArray(plan)) ReportFull("its __ubuf__ arrays", end + plan.staticBytes);
}

void NoteUbPlacement(std::optional<uint64_t> address) {
    CoreLocal<LastPlacement>() = {address, CurrentUbPlan().buffersEnd};
}

OPSBUILD_EMU_API void ShortenPlaced(uint64_t address, uint64_t bytes) {
    const LastPlacement last = std::exchange(CoreLocal<LastPlacement>(), {});
    UbPlan& plan = CoreLocal<UbPlan>();
    if (last.address == address) plan.buffersEnd = std::min(plan.buffersEnd, std::max(last.endBefore, address + bytes));
}

uint64_t UbInUseUpTo(uint64_t end) {
    const UbPlan& plan = CurrentUbPlan();
    return plan.staticBytes + (plan.arrays.empty() || end <= LowestArray(plan) ? end : DynamicEnd(plan));
}

void* StaticUbArray(const void* key, const char* name, size_t bytes, size_t alignment) {
    UbPlan& plan = CoreLocal<UbPlan>();
    for (const UbPlan::Array& array : plan.arrays) {
        if (array.key == key) return ThisCore().base[kUb] + array.address;
    }
    alignment = std::max<size_t>(alignment, kBlockBytes);
    const uint64_t top = LowestArray(plan), needed = RoundUp(bytes, alignment) + top % alignment;
    plan.staticBytes += RoundUp(bytes, kBlockBytes);
    if (DynamicEnd(plan) + needed > top) ReportFull(name, DynamicEnd(plan) + plan.staticBytes);
    const uint64_t gap = DynamicEnd(plan) + needed + kRoomForGaps <= top ? RoundUp(kGapBytes, alignment) : 0;
    plan.arrays.push_back({key, static_cast<uint32_t>(top - needed - gap), static_cast<uint32_t>(bytes)});
    RequireOneWay(plan);
    return Expose(plan.arrays.back().address, bytes);
}

void* UbAtOffset(uint64_t offset) {
    UbPlan& plan = CoreLocal<UbPlan>();
    plan.lowestOffset = std::min(plan.lowestOffset.value_or(offset), offset);
    RequireOneWay(plan);
    return ThisCore().base[kUb] + offset;
}

void* DynamicUbArray() {
    UbPlan& plan = CoreLocal<UbPlan>();
    if (std::exchange(plan.hasDynamicArray, true)) return ThisCore().base[kUb];
    if (DynamicEnd(plan) > LowestArray(plan)) ReportFull("its dynamic UB", DynamicEnd(plan) + plan.staticBytes);
    return dynamicBytes ? Expose(0, *dynamicBytes) : ThisCore().base[kUb];
}

void RenewUbArrays() {
    const UbPlan& plan = CurrentUbPlan();
    for (const UbPlan::Array& array : plan.arrays) StartUnwritten(ThisCore().base[kUb] + array.address, array.bytes);
    if (plan.hasDynamicArray) StartUnwritten(ThisCore().base[kUb], DynamicEnd(plan));
}

}  // namespace opsbuild::emu
