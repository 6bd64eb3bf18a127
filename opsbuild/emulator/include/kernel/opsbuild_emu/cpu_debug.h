// What every file has when it is built for CANN's CPU debugger (tikicpulib), where the host's compiler takes the
// kernel as it is, and the host says how it runs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstring>

#include "opsbuild_emu/device.h"
#include "opsbuild_emu/spec/archs.h"
#include "opsbuild_emu/tiling_key_list.h"

enum class KernelMode { MIX_MODE, AIC_MODE, AIV_MODE, MIX_AIC_1_1 };

OPSBUILD_EMU_API inline uint64_t g_tilingKey = 0;
OPSBUILD_EMU_API inline KernelMode g_kernelMode = KernelMode::MIX_MODE;

#ifndef TILING_KEY_VAR
#define TILING_KEY_VAR g_tilingKey
#endif
#define TILING_KEY_IS(key) (TILING_KEY_VAR == (key))

// These speak to the device's build. Here SetKernelMode chooses the cores.
#define KERNEL_TASK_TYPE(key, value)
#define KERNEL_TASK_TYPE_DEFAULT(value)
#define REGISTER_TILING_DEFAULT(...)
#define REGISTER_TILING_FOR_TILINGKEY(...)
#define REGISTER_NONE_TILING

namespace opsbuild::emu {

// Before the program's own static objects, which may ask about the chip.
__attribute__((constructor(101))) static void PreferDebuggedChip() { PreferChip(kKernelArch.name); }

}  // namespace opsbuild::emu
