// Two accesses to the same bytes, one of them a write, that nothing orders.
#include <string.h>

#include <utility>

#include "machine/interval_map.h"
#include "machine/observer.h"
#include "machine/reached_ub.h"
#include "machine/sites.h"
#include "observers/check/history.h"
#include "observers/check/order.h"
#include "observers/check/places.h"
#include "observers/check/polling.h"
#include "opsbuild_emu/spec/apis/state.h"
#include "opsbuild_emu/spec/rules/memory.h"

namespace opsbuild::emu {
namespace {

struct Touch {
    Moment moment;  // Its run is 0 if there has been none.
    const char* api;
    Site site;
    uint32_t coreNumber : 24;
    uint32_t cube : 1;
    uint32_t atomic : 1;
    uint32_t mayPoll : 1;
    uint32_t mayBeFlag : 1;
    uint32_t isKept : 1;  // Polling knows this write.
    uint32_t isFlag : 1;  // A poll has seen this write, so it races by design.
    uint32_t byThread : 1;

    bool IsOfBlock(const Core& core) const {
        const uint32_t cores = core.ratio.cube + core.ratio.vector;
        return moment.run - (core.run - core.index % cores) < cores;
    }
    bool SamePipeAs(const Touch& other) const {
        return moment.run == other.moment.run && moment.pipe == other.moment.pipe;
    }
    bool operator==(const Touch& other) const {
        return SamePipeAs(other) && moment.step == other.moment.step && site == other.site && isFlag == other.isFlag &&
               isKept == other.isKept;
    }
};

struct History {
    Touch write;
    std::array<Touch, 3> reads;  // Since that write: the latest of each pipe, newest first. Or another core's atomic.

    void AddRead(const Touch& touch, const Core& core) {
        size_t place = 0;
        while (place + 1 < reads.size() && !reads[place].SamePipeAs(touch)) ++place;
        // Flags often order a block's own cores, so their reads do not push out the last of another block.
        if (place == 2 && reads[2].moment.run != 0 && !reads[2].IsOfBlock(core) && reads[1].IsOfBlock(core) &&
            reads[0].IsOfBlock(core))
            place = 1;
        for (; place > 0; --place) reads[place] = reads[place - 1];
        reads[0] = touch;
    }
    bool operator==(const History& other) const { return write == other.write && reads == other.reads; }
};

struct Race {
    Touch now;
    bool writes;
    Touch before;
    bool wrote;

    bool InOneCore() const { return before.moment.run == now.moment.run; }
    const Rule& Broken() const { return InOneCore() ? rules::kPipeRace : rules::kCoreRace; }
    // The read may yet turn out to be one turn of a loop that waits for this very write, be it the core's own.
    bool MayBePoll() const { return writes ? now.mayBeFlag && before.mayPoll : before.mayBeFlag && now.mayPoll; }

    std::string Message(const Core& core, const Span& span) const {
        const std::string other = InOneCore()
                                      ? Format("pipe %s", NameOf(before.moment.pipe))
                                      : Format("%s core %u", before.cube ? "cube" : "vector", before.coreNumber);
        return Format("%s on pipe %s %s %s, which %s on %s may still be %s", now.api, NameOf(now.moment.pipe),
                      writes ? "writes" : "reads", DescribePlace(&core, span).c_str(), before.api, other.c_str(),
                      wrote ? "writing" : "reading");
    }

    std::string Fix(Memory memory) const {
        const char* to = NameOf(now.moment.pipe);
        if (memory == Memory::kSsbuffer)
            return "Put a flag of mode 4 on PIPE_S between them, or wait in a loop for a word that is stored last.";
        if (!InOneCore())
            return "Give each core its own bytes (DataCopyPad for a tail), use an atomic mode, or put SyncAll between "
                   "them.";
        if (before.moment.pipe == now.moment.pipe) return Format("Put PipeBarrier<PIPE_%s>() between them.", to);
        return Format(
            "Put SetFlag and WaitFlag of HardEvent::%s_%s between them, or pass the tensor through a queue that orders "
            "these pipes.",
            NameOf(before.moment.pipe), to);
    }
};

// A race that waits for the end of the launch, when all polls are known.
struct Suspect {
    Race race;
    Culprit culprit;
    std::string message;
    std::string fix;
    uint64_t count;
};

// What operator() has handed out. Whether the kernel has stored through it shows by its next step.
struct Reference {
    const Core* core;
    Span span;
    Touch touch;
    uint8_t held[16];
};

// Reads of UB whose values the scalar unit has not needed yet, so that they may not have happened. It needs them in
// order.
struct UnusedValues {
    struct Read {
        Span span;
        Touch touch;
    };

