// SIMT's math. The functions of floats are in opsbuild_emu/simt/library.h, as the C library has their names too.
#pragma once

#include "opsbuild_emu/spec/archs.h"

#if OPSBUILD_ARCH_HAS_VECTOR_REGISTERS
#include "opsbuild_emu/min_max.h"
#include "opsbuild_emu/simt/library.h"
#include "simt_api/math_constants.h"

inline unsigned int umax(unsigned int x, unsigned int y) { return x < y ? y : x; }
inline unsigned int umin(unsigned int x, unsigned int y) { return x < y ? x : y; }
inline long long llmax(long long x, long long y) { return x < y ? y : x; }
inline long long llmin(long long x, long long y) { return x < y ? x : y; }
inline unsigned long long ullmax(unsigned long long x, unsigned long long y) { return x < y ? y : x; }
inline unsigned long long ullmin(unsigned long long x, unsigned long long y) { return x < y ? x : y; }
#endif
