// make_float2, make_int4 and the like.
#pragma once

#include "opsbuild_emu/spec/archs.h"

#if OPSBUILD_ARCH_HAS_VECTOR_REGISTERS
#include "opsbuild_emu/builtins.h"

#define OPSBUILD_MAKE_VECTORS(stem, T)                                 \
    inline stem##2 make_##stem##2(T x, T y) { return {x, y}; }         \
    inline stem##3 make_##stem##3(T x, T y, T z) { return {x, y, z}; } \
    inline stem##4 make_##stem##4(T x, T y, T z, T w) { return {x, y, z, w}; }
OPSBUILD_SHORT_VECTORS(OPSBUILD_MAKE_VECTORS)
#undef OPSBUILD_MAKE_VECTORS
#endif
