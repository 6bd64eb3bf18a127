#include "units/simt/block.h"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <utility>

#include "machine/scheduler.h"
#include "machine/sites.h"
#include "machine/ub_plan.h"
#include "opsbuild_emu/spec/apis/simt.h"
#include "opsbuild_emu/spec/rules/simt.h"
#include "opsbuild_emu/spec/rules/sync.h"

namespace opsbuild::emu::simt {

OPSBUILD_PER_CORE dim3 threadIdx, blockIdx, blockDim, gridDim;
OPSBUILD_PER_CORE uint32_t blockThreads;

namespace {

constexpr uint32_t kAccessesPerLook = 192;
// What a short thread is taken to move.
constexpr uint32_t kThreadBytes = 32;
constexpr uint32_t kProbedAccesses = 48;
// A block that has run this long with no thread ending lets the other cores run, whatever it is doing.
constexpr uint32_t kLooksPerSlice = 1 << 17;
// Of one thread, and of all cores together since any made progress. Each is some 200 accesses.
constexpr uint32_t kHopelessSpins = 1 << 14;
constexpr const char* kBarrierFix =
    "Keep the barrier out of branches and of loops whose turns differ, and let no thread return before it.";

std::atomic<uint32_t> fruitlessSpins;

void CheckCacheRoom(const Core& core) {
    const UbPlan& plan = CurrentUbPlan();
    const uint64_t used = plan.staticBytes + std::max(plan.buffersEnd, DynamicUbBytes().value_or(0));
    const uint32_t most = core.capacity[static_cast<int>(Memory::kUb)] - kLeastCacheBytes;
    if (used <= most) return;
    const bool isDeclared = plan.staticBytes + DynamicUbBytes().value_or(0) > most;
    Report(isDeclared ? rules::kThreadCache : rules::kThreadCacheBuffers, kCacheFix,
           "the kernel takes %llu bytes of UB, and one that starts threads may take %u",
           static_cast<unsigned long long>(used), most);
}

}  // namespace

int Block::Position::Compare(const Position& other) const {
    for (uint32_t level = 1; level <= std::min(depth, other.depth); ++level) {
        const uintptr_t own = calls[depth - level], others = other.calls[other.depth - level];
        if (own != others) return own < others ? -1 : 1;
    }
    return 0;
}

// Few cores are inside a block at once, so they share these. A kernel that was stopped has not given its own back.
Block& Block::Idle() {
    static std::mutex lock;
    static std::vector<Block*>& all = *new std::vector<Block*>;
    const std::lock_guard<std::mutex> guard(lock);
    const auto isIdle = [](Block* block) {
        return __atomic_load_n(&block->launch_, __ATOMIC_ACQUIRE) != LaunchSerial();
    };
    const auto found = std::find_if(all.begin(), all.end(), isIdle);
    Block& block = found != all.end() ? **found : *all.emplace_back(new Block);
    block.launch_ = LaunchSerial();
    return block;
}

Block& Block::Running(const char* api) {
    if (runningThreads == nullptr) {
        ThisCore();
        Report(rules::kThreadCall, "Call it from a __simt_vf__ function, and start that with asc_vf_call and a dim3.",
               "%s is called outside a thread", api);
    }
    return static_cast<Block&>(*runningThreads);
}

void Block::Run(dim3 threads, uint32_t number, ThreadBody body, void* context) {
    Core& core = RunningCore();
    if (runningThreads != nullptr) {
        Report(rules::kThreadCall, "Call a __simt_callee__ function instead.", "a thread starts more threads");
    }
    const __uint128_t count = __uint128_t{threads.x} * threads.y * threads.z;
    if (count == 0 || count > kMostThreads) {
        Report(rules::kThreadCount, "Start 1 to 2048 threads, and let each loop over its share of the work.",
               "a block of %u x %u x %u threads is started", threads.x, threads.y, threads.z);
    }
    Instruction instruction(apis::kSimtCode);
    instruction.activeLanes = count;
    instruction.repeats = (count + kWarpThreads - 1) / kWarpThreads;
    instruction.lanes = instruction.repeats * kWarpThreads;

    Block& block = Idle();
    block.core_ = &core;
    block.number_ = number;
    block.body_ = body;
    block.context_ = context;
    block.count_ = blockThreads = count;
    block.started_ = block.warp_ = block.barrier_.arrived = 0;
    block.nextIndex_ = {0, 0, 0};
    block.probe_ = {};
    block.isOverdue_ = false;
    block.stackBytes_ = 0;
    block.NoteProgress();
    for (uint32_t index = 0; index < instruction.repeats; ++index) {
        Warp& warp = block.warps_[index];
        warp.ready = warp.inCall = warp.atBarrier = warp.gaveWay = 0;
    }
    block.stackTop = core.stackTop;
    block.untilLook = kAccessesPerLook;
    block.look = [](ThreadHooks& hooks, const void* address, bool writes) {
        static_cast<Block&>(hooks).Look(address, writes);
    };
    block.name = [](const ThreadHooks& hooks) { return static_cast<const Block&>(hooks).Name(); };
    block.watcher = nullptr;
    if (core.observed) block.uses_.Begin(block, core, instruction, number);
    blockDim = threads;
    runningThreads = &block;
    block.Schedule();
    runningThreads = nullptr;
    core.thread = kNoThread;
    blockThreads = 0;
    if (core.observed) block.uses_.End();
    __atomic_store_n(&block.launch_, 0, __ATOMIC_RELEASE);
    AddWork(core, count * kThreadBytes);
    CheckCacheRoom(core);
}

// It keeps nothing in variables, since threads come back here with a jump.
__attribute__((noinline)) void Block::Schedule() {
    _setjmp(home_);
    for (;;) {
        if (warps_[warp_].ready != 0) ResumeLane(warps_[warp_]);
        if (started_ < count_ && started_ / kWarpThreads == warp_) StartThreads();
        if (warps_[warp_].inCall != 0 && warps_[warp_].gaveWay == 0) {
            HoldMeeting(warps_[warp_]);
        } else if (++warp_ * kWarpThreads >= count_ && !StartRound()) {
            return;
        }
    }
}

// A thread that has waited ends in a copy of this frame, long after other threads have left it.
__attribute__((noinline, no_sanitize("address"))) void Block::StartThreads() {
    top_ = static_cast<uint8_t*>(__builtin_dwarf_cfa());
    hasWaiters_ = warps_[warp_].inCall != 0;
    do {
        warp_ = started_ / kWarpThreads;
        core_->thread = thread = started_++;
        // Field by field, as a wider load would have to wait for the last turn's store.
        threadIdx.x = nextIndex_.x++;
        asm volatile("" ::: "memory");
        threadIdx.y = nextIndex_.y;
        threadIdx.z = nextIndex_.z;
        if (nextIndex_.x == blockDim.x) {
            nextIndex_.x = 0;
            if (++nextIndex_.y == blockDim.y) nextIndex_ = {0, 0, nextIndex_.z + 1};
        }
        body_(context_);
        if (watcher != nullptr) uses_.EndThread();
        probe_.accesses = probe_.distinct = probe_.looks = 0;
        untilLook = kAccessesPerLook;
        hasProgressed_ = true;
    } while (started_ < count_ && !hasWaiters_);
    _longjmp(home_, 1);
}

void Block::ResumeLane(Warp& warp) {
    core_->thread = thread = warp_ * kWarpThreads + __builtin_ctz(warp.ready);
    warp.ready &= warp.ready - 1;
    Waiter& waiter = waiters_[core_->thread];
    threadIdx = waiter.index;
    waiter.stack.Resume();
}

Block::Waiter& Block::OwnWaiter() {
    if (waiters_.size() < count_) waiters_.resize(count_);
    return waiters_[core_->thread];
}

void Block::Park(uint32_t Warp::* reason) {
    if (watcher != nullptr) uses_.Settle();
    warps_[warp_].*reason |= 1U << core_->thread % kWarpThreads;
    Waiter& waiter = OwnWaiter();
    waiter.index = threadIdx;
    const size_t stackBytes = std::exchange(stackBytes_, 0);
    waiter.stack.Park(top_, home_);
    stackBytes_ = stackBytes;
    hasWaiters_ = true;
}

__attribute__((noinline, no_sanitize("address"))) const Meeting& Block::Meet(uint64_t value) {
    Waiter& waiter = OwnWaiter();
    Position& position = waiter.position;
    position.depth = 0;
    // Frames too deep to keep give way to those that are further out, which matter more.
    for (auto* frame = static_cast<uintptr_t*>(__builtin_frame_address(0)); reinterpret_cast<uint8_t*>(frame[0]) < top_;
         frame = reinterpret_cast<uintptr_t*>(frame[0])) {
        if (position.depth == position.calls.size()) {
            position.calls[1] += 31 * position.calls[0];
            std::copy(position.calls.begin() + 1, position.calls.end(), position.calls.begin());
            --position.depth;
        }
        position.calls[position.depth++] = frame[1];
    }
    waiter.value = value;
    Park(&Warp::inCall);
    return warps_[warp_].meeting;
}

// The lanes that are furthest behind go on, since they may yet join the others.
void Block::HoldMeeting(Warp& warp) {
    const Waiter* const lanes = &waiters_[warp_ * kWarpThreads];
    const Position* earliest = nullptr;
    for (uint32_t rest = warp.inCall; rest != 0; rest &= rest - 1) {
        const uint32_t lane = __builtin_ctz(rest);
        const int order = earliest == nullptr ? -1 : lanes[lane].position.Compare(*earliest);
        if (order < 0) {
            earliest = &lanes[lane].position;
            warp.ready = 0;
        }
        if (order <= 0) warp.ready |= 1U << lane;
        warp.meeting.values[lane] = lanes[lane].value;
    }
    warp.meeting.lanes = warp.ready;
    warp.inCall &= ~warp.ready;
    if (watcher != nullptr) uses_.NoteMeeting(warp_, warp.ready);
}

void Block::WaitAtBarrier(int line) {
    if (barrier_.arrived++ == 0) {
        barrier_ = {1, line, CurrentSite(), CulpritOf(core_)};
    } else if (line != barrier_.line) {
        Record(rules::kThreadBarrier, core_, "this thread waits at one barrier, and an earlier one at another",
               kBarrierFix, CurrentSite(), barrier_.site);
    }
    NoteProgress();
    Park(&Warp::atBarrier);
}

// A device would hang. Going on shows the kernel's other mistakes too.
void Block::OpenBarrier() {
    if (barrier_.arrived != count_) {
        uint32_t absent = 0;
        while ((warps_[absent / kWarpThreads].atBarrier >> absent % kWarpThreads & 1) != 0) ++absent;
        Record(rules::kThreadBarrier, barrier_.first,
               Format("%u of %u threads wait at a barrier, and thread %u has ended without it", barrier_.arrived,
                      count_, absent),
               kBarrierFix, barrier_.site);
    }
    barrier_.arrived = 0;
    for (uint32_t index = 0; index * kWarpThreads < count_; ++index) {
        warps_[index].ready = std::exchange(warps_[index].atBarrier, 0);
    }
    if (watcher != nullptr) uses_.NoteBarrier();
}

// False once every thread has ended.
bool Block::StartRound() {
    warp_ = 0;
    bool spins = false;
    for (uint32_t index = 0; index * kWarpThreads < count_; ++index) {
        warps_[index].ready = std::exchange(warps_[index].gaveWay, 0);
        spins |= warps_[index].ready != 0;
    }
    if (hasProgressed_) fruitlessSpins.store(0, std::memory_order_relaxed);
    if (spins && (!hasProgressed_ || isOverdue_)) LetOtherCoresRun();
    hasProgressed_ = isOverdue_ = false;
    if (spins) return true;
    if (barrier_.arrived == 0) return false;
    OpenBarrier();
    return true;
}

void Block::LetOtherCoresRun() {
    if (watcher != nullptr) uses_.Pause();
    YieldCore();
    if (watcher != nullptr) uses_.ForgetWindows();
}

void Block::NoteProgress() {
    probe_.accesses = probe_.distinct = 0;
    hasProgressed_ = true;
}

void Block::Look(const void* address, bool writes) {
    const auto known = probe_.addresses.begin(), end = known + probe_.distinct;
    const bool isNew = std::find(known, end, address) == end;
    if (isNew && end != probe_.addresses.end()) probe_.addresses[probe_.distinct++] = address;
    const bool works = probe_.distinct == probe_.addresses.size();
    probe_.hasStores = writes || (probe_.hasStores && probe_.accesses != 0);
    untilLook = 1;
    // A load's hook may come between that of a store and the store itself, which is no place to stop.
    if (!(works && (writes || !probe_.hasStores)) && ++probe_.accesses < kProbedAccesses) return;
    untilLook = kAccessesPerLook;
    AddWork(*core_, kAccessesPerLook * sizeof(float));
    const uint32_t distinct = std::exchange(probe_.distinct, 0);
    probe_.accesses = 0;
    if (works) {
        hasProgressed_ = true;
        if (++probe_.looks % kLooksPerSlice == 0) isOverdue_ = true;
        if (probe_.looks > 1) GiveWay();
        return;
    }
    uintptr_t polled = 0;
    for (uint32_t index = 0; index < distinct; ++index) {
        polled += reinterpret_cast<uintptr_t>(known[index]);
        if (watcher != nullptr) uses_.NotePoll(known[index], false);
    }
    Waiter& waiter = OwnWaiter();
    polled += core_->run + number_;  // An earlier block may have left the same sum.
    if (std::exchange(waiter.polled, polled) != polled) {
        hasProgressed_ = true;
        waiter.spins = 0;
    } else if (std::min(++waiter.spins, ++fruitlessSpins) >= kHopelessSpins) {
        Report(rules::kDeadlock,
               "A thread may wait for another warp or block, but not for a lane of its own warp. The emulator runs the "
               "scalar unit only after the threads have ended, so they cannot wait for that either.",
               "a thread waits for ever for memory that nothing changes");
    }
    GiveWay();
}

// Unlike a call that waits, this may come between a load and a store that has no hook of its own.
void Block::GiveWay() {
    if (watcher != nullptr) uses_.ListLoads(OwnWaiter().loads);
    Park(&Warp::gaveWay);
    if (watcher != nullptr) uses_.WatchAgain(OwnWaiter().loads);
}

std::string Block::Name() const {
    const auto text = [](const dim3& index, const dim3& sizes) {
        return sizes.y * sizes.z == 1 ? Format("%u", index.x) : Format("(%u, %u, %u)", index.x, index.y, index.z);
    };
    return (number_ != kNoBlock ? "block " + text(blockIdx, gridDim) + ", " : "") + "thread " +
           text(threadIdx, blockDim);
}

void RunThreads(dim3 threads, ThreadBody body, void* context) {
    const CoreState& core = ThisCore();
    if (!HasPipe(Pipe::kVector)) return;
    blockIdx = {CoreNumber(core), 0, 0};
    gridDim = core.blocks * core.ratio.vector;
    Block::Run(threads, kNoBlock, body, context);
}

void FailToEnter(const CoreState&, const char* function, uint32_t bound) {
    Block::Running(function);
    Report(rules::kThreadCount, "Start fewer threads, or raise its __launch_bounds__, up to 2048.",
           "%s is started with %u threads, and its launch bound is %u", function, blockThreads, bound);
    __builtin_unreachable();
}

}  // namespace opsbuild::emu::simt
