// Where the machine meets SIMT's threads. They are in a library of their own, units/simt.
#pragma once

#include <string>

#include "machine/core.h"
#include "machine/observer.h"
#include "observers/check/order.h"

namespace opsbuild::emu {

// While a core runs threads, the pointer hooks hand their loads and stores to this, and not to the scalar unit.
struct ThreadHooks {
    // `place` differs for each access in the code. A scalar access is one that the compiler takes to be aligned.
    using Watch = void (*)(void* watcher, const uint8_t* address, size_t bytes, bool isScalar, uint64_t place);

    const void* stackTop;
    uint32_t untilLook;  // After so many accesses, `look` is called. It may run other threads meanwhile.
    void (*look)(ThreadHooks& hooks, const void* address, bool writes);
    void* watcher;      // Null unless the core is observed.
    Watch watch[2][2];  // For a load or a store, of any size or of four bytes.
    // Such as "block 3, thread 17".
    std::string (*name)(const ThreadHooks& hooks);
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
