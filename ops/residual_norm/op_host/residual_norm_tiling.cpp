#include <algorithm>

#include "../op_kernel/residual_norm_tiling_data.h"
#include "register/op_impl_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {
namespace {

// Five tensors take 8 bytes each, and the scratch tile 4.
constexpr uint64_t TILE_BYTES_PER_ELEMENT = 44;
// For padding, the partial sums, and APIs that use the end of UB.
constexpr uint64_t SPARE_UB_BYTES = 32 * 1024;

struct ResidualNormCompileInfo {};

ge::graphStatus Tiling(gert::TilingContext* context) {
    const auto input = [&](size_t index) { return context->GetInputShape(index)->GetStorageShape(); };
    const auto output = [&](size_t index) { return context->GetOutputShape(index)->GetStorageShape(); };
    const gert::Shape x = input(0);
    const int64_t rowLength = x.GetDimNum() == 0 ? 1 : x.GetDim(x.GetDimNum() - 1);
    if (rowLength == 0 || input(2).GetShapeSize() != rowLength || input(1) != x || output(0) != x || output(1) != x) {
        return ge::GRAPH_FAILED;
    }

    const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    uint64_t ubBytes = 0;
    platform.GetCoreMemSize(platform_ascendc::CoreMemType::UB, ubBytes);
    const uint64_t unit = RESIDUAL_NORM_ALIGNMENT;

    auto* tiling = context->GetTilingData<ResidualNormTilingData>();
    tiling->rows = x.GetShapeSize() / rowLength;
    tiling->rowLength = rowLength;
    tiling->tileLength = (ubBytes - SPARE_UB_BYTES) / TILE_BYTES_PER_ELEMENT / unit * unit;
    tiling->inverseRowLength = 1.0f / rowLength;
    tiling->epsilon = *context->GetAttrs()->GetAttrPointer<float>(0);
    context->SetTilingKey(tiling->rowLength <= tiling->tileLength ? 1 : 2);
    context->SetBlockDim(std::max<uint64_t>(1, std::min<uint64_t>(tiling->rows, platform.GetCoreNumAiv())));
    context->GetWorkspaceSizes(1)[0] = 0;
    return ge::GRAPH_SUCCESS;
}

ge::graphStatus TilingParse(gert::TilingParseContext*) { return ge::GRAPH_SUCCESS; }

}  // namespace

IMPL_OP_OPTILING(ResidualNorm).Tiling(Tiling).TilingParse<ResidualNormCompileInfo>(TilingParse);

}  // namespace optiling
