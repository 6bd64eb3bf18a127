// The loops around a copy: dav-3510's loop mode, and whether a nest of loops writes anything twice.
#pragma once

#include <vector>

#include "opsbuild_emu/transfer.h"

namespace opsbuild::emu {

struct Loop {
    int64_t count;
    int64_t stride;
};

// Whether each loop steps past all that those before it write. The innermost body writes `length` neighbours.
OPSBUILD_EMU_API bool AreNested(const std::vector<Loop>& loops, int64_t length);
OPSBUILD_EMU_API bool WriteTwice(std::vector<Loop> loops, int64_t length);

// The loops that the core has set for copies this way. `bursts` of `length` bytes are what each turn writes.
CopyLoops LoopsAround(const char* api, Memory from, Memory to, Loop bursts, int64_t length);

// For the copies that CANN makes of several instructions, each of which a device would loop.
OPSBUILD_EMU_API void RefuseCopyLoops(const Api& api, Memory from, Memory to);

// Calls copy(toOffset, fromOffset) for each turn.
template <typename Copy>
void ForEachTurn(const CopyLoops& loops, const Copy& copy) {
    for (int64_t outer = 0; outer < loops.outer.count; ++outer) {
        for (int64_t inner = 0; inner < loops.inner.count; ++inner) {
            copy(outer * loops.outer.destinationStride + inner * loops.inner.destinationStride,
                 outer * loops.outer.sourceStride + inner * loops.inner.sourceStride);
        }
    }
}

// Reports a loop mode that is left on.
void FinishCopyLoops();

}  // namespace opsbuild::emu
