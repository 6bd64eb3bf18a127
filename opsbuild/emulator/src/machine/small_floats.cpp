#include "machine/small_floats.h"

#include <math.h>

#include <algorithm>
#include <iterator>

#include "machine/rounding.h"

namespace opsbuild::emu {
namespace {

// A sign, an exponent and a fraction, with subnormals. The fields are codes without the sign.
struct Layout {
    int fractionBits;
    int leastExponent;  // Of a normal number.
    int sign;
    int largest;
    int infinity;  // What a larger value becomes.
    int nan;       // What NaN becomes.
};

constexpr Layout LayoutOf(DType type) {
    return type == DType::kFp8E4m3   ? Layout{3, -6, 0x80, 0x7e, 0x7f, 0x7f}
           : type == DType::kFp8E5m2 ? Layout{2, -14, 0x80, 0x7b, 0x7c, 0x7f}
           : type == DType::kFp4E2m1 ? Layout{1, 0, 8, 7, 7, 0}
                                     : Layout{2, 0, 8, 7, 7, 0};
}

float Decode(const Layout& layout, int bits) {
    const int code = bits & (layout.sign - 1), one = 1 << layout.fractionBits, binade = std::max(code / one - 1, 0);
    const float size = code <= layout.largest
                           ? ldexpf(code - binade * one, layout.leastExponent + binade - layout.fractionBits)
                       : code == layout.infinity && code != layout.nan ? INFINITY
                                                                       : NAN;
    return (bits & layout.sign) != 0 ? -size : size;
}

int Encode(const Layout& layout, double value, Rounding rounding, Overflow overflow) {
    if (isnan(value)) return overflow == Overflow::kSaturate ? 0 : layout.nan;
    int code = layout.sign;
    if (isfinite(value)) {
        const int exponent = value == 0 ? layout.leastExponent : std::max(ilogb(value), layout.leastExponent);
        const int steps = fabs(RoundToInteger(ldexp(value, layout.fractionBits - exponent), rounding));
        code = ((exponent - layout.leastExponent) << layout.fractionBits) + steps;
    }
    if (code > layout.largest) code = Saturates(overflow) ? layout.largest : layout.infinity;
    return code | (signbit(value) ? layout.sign : 0);
}

// hifloat8_t trades fraction bits for exponent bits, further from 1. A prefix says how many the exponent has.
constexpr int kHifNan = 0x80, kHifInfinity = 0x6f, kHifLargest = 0x6e;
constexpr int kHifLeastExponent = -22, kHifLeastNormalExponent = -15, kHifLargestExponent = 15;
constexpr int kHifPrefixes[] = {0x08, 0x10, 0x20, 0x40, 0x60};
constexpr int kHifFractionBits[] = {3, 3, 3, 2, 1};

int HifExponentBits(int exponent) { return exponent == 0 ? 0 : 32 - __builtin_clz(abs(exponent)); }

float DecodeHif8(int bits) {
    const int code = bits & 0x7f;
    if (code == 0) return bits == kHifNan ? NAN : 0;
    float size = code == kHifInfinity ? INFINITY : ldexpf(1, code + kHifLeastExponent - 1);
    if (code >= kHifPrefixes[0] && code != kHifInfinity) {
        const int width = std::upper_bound(kHifPrefixes, std::end(kHifPrefixes), code) - kHifPrefixes - 1;
        const int one = 1 << kHifFractionBits[width], field = (code - kHifPrefixes[width]) / one;
        // The field's first bit is the sign, and stands in the place of the size's leading one.
        const int leading = (1 << width) / 2, exponent = (field & leading) != 0 ? -field : field | leading;
        size = ldexpf(one + code % one, exponent - kHifFractionBits[width]);
    }
    return bits >= 0x80 ? -size : size;
}

// `rest` is the part of a step that is cut off.
bool HybridRoundsUp(double value, double rest, DType source) {
    const uint32_t bits = BitsAs<uint32_t>(static_cast<float>(value));
    if (source == DType::kHalf) return rest * 4 >= (bits >> 12 & 2) + 1;
    return rest * 0x4000 >= (bits & 0x3fff);
}

double RoundToHif8(double value, DType source, Rounding rounding) {
    const int exponent = ilogb(value);
    const bool hybrid = rounding == Rounding::kHybrid;
    if (hybrid && exponent < kHifLeastExponent - 1) return 0;
    const int last = exponent < kHifLeastNormalExponent
                         ? std::max(exponent, kHifLeastExponent)
                         : exponent - kHifFractionBits[HifExponentBits(std::min(exponent, kHifLargestExponent))];
    const double steps = ldexp(value, -last), whole = floor(fabs(steps));
    if (hybrid && abs(exponent) > 3) return ldexp(whole + HybridRoundsUp(value, fabs(steps) - whole, source), last);
    if (hybrid || rounding == Rounding::kDefault) rounding = Rounding::kNearestAway;
    return ldexp(fabs(RoundToInteger(steps, rounding)), last);
}

int EncodeHif8(double value, DType source, Rounding rounding, Overflow overflow) {
    if (isnan(value)) return overflow == Overflow::kSaturate ? 0 : kHifNan;
    const double size = value == 0 || isinf(value) ? fabs(value) : RoundToHif8(value, source, rounding);
    if (size == 0) return 0;
    const int sign = signbit(value) ? 0x80 : 0;
    if (size > DecodeHif8(kHifLargest)) return sign | (Saturates(overflow) ? kHifLargest : kHifInfinity);
    const int exponent = ilogb(size);
    if (exponent < kHifLeastNormalExponent) return sign | (exponent - kHifLeastExponent + 1);
    const int width = HifExponentBits(exponent), one = 1 << kHifFractionBits[width];
    const int field = exponent < 0 ? -exponent : exponent - (1 << width) / 2;
    return sign | (kHifPrefixes[width] + field * one + static_cast<int>(ldexp(size, -exponent) * one) - one);
}

// The exponent of a float, with no sign and no rounding.
int EncodeE8m0(double value) {
    return isnan(value) ? 0xff : value == 0 ? 0 : std::clamp(ilogb(value), -127, 127) + 127;
}

}  // namespace

float DecodeSmallFloat(DType type, uint8_t bits) {
    if (type == DType::kFp8E8m0) return bits == 0xff ? NAN : ldexpf(1, bits - 127);
    return type == DType::kHif8 ? DecodeHif8(bits) : Decode(LayoutOf(type), bits);
}

uint8_t EncodeSmallFloat(DType type, double value, DType source, Rounding rounding, Overflow overflow) {
    if (type == DType::kFp8E8m0) return EncodeE8m0(value);
    return type == DType::kHif8 ? EncodeHif8(value, source, rounding, overflow)
                                : Encode(LayoutOf(type), value, rounding, overflow);
}

}  // namespace opsbuild::emu
