// For a vector unit without registers: the APIs of supplement/, which CANN declares there too, and which do nothing.
// Here a kernel may name them, and stops when it runs one.
#pragma once

#include "adv_api/array.h"
#include "adv_api/configs.h"

// The body of each.
#define OPSBUILD_STOPS(what)                                                         \
    {                                                                                \
        opsbuild::emu::Unsupported(what, "on this chip, where CANN's does nothing"); \
    }

namespace AscendC {

// The last arguments are the parameters before the count. `Types` is one of the three lists below.
#define OPSBUILD_CONFIGURED(Name, NAME, Types, ...)                                   \
    template <const Name##Config& config = DEFAULT_##NAME##_CONFIG, OPSBUILD_##Types> \
    void Name(const LocalTensor<T>&, __VA_ARGS__, uint32_t) OPSBUILD_STOPS(#Name)
#define OPSBUILD_T typename T
#define OPSBUILD_TU typename T, typename U
#define OPSBUILD_TUS typename T, typename U, typename S

OPSBUILD_CONFIGURED(BitwiseAnd, BITWISE_AND, T, const LocalTensor<T>&, const LocalTensor<T>&)
OPSBUILD_CONFIGURED(BitwiseOr, BITWISE_OR, T, const LocalTensor<T>&, const LocalTensor<T>&)
OPSBUILD_CONFIGURED(BitwiseXor, BITWISE_XOR, T, const LocalTensor<T>&, const LocalTensor<T>&)
OPSBUILD_CONFIGURED(BitwiseNot, BITWISE_NOT, T, const LocalTensor<T>&)
OPSBUILD_CONFIGURED(LogicalAnd, LOGICAL_AND, TU, const LocalTensor<U>&, const LocalTensor<U>&)
OPSBUILD_CONFIGURED(LogicalOr, LOGICAL_OR, TU, const LocalTensor<U>&, const LocalTensor<U>&)
OPSBUILD_CONFIGURED(LogicalXor, LOGICAL_XOR, TU, const LocalTensor<U>&, const LocalTensor<U>&)
OPSBUILD_CONFIGURED(LogicalNot, LOGICAL_NOT, TU, const LocalTensor<U>&)
OPSBUILD_CONFIGURED(LogicalAnds, LOGICAL_ANDS, TUS, const U&, const S&)
OPSBUILD_CONFIGURED(LogicalOrs, LOGICAL_ORS, TUS, const U&, const S&)
OPSBUILD_CONFIGURED(Clamp, CLAMP, TUS, const LocalTensor<T>&, const U&, const S&)

#define OPSBUILD_WITH_OPTIONAL_TEMPORARY(...) \
    OPSBUILD_CONFIGURED(__VA_ARGS__) OPSBUILD_CONFIGURED(__VA_ARGS__, const detail::Temporary&)
OPSBUILD_WITH_OPTIONAL_TEMPORARY(IsInf, IS_INF, TU, const LocalTensor<U>&)
OPSBUILD_WITH_OPTIONAL_TEMPORARY(IsNan, IS_NAN, TU, const LocalTensor<U>&)
OPSBUILD_WITH_OPTIONAL_TEMPORARY(Rint, RINT, T, const LocalTensor<T>&)
OPSBUILD_WITH_OPTIONAL_TEMPORARY(SinCos, SINCOS, T, const LocalTensor<T>&, const LocalTensor<T>&)
OPSBUILD_WITH_OPTIONAL_TEMPORARY(Fma, FMA, T, const LocalTensor<T>&, const LocalTensor<T>&, const LocalTensor<T>&)
#undef OPSBUILD_WITH_OPTIONAL_TEMPORARY
#undef OPSBUILD_TUS
#undef OPSBUILD_TU
#undef OPSBUILD_T
#undef OPSBUILD_CONFIGURED

struct BroadcastTiling {
    uint32_t oriRank, rank, dstSize, srcSize;
    uint32_t loopNum = 0;
    uint32_t oriSrcShape[9], oriDstShape[9], dstShape[9], dstStride[9], srcStride[10];
};

#define OPSBUILD_SCALING(Name)                                                      \
    template <const Name##Config& config, typename T, typename U, typename... Rest> \
    void Name(const LocalTensor<T>&, const LocalTensor<U>&, const Rest&...) OPSBUILD_STOPS(#Name)
OPSBUILD_SCALING(Quantize)
OPSBUILD_SCALING(Dequantize)
OPSBUILD_SCALING(AntiQuantize)
#undef OPSBUILD_SCALING

// clang-format off
template <typename T, typename U>
void IsFinite(const LocalTensor<U>&, const LocalTensor<T>&, uint32_t) OPSBUILD_STOPS("IsFinite")

template <typename T, typename U, typename S, typename V>
void Where(const LocalTensor<T>&, const U&, const S&, const LocalTensor<V>&, uint32_t) OPSBUILD_STOPS("Where")

template <uint16_t rounds = 7, typename T>
void PhiloxRandom(const LocalTensor<T>&, const PhiloxKey&, const PhiloxCounter&, uint16_t)
    OPSBUILD_STOPS("PhiloxRandom")
template <uint16_t rounds = 7, typename T>
void PhiloxRandom(const LocalTensor<T>&, const PhiloxKey&, const PhiloxCounter&, const PhiloxRandomParams&)
    OPSBUILD_STOPS("PhiloxRandom")

template <typename T, int rank = -1, uint32_t* dstShape = nullptr, uint32_t* srcShape = nullptr>
void GetBroadcastTilingInfo(uint32_t, const uint32_t*, const uint32_t*, bool, BroadcastTiling&)
    OPSBUILD_STOPS("GetBroadcastTilingInfo")
template <typename T, int rank = -1, uint32_t* dstShape = nullptr, uint32_t* srcShape = nullptr, bool padded = false>
void Broadcast(const LocalTensor<T>&, const LocalTensor<T>&, const uint32_t*, const uint32_t*, BroadcastTiling*)
    OPSBUILD_STOPS("Broadcast with a BroadcastTiling")

#define OPSBUILD_UNMODELLED(...) \
    template <typename T, bool isReuseSource = false> \
    void Hypot(const LocalTensor<T>&, const LocalTensor<T>&, const LocalTensor<T>&, __VA_ARGS__ uint32_t = 0) \
        OPSBUILD_STOPS("Hypot") \
    template <typename T, bool isReuseSource = false, const SortConfig& config = DEFAULT_SORT_CONFIG> \
    void Sort(LocalTensor<T>&, const LocalTensor<T>&, __VA_ARGS__ uint32_t) OPSBUILD_STOPS("Sort with a SortConfig") \
    template <typename T, bool isReuseSource = false, const SortConfig& config = DEFAULT_SORT_CONFIG> \
    void Sort(LocalTensor<T>&, LocalTensor<uint32_t>&, const LocalTensor<T>&, __VA_ARGS__ uint32_t) \
        OPSBUILD_STOPS("Sort with a SortConfig") \
    template <typename T, typename U, bool isReuseSource = false, const SortConfig& config = DEFAULT_SORT_CONFIG> \
    void Sort(const LocalTensor<T>&, const LocalTensor<U>&, const LocalTensor<T>&, const LocalTensor<U>&, \
              __VA_ARGS__ uint32_t) OPSBUILD_STOPS("Sort with a SortConfig") \
    template <typename T, typename U, typename S, const AscendDeQuantConfig& config, const AscendDeQuantPolicy& policy> \
    void AscendDequant(const LocalTensor<T>&, const LocalTensor<U>&, const LocalTensor<S>&, const LocalTensor<S>&, \
                       __VA_ARGS__ const AscendDeQuantParam&) OPSBUILD_STOPS("AscendDequant with a policy")
OPSBUILD_UNMODELLED()
OPSBUILD_UNMODELLED(const detail::Temporary&, )
#undef OPSBUILD_UNMODELLED
// clang-format on

}  // namespace AscendC

#undef OPSBUILD_STOPS
