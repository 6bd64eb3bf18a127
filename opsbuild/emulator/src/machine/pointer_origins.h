// Which buffer in UB a pointer came from. An address does not say, so this goes by the buffers whose GetPhyAddr the
// core has called, by when it did, and by how each line of the kernel moves through them.
#pragma once

#include "machine/core.h"
#include "opsbuild_emu/buffers.h"

namespace opsbuild::emu {

// A TPipe or a pool has made this buffer, or will no longer keep these.
void NoteBuffer(const BufferSlot& slot);
void ForgetBuffers(const BufferSlot* slots, uint32_t count);

// The rest is for an observed core.
void StartOrigins();
void FinishOrigins();
// Memory is set aside, perhaps for a tensor that has no TPipe.
void NotePlacement(Memory memory, uint32_t address, uint32_t bytes);
// The core issues anything but a scalar instruction.
void NoteOtherWork();
// For a load or a store in UB.
void CheckOrigin(const Span& span, bool writes);

}  // namespace opsbuild::emu
