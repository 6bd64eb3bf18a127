// Flags between a cube core and one vector core of its block: mode 4. They are apart from those of the other modes.
#include "machine/cross_core.h"
#include "machine/findings.h"
#include "machine/scheduler.h"
#include "machine/sites.h"
#include "opsbuild_emu/spec/apis/state.h"

namespace opsbuild::emu {
namespace {

using namespace cross_core;

struct Counter {
    int64_t sets;
    int64_t waits;
    Site setAt;
};

struct Counters {
    Counter of[kMaxCores][2][kFlags];  // By the vector core, and by whether the cube core sets it.
};

// The cube core numbers the second vector core's flags from 16.
Counter& CounterOf(const Api& api, uint32_t id, bool sets) {
    const CoreState& core = ThisCore();
    Validate(api, Argument{core.cube ? "flagId in mode 4 on a cube core" : "flagId", id});
    const uint32_t subBlock = core.cube ? id / kFlags % 2 : core.subBlock;
    if (core.ratio.cube == 0 || subBlock >= core.ratio.vector) {
        Report(rules::kSyncKernelType, "Declare it __mix__(1, 2).",
               "%s has mode 4 and flag %u, in a kernel whose blocks lack the core at its other end", api.name, id);
    } else {
        Validate(api, Argument{"number of vector cores in mode 4", core.ratio.vector});
    }
    TakeTurn();
    const uint32_t vector = core.cube ? core.index + 1 + subBlock : core.index;
    return LaunchLocal<Counters>().of[vector][core.cube == sets][id % kFlags];
}

}  // namespace

void SetPairFlag(Pipe pipe, uint32_t id) {
    const Api& api = apis::kCrossCoreSetFlag;
    if (pipe == Pipe::kAll) {
        Report(rules::kSyncUsage, "Name the pipe whose work the other side waits for, such as PIPE_FIX.",
               "%s does not take PIPE_ALL", api.name);
    }
    Counter& counter = CounterOf(api, id, true);
    RequireRoomInFlag(id, [&] { return counter.sets - counter.waits < kMaxCount; });
    if (ThisCore().observed) counter.setAt = CurrentSite();
    NoteRelease(pipe, {&counter, counter.sets++ % kTokensOfFlag});
}

void WaitPairFlag(Pipe pipe, uint32_t id) {
    Counter& counter = CounterOf(apis::kCrossCoreWaitFlag, id, false);
    WaitUntil(apis::kCrossCoreWaitFlag.name, [&] { return counter.sets > counter.waits; });
    NoteAcquire(pipe, {&counter, counter.waits++ % kTokensOfFlag});
}

void FinishPairFlags() {
    const LaunchState& launch = CurrentLaunch();
    for (uint32_t index = 0; index < launch.coreCount; ++index) {
        const CoreState& vector = *launch.cores[index];
        for (uint32_t flag = 0; flag < 2 * kFlags && !vector.cube; ++flag) {
            const bool byCube = flag / kFlags;
            const Counter& counter = LaunchLocal<Counters>().of[index][byCube][flag % kFlags];
            if (counter.sets == counter.waits || RecordAgain(rules::kFlagUnpaired, counter.setAt)) continue;
            Record(rules::kFlagUnpaired, byCube ? launch.cores[index - 1 - vector.subBlock] : &vector,
                   Format("CrossCoreSetFlag sets flag %u in mode 4 more often than the %s core waits for it",
                          flag % kFlags + (byCube ? vector.subBlock * kFlags : 0), byCube ? "vector" : "cube"),
                   "Give each set a CrossCoreWaitFlag before the kernel ends. On a cube core, flags 16 to 31 are "
                   "those of the second vector core.",
                   counter.setAt);
        }
    }
    LaunchLocal<Counters>() = {};
}

}  // namespace opsbuild::emu
