#include "machine/arithmetic.h"

#include <math.h>
#include <string.h>

#include "machine/estimates.h"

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
            return each([](float x, float) { return expf(x); });
        case Operation::kLn:
            return each([](float x, float) { return logf(x); });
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
void ComputeIntegers(Operation operation, void* to, const void* left, const void* right, size_t count) {
    const auto each = [&](auto function) {
        for (size_t offset = 0; offset < count * sizeof(T); offset += sizeof(T)) {
            T x, y;
            memcpy(&x, static_cast<const uint8_t*>(left) + offset, sizeof(T));
            memcpy(&y, static_cast<const uint8_t*>(right) + offset, sizeof(T));
            x = static_cast<T>(function(x, y));
            memcpy(static_cast<uint8_t*>(to) + offset, &x, sizeof(T));
        }
    };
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

}  // namespace

void Saturate(void* results, DType type, size_t count) {
    if (runningCore != nullptr && runningCore->registers.saturates) SaturateWords(results, type, count, false);
}

void Compute(Operation operation, DType type, void* to, const void* left, const void* right, size_t count) {
    if (operation == Operation::kCopy) {
        memmove(to, left, count * BitsOf(type) / 8);
        return;
    }
    switch (type) {
        case DType::kFloat:
            return ComputeFloats(operation, static_cast<LooseFloat*>(to), static_cast<const LooseFloat*>(left),
                                 static_cast<const LooseFloat*>(right), count);
        case DType::kHalf:
        case DType::kBfloat:
            return ComputeNarrowFloats(operation, type, static_cast<uint8_t*>(to), static_cast<const uint8_t*>(left),
                                       static_cast<const uint8_t*>(right), count);
        case DType::kInt8:
            return ComputeIntegers<int8_t>(operation, to, left, right, count);
        case DType::kBool:
        case DType::kUint8:
            return ComputeIntegers<uint8_t>(operation, to, left, right, count);
        case DType::kInt16:
            return ComputeIntegers<int16_t>(operation, to, left, right, count);
        case DType::kUint16:
            return ComputeIntegers<uint16_t>(operation, to, left, right, count);
        case DType::kInt32:
            return ComputeIntegers<int32_t>(operation, to, left, right, count);
        case DType::kUint32:
            return ComputeIntegers<uint32_t>(operation, to, left, right, count);
        case DType::kInt64:
            return ComputeIntegers<int64_t>(operation, to, left, right, count);
        case DType::kUint64:
            return ComputeIntegers<uint64_t>(operation, to, left, right, count);
        default:
            Unsupported("vector arithmetic", "on this element type");
    }
}

void ApplyAtomic(Atomic atomic, DType type, uint8_t* to, const void* values, size_t bytes) {
    const Operation operation = atomic == Atomic::kAdd   ? Operation::kAdd
                                : atomic == Atomic::kMax ? Operation::kMax
                                                         : Operation::kMin;
    Compute(operation, type, to, to, values, bytes * 8 / BitsOf(type));
}

}  // namespace opsbuild::emu
