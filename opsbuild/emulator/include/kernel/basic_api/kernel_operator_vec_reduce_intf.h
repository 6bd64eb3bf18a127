// Sums and extremes of pairs, blocks, repeats and whole tensors.
#pragma once

#include "basic_api/kernel_struct_repeat.h"
#include "opsbuild_emu/spec/apis/mixing.h"
#include "opsbuild_emu/vector_mixing.h"

namespace AscendC {

enum class ReduceType { NONE = -1, SUM, MAX, MIN };
enum class ReduceOrder : uint8_t { ORDER_VALUE_INDEX, ORDER_INDEX_VALUE, ORDER_ONLY_VALUE, ORDER_ONLY_INDEX };

namespace detail {

namespace vector = opsbuild::emu::vector;

template <const Api& row, ReduceType type, typename T, typename U>
void ReduceGroups(vector::Group group, const LocalTensor<U>& dst, const LocalTensor<T>& src, const Extent& extent,
                  int32_t dstRepStride, int32_t srcBlkStride, int32_t srcRepStride,
                  ReduceOrder order = ReduceOrder::ORDER_ONLY_VALUE) {
    static_assert(kCompiles<row, PrimT<T>>, "this reduction does not take this element type on this architecture");
    static_assert(kDType<PrimT<U>> == (type == ReduceType::SUM ? vector::SumType(kDType<PrimT<T>>) : kDType<PrimT<T>>),
                  "a reduction gives its source's type, but a sum of 16-bit integers has 32 bits");
    vector::ReduceGroups(row, vector::Reduction(type), group, dst.AsOperand(), Strided(src).tensor,
                         {dstRepStride, srcBlkStride, srcRepStride}, kDType<PrimT<T>>, extent,
                         type == ReduceType::SUM ? vector::Outcome::kValue : vector::Outcome(order));
}

template <typename T>
void ReduceAll(ReduceType type, const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& work,
               const Extent& extent, int32_t srcRepStride, bool withIndex) {
    vector::ReduceAll(vector::Reduction(type), dst.AsOperand(), Strided(src).tensor, srcRepStride,
                      {work.AsOperand(), work.GetLength()}, kDType<PrimT<T>>, extent, withIndex);
}

template <typename T>
T FromBits(uint64_t bits) {
    T value;
    __builtin_memcpy(static_cast<void*>(&value), &bits, sizeof(value));
    return value;
}

}  // namespace detail

template <ReduceType type, typename T, typename U, bool isSetMask = true, typename Mask>
void ReduceRepeat(const LocalTensor<T>& dst, const LocalTensor<U>& src, Mask mask, int32_t repeatTime,
                  int32_t dstRepStride, int32_t srcBlkStride, int32_t srcRepStride,
                  ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX) {
    static_assert(type != ReduceType::NONE, "ReduceRepeat takes SUM, MAX or MIN");
    detail::ReduceGroups<detail::apis::kReduceRepeat, type>(detail::vector::Group::kRepeat, dst, src,
                                                            {mask, uint32_t(repeatTime), isSetMask}, dstRepStride,
                                                            srcBlkStride, srcRepStride, order);
}

template <ReduceType type, typename T, typename U, bool isSetMask = true, typename Mask>
void ReduceDataBlock(const LocalTensor<T>& dst, const LocalTensor<U>& src, Mask mask, int32_t repeatTime,
                     int32_t dstRepStride, int32_t srcBlkStride, int32_t srcRepStride) {
    static_assert(type != ReduceType::NONE, "ReduceDataBlock takes SUM, MAX or MIN");
    detail::ReduceGroups<detail::apis::kReduceDataBlock, type>(detail::vector::Group::kBlock, dst, src,
                                                               {mask, uint32_t(repeatTime), isSetMask}, dstRepStride,
                                                               srcBlkStride, srcRepStride);
}

template <ReduceType type, typename T, typename U, bool isSetMask = true, typename Mask>
void ReducePairElem(const LocalTensor<T>& dst, const LocalTensor<U>& src, Mask mask, int32_t repeatTime,
                    int32_t dstRepStride, int32_t srcBlkStride, int32_t srcRepStride) {
    static_assert(type == ReduceType::SUM, "ReducePairElem takes only SUM");
    detail::ReduceGroups<detail::apis::kReducePairElem, type>(detail::vector::Group::kPair, dst, src,
                                                              {mask, uint32_t(repeatTime), isSetMask}, dstRepStride,
                                                              srcBlkStride, srcRepStride);
}

// The older names. These take the repeats before the mask.
#define OPSBUILD_GROUP_REDUCTION(Name, type, group)                                                              \
    template <typename T, bool isSetMask = true, typename Mask>                                                  \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t repeatTime, Mask mask,               \
              int32_t dstRepStride, int32_t srcBlkStride, int32_t srcRepStride) {                                \
        detail::ReduceGroups<detail::apis::k##Name, ReduceType::type>(detail::vector::Group::group, dst, src,    \
                                                                      {mask, uint32_t(repeatTime), isSetMask},   \
                                                                      dstRepStride, srcBlkStride, srcRepStride); \
    }
