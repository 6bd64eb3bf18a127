// What the machine announces. While any observer listens, cores run one at a time, so none needs a lock.
#pragma once

#include <vector>

#include "machine/core.h"

namespace opsbuild::emu {

struct Queue;
struct Repeats;
struct VectorOperand;

struct Access {
    // kUnknown is a reference that the kernel may read or write.
    enum class Kind : uint8_t { kRead, kWrite, kAtomic, kUnknown };

    Kind kind;
    Span span;
    const Operand& operand;
    Sources sources;
    const void* values = nullptr;  // What a write is about to store, if that is known yet.
    uint32_t thread = kNoThread;   // The SIMT thread that makes the access.
};

class Observer {
public:
    // Returns whether it wants this launch's events.
    virtual bool BeginLaunch(const LaunchState& launch) = 0;
    virtual void EndLaunch(const LaunchState&, bool /*faulted*/) {}
    virtual void BeginCore(Core&) {}
    virtual void EndCore(Core&) {}
    virtual void BeginInstruction(Core&, const Instruction&) {}
    virtual void OnAccess(Core&, const Instruction&, const Access&) {}
    // The open instruction goes through this operand repeat by repeat. An operand may be announced twice.
    virtual void OnVectorOperand(Core&, const VectorOperand&, const Repeats&, bool /*writes*/) {}
    virtual void EndInstruction(Core&, const Instruction&) {}
    virtual void OnRelease(Core&, Pipe, SyncToken) {}
    virtual void OnAcquire(Core&, Pipe, SyncToken) {}
    virtual void OnBarrier(Core&, Pipe) {}
    virtual void OnScalarBarrier(Core&, Memories) {}
    // From here the core does not need the value of its last scalar read, or from here it may need any.
    virtual void OnUnusedValue(Core&, bool /*begins*/) {}
    // The scalar cache writes back and drops the line at this address, or all its lines if that is null.
    virtual void OnFlush(Core&, const volatile void*) {}
    // Local memory has been set aside for a buffer.
    virtual void OnReserve(Core&, Memory, uint32_t /*address*/, uint32_t /*bytes*/) {}
    // A queue has been given its buffers.
    virtual void OnQueue(Core&, const Queue&) {}
    // The kernel asks that reads of the tensor at this address go past the L2 cache.
    virtual void OnL2Bypass(const void*) {}
    // These come between launches, to every observer.
    virtual void OnAllocate(const GlobalBuffer&) {}
    virtual void OnFree(const GlobalBuffer&) {}
    virtual void OnHostWrite(const uint8_t*, size_t) {}
    virtual void OnHostRead(const uint8_t*, size_t) {}

protected:
    ~Observer() = default;
};

// Call it from a static initialiser, with an object that is never destroyed.
OPSBUILD_EMU_API bool AddObserver(Observer& observer);
const std::vector<Observer*>& AllObservers();
// Those that want the current launch.
const std::vector<Observer*>& Listeners();

}  // namespace opsbuild::emu
