// Arithmetic as a series of vector instructions does it.
#pragma once

#include <math.h>

#include "machine/estimates.h"
#include "units/vector/support.h"

namespace opsbuild::emu::advanced {

// The vector unit's minimum and maximum keep NaN.
inline float AtMost(float x, float limit) { return x < limit || x != x ? x : limit; }
inline float AtLeast(float x, float limit) { return x > limit || x != x ? x : limit; }
inline float Clipped(float x, float limit) { return AtLeast(AtMost(x, limit), -limit); }

// With half, each step is rounded, and can overflow.
struct Steps {
    DType type;
    bool dividesByReciprocal;
    bool inRegisters = false;  // There, divisions, roots, powers and logarithms know no subnormal numbers.

    float Round(float value) const { return vector::RoundTo(type, value); }
    float Plus(float x, float y) const { return Round(x + Round(y)); }
    float Times(float x, float y) const { return Round(x * Round(y)); }
    float Flush(float x) const {
        return inRegisters && fabsf(x) < (type == DType::kHalf ? 0x1p-14F : 0x1p-126F) ? copysignf(0, x) : x;
    }
    float Over(float x, float y) const {
        return dividesByReciprocal && !inRegisters ? Times(x, DeviceReciprocal(y)) : Flush(Round(Flush(x) / Flush(y)));
    }
    float Exp(float x) const { return Flush(Round(expf(x))); }
    float Log(float x) const { return Round(logf(Flush(x))); }
    Steps InFloat() const { return {DType::kFloat, false, inRegisters}; }

    // A sign that is made by division. It fades for the smallest values, and is NaN for the largest.
    float QuotientSign(float x) const {
        const float scale = type == DType::kHalf ? 0x1p15F : 0x1p62F, scaled = Times(x, scale);
        return Over(scaled, Plus(fabsf(scaled), 1 / scale));
    }
};

constexpr Steps kInFloat{DType::kFloat, false};

}  // namespace opsbuild::emu::advanced
