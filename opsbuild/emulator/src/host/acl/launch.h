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

// Reports what is wrong with a launch's settings, and returns the runtime's status.
int RefuseLaunch(const char* kernel, uint32_t blocks, void* stream);

enum class Processor { kAiCore, kAicpu };
// A stream's launches must all be for one.
void NoteProcessor(void* stream, Processor processor, const char* kernel);

}  // namespace opsbuild::emu
