// Mistakes inside a vector function of dav-3510. Most count only once the lanes that they spoil reach a result.
#pragma once

#include "opsbuild_emu/spec/rule.h"

// Rows use extensions of C++11.
#pragma GCC system_header

namespace opsbuild {
namespace emu {
namespace rules {

// clang-format off
inline constexpr Rule kLocalMemBar{"local-mem-bar", Weight::kFault, Effect::kNeedsChecker,
    "Two accesses of one vector function to the same bytes, one of them a store, with no LocalMemBar or shared register to order them."};
inline constexpr Rule kUnalignedStore{"unaligned-store", Weight::kFault, Effect::kWarns,
    "A StoreUnAlign whose last bytes no StoreUnAlignPost writes, or a call that does not go on where the last one ended."};
inline constexpr Rule kUnalignedLoad{"unaligned-load", Weight::kFault, Effect::kNeedsChecker,
    "A LoadUnAlign from an address for which neither LoadUnAlignPre nor the last load has prepared its register."};
inline constexpr Rule kUnalignedRegisters{"unaligned-registers", Weight::kFault, Effect::kNeedsChecker,
    "More than 4 unaligned loads, or stores, under way at once. CANN's compiler refuses the vector function."};
inline constexpr Rule kUnsetRegister{"unset-register", Weight::kFault, Effect::kNeedsChecker,
    "A result computed from a register that this vector function has not written."};
inline constexpr Rule kScatterIndex{"scatter-index", Weight::kFault, Effect::kNeedsChecker,
    "Two lanes of one Scatter that store different values at the same index."};
inline constexpr Rule kTensorBoundsLastVector{"tensor-bounds/last-vector", Weight::kBreach, Effect::kNeedsChecker,
    "A store that starts in its buffer and ends past it. Using the bytes that it has run over is a fault."};
inline constexpr Rule kVectorFunction{"vector-function", Weight::kFault, Effect::kNeedsChecker,
    "A load or store of a register outside a vector function, or global memory or a tensor's API inside one."};
// clang-format on

}  // namespace rules
}  // namespace emu
}  // namespace opsbuild
