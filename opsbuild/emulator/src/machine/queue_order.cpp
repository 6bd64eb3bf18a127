#include "machine/queue_order.h"

#include <initializer_list>

#include "opsbuild_emu/spec/archs.h"
#include "opsbuild_emu/sync.h"

namespace opsbuild::emu {
namespace {

// The channels from here on belong to one buffer each. Those below are locks.
constexpr uint32_t kFirstOwnChannel = 1U << 31;
constexpr uint64_t kBetweenPipes = UINT64_MAX;

struct Channels {
    MutexIds locks;
    uint32_t own;
};

SyncToken TokenOf(uint64_t number) { return {&ThisCore().registers, number}; }
bool HoldsEventIds() { return kArchs[ThisCore().arch].queuesHoldEventIds; }

}  // namespace

SyncToken Filled(const BufferSlot& slot) { return TokenOf(2 * uint64_t{slot.channel}); }
SyncToken Emptied(const BufferSlot& slot) { return TokenOf(2 * uint64_t{slot.channel} + 1); }

bool QueuesHaveLocks() { return !HoldsEventIds() && !ThisCore().cube; }

MutexIds& CurrentMutexIds() { return CoreLocal<Channels>().locks; }
uint32_t TakeLocks(uint32_t count) { return (CurrentMutexIds().taken += count) - count; }
void ReturnAllLocks() { CurrentMutexIds() = {}; }

uint32_t ChannelOf(uint32_t lock) { return QueuesHaveLocks() ? lock : kFirstOwnChannel + CoreLocal<Channels>().own++; }

void AwaitFreed(const BufferSlot* slots, uint32_t count) {
    if (QueuesHaveLocks()) return;
    for (const BufferSlot* slot = slots; slot < slots + count; ++slot) {
        if (slot->state == SlotState::kFree && slot->lease != 0) NoteAcquire(slot->waiter, Emptied(*slot));
    }
}

void OrderResetOfPipe(const Arena& arena) {
    if (!QueuesHaveLocks()) return AwaitFreed(arena.slots, arena.slotCount);
    // V hands the first lock to MTE3, so whichever buffer gets it next waits for both.
    const SyncToken firstLock = Emptied(BufferSlot{});
    NoteRelease(Pipe::kVector, firstLock);
    NoteAcquire(Pipe::kMte3, firstLock);
    NoteRelease(Pipe::kMte3, firstLock);
    Barrier(Pipe::kMte2);
    Barrier(Pipe::kMte3);
}

void OrderResetOfPool(Memory memory, const BufferSlot* slots, uint32_t count) {
    AwaitFreed(slots, count);
    if (HoldsEventIds()) return;
    if (memory == Memory::kUb) {
        for (const Pipe pipe : {Pipe::kMte2, Pipe::kMte3, Pipe::kVector}) Barrier(pipe);
    } else {
        NoteRelease(Pipe::kMte1, TokenOf(kBetweenPipes));
        NoteAcquire(Pipe::kMte2, TokenOf(kBetweenPipes));
    }
}

}  // namespace opsbuild::emu
