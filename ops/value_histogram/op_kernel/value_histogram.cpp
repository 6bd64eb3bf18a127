// A SIMT kernel. The threads of each core count their share in UB, and then add that to the output.
#include "kernel_operator.h"
#include "simt_api/asc_simt.h"
#include "value_histogram_tiling_data.h"

template <typename T>
__simt_vf__ __launch_bounds__(VALUE_HISTOGRAM_THREADS) inline void CountValues(__gm__ T* x, __gm__ int32_t* counts,
                                                                               ValueHistogramTilingData tiling) {
    __ubuf__ int32_t own[VALUE_HISTOGRAM_MOST_BINS];
    for (uint32_t bin = threadIdx.x; bin < tiling.bins; bin += blockDim.x) {
        own[bin] = 0;
    }
    asc_syncthreads();
    for (uint32_t index = blockIdx.x * blockDim.x + threadIdx.x; index < tiling.length;
         index += gridDim.x * blockDim.x) {
        const float value = static_cast<float>(x[index]);
        if (value >= tiling.least && value < tiling.most) {
            // Rounding may take a value just below the end past the last bin.
            const uint32_t bin = __float2uint_rd((value - tiling.least) * tiling.binsPerUnit);
            asc_atomic_add(own + umin(bin, tiling.bins - 1), 1);
        }
    }
    asc_syncthreads();
    for (uint32_t bin = threadIdx.x; bin < tiling.bins; bin += blockDim.x) {
        if (own[bin] != 0) {
            asc_atomic_add(counts + bin, own[bin]);
        }
    }
}

extern "C" __global__ __aicore__ void value_histogram(GM_ADDR x, GM_ADDR counts, GM_ADDR workspace, GM_ADDR tiling) {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    REGISTER_TILING_DEFAULT(ValueHistogramTilingData);
    GET_TILING_DATA_WITH_STRUCT(ValueHistogramTilingData, tilingData, tiling);
    asc_vf_call<CountValues<DTYPE_X>>(dim3(VALUE_HISTOGRAM_THREADS), reinterpret_cast<__gm__ DTYPE_X*>(x),
                                      reinterpret_cast<__gm__ int32_t*>(counts), tilingData);
}
