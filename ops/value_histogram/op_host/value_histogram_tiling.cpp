#include <algorithm>
#include <cmath>

#include "../op_kernel/value_histogram_tiling_data.h"
#include "register/op_impl_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {
namespace {

// With less to do, a core would spend its time on clearing and merging its counts.
constexpr uint64_t LEAST_PER_CORE = 8 * VALUE_HISTOGRAM_THREADS;

struct ValueHistogramCompileInfo {};

ge::graphStatus Tiling(gert::TilingContext* context) {
    const gert::RuntimeAttrs* attributes = context->GetAttrs();
    const int64_t bins = *attributes->GetAttrPointer<int64_t>(0);
    const float least = *attributes->GetAttrPointer<float>(1);
    const float most = *attributes->GetAttrPointer<float>(2);
    const int64_t length = context->GetInputShape(0)->GetStorageShape().GetShapeSize();
    if (bins < 1 || bins > VALUE_HISTOGRAM_MOST_BINS || !(least < most) || !std::isfinite(most - least) ||
        length > INT32_MAX || context->GetOutputShape(0)->GetStorageShape().GetShapeSize() != bins) {
        return ge::GRAPH_FAILED;
    }

    *context->GetTilingData<ValueHistogramTilingData>() = {static_cast<uint32_t>(length), static_cast<uint32_t>(bins),
                                                           least, most, bins / (most - least)};
    const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    context->SetBlockDim(std::min<uint64_t>(length / LEAST_PER_CORE + 1, platform.GetCoreNumAiv()));
    context->GetWorkspaceSizes(1)[0] = 0;
    return ge::GRAPH_SUCCESS;
}

ge::graphStatus TilingParse(gert::TilingParseContext*) { return ge::GRAPH_SUCCESS; }

}  // namespace

IMPL_OP_OPTILING(ValueHistogram).Tiling(Tiling).TilingParse<ValueHistogramCompileInfo>(TilingParse);

}  // namespace optiling
