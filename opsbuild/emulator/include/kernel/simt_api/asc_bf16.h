// SIMT's functions of bfloat16_t and bfloat16x2_t.
#pragma once

#include "opsbuild_emu/spec/archs.h"

#if OPSBUILD_ARCH_HAS_VECTOR_REGISTERS
#include "simt_api/asc_fp16.h"

#define ASCRT_ZERO_BF16 __ushort_as_bfloat16(0x0)
#define ASCRT_NEG_ZERO_BF16 __ushort_as_bfloat16(0x8000)
#define ASCRT_MIN_DENORM_BF16 __ushort_as_bfloat16(0x1)
#define ASCRT_ONE_BF16 __ushort_as_bfloat16(0x3f80)
#define ASCRT_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7f7f)
#define ASCRT_INF_BF16 __ushort_as_bfloat16(0x7f80)
#define ASCRT_NAN_BF16 __ushort_as_bfloat16(0x7fff)

OPSBUILD_HALF_LIBRARY(bfloat16, bfloat16_t, bfloat16x2_t)
OPSBUILD_CONVERSIONS(__half2bfloat16, bfloat16_t, half)
OPSBUILD_NARROWINGS(__bfloat162half, half, bfloat16_t, Converted)
inline bfloat16x2_t __float2bfloat162_rn(float x) { return __floats2bfloat162_rn(x, x); }
inline bfloat16x2_t __bfloat162bfloat162(bfloat16_t x) { return {x, x}; }
#endif
