// Half-precision numbers for tiling functions.
#pragma once

#include <math.h>

#include <algorithm>

#include "opbase_export.h"
#include "opsbuild_emu/host_floats.h"

namespace Ops {
namespace Base {

using fp16_t = opsbuild::emu::HostHalf;

}  // namespace Base
}  // namespace Ops
