// DataCopy and DataCopyPad, in the forms that keep the layout.
#pragma once

#include "basic_api/kernel_tensor.h"
#include "opsbuild_emu/core_use.h"
#include "opsbuild_emu/spec/archs.h"
#include "opsbuild_emu/transfer.h"

namespace opsbuild::emu::builtins {
enum pad_t { PAD_NONE, PAD_MODE1, PAD_MODE2, PAD_MODE3, PAD_MODE4, PAD_MODE5, PAD_MODE6, PAD_MODE7, PAD_MODE8 };
}  // namespace opsbuild::emu::builtins

namespace AscendC {

struct DataCopyParams {
    DataCopyParams() {}
    DataCopyParams(uint16_t count, uint16_t length, uint16_t sourceGap, uint16_t destinationGap)
        : blockCount(count), blockLen(length), srcStride(sourceGap), dstStride(destinationGap) {}

    uint16_t blockCount = 1;
    uint16_t blockLen = 0;
    union {
        uint16_t srcStride = 0;
        uint16_t srcGap;
    };
    union {
        uint16_t dstStride = 0;
        uint16_t dstGap;
    };
};

struct DataCopyExtParams {
    using Gap = std::conditional_t<opsbuild::emu::kKernelArch.hasWideCopyGaps, int64_t, uint32_t>;

    DataCopyExtParams() {}
    DataCopyExtParams(uint16_t count, uint32_t length, Gap sourceGap, Gap destinationGap, uint32_t reserved)
        : blockCount(count), blockLen(length), srcStride(sourceGap), dstStride(destinationGap), rsv(reserved) {}

    uint16_t blockCount = 1;
    uint32_t blockLen = 0;
    Gap srcStride = 0;
    Gap dstStride = 0;
    uint32_t rsv = 0;
};

template <typename T>
struct DataCopyPadExtParams {
    DataCopyPadExtParams() {}
    DataCopyPadExtParams(bool pads, uint8_t left, uint8_t right, T value)
        : isPad(pads), leftPadding(left), rightPadding(right), paddingValue(value) {}

    bool isPad = false;
    uint8_t leftPadding = 0;
    uint8_t rightPadding = 0;
    T paddingValue{};
};

struct DataCopyPadParams : DataCopyPadExtParams<uint64_t> {
    using DataCopyPadExtParams::DataCopyPadExtParams;
};

enum class BlockMode : uint8_t {
    BLOCK_MODE_NORMAL,
    BLOCK_MODE_MATRIX,
    BLOCK_MODE_VECTOR,
    BLOCK_MODE_SMALL_CHANNEL,
    BLOCK_MODE_DEPTHWISE
};
enum class DeqScale : uint8_t { DEQ_NONE, DEQ, VDEQ, DEQ8, VDEQ8, DEQ16, VDEQ16 };

struct DataCopyEnhancedParams {
    BlockMode blockMode = BlockMode::BLOCK_MODE_NORMAL;
    DeqScale deqScale = DeqScale::DEQ_NONE;
    uint64_t deqValue = 0;
    uint8_t sidStoreMode = 0;
    bool isRelu = false;
    pad_t padMode = PAD_NONE;
    uint64_t padValue = 0, deqTensorAddr = 0;

