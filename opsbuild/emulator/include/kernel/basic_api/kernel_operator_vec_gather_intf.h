// Moving elements within UB: by offsets, by bits and by blocks.
#pragma once

#include "basic_api/kernel_struct_repeat.h"
#include "opsbuild_emu/spec/apis/mixing.h"
#include "opsbuild_emu/vector_mixing.h"

namespace AscendC {
namespace detail {

namespace vector = opsbuild::emu::vector;

// Only the destination's strides have an effect.
template <typename Stride>
struct DestinationStrides {
    DestinationStrides() {}
    DestinationStrides(Stride block, Stride repeat) : dstRepStride(repeat), dstBlkStride(block) {}

    uint32_t blockNumber = DEFAULT_BLK_NUM;
    uint16_t dstRepStride = DEFAULT_REPEAT_STRIDE;
    Stride dstBlkStride = DEFAULT_BLK_STRIDE;
    uint8_t src0BlkStride = DEFAULT_BLK_STRIDE;
    uint8_t src1BlkStride = DEFAULT_BLK_STRIDE;
    uint8_t src0RepStride = DEFAULT_REPEAT_STRIDE;
    uint8_t src1RepStride = DEFAULT_REPEAT_STRIDE;
    bool repeatStrideMode = false;
    bool strideSizeMode = false;
};

}  // namespace detail

struct BrcbRepeatParams : detail::DestinationStrides<uint16_t> {
    using DestinationStrides::DestinationStrides;
    BrcbRepeatParams() {}
};

struct GatherRepeatParams : detail::DestinationStrides<uint8_t> {
    using DestinationStrides::DestinationStrides;
    GatherRepeatParams() {}
};

struct CopyRepeatParams {
    CopyRepeatParams() {}
    CopyRepeatParams(uint16_t dstBlock, uint16_t srcBlock, uint16_t dstRepeat, uint16_t srcRepeat)
        : dstStride(dstBlock), srcStride(srcBlock), dstRepeatSize(dstRepeat), srcRepeatSize(srcRepeat) {}

    uint16_t dstStride = DEFAULT_DATA_COPY_STRIDE;
    uint16_t srcStride = DEFAULT_DATA_COPY_STRIDE;
    uint16_t dstRepeatSize = DEFAULT_REPEAT_STRIDE;
    uint16_t srcRepeatSize = DEFAULT_REPEAT_STRIDE;
};

enum class GatherMaskMode : uint8_t { VERSION_V1, VERSION_V2 };
constexpr GatherMaskMode defaultGatherMaskMode = GatherMaskMode::VERSION_V2;
constexpr GatherMaskMode defaultGahterMaskMode = defaultGatherMaskMode;  // CANN has this spelling too.

struct GatherMaskParams {
    GatherMaskParams() {}
    GatherMaskParams(uint8_t src0Block, uint16_t repeats, uint16_t src0Repeat, uint8_t src1Repeat)
        : src0BlockStride(src0Block),
          repeatTimes(repeats),
          src0RepeatStride(src0Repeat),
          src1RepeatStride(src1Repeat) {}

    uint8_t src0BlockStride = DEFAULT_BLK_STRIDE;
    uint16_t repeatTimes = 0;
    uint16_t src0RepeatStride = DEFAULT_REPEAT_STRIDE;
    uint8_t src1RepeatStride = DEFAULT_REPEAT_STRIDE;
};

template <typename T>
void Brcb(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint8_t repeatTime, const BrcbRepeatParams& params) {
    detail::vector::FillBlocks(detail::Strided(dst, params.dstBlkStride, params.dstRepStride), src.AsOperand(),
                               detail::kDType<PrimT<T>>, repeatTime);
}

template <typename T, bool isSetMask = true, typename Mask>
void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src, Mask mask, uint8_t repeatTime,
          const CopyRepeatParams& params) {
    detail::VectorOperand operands[] = {detail::Strided(dst, params.dstStride, params.dstRepeatSize),
                                        detail::Strided(src, params.srcStride, params.srcRepeatSize)};
    operands[0].bits = operands[1].bits = 8 * sizeof(PrimT<T>);
    detail::vector::CopyLanes(operands, detail::kDType<PrimT<T>>, {mask, repeatTime, isSetMask});
}

template <typename T>
void CreateVecIndex(const LocalTensor<T>& dst, const PrimT<T>& firstValue, uint32_t count) {
    OPSBUILD_REFUSE_TYPES(CreateVecIndex, PrimT<T>);
    detail::vector::CountUp(detail::Strided(dst), detail::kDType<PrimT<T>>, opsbuild::emu::ScalarBits(firstValue),
                            count);
}

