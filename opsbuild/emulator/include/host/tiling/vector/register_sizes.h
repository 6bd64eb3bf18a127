// The temporary sizes of the APIs that only a vector unit with registers has.
#pragma once

#include <cstdio>

#include "tiling/vector/quantization_sizes.h"

namespace AscendC {

enum class SinAlgo { POLYNOMIAL_APPROXIMATION, RADIAN_REDUCTION };
enum class CosAlgo { POLYNOMIAL_APPROXIMATION, RADIAN_REDUCTION };
struct SinConfig {
    SinAlgo algo = SinAlgo::POLYNOMIAL_APPROXIMATION;
};
struct CosConfig {
    CosAlgo algo = CosAlgo::POLYNOMIAL_APPROXIMATION;
};

namespace sizing {

// Taking whole turns off an angle exactly needs two floats for each element, and a table.
inline uint32_t AngleBytes(const ge::Shape& shape) { return 2 * kFloat * Up(Elements(shape), 32) + kBlockBytes; }
inline void AngleFactors(bool exact, uint32_t typeSize, uint32_t& copies, uint32_t& extraBytes) {
    copies = !exact ? 0 : typeSize == kFloat ? 2 : 4;
    extraBytes = exact && typeSize == kFloat ? kBlockBytes : 0;
}

}  // namespace sizing

#define OPSBUILD_NEEDS_NONE(Name)                                                                                    \
    inline void Get##Name##MaxMinTmpSize(const platform_ascendc::PlatformAscendC&, const ge::Shape&, uint32_t, bool, \
                                         uint32_t& maxValue, uint32_t& minValue) {                                   \
        maxValue = minValue = 0;                                                                                     \
    }                                                                                                                \
    inline void Get##Name##TmpBufferFactorSize(const platform_ascendc::PlatformAscendC&, uint32_t,                   \
                                               uint32_t& maxLiveNodeCount, uint32_t& extraBuf) {                     \
        maxLiveNodeCount = extraBuf = 0;                                                                             \
    }
OPSBUILD_NEEDS_NONE(BitwiseAnd)
OPSBUILD_NEEDS_NONE(BitwiseNot)
OPSBUILD_NEEDS_NONE(BitwiseOr)
OPSBUILD_NEEDS_NONE(BitwiseXor)
OPSBUILD_NEEDS_NONE(Fma)
OPSBUILD_NEEDS_NONE(IsInf)
OPSBUILD_NEEDS_NONE(IsNan)
OPSBUILD_NEEDS_NONE(LogicalAnd)
OPSBUILD_NEEDS_NONE(LogicalAnds)
OPSBUILD_NEEDS_NONE(LogicalNot)
OPSBUILD_NEEDS_NONE(LogicalOr)
OPSBUILD_NEEDS_NONE(LogicalOrs)
OPSBUILD_NEEDS_NONE(LogicalXor)
OPSBUILD_NEEDS_NONE(Rint)
OPSBUILD_NEEDS_NONE(Where)
#undef OPSBUILD_NEEDS_NONE

inline void GetHypotMaxMinTmpSize(const ge::Shape&, uint32_t, bool, uint32_t& maxValue, uint32_t& minValue) {
    maxValue = minValue = 0;
}
inline void GetHypotTmpBufferFactorSize(uint32_t, uint32_t& maxLiveNodeCount, uint32_t& extraBuf) {
    maxLiveNodeCount = extraBuf = 0;
}

#define OPSBUILD_OF_ANGLES(Name)                                                                                 \
    inline void Get##Name##MaxMinTmpSize(const Name##Config& config, const ge::Shape& shape, uint32_t, bool,     \
                                         uint32_t& maxValue, uint32_t& minValue) {                               \
        maxValue = minValue = config.algo == Name##Algo::RADIAN_REDUCTION ? sizing::AngleBytes(shape) : 0;       \
    }                                                                                                            \
    inline void Get##Name##TmpBufferFactorSize(const Name##Config& config, uint32_t typeSize,                    \
                                               uint32_t& maxLiveNodeCount, uint32_t& extraBuf) {                 \
        sizing::AngleFactors(config.algo == Name##Algo::RADIAN_REDUCTION, typeSize, maxLiveNodeCount, extraBuf); \
    }
OPSBUILD_OF_ANGLES(Sin)
OPSBUILD_OF_ANGLES(Cos)
#undef OPSBUILD_OF_ANGLES

inline void GetSinCosMaxMinTmpSize(const platform_ascendc::PlatformAscendC&, const ge::Shape& shape, uint32_t, bool,
                                   uint32_t& maxValue, uint32_t& minValue) {
    maxValue = minValue = sizing::AngleBytes(shape);
}
inline void GetSinCosTmpBufferFactorSize(const platform_ascendc::PlatformAscendC&, uint32_t typeSize,
                                         uint32_t& maxLiveNodeCount, uint32_t& extraBuf) {
    sizing::AngleFactors(true, typeSize, maxLiveNodeCount, extraBuf);
}

inline void GetQuantizeMaxMinTmpSize(const ge::Shape& shape, uint32_t typeSize, uint32_t& maxValue,
                                     uint32_t& minValue) {
    GetAscendQuantMaxMinTmpSize(shape, typeSize, maxValue, minValue);
}
inline void GetQuantizeTmpBufferFactorSize(uint32_t& maxLiveNodeCount, uint32_t& extraBuf) {
    GetAscendQuantTmpBufferFactorSize(maxLiveNodeCount, extraBuf);
}
inline void GetDequantizeMaxMinTmpSize(const ge::Shape& shape, uint32_t typeSize, uint32_t& maxValue,
                                       uint32_t& minValue) {
    GetAscendDequantMaxMinTmpSize(shape, typeSize, maxValue, minValue);
}
inline void GetDequantizeTmpBufferFactorSize(const ge::Shape& shape, uint32_t& maxLiveNodeCount, uint32_t& extraBuf) {
    GetAscendDequantTmpBufferFactorSize(shape, maxLiveNodeCount, extraBuf);
}
inline void GetAntiQuantizeMaxMinTmpSize(const ge::Shape&, const ge::Shape&, bool, ge::DataType, ge::DataType,
                                         uint32_t& maxValue, uint32_t& minValue) {
    maxValue = minValue = 0;
}
inline void GetAntiQuantizeTmpBufferFactorSize(const ge::Shape&, const ge::Shape&, ge::DataType, ge::DataType,
                                               uint32_t& maxLiveNodeCount, uint32_t& extraBuf) {
    maxLiveNodeCount = extraBuf = 0;
}

// Tiling code for several chips names this one, so it links. The call that it sizes is not modelled.
inline bool GetTopKMaxMinTmpSize(int32_t, int32_t, int32_t, bool, bool, TopKMode, bool, ge::DataType, const TopKConfig&,
                                 uint32_t&, uint32_t&) {
    std::fputs("error: opsbuild-unsupported: GetTopKMaxMinTmpSize with a TopKConfig\n", stderr);
    return false;
}

}  // namespace AscendC
