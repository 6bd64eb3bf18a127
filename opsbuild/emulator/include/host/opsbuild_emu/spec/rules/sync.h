// Mistakes with flags and barriers, and with the state that a core keeps.
#pragma once

#include "opsbuild_emu/spec/rule.h"

// Rows use extensions of C++11.
#pragma GCC system_header

namespace opsbuild {
namespace emu {
namespace rules {

// clang-format off
inline constexpr Rule kEventUnpaired{"event-unpaired", Weight::kFault, Effect::kNeedsChecker,
    "A flag that is set twice, or set and never waited for."};
inline constexpr Rule kEventUnpairedTiming{"event-unpaired/timing", Weight::kBreach, Effect::kNeedsChecker,
    "A flag that is set again behind a transfer, while the other pipe is idle and waits for it at once."};
inline constexpr Rule kEventOrder{"event-order", Weight::kBreach, Effect::kWarns,
    "A WaitFlag that comes before its SetFlag in the program."};
inline constexpr Rule kEventId{"event-id", Weight::kFault, Effect::kWarns,
    "An event ID outside 0 to 7."};
inline constexpr Rule kEventIdExhausted{"event-id/exhausted", Weight::kFault, Effect::kStops,
    "An ID is asked for when all eight are taken."};
inline constexpr Rule kEventIdCrossCore{"event-id/cross-core", Weight::kFault, Effect::kNeedsChecker,
    "A cross-core flag outside 0 to 15."};
inline constexpr Rule kEventIdShared{"event-id/shared", Weight::kBreach, Effect::kNeedsChecker,
    "A SetFlag with an ID that a queue or the TPipe has set and not yet waited for."};
inline constexpr Rule kFlagCount{"flag-count", Weight::kFault, Effect::kStops,
    "A cross-core flag that is set a sixteenth time before the other side can wait for it."};
inline constexpr Rule kFlagCountTiming{"flag-count/timing", Weight::kBreach, Effect::kNeedsChecker,
    "A cross-core flag that stays under sixteen sets only while the other side keeps up."};
inline constexpr Rule kFlagMode{"flag-mode", Weight::kFault, Effect::kNeedsChecker,
    "A cross-core flag that is set in one mode while it is still set in another."};
inline constexpr Rule kFlagUnpaired{"flag-unpaired", Weight::kBreach, Effect::kNeedsChecker,
    "A cross-core flag that is still set when the kernel ends."};
inline constexpr Rule kFlagReserved{"flag-reserved", Weight::kBreach, Effect::kNeedsChecker,
    "A cross-core flag that SyncAll or Matmul uses in the same kernel."};
inline constexpr Rule kSyncKernelType{"sync-kernel-type", Weight::kBreach, Effect::kNeedsChecker,
    "SyncAll or a cross-core flag in a kernel of a type that its page rules out, such as `__vector__`."};
inline constexpr Rule kDeadlock{"deadlock", Weight::kFault, Effect::kStops,
    "A wait that nothing can end."};
inline constexpr Rule kTooManyBlocks{"too-many-blocks", Weight::kFault, Effect::kStops,
    "A barrier over more blocks than the chip runs at once."};
inline constexpr Rule kSync{"sync", Weight::kFault, Effect::kStops,
    "A GroupBarrier index outside its group, more usedCores than there are, or a turn on a workspace that was not "
    "initialised."};
inline constexpr Rule kSyncWorkspace{"sync/workspace", Weight::kFault, Effect::kNeedsChecker,
    "A workspace of SyncAll that does not start as zeros."};
inline constexpr Rule kSyncUsage{"sync-usage", Weight::kBreach, Effect::kNeedsChecker,
    "A pipe, an ID or an address that the page of a flag or a barrier rules out. The message names it."};
inline constexpr Rule kModeLeftOn{"mode-left-on", Weight::kBreach, Effect::kNeedsChecker,
    "A kernel that ends in an atomic mode, the mask's counter mode, HF32 mode or loop mode, which the core keeps."};
inline constexpr Rule kStateUnset{"state-unset", Weight::kFault, Effect::kNeedsChecker,
    "A kernel without InitSocState or a TPipe that uses the mask, or a mode that an earlier block has left on."};
inline constexpr Rule kStateUnsetUsual{"state-unset/usual", Weight::kBreach, Effect::kNeedsChecker,
    "A kernel without InitSocState or a TPipe that relies on the atomic mode and the mask's counter mode being off."};
// clang-format on

}  // namespace rules
}  // namespace emu
}  // namespace opsbuild
