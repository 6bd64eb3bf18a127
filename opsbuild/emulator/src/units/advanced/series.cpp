#include "units/advanced/series.h"

#include <array>

namespace opsbuild::emu::advanced {
namespace {

constexpr float kPi = M_PI;

// The coefficients of x, x^3, x^5 and so on.
using OddSeries = std::array<float, 8>;

template <typename Ratio>
constexpr OddSeries SeriesFrom(Ratio ratio) {
    OddSeries series{1};
    double coefficient = 1;
    for (size_t n = 1; n < series.size(); ++n) series[n] = coefficient *= ratio(2.0 * n);
    return series;
}
constexpr OddSeries kArcSine = SeriesFrom([](double even) { return (even - 1) * (even - 1) / (even * (even + 1)); });
constexpr OddSeries kArcTangent = SeriesFrom([](double even) { return (1 - even) / (even + 1); });

float SumTerms(const OddSeries& series, size_t terms, float x, const Steps& steps = kInFloat) {
    const float square = steps.Times(x, x);
    float sum = steps.Round(series[--terms]);
    while (terms != 0) sum = steps.Plus(steps.Times(sum, square), series[--terms]);
    return steps.Times(sum, x);
}

// The tangent of the distance between two angles, from theirs.
float TangentBetween(float one, float other) { return fabsf((one - other) / (one * other + 1)); }

// Nemes's form of Stirling's series, taken four steps further out, where it is good enough for half.
float PositiveLogGamma(float x) {
    const float z = x + 4, inverse = 1 / z;
    const float stirling = (logf(z + 1 / (12 * z - 0.1F * inverse)) - 1) * z + 0.5F * logf(2 * kPi * inverse);
    return stirling - (logf(x) + logf(x + 1) + logf(x + 2) + logf(x + 3));
}

// What CANN's float result lacks or has in excess, for a positive argument.
float LogGammaError(float x) {
    // Stirling's series, whose first term is 1 / 12x, starts here.
    constexpr float kAsymptotic = 5.8F;
    if (x >= kAsymptotic) return (DeviceReciprocal(x) - 1 / x) / 12;
    // Before that, a rational function of x - 3 drifts with its fourth power. This curve is fitted to the drift.
    const float past = AtLeast(x - 3, 0);
    return -past * past * past * past * (2.07e-6F + 0.325e-6F * past);
}

}  // namespace

// Eight terms of Taylor's series. Past 45 degrees it is the complement's, which is always summed in float.
float ArcSine(float x, const Steps& steps) {
    const float size = steps.type == DType::kHalf ? fabsf(x) : sqrtf(steps.Flush(x * x));
    const float angle = size < steps.Round(M_SQRT1_2) ? SumTerms(kArcSine, kArcSine.size(), size, steps)
                                                      : kPi / 2 - SumTerms(kArcSine, kArcSine.size(), sqrtf(1 - x * x));
    return angle * steps.QuotientSign(x);
}

// Taylor's series about each multiple of 22.5 degrees. With an odd number of terms each is too large, so the least
// wins.
float ArcTangent(float x) {
    constexpr float kEighth = M_SQRT2 - 1;
    const float clipped = Clipped(x, 1e4F), size = fabsf(clipped), pastQuarter = TangentBetween(size, 1);
    float angle = SumTerms(kArcTangent, 5, size);
    angle = AtMost(angle, kPi / 8 + SumTerms(kArcTangent, 5, TangentBetween(size, kEighth)));
    angle = AtMost(angle, kPi / 4 + SumTerms(kArcTangent, 5, pastQuarter));
    angle = AtMost(angle, kPi / 4 + (kPi / 8 + SumTerms(kArcTangent, 7, TangentBetween(pastQuarter, kEighth))));
    return angle * kInFloat.QuotientSign(clipped);
}

// Negative arguments are reflected.
float LogGamma(float x, DType type) {
    if (type != DType::kHalf) {
        int sign;
        return lgammaf_r(x, &sign) + (x < 0 ? -1 : 1) * LogGammaError(fabsf(x));
    }
    if (fabsf(x) >= 65504) return INFINITY;
    // The angle of a small negative value is nearly pi, where float has few digits left for its sine.
    return x < 0 ? logf(kPi / fabsf(sinf((x - floorf(x)) * kPi))) - PositiveLogGamma(1 - x) : PositiveLogGamma(x);
}

}  // namespace opsbuild::emu::advanced
