// The strides of vector instructions, and how an API's arguments become operands of the shared walk.
// The APIs deduce the types of a mask and a count. One template then has each of CANN's signatures, so that a kernel
// can pass `Add<T, false>` as a function pointer.
#pragma once

#include "basic_api/kernel_tensor.h"
#include "opsbuild_emu/core_use.h"
#include "opsbuild_emu/vector.h"

// OPSBUILD_REFUSE_TYPES for a form that takes a mask, and for an API that converts.
#define OPSBUILD_REFUSE_BY_MASK(row, T)                                                                        \
    OPSBUILD_REFUSE_TYPES(row, T);                                                                             \
    static_assert(                                                                                             \
        !::opsbuild::emu::Contains(::opsbuild::emu::apis::k##row.byCountOnly[::opsbuild::emu::kKernelArch.id], \
                                   ::opsbuild::emu::kDType<T>) ||                                              \
            !::AscendC::detail::kCompiles<::opsbuild::emu::apis::k##row, T>,                                   \
        #row " takes this element type only with a count, not with a mask")
#define OPSBUILD_REFUSE_PAIR(row, From, To)                                              \
    static_assert(::AscendC::detail::kCompiles<::opsbuild::emu::apis::k##row, From, To>, \
                  #row " does not take these element types on this architecture")

namespace AscendC {

struct UnaryRepeatParams {
    UnaryRepeatParams() {}
    UnaryRepeatParams(uint16_t dstBlock, uint16_t srcBlock, uint8_t dstRepeat, uint8_t srcRepeat,
                      bool halfBlocks = false)
        : dstBlkStride(dstBlock),
          srcBlkStride(srcBlock),
          dstRepStride(dstRepeat),
          srcRepStride(srcRepeat),
          halfBlock(halfBlocks) {}

    uint32_t blockNumber = DEFAULT_BLK_NUM;
    uint16_t dstBlkStride = DEFAULT_BLK_STRIDE;
    uint16_t srcBlkStride = DEFAULT_BLK_STRIDE;
    uint8_t dstRepStride = DEFAULT_REPEAT_STRIDE;
    uint8_t srcRepStride = DEFAULT_REPEAT_STRIDE;
    bool repeatStrideMode = false;
    bool strideSizeMode = false;
    bool halfBlock = false;
};

struct BinaryRepeatParams {
    BinaryRepeatParams() {}
    BinaryRepeatParams(uint8_t dstBlock, uint8_t src0Block, uint8_t src1Block, uint8_t dstRepeat, uint8_t src0Repeat,
                       uint8_t src1Repeat)
        : dstBlkStride(dstBlock),
          src0BlkStride(src0Block),
          src1BlkStride(src1Block),
          dstRepStride(dstRepeat),
          src0RepStride(src0Repeat),
          src1RepStride(src1Repeat) {}

    uint32_t blockNumber = DEFAULT_BLK_NUM;
    uint8_t dstBlkStride = DEFAULT_BLK_STRIDE;
    uint8_t src0BlkStride = DEFAULT_BLK_STRIDE;
    uint8_t src1BlkStride = DEFAULT_BLK_STRIDE;
    uint8_t dstRepStride = DEFAULT_REPEAT_STRIDE;
    uint8_t src0RepStride = DEFAULT_REPEAT_STRIDE;
    uint8_t src1RepStride = DEFAULT_REPEAT_STRIDE;
    bool repeatStrideMode = false;
    bool strideSizeMode = false;
};

struct BinaryDefaultType {};
struct BinaryConfig {
    int8_t scalarTensorIndex = 1;
};
inline constexpr BinaryConfig DEFAULT_BINARY_CONFIG = {};

namespace detail {

namespace apis = opsbuild::emu::apis;
using opsbuild::emu::Api;
using opsbuild::emu::Extent;
using opsbuild::emu::kBits;
using opsbuild::emu::kDType;

using opsbuild::emu::Operation;
using opsbuild::emu::VectorOperand;

template <const Api& row, typename... T>
inline constexpr bool kCompiles = opsbuild::emu::Compiles(row, opsbuild::emu::kKernelArch.id, kDType<T>...);

// For a tensor of bits, whose row gives the element types that it may be declared with.
template <const Api& row, typename T>
void ValidateBits() {
    using namespace opsbuild::emu;
    static_assert(kCompiles<row, T>, "the tensor of bits may not have this element type on this architecture");
    if constexpr (!Contains(row.types[kKernelArch.id], kDType<T>)) {
        if (HasPipe(Pipe::kVector)) Validate(row, kDType<T>);
    }
}

// Also marks the kernel as one that needs vector cores.
template <typename T>
VectorOperand Strided(const LocalTensor<T>& tensor, uint32_t blockStride = 1,
                      uint32_t repeatStride = VectorOperand::kDense) {
    opsbuild::emu::MarkCoreUse<opsbuild::emu::kUsesVector, T>();
    return {tensor.AsOperand(), kBits<PrimT<T>>, blockStride, repeatStride};
}

struct Operands {
    VectorOperand at[opsbuild::emu::kMaxVectorOperands];
    int count;
};

template <typename... T>
Operands Dense(const LocalTensor<T>&... tensors) {
    return {{Strided(tensors)...}, sizeof...(T)};
}

template <typename T, typename U>
Operands Repeated(const LocalTensor<T>& dst, const LocalTensor<U>& src, const UnaryRepeatParams& params) {
    return {{Strided(dst, params.dstBlkStride, params.dstRepStride),
             Strided(src, params.srcBlkStride, params.srcRepStride)},
            2};
}

template <typename T, typename U, typename V>
Operands Repeated(const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<V>& src1,
                  const BinaryRepeatParams& params) {
    return {{Strided(dst, params.dstBlkStride, params.dstRepStride),
             Strided(src0, params.src0BlkStride, params.src0RepStride),
             Strided(src1, params.src1BlkStride, params.src1RepStride)},
            3};
}

}  // namespace detail
}  // namespace AscendC
