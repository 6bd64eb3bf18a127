// The loads and stores of an AI CPU kernel that <<<>>> has launched, which runs on the host's thread.
#pragma once

#include <stddef.h>

namespace opsbuild::emu {

// Null unless this thread runs such a kernel.
extern __thread void (*noteAicpuAccess)(const void* address, size_t bytes, bool writes)
    __attribute__((tls_model("initial-exec")));

}  // namespace opsbuild::emu
