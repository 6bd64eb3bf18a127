// Which fenced accesses a thread has heard of. A flag or an atomic after a fence releases them at its address, and a
// later atomic or load of that flag acquires all that was released there, with what the releasers had acquired.
#pragma once

#include <array>
#include <memory>
#include <unordered_map>
#include <vector>

#include "opsbuild_emu/simt/builtins.h"
#include "units/simt/shadow.h"

namespace opsbuild::emu::simt {

// The times before which a block's accesses have been fenced: for its own threads, and for other blocks.
struct Fences {
    struct Times {
        uint32_t ofAll = 0;
        uint32_t ofWarp = 0;
    };
    using Warp = std::array<Times, 2>;
    using Block = std::array<Warp, kMostThreads / kWarpThreads>;

    Warp own;                             // By the releasing warp's last fences.
    std::shared_ptr<const Block> shared;  // By each warp's before the last barrier. May be null.
};

class Handovers {
public:
    // A list of a thread's acquisitions, which others may share. 0 is the empty one.
    using Known = uint32_t;

    // `block` is among the launch's. An address in UB is of that block alone.
    Known Acquire(Known known, const uint8_t* address, uint32_t block, bool isLocal, uint32_t time);
    void Release(const uint8_t* address, bool isLocal, uint32_t block, const Use& use, const Fences& fences,
                 Known known);
    Known Join(Known one, Known other, uint32_t time);
    // Whether a thread of the block `asking` has heard of this access of `block`.
    bool Covers(Known known, uint32_t asking, uint32_t block, const Use& use);

private:
    // Past this many the lists are not kept up, and a kernel that depends on one is stopped.
    static constexpr size_t kMostEntries = 1 << 22;

    struct Released {
        const uint8_t* address;
        uint32_t time;
        uint32_t block;
        uint32_t warp;
        Fences fences;
        Known known;
        uint32_t earlier;  // At this address, and there by this block.
        uint32_t earlierOfBlock;
        uint32_t seenIn;
    };

    // It has a release and all before that at its address, or else joins two lists.
    struct Step {
        uint32_t time;
        uint32_t released;
        Known earlier;
        Known other;
        uint32_t seenIn;
    };

    struct Question {
        Known known;
        uint32_t asking;
        uint32_t block;
        uint32_t time;
        uint32_t warp;
        bool isAtomic;

        bool operator==(const Question& other) const {
            return known == other.known && asking == other.asking && block == other.block && time == other.time &&
                   warp == other.warp && isAtomic == other.isAtomic;
        }
    };

    using Place = std::pair<const uint8_t*, uint32_t>;
    struct PlaceHash {
        size_t operator()(const Place& place) const {
            return reinterpret_cast<uintptr_t>(place.first) + place.second * 0x9e3779b97f4a7c15ULL;
        }
    };

    bool IsFull() const { return released_.size() + steps_.size() > kMostEntries; }
    Known Add(const Step& step);
    bool Search(const Question& question);
    bool Answers(uint32_t last, const Question& question) const;

    std::vector<Released> released_{1};
    std::vector<Step> steps_{1};
    std::unordered_map<const uint8_t*, uint32_t> latest_;
    std::unordered_map<Place, uint32_t, PlaceHash> latestOfBlock_;
    uint32_t searches_ = 0;
    Question lastQuestion_{};
    bool lastAnswer_ = false;
};

}  // namespace opsbuild::emu::simt
