// The softmax of one row in UB, computed in float with vector registers.
#ifndef ROW_SOFTMAX_VECTOR_H
#define ROW_SOFTMAX_VECTOR_H

#include "kernel_operator.h"

namespace NsRowSoftmax {

namespace Reg = AscendC::Reg;

constexpr uint32_t LANES = AscendC::GetVecLen() / sizeof(float);
constexpr float LOWEST = -3.4028235e38f;
constexpr Reg::CastTrait WIDEN{Reg::RegLayout::ZERO, Reg::SatMode::UNKNOWN, Reg::MaskMergeMode::ZEROING,
                               AscendC::RoundMode::UNKNOWN};
constexpr Reg::CastTrait NARROW{Reg::RegLayout::ZERO, Reg::SatMode::NO_SAT, Reg::MaskMergeMode::ZEROING,
                                AscendC::RoundMode::CAST_RINT};

// A load has no mask, so the last one of a row reads past its end. The mask keeps those lanes out of the result.
template <typename T>
__simd_callee__ inline void LoadFloats(Reg::RegTensor<float>& values, __ubuf__ T* from, Reg::MaskReg& mask) {
    if constexpr (sizeof(T) == sizeof(float)) {
        Reg::LoadAlign(values, from);
    } else {
        Reg::RegTensor<T> narrow;
        Reg::LoadAlign<T, Reg::LoadDist::DIST_UNPACK_B16>(narrow, from);
        Reg::Cast<float, T, WIDEN>(values, narrow, mask);
    }
}

template <typename T>
__simd_callee__ inline void StoreFloats(__ubuf__ T* to, Reg::RegTensor<float>& values, Reg::MaskReg& mask) {
    if constexpr (sizeof(T) == sizeof(float)) {
        Reg::StoreAlign(to, values, mask);
    } else {
        Reg::RegTensor<T> narrow;
        Reg::Cast<T, float, NARROW>(narrow, values, mask);
        Reg::StoreAlign<T, Reg::StoreDist::DIST_PACK_B32>(to, narrow, mask);
    }
}

template <typename T>
__simd_vf__ inline void Softmax(__ubuf__ T* y, __ubuf__ T* x, __ubuf__ float* powers, uint32_t length) {
    const uint16_t turns = (length + LANES - 1) / LANES;
    Reg::RegTensor<float> values, largest, power, sum, share;
    Reg::MaskReg all = Reg::CreateMask<float>();
    Reg::MaskReg mask;

    Reg::Duplicate(largest, LOWEST);
    uint32_t left = length;
    for (uint16_t turn = 0; turn < turns; ++turn) {
        mask = Reg::UpdateMask<float>(left);
        LoadFloats(values, x + turn * LANES, mask);
        Reg::Max<float, Reg::MaskMergeMode::MERGING>(largest, largest, values, mask);
    }
    Reg::Reduce<Reg::ReduceType::MAX>(largest, largest, all);
    Reg::Duplicate(largest, largest, all);

    Reg::Duplicate(sum, 0.0f);
    left = length;
    for (uint16_t turn = 0; turn < turns; ++turn) {
        mask = Reg::UpdateMask<float>(left);
        LoadFloats(values, x + turn * LANES, mask);
        Reg::ExpSub(power, values, largest, mask);
        Reg::Add(sum, sum, power, all);
        Reg::StoreAlign(powers + turn * LANES, power, mask);
    }
    Reg::Reduce<Reg::ReduceType::SUM>(sum, sum, all);
    Reg::Duplicate(sum, sum, all);

    Reg::LocalMemBar<Reg::MemType::VEC_STORE, Reg::MemType::VEC_LOAD>();
    left = length;
    for (uint16_t turn = 0; turn < turns; ++turn) {
        mask = Reg::UpdateMask<float>(left);
        Reg::LoadAlign(values, powers + turn * LANES);
        Reg::Div(share, values, sum, mask);
        StoreFloats(y + turn * LANES, share, mask);
    }
}

}  // namespace NsRowSoftmax

#endif
