// Mistakes with TPipe, queues, buffers and pools.
#pragma once

#include "opsbuild_emu/spec/rule.h"

// Rows use extensions of C++11.
#pragma GCC system_header

namespace opsbuild {
namespace emu {
namespace rules {

// clang-format off
inline constexpr Rule kUseAfterFree{"use-after-free", Weight::kFault, Effect::kNeedsChecker,
    "A freed tensor that is enqueued, or is used while its buffer has been allocated again."};
inline constexpr Rule kUseAfterFreeIdle{"use-after-free/idle", Weight::kBreach, Effect::kNeedsChecker,
    "A freed tensor that is used while nothing else holds its buffer."};
inline constexpr Rule kDoubleFree{"double-free", Weight::kFault, Effect::kNeedsChecker,
    "A tensor that is freed twice."};
inline constexpr Rule kFreeWhileQueued{"free-while-queued", Weight::kFault, Effect::kNeedsChecker,
    "A tensor that is freed between EnQue and DeQue."};
inline constexpr Rule kDoubleEnque{"double-enque", Weight::kFault, Effect::kNeedsChecker,
    "A tensor that is enqueued while it is in a queue."};
inline constexpr Rule kQueueUnpaired{"queue-unpaired", Weight::kBreach, Effect::kNeedsChecker,
    "A tensor that is still allocated when the kernel ends."};
inline constexpr Rule kQueueUnpairedQueued{"queue-unpaired/queued", Weight::kFault, Effect::kNeedsChecker,
    "A tensor that is still in its queue when the kernel ends, so that a flag stays set."};
inline constexpr Rule kQueueForeign{"queue-foreign", Weight::kFault, Effect::kStops,
    "A queue is given a tensor that came from no queue."};
inline constexpr Rule kQueueForeignOther{"queue-foreign/other", Weight::kFault, Effect::kNeedsChecker,
    "A tensor that is freed on another queue than its own."};
inline constexpr Rule kQueueLimit{"queue-limit", Weight::kFault, Effect::kNeedsChecker,
    "More than eight tensors of one position at once, over all its queues."};
inline constexpr Rule kQueueLimitBuffers{"queue-limit/buffers", Weight::kBreach, Effect::kNeedsChecker,
    "More than eight buffers of one position in use, counting freed ones, each of which keeps an event ID."};
inline constexpr Rule kQueueExhausted{"queue-exhausted", Weight::kFault, Effect::kStops,
    "An AllocTensor that can never return, as all the queue's buffers are in use."};
inline constexpr Rule kQueueEmpty{"queue-empty", Weight::kFault, Effect::kStops,
    "A DeQue from an empty queue."};
inline constexpr Rule kQueueEmptyAgain{"queue-empty/again", Weight::kBreach, Effect::kNeedsChecker,
    "A second DeQue of the same tensor from a queue of depth 1. It returns that tensor, and waits for nothing."};
inline constexpr Rule kQueueUninitialised{"queue-uninitialised", Weight::kFault, Effect::kStops,
    "A queue, TBuf or SPM buffer that is used before it has memory."};
inline constexpr Rule kQueueDepth{"queue-depth", Weight::kFault, Effect::kWarns,
    "An EnQue on a queue that is full."};
inline constexpr Rule kBufferCount{"buffer-count", Weight::kFault, Effect::kStops,
    "More than 64 buffers in a TPipe, or more in a TBufPool than its type says."};
inline constexpr Rule kPipeCount{"pipe-count", Weight::kFault, Effect::kNeedsChecker,
    "Two live TPipes that hand out the same memory."};
inline constexpr Rule kPipeCountIdle{"pipe-count/idle", Weight::kBreach, Effect::kNeedsChecker,
    "A second TPipe while the first is live."};
inline constexpr Rule kNoPipe{"no-pipe", Weight::kFault, Effect::kStops,
    "An API that needs a TPipe is called without one."};
inline constexpr Rule kPool{"pool", Weight::kFault, Effect::kStops,
    "A TBufPool is asked for another memory than its own."};
inline constexpr Rule kPoolSize{"pool/size", Weight::kFault, Effect::kWarns,
    "More is taken from a TBufPool than it has."};
inline constexpr Rule kSpillSize{"spill-size", Weight::kFault, Effect::kNeedsChecker,
    "A WriteSpmBuffer or ReadSpmBuffer past the size that InitSpmBuffer was given."};
inline constexpr Rule kBufferUsage{"buffer-usage", Weight::kBreach, Effect::kNeedsChecker,
    "A length, an offset or a count that the page of a buffer, a pool or an allocator rules out. The message names it."};
// clang-format on

}  // namespace rules
}  // namespace emu
}  // namespace opsbuild
