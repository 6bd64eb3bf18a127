// Checks the loads, stores and atomics of a block's threads, and then tells the observers of them in whole ranges.
//
// An access comes before another thread's if a barrier lies between them, or a meeting of both lanes, or if the first
// block has fenced since and the second thread has then used an atomic or read a flag.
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

// One load or store in the kernel's code. A hook runs before its access, and GCC leaves out that of a store which
// follows a load of the same place. So each spot watches its last bytes, until it runs again or its thread waits.
struct Spot {
    uint64_t place;
    const uint8_t* watched = nullptr;
    uint32_t bytes = 0;
    bool writes;
    bool isListed = false;
    bool needsValue = false;   // Of its store, for `rival` or for unwritten data.
    bool followsHeld = false;  // Its store came after the thread had read unwritten data.
    bool polls = false;        // Its loads are known to be the turns of a wait, or guesses for an atomic.
    uint32_t index;
    std::array<uint8_t, 32> before;

    Site site;
    Range extent;  // The allocation or buffer that it is in.
    Memory memory = Memory::kGlobal;
    bool isIgnored = false;  // That is none of the device's memories.
    const uint8_t* previous = nullptr;
    ptrdiff_t stride = 0;
    std::optional<Rival> rival;
};

// A range's last use by a block that has published it.
struct PastUse {
    uint32_t block;
    Use use;

    bool operator==(const PastUse& other) const {
        return block == other.block && use.time == other.use.time && use.spot == other.use.spot &&
               use.kind == other.use.kind;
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
    std::unordered_map<uint64_t, Spot*> spotsByPlace;
    std::array<Spot*, 512> recentSpots{};
    std::vector<Block> blocks;
    IntervalMap<PastUse> past[2];  // Reads and writes, of global memory.
    std::unordered_set<const uint8_t*> flags;
};

class Uses {
public:
    using Load = std::pair<Spot*, Range>;

    void Begin(ThreadHooks& hooks, Core& core, const Instruction& instruction, uint32_t number);
    void End();

    void NoteAtomic(const uint8_t* address, size_t bytes, bool reads);
    // The running thread's last load from here was a turn of a wait, or a guess for an atomic.
    void NotePoll(const void* address);
    void NoteFence(bool isForBlock);
    void NoteMeeting(uint32_t warp, uint32_t lanes);
    void NoteBarrier();
    // The running thread is about to wait.
    void Settle();
    void EndThread();
    void ListLoads(std::vector<Load>& loads) const;
    void WatchAgain(const std::vector<Load>& loads);

    // Before other cores run, and after.
    void Publish();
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
    };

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
    void Settle(Spot& spot);
    void SettleChange(Spot& spot, bool changed);
    void Watch(Spot& spot, const uint8_t* address, size_t bytes);
    void NoteSlowly(Spot& spot, const uint8_t* address, size_t bytes, bool isScalar);
    bool Locate(Spot& spot, const uint8_t* address, size_t bytes);
    bool LocateLocal(Spot& spot, const uint8_t* address, size_t bytes);
    Page& PageFor(const Spot& spot, const uint8_t* address, size_t bytes);
    std::optional<Rival> Touch(Spot& spot, const Span& span, bool writes, Use::Kind kind);
    void MeetOtherBlocks(Page& page, const Range& range, bool writes, Use::Kind kind, std::optional<Rival>& rival);
    bool Precedes(const Use& use) const;
    bool HasAcquiredSince(uint32_t time) const;
    void ReportRace(const Spot& spot, const Span& span, bool writes, Use::Kind kind, const Rival& rival);
    Taint TaintOf(const Spot& spot, const Span& span);
    void Hold(const Span& span, Taint taint);
    void PassOnHeld(const Span& span, bool usesIt);
    void PublishPlane(Page::Plane plane);
    void UpdateCaution();

    static LaunchUses& shared;

    Core* core_;
    const Instruction* instruction_;
    uint64_t launch_ = 0;
    uint32_t block_;  // Among the launch's.
    uint32_t startedAt_;
    uint32_t barrierAt_;
    uint32_t fencedAt_;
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
};

}  // namespace opsbuild::emu::simt