    std::vector<Read> reads;
    Read last;
    uint32_t laterInstructions;  // Scalar ones, which may have needed a value.

    void Add() {
        if (std::exchange(laterInstructions, 0) != 1) reads.clear();
        if (last.span.bytes != 0) reads.push_back(last);
    }
};

class Races final : public Observer {
public:
    bool BeginLaunch(const LaunchState& launch) override {
        order_.BeginLaunch(launch.request.autoSync);
        return Checking();
    }
    void EndLaunch(const LaunchState&, bool) override {
        ReportSuspects();
        global_.Clear();
        reference_.core = nullptr;
    }
    void BeginCore(Core& core) override {
        order_.BeginCore(core);
        if (core.index != 0) return;
        local_.assign(CurrentLaunch().coreCount, {});
        unused_.assign(CurrentLaunch().coreCount, {});
        polling_.BeginCores();
    }
    void EndCore(Core&) override { SettleReference(); }
    void BeginInstruction(Core& core, const Instruction& instruction) override {
        SettleReference();
        if (IsUncachedWrite(instruction)) order_.EndStep(core);
        order_.Issue(core, instruction.pipe);
        located_ = nullptr;
        if (instruction.pipe != Pipe::kScalar) return;
        ++unused_[core.index].laterInstructions;
        unused_[core.index].last = {};
    }
    void OnUnusedValue(Core& core, bool begins) override {
        begins ? unused_[core.index].Add() : void(unused_[core.index] = {});
    }
    void EndInstruction(Core&, const Instruction&) override {
        if (reference_.core != nullptr) memcpy(reference_.held, reference_.span.start, reference_.span.bytes);
        polling_.EndInstruction();
    }
    void OnRelease(Core& core, Pipe pipe, SyncToken token) override {
        SettleReference();
        order_.Release(core, pipe, token);
        if (pipe == Pipe::kScalar || pipe == Pipe::kAll) polling_.NoteBarrier(core);
    }
    void OnAcquire(Core& core, Pipe pipe, SyncToken token) override {
        SettleReference();
        order_.Acquire(core, pipe, token);
    }
    void OnBarrier(Core& core, Pipe pipe) override {
        SettleReference();
        order_.Barrier(core, pipe);
        if (pipe == Pipe::kAll) polling_.NoteBarrier(core);
    }
    void OnScalarBarrier(Core& core, Memories memories) override {
        SettleReference();
        order_.ScalarBarrier(core, memories);
        if (Contains(memories, Memory::kGlobal)) polling_.NoteBarrier(core);
    }
    void OnFlush(Core& core, const volatile void*) override { polling_.NoteBarrier(core); }

    void OnAccess(Core& core, const Instruction& instruction, const Access& access) override {
        const bool byThread = access.thread != kNoThread;
        if (located_ != &instruction || byThread) site_ = CurrentSite();
        located_ = &instruction;
        const Span& span = access.span;
        const bool atomic = access.kind == Access::Kind::kAtomic;
        const bool writes = atomic || access.kind == Access::Kind::kWrite;
        Touch now{order_.Now(core, instruction.pipe),
                  instruction.api,
                  site_,
                  CoreNumber(core),
                  core.cube,
                  atomic,
                  0,
                  0,
                  0,
                  0,
                  byThread};
        now.moment.isScalarGlobal = instruction.pipe == Pipe::kScalar && span.memory == Memory::kGlobal;
        if (access.kind == Access::Kind::kUnknown && span.bytes <= sizeof(reference_.held)) {
            reference_ = {&core, span, now, {}};
        }
        if (span.memory != Memory::kGlobal && span.memory != Memory::kSsbuffer) {
            if (writes) polling_.NoteCopy(access);
            if (writes) RequireValuesRead(core, now, span);
            if (!writes && instruction.pipe == Pipe::kScalar) unused_[core.index].last = {span, now};
        } else if (span.memory == Memory::kGlobal && ReadsOwnStore(core, instruction, access)) {
            return;
        } else if (WatchFlags(core, instruction, access, now)) {
            return SeeFlags(core, now, span);
        }
        if (writes) return Write(core, now, span, access.values);
        if (now.moment.isScalarGlobal && IsScalarAtomic(instruction)) OrderAtomic(core, now, span);
        const bool raced = Read(core, now, span);
        if (raced && now.mayPoll && PassesCache(instruction, span)) {
            polling_.HoldBack(core, instruction.pipe, span);
        }
    }

private:
    friend Order& emu::LaunchOrder();
    friend const std::vector<WrittenSpan>& emu::LastWrites(const Span& span);

