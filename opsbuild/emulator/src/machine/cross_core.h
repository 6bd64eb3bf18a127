// What the machine's own parts need of synchronisation between cores.
#pragma once

#include <functional>

#include "opsbuild_emu/spec/terms.h"

#include <stdint.h>

namespace opsbuild::emu {

namespace cross_core {

constexpr uint32_t kFlags = 16;
constexpr int64_t kMaxCount = 15;
constexpr uint32_t kMaxCores = 128;
// More sets than can be open at once, so tokens are used again and the checker keeps few.
constexpr uint64_t kTokensOfFlag = 32;

}  // namespace cross_core

// The cores of a launch that makes all of them meet, and that starts on whichever are free.
struct MeetingCores {
    uint32_t cube;
    uint32_t vector;
};
// The largest such launch since the last call, or zeros.
MeetingCores TakeMeetingCores();

// Stops a kernel that waits for blocks which cannot start before it ends.
void RequireAllBlocksAtOnce(const char* api);
// Each core calls it as it ends. The last one reports the flags that are still set.
void FinishCrossCoreFlags();

// Nothing holds a device's setter back. Here it waits, to learn whether the other side could have kept up.
void RequireRoomInFlag(uint32_t id, const std::function<bool()>& fits);

// Mode 4. The last core to end reports the flags that are left set.
void SetPairFlag(Pipe pipe, uint32_t id);
void WaitPairFlag(Pipe pipe, uint32_t id);
void FinishPairFlags();

}  // namespace opsbuild::emu
