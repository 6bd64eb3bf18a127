// The temporary sizes of the APIs that only a vector unit with registers has.
#pragma once

#include "opsbuild_emu/sort_plan.h"
#include "tiling/vector/quantization_sizes.h"

namespace AscendC {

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

inline bool GetTopKMaxMinTmpSize(int32_t inner, int32_t outter, int32_t k, bool isReuseSource, bool isInitIndex,
                                 TopKMode mode, bool isLargest, ge::DataType type, const TopKConfig& config,
                                 uint32_t& maxValue, uint32_t& minValue) {
    const auto isOneOf = [type](std::initializer_list<ge::DataType> types) {
        return std::find(types.begin(), types.end(), type) != types.end();
    };
    const bool isUnsigned = isOneOf({ge::DT_UINT8, ge::DT_UINT16, ge::DT_UINT32, ge::DT_UINT64});
    const bool isSigned =
        isOneOf({ge::DT_INT8, ge::DT_INT16, ge::DT_INT32, ge::DT_INT64, ge::DT_FLOAT16, ge::DT_BF16, ge::DT_FLOAT});
    if (!sizing::InRegisters() || inner % 32 != 0 || k < 1 || k > inner || !(isUnsigned || isSigned)) return false;
    const int32_t rowsOfIndices = isInitIndex ? 0 : mode == TopKMode::TOPK_NORMAL ? 1 : outter;
    maxValue = minValue = opsbuild::emu::plan::RadixSelectBytes(
                              {uint32_t(inner), uint32_t(k), uint32_t(ge::GetSizeByDataType(type)),
                               uint32_t(rowsOfIndices), !isReuseSource && (isSigned || !isLargest), config.sorted})
                              .asked;
    return true;
}

}  // namespace AscendC
