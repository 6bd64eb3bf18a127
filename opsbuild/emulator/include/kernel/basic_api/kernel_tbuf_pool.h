// Pools: parts of a TPipe's memory that hand out buffers of their own, and may overlap each other.
#pragma once

#include "basic_api/kernel_tpipe.h"

// Makes a user's class a pool. Its own InitBuffer places the buffers, with InitStartBufHandle and InitBufHandle.
#define EXTERN_IMPL_BUFPOOL(Pool, position, buffers)                                          \
public:                                                                                       \
    static constexpr ::AscendC::TPosition poolPos = position;                                 \
    static constexpr int32_t bufSize = buffers;                                               \
    static constexpr bool isTbufPool = true;                                                  \
    __aicore__ void Init() { emulatedPool = {::opsbuild::emu::MemoryOf(position), buffers}; } \
    __aicore__ void Reset() { ::opsbuild::emu::ResetPool(emulatedPool, emulatedSlots); }      \
    __aicore__ ~Pool() { ::opsbuild::emu::ClosePool(emulatedPool, emulatedSlots); }           \
    __aicore__ ::AscendC::TBufHandle GetBufHandle(uint8_t index) {                            \
        return reinterpret_cast<::AscendC::TBufHandle>(emulatedSlots + index);                \
    }                                                                                         \
    __aicore__ uint32_t GetCurAddr() const { return emulatedPool.next; }                      \
    __aicore__ void SetCurAddr(uint32_t address) { emulatedPool.next = address; }             \
    __aicore__ uint8_t GetCurBufSize() const { return emulatedPool.slotCount; }               \
    __aicore__ void SetCurBufSize(uint8_t count) { emulatedPool.slotCount = count; }          \
    ::opsbuild::emu::BufferSlot emulatedSlots[buffers] = {};                                  \
    ::opsbuild::emu::BufferPool emulatedPool { ::opsbuild::emu::MemoryOf(position), buffers }

namespace AscendC {

constexpr uint32_t defaultBufIDSize = 4;

template <TPosition position, uint32_t buffers = defaultBufIDSize>
class TBufPool {
    EXTERN_IMPL_BUFPOOL(TBufPool, position, buffers);
    static_assert(GetPhyType(position) == Hardware::UB || GetPhyType(position) == Hardware::L1 ||
                      (GetPhyType(position) == Hardware::L0C && opsbuild::emu::kKernelArch.poolsInL0c),
                  "a TBufPool is in UB or L1");

    template <typename Queue>
    bool InitBuffer(Queue& queue, uint8_t count, uint32_t bytes) {
        opsbuild::emu::BufferSlot* slots = opsbuild::emu::ReservePoolSlots(
            emulatedPool, emulatedSlots, queue.State().memory, count, bytes, opsbuild::emu::SlotState::kFree);
        opsbuild::emu::BindQueue(queue.State(), slots, count, bytes);
        return true;
    }
    template <TPosition place>
    bool InitBuffer(TBuf<place>& buffer, uint32_t bytes) {
        buffer.slot = opsbuild::emu::ReservePoolSlots(emulatedPool, emulatedSlots, opsbuild::emu::MemoryOf(place), 1,
                                                      bytes, opsbuild::emu::SlotState::kPlain);
        return true;
    }

    template <typename Pool>
    bool InitBufPool(Pool& pool, uint32_t bytes) {
        opsbuild::emu::PlacePool(pool.emulatedPool,
                                 opsbuild::emu::ReserveInPool(emulatedPool, pool.emulatedPool.memory, bytes), bytes);
        return true;
    }
    template <typename Pool, typename Other>
    bool InitBufPool(Pool& pool, uint32_t bytes, Other& shared) {
        opsbuild::emu::SharePool(pool.emulatedPool, shared.emulatedPool, bytes);
        return true;
    }
};

}  // namespace AscendC
