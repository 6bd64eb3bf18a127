// What an AI CPU kernel that <<<>>> launches may call, beside the C and C++ libraries.
#pragma once

#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "opsbuild_emu/aicpu_launch.h"

#undef assert
#define assert(condition) ((condition) ? void() : ::opsbuild::emu::FailAicpuAssert(#condition, __FILE__, __LINE__))

namespace AscendC {

static inline void printf(const char* format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stdout, format, arguments);
    va_end(arguments);
    fflush(stdout);
}

// Nothing else runs while the kernel does.
static inline void DataStoreBarrier() { __atomic_thread_fence(__ATOMIC_RELEASE); }

}  // namespace AscendC
