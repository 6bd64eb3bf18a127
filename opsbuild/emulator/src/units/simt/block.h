// One block of threads on one core. Each thread runs until it ends or waits, lowest first, and each warp as far as it
// can before the next. So short threads that never wait are a plain loop, and the order is always the same.
// Long ones give way now and then: neighbours use neighbouring bytes, which are then still in the processor's cache.
#pragma once

#include <array>
#include <vector>

#include "machine/threads.h"
#include "opsbuild_emu/simt/library.h"
#include "units/simt/parked_stack.h"
#include "units/simt/uses.h"

namespace opsbuild::emu::simt {

// What the lanes that came to one call together have brought.
struct Meeting {
    uint32_t lanes;
    std::array<uint64_t, kWarpThreads> values;
};

class Block : ThreadHooks {
public:
    // Sets no index of the block. `number` is its place in a grid, or kNoBlock inside a vector kernel.
    static void Run(dim3 threads, uint32_t number, ThreadBody body, void* context);
    // Stops the kernel in the name of `api` if the core runs no threads.
    static Block& Running(const char* api);

    void WaitAtBarrier(int line);
    // Waits for the lanes that are on their way to the same call. The result lasts until this lane next waits.
    const Meeting& Meet(uint64_t value);
    // The thread has changed something that another may be waiting for.
    void NoteProgress();
    // Counts an access that no hook sees.
    void CountAccess(const void* address) {
        if (--untilLook == 0) Look(address, true);
    }

    // Returns how much the running thread's arrays now take.
    size_t AddToStack(ptrdiff_t bytes) { return stackBytes_ += bytes; }
    const uint8_t* StackTop() const { return top_; }
    // Null unless the core is observed.
    Uses* Observed() { return watcher != nullptr ? &uses_ : nullptr; }

private:
    // The return addresses of a call, from the outermost. Those that the source has first compare lower.
    struct Position {
        std::array<uintptr_t, 24> calls;
        uint32_t depth;

        int Compare(const Position& other) const;
    };

    struct Waiter {
        ParkedStack stack;
        dim3 index;
        Position position;
        uint64_t value;
        std::vector<Uses::Load> loads;  // That it was watching when it gave way.
        uint32_t spins;
        uintptr_t polled;  // The sum of the addresses that it last spun on.
    };

    // Each is a set of lanes.
    struct Warp {
        uint32_t ready;
        uint32_t inCall;
        uint32_t atBarrier;
        uint32_t gaveWay;
        Meeting meeting;
    };

    // Tells a loop that waits for memory to change from one that works: it keeps to a few addresses.
    struct Probe {
        std::array<const void*, 12> addresses;
        uint32_t distinct;
        uint32_t accesses;
        uint32_t looks;  // Since a thread last ended.
        bool hasStores;
    };

    struct Barrier {
        uint32_t arrived;
        int line;
        Site site;
        Culprit first;
    };

    static Block& Idle();
    void Schedule();
    [[noreturn]] void StartThreads();
    [[noreturn]] void ResumeLane(Warp& warp);
    void Park(uint32_t Warp::* reason);
    void HoldMeeting(Warp& warp);
    bool StartRound();
    void OpenBarrier();
    void LetOtherCoresRun();
    void Look(const void* address, bool writes);
    void GiveWay();
    Waiter& OwnWaiter();
    std::string Name() const;

    uint64_t launch_ = 0;  // The one that is using this object, if any.
    Core* core_;
    uint32_t number_;
    ThreadBody body_;
    void* context_;
    uint8_t* top_;
    jmp_buf home_;
    uint32_t count_;
    uint32_t started_;
    dim3 nextIndex_;
    uint32_t warp_;
    size_t stackBytes_;
    bool hasProgressed_;
    bool isOverdue_;
    bool hasWaiters_;  // The running warp may have some, so the next thread is for Schedule to choose.
    std::array<Warp, kMostThreads / kWarpThreads> warps_;
    std::vector<Waiter> waiters_;
    Probe probe_;
    Barrier barrier_;
    Uses uses_;
};

}  // namespace opsbuild::emu::simt
