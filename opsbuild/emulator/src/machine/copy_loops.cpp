#include "machine/copy_loops.h"

#include <algorithm>

#include "machine/findings.h"
#include "machine/heap_local.h"
#include "machine/sites.h"
#include "opsbuild_emu/c_calls.h"
#include "opsbuild_emu/spec/apis/copies.h"
#include "opsbuild_emu/spec/rules/extended.h"
#include "opsbuild_emu/spec/rules/sync.h"

namespace opsbuild::emu {
namespace {

// Past this many pieces, a copy runs off UB or repeats itself, and listing them would take too long.
constexpr size_t kMostPieces = 1 << 20;

enum Route { kOutOfUb, kIntoUb, kIntoL1, kRoutes };

struct LoopRegisters {
    CopyLoops loops[kRoutes];
    Site setAt[kRoutes];
};

bool RunsOnce(const CopyLoops& loops) { return loops.inner.count == 1 && loops.outer.count == 1; }

void Keep(Route route, const CopyLoops& loops) {
    HeapLocal<LoopRegisters>().loops[route] = loops;
    if (ThisCore().observed && !RunsOnce(loops)) HeapLocal<LoopRegisters>().setAt[route] = CurrentSite();
}

}  // namespace

bool AreNested(const std::vector<Loop>& loops, int64_t length) {
    for (const Loop& loop : loops) {
        if (loop.count > 1 && loop.stride < length) return false;
        length += (loop.count - 1) * loop.stride;
    }
    return true;
}

bool WriteTwice(std::vector<Loop> loops, int64_t length) {
    std::sort(loops.begin(), loops.end(), [](const Loop& x, const Loop& y) { return x.stride < y.stride; });
    if (AreNested(loops, length)) return false;
    std::vector<int64_t> starts{0};
    for (const Loop& loop : loops) {
        const size_t body = starts.size();
        if (body * loop.count > kMostPieces) return true;
        for (size_t at = body; at < body * loop.count; ++at) starts.push_back(starts[at - body] + loop.stride);
    }
    std::sort(starts.begin(), starts.end());
    const auto touch = [length](int64_t first, int64_t next) { return next - first < length; };
    return std::adjacent_find(starts.begin(), starts.end(), touch) != starts.end();
}

void SetCopyLoops(bool loads, const CopyLoops& loops) {
    for (const CopyLoop& loop : {loops.inner, loops.outer}) {
        Validate(apis::kSetLoopModePara, Argument{"loop size", loop.count});
        if (loop.count <= 1) continue;
        const int64_t local = loads ? loop.destinationStride : loop.sourceStride;
        Validate(apis::kSetLoopModePara, Argument{"stride in UB", local},
                 Argument{"stride in GM", loads ? loop.sourceStride : loop.destinationStride});
        if (local % kBlockBytes == 0) continue;
        Report(rules::kCopyRange, "Give strides in bytes, and round those in UB up to a multiple of 32.",
               "SetLoopModePara is given a stride of %lld bytes in UB", static_cast<long long>(local));
    }
    Keep(loads ? kIntoUb : kOutOfUb, loops);
}

void SetCopyLoopsIntoL1(const CopyLoops& loops) {
    if (!ThisCore().cube) return;
    for (const CopyLoop& loop : {loops.inner, loops.outer}) {
        Validate(apis::kSetLoopModePara, Argument{"loop size", loop.count});
        if (loop.count <= 1 || loop.destinationStride % kBlockBytes == 0) continue;
        Report(rules::kCopyRange, "Give strides in bytes, and round those in L1 up to a multiple of 32.",
               "%s leaves a loop with a stride of %lld bytes in L1", RunningCFunction(),
               static_cast<long long>(loop.destinationStride));
    }
    Keep(kIntoL1, loops);
}

CopyLoops LoopsAround(const char* api, Memory from, Memory to, Loop bursts, int64_t length) {
    const bool loads = from == Memory::kGlobal && (to == Memory::kUb || to == Memory::kL1);
    if (!loads && (from != Memory::kUb || to != Memory::kGlobal)) return {};
    const CopyLoops loops = HeapLocal<LoopRegisters>().loops[!loads ? kOutOfUb : to == Memory::kUb ? kIntoUb : kIntoL1];
    const bool combines = !loads && ThisCore().registers.atomic != Atomic::kNone;
    if (RunsOnce(loops) || !ThisCore().observed || combines || loops.inner.count * loops.outer.count == 0) return loops;
    std::vector<Loop> nest{bursts};
    for (const CopyLoop& loop : {loops.inner, loops.outer}) {
        if (loop.sourceStride != 0 || loop.destinationStride != 0) nest.push_back({loop.count, loop.destinationStride});
    }
    if (WriteTwice(nest, length)) {
        Report(rules::kCopyOverlaps, "Widen the loops' strides, or call ResetLoopModePara before this copy.",
               "in loop mode, %s writes some bytes more than once", api);
    }
    return loops;
}

void RefuseCopyLoops(const Api& api, Memory from, Memory to) {
    if (RunsOnce(LoopsAround(api.name, from, to, {1, 0}, 0))) return;
    Unsupported(api.name,
                Format("%s, in loop mode", api.form != nullptr ? api.form : "that changes the layout").c_str());
}

void FinishCopyLoops() {
    const LoopRegisters& registers = HeapLocal<LoopRegisters>();
    for (const Route route : {kOutOfUb, kIntoUb, kIntoL1}) {
        if (RunsOnce(registers.loops[route])) continue;
        Record(rules::kModeLeftOn, runningCore, "the kernel ends in loop mode, which the core keeps for the next",
               route == kIntoL1 ? "Call asc_set_gm2l1_loop_size(1, 1) after the last copy."
                                : "Call ResetLoopModePara after the last copy.",
               registers.setAt[route]);
    }
}

}  // namespace opsbuild::emu
