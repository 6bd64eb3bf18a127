// The runtime's side of tikicpulib.h: memory that both the host and kernels use, and launches without a stream.
#pragma once

#include "opsbuild_emu/device.h"

namespace opsbuild {
namespace emu {

// It starts as zeros. Both end the process if they fail.
OPSBUILD_EMU_API void* AllocateShared(size_t bytes);
OPSBUILD_EMU_API void FreeShared(void* start);

struct SharedLaunch {
    int abiVersion;
    LaunchRequest request;
    const void* const* pointers;  // One for each argument; null if that is no pointer.
    size_t count;
    const char* names;  // The arguments as they are written, with commas between.
};

OPSBUILD_EMU_API void LaunchShared(const SharedLaunch& launch);

}  // namespace emu
}  // namespace opsbuild
