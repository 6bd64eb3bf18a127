// Where CANN's code evaluates a closed formula, so does this, and meets the same overflow and cancellation. Where it
// fits a polynomial to the last bits, this takes the function itself, and keeps what happens at the ends of the range.
#include "units/advanced/values.h"

#include <math.h>

#include "units/advanced/series.h"
#include "units/advanced/traced.h"

namespace opsbuild::emu::advanced {
namespace {

constexpr float kLn2 = M_LN2;
// The tanh form of GELU is x times the sigmoid of kGeluScale * (x + kGeluCubic * x^3).
constexpr double kGeluScale = 1.5957691216, kGeluCubic = 0.044715;

float Acosh(float x, const Steps& in) {
    const float sum = x + sqrtf(x * x - 1);
    return !in.inRegisters && (sum == 0 || isinf(sum)) ? NAN : logf(sum);
}

float Asinh(float x, const Steps& in) {
    const float size = logf(sqrtf(x * x + 1) + fabsf(x));
    return in.inRegisters ? (x < 0 ? -size : size) : size * kInFloat.QuotientSign(x);
}

// Cosh with a `sign` of 1, and Sinh with -1.
float Hyperbolic(float x, float sign, const Steps& in) {
    const float rising = in.Exp(x - kLn2);
    return rising + sign * (sign < 0 && !in.inRegisters ? expf(-x - kLn2) : in.Over(0.25F, rising));
}

float Tanh(float x) {
    const float power = expf(2 * Clipped(x, 8.8F));
    return (power - 1) / (power + 1);
}

float Digamma(float argument, DType type) {
    double x = argument;
    if (x == 0) return copysignf(INFINITY, -argument);
    if (x < 0 && x == floor(x)) return NAN;
    double sum = 0;
    if (x < 0) {
        sum = -M_PI / tan(M_PI * (x - nearbyint(x)));
        x = 1 - x;
    }
    if (type == DType::kHalf) {
        // For half it goes only three steps out, and subtracts the term of the series that should be added.
        const double z = x + 3, r = 1 / (z * z), steps = 1 / x + 1 / (x + 1) + 1 / (x + 2);
        return sum - steps + log(z) - 0.5 / z - r * (1.0 / 12 + r * (1.0 / 120 + r / 252));
    }
    for (; x < 10; ++x) sum -= 1 / x;
    const double r = 1 / (x * x);
    return sum + log(x) - 0.5 / x - r * (1.0 / 12 - r * (1.0 / 120 - r * (1.0 / 252 - r / 240)));
}

// The series covers only the fraction, and an infinity's is NaN.
float TaylorExp(float x, int terms, const Steps& in) {
    if (terms == 0 || (in.inRegisters && isinf(x))) return in.Exp(x);
    const float whole = floorf(x);
    float term = 1;
    float sum = 1;
    for (int order = 1; order <= terms; ++order) sum += term *= (x - whole) / order;
    return in.InFloat().Exp(whole) * sum;
}

// Signs and special values are those of powf. The magnitude goes through a logarithm, so 3 squared is not exactly 9.
float Power(float base, float exponent, const Steps& in) {
    // Without registers, the least exponents count as whole numbers, so a negative base may take them.
    const float exact = powf(fabsf(exponent) < 1e-8F && !in.inRegisters ? fabsf(base) : base, exponent);
    if (exact != exact || exponent == 0 || fabsf(base) == 1) return exact;
    return copysignf(in.Exp(exponent * in.Log(fabsf(base))), exact);
}

// `x` times the sigmoid of `gate`. These stay in the element type.
float Gated(const Steps& in, float x, float gate) { return in.Over(x, in.Plus(in.Exp(-gate), 1)); }
float Swish(const Steps& in, float x, float beta) { return Gated(in, x, in.Times(x, beta)); }

// Written so that no exponential overflows.
float Gelu(const Steps& in, float x) {
    const float gate = in.Times(in.Plus(x, in.Times(in.Times(in.Times(x, x), x), kGeluCubic)), kGeluScale);
    return in.Times(Gated(in, x, fabsf(gate)), in.Exp(AtMost(gate, 0)));
}

// The same gate, factored another way. That shows where the gate is far below zero.
float GeluOfGate(const Steps& in, float x) {
    return Gated(in, x, (x * x + static_cast<float>(1 / kGeluCubic)) * x * static_cast<float>(kGeluScale * kGeluCubic));
}

// The page's sign is (x + 1e-12) / |x + 1e-12|. Half has no 1e-12, so there it is NaN for zero.
float FasterGeluV2(const Steps& in, float x) {
    const float gap = in.Plus(AtMost(fabsf(in.Times(x, 0.7071F)), in.Round(1.769F)), -1.769F);
    const float arch = in.Plus(in.Times(in.Times(gap, gap), -0.1444F), 0.5F);
    const float nudged = in.Plus(x, 1e-12F);
    return in.Times(x, in.Plus(in.Times(arch, in.Over(nudged, fabsf(nudged))), 0.5F));
}

// `y` is the element of the second source, and `c` the constant.
using RealFunction = float (*)(float x, float y, float c, const Steps& steps);

// An expression computes in the element type with `steps`, in float with `wide`, and with `widened` in float only
// where there are registers.
#define OPSBUILD_CASE(formula, expression)                                                                    \
    case Formula::formula:                                                                                    \
        return [](float x, [[maybe_unused]] float y, [[maybe_unused]] float c, const Steps& steps) -> float { \
            [[maybe_unused]] const Steps wide = steps.InFloat(), widened = steps.inRegisters ? wide : steps;  \
            return expression;                                                                                \
        }

RealFunction RealFunctionOf(Formula formula) {
    switch (formula) {
        OPSBUILD_CASE(kAcos, -(ArcSine(x, steps) - static_cast<float>(M_PI_2)));
        OPSBUILD_CASE(kAcosh, Acosh(x, steps));
        OPSBUILD_CASE(kAsin, ArcSine(x, steps));
        OPSBUILD_CASE(kAsinh, Asinh(x, steps));
        OPSBUILD_CASE(kAtan, ArcTangent(x));
        OPSBUILD_CASE(kAtanh, 0.5F * logf((1 + x) / (1 - x)));
        OPSBUILD_CASE(kCeil, ceilf(x));
        OPSBUILD_CASE(kCos, cosf(x));
        OPSBUILD_CASE(kCosh, Hyperbolic(x, 1, wide));
        OPSBUILD_CASE(kDigamma, Digamma(wide.Flush(x < 0 ? x * M_PI : x) == 0 ? 0 * x : x, steps.type));
        OPSBUILD_CASE(kErf, wide.Flush(erff(x)));
        OPSBUILD_CASE(kErfc, wide.Flush(erfcf(AtMost(x, 10))));
        OPSBUILD_CASE(kFloor, floorf(x));
        OPSBUILD_CASE(kFrac, x - truncf(x));
        OPSBUILD_CASE(kLgamma, LogGamma(wide.Flush(x), widened.type));
        OPSBUILD_CASE(kLog, steps.Log(x));
        OPSBUILD_CASE(kLog2, wide.Log(x) * static_cast<float>(M_LOG2E));
        OPSBUILD_CASE(kLog10, widened.Times(widened.Log(x), M_LOG10E));
        OPSBUILD_CASE(kRound, nearbyintf(x));
        OPSBUILD_CASE(kSign, (x > 0) - (x < 0));
        OPSBUILD_CASE(kSin, x == 0 ? 0 : sinf(x));
        OPSBUILD_CASE(kSinh, Hyperbolic(x, -1, wide));
        OPSBUILD_CASE(kTan, x == 0 ? 0 : wide.Flush(tanf(x)));
        OPSBUILD_CASE(kTanh, Tanh(x));
        OPSBUILD_CASE(kTrunc, truncf(x));
        OPSBUILD_CASE(kSigmoid, Gated(widened, 1, x));
        OPSBUILD_CASE(kGelu, Gelu(steps, x));
        OPSBUILD_CASE(kFasterGelu, Swish(steps, x, 1.702F));
        OPSBUILD_CASE(kFasterGeluV2, FasterGeluV2(steps, x));
        OPSBUILD_CASE(kExp, TaylorExp(x, c, steps));
        OPSBUILD_CASE(kSwish, Swish(steps, x, c));
        OPSBUILD_CASE(kClampMin, AtLeast(x, c));
        OPSBUILD_CASE(kClampMax, AtMost(x, c));
        OPSBUILD_CASE(kPowerOfScalar, Power(c, x, wide));
        OPSBUILD_CASE(kScalarPower, Power(x, c, wide));
        OPSBUILD_CASE(kPower, Power(x, y, wide));
        OPSBUILD_CASE(kFmod, x - truncf(x / y) * y);
        OPSBUILD_CASE(kGeGLU, x * GeluOfGate(wide, y));
        OPSBUILD_CASE(kReGlu, x * AtLeast(y, 0));
        OPSBUILD_CASE(kSwiGLU, x * Swish(wide, y, c));
        OPSBUILD_CASE(kAxpy, x * c + y);
        case Formula::kXor:
            break;
    }
    return nullptr;
}

#undef OPSBUILD_CASE

// Wraps on overflow. A negative exponent gives the reciprocal of that, truncated.
int32_t IntegerPower(int32_t base, int32_t exponent) {
    uint32_t product = 1;
    uint32_t square = base;
    for (int32_t rest = exponent; rest != 0; rest /= 2, square *= square) product *= rest % 2 != 0 ? square : 1;
    const int32_t power = product;
    return exponent >= 0 || power == 1 || power == -1 ? power : 0;
}

int32_t IntegerResult(Formula formula, int32_t x, int32_t y) {
    switch (formula) {
        case Formula::kXor:
            return x ^ y;
        case Formula::kClampMin:
            return x < y ? y : x;
        case Formula::kClampMax:
            return x > y ? y : x;
        case Formula::kPowerOfScalar:
            return IntegerPower(y, x);
        default:
            return IntegerPower(x, y);
    }
}

}  // namespace

void ComputeReals(const Function& function, DType type, float* x, const float* y, size_t count) {
    const RealFunction compute = RealFunctionOf(function.formula);
    const Steps steps{function.mode == apis::Mode::kHighPrecision ? DType::kFloat : type, function.dividesByReciprocal,
                      InRegisters()};
    for (size_t at = 0; at < count; ++at) x[at] = compute(x[at], y != nullptr ? y[at] : 0, function.constant, steps);
}

void ComputeIntegers(const Function& function, int32_t* x, const int32_t* y, size_t count) {
    const auto constant = static_cast<int32_t>(function.constant);
    for (size_t at = 0; at < count; ++at)
        x[at] = IntegerResult(function.formula, x[at], y != nullptr ? y[at] : constant);
}

}  // namespace opsbuild::emu::advanced
