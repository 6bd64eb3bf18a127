// Rounding to a whole number, in every mode.
#pragma once

#include <math.h>

#include "opsbuild_emu/machine.h"

namespace opsbuild::emu {

template <typename Real>
Real RoundToInteger(Real value, Rounding rounding) {
    switch (rounding) {
        case Rounding::kFloor:
            return floor(value);
        case Rounding::kCeil:
            return ceil(value);
        case Rounding::kNearestAway:
            return round(value);
        case Rounding::kTruncate:
            return trunc(value);
        case Rounding::kOdd:
            return fmod(floor(value), Real{2}) != 0 ? floor(value) : ceil(value);
        case Rounding::kHybrid:
            Unsupported("RoundMode::CAST_HYBRID", "to other types than hifloat8_t");
        default:
            return rint(value);
    }
}

}  // namespace opsbuild::emu
