// Masks, repeats and strides.
#include <string.h>

#include "machine/full_repeats.h"
#include "machine/modes.h"
#include "machine/observer.h"
#include "machine/overlap.h"
#include "machine/pointer_accesses.h"
#include "opsbuild_emu/spec/rules/arguments.h"

namespace opsbuild::emu {
namespace {

void SetMask(Instruction& instruction, const Extent& extent, uint32_t lanes) {
    Registers& registers = ThisCore().registers;
    const Mask& mask = extent.mask;
    if (registers.counterMode) {
        // As bits, a mask of 0 or 1 is the same number.
        if (!mask.bitwise && mask.low > 1) RequireNormalMode(instruction.row);
    } else if (!mask.bitwise) {
        if (mask.low > lanes) {
            Report(rules::kMaskRange, "Give a mask of at most one repeat's elements, and more repeats.",
                   "%s has a mask of %llu, and a repeat holds %u of these elements", instruction.api,
                   static_cast<unsigned long long>(mask.low), lanes);
        }
        return LeaveMask(FirstLanes(mask.low));
    } else if (EndLane({{mask.low, mask.high}}) > lanes) {
        Report(rules::kMaskRange, "Clear the higher bits.",
               "%s has a mask with bits past the %u elements that a repeat holds", instruction.api, lanes);
    }
    registers.maskLow = mask.low;
    registers.maskHigh = mask.high;
}

void AnnounceOperand(const VectorOperand& operand, const Repeats& repeats, bool writes) {
    if (!ThisCore().observed) return;
    for (Observer* observer : Listeners()) observer->OnVectorOperand(RunningCore(), operand, repeats, writes);
}

struct Walk {
    Instruction& instruction;
    const VectorOperand* operands;
    int count;
    LaneFunction function;
    const void* context;

    // Whether `elements` neighbours can be computed in one go from these offsets.
    bool SourcesStandClear(const int64_t* offsets, uint64_t elements) const {
        const uint8_t* to = operands[0].tensor.data + offsets[0];
        for (int index = 1; index < count; ++index) {
            const uint8_t* from = operands[index].tensor.data + offsets[index];
            const bool same = from == to && operands[index].bits == operands[0].bits;
            const bool apart = from >= to + Bytes(0, elements) || to >= from + Bytes(index, elements);
            if (!same && !apart) return false;
        }
        return true;
    }

    size_t Bytes(int index, uint64_t elements) const { return (elements * operands[index].bits + 7) / 8; }

    void RunInPlace(const int64_t* offsets, uint64_t elements) const {
        uint8_t* at[kMaxVectorOperands];
        Span spans[kMaxVectorOperands];
        for (int index = 1; index < count; ++index) {
            spans[index] = instruction.Read(operands[index].tensor, offsets[index], Bytes(index, elements));
            at[index] = operands[index].tensor.data + offsets[index];
        }
        const Sources sources{spans + 1, static_cast<size_t>(count - 1), elements};
        at[0] = instruction.Write(operands[0].tensor, offsets[0], Bytes(0, elements), sources);
        function(at, elements, context);
    }

    bool RunDense(const Repeats& repeats) const {
        const uint32_t tail = NextLane(repeats.last, 0, false);
        if (tail != CountLanes(repeats.last)) return false;
        if (repeats.count > 1 && CountLanes(repeats.usual) != repeats.lanes) return false;
        for (int index = 0; index < count; ++index) {
            if (!IsDense(index, repeats)) return false;
        }
        const int64_t offsets[kMaxVectorOperands] = {};
        const uint64_t elements = (repeats.count - 1) * repeats.lanes + tail;
        if (!SourcesStandClear(offsets, elements)) return false;
        RunInPlace(offsets, elements);
        return true;
    }

