// A graph keeps the addresses that it was captured with. So while there is one, those of freed memory stay closed, and
// no new allocation can hide that a replay uses them.
#pragma once

#include "opsbuild_emu/device.h"

namespace opsbuild::emu {

constexpr char kReplayFreedFix[] = "Keep all that a graph uses until the graph is destroyed.";

void KeepFreedAddresses(bool keeps);
// munmap, for the device's memory and pinned memory.
void Unmap(const GlobalBuffer& mapping);
bool IsKeptAddress(const void* address);

}  // namespace opsbuild::emu
