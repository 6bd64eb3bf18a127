// The 16-bit floating-point types. They are classes because GCC 10 has no _Float16; arithmetic happens in float.
#pragma once

#include <stdint.h>

#include <type_traits>

namespace opsbuild::emu {

template <typename To, typename From>
__attribute__((always_inline)) inline To BitsAs(const From& value) {
    static_assert(sizeof(To) == sizeof(From));
    To result;
    __builtin_memcpy(static_cast<void*>(&result), &value, sizeof(result));
    return result;
}

// To nearest, ties to even.
inline uint16_t FloatToHalfBits(float value) {
    const uint32_t bits = BitsAs<uint32_t>(value);
    const uint32_t sign = (bits >> 16) & 0x8000;
    const uint32_t size = bits & 0x7fffffff;
    if (size > 0x7f800000) return static_cast<uint16_t>(sign | 0x7e00 | ((size >> 13) & 0x1ff));
    if (size >= 0x47800000) return static_cast<uint16_t>(sign | 0x7c00);
    // Adding one half makes the processor round to the spacing of subnormals.
    if (size < 0x38800000) return static_cast<uint16_t>(sign | (BitsAs<uint32_t>(BitsAs<float>(size) + 0.5F) & 0x7ff));
    return static_cast<uint16_t>(sign | ((size - 0x38000000 + 0xfff + ((size >> 13) & 1)) >> 13));
}

inline float HalfBitsToFloat(uint16_t bits) {
    const uint32_t sign = static_cast<uint32_t>(bits & 0x8000) << 16;
    const uint32_t size = static_cast<uint32_t>(bits & 0x7fff) << 13;
    if (size >= 0x0f800000) return BitsAs<float>(sign | size | 0x7f800000);
    return BitsAs<float>(sign | BitsAs<uint32_t>(BitsAs<float>(size) * 0x1p112F));
}

// In the driver's folding pass, a bfloat16 cast leaves a call to this, unless the optimiser can do without the cast.
#ifdef OPSBUILD_EMU_FOLDING_PASS
__attribute__((const)) float UnfoldedBfloatCast(float value);
#define OPSBUILD_UNLESS_FOLDED(value) \
    if (!__builtin_constant_p(value)) return UnfoldedBfloatCast(value)
#else
#define OPSBUILD_UNLESS_FOLDED(value)
#endif

// To nearest, ties to even.
inline uint16_t FloatToBfloatBits(float value) {
    OPSBUILD_UNLESS_FOLDED(value);
    const uint32_t bits = BitsAs<uint32_t>(value);
    if ((bits & 0x7fffffff) > 0x7f800000) return static_cast<uint16_t>((bits >> 16) | 0x40);
    return static_cast<uint16_t>((bits + 0x7fff + ((bits >> 16) & 1)) >> 16);
}

inline float BfloatBitsToFloat(uint16_t bits) {
    OPSBUILD_UNLESS_FOLDED(bits);
    return BitsAs<float>(static_cast<uint32_t>(bits) << 16);
}

#undef OPSBUILD_UNLESS_FOLDED

// The same conversions by arithmetic alone, for constant expressions.
template <int fractionBits>
struct ConstantFloat16 {
    static constexpr int kOne = 1 << fractionBits;
    static constexpr int kInfinity = 0x8000 - kOne;
    static constexpr double kSmallest = fractionBits == 10 ? 0x1p-24 : 0x1p-133;

    static constexpr uint16_t Encode(double value) {
        if (value != value) return 0x7fff;
        const int sign = __builtin_copysign(1.0, value) < 0 ? 0x8000 : 0;
        const double size = sign != 0 ? -value : value;
        if (size >= 0x1p128) return static_cast<uint16_t>(sign | kInfinity);
        double steps = size / kSmallest;
        int bits = 0;
        for (; steps >= 2 * kOne; steps /= 2) bits += kOne;
        const int whole = static_cast<int>(steps);
        bits += whole + (steps - whole > 0.5 || (steps - whole == 0.5 && whole % 2 != 0));
        return static_cast<uint16_t>(sign | (bits < kInfinity ? bits : kInfinity));
    }

