// SIMT threads. Their library is on the [SIMT](simt.md) page.
#pragma once

#include "opsbuild_emu/spec/api.h"

// Rows use extensions of C++11.
#pragma GCC system_header

namespace opsbuild {
namespace emu {
namespace apis {

// clang-format off
inline constexpr Api kSimtCode{.name = "SIMT code", .pipe = Pipe::kVector, .types = {kAbsent, kAnyType}};
// clang-format on

}  // namespace apis
}  // namespace emu
}  // namespace opsbuild
