// The parameters of the instructions that empty L0C.
#pragma once

#include <stdint.h>

#include <type_traits>

#include "opsbuild_emu/spec/archs.h"

// clang-format off
enum QuantMode_t {
    NoQuant, F322F16, F322BF16, DEQF16, VDEQF16, QF322B8_PRE, VQF322B8_PRE, REQ8, VREQ8,
    // Those that dav-3510 adds.
    QS322BF16_PRE, VQS322BF16_PRE, QF322F16_PRE, VQF322F16_PRE, QF322BF16_PRE, VQF322BF16_PRE, QF322F32_PRE,
    VQF322F32_PRE, QF322FP8_PRE, VQF322FP8_PRE, QF322HIF8_PRE, VQF322HIF8_PRE, QF322HIF8_PRE_HYBRID,
    VQF322HIF8_PRE_HYBRID,
    // These fail by name.
    DEQS16, VDEQS16, REQ4, VREQ4, QF162B8_PRE, VQF162B8_PRE, QF162S16_PRE, VQF162S16_PRE, QF162S4_PRE, VQF162S4_PRE
};
// clang-format on

namespace AscendC {

using ::QuantMode_t;

enum class CO2Layout : uint8_t { NZ, ROW_MAJOR, COLUMN_MAJOR };

struct FixpipeConfig {
    CO2Layout format;
    bool isToUB = false;
    bool enableFixVal = false;  // The emulated chips take no notice of it.
};
inline constexpr FixpipeConfig CFG_NZ{CO2Layout::NZ};
inline constexpr FixpipeConfig CFG_ROW_MAJOR{CO2Layout::ROW_MAJOR};
inline constexpr FixpipeConfig CFG_COLUMN_MAJOR{CO2Layout::COLUMN_MAJOR};

struct FixpipeParamsV220 {
    FixpipeParamsV220() {}
    FixpipeParamsV220(uint16_t columns, uint16_t rows, uint16_t stripStride, uint32_t pitch, bool relu,
                      QuantMode_t mode = NoQuant, int64_t quantiser = 0, uint16_t matrices = 1,
                      uint16_t sourceMatrixStride = 0, uint16_t matrixStride = 0, uint8_t flag = 0, bool splits = false)
        : nSize(columns),
          mSize(rows),
          srcStride(stripStride),
          dstStride(pitch),
          quantPre(mode),
          deqScalar(quantiser),
          ndNum(matrices),
          srcNdStride(sourceMatrixStride),
          dstNdStride(matrixStride),
          unitFlag(flag),
          reluEn(relu),
          isChannelSplit(splits) {}

    uint16_t nSize = 0, mSize = 0, srcStride = 0;
    uint32_t dstStride = 0;
    QuantMode_t quantPre = NoQuant;
    uint64_t deqScalar = 0;
    uint16_t ndNum = 1, srcNdStride = 0, dstNdStride = 0;
    uint8_t unitFlag = 0;
    bool reluEn = false, isChannelSplit = false;
};

using FixpipeParamsM300 = FixpipeParamsV220;
using FixpipeParamsM310 = FixpipeParamsV220;

struct QuantParams {
    QuantParams(QuantMode_t mode = NoQuant, uint64_t quantiser = 0) : quantPre(mode), deqScalar(quantiser) {}

    QuantMode_t quantPre;
    uint64_t deqScalar;
};

struct Nz2NdParams {
#if OPSBUILD_ARCH_HAS_MX
    Nz2NdParams() {}
    Nz2NdParams(uint16_t matrices, uint16_t sourceStride, uint32_t stride)
        : ndNum(matrices), srcNdStride(sourceStride), dstNdStride(stride) {}
#endif

