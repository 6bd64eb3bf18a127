// APIs that CANN declares for every chip and implements only where the vector unit has registers. Elsewhere its own do
// nothing. Here a kernel may name them, and stops when it runs one.
#pragma once

#include "adv_api/array.h"
#include "basic_api/kernel_operator_vec_elementwise_intf.h"
#include "opsbuild_emu/shared_enums.h"

// The body of each.
#define OPSBUILD_STOPS(what)                                                                                     \
    {                                                                                                            \
        opsbuild::emu::Unsupported(what, detail::kInRegisters ? "" : "on this chip, where CANN's does nothing"); \
    }

namespace AscendC {

#define OPSBUILD_CONFIG(Name, NAME) \
    struct Name##Config {           \
        bool isReuseSource;         \
    };                              \
    inline constexpr Name##Config DEFAULT_##NAME##_CONFIG = {false};
// The last arguments are the parameters before the count. `Types` is one of the three lists below.
#define OPSBUILD_CONFIGURED(Name, NAME, Types, ...)                        \
    template <const Name##Config& config = DEFAULT_##NAME##_CONFIG, Types> \
    void Name(const LocalTensor<T>&, __VA_ARGS__, uint32_t) OPSBUILD_STOPS(#Name)
#define OPSBUILD_T typename T
#define OPSBUILD_TU typename T, typename U
#define OPSBUILD_TUS typename T, typename U, typename S

#define OPSBUILD_OF_TWO_TENSORS(Name, NAME, Types, Source) \
    OPSBUILD_CONFIG(Name, NAME)                            \
    OPSBUILD_CONFIGURED(Name, NAME, OPSBUILD_##Types, const LocalTensor<Source>&, const LocalTensor<Source>&)
OPSBUILD_OF_TWO_TENSORS(BitwiseAnd, BITWISE_AND, T, T)
OPSBUILD_OF_TWO_TENSORS(BitwiseOr, BITWISE_OR, T, T)
OPSBUILD_OF_TWO_TENSORS(BitwiseXor, BITWISE_XOR, T, T)
OPSBUILD_OF_TWO_TENSORS(LogicalAnd, LOGICAL_AND, TU, U)
OPSBUILD_OF_TWO_TENSORS(LogicalOr, LOGICAL_OR, TU, U)
OPSBUILD_OF_TWO_TENSORS(LogicalXor, LOGICAL_XOR, TU, U)
#undef OPSBUILD_OF_TWO_TENSORS

OPSBUILD_CONFIG(BitwiseNot, BITWISE_NOT)
OPSBUILD_CONFIGURED(BitwiseNot, BITWISE_NOT, OPSBUILD_T, const LocalTensor<T>&)
OPSBUILD_CONFIG(LogicalNot, LOGICAL_NOT)
OPSBUILD_CONFIGURED(LogicalNot, LOGICAL_NOT, OPSBUILD_TU, const LocalTensor<U>&)
OPSBUILD_CONFIG(Clamp, CLAMP)
OPSBUILD_CONFIGURED(Clamp, CLAMP, OPSBUILD_TUS, const LocalTensor<T>&, const U&, const S&)

#define OPSBUILD_WITH_A_SCALAR(Name, NAME)                              \
    struct Name##Config {                                               \
        bool isReuseSource;                                             \
        int8_t scalarTensorIndex;                                       \
    };                                                                  \
    inline constexpr Name##Config DEFAULT_##NAME##_CONFIG = {false, 1}; \
    OPSBUILD_CONFIGURED(Name, NAME, OPSBUILD_TUS, const U&, const S&)
OPSBUILD_WITH_A_SCALAR(LogicalAnds, LOGICAL_ANDS)
OPSBUILD_WITH_A_SCALAR(LogicalOrs, LOGICAL_ORS)
#undef OPSBUILD_WITH_A_SCALAR

#define OPSBUILD_WITH_OPTIONAL_TEMPORARY(Name, NAME, Types, ...)   \
    OPSBUILD_CONFIG(Name, NAME)                                    \
    OPSBUILD_CONFIGURED(Name, NAME, OPSBUILD_##Types, __VA_ARGS__) \
    OPSBUILD_CONFIGURED(Name, NAME, OPSBUILD_##Types, __VA_ARGS__, const detail::Temporary&)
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
#undef OPSBUILD_CONFIG

inline constexpr uint16_t PHILOX_KEY_SIZE = 2, PHILOX_COUNTER_SIZE = 4;
using PhiloxKey = uint32_t[PHILOX_KEY_SIZE];
using PhiloxCounter = uint32_t[PHILOX_COUNTER_SIZE];
struct PhiloxRandomParams {
    uint32_t stride;
    uint32_t row;
    uint32_t column;
};

struct BroadcastTiling {
    uint32_t oriRank, rank, dstSize, srcSize;
    uint32_t loopNum = 0;
    uint32_t oriSrcShape[9], oriDstShape[9], dstShape[9], dstStride[9], srcStride[10];
};

inline constexpr SortConfig DEFAULT_SORT_CONFIG = {};

#define OPSBUILD_SCALING(Name, ...)                                                   \
    enum class Name##Policy : int32_t{PER_TENSOR, PER_CHANNEL, PER_TOKEN, PER_GROUP}; \
    struct Name##Config {                                                             \
        Name##Policy policy;                                                          \
        bool hasOffset = false;                                                       \
        __VA_ARGS__ int32_t kDim = 1;                                                 \
    };                                                                                \
    struct Name##Params {                                                             \
        uint32_t m, n, groupSize = 0;                                                 \
    };                                                                                \
    template <const Name##Config& config, typename T, typename U, typename... Rest>   \
    void Name(const LocalTensor<T>&, const LocalTensor<U>&, const Rest&...) OPSBUILD_STOPS(#Name)
OPSBUILD_SCALING(Quantize, RoundMode roundMode = RoundMode::CAST_RINT;)
OPSBUILD_SCALING(Dequantize, )
OPSBUILD_SCALING(AntiQuantize, )
#undef OPSBUILD_SCALING

enum class AscendQuantPolicy : int32_t {
    PER_TENSOR,
    PER_CHANNEL,
    PER_TOKEN,
    PER_GROUP,
    PER_CHANNEL_PER_GROUP,
    PER_TOKEN_PER_GROUP
};
enum class AscendDeQuantPolicy : int32_t { PER_TOKEN, PER_GROUP, PER_CHANNEL_PER_GROUP, PER_TOKEN_PER_GROUP };
struct AscendQuantParam {
    uint32_t m, n, calCount, groupSize = 0;
};
struct AscendDeQuantParam {
    uint32_t m, n, calCount, groupSize = 0;
};
struct AscendDeQuantConfig {
    bool hasOffset;
    int32_t kDim = 1;
};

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
