// Turns a crash in kernel code, or host code's use of the device's memory, into a finding at the user's line.
#pragma once

#include <signal.h>
#include <stdint.h>

#include <utility>

namespace opsbuild::emu {

void CatchHostCrashes();
void CatchCrashesOnThisThread();
// Python's faulthandler gives the main thread a stack for signals, too small to report a finding on.
void WidenSignalStack();
// The instruction and the frame pointer at which a signal came, from its handler's last argument.
std::pair<uintptr_t, uintptr_t> PlaceOf(const void* context);

// Kernels that are right get SIGSEGV too, so a handler that the program has installed since stands aside for a launch.
class OwnSegvHandler {
public:
    OwnSegvHandler();
    ~OwnSegvHandler();
    OwnSegvHandler(const OwnSegvHandler&) = delete;

private:
    struct sigaction displaced_;
};

// The same for every kind of crash, abort() too, on this thread and on the cores. One lives at a time.
class OwnCrashHandlers {
public:
    OwnCrashHandlers();
    ~OwnCrashHandlers();
    OwnCrashHandlers(const OwnCrashHandlers&) = delete;

private:
    static constexpr int kCaught[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP};
    struct sigaction displaced_[sizeof(kCaught) / sizeof(int)];
    stack_t displacedStack_;
};

}  // namespace opsbuild::emu
