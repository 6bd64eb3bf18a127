// The event IDs that queues hold. A queue's buffer holds one from EnQue to DeQue, and from FreeTensor to its next
// AllocTensor. They come from the same eight as the kernel's own.
#pragma once

#include "opsbuild_emu/buffers.h"

namespace opsbuild::emu {

HeldEvent HoldEventId(const char* api, Pipe from, Pipe to);
// Does nothing if none is held.
void DropEventId(HeldEvent& held);

// An observed core gives the pipe an instruction.
void CountInstruction(Pipe pipe);

// A TPipe on a cube core sets three flags of M_MTE1 for Matmul, and waits for them when it ends. In between, a kernel
// may wait for them first and set them again.
void PresetMatmulEvents();
void AwaitMatmulEvents();

}  // namespace opsbuild::emu
