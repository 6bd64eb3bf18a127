// The lane-by-lane instructions that the library computes itself.
#include <string.h>

#include "machine/arithmetic.h"
#include "machine/core.h"
#include "machine/lanes.h"
#include "opsbuild_emu/control.h"
#include "opsbuild_emu/spec/apis/elementwise.h"
#include "opsbuild_emu/spec/archs.h"
#include "opsbuild_emu/spec/rules/arguments.h"

namespace opsbuild::emu {
namespace {

constexpr size_t kScalarBytes = 1024;
constexpr size_t kChunk = 256;

struct Job {
    Operation operation;
    DType type;
    int sources;
    bool hasScalar;
    size_t elementBytes;
    uint64_t scalar;
};

void RunJob(uint8_t* const* at, size_t count, const void* context) {
    const Job& job = *static_cast<const Job*>(context);
    if (!job.hasScalar) return ComputeFlushed(job.operation, job.type, at[0], at[1], at[job.sources], count);
    alignas(32) uint8_t scalars[kScalarBytes];
    const size_t chunk = kScalarBytes / job.elementBytes < count ? kScalarBytes / job.elementBytes : count;
    uint64_t word = job.scalar;
    for (size_t filled = job.elementBytes; filled < sizeof(word); filled *= 2) word |= word << (8 * filled);
    for (size_t offset = 0; offset < chunk * job.elementBytes; offset += sizeof(word))
        memcpy(scalars + offset, &word, sizeof(word));
    for (size_t done = 0; done < count; done += chunk) {
        const size_t offset = done * job.elementBytes;
        ComputeFlushed(job.operation, job.type, at[0] + offset, job.sources == 0 ? scalars : at[1] + offset, scalars,
                       count - done < chunk ? count - done : chunk);
    }
}

struct Conversion {
    DType to;
    DType from;
    Rounding rounding;
    uint64_t scalar;
};

void RunCast(uint8_t* const* at, size_t count, const void* context) {
    const Conversion& cast = *static_cast<const Conversion*>(context);
    if (cast.to == cast.from) {
        const size_t floats = count * BitsOf(cast.to) / 32;
        return RoundFloats(reinterpret_cast<float*>(at[0]), reinterpret_cast<float*>(at[1]), floats, cast.rounding);
    }
    Convert(at[0], cast.to, at[1], cast.from, count, cast.rounding, CastOverflow(cast.to, cast.from, true));
}

void RunDequantize(uint8_t* const* at, size_t count, const void* context) {
    const float scale = HalfBitsToFloat(static_cast<const Conversion*>(context)->scalar);
    for (size_t index = 0; index < count; ++index) {
        reinterpret_cast<Half*>(at[0])[index] = static_cast<float>(reinterpret_cast<int32_t*>(at[1])[index]) * scale;
    }
    Saturate(at[0], DType::kHalf, count);
}

// The product is rounded before it is added.
void RunAxpy(uint8_t* const* at, size_t count, const void* context) {
    const Conversion& axpy = *static_cast<const Conversion*>(context);
    const size_t bytes = BitsOf(axpy.to) / 8;
    Job multiply{Operation::kMul, axpy.to, 1, true, bytes, 0};
    Convert(&multiply.scalar, axpy.to, &axpy.scalar, axpy.from, 1);
    alignas(32) uint8_t products[kChunk * sizeof(uint64_t)];
    uint8_t* const inPlace[] = {products, products};
    for (size_t done = 0; done < count; done += kChunk) {
        const size_t size = count - done < kChunk ? count - done : kChunk;
        Convert(products, axpy.to, at[1] + done * BitsOf(axpy.from) / 8, axpy.from, size);
        RunJob(inPlace, size, &multiply);
        Compute(Operation::kAdd, axpy.to, at[0] + done * bytes, at[2] + done * bytes, products, size);
    }
}

bool AreSame(const VectorOperand& first, const VectorOperand& second) {
    return first.tensor.data == second.tensor.data && first.blockStride == second.blockStride &&
           first.repeatStride == second.repeatStride;
}

// `x -= x` and `x *= 0` clear integers whatever they held, so the checker must not count them as reads.
bool ClearsInPlace(Operation operation, DType type, const VectorOperand* operands, int count, uint64_t scalar) {
    if (!Contains(apis::kInts, type) || count < 2 || !AreSame(operands[0], operands[1])) return false;
    return count == 3 ? operation == Operation::kSub && AreSame(operands[0], operands[2])
                      : operation == Operation::kMul && scalar == 0;
}

// Returns the operation that the chip makes of it.
Operation CheckShift(const Api& api, Operation operation, DType type, uint64_t scalar) {
    const uint32_t bits = BitsOf(type);
    const bool isSigned = Contains(apis::kI8 | apis::kI16 | apis::kI32 | apis::kI64, type);
    const uint64_t top = scalar << (64 - bits);
    const int64_t places = isSigned ? static_cast<int64_t>(top) >> (64 - bits) : scalar & INT64_MAX;
    Validate(api, Argument{"shift", places}, Argument{bits == 16 ? "shift of 16 bits" : "shift of 32 bits", places});
    if (operation != Operation::kShiftRightRounding || (isSigned && !RunsOnRegisters())) return operation;
    Report(rules::kArgumentUndocumented, "Make roundEn false, and add half of the divisor first.",
           "%s does not round %s on %s", api.name, NameOf(type), CurrentArch().name);
    return Operation::kShiftRight;
}

// Two elements of four bits share a byte, which is written whole or not at all.
void RequireWholeBytes(const Extent& extent, DType type) {
    const Registers& registers = ThisCore().registers;
    const uint64_t low = extent.setsMask ? extent.mask.low : registers.maskLow;
    const uint64_t high = extent.setsMask ? extent.mask.high : registers.maskHigh;
    const bool isNumber = registers.counterMode || (extent.setsMask && !extent.mask.bitwise);
    constexpr uint64_t kEvenLanes = 0x5555555555555555;
    if ((isNumber ? low % 2 : ((low ^ low >> 1) | (high ^ high >> 1)) & kEvenLanes) == 0) return;
    Report(rules::kArgumentValue, "Use an even count, or a mask whose bits come in pairs.",
           "Cast takes only one of the two %s in a byte", NameOf(type));
}

}  // namespace

void RequireDeqScale(const Api& api, DeqForm form) {
    if (ThisCore().registers.deqForm == form) return;
    constexpr const char* kFixes[] = {"", "Call SetDeqScale with a half first.",
                                      "Call SetDeqScale with a float, an offset and a sign mode first.",
                                      "Call SetDeqScale with a tensor first, or make isVecDeq false."};
    Report(rules::kStaleRegister, kFixes[static_cast<int>(form)], "%s uses the dequantisation scale, which %s",
           api.name,
           ThisCore().registers.deqForm == DeqForm::kNone ? "this kernel has not set"
                                                          : "another form of SetDeqScale has set");
}

void Elementwise(const Api& api, Operation operation, DType type, const Extent& extent, const VectorOperand* operands,
                 int count, uint64_t scalar) {
    if (ThisCore().cube) return;
    Validate(api, type);
    const bool bitwise = operation == Operation::kAnd || operation == Operation::kOr;
    if (bitwise && operands[0].bits == 32 && CurrentArch().bitwiseCountsHalfWords) {
        Report(rules::kBitwiseWidth, "Reinterpret the tensors as int16_t, and double the count.",
               "%s counts 16-bit elements on %s, even in tensors of %s", api.name, CurrentArch().name, NameOf(type));
        VectorOperand halves[] = {operands[0], operands[1], operands[2]};
        for (VectorOperand& operand : halves) operand.bits = 16;
        return Elementwise(api, operation, DType::kUint16, extent, halves, count);
    }
    if (operation >= Operation::kShiftLeft) operation = CheckShift(api, operation, type, scalar);
    if (ClearsInPlace(operation, type, operands, count, scalar)) {
        return Elementwise(api, Operation::kCopy, type, extent, operands, 1, 0);
    }
    if (operands[0].bits == 4) {
        // Duplicate fills bytes, each with the scalar's two values.
        const VectorOperand bytes{operands[0].tensor, 8};
        return Elementwise(api, operation, type, extent, &bytes, 1, scalar);
    }
    const int needed = operation >= Operation::kAdd ? 2 : 1;
    const Job job{operation, type, count - 1, count - 1 < needed, operands[0].bits / 8, scalar};
    WalkLanes(api, extent, operands, count, RunJob, &job, type);
}

void CastLanes(const Extent& extent, const VectorOperand* operands, DType to, DType from, Rounding rounding) {
    if (ThisCore().cube) return;
    if (!ValidateRounding(apis::kCast, {from, to, rounding})) {
        Instruction onlyTheMask(apis::kCast);
        ResolveRepeats(onlyTheMask, extent, operands[operands[0].bits < operands[1].bits].bits);
        return;
    }
    const bool dequantizes = from == DType::kInt32 && to == DType::kHalf;
    if (dequantizes) RequireDeqScale(apis::kCast, DeqForm::kHalf);
    if (IsHalfByte(from) || IsHalfByte(to)) RequireWholeBytes(extent, IsHalfByte(from) ? from : to);
    const Conversion cast{to, from, rounding, ThisCore().registers.deqScale};
    WalkLanes(apis::kCast, extent, operands, 2, dequantizes ? RunDequantize : RunCast, &cast);
}

void AxpyLanes(const Extent& extent, const VectorOperand* operands, DType to, DType from, uint64_t scalar) {
    if (ThisCore().cube) return;
    Validate(apis::kAxpy, Converts{from, to});
    const Conversion axpy{to, from, Rounding::kDefault, scalar};
    const VectorOperand all[] = {operands[0], operands[1], operands[0]};
    WalkLanes(apis::kAxpy, extent, all, 3, RunAxpy, &axpy);
}

}  // namespace opsbuild::emu
