// What pools need of a TPipe's handling of buffers.
#pragma once

#include "opsbuild_emu/buffers.h"

namespace opsbuild::emu {

// The buffers no longer count towards any limit.
void RetireSlots(BufferSlot* slots, uint32_t count);
// For a buffer whose owner ends.
void ReportLeftOver(const BufferSlot& slot);

}  // namespace opsbuild::emu
