// The hardware's flags and barriers between cores.
#include "machine/cross_core.h"

#include <algorithm>
#include <utility>

#include "machine/cube_client.h"
#include "machine/findings.h"
#include "machine/scheduler.h"
#include "machine/sites.h"
#include "opsbuild_emu/spec/apis/state.h"
#include "opsbuild_emu/spec/archs.h"
#include "opsbuild_emu/sync.h"

namespace opsbuild::emu {
namespace {

using namespace cross_core;

// The flags that SyncAll is made of, and those of the first Matmul object.
constexpr uint32_t kVectorBarrierFlags = 1 << 14;
constexpr uint32_t kMixedBarrierFlags = 1 << 11 | 1 << 12 | 1 << 13;
constexpr uint32_t kMatmulFlags = 2;

enum Mode : uint32_t { kAllOfKind, kVectorsOfBlock, kOtherKindInBlock, kModes, kOneVector = 4 };

struct Meeting {
    uint32_t arrived;
    uint64_t number;
};

struct Barriers {
    Meeting meetings[3];  // Of vector cores, of cube cores, and of both.
    uint32_t flags;       // Those that they have used.
    uint32_t kernelsFlags;
};

// What one core has done with one flag.
struct Flag {
    int64_t sets[kModes];
    int64_t waits[kModes];
    Site setAt[kModes];
};

struct Flags {
    Flag of[kMaxCores][kFlags];
};

MeetingCores meetingCores{};

Flag& FlagOf(const CoreState& core, uint32_t id) { return LaunchLocal<Flags>().of[core.index][id]; }
uint32_t CoresPerBlock(const CoreState& core) { return core.ratio.cube + core.ratio.vector; }

// Calls visit(peer) for each core whose sets in this mode the core waits for. Its own sets reach the same cores.
template <typename Visit>
void ForEachPeer(const CoreState& core, uint32_t mode, Visit visit) {
    const LaunchState& launch = CurrentLaunch();
    const uint32_t first = mode == kAllOfKind ? 0 : core.index / CoresPerBlock(core) * CoresPerBlock(core);
    const uint32_t end = mode == kAllOfKind ? launch.coreCount : first + CoresPerBlock(core);
    for (uint32_t index = first; index < end; ++index) {
        const CoreState& peer = *launch.cores[index];
        if ((peer.cube == core.cube) == (mode != kOtherKindInBlock)) visit(peer);
    }
}

// The core's counter, which goes up once all its peers have set the flag. `setter` counts as having set it once more.
int64_t Count(const CoreState& core, uint32_t id, uint32_t mode, const CoreState* setter = nullptr) {
    int64_t sets = INT64_MAX;
    ForEachPeer(core, mode,
                [&](const CoreState& peer) { sets = std::min(sets, FlagOf(peer, id).sets[mode] + (&peer == setter)); });
    return sets != INT64_MAX ? sets - FlagOf(core, id).waits[mode] : 0;
}

// The mode in which a flag has come that this core has not yet waited for, or kModes.
uint32_t ArrivedMode(const CoreState& core, uint32_t id) {
    uint32_t mode = 0;
    while (mode < kModes && Count(core, id, mode) == 0) ++mode;
    return mode;
}

bool SetWouldFit(const CoreState& core, uint32_t id, uint32_t mode) {
    bool fits = true;
    ForEachPeer(core, mode, [&](const CoreState& waiter) {
        if (FlagOf(core, id).sets[mode] - FlagOf(waiter, id).waits[mode] < kMaxCount) return;
        fits = fits && Count(waiter, id, mode, &core) <= kMaxCount;
    });
    return fits;
}

// One counter serves all modes, so a wait cannot tell which of them has raised it.
void RequireOneMode(const CoreState& core, uint32_t id, uint32_t mode) {
    if (mode == kOtherKindInBlock) return;
    const Flag& flag = FlagOf(core, id);
    for (uint32_t other = 0; other < kModes; ++other) {
        const bool open =
            other == kOtherKindInBlock ? Count(core, id, other) > 0 : flag.sets[other] > flag.waits[other];
        if (other == mode || !open) continue;
        Report(rules::kFlagMode, "Wait for it first, or give each mode a flag of its own.",
               "CrossCoreSetFlag sets flag %u in mode %u, while it is still set in mode %u", id, mode, other);
    }
}

void NoteFlagsInUse(const char* api, uint32_t ofBarrier, uint32_t ofKernel) {
    Barriers& barriers = LaunchLocal<Barriers>();
    const uint32_t shared = (ofBarrier & barriers.kernelsFlags) | (ofKernel & barriers.flags);
    barriers.flags |= ofBarrier;
    barriers.kernelsFlags |= ofKernel;
    if (shared == 0) return;
    Report(rules::kFlagReserved, "Keep to flags 0 to 10 in a kernel that calls SyncAll.",
           "%s uses flag %d, which SyncAll and CrossCoreSetFlag both use in this kernel", api, __builtin_ctz(shared));
}

// Call TakeTurn first.
void NoteMeetingOfAll(const CoreState& core) {
    if (core.ratio.inBatchMode || core.blocks == 1) return;
    meetingCores.cube = std::max(meetingCores.cube, core.blocks * core.ratio.cube);
    meetingCores.vector = std::max(meetingCores.vector, core.blocks * core.ratio.vector);
}

void CheckKernelType(const char* api, const CoreState& core, uint32_t mode) {
    if (core.ratio.kind == KernelKind::kUnmixed && CurrentArch().usesFftsPlus) {
        Report(rules::kSyncKernelType,
               core.cube ? "Declare it __mix__(1, 0), or KERNEL_TYPE_MIX_AIC_1_0."
                         : "Declare it __mix__(0, 1), or KERNEL_TYPE_MIX_AIV_1_0.",
               "%s is called in a kernel for %s cores only, for which the hardware's synchronisation is not started",
               api, core.cube ? "cube" : "vector");
    } else if (mode != kAllOfKind && core.ratio.kind != KernelKind::kInferred && CoresPerBlock(core) == 1) {
        Report(rules::kSyncKernelType, "Declare it __mix__(1, 1) or __mix__(1, 2).",
               "%s has mode %u, in a kernel whose blocks have one core", api, mode);
    }
}

// On dav-3510 both calls belong to a pipe, and a core that lacks it skips them.
bool Skips(Pipe pipe) { return CurrentArch().flagsWaitOnOnePipe && !HasPipe(pipe); }

bool IsOfPair(uint32_t mode) { return mode == kOneVector && CurrentArch().flagsWaitOnOnePipe; }

void CheckCall(const Api& api, uint32_t mode, uint32_t id) {
    Validate(api, Argument{"modeId", mode}, Argument{"flagId", id});
}

void ReportLeftSet(const CoreState& waiter, uint32_t id, uint32_t mode) {
    ForEachPeer(waiter, mode, [&](const CoreState& setter) {
        const Flag& flag = FlagOf(setter, id);
        if (flag.sets[mode] == FlagOf(waiter, id).waits[mode] || RecordAgain(rules::kFlagUnpaired, flag.setAt[mode]))
            return;
        Record(rules::kFlagUnpaired, &setter,
               Format("CrossCoreSetFlag sets flag %u more often than %s core %u waits for it", id,
                      waiter.cube ? "cube" : "vector", CoreNumber(waiter)),
               "Give each set a CrossCoreWaitFlag on every core that it reaches, before the kernel ends.",
               flag.setAt[mode]);
    });
}

}  // namespace

MeetingCores TakeMeetingCores() { return std::exchange(meetingCores, {}); }

void RequireRoomInFlag(uint32_t id, const std::function<bool()>& fits) {
    if (fits()) return;
    const bool drained = WaitWhileOthersRun(fits);
    Report(drained ? rules::kFlagCountTiming : rules::kFlagCount,
           "Wait for a flag from the other side at least once in 15 sets, or spread the sets over several flags.",
           "CrossCoreSetFlag %s flag %u past its limit of 15 sets that are not yet waited for",
           drained ? "can, if the other side is slow, take" : "takes", id);
}

void RequireAllBlocksAtOnce(const char* api) {
    const LaunchState& launch = CurrentLaunch();
    if (launch.request.blocks <= launch.physicalBlocks) return;
    Report(rules::kTooManyBlocks, "Launch no more blocks than the chip has cores.",
           "%s waits for ever: the launch has %u blocks, and only %u run at once", api, launch.request.blocks,
           launch.physicalBlocks);
}

static void Meet(bool bothKinds, Pipe awaited, Pipe waiting) {
    const CoreState& core = ThisCore();
    RequireAllBlocksAtOnce("SyncAll");
    if (bothKinds && core.ratio.kind != KernelKind::kInferred && CoresPerBlock(core) == 1) {
        Report(rules::kDeadlock, core.cube ? "Use CrossCoreSetFlag in mode 0." : "Call SyncAll<true>.",
               "SyncAll<false> waits for ever: the kernel has no %s cores", core.cube ? "vector" : "cube");
    }
    CheckKernelType("SyncAll", core, kAllOfKind);
    const uint32_t perBlock = bothKinds ? CoresPerBlock(core) : core.cube ? core.ratio.cube : core.ratio.vector;
    TakeTurn();
    NoteMeetingOfAll(core);
    NoteFlagsInUse("SyncAll", bothKinds ? kMixedBarrierFlags : kVectorBarrierFlags, 0);
    Meeting& meeting = LaunchLocal<Barriers>().meetings[bothKinds ? 2 : core.cube];
    const uint64_t number = meeting.number;
    const SyncToken token{&meeting, number % 2};
    NoteRelease(awaited, token);
    if (++meeting.arrived == core.blocks * perBlock) meeting = {0, meeting.number + 1};
    WaitUntil("SyncAll", [&] { return meeting.number > number; });
    NoteAcquire(waiting, token);
}

void SyncCores(bool bothKinds) { Meet(bothKinds, Pipe::kAll, Pipe::kAll); }
void SyncVectorCores(Pipe awaited, Pipe waiting) { Meet(false, awaited, waiting); }

void SetCrossCoreFlag(uint32_t mode, Pipe pipe, uint32_t id) {
    if (Skips(pipe)) return;
    if (IsOfPair(mode)) return SetPairFlag(pipe, id);
    const CoreState& core = ThisCore();
    const char* api = apis::kCrossCoreSetFlag.name;
    CheckCall(apis::kCrossCoreSetFlag, mode, id);
    id %= kFlags;
    if (pipe == Pipe::kScalar || pipe == Pipe::kAll) {
        Report(rules::kSyncUsage, "Name the pipe whose work the other side waits for, such as PIPE_MTE3.",
               "%s does not take PIPE_%s", api, NameOf(pipe));
    }
    if (mode == kOtherKindInBlock && id < kMatmulFlags && CoreLocal<CubeClient>().enrolled) {
        Report(rules::kFlagReserved, "Leave two flags to each Matmul object, counting from 0.",
               "%s uses flag %u, which Matmul uses in this kernel", api, id);
    }
    if (mode == kAllOfKind) RequireAllBlocksAtOnce(api);
    CheckKernelType(api, core, mode);
    TakeTurn();
    if (mode == kAllOfKind) NoteMeetingOfAll(core);
    NoteFlagsInUse(api, 0, 1U << id);
    RequireOneMode(core, id, mode);
    RequireRoomInFlag(id, [&] { return SetWouldFit(core, id, mode); });
    Flag& flag = FlagOf(core, id);
    if (core.observed) flag.setAt[mode] = CurrentSite();
    NoteRelease(pipe, {&flag.sets[mode], flag.sets[mode]++ % kTokensOfFlag});
}

void WaitCrossCoreFlag(uint32_t id, uint32_t namedMode, Pipe namedPipe) {
    if (Skips(namedPipe)) return;
    if (IsOfPair(namedMode)) return WaitPairFlag(namedPipe, id);
    const CoreState& core = ThisCore();
    const bool namesCount = CurrentArch().flagsWaitOnOnePipe;
    CheckCall(apis::kCrossCoreWaitFlag, namesCount ? namedMode : 0, id);
    id %= kFlags;
    WaitUntil(apis::kCrossCoreWaitFlag.name, [&] { return ArrivedMode(core, id) != kModes; });
    const uint32_t mode = ArrivedMode(core, id);
    const uint64_t number = FlagOf(core, id).waits[mode]++ % kTokensOfFlag;
    ForEachPeer(core, mode, [&](const CoreState& setter) {
        NoteAcquire(namesCount ? namedPipe : Pipe::kScalar, {&FlagOf(setter, id).sets[mode], number});
    });
}

void FinishCrossCoreFlags() {
    if (!ThisCore().observed) return;
    TakeTurn();
    const uint32_t used = LaunchLocal<Barriers>().kernelsFlags;
    const LaunchState& launch = CurrentLaunch();
    const auto isRunning = [](const Core* core) { return core->status != Core::Status::kDone; };
    if (std::count_if(launch.cores, launch.cores + launch.coreCount, isRunning) > 1) return;
    if (CurrentArch().flagsWaitOnOnePipe) FinishPairFlags();
    if (used == 0) return;
    for (uint32_t id = 0; id < kFlags; ++id) {
        for (uint32_t index = 0; index < launch.coreCount && Contains(used, id); ++index) {
            for (uint32_t mode = 0; mode < kModes; ++mode) ReportLeftSet(*launch.cores[index], id, mode);
        }
    }
    LaunchLocal<Flags>() = {};
}

}  // namespace opsbuild::emu
