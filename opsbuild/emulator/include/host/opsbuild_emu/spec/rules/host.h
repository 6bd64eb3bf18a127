// Mistakes between the host and the device.
#pragma once

#include "opsbuild_emu/spec/rule.h"

// Rows use extensions of C++11.
#pragma GCC system_header

namespace opsbuild {
namespace emu {
namespace rules {

// clang-format off
inline constexpr Rule kHostAccess{"host-access", Weight::kFault, Effect::kStops,
    "Host code, such as an example or a tiling function, that reads or writes device memory directly."};
inline constexpr Rule kHostPointer{"host-pointer", Weight::kFault, Effect::kStops,
    "A kernel that uses an argument which points to the host's memory."};
inline constexpr Rule kMissingSync{"missing-sync", Weight::kFault, Effect::kNeedsChecker,
    "The host reads, changes or reuses memory before it has waited for the queued work that uses it."};
inline constexpr Rule kEarlyFree{"early-free", Weight::kBreach, Effect::kNeedsChecker,
    "An aclrtFree of memory that queued work uses, while nothing else can be given that memory."};
inline constexpr Rule kCopyPastEnd{"copy-past-end", Weight::kBreach, Effect::kWarns,
    "A copy to the host that reads past an allocation's padding, but not past its last 4 KB page. Those bytes are 0xA5."};
inline constexpr Rule kStreamRace{"stream-race", Weight::kFault, Effect::kNeedsChecker,
    "Two streams use the same bytes, one of them writes, and no event orders them."};
inline constexpr Rule kTaskQueue{"task-queue", Weight::kFault, Effect::kNeedsChecker,
    "A launch that goes around torch_npu's task queue, and uses the same bytes as work that may still be in it."};
inline constexpr Rule kDanglingCapture{"dangling-capture", Weight::kFault, Effect::kNeedsChecker,
    "An OpCommand's handler that uses a local variable or a buffer which is gone before a wait for the task queue."};
inline constexpr Rule kEarlyReuse{"early-reuse", Weight::kFault, Effect::kNeedsChecker,
    "A new tensor that may have the memory of a freed one, which another stream still uses."};
inline constexpr Rule kBatchMode{"batch-mode", Weight::kFault, Effect::kNeedsChecker,
    "Launches on several streams that call SyncAll or set flags in mode 0, together need more cores than the chip has, "
    "and are not in batch mode."};
inline constexpr Rule kReplayFreed{"replay-freed", Weight::kFault, Effect::kStops,
    "A replay of a captured graph that uses memory or an event which has been freed."};
inline constexpr Rule kUncapturedWork{"uncaptured-work", Weight::kBreach, Effect::kNeedsChecker,
    "A use of the default stream by a thread that is capturing a graph. That work is not in the graph."};
inline constexpr Rule kMixedStream{"mixed-stream", Weight::kBreach, Effect::kNeedsChecker,
    "One stream that is given both AI Core and AI CPU kernels with `<<<>>>`."};
inline constexpr Rule kConstantInput{"constant-input", Weight::kFault, Effect::kNeedsChecker,
    "An operator's kernel that writes its tiling data, or an input that is not also an output."};
inline constexpr Rule kForkedProcess{"forked-process", Weight::kFault, Effect::kStops,
    "A launch in a child that was forked after its parent began to use the device."};
// clang-format on

}  // namespace rules
}  // namespace emu
}  // namespace opsbuild
