#include "observers/check/polling.h"

#include <string.h>

#include <algorithm>
#include <utility>

#include "machine/pointer_accesses.h"

namespace opsbuild::emu {
namespace {

constexpr size_t kLargestFlags = 4096;
// Reads of one address, with nothing else done meanwhile, that make a poll.
constexpr uint32_t kReadsOfPoll = 8;
constexpr size_t kMostFlagsPolled = 256;
constexpr uint32_t kLinesKeptForSite = 64;

bool Overlap(const Span& one, const Span& other) {
    return one.start < other.start + other.bytes && other.start < one.start + one.bytes;
}

// A row of flags has a value, zeros, and perhaps whatever the buffer held.
bool HasFewValues(const void* values, size_t bytes) {
    uint32_t seen[3];
    uint32_t* end = seen;
    for (size_t at = 0; at + sizeof(uint32_t) <= bytes; at += sizeof(uint32_t)) {
        uint32_t word;
        memcpy(&word, static_cast<const uint8_t*>(values) + at, sizeof(word));
        if (std::find(seen, end, word) != end) continue;
        if (end == std::end(seen)) return false;
        *end++ = word;
    }
    return true;
}

}  // namespace

bool Polling::MayPoll(const Instruction& instruction, const Access& access) {
    return access.kind == Access::Kind::kRead && instruction.pipe == Pipe::kMte2 && access.span.bytes <= kLargestFlags;
}

bool Polling::MayRaiseFlag(const Instruction& instruction, const Access& access) {
    const size_t bytes = access.span.bytes;
    if (instruction.pipe != Pipe::kMte3 && instruction.pipe != Pipe::kScalar) return false;
    return bytes <= kLineBytes ||
           (bytes <= kLargestFlags && access.values != nullptr && HasFewValues(access.values, bytes));
}

void Polling::BeginCores() {
    waiters_.assign(CurrentLaunch().coreCount, {});
    flags_.clear();
    linesRaised_.clear();
    older_.clear();
}

template <typename Visit>
void Polling::ForEachLine(const Span& span, Visit visit) {
    const uintptr_t last = CacheLineOf(span.start + span.bytes - 1);
    for (auto line = flags_.lower_bound(CacheLineOf(span.start)); line != flags_.end() && line->first <= last; ++line) {
        visit(line->first, line->second);
    }
}

bool Polling::Read(const Core& core, Pipe pipe, const Span& span, Site site) {
    // Most kernels never flush, and so cannot read one address afresh in a loop.
    const bool isCached = pipe == Pipe::kScalar && span.memory == Memory::kGlobal;
    if (isCached && !core.hasFlushed && !IsPoll(site)) return false;
    Waiter& waiter = waiters_[core.index];
    if (waiter.reads.size() > kMostFlagsPolled) waiter.reads.clear();
    Reread& reread = waiter.reads.try_emplace(span.start, Reread{site, 0, 0}).first->second;
    // A loop that also reads new addresses is at work.
    reread.times = reread.addresses == waiter.reads.size() ? reread.times + 1 : 1;
    reread.addresses = waiter.reads.size();
    if (reread.times < kReadsOfPoll && !IsPoll(site) && !HasPolled(core, span)) return false;
    // A loop's first read may have a line of its own.
    if (reread.times > 1) polls_.insert({site, reread.first});
    waiter.polled.insert(span.start);
    Acquire(core, pipe, span);
    return true;
}

void Polling::NoteProgress(const Core& core, const Access& access) {
    Waiter& waiter = waiters_[core.index];
    const bool writes = access.kind == Access::Kind::kWrite || access.kind == Access::Kind::kAtomic;
    // A loop that waits may raise its own flag again, or read its limit.
    const bool idles = writes ? std::exchange(waiter.lastWrite, access.span.start) == access.span.start
                              : access.span.bytes <= kLineBytes;
    if (!idles && !waiter.reads.empty()) waiter.reads.clear();
}

bool Polling::Raise(const Core& core, Pipe pipe, const Span& span, const uint8_t* older, bool atomic, Site site) {
    uint32_t& raised = linesRaised_[uint64_t{site} << 32 | core.index];
    if (raised >= kLinesKeptForSite) return false;
    Flag flag{{}, order_.Now(core, pipe), atomic, order_.Known(core, pipe), {}, {}, {}};
    if (const uint32_t step = waiters_[core.index].firstUncached; step != 0 && pipe == Pipe::kScalar) {
        flag.known.own[static_cast<int>(Pipe::kScalar)] = step - 1;
    }
    const uint8_t* const end = span.start + span.bytes;
    for (const uint8_t* start = span.start; start < end; start += flag.span.bytes, ++raised) {
        const size_t room = kLineBytes - reinterpret_cast<uintptr_t>(start) % kLineBytes;
        flag.span = {start, std::min<size_t>(room, end - start), Memory::kGlobal};
        memcpy(flag.older, older + (start - span.start), flag.span.bytes);
        flags_[CacheLineOf(start)].push_back(flag);
    }
    return true;
}

void Polling::NoteUncachedWrite(const Core& core) {
    uint32_t& first = waiters_[core.index].firstUncached;
    if (first == 0) first = order_.Now(core, Pipe::kScalar).step;
}

void Polling::Acquire(const Core& core, Pipe pipe, const Span& span) {
    Moment now = order_.Now(core, pipe);
    now.isScalarRead = pipe == Pipe::kScalar;
    ForEachLine(span, [&](uintptr_t line, std::vector<Flag>& flags) {
        order_.Acquire(core, pipe, LineToken(line));
        for (Flag& flag : flags) {
            if (flag.seenBy[core.index] || flag.moment.run == core.run || !Overlap(flag.span, span)) continue;
            flag.seenBy[core.index] = true;
            flag.seenAt.push_back(now);
            order_.Learn(core, pipe, flag.known);
        }
    });
}

bool Polling::HasLanded(const Flag& flag, const Core& core, Pipe pipe) {
    const auto precedes = [&](const Moment& moment) { return order_.Precedes(moment, core, pipe); };
    return flag.moment.run == core.run || flag.seenBy[core.index] || precedes(flag.moment) ||
           std::any_of(flag.seenAt.begin(), flag.seenAt.end(), precedes);
}

// Calls visit(byte, value) for the writes that may not have landed, from the newest to the oldest.
template <typename Visit>
void Polling::ForEachOlderByte(const Core& core, Pipe pipe, const Span& span, Visit visit) {
    ForEachLine(span, [&](uintptr_t, const std::vector<Flag>& flags) {
        std::bitset<kLineBytes> landed;
        for (auto flag = flags.rbegin(); flag != flags.rend(); ++flag) {
            if (!Overlap(flag->span, span)) continue;
            const bool hasLanded = HasLanded(*flag, core, pipe);
            if (hasLanded && flag->atomic) continue;
            const uint8_t* const end = std::min(flag->span.start + flag->span.bytes, span.start + span.bytes);
            for (const uint8_t* byte = std::max(flag->span.start, span.start); byte < end; ++byte) {
                const size_t place = reinterpret_cast<uintptr_t>(byte) % kLineBytes;
                if (hasLanded) landed[place] = true;
                if (!landed[place]) visit(byte, flag->older[byte - flag->span.start]);
            }
        }
    });
}

bool Polling::HaveLanded(const Core& core, Pipe pipe, const Span& span) {
    bool landed = true;
    ForEachOlderByte(core, pipe, span, [&](const uint8_t*, uint8_t) { landed = false; });
    return landed;
}

void Polling::HoldBack(const Core& core, Pipe pipe, const Span& span) {
    isScalar_ = pipe == Pipe::kScalar;
    ForEachOlderByte(core, pipe, span,
                     [&](const uint8_t* byte, uint8_t value) { older_.push_back({byte, nullptr, value}); });
}

void Polling::NoteCopy(const Access& write) {
    const auto* source = static_cast<const uint8_t*>(write.values);
    for (auto byte = older_.rbegin(); byte != older_.rend() && byte->to == nullptr; ++byte) {
        if (source == nullptr || byte->from < source || byte->from >= source + write.span.bytes) continue;
        byte->to = const_cast<uint8_t*>(write.span.start) + (byte->from - source);
    }
}

void Polling::EndInstruction() {
    for (const OlderByte& byte : older_) {
        if (isScalar_) ShowOlderByte(byte.from, byte.value);
        if (byte.to != nullptr) *byte.to = byte.value;
    }
    older_.clear();
}

}  // namespace opsbuild::emu
