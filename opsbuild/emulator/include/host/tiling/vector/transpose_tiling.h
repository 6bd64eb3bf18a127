// The temporary sizes and tilings of Transpose and TransData.
#pragma once

#include <vector>

#include "opsbuild_emu/transpose_plan.h"
#include "tiling/vector/tiling_forms.h"

// Tiling code uses these too. A file with kernels in it has the kernels' own.
#ifdef __NPU_ARCH__
#include "basic_api/kernel_type.h"
#else
namespace AscendC {
constexpr uint32_t BLOCK_CUBE = 16, ONE_BLK_SIZE = 32;
constexpr int32_t CUBE_MAX_SIZE = 256;
}  // namespace AscendC
#endif

namespace AscendC {

constexpr uint32_t TWO_TIMES = 2;

namespace sizing {

namespace plan = opsbuild::emu::plan;

// The tiling is numbered parameters, whose meaning depends on the kind. The shape is B, N, S and H/N.
inline std::vector<uint32_t> HeadParameters(const ge::Shape& shape, uint32_t workSize, uint32_t typeSize,
                                            uint32_t kind) {
    using plan::kStrip;
    const uint32_t block = PerBlock(typeSize), batches = Dim(shape, 0), heads = Dim(shape, 1), size = Dim(shape, 3);
    const uint32_t rows = Up(Dim(shape, 2), kStrip), columns = Up(size, kStrip), merged = Up(heads * size, kStrip);
    const uint32_t strip = rows * kStrip, apartBatch = heads * rows * columns, mergedBatch = rows * merged;
    const uint32_t piece = Down(workSize / typeSize, kStrip * kStrip), pieces = piece == 0 ? 0 : strip / piece;
    // clang-format off
    switch (kind) {
        case plan::kSwapToNd:
        case plan::kSwapToNz:
            return {block, batches, heads, columns, rows, columns / kStrip, piece, piece / kStrip, strip, pieces,
                    strip - pieces * piece, rows * columns, apartBatch, heads * columns, heads * kStrip,
                    piece / kStrip * pieces * heads * columns};
        case plan::kSplitToNz:
            return {block, batches, heads, size, kStrip / block, heads * size, merged / kStrip, rows / kStrip, merged,
                    rows, columns / kStrip, columns, columns - size, strip, heads * columns / kStrip, apartBatch,
                    mergedBatch};
        case plan::kSplitToNd:
            return {block, batches, heads, size, heads * size, merged / kStrip, rows / kStrip, columns / kStrip,
                    columns, columns - size, strip, heads * columns / kStrip, rows * columns, columns * kStrip,
                    columns * block, apartBatch, mergedBatch, kStrip / block};
        default:
            return {block, batches, heads, size, heads * size, merged / kStrip, rows / kStrip, columns / kStrip,
                    merged, strip, merged * kStrip, merged * block, apartBatch, mergedBatch, kStrip / block};
    }
    // clang-format on
}

inline std::vector<uint32_t> TransposeParameters(const ge::Shape& shape, uint32_t workSize, uint32_t typeSize,
                                                 uint32_t kind) {
    const uint32_t first = Dim(shape, 0), second = Dim(shape, 1), block = PerBlock(typeSize);
    if (kind >= plan::kSwapToNd && kind < plan::kMatrix) return HeadParameters(shape, workSize, typeSize, kind);
    if (kind == plan::kMatrix) return {block, first, second, first / plan::kStrip, first, second / block};
    if (shape.GetDimNum() == 2) return {1, first, second};
    return {first, second, Dim(shape, 2)};
}

}  // namespace sizing

inline void GetTransposeMaxMinTmpSize(const ge::Shape& shape, uint32_t typeSize, uint32_t kind, uint32_t& maxValue,
                                      uint32_t& minValue) {
    namespace plan = sizing::plan;
    maxValue = minValue = plan::LeastForTranspose(kind, typeSize);
    if (kind == plan::kSwapToNd || kind == plan::kSwapToNz)
        maxValue *= sizing::Units(sizing::Dim(shape, 2), plan::kStrip);
}
inline void GetConfusionTransposeMaxMinTmpSize(const ge::Shape& shape, uint32_t typeSize, uint32_t kind,
                                               uint32_t& maxValue, uint32_t& minValue) {
    GetTransposeMaxMinTmpSize(shape, typeSize, kind, maxValue, minValue);
}

template <typename Tiling>
void GetTransposeTilingInfo(const ge::Shape& shape, uint32_t workSize, uint32_t typeSize, uint32_t kind,
                            Tiling& result) {
    if (typeSize == 0) return;
    const std::vector<uint32_t> parameters = sizing::TransposeParameters(shape, workSize, typeSize, kind);
    tiling::ConfusionTransposeTiling plain;
    std::memcpy(static_cast<void*>(&plain), parameters.data(), parameters.size() * sizeof(uint32_t));
    result = plain;
}
template <typename Tiling>
void GetConfusionTransposeTilingInfo(const ge::Shape& shape, uint32_t workSize, uint32_t typeSize, uint32_t kind,
                                     Tiling& result) {
    GetTransposeTilingInfo(shape, workSize, typeSize, kind, result);
}
template <typename Tiling>
void GetConfusionTransposeOnlyTilingInfo(const ge::Shape& shape, uint32_t workSize, uint32_t typeSize, Tiling& result) {
    GetTransposeTilingInfo(shape, workSize, typeSize, sizing::plan::kMatrix, result);
}

inline bool GetTransDataMaxMinTmpSize(const platform_ascendc::PlatformAscendC&, const ge::Shape& from,
                                      const ge::Shape& to, ge::DataType type, const TransDataConfig& config,
                                      uint32_t& maxValue, uint32_t& minValue) {
    using namespace sizing;
    const bool toPlain = config.dstFormat == DataFormat::NCDHW;
    const DataFormat other = toPlain ? config.srcFormat : config.dstFormat;
    const ge::Shape &plain = toPlain ? to : from, &blocked = toPlain ? from : to;
    if (ge::GetSizeByDataType(type) != 2 || plain.GetDimNum() != 5 ||
        (!toPlain && config.srcFormat != DataFormat::NCDHW)) {
        return false;
    }
    const uint32_t sizes[] = {Dim(plain, 0), Dim(plain, 1), Dim(plain, 2), Dim(plain, 3), Dim(plain, 4)};
    const int64_t strips = Units(sizes[1], plan::kStrip), strip = plan::kStrip;
    const std::vector<int64_t> fractal{sizes[2], strips, sizes[3], sizes[4], Units(sizes[0], plan::kStrip),
                                       strip,    strip};
    const std::vector<int64_t> bySample{sizes[0], sizes[2], strips, sizes[3], sizes[4], strip};
    const bool isFractal = other == DataFormat::FRACTAL_Z_3D;
    if ((!isFractal && other != DataFormat::NDC1HWC0) || blocked.GetDims() != (isFractal ? fractal : bySample)) {
        return false;
    }
    maxValue = minValue = plan::TransDataBytes(sizes, isFractal, toPlain);
    return true;
}

}  // namespace AscendC
