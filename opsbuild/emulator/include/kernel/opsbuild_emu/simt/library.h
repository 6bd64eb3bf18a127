// The library calls behind SIMT's barriers, warp functions, atomics and conversions.
#pragma once

#include "opsbuild_emu/builtins.h"
#include "opsbuild_emu/simt/builtins.h"

namespace opsbuild::emu::simt {

// A parameter of this type takes no part in deduction.
template <typename T>
using Same = std::enable_if_t<true, T>;

template <typename T, typename... Types>
constexpr bool kIsAmong = (std::is_same_v<T, Types> || ...);

template <typename T>
T FromBits(uint64_t bits) {
    T value;
    __builtin_memcpy(static_cast<void*>(&value), &bits, sizeof(T));
    return value;
}

template <typename T>
inline constexpr DType kElementType = kDType<T>;
template <typename T>
inline constexpr DType kElementType<Vector2<T>> = kDType<T>;

// The running thread's number in its block.
inline uint32_t Rank() { return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z); }
inline uint32_t Lane() { return Rank() % kWarpThreads; }

OPSBUILD_EMU_API void SyncThreads(int line);
// For the lanes of a mask.
OPSBUILD_EMU_API void SyncLanes(uint32_t lanes);
OPSBUILD_EMU_API void Fence(bool isForBlock);

struct Ballot {
    uint32_t active;
    uint32_t ayes;
};
OPSBUILD_EMU_API Ballot Vote(bool aye);

enum class Shuffling : uint8_t { kIndex, kUp, kDown, kXor };
OPSBUILD_EMU_API uint64_t ShuffleBits(uint64_t bits, Shuffling kind, uint32_t argument, int32_t width);

template <typename T>
T Shuffle(T value, Shuffling kind, uint32_t argument, int32_t width) {
    return FromBits<T>(ShuffleBits(ScalarBits(value), kind, argument, width));
}

enum class Operation : uint8_t { kAdd, kSub, kMax, kMin, kExch, kCas, kInc, kDec, kAnd, kOr, kXor };
OPSBUILD_EMU_API uint64_t ReduceBits(Operation operation, DType type, uint64_t bits);
// `bytes` is one element or two. Returns what was there.
OPSBUILD_EMU_API uint64_t UpdateBits(Operation operation, DType type, size_t bytes, void* address, uint64_t operand,
                                     uint64_t expected);

template <typename T>
T Reduce(Operation operation, T value) {
    return FromBits<T>(ReduceBits(operation, kDType<T>, ScalarBits(value)));
}

template <Operation operation, typename T>
T Update(T* address, T operand, T expected = {}) {
    using O = Operation;
    constexpr bool counts = operation == O::kInc || operation == O::kDec;
    static_assert(kIsAmong<T, uint32_t, uint64_t> || (kIsAmong<T, int32_t, int64_t> && !counts) ||
                      (kIsAmong<T, float, half2, bfloat16x2_t> && operation <= O::kCas) ||
                      (kIsAmong<T, Half, Bfloat> && operation <= O::kMin && operation != O::kSub),
                  "this atomic does not take this type");
    return FromBits<T>(
        UpdateBits(operation, kElementType<T>, sizeof(T), address, ScalarBits(operand), ScalarBits(expected)));
}

enum class Window : uint8_t { kGlobal, kUb, kStack };
OPSBUILD_EMU_API bool IsIn(Window window, const void* pointer);
// What a pointer has more than its address within the window.
OPSBUILD_EMU_API uintptr_t BaseOf(Window window);
OPSBUILD_EMU_API void RequireGlobal(const char* api, const volatile void* address);
OPSBUILD_EMU_API void FlushLines(const char* api, const volatile void* address, bool isWhole);
OPSBUILD_EMU_API void RejectArgument(const char* api, const char* argument, long long value, const char* range);

// Between equal types, it rounds to a whole number. The control register may overrule `saturates`.
OPSBUILD_EMU_API uint64_t ConvertBits(DType to, DType from, uint64_t bits, Rounding rounding, bool saturates);
// Rounds the result of 16-bit arithmetic, which saturates if the control register says so.
OPSBUILD_EMU_API uint16_t FinishBits(DType type, double result);

template <typename To, typename From>
To Converted(From value, Rounding rounding, bool saturates = false) {
    return FromBits<To>(ConvertBits(kDType<To>, kDType<From>, ScalarBits(value), rounding, saturates));
}

