// The parameters of the cube's instructions, up to and including Mmad.
#pragma once

#include <stdint.h>

#include <type_traits>

#include "opsbuild_emu/spec/archs.h"

namespace AscendC {

enum class FmatrixMode : uint8_t { FMATRIX_LEFT, FMATRIX_RIGHT };
enum class HF32Mode { ENABLE, DISABLE };
enum class HF32TransMode { NEAREST_ZERO, NEAREST_EVEN };
constexpr int32_t PAD_SIZE = 4;

struct Nd2NzParams {
    using Wide = std::conditional_t<opsbuild::emu::kKernelArch.hasWideNd2NzFields, uint32_t, uint16_t>;

    Nd2NzParams() {}
    Nd2NzParams(uint16_t matrices, uint16_t rows, Wide columns, Wide sourceMatrixStride, Wide sourcePitch,
                uint16_t stripStride, uint16_t rowStride, Wide matrixStride)
        : ndNum(matrices),
          nValue(rows),
          dValue(columns),
          srcNdMatrixStride(sourceMatrixStride),
          srcDValue(sourcePitch),
          dstNzC0Stride(stripStride),
          dstNzNStride(rowStride),
          dstNzMatrixStride(matrixStride) {}

    uint16_t ndNum = 0, nValue = 0;
    Wide dValue = 0, srcNdMatrixStride = 0, srcDValue = 0;
    uint16_t dstNzC0Stride = 0, dstNzNStride = 0;
    Wide dstNzMatrixStride = 0;
};

// For dav-3510. The source has `dValue` lines of `nValue` elements, and each line becomes a column.
struct Dn2NzParams {
    Dn2NzParams() {}
    Dn2NzParams(uint16_t matrices, uint16_t rows, uint32_t columns, uint64_t sourceMatrixStride, uint64_t sourcePitch,
                uint16_t stripStride, uint16_t rowStride, uint32_t matrixStride)
        : dnNum(matrices),
          nValue(rows),
          dValue(columns),
          srcDnMatrixStride(sourceMatrixStride),
          srcDValue(sourcePitch),
          dstNzC0Stride(stripStride),
          dstNzNStride(rowStride),
          dstNzMatrixStride(matrixStride) {}

    uint16_t dnNum = 0, nValue = 0;
    uint32_t dValue = 0;
    uint64_t srcDnMatrixStride = 0, srcDValue = 0;
    uint16_t dstNzC0Stride = 0, dstNzNStride = 0;
    uint32_t dstNzMatrixStride = 0;
};

struct Nz2NdParamsFull {
    Nz2NdParamsFull() {}
    Nz2NdParamsFull(uint16_t matrices, uint16_t rows, uint16_t columns, uint16_t sourceMatrixStride,
                    uint16_t stripStride, uint16_t pitch, uint16_t matrixStride)
        : ndNum(matrices),
          nValue(rows),
          dValue(columns),
          srcNdMatrixStride(sourceMatrixStride),
          srcNStride(stripStride),
          dstDStride(pitch),
          dstNdMatrixStride(matrixStride) {}

    uint16_t ndNum = 1, nValue = 0, dValue = 0;
    uint16_t srcNdMatrixStride = 1, srcNStride = 0, dstDStride = 0, dstNdMatrixStride = 1;
};

struct LoadData2DParams {
    LoadData2DParams() {}
    LoadData2DParams(uint16_t start, uint8_t repeats, uint16_t stride, uint8_t id, uint16_t gap, bool transposes,
                     uint8_t descends)
        : startIndex(start),
          srcStride(stride),
          dstGap(gap),
          repeatTimes(repeats),
          sid(id),
          addrMode(descends),
          ifTranspose(transposes) {}

    uint16_t startIndex = 0, srcStride = 0, dstGap = 0;
    uint8_t repeatTimes = 0, sid = 0, addrMode = 0;
    bool ifTranspose = false;
};
using LoadData2dParams = LoadData2DParams;

// For dav-3510. Everything counts fractals.
struct LoadData2DParamsV2 {
    LoadData2DParamsV2() {}
    LoadData2DParamsV2(uint32_t firstM, uint32_t firstK, uint16_t m, uint16_t k, int32_t sourceStride, uint16_t stride,
                       bool transposes, uint8_t id)
        : mStartPosition(firstM),
          kStartPosition(firstK),
          mStep(m),
          kStep(k),
          srcStride(sourceStride),
          dstStride(stride),
          ifTranspose(transposes),
          sid(id) {}

    uint32_t mStartPosition = 0, kStartPosition = 0;
    uint16_t mStep = 0, kStep = 0;
    int32_t srcStride = 0;
    uint16_t dstStride = 0;
    bool ifTranspose = false;
    uint8_t sid = 0;
};

// For dav-3510. Everything counts blocks of 16 by 2 scales; x goes along M or N, and y along K.
struct LoadData2DMxParams {
    LoadData2DMxParams() {}
    LoadData2DMxParams(uint16_t firstX, uint16_t firstY, uint8_t x, uint8_t y, uint16_t sourceStride, uint16_t stride)
        : xStartPosition(firstX),
          yStartPosition(firstY),
          xStep(x),
          yStep(y),
          srcStride(sourceStride),
          dstStride(stride) {}

    uint16_t xStartPosition = 0, yStartPosition = 0;
    uint8_t xStep = 0, yStep = 0;
    uint16_t srcStride = 0, dstStride = 0;
};

// For dav-3510. Everything counts fractals, where the older form counts squares in the source.
struct LoadData2dTransposeParamsV2 {
    LoadData2dTransposeParamsV2() {}
    LoadData2dTransposeParamsV2(uint16_t start, uint8_t repeats, uint16_t stride, uint16_t gap, uint16_t fractalGap,
                                uint16_t sourceFractalGap, uint8_t descends = 0)
        : startIndex(start),
          srcStride(stride),
          dstGap(gap),
          dstFracGap(fractalGap),
          srcFracGap(sourceFractalGap),
          repeatTimes(repeats),
          addrMode(descends) {}

