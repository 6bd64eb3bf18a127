// The library calls behind dav-3510's mutexes, which order the pipes of a core.
#pragma once

#include "opsbuild_emu/machine.h"

namespace opsbuild::emu {

// Without `waits`, the pipe goes on, and only the next to lock waits for it. The two calls must agree on that.
OPSBUILD_EMU_API void LockMutex(Pipe pipe, uint32_t id, bool waits = true);
OPSBUILD_EMU_API void UnlockMutex(Pipe pipe, uint32_t id, bool waits = true);

// The IDs are shared with the queues' buffers.
OPSBUILD_EMU_API uint8_t TakeMutexId();
OPSBUILD_EMU_API void ReturnMutexId(uint32_t id);

}  // namespace opsbuild::emu
