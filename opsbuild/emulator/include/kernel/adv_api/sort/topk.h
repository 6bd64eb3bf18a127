// The largest or smallest elements of each row.
#pragma once

#include "adv_api/array.h"
#include "kernel_tiling/kernel_tiling.h"

namespace AscendC {

struct TopKInfo {
    int32_t outter = 1;
    int32_t inner;
    int32_t n;
};

namespace detail {

// Each mode's tiling holds k in its own way.
inline advanced::Ranking RankingOf(uint32_t k, bool largest, bool small, const TopkTiling& tiling) {
    const uint32_t picked = __builtin_popcount(tiling.vreduceIdxMask0) + __builtin_popcount(tiling.vreduceIdxMask1);
    return {k,
            largest,
            small,
            small ? picked : static_cast<uint32_t>(tiling.maskVreducev2FourBytes / 2),
            small ? static_cast<uint32_t>(tiling.allDataSize) : 32 * tiling.sortRepeat,
            static_cast<uint32_t>(tiling.tmpLocalSize)};
}

template <bool hasIndices, bool hasFinished, TopKMode mode, typename T>
void TopKByMerging(const LocalTensor<T>& values, const LocalTensor<int32_t>& indices, const LocalTensor<T>& src,
                   const LocalTensor<int32_t>& srcIndices, const LocalTensor<bool>& finished, uint32_t k,
                   const TopkTiling& tiling, const TopKInfo& info, bool largest, const advanced::Scratch& temporary) {
    using opsbuild::emu::DType;
    using opsbuild::emu::Operand;
    advanced::TopK(ArrayOf(values), {indices.AsOperand(), DType::kInt32, 0}, ArrayOf(src),
                   {hasIndices ? srcIndices.AsOperand() : Operand{}, DType::kInt32, 0},
                   {hasFinished ? finished.AsOperand() : Operand{}, DType::kUint8, 0},
                   {uint32_t(info.outter), uint32_t(info.n), uint32_t(info.inner)},
                   RankingOf(k, largest, mode == TopKMode::TOPK_NSMALL, tiling), temporary);
}

}  // namespace detail

// A vector unit with registers has it in supplement/sort.h.
#if !OPSBUILD_ARCH_HAS_VECTOR_REGISTERS
#define OPSBUILD_TOP_K(scratch, ...)                                                                                 \
    template <typename T, bool isInitIndex = false, bool isHasfinish = false, bool isReuseSrc = false,               \
              TopKMode mode = TopKMode::TOPK_NORMAL>                                                                 \
    void TopK(const LocalTensor<T>& values, const LocalTensor<int32_t>& indices, const LocalTensor<T>& src,          \
              const LocalTensor<int32_t>& srcIndices, const LocalTensor<bool>& finished, __VA_ARGS__ uint32_t k,     \
              const TopkTiling& tiling, const TopKInfo& info, bool isLargest = true) {                               \
        detail::TopKByMerging<isInitIndex, isHasfinish, mode>(values, indices, src, srcIndices, finished, k, tiling, \
                                                              info, isLargest, scratch);                             \
    }
OPSBUILD_WITH_AND_WITHOUT_TEMPORARY(OPSBUILD_TOP_K)
#undef OPSBUILD_TOP_K
#endif

}  // namespace AscendC
