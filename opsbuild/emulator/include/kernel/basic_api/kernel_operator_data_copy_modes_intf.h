// dav-3510's copies: along several axes, in loops, and with no padding between the bursts.
#pragma once

#include "opsbuild_emu/spec/archs.h"

#if OPSBUILD_ARCH_HAS_VECTOR_REGISTERS
#include "basic_api/kernel_operator_data_copy_intf.h"
#include "opsbuild_emu/extended.h"

namespace AscendC {

struct NdDmaConfig {
    static constexpr uint16_t unsetPad = 0xffff;

    bool isNearestValueMode = false;
    uint16_t loopLpSize = unsetPad;
    uint16_t loopRpSize = unsetPad;
    bool ascOptimize = false;
};
using MultiCopyConfig = NdDmaConfig;
inline constexpr NdDmaConfig kDefaultNdDmaConfig{}, kDefaultMultiCopyConfig{};

template <uint8_t axes>
struct MultiCopyLoopInfo {
    static_assert(axes >= 1 && axes <= opsbuild::emu::extended::kMaxAxes, "a copy has 1 to 5 axes");

    uint64_t loopSrcStride[axes] = {};
    uint32_t loopDstStride[axes] = {};
    uint32_t loopSize[axes] = {};
    uint8_t loopLpSize[axes] = {};
    uint8_t loopRpSize[axes] = {};
};
template <uint8_t axes>
using NdDmaLoopInfo = MultiCopyLoopInfo<axes>;

template <typename T, uint8_t axes>
struct MultiCopyParams {
    MultiCopyLoopInfo<axes> loopInfo;
    T constantValue;
};
template <typename T, uint8_t axes>
using NdDmaParams = MultiCopyParams<T, axes>;

template <typename T, uint8_t count, const NdDmaConfig& config = kDefaultNdDmaConfig>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const MultiCopyParams<T, count>& params) {
    using namespace opsbuild::emu;
    constexpr bool setsLeft = config.loopLpSize != NdDmaConfig::unsetPad;
    constexpr bool setsRight = config.loopRpSize != NdDmaConfig::unsetPad;
    constexpr int left = setsLeft ? config.loopLpSize : 0, right = setsRight ? config.loopRpSize : 0;
    static_assert(left <= UINT8_MAX && right <= UINT8_MAX, "NdDmaConfig pads by at most 255 elements");
    static_assert(sizeof(T) != 8 || !config.isNearestValueMode, "elements of 64 bits are padded only with 0");
    // CANN would pad the axis that it adds for the two words of an element as well.
    if (sizeof(T) == 8 && count < extended::kMaxAxes && left + right != 0) {
        Unsupported("DataCopy", "of 64-bit elements, with padding in its NdDmaConfig");
    }
    MarkCoreUse<kUsesVector, T>();
    const MultiCopyLoopInfo<count>& loops = params.loopInfo;
    extended::Axis axes[count];
    for (int at = 0; at < count; ++at) {
        axes[at] = {loops.loopSize[at], static_cast<int64_t>(loops.loopSrcStride[at]), loops.loopDstStride[at],
                    setsLeft ? left : loops.loopLpSize[at], setsRight ? right : loops.loopRpSize[at]};
    }
    const uint64_t constant = ScalarBits(params.constantValue);
    extended::CopyAxes(dst.AsOperand(), src.AsOperand(), kDType<T>, axes, count,
                       config.isNearestValueMode ? nullptr : &constant);
}

template <int = 0>
void NdDmaDci() {
    opsbuild::emu::extended::DropAxesCache();
}

enum class DataCopyMVType : uint8_t { UB_TO_OUT, OUT_TO_UB };

struct LoopModeParams {
    LoopModeParams() {}
    LoopModeParams(uint32_t innerSize, uint32_t outerSize, uint64_t innerSource, uint64_t innerDestination,
                   uint64_t outerSource, uint64_t outerDestination)
        : loop1Size(innerSize),
          loop2Size(outerSize),
          loop1SrcStride(innerSource),
          loop1DstStride(innerDestination),
          loop2SrcStride(outerSource),
          loop2DstStride(outerDestination) {}

    uint32_t loop1Size = 0;
    uint32_t loop2Size = 0;
    uint64_t loop1SrcStride = 0;
    uint64_t loop1DstStride = 0;
    uint64_t loop2SrcStride = 0;
    uint64_t loop2DstStride = 0;
};

inline void SetLoopModePara(const LoopModeParams& params, DataCopyMVType type) {
    opsbuild::emu::SetCopyLoops(type == DataCopyMVType::OUT_TO_UB,
                                {{params.loop1Size, int64_t(params.loop1SrcStride), int64_t(params.loop1DstStride)},
                                 {params.loop2Size, int64_t(params.loop2SrcStride), int64_t(params.loop2DstStride)}});
}

inline void ResetLoopModePara(DataCopyMVType type) {
    opsbuild::emu::SetCopyLoops(type == DataCopyMVType::OUT_TO_UB, {});
}

enum class PaddingMode : uint8_t { Normal, Compact };

namespace detail {

template <PaddingMode mode, typename To, typename From, typename Params>
void CopyInMode(const To& dst, const From& src, const Params& params, opsbuild::emu::Padding padding) {
    using Element = typename To::PrimType;
    padding.isCompact = mode == PaddingMode::Compact;
    opsbuild::emu::CopyPadded(dst.AsOperand(), src.AsOperand(), BurstsOf(params), opsbuild::emu::kBits<Element>,
                              opsbuild::emu::kDType<Element>, padding);
}

}  // namespace detail

#define OPSBUILD_COPY_IN_MODE(Params, PadParams)                                                    \
    template <typename T, PaddingMode mode>                                                         \
    void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Params& params,   \
                     const PadParams& padding) {                                                    \
        detail::CopyInMode<mode>(dst, src, params, detail::PaddingOf(padding));                     \
    }                                                                                               \
    template <typename T, PaddingMode mode>                                                         \
    void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const Params& params) { \
        detail::CopyInMode<mode>(dst, src, params, {});                                             \
    }
OPSBUILD_COPY_IN_MODE(DataCopyParams, DataCopyPadParams)
OPSBUILD_COPY_IN_MODE(DataCopyExtParams, DataCopyPadExtParams<PrimT<T>>)
#undef OPSBUILD_COPY_IN_MODE

}  // namespace AscendC
#endif
