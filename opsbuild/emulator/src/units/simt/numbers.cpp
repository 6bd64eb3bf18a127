// SIMT's conversions, and its math. That is computed in double, so it is at least as exact as a device's.
#include <math.h>

#include <algorithm>

#include "machine/arithmetic.h"
#include "opsbuild_emu/control.h"
#include "opsbuild_emu/helpers.h"
#include "opsbuild_emu/simt/library.h"
#include "opsbuild_emu/spec/rules/simt.h"

namespace opsbuild::emu::simt {
namespace {

constexpr int kHighestOrder = 128;

bool SaturatesArithmetic() { return runningCore != nullptr && runningCore->registers.saturates; }

// Exact at the multiples of one half.
double SinPi(double x) {
    const double turn = remainder(x, 2);
    const double folded = fabs(turn) > 0.5 ? copysign(1, turn) - turn : turn;
    return folded == 0 ? copysign(0, x) : sin(M_PI * folded);
}

double CosPi(double x) { return SinPi(0.5 - fabs(remainder(x, 2))) + 0.0; }

// The pages of the functions of pi * x give NaN where that product overflows.
float UnlessHuge(float x, double result) { return isinf(static_cast<float>(M_PI * x)) ? NAN : result; }

// For 0 < y <= 1. Newton's method on the logarithm, which is concave, so it converges from above.
double InverseErfc(double y) {
    double x = sqrt(-log(y));
    for (int step = 0; step < 8; ++step) x += log(erfc(x) / y) * erfc(x) / (M_2_SQRTPI * exp(-x * x));
    return x;
}

double ErfcInv(double y) {
    if (!(y > 0 && y < 2)) return y == 0 ? INFINITY : y == 2 ? -INFINITY : NAN;
    return y > 1 ? -InverseErfc(2 - y) : InverseErfc(y);
}

double ErfInv(double y) {
    return fabs(y) < 1e-4 ? y / M_2_SQRTPI * (1 + M_PI / 12 * y * y) : copysign(ErfcInv(1 - fabs(y)), y);
}

double ScaledErfc(double x) {
    if (x < 25) return exp(x * x) * erfc(x);
    const double small = 1 / (2 * x * x);
    return (1 - small * (1 - 3 * small * (1 - 5 * small))) * M_2_SQRTPI / (2 * x);
}

// The series has no cancellation, and a float overflows long before it gets slow.
double BesselI(int order, double x) {
    if (!(fabs(x) < 100)) return (order == 0 ? fabs(x) : x) * INFINITY;
    double term = order == 0 ? 1 : x / 2, sum = term;
    for (int k = 1; fabs(term) > 1e-17 * fabs(sum); ++k) sum += term *= x * x / (4.0 * k * (k + order));
    return sum;
}

// A device divides by the largest.
double Norm(double a, double b, double c, double d) {
    const double norm = hypot(hypot(a, b), hypot(c, d));
    return norm != 0 && Flushed<float>(std::max({fabs(a), fabs(b), fabs(c), fabs(d)})) == 0 ? NAN : norm;
}

bool IsOrder(const char* api, int order) {
    if (order > kHighestOrder) RejectArgument(api, "order", order, "at most 128");
    return order >= 0;
}

}  // namespace

uint16_t FinishBits(DType type, double result) {
    const float single = result;
    if (single == result && !SaturatesArithmetic()) {
        return type == DType::kHalf ? FloatToHalfBits(single) : FloatToBfloatBits(single);
    }
    uint16_t bits;
    Convert(&bits, type, &result, DType::kDouble, 1, Rounding::kDefault,
            SaturatesArithmetic() ? Overflow::kSaturate : Overflow::kUsual);
    return bits;
}

uint64_t ConvertBits(DType to, DType from, uint64_t bits, Rounding rounding, bool saturates) {
    uint64_t result = 0;
    if (to == from) {
        float value;
        Convert(&value, DType::kFloat, &bits, from, 1);
        RoundFloats(&value, &value, 1, rounding);
        return to == DType::kFloat ? ScalarBits(value) : FinishBits(to, value);
    }
    const bool isReal = IsFloating(to) || IsSmallFloat(to), wasReal = IsFloating(from) || IsSmallFloat(from);
    const bool widens = IsSmallFloat(from) || (from == DType::kHalf && to == DType::kBfloat);
    Overflow overflow = saturates ? Overflow::kSaturate : Overflow::kUsual;
    if (isReal && to != DType::kFloat && runningCore != nullptr) {
        if (widens || BitsOf(from) == 64) {
            overflow = SaturatesArithmetic() ? Overflow::kSaturate : Overflow::kUsual;
        } else if (wasReal) {
            overflow = CastOverflow(to, from, saturates);
        }
    }
    Convert(&result, to, &bits, from, 1, rounding, overflow);
    return result;
}

#define OPSBUILD_FUNCTION(name, ...)  \
    float own::name(float argument) { \
        const double x = argument;    \
        return __VA_ARGS__;           \
    }
#define OPSBUILD_AS_IN_C(name) OPSBUILD_FUNCTION(name##f, ::name(x))
// clang-format off
OPSBUILD_AS_IN_C(trunc); OPSBUILD_AS_IN_C(round); OPSBUILD_AS_IN_C(rint); OPSBUILD_AS_IN_C(nearbyint);
OPSBUILD_AS_IN_C(floor); OPSBUILD_AS_IN_C(ceil); OPSBUILD_AS_IN_C(fabs); OPSBUILD_AS_IN_C(cbrt);
OPSBUILD_AS_IN_C(log); OPSBUILD_AS_IN_C(log2); OPSBUILD_AS_IN_C(log10); OPSBUILD_AS_IN_C(log1p);
OPSBUILD_AS_IN_C(logb); OPSBUILD_AS_IN_C(sin); OPSBUILD_AS_IN_C(cos); OPSBUILD_AS_IN_C(tan);
OPSBUILD_AS_IN_C(asin); OPSBUILD_AS_IN_C(acos); OPSBUILD_AS_IN_C(atan); OPSBUILD_AS_IN_C(sinh);
OPSBUILD_AS_IN_C(cosh); OPSBUILD_AS_IN_C(tanh); OPSBUILD_AS_IN_C(asinh); OPSBUILD_AS_IN_C(acosh);
OPSBUILD_AS_IN_C(atanh); OPSBUILD_AS_IN_C(erf); OPSBUILD_AS_IN_C(erfc); OPSBUILD_AS_IN_C(tgamma);
OPSBUILD_AS_IN_C(j0); OPSBUILD_AS_IN_C(j1); OPSBUILD_AS_IN_C(y0); OPSBUILD_AS_IN_C(y1);
// clang-format on
OPSBUILD_FUNCTION(sqrtf, sqrt(double{Flushed<float>(x)}));
OPSBUILD_FUNCTION(rsqrtf, 1 / sqrt(double{Flushed<float>(x)}));
OPSBUILD_FUNCTION(rcbrtf, 1 / cbrt(x));
OPSBUILD_FUNCTION(expf, Flushed<float>(exp(x)));
OPSBUILD_FUNCTION(exp2f, Flushed<float>(exp2(x)));
OPSBUILD_FUNCTION(exp10f, Flushed<float>(pow(10, x)));
OPSBUILD_FUNCTION(expm1f, expm1(double{Flushed<float>(x)}));
OPSBUILD_FUNCTION(sinpif, UnlessHuge(x, SinPi(x)));
OPSBUILD_FUNCTION(cospif, UnlessHuge(x, CosPi(x)));
OPSBUILD_FUNCTION(tanpif, UnlessHuge(x, SinPi(x) / CosPi(x)));
OPSBUILD_FUNCTION(erfinvf, ErfInv(x));
OPSBUILD_FUNCTION(erfcinvf, ErfcInv(x));
OPSBUILD_FUNCTION(erfcxf, ScaledErfc(x));
OPSBUILD_FUNCTION(normcdff, erfc(-x* M_SQRT1_2) / 2);
OPSBUILD_FUNCTION(normcdfinvf, 0 - M_SQRT2 * ErfcInv(2 * x));
OPSBUILD_FUNCTION(cyl_bessel_i0f, BesselI(0, x));
OPSBUILD_FUNCTION(cyl_bessel_i1f, BesselI(1, x));
#undef OPSBUILD_AS_IN_C
#undef OPSBUILD_FUNCTION

float own::lgammaf(float x) {
    int sign;
    return lgamma_r(x, &sign);
}

float own::fmaxf(float x, float y) { return y != y || x > y || (x == y && !__builtin_signbit(x)) ? x : y; }
float own::fminf(float x, float y) { return y != y || x < y || (x == y && __builtin_signbit(x)) ? x : y; }
float own::fdimf(float x, float y) { return ::fdimf(x, y); }
float own::fmodf(float x, float y) { return ::fmodf(x, y); }
float own::remainderf(float x, float y) { return ::remainderf(x, y); }
// Unlike C's, it takes -0 for positive and NaN for negative.
float own::copysignf(float x, float y) { return y >= 0 ? fabsf(x) : -fabsf(x); }
float own::nextafterf(float x, float y) { return x == y ? x : ::nextafterf(x, y); }
float own::fdividef(float x, float y) { return Flushed<float>(Flushed<float>(x) / Flushed<float>(y)); }

float own::atan2f(float y, float x) {
    const bool dividesZeros = x != 0 && y != 0 && Flushed<float>(x) == 0 && Flushed<float>(y) == 0;
    return dividesZeros ? NAN : atan2(double{x != 0 ? Flushed<float>(y) : y}, double{x});
}

float own::hypotf(float x, float y) { return Norm(x, y, 0, 0); }
float own::rhypotf(float x, float y) { return rnorm4df(x, y, 0, 0); }
float own::powf(float x, float y) { return Flushed<float>(pow(double{Flushed<float>(x)}, double{Flushed<float>(y)})); }
float own::fmaf(float x, float y, float z) { return ::fmaf(x, y, z); }
float own::norm4df(float a, float b, float c, float d) { return Norm(a, b, c, d); }

float own::rnorm4df(float a, float b, float c, float d) {
    const double norm = Norm(a, b, c, d);
    return isinf(static_cast<float>(norm)) ? 0 : 1 / norm;
}

float own::scalblnf(float x, int64_t n) { return ::scalblnf(x, n); }
float own::jnf(int n, float x) { return IsOrder("jnf", n) ? jn(n, x) : NAN; }
float own::ynf(int n, float x) { return IsOrder("ynf", n) ? yn(n, x) : NAN; }
int own::ilogbf(float x) { return x == 0 || x != x ? INT32_MIN : isinf(x) ? INT32_MAX : ::ilogbf(x); }
uint64_t own::clock() { return ReadCycleCounter(); }

}  // namespace opsbuild::emu::simt
