// What the driver (ub_arrays.py) makes of an array in one of the cube's memories, such as `__cbuf__ T a[N];`.
#pragma once

#include "opsbuild_emu/machine.h"

namespace opsbuild::emu {

// As StaticUbArray. They follow each other from address 0, in the order in which the core meets them.
OPSBUILD_EMU_API void* StaticCubeArray(Memory memory, const void* key, size_t bytes, size_t alignment);
// The array that holds this address, or null.
OPSBUILD_EMU_API BufferSlot* CubeArrayAt(Memory memory, uint32_t address);
// For an instruction's pointer, which may be a plain offset: faults if it is the address of another memory.
OPSBUILD_EMU_API void RequireArrayIn(Memory memory, uint64_t address);

}  // namespace opsbuild::emu
