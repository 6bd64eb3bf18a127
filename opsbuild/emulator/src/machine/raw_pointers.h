// Accesses that go past the machine: host code, and a kernel's pointers without the checker. Closed pages find them.
#pragma once

#include "machine/core.h"

namespace opsbuild::emu {

// These take a signal for a closed page. True if the access may now be repeated.
bool AdmitKernelAccess(Core& core, const uint8_t* address, Site site);
bool AdmitHostAccess(const uint8_t* address, uintptr_t instruction);

// Closes what earlier work has opened. A debugger stops at every signal, so under one the allocations stay open.
void CloseGuards();

// Ends the process, as a device's host would, if `user` is about to use device memory.
OPSBUILD_EMU_API void RefuseDeviceMemory(const char* user, const void* address, uintptr_t instruction = 0);
bool IsHostMemory(const void* address);
// Whether it derives from a result of AsKernelSeesIt (program.h) for the host's memory.
bool IsHostArgument(const void* address);
constexpr const char* kHostPointerFix = "Pass memory from aclrtMalloc, and fill it with aclrtMemcpy.";

}  // namespace opsbuild::emu
