// Counts the work of each launch, and appends it as a line of JSON to the file that OPSBUILD_EMU_PROFILE names.
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include <map>
#include <tuple>

#include "machine/findings.h"
#include "machine/observer.h"
#include "machine/sites.h"
#include "machine/ub_plan.h"
#include "observers/counts/report.h"
#include "observers/dump/dump_files.h"

namespace opsbuild::emu {
namespace {

// For the whole process. Counting goes on after the trace is full.
constexpr size_t kMaxTracedInstructions = 200000;

struct OpenInstruction {
    size_t tally;
    bool isCopy;
    uint64_t read = 0;
    uint64_t written = 0;
    Copy copy = {};
    BankUse banks = {};
};

class Counters final : public Observer {
public:
    bool BeginLaunch(const LaunchState&) override {
        path_ = getenv("OPSBUILD_EMU_PROFILE");
        if (path_ == nullptr || *path_ == '\0') return false;
        launch_ = {};
        launch_.launchedAt = HostSite();
        index_.clear();
        open_.clear();
        return true;
    }

    void BeginCore(Core& core) override {
        if (open_.size() <= core.index) open_.resize(core.index + 1);
        launch_.copies.BeginCore(core);
    }

    void BeginInstruction(Core& core, const Instruction& instruction) override {
        const Site site = CurrentSite();
        const auto [entry, isNew] =
            index_.try_emplace({core.index, site, instruction.api, instruction.pipe}, launch_.tallies.size());
        if (isNew) launch_.tallies.push_back({core.cube, PhysicalSlot(core), site, instruction.api, instruction.pipe});
        open_[core.index].push_back({entry->second, IsCopy(instruction)});
    }

    void OnAccess(Core& core, const Instruction& instruction, const Access& access) override {
        OpenInstruction& open = open_[core.index].back();
        const bool writes = access.kind == Access::Kind::kWrite || access.kind == Access::Kind::kAtomic;
        const Span& span = access.span;
        (writes ? open.written : open.read) += span.bytes;
        if (open.isCopy) open.copy.Add(access, writes);
        launch_.copies.NoteAccess(core, instruction, span, writes);
        if (span.memory == Memory::kGlobal) {
            Tally& tally = launch_.tallies[open.tally];
            (writes ? tally.globalWritten : tally.globalRead) += span.bytes;
        } else {
            OnReserve(core, span.memory, span.start - core.base[static_cast<int>(span.memory)], span.bytes);
        }
    }

    void OnVectorOperand(Core& core, const VectorOperand& operand, const Repeats& repeats, bool writes) override {
        open_[core.index].back().banks.Add(core, operand, repeats, writes);
    }

    void EndInstruction(Core& core, const Instruction& instruction) override {
        const OpenInstruction open = std::move(open_[core.index].back());
        open_[core.index].pop_back();
        Tally& tally = launch_.tallies[open.tally];
        ++tally.calls;
        tally.read += open.read;
        tally.written += open.written;
        tally.repeats += instruction.repeats;
        tally.lanes += instruction.lanes;
        tally.activeLanes += instruction.activeLanes;
        tally.multiplyAdds += instruction.multiplyAdds;
        if (open.isCopy) launch_.copies.Count(core, open.copy, tally.site, tally.copies);
        if (instruction.pipe == Pipe::kVector) {
            const BankClashes clashes = open.banks.Clashes(core.arch);
            for (int kind = 0; kind < kClashes; ++kind) tally.clashes[kind].Add(clashes[kind]);
        }
        if (++traced_ > kMaxTracedInstructions) return;
        launch_.trace += Format("%s[%zu,%" PRIu64 ",%" PRIu64 "]", launch_.trace.empty() ? "" : ",", open.tally,
                                open.read, open.written);
    }

    void OnReserve(Core&, Memory memory, uint32_t address, uint32_t bytes) override {
        uint64_t& peak = launch_.peaks[static_cast<int>(memory)];
        const uint64_t end = uint64_t{address} + bytes;
        peak = std::max(peak, memory == Memory::kUb ? UbInUseUpTo(end) : end);
    }

    void OnQueue(Core& core, const Queue& queue) override { launch_.copies.NoteQueue(core, queue, CurrentSite()); }
    void OnL2Bypass(const void* address) override { launch_.copies.NoteBypass(address); }

    void EndLaunch(const LaunchState& launch, bool faulted) override {
        const std::string line = ReportLine(launch, launch_, faulted);
        FILE* file = fopen(path_, "ae");
        const bool written = file != nullptr && fwrite(line.data(), 1, line.size(), file) == line.size();
        if (file != nullptr && fclose(file) == 0 && written) return;
        ReportHostError("profile", Format("cannot write to %s", path_).c_str(),
                        "Set OPSBUILD_EMU_PROFILE to another file.");
    }

private:
    const char* path_ = nullptr;
    size_t traced_ = 0;
    LaunchCounts launch_;
    std::map<std::tuple<uint32_t, Site, const char*, Pipe>, size_t> index_;
    std::vector<std::vector<OpenInstruction>> open_;  // For each core. One API may call another.
};

[[maybe_unused]] const bool kAdded = AddObserver(*new Counters);

}  // namespace
}  // namespace opsbuild::emu
