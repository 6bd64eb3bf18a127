// Choosing elements by a mask that has rows of its own length.
#pragma once

#include "adv_api/array.h"
#include "basic_api/kernel_operator_block_sync_intf.h"
#include "basic_api/kernel_operator_common_intf.h"
#include "basic_api/kernel_operator_vec_cmpsel_intf.h"
#include "basic_api/kernel_operator_vec_elementwise_intf.h"

namespace AscendC {

inline constexpr uint32_t DROPOUT_MODE_BYTE_MISALIGN = 1, DROPOUT_MODE_BYTE_ALIGN = 2;
inline constexpr uint32_t DROPOUT_MODE_BIT_ALIGN = 3, DROPOUT_MODE_BIT_MISALIGN = 4;

namespace detail {

struct MaskedShape {
    uint32_t firstAxis = 0;
    uint32_t srcLastAxis = 0;
    uint32_t maskLastAxis = 0;

    advanced::Rows AsRows() const { return {firstAxis, srcLastAxis, maskLastAxis}; }
};

// Without vector registers, an element that a bit drops becomes the scalar in the compare register. A call by bits
// clears that first, unless isInitBitMode says that the kernel has.
template <typename T>
void Drop(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& mask,
          const MaskedShape& shape, advanced::Dropping dropping, const advanced::Scratch& temporary) {
    dropping.byBits =
        dropping.mode == 0 ? shape.maskLastAxis < shape.srcLastAxis : dropping.mode >= DROPOUT_MODE_BIT_ALIGN;
    if (dropping.byBits && !kInRegisters) {
        if (!dropping.hasZeros) vector::SetCompareScalar(0);
        dropping.dropped = vector::CompareScalarBits();
    }
    advanced::DropOut(ArrayOf(dst), ArrayOf(src), ArrayOf(mask), shape.AsRows(), dropping, temporary);
}

template <typename T, typename U>
void SelectByBytes(const LocalTensor<T>& dst, const LocalTensor<T>& src, const advanced::Selection& selection,
                   const LocalTensor<U>& mask, const MaskedShape& shape, const Temporary& temporary) {
    if (!kInRegisters) vector::SetCompareScalar(selection.scalar);
    advanced::SelectByBytes(ArrayOf(dst), ArrayOf(src), selection, ArrayOf(mask), shape.AsRows(), ScratchOf(temporary));
}

}  // namespace detail

struct DropOutShapeInfo : detail::MaskedShape {};
struct SelectWithBytesMaskShapeInfo : detail::MaskedShape {};

#if !OPSBUILD_ARCH_HAS_VECTOR_REGISTERS
template <typename T>
void DropOutBitModeInit(const LocalTensor<T>& temporary) {
    const LocalTensor<int16_t> zeros = temporary.template ReinterpretCast<int16_t>();
    Duplicate<int16_t>(zeros, 0, ONE_REPEAT_HALF_SIZE);
    PipeBarrier<PIPE_V>();
    SetCmpMask(zeros);
    PipeBarrier<PIPE_V>();
}

template <typename T = int16_t>
void DropOutBitModeInit() {
    LocalTensor<T> spare;
    PopStackBuffer<T, TPosition::LCM>(spare);
    DropOutBitModeInit(spare);
}
#endif

#define OPSBUILD_DROP_OUT(scratch, ...)                                                                  \
    template <typename T, bool isInitBitMode = false, uint32_t dropOutMode = 0>                          \
    void DropOut(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& mask, \
                 __VA_ARGS__ float keepProb, const DropOutShapeInfo& info) {                             \
        detail::Drop(dst, src, mask, info, {keepProb, dropOutMode, isInitBitMode, false, 0}, scratch);   \
    }
OPSBUILD_WITH_AND_WITHOUT_TEMPORARY(OPSBUILD_DROP_OUT)
#undef OPSBUILD_DROP_OUT

#define OPSBUILD_SELECT_BY_BYTES(Name)                                                                                \
    template <typename T, typename U, bool isReuseMask = true>                                                        \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& ifZero, const T otherwise, const LocalTensor<U>& mask, \
              const detail::Temporary& temporary, const SelectWithBytesMaskShapeInfo& info) {                         \
        detail::SelectByBytes(dst, ifZero, {opsbuild::emu::ScalarBits(otherwise), false, isReuseMask}, mask, info,    \
                              temporary);                                                                             \
    }                                                                                                                 \
    template <typename T, typename U, bool isReuseMask = true>                                                        \
    void Name(const LocalTensor<T>& dst, const T ifZero, const LocalTensor<T>& otherwise, const LocalTensor<U>& mask, \
              const detail::Temporary& temporary, const SelectWithBytesMaskShapeInfo& info) {                         \
        detail::SelectByBytes(dst, otherwise, {opsbuild::emu::ScalarBits(ifZero), true, isReuseMask}, mask, info,     \
                              temporary);                                                                             \
    }
OPSBUILD_SELECT_BY_BYTES(Select)
OPSBUILD_SELECT_BY_BYTES(SelectWithBytesMask)
#undef OPSBUILD_SELECT_BY_BYTES

}  // namespace AscendC
