// The scalar unit's data cache. Each core has its own, which nothing keeps coherent: a line is fetched whole by the
// first access, and written back whole by a flush or at the kernel's end. Transfers do not pass through it.
// The machine's memory is always coherent, so this follows which bytes a device's copy of a line could lack.
#include <string.h>

#include <algorithm>
#include <deque>
#include <map>
#include <utility>

#include "machine/observer.h"
#include "machine/pointer_accesses.h"
#include "machine/sites.h"
#include "observers/check/history.h"
#include "observers/check/places.h"
#include "opsbuild_emu/spec/apis/scalar.h"
#include "opsbuild_emu/spec/apis/state.h"
#include "opsbuild_emu/spec/rules/cache.h"

namespace opsbuild::emu {
namespace {

constexpr size_t kLineBytes = 64;
// A clean line counts as evicted after this many others, which is 32 KB.
constexpr size_t kLinesKept = 512;

using Line = uintptr_t;
using Bytes = uint64_t;  // A bit for each byte of a line.
constexpr Line kNoLine = 0;
constexpr Line kEveryLine = UINTPTR_MAX;

const uint8_t* StartOf(Line line) { return reinterpret_cast<const uint8_t*>(line * kLineBytes); }
Line LastLineOf(const Span& span) { return CacheLineOf(span.start + span.bytes - 1); }

Bytes BytesIn(Line line, const Span& span) {
    const ptrdiff_t from = std::max<ptrdiff_t>(span.start - StartOf(line), 0);
    const ptrdiff_t to = std::min<ptrdiff_t>(span.start + span.bytes - StartOf(line), kLineBytes);
    return ~Bytes{0} >> (kLineBytes - (to - from)) << from;
}

// Those of the span's bytes in the line where memory differs from `values`, or all if these are not known.
Bytes Differing(Line line, const Span& span, const void* values) {
    Bytes bytes = BytesIn(line, span);
    for (Bytes left = values != nullptr ? bytes : 0; left != 0; left &= left - 1) {
        const uint8_t* byte = StartOf(line) + __builtin_ctzll(left);
        if (*byte == static_cast<const uint8_t*>(values)[byte - span.start]) bytes &= ~(left & -left);
    }
    return bytes;
}

// The first run of them.
std::string Describe(Line line, Bytes bytes) {
    const int first = __builtin_ctzll(bytes);
    const Bytes rest = ~(bytes >> first);
    const size_t count = rest != 0 ? __builtin_ctzll(rest) : kLineBytes;
    return DescribePlace(nullptr, {StartOf(line) + first, count, Memory::kGlobal});
}

std::string Describe(const PastWrite& write, const Core& seenBy) {
    return std::string(write.api) + (write.moment.run == seenBy.run ? "" : " on another core");
}

// One core's dealings with one line.
struct Copy {
    uint64_t run;
    bool cached;
    const uint8_t* lastRead;
    Bytes used;  // Since it was fetched.

    // Bytes that the cached line lacks, and those that it may lack, as nothing ordered their write with the fetch.
    Bytes stale;
    Bytes unsure;
    PastWrite missed;
    PastWrite inFlight;  // The core's own transfer, if the current access fetched the line under it.

    Bytes dirty;
    PastWrite store;  // The last one.
    Bytes writtenBack;
    Moment writtenBackAt;
    bool atExit;

    // Others' bytes that a write-back has undone, unless the core stores them too.
    Bytes lost;
    PastWrite lostWrite;

