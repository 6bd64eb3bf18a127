// Launches in a file that is built with --enable-simt, where a __global__ function is the body of one thread.
#pragma once

#include "opsbuild_emu/builtins.h"
#include "opsbuild_emu/program.h"
#include "opsbuild_emu/simt/builtins.h"

#if defined(__NPU_ARCH__) && !OPSBUILD_ARCH_HAS_VECTOR_REGISTERS
#error "--enable-simt needs --npu-arch=dav-3510."
#endif

namespace opsbuild::emu::simt {

struct Grid {
    dim3 blocks;
    dim3 threads;
    uint64_t dynamicBytes;
    void* stream;
};

// Returns the runtime's status.
OPSBUILD_EMU_API int LaunchGrid(const Grid& grid, ThreadBody body, void* context);

}  // namespace opsbuild::emu::simt
