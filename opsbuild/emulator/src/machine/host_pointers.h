// Pointers to the host's memory that reach a kernel inside other data. They cannot be told from numbers, so they are
// left as they are, and the kernel is stopped if it uses the memory that one names.
#pragma once

#include <vector>

#include "machine/core.h"

namespace opsbuild::emu {

struct LaunchArguments {
    GlobalBuffer closure;
    std::vector<uintptr_t> pointers;  // Those in the arguments, and then those that a core has loaded last.
    bool isWhole = false;
};

// Those of this thread's next launch.
LaunchArguments& NextArguments();
// A launch starts, with what NoteClosure and NoteArgument (program.h) were given.
void TakeArguments();
// An observed core's scalar unit reads these bytes of the device's memory.
void NoteLoad(const Span& span);
// For an address that is outside the device's memories and the core's stack.
void RefuseHostPointer(const Core& core, const char* api, const void* address, bool writes);

}  // namespace opsbuild::emu
