// The checker's view of a vector function. Nothing can order another pipe against a part of one, so each load or store
// in the code gathers its ranges, and the observers hear of them when the function ends. A turn of a loop then costs a
// few comparisons.
#pragma once

#include <vector>

#include "machine/core.h"
#include "opsbuild_emu/spec/apis/registers.h"
#include "units/reg/values.h"

namespace opsbuild::emu::reg {

// In the order of MemType.
enum class Kind : uint8_t { kStore, kLoad, kScalarStore, kScalarLoad };

// Its address tells such a load apart, as the checker follows a mask in UB bit by bit.
inline constexpr Api kMaskLoad = apis::kRegLoadAlign;

// Addresses in UB.
struct Range {
    bool Holds(Range other) const { return start <= other.start && other.end <= end; }
    bool Meets(Range other) const { return start < other.end && other.start < end; }

    int32_t start = 0;
    int32_t end = 0;
};

// The accesses of one place in the code, through one register.
struct Stream {
    const char* Name() const { return function != nullptr ? function : api->name; }
    void NoteLanes(int32_t at, uint32_t bytes) { lanes = used = {at, static_cast<int32_t>(at + bytes)}; }

    uintptr_t place;
    const void* own;
    const Api* api;
    Kind kind;
    uint64_t bit;  // In Tracked::loads.
    Site site;
    Range buffer;
    Range written;  // Known to hold defined values.
    int64_t last;   // Where the instruction started last, and how far that was from the time before.
    int64_t step;
    int16_t touch;  // Its accesses since the last barrier, or 0.
    bool mayRun;
    std::vector<Range> unannounced;
    const char* function = nullptr;  // Of the C API.
    Range lanes{};                   // Of its last load, if that had no mask, and the part that may matter.
    Range used{};
    uint64_t scalar = 0;  // What a scalar load read last.
    // An unaligned load steps over the bytes that it is after. Those beyond are spare, unless the function uses any.
    int64_t wanted = 0;
    std::vector<Range> spare{};
};

// A stream that takes one whole register after another. Up to `limit`, nothing can be wrong with the next.
struct Run {
    const void* own;
    Kind kind;
    int32_t first;
    int32_t next;
    int32_t limit;
    Stream* stream;
};
struct Runs {
    Run open[8];
    uint32_t count;
};
extern __attribute__((visibility("hidden"))) Runs runs;

// The stream of the run that this access goes on with, if there is one.
inline const Stream* GoOn(const void* own, Kind kind, int64_t at) {
    for (Run* run = runs.open; run != runs.open + runs.count; ++run) {
        if (run->next != at || run->own != own || run->kind != kind || at + kBytes > run->limit) continue;
        run->next += kBytes;
        return run->stream;
    }
    return nullptr;
}

// After a load or store of a whole register.
void OfferRun(Stream& stream);

// `base` is an address that `start` was made from.
Stream& Follow(const Api& api, const void* own, Kind kind, int64_t start, int64_t base);
// Returns whether it has marked any of the bytes, which are at `offset` in `to`.
bool WatchLoad(Stream& stream, Counted& counted, int32_t at, uint32_t bytes, Result& to, uint32_t offset);
// Before the bytes change.
void WatchStore(Stream& stream, Counted& counted, int32_t at, const Bytes& from, uint32_t bytes);
// The mark of a load's spare bytes. They are defined, so it has no taint, and to ask for that is to use them.
constexpr Mark kSpare = UINT8_MAX;
void UseSpareBytes();
void SpoilBytes(int32_t at, uint32_t bytes, Mark mark);

// An unaligned store has left bytes in this register, or they have been written.
void NoteHeld(const Alignment& held, bool waits);

}  // namespace opsbuild::emu::reg
