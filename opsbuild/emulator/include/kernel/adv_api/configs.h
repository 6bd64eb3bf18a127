// The parameters of the APIs that CANN declares for every chip and implements only where the vector unit has registers.
#pragma once

#include "basic_api/kernel_operator_vec_elementwise_intf.h"
#include "opsbuild_emu/shared_enums.h"

namespace AscendC {

#define OPSBUILD_CONFIG(Name, NAME) \
    struct Name##Config {           \
        bool isReuseSource;         \
    };                              \
    inline constexpr Name##Config DEFAULT_##NAME##_CONFIG = {false};
OPSBUILD_CONFIG(BitwiseAnd, BITWISE_AND)
OPSBUILD_CONFIG(BitwiseOr, BITWISE_OR)
OPSBUILD_CONFIG(BitwiseXor, BITWISE_XOR)
OPSBUILD_CONFIG(BitwiseNot, BITWISE_NOT)
OPSBUILD_CONFIG(LogicalAnd, LOGICAL_AND)
OPSBUILD_CONFIG(LogicalOr, LOGICAL_OR)
OPSBUILD_CONFIG(LogicalXor, LOGICAL_XOR)
OPSBUILD_CONFIG(LogicalNot, LOGICAL_NOT)
OPSBUILD_CONFIG(Clamp, CLAMP)
OPSBUILD_CONFIG(IsInf, IS_INF)
OPSBUILD_CONFIG(IsNan, IS_NAN)
OPSBUILD_CONFIG(Rint, RINT)
OPSBUILD_CONFIG(SinCos, SINCOS)
OPSBUILD_CONFIG(Fma, FMA)
#undef OPSBUILD_CONFIG

struct LogicalAndsConfig {
    bool isReuseSource;
    int8_t scalarTensorIndex;
};
struct LogicalOrsConfig {
    bool isReuseSource;
    int8_t scalarTensorIndex;
};
inline constexpr LogicalAndsConfig DEFAULT_LOGICAL_ANDS_CONFIG = {false, 1};
inline constexpr LogicalOrsConfig DEFAULT_LOGICAL_ORS_CONFIG = {false, 1};

inline constexpr uint16_t PHILOX_KEY_SIZE = 2, PHILOX_COUNTER_SIZE = 4;
using PhiloxKey = uint32_t[PHILOX_KEY_SIZE];
using PhiloxCounter = uint32_t[PHILOX_COUNTER_SIZE];
struct PhiloxRandomParams {
    uint32_t stride;
    uint32_t row;
    uint32_t column;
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
    };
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

}  // namespace AscendC
