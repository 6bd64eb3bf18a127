// The PipeBarrier<PIPE_V> calls inside CANN's high-level APIs. A kernel that has auto-sync off may rely on them.
#pragma once

#include "opsbuild_emu/machine.h"

namespace opsbuild::emu::advanced {

struct Barriers {
    bool first;    // Before the call's first instruction.
    bool between;  // Among its instructions, which separates the work before the call from the work after it.
    bool last;     // After its last instruction.
};

// Those that the API has on all its usual paths.
OPSBUILD_EMU_API Barriers BarriersOf(const Api& api);

// Announces them around the instruction that stands for the call.
class OPSBUILD_EMU_API BarrierScope {
public:
    explicit BarrierScope(Barriers barriers);
    ~BarrierScope();
    BarrierScope(const BarrierScope&) = delete;

private:
    const Barriers barriers_;
};

}  // namespace opsbuild::emu::advanced