    Bytes Stored() const { return dirty | writtenBack; }
};
using Copies = std::vector<Copy>;

struct Cache {
    std::deque<Line> fetched;
    std::vector<Line> dirty;
    std::vector<Line> losing;
    Line justFlushed = kNoLine;
};

// An access through the cache.
struct Use {
    Core* core;
    Span span;
    PastWrite by;
    bool polls;  // It follows a flush of its line, as in a loop that waits for another core.
};

bool IsCached(const Instruction& instruction) {
    const Api* row = &instruction.row;
    return row == &apis::kGetValue || row == &apis::kSetValue || row == &apis::kElementReference || row == &kPointer;
}

// For the moments of other cores.
bool Precedes(const Moment& earlier, const Core& core, Pipe pipe = Pipe::kScalar) {
    return LaunchOrder().Precedes(earlier, core, pipe);
}

void ReportLost(const Core& core, Line line, Bytes bytes, const PastWrite& store, const PastWrite& other) {
    // Two cores that share a line each find the other.
    if (RecordAgain(rules::kCacheLine, other.site, store.site) ||
        RecordAgain(rules::kCacheLine, store.site, other.site))
        return;
    Record(rules::kCacheLine, &core,
           Format("%s stores into a cache line that is written back whole, which can undo the %s that %s writes",
                  Describe(store, core).c_str(), Describe(line, bytes).c_str(), Describe(other, core).c_str()),
           "Give scalar stores 64-byte lines of their own, or write these values with DataCopyPad or "
           "WriteGmByPassDCache.",
           store.site, other.site);
}

// Reports a use of bytes that `copy` holds back. Where not even the store is ordered before it, that is a race.
bool FindsUnflushed(const Core& core, Line line, Bytes bytes, const Copy& copy, const PastWrite& use, bool polls) {
    if ((bytes & copy.Stored()) == 0) return false;
    const bool own = copy.run == core.run;
    Bytes held = copy.dirty;
    if (!own && (copy.atExit || !polls) && !Precedes(copy.writtenBackAt, core, use.moment.pipe))
        held |= copy.writtenBack;
    if ((held & bytes) == 0 || !(own || Precedes(copy.store.moment, core, use.moment.pipe))) return false;
    const Site site = use.site != 0 ? use.site : CurrentSite();
    if (RecordAgain(rules::kCacheUnflushed, site, copy.store.site)) return true;
    Record(rules::kCacheUnflushed, &core,
           Format("%s uses %s, which %s may have left in the scalar cache", use.api,
                  Describe(line, held & bytes).c_str(), Describe(copy.store, core).c_str()),
           "Call DataCacheCleanAndInvalid after the store, and before the barrier or the transfer.", site,
           copy.store.site);
    return true;
}

class ScalarCache final : public Observer {
public:
    bool BeginLaunch(const LaunchState&) override { return Checking(); }
    void EndLaunch(const LaunchState&, bool) override {
        lines_.clear();
        reference_.core = nullptr;
    }
    void BeginCore(Core& core) override {
        if (caches_.size() <= core.index) caches_.resize(core.index + 1);
        caches_[core.index] = {};
    }

    // The compiler ends a kernel with a flush of the whole cache, unless it is told not to.
    void EndCore(Core& core) override {
        SettleReference();
        if (core.skipsLastFlush) ReportDropped(core);
        FlushAll(core, true);
        for (const Line line : caches_[core.index].losing) {
            Copy& copy = *Find(core, line);
            const Bytes lost = std::exchange(copy.lost, 0) & ~copy.Stored();
            if (lost != 0) ReportLost(core, line, lost, copy.store, copy.lostWrite);
        }
    }

    void OnFlush(Core& core, const volatile void* address) override {
        address != nullptr ? Flush(core, CacheLineOf(address), false) : FlushAll(core, false);
        caches_[core.index].justFlushed = address != nullptr ? CacheLineOf(address) : kEveryLine;
    }

    void BeginInstruction(Core&, const Instruction&) override { SettleReference(); }
    void OnAcquire(Core&, Pipe, SyncToken) override { SettleReference(); }

    void OnAccess(Core& core, const Instruction& instruction, const Access& access) override {
        if (access.span.memory != Memory::kGlobal) return;
        if (IsCached(instruction)) return PassThrough(core, instruction, access);
        const auto end = lines_.upper_bound(LastLineOf(access.span));
        for (auto entry = lines_.lower_bound(CacheLineOf(access.span.start)); entry != end; ++entry) {
            Bypass(core, instruction, access, entry->first, entry->second);
        }
    }

    bool IsFresh() const { return isFresh_; }

    bool IsDirty(const Core& core, const Span& span) {
        for (Line line = CacheLineOf(span.start); line <= LastLineOf(span); ++line) {
            const Copy* copy = Find(core, line);
            if (copy == nullptr || (BytesIn(line, span) & ~copy->dirty) != 0) return false;
        }
        return true;
    }

private:
    static Copy* Find(const Core& core, Copies& copies) {
        const auto own = [&](const Copy& copy) { return copy.run == core.run; };
        const auto found = std::find_if(copies.rbegin(), copies.rend(), own);
        return found != copies.rend() ? &*found : nullptr;
    }
    Copy* Find(const Core& core, Line line) {
        const auto entry = lines_.find(line);
        return entry != lines_.end() ? Find(core, entry->second) : nullptr;
    }

    void ReportDropped(const Core& core) {
        for (const Line line : caches_[core.index].dirty) {
            const Copy* copy = Find(core, line);
            if (copy == nullptr || copy->dirty == 0 || RecordAgain(rules::kCacheUnflushed, copy->store.site)) continue;
            Record(rules::kCacheUnflushed, &core,
                   Format("%s leaves %s in the scalar cache, which the kernel drops when it ends", copy->store.api,
                          Describe(line, copy->dirty).c_str()),
                   "Call DataCacheCleanAndInvalid after the store, or build without --cce-no-dcache-flush.",
                   copy->store.site);
        }
    }

