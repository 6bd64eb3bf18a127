// Results computed from memory that nothing has written. Such data is followed lane by lane and reported only when it
// reaches an output, the host or the scalar unit, so padding that is computed and thrown away is no finding.
#include <string.h>

#include <algorithm>
#include <optional>
#include <string_view>

#include "machine/device_work.h"
#include "machine/interval_map.h"
#include "machine/observer.h"
#include "machine/sites.h"
#include "machine/unwritten.h"
#include "observers/check/fresh_memory.h"
#include "observers/check/origins.h"
#include "observers/check/places.h"
#include "opsbuild_emu/framework.h"
#include "opsbuild_emu/spec/apis/elementwise.h"
#include "opsbuild_emu/spec/apis/mixing.h"
#include "opsbuild_emu/spec/rules/memory.h"

namespace opsbuild::emu {
namespace {

// Fresh memory is filled with this, which shows where a raw pointer has written behind the machine's back.
constexpr uint8_t kFiller = kGarbage;
constexpr size_t kShortestFillerRun = 4;
constexpr const char* kFix = "Write it first (Duplicate, or a copy that covers it), or leave these elements out.";

constexpr Mark kNeverWritten = 0;
// From here on, an index into the reasons for garbage that nothing has read yet.
constexpr Mark kFirstGarbage = 1U << 31;
// Global memory that was never written, and has not been filled.
constexpr Mark kStillZero = UINT32_MAX;

bool HasOrigin(Mark mark) { return mark != kNeverWritten && mark < kFirstGarbage; }

bool IsZero(const uint8_t* start, const uint8_t* end) {
    return *start == 0 && memcmp(start, start + 1, end - start - 1) == 0;
}

struct Marked {
    const uint8_t* start;
    const uint8_t* end;
    Mark mark;
};

// A scalar read of unwritten data. It is reported unless the core's next access only stores that value in UB again.
struct HeldScalar {
    const Core* core;
    Culprit culprit;
    const char* api;
    Site site;
    Mark mark;
    std::string value;
    std::vector<Tainted> parts;

    bool IsStoredBy(const Core& by, const Instruction& instruction, const Access& access) const {
        return &by == core && instruction.pipe == Pipe::kScalar && access.kind == Access::Kind::kWrite &&
               access.span.memory == Memory::kUb && access.values != nullptr &&
               std::string_view(static_cast<const char*>(access.values), access.span.bytes) == value;
    }
};

// DataCopy moves whole blocks, so programs round a result's buffer up and ignore the end of it.
bool PadsLastBlock(const Marked* piece, const Marked* last, const GlobalBuffer& buffer) {
    const uint8_t* const end = buffer.start + buffer.bytes;
    if (buffer.bytes % kBlockBytes != 0 || end - piece->start >= kBlockBytes) return false;
    while (piece != last && piece->end < end && piece->end == piece[1].start) ++piece;
    return piece->end == end;
}

// Whether each bit of the result depends on that bit of the sources alone. Kernels combine masks with these.
bool KeepsBitsApart(const Instruction& instruction) {
    const std::string_view api = instruction.row.name;
    return api == apis::kAnd.name || api == apis::kOr.name || api == apis::kNot.name || api == apis::kCopy.name;
}

class Unwritten final : public Observer {
public:
    bool BeginLaunch(const LaunchState&) override {
        Fill(fresh_.DueAtLaunch());
        marksBySite_.clear();
        marksByRule_.clear();
        return Checking();
    }
    void OnAllocate(const GlobalBuffer& buffer) override {
        if (!Checking()) return;
        global_.Assign(buffer.start, buffer.start + buffer.bytes, kStillZero);
        fresh_.Allocate(buffer);
    }
    void OnFree(const GlobalBuffer& buffer) override {
        global_.Erase(buffer.start, buffer.start + buffer.bytes);
        fresh_.Free(buffer);
    }
    void OnHostWrite(const uint8_t* start, size_t bytes) override { global_.Erase(start, start + bytes); }
    void OnHostRead(const uint8_t* start, size_t bytes) override {
        FillAround({start, bytes, Memory::kGlobal});
        ReportResults(start, start + bytes, false);
        PrintFindings();
    }
    void EndLaunch(const LaunchState&, bool faulted) override {
        ReportHeld();
        if (!faulted) ReportResults(nullptr, reinterpret_cast<const uint8_t*>(UINTPTR_MAX), true);
        local_.Clear();
    }

