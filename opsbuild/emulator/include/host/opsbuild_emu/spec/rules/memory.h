// Mistakes in addresses, in data and in their order.
#pragma once

#include "opsbuild_emu/spec/rule.h"

// Rows use extensions of C++11.
#pragma GCC system_header

namespace opsbuild {
namespace emu {
namespace rules {

// clang-format off
inline constexpr Rule kGmBounds{"gm-bounds", Weight::kFault, Effect::kWarns,
    "An access outside a global allocation and its padding, by an API or through a pointer."};
inline constexpr Rule kGmBoundsPadding{"gm-bounds/padding", Weight::kBreach, Effect::kWarns,
    "An access in the padding that aclrtMalloc adds. Reading the rest of the last 32-byte block is allowed."};
inline constexpr Rule kGmBoundsFar{"gm-bounds/far", Weight::kFault, Effect::kStops,
    "An access more than 2 MB outside a global allocation."};
inline constexpr Rule kGmAddress{"gm-address", Weight::kFault, Effect::kStops,
    "An address that is in no global allocation."};
inline constexpr Rule kTensorBounds{"tensor-bounds", Weight::kFault, Effect::kNeedsChecker,
    "An access outside a local tensor's buffer."};
inline constexpr Rule kTensorBoundsLastRepeat{"tensor-bounds/last-repeat", Weight::kBreach, Effect::kNeedsChecker,
    "The end of the last repeat of Brcb or GatherMask, which no mask cuts short, past its buffer. Reading those bytes is a fault."};
inline constexpr Rule kLocalCapacity{"local-capacity", Weight::kFault, Effect::kStops,
    "An access past the end of UB, L1, L0 or the SSBuffer."};
inline constexpr Rule kLocalCapacityBuffers{"local-capacity/buffers", Weight::kFault, Effect::kWarns,
    "Buffers, or a base block of Matmul, that together exceed UB, L1 or L0."};
inline constexpr Rule kAlignment{"alignment", Weight::kFault, Effect::kStops,
    "A local operand that does not start where its instruction needs it to."};
inline constexpr Rule kAlignmentElement{"alignment/element", Weight::kFault, Effect::kNeedsChecker,
    "A global address of DataCopy, or an offset of Gather or Scatter, in the middle of an element."};
inline constexpr Rule kAlignmentWord{"alignment/word", Weight::kFault, Effect::kNeedsChecker,
    "An access to the SSBuffer that is not whole, aligned words of 32 bits."};
inline constexpr Rule kAlignmentRow{"alignment/row", Weight::kFault, Effect::kNeedsChecker,
    "A row that Broadcast repeats and that is not whole blocks."};
inline constexpr Rule kAlignmentDump{"alignment/dump", Weight::kFault, Effect::kWarns,
    "A DumpTensor of local memory that does not start at a block."};
inline constexpr Rule kUnwrittenData{"unwritten-data", Weight::kFault, Effect::kNeedsChecker,
    "A result computed from memory that nothing wrote."};
inline constexpr Rule kUnwrittenDataFresh{"unwritten-data/fresh", Weight::kBreach, Effect::kNeedsChecker,
    "A result that relies on memory from aclrtMalloc being zero, other than an operator's output or workspace."};
inline constexpr Rule kPipeRace{"pipe-race", Weight::kFault, Effect::kNeedsChecker,
    "Two pipes of one core use the same bytes, one of them writes, and nothing orders them."};
inline constexpr Rule kCoreRace{"core-race", Weight::kFault, Effect::kNeedsChecker,
    "Two cores use the same bytes, one of them writes, and nothing orders them."};
// clang-format on

}  // namespace rules
}  // namespace emu
}  // namespace opsbuild
