// Which core this is, its workspace and its mode registers.
#pragma once

#include "basic_api/kernel_type.h"
#include "opsbuild_emu/spec/rules/arguments.h"
#include "opsbuild_emu/spec/rules/program.h"
#include "opsbuild_emu/transfer.h"

inline GM_ADDR GetSysWorkSpacePtr() { return opsbuild::emu::ThisCore().registers.systemWorkspace; }
inline void SetSysWorkSpacePtr(GM_ADDR workspace) { opsbuild::emu::ThisCore().registers.systemWorkspace = workspace; }

namespace AscendC {

using ::GetSysWorkSpacePtr;
using ::SetSysWorkSpacePtr;

inline int64_t GetBlockNum() { return get_block_num(); }
inline int64_t GetSubBlockIdx() { return get_subblockid(); }
inline int64_t GetSubBlockNum() { return get_subblockdim(); }
inline int64_t GetTaskRatio() { return get_subblockdim(); }
inline int64_t GetTaskRation() { return GetTaskRatio(); }
inline int64_t GetBlockIdx() { return get_block_idx() * GetTaskRatio() + GetSubBlockIdx(); }

constexpr int16_t GetDataBlockSizeInBytes() { return ONE_BLK_SIZE; }
constexpr uint32_t GetUBSizeInBytes() { return opsbuild::emu::kKernelArch.tellsUbSize ? TOTAL_UB_SIZE : 0; }
[[noreturn]] inline void Trap() {
    opsbuild::emu::Report(opsbuild::emu::rules::kTrap, "Find out why the kernel reached this line.",
                          "the kernel stopped itself with Trap");
    __builtin_unreachable();
}

inline void SetSysWorkspaceForce(GM_ADDR workspace) { SetSysWorkSpacePtr(workspace); }
inline void SetSysWorkspace(GM_ADDR workspace) {
    if (GetSysWorkSpacePtr() == nullptr) SetSysWorkSpacePtr(workspace);
}
// An operator's kernel is given the user's part already, so the system's pointer decides where it is known.
inline GM_ADDR GetUserWorkspace(GM_ADDR workspace) {
#ifdef OPSBUILD_EMU_CPU_DEBUG
    return workspace;  // ICPU_RUN_KF brings a system workspace of its own.
#else
    GM_ADDR system = GetSysWorkSpacePtr() != nullptr ? GetSysWorkSpacePtr() : workspace;
    return reinterpret_cast<GM_ADDR>(reinterpret_cast<uintptr_t>(system) + RESERVED_WORKSPACE);
#endif
}

inline void SetMaskCount() { set_mask_count(); }
inline void SetMaskNorm() { set_mask_norm(); }
inline void ResetMask() { set_vector_mask(FULL_MASK, FULL_MASK); }

template <typename T, MaskMode mode = MaskMode::NORMAL>
void SetVectorMask(uint64_t high, uint64_t low) {
    set_vector_mask(high, low);
}

template <typename T, MaskMode mode = MaskMode::NORMAL>
void SetVectorMask(int32_t count) {
    constexpr int32_t kLanes = 8 * opsbuild::emu::kRepeatBytes / opsbuild::emu::kBits<T>;
    if (mode == MaskMode::NORMAL && (count < 0 || count > kLanes)) {
        opsbuild::emu::Report(opsbuild::emu::rules::kMaskRange, "For a count of elements, name MaskMode::COUNTER.",
                              "SetVectorMask is given %d, and a repeat holds %d of these elements", count, kLanes);
    }
    const auto lowest = [](int32_t lanes) {
        return lanes <= 0 ? 0 : lanes >= 64 ? FULL_MASK : (uint64_t{1} << lanes) - 1;
    };
    mode == MaskMode::COUNTER ? set_vector_mask(0, count) : set_vector_mask(lowest(count - 64), lowest(count));
}

inline void SetDeqScale(half scale) {
    opsbuild::emu::ThisCore().registers.deqScale = scale.bits;
    opsbuild::emu::ThisCore().registers.deqForm = opsbuild::emu::DeqForm::kHalf;
}

inline void InitSocState() {
    set_atomic_none();
    SetMaskNorm();
    ResetMask();
    opsbuild::emu::ThisCore().registers.control = opsbuild::emu::kInitialControl;
#if OPSBUILD_ARCH_HAS_VECTOR_REGISTERS
    opsbuild::emu::SetCopyLoops(true, {});
    opsbuild::emu::SetCopyLoops(false, {});
    opsbuild::emu::Registers& registers = opsbuild::emu::ThisCore().registers;
    if (registers.deqForm <= opsbuild::emu::DeqForm::kHalf) {
        registers.deqForm = opsbuild::emu::DeqForm::kHalf;
        registers.deqScale = half(1).bits;
    }
#endif
}

}  // namespace AscendC