    void BeginCore(Core& core) override {
        // A cube core starts first, and may write to its vector cores' UB before they have started.
        if (!core.cube && core.ratio.cube != 0) return;
        for (uint32_t place = core.cube; place < (core.cube ? 1 + core.ratio.vector : 1); ++place) {
            Refill(local_, CurrentLaunch().cores[core.index + place]->ownUb,
                   core.capacity[static_cast<int>(Memory::kUb)]);
        }
        const Memory first = core.cube ? Memory::kL1 : Memory::kSsbuffer;
        for (int memory = static_cast<int>(first); memory < kMemories; ++memory) {
            if (core.capacity[memory] != 0) Refill(local_, core.base[memory], core.capacity[memory]);
        }
    }

    void OnAccess(Core& core, const Instruction& instruction, const Access& access) override {
        const Span& span = access.span;
        if (held_ && held_->IsStoredBy(core, instruction, access)) return StoreHeld(span);
        ReportHeld();
        found_.clear();
        if (span.memory == Memory::kGlobal) FillAround(span);
        if (access.kind == Access::Kind::kRead) {
            if (instruction.pipe != Pipe::kScalar) return;
            Collect(core, instruction, span, span, 1);
            if (found_.empty()) return;
            const Mark mark = WorstLast().back().mark;
            if (origins_[mark].form.IsPartOfMask()) return;
            const std::string value(span.start, span.start + span.bytes);
            held_ = {&core, CulpritOf(&core), instruction.api, CurrentSite(), mark, value, Find(instruction, span)};
            return;
        }
        if (access.sources.garbage != nullptr) {
            found_.push_back({span.start, span.start + span.bytes, GarbageMark(instruction, access.sources.garbage)});
        }
        CollectSources(core, instruction, access.sources, span);
        if (access.kind == Access::Kind::kAtomic) {
            for (Marked& piece : found_) piece.mark = HasOrigin(piece.mark) ? origins_.Added(piece.mark) : piece.mark;
            Collect(core, instruction, span, span, span.bytes);
        }
        Marks(span.memory).Erase(span.start, span.start + span.bytes);
        for (const Marked& piece : WorstLast()) Marks(span.memory).Assign(piece.start, piece.end, piece.mark);
    }

    std::vector<Tainted> Find(const Instruction& instruction, const Span& span) {
        found_.clear();
        Collect(RunningCore(), instruction, span, span, span.bytes);
        std::vector<Tainted> parts;
        for (const Marked& piece : found_) {
            parts.push_back({piece.start - span.start, piece.end - piece.start, piece.mark});
        }
        return parts;
    }
    bool HasMarks(const Span& span) {
        if (span.memory == Memory::kGlobal) FillAround(span);
        bool found = false;
        Marks(span.memory).ForEach(span.start, span.start + span.bytes, [&](auto, auto, Mark) { found = true; });
        return found;
    }
    void PassOn(const Span& span, Mark mark) { Marks(span.memory).Assign(span.start, span.start + span.bytes, mark); }
    void StartLocal(uint8_t* start, size_t bytes) { Refill(local_, start, bytes); }
    size_t Written(const Span& span) {
        return Marks(span.memory).FirstStored(span.start, span.start + span.bytes) - span.start;
    }
    Mark Undefined(const Rule& rule, const std::string& text, const char* fix, Site other) {
        const Site site = CurrentSite();
        Mark& mark = marksByRule_[{site, other, fix}];
        if (mark == kNeverWritten) mark = origins_.Add({CulpritOf(&RunningCore()), site, text, &rule, fix, other});
        return mark;
    }
    Origins& AllOrigins() { return origins_; }

    static void ReportScalar(const Culprit& culprit, const char* api, Site site, const Origin& origin) {
        const bool direct = origin.text.rfind(api, 0) == 0;
        Record(*origin.rule, culprit, direct ? origin.text : origin.text + ", and " + api + " takes the result",
               origin.fix, origin.site, direct ? origin.other : site);
    }

    void FillAround(const Span& span) {
        bool isFresh = false;
        global_.ForEach(span.start, span.start + span.bytes,
                        [&](auto, auto, Mark mark) { isFresh |= mark == kStillZero; });
        // The host may come to an allocation before any launch has.
        if (isFresh && runningCore == nullptr) Fill(fresh_.DueAtLaunch());
        if (isFresh) Fill(fresh_.DueAround(span));
    }

