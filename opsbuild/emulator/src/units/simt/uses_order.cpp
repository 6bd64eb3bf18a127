// What orders one thread's access before another's: barriers, meetings of lanes, and fences with their flags.
#include <algorithm>

#include "units/simt/uses.h"

namespace opsbuild::emu::simt {

// A warp's lanes execute it together, at their last meeting.
void Uses::NoteFence(bool isForBlock) {
    CloseRuns();
    if (fencedAt_ == 0) fences_ = {};
    const uint32_t warp = core_->thread / kWarpThreads;
    fences_[warp][0] = {barrierAt_, lastMetAt_};
    if (!isForBlock) fences_[warp][1] = fences_[warp][0];
    threads_[core_->thread].fencedAt = fencedAt_ = Tick();
    if (!isForBlock) shared.blocks[block_].fencedAt = fencedAt_;
    UpdateCaution();
}

void Uses::Acquire(const Span& span) {
    Thread& thread = threads_[core_->thread];
    const uint32_t time = Tick();
    thread.known = shared.handovers.Acquire(KnownTo(thread), span.start, block_, span.memory == Memory::kUb, time);
    thread.acquiredAt = time;
}

void Uses::Release(const Span& span, Use::Kind kind) {
    if (fencedAt_ == 0) return;
    const Fences fences{fences_[core_->thread / kWarpThreads], fencesAtBarrier_};
    if (fences.own[0].ofWarp == 0 && fences.shared == nullptr) return;
    shared.handovers.Release(span.start, span.memory == Memory::kUb, block_, {shared.clock, core_->thread, kind, 0},
                             fences, KnownTo(threads_[core_->thread]));
}

// Each learns what the others have acquired.
template <typename ForEach>
void Uses::Share(ForEach forEach) {
    Thread all{};
    forEach([&](const Thread& thread) {
        all.acquiredAt = std::max(all.acquiredAt, thread.acquiredAt);
        all.known = shared.handovers.Join(all.known, KnownTo(thread), shared.clock);
    });
    if (all.acquiredAt <= startedAt_) return;
    forEach([&](Thread& thread) {
        thread.acquiredAt = all.acquiredAt;
        thread.known = all.known;
    });
}

void Uses::NoteMeeting(uint32_t warp, uint32_t lanes) {
    const uint32_t time = lastMetAt_ = Tick(), first = warp * kWarpThreads;
    const auto forEachLane = [&](auto visit) {
        for (uint32_t rest = lanes; rest != 0; rest &= rest - 1) visit(threads_[first + __builtin_ctz(rest)]);
    };
    Share(forEachLane);
    if (lanes == ~0U) return void(warpMetAt_[warp] = time);
    metAt_.resize(kMostThreads);
    forEachLane([&](const Thread& thread) {
        for (uint32_t other = lanes; other != 0; other &= other - 1) {
            metAt_[&thread - threads_.data()][__builtin_ctz(other)] = time;
        }
    });
}

void Uses::NoteBarrier() {
    if (fencedAt_ > barrierAt_) {
        Fences::Block fences = fences_;
        for (const int scope : {0, 1}) {
            uint32_t ofAll = 0;
            for (const Fences::Warp& warp : fences) ofAll = std::max(ofAll, warp[scope].ofAll);
            for (Fences::Warp& warp : fences) warp[scope].ofAll = ofAll;
        }
        fencesAtBarrier_ = std::make_shared<const Fences::Block>(fences);
    }
    barrierAt_ = Tick();
    Share([&](auto visit) { std::for_each_n(threads_.begin(), blockThreads, visit); });
}

bool Uses::WasHandedOver(uint32_t block, uint32_t fencedAt, const Use& use) const {
    const Thread& thread = threads_[core_->thread];
    return (fencedAt > use.time || use.IsAtomic()) && thread.acquiredAt > std::max(use.time, startedAt_) &&
           shared.handovers.Covers(thread.known, block_, block, use);
}

bool Uses::HasMetSince(const Use& use) const {
    const uint32_t thread = core_->thread;
    if (use.time < barrierAt_ || use.thread == thread) return true;
    if ((use.thread ^ thread) >= kWarpThreads) return false;
    return warpMetAt_[thread / kWarpThreads] > use.time ||
           (!metAt_.empty() && metAt_[thread][use.thread % kWarpThreads] > use.time);
}

}  // namespace opsbuild::emu::simt
