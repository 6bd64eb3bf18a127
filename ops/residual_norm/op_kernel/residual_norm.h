#ifndef RESIDUAL_NORM_H
#define RESIDUAL_NORM_H

#include "residual_norm_tiles.h"
#include "residual_norm_tiling_data.h"

namespace NsResidualNorm {

using Tile = AscendC::LocalTensor<float>;

class Kernel {
public:
    __aicore__ inline Kernel(AscendC::TPipe& pipe, const ResidualNormTilingData& tiling) : tiling_(tiling) {
        x_.Init(pipe, tiling.tileLength);
        residual_.Init(pipe, tiling.tileLength);
        gamma_.Init(pipe, tiling.tileLength);
        y_.Init(pipe, tiling.tileLength);
        sum_.Init(pipe, tiling.tileLength);
        pipe.InitBuffer(scratch_, tiling.tileLength * sizeof(float));
        pipe.InitBuffer(partialSums_, tiling.tileLength / 8);  // At least a float for every 64, in whole blocks.
    }

    __aicore__ inline void Bind(GM_ADDR x, GM_ADDR residual, GM_ADDR gamma, GM_ADDR y, GM_ADDR sum) {
        x_.Bind(x);
        residual_.Bind(residual);
        gamma_.Bind(gamma);
        y_.Bind(y);
        sum_.Bind(sum);
    }

    __aicore__ inline void ShortRows() {
        const Share rows = ShareOf(tiling_.rows, 1);
        const uint32_t count = tiling_.rowLength;
        const Tile gamma = gamma_.Load(0, count);
        for (uint64_t row = rows.start; row < rows.end; ++row) {
            const Tile sum = sum_.Start();
            AddInputs(sum, row * count, count);
            Finish(sum, gamma, Scale(SumOfSquares(sum, count)), row * count, count);
        }
        gamma_.Release();
    }

    // The first pass over a row finds its scale, and the second applies it.
    __aicore__ inline void LongRows() {
        const Share rows = ShareOf(tiling_.rows, 1);
        const uint64_t length = tiling_.rowLength;
        for (uint64_t row = rows.start; row < rows.end; ++row) {
            float squares = 0;
            for (uint64_t column = 0; column < length; column += tiling_.tileLength) {
                const uint32_t count = Smaller(tiling_.tileLength, length - column);
                AddInputs(scratch_.Get<float>(), row * length + column, count);
                squares += SumOfSquares(scratch_.Get<float>(), count);
            }
            for (uint64_t column = 0; column < length; column += tiling_.tileLength) {
                const uint32_t count = Smaller(tiling_.tileLength, length - column);
                const Tile sum = sum_.Start();
                AddInputs(sum, row * length + column, count);
                Finish(sum, gamma_.Load(column, count), Scale(squares), row * length + column, count);
            }
        }
        gamma_.Release();
    }

private:
    __aicore__ inline void AddInputs(const Tile& sum, uint64_t offset, uint32_t count) {
        const Tile x = x_.Load(offset, count);
        const Tile residual = residual_.Load(offset, count);
        AscendC::Add(sum, x, residual, count);
        AscendC::PipeBarrier<PIPE_V>();
        x_.Release();
        residual_.Release();
    }

    __aicore__ inline float SumOfSquares(const Tile& sum, uint32_t count) {
        const Tile scratch = scratch_.Get<float>();
        const Tile partialSums = partialSums_.Get<float>();
        AscendC::Mul(scratch, sum, sum, count);
        AscendC::PipeBarrier<PIPE_V>();
        AscendC::ReduceSum(partialSums, scratch, partialSums, count);
        Wait<AscendC::HardEvent::V_S>();
        const float squares = partialSums.GetValue(0);
        Wait<AscendC::HardEvent::S_V>();
        return squares;
    }

    __aicore__ inline float Scale(float squares) const {
        return 1.0f / sqrt(squares * tiling_.inverseRowLength + tiling_.epsilon);
    }

    __aicore__ inline void Finish(const Tile& sum, const Tile& gamma, float scale, uint64_t offset, uint32_t count) {
        const Tile y = y_.Start();
        AscendC::Muls(y, sum, scale, count);
        AscendC::PipeBarrier<PIPE_V>();
        AscendC::Mul(y, y, gamma, count);
        y_.Store(offset, count);
        sum_.Store(offset, count);
    }

    template <AscendC::HardEvent event>
    __aicore__ inline static void Wait() {
        const auto id = GetTPipePtr()->FetchEventID(event);
        AscendC::SetFlag<event>(id);
        AscendC::WaitFlag<event>(id);
    }

    const ResidualNormTilingData& tiling_;
    Input<ORIG_DTYPE_X> x_, residual_, gamma_;
    Output<ORIG_DTYPE_X> y_, sum_;
    AscendC::TBuf<AscendC::TPosition::VECCALC> scratch_, partialSums_;
};

}  // namespace NsResidualNorm

#endif
