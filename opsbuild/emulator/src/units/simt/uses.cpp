#include "units/simt/uses.h"

#include <string.h>

#include <utility>

#include "machine/sites.h"
#include "observers/check/places.h"
#include "opsbuild_emu/buffers.h"
#include "opsbuild_emu/pointers.h"
#include "opsbuild_emu/spec/rules/memory.h"
#include "opsbuild_emu/spec/rules/simt.h"

namespace opsbuild::emu::simt {
namespace {

constexpr uint32_t kCoarsestShift = 4;
constexpr size_t kLargestFlag = 8;

// The usual sizes need no call.
template <typename Visit>
__attribute__((always_inline)) inline auto WithSize(size_t bytes, Visit visit) {
    if (bytes == 4) return visit(4);
    return bytes == 2 ? visit(2) : bytes == 8 ? visit(8) : visit(std::min(bytes, sizeof(Spot::before)));
}

bool CheckAlignment(const uint8_t* address, size_t bytes) {
    // GCC also takes 16 bytes at a multiple of 8 for aligned.
    if (reinterpret_cast<uintptr_t>(address) % std::min<size_t>(bytes, 8) == 0) return true;
    Report(rules::kThreadAlignment, "Cast a pointer to a wider type only where the address is a multiple of its size.",
           "a thread uses %zu bytes at an address that is no multiple of %zu", bytes, bytes);
    return false;
}

}  // namespace

LaunchUses& Uses::shared = *new LaunchUses;

void Uses::Begin(ThreadHooks& hooks, Core& core, const Instruction& instruction, uint32_t number) {
    hooks_ = &hooks;
    hooks.watcher = this;
    hooks.watch[0][0] = Hook<false, false>;
    hooks.watch[0][1] = Hook<false, true>;
    hooks.watch[1][0] = Hook<true, false>;
    hooks.watch[1][1] = Hook<true, true>;
    if (shared.launch != LaunchSerial()) {
        shared = {};
        shared.launch = LaunchSerial();
    }
    // Times from earlier blocks are too old to order anything, so these last for a launch.
    if (std::exchange(launch_, LaunchSerial()) != LaunchSerial()) {
        threads_.assign(kMostThreads, {});
        metAt_.clear();
        warpMetAt_.fill(0);
        ResetRuns();
    }
    core_ = &core;
    instruction_ = &instruction;
    block_ = shared.blocks.size();
    shared.blocks.push_back({VectorMoment(), number, CoreNumber(core), 0});
    startedAt_ = barrierAt_ = ++shared.clock;
    cache_ = &shared.caches[CoreNumber(core)];
    fencedAt_ = 0;
    fencesAtBarrier_ = nullptr;
    isRunning_ = true;
    hasCopied_ = false;
    lastStore_ = nullptr;
    watching_.clear();
    held_.clear();
    copied_.Clear();
    suspects_.clear();
    staleLoads_.clear();
    shadow_.Clear();
    ForgetWindows();
}

void Uses::Pause() {
    isRunning_ = false;
    CloseRuns();
    Publish(true);
}

void Uses::End() {
    Publish(fencedAt_ != 0);
    ReportStaleLoads();
    for (const auto& [spots, suspect] : suspects_) {
        if (shared.spots[spots.first].polls) continue;
        Record(rules::kThreadRace, suspect.culprit, suspect.message,
               "Put asc_syncthreads() between them, or use the value that the atomic returns.", suspect.sites[0],
               suspect.sites[1]);
    }
    shadow_.Clear();
}

void Uses::ForgetWindows() {
    for (Spot& spot : shared.spots) {
        spot.extent = {};
        spot.previous = nullptr;
    }
    for (Page* page : shadow_.pages) page->clear[0] = page->clear[1] = {};
    isRunning_ = true;
    Tick();
    UpdateCaution();
}

void Uses::UpdateCaution() { isCautious_ = fencedAt_ != 0 || !shared.flags.empty() || !held_.empty() || hasCopied_; }

__attribute__((always_inline)) inline Spot& Uses::SpotAt(uint64_t place, bool writes) {
    const uint64_t key = place + writes;
    Spot*& recent = shared.recentSpots[key * 0x9e3779b97f4a7c15ULL >> 55];
    if (__builtin_expect(recent != nullptr && recent->key == key, 1)) return *recent;
    return *(recent = [&]() __attribute__((noinline)) {
        Spot*& spot = shared.spotsByKey[key];
        if (spot != nullptr) return spot;
        spot = &shared.spots.emplace_back();
        spot->key = key;
        spot->writes = writes;
        spot->index = shared.spots.size() - 1;
        spot->site = CurrentSite();
        return spot;
    }());
}

__attribute__((always_inline)) inline void Uses::Settle(Spot& spot) {
    const auto differs = [&](size_t bytes) { return memcmp(spot.watched, spot.before.data(), bytes) != 0; };
    if (!spot.writes || spot.needsValue) {
        const bool changed = WithSize(spot.bytes, differs);
        if (changed || spot.needsValue) SettleChange(spot, changed);
    }
    spot.watched = nullptr;
}

void Uses::SettleWatched() {
    for (Spot* spot : watching_) {
        if (spot->watched != nullptr) Settle(*spot);
        spot->isListed = false;
    }
    watching_.clear();
}

__attribute__((always_inline)) inline void Uses::Watch(Spot& spot, const uint8_t* address, size_t bytes) {
    spot.watched = address;
    spot.bytes = bytes;
    WithSize(bytes, [&](size_t size) { return memcpy(spot.before.data(), address, size); });
    if (!std::exchange(spot.isListed, true)) watching_.push_back(&spot);
}

// They stay watched.
void Uses::SettleLoads() {
    for (Spot* spot : watching_) {
        const uint8_t* const address = spot->watched;
        if (spot->writes || address == nullptr) continue;
        Settle(*spot);
        Watch(*spot, address, spot->bytes);
    }
}

void Uses::ListLoads(std::vector<Load>& loads) const {
    loads.clear();
    for (Spot* spot : watching_) {
        if (!spot->writes && spot->watched != nullptr)
            loads.push_back({spot, {spot->watched, spot->watched + spot->bytes}});
    }
    ListLoadsInRuns(loads);
}

void Uses::WatchAgain(const std::vector<Load>& loads) {
    for (const auto& [spot, range] : loads) {
        // A run watches its own bytes.
        if (runs_.empty() || RunIn(range) == nullptr) Watch(*spot, range.start, range.end - range.start);
    }
}

// This is all that most accesses need: nothing but the thread itself has changed the cell since the barrier.
template <bool writes>
__attribute__((always_inline)) inline void Uses::Note(const uint8_t* address, size_t bytes, bool isScalar,
                                                      uint64_t place) {
    Spot& spot = SpotAt(place, writes);
    if (spot.watched != nullptr) Settle(spot);
    if (spot.slot != nullptr) LeaveRun(spot);
    if (writes) {
        hooks_->lastStore = nullptr;
        lastStore_ = &spot;
        lastStored_ = {address, address + bytes};
    }
    Page* const page = shadow_.Recent(address);
    const size_t offset = reinterpret_cast<uintptr_t>(address) % Page::kBytes;
    if (page == nullptr || isCautious_ || !spot.extent.Holds(address, bytes) ||
        !page->clear[writes].Holds(address, bytes) || bytes != size_t{1} << page->shift ||
        (offset & (bytes - 1)) != 0) {
        return NoteSlowly(spot, address, bytes, isScalar);
    }
    const size_t cell = offset >> page->shift;
    const uint32_t thread = core_->thread;
    const auto at = [&](Page::Plane plane) { return page->cells[plane].empty() ? Use{} : page->cells[plane][cell]; };
    const auto isQuiet = [&](Use use) { return use.time < barrierAt_ || use.thread == thread; };
    const Use now{shared.clock, thread, Use::kPlain, spot.index}, write = at(Page::kWrites), read = at(Page::kReads);
    if (writes) {
        if (!isQuiet(write) || !isQuiet(read) || !isQuiet(at(Page::kOtherReads))) {
            return NoteSlowly(spot, address, bytes, isScalar);
        }
        page->cells[Page::kWrites][cell] = now;
    } else {
        const bool isDoubtful = page->mayBeUnwritten && write.time == 0 && (read.time == 0 || page->hasUnwritten);
        if (!isQuiet(write) || write.kind == Use::kAtomic || isDoubtful)
            return NoteSlowly(spot, address, bytes, isScalar);
        if (!isQuiet(read)) {
            Use& other = page->Cells(Page::kOtherReads)[cell];
            if (other.time < barrierAt_ || (read.thread ^ thread) >= kWarpThreads) other = read;
        }
        page->cells[Page::kReads][cell] = now;
        Watch(spot, address, bytes);
    }
    page->isPublished = false;
    if (spot.memory == Memory::kUb) spot.stride = address - std::exchange(spot.previous, address);
}

template <bool writes, bool isWord>
void Uses::Hook(void* uses, const uint8_t* address, size_t bytes, bool isScalar, uint64_t place) {
    static_cast<Uses*>(uses)->Note<writes>(address, isWord ? 4 : bytes, isScalar, place);
}

__attribute__((noinline)) void Uses::NoteSlowly(Spot& spot, const uint8_t* address, size_t bytes, bool isScalar) {
    if (bytes == 0 || !Locate(spot, address, bytes)) return;
    if ((!isScalar || CheckAlignment(address, bytes)) && JoinRun(spot, {address, address + bytes})) return;
    const Span span{address, bytes, spot.memory};
    Thread& thread = threads_[core_->thread];
    for (size_t index = 0; index < watching_.size() && !held_.empty(); ++index) {
        Spot& store = *watching_[index];
        if (store.watched != nullptr && store.needsValue && (spot.writes || store.watched == address)) Settle(store);
    }
    if (spot.writes) {
        const bool isFlag = thread.fencedAt > std::max(thread.storedAt, startedAt_) && bytes <= kLargestFlag;
        thread.storedAt = shared.clock;
        spot.rival = Touch(spot, span, true, isFlag ? Use::kFlag : Use::kPlain);
        if (isFlag) shared.flags.insert(address);
        if (isFlag) Release(span, Use::kFlag);
        if (!isFlag && isCautious_) shared.flags.erase(address);
        if (hasCopied_) copied_.Erase(address, address + bytes);
        if (isFlag && spot.rival) ReportRace(spot, span, true, Use::kFlag, *std::exchange(spot.rival, std::nullopt));
        spot.followsHeld = held_.count(core_->thread) != 0;
        spot.needsValue = spot.rival || spot.followsHeld;
    } else if (isCautious_ && shared.flags.count(address) != 0) {
        ReadFlag(spot, span);
    } else {
        if (const auto rival = Touch(spot, span, false, Use::kPlain))
            ReportRace(spot, span, false, Use::kPlain, *rival);
        if (const Taint taint = TaintOf(spot, span)) Hold(span, taint);
    }
    Watch(spot, address, bytes);
}

// A store's value is now known, or bytes that a load has read have changed.
__attribute__((noinline)) void Uses::SettleChange(Spot& spot, bool changed) {
    const Span span{spot.watched, spot.bytes, spot.memory};
    const EarlierSite site(spot.site);
    if (!spot.writes) {
        Page& page = PageFor(spot, span.start, span.bytes);
        const Use& last = page.Cells(Page::kWrites)[(span.start - page.start) >> page.shift];
        const Use& read = page.Cells(Page::kReads)[(span.start - page.start) >> page.shift];
        if (last.thread == core_->thread && last.time >= read.time && last.time != 0) return;  // A hook has seen it.
        spot.rival = Touch(spot, span, true, Use::kPlain);
    }
    spot.needsValue = false;
    if (lastStore_ == &spot) lastStore_ = nullptr;
    if (const auto rival = std::exchange(spot.rival, std::nullopt)) {
        if (changed || span.bytes > spot.before.size() || rival->use.IsAtomic()) {
            ReportRace(spot, span, true, Use::kPlain, *rival);
        } else if (rival->wrote) {
            Touch(spot, span, true, Use::kRepeat);
        }
    }
    if (isCautious_) PassOnHeld(span, std::exchange(spot.followsHeld, false) || !spot.writes);
}

void Uses::NotePoll(const void* address, bool isGuess) {
    CloseRuns({static_cast<const uint8_t*>(address), static_cast<const uint8_t*>(address) + 1});
    for (Spot* load : watching_) {
        load->polls |= load->watched == address;
        load->guesses |= load->watched == address && isGuess;
    }
}

void Uses::NoteAtomic(const uint8_t* address, size_t bytes, bool reads) {
    NotePoll(address, true);
    Settle();
    Spot& spot = SpotAt(CurrentSite(), true);
    Thread& thread = threads_[core_->thread];
    if (!Locate(spot, address, bytes)) return;
    CheckAlignment(address, bytes);
    const Span span{address, bytes, spot.memory};
    Acquire(span);
    thread.storedAt = shared.clock;
    if (const Taint taint = reads ? TaintOf(spot, span) : 0) ReportTaintedScalar(instruction_->row, taint);
    if (const auto held = held_.find(core_->thread); held != held_.end()) {
        ReportTaintedScalar(instruction_->row, held->second.front().taint);
    }
    if (const auto rival = Touch(spot, span, true, Use::kAtomic)) ReportRace(spot, span, true, Use::kAtomic, *rival);
    if (thread.fencedAt > startedAt_ || fencesAtBarrier_ != nullptr) shared.flags.insert(address);
    Release(span, Use::kAtomic);
}

Page& Uses::PageFor(const Spot& spot, const uint8_t* address, size_t bytes) {
    CloseRuns({PageStart(address), PageStart(address) + Page::kBytes});
    return PageIn(spot.memory, spot.extent, address, bytes);
}

Page& Uses::PageIn(Memory memory, const Range& extent, const uint8_t* address, size_t bytes) {
    Page& page = shadow_.At(address);
    const uint32_t shift = __builtin_ctzll(reinterpret_cast<uintptr_t>(address) | bytes | 1U << kCoarsestShift);
    if (page.start == nullptr) {
        page.start = PageStart(address);
        page.memory = memory;
        page.shift = shift;
        page.clear[0] = page.clear[1] = {};
        page.hasUnwritten = false;
        const Range known = page.memory == Memory::kUb ? page.Whole() : page.Whole().Within(extent);
        page.mayBeUnwritten = MayBeUnwritten(known.In(page.memory));
    }
    if (shift < page.shift) page.Refine(shift);
    page.isPublished = false;
    return page;
}

// Finds what is clear around the range, or else a rival in it.
void Uses::MeetOtherBlocks(Spot& spot, Page& page, const Range& range, bool writes, Use::Kind kind,
                           std::optional<Rival>& rival) {
    const Use now{0, 0, kind, 0};
    Range clear = kind == Use::kAtomic ? range : page.Whole();
    if (page.memory == Memory::kGlobal) {
        const Range around = clear;
        const Span span = range.In(page.memory);
        const Use own = page.LastWrite(range.start);
        if (const auto missed = writes ? std::nullopt : FindStale(range, clear)) NoteStale(spot, span, *missed, own);
        ForEachUnordered(around, writes, [&](const Range& used, const PastUse& past, bool wrote) {
            if (!clear.Avoid(used, range) || (now.IsAtomic() && past.use.IsAtomic())) return;
            if (!WasHandedOver(past.block, shared.blocks[past.block].fencedAt, past.use)) {
                if (!rival) rival = {past.use, wrote, past.block};
            } else if (!writes) {
                NoteTurn(spot, span, own, past);
            }
        });
    }
    if (kind == Use::kPlain) page.clear[writes] = clear.Holds(range.start, 1) ? clear : Range{};
}

// The load is not entered in its cells, since the flag's next store is meant to meet it.
void Uses::ReadFlag(Spot& spot, const Span& span) {
    if (spot.skipsCache) return Acquire(span);
    const Range range =
        Range{span.start, span.start + span.bytes}.Within({span.start, PageStart(span.start) + Page::kBytes});
    Page& page = PageFor(spot, range.start, range.end - range.start);
    std::optional<Rival> rival;
    MeetOtherBlocks(spot, page, range, false, Use::kPlain, rival);
    if (const Use write = page.LastWrite(span.start); !rival && !Precedes(write)) rival = {write, true, kNoBlock};
    if (rival && rival->use.IsAtomic() && !NoteWait(spot, span, *rival))
        ReportRace(spot, span, false, Use::kPlain, *rival);
    Acquire(span);
    if (span.memory == Memory::kGlobal) cache_->NoteLoad(range, shared.clock, spot.site);
}

// Enters the access in its cells, and returns an earlier one that it races with.
std::optional<Rival> Uses::Touch(Spot& spot, const Span& span, bool writes, Use::Kind kind) {
    const Use now{shared.clock, core_->thread, kind, spot.index};
    std::optional<Rival> rival;
    for (const uint8_t *at = span.start, *const end = at + span.bytes; at < end;) {
        const Range range{at, std::min(end, PageStart(at) + Page::kBytes)};
        Page& page = PageFor(spot, at, range.end - at);
        if (!page.clear[writes].Holds(at, range.end - at)) MeetOtherBlocks(spot, page, range, writes, kind, rival);
        Use* const own = page.Cells(writes ? Page::kWrites : Page::kReads);
        for (size_t cell = (at - page.start) >> page.shift; at < range.end; ++cell, at += size_t{1} << page.shift) {
            for (const Page::Plane plane : {Page::kWrites, Page::kReads, Page::kOtherReads}) {
                if (rival || page.cells[plane].empty()) continue;
                const Use& use = page.cells[plane][cell];
                const bool wrote = plane == Page::kWrites || use.IsAtomic();
                if (!writes && !wrote) continue;
                const bool agree = writes ? now.IsAtomic() && use.IsAtomic() : use.kind == Use::kRepeat;
                if (!agree && !Precedes(use)) rival = {use, wrote, kNoBlock};
            }
            if ((!writes || (now.IsAtomic() && own[cell].IsAtomic())) && !HasMetSince(own[cell])) {
                Use& other = page.Cells(Page::kOtherReads)[cell];
                if (other.time < barrierAt_ || (own[cell].thread ^ now.thread) >= kWarpThreads) other = own[cell];
            }
            own[cell] = now;
        }
    }
    return rival;
}

void Uses::ReportRace(const Spot& spot, const Span& span, bool writes, Use::Kind kind, const Rival& rival) {
    const Spot& other = shared.spots[rival.use.spot];
    const bool mayPoll = writes ? kind != Use::kPlain && !rival.wrote : rival.use.IsAtomic();
    const std::pair<uint32_t, uint32_t> spots{writes ? other.index : spot.index, writes ? spot.index : other.index};
    if (mayPoll && (shared.spots[spots.first].polls || suspects_.count(spots) != 0)) return;
    if (!mayPoll && RecordAgain(rules::kThreadRace, spot.site, other.site)) return;
    std::string who = Format("thread %u", rival.use.thread);
    const char* fix = "Put asc_syncthreads() between them, give each thread its own elements, or use an atomic.";
    if (rival.block != kNoBlock) {
        const LaunchUses::Block& block = shared.blocks[rival.block];
        who = block.number != kNoBlock ? Format("a thread of block %u", block.number)
                                       : Format("a thread of vector core %u", block.core);
        fix =
            "Give each block its own elements, use an atomic, or hand the data over with asc_threadfence() and then "
            "an atomic.";
    }
    const std::string message =
        Format("thread %u %s %s, which %s may still be %s", core_->thread, writes ? "writes" : "reads",
               DescribePlace(core_, span).c_str(), who.c_str(), rival.wrote ? "writing" : "reading");
    if (mayPoll) {
        suspects_[spots] = {CulpritOf(core_), message, {spot.site, other.site}};
    } else {
        Record(rules::kThreadRace, core_, message, fix, spot.site, other.site);
    }
}

}  // namespace opsbuild::emu::simt
