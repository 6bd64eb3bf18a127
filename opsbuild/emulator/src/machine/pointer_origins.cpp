#include "machine/pointer_origins.h"

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>
#include <utility>
#include <vector>

#include "machine/findings.h"
#include "machine/heap.h"
#include "machine/sites.h"
#include "opsbuild_emu/pointers.h"
#include "opsbuild_emu/spec/rules/buffers.h"
#include "opsbuild_emu/spec/rules/memory.h"

namespace opsbuild::emu {
namespace {

constexpr int kUb = static_cast<int>(Memory::kUb);
// An address that is in no buffer, and further than this from those with pointers, is the kernel's own choice.
constexpr int64_t kStrayBytes = 1024;
constexpr const char* kBoundsFix = "Make the buffer larger, or check the index.";

// A buffer that the core has a pointer to.
struct Exposure {
    BufferSlot extent;
    const BufferSlot* slot;  // If a queue hands it out.
    uint32_t lease;          // That of the newest pointer.
    uint64_t takenAt;

    int64_t Start() const { return extent.address; }
    int64_t End() const { return Start() + extent.bytes; }
    bool Holds(int64_t address, int64_t bytes) const { return Start() <= address && address + bytes <= End(); }
    bool IsFreed() const { return slot != nullptr && (slot->state == SlotState::kFree || slot->lease != lease); }
};

// How one line of the kernel moves through UB.
struct Walk {
    const Exposure* in = nullptr;
    int64_t address = 0;
    int64_t stride = 0;  // 0 unless its last two accesses were in one buffer.
    uint64_t exposures = 0;
    uint64_t work = 0;
    uint64_t workBetween = 0;
    std::string overrun;  // Where it left a buffer, while it may still be a loop over whole buffers.
};

struct Origins {
    std::map<std::pair<int64_t, int64_t>, Exposure> exposed;  // By their ends, and then their starts.
    std::map<int64_t, int64_t> placed;                        // The lowest start, by the end.
    std::set<const BufferSlot*> buffers;
    std::unordered_map<Site, Walk> walks;
    uint64_t exposures = 0;
    uint64_t work = 0;
};

std::vector<Origins>& byCore = *new std::vector<Origins>;

Origins& Own() { return byCore[ThisCore().index]; }
int64_t AddressOf(const volatile void* pointer) {
    return reinterpret_cast<uintptr_t>(pointer) - reinterpret_cast<uintptr_t>(ThisCore().base[kUb]);
}

// Of those that hold the bytes, one that is not freed if there is any, and then the one that reaches furthest.
Exposure* Holder(int64_t address, int64_t bytes) {
    auto& exposed = Own().exposed;
    Exposure* best = nullptr;
    for (auto entry = exposed.rbegin(); entry != exposed.rend() && entry->first.first >= address + bytes; ++entry) {
        Exposure& exposure = entry->second;
        if (!exposure.Holds(address, bytes)) continue;
        if (!exposure.IsFreed()) return &exposure;
        if (best == nullptr) best = &exposure;
    }
    return best;
}

// For bytes that none holds: the one that the pointer has most likely left.
Exposure* Nearest(int64_t address, int64_t bytes) {
    Origins& own = Own();
    const bool inAnother = std::any_of(own.buffers.begin(), own.buffers.end(), [&](const BufferSlot* slot) {
        return slot->address <= address && address < slot->address + slot->bytes;
    });
    Exposure* nearest = nullptr;
    int64_t least = inAnother ? INT64_MAX : kStrayBytes;
    for (auto& [bounds, exposure] : own.exposed) {
        const int64_t distance = std::max(exposure.Start() - address, address + bytes - exposure.End());
        if (distance > least) continue;
        least = distance;
        nearest = &exposure;
    }
    return nearest;
}

std::string DescribeStray(const char* verb, int64_t address, const Exposure& origin) {
    const bool before = address < origin.Start();
    return Format("a pointer %s address %lld of UB, outside its buffer, which %s at %lld", verb,
                  static_cast<long long>(address), before ? "starts" : "ends",
                  static_cast<long long>(before ? origin.Start() : origin.End()));
}

void ReportOverrun(Walk& walk, Site site) {
    if (walk.overrun.empty()) return;
    Record(rules::kTensorBounds, runningCore, std::exchange(walk.overrun, {}), kBoundsFix, site);
}

// A line that keeps its stride into a buffer to which no pointer has been taken since has overrun. The exception is a
// loop over several pointers, which goes through the whole of each buffer, or does other work between them.
void Follow(const char* verb, int64_t address, int64_t bytes, const Exposure& holder, Site site) {
    Origins& own = Own();
    Walk& walk = own.walks[site];
    const int64_t stride = address - walk.address;
    const uint64_t workBetween = own.work - walk.work;
    const bool stays = walk.in != nullptr && holder.Holds(walk.address, 1);
    const bool keepsStride = walk.stride != 0 && stride == walk.stride;
    if (!keepsStride) {
        ReportOverrun(walk, site);
    } else if (!stays && !walk.in->Holds(address, bytes) && holder.takenAt <= walk.exposures &&
               workBetween == walk.workBetween) {
        walk.overrun = DescribeStray(verb, address, *walk.in);
    }
    if (!holder.Holds(address + stride, bytes)) walk.overrun.clear();
    walk.stride = stays || keepsStride ? stride : 0;
    walk.in = &holder;
    walk.address = address;
    walk.exposures = own.exposures;
    walk.work = own.work;
    walk.workBetween = workBetween;
}

void CheckHeld(const char* verb, int64_t address, int64_t bytes, const Exposure& holder) {
    const Site site = CurrentSite();
    Follow(verb, address, bytes, holder, site);
    if (!holder.IsFreed()) return;
    const bool idle = holder.slot->state == SlotState::kFree;
    const Rule& rule = idle ? rules::kUseAfterFreeIdle : rules::kUseAfterFree;
    if (RecordAgain(rule, site, holder.slot->site)) return;
    Record(rule, runningCore,
           Format("a pointer %s address %lld of UB, in a tensor that has been freed%s", verb,
                  static_cast<long long>(address), idle ? "" : " and allocated again"),
           "Call FreeTensor after the pointer's last use, and GetPhyAddr after each AllocTensor.", site,
           holder.slot->site);
}

}  // namespace

void StartOrigins() {
    if (byCore.size() < CurrentLaunch().coreCount) byCore.resize(CurrentLaunch().coreCount);
    Own() = {};
}

void FinishOrigins() {
    for (auto& [site, walk] : Own().walks) ReportOverrun(walk, site);
}

void NoteBuffer(const BufferSlot& slot) {
    if (ThisCore().observed && slot.memory == Memory::kUb) Own().buffers.insert(&slot);
}

void ForgetBuffers(const BufferSlot* slots, uint32_t count) {
    if (!ThisCore().observed) return;
    Origins& own = Own();
    own.buffers.erase(own.buffers.lower_bound(slots), own.buffers.lower_bound(slots + count));
    for (auto& [bounds, exposure] : own.exposed) {
        if (own.buffers.count(exposure.slot) == 0) exposure.slot = nullptr;
    }
}

void NotePlacement(Memory memory, uint32_t address, uint32_t bytes) {
    if (memory != Memory::kUb) return;
    int64_t& start = Own().placed.try_emplace(address + bytes, address).first->second;
    start = std::min<int64_t>(start, address);
}

void NoteOtherWork() { ++Own().work; }

void CheckOrigin(const Span& span, bool writes) {
    const char* const verb = writes ? "writes" : "reads";
    const int64_t address = AddressOf(span.start);
    if (const Exposure* holder = Holder(address, span.bytes)) return CheckHeld(verb, address, span.bytes, *holder);
    const Exposure* origin = Nearest(address, span.bytes);
    if (origin == nullptr || RecordAgain(rules::kTensorBounds, CurrentSite())) return;
    Report(rules::kTensorBounds, kBoundsFix, "%s", DescribeStray(verb, address, *origin).c_str());
}

BufferSlot* BufferBehind(const volatile void* pointer) {
    const int64_t address = AddressOf(pointer);
    if (!ThisCore().observed || !Checking() || address < 0 || address >= ThisCore().capacity[kUb]) return nullptr;
    Exposure* origin = Holder(address, 1);
    if (origin != nullptr) {
        CheckHeld("takes an instruction to", address, 1, *origin);
    } else {
        origin = Nearest(address, 1);
    }
    return origin != nullptr ? &origin->extent : nullptr;
}

uint64_t ExposeLocal(const Operand& tensor) {
    const CoreState& core = ThisCore();
    // Only instructions reach the cube's memories, so their addresses are the device's own.
    if (tensor.memory != Memory::kUb && tensor.memory != Memory::kGlobal) {
        return tensor.data - core.base[static_cast<int>(tensor.memory)];
    }
    if (core.observed && tensor.memory == Memory::kUb) {
        Origins& own = Own();
        const int64_t end = tensor.limit != nullptr ? AddressOf(tensor.limit) : core.capacity[kUb];
        const bool isLive = own.buffers.count(tensor.slot) != 0 && tensor.slot->address + tensor.slot->bytes == end;
        const auto placed = tensor.limit != nullptr ? own.placed.find(end) : own.placed.end();
        const int64_t first = isLive ? tensor.slot->address : placed != own.placed.end() ? placed->second : 0;
        const BufferSlot* slot = isLive && tensor.slot->state != SlotState::kPlain ? tensor.slot : nullptr;
        Exposure& exposure = own.exposed[{end, first}];
        exposure = {
            {static_cast<uint32_t>(first), static_cast<uint32_t>(end - first), Memory::kUb, SlotState::kPlain, 0, 0},
            slot,
            exposure.slot == slot ? std::max(exposure.lease, tensor.lease) : tensor.lease,
            ++own.exposures};
    }
    return reinterpret_cast<uint64_t>(tensor.data);
}

}  // namespace opsbuild::emu
