// Sorting a whole tensor, and TopK with a choice of algorithms.
#pragma once

#include "adv_api/configs.h"
#include "adv_api/sort/topk.h"
#include "opsbuild_emu/supplement.h"

namespace AscendC {

inline constexpr TopKConfig defaultTopKConfig{};

namespace detail {

template <bool reusesSource, const SortConfig& config, typename T>
void SortAll(const LocalTensor<T>& dst, const advanced::Array& dstIndices, const LocalTensor<T>& src,
             const advanced::Array& srcIndices, uint32_t count, const advanced::Scratch& temporary) {
    constexpr bool kMerges = config.type == SortType::MERGE_SORT;
    static_assert(Compiles(kMerges ? apis::kMergeSort : apis::kRadixSort, opsbuild::emu::kKernelArch.id, kDType<T>),
                  "Sort does not take this element type with this algorithm");
    supplement::SortAll(ArrayOf(dst), dstIndices, ArrayOf(src), srcIndices, count,
                        {kMerges, config.isDescend, reusesSource}, temporary);
}

}  // namespace detail

#define OPSBUILD_SORTS(scratch, ...)                                                                                   \
    template <typename T, bool isReuseSource = false, const SortConfig& config = DEFAULT_SORT_CONFIG>                  \
    void Sort(LocalTensor<T>& dst, const LocalTensor<T>& src, __VA_ARGS__ uint32_t count) {                            \
        detail::SortAll<isReuseSource, config>(dst, detail::kNoArray, src, detail::kNoArray, count, scratch);          \
    }                                                                                                                  \
    template <typename T, bool isReuseSource = false, const SortConfig& config = DEFAULT_SORT_CONFIG>                  \
    void Sort(LocalTensor<T>& dst, LocalTensor<uint32_t>& dstIndices, const LocalTensor<T>& src,                       \
              __VA_ARGS__ uint32_t count) {                                                                            \
        detail::SortAll<isReuseSource, config>(dst, detail::ArrayOf(dstIndices), src, detail::kNoArray, count,         \
                                               scratch);                                                               \
    }                                                                                                                  \
    template <typename T, typename U, bool isReuseSource = false, const SortConfig& config = DEFAULT_SORT_CONFIG>      \
    void Sort(const LocalTensor<T>& dst, const LocalTensor<U>& dstIndices, const LocalTensor<T>& src,                  \
              const LocalTensor<U>& srcIndices, __VA_ARGS__ uint32_t count) {                                          \
        static_assert(config.type == SortType::MERGE_SORT ? std::is_same_v<U, uint32_t>                                \
                                                          : std::is_integral_v<U> && sizeof(U) >= 4,                   \
                      "indices are uint32_t, or with RADIX_SORT any integers of 32 or 64 bits");                       \
        detail::SortAll<isReuseSource, config>(dst, detail::ArrayOf(dstIndices), src, detail::ArrayOf(srcIndices),     \
                                               count, scratch);                                                        \
    }                                                                                                                  \
    template <typename T, bool isInitIndex = false, bool isHasfinish = false, bool isReuseSrc = false,                 \
              TopKMode mode = TopKMode::TOPK_NORMAL, const TopKConfig& config = defaultTopKConfig>                     \
    void TopK(const LocalTensor<T>& values, const LocalTensor<int32_t>& indices, const LocalTensor<T>& src,            \
              const LocalTensor<int32_t>& srcIndices, const LocalTensor<bool>& finished, __VA_ARGS__ uint32_t k,       \
              const TopkTiling& tiling, const TopKInfo& info, bool isLargest = true) {                                 \
        const bool largest = config.order == TopKOrder::UNSET ? isLargest : config.order == TopKOrder::LARGEST;        \
        if constexpr (config.algo == TopKAlgo::MERGE_SORT) {                                                           \
            OPSBUILD_REFUSE_TYPES(TopK, T);                                                                            \
            Validate(detail::apis::kTopK,                                                                              \
                     opsbuild::emu::Argument{"config.order against isLargest with MERGE_SORT", largest != isLargest}); \
            detail::TopKByMerging<isInitIndex, isHasfinish, mode>(values, indices, src, srcIndices, finished, k,       \
                                                                  tiling, info, isLargest, scratch);                   \
        } else {                                                                                                       \
            OPSBUILD_REFUSE_TYPES(RadixTopK, T);                                                                       \
            static_assert(!isHasfinish, "RADIX_SELECT takes no finishLocal");                                          \
            detail::supplement::SelectByRadix(detail::ArrayOf(values), detail::ArrayOf(indices), detail::ArrayOf(src), \
                                              detail::ArrayIf(isInitIndex, srcIndices),                                \
                                              {uint32_t(info.outter), uint32_t(info.n), uint32_t(info.inner)},         \
                                              {k, largest, config.sorted, mode == TopKMode::TOPK_NSMALL, isReuseSrc},  \
                                              scratch);                                                                \
        }                                                                                                              \
    }
OPSBUILD_WITH_AND_WITHOUT_TEMPORARY(OPSBUILD_SORTS)
#undef OPSBUILD_SORTS

}  // namespace AscendC
