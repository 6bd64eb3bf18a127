// Instructions that do two or three operations on each lane.
#pragma once

#include "basic_api/kernel_struct_repeat.h"
#include "opsbuild_emu/spec/apis/elementwise.h"
#include "opsbuild_emu/spec/apis/mixing.h"
#include "opsbuild_emu/vector_mixing.h"

namespace AscendC {
namespace detail {
namespace vector = opsbuild::emu::vector;
}

// `Source` is T where the sources have the destination's type, and U where they may have another.
#define OPSBUILD_COMPOUND(Name, compound, Source, ...)                                                                \
    template <__VA_ARGS__, typename Count>                                                                            \
    void Name(const LocalTensor<T>& dst, const LocalTensor<Source>& src0, const LocalTensor<Source>& src1,            \
              Count count) {                                                                                          \
        OPSBUILD_REFUSE_PAIR(Name, PrimT<Source>, PrimT<T>);                                                          \
        detail::vector::RunCompound(detail::apis::k##Name, detail::vector::Compound::compound,                        \
                                    detail::Dense(dst, src0, src1).at, detail::kDType<PrimT<T>>,                      \
                                    detail::kDType<PrimT<Source>>, int32_t(count));                                   \
    }                                                                                                                 \
    template <__VA_ARGS__, bool isSetMask = true, typename Mask>                                                      \
    void Name(const LocalTensor<T>& dst, const LocalTensor<Source>& src0, const LocalTensor<Source>& src1, Mask mask, \
              uint8_t repeatTime, const BinaryRepeatParams& params) {                                                 \
        OPSBUILD_REFUSE_BY_MASK(Name, PrimT<Source>);                                                                 \
        OPSBUILD_REFUSE_PAIR(Name, PrimT<Source>, PrimT<T>);                                                          \
        detail::vector::RunCompound(detail::apis::k##Name, detail::vector::Compound::compound,                        \
                                    detail::Repeated(dst, src0, src1, params).at, detail::kDType<PrimT<T>>,           \
                                    detail::kDType<PrimT<Source>>, {mask, repeatTime, isSetMask});                    \
    }
OPSBUILD_COMPOUND(AddRelu, kAddRelu, T, typename T)
OPSBUILD_COMPOUND(SubRelu, kSubRelu, T, typename T)
OPSBUILD_COMPOUND(FusedMulAdd, kFusedMulAdd, T, typename T)
OPSBUILD_COMPOUND(MulAddRelu, kMulAddRelu, T, typename T)
OPSBUILD_COMPOUND(FusedMulAddRelu, kMulAddRelu, T, typename T)
OPSBUILD_COMPOUND(MulAddDst, kMulAddDst, U, typename T, typename U)
OPSBUILD_COMPOUND(MulCast, kMulCast, U, typename T, typename U)
OPSBUILD_COMPOUND(AddReluCast, kAddReluCast, U, typename T, typename U)
OPSBUILD_COMPOUND(SubReluCast, kSubReluCast, U, typename T, typename U)
OPSBUILD_COMPOUND(AddDeqRelu, kAddDeqRelu, U, typename T, typename U)
#undef OPSBUILD_COMPOUND

template <bool isSetMask, typename Mask>
void AddDeqRelu(const LocalTensor<half>& dst, const LocalTensor<int32_t>& src0, const LocalTensor<int32_t>& src1,
                Mask mask, uint8_t repeatTime, const BinaryRepeatParams& params) {
    AddDeqRelu<half, int32_t, isSetMask>(dst, src0, src1, mask, repeatTime, params);
}

#define OPSBUILD_CAST_DEQUANT(Name)                                                                                 \
    template <typename T, typename U, bool isVecDeq = true, bool halfBlock = true>                                  \
    void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, uint32_t count) {                               \
        OPSBUILD_REFUSE_PAIR(CastDequant, PrimT<U>, PrimT<T>);                                                      \
        detail::vector::CastDequant(detail::Dense(dst, src).at, detail::kDType<PrimT<T>>, detail::kDType<PrimT<U>>, \
                                    count, isVecDeq, halfBlock);                                                    \
    }                                                                                                               \
    template <typename T, typename U, bool isSetMask = true, bool isVecDeq = true, bool halfBlock = true,           \
              typename Mask>                                                                                        \
    void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, Mask mask, uint8_t repeatTime,                  \
              const UnaryRepeatParams& params) {                                                                    \
        OPSBUILD_REFUSE_PAIR(CastDequant, PrimT<U>, PrimT<T>);                                                      \
        detail::vector::CastDequant(detail::Repeated(dst, src, params).at, detail::kDType<PrimT<T>>,                \
                                    detail::kDType<PrimT<U>>, {mask, repeatTime, isSetMask}, isVecDeq, halfBlock);  \
    }
