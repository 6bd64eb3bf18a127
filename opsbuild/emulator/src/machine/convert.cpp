// Conversions between element types, in every rounding mode.
#include <math.h>
#include <string.h>

#if defined(__aarch64__)
#include <arm_neon.h>
#endif

#include "machine/arithmetic.h"
#include "machine/rounding.h"
#include "machine/small_floats.h"

namespace opsbuild::emu {
namespace {

template <typename T>
T Load(const void* array, size_t index) {
    T value;
    memcpy(static_cast<void*>(&value), static_cast<const uint8_t*>(array) + index * sizeof(T), sizeof(T));
    return value;
}

template <typename T>
void Put(void* array, size_t index, const T& value) {
    memcpy(static_cast<uint8_t*>(array) + index * sizeof(T), &value, sizeof(T));
}

// Each returns how many elements it did. The builtins spare us <immintrin.h>, which takes seconds to compile.
#if defined(__x86_64__)
using Halves __attribute__((vector_size(16))) = short;
using Floats __attribute__((vector_size(32))) = float;

OPSBUILD_EMU_WIDE size_t WidenHalves(void* to, const void* from, size_t count) {
    for (size_t index = 0; index < count / 8; ++index) {
        const Floats wide = __builtin_ia32_vcvtph2ps256(Load<Halves>(from, index));
        memcpy(static_cast<uint8_t*>(to) + index * sizeof(wide), &wide, sizeof(wide));
    }
    return count / 8 * 8;
}

OPSBUILD_EMU_WIDE size_t NarrowToHalves(void* to, const void* from, size_t count) {
    for (size_t index = 0; index < count / 8; ++index) {
        Floats wide;
        memcpy(&wide, static_cast<const uint8_t*>(from) + index * sizeof(wide), sizeof(wide));
        Put<Halves>(to, index, __builtin_ia32_vcvtps2ph256(wide, 0));
    }
    return count / 8 * 8;
}
#else
size_t WidenHalves(void* to, const void* from, size_t count) {
    for (size_t index = 0; index < count / 4; ++index) Put(to, index, vcvt_f32_f16(Load<float16x4_t>(from, index)));
    return count / 4 * 4;
}

size_t NarrowToHalves(void* to, const void* from, size_t count) {
    for (size_t index = 0; index < count / 4; ++index) Put(to, index, vcvt_f16_f32(Load<float32x4_t>(from, index)));
    return count / 4 * 4;
}
#endif

template <typename To, typename From>
bool Plainly(void* to, const void* from, size_t count, size_t done = 0) {
    for (size_t index = done; index < count; ++index) Put(to, index, static_cast<To>(Load<From>(from, index)));
    return true;
}

bool ConvertQuickly(void* to, DType toType, const void* from, DType fromType, size_t count, Rounding rounding) {
    const bool nearest = rounding == Rounding::kDefault || rounding == Rounding::kNearestEven;
    if (toType == DType::kFloat && fromType == DType::kHalf) {
        return Plainly<float, Half>(to, from, count, HasWideVectors() ? WidenHalves(to, from, count) : 0);
    }
    if (toType == DType::kFloat && fromType == DType::kBfloat) return Plainly<float, Bfloat>(to, from, count);
    if (toType == DType::kFloat && fromType == DType::kInt8) return Plainly<float, int8_t>(to, from, count);
    if (toType == DType::kInt32 && fromType == DType::kInt8) return Plainly<int32_t, int8_t>(to, from, count);
    if (toType == DType::kDouble && fromType == DType::kFloat) return Plainly<double, float>(to, from, count);
    if (!nearest) return false;
    if (toType == DType::kHalf && fromType == DType::kFloat) {
        return Plainly<Half, float>(to, from, count, HasWideVectors() ? NarrowToHalves(to, from, count) : 0);
    }
    if (toType == DType::kBfloat && fromType == DType::kFloat) return Plainly<Bfloat, float>(to, from, count);
    if (toType == DType::kFloat && fromType == DType::kInt32) return Plainly<float, int32_t>(to, from, count);
    return toType == DType::kFloat && fromType == DType::kDouble && Plainly<float, double>(to, from, count);
}

uint8_t LoadNibble(const void* array, size_t index) { return Load<uint8_t>(array, index / 2) >> (index % 2 * 4) & 0xf; }

void PutNibble(void* array, size_t index, int value) {
    Put<uint8_t>(array, index / 2, index % 2 == 0 ? value & 0xf : Load<uint8_t>(array, index / 2) | value << 4);
}

template <typename Real>
Real LoadReal(const void* array, DType type, size_t index) {
    if (IsSmallFloat(type)) {
        return DecodeSmallFloat(type, IsHalfByte(type) ? LoadNibble(array, index) : Load<uint8_t>(array, index));
    }
    switch (type) {
        case DType::kInt4:
            return static_cast<int>(Int4(LoadNibble(array, index)));
        case DType::kInt8:
            return Load<int8_t>(array, index);
        case DType::kBool:
        case DType::kUint8:
            return Load<uint8_t>(array, index);
        case DType::kInt16:
            return Load<int16_t>(array, index);
        case DType::kUint16:
            return Load<uint16_t>(array, index);
        case DType::kInt32:
            return Load<int32_t>(array, index);
        case DType::kUint32:
            return Load<uint32_t>(array, index);
        case DType::kInt64:
            return Load<int64_t>(array, index);
        case DType::kUint64:
            return Load<uint64_t>(array, index);
        case DType::kHalf:
            return static_cast<float>(Load<Half>(array, index));
        case DType::kBfloat:
            return static_cast<float>(Load<Bfloat>(array, index));
        case DType::kFloat:
            return Load<float>(array, index);
        case DType::kDouble:
            return Load<double>(array, index);
        default:
            Unsupported("Cast", "from this element type");
    }
}

// Keeps `digits` binary digits, none of them below 2^smallest. The result converts exactly, or overflows to infinity.
template <typename Real>
Real RoundToDigits(Real value, int digits, int smallest, Rounding rounding) {
    if (value == 0 || !isfinite(value)) return value;
    const int last = ilogb(value) + 1 - digits < smallest ? smallest : ilogb(value) + 1 - digits;
    return copysign(ldexp(RoundToInteger(ldexp(value, -last), rounding), last), value);
}

template <typename T, typename Real>
T ToInteger(Real value, Rounding rounding, Overflow overflow, int bits = 8 * sizeof(T)) {
    const T highest = static_cast<T>(~0ULL >> (64 - bits + std::is_signed_v<T>));
    const T lowest = std::is_signed_v<T> ? ~highest : 0;
    if (value != value) return 0;
    value = RoundToInteger(value, rounding);
    if (overflow == Overflow::kWrap && isfinite(value)) {
        const uint64_t size = fmod(fabs(value), Real{0x1p64});
        return static_cast<T>(value < 0 ? -size : size);
    }
    return value >= static_cast<Real>(highest) ? highest : value <= lowest ? lowest : static_cast<T>(value);
}

struct Manner {
    DType source;
    Rounding rounding;
    Overflow overflow;
};

template <typename Real>
void PutReal(void* array, DType type, size_t index, Real value, const Manner& how) {
    const Rounding rounding = how.rounding;
    if (IsSmallFloat(type)) {
        const uint8_t bits = EncodeSmallFloat(type, value, how.source, rounding, how.overflow);
        return IsHalfByte(type) ? PutNibble(array, index, bits) : Put(array, index, bits);
    }
    switch (type) {
        case DType::kInt4:
            return PutNibble(array, index, ToInteger<int8_t>(value, rounding, how.overflow, 4));
        case DType::kBool:
            return Put<uint8_t>(array, index, value != 0);
        case DType::kInt8:
            return Put(array, index, ToInteger<int8_t>(value, rounding, how.overflow));
        case DType::kUint8:
            return Put(array, index, ToInteger<uint8_t>(value, rounding, how.overflow));
        case DType::kInt16:
            return Put(array, index, ToInteger<int16_t>(value, rounding, how.overflow));
        case DType::kUint16:
            return Put(array, index, ToInteger<uint16_t>(value, rounding, how.overflow));
        case DType::kInt32:
            return Put(array, index, ToInteger<int32_t>(value, rounding, how.overflow));
        case DType::kUint32:
            return Put(array, index, ToInteger<uint32_t>(value, rounding, how.overflow));
        case DType::kInt64:
            return Put(array, index, ToInteger<int64_t>(value, rounding, how.overflow));
        case DType::kUint64:
            return Put(array, index, ToInteger<uint64_t>(value, rounding, how.overflow));
        case DType::kHalf:
            return Put<Half>(array, index, RoundToDigits(value, 11, -24, rounding));
        case DType::kBfloat:
            return Put<Bfloat>(array, index, RoundToDigits(value, 8, -133, rounding));
        case DType::kFloat:
            return Put<float>(array, index, RoundToDigits(value, 24, -149, rounding));
        case DType::kDouble:
            return Put<double>(array, index, RoundToDigits(value, 53, -1074, rounding));
        default:
            Unsupported("Cast", "to this element type");
    }
}

}  // namespace

void SaturateWords(void* values, DType type, size_t count, bool keepsNan) {
    if (type != DType::kHalf && type != DType::kBfloat) return;
    const uint16_t infinity = type == DType::kHalf ? 0x7c00 : 0x7f80;
    for (size_t index = 0; index < count; ++index) {
        const uint16_t bits = Load<uint16_t>(values, index), size = bits & 0x7fff;
        Put<uint16_t>(values, index, size > infinity && !keepsNan ? 0 : size == infinity ? bits - 1 : bits);
    }
}

const char* NameOf(DType type) {
    constexpr const char* kNames[kDTypes] = {"bool",         "int4b_t",      "int8_t",     "uint8_t",    "int16_t",
                                             "uint16_t",     "int32_t",      "uint32_t",   "int64_t",    "uint64_t",
                                             "half",         "bfloat16_t",   "float",      "double",     "this type",
                                             "hifloat8_t",   "fp8_e4m3fn_t", "fp8_e5m2_t", "fp8_e8m0_t", "fp4x2_e2m1_t",
                                             "fp4x2_e1m2_t", "int4x2_t",     "complex32",  "complex64"};
    return kNames[static_cast<int>(type)];
}

uint32_t BitsOf(DType type) {
    constexpr uint8_t kWidths[kDTypes] = {8,  4,  8, 8, 16, 16, 32, 32, 64, 64, 16, 16,
                                          32, 64, 8, 8, 8,  8,  8,  4,  4,  8,  32, 64};
    return kWidths[static_cast<int>(type)];
}

void Convert(void* to, DType toType, const void* from, DType fromType, size_t count, Rounding rounding) {
    Convert(to, toType, from, fromType, count, rounding, Overflow::kUsual);
}

void Convert(void* to, DType toType, const void* from, DType fromType, size_t count, Rounding rounding,
             Overflow overflow) {
    if (IsComplex(toType) && IsComplex(fromType)) {
        return Convert(to, PartOf(toType), from, PartOf(fromType), 2 * count, rounding, overflow);
    }
    const Manner how{fromType, rounding, overflow};
    if (toType == fromType) {
        if (count != 0) memmove(to, from, (count * BitsOf(toType) + 7) / 8);
    } else if (fromType == DType::kInt64 || fromType == DType::kUint64) {
        for (size_t index = 0; index < count; ++index) {
            PutReal(to, toType, index, LoadReal<long double>(from, fromType, index), how);
        }
    } else if (!ConvertQuickly(to, toType, from, fromType, count, rounding)) {
        for (size_t index = 0; index < count; ++index) {
            PutReal(to, toType, index, LoadReal<double>(from, fromType, index), how);
        }
    }
    if (Saturates(overflow)) SaturateWords(to, toType, count, overflow == Overflow::kSaturateKeepingNan);
}

void RoundFloats(float* to, const float* from, size_t count, Rounding rounding) {
    for (size_t index = 0; index < count; ++index) to[index] = RoundToInteger<double>(from[index], rounding);
}

}  // namespace opsbuild::emu
