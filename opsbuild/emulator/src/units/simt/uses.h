// Checks the loads, stores and atomics of a block's threads, and then tells the observers of them in whole ranges.
//
// An access comes before another thread's if a barrier lies between them, or a meeting of both lanes, or if the first
// has been fenced and handed over (handovers.h).
#pragma once

#include <array>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <unordered_set>

#include "machine/findings.h"
#include "machine/interval_map.h"
#include "machine/threads.h"
#include "machine/unwritten.h"
#include "opsbuild_emu/simt/builtins.h"
#include "units/simt/data_cache.h"
#include "units/simt/handovers.h"
#include "units/simt/shadow.h"

namespace opsbuild::emu::simt {

constexpr uint32_t kNoBlock = ~0U;
constexpr int kUb = static_cast<int>(Memory::kUb);
constexpr uint32_t kLeastCacheBytes = 32 << 10;
constexpr uint32_t kMostCacheBytes = 128 << 10;
constexpr const char* kCacheFix =
    "Take 32 KB off the UB size where the tiles are chosen, and ask for the rest: with SetDynUBufSize, or in <<<>>>.";

// The other side of a race.
struct Rival {
    Use use;
    bool wrote;
    uint32_t block;  // Among the launch's, or kNoBlock for a thread of this one.
};

struct Run;

// One load or store in the kernel's code. A hook runs before its access, and GCC leaves out that of a store which
// follows a load of the same place. So each spot watches its last bytes, until it runs again or its thread waits.
struct Spot {
    uint64_t Place() const { return key - writes; }

    uint64_t key;
    const uint8_t* watched = nullptr;
    uint32_t bytes = 0;
    bool writes;
    bool isListed = false;
    bool needsValue = false;   // Of its store, for `rival` or for unwritten data.
    bool followsHeld = false;  // Its store came after the thread had read unwritten data.
    bool polls = false;        // Its loads are known to be the turns of a wait, or guesses for an atomic.
    bool guesses = false;      // The latter.
    bool skipsCache = false;   // Known only once it has read a flag that nothing had handed over.
    uint32_t index;
    std::array<uint8_t, 32> before;

    Site site;
    Range extent;  // The allocation or buffer that it is in.
    Memory memory = Memory::kGlobal;
    bool isIgnored = false;  // That is none of the device's memories.
    const uint8_t* previous = nullptr;
    ptrdiff_t stride = 0;
    std::optional<Rival> rival;

    ThreadHooks::Slot* slot = nullptr;  // While its last access was in a run.
    Run* lastRun = nullptr;             // Once it has left that slot.
    uint32_t strikes = 0;               // Against its runs being worth their cost.
};

// One element for each of some neighbouring threads, at one spot and time. No page has cells for its bytes.
struct Run : ThreadRun {
    size_t Count() const { return (next - start) / bytes; }
    Range Last() const { return {next - bytes, next}; }

    Spot* spot;
    Range extent;
    Memory memory;
    const uint8_t* start;
    uint32_t time;
    size_t loadedAt;  // In Uses::loaded_.
};

struct Write {
    uint32_t time;
    Site site;

    bool operator==(const Write& other) const { return time == other.time && site == other.site; }
};

// A range's last use by a block that has published it.
struct PastUse {
    uint32_t block;
    Use use;

    bool operator==(const PastUse& other) const {
        return block == other.block && use.time == other.use.time && use.spot == other.use.spot &&
               use.kind == other.use.kind && use.thread / kWarpThreads == other.use.thread / kWarpThreads;
    }
};

// What the blocks of a launch share. Observed cores run one at a time.
struct LaunchUses {
    struct Block {
        Moment moment;
        uint32_t number;  // In a grid, or kNoBlock.
        uint32_t core;
        uint32_t fencedAt;
    };

    uint64_t launch = 0;
    uint32_t clock = 0;  // Goes up at each event that orders threads.
    std::deque<Spot> spots;
    std::unordered_map<uint64_t, Spot*> spotsByKey;
    std::array<Spot*, 512> recentSpots{};
    std::vector<Block> blocks;
    IntervalMap<PastUse> past[2];  // Reads and writes, of global memory.
    std::unordered_set<const uint8_t*> flags;
    Handovers handovers;
    std::unordered_map<uint32_t, DataCache> caches;  // By core.
    IntervalMap<Write> otherWrites;                  // To global memory, by anything but a thread.
    const Instruction* publishing = nullptr;
};

class Uses {
public:
    using Load = std::pair<Spot*, Range>;