OPSBUILD_GROUP_REDUCTION(BlockReduceSum, SUM, kBlock)
OPSBUILD_GROUP_REDUCTION(BlockReduceMax, MAX, kBlock)
OPSBUILD_GROUP_REDUCTION(BlockReduceMin, MIN, kBlock)
OPSBUILD_GROUP_REDUCTION(PairReduceSum, SUM, kPair)
#undef OPSBUILD_GROUP_REDUCTION

template <typename T, bool isSetMask = true>
void RepeatReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t repeatTime, int32_t mask,
                     int32_t /* dstBlkStride */, int32_t srcBlkStride, int32_t dstRepStride, int32_t srcRepStride) {
    detail::ReduceGroups<detail::apis::kRepeatReduceSum, ReduceType::SUM>(detail::vector::Group::kRepeat, dst, src,
                                                                          {mask, uint32_t(repeatTime), isSetMask},
                                                                          dstRepStride, srcBlkStride, srcRepStride);
}

template <typename T, bool isSetMask = true, typename Mask>
void WholeReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, Mask mask, int32_t repeatTime,
                    int32_t dstRepStride, int32_t srcBlkStride, int32_t srcRepStride) {
    detail::ReduceGroups<detail::apis::kWholeReduceSum, ReduceType::SUM>(detail::vector::Group::kRepeat, dst, src,
                                                                         {mask, uint32_t(repeatTime), isSetMask},
                                                                         dstRepStride, srcBlkStride, srcRepStride);
}

#define OPSBUILD_EXTREME(Name, type)                                                                           \
    template <typename T, bool isSetMask = true, typename Mask>                                                \
    void Whole##Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, Mask mask, int32_t repeatTime,      \
                     int32_t dstRepStride, int32_t srcBlkStride, int32_t srcRepStride,                         \
                     ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX) {                                     \
        detail::ReduceGroups<detail::apis::kWhole##Name, ReduceType::type>(                                    \
            detail::vector::Group::kRepeat, dst, src, {mask, uint32_t(repeatTime), isSetMask}, dstRepStride,   \
            srcBlkStride, srcRepStride, order);                                                                \
    }                                                                                                          \
    template <typename T>                                                                                      \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& work, int32_t count, \
              bool calIndex = false) {                                                                         \
        OPSBUILD_REFUSE_TYPES(Name, PrimT<T>);                                                                 \
        detail::ReduceAll(ReduceType::type, dst, src, work, count, DEFAULT_REPEAT_STRIDE, calIndex);           \
    }                                                                                                          \
    template <typename T, typename Mask>                                                                       \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& work, Mask mask,     \
              int32_t repeatTime, int32_t srcRepStride, bool calIndex = false) {                               \
        OPSBUILD_REFUSE_BY_MASK(Name, PrimT<T>);                                                               \
        detail::ReduceAll(ReduceType::type, dst, src, work, {mask, uint32_t(repeatTime), true}, srcRepStride,  \
                          calIndex);                                                                           \
    }
OPSBUILD_EXTREME(ReduceMax, MAX)
OPSBUILD_EXTREME(ReduceMin, MIN)
#undef OPSBUILD_EXTREME

template <typename T, bool isSetMask = true>
void ReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& work, int32_t count) {
    OPSBUILD_REFUSE_TYPES(ReduceSum, PrimT<T>);
    detail::ReduceAll(ReduceType::SUM, dst, src, work, {count, isSetMask}, DEFAULT_REPEAT_STRIDE, false);
}

template <typename T, typename Mask>
void ReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& work, Mask mask,
               int32_t repeatTime, int32_t srcRepStride) {
    OPSBUILD_REFUSE_BY_MASK(ReduceSum, PrimT<T>);
    detail::ReduceAll(ReduceType::SUM, dst, src, work, {mask, uint32_t(repeatTime), true}, srcRepStride, false);
}

template <typename T>
T GetReduceRepeatSumSpr() {
    return detail::FromBits<T>(detail::vector::ReadSumRegister(detail::kDType<T>));
}

// The register's bits, whatever their type.
inline int64_t GetReduceRepeatSumSpr() { return detail::vector::ReadSumRegister(opsbuild::emu::DType::kOther); }
inline int64_t GetAccVal() { return GetReduceRepeatSumSpr(); }

template <typename T>
T GetAccVal() {
    return GetReduceRepeatSumSpr<T>();
}

template <typename T>
void GetReduceRepeatMaxMinSpr(T& value, T& index) {
    const detail::vector::Extreme extreme = detail::vector::ReadExtremeRegister(detail::kDType<T>);
    value = detail::FromBits<T>(extreme.value);
    index = detail::FromBits<T>(extreme.index);
}

template <typename T>
void GetReduceMaxMinCount(T& value, T& index) {
    GetReduceRepeatMaxMinSpr(value, index);
}

}  // namespace AscendC
