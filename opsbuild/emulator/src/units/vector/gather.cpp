// Moving elements and blocks by their offsets.
#include <algorithm>
#include <vector>

#include "units/vector/operands.h"

namespace opsbuild::emu::vector {
namespace {

// Addresses have 32 bits, so an offset that looks negative is. Lanes that are not active repeat an active one's offset.
Shadow ReadOffsets(Instruction& instruction, const Operand& offsets, uint32_t base, uint32_t width,
                   const Repeats& repeats, uint64_t repeat, int32_t* places) {
    const LaneSet& active = repeats[repeat];
    if (ReadRepeat(instruction, {offsets, 32}, repeats, repeat, places).bytes != repeats.lanes * sizeof(int32_t)) {
        uint32_t first = 0;
        while (!active.Has(first)) ++first;
        for (uint32_t lane = 0; lane < repeats.lanes; ++lane) places[lane] = places[active.Has(lane) ? lane : first];
    }
    if (width < sizeof(uint32_t) && RunsOnRegisters()) {
        const uint32_t highest = *std::max_element(places, places + repeats.lanes, std::less<uint32_t>());
        Validate(instruction.row, Argument{width == 1 ? "offset of 8 bits" : "offset of 16 bits", highest});
    }
    uint32_t anyBits = 0;
    for (uint32_t lane = 0; lane < repeats.lanes; ++lane)
        anyBits |= places[lane] = static_cast<int32_t>(places[lane] + base);
    if (anyBits % width != 0) {
        Report(rules::kAlignmentElement, "Offsets count bytes: multiply each index by the element's size.",
               "%s has an offset that is not a multiple of %u", instruction.api, width);
    }
    return Shadow(instruction, {offsets, 32}, repeats, repeat);
}

// It looks at a whole word, since a byte or two that a raw pointer has written may equal the filler by chance.
Shadow ShadowOfElement(const Instruction& instruction, const Span& element) {
    const size_t before = reinterpret_cast<uintptr_t>(element.start) % sizeof(uint32_t);
    const Shadow word(instruction,
                      {element.start - before, std::max(before + element.bytes, sizeof(uint32_t)), element.memory});
    Shadow shadow;
    if (word.Any()) shadow.Copy(0, word, before, element.bytes);
    return shadow;
}

// Whether the element at `address` is an active one of an operand whose blocks follow each other.
bool Covers(const VectorOperand& operand, const Repeats& repeats, const uint8_t* address) {
    const int64_t offset = address - operand.tensor.data, stride = RepeatBytes(operand, repeats);
    if (offset < 0) return false;
    const uint64_t repeat = stride == 0 ? 0 : std::min<uint64_t>(offset / stride, repeats.count - 1);
    const uint64_t lane = (offset - repeat * stride) * 8 / operand.bits;
    return lane < repeats.lanes && repeats[repeat].Has(lane);
}

}  // namespace

void Gather(const VectorOperand& dst, const Operand& src, const Operand& offsets, uint32_t base, DType type,
            const Extent& extent) {
    if (!HasPipe(Pipe::kVector)) return;
    Validate(apis::kGather, type);
    Instruction instruction(apis::kGather);
    const Repeats repeats = ResolveRepeats(instruction, extent, dst.bits);
    if (repeats.count == 0) return;
    Validate(instruction.row, Dst(dst.tensor), Extra(offsets));
    ExpectMultiple(instruction.row, "source", src, kBlockBytes);
    RequireNoClobber(instruction.row, FootprintOf(dst, repeats), FootprintOf({offsets, 32}, repeats));
    const int64_t stride = RepeatBytes(dst, repeats);
    const uint8_t* const dstEnd = dst.tensor.data + (repeats.count - 1) * stride + kRepeatBytes;
    const uint32_t width = BytesOf(type);
    bool inPlace = false, clobbers = false;
    for (uint64_t repeat = 0; repeat < repeats.count; ++repeat) {
        int32_t places[kMaxLanes];
        alignas(32) uint8_t values[kRepeatBytes];
        const Shadow ofPlaces = ReadOffsets(instruction, offsets, base, width, repeats, repeat, places);
        Shadow shadow;
        if (ThisCore().observed) {
            for (uint32_t lane = 0; lane < repeats.lanes; ++lane) {
                if (!repeats[repeat].Has(lane)) continue;
                const Span read = instruction.Read(src, places[lane], width);
                if (read.start < dstEnd && Covers(dst, repeats, read.start)) {
                    const int64_t ownBlock = repeat * stride + lane * width / kBlockBytes * kBlockBytes;
                    inPlace = true;
                    clobbers |= read.start < dst.tensor.data + ownBlock || (repeat != 0 && stride < kRepeatBytes);
                }
                shadow.Copy(lane * width, ShadowOfElement(instruction, read), 0, width);
                shadow.Set(lane * width, width, ofPlaces.OfLane(lane, sizeof(int32_t)));
            }
        } else {
            const auto [lowest, highest] = std::minmax_element(places, places + repeats.lanes);
            for (const int32_t place : {*lowest, *highest}) instruction.Read(src, place, width);
        }
        WithWidth(width, [&](auto word) {
            for (uint32_t lane = 0; lane < repeats.lanes; ++lane)
                StoreAt(values, lane, LoadAt<decltype(word)>(src.data + places[lane], 0));
        });
        WriteRepeat(instruction, dst, repeats, repeat, values);
        shadow.PassOn(dst, repeats, repeat);
    }
    // The page forbids any overlap. Shipping kernels swap neighbours in place, since a block is stored whole.
    if (inPlace) (clobbers ? ReportNotApart : ReportPartial)(instruction.row);
}

// As a series, it is one instruction for the whole repeats and one for the rest, and the mask is not put back.
void GatherCounted(const VectorOperand& dst, const Operand& src, const Operand& offsets, uint32_t base, DType type,
                   uint32_t count) {
    if (RunsOnRegisters()) return Gather(dst, src, offsets, base, type, count);
    if (!HasPipe(Pipe::kVector) || count == 0) return;
    Validate(apis::kGather, type);
    RequireNormalMode(apis::kGather);
    const Registers before = ThisCore().registers;
    const uint32_t lanes = kRepeatBytes / BytesOf(type), tail = count % lanes;
    const uint32_t body = (count / lanes & kMaxRepeats) * lanes;
    if (body + tail == count) {
        Gather(dst, src, offsets, base, type, count);
    } else {
        Report(rules::kRepeatRange, "Split the call into pieces of less than 64 KB.",
               "Gather keeps 8 bits of its %u repeats, so it gathers only %u of %u elements", count / lanes,
               body + tail, count);
        const int64_t done = count - tail;
        Gather(dst, src, offsets, base, type, body);
        Gather({Advanced(dst.tensor, done * BytesOf(type)), dst.bits}, src, Advanced(offsets, done * sizeof(uint32_t)),
               base, type, tail);
    }
    ThisCore().registers = before;
    if (body + tail != 0) LeaveMask(FirstLanes(tail != 0 ? tail : lanes));
}

void Scatter(const Operand& dst, const VectorOperand& src, const Operand& offsets, uint32_t base, DType type,
             const Extent& extent) {
    if (!HasPipe(Pipe::kVector)) return;
    Validate(apis::kScatter, type);
    Instruction instruction(apis::kScatter);
    const Repeats repeats = ResolveRepeats(instruction, extent, src.bits);
    if (repeats.count == 0) return;
    Validate(instruction.row, Src(src.tensor), Extra(offsets));
    ExpectMultiple(instruction.row, "destination", dst, kBlockBytes);
    const uint32_t width = src.bits / 8;
    std::vector<int32_t> targets;
    bool inPlace = false;
    for (uint64_t repeat = 0; repeat < repeats.count; ++repeat) {
        int32_t places[kMaxLanes];
        alignas(32) uint8_t values[kRepeatBytes];
        const Shadow ofPlaces = ReadOffsets(instruction, offsets, base, width, repeats, repeat, places);
        ReadRepeat(instruction, src, repeats, repeat, values);
        const Shadow shadow(instruction, src, repeats, repeat);
        for (uint32_t lane = 0; lane < repeats.lanes; ++lane) {
            if (!repeats[repeat].Has(lane)) continue;
            instruction.Store(dst, places[lane], values + lane * width, width);
            if (!ThisCore().observed) continue;
            shadow.PassOn(dst, places[lane], lane * width, width);
            PassOn(dst, places[lane], width, ofPlaces.OfLane(lane, sizeof(int32_t)));
            targets.push_back(places[lane]);
            const uint8_t* written = dst.data + places[lane];
            inPlace |= repeat + 1 < repeats.count &&
                       written >= src.tensor.data + (repeat + 1) * RepeatBytes(src, repeats) &&
                       Covers(src, repeats, written);
        }
    }
    if (inPlace) ReportClobber(instruction.row);
    std::sort(targets.begin(), targets.end());
    if (const auto twice = std::adjacent_find(targets.begin(), targets.end()); twice != targets.end()) {
        Report(rules::kArgumentValue, "Give each element an offset of its own.",
               "Scatter writes two elements at offset %d, and either may stay", *twice);
    }
}

void GatherBlocks(const VectorOperand& dst, const Operand& src, const Operand& offsets, DType type, uint32_t repeats) {
    if (!HasPipe(Pipe::kVector)) return;
    Validate(apis::kGatherb, type);
    ResetMask();
    if (repeats == 0) return;
    Instruction instruction(apis::kGatherb);
    Validate(instruction.row, Dst(dst.tensor), Extra(offsets));
    CountWholeRepeats(instruction, repeats, dst.bits);
    VectorOperand to = dst;
    to.blockStride = std::max(dst.blockStride, 1U);
    ExpectMultiple(instruction.row, "source", src, kBlockBytes);
    const Footprint written = FootprintOf(to, WholeRepeats(repeats, 8 * kRepeatBytes / dst.bits));
    RequireNoClobber(instruction.row, written, Runs(offsets, repeats, kBlocksPerRepeat * sizeof(int32_t)));
    const Span places = instruction.Read(offsets, 0, repeats * kBlocksPerRepeat * sizeof(int32_t));
    const Shadow ofPlaces(instruction, places);
    for (uint32_t block = 0; block < repeats * kBlocksPerRepeat; ++block) {
        const int32_t place = LoadAt<int32_t>(places.start, block);
        Validate(instruction.row, Src(Advanced(src, place)));
        RequireApart(instruction.row, written, Runs(Advanced(src, place), 1, kBlockBytes));
        const int64_t offset = BlockOffset(to, block / kBlocksPerRepeat, block % kBlocksPerRepeat);
        instruction.Move(to.tensor, offset, src, place, kBlockBytes);
        PassOn(to.tensor, offset, kBlockBytes, ofPlaces.OfLane(block, sizeof(int32_t)));
    }
}

}  // namespace opsbuild::emu::vector
