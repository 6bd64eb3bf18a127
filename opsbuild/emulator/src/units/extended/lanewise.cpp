// Lane-by-lane instructions: with a scalar on either side or in a tensor, with subnormals, and of new functions.
#include <math.h>

#include "machine/arithmetic.h"
#include "opsbuild_emu/control.h"
#include "opsbuild_emu/extended.h"
#include "opsbuild_emu/spec/apis/extended.h"
#include "units/vector/operands.h"

namespace opsbuild::emu::extended {
namespace {

using namespace vector;

constexpr size_t kChunk = 64;

// Calls compute(at, count) on short runs, so that it can keep values on the stack.
template <typename Compute>
void Walk(const Api& api, const Extent& extent, const VectorOperand* operands, int count, const Compute& compute) {
    const auto inChunks = [&](uint8_t* const* at, size_t elements) {
        for (size_t done = 0; done < elements; done += kChunk) {
            uint8_t* part[kMaxVectorOperands];
            for (int index = 0; index < count; ++index) part[index] = at[index] + done * operands[index].bits / 8;
            compute(part, std::min(kChunk, elements - done));
        }
    };
    const auto call = [](uint8_t* const* at, size_t elements, const void* context) {
        (*static_cast<const decltype(inChunks)*>(context))(at, elements);
    };
    WalkLanes(api, extent, operands, count, call, &inChunks);
}

// Calls run(bits). A scalar in a tensor is a load of the vector unit, and every result depends on it.
template <typename Run>
void WithScalar(const Api& api, const Extent& extent, const VectorOperand& dst, const TensorOrScalar& scalar,
                const Run& run) {
    if (!scalar.IsElement()) return run(scalar.scalar);
    Repeats repeats;
    Element element;
    {
        Instruction load(api);
        repeats = ResolveRepeats(load, extent, std::max(dst.bits, scalar.tensor.bits));
        if (repeats.count == 0) return;
        load.repeats = load.lanes = load.activeLanes = 0;
        element = ReadScalar(load, scalar, FootprintOf(dst, repeats));
    }
    run(element.bits);
    Shadow shadow;
    shadow.Set(0, kRepeatBytes, element.taint);
    for (uint64_t repeat = 0; shadow.Any() && repeat < repeats.count; ++repeat) shadow.PassOn(dst, repeats, repeat);
}

struct Floats {
    Floats(const uint8_t* from, DType type, size_t count) { Convert(at, DType::kFloat, from, type, count); }