    void SpoilNeverWritten(uint8_t* copy, const uint8_t* original, size_t bytes, size_t elementBytes, bool isBool) {
        global_.ForEach(original, original + bytes, [&](auto start, auto end, Mark mark) {
            if (mark != kNeverWritten) return;
            const size_t first = (start - original + elementBytes - 1) / elementBytes * elementBytes;
            for (uint8_t* at = copy + first; at + elementBytes <= copy + (end - original); at += elementBytes) {
                const bool isFiller = std::all_of(at, at + elementBytes, [](uint8_t byte) { return byte == kFiller; });
                // All ones is NaN in every format. Truth values have no such thing, so they follow no period.
                if (isFiller) memset(at, isBool ? __builtin_parityll(at - copy) : UINT8_MAX, elementBytes);
            }
        });
    }

    Mark AlterResults(uint8_t* copy, const uint8_t* original, size_t bytes, uint8_t flipped) {
        Mark worst = 0;
        global_.ForEach(original, original + bytes, [&](auto start, auto end, Mark mark) {
            if (!HasOrigin(mark) || origins_[mark].form.MayPadMask()) return;
            worst = origins_.Worse(worst, mark);
            for (auto at = start; copy != nullptr && at != end; ++at) copy[at - original] ^= flipped;
        });
        return worst;
    }

private:
    IntervalMap<Mark>& Marks(Memory memory) { return memory == Memory::kGlobal ? global_ : local_; }

    void ReportHeld() {
        if (!held_) return;
        ReportScalar(held_->culprit, held_->api, held_->site, origins_[held_->mark]);
        held_.reset();
    }

    void StoreHeld(const Span& span) {
        local_.Erase(span.start, span.start + span.bytes);
        for (const auto& [offset, bytes, mark] : held_->parts) {
            local_.Assign(span.start + offset, span.start + offset + bytes, mark);
        }
        held_.reset();
    }

    static void Refill(IntervalMap<Mark>& marks, uint8_t* start, size_t bytes) {
        memset(start, kFiller, bytes);
        marks.Assign(start, start + bytes, kNeverWritten);
    }

    void Fill(const std::vector<FreshMemory::Page>& pages) {
        std::vector<Marked> pieces;
        for (const auto& [page, isUntouched] : pages) {
            pieces.clear();
            global_.ForEach(page.start, page.start + page.bytes, [&](auto start, auto end, Mark mark) {
                if (mark == kStillZero) pieces.push_back({start, end, mark});
            });
            if (isUntouched && !pieces.empty()) OpenGlobal(page.start);
            for (const Marked& piece : pieces) {
                if (isUntouched) OpenGlobal(piece.start);
                if (isUntouched && IsZero(piece.start, piece.end)) {
                    Refill(global_, const_cast<uint8_t*>(piece.start), piece.end - piece.start);
                } else {
                    global_.Erase(piece.start, piece.end);
                }
            }
        }
    }

    // Where a result has several marks, the last one stays.
    const std::vector<Marked>& WorstLast() {
        const auto isMild = [&](const Marked& piece) { return HasOrigin(piece.mark) && origins_.IsMild(piece.mark); };
        if (!std::is_partitioned(found_.begin(), found_.end(), isMild))
            std::stable_partition(found_.begin(), found_.end(), isMild);
        return found_;
    }

    Mark GarbageMark(const Instruction& instruction, const char* reason) {
        Mark& mark = marksByReason_[{instruction.api, reason}];
        if (mark != kNeverWritten) return mark;
        reasons_.push_back(Format("%s %s", instruction.api, reason));
        return mark = kFirstGarbage + reasons_.size() - 1;
    }

    Mark NewOrigin(const Core& core, const Instruction& instruction, const Span& span, Mark unread) {
        const Site site = CurrentSite();
        const bool onlyStrictlyFilled = unread == kNeverWritten && span.memory == Memory::kGlobal &&
                                        CheckingStrictly() && !MayBeReused(FindGlobal(span.start));
        const bool isFresh = unread == kStillZero || onlyStrictlyFilled;
        Mark& mark = marksBySite_[{site, isFresh}];
        if (mark != kNeverWritten) return mark;
        return mark = origins_.Add(
                   {CulpritOf(&core), site,
                    Format("%s reads %s, which %s", instruction.api, DescribePlace(&core, span).c_str(),
                           unread == kNeverWritten || unread == kStillZero ? "nothing has written"
                                                                           : reasons_[unread - kFirstGarbage].c_str()),
                    isFresh ? &rules::kUnwrittenDataFresh : &rules::kUnwrittenData, kFix});
    }

