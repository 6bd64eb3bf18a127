// How each architecture's memories are laid out. That changes speed and never values, so only the profile reads it.
#pragma once

#include "opsbuild_emu/spec/terms.h"

// Designated initialisers are an extension before C++20.
#pragma GCC system_header

namespace opsbuild {
namespace emu {

// Neighbouring 32-byte blocks of UB lie in neighbouring bank groups. In one turn, a group takes one write.
struct MemoryLayout {
    uint32_t bankGroups;
    uint32_t banksPerGroup;
    uint32_t blocksPerBankRun;  // After so many blocks, addresses go on to the next bank of each group.
    uint32_t readsPerGroup;     // In one turn, each from another bank.
    // An instruction uses all its operands in the same turn. Otherwise each has a load or a store of its own.
    bool operandsShareTurns;
    uint32_t fastCopyAlignment;  // Of the global address, or 0 if none is documented.
};

constexpr MemoryLayout kMemoryLayouts[kArchCount] = {
    {
        .bankGroups = 16,
        .banksPerGroup = 3,
        .blocksPerBankRun = (64 << 10) / 32,
        .readsPerGroup = 1,
        .operandsShareTurns = true,
        .fastCopyAlignment = 512,
    },
    {
        .bankGroups = 8,
        .banksPerGroup = 2,
        .blocksPerBankRun = 8,
        .readsPerGroup = 2,
        .operandsShareTurns = false,
        .fastCopyAlignment = 0,
    },
};

}  // namespace emu
}  // namespace opsbuild
