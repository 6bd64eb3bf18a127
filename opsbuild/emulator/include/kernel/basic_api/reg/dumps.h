// asc_dump of a register.
#pragma once

#include "basic_api/reg/types.h"
#include "opsbuild_emu/debug.h"

template <typename T, typename U>
OPSBUILD_REG_INLINE void asc_dump_reg(U& input, uint32_t desc, uint32_t dumpSize) {
    using namespace opsbuild::emu;
    if constexpr (OPSBUILD_EMU_DUMPS) reg::DumpRegister(kDType<T>, OPSBUILD_REG_FIRST(input), desc, dumpSize);
}

template <typename T, typename U, int = U::REG_NUM>
OPSBUILD_REG_INLINE void asc_dump(U& input, uint32_t desc, uint32_t dumpSize) {
    asc_dump_reg<T>(input, desc, dumpSize);
}
