// Mistakes with dav-3510's mutexes, loop mode, copies of several axes and placed tensors.
#pragma once

#include "opsbuild_emu/spec/rule.h"

// Rows use extensions of C++11.
#pragma GCC system_header

namespace opsbuild {
namespace emu {
namespace rules {

// clang-format off
inline constexpr Rule kMutexUnpaired{"mutex-unpaired", Weight::kFault, Effect::kNeedsChecker,
    "A mutex that is locked twice, unlocked by another pipe or while it is free, or still locked at the kernel's end."};
inline constexpr Rule kMutexId{"mutex-id", Weight::kFault, Effect::kStops,
    "A mutex ID over 31, or an AllocMutexID when all are taken."};
inline constexpr Rule kMutexIdReserved{"mutex-id/reserved", Weight::kBreach, Effect::kNeedsChecker,
    "A mutex ID of 28 to 31 or of a queue's buffer, or the release of one that is not allocated."};
inline constexpr Rule kCopyOverlaps{"copy-overlap", Weight::kFault, Effect::kNeedsChecker,
    "A copy in loop mode or with NdDmaParams whose loops write the same bytes, or that interleaves rising strides."};
inline constexpr Rule kNdDmaCache{"nddma-cache", Weight::kFault, Effect::kNeedsChecker,
    "A copy with NdDmaParams of bytes that have changed since an earlier one cached them."};
inline constexpr Rule kPlacedPastUb{"local-capacity/placed", Weight::kBreach, Effect::kNeedsChecker,
    "On dav-3510, a tensor that is placed by hand and reaches past the end of UB. An access there is still a fault."};
// clang-format on

}  // namespace rules
}  // namespace emu
}  // namespace opsbuild
