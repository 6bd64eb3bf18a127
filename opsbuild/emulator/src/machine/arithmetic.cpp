#include "machine/arithmetic.h"

#include <math.h>
#include <string.h>

#include <algorithm>
#include <limits>

#include "machine/estimates.h"
#include "machine/wide_math.h"
#include "opsbuild_emu/control.h"

namespace opsbuild::emu {
namespace {

constexpr size_t kChunk = 256;

// NaN wins, and +0 is greater than -0.
inline float Larger(float left, float right) {
    if (left == right) return BitsAs<float>(BitsAs<uint32_t>(left) & BitsAs<uint32_t>(right));
    return left > right || left != left ? left : right;
}

inline float Smaller(float left, float right) {
    if (left == right) return BitsAs<float>(BitsAs<uint32_t>(left) | BitsAs<uint32_t>(right));
    return left < right || left != left ? left : right;
}

// Global memory may hold elements at any byte.
using LooseFloat __attribute__((aligned(1))) = float;
using Floats __attribute__((vector_size(32), aligned(1))) = float;

template <Operation operation, typename T>
__attribute__((always_inline)) inline void Step(T& to, const T& left, const T& right) {
    if constexpr (operation == Operation::kAdd) to = left + right;
    if constexpr (operation == Operation::kSub) to = left - right;
    if constexpr (operation == Operation::kMul) to = left * right;
    if constexpr (operation == Operation::kDiv) to = left / right;
}

template <Operation operation, typename T>
__attribute__((always_inline)) inline void StepAt(LooseFloat* to, const LooseFloat* left, const LooseFloat* right) {
    T first, second;
    memcpy(&first, left, sizeof(T));
    memcpy(&second, right, sizeof(T));
    Step<operation>(first, first, second);
    memcpy(to, &first, sizeof(T));
}

template <Operation operation>
__attribute__((always_inline)) inline void Loop(LooseFloat* to, const LooseFloat* left, const LooseFloat* right,
                                                size_t count) {
    size_t index = 0;
    for (; index + 8 <= count; index += 8) StepAt<operation, Floats>(to + index, left + index, right + index);
    for (; index < count; ++index) StepAt<operation, float>(to + index, left + index, right + index);
}

template <Operation operation>
OPSBUILD_EMU_WIDE void WideLoop(LooseFloat* to, const LooseFloat* left, const LooseFloat* right, size_t count) {
    Loop<operation>(to, left, right, count);
}

template <Operation operation>
void HotLoop(LooseFloat* to, const LooseFloat* left, const LooseFloat* right, size_t count) {
    HasWideVectors() ? WideLoop<operation>(to, left, right, count) : Loop<operation>(to, left, right, count);
}

void ComputeFloats(Operation operation, LooseFloat* to, const LooseFloat* left, const LooseFloat* right, size_t count) {
    const auto each = [&](auto function) {
        for (size_t index = 0; index < count; ++index) to[index] = function(left[index], right[index]);
    };
    switch (operation) {
        case Operation::kAdd:
            return HotLoop<Operation::kAdd>(to, left, right, count);
        case Operation::kSub:
            return HotLoop<Operation::kSub>(to, left, right, count);
        case Operation::kMul:
            return HotLoop<Operation::kMul>(to, left, right, count);
        case Operation::kDiv:
            return HotLoop<Operation::kDiv>(to, left, right, count);
        case Operation::kMax:
            return each([](float x, float y) { return Larger(x, y); });
        case Operation::kMin:
            return each([](float x, float y) { return Smaller(x, y); });
        case Operation::kAbs:
            return each([](float x, float) { return fabsf(x); });
        case Operation::kExp:
            return Exponentials(to, left, count);
        case Operation::kLn:
            return Logarithms(to, left, count);
        case Operation::kSqrt:
            return each([](float x, float) { return sqrtf(x); });
        case Operation::kRsqrt:
            return each([](float x, float) { return DeviceInverseRoot(x); });
        case Operation::kReciprocal:
            return each([](float x, float) { return DeviceReciprocal(x); });
        case Operation::kRelu:
            return each([](float x, float) { return Larger(x, 0); });
        case Operation::kLeakyRelu:
            return each([](float x, float slope) { return signbit(x) ? x * slope : x; });
        default:
            Unsupported("a bitwise operation", "on floating-point elements");
    }
}

// Rounding twice is harmless here: float has more than twice the digits of either 16-bit type.
void ComputeNarrowFloats(Operation operation, DType type, uint8_t* to, const uint8_t* left, const uint8_t* right,
                         size_t count) {
    alignas(32) float first[kChunk];
    alignas(32) float second[kChunk];
    for (size_t done = 0; done < count; done += kChunk) {
        const size_t size = count - done < kChunk ? count - done : kChunk;
        Convert(first, DType::kFloat, left + 2 * done, type, size);
        if (right != left) Convert(second, DType::kFloat, right + 2 * done, type, size);
        ComputeFloats(operation, first, first, right != left ? second : first, size);
        Convert(to + 2 * done, type, first, DType::kFloat, size);
    }
    Saturate(to, type, count);
}

template <typename T>
bool IsNegative(T value) {
    return std::is_signed_v<T> && static_cast<int64_t>(value) < 0;
}

template <typename T>
T ShiftRight(T value, uint64_t places, bool rounds) {
    constexpr uint64_t kWidth = 8 * sizeof(T);
    const auto shifted = [value](uint64_t by) -> T { return by < kWidth ? value >> by : IsNegative(value) ? -1 : 0; };
    return shifted(places) + (rounds && places != 0 ? shifted(places - 1) & 1 : 0);
}

// The operations that are too rare to earn a loop each.
template <typename T>
T RareInteger(Operation operation, T x, T y) {
    const bool negative = IsNegative(x);
    const auto places = static_cast<uint64_t>(y);
    switch (operation) {
        case Operation::kReciprocal:
            return RareInteger<T>(Operation::kDiv, 1, x);
        case Operation::kDiv:
            return y == 0 ? T(-1) : std::is_signed_v<T> && y == T(-1) ? T(0 - x) : T(x / y);
        case Operation::kMax:
            return x > y ? x : y;
        case Operation::kMin:
            return x < y ? x : y;
        case Operation::kAbs:
            return negative ? 0 - x : x;
        case Operation::kRelu:
            return negative ? 0 : x;
        case Operation::kNot:
            return ~x;
        case Operation::kAnd:
            return x & y;
        case Operation::kOr:
            return x | y;
        case Operation::kShiftLeft:
            return places < 8 * sizeof(T) ? static_cast<uint64_t>(x) << places : 0;
        case Operation::kShiftRight:
            return ShiftRight(x, places, false);
        case Operation::kShiftRightRounding:
            return ShiftRight(x, places, std::is_signed_v<T>);
        default:
            Unsupported("a floating-point operation", "on integer elements");
    }
}

template <typename T>
T Clamped(Operation operation, T x, T y) {
    const __int128_t wide = x, exact = operation == Operation::kAdd   ? wide + y
                                       : operation == Operation::kSub ? wide - y
                                       : operation == Operation::kMul ? wide * y
                                                                      : std::max(wide, -wide);
    return std::clamp<__int128_t>(exact, std::numeric_limits<T>::min(), std::numeric_limits<T>::max());
}

template <typename T>
void ComputeIntegers(Operation operation, void* to, const void* left, const void* right, size_t count, bool saturates) {
    const auto each = [&](auto function) {
        for (size_t offset = 0; offset < count * sizeof(T); offset += sizeof(T)) {
            T x, y;
            memcpy(&x, static_cast<const uint8_t*>(left) + offset, sizeof(T));
            memcpy(&y, static_cast<const uint8_t*>(right) + offset, sizeof(T));
            x = static_cast<T>(function(x, y));
            memcpy(static_cast<uint8_t*>(to) + offset, &x, sizeof(T));
        }
    };
    if (saturates && (operation == Operation::kAbs || (operation >= Operation::kAdd && operation <= Operation::kMul))) {
        if (sizeof(T) == 8) Unsupported("arithmetic on 64-bit integers", "with bit 53 of the control register set");
        return each([operation](T x, T y) { return Clamped(operation, x, y); });
    }
    switch (operation) {
        case Operation::kAdd:
            return each([](uint64_t x, uint64_t y) { return x + y; });
        case Operation::kSub:
            return each([](uint64_t x, uint64_t y) { return x - y; });
        case Operation::kMul:
            return each([](uint64_t x, uint64_t y) { return x * y; });
        default:
            return each([operation](T x, T y) { return RareInteger(operation, x, y); });
    }
}

struct Parts {
    float real, imaginary;
};

// Each step is an instruction on the parts, and rounds as that does.
template <typename Round>
Parts MultiplyOrDivide(Operation operation, Parts x, Parts y, Round round) {
    if (operation == Operation::kMul) {
        return {round(round(x.real * y.real) - round(x.imaginary * y.imaginary)),
                round(round(x.imaginary * y.real) + round(x.real * y.imaginary))};
    }
    if (y.real == 0 && y.imaginary == 0) return {x.real / 0.0F, x.imaginary / 0.0F};
    // Smith's method divides by the larger part. Multiplying both numbers by -i brings that first.
    if (!(fabsf(y.real) >= fabsf(y.imaginary))) x = {x.imaginary, -x.real}, y = {y.imaginary, -y.real};
    const float ratio = round(y.imaginary / y.real), scale = round(1 / round(y.real + round(y.imaginary * ratio)));
    return {round(round(x.real + round(x.imaginary * ratio)) * scale),
            round(round(x.imaginary - round(x.real * ratio)) * scale)};
}

void ComputeComplex(Operation operation, DType type, uint8_t* to, const uint8_t* left, const uint8_t* right,
                    size_t count) {
    const DType part = PartOf(type);
    if (operation != Operation::kMul && operation != Operation::kDiv)
        return Compute(operation, part, to, left, right, 2 * count);
    const auto round = [part](float value) -> float {
        if (part == DType::kFloat) return value;
        Half rounded = value;
        Saturate(&rounded, part, 1);
        return rounded;
    };
    for (size_t offset = 0; offset < count * BitsOf(type) / 8; offset += BitsOf(type) / 8) {
        Parts x, y;
        Convert(&x, DType::kFloat, left + offset, part, 2);
        Convert(&y, DType::kFloat, right + offset, part, 2);
        x = MultiplyOrDivide(operation, x, y, round);
        Convert(to + offset, part, &x, DType::kFloat, 2);
    }
}

template <typename Word>
void CopyFlushed(void* to, const void* from, size_t count, Word exponent) {
    constexpr Word kSign = Word{1} << (8 * sizeof(Word) - 1);
    for (size_t offset = 0; offset < count * sizeof(Word); offset += sizeof(Word)) {
        Word bits;
        memcpy(&bits, static_cast<const uint8_t*>(from) + offset, sizeof(bits));
        if ((bits & exponent) == 0) bits &= kSign;
        memcpy(static_cast<uint8_t*>(to) + offset, &bits, sizeof(bits));
    }
}

void Dispatch(Operation operation, DType type, void* to, const void* left, const void* right, size_t count,
              bool saturates) {
    if (operation == Operation::kCopy) {
        memmove(to, left, count * std::max(BitsOf(type) / 8, 1U));
        return;
    }
    if (operation == Operation::kNot && IsFloating(type))
        type = type == DType::kFloat ? DType::kUint32 : DType::kUint16;
    switch (type) {
        case DType::kComplex32:
        case DType::kComplex64:
            return ComputeComplex(operation, type, static_cast<uint8_t*>(to), static_cast<const uint8_t*>(left),
                                  static_cast<const uint8_t*>(right), count);
        case DType::kFloat:
            return ComputeFloats(operation, static_cast<LooseFloat*>(to), static_cast<const LooseFloat*>(left),
                                 static_cast<const LooseFloat*>(right), count);
        case DType::kHalf:
        case DType::kBfloat:
            return ComputeNarrowFloats(operation, type, static_cast<uint8_t*>(to), static_cast<const uint8_t*>(left),
                                       static_cast<const uint8_t*>(right), count);
        case DType::kInt8:
            return ComputeIntegers<int8_t>(operation, to, left, right, count, saturates);
        case DType::kBool:
        case DType::kUint8:
            return ComputeIntegers<uint8_t>(operation, to, left, right, count, saturates);
        case DType::kInt16:
            return ComputeIntegers<int16_t>(operation, to, left, right, count, saturates);
        case DType::kUint16:
            return ComputeIntegers<uint16_t>(operation, to, left, right, count, saturates);
        case DType::kInt32:
            return ComputeIntegers<int32_t>(operation, to, left, right, count, saturates);
        case DType::kUint32:
            return ComputeIntegers<uint32_t>(operation, to, left, right, count, saturates);
        case DType::kInt64:
            return ComputeIntegers<int64_t>(operation, to, left, right, count, saturates);
        case DType::kUint64:
            return ComputeIntegers<uint64_t>(operation, to, left, right, count, saturates);
        default:
            Unsupported("vector arithmetic", "on this element type");
    }
}

}  // namespace

void Saturate(void* results, DType type, size_t count) {
    if (runningCore == nullptr || !runningCore->registers.saturates) return;
    const bool hasRegisters = kArchs[ThisCore().arch].vectorRegisterBytes != 0;
    if (hasRegisters && (type != DType::kHalf || !IsSet(ControlBit::kGlobalSaturation))) return;
    SaturateWords(results, type, count, false);
}

void Compute(Operation operation, DType type, void* to, const void* left, const void* right, size_t count) {
    Dispatch(operation, type, to, left, right, count, runningCore != nullptr && IsSet(ControlBit::kIntegersSaturate));
}

void ComputeFlushed(Operation operation, DType type, void* to, const void* left, const void* right, size_t count) {
    const bool isExact =
        operation != Operation::kDiv && (operation < Operation::kExp || operation > Operation::kReciprocal);
    if (isExact || (type != DType::kHalf && type != DType::kFloat) ||
        kArchs[ThisCore().arch].vectorRegisterBytes == 0) {
        return Compute(operation, type, to, left, right, count);
    }
    for (size_t done = 0; done < count; done += kChunk) {
        const size_t size = std::min(count - done, kChunk), offset = done * BitsOf(type) / 8;
        const auto flush = [&](void* into, const void* from) {
            type == DType::kHalf ? CopyFlushed<uint16_t>(into, from, size, 0x7c00)
                                 : CopyFlushed(into, from, size, 0x7f800000U);
        };
        alignas(32) float first[kChunk], second[kChunk];
        flush(first, static_cast<const uint8_t*>(left) + offset);
        if (operation == Operation::kDiv) flush(second, static_cast<const uint8_t*>(right) + offset);
        Compute(operation, type, first, first, operation == Operation::kDiv ? second : first, size);
        flush(static_cast<uint8_t*>(to) + offset, first);
    }
}

void ApplyAtomic(Atomic atomic, DType type, uint8_t* to, const void* values, size_t bytes) {
    const Operation operation = atomic == Atomic::kAdd   ? Operation::kAdd
                                : atomic == Atomic::kMax ? Operation::kMax
                                                         : Operation::kMin;
    Dispatch(operation, type, to, to, values, bytes * 8 / BitsOf(type), false);
}

}  // namespace opsbuild::emu
