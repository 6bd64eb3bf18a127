// Which allocation, array or buffer a thread's access lies in.
#include <string.h>

#include <algorithm>
#include <utility>

#include "machine/global_memory.h"
#include "machine/heap.h"
#include "machine/host_pointers.h"
#include "machine/sites.h"
#include "machine/ub_plan.h"
#include "opsbuild_emu/buffers.h"
#include "opsbuild_emu/pointers.h"
#include "opsbuild_emu/spec/rules/memory.h"
#include "opsbuild_emu/spec/rules/simt.h"
#include "units/simt/uses.h"

namespace opsbuild::emu::simt {
namespace {

constexpr const char* kThread = "a thread";
constexpr const char* kBoundsFix = "Make the array larger, or check the index.";

}  // namespace

// Checks the bounds. False if the bytes are none to keep track of.
bool Uses::Locate(Spot& spot, const uint8_t* address, size_t bytes) {
    const bool inUb = Holds({core_->base[kUb], kWindowBytes}, address);
    const bool isKnown = spot.extent.Holds(address, bytes);
    if (inUb) {
        const bool isInside = isKnown || LocateLocal(spot, address, bytes);
        spot.stride = address - std::exchange(spot.previous, address);
        return isInside;
    }
    if (isKnown) return !spot.isIgnored;
    spot.extent = {};
    spot.memory = Memory::kGlobal;
    spot.isIgnored = FindPadded(address).start == nullptr;
    if (spot.isIgnored) {
        RefuseHostPointer(*core_, kThread, address, spot.writes);
        spot.extent = {PageStart(address), PageStart(address) + Page::kBytes};
        return false;
    }
    CheckGlobalAccess(*core_, kThread, address, bytes, spot.writes);
    const GlobalBuffer buffer = FindGlobal(FindPadded(address).start);
    if (Holds(buffer, address, bytes)) {
        spot.extent = {buffer.start, buffer.start + buffer.bytes};
        return true;
    }
    // Reading the padding is harmless in itself, but a device may have anything there.
    const GlobalBuffer padded{buffer.start, std::max(FindPadded(address).bytes, RoundUp(buffer.bytes, kBlockBytes))};
    if (!spot.writes && Checking() && Holds(padded, address, bytes)) {
        const std::string text = Format("%s reads bytes %td to %td of %s", instruction_->api, address - buffer.start,
                                        address + bytes - 1 - buffer.start, DescribeGlobal(buffer).c_str());
        Hold({address, bytes, Memory::kGlobal}, NewTaint(rules::kGmBounds, text, kThreadBoundsFix, 0));
    }
    return false;
}

bool Uses::LocateLocal(Spot& spot, const uint8_t* address, size_t bytes) {
    const uint8_t* const base = core_->base[kUb];
    const char* const verb = spot.writes ? "writes" : "reads";
    if (!Holds({core_->base[kUb], core_->capacity[kUb]}, address, bytes)) {
        Report(rules::kLocalCapacity, kBoundsFix, "a thread %s address %td of UB, which has %u bytes", verb,
               address - base, core_->capacity[kUb]);
    }
    const Range left = spot.extent;
    const bool walksOut = spot.memory == Memory::kUb && left.Holds(spot.previous, 1) &&
                          left.Holds(spot.previous - spot.stride, 1) && address - spot.previous == spot.stride;
    const BufferSlot* const slot = BufferBehind(address);
    const bool isInGrid = shared.blocks[block_].number != kNoBlock;
    Range buffer{base, base + core_->capacity[kUb]};
    if (slot != nullptr) buffer = {base + slot->address, base + slot->address + slot->bytes};
    if (walksOut && !(left.start == buffer.start && slot != nullptr)) buffer = left;
    if (slot == nullptr && isInGrid && Checking()) {
        Report(rules::kTensorBounds, kBoundsFix, "a thread %s address %td of UB, which is in no array", verb,
               address - base);
        return false;
    }
    if (!buffer.Holds(address, bytes)) {
        Report(rules::kTensorBounds, kBoundsFix, "a thread %s bytes %td to %td of an array of %td bytes in UB", verb,
               address - buffer.start, address + bytes - 1 - buffer.start, buffer.end - buffer.start);
        return false;
    }
    const UbPlan& plan = CurrentUbPlan();
    // The cache takes what the launch has not asked for.
    const int64_t room = core_->capacity[kUb] - plan.staticBytes;
    const int64_t unclaimed = room - static_cast<int64_t>(DynamicUbBytes().value_or(room));
    const uint8_t* const cache = base + room - std::clamp<int64_t>(unclaimed, kLeastCacheBytes, kMostCacheBytes);
    if (address < base + plan.buffersEnd && address + bytes > cache) {
        Report(rules::kThreadCacheUsed, kCacheFix,
               "a thread %s address %td of UB, which a device takes for the threads' cache", verb, address - base);
    } else if (address < base + plan.buffersEnd) {
        buffer.end = std::min(buffer.end, cache);
    }
    spot.extent = buffer;
    spot.memory = Memory::kUb;
    spot.isIgnored = false;
    return true;
}

}  // namespace opsbuild::emu::simt
