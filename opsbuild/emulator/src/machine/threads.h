// Where the machine meets SIMT's threads. They are in a library of their own, units/simt.
#pragma once

#include <string>

#include "machine/core.h"
#include "machine/observer.h"
#include "observers/check/order.h"

namespace opsbuild::emu {

// The access that the next thread is expected to make at one place in the code. The watcher need not hear of it.
struct ThreadRun {
    uint64_t place;
    const uint8_t* next;
    const uint8_t* end;
    uint32_t thread;
    uint32_t bytes;  // Of an element.
    bool writes;
    ThreadRun* follower;  // That of the place's next access: the same run, unless it is in a loop.
};

// While a core runs threads, the pointer hooks hand their loads and stores to this, and not to the scalar unit.
struct ThreadHooks {
    // `place` differs for each access in the code. A scalar access is one that the compiler takes to be aligned.
    using Watch = void (*)(void* watcher, const uint8_t* address, size_t bytes, bool isScalar, uint64_t place);

    // The runs that a place's last two accesses have gone on with.
    struct Slot {
        ThreadRun* last;
        ThreadRun* before;
    };
    Slot& SlotOf(uint64_t place) { return slots[static_cast<uint8_t>(place ^ place >> 20)]; }

    const void* stackTop;
    uint32_t thread;
    uint32_t untilLook;  // After so many accesses, `look` is called. It may run other threads meanwhile.
    void (*look)(ThreadHooks& hooks, const void* address, bool writes);
    void* watcher;      // Null unless the core is observed.
    Watch watch[2][2];  // For a load or a store, of any size or of four bytes.
    // Such as "block 3, thread 17".
    std::string (*name)(const ThreadHooks& hooks);
    ThreadRun* lastStore;  // If the running thread's last store has gone on with a run.
    Slot slots[256];       // Only with a watcher.
};

constexpr const char* kThreadBoundsFix = "Compare the index with the number of elements before the access.";

extern OPSBUILD_EMU_API __thread ThreadHooks* runningThreads __attribute__((tls_model("initial-exec")));

// Tells the observers of bytes that threads have already used, at this line.
OPSBUILD_EMU_API void AnnounceForThreads(const Instruction& instruction, Access::Kind kind, const Span& span,
                                         Site site);
// The vector pipe's current instruction, and whether another core's has finished before it.
OPSBUILD_EMU_API Moment VectorMoment();
OPSBUILD_EMU_API bool PrecedesVectorPipe(const Moment& earlier);

}  // namespace opsbuild::emu
