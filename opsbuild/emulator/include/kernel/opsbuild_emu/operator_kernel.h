// What the kernel of a registered operator has without including anything: its tiling data and its tiling key.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernel_tiling/kernel_tiling.h"
#include "opsbuild_emu/core_use.h"
#include "opsbuild_emu/kernel_object.h"
#include "opsbuild_emu/tiling_data.h"
#include "opsbuild_emu/tiling_key_list.h"
#include "version/asc_devkit_version.h"

// The host's graph/types.h has enumerators of the same names. A kernel that includes it gets the macros later.
#ifndef OPSBUILD_LATE_TYPE_IDS
#include "opsbuild_emu/type_ids.h"
#endif

#undef TILING_KEY_IS
#undef KERNEL_TASK_TYPE
#undef KERNEL_TASK_TYPE_DEFAULT

#ifdef OPSBUILD_EMU_SCAN

// The build looks for these names in the preprocessed text.
#define TILING_KEY_IS(key) (opsbuild_scan_key == (key))
#define KERNEL_TASK_TYPE(key, value) opsbuild_scan_task_type(key, value)
#define KERNEL_TASK_TYPE_DEFAULT(value) opsbuild_scan_task_type(default, value)
#define REGISTER_TILING_DEFAULT(...) opsbuild_scan_tiling(__VA_ARGS__)
#define REGISTER_NONE_TILING opsbuild_scan_tiling()

#else

#define TILING_KEY_IS(key) (TILING_KEY_VAR == (key))
#define KERNEL_TASK_TYPE(key, value)
#define KERNEL_TASK_TYPE_DEFAULT(value)
#define REGISTER_TILING_DEFAULT(...)
#define REGISTER_NONE_TILING

#endif

// A kernel that needs its key as a constant is compiled for each key, with TILING_KEY_VAR defined.
#ifndef TILING_KEY_VAR
#define TILING_KEY_VAR g_tilingKey
#endif

// It only tells the device's runtime how much tiling data a key has.
#define REGISTER_TILING_FOR_TILINGKEY(...)

static uint64_t g_tilingKey;

namespace opsbuild::emu {

struct KeyedKernel {
    uint64_t key;
    KernelFunction function;
    CoreRatio ratio;  // {0, 0} if the kernel does not say.
};

template <size_t count>
static bool FindKernel(const KeyedKernel (&kernels)[count], uint64_t key, KernelEntry* entry) {
    for (const KeyedKernel& kernel : kernels) {
        if (kernel.key != key) continue;
        g_tilingKey = key;
        const bool declared = kernel.ratio.cube + kernel.ratio.vector != 0;
        *entry = {kernel.function, declared ? kernel.ratio : InferredCoreRatio(), declared,
                  (coreUse & kUsesVector) != 0};
        return true;
    }
    return false;
}

}  // namespace opsbuild::emu

// One REGIST_MATMUL_OBJ gives every key both kinds of core, unless the kernel declares its type.
#define OPSBUILD_KERNEL_IS_MIXED                                      \
    static const unsigned opsbuildMixed = ::opsbuild::emu::coreUse |= \
        ::opsbuild::emu::kUsesCube | ::opsbuild::emu::kUsesVector;

#define OPSBUILD_KERNEL_ENTRY(name, ...)                                                            \
    static void name(uint8_t* const* opsbuildArguments) {                                           \
        ::opsbuild::emu::BeginKernel();                                                             \
        if (::opsbuild::emu::kKernelArch.ssbufferBytes != 0) ::opsbuild::emu::NoteOperatorKernel(); \
        __VA_ARGS__;                                                                                \
    }

#define OPSBUILD_KERNEL_OBJECT(...)                                                            \
    static const ::opsbuild::emu::KeyedKernel opsbuildKernels[] = {__VA_ARGS__};               \
    extern "C" OPSBUILD_EMU_API const ::opsbuild::emu::KernelObject opsbuild_kernel_object = { \
        ::opsbuild::emu::kAbiVersion, __NPU_ARCH__, OPSBUILD_AUTO_SYNC,                        \
        [](uint64_t key, ::opsbuild::emu::KernelEntry* entry) {                                \
            return ::opsbuild::emu::FindKernel(opsbuildKernels, key, entry);                   \
        }};
