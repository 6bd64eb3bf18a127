// Scalar helpers and type tests that kernels take from the toolkit.
#pragma once

#include "basic_api/kernel_type.h"
#include "basic_api/kernel_utils_constants.h"
#include "opsbuild_emu/min_max.h"

// A device build drops these without compiling their arguments, and kernels rely on that.
#ifndef ASSERT
#define ASSERT(...)
#endif
#undef ASCENDC_ASSERT
#define ASCENDC_ASSERT(...)
#define ASCENDC_DEBUG_ASSERT(...)
#define KERNEL_LOG(...)

#define UB_ADDR __ubuf__ uint8_t*
#define ASCENDC_SHAPE(dimensions, ...)     \
    dimensions, ::AscendC::detail::Sizes { \
        {                                  \
            __VA_ARGS__                    \
        }                                  \
    }

#ifndef likely
#define likely(condition) __builtin_expect(!!(condition), 1)
#endif
#ifndef unlikely
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#endif

extern "C" double sqrt(double) noexcept;
extern "C" int abs(int) noexcept;

// The scalar unit's own functions. As templates they give way to the standard library's, and to the user's.
namespace opsbuild::emu::builtins {

template <typename T, std::enable_if_t<std::is_same_v<T, float> || std::is_same_v<T, Half>, int> = 0>
float sqrt(T value) {
    return __builtin_sqrtf(value);
}

template <typename T, std::enable_if_t<IsFloating(kDType<T>) || kDType<T> == DType::kInt64, int> = 0>
constexpr T abs(T value) {
    return value < 0 ? -value : value == 0 ? T(0) : value;
}

}  // namespace opsbuild::emu::builtins

// The device's compiler has this built in. It turns tiling data into a constant.
#if __has_builtin(__builtin_bit_cast)
template <typename T>
constexpr T convert_from_bytes(const uint8_t* bytes) {
    struct {
        uint8_t bytes[sizeof(T)];
    } copy{};
    for (size_t index = 0; index < sizeof(T); ++index) copy.bytes[index] = bytes[index];
    return __builtin_bit_cast(T, copy);
}
#endif

namespace AscendC {

// For the compiler only: it orders nothing between pipes.
inline void Barrier() { __asm__ __volatile__("" ::: "memory"); }

constexpr uint32_t DivCeil(uint32_t value, uint32_t divisor) { return (value + divisor - 1) / divisor; }
constexpr uint32_t ConstCeil(uint32_t value, uint32_t divisor) { return DivCeil(value, divisor); }
constexpr uint32_t Ceil(uint32_t value, uint32_t divisor) { return DivCeil(value, divisor); }
constexpr uint32_t AlignUp(uint32_t value, uint32_t unit) { return DivCeil(value, unit) * unit; }
constexpr int32_t CeilDivision(int32_t value, int32_t divisor) {
    return divisor == 0 ? 0 : (value + divisor - 1) / divisor;
}

#if OPSBUILD_ARCH_HAS_VECTOR_REGISTERS
constexpr uint32_t ONE_BLOCK_SIZE = 32;
}  // namespace AscendC

// The compiler's own form of CeilDivision.
constexpr int32_t get_repeat_ceiling(int32_t count, int32_t lanes) { return AscendC::CeilDivision(count, lanes); }

namespace AscendC {
#endif

namespace detail {

// It lasts as long as the call that it is an argument of.
struct Sizes {
    operator const uint32_t*() const { return each; }

    uint32_t each[8];
};

}  // namespace detail

template <bool truth>
struct BoolInst : std::bool_constant<truth> {
    using Type = BoolInst;
};
using TrueType = BoolInst<true>;
using FalseType = BoolInst<false>;

template <typename T, typename U>
struct IsSameType : BoolInst<std::is_same_v<T, U>> {};

// Only a list of types, for SupportType.
template <typename... T>
struct Tuple {};

template <typename T, typename... Choices>
constexpr bool SupportType() {
    return (std::is_same_v<T, Choices> || ...);
}

template <auto value, auto... choices>
constexpr bool SupportEnum() {
    return ((value == choices) || ...);
}

template <typename T, int... choices>
constexpr bool SupportBytes() {
    return ((sizeof(T) == choices) || ...);
}

template <typename T>
struct SizeOfBits : std::integral_constant<uint32_t, opsbuild::emu::kBits<T>> {};

template <typename T>
constexpr bool IsHalfByteDataType() {
    return opsbuild::emu::kBits<T> == 4;
}

template <typename T>
struct GetPadValueType {
    using Type = T;
};

union NotNumUnion {
    float f;
    uint32_t i;
};

union HalfUnion {
    half f;
    uint16_t i;
};

// They tell the device's optional check of addresses about a kernel's own arrays. The emulator knows of those.
template <typename T>
void OOMCheckAddrRange(T*, uint64_t) {}
template <typename T>
void OOMCheckTensorListRange(T*, int) {}
inline void OOMInit() {}

template <bool condition, typename IfTrue, typename IfFalse>
struct Conditional : std::conditional<condition, IfTrue, IfFalse> {};

// The bits of one type, read as another.
template <typename T, typename U = std::conditional_t<sizeof(T) == 2, uint16_t, uint64_t>>
U GetScalarBitcodeValue(T value) {
    const uint64_t bits = opsbuild::emu::ScalarBits(value);
    U result;
    __builtin_memcpy(static_cast<void*>(&result), &bits, sizeof(U));
    return result;
}

template <typename T>
constexpr float ToFloat(const T& value) {
    return value;
}

constexpr bfloat16_t ToBfloat16(float value) { return value; }

}  // namespace AscendC
