// The narrow floating-point types of host code. Each holds its bits, and converts to float for anything else.
#pragma once

#include <cmath>
#include <limits>
#include <type_traits>

#include "opsbuild_emu/elements.h"

namespace opsbuild {
namespace emu {

template <typename T>
using IfNumeric = typename std::enable_if<std::is_convertible<T, float>::value>::type;

// No memcpy here: beside a kernel it would be instrumented, at several times the cost.
inline float FloatOfBits(uint32_t bits) {
    const union {
        uint32_t bits;
        float number;
    } both = {bits};
    return both.number;
}

inline float FloatOfHalf(uint16_t bits) {
    constexpr uint32_t kInfinite = 0x0f800000, kTwoTo112 = 0x77800000;
    const uint32_t sign = (bits & 0x8000U) << 16, size = (bits & 0x7fffU) << 13;
    return size >= kInfinite ? FloatOfBits(sign | size | 0x7f800000)
                             : FloatOfBits(sign | size) * FloatOfBits(kTwoTo112);
}

// Gives a type whose only member is its bits the arithmetic of `kType`.
template <typename Self, ge::DataType kType>
struct NarrowArithmetic {
    static constexpr ge::DataType kDataType = kType;

    // A program's reference result may convert billions of the 16-bit types, so those are inline.
    operator float() const {
        if (kType != ge::DT_FLOAT16 && kType != ge::DT_BF16) return static_cast<float>(ReadElement(this, kType).real);
        using Bits = typename std::conditional<sizeof(Self) == 1, uint8_t, uint16_t>::type;
        const uint16_t bits = *reinterpret_cast<const Bits*>(this);
        return kType == ge::DT_BF16 ? FloatOfBits(uint32_t{bits} << 16) : FloatOfHalf(bits);
    }

#define OPSBUILD_ARITHMETIC(sign)                                                                 \
    template <typename T, typename = typename std::enable_if<std::is_same<T, Self>::value>::type> \
    friend Self operator sign(const Self& left, const T& right) {                                 \
        return Self(static_cast<double>(left) sign static_cast<double>(right));                   \
    }                                                                                             \
    Self& operator sign##=(const Self & other) {                                                  \
        return static_cast<Self&>(*this) = static_cast<Self&>(*this) sign other;                  \
    }
    OPSBUILD_ARITHMETIC(+)
    OPSBUILD_ARITHMETIC(-)
    OPSBUILD_ARITHMETIC(*)
    OPSBUILD_ARITHMETIC(/)
#undef OPSBUILD_ARITHMETIC

protected:
    void Store(double number) { WriteElement(static_cast<Self*>(this), kType, {number, 0}); }
};

struct HostHalf : NarrowArithmetic<HostHalf, ge::DT_FLOAT16> {
    uint16_t val = 0;

    HostHalf() = default;
    // As on CANN, constructing from uint16_t takes bits, and assigning one takes a value.
    constexpr HostHalf(uint16_t bits) : val(bits) {}
    template <typename T, typename = IfNumeric<T>>
    HostHalf(const T& number) {
        Store(static_cast<double>(number));
    }
    template <typename T, typename = IfNumeric<T>>
    HostHalf& operator=(const T& number) {
        Store(static_cast<double>(number));
        return *this;
    }

    int IsInf() const { return val == 0x7c00 ? 1 : val == 0xfc00 ? -1 : 0; }
    float toFloat() const { return *this; }
    double toDouble() const { return toFloat(); }
    int8_t toInt8() const { return Nearest<int8_t>(); }
    uint8_t toUInt8() const { return Nearest<uint8_t>(); }
    int16_t toInt16() const { return Nearest<int16_t>(); }
    uint16_t toUInt16() const { return Nearest<uint16_t>(); }
    int32_t toInt32() const { return Nearest<int32_t>(); }
    uint32_t toUInt32() const { return Nearest<uint32_t>(); }

private:
    template <typename T>
    T Nearest() const {
        const double least = std::numeric_limits<T>::min(), greatest = std::numeric_limits<T>::max();
        return static_cast<T>(std::fmax(least, std::fmin(greatest, std::nearbyint(toDouble()))));
    }
};

template <ge::DataType kType, typename Bits>
struct HostFloat : NarrowArithmetic<HostFloat<kType, Bits>, kType> {
    struct from_bits_t {};
    static constexpr from_bits_t from_bits() { return {}; }
    static constexpr from_bits_t FromBits() { return {}; }

    Bits value = 0;

    HostFloat() = default;
    constexpr HostFloat(Bits bits, from_bits_t) : value(bits) {}
    template <typename T, typename = IfNumeric<T>>
    HostFloat(const T& number) {
        this->Store(static_cast<double>(number));
    }

    static HostFloat round_to_bfloat16(float number) { return number; }
    bool IsZero() const { return static_cast<float>(*this) == 0; }
    bool IsNaN() const { return std::isnan(static_cast<float>(*this)); }
    bool IsInf() const { return std::isinf(static_cast<float>(*this)); }
};

using HostBfloat16 = HostFloat<ge::DT_BF16, uint16_t>;

}  // namespace emu
}  // namespace opsbuild

namespace std {

#define OPSBUILD_FLOAT_LIMITS(T, precision, least, greatest, step, infinite)   \
    template <>                                                                \
    struct numeric_limits<T> {                                                 \
        static constexpr bool is_specialized = true, is_signed = true;         \
        static constexpr bool is_integer = false, is_exact = false;            \
        static constexpr bool has_infinity = true, has_quiet_NaN = true;       \
        static constexpr int digits = precision;                               \
        static T min() { return Of(least); }                                   \
        static T max() { return Of(greatest); }                                \
        static T lowest() { return Of(0x8000 | greatest); }                    \
        static T epsilon() { return Of(step); }                                \
        static T infinity() { return Of(infinite); }                           \
        static T quiet_NaN() { return Of(0x7fff); }                            \
        static T denorm_min() { return Of(1); }                                \
                                                                               \
    private:                                                                   \
        static T Of(uint16_t bits) {                                           \
            T number;                                                          \
            __builtin_memcpy(static_cast<void*>(&number), &bits, sizeof bits); \
            return number;                                                     \
        }                                                                      \
    };                                                                         \
    inline bool isnan(T number) { return isnan(static_cast<float>(number)); }  \
    inline bool isinf(T number) { return isinf(static_cast<float>(number)); }  \
    inline bool isfinite(T number) { return isfinite(static_cast<float>(number)); }

OPSBUILD_FLOAT_LIMITS(opsbuild::emu::HostHalf, 11, 0x0400, 0x7bff, 0x1400, 0x7c00)
OPSBUILD_FLOAT_LIMITS(opsbuild::emu::HostBfloat16, 8, 0x0080, 0x7f7f, 0x3c00, 0x7f80)
#undef OPSBUILD_FLOAT_LIMITS

}  // namespace std
