// Compound instructions. Each step rounds, as separate instructions would.
#include <math.h>

#include <algorithm>

#include "machine/arithmetic.h"
#include "opsbuild_emu/buffers.h"
#include "opsbuild_emu/control.h"
#include "opsbuild_emu/spec/apis/elementwise.h"
#include "units/vector/operands.h"

namespace opsbuild::emu::vector {
namespace {

struct Job {
    Compound compound;
    DType to;
    DType from;
    float scale;
};

void RunChunk(const Job& job, uint8_t* dst, const uint8_t* left, const uint8_t* right, const uint8_t* old,
              size_t count) {
    alignas(32) uint8_t first[kMaxLanes * sizeof(uint64_t)];
    alignas(32) uint8_t second[kMaxLanes * sizeof(uint64_t)];
    switch (job.compound) {
        case Compound::kMulAddDst:
            Convert(first, job.to, left, job.from, count);
            Convert(second, job.to, right, job.from, count);
            Compute(Operation::kMul, job.to, first, first, second, count);
            return Compute(Operation::kAdd, job.to, dst, first, old, count);
        case Compound::kFusedMulAdd:
        case Compound::kMulAddRelu:
            Compute(Operation::kMul, job.to, first, left, old, count);
            Compute(Operation::kAdd, job.to, dst, first, right, count);
            if (job.compound == Compound::kMulAddRelu) Compute(Operation::kRelu, job.to, dst, dst, dst, count);
            return;
        case Compound::kMulCast:
            Compute(Operation::kMul, job.from, first, left, right, count);
            return Convert(dst, job.to, first, job.from, count, Rounding::kDefault,
                           CastOverflow(job.to, job.from, true));
        case Compound::kAddDeqRelu:
            Compute(Operation::kAdd, job.from, first, left, right, count);
            for (size_t at = 0; at < count; ++at) StoreAt(dst, at, Half(float(LoadAt<int32_t>(first, at)) * job.scale));
            return Compute(Operation::kRelu, job.to, dst, dst, dst, count);
        default:
            const bool adds = job.compound == Compound::kAddRelu || job.compound == Compound::kAddReluCast;
            Compute(adds ? Operation::kAdd : Operation::kSub, job.from, first, left, right, count);
            Compute(Operation::kRelu, job.from, first, first, first, count);
            return Convert(dst, job.to, first, job.from, count, Rounding::kDefault,
                           CastOverflow(job.to, job.from, true));
    }
}

bool ReadsDestination(Compound compound) { return compound >= Compound::kMulAddDst; }

void RunJob(uint8_t* const* at, size_t count, const void* context) {
    const Job& job = *static_cast<const Job*>(context);
    for (size_t done = 0; done < count; done += kMaxLanes) {
        const size_t to = done * BytesOf(job.to);
        const size_t from = done * BytesOf(job.from);
        RunChunk(job, at[0] + to, at[1] + from, at[2] + from, ReadsDestination(job.compound) ? at[3] + to : nullptr,
                 std::min<size_t>(kMaxLanes, count - done));
    }
}

void ScaleSums(uint8_t* const* at, size_t count, const void* scale) {
    Compute(Operation::kAdd, DType::kInt32, at[0], at[1], at[2], count);
    for (size_t lane = 0; lane < count; ++lane) {
        StoreAt(at[0], lane, float(LoadAt<int32_t>(at[0], lane)) * *static_cast<const float*>(scale));
    }
}

void Narrow(uint8_t* const* at, size_t count, const void*) {
    Convert(at[0], DType::kHalf, at[1], DType::kFloat, count);
    Saturate(at[0], DType::kHalf, count);
}

void Rectify(uint8_t* const* at, size_t count, const void*) {
    Compute(Operation::kRelu, DType::kHalf, at[0], at[1], at[1], count);
}

// As a series of instructions, AddDeqRelu keeps its floats in its first source, and its halves in the second.
void AddDeqReluInSteps(const VectorOperand* operands, const Extent& extent, float scale) {
    RequireSpareUb("AddDeqRelu");
    const VectorOperand halves{operands[2].tensor, 16, 1,
                               extent.counted ? VectorOperand::kDense : kBlocksPerRepeat / 2};
    const VectorOperand sums[] = {operands[1], operands[1], operands[2]};
    const VectorOperand narrowed[] = {halves, operands[1]}, results[] = {operands[0], halves};
    WalkLanes(apis::kAddDeqRelu, extent, sums, 3, ScaleSums, &scale);
    WalkLanes(apis::kAddDeqRelu, extent, narrowed, 2, Narrow, nullptr);
    WalkLanes(apis::kAddDeqRelu, extent, results, 2, Rectify, nullptr);
}

void CheckInterpolation(const Interpolation& shape) {
    const Api& api = apis::kBilinearInterpolation;
    Validate(api, Argument{"hRepeat", shape.terms}, Argument{"vRepeat", shape.rows},
             Argument{"vROffset", shape.rowElements}, Argument{"hRepeat * vRepeat", shape.terms * shape.rows});
    if (shape.rows > 1) {
        Validate(api, Argument{"hRepeat for several rows", shape.terms},
                 Argument{"vROffset for several rows", shape.rowElements});
    }
    if (shape.rowElements * sizeof(Half) % kBlockBytes != 0) {
        Report(rules::kArgumentValue, "Use a multiple of 16.", "%s has a vROffset of %u, which is not whole blocks",
               api.name, shape.rowElements);
    }
}

// The work buffer takes the gathered blocks, then a block for each element of the weights' tensor.
void UseInterpolationWork(Instruction& instruction, const WorkBuffer& work, const Interpolation& shape) {
    RequireMultiple(instruction.row, "work buffer", work.tensor, kBlockBytes);
    ExpectRoom(instruction.row, work, (uint64_t{shape.sourceElements} + shape.weightElements) * kBlockBytes);
    const uint32_t weightRepeats = shape.weightElements / kBlocksPerRepeat & kMaxRepeats;
    Spoil(instruction, work.tensor, (shape.terms * shape.rows + weightRepeats) * kRepeatBytes);
}

// A block of sums depends on a block of values lane by lane, and as a whole on its offset and its weight.
void AddTerm(Shadow& sums, uint32_t block, const Instruction& instruction, const Span& values, const Span& place,
             const Span& weight) {
    const Shadow ofValues(instruction, values);
    const Taint ofBlock = WorseTaint(Shadow(instruction, place).OfLane(0, place.bytes),
                                     Shadow(instruction, weight).OfLane(0, weight.bytes));
    if (!ofValues.Any() && ofBlock == 0) return;
    for (size_t at = 0; at < kBlockBytes; at += sizeof(Half)) {
        sums.Set(block * kBlockBytes + at, sizeof(Half),
                 WorseTaint(ofBlock, ofValues.OfLane(at / sizeof(Half), sizeof(Half))));
    }
}

// The scale keeps ten bits of its fraction, and the product nine bits.
uint8_t Quantize(int16_t value, uint64_t setting) {
    const float scale = BitsAs<float>(static_cast<uint32_t>(setting) & 0xffffe000);
    const int offset = static_cast<int>(((setting >> 37) & 0x1ff) ^ 0x100) - 0x100;
    const int sum = static_cast<int>(fminf(fmaxf(nearbyintf(value * scale), -256), 255)) + offset;
    return ((setting >> 46) & 1) != 0 ? std::clamp(sum, -128, 127) : std::clamp(sum, 0, 255);
}

}  // namespace

void RunCompound(const Api& api, Compound compound, const VectorOperand* operands, DType to, DType from,
                 const Extent& extent) {
    if (!HasPipe(Pipe::kVector)) return;
    Validate(api, Converts{from, to});
    const Job job{compound, to, from, HalfBitsToFloat(ThisCore().registers.deqScale)};
    if (compound == Compound::kAddDeqRelu) {
        RequireDeqScale(api, DeqForm::kHalf);
        if (!RunsOnRegisters()) return AddDeqReluInSteps(operands, extent, job.scale);
    }
    const VectorOperand all[] = {operands[0], operands[1], operands[2], operands[0]};
    WalkLanes(api, extent, all, ReadsDestination(compound) ? 4 : 3, RunJob, &job, from);
}

void CastDequant(const VectorOperand* operands, DType to, DType from, const Extent& extent, bool scalePerLane,
                 bool highHalf) {
    if (!HasPipe(Pipe::kVector)) return;
    Validate(apis::kCastDequant, Converts{from, to});
    if (to == DType::kHalf) return CastLanes(extent, operands, to, from, Rounding::kNearestEven);

    constexpr uint32_t kBlockLanes = kBlockBytes / sizeof(int16_t);
    Instruction instruction(apis::kCastDequant);
    const Repeats repeats = ResolveRepeats(instruction, extent, BitsOf(from));
    if (repeats.count == 0) return;
    const VectorOperand& dst = operands[0];
    Validate(instruction.row, Dst(dst.tensor), Src(operands[1].tensor));
    RequireDeqScale(instruction.row, scalePerLane ? DeqForm::kTable : DeqForm::kFloat);
    // Each block of results takes half of a block.
    const VectorOperand blocks[] = {{dst.tensor, BitsOf(from), dst.blockStride, dst.repeatStride}, operands[1]};
    CheckOverlap(instruction.row, blocks, 2, repeats, from);
    const uint64_t setting = ThisCore().registers.deqScale;
    uint64_t settings[kBlockLanes];
    std::fill_n(settings, kBlockLanes, setting);
    Shadow ofSettings;
    if (scalePerLane) {
        OrderPipes(Pipe::kScalar, Pipe::kVector);
        const Span table = instruction.Read(UbAt((setting & 0x3fff) * kBlockBytes), 0, sizeof(settings));
        memcpy(settings, table.start, table.bytes);
        ofSettings.Take(instruction, table, 0);
    }
    const auto fitsType = [&](uint64_t bits) { return (bits >> 46 & 1) == (to == DType::kInt8); };
    if (!std::all_of(settings, settings + kBlockLanes, fitsType)) {
        Report(rules::kArgumentUndocumented, "Make signMode true for int8_t, and false for uint8_t.",
               "CastDequant writes a tensor of %s, and its scale has the other sign mode", NameOf(to));
    }
    const uint64_t repeatStride = dst.repeatStride == VectorOperand::kDense ? kBlocksPerRepeat : dst.repeatStride;
    for (uint64_t repeat = 0; repeat < repeats.count; ++repeat) {
        int16_t values[kMaxLanes];
        ReadRepeat(instruction, operands[1], repeats, repeat, values);
        const Shadow shadow(instruction, operands[1], repeats, repeat);
        for (uint32_t lane = 0; lane < repeats.lanes; ++lane) {
            if (!repeats[repeat].Has(lane)) continue;
            const uint64_t block = repeat * repeatStride + lane / kBlockLanes * dst.blockStride;
            const int64_t offset = block * kBlockBytes + (highHalf ? kBlockLanes : 0) + lane % kBlockLanes;
            *instruction.Write(dst.tensor, offset, 1) = Quantize(values[lane], settings[lane % kBlockLanes]);
            if (!shadow.Any() && !ofSettings.Any()) continue;
            PassOn(dst.tensor, offset, 1,
                   WorseTaint(shadow.OfLane(lane, sizeof(int16_t)),
                              ofSettings.OfLane(lane % kBlockLanes, sizeof(uint64_t))));
        }
    }
}

void Interpolate(const VectorOperand& dst, const Operand& src, const Operand& offsets, const Operand& weights,
                 const WorkBuffer& work, DType type, const Mask& mask, const Interpolation& shape) {
    if (!HasPipe(Pipe::kVector)) return;

    constexpr uint32_t kBlockLanes = kBlockBytes / sizeof(Half);
    const Api& api = apis::kBilinearInterpolation;
    Validate(api, type, Dst(dst.tensor), Src(src), Src1(weights), Extra(offsets));
    CheckInterpolation(shape);
    Instruction instruction(api);
    if (!RunsOnRegisters()) {
        UseInterpolationWork(instruction, work, shape);
        ThisCore().registers.counterMode = false;
    }
    const Repeats repeats = ResolveRepeats(instruction, {mask, shape.rows, true}, BitsOf(type));
    VectorOperand to = dst;
    to.repeatStride = shape.rowElements / kBlockLanes;
    if (FindSharing(FootprintOf(to, repeats), FootprintOf(to, repeats)) == Sharing::kClobber) {
        Report(rules::kArgumentValue, "Make vROffset larger, or dstBlkStride smaller.", "the rows of %s overlap",
               api.name);
    }
    const uint32_t terms = shape.terms * shape.rows;
    const Footprint allOffsets = Runs(offsets, 1, terms * kBlocksPerRepeat * sizeof(int32_t));
    const Footprint allWeights = Runs(weights, 1, terms * (shape.weightPerBlock ? kBlocksPerRepeat : 1) * sizeof(Half));
    bool sourcesOverlap = FindSharing(allOffsets, allWeights) != Sharing::kNone;
    for (uint64_t row = 0; row < repeats.count; ++row) {
        Half sums[kBlocksPerRepeat * kBlockLanes] = {};
        Shadow shadow;
        for (uint64_t term = row * shape.terms; term < (row + 1) * shape.terms; ++term) {
            for (uint32_t block = 0; block < kBlocksPerRepeat; ++block) {
                const uint64_t index = term * kBlocksPerRepeat + block;
                const Span readPlace = instruction.Read(offsets, index * sizeof(int32_t), sizeof(int32_t));
                const auto place = LoadAt<int32_t>(readPlace.start, 0);
                const uint64_t weightIndex = shape.weightPerBlock ? index : term;
                const Span readWeight = instruction.Read(weights, weightIndex * sizeof(Half), sizeof(Half));
                const Half weight = LoadAt<Half>(readWeight.start, 0);
                Validate(api, Src(Advanced(src, place)));
                for (const Footprint* other : {&allOffsets, &allWeights}) {
                    sourcesOverlap |= FindSharing(Runs(Advanced(src, place), 1, kBlockBytes), *other) != Sharing::kNone;
                }
                const Span values = instruction.Read(src, place, kBlockBytes);
                for (uint32_t lane = 0; lane < kBlockLanes; ++lane)
                    sums[block * kBlockLanes + lane] += LoadAt<Half>(values.start, lane) * weight;
                if (ThisCore().observed) AddTerm(shadow, block, instruction, values, readPlace, readWeight);
            }
        }
        WriteRepeat(instruction, to, repeats, row, sums);
        shadow.PassOn(to, repeats, row);
    }
    if (sourcesOverlap) {
        Report(rules::kArgumentUndocumented, "Give each its own tensor.", "the sources of %s overlap", api.name);
    }
}

}  // namespace opsbuild::emu::vector
