#include "observers/counts/copies.h"

#include <algorithm>
#include <string_view>
#include <tuple>

#include "machine/heap.h"
#include "opsbuild_emu/buffers.h"
#include "opsbuild_emu/spec/memory_layout.h"

namespace opsbuild::emu {
namespace {

// CANN's tuning guide has copies reach the full bandwidth from this size on.
constexpr uint64_t kSmallCopyBytes = 16 << 10;
// A list may hold any number of tensors, and every access looks at all of those that are followed.
constexpr size_t kFollowedTensors = 16;

const uint8_t* EndOf(const Span& span) { return span.start + span.bytes; }
bool Overlap(const Span& one, const Span& other) { return one.start < EndOf(other) && other.start < EndOf(one); }
bool IsQueued(const BufferSlot* slot) { return slot != nullptr && slot->state != SlotState::kPlain; }

}  // namespace

void Copy::Add(const Access& access, bool writes) {
    const Span& span = access.span;
    if (span.memory != Memory::kGlobal) {
        const uint8_t* start = local.bytes == 0 ? span.start : std::min(local.start, span.start);
        const uint8_t* end = local.bytes == 0 ? EndOf(span) : std::max(EndOf(local), EndOf(span));
        local = {start, static_cast<size_t>(end - start), span.memory};
        slot = access.operand.slot;
    } else if (!bursts.empty() && EndOf(bursts.back()) == span.start) {
        bursts.back().bytes += span.bytes;
    } else {
        loads = !writes;
        bursts.push_back(span);
    }
}

bool IsCopy(const Instruction& instruction) {
    if (instruction.pipe == Pipe::kScalar || instruction.pipe == Pipe::kVector) return false;
    const std::string_view name = instruction.row.name;
    return name.rfind("DataCopy", 0) == 0 || name.rfind("LoadData", 0) == 0 || name == "Fixpipe";
}

void CopyWatch::BeginCore(const Core& core) {
    if (cores_.size() <= core.index) cores_.resize(core.index + 1);
    cores_[core.index] = {};
}

void CopyWatch::NoteQueue(const Core& core, const Queue& queue, Site site) {
    for (uint32_t index = 0; index < queue.slotCount; ++index) {
        cores_[core.index].queues[queue.slots + index] = {site, queue.slotCount};
    }
}

void CopyWatch::NoteBypass(const void* address) {
    const GlobalBuffer allocation = AllocationOf(address);
    if (allocation.start != nullptr) allocations_[allocation.start].bypassesL2 = true;
}

void CopyWatch::NoteAccess(const Core& core, const Instruction& instruction, const Span& span, bool writes) {
    if (span.memory != Memory::kGlobal) {
        for (LastTile& tile : cores_[core.index].tiles) {
            tile.usedSince |= tile.loads != writes && Overlap(tile.local, span);
        }
        return;
    }
    const GlobalBuffer allocation = AllocationOf(span.start);
    if (allocation.start == nullptr) return;
    AllocationUse& use = allocations_[allocation.start];
    if (!writes) {
        if (instruction.pipe != Pipe::kScalar) use.read += span.bytes;
        return;
    }
    use.written = true;
    if (use.read == 0) return;
    for (CoreCopies& each : cores_) each.loaded.Erase(span.start, EndOf(span));
}

void CopyWatch::Count(const Core& core, const Copy& copy, Site site, CopyCounts& counts) {
    if (copy.bursts.empty()) return;
    counts.allocation = AllocationOf(copy.bursts[0].start).start;
    counts.local = copy.local.memory;
    // The device's allocations are aligned, and the emulator's are not.
    const uint32_t alignment = kMemoryLayouts[core.arch].fastCopyAlignment;
    uint64_t bytes = 0;
    for (const Span& burst : copy.bursts) {
        bytes += burst.bytes;
        if (alignment != 0 && burst.bytes >= alignment && counts.allocation != nullptr &&
            (burst.start - counts.allocation) % alignment != 0) {
            counts.unalignedBytes += burst.bytes;
        }
        if (copy.loads) CountReload(cores_[core.index], burst, site, counts);
    }
    ++counts.copies;
    counts.small += bytes < kSmallCopyBytes;
    // Unit flags let the cube unit work on in the one L0C that is being copied out.
    if (copy.local.memory != Memory::kL0c) CountRefill(cores_[core.index], copy, counts);
}

void CopyWatch::CountReload(CoreCopies& core, const Span& burst, Site site, CopyCounts& counts) {
    core.loaded.Update(burst.start, EndOf(burst), [&](const uint8_t* from, const uint8_t* to, Loaded& loaded) {
        if (loaded.site == 0) {
            loaded.site = site;
            return;
        }
        counts.reloadedBytes += to - from;
        counts.reloadedDistinctBytes += loaded.again ? 0 : to - from;
        counts.firstLoad = loaded.site;
        loaded.again = true;
    });
}

// This goes by the tensor and not by the line, because two lines may take turns with a buffer each.
void CopyWatch::CountRefill(CoreCopies& core, const Copy& copy, CopyCounts& counts) {
    const bool queued = IsQueued(copy.slot);
    const LastTile tile{counts.allocation, copy.loads, copy.local, copy.slot, queued ? copy.slot->lease : 0, false};
    const auto last = std::find_if(core.tiles.begin(), core.tiles.end(), [&](const LastTile& each) {
        return each.allocation == tile.allocation && each.loads == tile.loads;
    });
    if (last == core.tiles.end()) {
        if (core.tiles.size() == kFollowedTensors) core.tiles.erase(core.tiles.begin());
        return core.tiles.push_back(tile);
    }
    const bool handedOutAgain = queued && last->slot == tile.slot && last->lease != tile.lease;
    if (handedOutAgain || (last->usedSince && Overlap(last->local, tile.local))) {
        ++counts.refills;
        const auto queue = core.queues.find(copy.slot);
        if (queued && queue != core.queues.end()) std::tie(counts.queue, counts.queueBuffers) = queue->second;
    }
    *last = tile;
}

bool CopyWatch::IsStreamedThroughL2(const uint8_t* allocation) const {
    const auto found = allocations_.find(allocation);
    if (found == allocations_.end()) return false;
    const AllocationUse& use = found->second;
    return use.read <= RoundUp(use.bytes, kBlockBytes) && !use.written && !use.bypassesL2;
}

std::vector<uint64_t> CopyWatch::AllocationBytes() const {
    std::vector<uint64_t> sizes;
    for (const auto& [start, use] : allocations_) sizes.push_back(use.bytes);
    std::sort(sizes.begin(), sizes.end());
    return sizes;
}

GlobalBuffer CopyWatch::AllocationOf(const void* address) {
    auto after = allocations_.upper_bound(static_cast<const uint8_t*>(address));
    if (after != allocations_.begin()) {
        const GlobalBuffer known{const_cast<uint8_t*>((--after)->first), after->second.bytes};
        if (Holds(known, address)) return known;
    }
    const GlobalBuffer found = FindGlobal(address);
    if (found.start != nullptr) allocations_[found.start].bytes = found.bytes;
    return found;
}

}  // namespace opsbuild::emu
