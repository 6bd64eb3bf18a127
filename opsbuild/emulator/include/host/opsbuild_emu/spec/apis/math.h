// The high-level mathematical functions and activations, which compute each element for itself.
#pragma once

#include "opsbuild_emu/spec/functions.h"
#include "opsbuild_emu/spec/rules/high_level.h"

// Rows use extensions of C++11.
#pragma GCC system_header

namespace opsbuild {
namespace emu {
namespace apis {

// Most tiling functions ask for so many copies of the input, each of at least one repeat.
constexpr Temporary Copies(uint32_t copies) { return {256 * copies, copies, 0}; }
constexpr Temporary kGeluOfHalves{768, 6, 0};

// Most strips hold floats, 32 at a time.
constexpr Strips Spread(uint8_t count) { return {count, 4, 32, Spacing::kSpread}; }
constexpr Strips Packed(uint8_t count) { return {count, 4, 32, Spacing::kPacked}; }
constexpr Strips AfterConstants(uint8_t count) { return {count, 4, 32, Spacing::kSpread, 0, 256}; }
constexpr Strips kOneIdleStrip{1, 4, 32, Spacing::kSpread, 1};

// clang-format off
#define OPSBUILD_IN_UB .dst = {kUb}, .src = {kUb}, .src1 = {kUb}
#define OPSBUILD_ON_FLOATS \
    .pipe = Pipe::kVector, .types = {kFloats, kFloats}, .refusesAtCompileTime = SetOf(kDav2201), OPSBUILD_IN_UB

inline constexpr Domain kUnitInterval{"from -1 to 1", -1, 1};
inline constexpr Domain kFromOne{"from 1 to 65504", 1, 65504};
inline constexpr Domain kRangeOfHalf{"from -65504 to 65504", -65504, 65504};
inline constexpr Domain kAwayFromZeroAndOne{"of a magnitude between 0.001 and 0.99", -0.99F, 0.99F, 0.001F, true};
// Whole turns are taken off in steps that stay exact up to about 100000.
inline constexpr Domain kAngles{"from -65504 to 65504", -65504, 65504, 0, false, 1e5F};
inline constexpr Domain kOpenAngles{"between -65504 and 65504", -65504, 65504, 0, true, 1e5F};

inline constexpr Range kEqualSources[] = {
    {"difference in the sources' sizes", 0, 0, &rules::kSourceSizes, "Give both sources the same size."}};
inline constexpr Range kEqualWholeSources[] = {
    {"difference in the whole sources' sizes", 0, 0, &rules::kSourceSizes, "Give a count, or sources of one size."}};

inline constexpr Usage kArcSineUsages[] = {{kF16, Copies(6), Spread(3), kFirst},
    {kF32, Copies(2), {4, 4, 32, Spacing::kSpread, 2}, kFirst}};
inline constexpr Api kAcos{.name = "Acos", OPSBUILD_ON_FLOATS, .overlap = Overlap::kApart, .usages = kArcSineUsages,
    .domain = &kUnitInterval};
inline constexpr Api kAsin{.name = "Asin", OPSBUILD_ON_FLOATS, .overlap = Overlap::kApart, .usages = kArcSineUsages,
    .domain = &kUnitInterval};

inline constexpr Usage kAcoshUsages[] = {{kF16, Copies(2), Packed(2)}, {kF32, Copies(1), Spread(1)}};
inline constexpr Api kAcosh{.name = "Acosh", OPSBUILD_ON_FLOATS, .overlap = Overlap::kApart, .usages = kAcoshUsages,
    .domain = &kFromOne};

inline constexpr Usage kAsinhUsages[] = {{kFloats, Copies(3), Packed(3)}};
inline constexpr Api kAsinh{.name = "Asinh", OPSBUILD_ON_FLOATS, .overlap = Overlap::kApart, .usages = kAsinhUsages,
    .domain = &kRangeOfHalf};

inline constexpr Usage kAtanUsages[] = {{kF16, Copies(12), Spread(6)}, {kF32, Copies(5), Spread(5)}};
inline constexpr Api kAtan{.name = "Atan", OPSBUILD_ON_FLOATS, .overlap = Overlap::kApart, .usages = kAtanUsages};

inline constexpr Usage kAtanhUsages[] = {{kF16, Copies(4), Packed(2)}, {kF32, Copies(1), Spread(1)}};
inline constexpr Api kAtanh{.name = "Atanh", OPSBUILD_ON_FLOATS, .overlap = Overlap::kApart, .usages = kAtanhUsages,
    .domain = &kAwayFromZeroAndOne};

inline constexpr Usage kAxpyUsages[] = {{kF16, Copies(4), Spread(2)}, {kF32, Copies(0), {}}};
inline constexpr Api kPreciseAxpy{.name = "Axpy", .form = "high-level", OPSBUILD_ON_FLOATS, .overlap = Overlap::kApart,
    .usages = kAxpyUsages};

inline constexpr Usage kWideningAxpyUsages[] = {{kF16, Copies(4), Spread(1)}};
inline constexpr Api kWideningAxpy{.name = "Axpy", .form = "high-level, into float", .pipe = Pipe::kVector,
    .types = {kF16, kF16}, OPSBUILD_IN_UB, .overlap = Overlap::kApart, .usages = kWideningAxpyUsages};

inline constexpr Usage kCeilUsages[] = {{kF16, Copies(2), Spread(1)}, {kF32, Copies(1), kOneIdleStrip}};
inline constexpr Api kCeil{.name = "Ceil", OPSBUILD_ON_FLOATS, .overlap = Overlap::kApart, .usages = kCeilUsages};
inline constexpr Api kTrunc{.name = "Trunc", OPSBUILD_ON_FLOATS, .overlap = Overlap::kInPlace, .usages = kCeilUsages};

inline constexpr Usage kClampUsages[] = {{kF16, {128, 1}, {}}, {kF32 | kI32 | kI16, {64, 1}, {}}};
inline constexpr Api kClampMax{.name = "ClampMax", .pipe = Pipe::kVector, .types = {kFloats, kFloats},
    .tolerated = {kI16 | kI32}, .refusesAtCompileTime = SetOf(kDav2201), OPSBUILD_IN_UB, .overlap = Overlap::kApart,
    .usages = kClampUsages};
inline constexpr Api kClampMin{.name = "ClampMin", .pipe = Pipe::kVector, .types = {kFloats, kFloats},
    .tolerated = {kI16 | kI32}, .refusesAtCompileTime = SetOf(kDav2201), OPSBUILD_IN_UB, .overlap = Overlap::kApart,
    .usages = kClampUsages};

inline constexpr Usage kSineUsages[] = {{kF16, Copies(8), Spread(4)}, {kF32, Copies(3), Spread(3)},
    {kF32, Copies(2), Spread(2), kFirst, Mode::kReusingSource}};
inline constexpr Api kCos{.name = "Cos", OPSBUILD_ON_FLOATS, .overlap = Overlap::kApart, .reusesSource = true,
    .usages = kSineUsages, .domain = &kAngles};
inline constexpr Api kSin{.name = "Sin", OPSBUILD_ON_FLOATS, .overlap = Overlap::kApart, .reusesSource = true,
    .usages = kSineUsages, .domain = &kAngles};

inline constexpr Usage kCoshUsages[] = {{kF16, Copies(6), Spread(3)}, {kF32, Copies(2), Spread(2)}};
inline constexpr Api kCosh{.name = "Cosh", OPSBUILD_ON_FLOATS, .overlap = Overlap::kApart, .usages = kCoshUsages};

inline constexpr Usage kDigammaUsages[] = {{kF16, Copies(16), Spread(8)}, {kF32, Copies(7), Spread(7), kFirst},
    {kF32, Copies(6), Spread(6), kFirst, Mode::kReusingSource}};
inline constexpr Api kDigamma{.name = "Digamma", OPSBUILD_ON_FLOATS, .overlap = Overlap::kApart, .reusesSource = true,
    .usages = kDigammaUsages};

inline constexpr Usage kErfUsages[] = {{kF16, Copies(8), Spread(4)}, {kF32, Copies(3), Spread(3)}};
inline constexpr Api kErf{.name = "Erf", OPSBUILD_ON_FLOATS, .overlap = Overlap::kApart, .usages = kErfUsages};

inline constexpr Usage kErfcUsages[] = {{kF16, Copies(16), Spread(6)}, {kF32, Copies(7), Spread(5)}};
inline constexpr Api kErfc{.name = "Erfc", OPSBUILD_ON_FLOATS, .overlap = Overlap::kApart, .usages = kErfcUsages};

inline constexpr Usage kExpUsages[] = {{kF16, {1024, 8}, {4, 4, 16}}, {kF32, Copies(3), {3, 4, 8}},
    {kF32, Copies(2), {2, 4, 8}, kFirst, Mode::kReusingSource}, {kFloats, {}, {}, kNeither, Mode::kNoSeries}};
inline constexpr Api kTaylorExp{.name = "Exp", .form = "high-level", .pipe = Pipe::kVector, .types = {kFloats, kFloats},
    .refusesAtCompileTime = kEveryArch, OPSBUILD_IN_UB, .overlap = Overlap::kApart, .reusesSource = true,
    .usages = kExpUsages};

inline constexpr Usage kFloorUsages[] = {{kF16, Copies(2), Spread(1)}, {kF32, Copies(0), {}}};
inline constexpr Api kFloor{.name = "Floor", .pipe = Pipe::kVector, .types = {kFloats, kFloats},
    .refusesAtCompileTime = kEveryArch, OPSBUILD_IN_UB, .overlap = Overlap::kApart, .usages = kFloorUsages};

inline constexpr Usage kFmodUsages[] = {{kF16, Copies(8), {4, 4, 32, Spacing::kPacked, 1}},
    {kF32, Copies(1), kOneIdleStrip, kBoth}};
inline constexpr Api kFmod{.name = "Fmod", OPSBUILD_ON_FLOATS, .ranges = kEqualSources, .overlap = Overlap::kApart,
    .usages = kFmodUsages};

inline constexpr Usage kFracUsages[] = {{kF16, Copies(4), Spread(2)}, {kF32, Copies(0), {}, kFirst}};
inline constexpr Api kFrac{.name = "Frac", OPSBUILD_ON_FLOATS, .overlap = Overlap::kApart, .usages = kFracUsages};

inline constexpr Usage kLgammaUsages[] = {{kF16, Copies(26), Spread(13)}, {kF32, Copies(8), Spread(8)},
    {kF32, Copies(7), Spread(7), kFirst, Mode::kReusingSource}};
inline constexpr Api kLgamma{.name = "Lgamma", OPSBUILD_ON_FLOATS, .overlap = Overlap::kApart, .reusesSource = true,
    .usages = kLgammaUsages};

inline constexpr Usage kLogUsages[] = {{kFloats, Copies(0), {}}};
inline constexpr Api kLog{.name = "Log", OPSBUILD_ON_FLOATS, .overlap = Overlap::kApart, .usages = kLogUsages};
inline constexpr Api kLog10{.name = "Log10", OPSBUILD_ON_FLOATS, .overlap = Overlap::kApart, .usages = kLogUsages};

inline constexpr Usage kLog2Usages[] = {{kF16, {256, 2}, Spread(1)}, {kF32, Copies(0), {}}};
inline constexpr Api kLog2{.name = "Log2", OPSBUILD_ON_FLOATS, .overlap = Overlap::kApart, .usages = kLog2Usages};

inline constexpr Usage kPowerUsages[] = {{kF16, {2048, 14, 256}, AfterConstants(7)},
    {kF32, {1280, 4, 256}, AfterConstants(4), kBoth}, {kI32, Copies(6), Spread(6), kFirst},
    {kF32, {1536, 5, 256}, AfterConstants(5), kBoth, Mode::kScalarOperand},
    {kI32, Copies(7), Spread(7), kFirst, Mode::kScalarOperand}};
inline constexpr Api kPower{.name = "Power", .pipe = Pipe::kVector, .types = {kFloats | kI32, kFloats | kInts8 | kInts16 | kInts32},
    .refusesAtCompileTime = kEveryArch, OPSBUILD_IN_UB, .overlap = Overlap::kApart,
    .usages = kPowerUsages};

inline constexpr Usage kRoundUsages[] = {{kF16, Copies(1), Spread(1)}, {kF32, Copies(0), {}}};
inline constexpr Api kRound{.name = "Round", OPSBUILD_ON_FLOATS, .overlap = Overlap::kInPlace, .usages = kRoundUsages};

inline constexpr Usage kSignUsages[] = {{kF16, Copies(3), {3, 2, 32, Spacing::kSpread, 1}, kFirst},
    {kF32, Copies(3), {3, 4, 32, Spacing::kSpread, 1}, kFirst}};
inline constexpr Api kSign{.name = "Sign", .pipe = Pipe::kVector, .types = {kFloats, kFloats | kI64},
    .refusesAtCompileTime = SetOf(kDav3510), OPSBUILD_IN_UB, .overlap = Overlap::kApart,
    .usages = kSignUsages};

inline constexpr Usage kHyperbolicUsages[] = {{kF16, Copies(4), Spread(2)}, {kF32, Copies(1), Spread(1)}};
inline constexpr Api kSinh{.name = "Sinh", OPSBUILD_ON_FLOATS, .overlap = Overlap::kApart, .usages = kHyperbolicUsages};
inline constexpr Api kTanh{.name = "Tanh", OPSBUILD_ON_FLOATS, .overlap = Overlap::kApart, .usages = kHyperbolicUsages};

inline constexpr Usage kTanUsages[] = {{kF16, Copies(10), Packed(5)}, {kF32, Copies(4), Packed(4)}};
inline constexpr Api kTan{.name = "Tan", OPSBUILD_ON_FLOATS, .overlap = Overlap::kApart, .usages = kTanUsages,
    .domain = &kOpenAngles};

inline constexpr Usage kXorUsages[] = {{kInts16, Copies(1), {1, 2, 32}, kBoth}};
inline constexpr Api kXor{.name = "Xor", .pipe = Pipe::kVector, .types = {kInts16, kInts16},
    .refusesAtCompileTime = kEveryArch, OPSBUILD_IN_UB, .ranges = kEqualWholeSources, .overlap = Overlap::kApart,
    .usages = kXorUsages};

inline constexpr Usage kFasterGeluUsages[] = {{kF16, kGeluOfHalves, {1, 2, 32}}, {kF32, Copies(3), Spread(1)},
    {kF16, kGeluOfHalves, Spread(2), kNeither, Mode::kHighPrecision}};
inline constexpr Api kFasterGelu{.name = "FasterGelu", OPSBUILD_ON_FLOATS, .overlap = Overlap::kInPlace,
    .usages = kFasterGeluUsages};

inline constexpr Usage kFasterGeluV2Usages[] = {{kF16, kGeluOfHalves, {3, 2, 32}}, {kF32, Copies(3), Spread(3)},
    {kF16, kGeluOfHalves, Spread(4), kNeither, Mode::kHighPrecision}};
inline constexpr Api kFasterGeluV2{.name = "FasterGeluV2", OPSBUILD_ON_FLOATS, .overlap = Overlap::kInPlace,
    .usages = kFasterGeluV2Usages};

inline constexpr Usage kGeluUsages[] = {{kF16, kGeluOfHalves, {2, 2, 32}}, {kF32, Copies(3), Spread(2)},
    {kF16, kGeluOfHalves, Spread(3), kNeither, Mode::kHighPrecision}};
inline constexpr Api kGelu{.name = "Gelu", OPSBUILD_ON_FLOATS, .overlap = Overlap::kInPlace, .usages = kGeluUsages};

inline constexpr Usage kGeGLUUsages[] = {{kF16, Copies(4), {2, 4, 16, Spacing::kPacked}}, {kF32, Copies(0), {}, kBoth}};
inline constexpr Api kGeGLU{.name = "GeGLU", OPSBUILD_ON_FLOATS, .overlap = Overlap::kApart, .usages = kGeGLUUsages};

inline constexpr Usage kReGluUsages[] = {{kF16 | kBf16, Copies(6), Spread(3)}, {kF32, {256}, {}, kFirst}};
inline constexpr Api kReGlu{.name = "ReGlu", .pipe = Pipe::kVector, .types = {kFloats | kBf16, kFloats | kBf16},
    .refusesAtCompileTime = SetOf(kDav3510), OPSBUILD_IN_UB, .overlap = Overlap::kApart, .usages = kReGluUsages};

inline constexpr Usage kSigmoidUsages[] = {{kF16, Copies(1), {1, 2, 16}}, {kF32, Copies(1), {1, 4, 8}}};
inline constexpr Api kSigmoid{.name = "Sigmoid", OPSBUILD_ON_FLOATS, .overlap = Overlap::kApart,
    .usages = kSigmoidUsages};

inline constexpr Usage kSwiGLUUsages[] = {{kF16, Copies(6), {3, 4, 16, Spacing::kPacked}},
    {kF32, Copies(0), {}, kBoth}};
inline constexpr Api kSwiGLU{.name = "SwiGLU", OPSBUILD_ON_FLOATS, .overlap = Overlap::kApart, .usages = kSwiGLUUsages};

inline constexpr Usage kSwishUsages[] = {{kFloats, Copies(0), {}, kFirst}};
inline constexpr Api kSilu{.name = "Silu", OPSBUILD_ON_FLOATS, .overlap = Overlap::kApart, .usages = kSwishUsages};
inline constexpr Api kSwish{.name = "Swish", OPSBUILD_ON_FLOATS, .overlap = Overlap::kApart, .usages = kSwishUsages};

#undef OPSBUILD_ON_FLOATS
#undef OPSBUILD_IN_UB
// clang-format on

}  // namespace apis
}  // namespace emu
}  // namespace opsbuild
