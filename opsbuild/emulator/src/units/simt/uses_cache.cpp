// Loads for which a device may give an older value, from the threads' cache.
#include "machine/observer.h"
#include "machine/sites.h"
#include "observers/check/places.h"
#include "opsbuild_emu/spec/rules/simt.h"
#include "units/simt/lines.h"
#include "units/simt/uses.h"

namespace opsbuild::emu::simt {

// Copies and the scalar unit also go around that cache.
class Uses::OtherWrites final : public Observer {
    bool BeginLaunch(const LaunchState&) override { return Checking(); }

    void OnAccess(Core&, const Instruction& instruction, const Access& access) override {
        const Span& span = access.span;
        if (access.kind == Access::Kind::kRead || access.kind == Access::Kind::kUnknown ||
            span.memory != Memory::kGlobal || shared.launch != LaunchSerial() || &instruction == shared.publishing) {
            return;
        }
        shared.otherWrites.Assign(span.start, span.start + span.bytes, {++shared.clock, CurrentSite()});
    }
};
const bool Uses::kHearsOtherWrites = AddObserver(*new OtherWrites);

void Uses::NoteFlush(const uint8_t* address) { cache_->Flush(address, Tick()); }

// Takes the bytes that are older in the cache out of `clear`. If the load has any, returns the write that they lack.
std::optional<Write> Uses::FindStale(const Range& range, Range& clear) {
    std::optional<Write> missed;
    const auto meet = [&](const Range& written, const Write& write) {
        cache_->ForEachOlder(written, write.time, [&](const Range& stale) {
            if (clear.Avoid(stale, range)) missed = write;
        });
    };
    const Range around = clear;
    shared.otherWrites.ForEach(around.start, around.end,
                               [&](auto start, auto end, const Write& write) { meet({start, end}, write); });
    shared.past[1].ForEach(around.start, around.end, [&](auto start, auto end, const PastUse& past) {
        if (shared.blocks[past.block].core == shared.blocks[block_].core) return;
        meet({start, end}, {past.use.time, shared.spots[past.use.spot].site});
    });
    return missed;
}

// `own` is the block's last write of the bytes, which has brought the cache up to date.
void Uses::NoteStale(Spot& spot, const Span& span, const Write& missed, const Use& own) {
    if (own.time > missed.time || spot.guesses) return;
    const LoadText text = TextOfLoad(spot.site);
    // Such a loop would go round once more.
    if (text.flushes) return NoteFlush(span.start);
    if (!text.skipsCache) SuspectStale(spot, span, missed.site);
}

// Whether the load is meant to come before or after the flag. If before, each later turn of its loop finds its line.
bool Uses::NoteWait(Spot& spot, const Span& span, const Rival& rival) {
    const LoadText text = TextOfLoad(spot.site);
    if (rival.block != kNoBlock && text.waits && !text.flushes && !text.skipsCache) {
        SuspectStale(spot, span, shared.spots[rival.use.spot].site);
    }
    spot.skipsCache = text.skipsCache;
    return text.waits || text.skipsCache;
}

// Threads of several cores take turns at the bytes, as under a lock. Here the cores happen not to alternate.
void Uses::NoteTurn(Spot& spot, const Span& span, const Use& own, const PastUse& past) {
    if (own.kind != Use::kPlain || own.spot != past.use.spot || HasMetSince(own) || !Precedes(own)) return;
    if (cache_->WasFlushedSince(span.start, own.time)) return;
    const LoadText text = TextOfLoad(spot.site);
    if (!text.skipsCache && !text.flushes) SuspectStale(spot, span, shared.spots[past.use.spot].site);
}

void Uses::SuspectStale(const Spot& spot, const Span& span, Site write) {
    if (staleLoads_.count({spot.index, write}) != 0) return;
    staleLoads_[{spot.index, write}] = {
        CulpritOf(core_),
        Format("thread %u reads %s, which another core or a copy changes, and may get an older value from its cache",
               core_->thread, DescribePlace(core_, span).c_str()),
        {spot.site, write}};
}

// An atomic checks its own guess.
void Uses::ReportStaleLoads() {
    for (const auto& [key, suspect] : staleLoads_) {
        if (shared.spots[key.first].guesses) continue;
        Record(rules::kThreadCacheStale, suspect.culprit, suspect.message,
               "Read it through a volatile pointer or with asc_ldcg, or call asc_dcci_single first.", suspect.sites[0],
               suspect.sites[1]);
    }
}

}  // namespace opsbuild::emu::simt
