// Cores that wait for each other by reading a flag in global memory or the SSBuffer until it changes.
//
// One read of a flag looks like any read that races. What tells a poll is that it reads again while the flag has not
// come, and in the serial order it has often come already. So a read that races with a flag's write first gets the
// older bytes, as it may on a device. If it comes back for more, it is a poll, and is ordered after the write.
#pragma once

#include <bitset>
#include <map>
#include <set>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "machine/observer.h"
#include "observers/check/order.h"

namespace opsbuild::emu {

class Polling {
public:
    explicit Polling(Order& order) : order_(order) {}

    // Whether the access, which is to global memory, could be one turn of a loop that polls with a transfer.
    static bool MayPoll(const Instruction& instruction, const Access& access);
    // The same for the write that raises a flag.
    static bool MayRaiseFlag(const Instruction& instruction, const Access& access);

    // Forgets the flags, as other blocks start.
    void BeginCores();
    // For a read that could be one turn of a loop. True if it is known to be a poll.
    bool Read(const Core& core, Pipe pipe, const Span& span, Site site);
    bool HasPolled(const Core& core, const Span& span) const {
        return waiters_[core.index].polled.count(span.start) != 0;
    }
    // For any other access to global memory.
    void NoteProgress(const Core& core, const Access& access);
    // For a write that MayRaiseFlag. False if it is not kept, as its line has raised very many.
    bool Raise(const Core& core, Pipe pipe, const Span& span, const uint8_t* older, bool atomic, Site site);
    // Until a barrier, one write around the cache may overtake another. This follows the write's Raise.
    void NoteUncachedWrite(const Core& core);
    void NoteBarrier(const Core& core) { waiters_[core.index].firstUncached = 0; }
    // Orders what follows on the pipe after what came before the writes that it sees here.
    void Acquire(const Core& core, Pipe pipe, const Span& span);
    bool IsPoll(Site site) const { return polls_.count(site) != 0; }

    // Whether the core has polled for the flags here, or is ordered after one that has.
    bool HaveLanded(const Core& core, Pipe pipe, const Span& span);

    // These give the current instruction's read the older bytes.
    void HoldBack(const Core& core, Pipe pipe, const Span& span);
    void NoteCopy(const Access& write);
    void EndInstruction();

private:
    static constexpr size_t kLineBytes = 64;
    static constexpr size_t kMaxCores = 128;

    // A write's part in one line.
    struct Flag {
        Span span;
        Moment moment;
        bool atomic;
        Order::Clock known;  // What had finished when it started.
        std::bitset<kMaxCores> seenBy;
        std::vector<Moment> seenAt;
        uint8_t older[kLineBytes];
    };

    struct Reread {
        Site first;
        uint32_t times;
        size_t addresses;  // How many the core was reading then.
    };

    struct Waiter {
        std::unordered_map<const uint8_t*, Reread> reads;  // Since its last progress.
        std::set<const uint8_t*> polled;
        const uint8_t* lastWrite = nullptr;
        uint32_t firstUncached = 0;  // The step of that write.
    };

    struct OlderByte {
        const uint8_t* from;
        uint8_t* to;
        uint8_t value;
    };

    template <typename Visit>
    void ForEachLine(const Span& span, Visit visit);
    bool HasLanded(const Flag& flag, const Core& core, Pipe pipe);
    template <typename Visit>
    void ForEachOlderByte(const Core& core, Pipe pipe, const Span& span, Visit visit);

    Order& order_;
    std::unordered_set<Site> polls_;
    std::vector<Waiter> waiters_;
    std::map<uintptr_t, std::vector<Flag>> flags_;        // By line, oldest first.
    std::unordered_map<uint64_t, uint32_t> linesRaised_;  // By site and core.
    std::vector<OlderByte> older_;
    bool isScalar_ = false;  // The read that they are for.
};

}  // namespace opsbuild::emu
