// Transposing small matrices and lists of blocks.
#pragma once

#include "basic_api/kernel_struct_repeat.h"
#include "opsbuild_emu/spec/apis/mixing.h"
#include "opsbuild_emu/vector_mixing.h"

namespace AscendC {

enum class TransposeType : uint8_t {
    TRANSPOSE_TYPE_NONE,
    TRANSPOSE_NZ2ND_0213,
    TRANSPOSE_NZ2NZ_0213,
    TRANSPOSE_NZ2NZ_012_WITH_N,
    TRANSPOSE_NZ2ND_012_WITH_N,
    TRANSPOSE_NZ2ND_012_WITHOUT_N,
    TRANSPOSE_NZ2NZ_012_WITHOUT_N,
    TRANSPOSE_ND2ND_ONLY,
    TRANSPOSE_ND_UB_GM,
    TRANSPOSE_GRAD_ND_UB_GM,
    TRANSPOSE_ND2ND_B16,
    TRANSPOSE_NCHW2NHWC,
    TRANSPOSE_NHWC2NCHW,
#if OPSBUILD_ARCH_HAS_VECTOR_REGISTERS
    TRANSPOSE_ND2ND_021,
    TRANSPOSE_ND2ND_102,
    TRANSPOSE_ND2ND_210,
    TRANSPOSE_ND2NZ_WITH_INTLV,
#endif
};

struct TransDataTo5HDParams {
    constexpr TransDataTo5HDParams() {}
    constexpr TransDataTo5HDParams(bool dstHigh, bool srcHigh, uint8_t repeats, uint16_t dstRepeat, uint16_t srcRepeat)
        : dstHighHalf(dstHigh),
          srcHighHalf(srcHigh),
          repeatTimes(repeats),
          dstRepStride(dstRepeat),
          srcRepStride(srcRepeat) {}

    bool dstHighHalf = false;
    bool srcHighHalf = false;
    uint8_t repeatTimes = 1;
    uint16_t dstRepStride = 0;
    uint16_t srcRepStride = 0;
};

struct TransposeParamsExt {
    constexpr TransposeParamsExt() {}
    constexpr TransposeParamsExt(uint16_t n, uint16_t c, uint16_t h, uint16_t w, TransposeType type)
        : nSize(n), cSize(c), hSize(h), wSize(w), transposeType(type) {}

    uint16_t nSize = 0;
    uint16_t cSize = 0;
    uint16_t hSize = 0;
    uint16_t wSize = 0;
    TransposeType transposeType = TransposeType::TRANSPOSE_ND2ND_B16;
};

namespace detail {

namespace vector = opsbuild::emu::vector;

template <typename T>
void ListAddresses(vector::BlockList& list, const LocalTensor<T> (&tensors)[NCHW_CONV_ADDR_LIST_SIZE]) {
    for (int index = 0; index < NCHW_CONV_ADDR_LIST_SIZE; ++index) list.blocks[index] = tensors[index].AsOperand();
}

template <typename T, typename List>
void TransposeBlocks(const List& dstList, const List& srcList, const TransDataTo5HDParams& params) {
    OPSBUILD_REFUSE_TYPES(TransDataTo5HD, PrimT<T>);
    opsbuild::emu::MarkCoreUse<opsbuild::emu::kUsesVector, T>();
    vector::BlockList dst{{}, params.dstRepStride, params.dstHighHalf};
    vector::BlockList src{{}, params.srcRepStride, params.srcHighHalf};
    ListAddresses(dst, dstList);
    ListAddresses(src, srcList);
    vector::TransposeBlocks(dst, src, kDType<PrimT<T>>, params.repeatTimes);
}

}  // namespace detail

template <typename T>
void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src) {
    detail::vector::TransposeSquare(detail::apis::kTranspose, dst.AsOperand(), detail::Strided(src).tensor,
                                    detail::kDType<PrimT<T>>, BLOCK_CUBE, BLOCK_CUBE);
}

template <typename T>
void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& work,
               const TransposeParamsExt& params) {
    static_assert(detail::kCompiles<detail::apis::kTransposeChannels, PrimT<T>>,
                  "Transpose with TransposeParamsExt does not take this element type on this architecture");
    constexpr opsbuild::emu::DType type = detail::kDType<PrimT<T>>;
    const bool toChannelsLast = params.transposeType == TransposeType::TRANSPOSE_NCHW2NHWC;
    if (params.transposeType == TransposeType::TRANSPOSE_ND2ND_B16) {
        detail::vector::TransposeSquare(detail::apis::kTransposeB16, dst.AsOperand(), detail::Strided(src).tensor, type,
                                        params.hSize, params.wSize);
    } else if (toChannelsLast || params.transposeType == TransposeType::TRANSPOSE_NHWC2NCHW) {
        detail::vector::TransposeImages(dst.AsOperand(), src.AsOperand(), {work.AsOperand(), work.GetLength()}, type,
                                        {params.nSize, params.cSize, uint32_t{params.hSize} * params.wSize},
                                        toChannelsLast);
    } else if (params.transposeType != TransposeType::TRANSPOSE_TYPE_NONE) {
        opsbuild::emu::Report(opsbuild::emu::rules::kArgumentIgnored, "Use the high-level Transpose, with a tiling.",
                              "Transpose with TransposeParamsExt does nothing for this transposeType");
    }
}

template <typename T>
void TransDataTo5HD(const LocalTensor<T> (&dstList)[NCHW_CONV_ADDR_LIST_SIZE],
                    const LocalTensor<T> (&srcList)[NCHW_CONV_ADDR_LIST_SIZE], const TransDataTo5HDParams& params) {
    // With lists of addresses, dav-2201 compiles the other types and issues no instruction.
    static_assert(opsbuild::emu::Contains(detail::apis::kTransDataTo5HD.types[opsbuild::emu::kKernelArch.id],
                                          detail::kDType<PrimT<T>>),
                  "TransDataTo5HD does not take tensors of this element type on this architecture");
    detail::TransposeBlocks<T>(dstList, srcList, params);
}

template <typename T>
void TransDataTo5HD(const uint64_t* dstList, const uint64_t* srcList, const TransDataTo5HDParams& params) {
    detail::TransposeBlocks<T>(dstList, srcList, params);
}

template <typename T>
void TransDataTo5HD(const LocalTensor<uint64_t>& dstList, const LocalTensor<uint64_t>& srcList,
                    const TransDataTo5HDParams& params) {
    detail::TransposeBlocks<T>(dstList.AsOperand(), srcList.AsOperand(), params);
}

}  // namespace AscendC
