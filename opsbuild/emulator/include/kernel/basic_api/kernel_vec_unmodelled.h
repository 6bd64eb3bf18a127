// Basic vector APIs of other chips, which CANN declares for all. A kernel may name them, and stops when it runs one.
#pragma once

#include "basic_api/kernel_operator_proposal_intf.h"

#define OPSBUILD_ABSENT(Name, ...) \
    void Name(__VA_ARGS__) { opsbuild::emu::Unsupported(#Name); }
#define OPSBUILD_TENSOR const LocalTensor<T>&
#define OPSBUILD_BY_MASK opsbuild::emu::Mask, uint8_t, const UnaryRepeatParams&

namespace AscendC {

// clang-format off
#define OPSBUILD_OF_ONE_TYPE(Name, ...) \
    template <typename T> OPSBUILD_ABSENT(Name, OPSBUILD_TENSOR, __VA_ARGS__)

// Of dav-3510.
#if !OPSBUILD_ARCH_HAS_VECTOR_REGISTERS
#define OPSBUILD_WITH_A_SCALAR(Name, ...)                                                                         \
    template <typename T = BinaryDefaultType, bool isSetMask = true, const BinaryConfig& = DEFAULT_BINARY_CONFIG, \
              typename U, typename S, typename V>                                                                 \
    OPSBUILD_ABSENT(Name, const U&, const S&, const V&, __VA_ARGS__)
OPSBUILD_WITH_A_SCALAR(Subs, int32_t) OPSBUILD_WITH_A_SCALAR(Subs, OPSBUILD_BY_MASK)
OPSBUILD_WITH_A_SCALAR(Divs, int32_t) OPSBUILD_WITH_A_SCALAR(Divs, OPSBUILD_BY_MASK)
OPSBUILD_WITH_A_SCALAR(Ands, int32_t) OPSBUILD_WITH_A_SCALAR(Ands, OPSBUILD_BY_MASK)
OPSBUILD_WITH_A_SCALAR(Ors, int32_t) OPSBUILD_WITH_A_SCALAR(Ors, OPSBUILD_BY_MASK)
#undef OPSBUILD_WITH_A_SCALAR

OPSBUILD_OF_ONE_TYPE(Neg, OPSBUILD_TENSOR, uint32_t)
OPSBUILD_OF_ONE_TYPE(Prelu, OPSBUILD_TENSOR, OPSBUILD_TENSOR, uint32_t)
OPSBUILD_OF_ONE_TYPE(AbsSub, OPSBUILD_TENSOR, OPSBUILD_TENSOR, uint32_t)
OPSBUILD_OF_ONE_TYPE(FusedAbsSub, OPSBUILD_TENSOR, OPSBUILD_TENSOR, uint32_t)
OPSBUILD_OF_ONE_TYPE(Mull, OPSBUILD_TENSOR, OPSBUILD_TENSOR, OPSBUILD_TENSOR, uint32_t)
OPSBUILD_OF_ONE_TYPE(Interleave, OPSBUILD_TENSOR, OPSBUILD_TENSOR, OPSBUILD_TENSOR, int32_t)
OPSBUILD_OF_ONE_TYPE(DeInterleave, OPSBUILD_TENSOR, OPSBUILD_TENSOR, OPSBUILD_TENSOR, int32_t)
OPSBUILD_OF_ONE_TYPE(DeInterleave, OPSBUILD_TENSOR, OPSBUILD_TENSOR, int32_t)
template <typename T, RoundMode>
OPSBUILD_ABSENT(Truncate, OPSBUILD_TENSOR, OPSBUILD_TENSOR, uint32_t)
template <typename T, typename U>
OPSBUILD_ABSENT(ExpSub, OPSBUILD_TENSOR, const LocalTensor<U>&, const LocalTensor<U>&, uint32_t)
template <typename T, typename U>
OPSBUILD_ABSENT(FusedExpSub, OPSBUILD_TENSOR, const LocalTensor<U>&, const LocalTensor<U>&, uint32_t)
#define OPSBUILD_PRODUCT_CAST(Name)                                                                               \
    template <typename = BinaryDefaultType, typename = BinaryDefaultType, const BinaryConfig& = DEFAULT_BINARY_CONFIG, \
              typename U, typename S, typename V>                                                                 \
    OPSBUILD_ABSENT(Name, const U&, const S&, const V&, uint32_t)
OPSBUILD_PRODUCT_CAST(MulsCast)
OPSBUILD_PRODUCT_CAST(FusedMulsCast)
#undef OPSBUILD_PRODUCT_CAST
template <typename T>
OPSBUILD_ABSENT(GetUintDivMagicAndShift, T&, T&, T)
#endif

// Of older chips.
OPSBUILD_OF_ONE_TYPE(RpSort16, OPSBUILD_TENSOR, int32_t)
OPSBUILD_OF_ONE_TYPE(MrgSort4, const MrgSortSrcList<T>&, const MrgSort4Info&)
OPSBUILD_OF_ONE_TYPE(ProposalConcat, OPSBUILD_TENSOR, int32_t, int32_t)
OPSBUILD_OF_ONE_TYPE(ProposalExtract, OPSBUILD_TENSOR, int32_t, int32_t)
OPSBUILD_OF_ONE_TYPE(VectorPadding, OPSBUILD_TENSOR, uint8_t, bool, uint32_t)
template <typename T, bool isSetMask = true>
OPSBUILD_ABSENT(VectorPadding, OPSBUILD_TENSOR, OPSBUILD_TENSOR, uint8_t, bool, OPSBUILD_BY_MASK)
#undef OPSBUILD_OF_ONE_TYPE
// clang-format on

}  // namespace AscendC

#undef OPSBUILD_BY_MASK
#undef OPSBUILD_TENSOR
#undef OPSBUILD_ABSENT