    static constexpr float Decode(uint16_t bits) {
        int size = bits & 0x7fff;
        if (size > kInfinity) return __builtin_nanf("");
        double step = size == kInfinity ? __builtin_inf() : kSmallest;
        for (; size >= 2 * kOne; size -= kOne) step *= 2;
        return static_cast<float>(bits >= 0x8000 ? -(size * step) : size * step);
    }
};

struct Float16Bits {
    uint16_t bits;
};

// GCC packs a member whose class has constructors only if that class says packed too. The base keeps it aligned.
template <int fractionBits>
struct __attribute__((packed)) Float16 : Float16Bits {
    Float16() = default;
    template <typename T, std::enable_if_t<std::is_convertible_v<const T&, float>, int> = 0>
    constexpr Float16(const T& value)
        : Float16Bits{__builtin_is_constant_evaluated()
                          ? ConstantFloat16<fractionBits>::Encode(static_cast<float>(value))
                      : fractionBits == 10 ? FloatToHalfBits(static_cast<float>(value))
                                           : FloatToBfloatBits(static_cast<float>(value))} {}

    // Templates, so that the type stays trivial.
    template <int = 0>
    Float16(const volatile Float16& other) : Float16Bits{other.bits} {}
    template <int = 0>
    void operator=(Float16 other) volatile {
        bits = other.bits;
    }
    operator float() const volatile { return FromBits(bits); }

    static constexpr Float16 FromBits(uint16_t bits) {
        Float16 result{};
        result.bits = bits;
        return result;
    }

    constexpr operator float() const {
        if (__builtin_is_constant_evaluated()) return ConstantFloat16<fractionBits>::Decode(bits);
        return fractionBits == 10 ? HalfBitsToFloat(bits) : BfloatBitsToFloat(bits);
    }

    constexpr Float16 operator-() const { return FromBits(bits ^ 0x8000); }
};

// Where the scalar unit cannot compute in half, device_limits.h has its operators.
#ifdef OPSBUILD_EMU_PLAIN_SCALAR_UNIT
template <int fractionBits>
using IfComputable = std::enable_if_t<fractionBits != 10, int>;
#else
template <int fractionBits>
using IfComputable = int;
#endif

// Templates, so that only two operands of the same type give that type; any other mixture is float arithmetic.
#define OPSBUILD_FLOAT16_OPERATOR(symbol)                                     \
    template <int n, IfComputable<n> = 0>                                     \
    constexpr Float16<n> operator symbol(Float16<n> left, Float16<n> right) { \
        return static_cast<float>(left) symbol static_cast<float>(right);     \
    }                                                                         \
    template <int n, IfComputable<n> = 0>                                     \
    constexpr Float16<n>& operator symbol##=(Float16<n>& left, float right) { \
        return left = static_cast<float>(left) symbol right;                  \
    }
OPSBUILD_FLOAT16_OPERATOR(+)
OPSBUILD_FLOAT16_OPERATOR(-)
OPSBUILD_FLOAT16_OPERATOR(*)
OPSBUILD_FLOAT16_OPERATOR(/)
#undef OPSBUILD_FLOAT16_OPERATOR

#define OPSBUILD_FLOAT16_STEP(symbol, step)                        \
    template <int n, IfComputable<n> = 0>                          \
    constexpr Float16<n>& operator symbol(Float16<n>& value) {     \
        return value += step;                                      \
    }                                                              \
    template <int n, IfComputable<n> = 0>                          \
    constexpr Float16<n> operator symbol(Float16<n>& value, int) { \
        const Float16<n> before = value;                           \
        value += step;                                             \
        return before;                                             \
    }
OPSBUILD_FLOAT16_STEP(++, 1)
OPSBUILD_FLOAT16_STEP(--, -1)
#undef OPSBUILD_FLOAT16_STEP

using Half = Float16<10>;
using Bfloat = Float16<7>;

// As an argument for `...`, where a built-in half becomes a double.
template <typename T>
T Promoted(T value) {
    return value;
}
template <int fractionBits>
float Promoted(Float16<fractionBits> value) {
    return value;
}

// One signed 4-bit value. Tensors pack two in a byte, the first in the low bits.
struct Int4 {
    int8_t storage;

    Int4() = default;
    constexpr Int4(int value) : storage(static_cast<int8_t>(value & 0xf)) {}
    constexpr operator int() const { return (storage ^ 8) - 8; }
};

}  // namespace opsbuild::emu
