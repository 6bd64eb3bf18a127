// Traits that CANN's own Cast leaves in AscendC, and that its manual and samples borrow.
#pragma once

#include "basic_api/reg/types.h"

namespace AscendC {

#define OPSBUILD_TRAIT(name, layout, saturation, rounding)                                                       \
    constexpr Reg::CastTrait name{Reg::RegLayout::layout, Reg::SatMode::saturation, Reg::MaskMergeMode::ZEROING, \
                                  RoundMode::rounding};
// clang-format off
OPSBUILD_TRAIT(layoutZMrgZ, ZERO, UNKNOWN, UNKNOWN) OPSBUILD_TRAIT(layoutZSatSMrgZ, ZERO, SAT, UNKNOWN)
OPSBUILD_TRAIT(layoutZMrgZRndR, ZERO, UNKNOWN, CAST_RINT) OPSBUILD_TRAIT(layoutZMrgZRndA, ZERO, UNKNOWN, CAST_ROUND)
OPSBUILD_TRAIT(layoutZMrgZRndC, ZERO, UNKNOWN, CAST_CEIL) OPSBUILD_TRAIT(layoutZMrgZRndF, ZERO, UNKNOWN, CAST_FLOOR)
OPSBUILD_TRAIT(layoutZMrgZRndZ, ZERO, UNKNOWN, CAST_TRUNC) OPSBUILD_TRAIT(layoutZSatSMrgZRndH, ZERO, SAT, CAST_HYBRID)
OPSBUILD_TRAIT(layoutZSatSMrgZRndR, ZERO, SAT, CAST_RINT) OPSBUILD_TRAIT(layoutZSatSMrgZRndA, ZERO, SAT, CAST_ROUND)
OPSBUILD_TRAIT(LayoutZMrgZRndRSatS, ZERO, SAT, CAST_RINT) OPSBUILD_TRAIT(LayoutZMrgZRndASatS, ZERO, SAT, CAST_ROUND)
OPSBUILD_TRAIT(LayoutZMrgZRndRSatNS, ZERO, NO_SAT, CAST_RINT)
OPSBUILD_TRAIT(LayoutZMrgZRndASatNS, ZERO, NO_SAT, CAST_ROUND)
// clang-format on
#undef OPSBUILD_TRAIT

}  // namespace AscendC