    void PassThrough(Core& core, const Instruction& instruction, const Access& access) {
        const Span& span = access.span;
        const Line flushed = std::exchange(caches_[core.index].justFlushed, kNoLine);
        const Site site = access.kind != Access::Kind::kRead ? CurrentSite() : 0;
        const Use use{&core,
                      span,
                      {LaunchOrder().Now(core, Pipe::kScalar), instruction.api, site},
                      flushed == kEveryLine || flushed == CacheLineOf(span.start)};
        for (Line line = CacheLineOf(span.start); line <= LastLineOf(span); ++line) {
            Copies& copies = Fetch(core, line);
            Bytes& used = Find(core, copies)->used;
            isFresh_ = (used & BytesIn(line, span)) == 0;
            used |= BytesIn(line, span);
            if (access.kind == Access::Kind::kRead) Load(use, line, copies);
            if (access.kind == Access::Kind::kWrite) Store(use, line, copies, Differing(line, span, access.values));
        }
        if (access.kind != Access::Kind::kUnknown) return;
        reference_ = use;
        referred_.assign(span.start, span.start + span.bytes);
    }

    // Whether operator() has read or written shows by the time of the next instruction.
    void SettleReference() {
        if (reference_.core == nullptr) return;
        const Use use = std::exchange(reference_, {});
        const bool stored = memcmp(use.span.start, referred_.data(), referred_.size()) != 0;
        for (Line line = CacheLineOf(use.span.start); line <= LastLineOf(use.span); ++line) {
            Copies& copies = Fetch(*use.core, line);
            stored ? Store(use, line, copies, Differing(line, use.span, referred_.data())) : Load(use, line, copies);
        }
    }

    Copies& Fetch(Core& core, Line line) {
        Copies& copies = lines_[line];
        Copy* own = Find(core, copies);
        if (own != nullptr && own->cached) return copies;
        if (own == nullptr) own = &copies.emplace_back();
        own->run = core.run;
        own->cached = true;
        for (const auto& [span, write] : LastWrites({StartOf(line), kLineBytes, Memory::kGlobal})) {
            if (write.moment.run == core.run) {
                const bool transfer = write.moment.pipe != Pipe::kScalar;
                if (transfer && !LaunchOrder().WaitedFor(write.moment, core)) own->inFlight = write;
            } else if (!Precedes(write.moment, core)) {
                own->unsure |= BytesIn(line, span);
                own->missed = write;
            }
        }
        for (const Copy& other : copies) {
            if (&other == own || other.Stored() == 0) continue;
            if (other.dirty == 0 && Precedes(other.writtenBackAt, core)) continue;
            own->unsure |= other.Stored();
            own->missed = other.store;
        }
        MakeRoom(core, line);
        return copies;
    }

    void MakeRoom(const Core& core, Line line) {
        std::deque<Line>& fetched = caches_[core.index].fetched;
        if (fetched.empty() || fetched.back() != line) fetched.push_back(line);
        if (fetched.size() <= kLinesKept) return;
        const Line oldest = fetched.front();
        fetched.pop_front();
        const Copy* copy = Find(core, oldest);
        if (oldest != line && copy != nullptr && copy->dirty == 0) Flush(core, oldest, false);
    }

    static void Load(const Use& use, Line line, Copies& copies) {
        const Core& core = *use.core;
        Copy& own = *Find(core, copies);
        own.inFlight = {};
        const bool spins = std::exchange(own.lastRead, use.span.start) == use.span.start;
        const Bytes bytes = BytesIn(line, use.span) & ~own.dirty;
        for (const Copy& other : copies) {
            if (&other != &own && FindsUnflushed(core, line, bytes, other, use.by, use.polls)) return;
        }
        // A core that polls a line goes on only once it has fetched what it waits for.
        if (use.polls) own.unsure = 0;
        const Bytes missed = bytes & (own.stale | own.unsure);
        if (missed == 0) return;
        const bool ordered = own.missed.moment.run == core.run || Precedes(own.missed.moment, core);
        if (!ordered && !(spins && (missed & own.stale) != 0)) return void(own.unsure = 0);
        const Site site = use.by.site != 0 ? use.by.site : CurrentSite();
        if (RecordAgain(rules::kCacheStale, site, own.missed.site)) return;
        Record(rules::kCacheStale, &core,
               Format("%s reads %s from a cache line that may have been fetched before %s wrote them", use.by.api,
                      Describe(line, missed).c_str(), Describe(own.missed, core).c_str()),
               "Call DataCacheCleanAndInvalid before this read, or use ReadGmByPassDCache.", site, own.missed.site);
    }

