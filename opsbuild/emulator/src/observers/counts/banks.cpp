#include "observers/counts/banks.h"

#include <algorithm>
#include <string>
#include <unordered_map>

#include "machine/lanes.h"
#include "opsbuild_emu/spec/memory_layout.h"

namespace opsbuild::emu {
namespace {

constexpr size_t kMostBanks = 64;
constexpr size_t kRememberedInstructions = 1 << 14;

using Stream = BankUse::Stream;

// The blocks that are used together. A block that is asked for twice is fetched once.
class Blocks {
public:
    Blocks() = default;
    Blocks(const Stream& stream, const Repeats& repeats, uint64_t repeat) {
        // A source that stands still is fetched only for the first repeat.
        if (!stream.writes && stream.repeatBytes == 0 && repeat != 0) return;
        ForEachRun(repeats[repeat], [&](uint32_t first, uint32_t end) {
            ForEachPiece(stream, stream.address + repeat * stream.repeatBytes, first, end,
                         [&](int64_t offset, uint32_t, uint32_t bytes) {
                             for (int64_t block = offset / kBlockBytes; block * kBlockBytes < offset + bytes; ++block)
                                 Add(block);
                         });
        });
    }

    void Add(const Blocks& other) {
        for (const uint32_t block : other.blocks_) Add(block);
    }

    uint32_t Turns(const MemoryLayout& layout, uint32_t perGroup) const {
        uint32_t inBank[kMostBanks] = {}, inGroup[kMostBanks] = {}, turns = 0;
        for (const uint32_t block : blocks_) {
            const uint32_t ofGroup = (++inGroup[block % layout.bankGroups] + perGroup - 1) / perGroup;
            turns = std::max({turns, ofGroup, ++inBank[BankOf(layout, block)]});
        }
        return turns;
    }

    // One bit for each.
    uint64_t Banks(const MemoryLayout& layout) const {
        uint64_t banks = 0;
        for (const uint32_t block : blocks_) banks |= 1ULL << BankOf(layout, block);
        return banks;
    }

private:
    static uint32_t BankOf(const MemoryLayout& layout, uint32_t block) {
        return block / layout.blocksPerBankRun % layout.banksPerGroup * layout.bankGroups + block % layout.bankGroups;
    }

    void Add(uint32_t block) {
        if (std::find(blocks_.begin(), blocks_.end(), block) == blocks_.end()) blocks_.push_back(block);
    }

    std::vector<uint32_t> blocks_;
};

class ClashCounter {
public:
    ClashCounter(const MemoryLayout& layout, const std::vector<Stream>& streams) : layout_(layout), streams_(streams) {}

    BankClashes Count(const Repeats& repeats) {
        // The device holds each result back by one repeat where that keeps it out of its sources' banks.
        BankClash atOnce, heldBack;
        std::vector<Blocks> now(streams_.size()), before(streams_.size());
        for (uint64_t repeat = 0; repeat < repeats.count; ++repeat) {
            before.swap(now);
            for (size_t index = 0; index < now.size(); ++index) now[index] = Blocks(streams_[index], repeats, repeat);
            Of(Clash::kReadStride).Add(WithinOperand(now, false));
            Of(Clash::kWriteStride).Add(WithinOperand(now, true));
            if (!layout_.operandsShareTurns) continue;
            Of(Clash::kTwoSources).Add(BetweenSources(now));
            atOnce.Add(WithResult(now, now));
            heldBack.Add(WithResult(now, before));
        }
        Of(Clash::kSourceAndResult) = atOnce.repeats < heldBack.repeats ? atOnce : heldBack;
        return clashes_;
    }

private:
    BankClash& Of(Clash clash) { return clashes_[static_cast<int>(clash)]; }

    uint32_t ReadTurns(const Blocks& blocks) const { return blocks.Turns(layout_, layout_.readsPerGroup); }

    BankClash WithinOperand(const std::vector<Blocks>& blocks, bool writes) const {
        BankClash worst;
        for (size_t index = 0; index < blocks.size(); ++index) {
            const Stream& stream = streams_[index];
            if (stream.writes != writes) continue;
            const uint32_t turns = writes ? blocks[index].Turns(layout_, 1) : ReadTurns(blocks[index]);
            if (turns > std::max(worst.turns, 1U)) worst = {1, turns, stream.blockStride, stream.address, 0};
        }
        return worst;
    }

    BankClash BetweenSources(const std::vector<Blocks>& blocks) const {
        for (size_t second = 0; second < blocks.size(); ++second) {
            for (size_t first = 0; first < second; ++first) {
                if (streams_[first].writes || streams_[second].writes) continue;
                Blocks both = blocks[first];
                both.Add(blocks[second]);
                if (ReadTurns(both) > std::max(ReadTurns(blocks[first]), ReadTurns(blocks[second])))
                    return Between(first, second, ReadTurns(both));
            }
        }
        return {};
    }

    BankClash WithResult(const std::vector<Blocks>& read, const std::vector<Blocks>& written) const {
        for (size_t result = 0; result < read.size(); ++result) {
            for (size_t source = 0; source < read.size() && streams_[result].writes; ++source) {
                if (!streams_[source].writes && (read[source].Banks(layout_) & written[result].Banks(layout_)) != 0)
                    return Between(source, result, 2);
            }
        }
        return {};
    }

    BankClash Between(size_t first, size_t second, uint32_t turns) const {
        const uint32_t stride = std::min(streams_[first].blockStride, streams_[second].blockStride);
        return {1, turns, stride, streams_[first].address, streams_[second].address};
    }

    const MemoryLayout& layout_;
    const std::vector<Stream>& streams_;
    BankClashes clashes_;
};

template <typename... Values>
void AppendBytes(std::string& key, const Values&... values) {
    (key.append(reinterpret_cast<const char*>(&values), sizeof(values)), ...);
}

}  // namespace

void BankClash::Add(const BankClash& other) {
    const uint64_t total = repeats + other.repeats;
    if (other.turns > turns) *this = other;
    repeats = total;
}

void BankUse::Add(const Core& core, const VectorOperand& operand, const Repeats& repeats, bool writes) {
    if (operand.tensor.memory != Memory::kUb) return;
    const auto address = static_cast<uint32_t>(operand.tensor.data - core.base[static_cast<int>(Memory::kUb)]);
    const auto repeatBytes = static_cast<uint32_t>(RepeatBytes(operand, repeats));
    streams_.push_back({address, operand.bits, operand.blockStride, repeatBytes, writes});
    repeats_ = repeats;
}

BankClashes BankUse::Clashes(ArchId arch) const {
    if (streams_.empty()) return {};
    // A kernel issues the same few instructions again and again.
    static auto& known = *new std::unordered_map<std::string, BankClashes>;
    if (known.size() == kRememberedInstructions) known.clear();
    std::string key;
    AppendBytes(key, arch, repeats_.count, repeats_.usual, repeats_.last);
    for (const Stream& stream : streams_) AppendBytes(key, stream);
    const auto [entry, isNew] = known.try_emplace(key);
    if (isNew) entry->second = ClashCounter(kMemoryLayouts[arch], streams_).Count(repeats_);
    return entry->second;
}

}  // namespace opsbuild::emu
