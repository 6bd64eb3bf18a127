// What describes a softmax, and the functions with which a kernel makes a tiling for itself.
#pragma once

#include "basic_api/kernel_tensor.h"
#include "kernel_tiling/kernel_tiling.h"
#include "opsbuild_emu/softmax_plan.h"

namespace AscendC {

enum class SoftmaxMode { SOFTMAX_NORMAL, SOFTMAX_OUTPUT_WITHOUT_BRC };

struct SoftmaxConfig {
    constexpr SoftmaxConfig(bool checksTiling, uint32_t rows = 0, uint32_t length = 0,
                            SoftmaxMode outputs = SoftmaxMode::SOFTMAX_NORMAL)
        : isCheckTiling(checksTiling), oriSrcM(rows), oriSrcK(length), mode(outputs) {}

    bool isCheckTiling;
    uint32_t oriSrcM;
    uint32_t oriSrcK;
    SoftmaxMode mode;
};
inline constexpr SoftmaxConfig SOFTMAX_DEFAULT_CFG = {true};

struct SoftMaxShapeInfo {
    uint32_t srcM = 0;
    uint32_t srcK = 0;
    uint32_t oriSrcM = 0;
    uint32_t oriSrcK = 0;
};

struct SoftMaxParams {
    uint32_t srcM = 0;
    uint32_t srcK = 0;
    uint32_t oriSrcM = 0;
    uint32_t oriSrcK = 0;
    uint32_t loopCnt = 1;
    uint32_t splitMeanCnt = 8;
    float alpha = 0.9375;
};

struct LastAxisShapeND {
    uint32_t m;
    uint32_t k;
};

struct ReduceLastND {
    uint32_t originalSrcM, originalSrcK, srcM, srcK, dstM, dstK;
};

struct BroadCastLastND {
    uint32_t dstM, dstK, srcM, srcK;
};

inline constexpr uint8_t SOFTMAX_BASIC_TILE_NUM = 8;
inline constexpr uint32_t SOFTMAX_SHAPE_NZ_BASIC_COUNT = 16;
inline constexpr uint32_t SCALAR_STACK_DEPTH = 8;

namespace detail {

namespace plan = opsbuild::emu::plan;

inline LastAxisShapeND RowsOfShape(const uint32_t* shape, int dimensions) {
    if (dimensions == 0) return {0, 0};
    uint32_t rows = 1;
    for (int axis = 0; axis + 1 < dimensions; ++axis) rows *= shape[axis];
    return {rows, shape[dimensions - 1]};
}

}  // namespace detail

inline LastAxisShapeND GetLastAxisShapeND(const ShapeInfo& info) {
    return detail::RowsOfShape(info.shape, info.shapeDim);
}
inline LastAxisShapeND GetLastAxisOriginShapeND(const ShapeInfo& info) {
    return detail::RowsOfShape(info.originalShape, info.originalShapeDim);
}

// Only the original rows are cut into pieces. Here and in the next two, `room` counts floats.
inline bool SoftMaxTilingFunc(uint32_t room, const SoftMaxShapeInfo& shape, SoftMaxTiling& tiling, uint32_t typeSize,
                              uint32_t statisticSize, bool isBasicBlock = false, bool isDataFormatNZ = false) {
    namespace plan = detail::plan;
    const uint32_t width = plan::StatisticWidth(statisticSize);
    const uint32_t perRow =
        isDataFormatNZ ? shape.srcK + SOFTMAX_SHAPE_NZ_BASIC_COUNT : plan::SoftmaxRow(shape.srcK, width, typeSize == 2);
    uint32_t piece = plan::RowsThatFit(shape.srcM, room, perRow, 1);
    if (isBasicBlock && !isDataFormatNZ) piece = plan::InBasicBlocks(piece, shape.srcM, shape.srcK);
    piece = plan::RowsThatFit(shape.oriSrcM, piece, 1);
    tiling = plan::SoftmaxInPieces<SoftMaxTiling>(shape.oriSrcM, shape.srcK, width, piece);
    tiling.srcM = tiling.outMaxM = shape.srcM;
    tiling.srcSize = shape.srcM * shape.srcK;
    tiling.outMaxSize = shape.srcM * width;
    return true;
}

inline bool SoftMaxGradTilingFunc(uint32_t room, const LastAxisShapeND& shape, SoftMaxTiling& tiling, uint32_t width,
                                  bool isFront = false, bool isBasicBlock = false, bool isDataFormatNZ = false) {
    namespace plan = detail::plan;
    const uint32_t perRow = plan::GradientRow(shape.k, width, width != plan::kBlock, isFront && !isDataFormatNZ);
    const uint32_t piece = plan::RowsThatFit(shape.m, room, perRow);
    tiling = plan::SoftmaxInPieces<SoftMaxTiling>(
        shape.m, shape.k, width, isBasicBlock && isFront ? plan::InBasicBlocks(piece, shape.m, shape.k) : piece);
    return true;
}

constexpr SoftMaxTiling SoftMaxFlashV2TilingFuncImpl(uint32_t rows, uint32_t length, uint32_t typeSize,
                                                     uint32_t statisticSize, uint32_t room, bool /* isUpdate */ = false,
                                                     bool isBasicBlock = false, bool isDataFormatNZ = false,
                                                     bool packed = false) {
    namespace plan = detail::plan;
    const uint32_t width = plan::StatisticWidth(statisticSize);
    return plan::SoftmaxInPieces<SoftMaxTiling>(
        rows, length, width,
        plan::FlashV2PieceInKernel(rows, length, width, room, typeSize == 2, isBasicBlock, isDataFormatNZ, packed));
}

constexpr SoftMaxTiling SoftMaxFlashV2TilingFunc(const SoftMaxShapeInfo& shape, uint32_t typeSize,
                                                 uint32_t statisticSize, uint32_t workSize, bool isUpdate = false,
                                                 bool isBasicBlock = false, bool isDataFormatNZ = false,
                                                 bool packed = false) {
    return SoftMaxFlashV2TilingFuncImpl(shape.srcM, shape.srcK, typeSize, statisticSize, workSize / sizeof(float),
                                        isUpdate, isBasicBlock, isDataFormatNZ, packed);
}

}  // namespace AscendC
