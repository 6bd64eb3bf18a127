#pragma once

#include <functional>
#include <memory>

#include "opsbuild_emu/program.h"

namespace opsbuild::emu {

// Makes the context of a kernel's body from the closure that holds its arguments, or from a copy of that.
using ContextMaker = std::function<std::shared_ptr<void>(void* closure)>;

// LaunchProgramKernel, for a body that takes more than the closure.
OPSBUILD_EMU_API int LaunchWithContext(uint32_t blocks, void* stream, KernelBody body, KernelBody cubeBody,
                                       void* closure, const ContextMaker& makeContext);

}  // namespace opsbuild::emu
