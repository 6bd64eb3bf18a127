// The temporary sizes of Sort, and the sizes and tiling of TopK.
#pragma once

#include <algorithm>
#include <cstdio>

#include "opsbuild_emu/sort_plan.h"
#include "tiling/vector/tiling_forms.h"

namespace AscendC {

namespace sizing {

// A score and its index, as the sorting instructions keep them.
constexpr uint32_t kRecordBytes = 8;
// Where TOPK_NSMALL keeps the two patterns that pick its results.
constexpr uint32_t kPatternsBytes = 64;

// Word `word` of a pattern that picks one lane from each of the first `k` records.
inline uint32_t Picking(int32_t k, uint32_t word, uint32_t wordBits, uint32_t lanes, uint32_t lane) {
    uint32_t pattern = 0;
    for (uint32_t bit = lane; bit < wordBits; bit += lanes) {
        if (static_cast<int32_t>((word * wordBits + bit) / lanes) < k) pattern |= 1U << bit;
    }
    return pattern;
}

// Two lists of a row's records, then the indices if the caller gives none. Offsets count elements of the scores' type.
inline void PlanMerging(tiling::TopkTiling& plain, int32_t inner, int32_t rows, int32_t k, uint32_t typeSize,
                        bool givenIndices, bool inRegisters) {
    const int32_t record = kRecordBytes / typeSize;
    plain.innerDataSize = inner * record;
    plain.srcIndexOffset = givenIndices ? 0 : 2 * plain.innerDataSize;
    plain.tmpLocalSize = 2 * plain.innerDataSize + (givenIndices ? 0 : plain.innerDataSize / 2);
    plain.sortRepeat = inner / 32;
    plain.kAlignFourBytes = Up(k, 8);
    plain.kAlignTwoBytes = Up(k, 16);
    plain.maskOffset = rows * Up(k, PerBlock(typeSize));
    plain.maskVreducev2FourBytes = 2 * k;
    plain.maskVreducev2TwoBytes = 4 * k;
    if (inRegisters) return;
    plain.copyUbToUbBlockCount = plain.mrgSortRepeat = inner / 4;
    plain.mrgSortSrc1offset = plain.mrgSortTwoQueueSrc1Offset = record;
    plain.mrgSortSrc2offset = 2 * record;
    plain.mrgSortSrc3offset = 3 * record;
    plain.mrgFourQueueTailPara1 = 2 * inner;
    plain.mrgFourQueueTailPara2 = record / 2;
}

// Every row's records, the negated scores if the smallest are wanted, the patterns, then the indices.
inline void PlanSmall(tiling::TopkTiling& plain, int32_t rows, int32_t k, uint32_t typeSize, bool givenIndices,
                      bool largest, bool inRegisters) {
    plain.innerDataSize = plain.allDataSize * (kRecordBytes / typeSize);
    plain.maskOffset = rows * k;
    const int32_t indices = givenIndices ? 0 : plain.innerDataSize / 2;
    plain.tmpLocalSize = plain.innerDataSize + indices;
    if (inRegisters) return;
    plain.kAlignFourBytes = Up(k, 8);
    plain.topkMrgSrc1MaskSizeOffset = plain.innerDataSize + (largest ? 0 : plain.allDataSize);
    plain.tmpLocalSize = plain.topkMrgSrc1MaskSizeOffset + kPatternsBytes / typeSize + indices;
    plain.topkNSmallSrcIndexOffset = givenIndices ? 0 : plain.tmpLocalSize - indices;
    plain.vreduceIdxMask0 = Picking(k, 0, 32, 2, 1);
    plain.vreduceIdxMask1 = Picking(k, 1, 32, 2, 1);
    if (typeSize == kFloat) {
        plain.vreduceValMask0 = Picking(k, 0, 32, 2, 0);
        plain.vreduceValMask1 = Picking(k, 1, 32, 2, 0);
        return;
    }
    uint32_t word = 0;
    for (uint16_t* pattern : {&plain.vreducehalfValMask0, &plain.vreducehalfValMask1, &plain.vreducehalfValMask2,
                              &plain.vreducehalfValMask3, &plain.vreducehalfValMask4, &plain.vreducehalfValMask5,
                              &plain.vreducehalfValMask6, &plain.vreducehalfValMask7}) {
        *pattern = static_cast<uint16_t>(Picking(k, word++, 16, 4, 0));
    }
}

}  // namespace sizing

inline uint32_t GetSortTmpSize(const platform_ascendc::PlatformAscendC&, uint32_t count, uint32_t typeSize) {
    return count * typeSize * (typeSize == sizing::kFloat ? 2 : 4);
}
inline uint32_t GetConcatTmpSize(const platform_ascendc::PlatformAscendC&, uint32_t, uint32_t) { return 0; }

// Only chips with vector registers have this form of Sort.
inline void GetSortMaxMinTmpSize(const ge::Shape& shape, ge::DataType valueType, ge::DataType indexType, bool reuse,
                                 const SortConfig& config, uint32_t& maxValue, uint32_t& minValue) {
    using namespace sizing;
    if (!InRegisters()) {
        std::fputs("warning: GetSortMaxMinTmpSize is not for this chip. It gives 0 here, and CANN's sets nothing\n",
                   stderr);
        maxValue = minValue = 0;
        return;
    }
    // As on CANN, what Sort does not take leaves both as they were. Tiling code tells a wrong dtype by that.
    const auto isIndex = [](ge::DataType type) {
        return type == ge::DT_INT32 || type == ge::DT_UINT32 || type == ge::DT_INT64 || type == ge::DT_UINT64;
    };
    const auto others = {ge::DT_INT8,  ge::DT_UINT8,   ge::DT_INT16, ge::DT_UINT16,
                         ge::DT_FLOAT, ge::DT_FLOAT16, ge::DT_BF16};
    if (!isIndex(valueType) && std::find(others.begin(), others.end(), valueType) == others.end()) return;
    if (config.hasSrcIndex && !(config.hasDstIndex && isIndex(indexType))) return;
    if (!config.hasSrcIndex && config.hasDstIndex && indexType != ge::DT_UINT32) return;
    if (config.type == SortType::MERGE_SORT) {
        maxValue = minValue = kRecordBytes * Elements(shape);
        return;
    }
    maxValue = minValue = opsbuild::emu::plan::RadixSortBytes(Elements(shape), ge::GetSizeByDataType(valueType),
                                                              config.hasSrcIndex ? ge::GetSizeByDataType(indexType) : 0,
                                                              config.hasDstIndex && !config.hasSrcIndex, reuse);
}

inline bool GetTopKMaxMinTmpSize(const platform_ascendc::PlatformAscendC& platform, int32_t inner, int32_t outter,
                                 bool /* reuse */, bool isInitIndex, TopKMode mode, bool isLargest,
                                 uint32_t /* typeSize */, uint32_t& maxValue, uint32_t& minValue) {
    using namespace sizing;
    const uint32_t indexBytes = isInitIndex ? 0 : sizeof(int32_t), scores = inner * outter;
    const uint32_t picking = platform.HasVectorRegisters() ? 0 : kPatternsBytes + (isLargest ? 0 : scores * kFloat);
    maxValue = minValue = mode == TopKMode::TOPK_NORMAL ? inner * (2 * kRecordBytes + indexBytes)
                                                        : scores * (kRecordBytes + indexBytes) + picking;
    return true;
}
template <typename Tiling>
bool TopKTilingFunc(const platform_ascendc::PlatformAscendC& platform, int32_t inner, int32_t outter, int32_t k,
                    uint32_t typeSize, bool isInitIndex, TopKMode mode, bool isLargest, Tiling& result) {
    if (typeSize == 0) return false;
    const bool inRegisters = platform.HasVectorRegisters();
    tiling::TopkTiling plain;
    plain.allDataSize = inner * outter;
    if (mode == TopKMode::TOPK_NORMAL) {
        sizing::PlanMerging(plain, inner, outter, k, typeSize, isInitIndex, inRegisters);
    } else {
        sizing::PlanSmall(plain, outter, k, typeSize, isInitIndex, isLargest, inRegisters);
    }
    result = plain;
    return true;
}

}  // namespace AscendC
