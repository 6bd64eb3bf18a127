// Kernels that stop themselves or crash, and mistakes in what they print.
#pragma once

#include "opsbuild_emu/spec/rule.h"

// Rows use extensions of C++11.
#pragma GCC system_header

namespace opsbuild {
namespace emu {
namespace rules {

// clang-format off
inline constexpr Rule kCrash{"crash", Weight::kFault, Effect::kStops,
    "A stray pointer, or code that cannot run."};
inline constexpr Rule kDivisionByZero{"division-by-zero", Weight::kFault, Effect::kStops,
    "An integer division by zero in scalar code. Only x86-64 hosts notice it."};
inline constexpr Rule kDivisionByZeroUnused{"division-by-zero/unused", Weight::kBreach, Effect::kNeedsChecker,
    "The same in `type name = ... / divisor;`, on any host. It becomes the fault at a statement that names the "
    "variable."};
inline constexpr Rule kTrap{"trap", Weight::kFault, Effect::kStops,
    "The kernel called Trap."};
inline constexpr Rule kAssert{"assert", Weight::kFault, Effect::kStops,
    "An assertion in the kernel failed."};
inline constexpr Rule kTensorList{"tensor-list", Weight::kFault, Effect::kStops,
    "An index or an axis outside a ListTensorDesc, or a length that is not the list's."};
inline constexpr Rule kUnsupported{"unsupported", Weight::kFault, Effect::kStops,
    "An API or a mode that the emulator does not model. A device may well run it."};
inline constexpr Rule kPrintfFormat{"printf-format", Weight::kBreach, Effect::kWarns,
    "A printf argument that is missing, or that does not fit its specifier."};
inline constexpr Rule kLostOutput{"lost-output", Weight::kBreach, Effect::kWarns,
    "A printf or a dump that a device would drop."};
inline constexpr Rule kDumpRange{"dump-range", Weight::kFault, Effect::kWarns,
    "A DumpTensor of more elements than there are."};
inline constexpr Rule kDumpRangeRank{"dump-range/rank", Weight::kFault, Effect::kStops,
    "A DumpTensor of more than eight dimensions."};
// clang-format on

}  // namespace rules
}  // namespace emu
}  // namespace opsbuild
