// Loading vendors' libraries, also into a process that was started without the toolkit's environment.
#pragma once

#include "opsbuild_emu/device.h"

namespace opsbuild::emu {

// dlopen, which also finds the emulator's other libraries. After a failure, dlerror says why.
OPSBUILD_EMU_API void* OpenLibrary(const char* file, int flags);

}  // namespace opsbuild::emu
