// Runs cores together. The serial order is: in each round, every core that can run does so until it blocks, lowest
// first. Threads only overlap the slices of one round, and TakeTurn puts what must be ordered back in that order.
#pragma once

#include "machine/core.h"

namespace opsbuild::emu {

// Returns when all have finished, or one has stopped the kernel. Each waits on its own thread for `resume`.
void RunCores(Core* const* cores, uint32_t count, uint32_t threads);
// The running core's thread calls this when its kernel has returned.
void FinishCore(Core& core);
bool KernelStopped();
void ClearKernelStopped();
// Threads cost more than a small launch does, so the others start only once a core has shown that there is work.
void AddWork(Core& core, uint64_t bytes);
// Lets every other core that can run do so once.
void YieldCore();
bool CoresOverlapInTime();
// As WaitUntil, but gives up and returns false once no other core can run, or the others only poll.
bool WaitWhileOthersRun(bool (*ready)(const void* context), const void* context);
template <typename Ready>
bool WaitWhileOthersRun(const Ready& ready) {
    return WaitWhileOthersRun([](const void* context) { return (*static_cast<const Ready*>(context))(); }, &ready);
}
void WaitForPost(sem_t& semaphore);

}  // namespace opsbuild::emu