OPSBUILD_CAST_DEQUANT(CastDequant)
OPSBUILD_CAST_DEQUANT(CastDeq)
#undef OPSBUILD_CAST_DEQUANT

constexpr uint8_t VDEQ_TENSOR_SIZE = 16;

struct VdeqInfo {
    VdeqInfo() {}
    VdeqInfo(const float* scales, const int16_t* offsets, const bool* signModes) {
        __builtin_memcpy(vdeqScale, scales, sizeof(vdeqScale));
        __builtin_memcpy(vdeqOffset, offsets, sizeof(vdeqOffset));
        __builtin_memcpy(vdeqSignMode, signModes, sizeof(vdeqSignMode));
    }

    float vdeqScale[VDEQ_TENSOR_SIZE] = {};
    int16_t vdeqOffset[VDEQ_TENSOR_SIZE] = {};
    bool vdeqSignMode[VDEQ_TENSOR_SIZE] = {};
};

namespace detail {

inline uint64_t PackDeqScale(float scale, int16_t offset, bool isSigned) {
    return opsbuild::emu::ScalarBits(scale) | uint64_t(offset & 0x1ff) << 37 | uint64_t{isSigned} << 46;
}

}  // namespace detail

inline void SetDeqScale(float scale, int16_t offset, bool signMode) {
    opsbuild::emu::ThisCore().registers.deqScale = detail::PackDeqScale(scale, offset, signMode);
    opsbuild::emu::ThisCore().registers.deqForm = opsbuild::emu::DeqForm::kFloat;
}

// The register then holds the table's address, in blocks.
template <typename T>
void SetDeqScale(const LocalTensor<T>& vdeq, const VdeqInfo& info) {
    opsbuild::emu::Validate(detail::apis::kSetDeqScale, detail::kDType<PrimT<T>>, opsbuild::emu::Dst(vdeq.AsOperand()));
    for (uint32_t lane = 0; lane < VDEQ_TENSOR_SIZE; ++lane) {
        vdeq.SetValue(lane, detail::PackDeqScale(info.vdeqScale[lane], info.vdeqOffset[lane], info.vdeqSignMode[lane]));
    }
    opsbuild::emu::ThisCore().registers.deqScale = static_cast<uint32_t>(vdeq.GetPhyAddr()) / ONE_BLK_SIZE;
    opsbuild::emu::ThisCore().registers.deqForm = opsbuild::emu::DeqForm::kTable;
}

template <typename T, typename Mask>
void BilinearInterpolation(const LocalTensor<T>& dst, const LocalTensor<T>& src0,
                           const LocalTensor<uint32_t>& src0Offset, const LocalTensor<T>& src1, Mask mask,
                           uint8_t hRepeat, bool repeatMode, uint16_t dstBlkStride, uint16_t vROffset, uint8_t vRepeat,
                           const LocalTensor<uint8_t>& work) {
    OPSBUILD_REFUSE_TYPES(BilinearInterpolation, PrimT<T>);
    detail::vector::Interpolate(detail::Strided(dst, dstBlkStride), src0.AsOperand(), src0Offset.AsOperand(),
                                src1.AsOperand(), {work.AsOperand(), work.GetLength()}, detail::kDType<PrimT<T>>, mask,
                                {hRepeat, repeatMode, vROffset, vRepeat, src0.GetSize(), src1.GetSize()});
}

}  // namespace AscendC