    void Store(const Use& use, Line line, Copies& copies, Bytes changed) {
        const Core& core = *use.core;
        Copy& own = *Find(core, copies);
        const Bytes bytes = BytesIn(line, use.span);
        if (const PastWrite transfer = std::exchange(own.inFlight, {}); transfer.api != nullptr) {
            Record(rules::kCacheLineTransfer, &core,
                   Format("%s stores %s, in a cache line that %s may still be writing", use.by.api,
                          Describe(line, bytes).c_str(), transfer.api),
                   Format("Put the value into the tensor before the copy, or wait with HardEvent::%s_S.",
                          NameOf(transfer.moment.pipe)),
                   use.by.site, transfer.site);
        }
        for (Copy& other : copies) {
            if (&other == &own || changed == 0) continue;
            FindsUnflushed(core, line, changed, other, use.by, false);
            Miss(other, changed, use.by);
        }
        if (own.dirty == 0) caches_[core.index].dirty.push_back(line);
        own.dirty |= bytes;
        own.store = use.by;
    }

    static void Miss(Copy& copy, Bytes bytes, const PastWrite& write) {
        if (!copy.cached) return;
        copy.stale |= bytes;
        copy.missed = write;
    }

    // An access that goes straight to global memory, in a line that some core has used.
    static void Bypass(Core& core, const Instruction& instruction, const Access& access, Line line, Copies& copies) {
        const bool writes = access.kind != Access::Kind::kRead || IsScalarAtomic(instruction);
        const Bytes bytes = Differing(line, access.span, access.kind == Access::Kind::kWrite ? access.values : nullptr);
        if (bytes == 0) return;
        const PastWrite use{LaunchOrder().Now(core, instruction.pipe), instruction.api, writes ? CurrentSite() : 0};
        for (Copy& copy : copies) {
            if (FindsUnflushed(core, line, bytes, copy, use, instruction.pipe == Pipe::kScalar) || !writes) continue;
            const bool late =
                copy.run != core.run && copy.writtenBack != 0 && !Precedes(copy.writtenBackAt, core, instruction.pipe);
            const Bytes others = bytes & ~copy.Stored();
            if (late && others != 0) ReportLost(core, line, others, copy.store, use);
            Miss(copy, bytes, use);
        }
    }

    void Flush(const Core& core, Line line, bool atExit) {
        const auto entry = lines_.find(line);
        Copy* copy = entry != lines_.end() ? Find(core, entry->second) : nullptr;
        if (copy == nullptr) return;
        if (copy->dirty != 0) WriteBack(core, line, *copy, atExit);
        copy->cached = false;
        copy->stale = copy->unsure = copy->used = 0;
        copy->lastRead = nullptr;
        if (copy->writtenBack != 0) return;
        Copies& copies = entry->second;
        copies.erase(copies.begin() + (copy - copies.data()));
        if (copies.empty()) lines_.erase(entry);
    }

    void WriteBack(const Core& core, Line line, Copy& copy, bool atExit) {
        if (const Bytes lost = (copy.stale | copy.unsure) & ~copy.dirty) {
            if (copy.lost == 0) caches_[core.index].losing.push_back(line);
            copy.lost |= lost;
            copy.lostWrite = copy.missed;
        }
        copy.writtenBack |= std::exchange(copy.dirty, 0);
        copy.writtenBackAt = LaunchOrder().Now(core, Pipe::kScalar);
        if (atExit) copy.writtenBackAt.step = UINT32_MAX;
        copy.atExit = atExit;
        if (!atExit) LaunchOrder().Release(core, Pipe::kScalar, LineToken(line));
    }

    void FlushAll(const Core& core, bool atExit) {
        Cache& cache = caches_[core.index];
        for (const Line line : cache.dirty) Flush(core, line, atExit);
        for (const Line line : cache.fetched) Flush(core, line, atExit);
        cache.dirty.clear();
        cache.fetched.clear();
    }

    std::map<Line, Copies> lines_;
    std::vector<Cache> caches_;  // By Core::index.
    bool isFresh_ = false;
    Use reference_{};
    std::vector<uint8_t> referred_;  // What was there when the reference was taken.
};

ScalarCache* scalarCache;

// Ahead of the race checker, whose history must not yet hold the access at hand.
__attribute__((constructor(101))) void Listen() { AddObserver(*(scalarCache = new ScalarCache)); }

}  // namespace

bool IsScalarAtomic(const Instruction& instruction) {
    return instruction.pipe == Pipe::kScalar && strncmp(instruction.row.name, "Atomic", 6) == 0;
}

bool ReadsAfresh(const Instruction& instruction) {
    return IsCached(instruction) ? scalarCache->IsFresh() : &instruction.row == &apis::kReadGmByPassDCache;
}

bool ReadsOwnStore(const Core& core, const Instruction& instruction, const Access& access) {
    return access.kind != Access::Kind::kWrite && IsCached(instruction) && scalarCache->IsDirty(core, access.span);
}

}  // namespace opsbuild::emu