    DataCopyEnhancedParams() {}
    DataCopyEnhancedParams(BlockMode mode, DeqScale scale, uint64_t factor, uint8_t half, bool relu, pad_t padding,
                           uint64_t pad)
        : blockMode(mode),
          deqScale(scale),
          deqValue(factor),
          sidStoreMode(half),
          isRelu(relu),
          padMode(padding),
          padValue(pad) {}
};

namespace detail {

// Both kinds of core copy, so a copy shows a need for vector cores only in code that is compiled for them alone.
template <typename Dependent>
void MarkCopy() {
#ifdef OPSBUILD_VECTOR_PASS
    opsbuild::emu::MarkCoreUse<opsbuild::emu::kUsesVector, Dependent>();
#endif
}

template <typename Params>
opsbuild::emu::Bursts BurstsOf(const Params& params) {
    MarkCopy<Params>();
    return {params.blockCount, params.blockLen, params.srcStride, params.dstStride};
}

template <typename T>
opsbuild::emu::Padding PaddingOf(const DataCopyPadExtParams<T>& params) {
    return {params.isPad, params.leftPadding, params.rightPadding, opsbuild::emu::ScalarBits(params.paddingValue)};
}

}  // namespace detail

#define OPSBUILD_DATA_COPY(To, From)                                                                         \
    template <typename T>                                                                                    \
    void DataCopy(const To<T>& dst, const From<T>& src, uint32_t count) {                                    \
        detail::MarkCopy<T>();                                                                               \
        opsbuild::emu::CopyElements(dst.AsOperand(), src.AsOperand(), count, opsbuild::emu::kBits<PrimT<T>>, \
                                    opsbuild::emu::kDType<PrimT<T>>);                                        \
    }                                                                                                        \
    template <typename T>                                                                                    \
    void DataCopy(const To<T>& dst, const From<T>& src, const DataCopyParams& params) {                      \
        opsbuild::emu::CopyBursts(dst.AsOperand(), src.AsOperand(), detail::BurstsOf(params),                \
                                  opsbuild::emu::kBits<PrimT<T>>, opsbuild::emu::kDType<PrimT<T>>);          \
    }
OPSBUILD_DATA_COPY(LocalTensor, GlobalTensor)
OPSBUILD_DATA_COPY(GlobalTensor, LocalTensor)
OPSBUILD_DATA_COPY(LocalTensor, LocalTensor)
#undef OPSBUILD_DATA_COPY

// CANN applies the last argument only on the ways into and out of L0C.
template <typename T, typename U, template <typename> class To, template <typename> class From>
void DataCopy(const To<T>& dst, const From<U>& src, const DataCopyParams& params, const DataCopyEnhancedParams&) {
    using namespace opsbuild::emu;
    const Operand to = dst.AsOperand(), from = src.AsOperand();
    if (!std::is_same_v<T, U> || to.memory == Memory::kL0c || from.memory == Memory::kL0c) {
        Unsupported("DataCopy", "with DataCopyEnhancedParams, into or out of L0C");
    }
    CopyBursts(to, from, detail::BurstsOf(params), kBits<PrimT<T>>, kDType<PrimT<T>>);
}

template <typename T>
void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyParams& params,
                 const DataCopyPadParams& padding) {
    opsbuild::emu::CopyPadded(dst.AsOperand(), src.AsOperand(), detail::BurstsOf(params),
                              opsbuild::emu::kBits<PrimT<T>>, opsbuild::emu::kDType<PrimT<T>>,
                              detail::PaddingOf(padding));
}

template <typename T, typename U = PrimT<T>>
void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyExtParams& params,
                 const DataCopyPadExtParams<U>& padding) {
    // The 8-bit and 4-bit floats may be padded with bytes.
    static_assert(std::is_same_v<U, PrimT<T>> || opsbuild::emu::IsSmallFloat(opsbuild::emu::kDType<PrimT<T>>),
                  "DataCopyPad takes DataCopyPadExtParams of its tensors' element type with DataCopyExtParams");
    opsbuild::emu::CopyPadded(dst.AsOperand(), src.AsOperand(), detail::BurstsOf(params),
                              opsbuild::emu::kBits<PrimT<T>>, opsbuild::emu::kDType<PrimT<T>>,
                              detail::PaddingOf(padding));
}

template <typename T>
void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& params) {
    opsbuild::emu::CopyPadded(dst.AsOperand(), src.AsOperand(), detail::BurstsOf(params),
                              opsbuild::emu::kBits<PrimT<T>>, opsbuild::emu::kDType<PrimT<T>>, {});
}

template <typename T>
void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyExtParams& params) {
    opsbuild::emu::CopyPadded(dst.AsOperand(), src.AsOperand(), detail::BurstsOf(params),
                              opsbuild::emu::kBits<PrimT<T>>, opsbuild::emu::kDType<PrimT<T>>, {});
}

template <typename T, TPosition position = TPosition::MAX>
void SetPadValue(T value) {
    opsbuild::emu::SetPaddingValue(opsbuild::emu::ScalarBits(value));
}

}  // namespace AscendC