template <typename To, typename From>
Vector2<To> ConvertedPair(Vector2<From> pair, Rounding rounding, bool saturates = false) {
    return {Converted<To>(pair.x, rounding, saturates), Converted<To>(pair.y, rounding, saturates)};
}

template <typename T>
T Finished(double result) {
    return T::FromBits(FinishBits(kDType<T>, result));
}

// The C library and the scalar unit have functions of the same names as those in this namespace. In a SIMT function,
// the driver (simt.py) turns a call of such a name to the one here.
namespace own {

// clang-format off
#define OPSBUILD_OF_ONE_FLOAT(each) \
    each(truncf) each(roundf) each(rintf) each(nearbyintf) each(floorf) each(ceilf) each(fabsf) each(sqrtf) \
    each(rsqrtf) each(cbrtf) each(rcbrtf) each(expf) each(exp2f) each(exp10f) each(expm1f) each(logf) each(log2f) \
    each(log10f) each(log1pf) each(logbf) each(sinf) each(cosf) each(tanf) each(sinpif) each(cospif) each(tanpif) \
    each(asinf) each(acosf) each(atanf) each(sinhf) each(coshf) each(tanhf) each(asinhf) each(acoshf) each(atanhf) \
    each(erff) each(erfcf) each(erfinvf) each(erfcinvf) each(erfcxf) each(normcdff) each(normcdfinvf) each(tgammaf) \
    each(lgammaf) each(j0f) each(j1f) each(y0f) each(y1f) each(cyl_bessel_i0f) each(cyl_bessel_i1f)
#define OPSBUILD_OF_TWO_FLOATS(each) \
    each(fmaxf) each(fminf) each(fdimf) each(fmodf) each(remainderf) each(copysignf) each(nextafterf) each(fdividef) \
    each(atan2f) each(hypotf) each(rhypotf) each(powf)
// clang-format on
#define OPSBUILD_DECLARE(name) OPSBUILD_EMU_API float name(float x);
OPSBUILD_OF_ONE_FLOAT(OPSBUILD_DECLARE)
#undef OPSBUILD_DECLARE
#define OPSBUILD_DECLARE(name) OPSBUILD_EMU_API float name(float x, float y);
OPSBUILD_OF_TWO_FLOATS(OPSBUILD_DECLARE)
#undef OPSBUILD_DECLARE
#undef OPSBUILD_OF_ONE_FLOAT
#undef OPSBUILD_OF_TWO_FLOATS

OPSBUILD_EMU_API float fmaf(float x, float y, float z);
OPSBUILD_EMU_API float norm4df(float a, float b, float c, float d);
OPSBUILD_EMU_API float rnorm4df(float a, float b, float c, float d);
OPSBUILD_EMU_API float scalblnf(float x, int64_t n);
OPSBUILD_EMU_API float jnf(int n, float x);
OPSBUILD_EMU_API float ynf(int n, float x);
OPSBUILD_EMU_API int ilogbf(float x);
// It counts its own calls, and is no measure of time.
OPSBUILD_EMU_API uint64_t clock();

inline float norm3df(float a, float b, float c) { return norm4df(a, b, c, 0); }
inline float rnorm3df(float a, float b, float c) { return rnorm4df(a, b, c, 0); }
inline float scalbnf(float x, int32_t n) { return scalblnf(x, n); }
inline float ldexpf(float x, int n) { return scalblnf(x, n); }
inline long long llrintf(float x) { return Converted<long long>(x, Rounding::kNearestEven); }
inline long long llroundf(float x) { return Converted<long long>(x, Rounding::kNearestAway); }
inline long lrintf(float x) { return llrintf(x); }
inline long lroundf(float x) { return llroundf(x); }
inline long labs(long x) { return x < 0 ? 0UL - x : x; }
inline long long llabs(long long x) { return labs(x); }
inline bool isnan(float x) { return __builtin_isnan(x); }
inline bool isinf(float x) { return __builtin_isinf(x); }
inline bool isfinite(float x) { return __builtin_isfinite(x); }
inline int signbit(float x) { return __builtin_signbit(x) != 0; }

// These are inline so that the checker sees what they read and write.
inline void sincosf(float x, float* sine, float* cosine) { *sine = sinf(x), *cosine = cosf(x); }
inline void sincospif(float x, float* sine, float* cosine) { *sine = sinpif(x), *cosine = cospif(x); }

inline float modff(float x, float* whole) {
    *whole = truncf(x);
    return __builtin_copysignf(isinf(x) ? 0 : x - truncf(x), x);
}

inline float frexpf(float x, int* exponent) {
    const int power = x == 0 || !isfinite(x) ? 0 : ilogbf(x) + 1;
    *exponent = power;
    return scalblnf(x, -power);
}

inline float remquof(float x, float y, int* quotient) {
    int bits = 0;
    const float rest = __builtin_remquof(x, y, &bits);
    *quotient = bits % 8;
    return rest;
}

}  // namespace own

