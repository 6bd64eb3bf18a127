// Forms of the cube's instructions and of copies that belong to other chips, or that the emulator does not model.
// Kernels name them in branches that never run, so each compiles, and stops the kernel if it is called.
#pragma once

#include "basic_api/kernel_operator_fixpipe_intf.h"

#define OPSBUILD_UNMODELLED_CALL(Name)                  \
    template <typename... Types, typename... Arguments> \
    void Name(const Arguments&...) {                    \
        ::opsbuild::emu::Unsupported(#Name);            \
    }

namespace AscendC {

namespace detail {
// No call reads these structs, so their constructors take any numbers.
struct Unread {
    template <typename... Values>
    Unread(const Values&...) {}
};
}  // namespace detail

struct Dn2NzParams : detail::Unread {
    using Unread::Unread;
    uint16_t dnNum = 0, nValue = 0, dstNzC0Stride = 0, dstNzNStride = 0;
    uint32_t dValue = 0, dstNzMatrixStride = 0;
    uint64_t srcDnMatrixStride = 0, srcDValue = 0;
};

#if !OPSBUILD_ARCH_HAS_VECTOR_REGISTERS
enum class DataCopyMVType : uint8_t { UB_TO_OUT, OUT_TO_UB };
struct LoopModeParams : detail::Unread {
    using Unread::Unread;
    uint32_t loop1Size = 0, loop2Size = 0;
    uint64_t loop1SrcStride = 0, loop1DstStride = 0, loop2SrcStride = 0, loop2DstStride = 0;
};
OPSBUILD_UNMODELLED_CALL(SetLoopModePara)
OPSBUILD_UNMODELLED_CALL(ResetLoopModePara)
#endif

struct LoadData2DMxParams : detail::Unread {
    using Unread::Unread;
    uint16_t xStartPosition = 0, yStartPosition = 0, srcStride = 0, dstStride = 0;
    uint8_t xStep = 0, yStep = 0;
};

struct LoadData2dTransposeParamsV2 : detail::Unread {
    using Unread::Unread;
    uint16_t startIndex = 0, srcStride = 0, dstGap = 0, dstFracGap = 0, srcFracGap = 0;
    uint8_t repeatTimes = 0, addrMode = 0;
};

template <typename T>
struct LoadData3DParamsV1 : detail::Unread {
    using Unread::Unread;
    uint8_t padList[PAD_SIZE] = {};
    uint8_t strideW = 0, strideH = 0, filterW = 0, filterH = 0, dilationFilterW = 0, dilationFilterH = 0;
    uint8_t jumpStride = 0, repeatMode = 0, repeatTime = 0, cSize = 0, fetchFilterW = 0, fetchFilterH = 0;
    uint16_t l1H = 0, l1W = 0, c1Index = 0;
    int16_t leftTopW = 0, leftTopH = 0;
    T padValue = 0;
};

struct LoadImageToLocalParams : detail::Unread {
    using Unread::Unread;
    uint16_t horizSize = 0, vertSize = 0, horizStartPos = 0, vertStartPos = 0, srcHorizSize = 0;
    uint16_t leftPadSize = 0, rightPadSize = 0;
    uint8_t topPadSize = 0, botPadSize = 0, sid = 0;
};

struct Nz2DnParams : detail::Unread {
    using Unread::Unread;
    uint16_t dnNum = 1, srcNzMatrixStride = 0, srcNzC0Stride = 0;
    uint32_t dstDnMatrixStride = 0;
};

enum class ReluMode { NO_RELU, NORMAL_RELU, SCALAR_RELU, VECTOR_RELU };
enum class ClipReluMode { NOCLIP_RELU, CLIP_RELU };

template <CO2Layout layout = CO2Layout::ROW_MAJOR>
struct FixpipeParamsArch3510 : detail::Unread {
    using Unread::Unread;
    uint16_t nSize = 0, mSize = 0, srcStride = 0;
    uint32_t dstStride = 0;
    QuantMode_t quantPre = NoQuant;
    uint64_t deqScalar = 0, reluScalar = 0, vectorRelu = 0;
    ReluMode preReluMode = ReluMode::NO_RELU;
    ClipReluMode preClipReluMode = ClipReluMode::NOCLIP_RELU;
    uint8_t unitFlag = 0, dualDstCtl = 0;
    bool reluEn = false, subBlockId = false, isChannelSplit = false;
    std::conditional_t<layout == CO2Layout::COLUMN_MAJOR, Nz2DnParams, Nz2NdParams> params;
};
template <CO2Layout layout = CO2Layout::ROW_MAJOR>
using FixpipeParamsC310 = FixpipeParamsArch3510<layout>;

// Each deduces its parameters' type, so that a braced list never means one of these.
template <typename T, typename Params, std::enable_if_t<std::is_same_v<Params, Dn2NzParams>, int> = 0>
void DataCopy(const LocalTensor<T>&, const GlobalTensor<T>&, const Params&) {
    opsbuild::emu::Unsupported("DataCopy", "from DN to NZ");
}

template <typename T, const IsResetLoad3dConfig& = IS_RESER_LOAD3D_DEFAULT_CONFIG, typename U>
void LoadData(const LocalTensor<T>&, const LocalTensor<T>&, const LoadData3DParamsV1<U>&) {
    opsbuild::emu::Unsupported("LoadData", "with LoadData3DParamsV1");
}

template <typename T, typename U, typename Scales>
void LoadData(const LocalTensor<T>&, const LocalTensor<U>&, const LocalTensor<Scales>&, const LoadData2DParamsV2&,
              const LoadData2DMxParams&) {
    opsbuild::emu::Unsupported("LoadData", "with LoadData2DMxParams");
}

template <typename T, typename Params, std::enable_if_t<std::is_same_v<Params, LoadData2dTransposeParamsV2>, int> = 0>
void LoadDataWithTranspose(const LocalTensor<T>&, const LocalTensor<T>&, const Params&) {
    opsbuild::emu::Unsupported("LoadDataWithTranspose", "with LoadData2dTransposeParamsV2");
}

template <typename T, typename U, const FixpipeConfig& = CFG_ROW_MAJOR, CO2Layout layout,
          template <typename> class Tensor>
void Fixpipe(const Tensor<T>&, const LocalTensor<U>&, const FixpipeParamsArch3510<layout>&) {
    opsbuild::emu::Unsupported("Fixpipe", "with FixpipeParamsArch3510");
}

template <typename T, typename U, const FixpipeConfig& config = CFG_ROW_MAJOR, CO2Layout layout,
          template <typename> class Tensor>
void Fixpipe(const Tensor<T>& dst, const LocalTensor<U>& src, const LocalTensor<uint64_t>&,
             const FixpipeParamsArch3510<layout>& params) {
    Fixpipe(dst, src, params);
}

OPSBUILD_UNMODELLED_CALL(BroadCastVecToMM)
OPSBUILD_UNMODELLED_CALL(DataCopyL1ToUB)
OPSBUILD_UNMODELLED_CALL(LoadDataUnzip)
OPSBUILD_UNMODELLED_CALL(LoadDataWithStride)
OPSBUILD_UNMODELLED_CALL(LoadImageToLocal)
OPSBUILD_UNMODELLED_CALL(LoadUnzipIndex)
OPSBUILD_UNMODELLED_CALL(MmadMx)
OPSBUILD_UNMODELLED_CALL(SetFixPipeAddr)
OPSBUILD_UNMODELLED_CALL(SetFixPipeClipRelu)
OPSBUILD_UNMODELLED_CALL(SetLoadDataRepeatWithStride)

}  // namespace AscendC

#undef OPSBUILD_UNMODELLED_CALL
