// Moves tiles of any length between global memory and UB, and converts them to and from the type of the arithmetic.
#ifndef RESIDUAL_NORM_TILES_H
#define RESIDUAL_NORM_TILES_H

#include "kernel_operator.h"

namespace NsResidualNorm {

// With two buffers in each queue, one tile is copied while another is computed.
constexpr uint8_t BUFFER_COUNT = 2;
// Each tensor starts 256 bytes later in UB's banks than the one before, so that an instruction can read both at once.
constexpr uint32_t BANK_PADDING = 256 / BUFFER_COUNT;

template <typename StoredType, typename ComputedType, uint32_t bits>
struct ElementOf {
    using Stored = StoredType;
    using Computed = ComputedType;
    static constexpr bool IS_WIDENED = sizeof(Computed) != sizeof(Stored);
    static constexpr uint32_t BITS = bits;
};

template <int dtype>
struct Element;
template <>
struct Element<DT_FLOAT16> : ElementOf<half, float, 16> {};
template <>
struct Element<DT_FLOAT> : ElementOf<float, float, 32> {};
template <>
struct Element<DT_BF16> : ElementOf<bfloat16_t, float, 16> {};

__aicore__ inline uint64_t Smaller(uint64_t left, uint64_t right) { return left < right ? left : right; }

struct Share {
    uint64_t start;
    uint64_t end;
};

// This core's part of `length` items, which are dealt out evenly in pieces of `unit`.
__aicore__ inline Share ShareOf(uint64_t length, uint64_t unit) {
    const uint64_t pieces = (length + unit - 1) / unit;
    const uint64_t block = AscendC::GetBlockIdx();
    const uint64_t blocks = AscendC::GetBlockNum();
    return {pieces * block / blocks * unit, Smaller(pieces * (block + 1) / blocks * unit, length)};
}

// What inputs and outputs have in common. Offsets and counts are in elements.
template <int dtype, AscendC::TPosition position>
class Port {
public:
    using Stored = typename Element<dtype>::Stored;
    using Computed = typename Element<dtype>::Computed;
    using Tile = AscendC::LocalTensor<Computed>;

    __aicore__ inline void Init(AscendC::TPipe& pipe, uint32_t tileLength) {
        pipe.InitBuffer(queue_, BUFFER_COUNT, Bytes(tileLength) + BANK_PADDING);
        if constexpr (IS_WIDENED) {
            pipe.InitBuffer(computed_, tileLength * sizeof(float));
        }
    }

    __aicore__ inline void Bind(GM_ADDR address) { global_.SetGlobalBuffer(address); }

protected:
    static constexpr bool IS_WIDENED = Element<dtype>::IS_WIDENED;

    __aicore__ inline static uint64_t Bytes(uint64_t count) { return (count * Element<dtype>::BITS + 7) / 8; }

    // DataCopyPad moves any number of bytes. DataCopy would round the last tile down to 32.
    __aicore__ inline static AscendC::DataCopyExtParams OneRun(uint32_t count) {
        return {1, static_cast<uint32_t>(Bytes(count)), 0, 0, 0};
    }

    AscendC::GlobalTensor<uint8_t> global_;
    AscendC::TQue<position, 1> queue_;
    AscendC::TBuf<AscendC::TPosition::VECCALC> computed_;
    AscendC::LocalTensor<uint8_t> buffer_;
};

template <int dtype>
class Input : public Port<dtype, AscendC::TPosition::VECIN> {
    using Base = Port<dtype, AscendC::TPosition::VECIN>;

public:
    // The tile lasts until Release, or the next Load.
    __aicore__ inline typename Base::Tile Load(uint64_t offset, uint32_t count) {
        Release();
        const auto empty = this->queue_.template AllocTensor<uint8_t>();
        const AscendC::DataCopyPadExtParams<uint8_t> noPadding{false, 0, 0, 0};
        AscendC::DataCopyPad(empty, this->global_[Base::Bytes(offset)], Base::OneRun(count), noPadding);
        this->queue_.EnQue(empty);
        this->buffer_ = this->queue_.template DeQue<uint8_t>();
        isHeld_ = true;
        const auto stored = this->buffer_.template ReinterpretCast<typename Base::Stored>();
        if constexpr (Base::IS_WIDENED) {
            const auto tile = this->computed_.template Get<float>();
            AscendC::PipeBarrier<PIPE_V>();
            Widen(tile, stored, count);
            AscendC::PipeBarrier<PIPE_V>();
            Release();
            return tile;
        } else {
            return stored;
        }
    }

    __aicore__ inline void Release() {
        if (isHeld_) {
            this->queue_.FreeTensor(this->buffer_);
        }
        isHeld_ = false;
    }

private:
    template <typename T>
    __aicore__ inline void Widen(const AscendC::LocalTensor<float>& tile, const AscendC::LocalTensor<T>& stored,
                                 uint32_t count) {
        AscendC::Cast(tile, stored, AscendC::RoundMode::CAST_NONE, count);
    }

    bool isHeld_ = false;
};

template <int dtype>
class Output : public Port<dtype, AscendC::TPosition::VECOUT> {
    using Base = Port<dtype, AscendC::TPosition::VECOUT>;

public:
    // A tile to compute into, which lasts until Store.
    __aicore__ inline typename Base::Tile Start() {
        this->buffer_ = this->queue_.template AllocTensor<uint8_t>();
        AscendC::PipeBarrier<PIPE_V>();
        if constexpr (Base::IS_WIDENED) {
            return this->computed_.template Get<float>();
        } else {
            return this->buffer_.template ReinterpretCast<typename Base::Stored>();
        }
    }

    __aicore__ inline void Store(uint64_t offset, uint32_t count) {
        if (count != 0) {
            Narrow(count);
            this->queue_.EnQue(this->buffer_);
            this->buffer_ = this->queue_.template DeQue<uint8_t>();
            AscendC::DataCopyPad(this->global_[Base::Bytes(offset)], this->buffer_, Base::OneRun(count));
        }
        this->queue_.FreeTensor(this->buffer_);
    }

private:
    __aicore__ inline void Narrow(uint32_t count) {
        const auto stored = this->buffer_.template ReinterpretCast<typename Base::Stored>();
        AscendC::PipeBarrier<PIPE_V>();
        if constexpr (Base::IS_WIDENED) {
            AscendC::Cast(stored, this->computed_.template Get<float>(), AscendC::RoundMode::CAST_RINT, count);
        }
    }
};

}  // namespace NsResidualNorm

#endif