// With no elements, it takes the first. A device divides by the largest, which must not be subnormal.
inline double Length(int count, const float* values) {
    double squares = 0;
    bool isInfinite = false, hasNormal = false;
    for (int index = 0; index == 0 || index < count; ++index) {
        const double value = values[index];
        squares += value * value;
        isInfinite |= __builtin_isinf(value) != 0;
        hasNormal |= Flushed(static_cast<float>(value)) != 0;
    }
    if (!hasNormal && squares != 0) return __builtin_nan("");
    return isInfinite ? __builtin_inf() : __builtin_sqrt(squares);
}

namespace own {

inline float normf(int count, const float* values) { return Length(count, values); }
inline float rnormf(int count, const float* values) { return 1 / Length(count, values); }

#define OPSBUILD_ATOMIC(name, operation)                        \
    template <typename T>                                       \
    T name(T* address, Same<T> value) {                         \
        return Update<Operation::operation, T>(address, value); \
    }
OPSBUILD_ATOMIC(asc_atomic_add, kAdd)
OPSBUILD_ATOMIC(asc_atomic_sub, kSub)
OPSBUILD_ATOMIC(asc_atomic_max, kMax)
OPSBUILD_ATOMIC(asc_atomic_min, kMin)
OPSBUILD_ATOMIC(asc_atomic_exch, kExch)
OPSBUILD_ATOMIC(asc_atomic_inc, kInc)
OPSBUILD_ATOMIC(asc_atomic_dec, kDec)
OPSBUILD_ATOMIC(asc_atomic_and, kAnd)
OPSBUILD_ATOMIC(asc_atomic_or, kOr)
OPSBUILD_ATOMIC(asc_atomic_xor, kXor)
#undef OPSBUILD_ATOMIC

template <typename T>
T asc_atomic_cas(T* address, Same<T> expected, Same<T> value) {
    return Update<Operation::kCas, T>(address, value, expected);
}

inline void asc_dcci_single(void* address) { FlushLines("asc_dcci_single", address, false); }
inline void asc_dcci_entire(void* address) { FlushLines("asc_dcci_entire", address, true); }

[[noreturn]] inline void __trap() { builtins::trap(); }

}  // namespace own
}  // namespace opsbuild::emu::simt

// Upstream's name for it.
namespace __asc_simt_vf {
using namespace opsbuild::emu::simt::own;
}

// An editor reads the source without the driver. For it, the C library's functions and these stand in.
#if !defined(OPSBUILD_EMU_DRIVER_PASS) && defined(__NPU_ARCH__)
#include <math.h>
#include <stdlib.h>
#include <time.h>

namespace opsbuild::emu::builtins {
using simt::own::asc_atomic_add, simt::own::asc_atomic_sub, simt::own::asc_atomic_max, simt::own::asc_atomic_min,
    simt::own::asc_atomic_exch, simt::own::asc_atomic_cas, simt::own::asc_atomic_inc, simt::own::asc_atomic_dec,
    simt::own::asc_atomic_and, simt::own::asc_atomic_or, simt::own::asc_atomic_xor, simt::own::asc_dcci_single,
    simt::own::asc_dcci_entire, simt::own::__trap, simt::own::rsqrtf, simt::own::rcbrtf, simt::own::sinpif,
    simt::own::cospif, simt::own::tanpif, simt::own::sincospif, simt::own::erfinvf, simt::own::erfcinvf,
    simt::own::erfcxf, simt::own::normcdff, simt::own::normcdfinvf, simt::own::cyl_bessel_i0f,
    simt::own::cyl_bessel_i1f, simt::own::fdividef, simt::own::rhypotf, simt::own::norm3df, simt::own::rnorm3df,
    simt::own::norm4df, simt::own::rnorm4df, simt::own::normf, simt::own::rnormf;
}  // namespace opsbuild::emu::builtins
#endif