    bool nz2ndEn = false;
    uint16_t ndNum = 1, srcNdStride = 0;
    std::conditional_t<opsbuild::emu::kKernelArch.fixpipeCountsElements, uint32_t, uint16_t> dstNdStride = 0;
    uint16_t originalNSize = 0;
};

struct Nz2DnParams {
    Nz2DnParams() {}
    Nz2DnParams(uint16_t matrices, uint16_t sourceStride, uint32_t stride, uint16_t rowStep)
        : dnNum(matrices), srcNzMatrixStride(sourceStride), dstDnMatrixStride(stride), srcNzC0Stride(rowStep) {}

    uint16_t dnNum = 1, srcNzMatrixStride = 0;
    uint32_t dstDnMatrixStride = 0;
    uint16_t srcNzC0Stride = 0;
};

enum class ReluMode { NO_RELU, NORMAL_RELU, SCALAR_RELU, VECTOR_RELU };
enum class ClipReluMode { NOCLIP_RELU, CLIP_RELU };

template <CO2Layout layout>
struct TransformParams {
    using PARAMS = std::conditional_t<layout == CO2Layout::NZ, uint8_t,
                                      std::conditional_t<layout == CO2Layout::ROW_MAJOR, Nz2NdParams, Nz2DnParams>>;
};

template <CO2Layout layout = CO2Layout::ROW_MAJOR>
struct FixpipeParamsArch3510 {
    FixpipeParamsArch3510() {}
    FixpipeParamsArch3510(uint16_t columns, uint16_t rows, uint16_t stripStride, uint32_t pitch)
        : nSize(columns), mSize(rows), srcStride(stripStride), dstStride(pitch) {}

    uint16_t nSize = 0, mSize = 0, srcStride = 0;
    uint32_t dstStride = 0;
    QuantMode_t quantPre = NoQuant;
    uint64_t deqScalar = 0;
    uint8_t unitFlag = 0, dualDstCtl = 0;
    bool reluEn = false, subBlockId = false, isChannelSplit = false;
    typename TransformParams<layout>::PARAMS params{};
    // CANN's code for dav-3510 takes no notice of these.
    ReluMode preReluMode = ReluMode::NO_RELU;
    ClipReluMode preClipReluMode = ClipReluMode::NOCLIP_RELU;
    uint64_t reluScalar = 0, vectorRelu = 0;
};
template <CO2Layout layout = CO2Layout::ROW_MAJOR>
using FixpipeParamsC310 = FixpipeParamsArch3510<layout>;

// The older form, which counts bursts of 16 columns and the gaps between them.
template <typename T = int32_t>
struct FixpipeParams {
    FixpipeParams(uint16_t bursts = 1, uint16_t blocks = 1, uint16_t sourceGap = 0, uint32_t destinationGap = 0)
        : cburstNum(bursts), burstLen(blocks), srcStride(sourceGap), dstStride(destinationGap) {}

    uint16_t cburstNum, burstLen, srcStride;
    uint32_t dstStride;  // With nz2ndEn, the pitch of a row.
    QuantParams quantParams;
    Nz2NdParams nz2ndParams;
    uint8_t unitFlag = 0;
    bool reluEn = false;
};

struct DataCopyCO12DstParams {
    DataCopyCO12DstParams() {}
    DataCopyCO12DstParams(uint16_t columns, uint16_t rows, uint32_t pitch, uint16_t stripStride, QuantMode_t mode,
                          uint8_t relu, bool splits, bool toNd)
        : nSize(columns),
          mSize(rows),
          srcStride(stripStride),
          dstStride(pitch),
          quantPre(mode),
          reluPre(relu),
          channelSplit(splits),
          nz2ndEn(toNd) {}

    uint16_t nSize = 0, mSize = 0, srcStride = 0;
    uint32_t dstStride = 0;
    QuantMode_t quantPre = NoQuant;
    uint8_t reluPre = 0, sid = 0, unitFlag = 0, clipReluPre = 0, eltWiseOp = 0;
    bool channelSplit = false, nz2ndEn = false;
};

}  // namespace AscendC
