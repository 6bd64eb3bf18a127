// Neighbouring threads mostly use neighbouring elements. Where nothing can be wrong with those, their hook only
// moves the end of a run. Its cells are filled in if another access comes near, and most never are.
#include <string.h>

#include <algorithm>
#include <utility>

#include "units/simt/uses.h"

namespace opsbuild::emu::simt {
namespace {

// A spot that has this many since its last long run starts no more.
constexpr uint32_t kMostStrikes = 4;
constexpr size_t kLongRun = 16;
constexpr size_t kLargestElement = sizeof(Spot::before);

ThreadRun noRun{0, nullptr, nullptr, 0, 0, false, &noRun};

}  // namespace

// The hook has not told the spot of its last accesses.
void Uses::LeaveRun(Spot& spot) {
    ThreadHooks::Slot& slot = *std::exchange(spot.slot, nullptr);
    spot.lastRun = static_cast<Run*>(slot.last);
    if (slot.before != nullptr) {
        spot.previous = spot.lastRun->Last().start;
        spot.stride = slot.before == slot.last ? spot.lastRun->bytes : slot.last->next - slot.before->next;
    }
    slot = {&noRun, nullptr};
}

void Uses::ForgetRuns() {
    for (const auto& [start, run] : runs_) {
        if (run->spot->slot != nullptr) LeaveRun(*run->spot);
    }
    for (const auto& [start, run] : runs_) {
        run->spot->lastRun = nullptr;
        run->next = run->end = nullptr;
        spareRuns_.push_back(run);
    }
    runs_.clear();
    growing_.clear();
    loaded_.clear();
    hooks_->lastStore = nullptr;
}

// The block may be one that a stopped kernel has left.
void Uses::ResetRuns() {
    for (const auto& [start, run] : runs_) {
        run->next = run->end = nullptr;
        spareRuns_.push_back(run);
    }
    runs_.clear();
    ForgetRuns();
    std::fill(std::begin(hooks_->slots), std::end(hooks_->slots), ThreadHooks::Slot{&noRun, nullptr});
}

Run* Uses::RunIn(const Range& range) const {
    const auto after = runs_.lower_bound(range.end);
    return after != runs_.begin() && std::prev(after)->second->end > range.start ? std::prev(after)->second : nullptr;
}

// As much as the later threads would use, up to any byte of which there is more to know.
Range Uses::FreeWindow(const Spot& spot, const Range& first) {
    const size_t bytes = first.end - first.start;
    Range free = Range{first.start, first.start + bytes * (blockThreads - core_->thread)}.Within(spot.extent);
    if (const auto after = runs_.upper_bound(free.start); after != runs_.end())
        free.end = std::min(free.end, after->first);
    for (const uint8_t* at = PageStart(free.start); at < free.end && !shadow_.pages.empty(); at += Page::kBytes) {
        if (shadow_.Has(at)) free.end = at;
    }
    if (!free.Holds(first.start, 2 * bytes)) return {};
    if (spot.memory == Memory::kGlobal) {
        // A load may be followed by a store that has no hook.
        ForEachUnordered(free, true, [&](const Range& used, const PastUse&, bool) { free.Avoid(used, first); });
        if (!spot.writes) FindStale(first, free);
    }
    if (free.start < free.end && !spot.writes && MayBeUnwritten(free.In(spot.memory))) {
        free.end = free.start + WrittenBytes(free.In(spot.memory));
    }
    if (!free.Holds(first.start, 2 * bytes)) return {};
    return {free.start, free.end - (free.end - free.start) % bytes};
}

Run* Uses::StartRun(Spot& spot, const Range& first) {
    const Run* const last = spot.lastRun;
    if (last != nullptr && last->Count() == 1 && last->thread != core_->thread + 1) ++spot.strikes;
    const Range window = FreeWindow(spot, first);
    if (window.start == nullptr) return nullptr;
    if (spareRuns_.empty()) spareRuns_.push_back(new Run);
    Run& run = *spareRuns_.back();
    spareRuns_.pop_back();
    const uint32_t bytes = first.end - first.start;
    const ThreadRun expected{spot.Place(), window.start, window.end, core_->thread, bytes, spot.writes, &run};
    run = {expected, &spot, spot.extent, spot.memory, window.start, shared.clock, loaded_.size()};
    if (!spot.writes) loaded_.insert(loaded_.end(), window.start, window.end);
    for (const uint8_t* at = window.start; spot.writes && at < window.end; at += 64) __builtin_prefetch(at, 1);
    growing_.push_back(&run);
    return runs_[run.start] = &run;
}

bool Uses::JoinRun(Spot& spot, const Range& range) {
    const size_t bytes = range.end - range.start;
    ThreadHooks::Slot& slot = hooks_->SlotOf(spot.Place());
    if (isCautious_ || spot.strikes >= kMostStrikes || slot.last != &noRun || bytes > kLargestElement ||
        shadow_.Recent(range.start) != nullptr) {
        return false;
    }
    Run* run = RunIn(range);
    if (run == nullptr) run = StartRun(spot, range);
    if (run == nullptr || run->spot != &spot || run->next != range.start || run->thread != core_->thread ||
        run->bytes != bytes) {
        return false;
    }
    run->next += bytes;
    ++run->thread;
    if (spot.lastRun != nullptr) spot.lastRun->follower = run;
    spot.slot = &(slot = {run, nullptr});
    return true;
}

// All of a run's accesses have one time.
void Uses::StopRuns() {
    size_t kept = growing_.front()->loadedAt;
    for (Run* run : growing_) {
        run->end = run->next;
        if (run->spot->writes) continue;
        memmove(&loaded_[kept], &loaded_[run->loadedAt], run->end - run->start);
        run->loadedAt = std::exchange(kept, kept + (run->end - run->start));
    }
    loaded_.resize(kept);
    growing_.clear();
}

// Calls visit(range, use, writes) for what the run has done.
template <typename Visit>
void Uses::ForEachUse(const Run& run, Visit visit) const {
    const auto useAt = [&](const uint8_t* at) {
        return Use{run.time, static_cast<uint32_t>(run.thread - (run.next - at) / run.bytes), Use::kPlain,
                   run.spot->index};
    };
    visit(Range{run.start, run.next}, useAt(run.start), run.spot->writes);
    if (run.spot->writes || memcmp(run.start, &loaded_[run.loadedAt], run.next - run.start) == 0) return;
    const auto differs = [&](const uint8_t* at) {
        return at < run.next && memcmp(at, &loaded_[run.loadedAt + (at - run.start)], run.bytes) != 0;
    };
    for (const uint8_t* at = run.start; at < run.next; at += run.bytes) {
        const uint8_t* const first = at;
        while (differs(at)) at += run.bytes;
        if (at != first) visit(Range{first, at}, useAt(first), true);
    }
}

void Uses::ListRuns(std::vector<Piece> (&pieces)[2]) {
    for (const auto& [start, run] : runs_) {
        if (run->Count() >= kLongRun) run->spot->strikes = 0;
        ForEachUse(*run, [&, memory = run->memory](const Range& range, const Use& use, bool writes) {
            pieces[writes].push_back({range, memory, use});
        });
    }
    ForgetRuns();
}

// The running thread's last load at each spot, if that was in a run.
void Uses::ListLoadsInRuns(std::vector<Load>& loads) const {
    if (runs_.empty()) return;
    for (Spot& spot : shared.spots) {
        const Run* const run = spot.slot != nullptr && !spot.writes ? static_cast<Run*>(spot.slot->last) : nullptr;
        if (run != nullptr && run->thread == core_->thread + 1) loads.push_back({&spot, run->Last()});
    }
}

void Uses::CloseRuns(const Range& near) {
    Run* const run = runs_.empty() ? nullptr : RunIn(near);
    if (run == nullptr) return;
    run->spot->strikes += 2;
    CloseRuns();
}

void Uses::CloseRuns() {
    if (runs_.empty()) return;
    std::vector<Load> loads;
    if (isRunning_) ListLoadsInRuns(loads);
    if (const Run* store = static_cast<Run*>(hooks_->lastStore)) {
        lastStore_ = store->spot;
        lastStored_ = store->Last();
    }
    for (const auto& entry : runs_) {
        const Run& run = *entry.second;
        ForEachUse(run, [&](const Range& range, const Use& use, bool writes) {
            for (const uint8_t* at = range.start; at < range.end;) {
                // An element may lie in two pages.
                const size_t first = at - range.start,
                             grain = size_t{1} << __builtin_ctzll(run.bytes | reinterpret_cast<uintptr_t>(range.start));
                Page& page = PageIn(run.memory, run.extent, at, grain);
                Use* cell = page.Cells(writes ? Page::kWrites : Page::kReads) + ((at - page.start) >> page.shift);
                const size_t step = size_t{1} << page.shift;
                Use own = use;
                own.thread += first / run.bytes;
                const uint8_t* const end = std::min(range.end, page.Whole().end);
                for (size_t done = first % run.bytes; at < end; at += step) {
                    *cell++ = own;
                    if ((done += step) != run.bytes) continue;
                    done = 0;
                    ++own.thread;
                }
            }
        });
    }
    ForgetRuns();
    WatchAgain(loads);
}

}  // namespace opsbuild::emu::simt
