// Element types as values, so that the library can compute on any tensor without being a template.
#pragma once

#include <stddef.h>

#include "opsbuild_emu/device.h"
#include "opsbuild_emu/half.h"
#include "opsbuild_emu/spec/terms.h"

namespace opsbuild::emu {

// For the classes of small_types.h.
template <typename T>
inline constexpr DType kClassDType = DType::kOther;

template <typename Element>
constexpr DType FindDType() {
    using T = std::remove_cv_t<Element>;
    if (std::is_same_v<T, bool>) return DType::kBool;
    if (std::is_same_v<T, Int4>) return DType::kInt4;
    if (std::is_same_v<T, Half>) return DType::kHalf;
    if (std::is_same_v<T, Bfloat>) return DType::kBfloat;
    if (std::is_same_v<T, float>) return DType::kFloat;
    if (std::is_same_v<T, double>) return DType::kDouble;
    if (!std::is_integral_v<T>) return kClassDType<T>;
    return static_cast<DType>(static_cast<int>(DType::kInt8) + 2 * __builtin_ctz(sizeof(T)) + std::is_unsigned_v<T>);
}

template <typename T>
inline constexpr DType kDType = FindDType<T>();

constexpr bool IsHalfByte(DType type) {
    return type == DType::kInt4 || type == DType::kFp4E2m1 || type == DType::kFp4E1m2;
}

template <typename T>
inline constexpr uint32_t kBits = IsHalfByte(kDType<T>) ? 4 : 8 * sizeof(T);

// A set of element types: kTypes<half, float>.
template <typename... T>
inline constexpr DTypes kTypes = ((1U << static_cast<int>(kDType<T>)) | ...);

constexpr bool IsFloating(DType type) { return type >= DType::kHalf && type <= DType::kDouble; }
constexpr bool IsSmallFloat(DType type) { return type >= DType::kHif8 && type <= DType::kFp4E1m2; }
constexpr bool IsComplex(DType type) { return type == DType::kComplex32 || type == DType::kComplex64; }

OPSBUILD_EMU_API const char* NameOf(DType type);
OPSBUILD_EMU_API uint32_t BitsOf(DType type);

// A scalar's bytes, in the low bytes of a register.
template <typename T>
inline uint64_t ScalarBits(const T& value) {
    uint64_t bits = 0;
    __builtin_memcpy(&bits, &value, sizeof(T) < sizeof(bits) ? sizeof(T) : sizeof(bits));
    return bits;
}

// Converts as Cast does: integers saturate, NaN becomes 0, and equal types are copied. The arrays must not overlap.
OPSBUILD_EMU_API void Convert(void* to, DType toType, const void* from, DType fromType, size_t count,
                              Rounding rounding = Rounding::kDefault);

// What a conversion makes of a value that its result cannot hold. Floats of 4 bits and fp8_e8m0_t always saturate, and
// float and double never do.
enum class Overflow : uint8_t {
    kUsual,               // Integers saturate. Floats become infinite, or NaN if they have no infinity.
    kWrap,                // The same, but integers keep the low bits of a finite value.
    kSaturate,            // Floats saturate too, and NaN becomes 0.
    kSaturateKeepingNan,  // The same, but a float's NaN stays.
};

constexpr bool Saturates(Overflow overflow) { return overflow >= Overflow::kSaturate; }

// A complex number converts only to another. To convert kInt4Pair, call it twice as many kInt4.
OPSBUILD_EMU_API void Convert(void* to, DType toType, const void* from, DType fromType, size_t count, Rounding rounding,
                              Overflow overflow);

}  // namespace opsbuild::emu
