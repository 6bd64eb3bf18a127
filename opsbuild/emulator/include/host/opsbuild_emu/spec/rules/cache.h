// Mistakes with the scalar unit's data cache, through which GetValue and SetValue reach global memory.
#pragma once

#include "opsbuild_emu/spec/rule.h"

// Rows use extensions of C++11.
#pragma GCC system_header

namespace opsbuild {
namespace emu {
namespace rules {

// clang-format off
inline constexpr Rule kCacheLine{"cache-line", Weight::kFault, Effect::kNeedsChecker,
    "A scalar store into a 64-byte line of which another core or a transfer writes other bytes. The whole line is "
    "written back, so those are lost."};
inline constexpr Rule kCacheLineTransfer{"cache-line/transfer", Weight::kBreach, Effect::kNeedsChecker,
    "A scalar store into a line that the core's own transfer is writing, with no flag or barrier between them."};
inline constexpr Rule kCacheUnflushed{"cache-unflushed", Weight::kFault, Effect::kNeedsChecker,
    "Another core or a transfer uses the bytes of a scalar store that has not been flushed, or nothing ever flushes "
    "it."};
inline constexpr Rule kCacheStale{"cache-stale", Weight::kFault, Effect::kNeedsChecker,
    "A scalar read from a line that was cached before another core or a transfer wrote those bytes."};
inline constexpr Rule kCacheUsage{"cache-usage", Weight::kBreach, Effect::kNeedsChecker,
    "A preload or a flush in a form that the chip does not offer."};
// clang-format on

}  // namespace rules
}  // namespace emu
}  // namespace opsbuild