    void CollectSources(const Core& core, const Instruction& instruction, const Sources& sources, const Span& result) {
        if (sources.count == 0) return;
        const bool bitwise = instruction.pipe == Pipe::kVector && KeepsBitsApart(instruction);
        size_t ofFirst = 0;
        for (size_t index = 0; index < sources.count; ++index) {
            Collect(core, instruction, sources.spans[index], result, bitwise ? result.bytes : sources.parts);
            if (index == 0) ofFirst = found_.size();
        }
        if (!bitwise || sources.count != 2 || found_.empty()) return;
        CombineBits(sources.spans, ofFirst, result, std::string_view(instruction.row.name) == apis::kOr.name);
    }

    // Keeps the bits that And or Or leaves open. The first `ofFirst` pieces found are those of the first source.
    void CombineBits(const Span* sources, size_t ofFirst, const Span& result, bool isOr) {
        std::vector<Mark> left(result.bytes), right(result.bytes);
        for (size_t index = 0; index < found_.size(); ++index) {
            const auto& [start, end, mark] = found_[index];
            std::fill_n((index < ofFirst ? left : right).begin() + (start - result.start), end - start, mark);
        }
        found_.clear();
        const uint8_t flip = isOr ? kWholeByte : 0;
        for (size_t at = 0; at < result.bytes; ++at) {
            if (left[at] == 0 && right[at] == 0) continue;
            const Mark mark =
                origins_.OfConjunction(left[at], sources[0].start[at] ^ flip, right[at], sources[1].start[at] ^ flip);
            const uint8_t* byte = result.start + at;
            if (!found_.empty() && found_.back().end == byte && found_.back().mark == mark) {
                ++found_.back().end;
            } else if (mark != 0) {
                found_.push_back({byte, byte + 1, mark});
            }
        }
    }

    // Adds the parts of `result` that depend on unwritten parts of `source`.
    void Collect(const Core& core, const Instruction& instruction, const Span& source, const Span& result,
                 size_t parts) {
        const auto add = [&](const uint8_t* start, const uint8_t* end, Mark mark) {
            if (parts == source.bytes && parts == result.bytes) {
                return found_.push_back(
                    {result.start + (start - source.start), result.start + (end - source.start), mark});
            }
            // Arithmetic on a mask may well drop its padding, so only parts without a written bit count.
            const Form form = origins_[mark].form;
            const size_t first = ((start - source.start) * parts + (form.isMask ? source.bytes - 1 : 0)) / source.bytes;
            const size_t last = ((end - source.start) * parts + (form.isMask ? 0 : source.bytes - 1)) / source.bytes;
            if (form.IsPartOfMask() || first >= last) return;
            if (form.bits != kWholeByte) mark = origins_.AsValue(mark);
            found_.push_back({result.start + first * result.bytes / parts,
                              result.start + (last * result.bytes + parts - 1) / parts, mark});
        };
        if (source.bytes == 0) return;
        Marks(source.memory).ForEach(source.start, source.start + source.bytes, [&](auto start, auto end, Mark mark) {
            if (HasOrigin(mark)) return add(start, end, mark);
            if (mark == kStillZero) {
                const Span piece{start, static_cast<size_t>(end - start), source.memory};
                if (IsZero(start, end)) add(start, end, NewOrigin(core, instruction, piece, mark));
                return;
            }
            for (const uint8_t *from = start, *to; from < end; from = to + 1) {
                for (to = from; to < end && *to == kFiller;) ++to;
                const auto bytes = static_cast<size_t>(to - from);
                if (bytes >= kShortestFillerRun || (from == start && to == end)) {
                    add(from, to, NewOrigin(core, instruction, {from, bytes, source.memory}, mark));
                }
            }
        });
    }

