// The names of atvoss's broadcasting and reducing templates, on the terms of atvoss.h.
#pragma once

#include "op_common/op_host/util/math_util.h"
#include "op_common/op_host/util/platform_util.h"
#include "opsbuild_emu/atvoss.h"
#include "tiling/template_argument.h"

#define OPSBUILD_REFUSED_SCHEDULE(Name)                 \
    template <typename... Types, typename... Arguments> \
    ge::graphStatus Name(const Arguments&...) {         \
        opsbuild::emu::Unsupported(#Name, "of atvoss"); \
    }

namespace Ops {
namespace Base {

struct BroadcastCompileInfo {
    bool isAscendC = false;
    uint64_t coreNum = 0, ubSize = 0;
};

enum class BROADCAST_KERNEL_TYPE : uint32_t { KERNEL_TYPE_BOTH, KERNEL_TYPE_NDDMA, KERNEL_TYPE_UB_BROADCAST };

template <typename Graph>
class BroadcastBaseTiling {
public:
    explicit BroadcastBaseTiling(gert::TilingContext*, uint32_t = 0) {
        opsbuild::emu::Unsupported("BroadcastBaseTiling", "of atvoss");
    }

    OPSBUILD_REFUSED_SCHEDULE(DoTiling)
    OPSBUILD_REFUSED_SCHEDULE(GetSchMode)
    OPSBUILD_REFUSED_SCHEDULE(SetScalar)
    OPSBUILD_REFUSED_SCHEDULE(SetOpInputStorageShapes)
};
OPSBUILD_REFUSED_SCHEDULE(DimensionCollapse)

constexpr uint64_t WORKSPACE_SIZE = opsbuild::emu::kSystemWorkspaceBytes;
constexpr uint64_t BASIC_BLOCK = 64 * 1024, POST_BUF_SIZE = 8 * 1024, CACHE_BUF_SIZE = 16 * 1024;

struct ReduceOpCompileInfo {
    uint64_t vectorCoreNum = 0, ubSize = 0, cacheLineSize = 0, ubBlockSize = 0, vRegSize = 0;
};

struct ReduceOpInputParam {
    uint32_t reservedSize = 0, reservedNode = 0;
    bool isTailAOne = false;
    ge::DataType inputDtype = ge::DT_UNDEFINED, promoteDtpye = ge::DT_UNDEFINED;
    std::vector<int64_t> axes, shape, dimStrides;
};

struct ReduceTilingKey {
    uint32_t patternID = 0, loopARCount = 0, loopInnerARCount = 0;
    bool isContiguous = true, batchInvariant = false;
};

struct ReduceOpTilingData {
    uint64_t outSize, groupR;
    int32_t coreNum, realCoreNum;
    float meanVar;
};

namespace ReduceOpTmpl {
OPSBUILD_REFUSED_SCHEDULE(GetConstInputData)
OPSBUILD_REFUSED_SCHEDULE(GetInputShape)
OPSBUILD_REFUSED_SCHEDULE(GetInputDtype)
OPSBUILD_REFUSED_SCHEDULE(GetInputParam)
}  // namespace ReduceOpTmpl
using namespace ReduceOpTmpl;
OPSBUILD_REFUSED_SCHEDULE(Tiling4ReduceOp)

namespace Vec {
#define OPSBUILD_REDUCTION(Name) \
    template <typename...>       \
    struct Name {};
OPSBUILD_REDUCTION(ReduceSumOp)
OPSBUILD_REDUCTION(ReduceMaxOp)
OPSBUILD_REDUCTION(ReduceMinOp)
OPSBUILD_REDUCTION(ReduceProdOp)
OPSBUILD_REDUCTION(ReduceAllOp)
OPSBUILD_REDUCTION(ReduceAnyOp)
#undef OPSBUILD_REDUCTION
}  // namespace Vec

}  // namespace Base
}  // namespace Ops

#undef OPSBUILD_REFUSED_SCHEDULE

// No key is ever made of these, as the tiling that would choose their values stops first.
#define BRC_TEMP_SCH_MODE_KEY_DECL(name) ASCENDC_TPL_BOOL_DECL(name, 0)
#define BRC_NDDMA_SCH_MODE_KEY_DECL BRC_TEMP_SCH_MODE_KEY_DECL
#define REDUCE_TPL_KEY_DECL() ASCENDC_TPL_BOOL_DECL(Reduction, 0)
#define GEN_REDUCE_TILING_KEY(...) ::opsbuild::emu::Unsupported("GEN_REDUCE_TILING_KEY", "of atvoss")
