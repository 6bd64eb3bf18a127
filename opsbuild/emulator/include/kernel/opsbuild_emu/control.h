// The control register, as the units that obey it see it.
#pragma once

#include "opsbuild_emu/machine.h"

namespace opsbuild::emu {

// Bits of dav-3510's, named for what they mean when set. The atomic mode, bit 48 and the mask's mode are in Registers.
enum class ControlBit : uint8_t {
    kFp8AsHif8 = 45,  // Mmad reads two matrices of fp8_e4m3fn_t as hifloat8_t.
    kFp8KeepsNan = 50,
    kIntegersSaturate = 53,
    kCastsWrap = 59,
    kGlobalSaturation = 60,  // Otherwise each Cast says whether it saturates.
};

inline bool IsSet(ControlBit bit) { return (ThisCore().registers.control >> static_cast<int>(bit) & 1) != 0; }

OPSBUILD_EMU_API uint64_t ReadControl();
// A change to a bit that is not modelled stops the kernel in the name of `api`.
OPSBUILD_EMU_API void WriteControl(const char* api, uint64_t bits);

// What a vector Cast on this core does with values out of range, if the instruction itself asks for `saturates`.
OPSBUILD_EMU_API Overflow CastOverflow(DType to, DType from, bool saturates);

}  // namespace opsbuild::emu
