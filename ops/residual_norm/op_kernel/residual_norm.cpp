#include "residual_norm.h"

extern "C" __global__ __aicore__ void residual_norm(GM_ADDR xIn, GM_ADDR residualIn, GM_ADDR gammaIn, GM_ADDR yOut,
                                                    GM_ADDR sumOut, GM_ADDR workspace, GM_ADDR tiling) {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    REGISTER_TILING_DEFAULT(ResidualNormTilingData);
    GET_TILING_DATA_WITH_STRUCT(ResidualNormTilingData, tilingData, tiling);
    AscendC::TPipe pipe;
    NsResidualNorm::Kernel kernel(pipe, tilingData);
    kernel.Bind(xIn, residualIn, gammaIn, yOut, sumOut);
    if (TILING_KEY_IS(1)) {
        kernel.ShortRows();
    } else if (TILING_KEY_IS(2)) {
        kernel.LongRows();
    }
}