template <typename T, typename Mask>
void CreateVecIndex(const LocalTensor<T>& dst, const PrimT<T>& firstValue, Mask mask, uint8_t repeatTime,
                    uint16_t dstBlkStride, uint8_t dstRepStride) {
    OPSBUILD_REFUSE_BY_MASK(CreateVecIndex, PrimT<T>);
    detail::vector::CountUp(detail::Strided(dst, dstBlkStride, dstRepStride), detail::kDType<PrimT<T>>,
                            opsbuild::emu::ScalarBits(firstValue), {mask, repeatTime, true});
}

template <typename T>
void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& srcOffset,
            uint32_t srcBaseAddr, uint32_t count) {
    detail::vector::GatherCounted(detail::Strided(dst), src.AsOperand(), srcOffset.AsOperand(), srcBaseAddr,
                                  detail::kDType<PrimT<T>>, count);
}

template <typename T, typename Mask>
void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& srcOffset,
            uint32_t srcBaseAddr, Mask mask, uint8_t repeatTime, uint16_t dstRepStride) {
    OPSBUILD_REFUSE_BY_MASK(Gather, PrimT<T>);
    detail::vector::Gather(detail::Strided(dst, 1, dstRepStride), src.AsOperand(), srcOffset.AsOperand(), srcBaseAddr,
                           detail::kDType<PrimT<T>>, {mask, repeatTime, true});
}

template <typename T>
void Gatherb(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& offset,
             uint8_t repeatTime, const GatherRepeatParams& params) {
    detail::vector::GatherBlocks(detail::Strided(dst, params.dstBlkStride, params.dstRepStride), src.AsOperand(),
                                 offset.AsOperand(), detail::kDType<PrimT<T>>, repeatTime);
}

template <typename T>
void Scatter(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& dstOffset,
             uint32_t dstBaseAddr, uint32_t count) {
    detail::vector::Scatter(dst.AsOperand(), detail::Strided(src), dstOffset.AsOperand(), dstBaseAddr,
                            detail::kDType<PrimT<T>>, count);
}

template <typename T, typename Mask>
void Scatter(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& dstOffset,
             uint32_t dstBaseAddr, Mask mask, uint8_t repeatTime, uint8_t srcRepStride) {
    OPSBUILD_REFUSE_BY_MASK(Scatter, PrimT<T>);
    detail::vector::Scatter(dst.AsOperand(), detail::Strided(src, 1, srcRepStride), dstOffset.AsOperand(), dstBaseAddr,
                            detail::kDType<PrimT<T>>, {mask, repeatTime, true});
}

template <typename T, typename U, GatherMaskMode mode = defaultGatherMaskMode>
void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<U>& src1Pattern,
                bool reduceMode, uint32_t mask, const GatherMaskParams& params, uint64_t& rsvdCnt) {
    OPSBUILD_REFUSE_TYPES(GatherMask, PrimT<T>);
    static_assert(detail::kCompiles<detail::apis::kGatherMaskBits, PrimT<U>>,
                  "GatherMask does not take a pattern of this element type on this architecture");
    static_assert(opsbuild::emu::kKernelArch.vectorRegisterBytes == 0 || sizeof(PrimT<T>) == sizeof(PrimT<U>),
                  "GatherMask needs a pattern whose elements are as wide as the data's");
    const opsbuild::emu::Operand bits = src1Pattern.AsOperand();
    rsvdCnt = detail::vector::Compress(dst.AsOperand(),
                                       detail::Strided(src0, params.src0BlockStride, params.src0RepeatStride),
                                       detail::kDType<PrimT<T>>, {&bits, params.src1RepeatStride, 0, sizeof(PrimT<U>)},
                                       reduceMode, mask, params.repeatTimes);
}

template <typename T, GatherMaskMode mode = defaultGatherMaskMode>
void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src0, uint8_t src1Pattern, bool reduceMode,
                uint32_t mask, const GatherMaskParams& params, uint64_t& rsvdCnt) {
    OPSBUILD_REFUSE_TYPES(GatherMask, PrimT<T>);
    rsvdCnt = detail::vector::Compress(
        dst.AsOperand(), detail::Strided(src0, params.src0BlockStride, params.src0RepeatStride),
        detail::kDType<PrimT<T>>, {nullptr, 0, src1Pattern, 0}, reduceMode, mask, params.repeatTimes);
}

inline int64_t GetGatherMaskRemainCount() { return detail::vector::LastCompressedCount(); }

}  // namespace AscendC
