// Mistakes in the parameters of copies and of the cube's instructions, and in the use of Matmul.
#pragma once

#include "opsbuild_emu/spec/rule.h"

// Rows use extensions of C++11.
#pragma GCC system_header

namespace opsbuild {
namespace emu {
namespace rules {

// clang-format off
inline constexpr Rule kArgumentMisread{"argument/misread", Weight::kFault, Effect::kWarns,
    "An argument of a copy, or of the cube's instructions, that a device would misread."};
inline constexpr Rule kArgumentUnlikePage{"argument-unlike-page", Weight::kBreach, Effect::kWarns,
    "An argument that CANN's code does not apply as its page says. The emulator follows the code."};
inline constexpr Rule kTensorBoundsIdle{"tensor-bounds-idle", Weight::kBreach, Effect::kNeedsChecker,
    "An access past the end of a tensor in L0A, L0B or L0C, where no other tensor is."};
inline constexpr Rule kWritesTwice{"overlap/strides", Weight::kFault, Effect::kNeedsChecker,
    "Strides that make one copy write the same bytes twice, in no fixed order."};
inline constexpr Rule kNoSuchVectorCore{"no-such-vector-core", Weight::kFault, Effect::kStops,
    "A cube core's copy into the UB of a vector core that the kernel's type does not give it."};
inline constexpr Rule kMmadBarrier{"mmad-barrier", Weight::kFault, Effect::kNeedsChecker,
    "An Mmad that adds to the sums of a small one just before it, with no barrier between them."};
inline constexpr Rule kMmadBarrierDeep{"mmad-barrier-deep", Weight::kBreach, Effect::kNeedsChecker,
    "The same, where k gives the first Mmad as much work as one that needs no barrier."};
inline constexpr Rule kUnitFlag{"unit-flag", Weight::kFault, Effect::kWarns,
    "An Mmad or a Fixpipe that waits for a unit flag which no earlier instruction provides."};
inline constexpr Rule kMatmulTiling{"matmul/tiling", Weight::kFault, Effect::kWarns,
    "A tiling that breaks TCubeTiling's limits, or those of the Matmul's template."};
inline constexpr Rule kMatmulWorkspace{"matmul/workspace", Weight::kFault, Effect::kWarns,
    "A Matmul in a mixed kernel whose system workspace is missing or too small."};
inline constexpr Rule kSystemWorkspace{"system-workspace", Weight::kFault, Effect::kNeedsChecker,
    "A write to the part of the system workspace, or to the SSBuffer, that carries a mixed kernel's Matmul requests."};
inline constexpr Rule kSystemWorkspaceIdle{"system-workspace-idle", Weight::kBreach, Effect::kNeedsChecker,
    "A write to the rest of the system workspace, in such a kernel."};
inline constexpr Rule kMatmulOrder{"matmul/order", Weight::kFault, Effect::kWarns,
    "A Matmul's operand or shape that a later SetOrgShape, SetHF32 or SetUserDefInfo discards on a device."};
inline constexpr Rule kMatmulCombination{"matmul/combination", Weight::kFault, Effect::kWarns,
    "Settings or calls of a Matmul that do not work together on a device."};
inline constexpr Rule kTensorLayout{"tensor-layout", Weight::kFault, Effect::kStops,
    "A Te::Copy or Te::Mmad whose tensors have patterns or strides that it does not take."};
inline constexpr Rule kTensorMemory{"tensor-memory", Weight::kFault, Effect::kStops,
    "A tensor of the tensor API in a memory that its Copy, its Mmad or the scalar unit does not reach."};
// clang-format on

}  // namespace rules
}  // namespace emu
}  // namespace opsbuild
