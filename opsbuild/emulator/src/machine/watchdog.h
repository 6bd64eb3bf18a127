// Ends an embedded call that runs too long, or that Ctrl-C interrupts. A program is simply killed instead.
#pragma once

#include <stdint.h>

#include <atomic>

namespace opsbuild::emu {

// While one lives, its thread and the cores are watched. A timeout of 0 is never.
class Watched {
public:
    explicit Watched(double timeout);
    ~Watched();
    Watched(const Watched&) = delete;
};

// The time so far was not the operator's own.
void RestartWatch();
void WatchThisCore();

extern std::atomic<bool> isOverdue;
// Stops the running core, unless its launch is not the watched one. Give the registers if a signal came.
void StopOverdueCore(uintptr_t instruction = 0, uintptr_t frame = 0);

}  // namespace opsbuild::emu
