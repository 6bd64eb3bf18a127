// Starting threads, and what they print.
#pragma once

#include "opsbuild_emu/spec/archs.h"

#if OPSBUILD_ARCH_HAS_VECTOR_REGISTERS
#include "opsbuild_emu/simt/library.h"
#include "utils/debug/asc_assert.h"
#include "utils/debug/asc_printf.h"
#include "utils/debug/asc_time.h"

#ifndef __NPU_COMPILER_INTERNAL_PURE_SIMT__
// With any other first argument, the function is one of register vectors.
template <auto function, typename... Arguments>
void asc_vf_call(dim3 threads, Arguments&&... arguments) {
    cce::async_invoke<function>(threads, arguments...);
}
#endif
#endif
