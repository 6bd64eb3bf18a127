// Flags and counters in global memory. They are written behind the observers' backs, since they race by design.
#include "opsbuild_emu/signals.h"

#include <string.h>

#include <algorithm>
#include <map>
#include <vector>

#include "machine/cross_core.h"
#include "machine/global_memory.h"
#include "machine/heap_local.h"
#include "opsbuild_emu/spec/apis/state.h"
#include "opsbuild_emu/sync.h"

namespace opsbuild::emu {
namespace {

constexpr uint32_t kMaxTurnWorkspaces = 16;

struct Turns {
    const void* workspace;
    uint64_t count;
};

struct TurnTable {
    Turns entries[kMaxTurnWorkspaces];

    Turns* Find(const void* workspace) {
        for (Turns& entry : entries) {
            if (entry.workspace == workspace) return &entry;
        }
        return nullptr;
    }

    Turns& Open(const void* workspace) {
        Turns* entry = Find(workspace) != nullptr ? Find(workspace) : Find(nullptr);
        if (entry == nullptr) Unsupported("InitDetermineComputeWorkspace", "with more than 16 workspaces");
        entry->workspace = workspace;
        return *entry;
    }
};

// How many turns this core has had.
uint64_t& OwnTurns(const char* api, const void* workspace) {
    Turns* entry = HeapLocal<TurnTable>().Find(workspace);
    if (entry == nullptr) {
        Report(rules::kSync, "Call InitDetermineComputeWorkspace on every core first.",
               "%s uses a workspace that this core has not initialised", api);
    }
    return entry->count;
}

volatile uint32_t& Word(const Api& api, void* address) {
    Instruction(api).Read({static_cast<uint8_t*>(address), Memory::kGlobal}, 0, sizeof(uint32_t));
    return *static_cast<uint32_t*>(address);
}

// What all these calls begin with. The device's versions pass their counters through `local`.
void Prepare(const Api& api, const Operand& local, size_t bytes) {
    RequireAllBlocksAtOnce(api.name);
    Validate(api, Dst(local));
    Barrier(Pipe::kAll);
    memset(Instruction(api).Write(local, 0, bytes), 0, bytes);
    Barrier(Pipe::kAll);
}

// Both workspaces have a block for each block of the launch, and the local one a count after them.
const void* PrepareTurn(const Api& api, const Operand& workspace, const Operand& local) {
    const size_t bytes = size_t{ThisCore().blocks} * kBlockBytes;
    CheckGlobalAccess(RunningCore(), api.name, workspace.data, bytes, true);
    Prepare(api, local, bytes + sizeof(int32_t));
    return workspace.data;
}

// For each workspace of SyncAll, how often each vector core has arrived.
using Arrivals = std::map<const void*, std::vector<uint64_t>>;

}  // namespace

// The counts are kept here and not in the workspace, which stays zero.
void MeetAt(const Operand& workspace, const Operand& local, int32_t cores) {
    const Api& api = apis::kSyncAll;
    Core& core = RunningCore();
    const int32_t all = core.blocks * core.ratio.vector;
    if (cores < 0 || cores > all) {
        Report(rules::kSync, "Pass at most the number of vector cores that are launched, or 0 for all.",
               "SyncAll waits for ever: it is given %d as its usedCores, and there are %d", cores, all);
    }
    const size_t bytes = size_t{kBlockBytes} * (cores != 0 ? cores : core.blocks);
    CheckGlobalAccess(core, api.name, workspace.data, bytes, true);
    Prepare(api, local, bytes);
    const size_t own = CoreNumber(core);
    if (own * kBlockBytes < bytes && Word(api, workspace.data + own * kBlockBytes) != 0) {
        Report(rules::kSyncWorkspace,
               "Clear it on the host, or clear all of it on every core, before the first SyncAll.",
               "SyncAll is given a workspace that is not zero, so cores can pass before the others arrive");
    }
    TakeTurn();
    std::vector<uint64_t>& arrivals = LaunchLocal<Arrivals>()[workspace.data];
    arrivals.resize(all);
    const SyncToken token{&arrivals, ++arrivals[own]};
    const auto end = arrivals.begin() + (cores != 0 ? cores : all);
    if (arrivals.begin() + own < end) NoteRelease(Pipe::kAll, token);
    WaitUntil(api.name, [&] { return *std::min_element(arrivals.begin(), end) >= token.number; });
    NoteAcquire(Pipe::kAll, token);
}

void TurnFlag(const Api& api, void* flag, const Operand& local, int32_t value) {
    Prepare(api, local, kBlockBytes);
    volatile uint32_t& word = Word(api, flag);
    WaitUntil(api.name, [&] { return word == 1U - value; });
    word = value;
    (value == 1 ? NoteRelease : NoteAcquire)(Pipe::kScalar, {flag, 0});
}

void StartTurns(const Operand& global, const Operand& local) {
    HeapLocal<TurnTable>().Open(PrepareTurn(apis::kInitTurns, global, local));
}

void AwaitTurn(const Operand& global, const Operand& local) {
    const void* workspace = PrepareTurn(apis::kWaitPreBlock, global, local);
    const CoreState& core = ThisCore();
    const uint64_t block = OwnTurns("WaitPreBlock", workspace) * core.blocks + core.block;
    const uint64_t turn = block * core.ratio.vector + core.subBlock;
    TakeTurn();
    const Turns& ended = LaunchLocal<TurnTable>().Open(workspace);
    WaitUntil("WaitPreBlock", [&] { return ended.count >= turn; });
    NoteAcquire(Pipe::kScalar, {workspace, 0});
}

void EndTurn(const Operand& global, const Operand& local) {
    const void* workspace = PrepareTurn(apis::kNotifyNextBlock, global, local);
    ++OwnTurns("NotifyNextBlock", workspace);
    TakeTurn();
    NoteRelease(Pipe::kScalar, {workspace, 0});
    ++LaunchLocal<TurnTable>().Open(workspace).count;
}

void AwaitAndCount(const Api& api, void* awaited, uint32_t target, void* counted) {
    volatile uint32_t& reached = Word(api, awaited);
    volatile uint32_t& counter = Word(api, counted);
    WaitUntil(api.name, [&] { return reached >= target; });
    NoteAcquire(Pipe::kScalar, {awaited, 0});
    // The device counts with a transfer, which follows the core's earlier ones.
    NoteRelease(Pipe::kMte3, {counted, 0});
    counter = counter + 1;
}

}  // namespace opsbuild::emu
