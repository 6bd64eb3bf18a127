// bfloat16 numbers for tiling functions.
#pragma once

#include <complex>

#include "opsbuild_emu/host_floats.h"

namespace Ops {
namespace Base {

using bfloat16 = opsbuild::emu::HostBfloat16;

}  // namespace Base
}  // namespace Ops
