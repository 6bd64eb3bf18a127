// What went wrong in a launch. Findings are folded by rule and line, and printed when the launch ends.
#pragma once

#include <string>

#include "machine/core.h"

namespace opsbuild::emu {

OPSBUILD_EMU_API std::string Format(const char* format, ...) OPSBUILD_EMU_PRINTF(1);
// Adds the running function of the C API to a message that names only what the function is made of.
OPSBUILD_EMU_API std::string InCFunction(const std::string& message);
// True unless OPSBUILD_EMU_CHECK is 0.
OPSBUILD_EMU_API bool Checking();
// OPSBUILD_EMU_CHECK is 1: breaches are errors too.
OPSBUILD_EMU_API bool CheckingStrictly();
// Report, for a finding whose line is not the current one. The caller stops the kernel if the rule says so.
// `core` may be null. `other` is a second line, such as the other side of a race.
OPSBUILD_EMU_API void Record(const Rule& rule, const CoreState* core, const std::string& message,
                             const std::string& fix, Site site, Site other = 0);
// For a finding that comes to light after its core has finished.
struct Culprit {
    std::string kernel;
    std::string core;
    uint64_t order;  // The earliest core's text is kept, whichever thread came first.
};
Culprit CulpritOf(const CoreState* core);
void Record(const Rule& rule, const Culprit& culprit, const std::string& message, const std::string& fix, Site site,
            Site other = 0);
// Counts one more of a finding that is already recorded, so that the caller can skip writing its text.
OPSBUILD_EMU_API bool RecordAgain(const Rule& rule, Site site, Site other = 0);
void PrintFindings();
// So that each is printed again when it next happens. This is for DeviceWork.
void ForgetPrintedFindings();

}  // namespace opsbuild::emu