    void ReportResults(const uint8_t* start, const uint8_t* end, bool outputsOnly) {
        found_.clear();
        global_.ForEach(start, end, [&](auto from, auto to, Mark mark) {
            if (HasOrigin(mark)) found_.push_back({from, to, mark});
        });
        for (const Marked& piece : found_) {
            const GlobalBuffer buffer = FindGlobal(piece.start);
            if (buffer.start != nullptr && outputsOnly && !IsOutput(buffer)) continue;
            global_.Erase(piece.start, piece.end);
            const Origin& origin = origins_[piece.mark];
            if (origin.form.MayPadMask()) continue;
            if (!outputsOnly && !origin.form.isAdded && PadsLastBlock(&piece, &found_.back(), buffer)) continue;
            if (buffer.start == nullptr || RecordAgain(*origin.rule, origin.site, origin.other)) continue;
            const Span span{piece.start, static_cast<size_t>(piece.end - piece.start), Memory::kGlobal};
            Record(*origin.rule, origin.culprit,
                   origin.text + ", and the result reaches " + DescribePlace(nullptr, span), origin.fix, origin.site,
                   origin.other);
        }
    }

    IntervalMap<Mark> global_;
    IntervalMap<Mark> local_;
    Origins origins_;
    FreshMemory fresh_;
    std::map<std::pair<Site, bool>, Mark> marksBySite_;  // Of this launch.
    std::map<std::tuple<Site, Site, const char*>, Mark> marksByRule_;
    std::vector<std::string> reasons_;
    std::map<std::pair<const char*, const char*>, Mark> marksByReason_;
    std::vector<Marked> found_;
    std::optional<HeldScalar> held_;
};

Unwritten* const unwritten = new Unwritten;
const bool listening = AddObserver(*unwritten);

}  // namespace

std::vector<Tainted> FindTainted(const Instruction& instruction, const Span& span) {
    return Checking() ? unwritten->Find(instruction, span) : std::vector<Tainted>();
}

size_t WrittenBytes(const Span& span) { return unwritten->Written(span); }

Taint NewTaint(const Rule& rule, const std::string& text, const char* fix, uint32_t otherSite) {
    return unwritten->Undefined(rule, text, fix, otherSite);
}

bool MayBeUnwritten(const Span& span) { return Checking() && unwritten->HasMarks(span); }

void PassOnTaint(const Span& span, Taint taint) { unwritten->PassOn(span, taint); }

Taint WorseTaint(Taint one, Taint other) { return unwritten->AllOrigins().Worse(one, other); }

Taint TaintOfValue(const Taint* bytes, size_t count) { return unwritten->AllOrigins().OfValue(bytes, count); }

Taint TaintOfBits(const Taint* lanes) { return unwritten->AllOrigins().OfBits(lanes); }

Taint TaintOfBit(Taint byte, uint32_t bit) { return unwritten->AllOrigins().OfBit(byte, bit); }

void ReportTaintedScalar(const Api& api, Taint taint) {
    if (taint == 0) return;
    Unwritten::ReportScalar(CulpritOf(&RunningCore()), api.name, CurrentSite(), unwritten->AllOrigins()[taint]);
}

void BeforeGlobalWrite(const Span& span) {
    if (Checking()) unwritten->FillAround(span);
}

void StartUnwritten(uint8_t* start, size_t bytes) {
    if (Checking()) unwritten->StartLocal(start, bytes);
}

uint32_t AlterUnwrittenResults(void* copy, const void* original, size_t bytes, bool isBool) {
    constexpr uint8_t kInExponentAndLastPlace = 0x41;
    return unwritten->AlterResults(static_cast<uint8_t*>(copy), static_cast<const uint8_t*>(original), bytes,
                                   isBool ? 1 : kInExponentAndLastPlace);
}

void MarkDifferences(const void* result, const void* other, size_t bytes, size_t elementBytes, uint32_t mark) {
    const auto* const first = static_cast<const uint8_t*>(result);
    const auto differs = [&](size_t at) {
        return at + elementBytes <= bytes &&
               memcmp(first + at, static_cast<const uint8_t*>(other) + at, elementBytes) != 0;
    };
    for (size_t start = 0, end; start < bytes; start = end + elementBytes) {
        for (end = start; differs(end);) end += elementBytes;
        if (end != start) unwritten->PassOn({first + start, end - start, Memory::kGlobal}, mark);
    }
}

extern "C" void OpsbuildSpoilUnwritten(void* copy, const void* original, size_t bytes, size_t elementBytes,
                                       bool isBool) {
    const DeviceWork work;
    unwritten->SpoilNeverWritten(static_cast<uint8_t*>(copy), static_cast<const uint8_t*>(original), bytes,
                                 elementBytes, isBool);
}

}  // namespace opsbuild::emu
