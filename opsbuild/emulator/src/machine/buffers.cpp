// TPipe's memory, and the life of a queue's buffers.
#include "opsbuild_emu/buffers.h"

#include <utility>

#include "machine/event_ids.h"
#include "machine/findings.h"
#include "machine/heap_local.h"
#include "machine/observer.h"
#include "machine/pointer_origins.h"
#include "machine/queue_order.h"
#include "machine/sites.h"
#include "machine/slots.h"
#include "machine/ub_plan.h"
#include "opsbuild_emu/spec/apis/state.h"
#include "opsbuild_emu/spec/archs.h"
#include "opsbuild_emu/spec/rules/arguments.h"
#include "opsbuild_emu/spec/rules/buffers.h"
#include "opsbuild_emu/spec/rules/extended.h"
#include "opsbuild_emu/spec/rules/memory.h"
#include "opsbuild_emu/sync.h"

namespace opsbuild::emu {
namespace {

constexpr int kMaxHeld = 8;
constexpr int kPositions = 32;

// How many tensors of each position are allocated.
struct HeldTensors {
    int count[kPositions];
};

// Who hands out each memory. All start at address 0.
struct Allocators {
    int live[kMemories];
    bool pipe[kMemories];
};

struct LivePipes {
    int count;
    const Arena* handingOut[kMemories];
};

struct UbInUse {
    uint64_t end;
};

uint64_t WholeBlocks(uint64_t bytes) { return (bytes + kBlockBytes - 1) / kBlockBytes * kBlockBytes; }

void ChangeState(BufferSlot& slot, SlotState state) {
    slot.state = state;
    if (ThisCore().observed) slot.site = CurrentSite();
}

void RequireBuffers(const Queue& queue, const char* api) {
    if (queue.slotCount == 0) {
        Report(rules::kQueueUninitialised, "Call InitBuffer for this queue first.",
               "%s is called on a queue that has no buffers", api);
    }
}

BufferSlot& RequireQueued(BufferSlot* slot, const char* api) {
    if (slot == nullptr || slot->state == SlotState::kPlain) {
        Report(rules::kQueueForeign, "Pass the tensor that AllocTensor or DeQue returned.",
               "%s is given a tensor that did not come from a queue", api);
    }
    return *slot;
}

void CountHeld(const Queue& queue) {
    const int held = ++HeapLocal<HeldTensors>().count[queue.position];
    if (held <= kMaxHeld) return;
    // Where queues have locks of their own, only the documentation sets this limit.
    Report(CurrentArch().queuesHoldEventIds ? rules::kQueueLimit : rules::kQueueLimitBuffers,
           "Free a tensor first, or split one larger buffer by offsets.",
           "AllocTensor makes %d tensors of one position at once, and the limit over all its queues is %d", held,
           kMaxHeld);
}

// A queue of depth 0 has taken its IDs once and for all.
void ExchangeEvent(const char* api, const Queue& queue, BufferSlot& slot, Pipe from, Pipe to) {
    DropEventId(slot.event);
    if (queue.depth != 0 && HasPipe(from) && HasPipe(to)) slot.event = HoldEventId(api, from, to);
}

void ReportSecondAllocator(const char* second, const char* first, Memory memory) {
    Report(rules::kBufferUsage, "Take all of one memory from one allocator, or from the TPipe.",
           "%s hands out %s from address 0, and so does %s", second, NameOf(memory), first);
}

constexpr const char* kOnePipe = "Make one TPipe and pass it around, or call Destroy on the first.";

void Empty(Arena& arena) {
    for (const Arena*& user : CoreLocal<LivePipes>().handingOut) user = user == &arena ? nullptr : user;
    for (uint32_t index = 0; index < arena.slotCount; ++index) ReportLeftOver(arena.slots[index]);
    OpenArena(arena);
    ReleaseAllEventIds();
}

void RequireSlots(const Arena& arena, uint32_t count) {
    if (arena.slotCount + count <= kMaxBuffers) return;
    Report(rules::kBufferCount, "Share buffers between steps, or call InitBuffer once and not in a loop.",
           "InitBuffer makes %u buffers in all, and a TPipe holds %u", arena.slotCount + count, kMaxBuffers);
}

void AppendSlot(Arena& arena, Memory memory, uint32_t address, uint32_t bytes, SlotState state) {
    BufferSlot& slot = arena.slots[arena.slotCount++] = {address, bytes, memory, state, 0, 0};
    if (state != SlotState::kPlain) slot.channel = ChannelOf(TakeLocks(1));
    NoteBuffer(slot);
}

}  // namespace

void ReportLeftOver(const BufferSlot& slot) {
    if (!Checking() || slot.state == SlotState::kFree || slot.state == SlotState::kPlain) return;
    const bool queued = slot.state == SlotState::kQueued;
    Record(queued ? rules::kQueueUnpairedQueued : rules::kQueueUnpaired, runningCore,
           Format("a buffer of %u bytes at address %u of %s is %s", slot.bytes, slot.address, NameOf(slot.memory),
                  queued ? "enqueued and never dequeued" : "never freed"),
           queued ? "Add the DeQue and the FreeTensor." : "Call FreeTensor after its last use.", slot.site);
}

void OpenArena(Arena& arena) {
    if (!arena.open && ++CoreLocal<LivePipes>().count > 1) {
        Report(rules::kPipeCountIdle, kOnePipe, "a second TPipe is made while the first is live");
    }
    if (!arena.open && ThisCore().cube) PresetMatmulEvents();
    ForgetBuffers(arena.slots, kMaxBuffers);
    ReturnAllLocks();
    arena.open = true;
    HeapLocal<HeldTensors>() = {};
    for (bool& used : CoreLocal<Allocators>().pipe) used = false;
    for (uint32_t& used : arena.used) used = 0;
    arena.usedForTscm = arena.slotCount = 0;
    CoreLocal<UbInUse>().end = 0;
}

void ResetArena(Arena& arena) {
    OrderResetOfPipe(arena);
    Empty(arena);
}

void CloseArena(Arena& arena, bool waitsForPipes) {
    if (!arena.open) return ForgetBuffers(arena.slots, kMaxBuffers);
    AwaitFreed(arena.slots, arena.slotCount);
    if (ThisCore().cube) AwaitMatmulEvents();
    Empty(arena);
    if (waitsForPipes) Barrier(Pipe::kAll);
    arena.open = false;
    --CoreLocal<LivePipes>().count;
}

static void Occupy(Memory memory, uint64_t address, uint64_t bytes, bool isByHand = false) {
    Core& core = RunningCore();
    const uint32_t capacity = core.capacity[static_cast<int>(memory)];
    if (address + bytes > capacity) {
        Report(rules::kLocalCapacityBuffers, "Use smaller tiles or fewer buffers.",
               "the buffers take %llu bytes of %s, which has %u", static_cast<unsigned long long>(address + bytes),
               NameOf(memory), capacity);
    }
    if (memory == Memory::kUb) {
        NoteUbPlacement(isByHand ? std::optional(address) : std::nullopt);
        NoteUbBuffers(address + bytes);
    }
    if (!core.observed) return;
    NotePlacement(memory, address, WholeBlocks(bytes));
    uint64_t& end = CoreLocal<UbInUse>().end;
    if (memory == Memory::kUb && address + bytes > end) end = address + bytes;
    for (Observer* observer : Listeners()) observer->OnReserve(core, memory, address, bytes);
}

// Code for dav-3510 may place a tensor that is too long, and give it its true length with SetBufferLen.
void PlaceLocal(Memory memory, uint64_t address, uint64_t bytes) {
    const uint32_t capacity = RunningCore().capacity[static_cast<int>(memory)];
    const bool isByHand = CoreLocal<Allocators>().live[static_cast<int>(memory)] == 0;
    if (memory == Memory::kUb && isByHand && CurrentArch().vectorRegisterBytes != 0) {
        if (address < capacity && address + bytes > capacity) {
            Report(rules::kPlacedPastUb, "The constructor counts elements, not bytes.",
                   "a LocalTensor is placed up to address %llu of UB, which has %u bytes",
                   static_cast<unsigned long long>(address + bytes), capacity);
            bytes = capacity - address;
        }
    }
    Occupy(memory, address, bytes, isByHand);
}

uint32_t ReserveLocal(Arena& arena, Memory memory, uint64_t bytes) {
    bytes = WholeBlocks(bytes);
    const uint32_t address = arena.used[static_cast<int>(memory)];
    const Arena* const other = std::exchange(CoreLocal<LivePipes>().handingOut[static_cast<int>(memory)], &arena);
    if (other != nullptr && other != &arena) {
        Report(rules::kPipeCount, kOnePipe, "two TPipes are live, and both hand out %s from address 0", NameOf(memory));
    }
    Allocators& allocators = CoreLocal<Allocators>();
    allocators.pipe[static_cast<int>(memory)] = true;
    if (allocators.live[static_cast<int>(memory)] > 0) ReportSecondAllocator("TPipe", "a LocalMemAllocator", memory);
    Occupy(memory, address, bytes);
    arena.used[static_cast<int>(memory)] += bytes;
    return address;
}

BufferSlot* ReserveSlots(Arena& arena, Memory memory, uint32_t count, uint32_t bytes, SlotState state) {
    RequireSlots(arena, count);
    for (uint32_t index = 0; index < count; ++index) {
        AppendSlot(arena, memory, ReserveLocal(arena, memory, bytes), WholeBlocks(bytes), state);
    }
    return arena.slots + arena.slotCount - count;
}

void AddSlot(Arena& arena, Memory memory, uint32_t address, uint32_t bytes) {
    RequireSlots(arena, 1);
    Occupy(memory, address, bytes);
    AppendSlot(arena, memory, address, bytes, SlotState::kFree);
}

BufferSlot* ReserveTscmSlots(Arena& arena, uint32_t count, uint32_t bytes, bool shared) {
    const CoreState& core = ThisCore();
    const int l1 = static_cast<int>(Memory::kL1);
    const uint64_t each = WholeBlocks(bytes);
    const uint64_t fromEnd = arena.usedForTscm + (shared || core.cube ? 1 : core.ratio.vector) * count * each;
    Occupy(Memory::kL1, arena.used[l1], fromEnd);
    arena.usedForTscm = fromEnd;
    const uint64_t lowest = fromEnd < core.capacity[l1] ? core.capacity[l1] - fromEnd : 0;
    const uint64_t first = lowest + (shared ? 0 : core.subBlock * count * each);
    for (uint32_t index = 0; index < count; ++index) AddSlot(arena, Memory::kL1, first + index * each, each);
    return arena.slots + arena.slotCount - count;
}

void RequireSpareUb(const char* api) {
    const Chip& chip = *CurrentLaunch().chip;
    const uint64_t end = CoreLocal<UbInUse>().end;
    if (chip.arch.spareUbBytes == 0 || end + chip.arch.spareUbBytes <= chip.ubBytes) return;
    Report(rules::kSpareUb, "Take 8 KB off the UB size in the tiling function.",
           "%s needs the last 8 KB of UB, and the buffers reach byte %llu of %llu", api,
           static_cast<unsigned long long>(end), static_cast<unsigned long long>(chip.ubBytes));
}

void BindQueue(Queue& queue, BufferSlot* slots, uint32_t count, uint32_t bytes) {
    Validate(apis::kInitBuffer, Argument{"num", count});
    if ((queue.declaredCount != 0 && queue.declaredCount != count) ||
        (queue.declaredBytes != 0 && queue.declaredBytes != bytes)) {
        Report(rules::kBufferUsage, "Pass what the TQueConfig says, or set its fields to 0.",
               "InitBuffer is given %u buffers of %u bytes, and the queue's TQueConfig says %u of %u", count, bytes,
               queue.declaredCount, queue.declaredBytes);
    }
    for (uint32_t index = 0; index < count && queue.depth == 0; ++index) {
        HoldEventId("InitBuffer", queue.producer, queue.consumer);
        HoldEventId("InitBuffer", queue.consumer, queue.producer);
    }
    queue.slots = slots;
    queue.slotCount = count;
    queue.nextSlot = queue.head = queue.queued = queue.overdrawn = 0;
    for (Observer* observer : Listeners()) observer->OnQueue(RunningCore(), queue);
}

BufferSlot* AllocateSlot(Queue& queue) {
    RequireBuffers(queue, "AllocTensor");
    uint32_t taken = 0;
    for (uint32_t index = 0; index < queue.slotCount; ++index) taken += queue.slots[index].state != SlotState::kFree;
    if (taken == queue.slotCount) {
        Report(rules::kQueueExhausted, "Call FreeTensor on an earlier tensor first, or give InitBuffer more buffers.",
               "AllocTensor waits for ever: all %u buffers of the queue are in use", queue.slotCount);
    }
    CountHeld(queue);
    BufferSlot* slot;
    do {
        slot = &queue.slots[queue.nextSlot++ % queue.slotCount];
    } while (slot->state != SlotState::kFree);
    ChangeState(*slot, SlotState::kAllocated);
    ++slot->lease;
    slot->position = queue.position;
    DropEventId(slot->event);
    NoteAcquire(queue.producer, Emptied(*slot));
    return slot;
}

// As on the device, the order is a ring of `depth` places, and an excess EnQue overwrites the oldest.
void EnqueueSlot(Queue& queue, BufferSlot* given, Pipe producer, Pipe consumer) {
    RequireBuffers(queue, "EnQue");
    BufferSlot& slot = RequireQueued(given, "EnQue");
    if (slot.state == SlotState::kFree) {
        Report(rules::kUseAfterFree, "Call AllocTensor again.", "EnQue is given a tensor that has been freed");
    } else if (slot.state == SlotState::kQueued) {
        Report(rules::kDoubleEnque, "Call DeQue first.", "EnQue is given a tensor that is already in a queue");
    }
    ExchangeEvent("EnQue", queue, slot, producer, consumer);
    if (queue.depth != 0) {
        if (queue.queued >= queue.depth) {
            Report(rules::kQueueDepth, "Call DeQue first, or raise the depth in the TQue's type.",
                   "EnQue adds to a queue of depth %u that is already full", queue.depth);
        }
        queue.order[(queue.head + queue.queued) % queue.depth] = &slot;
    }
    ++queue.queued;
    ChangeState(slot, SlotState::kQueued);
    NoteRelease(producer, Filled(slot));
}

BufferSlot* DequeueSlot(Queue& queue, BufferSlot* slot, Pipe consumer) {
    RequireBuffers(queue, "DeQue");
    if (queue.queued == 0) {
        constexpr const char* kFix = "Call EnQue on this queue first, once for each DeQue.";
        // A device's queue of depth 1 keeps the last tensor that it was given.
        if (queue.depth == 1 && queue.head != 0 && queue.order[0]->state == SlotState::kDequeued) {
            Report(rules::kQueueEmptyAgain, kFix, "DeQue finds the queue empty, and returns its last tensor again");
            ++queue.overdrawn;
            return queue.order[0];
        }
        Report(rules::kQueueEmpty, kFix, "DeQue finds the queue empty");
    }
    --queue.queued;
    if (queue.depth != 0) slot = queue.order[queue.head++ % queue.depth];
    ChangeState(RequireQueued(slot, "DeQue"), SlotState::kDequeued);
    DropEventId(slot->event);
    NoteAcquire(consumer, Filled(*slot));
    return slot;
}

void FreeSlot(Queue& queue, BufferSlot* given) {
    BufferSlot& slot = RequireQueued(given, "FreeTensor");
    if (slot.state == SlotState::kFree) {
        Report(rules::kDoubleFree, "Free each tensor once.", "FreeTensor is given a tensor that is already free");
    } else if (slot.state == SlotState::kQueued) {
        Report(rules::kFreeWhileQueued, "Call DeQue before FreeTensor.",
               "FreeTensor is given a tensor that is still in its queue");
    } else if (!queue.sharesBuffers && (&slot < queue.slots || &slot >= queue.slots + queue.slotCount)) {
        Report(rules::kQueueForeignOther, "Free the tensor on the queue that it came from.",
               "FreeTensor is given another queue's tensor");
    }
    if (slot.state != SlotState::kFree) --HeapLocal<HeldTensors>().count[slot.position];
    ExchangeEvent("FreeTensor", queue, slot, queue.consumer, queue.producer);
    ChangeState(slot, SlotState::kFree);
    slot.waiter = queue.producer;
    NoteRelease(queue.consumer, Emptied(slot));
}

void DrainQueue(Queue& queue) {
    for (uint32_t index = 0; index < queue.slotCount; ++index) {
        BufferSlot& slot = queue.slots[index];
        if (slot.state == SlotState::kFree) DropEventId(slot.event);
    }
    AwaitFreed(queue.slots, queue.slotCount);
}

void RetireSlots(BufferSlot* slots, uint32_t count) {
    for (BufferSlot* slot = slots; slot < slots + count; ++slot) {
        DropEventId(slot->event);
        if (slot->state == SlotState::kFree || slot->state == SlotState::kPlain) continue;
        --HeapLocal<HeldTensors>().count[slot->position];
    }
}

void CheckPart(const BufferSlot& slot, uint64_t offset, uint64_t bytes) {
    if (offset % kBlockBytes == 0 && offset + bytes <= slot.bytes) return;
    Report(rules::kBufferUsage, "The length counts elements, and the offset bytes, in multiples of 32.",
           "a tensor of %llu bytes at offset %llu is taken from a TBuf of %u", static_cast<unsigned long long>(bytes),
           static_cast<unsigned long long>(offset), slot.bytes);
}

void CountAllocator(Memory memory, int change) {
    if (runningCore == nullptr) return;
    Allocators& allocators = CoreLocal<Allocators>();
    int& live = allocators.live[static_cast<int>(memory)];
    if (change > 0 && (live > 0 || allocators.pipe[static_cast<int>(memory)])) {
        ReportSecondAllocator("a LocalMemAllocator", live > 0 ? "another" : "the TPipe", memory);
    }
    // A copy ends without having begun.
    if (live + change >= 0) live += change;
}

BufferSlot* RequireBuffer(BufferSlot* slot) {
    if (slot == nullptr) {
        Report(rules::kQueueUninitialised, "Call InitBuffer for this TBuf first.",
               "Get is called on a TBuf that has no buffer");
    }
    return slot;
}

}  // namespace opsbuild::emu
