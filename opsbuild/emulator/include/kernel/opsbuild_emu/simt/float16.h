// Writes out the functions that half and bfloat16_t both have. They are overloads, so a float may be an argument.
#pragma once

#include "opsbuild_emu/simt/conversions.h"
#include "simt_api/device_warp_functions.h"

#define OPSBUILD_FINISHED(T, result) ::opsbuild::emu::simt::Finished<T>(result)
#define OPSBUILD_OF_FLOAT(function) ::opsbuild::emu::simt::own::function

#define OPSBUILD_PAIR_OF_ONE(name, single, T)                                            \
    inline ::opsbuild::emu::simt::Vector2<T> name(::opsbuild::emu::simt::Vector2<T> x) { \
        return {single(x.x), single(x.y)};                                               \
    }

// `result` may use the floats x, y and z.
#define OPSBUILD_HALF_OF_ONE(name, pairName, T, result) \
    inline T name(T first) {                            \
        const float x = first;                          \
        return OPSBUILD_FINISHED(T, result);            \
    }                                                   \
    OPSBUILD_PAIR_OF_ONE(pairName, name, T)

#define OPSBUILD_HALF_MATH(stem, T) OPSBUILD_HALF_OF_ONE(h##stem, h2##stem, T, OPSBUILD_OF_FLOAT(stem##f)(x))

#define OPSBUILD_HALF_OF_TWO(name, pairName, T, Pair, result) \
    inline T name(T first, T second) {                        \
        const float x = first, y = second;                    \
        return result;                                        \
    }                                                         \
    inline Pair pairName(Pair x, Pair y) { return {name(x.x, y.x), name(x.y, y.y)}; }

#define OPSBUILD_HALF_OF_THREE(name, pairName, T, Pair, result)             \
    inline T name(T first, T second, T third) {                             \
        const double x = float(first), y = float(second), z = float(third); \
        return OPSBUILD_FINISHED(T, result);                                \
    }                                                                       \
    inline Pair pairName(Pair x, Pair y, Pair z) { return {name(x.x, y.x, z.x), name(x.y, y.y, z.y)}; }

#define OPSBUILD_HALF_TEST(stem, T, Pair, test)                                                            \
    inline bool __h##stem(T first, T second) {                                                             \
        const float x = first, y = second;                                                                 \
        return test;                                                                                       \
    }                                                                                                      \
    inline bool __hb##stem##x2(Pair x, Pair y) { return __h##stem(x.x, y.x) && __h##stem(x.y, y.y); }      \
    inline Pair __h##stem##x2(Pair x, Pair y) { return {T(__h##stem(x.x, y.x)), T(__h##stem(x.y, y.y))}; } \
    inline unsigned int __h##stem##x2_mask(Pair x, Pair y) {                                               \
        return 0xffffU * __h##stem(x.x, y.x) | 0xffff0000U * __h##stem(x.y, y.y);                          \
    }

