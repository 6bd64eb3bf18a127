#include "observers/counts/report.h"

#include <algorithm>
#include <initializer_list>
#include <map>

#include "machine/findings.h"
#include "machine/journal.h"
#include "machine/sites.h"
#include "observers/counts/json_list.h"
#include "observers/counts/running_operator.h"

namespace opsbuild::emu {
namespace {

// A new field keeps the version, as readers pass over those that they do not know.
constexpr int kFormatVersion = 1;

using Numbers = std::initializer_list<std::pair<const char*, uint64_t>>;

// Each field has a comma before it.
std::string Fields(Numbers numbers) {
    std::string json;
    for (const auto& [name, number] : numbers) json += Format(",\"%s\":", name) + std::to_string(number);
    return json;
}

// The launch's call stacks. The first is empty, and stands for none.
class Stacks {
public:
    explicit Stacks(const LaunchCounts& counts) {
        Add(0);
        Add(counts.launchedAt);
        for (const Tally& tally : counts.tallies) {
            for (const Site site : {tally.site, tally.copies.firstLoad, tally.copies.queue}) Add(site);
        }
        lines_ = ResolveCallers(sites_);
    }

    size_t IndexOf(Site site) const { return indices_.at(site); }
    SourceLine LineOf(Site site) const {
        const std::vector<SourceLine>& lines = lines_[IndexOf(site)];
        return lines.empty() ? SourceLine{} : lines[0];
    }

    std::string Json() const {
        return JsonList(lines_, [](const std::vector<SourceLine>& stack) {
            return JsonList(stack, [](const SourceLine& where) {
                return Format(R"({"file":%s,"line":%d})", JsonText(where.file).c_str(), where.line);
            });
        });
    }

private:
    void Add(Site site) {
        if (indices_.try_emplace(site, sites_.size()).second) sites_.push_back(site);
    }

    std::map<Site, size_t> indices_;
    std::vector<Site> sites_;
    std::vector<std::vector<SourceLine>> lines_;
};

std::string CopiesJson(const Tally& tally, const LaunchCounts& counts, const Stacks& stacks) {
    const CopyCounts& copies = tally.copies;
    if (copies.copies == 0) return "";
    const bool streamed = counts.copies.IsStreamedThroughL2(copies.allocation);
    return Format(R"(,"copies":{"memory":"%s")", NameOf(copies.local)) +
           Fields({{"count", copies.copies},
                   {"small", copies.small},
                   {"unaligned_bytes", copies.unalignedBytes},
                   {"reloaded_bytes", copies.reloadedBytes},
                   {"reloaded_distinct_bytes", copies.reloadedDistinctBytes},
                   {"streamed_bytes", streamed ? tally.globalRead : 0},
                   {"refills", copies.refills},
                   {"first_load", stacks.IndexOf(copies.firstLoad)},
                   {"queue", stacks.IndexOf(copies.queue)},
                   {"queue_buffers", copies.queueBuffers}}) +
           '}';
}

std::string ClashesJson(const BankClashes& clashes) {
    constexpr const char* kNames[kClashes] = {"read-stride", "write-stride", "two-sources", "source-and-result"};
    std::vector<int> kinds;
    for (int kind = 0; kind < kClashes; ++kind) {
        if (clashes[kind].repeats != 0) kinds.push_back(kind);
    }
    if (kinds.empty()) return "";
    return R"(,"clashes":)" + JsonList(kinds, [&](int kind) {
               const BankClash& clash = clashes[kind];
               return Format(R"({"kind":"%s")", kNames[kind]) +
                      Fields({{"repeats", clash.repeats},
                              {"turns", clash.turns},
                              {"block_stride", clash.blockStride},
                              {"address", clash.address},
                              {"other_address", clash.otherAddress}}) +
                      '}';
           });
}

std::string TallyJson(const Tally& tally, const LaunchCounts& counts, const Stacks& stacks) {
    const SourceLine where = stacks.LineOf(tally.site);
    return Format(R"({"cube":%s,"core":%u,"file":%s,"line":%d,"api":%s,"pipe":"%s")", tally.cube ? "true" : "false",
                  tally.core, JsonText(where.file).c_str(), where.line, JsonText(tally.api).c_str(),
                  NameOf(tally.pipe)) +
           Fields({{"stack", stacks.IndexOf(tally.site)},
                   {"calls", tally.calls},
                   {"read", tally.read},
                   {"written", tally.written},
                   {"global_read", tally.globalRead},
                   {"global_written", tally.globalWritten},
                   {"repeats", tally.repeats},
                   {"lanes", tally.lanes},
                   {"active_lanes", tally.activeLanes},
                   {"multiply_adds", tally.multiplyAdds}}) +
           CopiesJson(tally, counts, stacks) + ClashesJson(tally.clashes) + '}';
}

std::string MemoriesJson(const Chip& chip, const LaunchCounts& counts) {
    const std::pair<Memory, uint64_t> capacities[] = {{Memory::kUb, chip.ubBytes},
                                                      {Memory::kL1, chip.l1Bytes},
                                                      {Memory::kL0a, chip.l0aBytes},
                                                      {Memory::kL0b, chip.l0bBytes},
                                                      {Memory::kL0c, chip.l0cBytes}};
    return JsonList(capacities, [&](const std::pair<Memory, uint64_t>& memory) {
        return Format(R"({"name":"%s")", NameOf(memory.first)) +
               Fields({{"peak", counts.peaks[static_cast<int>(memory.first)]}, {"capacity", memory.second}}) + '}';
    });
}

}  // namespace

std::string ReportLine(const LaunchState& launch, const LaunchCounts& counts, bool faulted) {
    const LaunchRequest& request = launch.request;
    const uint32_t busyBlocks = std::min(request.blocks, launch.physicalBlocks);
    const Stacks stacks(counts);
    std::string json = Format(R"({"version":%d,"kernel":%s,"chip":"%s","faulted":%s)", kFormatVersion,
                              JsonText(request.kernel).c_str(), launch.chip->name, faulted ? "true" : "false");
    json += Fields({{"blocks", request.blocks},
                    {"cube_cores", busyBlocks * request.ratio.cube},
                    {"vector_cores", busyBlocks * request.ratio.vector},
                    {"chip_blocks", launch.physicalBlocks},
                    {"l2_bytes", launch.chip->l2Bytes},
                    {"code", counts.tallies.empty() ? 0 : counts.tallies[0].site},
                    {"launched_at", stacks.IndexOf(counts.launchedAt)}});
    json += R"(,"operator":)" + RunningOperator::Json();
    json += R"(,"allocations":)" +
            JsonList(counts.copies.AllocationBytes(), [](uint64_t bytes) { return std::to_string(bytes); });
    json += R"(,"memories":)" + MemoriesJson(*launch.chip, counts);
    json += R"(,"stacks":)" + stacks.Json();
    json += R"(,"tallies":)" +
            JsonList(counts.tallies, [&](const Tally& tally) { return TallyJson(tally, counts, stacks); });
    return json + R"(,"trace":[)" + counts.trace + "]}\n";
}

}  // namespace opsbuild::emu