    float at[2 * kChunk];
};

void Negate(uint8_t* const* at, DType type, size_t count) {
    if (!IsFloating(type)) {
        const uint64_t zeros[kChunk] = {};
        return Compute(Operation::kSub, type, at[0], zeros, at[1], count);
    }
    const size_t width = BytesOf(type);
    memmove(at[0], at[1], count * width);
    for (size_t index = 1; index <= count; ++index) at[0][index * width - 1] ^= 0x80;
}

void Magnitude(uint8_t* const* at, DType complex, size_t count) {
    const DType part = PartOf(complex);
    Floats values(at[1], part, 2 * count);
    for (size_t index = 0; index < count; ++index) {
        const float real = values.at[2 * index], imaginary = values.at[2 * index + 1];
        values.at[index] = RoundTo(part, RoundTo(part, real * real) + RoundTo(part, imaginary * imaginary));
    }
    Convert(at[0], part, values.at, DType::kFloat, count);
    ComputeFlushed(Operation::kSqrt, part, at[0], at[0], at[0], count);
}

// Counts that are not written yet are the concern of the result's reader.
void RequireShifts(const Api& api, const uint8_t* counts, size_t width, size_t count) {
    for (size_t index = 1; index <= count; ++index) {
        const uint8_t top = counts[index * width - 1];
        if (top < 0x80 || top == kGarbage) continue;
        return Report(rules::kArgumentValue, "Shift the other way.", "%s is given a negative shift", api.name);
    }
}

}  // namespace

void ApplyScalar(const Api& api, Operation operation, DType type, const Extent& extent, const VectorOperand* operands,
                 const TensorOrScalar& scalar) {
    if (!HasPipe(Pipe::kVector)) return;
    WithScalar(api, extent, operands[0], scalar, [&](uint64_t bits) {
        if (operation == Operation::kCopy) return Elementwise(api, operation, type, extent, operands, 1, bits);
        if (!scalar.comesFirst) return Elementwise(api, operation, type, extent, operands, 2, bits);
        Validate(api, type);
        uint8_t scalars[kChunk * sizeof(bits)];
        for (size_t lane = 0; lane < kChunk; ++lane) memcpy(scalars + lane * BytesOf(type), &bits, BytesOf(type));
        Walk(api, extent, operands, 2,
             [&](uint8_t* const* at, size_t count) { ComputeFlushed(operation, type, at[0], scalars, at[1], count); });
    });
}

void MultiplyToHalves(const VectorOperand* operands, const TensorOrScalar& scalar, uint32_t count) {
    if (!HasPipe(Pipe::kVector)) return;
    WithScalar(apis::kMulsCast, count, operands[0], scalar, [&](uint64_t bits) {
        Walk(apis::kMulsCast, count, operands, 2, [&](uint8_t* const* at, size_t size) {
            Floats products(at[1], DType::kFloat, size);
            for (size_t index = 0; index < size; ++index) products.at[index] *= BitsAs<float>(uint32_t(bits));
            Convert(at[0], DType::kHalf, products.at, DType::kFloat, size, Rounding::kNearestAway);
            Saturate(at[0], DType::kHalf, size);
        });
    });
}

void ApplyPrecisely(const Api& api, Operation operation, DType type, const Extent& extent,
                    const VectorOperand* operands, int count, bool fastRoot) {
    if (!HasPipe(Pipe::kVector)) return;
    Validate(api, type);
    constexpr float kLargestFastRoot = 0x1.000002p126F;
    Walk(api, extent, operands, count, [&](uint8_t* const* at, size_t size) {
        if (!fastRoot) return Compute(operation, type, at[0], at[1], at[count - 1], size);
        for (size_t index = 0; index < size; ++index) {
            const float value = LoadAt<float>(at[1], index);
            StoreAt(at[0], index, value > kLargestFastRoot && isfinite(value) ? 0 : sqrtf(value));
        }
    });
}

void ApplyFunction(const Api& api, Function function, DType type, uint32_t count, const VectorOperand* operands,
                   Rounding rounding) {
    if (!HasPipe(Pipe::kVector)) return;
    Validate(api, type);
    Walk(api, count, operands, function < Function::kPrelu ? 2 : 3, [&](uint8_t* const* at, size_t size) {
        switch (function) {
            case Function::kCopy:
                return void(memmove(at[0], at[1], size * operands[0].bits / 8));
            case Function::kNegate:
                return Negate(at, type, size);
            case Function::kRound: {
                Floats values(at[1], type, size);
                RoundFloats(values.at, values.at, size, rounding);
                return Convert(at[0], type, values.at, DType::kFloat, size);
            }
            case Function::kMagnitude:
                return Magnitude(at, type, size);
            case Function::kPrelu:
                return Compute(Operation::kLeakyRelu, type, at[0], at[1], at[2], size);
            case Function::kAbsOfDifference:
                Compute(Operation::kSub, type, at[0], at[1], at[2], size);
                return Compute(Operation::kAbs, type, at[0], at[0], at[0], size);
            case Function::kExpOfDifference:
                Compute(Operation::kSub, DType::kFloat, at[0], Floats(at[1], type, size).at,
                        Floats(at[2], type, size).at, size);
                return ComputeFlushed(Operation::kExp, DType::kFloat, at[0], at[0], at[0], size);
            case Function::kShiftLeft:
            case Function::kShiftRight:
                RequireShifts(api, at[2], BytesOf(type), size);
                return Compute(function == Function::kShiftLeft ? Operation::kShiftLeft : Operation::kShiftRight, type,
                               at[0], at[1], at[2], size);
        }
    });
}

}  // namespace opsbuild::emu::extended
