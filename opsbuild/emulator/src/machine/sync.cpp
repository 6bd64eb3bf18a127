// Flags and barriers between the pipes of a core.
#include "opsbuild_emu/sync.h"

#include <memory>
#include <utility>

#include "machine/copy_loops.h"
#include "machine/cross_core.h"
#include "machine/event_ids.h"
#include "machine/findings.h"
#include "machine/modes.h"
#include "machine/observer.h"
#include "machine/pointer_accesses.h"
#include "machine/queue_order.h"
#include "machine/sites.h"
#include "opsbuild_emu/spec/archs.h"
#include "opsbuild_emu/spec/rules/buffers.h"
#include "opsbuild_emu/spec/rules/sync.h"

namespace opsbuild::emu {
namespace {

constexpr int kEventIds = 8;
constexpr int kMatmulEventIds = 3;

// Instructions run in program order here, so an event is a count of its sets less its waits.
struct Event {
    int32_t balance;
    uint64_t work, instructions;  // Of the pipe that set it, at the time.
    Site site;
    bool isPreset;   // By the TPipe, which the balance leaves out.
    bool hasSecond;  // Of its two sets, the first wait has only taken the earlier.
};

// A set of a flag that is still set. It is a fault unless the next thing is the wait.
struct SecondSet {
    const Event* event;
    Pipe from, to;
    int32_t id;
    Site site;
};

// How far two pipes had come when one last waited for all the work of the other.
struct CatchUp {
    uint64_t ownInstructions;
    uint64_t othersWork;
};

struct Events {
    Event flags[kPipes][kPipes][kEventIds];
    uint64_t taken[kPipes][kPipes];  // By AllocEventID.
    uint64_t held[kPipes][kPipes];   // By queues.
    uint64_t instructions[kPipes];
    uint64_t work[kPipes];             // Instructions and waits.
    CatchUp caughtUp[kPipes][kPipes];  // By the pipe that waited, and the other.
    SecondSet second;
    bool mayBeInFlight[kPipes];  // The pipe has a transfer, and nothing has held up the scalar unit since.
};

// On the heap: this library's thread-local data must fit the loader's small reserve, or dlopen refuses it.
thread_local const std::unique_ptr<Events> ownEvents(new Events{});
thread_local Events& events = *ownEvents;

Event* FindEvent(const char* api, Pipe from, Pipe to, int32_t id) {
    if (!HasPipe(from) || !HasPipe(to)) return nullptr;
    if (from == Pipe::kAll || to == Pipe::kAll) Unsupported(api, "with PIPE_ALL");
    if (id < 0 || id >= kEventIds) {
        Report(rules::kEventId, "Take IDs from FetchEventID or AllocEventID.",
               "%s has event ID %d, and there are only 0 to 7", api, id);
    }
    return &events.flags[static_cast<int>(from)][static_cast<int>(to)][id & (kEventIds - 1)];
}

void ReportUnpaired(const Event& event, Pipe from, Pipe to, int id) {
    const std::string name = Format("%s_%s with ID %d", NameOf(from), NameOf(to), id);
    if (event.balance < 0) {
        TakeTurn();
        Record(rules::kDeadlock, runningCore, "WaitFlag waits for ever: nothing sets " + name,
               "Add a SetFlag with the same event and ID before it.", event.site);
        StopKernel();
    }
    Record(rules::kEventUnpaired, runningCore, "SetFlag sets " + name + ", and nothing waits for it",
           "Add a WaitFlag with the same event and ID; a flag left set lets the next kernel through early.",
           event.site);
}

void ReportSecondSet(const Rule& rule, const SecondSet& set) {
    Record(rule, runningCore,
           Format("SetFlag sets %s_%s with ID %d, which is still set", NameOf(set.from), NameOf(set.to), set.id),
           "Wait for it first, or take another ID with AllocEventID.", set.site);
}

// `awaited` is the flag that the core now waits for, if that is its next step.
void SettleSecondSet(const Event* awaited = nullptr) {
    if (events.second.event == nullptr) return;
    const SecondSet set = std::exchange(events.second, {});
    ReportSecondSet(set.event == awaited ? rules::kEventUnpairedTiming : rules::kEventUnpaired, set);
}

bool Transfers(Pipe pipe) { return pipe == Pipe::kMte2 || pipe == Pipe::kMte3; }

void NoteStall(Pipe pipe) {
    if (pipe == Pipe::kScalar || pipe == Pipe::kAll) __builtin_memset(events.mayBeInFlight, 0, kPipes);
}

// Whether `from` has an instruction to finish that began after `to` had run out of work. A transfer on either pipe
// gives the scalar unit the time to issue the wait before that.
bool LagsBehind(const Event& event, Pipe from, Pipe to) {
    if (!Transfers(from) && !events.mayBeInFlight[static_cast<int>(to)]) return false;
    // At a kernel's start there was no work to run out of, so it takes a transfer between the two sets.
    if (events.work[static_cast<int>(to)] == 0) return event.instructions < events.instructions[static_cast<int>(from)];
    const CatchUp& last = events.caughtUp[static_cast<int>(from)][static_cast<int>(to)];
    return last.othersWork == events.work[static_cast<int>(to)] &&
           last.ownInstructions < events.instructions[static_cast<int>(from)];
}

uint64_t& Taken(uint64_t (&ids)[kPipes][kPipes], Pipe from, Pipe to) {
    return ids[static_cast<int>(from)][static_cast<int>(to)];
}

// As on the device, the first that neither the kernel nor a queue has, even if that is past the last.
int FirstFreeId(const char* api, Pipe from, Pipe to) {
    const int id = __builtin_ctzll(~(Taken(events.taken, from, to) | Taken(events.held, from, to)) | 1ULL << 63);
    if (id >= kEventIds) {
        Report(rules::kQueueLimitBuffers, "Use fewer buffers, or call FreeAllEvent on the queues that are done.",
               "%s needs an ID of %s_%s, and all %d are taken: each buffer that is freed or enqueued holds one", api,
               NameOf(from), NameOf(to), kEventIds);
    }
    return id;
}

}  // namespace

void CountInstruction(Pipe pipe) {
    if (pipe == Pipe::kAll) return;
    SettleSecondSet();
    NoteStall(pipe);
    events.mayBeInFlight[static_cast<int>(pipe)] = Transfers(pipe);
    ++events.instructions[static_cast<int>(pipe)];
    ++events.work[static_cast<int>(pipe)];
}

void NoteRelease(Pipe pipe, SyncToken token) {
    Core& core = RunningCore();
    if (!core.observed) return;
    SettlePointers();
    for (Observer* observer : Listeners()) observer->OnRelease(core, pipe, token);
}

void NoteAcquire(Pipe pipe, SyncToken token) {
    Core& core = RunningCore();
    if (!core.observed) return;
    SettlePointers();
    SettleSecondSet();
    NoteStall(pipe);
    if (pipe != Pipe::kAll) ++events.work[static_cast<int>(pipe)];
    for (Observer* observer : Listeners()) observer->OnAcquire(core, pipe, token);
}

void Barrier(Pipe pipe) {
    if (pipe == Pipe::kScalar) {
        Report(rules::kSyncUsage, "Remove it: scalar instructions are in order.", "PipeBarrier does not take PIPE_S");
    }
    Core& core = RunningCore();
    if (!core.observed) return;
    SettlePointers();
    SettleSecondSet();
    NoteStall(pipe);
    for (Observer* observer : Listeners()) observer->OnBarrier(core, pipe);
}

void ScalarBarrier(Memories memories) {
    Core& core = RunningCore();
    if (!core.observed) return;
    SettlePointers();
    for (Observer* observer : Listeners()) observer->OnScalarBarrier(core, memories);
}

void NoteUnusedValue(bool begins) {
    if (runningCore == nullptr || !runningCore->observed) return;
    for (Observer* observer : Listeners()) observer->OnUnusedValue(RunningCore(), begins);
}

void StartEvents() {
    events = Events{};
    StartModes();
}

void FinishEvents() {
    SettleSecondSet();
    for (int from = 0; from < kPipes; ++from) {
        for (int to = 0; to < kPipes; ++to) {
            for (int id = 0; id < kEventIds; ++id) {
                const Event& event = events.flags[from][to][id];
                if (event.balance != 0) ReportUnpaired(event, static_cast<Pipe>(from), static_cast<Pipe>(to), id);
            }
        }
    }
    FinishModes();
    FinishCopyLoops();
    FinishMutexes();
    FinishCrossCoreFlags();
}

void SetEvent(Pipe from, Pipe to, int32_t id) {
    Event* event = FindEvent("SetFlag", from, to, id);
    if (event == nullptr) return;
    const bool restoresPreset = event->isPreset && event->balance == -1;
    if (!restoresPreset && Contains(Taken(events.held, from, to), id & (kEventIds - 1))) {
        Report(rules::kEventIdShared, "Take the ID from FetchEventID just before this, or from AllocEventID.",
               "SetFlag sets %s_%s with ID %d, which a queue or the TPipe holds", NameOf(from), NameOf(to), id);
    }
    SettleSecondSet();
    if (event->balance > 0 && ThisCore().observed) {
        events.second = {event, from, to, id, CurrentSite()};
        if (event->balance > 1 || !LagsBehind(*event, from, to)) SettleSecondSet();
    } else if (event->balance < 0 && !restoresPreset) {
        Record(
            rules::kEventOrder, runningCore,
            Format("WaitFlag for %s_%s comes before its SetFlag, and the emulator runs instructions in program order",
                   NameOf(from), NameOf(to)),
            "Set the flag before waiting for it; for a loop, set it once beforehand.", event->site, CurrentSite());
    }
    if (++event->balance > 0 && ThisCore().observed) event->site = CurrentSite();
    event->work = events.work[static_cast<int>(from)];
    event->instructions = events.instructions[static_cast<int>(from)];
    event->hasSecond = events.second.event == event;
    NoteRelease(from, {event, event->hasSecond});
}

void WaitEvent(Pipe from, Pipe to, int32_t id) {
    Event* event = FindEvent("WaitFlag", from, to, id);
    if (event == nullptr) return;
    SettleSecondSet(event);
    if (--event->balance < 0) {
        event->site = CurrentSite();
        // Only the scalar unit stops the program. Another pipe's wait could still be met by a later set.
        if (to == Pipe::kScalar) ReportUnpaired(*event, from, to, id);
    }
    NoteAcquire(to, {event, event->balance == 0 && std::exchange(event->hasSecond, false)});
    if (event->balance != 0) return;
    const int own = static_cast<int>(to);
    events.caughtUp[own][static_cast<int>(from)] = {events.instructions[own], event->work};
}

void PresetMatmulEvents() {
    for (int id = 0; id < kMatmulEventIds; ++id) {
        HoldEventId("TPipe", Pipe::kCube, Pipe::kMte1);
        FindEvent("TPipe", Pipe::kCube, Pipe::kMte1, id)->isPreset = true;
    }
}

void AwaitMatmulEvents() {
    for (int id = 0; id < kMatmulEventIds; ++id) {
        Event* event = FindEvent("TPipe", Pipe::kCube, Pipe::kMte1, id);
        event->isPreset = false;
        NoteAcquire(Pipe::kMte1, {event, 0});
    }
}

int8_t FindEventId(Pipe from, Pipe to, bool take) {
    uint64_t& taken = Taken(events.taken, from, to);
    if (taken == UINT8_MAX) {
        Report(rules::kEventIdExhausted, "Give IDs back with ReleaseEventID.", "all %d IDs of %s_%s are taken",
               kEventIds, NameOf(from), NameOf(to));
    }
    int id = FirstFreeId(take ? "AllocEventID" : "FetchEventID", from, to);
    if (id >= kEventIds) id = __builtin_ctzll(~taken);
    if (take) taken |= 1U << id;
    return id;
}

void ReleaseEventId(Pipe from, Pipe to, int8_t id) {
    uint64_t& taken = Taken(events.taken, from, to);
    if (id < 0 || id >= kEventIds || !Contains(taken, id)) {
        return Report(rules::kSyncUsage, "Release only what AllocEventID returned for this event, and only once.",
                      "ReleaseEventID is given ID %d of %s_%s, which is not allocated", id, NameOf(from), NameOf(to));
    }
    taken &= ~(1ULL << id);
}

void ReleaseAllEventIds() {
    __builtin_memset(events.taken, 0, sizeof(events.taken));
    __builtin_memset(events.held, 0, sizeof(events.held));
}

HeldEvent HoldEventId(const char* api, Pipe from, Pipe to) {
    if (from == to || !kArchs[ThisCore().arch].queuesHoldEventIds) return {};
    const int id = FirstFreeId(api, from, to);
    Taken(events.held, from, to) |= 1ULL << id;
    return {from, to, static_cast<int8_t>(id)};
}

void DropEventId(HeldEvent& held) {
    if (held.id >= 0) Taken(events.held, held.from, held.to) &= ~(1ULL << held.id);
    held = {};
}

}  // namespace opsbuild::emu
