#include <algorithm>

#include "../op_kernel/row_softmax_tiling_data.h"
#include "register/op_impl_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {
namespace {

struct RowSoftmaxCompileInfo {};

ge::graphStatus Tiling(gert::TilingContext* context) {
    const gert::Shape x = context->GetInputShape(0)->GetStorageShape();
    const int64_t rowLength = x.GetDimNum() == 0 ? 1 : x.GetDim(x.GetDimNum() - 1);
    if (rowLength == 0 || rowLength > ROW_SOFTMAX_LONGEST_ROW || context->GetOutputShape(0)->GetStorageShape() != x) {
        return ge::GRAPH_FAILED;
    }
    auto* tiling = context->GetTilingData<RowSoftmaxTilingData>();
    tiling->rows = x.GetShapeSize() / rowLength;
    tiling->rowLength = rowLength;
    const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    context->SetBlockDim(std::max<uint64_t>(1, std::min<uint64_t>(tiling->rows, platform.GetCoreNumAiv())));
    context->GetWorkspaceSizes(1)[0] = 0;
    return ge::GRAPH_SUCCESS;
}

ge::graphStatus TilingParse(gert::TilingParseContext*) { return ge::GRAPH_SUCCESS; }

}  // namespace

IMPL_OP_OPTILING(RowSoftmax).Tiling(Tiling).TilingParse<RowSoftmaxCompileInfo>(TilingParse);

}  // namespace optiling