#define OPSBUILD_HALF_TESTS(stem, symbol, T, Pair) \
    OPSBUILD_HALF_TEST(stem, T, Pair, x symbol y)  \
    OPSBUILD_HALF_TEST(stem##u, T, Pair, x symbol y || __builtin_isunordered(x, y))

// `word` is the type as names spell it.
#define OPSBUILD_HALF_LIBRARY(word, T, Pair)                                                                           \
    OPSBUILD_INTEGER_CONVERSIONS(word, T)                                                                              \
    OPSBUILD_NARROWINGS(__float2##word, T, float, Converted)                                                           \
    OPSBUILD_NARROWINGS(__float22##word##2, T, float2, ConvertedPair)                                                  \
    inline T __float2##word(float x) { return __float2##word##_rn(x); }                                                \
    inline float __##word##2float(T x) { return x; }                                                                   \
    inline float2 __##word##22float2(Pair x) { return {x.x, x.y}; }                                                    \
    inline Pair __floats2##word##2_rn(float x, float y) { return __float22##word##2_rn({x, y}); }                      \
    inline T __ushort_as_##word(unsigned short bits) { return T::FromBits(bits); }                                     \
    inline Pair make_##word##2(T x, T y) { return {x, y}; }                                                            \
    inline Pair __halves2##word##2(T x, T y) { return {x, y}; }                                                        \
    inline T __low2##word(Pair x) { return x.x; }                                                                      \
    inline T __high2##word(Pair x) { return x.y; }                                                                     \
    inline float __low2float(Pair x) { return x.x; }                                                                   \
    inline float __high2float(Pair x) { return x.y; }                                                                  \
    inline Pair __low2##word##2(Pair x) { return {x.x, x.x}; }                                                         \
    inline Pair __high2##word##2(Pair x) { return {x.y, x.y}; }                                                        \
    inline Pair __lows2##word##2(Pair x, Pair y) { return {x.x, y.x}; }                                                \
    inline Pair __highs2##word##2(Pair x, Pair y) { return {x.y, y.y}; }                                               \
    inline Pair __lowhigh2highlow(Pair x) { return {x.y, x.x}; }                                                       \
    inline bool __hisnan(T x) { return __builtin_isnan(float(x)); }                                                    \
    inline bool __hisinf(T x) { return __builtin_isinf(float(x)); }                                                    \
    inline Pair __isnanx2(Pair x) { return {T(__hisnan(x.x)), T(__hisnan(x.y))}; }                                     \
    inline T __habs(T x) { return T::FromBits(x.bits & 0x7fff); }                                                      \
    inline Pair __habsx2(Pair x) {                                                                                     \
        return {OPSBUILD_FINISHED(T, float(__habs(x.x))), OPSBUILD_FINISHED(T, float(__habs(x.y)))};                   \
    }                                                                                                                  \
    OPSBUILD_HALF_OF_ONE(__hneg, __hnegx2, T, -x)                                                                      \
    OPSBUILD_HALF_OF_ONE(hrcp, h2rcp, T, OPSBUILD_OF_FLOAT(fdividef)(1, x))                                            \
    OPSBUILD_HALF_MATH(sin, T)                                                                                         \
    OPSBUILD_HALF_MATH(cos, T)                                                                                         \
    OPSBUILD_HALF_MATH(tanh, T)                                                                                        \
    OPSBUILD_HALF_MATH(exp, T)                                                                                         \
    OPSBUILD_HALF_MATH(exp2, T)                                                                                        \
    OPSBUILD_HALF_MATH(exp10, T)                                                                                       \
    OPSBUILD_HALF_MATH(log, T)                                                                                         \
    OPSBUILD_HALF_MATH(log2, T)                                                                                        \
    OPSBUILD_HALF_MATH(log10, T)                                                                                       \
    OPSBUILD_HALF_MATH(sqrt, T)                                                                                        \
    OPSBUILD_HALF_MATH(rsqrt, T)                                                                                       \
    OPSBUILD_HALF_MATH(floor, T)                                                                                       \
    OPSBUILD_HALF_MATH(ceil, T)                                                                                        \
    OPSBUILD_HALF_MATH(rint, T)                                                                                        \
    OPSBUILD_HALF_MATH(trunc, T)                                                                                       \
    OPSBUILD_HALF_OF_TWO(__hadd, __haddx2, T, Pair, OPSBUILD_FINISHED(T, x + y))                                       \
    OPSBUILD_HALF_OF_TWO(__hsub, __hsubx2, T, Pair, OPSBUILD_FINISHED(T, x - y))                                       \
    OPSBUILD_HALF_OF_TWO(__hmul, __hmulx2, T, Pair, OPSBUILD_FINISHED(T, x* y))                                        \
    OPSBUILD_HALF_OF_TWO(__hdiv, __hdivx2, T, Pair, OPSBUILD_FINISHED(T, OPSBUILD_OF_FLOAT(fdividef)(x, y)))           \
    OPSBUILD_HALF_OF_TWO(__hmax, __hmaxx2, T, Pair, OPSBUILD_OF_FLOAT(fmaxf)(x, y))                                    \
    OPSBUILD_HALF_OF_TWO(__hmin, __hminx2, T, Pair, OPSBUILD_OF_FLOAT(fminf)(x, y))                                    \
    OPSBUILD_HALF_OF_TWO(__hmax_nan, __hmaxx2_nan, T, Pair, x != x || y != y ? x + y : OPSBUILD_OF_FLOAT(fmaxf)(x, y)) \
    OPSBUILD_HALF_OF_TWO(__hmin_nan, __hminx2_nan, T, Pair, x != x || y != y ? x + y : OPSBUILD_OF_FLOAT(fminf)(x, y)) \
    OPSBUILD_HALF_OF_THREE(__hfma, __hfmax2, T, Pair, x* y + z)                                                        \
    OPSBUILD_HALF_OF_THREE(__hfma_relu, __hfmax2_relu, T, Pair, x* y + z <= 0 ? 0 : x * y + z)                         \
    inline Pair __hcmadd(Pair x, Pair y, Pair z) {                                                                     \
        return {__hfma(-x.y, y.y, __hfma(x.x, y.x, z.x)), __hfma(x.y, y.x, __hfma(x.x, y.y, z.y))};                    \
    }                                                                                                                  \
    OPSBUILD_HALF_TESTS(eq, ==, T, Pair)                                                                               \
    OPSBUILD_HALF_TESTS(ne, !=, T, Pair)                                                                               \
    OPSBUILD_HALF_TESTS(lt, <, T, Pair)                                                                                \
    OPSBUILD_HALF_TESTS(le, <=, T, Pair)                                                                               \
    OPSBUILD_HALF_TESTS(gt, >, T, Pair)                                                                                \
    OPSBUILD_HALF_TESTS(ge, >=, T, Pair)                                                                               \
    OPSBUILD_SHUFFLES(T)                                                                                               \
    OPSBUILD_SHUFFLES(Pair)
