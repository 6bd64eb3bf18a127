#include "row_softmax_tiling_data.h"
#include "row_softmax_vector.h"

extern "C" __global__ __aicore__ void row_softmax(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    using namespace AscendC;
    using T = DTYPE_X;
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    REGISTER_TILING_DEFAULT(RowSoftmaxTilingData);
    GET_TILING_DATA_WITH_STRUCT(RowSoftmaxTilingData, tilingData, tiling);
    const uint32_t length = tilingData.rowLength;
    const DataCopyExtParams oneRow{1, static_cast<uint32_t>(length * sizeof(T)), 0, 0, 0};

    GlobalTensor<T> xGm, yGm;
    xGm.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(x), tilingData.rows * length);
    yGm.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(y), tilingData.rows * length);
    TPipe pipe;
    TQue<TPosition::VECIN, 1> xQueue;
    TQue<TPosition::VECOUT, 1> yQueue;
    TBuf<TPosition::VECCALC> powers;
    pipe.InitBuffer(xQueue, 2, oneRow.blockLen);
    pipe.InitBuffer(yQueue, 2, oneRow.blockLen);
    pipe.InitBuffer(powers, length * sizeof(float));

    for (uint64_t row = GetBlockIdx(); row < tilingData.rows; row += GetBlockNum()) {
        LocalTensor<T> xRow = xQueue.AllocTensor<T>();
        DataCopyPad(xRow, xGm[row * length], oneRow, DataCopyPadExtParams<T>{});
        xQueue.EnQue(xRow);
        xRow = xQueue.DeQue<T>();
        LocalTensor<T> yRow = yQueue.AllocTensor<T>();
        asc_vf_call<NsRowSoftmax::Softmax<T>>((__ubuf__ T*)yRow.GetPhyAddr(), (__ubuf__ T*)xRow.GetPhyAddr(),
                                              (__ubuf__ float*)powers.Get<float>().GetPhyAddr(), length);
        xQueue.FreeTensor(xRow);
        yQueue.EnQue(yRow);
        yRow = yQueue.DeQue<T>();
        DataCopyPad(yGm[row * length], yRow, oneRow);
        yQueue.FreeTensor(yRow);
    }
}
