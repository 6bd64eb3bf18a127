// A core and a launch, with the parts that kernel code doesn't see.
#pragma once

#include <semaphore.h>
#include <setjmp.h>

#include <atomic>

#include "opsbuild_emu/machine.h"

namespace opsbuild::emu {

// A call stack, interned. 0 is none.
using Site = uint32_t;

// Each local memory has a window of this size. The part past its capacity is closed, so a stray pointer faults.
constexpr size_t kWindowBytes = 2 << 20;

// The SSBuffer ends in the middle of its window, where the closed part starts.
constexpr size_t kSsbufferReach = kWindowBytes / 4;

struct Core : CoreState {
    enum class Status : uint8_t { kReady, kWaiting, kDone };

    Status status;
    bool hasTurn;
    bool wantsTurn;
    bool sliceOver;
    sem_t resume;
    sigjmp_buf exit;
    const uint8_t* stackTop;
    uint8_t* ownUb;
    uint8_t* ownL1;
    uint8_t* ownSsbufferEnd;

    bool (*ready)(const void*);
    const void* readyContext;
    const char* waitingIn;
    Site waitingAt;
    uint32_t patience;  // The rounds left before it gives a wait up, or 0 if it never does.

    uint64_t work;
    uint32_t polls;
    const uint8_t* lastGlobalRead;
    bool hasFlushed;
    bool skipsLastFlush;
    bool ownsSpareUb;           // The kernel was built to keep the APIs out of it.
    uint32_t modesSet;          // The set of KeptMode that the kernel has switched on or off.
    GlobalBuffer recent[2][4];  // The allocations that it read last, and those that it wrote last.
    uint32_t nextRecent[2];
    std::atomic<const uint8_t*> storeStart;  // The global bytes that it is writing at this moment.
    std::atomic<const uint8_t*> storeEnd;
};

inline Core& RunningCore() { return static_cast<Core&>(ThisCore()); }

// Or so near it that the kernel can have meant nothing else.
inline bool IsInSsbuffer(const CoreState& core, const void* address) {
    const uint8_t* const first = core.base[static_cast<int>(Memory::kSsbuffer)] - kSsbufferReach;
    return reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(first) < 2 * kSsbufferReach;
}

inline uintptr_t CacheLineOf(const volatile void* address) { return reinterpret_cast<uintptr_t>(address) / 64; }
inline SyncToken LineToken(uintptr_t line) { return {nullptr, line}; }

struct LaunchState {
    LaunchRequest request;
    const Chip* chip;
    Core* const* cores;  // Those of the blocks that run together now.
    uint32_t coreCount;
    uint32_t physicalBlocks;  // How many blocks the chip can run at once.
};

// Valid during a launch.
OPSBUILD_EMU_API const LaunchState& CurrentLaunch();
inline const Arch& CurrentArch() { return CurrentLaunch().chip->arch; }
// "vector core 3" and the like, numbered as GetBlockIdx does.
OPSBUILD_EMU_API uint32_t CoreNumber(const CoreState& core);
// Ends the running core and its launch. Nothing on the core's stack is destroyed.
[[noreturn]] OPSBUILD_EMU_API void StopKernel();
// Reports the flags and modes that the core has left set.
void FinishEvents();
void StartEvents();

}  // namespace opsbuild::emu
