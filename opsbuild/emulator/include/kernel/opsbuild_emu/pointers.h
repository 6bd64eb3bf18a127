// The checker sees every load and store of a kernel, also those in these headers.
#pragma once

#include "opsbuild_emu/machine.h"

// For a function that makes an access outside the Instruction that announces it.
#define OPSBUILD_EMU_ANNOUNCED __attribute__((no_sanitize_address))

namespace opsbuild::emu {

// The kernel takes a pointer to a local tensor, which should stay in its buffer. Returns the address.
OPSBUILD_EMU_API uint64_t ExposeLocal(const Operand& tensor);
// For an instruction that is given a pointer: the buffer in UB that it came from, or null if that is not known.
OPSBUILD_EMU_API BufferSlot* BufferBehind(const volatile void* pointer);
// Reads of the global tensor at this address are to go past the L2 cache.
OPSBUILD_EMU_API void BypassL2(const void* address);

}  // namespace opsbuild::emu
