// AscendC::Simt, the older spelling of SIMT's library, and the constants of its fast division.
#pragma once

#include "opsbuild_emu/spec/archs.h"

#if OPSBUILD_ARCH_HAS_VECTOR_REGISTERS
#include "basic_api/kernel_type.h"
#include "opsbuild_emu/spec/rules/simt.h"
#include "simt_api/common_functions.h"
#include "simt_api/device_functions.h"

namespace AscendC {

// Simt::UintDiv(n, magic, shift) is then n / divisor, for an n whose top bit is clear.
template <typename T>
void GetUintDivMagicAndShift(T& magic, T& shift, T divisor) {
    static_assert(opsbuild::emu::simt::kIsAmong<T, uint32_t, uint64_t>, "it takes uint32_t or uint64_t");
    constexpr T kWidth = 8 * sizeof(T);
    magic = shift = 0;
    if (divisor == 0 || divisor >> (kWidth - 1) != 0) {
        // Kernels work these out for axes that they do not have, so it is a fault only once UintDiv gets them.
        shift = ~T{0};
        return opsbuild::emu::Report(
            opsbuild::emu::rules::kThreadArgumentUnused, "Call it only for a divisor that is needed.",
            "GetUintDivMagicAndShift is given %llu, and a divisor is above 0 with its top bit clear",
            static_cast<unsigned long long>(divisor));
    }
    while (T{1} << shift < divisor) ++shift;
    magic = (static_cast<__uint128_t>((T{1} << shift) - divisor) << kWidth) / divisor + 1;
}

namespace Simt {

namespace library = opsbuild::emu::simt;

using Dim3 = cce::dim3;
using __asc_aicore::printf;
using __asc_aicore::PRINTF;

enum class SatMode { NO_SAT, SAT };

template <auto function, typename... Arguments>
void VF_CALL(Dim3 threads, Arguments&&... arguments) {
    cce::async_invoke<function>(threads, arguments...);
}

template <int32_t axis>
uint32_t Along(const Dim3& sizes) {
    static_assert(axis >= 0 && axis <= 2, "the axes are 0, 1 and 2");
    return axis == 0 ? sizes.x : axis == 1 ? sizes.y : sizes.z;
}
template <int32_t axis = 0>
uint32_t GetThreadNum() {
    return axis == 0 ? library::blockDim.x : Along<axis>(library::blockDim);
}
template <int32_t axis = 0>
uint32_t GetThreadIdx() {
    return axis == 0 ? library::threadIdx.x : Along<axis>(library::threadIdx);
}
inline uint32_t GetBlockIdx() { return library::blockIdx.x; }
inline uint32_t GetBlockNum() { return library::gridDim.x; }
inline int32_t GetWarpSize() { return library::kWarpThreads; }

inline void ThreadBarrier(int line = __builtin_LINE()) { asc_syncthreads(line); }
inline void ThreadFence() { asc_threadfence(); }
inline int32_t WarpAllSync(int32_t predicate) { return asc_all(predicate); }
inline int32_t WarpAnySync(int32_t predicate) { return asc_any(predicate); }
inline uint32_t WarpBallotSync(int32_t predicate) { return asc_ballot(predicate); }
inline uint32_t WarpActiveMask() { return asc_activemask(); }
inline int32_t Uni(int32_t predicate) {
    const library::Ballot ballot = library::Vote(predicate != 0);
    return ballot.ayes == 0 || ballot.ayes == ballot.active;
}

// A function of an element type T, which must be among those in brackets.
#define OPSBUILD_LIST(...) __VA_ARGS__
#define OPSBUILD_SIMT(Result, name, parameters, types, ...)                                        \
    template <typename T>                                                                          \
    Result name parameters {                                                                       \
        static_assert(library::kIsAmong<T, OPSBUILD_LIST types>, "Simt::" #name " takes " #types); \
        return __VA_ARGS__;                                                                        \
    }
#define OPSBUILD_SIMT_1(name, function) OPSBUILD_SIMT(T, name, (T x), (float), library::own::function(x))
#define OPSBUILD_SIMT_2(name, function) OPSBUILD_SIMT(T, name, (T x, T y), (float), library::own::function(x, y))
#define OPSBUILD_SIMT_ROUNDING(name, function) \
    OPSBUILD_SIMT(T, name, (T x), (float, half, bfloat16_t), library::own::function(x))
#define OPSBUILD_SIMT_TEST(name, function) OPSBUILD_SIMT(bool, name, (T x), (float, half), library::own::function(x))
#define OPSBUILD_SIMT_SHUFFLE(name, kind, Argument)                                             \
    OPSBUILD_SIMT(T, name, (T value, Argument argument, int32_t width = library::kWarpThreads), \
                  (int32_t, uint32_t, int64_t, uint64_t, half, half2, float),                   \
                  library::Shuffle(value, library::Shuffling::kind, argument, width))
#define OPSBUILD_SIMT_REDUCTION(name, operation) \
    OPSBUILD_SIMT(T, name, (T x), (int32_t, uint32_t, half, float), library::Reduce(library::Operation::operation, x))
#define OPSBUILD_SIMT_EXTREME(name, function, symbol)                                                      \
    OPSBUILD_SIMT(T, name, (T x, T y),                                                                     \
                  (int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t, half, float), \
                  std::is_integral_v<T> ? (x symbol y ? x : y) : T(library::own::function(x, y)))
#define OPSBUILD_SIMT_ATOMIC(name)                                           \
    template <typename T>                                                    \
    T Atomic##name(T* address, T value) {                                    \
        return library::Update<library::Operation::k##name>(address, value); \
    }

// clang-format off
OPSBUILD_SIMT_1(Sin, sinf) OPSBUILD_SIMT_1(Cos, cosf) OPSBUILD_SIMT_1(Tan, tanf)
OPSBUILD_SIMT_1(Sinpi, sinpif) OPSBUILD_SIMT_1(Cospi, cospif) OPSBUILD_SIMT_1(Tanpi, tanpif)
OPSBUILD_SIMT_1(Sinh, sinhf) OPSBUILD_SIMT_1(Cosh, coshf) OPSBUILD_SIMT_1(Tanh, tanhf)
OPSBUILD_SIMT_1(Asin, asinf) OPSBUILD_SIMT_1(Acos, acosf) OPSBUILD_SIMT_1(Atan, atanf)
OPSBUILD_SIMT_1(Asinh, asinhf) OPSBUILD_SIMT_1(Acosh, acoshf) OPSBUILD_SIMT_1(Atanh, atanhf)
OPSBUILD_SIMT_1(Exp, expf) OPSBUILD_SIMT_1(Exp2, exp2f) OPSBUILD_SIMT_1(Exp10, exp10f) OPSBUILD_SIMT_1(Expm1, expm1f)
OPSBUILD_SIMT_1(Log, logf) OPSBUILD_SIMT_1(Log2, log2f) OPSBUILD_SIMT_1(Log10, log10f) OPSBUILD_SIMT_1(Log1p, log1pf)
OPSBUILD_SIMT_1(Sqrt, sqrtf) OPSBUILD_SIMT_1(Rsqrt, rsqrtf) OPSBUILD_SIMT_1(Cbrt, cbrtf) OPSBUILD_SIMT_1(Rcbrt, rcbrtf)
OPSBUILD_SIMT_1(Erf, erff) OPSBUILD_SIMT_1(Erfc, erfcf) OPSBUILD_SIMT_1(Erfcx, erfcxf)
OPSBUILD_SIMT_1(Erfinv, erfinvf) OPSBUILD_SIMT_1(Erfcinv, erfcinvf) OPSBUILD_SIMT_1(Normcdf, normcdff)
OPSBUILD_SIMT_1(Tgamma, tgammaf) OPSBUILD_SIMT_1(Lgamma, lgammaf) OPSBUILD_SIMT_1(Logb, logbf)
OPSBUILD_SIMT_1(J0, j0f) OPSBUILD_SIMT_1(J1, j1f) OPSBUILD_SIMT_1(Y0, y0f) OPSBUILD_SIMT_1(Y1, y1f)
OPSBUILD_SIMT_1(CylBesselI0, cyl_bessel_i0f) OPSBUILD_SIMT_1(CylBesselI1, cyl_bessel_i1f)
OPSBUILD_SIMT_1(NearbyInt, nearbyintf)
OPSBUILD_SIMT_2(Atan2, atan2f) OPSBUILD_SIMT_2(Pow, powf) OPSBUILD_SIMT_2(Hypot, hypotf) OPSBUILD_SIMT_2(Rhypot, rhypotf)
OPSBUILD_SIMT_2(Fdim, fdimf) OPSBUILD_SIMT_2(Mod, fmodf) OPSBUILD_SIMT_2(Remainder, remainderf)
OPSBUILD_SIMT_2(CopySign, copysignf) OPSBUILD_SIMT_2(NextAfter, nextafterf)
OPSBUILD_SIMT_ROUNDING(Round, roundf) OPSBUILD_SIMT_ROUNDING(Rint, rintf) OPSBUILD_SIMT_ROUNDING(Trunc, truncf)
OPSBUILD_SIMT_ROUNDING(Floor, floorf) OPSBUILD_SIMT_ROUNDING(Ceil, ceilf)
OPSBUILD_SIMT_TEST(IsNan, isnan) OPSBUILD_SIMT_TEST(IsInf, isinf) OPSBUILD_SIMT_TEST(IsFinite, isfinite)
OPSBUILD_SIMT_EXTREME(Max, fmaxf, >) OPSBUILD_SIMT_EXTREME(Min, fminf, <)
OPSBUILD_SIMT_SHUFFLE(WarpShflSync, kIndex, int32_t) OPSBUILD_SIMT_SHUFFLE(WarpShflXorSync, kXor, int32_t)
OPSBUILD_SIMT_SHUFFLE(WarpShflUpSync, kUp, uint32_t) OPSBUILD_SIMT_SHUFFLE(WarpShflDownSync, kDown, uint32_t)
OPSBUILD_SIMT_REDUCTION(WarpReduceAddSync, kAdd) OPSBUILD_SIMT_REDUCTION(WarpReduceMaxSync, kMax)
OPSBUILD_SIMT_REDUCTION(WarpReduceMinSync, kMin)
OPSBUILD_SIMT_ATOMIC(Add) OPSBUILD_SIMT_ATOMIC(Sub) OPSBUILD_SIMT_ATOMIC(Max) OPSBUILD_SIMT_ATOMIC(Min)
OPSBUILD_SIMT_ATOMIC(Inc) OPSBUILD_SIMT_ATOMIC(Dec) OPSBUILD_SIMT_ATOMIC(Exch)
OPSBUILD_SIMT_ATOMIC(And) OPSBUILD_SIMT_ATOMIC(Or) OPSBUILD_SIMT_ATOMIC(Xor)

OPSBUILD_SIMT(T, Abs, (T x), (int32_t, int64_t, half, float), x < T(0) ? T(-x) : x == T(0) ? T(0) : x)
OPSBUILD_SIMT(T, Fma, (T x, T y, T z), (half, float), library::own::fmaf(x, y, z))
OPSBUILD_SIMT(int, Ilogb, (T x), (float), library::own::ilogbf(x))
OPSBUILD_SIMT(void, Sincos, (T x, T& sine, T& cosine), (float), library::own::sincosf(x, &sine, &cosine))
OPSBUILD_SIMT(void, Sincospi, (T x, T& sine, T& cosine), (float), library::own::sincospif(x, &sine, &cosine))
OPSBUILD_SIMT(T, Norm3d, (T a, T b, T c), (float), library::own::norm3df(a, b, c))
OPSBUILD_SIMT(T, Rnorm3d, (T a, T b, T c), (float), library::own::rnorm3df(a, b, c))
OPSBUILD_SIMT(T, Norm4d, (T a, T b, T c, T d), (float), library::own::norm4df(a, b, c, d))
OPSBUILD_SIMT(T, Rnorm4d, (T a, T b, T c, T d), (float), library::own::rnorm4df(a, b, c, d))
OPSBUILD_SIMT(T, Brev, (T x), (uint32_t, uint64_t), __brev(x))
OPSBUILD_SIMT(int32_t, Clz, (T x), (int32_t, uint32_t, int64_t, uint64_t), __clz(std::make_signed_t<T>(x)))
OPSBUILD_SIMT(int32_t, Popc, (T x), (uint32_t, uint64_t), __popc(x))
OPSBUILD_SIMT(int32_t, Ffs, (T x), (int32_t, int64_t), __ffs(x))
OPSBUILD_SIMT(T, BytePerm, (T x, T y, T selectors), (uint32_t), __byte_perm(x, y, selectors))
OPSBUILD_SIMT(T, MulHi, (T x, T y), (int32_t, uint32_t), __mul_i32toi64(x, y) >> 32)

// These have a second type, U.
#define OPSBUILD_SIMT_MIXED(Result, name, parameters, ...)                                 \
    template <typename T, typename U>                                                      \
    Result name parameters {                                                               \
        static_assert(std::is_same_v<Result, float>, "Simt::" #name " computes in float"); \
        return library::own::__VA_ARGS__;                                                  \
    }
                                                                                OPSBUILD_SIMT_MIXED(T, RemQuo, (T x, T y, U* quotient), remquof(x, y, quotient));
OPSBUILD_SIMT_MIXED(T, ScaLbn, (T x, U power), scalblnf(x, power));
OPSBUILD_SIMT_MIXED(T, Ldexp, (T x, U power), scalblnf(x, power));
OPSBUILD_SIMT_MIXED(T, Frexp, (T x, U& power), frexpf(x, &power));
OPSBUILD_SIMT_MIXED(U, Norm, (T count, U* values), normf(count, values));
OPSBUILD_SIMT_MIXED(U, Rnorm, (T count, U* values), rnormf(count, values));
OPSBUILD_SIMT_MIXED(U, Jn, (T order, U x), jnf(order, x));
OPSBUILD_SIMT_MIXED(U, Yn, (T order, U x), ynf(order, x));
// clang-format on

#undef OPSBUILD_SIMT_MIXED
#undef OPSBUILD_SIMT_ATOMIC
#undef OPSBUILD_SIMT_EXTREME
#undef OPSBUILD_SIMT_REDUCTION
#undef OPSBUILD_SIMT_SHUFFLE
#undef OPSBUILD_SIMT_TEST
#undef OPSBUILD_SIMT_ROUNDING
#undef OPSBUILD_SIMT_2
#undef OPSBUILD_SIMT_1
#undef OPSBUILD_SIMT
#undef OPSBUILD_LIST

// The sum may wrap, as it does on a device.
template <typename T>
T UintDiv(T dividend, T magic, T shift) {
    static_assert(library::kIsAmong<T, uint32_t, uint64_t>, "Simt::UintDiv takes uint32_t or uint64_t");
    constexpr T kWidth = 8 * sizeof(T);
    if (shift >= kWidth) {
        library::RejectArgument("Simt::UintDiv", "shift", shift, "that of a divisor above 0 with its top bit clear");
        return 0;
    }
    return T(dividend + T(static_cast<__uint128_t>(dividend) * magic >> kWidth)) >> shift;
}

template <typename T>
T AtomicCas(T* address, T expected, T value) {
    return library::Update<library::Operation::kCas>(address, value, expected);
}

template <typename To, typename From, RoundMode mode, SatMode saturation = SatMode::NO_SAT>
To Cast(From x) {
    using opsbuild::emu::Rounding;
    constexpr bool widens = std::is_same_v<To, float> && library::kIsAmong<From, half, bfloat16_t>;
    static_assert(!std::is_same_v<To, From> && !(std::is_integral_v<To> && std::is_integral_v<From>) &&
                      (mode != RoundMode::CAST_NONE || widens) &&
                      (mode != RoundMode::CAST_ODD || (std::is_same_v<To, half> && std::is_same_v<From, float>)),
                  "Simt::Cast does not convert these types in this mode");
    constexpr Rounding rounding = mode == RoundMode::CAST_EVEN   ? Rounding::kNearestEven
                                  : mode == RoundMode::CAST_ZERO ? Rounding::kTruncate
                                                                 : static_cast<Rounding>(mode);
    return library::Converted<To>(x, rounding, saturation == SatMode::SAT);
}

}  // namespace Simt
}  // namespace AscendC
#endif