    void Begin(ThreadHooks& hooks, Core& core, const Instruction& instruction, uint32_t number);
    void End();

    void NoteAtomic(const uint8_t* address, size_t bytes, bool reads);
    // The running thread's last load from here was a turn of a wait, or a guess for an atomic.
    void NotePoll(const void* address, bool isGuess);
    void NoteFence(bool isForBlock);
    // Of the cache's line at this address, or of all if that is null.
    void NoteFlush(const uint8_t* address);
    void NoteMeeting(uint32_t warp, uint32_t lanes);
    void NoteBarrier();
    // The running thread is about to wait.
    void Settle() {
        if (!watching_.empty()) SettleWatched();
        lastStore_ = nullptr;
        hooks_->lastStore = nullptr;
    }
    void EndThread() {
        Settle();
        if (isCautious_ && held_.erase(core_->thread) != 0) UpdateCaution();
    }
    void ListLoads(std::vector<Load>& loads) const;
    void WatchAgain(const std::vector<Load>& loads);

    // Before other cores run, and after.
    void Pause();
    void ForgetWindows();

private:
    // Unwritten data that a thread has read. It is a finding unless the thread only copies it, or stores nothing more.
    struct HeldValue {
        std::string bytes;
        Taint taint;
    };

    struct Thread {
        uint32_t acquiredAt;
        uint32_t fencedAt;
        uint32_t storedAt;
        Handovers::Known known;
    };

    // Neighbouring bytes that a spot has used.
    struct Piece {
        Range range;
        Memory memory;
        Use use;
    };

    class OtherWrites;

    // A load that races with an atomic or a flag, unless its spot turns out to poll.
    struct Suspect {
        Culprit culprit;
        std::string message;
        Site sites[2];
    };

    Spot& SpotAt(uint64_t place, bool writes);
    template <bool writes, bool isWord>
    static void Hook(void* uses, const uint8_t* address, size_t bytes, bool isScalar, uint64_t place);
    template <bool writes>
    void Note(const uint8_t* address, size_t bytes, bool isScalar, uint64_t place);
    void SettleWatched();
    void SettleLoads();
    void Settle(Spot& spot);
    void SettleChange(Spot& spot, bool changed);
    void Watch(Spot& spot, const uint8_t* address, size_t bytes);
    void NoteSlowly(Spot& spot, const uint8_t* address, size_t bytes, bool isScalar);
    bool Locate(Spot& spot, const uint8_t* address, size_t bytes);
    bool LocateLocal(Spot& spot, const uint8_t* address, size_t bytes);
    Page& PageFor(const Spot& spot, const uint8_t* address, size_t bytes);
    Page& PageIn(Memory memory, const Range& extent, const uint8_t* address, size_t bytes);
    void ReadFlag(Spot& spot, const Span& span);
    std::optional<Rival> Touch(Spot& spot, const Span& span, bool writes, Use::Kind kind);
    void MeetOtherBlocks(Spot& spot, Page& page, const Range& range, bool writes, Use::Kind kind,
                         std::optional<Rival>& rival);
    // Calls visit(range, use, wrote) for each use of global memory by another block that only a handover can order.
    template <typename Visit>
    void ForEachUnordered(Range around, bool writes, Visit visit) const {
        for (int wrote = 1; wrote >= !writes; --wrote) {
            shared.past[wrote].ForEach(around.start, around.end, [&](auto start, auto end, const PastUse& past) {
                const LaunchUses::Block& other = shared.blocks[past.block];
                // The observers order a core's own vector functions.
                const bool isOrdered =
                    other.number == kNoBlock && (other.moment.run == core_->run || PrecedesVectorPipe(other.moment));
                if (past.block != block_ && !isOrdered) visit(Range{start, end}, past, wrote != 0);
            });
        }
    }
    void ReportRace(const Spot& spot, const Span& span, bool writes, Use::Kind kind, const Rival& rival);
    Taint TaintOf(const Spot& spot, const Span& span);
    void Hold(const Span& span, Taint taint);
    void PassOnHeld(const Span& span, bool usesIt);
    void Publish(bool byWarps);
    void ListCells(Page::Plane plane, bool byWarps, std::vector<Piece>& pieces) const;
    void Announce(const Piece& piece, bool writes);
    void UpdateCaution();

