// The functions that CANN's code approximates so coarsely that a test's tolerance must allow for it.
#pragma once

#include "units/advanced/steps.h"

namespace opsbuild::emu::advanced {

float ArcSine(float x, const Steps& steps);
float ArcTangent(float x);
float LogGamma(float x, DType type);

}  // namespace opsbuild::emu::advanced
