// The temporary sizes and tilings of padding, broadcasting, masked selection and Arange.
#pragma once

#include "tiling/vector/tiling_forms.h"

namespace AscendC {
namespace sizing {

// Pad spreads elements over a block each, 16 at a time, in both halves of its buffer.
constexpr uint32_t kSpread = 16, kSpreadBytes = 2 * kSpread * kBlockBytes;

template <typename Plain>
Plain SpreadOf(const ge::Shape& shape, uint32_t workSize, uint32_t typeSize) {
    Plain plain;
    plain.srcHeight = Dim(shape, 0);
    plain.srcWidth = Dim(shape, 1);
    plain.tmpBuffer1BlockNum = workSize / kSpreadBytes;
    plain.tmpBuffer1RowNum = plain.widthTiling = kSpread * plain.tmpBuffer1BlockNum;
    plain.tmpBuffer2Offset = plain.widthTiling * PerBlock(typeSize);
    return plain;
}

inline uint32_t SelectBytes(const ge::Shape& first, const ge::Shape& second, const ge::Shape& mask,
                            uint32_t maskTypeSize, bool reusesMask, uint32_t piece) {
    const ge::Shape& tensor = first.GetDimNum() == 0 || Elements(first) == 1 ? second : first;
    const bool packsMask = !reusesMask && LastDim(mask) != LastDim(tensor) && LastDim(mask) > 1;
    return std::max(4 * kRepeatBytes, kHalf * Up(std::min(Elements(tensor), piece), 32) + 2 * kRepeatBytes) +
           (packsMask ? Up(Elements(tensor) * maskTypeSize, kBlockBytes) : 0);
}

}  // namespace sizing

inline void GetPadMaxMinTmpSize(const ge::Shape& shape, uint32_t /* typeSize */, uint32_t& maxValue,
                                uint32_t& minValue) {
    minValue = sizing::kSpreadBytes;
    maxValue = sizing::Units(sizing::Elements(shape), sizing::kSpread) * minValue;
}
template <typename Tiling>
void PadTilingFunc(const ge::Shape& shape, const ge::Shape& original, uint32_t workSize, uint32_t typeSize,
                   Tiling& result) {
    using namespace sizing;
    if (typeSize == 0) return;
    auto plain = SpreadOf<tiling::PadTiling>(shape, workSize, typeSize);
    plain.srcOriWidth = Dim(original, 1);
    plain.blocksPerRow = plain.srcWidth / PerBlock(typeSize);
    plain.widthWithoutLastBlock = plain.srcWidth - PerBlock(typeSize);
    plain.heightTiling = 255;
    plain.heightFractal = plain.srcHeight / plain.heightTiling;
    plain.heightFractalTail = plain.srcHeight % plain.heightTiling;
    plain.mainLoopOffset = plain.heightTiling * plain.srcWidth;
    plain.tailBlockOffset = plain.heightFractal * plain.mainLoopOffset + plain.widthWithoutLastBlock;
    if (const uint32_t piece = plain.brcbTiling = plain.widthTiling) {
        plain.widthFractal = plain.srcWidth / piece;
        plain.widthFractalTail = plain.srcWidth % piece;
        plain.widthFractalTailAlingned = Up(plain.widthFractalTail, PerBlock(typeSize));
        plain.brcbFractal = Elements(shape) / piece;
        plain.brcbFractalTail = Elements(shape) % piece;
        plain.maxRepeatTimes = 254;
        plain.brcbTilingRepeatTimes = piece / 8 / plain.maxRepeatTimes;
        plain.brcbTilingRepeatTimesTail = piece / 8 % plain.maxRepeatTimes;
        plain.brcbFractalTailRepeatTimes = plain.brcbFractalTail / 8 / plain.maxRepeatTimes;
        plain.brcbFractalTailRepeatTimesTail = plain.brcbFractalTail / 8 % plain.maxRepeatTimes;
    }
    result = plain;
}

inline void GetUnPadMaxMinTmpSize(const platform_ascendc::PlatformAscendC&, const ge::Shape&, uint32_t /* typeSize */,
                                  uint32_t& maxValue, uint32_t& minValue) {
    maxValue = minValue = 0;
}
template <typename Tiling>
void UnPadTilingFunc(const ge::Shape& shape, uint32_t workSize, uint32_t typeSize, Tiling& result) {
    if (typeSize == 0) return;
    auto plain = sizing::SpreadOf<tiling::UnPadTiling>(shape, workSize, typeSize);
    if (plain.widthTiling != 0) {
        plain.widthFractal = sizing::Units(plain.srcWidth, plain.widthTiling);
        plain.widthFractalTail = plain.srcWidth - (plain.widthFractal - 1) * plain.widthTiling;
    }
    result = plain;
}

inline void GetBroadCastMaxMinTmpSize(const platform_ascendc::PlatformAscendC& platform, const ge::Shape& from,
                                      const ge::Shape& to, uint32_t typeSize, bool /* reuse */, uint32_t& maxValue,
                                      uint32_t& minValue) {
    using namespace sizing;
    if (typeSize == 0 || Elements(from) == 0) return;
    // Bytes are widened to half, both source and result.
    const uint32_t widened = typeSize == 1 ? kHalf * (Up(Elements(from), 16) + Up(Elements(to), 16)) : 0;
    if (Elements(from) == Elements(to) || Elements(from) == 1) {
        maxValue = minValue = typeSize == 1 ? widened + kBlockBytes : 0;
    } else if (platform.HasVectorRegisters()) {
        maxValue = minValue = 0;
    } else if (Dim(from, 1) != 1) {
        maxValue = minValue = widened + kBlockBytes;
    } else {
        // Each row's element fills a block. A row that is not whole blocks is then built padded.
        const uint32_t width = std::max(typeSize, kHalf), rows = Dim(to, 0), rowBytes = Dim(to, 1) * width;
        const uint32_t padded = rowBytes % kBlockBytes == 0 ? 0 : Up(rowBytes, kBlockBytes);
        maxValue = widened + Up(rows, 8) * kBlockBytes + rows * padded;
        minValue = widened + PerBlock(width) * (kBlockBytes + padded);
    }
}

inline uint32_t GetDropOutMinTmpSize(const ge::Shape&, uint32_t /* typeSize */, bool /* reuse */) {
    return 2 * sizing::kRepeatBytes;
}
inline uint32_t GetDropOutMaxTmpSize(const ge::Shape& shape, uint32_t typeSize, bool reuse) {
    return std::max(GetDropOutMinTmpSize(shape, typeSize, reuse), 2 * sizing::kFloat * sizing::Elements(shape));
}
inline void GetDropOutMaxMinTmpSize(const ge::Shape& shape, uint32_t typeSize, bool reuse, uint32_t& maxValue,
                                    uint32_t& minValue) {
    maxValue = GetDropOutMaxTmpSize(shape, typeSize, reuse);
    minValue = GetDropOutMinTmpSize(shape, typeSize, reuse);
}

#define OPSBUILD_SELECT(Name)                                                                                \
    inline uint32_t Get##Name##MinTmpSize(const ge::Shape& first, const ge::Shape& second, uint32_t,         \
                                          const ge::Shape& mask, uint32_t maskTypeSize, bool isReuseMask) {  \
        return sizing::SelectBytes(first, second, mask, maskTypeSize, isReuseMask, 4096);                    \
    }                                                                                                        \
    inline uint32_t Get##Name##MaxTmpSize(const ge::Shape& first, const ge::Shape& second, uint32_t,         \
                                          const ge::Shape& mask, uint32_t maskTypeSize, bool isReuseMask) {  \
        return sizing::SelectBytes(first, second, mask, maskTypeSize, isReuseMask, UINT32_MAX);              \
    }                                                                                                        \
    inline void Get##Name##MaxMinTmpSize(const ge::Shape& first, const ge::Shape& second, uint32_t typeSize, \
                                         const ge::Shape& mask, uint32_t maskTypeSize, bool isReuseMask,     \
                                         uint32_t& maxValue, uint32_t& minValue) {                           \
        maxValue = Get##Name##MaxTmpSize(first, second, typeSize, mask, maskTypeSize, isReuseMask);          \
        minValue = Get##Name##MinTmpSize(first, second, typeSize, mask, maskTypeSize, isReuseMask);          \
    }
OPSBUILD_SELECT(Select)
OPSBUILD_SELECT(SelectWithBytesMask)
#undef OPSBUILD_SELECT

inline void GetArangeMaxMinTmpSize(uint32_t& maxValue, uint32_t& minValue) { maxValue = minValue = 0; }
inline void GetArithProgressionMaxMinTmpSize(uint32_t& maxValue, uint32_t& minValue) { maxValue = minValue = 0; }

}  // namespace AscendC
