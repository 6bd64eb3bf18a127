#include "units/reg/watch.h"

#include <stdlib.h>

#include <algorithm>
#include <utility>

#include "machine/findings.h"
#include "machine/observer.h"
#include "machine/pointer_accesses.h"
#include "machine/sites.h"
#include "machine/vector_function.h"
#include "opsbuild_emu/buffers.h"
#include "opsbuild_emu/c_calls.h"
#include "opsbuild_emu/pointers.h"
#include "opsbuild_emu/spec/apis/registers.h"
#include "opsbuild_emu/spec/rules/memory.h"
#include "opsbuild_emu/spec/rules/registers.h"

namespace opsbuild::emu::reg {
namespace {

constexpr int kUb = static_cast<int>(Memory::kUb);
constexpr size_t kLargestUb = 256 << 10;
constexpr size_t kMostStreams = 1024;
constexpr size_t kMostUnannounced = 4096;
constexpr const char* kBoundsFix = "Make the buffer larger, or check the mask and the address.";
constexpr const char* kKindNames[] = {"VEC_STORE", "VEC_LOAD", "SCALAR_STORE", "SCALAR_LOAD"};

bool Stores(Kind kind) { return kind == Kind::kStore || kind == Kind::kScalarStore; }
bool IsScalar(Kind kind) { return kind >= Kind::kScalarStore; }

struct Touch {
    uint16_t stream;
    uint32_t barriers;  // How many came before it.
};

// Which touch came last to each byte. Numbers only grow, so a new vector function need not clear them.
struct Shadow {
    void Note(Range range, int16_t touch) {
        std::fill(touches + range.start, touches + range.end, touch);
        hull = hull.end == 0 ? range : Range{std::min(hull.start, range.start), std::max(hull.end, range.end)};
    }

