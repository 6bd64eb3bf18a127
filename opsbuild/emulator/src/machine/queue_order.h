// What a queue's buffers order the pipes through, and what is left of that when their memory is handed out again.
#pragma once

#include "opsbuild_emu/buffers.h"

namespace opsbuild::emu {

SyncToken Filled(const BufferSlot& slot);
SyncToken Emptied(const BufferSlot& slot);

// On a vector core of dav-3510, queues have numbered locks. A buffer whose lock an earlier one had waits for that one.
bool QueuesHaveLocks();
struct MutexIds {
    uint32_t taken;      // All below this have been handed out, to queues or by AllocMutexID.
    uint32_t allocated;  // The set that AllocMutexID has given.
    uint32_t released;   // The set that it may give again.
};
MutexIds& CurrentMutexIds();
// Reports those that are still locked.
void FinishMutexes();
// Returns the first.
uint32_t TakeLocks(uint32_t count);
void ReturnAllLocks();
// `lock` counts only where queues have locks.
uint32_t ChannelOf(uint32_t lock);

// The pipe that would fill each freed buffer next waits for it. No other pipe does.
void AwaitFreed(const BufferSlot* slots, uint32_t count);
void OrderResetOfPipe(const Arena& arena);
void OrderResetOfPool(Memory memory, const BufferSlot* slots, uint32_t count);

}  // namespace opsbuild::emu
