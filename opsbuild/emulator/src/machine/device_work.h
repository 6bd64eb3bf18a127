// The emulator's own host code stands in for the device: for its copies, its built-in operators and its AI CPU.
#pragma once

#include <string>

#include "opsbuild_emu/device.h"
#include "opsbuild_emu/spec/rule.h"

namespace opsbuild::emu {

// While one lives, its thread has the device to itself and may use global memory. They nest.
class OPSBUILD_EMU_API DeviceWork {
public:
    DeviceWork();
    ~DeviceWork();
    DeviceWork(const DeviceWork&) = delete;
};

bool InDeviceWork();
int DeviceWorkDepth();
// For those that a jump has left behind.
void EndDeviceWorkAbove(int depth);
// Opens the allocation that holds `address`, if any does, until the work ends or launches a kernel. Returns `address`.
// A first touch would open it too, but through a signal, which stops a debugger.
OPSBUILD_EMU_API void* OpenGlobal(const void* address);

// This process uses the device, so a child that it forks from now on cannot.
OPSBUILD_EMU_API void ClaimDevice();
OPSBUILD_EMU_API bool IsForkedChild();
// The same, and if so it reports that `kernel` cannot be launched.
OPSBUILD_EMU_API bool RefusesForkedLaunch(const char* kernel);

// In a child that only tries host code out: it has a copy of the device, on which launches are skipped.
void BeginRehearsal();
bool IsRehearsal();

// Prints a finding at the host's current line, or at `instruction` if a signal came there.
void ReportHostMistake(const Rule& rule, const std::string& message, const char* fix, uintptr_t instruction = 0);

// For the stream to take, as it does an AI Core's fault.
void SetDeviceError(int code);

// Whether a debugger would stop at each signal.
bool IsDebugged();

}  // namespace opsbuild::emu
