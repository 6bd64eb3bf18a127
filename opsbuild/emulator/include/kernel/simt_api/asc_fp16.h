// SIMT's functions of half and half2.
#pragma once

#include "opsbuild_emu/spec/archs.h"

#if OPSBUILD_ARCH_HAS_VECTOR_REGISTERS
#include "opsbuild_emu/simt/float16.h"
#include "simt_api/asc_simt.h"

#define ASCRT_ZERO_FP16 __ushort_as_half(0x0)
#define ASCRT_NEG_ZERO_FP16 __ushort_as_half(0x8000)
#define ASCRT_MIN_DENORM_FP16 __ushort_as_half(0x1)
#define ASCRT_ONE_FP16 __ushort_as_half(0x3c00)
#define ASCRT_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define ASCRT_INF_FP16 __ushort_as_half(0x7c00)
#define ASCRT_NAN_FP16 __ushort_as_half(0x7fff)

OPSBUILD_HALF_LIBRARY(half, half, half2)
OPSBUILD_WARP_REDUCTIONS(half)
OPSBUILD_NARROWING(__float2half_ro, half, float, Converted, kOdd)
OPSBUILD_NARROWING(__float22half2_ro, half, float2, ConvertedPair, kOdd)
OPSBUILD_EACH_ROUNDING(__int2half, _sat, half, int, Converted, true)
OPSBUILD_EACH_ROUNDING(__uint2half, _sat, half, unsigned int, Converted, true)
#endif
