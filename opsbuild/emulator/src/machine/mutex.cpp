#include "opsbuild_emu/mutex.h"

#include "machine/findings.h"
#include "machine/heap_local.h"
#include "machine/queue_order.h"
#include "machine/sites.h"
#include "opsbuild_emu/c_calls.h"
#include "opsbuild_emu/spec/rules/extended.h"

namespace opsbuild::emu {
namespace {

constexpr uint32_t kIds = 32, kUsersIds = 28;

struct Mutexes {
    uint32_t locked;
    Pipe holder[kIds];
    bool waited[kIds];
    Site lockedAt[kIds];
};

SyncToken ReleasesBy(int pipe, uint32_t id) { return {&ThisCore().index, uint64_t{id} * kPipes + pipe}; }

bool IsForThisCore(const char* api, Pipe pipe, uint32_t id) {
    if (pipe == Pipe::kAll) Unsupported(api, "with PIPE_ALL");
    if (id >= kIds) {
        Report(rules::kMutexId, "Take IDs from AllocMutexID.", "%s has ID %u, and there are only 0 to 31", api, id);
    }
    return HasPipe(pipe);
}

}  // namespace

void LockMutex(Pipe pipe, uint32_t id, bool waits) {
    if (!IsForThisCore("Mutex::Lock", pipe, id) || !ThisCore().observed) return;
    const MutexIds& ids = CurrentMutexIds();
    // The C API's page allows every ID.
    const bool isKept = id >= kUsersIds && RunningCFunction() == nullptr;
    if (isKept || (QueuesHaveLocks() && id < ids.taken && !Contains(ids.allocated | ids.released, id))) {
        Report(rules::kMutexIdReserved, "Take IDs from AllocMutexID.", "Mutex::Lock has ID %u, which %s", id,
               id >= kUsersIds ? "CANN keeps for itself" : "belongs to a queue's buffer");
    }
    Mutexes& mutexes = HeapLocal<Mutexes>();
    if (Contains(mutexes.locked, id)) {
        Record(rules::kMutexUnpaired, runningCore,
               InCFunction(
                   Format("Mutex::Lock locks ID %u, which pipe %s has not unlocked", id, NameOf(mutexes.holder[id]))),
               "Unlock it before the next Lock.", CurrentSite(), mutexes.lockedAt[id]);
    }
    mutexes.locked |= SetOf(id);
    mutexes.holder[id] = pipe;
    mutexes.waited[id] = waits;
    mutexes.lockedAt[id] = CurrentSite();
    // A pipe does not wait for its own Unlock.
    for (int other = 0; waits && other < kPipes; ++other) {
        if (other != static_cast<int>(pipe)) NoteAcquire(pipe, ReleasesBy(other, id));
    }
}

void UnlockMutex(Pipe pipe, uint32_t id, bool waits) {
    if (!IsForThisCore("Mutex::Unlock", pipe, id) || !ThisCore().observed) return;
    Mutexes& mutexes = HeapLocal<Mutexes>();
    if (!Contains(mutexes.locked, id) || mutexes.holder[id] != pipe) {
        Report(rules::kMutexUnpaired, "Pair each Unlock with a Lock of the same pipe and ID.",
               "Mutex::Unlock unlocks ID %u, which pipe %s has not locked", id, NameOf(pipe));
    } else if (mutexes.waited[id] != waits) {
        Report(rules::kMutexUnpaired, "Give both calls the same mode.",
               "ID %u is unlocked in another mode than its lock's", id);
    }
    mutexes.locked &= ~SetOf(id);
    NoteRelease(pipe, ReleasesBy(static_cast<int>(pipe), id));
}

uint8_t TakeMutexId() {
    MutexIds& ids = CurrentMutexIds();
    const uint32_t id = ids.released != 0 ? __builtin_ctz(ids.released) : TakeLocks(1);
    if (id >= kUsersIds) {
        Report(rules::kMutexId, "Give IDs back with ReleaseMutexID, or use fewer buffers in queues.",
               "AllocMutexID finds all %u IDs taken", kUsersIds);
    }
    ids.released &= ~SetOf(id);
    ids.allocated |= SetOf(id);
    return id;
}

void ReturnMutexId(uint32_t id) {
    MutexIds& ids = CurrentMutexIds();
    if (id >= kUsersIds || !Contains(ids.allocated, id)) {
        return Report(rules::kMutexIdReserved, "Release only what AllocMutexID returned, and only once.",
                      "ReleaseMutexID is given ID %u, which is not allocated", id);
    }
    ids.allocated &= ~SetOf(id);
    ids.released |= SetOf(id);
}

void FinishMutexes() {
    const Mutexes& mutexes = HeapLocal<Mutexes>();
    for (uint32_t id = 0; id < kIds; ++id) {
        if (!Contains(mutexes.locked, id)) continue;
        Record(rules::kMutexUnpaired, runningCore, Format("Mutex::Lock locks ID %u, and nothing unlocks it", id),
               "Add an Unlock with the same pipe and ID; the next kernel would wait for ever.", mutexes.lockedAt[id]);
    }
}

}  // namespace opsbuild::emu
