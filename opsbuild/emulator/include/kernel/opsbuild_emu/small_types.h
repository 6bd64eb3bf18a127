// The element types that dav-3510 adds: floats of 8 and 4 bits, pairs of 4-bit integers, and complex numbers.
#pragma once

#include "opsbuild_emu/dtype.h"

namespace opsbuild::emu {

// A 4-bit type stands for a byte of two values. As a scalar it is the one in the low bits.
template <DType type>
struct SmallFloat {
    uint8_t bits;

    SmallFloat() = default;
    template <typename T, std::enable_if_t<std::is_convertible_v<const T&, float>, int> = 0>
    constexpr SmallFloat(const T& value) : bits(0) {
        // Zero is a constant expression, for default arguments.
        if constexpr (std::is_integral_v<T>) {
            if (value == 0) return;
        }
        const float real = static_cast<float>(value);
        Convert(&bits, type, &real, DType::kFloat, 1);
    }

    static constexpr SmallFloat FromBits(uint8_t bits) {
        SmallFloat result{};
        result.bits = bits;
        return result;
    }

    operator float() const {
        const uint8_t own = bits;
        float real;
        Convert(&real, DType::kFloat, &own, type, 1);
        return real;
    }
};

// Two Int4, the first in the low bits.
struct Int4Pair {
    uint8_t data;
};

template <typename T>
struct Complex {
    using EleType = T;

    constexpr Complex() : real(0), imag(0) {}
    constexpr Complex(T realPart, T imaginaryPart) : real(realPart), imag(imaginaryPart) {}
    template <typename U, std::enable_if_t<std::is_constructible_v<T, const U&>, int> = 0>
    constexpr Complex(const U& realPart) : real(static_cast<T>(realPart)), imag(0) {}

    constexpr bool operator==(const Complex& other) const { return real == other.real && imag == other.imag; }

    T real;
    T imag;
};

template <DType type>
inline constexpr DType kClassDType<SmallFloat<type>> = type;
template <>
inline constexpr DType kClassDType<Int4Pair> = DType::kInt4Pair;
template <>
inline constexpr DType kClassDType<Complex<Half>> = DType::kComplex32;
template <>
inline constexpr DType kClassDType<Complex<float>> = DType::kComplex64;

}  // namespace opsbuild::emu

using hifloat8_t = opsbuild::emu::SmallFloat<opsbuild::emu::DType::kHif8>;
using float8_e4m3_t = opsbuild::emu::SmallFloat<opsbuild::emu::DType::kFp8E4m3>;
using float8_e5m2_t = opsbuild::emu::SmallFloat<opsbuild::emu::DType::kFp8E5m2>;
using float8_e8m0_t = opsbuild::emu::SmallFloat<opsbuild::emu::DType::kFp8E8m0>;
using float4_e2m1x2_t = opsbuild::emu::SmallFloat<opsbuild::emu::DType::kFp4E2m1>;
using float4_e1m2x2_t = opsbuild::emu::SmallFloat<opsbuild::emu::DType::kFp4E1m2>;
using int4x2_t = opsbuild::emu::Int4Pair;