    // The device reads a whole repeat before it writes any of it.
    void RunRepeat(const Repeats& repeats, uint64_t repeat) const {
        alignas(32) uint8_t values[kMaxVectorOperands][kRepeatBytes];
        for (int index = 1; index < count; ++index)
            ReadRepeat(instruction, operands[index], repeats, repeat, values[index]);
        ForEachRun(repeats[repeat], [&](uint32_t first, uint32_t end) {
            uint8_t* at[kMaxVectorOperands];
            for (int index = 0; index < count; ++index) at[index] = values[index] + first * operands[index].bits / 8;
            function(at, end - first, context);
            const int64_t start = repeat * RepeatBytes(operands[0], repeats);
            // Block by block for an observer, so that each piece of the result has sources in one piece too.
            const uint32_t step = ThisCore().observed ? repeats.lanes / kBlocksPerRepeat : repeats.lanes;
            for (uint32_t lane = first, stop; lane < end; lane = stop) {
                stop = (lane / step + 1) * step < end ? (lane / step + 1) * step : end;
                Span spans[kMaxVectorOperands];
                for (int index = 1; index < count; ++index) {
                    const VectorOperand& source = operands[index];
                    ForEachPiece(source, repeat * RepeatBytes(source, repeats), lane, stop,
                                 [&](int64_t offset, uint32_t, uint32_t bytes) {
                                     spans[index] = {source.tensor.data + offset, bytes, source.tensor.memory};
                                 });
                }
                const Sources sources{spans + 1, static_cast<size_t>(count - 1), stop - lane};
                ForEachPiece(operands[0], start, lane, stop, [&](int64_t offset, uint32_t from, uint32_t bytes) {
                    memcpy(instruction.Write(operands[0].tensor, offset, bytes, sources), values[0] + from, bytes);
                });
            }
        });
    }

