// printf and PRINTF.
//
// A program's kernels and its host code are compiled together, and both may write a plain `printf`. So one overload
// takes every call, and hands those from the host on to the C library.
#pragma once

#include <cstdio>

#include "opsbuild_emu/debug.h"

namespace __asc_aicore {

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-security"
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
template <typename... Arguments>
int printf(const char* format, Arguments... arguments) {
    using opsbuild::emu::PrintArgument;
    if (opsbuild::emu::runningCore == nullptr)
        return std::fprintf(stdout, format, opsbuild::emu::Promoted(arguments)...);
    if constexpr (OPSBUILD_EMU_DUMPS) {
        const PrintArgument list[] = {PrintArgument::Of(arguments)..., {}};
        opsbuild::emu::PrintText(format, list);
    }
    return 0;
}
#pragma GCC diagnostic pop

template <typename... Arguments>
void PRINTF(const char* format, Arguments... arguments) {
    __asc_aicore::printf(format, arguments...);
}

}  // namespace __asc_aicore

using __asc_aicore::printf;
using __asc_aicore::PRINTF;

namespace AscendC {
using __asc_aicore::printf;
using __asc_aicore::PRINTF;
}  // namespace AscendC

namespace std {
using __asc_aicore::printf;
}

// With a format alone, the C library's printf would be the better match. An argument that is never printed tips the
// balance. Calls that have arguments, and declarations, stay as they are.
#define OPSBUILD_EMU_DROP(...)
#define printf(format, ...) printf(format, __VA_OPT__(__VA_ARGS__ OPSBUILD_EMU_DROP)(::opsbuild::emu::PrintArgument{}))
