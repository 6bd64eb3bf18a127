// What TPipe, TQue and TBuf keep, and the library calls behind them.
#pragma once

#include "opsbuild_emu/machine.h"
#include "opsbuild_emu/transfer.h"

namespace opsbuild::emu {

constexpr uint32_t kMaxBuffers = 64;

enum class SlotState : uint8_t { kFree, kAllocated, kQueued, kDequeued, kPlain };

// An event ID that a queue's buffer holds.
struct HeldEvent {
    Pipe from = Pipe::kScalar;
    Pipe to = Pipe::kScalar;
    int8_t id = -1;
};

struct BufferSlot {
    uint32_t address;
    uint32_t bytes;
    Memory memory;
    SlotState state;
    int32_t userTag;
    uint32_t site;         // Its last change of state, for findings.
    uint32_t lease = 0;    // How many times AllocTensor has handed it out.
    uint8_t position = 0;  // The TPosition of the queue that handed it out.
    HeldEvent event = {};
    Pipe waiter = Pipe::kScalar;  // The pipe that waits for its last FreeTensor.
    uint32_t channel = 0;         // What its queue orders the pipes through.
};

struct Queue {
    // The producer fills a buffer and the consumer uses it.
    Memory memory;
    Pipe producer;
    Pipe consumer;
    uint32_t depth;  // 0 for the in-place calls.
    uint8_t position;
    uint32_t declaredCount;  // What its TQueConfig says of InitBuffer, or 0.
    uint32_t declaredBytes;
    bool sharesBuffers;  // With other queues, by enableLoopQueue.
    BufferSlot* slots = nullptr;
    uint32_t slotCount = 0;
    uint32_t nextSlot = 0;
    uint32_t head = 0;
    uint32_t queued = 0;
    uint32_t overdrawn = 0;        // How many DeQues have found it empty.
    BufferSlot** order = nullptr;  // A ring of `depth` places.

    // The device's count is one byte, and each DeQue lowers it.
    uint8_t Count() const { return static_cast<uint8_t>(queued - overdrawn); }
};

// The memory that a TPipe has handed out.
struct Arena {
    bool open = false;
    uint32_t used[kMemories];
    uint32_t usedForTscm;  // From the end of L1.
    uint32_t slotCount;
    BufferSlot slots[kMaxBuffers];
    uint8_t* spill = nullptr;  // In global memory.
    int64_t spillBytes = 0;
};

OPSBUILD_EMU_API void OpenArena(Arena& arena);
// Reports what was left allocated, waits for what was freed, and starts again.
OPSBUILD_EMU_API void ResetArena(Arena& arena);
OPSBUILD_EMU_API void CloseArena(Arena& arena, bool waitsForPipes);
// These round lengths up to whole blocks. ReserveLocal returns the address.
OPSBUILD_EMU_API uint32_t ReserveLocal(Arena& arena, Memory memory, uint64_t bytes);
OPSBUILD_EMU_API BufferSlot* ReserveSlots(Arena& arena, Memory memory, uint32_t count, uint32_t bytes, SlotState state);
// For a queue whose buffers the kernel places itself.
OPSBUILD_EMU_API void AddSlot(Arena& arena, Memory memory, uint32_t address, uint32_t bytes);
// Each vector core of a block has buffers of its own, unless they are `shared`.
OPSBUILD_EMU_API BufferSlot* ReserveTscmSlots(Arena& arena, uint32_t count, uint32_t bytes, bool shared);
// Warns if a tensor that the user placed by hand lies outside its memory.
OPSBUILD_EMU_API void PlaceLocal(Memory memory, uint64_t address, uint64_t bytes);

// Copies to and from the arena's spill buffer, ordered with the pipes on both sides. Offsets count bytes.
OPSBUILD_EMU_API void WriteSpill(const Arena& arena, int64_t offset, const Operand& from, const Bursts& bursts);
OPSBUILD_EMU_API void ReadSpill(const Arena& arena, int64_t offset, const Operand& to, const Bursts& bursts);

// On dav-2201 some instructions use the last 8 KB of UB for themselves.
OPSBUILD_EMU_API void RequireSpareUb(const char* api);

OPSBUILD_EMU_API void BindQueue(Queue& queue, BufferSlot* slots, uint32_t count, uint32_t bytes);
OPSBUILD_EMU_API BufferSlot* AllocateSlot(Queue& queue);
OPSBUILD_EMU_API void EnqueueSlot(Queue& queue, BufferSlot* slot, Pipe producer, Pipe consumer);
// `slot` is null except in the in-place form.
OPSBUILD_EMU_API BufferSlot* DequeueSlot(Queue& queue, BufferSlot* slot, Pipe consumer);
OPSBUILD_EMU_API void FreeSlot(Queue& queue, BufferSlot* slot);
OPSBUILD_EMU_API void DrainQueue(Queue& queue);
OPSBUILD_EMU_API BufferSlot* RequireBuffer(BufferSlot* slot);
// Holds a part that Get or GetWithOffset takes to its TBuf.
OPSBUILD_EMU_API void CheckPart(const BufferSlot& slot, uint64_t offset, uint64_t bytes);
// A LocalMemAllocator of this memory begins (1) or ends (-1).
OPSBUILD_EMU_API void CountAllocator(Memory memory, int change);

}  // namespace opsbuild::emu
