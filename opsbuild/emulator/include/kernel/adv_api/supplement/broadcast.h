// Broadcasting along any of up to nine axes.
#pragma once

#include "adv_api/array.h"
#include "opsbuild_emu/supplement.h"

namespace AscendC {

struct BroadcastTiling : detail::supplement::BroadcastPlan {};

namespace detail {

// For an API that only moves elements, whatever they are.
template <typename T>
advanced::Array WordsOf(const LocalTensor<T>& tensor) {
    using opsbuild::emu::DType;
    constexpr size_t kBytes = sizeof(PrimT<T>);
    static_assert(kBytes == 1 || kBytes == 2 || kBytes == 4 || kBytes == 8, "elements have 1, 2, 4 or 8 bytes");
    constexpr DType kWord[] = {DType::kUint8, DType::kUint16, DType::kUint32, DType::kUint64};
    return {Strided(tensor).tensor, kWord[__builtin_ctz(kBytes)], tensor.GetSize()};
}

template <int rank>
constexpr int ConstantRank() {
    static_assert(rank == -1 || (rank >= 1 && rank <= 9), "constRank is -1, or from 1 to 9");
    return rank;
}

}  // namespace detail

// The constant shapes are reserved, and CANN's code does not read them.
template <typename T, int constRank = -1, uint32_t* constDstShape = nullptr, uint32_t* constSrcShape = nullptr>
void GetBroadcastTilingInfo(uint32_t rank, const uint32_t* dstShape, const uint32_t* srcShape, bool srcInnerPad,
                            BroadcastTiling& tiling) {
    detail::supplement::PlanBroadcast(
        tiling, rank, {dstShape, srcShape, detail::ConstantRank<constRank>(), srcInnerPad}, sizeof(PrimT<T>));
}

template <typename T, int constRank = -1, uint32_t* constDstShape = nullptr, uint32_t* constSrcShape = nullptr,
          bool constSrcInnerPad = false>
void Broadcast(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t* dstShape, const uint32_t* srcShape,
               BroadcastTiling* tiling) {
    detail::supplement::BroadcastByPlan(detail::WordsOf(dst), detail::WordsOf(src),
                                        {dstShape, srcShape, detail::ConstantRank<constRank>(), constSrcInnerPad},
                                        tiling);
}

// These go by the shapes alone, and need no temporary buffer.
#define OPSBUILD_BROADCAST(Name)                                                                                    \
    template <typename T, int32_t dim, int32_t axis, bool isReuseSource = false>                                    \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t* dstShape,                       \
              const uint32_t* srcShape, const detail::Temporary& = {}) {                                            \
        static_assert(sizeof(PrimT<T>) <= 4, "for elements of 8 bytes, use the form that takes a BroadcastTiling"); \
        using opsbuild::emu::Argument;                                                                              \
        Validate(detail::apis::kShapedBroadcast, Argument{"dim", dim}, Argument{"axis", axis});                     \
        BroadcastTiling tiling;                                                                                     \
        GetBroadcastTilingInfo<T>(dim, dstShape, srcShape, false, tiling);                                          \
        Broadcast(dst, src, dstShape, srcShape, &tiling);                                                           \
    }
OPSBUILD_BROADCAST(Broadcast)
OPSBUILD_BROADCAST(BroadCast)
#undef OPSBUILD_BROADCAST

}  // namespace AscendC
