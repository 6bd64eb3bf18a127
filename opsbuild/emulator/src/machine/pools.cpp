#include "opsbuild_emu/pools.h"

#include <algorithm>

#include "machine/core.h"
#include "machine/pointer_origins.h"
#include "machine/queue_order.h"
#include "machine/slots.h"
#include "opsbuild_emu/spec/apis/state.h"
#include "opsbuild_emu/spec/archs.h"

namespace opsbuild::emu {
namespace {

uint32_t WholeBlocks(uint32_t bytes) { return (bytes + kBlockBytes - 1) / kBlockBytes * kBlockBytes; }

void RequireMemory(const BufferPool& pool, Memory memory) {
    if (pool.memory == memory) return;
    Report(rules::kPool, "Give both the same kind of position.", "a TBufPool in %s is asked for memory in %s",
           NameOf(pool.memory), NameOf(memory));
}

void WarnIfPastEnd(const BufferPool& pool, uint64_t end) {
    if (end <= pool.end) return;
    Report(rules::kPoolSize, "Give InitBufPool a greater length, and call it before the pool is used.",
           "%llu bytes are taken from a TBufPool of %u", static_cast<unsigned long long>(end - pool.start),
           pool.end - pool.start);
}

}  // namespace

void PlacePool(BufferPool& pool, uint32_t address, uint32_t bytes) {
    Validate(apis::kTBufPool, Argument{"bufIDSize", pool.maxSlots});
    pool = {pool.memory, pool.maxSlots, address, address, address + WholeBlocks(bytes), 0, TakeLocks(pool.maxSlots)};
}

void SharePool(BufferPool& pool, const BufferPool& shared, uint32_t bytes) {
    RequireMemory(shared, pool.memory);
    WarnIfPastEnd(shared, uint64_t{shared.start} + WholeBlocks(bytes));
    PlacePool(pool, shared.start, shared.end - shared.start);
    pool.firstLock = shared.firstLock;
}

void ResetPool(BufferPool& pool, BufferSlot* slots) {
    const uint32_t count = std::min(pool.slotCount, pool.maxSlots);
    OrderResetOfPool(pool.memory, slots, count);
    RetireSlots(slots, count);
    ForgetBuffers(slots, count);
    if (!CurrentArch().resetKeepsPools) pool = {pool.memory, pool.maxSlots, 0, 0, pool.end - pool.start};
    pool.next = pool.start;
    pool.slotCount = 0;
}

void ClosePool(BufferPool& pool, BufferSlot* slots) {
    if (runningCore == nullptr) return;
    for (uint32_t index = 0; index < pool.maxSlots; ++index) {
        if (slots[index].state == SlotState::kQueued) ReportLeftOver(slots[index]);
    }
    const uint32_t count = std::min(pool.slotCount, pool.maxSlots);
    AwaitFreed(slots, count);
    RetireSlots(slots, count);
    ForgetBuffers(slots, pool.maxSlots);
}

uint32_t ReserveInPool(BufferPool& pool, Memory memory, uint32_t bytes) {
    RequireMemory(pool, memory);
    const uint32_t address = pool.next;
    WarnIfPastEnd(pool, uint64_t{address} + WholeBlocks(bytes));
    pool.next += WholeBlocks(bytes);
    return address;
}

BufferSlot* ReservePoolSlots(BufferPool& pool, BufferSlot* slots, Memory memory, uint32_t count, uint32_t bytes,
                             SlotState state) {
    BufferSlot* first = slots + pool.slotCount;
    for (uint32_t index = 0; index < count; ++index, ++pool.slotCount) {
        PlacePoolSlot(pool, slots, first + index, ReserveInPool(pool, memory, bytes), WholeBlocks(bytes), state);
    }
    return first;
}

void PlacePoolSlot(const BufferPool& pool, BufferSlot* slots, BufferSlot* slot, uint32_t address, uint32_t bytes,
                   SlotState state) {
    if (slot < slots || slot >= slots + pool.maxSlots) {
        Report(rules::kBufferCount, "Raise the number of buffers in the pool's type.",
               "InitBuffer makes more buffers than the %u that the pool holds", pool.maxSlots);
    }
    ForgetBuffers(slot, 1);
    *slot = {address, bytes, pool.memory, state, 0, 0};
    const auto isQueues = [](const BufferSlot& earlier) { return earlier.state != SlotState::kPlain; };
    slot->channel = ChannelOf(pool.firstLock + std::count_if(slots, slot, isQueues));
    NoteBuffer(*slot);
}

}  // namespace opsbuild::emu
