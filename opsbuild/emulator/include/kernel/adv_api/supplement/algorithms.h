// The mathematical functions for which a vector unit with registers has a choice of algorithms, or more types.
#pragma once

#include "adv_api/supplement/lanes.h"

namespace AscendC {

enum class TanhAlgo { INTRINSIC, SUBSECTION_COMPENSATION };
enum class ErfAlgo { PADE_APPROXIMATION, SUBSECTION_POLYNOMIAL_APPROXIMATION };
enum class AtanAlgo { TAYLOR_EXPANSION, POLYNOMIAL_APPROXIMATION };
enum class PowerAlgo { INTRINSIC, DOUBLE_FLOAT_TECH };
enum class FmodAlgo { NORMAL, ITERATION_COMPENSATION };
inline constexpr uint32_t FMOD_ITERATION_NUM_MAX = 11;

struct TanhConfig {
    TanhAlgo algo = TanhAlgo::INTRINSIC;
};
struct ErfConfig {
    ErfAlgo algo = ErfAlgo::PADE_APPROXIMATION;
};
struct AtanConfig {
    AtanAlgo algo = AtanAlgo::TAYLOR_EXPANSION;
};
struct PowerConfig {
    PowerAlgo algo = PowerAlgo::INTRINSIC;
};
struct FmodConfig {
    FmodAlgo algo = FmodAlgo::NORMAL;
    uint32_t iterationNum = FMOD_ITERATION_NUM_MAX;
};

inline constexpr SinConfig defaultSinConfig{};
inline constexpr CosConfig defaultCosConfig{};
inline constexpr TanhConfig DEFAULT_TANH_CONFIG{};
inline constexpr ErfConfig defaultErfConfig{};
inline constexpr AtanConfig defaultAtanConfig{};
inline constexpr PowerConfig defaultPowerConfig{};
inline constexpr FmodConfig DEFAULT_FMOD_CONFIG{};

#define OPSBUILD_WITH_ALGORITHM(Name, usual, temporary, ...)                                                          \
    template <typename T, bool isReuseSource = false, const Name##Config& config = usual>                             \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, __VA_ARGS__ int64_t count = detail::kWhole) {     \
        if constexpr (config.algo == usual.algo) {                                                                    \
            OPSBUILD_REFUSE_TYPES(Name, PrimT<T>);                                                                    \
            detail::Evaluate(detail::apis::k##Name, {detail::Formula::k##Name}, detail::ScratchOf(temporary), count,  \
                             dst, src);                                                                               \
        } else {                                                                                                      \
            detail::ComputeLanes<detail::apis::kPrecise##Name, detail::LaneOp::k##Name>(detail::ScratchOf(temporary), \
                                                                                        count, dst, src);             \
        }                                                                                                             \
    }
OPSBUILD_BOTH_OVERLOADS(OPSBUILD_WITH_ALGORITHM, Sin, defaultSinConfig)
OPSBUILD_BOTH_OVERLOADS(OPSBUILD_WITH_ALGORITHM, Cos, defaultCosConfig)
OPSBUILD_BOTH_OVERLOADS(OPSBUILD_WITH_ALGORITHM, Tanh, DEFAULT_TANH_CONFIG)
OPSBUILD_BOTH_OVERLOADS(OPSBUILD_WITH_ALGORITHM, Erf, defaultErfConfig)
OPSBUILD_BOTH_OVERLOADS(OPSBUILD_WITH_ALGORITHM, Atan, defaultAtanConfig)
#undef OPSBUILD_WITH_ALGORITHM

namespace detail {

template <const PowerConfig& config, typename T, typename Base, typename Exponent>
void Raise(const advanced::Scratch& temporary, int64_t count, const LocalTensor<T>& dst, const Base& base,
           const Exponent& exponent) {
    if constexpr (config.algo == PowerAlgo::DOUBLE_FLOAT_TECH) {
        ComputeLanes<apis::kPrecisePower, LaneOp::kPower>(temporary, count, dst, base, exponent);
    } else if constexpr (std::is_integral_v<PrimT<T>>) {
        ComputeLanes<apis::kPower, LaneOp::kPower>(temporary, count, dst, base, exponent);
    } else {
        OPSBUILD_REFUSE_TYPES(Power, PrimT<T>);
        constexpr apis::Mode kMode = apis::Mode::kScalarOperand;
        if constexpr (!LaneOperand<Base>::kIsTensor) {
            Evaluate(apis::kPower, {Formula::kPowerOfScalar, kMode, double(base)}, temporary, count, dst, exponent);
        } else if constexpr (!LaneOperand<Exponent>::kIsTensor) {
            Evaluate(apis::kPower, {Formula::kScalarPower, kMode, double(exponent)}, temporary, count, dst, base);
        } else {
            Evaluate(apis::kPower, {Formula::kPower}, temporary, count, dst, base, exponent);
        }
    }
}

}  // namespace detail

#define OPSBUILD_POWER(Base, Exponent, scratch, ...)                                                  \
    template <typename T, bool isReuseSource = false, const PowerConfig& config = defaultPowerConfig> \
    void Power(const LocalTensor<T>& dst, const Base& base, const Exponent& exponent,                 \
               __VA_ARGS__ int64_t count = detail::kWhole) {                                          \
        detail::Raise<config>(scratch, count, dst, base, exponent);                                   \
    }
#define OPSBUILD_WITH_MORE_TYPES(scratch, ...)                                                                    \
    OPSBUILD_POWER(LocalTensor<T>, LocalTensor<T>, scratch, __VA_ARGS__)                                          \
    OPSBUILD_POWER(LocalTensor<T>, T, scratch, __VA_ARGS__)                                                       \
    OPSBUILD_POWER(T, LocalTensor<T>, scratch, __VA_ARGS__)                                                       \
    template <typename T, bool isReuseSource = false>                                                             \
    void Sign(const LocalTensor<T>& dst, const LocalTensor<T>& src, __VA_ARGS__ int64_t count = detail::kWhole) { \
        detail::ComputeLanes<detail::apis::kSign, detail::LaneOp::kSign>(scratch, count, dst, src);               \
    }                                                                                                             \
    template <typename T, bool isReuseSource = false, const FmodConfig& config = DEFAULT_FMOD_CONFIG>             \
    void Fmod(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,                  \
              __VA_ARGS__ int64_t count = detail::kWhole) {                                                       \
        if constexpr (config.algo == FmodAlgo::NORMAL) {                                                          \
            detail::ComputeLanes<detail::apis::kFmod, detail::LaneOp::kFmod>(scratch, count, dst, src0, src1);    \
        } else {                                                                                                  \
            static_assert(config.iterationNum >= 1 && config.iterationNum <= FMOD_ITERATION_NUM_MAX,              \
                          "iterationNum is from 1 to 11");                                                        \
            OPSBUILD_REFUSE_TYPES(IteratedFmod, PrimT<T>);                                                        \
            const detail::supplement::LaneCall call{detail::LaneOp::kIteratedFmod,                                \
                                                    detail::ArrayOf(dst),                                         \
                                                    {{detail::ArrayOf(src0)}, {detail::ArrayOf(src1)}},           \
                                                    2,                                                            \
                                                    config.iterationNum};                                         \
            detail::supplement::ComputeLanes(detail::apis::kIteratedFmod, call, scratch, count);                  \
        }                                                                                                         \
    }
OPSBUILD_WITH_AND_WITHOUT_TEMPORARY(OPSBUILD_WITH_MORE_TYPES)
#undef OPSBUILD_WITH_MORE_TYPES
#undef OPSBUILD_POWER

}  // namespace AscendC
