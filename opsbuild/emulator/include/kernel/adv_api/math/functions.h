// The high-level mathematical functions.
#pragma once

#include "adv_api/math/formula.h"
#include "basic_api/kernel_operator_vec_elementwise_intf.h"

namespace AscendC {

#define OPSBUILD_FUNCTION(Name) OPSBUILD_BOTH_OVERLOADS(OPSBUILD_OF_ONE, Name, = detail::kWhole)
#define OPSBUILD_COUNTED_FUNCTION(Name) OPSBUILD_BOTH_OVERLOADS(OPSBUILD_OF_ONE, Name, )
OPSBUILD_FUNCTION(Acos)
OPSBUILD_FUNCTION(Acosh)
OPSBUILD_FUNCTION(Asin)
OPSBUILD_FUNCTION(Asinh)
OPSBUILD_FUNCTION(Atanh)
OPSBUILD_FUNCTION(Cosh)
OPSBUILD_FUNCTION(Erfc)
OPSBUILD_FUNCTION(Frac)
OPSBUILD_FUNCTION(Log2)
OPSBUILD_FUNCTION(Sinh)
OPSBUILD_FUNCTION(Tan)
OPSBUILD_FUNCTION(Trunc)
OPSBUILD_COUNTED_FUNCTION(Ceil)
OPSBUILD_COUNTED_FUNCTION(Floor)
OPSBUILD_COUNTED_FUNCTION(Round)
OPSBUILD_COUNTED_FUNCTION(Digamma)
OPSBUILD_COUNTED_FUNCTION(Lgamma)
#undef OPSBUILD_COUNTED_FUNCTION

OPSBUILD_OF_ONE(Log, = detail::kWhole, , )
OPSBUILD_OF_ONE(Log10, = detail::kWhole, , )
OPSBUILD_BOTH_OVERLOADS(OPSBUILD_OF_TWO, Xor, = detail::kWhole)

// A vector unit with registers has these in supplement/algorithms.h.
#if !OPSBUILD_ARCH_HAS_VECTOR_REGISTERS
OPSBUILD_FUNCTION(Atan)
OPSBUILD_FUNCTION(Cos)
OPSBUILD_FUNCTION(Erf)
OPSBUILD_FUNCTION(Sign)
OPSBUILD_FUNCTION(Sin)
OPSBUILD_FUNCTION(Tanh)
OPSBUILD_BOTH_OVERLOADS(OPSBUILD_OF_TWO, Fmod, = detail::kWhole)
OPSBUILD_BOTH_OVERLOADS(OPSBUILD_OF_TWO, Power, = detail::kWhole)

#define OPSBUILD_POWER_WITH_SCALAR(Name, temporary, ...)                                                        \
    template <typename T, bool isReuseSource = false>                                                           \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& base, const T exponent,                          \
              __VA_ARGS__ int64_t count = detail::kWhole) {                                                     \
        OPSBUILD_REFUSE_TYPES(Power, PrimT<T>);                                                                 \
        detail::Evaluate(                                                                                       \
            detail::apis::kPower,                                                                               \
            {detail::Formula::kScalarPower, detail::apis::Mode::kScalarOperand, static_cast<double>(exponent)}, \
            detail::ScratchOf(temporary), count, dst, base);                                                    \
    }                                                                                                           \
    template <typename T, bool isReuseSource = false>                                                           \
    void Name(const LocalTensor<T>& dst, const T base, const LocalTensor<T>& exponent,                          \
              __VA_ARGS__ int64_t count = detail::kWhole) {                                                     \
        OPSBUILD_REFUSE_TYPES(Power, PrimT<T>);                                                                 \
        detail::Evaluate(                                                                                       \
            detail::apis::kPower,                                                                               \
            {detail::Formula::kPowerOfScalar, detail::apis::Mode::kScalarOperand, static_cast<double>(base)},   \
            detail::ScratchOf(temporary), count, dst, exponent);                                                \
    }
OPSBUILD_BOTH_OVERLOADS(OPSBUILD_POWER_WITH_SCALAR, Power)
#undef OPSBUILD_POWER_WITH_SCALAR
#endif
#undef OPSBUILD_FUNCTION

#define OPSBUILD_CLAMP(Name, temporary, ...)                                                                     \
    template <typename T, bool isReuseSource = false>                                                            \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, __VA_ARGS__ const T limit, uint32_t count) { \
        OPSBUILD_REFUSE_TYPES(Name, PrimT<T>);                                                                   \
        detail::Evaluate(detail::apis::k##Name,                                                                  \
                         {detail::Formula::k##Name, detail::apis::Mode::kUsual, static_cast<double>(limit)},     \
                         detail::ScratchOf(temporary), count, dst, src);                                         \
    }
OPSBUILD_BOTH_OVERLOADS(OPSBUILD_CLAMP, ClampMin)
OPSBUILD_BOTH_OVERLOADS(OPSBUILD_CLAMP, ClampMax)
#undef OPSBUILD_CLAMP

#define OPSBUILD_TAYLOR_EXP(Name, temporary, ...)                                                       \
    template <typename T, uint8_t taylorExpandLevel, bool isReuseSource = false>                        \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, __VA_ARGS__ uint32_t count) {       \
        constexpr auto kMode = taylorExpandLevel == 0                                                   \
                                   ? detail::apis::Mode::kNoSeries                                      \
                                   : detail::ModeIf(isReuseSource, detail::apis::Mode::kReusingSource); \
        OPSBUILD_REFUSE_TYPES(TaylorExp, PrimT<T>);                                                     \
        detail::Evaluate(detail::apis::kTaylorExp, {detail::Formula::kExp, kMode, taylorExpandLevel},   \
                         detail::ScratchOf(temporary), count, dst, src);                                \
    }
OPSBUILD_BOTH_OVERLOADS(OPSBUILD_TAYLOR_EXP, Exp)
#undef OPSBUILD_TAYLOR_EXP

// Unlike the basic Axpy, it computes halves in float.
template <typename T, typename U, bool isReuseSource = false>
void Axpy(const LocalTensor<T>& dst, const LocalTensor<U>& src, const U scalar, const detail::Temporary& temporary,
          uint32_t count) {
    if constexpr (sizeof(PrimT<U>) == sizeof(float)) {
        Axpy(dst, src, scalar, static_cast<int32_t>(count));
    } else {
        constexpr bool kWidens = std::is_same_v<PrimT<T>, float>;
        static_assert(kWidens || std::is_same_v<T, U>, "Axpy adds to the source's type, or to float");
        OPSBUILD_REFUSE_TYPES(PreciseAxpy, PrimT<U>);
        detail::Evaluate(kWidens ? detail::apis::kWideningAxpy : detail::apis::kPreciseAxpy,
                         {detail::Formula::kAxpy, detail::apis::Mode::kUsual, static_cast<double>(scalar)},
                         detail::ScratchOf(temporary), count, dst, src, dst);
    }
}

}  // namespace AscendC
