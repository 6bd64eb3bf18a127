#include "machine/wide_math.h"

#include <math.h>
#include <string.h>

#include "machine/arithmetic.h"

#define OPSBUILD_INLINE __attribute__((always_inline)) inline

namespace opsbuild::emu {
namespace {

constexpr size_t kLanes = 4;
using Floats __attribute__((vector_size(kLanes * sizeof(float)))) = float;
using Doubles __attribute__((vector_size(kLanes * sizeof(double)))) = double;
using Words __attribute__((vector_size(kLanes * sizeof(uint64_t)))) = uint64_t;

constexpr int kFractionBits = 52;
constexpr uint64_t kBias = 1023;
// Adding this rounds to a whole number, and leaves that in the low bits.
constexpr double kShifter = 0x1.8p52;

struct Exponential {
    // e^x = 2^n e^r, with r at most half of ln 2. The series is cut off at a relative error of 2e-13.
    OPSBUILD_INLINE static Floats Of(Floats given) {
        constexpr Floats kBeyond = Floats{} + 110;
        const Floats clamped = given > kBeyond ? kBeyond : given < -kBeyond ? -kBeyond : given;
        const Doubles x = __builtin_convertvector(clamped, Doubles);
        const Doubles shifted = x * M_LOG2E + kShifter;
        const Doubles r = x - (shifted - kShifter) * M_LN2, r2 = r * r, r4 = r2 * r2;
        const Doubles low = (1 + r) + r2 * (1. / 2 + r * (1. / 6));
        const Doubles middle = (1. / 24 + r * (1. / 120)) + r2 * (1. / 720 + r * (1. / 5040));
        const Doubles high = (1. / 40320 + r * (1. / 362880)) + r2 * (1. / 3628800);
        const Doubles power = reinterpret_cast<Doubles>((reinterpret_cast<Words>(shifted) + kBias) << kFractionBits);
        return __builtin_convertvector((low + r4 * (middle + r4 * high)) * power, Floats);
    }
};

struct Logarithm {
    // ln x = n ln 2 + 2 atanh s, where x = 2^n (1 + s) / (1 - s), and s is at most 0.172.
    OPSBUILD_INLINE static Floats Of(Floats given) {
        constexpr uint64_t kRootOfHalf = 0x3fe6a09e667f3bcd, kOne = kBias << kFractionBits;
        const Words bits = reinterpret_cast<Words>(__builtin_convertvector(given, Doubles));
        const Words exponent = (bits + (kOne - kRootOfHalf)) >> kFractionBits;
        const Doubles m = reinterpret_cast<Doubles>(bits + kOne - (exponent << kFractionBits));
        const Doubles n =
            reinterpret_cast<Doubles>(exponent + reinterpret_cast<Words>(Doubles{} + kShifter)) - (kShifter + kBias);
        const Doubles s = (m - 1) / (m + 1), s2 = s * s, s4 = s2 * s2;
        const Doubles low = (2 + s2 * (2. / 3)) + s4 * (2. / 5 + s2 * (2. / 7));
        const Doubles high = (2. / 9 + s2 * (2. / 11)) + s4 * (2. / 13 + s2 * (2. / 15));
        const Floats usual = __builtin_convertvector(n * M_LN2 + s * (low + s4 * s4 * high), Floats);
        const Floats special = given == 0 ? Floats{} - INFINITY : given < 0 ? Floats{} + NAN : given;
        return ((given > 0) & (given < INFINITY)) ? usual : special;
    }
};

template <typename Function>
OPSBUILD_INLINE void Step(uint8_t* to, const uint8_t* from, size_t bytes) {
    Floats values{};
    memcpy(&values, from, bytes);
    values = Function::Of(values);
    memcpy(to, &values, bytes);
}

template <typename Function>
OPSBUILD_INLINE void Loop(uint8_t* to, const uint8_t* from, size_t bytes) {
    size_t done = 0;
    for (; done + sizeof(Floats) <= bytes; done += sizeof(Floats))
        Step<Function>(to + done, from + done, sizeof(Floats));
    if (done != bytes) Step<Function>(to + done, from + done, bytes % sizeof(Floats));
}

template <typename Function>
OPSBUILD_EMU_WIDE void WideLoop(uint8_t* to, const uint8_t* from, size_t bytes) {
    Loop<Function>(to, from, bytes);
}

template <typename Function>
void Apply(void* to, const void* from, size_t count) {
    auto* const results = static_cast<uint8_t*>(to);
    const auto* const given = static_cast<const uint8_t*>(from);
    const size_t bytes = count * sizeof(float);
    HasWideVectors() ? WideLoop<Function>(results, given, bytes) : Loop<Function>(results, given, bytes);
}

}  // namespace

void Exponentials(void* to, const void* from, size_t count) { Apply<Exponential>(to, from, count); }
void Logarithms(void* to, const void* from, size_t count) { Apply<Logarithm>(to, from, count); }

}  // namespace opsbuild::emu
