// Without registers, the vector unit looks a reciprocal or a reciprocal root up by the argument's leading bits. The
// table holds the value at the middle of each interval, to 8 binary places, so even the reciprocal of 1 is 0.998.
#pragma once

#include <math.h>

#include "opsbuild_emu/machine.h"
#include "opsbuild_emu/spec/archs.h"

namespace opsbuild::emu {
namespace estimates {

inline bool InUse() { return kArchs[ThisCore().arch].vectorRegisterBytes == 0; }
inline double Middle(double fraction, int intervals) { return (floor(fraction * intervals) + 0.5) / intervals; }
inline double ToEightPlaces(double value) { return nearbyint(value * 256) / 256; }

}  // namespace estimates

inline float DeviceReciprocal(float x) {
    if (x == 0 || !isfinite(x) || !estimates::InUse()) return 1 / x;
    int exponent;
    const double middle = estimates::Middle(frexpf(fabsf(x), &exponent), 512);
    return copysign(ldexp(estimates::ToEightPlaces(1 / middle), -exponent), x);
}

inline float DeviceInverseRoot(float x) {
    if (x <= 0 || !isfinite(x) || !estimates::InUse()) return 1 / sqrtf(x);
    int exponent;
    const double middle = estimates::Middle(frexpf(x, &exponent), 256);
    const int odd = exponent & 1;
    return ldexp(estimates::ToEightPlaces(1 / sqrt(ldexp(middle, -odd))), -(exponent + odd) / 2);
}

}  // namespace opsbuild::emu
