// Modes and registers that a core keeps from one kernel to the next.
#pragma once

#include "machine/core.h"
#include "opsbuild_emu/sync.h"

namespace opsbuild::emu {

void StartModes();
// Reports those that are left on.
void FinishModes();

void ReportUnsetMode(Core& core, KeptMode mode, const char* api);
// For an instruction that obeys the mode.
inline void RequireModeSet(Core& core, KeptMode mode, const char* api) {
    if (core.observed && !Contains(core.modesSet, mode)) ReportUnsetMode(core, mode, api);
}
// For an instruction that takes its mask from the register.
void RequireMaskSet(const char* api);

}  // namespace opsbuild::emu