    static bool IsUncachedWrite(const Instruction& instruction) {
        return &instruction.row == &apis::kWriteGmByPassDCache;
    }

    static bool PassesCache(const Instruction& read, const Span& span) {
        return read.pipe != Pipe::kScalar || span.memory == Memory::kSsbuffer || ReadsAfresh(read);
    }

    // Returns whether the access is a poll.
    bool WatchFlags(const Core& core, const Instruction& instruction, const Access& access, Touch& now) {
        const Span& span = access.span;
        const bool writes = access.kind == Access::Kind::kWrite || access.kind == Access::Kind::kAtomic;
        const bool scalar = instruction.pipe == Pipe::kScalar;
        now.mayPoll = scalar ? !writes : Polling::MayPoll(instruction, access);
        if (now.mayPoll && (PassesCache(instruction, span) || polling_.HasPolled(core, span))) {
            return polling_.Read(core, instruction.pipe, span, now.site);
        }
        polling_.NoteProgress(core, access);
        if (!writes) return false;
        now.mayBeFlag = Polling::MayRaiseFlag(instruction, access);
        now.isKept = now.mayBeFlag && polling_.Raise(core, instruction.pipe, span, span.start, now.atomic, now.site);
        if (IsUncachedWrite(instruction)) polling_.NoteUncachedWrite(core);
        return false;
    }

    void RequireValuesRead(const Core& core, const Touch& now, const Span& span) {
        const UnusedValues& unused = unused_[core.index];
        if (unused.laterInstructions != 0) return;
        for (const auto& [source, read] : unused.reads) {
            const bool overlaps = source.start < span.start + span.bytes && span.start < source.start + source.bytes;
            if (overlaps && IsUnordered(read, core, now)) Report(core, {now, true, read, false}, source);
        }
    }

    // Scalar atomics make locks and tickets, so each follows the earlier ones of its address. The compiler adds no flag
    // between one and a transfer.
    void OrderAtomic(const Core& core, const Touch& now, const Span& span) {
        order_.Acquire(core, Pipe::kScalar, {span.start, 1});
        order_.Release(core, Pipe::kScalar, {span.start, 1});
        global_.ForEach(span.start, span.start + span.bytes, [&](auto start, auto end, const History& history) {
            const Moment& write = history.write.moment;
            if (write.run != core.run || write.pipe == Pipe::kScalar || order_.WaitedFor(write, core)) return;
            Report(core, {now, true, history.write, true}, Part(start, end, span));
        });
    }

    void SeeFlags(const Core& core, const Touch& poll, const Span& span) {
        Histories(core, span.memory)
            .Update(span.start, span.start + span.bytes, [&](auto start, auto end, History& history) {
                Touch& write = history.write;
                const bool unordered = IsUnordered(write, core, poll);
                if (unordered && !write.mayBeFlag)
                    return Report(core, {poll, false, write, true}, Part(start, end, span));
                if (unordered && !write.isKept && write.moment.run != core.run)
                    order_.LearnAll(core, poll.moment.pipe, write.moment);
                write.isFlag = write.mayBeFlag;
            });
    }

    // Returns whether it races.
    bool Read(const Core& core, Touch now, const Span& span) {
        now.moment.isScalarRead = now.moment.pipe == Pipe::kScalar;
        bool raced = false;
        Histories(core, span.memory)
            .Update(span.start, span.start + span.bytes, [&](auto start, auto end, History& history) {
                const Span part = Part(start, end, span);
                const auto check = [&](const Touch& before) {
                    if (!IsUnordered(before, core, now)) return;
                    if (history.write.isFlag && polling_.HaveLanded(core, now.moment.pipe, part)) return;
                    raced = true;
                    Report(core, {now, false, before, true}, part);
                };
                check(history.write);
                for (const Touch& other : history.reads) {
                    if (other.atomic) check(other);
                }
                history.AddRead(now, core);
            });
        return raced;
    }

