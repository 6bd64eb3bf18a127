// The errors that a framework has yet to raise (opsbuild_emu/framework.h).
#pragma once

#include <string>

namespace opsbuild::emu {

void KeepFault(const std::string& journalLine);
// So that each is printed again when it next happens. This is for DeviceWork.
void ForgetPrintedErrors();

}  // namespace opsbuild::emu
