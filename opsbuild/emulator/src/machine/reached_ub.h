// On dav-3510 a cube core writes to the UB of its block's vector cores.
#pragma once

#include "machine/core.h"
#include "opsbuild_emu/transfer.h"

namespace opsbuild::emu {

// While this lives, the running cube core's UB is that of one of them.
class OPSBUILD_EMU_API ReachedUb {
public:
    ReachedUb(const char* api, uint32_t subBlock);
    ~ReachedUb();
    ReachedUb(const ReachedUb&) = delete;

    // The same address there.
    Operand Of(const Operand& own) const;
};

// The core whose UB this cube core now reaches, or the core itself.
const Core& OwnerOfUb(const Core& cube);

}  // namespace opsbuild::emu