    // Whether the operand's elements follow each other without gaps.
    bool IsDense(int index, const Repeats& repeats) const {
        const bool gapless = RepeatBytes(operands[index], repeats) * 8 == repeats.lanes * operands[index].bits;
        return operands[index].blockStride == 1 && (repeats.count == 1 || gapless);
    }
};

}  // namespace

void RequireNormalMode(const Api& api) {
    if (!ThisCore().registers.counterMode || RunsOnRegisters()) return;
    Report(rules::kMaskMode, "Call SetMaskNorm first, or give the count to SetVectorMask and make isSetMask false.",
           "%s sets its mask as bits, which counter mode takes for the number of elements", api.name);
}

Repeats ResolveRepeats(Instruction& instruction, const Extent& extent, uint32_t bits) {
    RefuseInVectorFunction(instruction.api, "works on tensors");
    Registers& registers = ThisCore().registers;
    const uint32_t lanes = 8 * kRepeatBytes / bits < 256 ? 8 * kRepeatBytes / bits : 256;
    Repeats repeats{0, lanes, FirstLanes(lanes), {}};
    const bool usesCount = extent.counted && (extent.setsMask || RunsOnRegisters());
    if (!usesCount) RequireModeSet(RunningCore(), KeptMode::kMaskCounter, instruction.api);
    if (!usesCount && !extent.setsMask) RequireMaskSet(instruction.api);
    if (extent.setsMask && !extent.counted) SetMask(instruction, extent, lanes);
    if (usesCount || registers.counterMode) {
        const uint64_t elements =
            static_cast<uint32_t>(usesCount || extent.setsMask ? extent.mask.low : registers.maskLow);
        repeats.count = (elements + lanes - 1) / lanes;
        repeats.last = FirstLanes(elements % lanes != 0 ? elements % lanes : lanes);
    } else {
        // The register has 128 bits, and the two halves of a repeat of bytes share them.
        const LaneSet mask{{registers.maskLow, registers.maskHigh, registers.maskLow, registers.maskHigh}};
        const bool byCount = extent.setsMask && !extent.mask.bitwise;
        const LaneSet chosen = byCount ? FirstLanes(extent.mask.low) : mask;
        for (int word = 0; word < 4; ++word) repeats.usual.words[word] &= chosen.words[word];
        repeats.last = repeats.usual;
        repeats.count = CountLanes(repeats.usual) == 0 ? 0 : extent.counted ? 1 : extent.repeats;
    }
    if (extent.counted && extent.setsMask) {
        registers.counterMode = false;
        RunningCore().modesSet |= SetOf(KeptMode::kMaskCounter);
        registers.maskLow = registers.maskHigh = kAllLanes;
    }
    if (repeats.count != 0) {
        instruction.repeats += repeats.count;
        instruction.lanes += repeats.count * lanes;
        instruction.activeLanes += (repeats.count - 1) * CountLanes(repeats.usual) + CountLanes(repeats.last);
    }
    return repeats;
}

Span ReadRepeat(Instruction& instruction, const VectorOperand& operand, const Repeats& repeats, uint64_t repeat,
                void* values) {
    if (repeat == 0) AnnounceOperand(operand, repeats, false);
    Span whole{};
    int pieces = 0;
    ForEachRun(repeats[repeat], [&](uint32_t first, uint32_t end) {
        ForEachPiece(operand, repeat * RepeatBytes(operand, repeats), first, end,
                     [&](int64_t offset, uint32_t to, uint32_t bytes) {
                         whole = instruction.Read(operand.tensor, offset, bytes);
                         memcpy(static_cast<uint8_t*>(values) + to, whole.start, bytes);
                         ++pieces;
                     });
    });
    return pieces == 1 ? whole : Span{};
}

Span ReadFullRepeats(Instruction& instruction, const VectorOperand& operand, const Repeats& repeats) {
    const uint64_t bytes = repeats.lanes * operand.bits / 8;
    const bool isDense = operand.blockStride == 1 && static_cast<uint64_t>(RepeatBytes(operand, repeats)) == bytes;
    if (!isDense || repeats.count < 2 || CountLanes(repeats.usual) != repeats.lanes) return {};
    AnnounceOperand(operand, repeats, false);
    return instruction.Read(operand.tensor, 0, (repeats.count - (CountLanes(repeats.last) != repeats.lanes)) * bytes);
}

void WriteRepeat(Instruction& instruction, const VectorOperand& operand, const Repeats& repeats, uint64_t repeat,
                 const void* values) {
    if (repeat == 0) AnnounceOperand(operand, repeats, true);
    ForEachRun(repeats[repeat], [&](uint32_t first, uint32_t end) {
        ForEachPiece(operand, repeat * RepeatBytes(operand, repeats), first, end,
                     [&](int64_t offset, uint32_t from, uint32_t bytes) {
                         instruction.Store(operand.tensor, offset, static_cast<const uint8_t*>(values) + from, bytes);
                     });
    });
}

void WalkLanes(const Api& api, const Extent& extent, const VectorOperand* operands, int count, LaneFunction function,
               const void* context, DType type) {
    if (ThisCore().cube) return;
    Instruction instruction(api);
    uint32_t widest = 0;
    for (int index = 0; index < count; ++index) widest = operands[index].bits > widest ? operands[index].bits : widest;
    const Repeats repeats = ResolveRepeats(instruction, extent, widest);
    if (repeats.count == 0) return;
    Validate(api, Dst(operands[0].tensor));
    for (int index = 1; index < count; ++index) Validate(api, (index == 1 ? Src : Src1)(operands[index].tensor));
    for (int index = 0; index < count; ++index) AnnounceOperand(operands[index], repeats, index == 0);
    const Walk walk{instruction, operands, count, function, context};
    // A dense run has sources that are the destination or apart from it, which only kApart can object to.
    const bool dense = walk.RunDense(repeats);
    if (!dense || api.overlap == apis::Overlap::kApart) CheckOverlap(api, operands, count, repeats, type);
    if (dense) return;
    for (uint64_t repeat = 0; repeat < repeats.count; ++repeat) walk.RunRepeat(repeats, repeat);
}

}  // namespace opsbuild::emu
