#include "observers/check/order.h"

#include <algorithm>

#include "opsbuild_emu/spec/archs.h"

namespace opsbuild::emu {
namespace {

constexpr int kScalar = static_cast<int>(Pipe::kScalar);
constexpr int kScalarReads = kPipes;
constexpr int kScalarGlobal = kPipes + 1;

// Returns whether any step went up.
template <typename Steps>
bool Raise(Steps& steps, const Steps& other) {
    bool raised = false;
    for (size_t pipe = 0; pipe < steps.size(); ++pipe) {
        raised |= other[pipe] > steps[pipe];
        steps[pipe] = std::max(steps[pipe], other[pipe]);
    }
    return raised;
}

bool Covers(const std::vector<Order::Steps>& cores, const std::vector<Order::Steps>& other) {
    for (size_t core = 0; core < cores.size(); ++core) {
        Order::Steps steps = cores[core];
        if (Raise(steps, other[core])) return false;
    }
    return true;
}

bool Reaches(const Order::Steps& steps, const Moment& moment) {
    return steps[moment.isScalarRead ? kScalarReads : static_cast<int>(moment.pipe)] >= moment.step ||
           (moment.isScalarGlobal && steps[kScalarGlobal] >= moment.step);
}

}  // namespace

void Order::Join(Clock& clock, const Clock& other) {
    if (clock.core == other.core) {
        Raise(clock.own, other.own);
        if (!clock.others) clock.others = other.others;
        if (!other.others || other.others == clock.others) return;
        if (Covers(*other.others, *clock.others)) return void(clock.others = other.others);
        if (Covers(*clock.others, *other.others)) return;
    }
    std::vector<Steps> merged = other.others ? *other.others : std::vector<Steps>(CurrentLaunch().coreCount);
    if (clock.core != other.core) {
        Raise(merged[other.core], other.own);
        Raise(clock.own, merged[clock.core]);
    }
    for (size_t core = 0; clock.others && core < merged.size(); ++core) Raise(merged[core], (*clock.others)[core]);
    if (!clock.others || merged != *clock.others)
        clock.others = std::make_shared<const std::vector<Steps>>(std::move(merged));
}

void Order::BeginLaunch(bool autoSync) { autoSync_ = autoSync; }

void Order::BeginCore(const Core& core) {
    if (core.index != 0) return;
    tokens_.clear();
    cores_.assign(CurrentLaunch().coreCount, Pipes{});
    for (uint32_t index = 0; index < cores_.size(); ++index) {
        for (Clock& clock : cores_[index].clocks) clock.core = index;
    }
}

// Two transfers on one pipe may overlap, and so may two vector instructions unless the compiler separates them.
// With vector registers each is a vector function, which ends before the next one starts.
bool Order::RunsInOrder(const Core& core, Pipe pipe) const {
    if (pipe == Pipe::kVector) return CompilerSyncs(core) || kArchs[core.arch].vectorRegisterBytes != 0;
    return pipe != Pipe::kMte2 && pipe != Pipe::kMte3;
}

void Order::Issue(const Core& core, Pipe pipe) {
    Pipes& pipes = cores_[core.index];
    const int index = static_cast<int>(pipe);
    if (pipes.open != index || !RunsInOrder(core, pipe)) ++pipes.issued[index];
    pipes.open = index;
    if (pipe == Pipe::kScalar) return;
    // The scalar unit issues it, so it follows whatever that has waited for.
    Join(pipes.clocks[index], pipes.clocks[kScalar]);
    pipes.clocks[index].own[kScalarReads] = pipes.issued[kScalar];
    if (CompilerSyncs(core)) pipes.clocks[index].own[kScalar] = pipes.issued[kScalar];
}

// What is known once the pipe has drained.
Order::Clock Order::Finished(const Core& core, Pipe pipe) {
    Pipes& pipes = cores_[core.index];
    pipes.open = -1;
    Clock clock = pipes.clocks[kScalar];
    for (int index = 0; index < kPipes; ++index) {
        if (pipe != Pipe::kAll && index != static_cast<int>(pipe)) continue;
        Join(clock, pipes.clocks[index]);
        clock.own[index] = pipes.issued[index];
    }
    clock.own[kScalarReads] = pipes.issued[kScalar];
    if (CompilerSyncs(core)) clock.own[kScalar] = pipes.issued[kScalar];
    return clock;
}

void Order::Release(const Core& core, Pipe pipe, SyncToken token) {
    const Clock clock = Finished(core, pipe);
    const auto [entry, isNew] = tokens_.try_emplace({token.owner, token.number}, clock);
    if (!isNew) Join(entry->second, clock);
}

// What the scalar unit waits for reaches every pipe, through Issue.
void Order::Acquire(const Core& core, Pipe pipe, SyncToken token) {
    const auto found = tokens_.find({token.owner, token.number});
    if (found == tokens_.end()) return;
    Join(cores_[core.index].clocks[pipe == Pipe::kAll ? kScalar : static_cast<int>(pipe)], found->second);
}

void Order::Barrier(const Core& core, Pipe pipe) {
    Join(cores_[core.index].clocks[pipe == Pipe::kAll ? kScalar : static_cast<int>(pipe)], Finished(core, pipe));
}

void Order::ScalarBarrier(const Core& core, Memories memories) {
    Pipes& pipes = cores_[core.index];
    EndStep(core);
    if (Contains(memories, Memory::kUb)) pipes.clocks[kScalar].own[kScalar] = pipes.issued[kScalar];
    if (Contains(memories, Memory::kGlobal)) pipes.clocks[kScalar].own[kScalarGlobal] = pipes.issued[kScalar];
}

Order::Clock Order::Known(const Core& core, Pipe pipe) {
    return pipe == Pipe::kScalar ? Finished(core, pipe) : cores_[core.index].clocks[static_cast<int>(pipe)];
}

void Order::Learn(const Core& core, Pipe pipe, const Clock& clock) {
    Join(cores_[core.index].clocks[static_cast<int>(pipe)], clock);
}

void Order::LearnAll(const Core& core, Pipe pipe, const Moment& moment) {
    const uint64_t index = moment.run - (core.run - core.index);
    if (index < cores_.size()) Learn(core, pipe, Finished(*CurrentLaunch().cores[index], Pipe::kAll));
}

Moment Order::Now(const Core& core, Pipe pipe) const {
    return {core.run, cores_[core.index].issued[static_cast<int>(pipe)], pipe};
}

bool Order::Precedes(const Moment& earlier, const Core& core, Pipe pipe) {
    Pipes& pipes = cores_[core.index];
    Clock& clock = pipes.clocks[static_cast<int>(pipe)];
    if (earlier.run != core.run) {
        const uint64_t index = earlier.run - (core.run - core.index);
        return index < cores_.size() && clock.others && Reaches((*clock.others)[index], earlier);
    }
    if (earlier.isScalarRead || Reaches(clock.own, earlier)) return true;
    if (earlier.pipe == pipe) return RunsInOrder(core, pipe) || earlier.step == pipes.issued[static_cast<int>(pipe)];
    if (pipe != Pipe::kScalar || !CompilerSyncs(core)) return false;
    Join(clock, Finished(core, earlier.pipe));
    return true;
}

}  // namespace opsbuild::emu
