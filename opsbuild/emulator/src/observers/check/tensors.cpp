// Accesses outside a local tensor's buffer, and to a buffer that has been freed.
#include <algorithm>
#include <set>
#include <string_view>

#include "machine/interval_map.h"
#include "machine/observer.h"
#include "machine/sites.h"
#include "observers/check/places.h"
#include "opsbuild_emu/buffers.h"
#include "opsbuild_emu/spec/apis/mixing.h"
#include "opsbuild_emu/spec/rules/buffers.h"
#include "opsbuild_emu/spec/rules/cube.h"
#include "opsbuild_emu/spec/rules/memory.h"
#include "opsbuild_emu/vector.h"

namespace opsbuild::emu {
namespace {

// The cube moves whole fractals, so kernels that work often size a tensor in L0 a little too small.
struct TensorsInL0 {
    std::set<std::pair<const uint8_t*, const uint8_t*>> extents;

    static bool Covers(Memory memory) {
        return memory == Memory::kL0a || memory == Memory::kL0b || memory == Memory::kL0c;
    }
    // One that holds the tensor's own start is another view of it.
    bool HasNeighbour(const Operand& tensor, const uint8_t* end) const {
        for (const auto& [from, to] : extents) {
            if (from > tensor.data && from < end && to > tensor.limit) return true;
        }
        return false;
    }
};

constexpr const char* kBoundsFix = "Make the buffer larger, or reduce the count, the repeats or the offset.";

// No mask cuts these instructions' last repeat short, so kernels that work often let its end pass the buffer's. That
// changes no result unless the bytes are read before they are written again.
class SpilledRepeats {
public:
    static bool Covers(const Instruction& instruction, const Access& access) {
        const std::string_view api = instruction.row.name;
        const Operand& tensor = access.operand;
        return (api == apis::kBrcb.name || api == apis::kGatherMask.name) && access.kind == Access::Kind::kWrite &&
               tensor.data < tensor.limit && access.span.start + access.span.bytes < tensor.limit + kRepeatBytes;
    }

    void Add(const Instruction& instruction, const Access& access) {
        const Span& span = access.span;
        spills_.Assign(std::max<const uint8_t*>(span.start, access.operand.limit), span.start + span.bytes,
                       {instruction.api, CurrentSite()});
    }

    void Follow(Core& core, const Instruction& instruction, const Access& access) {
        const uint8_t* const end = access.span.start + access.span.bytes;
        if (access.kind == Access::Kind::kWrite) return spills_.Erase(access.span.start, end);
        spills_.ForEach(access.span.start, end, [&](const uint8_t*, const uint8_t*, const Spill& spill) {
            const Site site = CurrentSite();
            if (RecordAgain(rules::kTensorBounds, spill.site, site)) return;
            Record(rules::kTensorBounds, &core,
                   Format("%s writes past the end of its buffer, into the %s that %s then reads", spill.api,
                          DescribePlace(&core, access.span).c_str(), instruction.api),
                   kBoundsFix, spill.site, site);
        });
    }

private:
    struct Spill {
        const char* api;
        Site site;
        bool operator==(const Spill& other) const { return api == other.api && site == other.site; }
    };
    IntervalMap<Spill> spills_;
};

class Tensors final : public Observer {
public:
    bool BeginLaunch(const LaunchState&) override { return Checking(); }

    void OnReserve(Core& core, Memory memory, uint32_t address, uint32_t bytes) override {
        if (!TensorsInL0::Covers(memory)) return;
        const uint8_t* start = core.base[static_cast<int>(memory)] + address;
        CoreLocal<TensorsInL0>().extents.emplace(start, start + bytes);
    }

    void OnAccess(Core& core, const Instruction& instruction, const Access& access) override {
        const Operand& tensor = access.operand;
        const Span& span = access.span;
        if (span.memory == Memory::kUb) CoreLocal<SpilledRepeats>().Follow(core, instruction, access);
        if (tensor.limit == nullptr) return;
        const char* verb = access.kind == Access::Kind::kWrite ? "writes" : "reads";
        const uint8_t* base = core.base[static_cast<int>(span.memory)];
        const bool before = tensor.slot != nullptr && span.start < base + tensor.slot->address;
        if (before || span.start + span.bytes > tensor.limit) {
            const bool idle = !before && TensorsInL0::Covers(span.memory) && tensor.data < tensor.limit &&
                              !CoreLocal<TensorsInL0>().HasNeighbour(tensor, span.start + span.bytes);
            const bool spills = !before && SpilledRepeats::Covers(instruction, access);
            if (spills) CoreLocal<SpilledRepeats>().Add(instruction, access);
            const Rule& rule = idle     ? rules::kTensorBoundsIdle
                               : spills ? rules::kTensorBoundsLastRepeat
                                        : rules::kTensorBounds;
            if (RecordAgain(rule, CurrentSite())) return;
            const std::string buffer =
                tensor.slot != nullptr ? Format("buffer of %u bytes", tensor.slot->bytes) : "tensor";
            Report(rule, kBoundsFix, "%s %s %s, outside its %s, which ends at %td", instruction.api, verb,
                   DescribePlace(&core, span).c_str(), buffer.c_str(), tensor.limit - base);
        } else if (tensor.slot != nullptr && IsFreed(tensor)) {
            // While the buffer is idle the bytes are still the tensor's. If its next holder comes too soon, that is a
            // race.
            const bool idle = tensor.slot->state == SlotState::kFree;
            const Rule& rule = idle ? rules::kUseAfterFreeIdle : rules::kUseAfterFree;
            const Site site = CurrentSite();
            if (RecordAgain(rule, site, tensor.slot->site)) return;
            Record(rule, &core,
                   Format("%s %s %s, in a tensor that has been freed%s", instruction.api, verb,
                          DescribePlace(&core, span).c_str(), idle ? "" : " and allocated again"),
                   "Call FreeTensor after the tensor's last use.", site, tensor.slot->site);
        }
    }

private:
    static bool IsFreed(const Operand& tensor) {
        const BufferSlot& slot = *tensor.slot;
        return slot.state == SlotState::kFree || (slot.state != SlotState::kPlain && slot.lease != tensor.lease);
    }
} tensors;

const bool listening = AddObserver(tensors);

}  // namespace
}  // namespace opsbuild::emu
