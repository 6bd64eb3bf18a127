// Instructions on masks.
#include "opsbuild_emu/spec/rules/arguments.h"
#include "units/reg/values.h"

namespace opsbuild::emu::reg {
namespace {

void CopyBit(Bits& to, uint32_t bit, const Active& from, uint32_t fromBit) {
    to.Set(bit, from[fromBit], from.MarkOf(fromBit));
}

// The bits of a word that may be set, and those that surely are.
struct Possible {
    Possible(uint64_t may, uint64_t must) : may(may), must(must) {}
    Possible(Mask mask, int word) {
        const uint64_t unsure = mask->mark != 0 ? mask->unsure[word] : 0;
        may = mask->bits[word] | unsure;
        must = mask->bits[word] & ~unsure;
    }

    Possible operator~() const { return {~must, ~may}; }
    Possible operator&(Possible other) const { return {may & other.may, must & other.must}; }
    Possible operator|(Possible other) const { return {may | other.may, must | other.must}; }

    uint64_t may, must;
};

template <typename Word>
Word Combined(Op op, Word left, Word right, Word mask) {
    switch (op) {
        case Op::kNot:
            return ~left & mask;
        case Op::kOr:
            return (left | right) & mask;
        case Op::kXor:
            return ((left & ~right) | (~left & right)) & mask;
        case Op::kSelect:
            return (left & mask) | (right & ~mask) | (left & right);
        default:
            return left & right & mask;
    }
}

}  // namespace

void SetFirst(const Api& api, Predicate& dst, uint32_t stride, uint32_t count) {
    const Counted counted(api);
    const uint64_t bits = uint64_t{count} * stride, word = FirstBits(stride);
    for (uint32_t index = 0, first = 0; index < 4; ++index, first += 64) {
        dst.bits[index] = bits >= first + 64 ? word : bits <= first ? 0 : word & ((1ULL << (bits - first)) - 1);
    }
    dst.life = running.life;
    dst.loads = dst.mark = 0;
}

void SetEvery(const Api& api, Predicate& dst, uint32_t bits) {
    const Counted counted(api);
    dst = Bits();
    for (uint32_t bit = 0; bit < kBytes; bit += bits) SetBit(dst.bits, bit);
}

void CombineMasks(const Api& api, Op op, Predicate& dst, Mask left, Mask right, Mask mask) {
    const Counted counted(api);
    if (mask == nullptr) mask = left;
    Bits result;
    Mark worst = 0;
    for (const Mask each : {left, right, mask}) {
        const Active source(api, each, 1);
        result.loads |= source.loads;
        worst = Worse(worst, source.mark);
    }
    for (int word = 0; word < 4; ++word) {
        result.bits[word] = Combined(op, left->bits[word], right->bits[word], mask->bits[word]);
        const auto [may, must] = Combined<Possible>(op, {left, word}, {right, word}, {mask, word});
        result.unsure[word] = may & ~must;
        if (may != must) result.mark = worst;
    }
    dst = result;
}

void WeaveMasks(const Api& api, uint32_t stride, bool undoes, Predicate& dst0, Predicate& dst1, Mask src0, Mask src1) {
    const Counted counted(api);
    const Active sources[2] = {{api, src0, 1}, {api, src1, 1}};
    const Bits empty(sources[0].loads | sources[1].loads);
    Bits results[2] = {empty, empty};
    for (uint32_t woven = 0; woven < 2 * kBytes; ++woven) {
        const uint32_t apart = woven / stride % 2 * kBytes + woven / (2 * stride) * stride + woven % stride;
        const uint32_t to = undoes ? apart : woven, from = undoes ? woven : apart;
        CopyBit(results[to / kBytes], to % kBytes, sources[from / kBytes], from % kBytes);
    }
    dst0 = results[0];
    dst1 = results[1];
}

void RepackMask(const Api& api, bool widens, bool high, Predicate& dst, Mask src) {
    const Counted counted(api);
    const Active source(api, src, 1);
    Bits result(source.loads);
    for (uint32_t wide = 0, narrow = high ? kBytes / 2 : 0; wide < kBytes; wide += 2, ++narrow) {
        CopyBit(result, widens ? wide : narrow, source, widens ? narrow : wide);
    }
    dst = result;
}

void MaskFromBits(const Api& api, uint32_t stride, Predicate& dst, In src, uint32_t offset) {
    const Counted counted(api);
    const Registers& registers = ThisCore().registers;
    const uint64_t words[] = {registers.maskLow, registers.maskHigh};
    Bytes source{reinterpret_cast<const uint8_t*>(words), nullptr, 0};
    if (src != nullptr) source = Source(api, src, FormOfSize(1)).From(offset);
    Bits result(source.loads);
    for (uint32_t bit = 0; bit < kBytes; ++bit) {
        const uint32_t lane = bit / stride;
        result.Set(bit, (source.bytes[lane / 8] >> lane % 8 & 1) != 0, source.MarkOf(lane / 8, 1));
    }
    dst = result;
}

}  // namespace opsbuild::emu::reg