    uint32_t Tick() {
        if (!growing_.empty()) StopRuns();
        return ++shared.clock;
    }
    Handovers::Known KnownTo(const Thread& thread) const { return thread.acquiredAt > startedAt_ ? thread.known : 0; }
    void Acquire(const Span& span);
    void Release(const Span& span, Use::Kind kind);
    template <typename ForEach>
    void Share(ForEach forEach);
    bool HasMetSince(const Use& use) const;
    bool WasHandedOver(uint32_t block, uint32_t fencedAt, const Use& use) const;
    bool Precedes(const Use& use) const { return HasMetSince(use) || WasHandedOver(block_, fencedAt_, use); }

    std::optional<Write> FindStale(const Range& range, Range& clear);
    void NoteStale(Spot& spot, const Span& span, const Write& missed, const Use& own);
    bool NoteWait(Spot& spot, const Span& span, const Rival& rival);
    void NoteTurn(Spot& spot, const Span& span, const Use& own, const PastUse& past);
    void SuspectStale(const Spot& spot, const Span& span, Site write);
    void ReportStaleLoads();

    bool JoinRun(Spot& spot, const Range& range);
    Run* StartRun(Spot& spot, const Range& first);
    Range FreeWindow(const Spot& spot, const Range& first);
    Run* RunIn(const Range& range) const;
    void LeaveRun(Spot& spot);
    void StopRuns();
    template <typename Visit>
    void ForEachUse(const Run& run, Visit visit) const;
    void ListLoadsInRuns(std::vector<Load>& loads) const;
    void ListRuns(std::vector<Piece> (&pieces)[2]);
    // Gives all runs their cells: always, or if any is in this range.
    void CloseRuns();
    void CloseRuns(const Range& near);
    void ForgetRuns();
    void ResetRuns();

    static LaunchUses& shared;
    static const bool kHearsOtherWrites;

    ThreadHooks* hooks_;
    Core* core_;
    const Instruction* instruction_;
    uint64_t launch_ = 0;
    uint32_t block_;  // Among the launch's.
    uint32_t startedAt_;
    uint32_t barrierAt_;
    uint32_t lastMetAt_;
    uint32_t fencedAt_;
    Fences::Block fences_;  // Not in use while `fencedAt_` is 0.
    std::shared_ptr<const Fences::Block> fencesAtBarrier_;
    bool isRunning_;   // Some thread is.
    bool isCautious_;  // There are flags or unwritten data about, so every access goes the slow way.
    Spot* lastStore_;  // The running thread's, if any.
    Range lastStored_;
    Shadow shadow_;
    std::vector<Spot*> watching_;
    std::vector<Thread> threads_;
    std::vector<std::array<uint32_t, kWarpThreads>> metAt_;  // For each thread, with each lane of a part of its warp.
    std::array<uint32_t, kMostThreads / kWarpThreads> warpMetAt_;
    std::map<uint32_t, std::vector<HeldValue>> held_;  // By thread.
    IntervalMap<Taint> copied_;
    bool hasCopied_;
    std::map<std::pair<uint32_t, uint32_t>, Suspect> suspects_;  // By the load's spot, and the other's.
    DataCache* cache_;
    std::map<std::pair<uint32_t, Site>, Suspect> staleLoads_;
    std::map<const uint8_t*, Run*> runs_;  // By their starts.
    std::vector<Run*> growing_;
    std::vector<Run*> spareRuns_;  // None is freed, as a run may still name one as its follower.
    std::vector<uint8_t> loaded_;  // What the bytes of each run of loads held at its start.
    std::vector<Piece> pieces_[2];
};

}  // namespace opsbuild::emu::simt
