// The instructions with two destinations.
#include "opsbuild_emu/extended.h"
#include "opsbuild_emu/spec/apis/extended.h"
#include "units/vector/operands.h"

namespace opsbuild::emu::extended {
namespace {

using namespace vector;

// Elements side by side, with their taints.
struct Values {
    std::vector<uint8_t> bytes;
    Shadow shadow;
};

// Reads the sources, one after the other, and writes the two halves of the results to the destinations.
class PairInstruction {
public:
    PairInstruction(const Api& api, const VectorOperand* operands, int sources, DType type, uint32_t count,
                    uint32_t resultCount)
        : width(BytesOf(type)), instruction_(api), operands_(operands) {
        Validate(api, type, Dst(operands[0].tensor), Dst(operands[1].tensor));
        ResolveRepeats(instruction_, count, BitsOf(type));
        for (int index = 2; index < 2 + sources; ++index) {
            Validate(api, Src(operands[index].tensor));
            const Span span = instruction_.Read(operands[index].tensor, 0, count * width);
            in.shadow.Take(instruction_, span, in.bytes.size());
            in.bytes.insert(in.bytes.end(), span.start, span.start + span.bytes);
            for (int to = 0; to < 2 && count != 0; ++to) CheckSharing(to, resultCount, operands[index], count);
        }
        if (resultCount != 0 &&
            FindSharing(Whole(operands[0], resultCount), Whole(operands[1], resultCount)) != Sharing::kNone) {
            Report(rules::kOverlap, "Keep them apart.", "the two destinations of %s overlap", api.name);
        }
        out.bytes.resize(2 * resultCount * width);
    }

    void Move(size_t to, size_t from) {
        memcpy(&out.bytes[to * width], &in.bytes[from * width], width);
        out.shadow.Copy(to * width, in.shadow, from * width, width);
    }

    void Finish() {
        const size_t half = out.bytes.size() / 2;
        for (int to = 0; to < 2; ++to) {
            instruction_.Store(operands_[to].tensor, 0, out.bytes.data() + to * half, half);
            out.shadow.PassOn(operands_[to].tensor, 0, to * half, half);
        }
    }

    const size_t width;
    Values in, out;

private:
    Footprint Whole(const VectorOperand& operand, uint32_t count) const {
        return Runs(operand.tensor, 1, count * width);
    }

    void CheckSharing(int to, uint32_t resultCount, const VectorOperand& source, uint32_t count) const {
        const bool inPlace = operands_[to].tensor.data == source.tensor.data;
        if (inPlace && instruction_.row.overlap == apis::Overlap::kInPlace) return;
        RequireApart(instruction_.row, Whole(operands_[to], resultCount), Whole(source, count));
    }

    Instruction instruction_;
    const VectorOperand* const operands_;
};

uint32_t EvenCount(const Api& api, int32_t count) {
    if (count < 0 || count % 2 != 0) {
        Report(rules::kArgument, "Give an even count.", "%s is given %d elements", api.name, count);
    }
    return count;
}

}  // namespace

void MultiplyLong(const VectorOperand* operands, DType type, uint32_t count) {
    if (!HasPipe(Pipe::kVector)) return;
    PairInstruction pair(apis::kMull, operands, 2, type, count, count);
    const auto load = [&](size_t index) -> uint64_t {
        const uint8_t* bytes = pair.in.bytes.data();
        return type == DType::kInt32 ? int64_t{LoadAt<int32_t>(bytes, index)} : LoadAt<uint32_t>(bytes, index);
    };
    for (size_t index = 0; index < count; ++index) {
        const uint64_t product = load(index) * load(count + index);
        const Taint taint = WorseTaint(pair.in.shadow.OfLane(index, 4), pair.in.shadow.OfLane(count + index, 4));
        for (const size_t half : {0, 1}) {
            StoreAt<uint32_t>(pair.out.bytes.data(), half * count + index, product >> (32 * half));
            pair.out.shadow.Set((half * count + index) * 4, 4, taint);
        }
    }
    pair.Finish();
}

void Interleave(const VectorOperand* operands, DType type, int32_t given) {
    if (!HasPipe(Pipe::kVector)) return;
    const uint32_t count = EvenCount(apis::kInterleave, given);
    PairInstruction pair(apis::kInterleave, operands, 2, type, count, count);
    for (size_t to = 0; to < 2 * count; ++to) pair.Move(to, to % 2 * count + to / 2);
    pair.Finish();
}

void Deinterleave(const VectorOperand* operands, int sources, DType type, int32_t given) {
    if (!HasPipe(Pipe::kVector)) return;
    const uint32_t count = EvenCount(apis::kDeInterleave, given), each = sources * count / 2;
    PairInstruction pair(apis::kDeInterleave, operands, sources, type, count, each);
    for (size_t from = 0; from < 2 * each; ++from) pair.Move(from % 2 * each + from / 2, from);
    pair.Finish();
}

}  // namespace opsbuild::emu::extended
