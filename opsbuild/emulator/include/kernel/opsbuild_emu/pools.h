// What a TBufPool keeps, and the library calls behind it. Lengths are rounded up to whole blocks.
#pragma once

#include "opsbuild_emu/buffers.h"

namespace opsbuild::emu {

struct BufferPool {
    Memory memory;
    uint32_t maxSlots;
    uint32_t start = 0;
    uint32_t next = 0;
    uint32_t end = 0;
    uint32_t slotCount = 0;
    uint32_t firstLock = 0;
};

OPSBUILD_EMU_API void PlacePool(BufferPool& pool, uint32_t address, uint32_t bytes);
OPSBUILD_EMU_API void SharePool(BufferPool& pool, const BufferPool& shared, uint32_t bytes);
OPSBUILD_EMU_API void ResetPool(BufferPool& pool, BufferSlot* slots);
OPSBUILD_EMU_API void ClosePool(BufferPool& pool, BufferSlot* slots);
// Returns the address.
OPSBUILD_EMU_API uint32_t ReserveInPool(BufferPool& pool, Memory memory, uint32_t bytes);
// Takes the next `count` of the pool's `slots`.
OPSBUILD_EMU_API BufferSlot* ReservePoolSlots(BufferPool& pool, BufferSlot* slots, Memory memory, uint32_t count,
                                              uint32_t bytes, SlotState state);
// For a user's pool, which chooses the address itself.
OPSBUILD_EMU_API void PlacePoolSlot(const BufferPool& pool, BufferSlot* slots, BufferSlot* slot, uint32_t address,
                                    uint32_t bytes, SlotState state);

}  // namespace opsbuild::emu
