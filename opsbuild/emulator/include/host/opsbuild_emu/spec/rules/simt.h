// Mistakes of SIMT threads.
#pragma once

#include "opsbuild_emu/spec/rule.h"

// Rows use extensions of C++11.
#pragma GCC system_header

namespace opsbuild {
namespace emu {
namespace rules {

// clang-format off
inline constexpr Rule kThreadCount{"thread-count", Weight::kFault, Effect::kStops,
    "A block with no threads, or with more than 2048 or than its function's launch bound, which is 1024 by default."};
inline constexpr Rule kThreadCall{"thread-call", Weight::kFault, Effect::kStops,
    "A SIMT function that is called outside a thread, or a thread that starts more threads or calls an API on tensors."};
inline constexpr Rule kThreadCache{"thread-cache", Weight::kFault, Effect::kWarns,
    "Static and dynamic UB that leave threads less than 32 KB for their cache."};
inline constexpr Rule kThreadCacheUsed{"thread-cache/used", Weight::kFault, Effect::kNeedsChecker,
    "A thread's access to a buffer that lies in the cache, which takes up to 128 KB that the launch has not asked for."};
inline constexpr Rule kThreadCacheBuffers{"thread-cache/buffers", Weight::kBreach, Effect::kNeedsChecker,
    "Buffers that reach into the last 32 KB, in a kernel that starts threads."};
inline constexpr Rule kThreadCacheStale{"thread-cache/stale", Weight::kFault, Effect::kNeedsChecker,
    "A thread's plain load of global memory that has changed since its core cached the line, or that it waits for."};
inline constexpr Rule kThreadStack{"thread-stack", Weight::kFault, Effect::kNeedsChecker,
    "Arrays of one thread that do not fit its registers and its stack, which has 1152 bytes by default."};
inline constexpr Rule kThreadRace{"thread-race", Weight::kFault, Effect::kNeedsChecker,
    "Two threads use the same bytes, one of them changes them, and nothing orders the two."};
inline constexpr Rule kThreadBarrier{"thread-barrier", Weight::kFault, Effect::kWarns,
    "A barrier that some threads of its block or group never reach."};
inline constexpr Rule kThreadAddress{"thread-address", Weight::kFault, Effect::kStops,
    "An atomic, a cached load or store, or a cache flush, on a memory that it cannot reach."};
inline constexpr Rule kThreadAlignment{"thread-alignment", Weight::kFault, Effect::kNeedsChecker,
    "A thread's load, store or atomic at an address that is not aligned for its type."};
inline constexpr Rule kThreadArgument{"thread-argument", Weight::kFault, Effect::kWarns,
    "A shuffle's width, a tile's size or a fast division's operand that is out of range."};
inline constexpr Rule kThreadArgumentUnused{"thread-argument/unused", Weight::kBreach, Effect::kNeedsChecker,
    "GetUintDivMagicAndShift of a divisor that is 0 or has its top bit set. Dividing by it is the fault."};
inline constexpr Rule kIdleLane{"idle-lane", Weight::kBreach, Effect::kNeedsChecker,
    "A shuffle from a lane that does not take part. Its result is undefined: here NaN, or a large integer."};
// clang-format on

}  // namespace rules
}  // namespace emu
}  // namespace opsbuild