    uint16_t startIndex = 0, srcStride = 0, dstGap = 0, dstFracGap = 0, srcFracGap = 0;
    uint8_t repeatTimes = 0, addrMode = 0;
};

struct LoadData2dTransposeParams {
    LoadData2dTransposeParams() {}
    LoadData2dTransposeParams(uint16_t start, uint8_t repeats, uint16_t stride, uint16_t gap, uint16_t fractalGap,
                              uint8_t descends = 0)
        : startIndex(start),
          srcStride(stride),
          dstGap(gap),
          dstFracGap(fractalGap),
          repeatTimes(repeats),
          addrMode(descends) {}

    uint16_t startIndex = 0, srcStride = 0, dstGap = 0, dstFracGap = 0;
    uint8_t repeatTimes = 0, addrMode = 0;
};

namespace detail {
// All of LoadData3DParamsV2 that has no element type.
struct ImageToColumns {
    uint8_t padList[PAD_SIZE] = {};  // Left, right, top, bottom.
    uint16_t l1H = 0, l1W = 0, channelSize = 0, kExtension = 0, mExtension = 0, kStartPt = 0, mStartPt = 0;
    uint8_t strideW = 1, strideH = 1, filterW = 1, filterH = 1, dilationFilterW = 1, dilationFilterH = 1;
    bool enTranspose = false, enSmallK = false, filterSizeW = false, filterSizeH = false, fMatrixCtrl = false;
};
}  // namespace detail

template <typename T>
struct LoadData3DParamsV2 : detail::ImageToColumns {
    LoadData3DParamsV2() {}
    LoadData3DParamsV2(const uint8_t pads[PAD_SIZE], uint16_t height, uint16_t width, uint16_t channels, uint16_t k,
                       uint16_t m, uint16_t firstK, uint16_t firstM, uint8_t stepW, uint8_t stepH, uint8_t windowW,
                       uint8_t windowH, uint8_t dilationW, uint8_t dilationH, bool transposes, bool smallK, T pad,
                       bool wider = false, bool taller = false, bool right = false)
        : ImageToColumns{{pads[0], pads[1], pads[2], pads[3]},
                         height,
                         width,
                         channels,
                         k,
                         m,
                         firstK,
                         firstM,
                         stepW,
                         stepH,
                         windowW,
                         windowH,
                         dilationW,
                         dilationH,
                         transposes,
                         smallK,
                         wider,
                         taller,
                         right},
          padValue(pad) {}

    T padValue = 0;
};

struct LoadData3DParamsV2Pro {
    LoadData3DParamsV2Pro() {}
    LoadData3DParamsV2Pro(uint16_t channels, bool transposes, bool smallK, bool wider, bool taller, bool right,
                          uint64_t extents, uint64_t filter)
        : channelSize(channels),
          enTranspose(transposes),
          enSmallK(smallK),
          filterSizeW(wider),
          filterSizeH(taller),
          fMatrixCtrl(right),
          extConfig(extents),
          filterConfig(filter) {}

    uint16_t channelSize = 0;
    bool enTranspose = false, enSmallK = false, filterSizeW = false, filterSizeH = false, fMatrixCtrl = false;
    uint64_t extConfig = 0;
    uint64_t filterConfig = 0x010101010101;
};

struct IsResetLoad3dConfig {
    bool isSetFMatrix = true;
    bool isSetPadding = true;
};
inline constexpr IsResetLoad3dConfig IS_RESER_LOAD3D_DEFAULT_CONFIG{};

struct LoadDataRepeatParam {
    LoadDataRepeatParam() {}
    LoadDataRepeatParam(uint16_t stride, uint8_t repeats, uint8_t mode)
        : repeatStride(stride), repeatTime(repeats), repeatMode(mode) {}

    uint16_t repeatStride = 0;
    uint8_t repeatTime = 1, repeatMode = 0;
};

template <typename T>
struct InitConstValueParams {
    InitConstValueParams() {}
    InitConstValueParams(uint16_t repeats, T value) : repeatTimes(repeats), initValue(value) {}
    InitConstValueParams(uint16_t repeats, uint16_t blocks, uint16_t gap, T value)
        : repeatTimes(repeats), blockNum(blocks), dstGap(gap), initValue(value) {}

    uint16_t repeatTimes = 0, blockNum = 0, dstGap = 0;
    T initValue = 0;
};

struct MmadParams {
    MmadParams() {}
    MmadParams(uint16_t rows, uint16_t columns, uint16_t depth, uint8_t flag, bool fromBias, bool fromZero)
        : m(rows), n(columns), k(depth), unitFlag(flag), cmatrixSource(fromBias), cmatrixInitVal(fromZero) {}
    MmadParams(uint16_t rows, uint16_t columns, uint16_t depth, bool accumulates, int32_t offset, bool sparse,
               bool winogradA, bool winogradB)
        : m(rows),
          n(columns),
          k(depth),
          isBias(accumulates),
          fmOffset(offset),
          enSsparse(sparse),
          enWinogradA(winogradA),
          enWinogradB(winogradB) {}

    uint16_t m = 0, n = 0, k = 0;
    uint8_t unitFlag = 0;
    bool cmatrixSource = false, cmatrixInitVal = true, isBias = false, kDirectionAlign = false, disableGemv = false;
    // The emulated chips take no notice of these.
    int32_t fmOffset = 0;
    bool enSsparse = false, enWinogradA = false, enWinogradB = false;
};

}  // namespace AscendC
