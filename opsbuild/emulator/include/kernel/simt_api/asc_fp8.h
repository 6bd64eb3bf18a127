// SIMT's conversions of pairs of 8-bit floats.
#pragma once

#include "opsbuild_emu/spec/archs.h"

#if OPSBUILD_ARCH_HAS_VECTOR_REGISTERS
#include "simt_api/asc_bf16.h"

enum __asc_fp8_interpretation_t { __ASC_E4M3, __ASC_E5M2 };
enum __asc_saturation_t { __ASC_NOSAT, __ASC_SATFINITE };
using __asc_fp8x2_storage_t = unsigned short;

OPSBUILD_NARROWING(__float22hif82_rna, hifloat8_t, float2, ConvertedPair, kNearestAway)
OPSBUILD_NARROWING(__float22hif82_rh, hifloat8_t, float2, ConvertedPair, kHybrid)
OPSBUILD_NARROWING(__half22hif82_rna, hifloat8_t, half2, ConvertedPair, kNearestAway)
OPSBUILD_NARROWING(__half22hif82_rh, hifloat8_t, half2, ConvertedPair, kHybrid)
OPSBUILD_CONVERSION(__hif822float2, float, hifloat8x2_t, ConvertedPair, kDefault, false)
OPSBUILD_CONVERSION(__hif822half2, half, hifloat8x2_t, ConvertedPair, kDefault, false)
OPSBUILD_CONVERSION(__e4m3x22float2, float, float8_e4m3x2_t, ConvertedPair, kDefault, false)
OPSBUILD_CONVERSION(__e5m2x22float2, float, float8_e5m2x2_t, ConvertedPair, kDefault, false)

#ifndef __NPU_COMPILER_INTERNAL_PURE_SIMT__
inline __asc_fp8x2_storage_t __asc_cvt_float2_to_fp8x2(float2 x, __asc_saturation_t saturation,
                                                       __asc_fp8_interpretation_t format) {
    using namespace opsbuild::emu;
    const bool saturates = saturation == __ASC_SATFINITE;
    return format == __ASC_E4M3 ? ScalarBits(simt::ConvertedPair<float8_e4m3_t>(x, Rounding::kNearestEven, saturates))
                                : ScalarBits(simt::ConvertedPair<float8_e5m2_t>(x, Rounding::kNearestEven, saturates));
}
#endif
#endif