    void Write(const Core& core, const Touch& now, const Span& span, const void* values) {
        Histories(core, span.memory)
            .Update(span.start, span.start + span.bytes, [&](auto start, auto end, History& history) {
                const Touch write = history.write;
                // Two atomics, or two writes of the same values, give one result in either order.
                const auto changesNothing = [&] {
                    return !now.atomic && values != nullptr &&
                           memcmp(static_cast<const uint8_t*>(values) + (start - span.start), start, end - start) == 0;
                };
                if (!write.isFlag && IsUnordered(write, core, now) && !(write.atomic ? now.atomic : changesNothing())) {
                    Report(core, {now, true, write, true}, Part(start, end, span));
                }
                Touch rival = now.atomic && write.atomic && write.moment.run != core.run ? write : Touch{};
                for (const Touch& read : history.reads) {
                    if (read.atomic && now.atomic) {
                        if (rival.moment.run == 0 && read.moment.run != core.run) rival = read;
                    } else if (IsUnordered(read, core, now) && !(read.atomic && write.isFlag) &&
                               (read.moment.run == core.run || !changesNothing())) {
                        // Cores that all compute the same result may each store it.
                        Report(core, {now, true, read, read.atomic != 0}, Part(start, end, span));
                    }
                }
                history.write = now;
                history.reads[0] = rival;
                history.reads[1] = history.reads[2] = {};
            });
    }

    void SettleReference() {
        if (reference_.core == nullptr) return;
        const Core& core = *std::exchange(reference_.core, nullptr);
        const Span& span = reference_.span;
        if (memcmp(span.start, reference_.held, span.bytes) == 0) return;
        Touch& store = reference_.touch;
        store.mayBeFlag = span.memory == Memory::kGlobal;
        store.isKept = store.mayBeFlag && polling_.Raise(core, Pipe::kScalar, span, reference_.held, false, store.site);
        Write(core, store, span, nullptr);
    }

    static Span Part(const uint8_t* start, const uint8_t* end, const Span& whole) {
        return {start, static_cast<size_t>(end - start), whole.memory};
    }

    bool IsUnordered(const Touch& before, const Core& core, const Touch& now) {
        // SIMT's own checker knows what orders the threads of two cores.
        if (before.byThread && now.byThread && before.moment.run != core.run) return false;
        return before.moment.run != 0 && !order_.Precedes(before.moment, core, now.moment.pipe);
    }

    void Report(const Core& core, const Race& race, const Span& span) {
        if (race.MayBePoll()) {
            const auto [entry, isNew] = suspects_.try_emplace({race.now.site, race.before.site});
            if (isNew) entry->second = {race, CulpritOf(&core), race.Message(core, span), race.Fix(span.memory), 0};
            ++entry->second.count;
        } else if (!RecordAgain(race.Broken(), race.now.site, race.before.site)) {
            Record(race.Broken(), &core, race.Message(core, span), race.Fix(span.memory), race.now.site,
                   race.before.site);
        }
    }

    void ReportSuspects() {
        for (const auto& [sites, suspect] : suspects_) {
            const Race& race = suspect.race;
            if (polling_.IsPoll(race.writes ? race.before.site : race.now.site)) continue;
            Record(race.Broken(), suspect.culprit, suspect.message, suspect.fix, sites.first, sites.second);
            for (uint64_t count = 1; count < suspect.count; ++count)
                RecordAgain(race.Broken(), sites.first, sites.second);
        }
        suspects_.clear();
    }

    IntervalMap<History>& Histories(const Core& core, Memory memory) {
        if (memory == Memory::kGlobal) return global_;
        const uint32_t place = core.index % (core.ratio.cube + core.ratio.vector);
        if (memory == Memory::kUb && core.cube) return local_[OwnerOfUb(core).index];
        return local_[memory == Memory::kL1 || memory == Memory::kSsbuffer ? core.index - place : core.index];
    }

    Order order_;
    Polling polling_{order_};
    std::map<std::pair<Site, Site>, Suspect> suspects_;
    Reference reference_{};
    std::vector<UnusedValues> unused_;
    IntervalMap<History> global_;
    std::vector<IntervalMap<History>> local_;
    const Instruction* located_ = nullptr;
    Site site_ = 0;
};

Races* const races = new Races;
const bool listening = AddObserver(*races);

}  // namespace

Order& LaunchOrder() { return races->order_; }

const std::vector<WrittenSpan>& LastWrites(const Span& span) {
    static std::vector<WrittenSpan>& found = *new std::vector<WrittenSpan>;
    found.clear();
    races->global_.ForEach(span.start, span.start + span.bytes, [](auto start, auto end, const History& history) {
        const Touch& write = history.write;
        if (write.moment.run == 0) return;
        found.push_back(
            {{start, static_cast<size_t>(end - start), Memory::kGlobal}, {write.moment, write.api, write.site}});
    });
    return found;
}

}  // namespace opsbuild::emu
