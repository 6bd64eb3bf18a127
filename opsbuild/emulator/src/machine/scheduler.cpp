#include "machine/scheduler.h"

#include <algorithm>
#include <mutex>
#include <vector>

#include "machine/findings.h"
#include "machine/global_memory.h"
#include "machine/pointer_accesses.h"
#include "machine/sites.h"
#include "machine/vector_function.h"
#include "opsbuild_emu/spec/rules/sync.h"

namespace opsbuild::emu {
namespace {

constexpr uint64_t kWorkForThreads = 1 << 20;
constexpr uint32_t kPollsBeforeYield = 256;
constexpr uint32_t kRoundsOfPatience = 20000;

class Scheduler {
public:
    Scheduler() { sem_init(&finished_, 0, 0); }

    void Run(Core* const* cores, uint32_t count, uint32_t threads) {
        {
            const std::lock_guard<std::mutex> guard(lock_);
            cores_.assign(cores, cores + count);
            threads_ = threads;
            width = 1;
            StartRound();
        }
        WaitForPost(finished_);
    }

    void TakeTurn(Core& core) {
        {
            const std::lock_guard<std::mutex> guard(lock_);
            core.wantsTurn = round_[turn_] != &core;
            core.hasTurn = true;
            if (!core.wantsTurn) return;
        }
        WaitForPost(core.resume);
    }

    void EndSlice(Core& core, Core::Status status) {
        const std::lock_guard<std::mutex> guard(lock_);
        core.status = status;
        core.sliceOver = true;
        --running_;
        while (turn_ < started_ && round_[turn_]->sliceOver) ++turn_;
        if (turn_ == round_.size()) return StartRound();
        if (turn_ < started_ && round_[turn_]->wantsTurn) {
            round_[turn_]->wantsTurn = false;
            sem_post(&round_[turn_]->resume);
        }
        StartCores();
    }

    void Widen() {
        const std::lock_guard<std::mutex> guard(lock_);
        width = threads_;
        StartCores();
    }

    std::atomic<bool> stopped{false};
    std::atomic<uint32_t> width{1};

private:
    void StartCores() {
        for (; running_ < width && started_ < round_.size(); ++running_) {
            Core& core = *round_[started_++];
            core.hasTurn = core.wantsTurn = core.sliceOver = false;
            sem_post(&core.resume);
        }
    }

    bool CanRun(Core& core) const {
        if (core.status == Core::Status::kDone) return false;
        if (core.status == Core::Status::kReady || stopped) return true;
        if (core.patience != 0 && --core.patience == 0) return true;
        CoreState* const self = runningCore;
        runningCore = &core;
        const bool ready = core.ready(core.readyContext);
        runningCore = self;
        return ready;
    }

    void StartRound() {
        ForgetGlobalWriters();
        round_.clear();
        turn_ = started_ = running_ = 0;
        std::vector<Core*> stuck;
        for (Core* core : cores_) {
            if (core->status != Core::Status::kDone) (CanRun(*core) ? round_ : stuck).push_back(core);
        }
        const auto impatient = std::find_if(stuck.begin(), stuck.end(), [](Core* core) { return core->patience != 0; });
        if (round_.empty() && impatient != stuck.end()) {
            (*impatient)->patience = 0;
            round_.push_back(*impatient);
        } else if (round_.empty() && !stuck.empty()) {
            ReportDeadlock(stuck);
            stopped = true;
            round_ = stuck;
        }
        if (round_.empty()) sem_post(&finished_);
        StartCores();
    }

    void ReportDeadlock(const std::vector<Core*>& stuck) const {
        const Core& first = *stuck.front();
        Site other = 0;
        for (const Core* core : stuck) {
            if (other == 0 && core->waitingAt != first.waitingAt) other = core->waitingAt;
        }
        Record(rules::kDeadlock, &first,
               Format("%s waits for ever: %zu of %zu cores are waiting, and %s", first.waitingIn, stuck.size(),
                      cores_.size(), stuck.size() < cores_.size() ? "the rest have finished" : "none can go on"),
               "Make every core reach the barrier the same number of times, and give each wait a matching set.",
               first.waitingAt, other);
    }

    std::mutex lock_;
    sem_t finished_;
    std::vector<Core*> cores_;
    std::vector<Core*> round_;
    size_t started_ = 0;
    size_t turn_ = 0;
    uint32_t running_ = 0;
    uint32_t threads_ = 1;
};

// Never destroyed: its threads outlive main.
Scheduler& TheScheduler() {
    static Scheduler& scheduler = *new Scheduler;
    return scheduler;
}

void Pause(Core& core, Core::Status status) {
    if (core.observed) SettlePointers();
    TheScheduler().EndSlice(core, status);
    WaitForPost(core.resume);
    if (KernelStopped()) siglongjmp(core.exit, 1);
}

}  // namespace

void WaitForPost(sem_t& semaphore) {
    while (sem_wait(&semaphore) != 0) {
    }
}

void RunCores(Core* const* cores, uint32_t count, uint32_t threads) { TheScheduler().Run(cores, count, threads); }
void FinishCore(Core& core) { TheScheduler().EndSlice(core, Core::Status::kDone); }
bool KernelStopped() { return TheScheduler().stopped; }
void ClearKernelStopped() { TheScheduler().stopped = false; }
bool CoresOverlapInTime() { return TheScheduler().width > 1; }

void AddWork(Core& core, uint64_t bytes) {
    if (core.work < kWorkForThreads && core.work + bytes >= kWorkForThreads) TheScheduler().Widen();
    core.work += bytes;
}

void StopKernel() {
    TheScheduler().stopped = true;
    siglongjmp(RunningCore().exit, 1);
}

void TakeTurn() {
    Core& core = RunningCore();
    if (core.hasTurn) return;
    TheScheduler().TakeTurn(core);
    if (KernelStopped()) siglongjmp(core.exit, 1);
}

void WaitUntil(const char* api, bool (*ready)(const void*), const void* context) {
    Core& core = RunningCore();
    for (TakeTurn(); !ready(context); TakeTurn()) {
        core.ready = ready;
        core.readyContext = context;
        core.waitingIn = api;
        core.patience = 0;
        core.waitingAt = CurrentSite();
        Pause(core, Core::Status::kWaiting);
    }
}

bool WaitWhileOthersRun(bool (*ready)(const void*), const void* context) {
    Core& core = RunningCore();
    core.patience = kRoundsOfPatience;
    for (TakeTurn(); !ready(context); TakeTurn()) {
        if (core.patience == 0) return false;
        core.ready = ready;
        core.readyContext = context;
        Pause(core, Core::Status::kWaiting);
    }
    return true;
}

void YieldCore() { Pause(RunningCore(), Core::Status::kReady); }

void NotePolling() {
    Core& core = RunningCore();
    // The checker follows one vector function at a time.
    if (InVectorFunction()) return;
    if (++core.polls % kPollsBeforeYield == 0) Pause(core, Core::Status::kReady);
}

}  // namespace opsbuild::emu