    Range hull;
    int16_t touches[kLargestUb];
};

struct Held {
    const Alignment* held;
    Site site;
};

// A store over the later lanes of a stream's last load, which a mask may yet leave out.
struct Overwrite {
    const Stream* load;
    const Stream* store;
    int32_t address;
};

struct Function {
    bool isOpen;
    Stream streams[kMostStreams];
    uint16_t streamCount;
    uint16_t recent[256];  // A guess at the stream of each place.
    Touch touches[INT16_MAX + 1];
    int firstTouch = 1, nextTouch = 1;
    uint32_t barriers;
    uint32_t lastBarrier[4][4];  // By the earlier kind and the later one.
    Shadow stored;
    // A load's first byte always counts. Its other lanes do until a mask leaves them out.
    Shadow loaded;
    Shadow lanes;
    std::vector<Overwrite> overwrites;
    bool hasUnannouncedStores;
    bool usesSpareBytes;
    std::vector<Held> held;
};
Function& function = *new Function();

uint8_t* Ub() { return ThisCore().base[kUb]; }
Span SpanOf(Range range) { return {Ub() + range.start, static_cast<size_t>(range.end - range.start), Memory::kUb}; }

void AnnounceTo(Instruction& instruction, Stream& stream) {
    std::vector<Range>& ranges = stream.unannounced;
    std::sort(ranges.begin(), ranges.end(), [](Range one, Range other) { return one.start < other.start; });
    const Operand ub{Ub(), Memory::kUb};
    for (auto next = ranges.begin(); next != ranges.end();) {
        Range range = *next;
        for (++next; next != ranges.end() && next->start <= range.end; ++next)
            range.end = std::max(range.end, next->end);
        if (Stores(stream.kind)) {
            instruction.Write(ub, range.start, range.end - range.start);
        } else {
            instruction.Read(ub, range.start, range.end - range.start);
        }
    }
    ranges.clear();
}

void Announce(Stream& stream) {
    if (stream.unannounced.empty()) return;
    const EarlierSite site(stream.site);
    const char* const current = ExchangeCFunction(stream.function);
    Instruction instruction(*stream.api, Pipe::kVector);
    ExchangeCFunction(current);
    AnnounceTo(instruction, stream);
}

void AnnounceStores() {
    if (!std::exchange(function.hasUnannouncedStores, false)) return;
    for (uint16_t index = 0; index < function.streamCount; ++index) {
        if (Stores(function.streams[index].kind)) Announce(function.streams[index]);
    }
}

inline void Gather(Stream& stream, Counted& counted, Range range) {
    std::vector<Range>& ranges = stream.unannounced;
    if (!ranges.empty() && ranges.back().start <= range.start && range.start <= ranges.back().end) {
        ranges.back().end = std::max(ranges.back().end, range.end);
    } else {
        ranges.push_back(range);
    }
    if (counted.instruction) {
        AnnounceTo(*counted.instruction, stream);
    } else if (ranges.size() == kMostUnannounced || !function.isOpen) {
        Announce(stream);
    }
}

// From here on, no earlier access is known.
void ForgetTouches() {
    if (function.nextTouch > INT16_MAX / 2) {
        for (Shadow* shadow : {&function.stored, &function.loaded, &function.lanes}) {
            std::fill_n(shadow->touches, kLargestUb, 0);
        }
        function.nextTouch = 1;
    }
    function.firstTouch = function.nextTouch;
    function.stored.hull = function.loaded.hull = function.lanes.hull = {};
    for (uint16_t index = 0; index < function.streamCount; ++index) function.streams[index].touch = 0;
}

void ForgetStreams() {
    function.streamCount = runs.count = 0;
    function.overwrites.clear();
    running.hasScalarLoads = false;
    ForgetTouches();
}

inline int16_t TouchOf(Stream& stream) {
    if (stream.touch != 0 && function.touches[stream.touch].barriers == function.barriers) return stream.touch;
    if (function.nextTouch > INT16_MAX) ForgetTouches();
    function.touches[function.nextTouch] = {static_cast<uint16_t>(&stream - function.streams), function.barriers};
    return stream.touch = function.nextTouch++;
}

// Records what the run has done. Once the function has ended, no later access will ask for that.
void Close(Run& run, bool hasEnded = false) {
    Stream& stream = *run.stream;
    const Range done{run.first, run.next};
    run = runs.open[--runs.count];
    if (done.start == done.end) return;
    stream.last = done.end - kBytes;
    stream.unannounced.push_back(done);
    function.hasUnannouncedStores |= Stores(stream.kind);
    if (hasEnded) return;
    if (Stores(stream.kind)) return function.stored.Note(done, TouchOf(stream));
    for (int32_t at = done.start; at < done.end; at += kBytes) function.loaded.Note({at, at + 1}, TouchOf(stream));
    function.lanes.Note(done, TouchOf(stream));
    stream.NoteLanes(stream.last, kBytes);
}

void CloseRunsOf(const Stream& stream) {
    for (uint32_t index = runs.count; index-- != 0;) {
        if (runs.open[index].stream == &stream) Close(runs.open[index]);
    }
}

// Before another access to these bytes. A run that is cut short would only be so again.
inline void CloseRuns(Range range, bool stores) {
    for (uint32_t index = runs.count; index-- != 0;) {
        Run& run = runs.open[index];
        if (!(stores || Stores(run.kind)) || !range.Meets({run.first, run.limit})) continue;
        run.stream->mayRun = false;
        Close(run);
    }
}

void AnnounceAccesses() {
    while (runs.count != 0) Close(runs.open[0], true);
    for (uint16_t index = 0; index < function.streamCount; ++index) {
        Stream& stream = function.streams[index];
        if (function.usesSpareBytes || function.isOpen) {
            stream.unannounced.insert(stream.unannounced.end(), stream.spare.begin(), stream.spare.end());
        }
        Announce(stream);
    }
}

// Returns the part of the load that surely counts as read.
Range WithoutSpareBytes(Stream& stream, int32_t at, Range range, Result& to, uint32_t offset) {
    const auto end = static_cast<int32_t>(std::clamp<int64_t>(at + stream.wanted, range.start, range.end));
    if (end == range.end || end == range.start) return range;
    if (!stream.spare.empty() && stream.spare.back().start <= end && end <= stream.spare.back().end) {
        stream.spare.back().end = std::max(stream.spare.back().end, range.end);
    } else {
        stream.spare.push_back({end, range.end});
    }
    Mark* const marks = to.Marks() + offset;
    std::replace(marks + (end - range.start), marks + (range.end - range.start), Mark{0}, kSpare);
    return {range.start, end};
}

// `loads` are those that a store's values have waited for.
bool IsOrdered(int16_t touch, const Stream& now, uint64_t loads) {
    if (touch < function.firstTouch) return true;
    const auto [index, barriers] = function.touches[touch];
    const Stream& before = function.streams[index];
    const auto isBarred = [&, barriers = barriers](Kind later) {
        return function.lastBarrier[static_cast<int>(before.kind)][static_cast<int>(later)] > barriers;
    };
    if (before.own == now.own || isBarred(now.kind)) return true;
    return Stores(before.kind) ? loads != 0 && isBarred(Kind::kLoad) : (loads & before.bit) != 0;
}

// Calls visit(offset in the range, the earlier stream) for each byte whose last touch nothing orders before this one.
template <typename Visit>
void ForEachHazard(const Shadow& shadow, Range range, const Stream& now, uint64_t loads, Visit visit) {
    if (!shadow.hull.Meets(range)) return;
    const int16_t* const touches = shadow.touches + range.start;
    const int16_t first = function.firstTouch, known = IsOrdered(touches[0], now, loads) ? touches[0] : 0;
    const int32_t bytes = range.end - range.start;
    int16_t others = 0;
    for (int32_t at = 0; at < bytes; ++at) others |= touches[at] >= first && touches[at] != known;
    for (int32_t at = 0, ordered = known; others != 0 && at < bytes; ++at) {
        if (touches[at] == ordered) continue;
        if (IsOrdered(touches[at], now, loads)) {
            ordered = touches[at];
        } else {
            visit(at, function.streams[function.touches[touches[at]].stream]);
        }
    }
}

std::string HazardText(const Stream& now, int32_t address, const Stream& before) {
    return Format("%s %s address %d of UB, which %s may still be %s", now.Name(), Stores(now.kind) ? "writes" : "reads",
                  address, before.Name(), Stores(before.kind) ? "writing" : "reading");
}

const char* HazardFix(const Stream& now, const Stream& before) {
    static std::string* const fixes = new std::string[16];
    const int earlier = static_cast<int>(before.kind), later = static_cast<int>(now.kind);
    std::string& fix = fixes[4 * earlier + later];
    if (fix.empty()) {
        fix = Format("Put Reg::LocalMemBar<MemType::%s, MemType::%s>() between them.", kKindNames[earlier],
                     kKindNames[later]);
    }
    return fix.c_str();
}

void ReportHazard(const Stream& now, int32_t address, const Stream& before) {
    if (RecordAgain(rules::kLocalMemBar, now.site, before.site)) return;
    Record(rules::kLocalMemBar, runningCore, HazardText(now, address, before), HazardFix(now, before), now.site,
           before.site);
}

void NoteOverwrite(const Stream& store, int32_t address, const Stream& load) {
    if (!load.used.Holds({address, address + 1})) return ReportHazard(store, address, load);
    for (Overwrite& known : function.overwrites) {
        if (known.load == &load && known.store == &store) return void(known.address = std::min(known.address, address));
    }
    function.overwrites.push_back({&load, &store, address});
}

// Those of one load, or of all. No mask can excuse them any more.
void ReportOverwrites(const Stream* load) {
    std::vector<Overwrite>& all = function.overwrites;
    const auto settle = [&](const Overwrite& each) {
        if (load != nullptr && each.load != load) return false;
        if (each.address < each.load->used.end) ReportHazard(*each.store, each.address, *each.load);
        return true;
    };
    all.erase(std::remove_if(all.begin(), all.end(), settle), all.end());
}

// Marks the bytes that an earlier store may still change. A store passes `from`: the same values do no harm.
void MarkHazards(const Stream& now, Range range, const Bytes* from, Result& to, uint32_t offset) {
    const Stream* named = nullptr;
    Mark mark = 0;
    ForEachHazard(function.stored, range, now, from != nullptr ? from->loads : 0,
                  [&](int32_t at, const Stream& before) {
                      if (IsScalar(now.kind)) {
                          if (std::exchange(named, &before) != &before) ReportHazard(now, range.start + at, before);
                          return;
                      }
                      if (from != nullptr && from->bytes[at] == Ub()[range.start + at]) return;
                      if (std::exchange(named, &before) != &before) {
                          mark = NewMark(rules::kLocalMemBar, HazardText(now, range.start + at, before),
                                         HazardFix(now, before), before.site);
                      }
                      to.AddMark(offset + at, 1, mark);
                  });
}

std::string OutsideText(const Stream& stream, Range range) {
    const bool before = range.start < stream.buffer.start;
    return Format("%s %s %d bytes at address %d of UB, outside its buffer, which %s at %d", stream.Name(),
                  Stores(stream.kind) ? "writes" : "reads", range.end - range.start, range.start,
                  before ? "starts" : "ends", before ? stream.buffer.start : stream.buffer.end);
}

void ReportOutside(const Stream& stream, Range range, const Rule& rule = rules::kTensorBounds) {
    if (!RecordAgain(rule, stream.site)) Record(rule, runningCore, OutsideText(stream, range), kBoundsFix, stream.site);
}

// Kernels that work often store a whole last vector, over bytes that nothing uses.
void MarkOverrun(const Stream& stream, Range range, Result& doubts) {
    const int32_t inside = stream.buffer.end - range.start;
    if (IsScalar(stream.kind) || range.start < stream.buffer.start || inside <= 0) return ReportOutside(stream, range);
    ReportOutside(stream, range, rules::kTensorBoundsLastVector);
    doubts.AddMark(inside, range.end - stream.buffer.end,
                   NewMark(rules::kTensorBounds, OutsideText(stream, range), kBoundsFix));
}

void MarkUnwritten(Stream& stream, Counted& counted, Range range, Result& to, uint32_t offset) {
    AnnounceStores();
    stream.written = {range.start, range.start};
    stream.written.end += WrittenBytes(SpanOf({range.start, stream.buffer.end}));
    if (stream.written.Holds(range)) return;
    std::optional<Instruction> own;
    const Instruction& instruction =
        counted.instruction ? *counted.instruction : own.emplace(*stream.api, Pipe::kVector);
    for (const Tainted& part : FindTainted(instruction, SpanOf(range))) {
        const bool isMask = stream.api == &kMaskLoad;
        const Taint taint = isMask ? part.taint : TaintOfValue(&part.taint, 1);
        if (stream.kind == Kind::kScalarLoad) ReportTaintedScalar(*stream.api, taint);
        to.AddMark(offset + part.offset, part.bytes, MarkOf(taint));
    }
}

// An address belongs where its base does. But a base near a buffer's end may have been moved back from the next.
void FindBuffer(Stream& stream, int64_t start, int64_t base) {
    const BufferSlot* slot = base < start ? BufferBehind(Ub() + base) : nullptr;
    if (slot == nullptr || base < slot->address ||
        (base != slot->address && base + kBytes > slot->address + slot->bytes)) {
        slot = BufferBehind(Ub() + start);
    }
    const int32_t first = slot != nullptr ? slot->address : 0;
    stream.buffer = {first, static_cast<int32_t>(slot != nullptr ? first + slot->bytes : ThisCore().capacity[kUb])};
    stream.written = {};
}

// Tells the kernel's instructions apart, also where they share a helper function. It is much cheaper than a Site.
__attribute__((always_inline)) inline uintptr_t CurrentPlace() {
    const auto top = reinterpret_cast<uintptr_t>(RunningCore().stackTop);
    auto frame = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
    uintptr_t place = 0;
    for (int depth = 0; depth < 6; ++depth) {
        const auto* const saved = reinterpret_cast<const uintptr_t*>(frame);
        place = (place << 11 | place >> 53) ^ saved[1];
        if (saved[0] <= frame || saved[0] >= top || saved[0] % 8 != 0) break;
        frame = saved[0];
    }
    return place;
}

Stream& FindStream(const Api& api, uintptr_t place, const void* own, Kind kind, int64_t start, int64_t base) {
    for (uint16_t index = 0; index < function.streamCount; ++index) {
        Stream& stream = function.streams[index];
        if (stream.place == place && stream.own == own && stream.kind == kind) return stream;
    }
    if (function.streamCount == kMostStreams) {
        AnnounceAccesses();
        ReportOverwrites(nullptr);
        ForgetStreams();
    }
    Stream& stream = function.streams[function.streamCount];
    stream.unannounced.clear();
    stream = {place, own, &api, kind, 1ULL << function.streamCount++ % 64, CurrentSite(), {}, {},
              start, 0,   0,    true, std::move(stream.unannounced)};
    stream.function = RunningCFunction();
    FindBuffer(stream, start, base);
    return stream;
}

// The function's own pointers are on the vector pipe too. Its other accesses, to arguments and tiling data, are not
// watched.
void TakePointer(const void* address, size_t bytes, bool writes) {
    const uintptr_t at = reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(Ub());
    // All scalar accesses are in order, as if they shared a register.
    Stream& stream = Follow(kPointer, nullptr, writes ? Kind::kScalarStore : Kind::kScalarLoad, at, at);
    if (!writes) {
        stream.scalar = 0;
        memcpy(&stream.scalar, address, std::min(bytes, sizeof(stream.scalar)));
        running.hasScalarLoads = true;
    }
    Counted counted(kPointer);
    Result unused;
    for (uint32_t done = 0; done < bytes; done += kBytes) {
        const uint32_t size = std::min<size_t>(bytes - done, kBytes);
        if (writes) {
            WatchStore(stream, counted, at + done, {Ub() + at + done, nullptr, 0}, size);
        } else {
            WatchLoad(stream, counted, at + done, size, unused, 0);
        }
    }
}

void RunOutside(const Api& api) {
    ForgetStreams();
    if (hasUnmarkedFunctions) return;
    Report(rules::kVectorFunction, "Put it in a __simd_vf__ function, or in a __VEC_SCOPE__ block.",
           "%s is called outside any vector function", api.name);
}

void ReportHeld(Site site) {
    Record(rules::kUnalignedStore, runningCore,
           "Reg::StoreUnAlign keeps its last bytes in its register, and no StoreUnAlignPost writes them",
           "Call StoreUnAlignPost after the last StoreUnAlign.", site);
}

// This is an observer only to learn of each launch, since one that was stopped has left its function open.
class Launches final : public Observer {
    bool BeginLaunch(const LaunchState&) override {
        const char* const profile = getenv("OPSBUILD_EMU_PROFILE");
        running = {running.life + 1, Checking(), profile != nullptr && *profile != '\0'};
        function.isOpen = false;
        function.held.clear();
        ForgetStreams();
        ForgetMarks();
        return false;
    }
};
[[maybe_unused]] const bool kAdded = AddObserver(*new Launches);

}  // namespace

bool hasUnmarkedFunctions = false;
Runs runs;
__thread const volatile void* origin __attribute__((tls_model("initial-exec")));

Stream& Follow(const Api& api, const void* own, Kind kind, int64_t start, int64_t base) {
    if (!function.isOpen) RunOutside(api);
    const uintptr_t place = CurrentPlace();
    uint16_t& guess = function.recent[(place + reinterpret_cast<uintptr_t>(own)) * 0x9e3779b97f4a7c15ULL >> 56];
    Stream* stream = &function.streams[guess];
    if (guess >= function.streamCount || stream->place != place || stream->own != own) {
        stream = &FindStream(api, place, own, kind, start, base);
        guess = stream - function.streams;
    }
    CloseRunsOf(*stream);
    const int64_t step = start - stream->last;
    if (step != 0 && (start < stream->buffer.start || start >= stream->buffer.end)) {
        // A loop that keeps its step has overrun. Any other change of buffer is meant.
        const bool keepsStep = stream->step != 0 ? step == stream->step : step > 0 && step <= kBytes;
        if (!keepsStep) FindBuffer(*stream, start, base);
    }
    stream->last = start;
    stream->step = step;
    return *stream;
}

void OfferRun(Stream& stream) {
    if (running.counts || !stream.mayRun || stream.step != kBytes || runs.count == std::size(runs.open)) return;
    const bool stores = Stores(stream.kind);
    const Range within = stores ? stream.buffer : stream.written;
    Range free{static_cast<int32_t>(stream.last + kBytes), within.end};
    const auto avoid = [&](Range used) {
        if (free.Meets(used)) free.end = used.start;
    };
    avoid(function.stored.hull);
    if (stores) avoid(function.lanes.hull);
    for (const Run* run = runs.open; run != runs.open + runs.count; ++run) {
        if (stores || Stores(run->kind)) avoid({run->first, run->limit});
    }
    if (free.start < within.start || free.end - free.start < static_cast<int32_t>(kBytes)) return;
    runs.open[runs.count++] = {stream.own, stream.kind, free.start, free.start, free.end, &stream};
}

bool WatchLoad(Stream& stream, Counted& counted, int32_t at, uint32_t bytes, Result& to, uint32_t offset) {
    const Range whole{at, static_cast<int32_t>(at + bytes)};
    if (!running.checks) return Gather(stream, counted, whole), false;
    CloseRuns(whole, false);
    if (!function.overwrites.empty()) ReportOverwrites(&stream);
    running.spentLoads &= ~stream.bit;
    stream.lanes = stream.used = {};
    Range range = whole;
    if (!stream.written.Holds(whole)) {
        range = {std::clamp(stream.buffer.start, at, whole.end), std::clamp(stream.buffer.end, at, whole.end)};
        if (stream.kind == Kind::kScalarLoad && !range.Holds(whole)) {
            ReportOutside(stream, whole);
        } else if (!range.Holds(whole)) {
            const Mark mark = NewMark(rules::kTensorBounds, OutsideText(stream, whole),
                                      "Leave those lanes out with a mask, or make the buffer larger.");
            to.AddMark(offset, range.start - at, mark);
            to.AddMark(offset + range.end - at, whole.end - range.end, mark);
        }
        if (range.start >= range.end) return true;
        offset += range.start - at;
        if (!stream.written.Holds(range)) MarkUnwritten(stream, counted, range, to, offset);
    }
    if (function.stored.hull.Meets(range)) MarkHazards(stream, range, nullptr, to, offset);
    function.loaded.Note({range.start, range.start + 1}, TouchOf(stream));
    function.lanes.Note(range, TouchOf(stream));
    const bool hasSpare = stream.wanted > 0 && function.isOpen && !counted.instruction;
    Gather(stream, counted, hasSpare ? WithoutSpareBytes(stream, at, range, to, offset) : range);
    return to.View().marks != nullptr;
}

void WatchStore(Stream& stream, Counted& counted, int32_t at, const Bytes& from, uint32_t bytes) {
    const Range range{at, static_cast<int32_t>(at + bytes)};
    if (!running.checks) return Gather(stream, counted, range);
    CloseRuns(range, true);
    Result doubts;
    if (!stream.buffer.Holds(range)) MarkOverrun(stream, range, doubts);
    ForEachHazard(function.loaded, range, stream, from.loads,
                  [&](int32_t offset, const Stream& before) { ReportHazard(stream, at + offset, before); });
    const Stream* named = nullptr;
    ForEachHazard(function.lanes, range, stream, from.loads, [&](int32_t offset, const Stream& before) {
        const bool isFirstByte = function.loaded.touches[at + offset] == function.lanes.touches[at + offset];
        if (std::exchange(named, &before) != &before && !isFirstByte) NoteOverwrite(stream, at + offset, before);
    });
    running.spentLoads |= from.loads;
    if (function.stored.hull.Meets(range)) MarkHazards(stream, range, &from, doubts, 0);
    function.stored.Note(range, TouchOf(stream));
    function.hasUnannouncedStores = true;
    Gather(stream, counted, range);
    for (const Mark* marks : {from.marks, doubts.View().marks}) {
        for (uint32_t first = 0, end; marks != nullptr && first < bytes; first = end) {
            for (end = first; end < bytes && marks[end] == marks[first];) ++end;
            if (marks[first] != 0) SpoilBytes(at + first, end - first, marks[first]);
        }
    }
}

uint64_t LoadsOfScalar(uint64_t value, uint32_t size) {
    uint64_t loads = 0;
    for (uint16_t index = 0; index < function.streamCount; ++index) {
        const Stream& stream = function.streams[index];
        if (stream.kind == Kind::kScalarLoad && memcmp(&stream.scalar, &value, size) == 0) loads |= stream.bit;
    }
    return loads;
}

void NarrowLoads(uint64_t loads, uint32_t used, uint32_t lanes) {
    for (loads &= running.checks ? ~running.spentLoads : 0; loads != 0; loads &= loads - 1) {
        for (uint16_t index = __builtin_ctzll(loads); index < function.streamCount; index += 64) {
            Stream& stream = function.streams[index];
            if (stream.kind != Kind::kLoad) continue;
            CloseRunsOf(stream);
            const int32_t end =
                stream.lanes.start + ((stream.lanes.end - stream.lanes.start) * used + lanes - 1) / lanes;
            if (end >= stream.used.end) continue;
            int16_t* const touches = function.lanes.touches;
            const auto within = [&](int32_t address) { return touches + std::min<size_t>(address, kLargestUb); };
            std::replace(within(end), within(std::exchange(stream.used.end, end)), stream.touch, int16_t{0});
        }
    }
}

void UseSpareBytes() { function.usesSpareBytes = true; }

void SpoilBytes(int32_t at, uint32_t bytes, Mark mark) {
    if (mark == kSpare) return UseSpareBytes();
    const Range range{at, static_cast<int32_t>(at + bytes)};
    CloseRuns(range, true);
    AnnounceStores();
    PassOnTaint(SpanOf(range), TaintOf(mark));
    for (uint16_t index = 0; index < function.streamCount; ++index) {
        Range& written = function.streams[index].written;
        if (written.Meets(range)) written.start = std::min(range.end, written.end);
    }
}

void NoteHeld(const Alignment& held, bool waits) {
    if (!running.checks || !function.isOpen) return;
    std::vector<Held>& all = function.held;
    const auto known = std::find_if(all.begin(), all.end(), [&](const Held& each) { return each.held == &held; });
    // Only a new register in the place of an old one holds nothing while it is listed.
    if (known != all.end() && held.first == held.end) ReportHeld(known->site);
    if (known != all.end() && !waits) all.erase(known);
    if (known == all.end() && waits) all.push_back({&held, CurrentSite()});
}

Scope::Scope() : runs(!ThisCore().cube) {
    if (OwnVectorFunction().depth++ != 0) return;
    OwnVectorFunction().printedBytes = 0;
    if (!ThisCore().observed) return;
    function.isOpen = true;
    function.usesSpareBytes = false;
    origin = nullptr;
    if (running.checks) ++running.life;
    TakeUbPointers(TakePointer);
    ForgetStreams();
    ForgetMarks();
}

Scope::~Scope() {
    if (--OwnVectorFunction().depth != 0 || !ThisCore().observed) return;
    function.isOpen = false;
    AnnounceAccesses();
    ReportOverwrites(nullptr);
    running.hasScalarLoads = false;
    for (const Held& each : function.held) ReportHeld(each.site);
    function.held.clear();
    function.streamCount = 0;
    TakeUbPointers(nullptr);
}

void OrderAccesses(uint32_t earlier, uint32_t later) {
    const Counted counted(apis::kRegLocalMemBar);
    if (!running.checks) return;
    CloseRuns({0, kLargestUb}, true);
    ++function.barriers;
    for (int from = 0; from < 4; ++from) {
        for (int to = 0; to < 4; ++to) {
            if (Contains(earlier, from) && Contains(later, to)) function.lastBarrier[from][to] = function.barriers;
        }
    }
}

}  // namespace opsbuild::emu::reg
