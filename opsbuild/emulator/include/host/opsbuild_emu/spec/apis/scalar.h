// The scalar unit's accesses, flags in global memory, and dumps.
#pragma once

#include "opsbuild_emu/spec/api.h"
#include "opsbuild_emu/spec/rules/program.h"

// Rows use extensions of C++11.
#pragma GCC system_header

namespace opsbuild {
namespace emu {
namespace apis {

// clang-format off
inline constexpr Api kGetValue{.name = "GetValue", .pipe = Pipe::kScalar, .types = {kAnyType, kAnyType}};
inline constexpr Api kSetValue{.name = "SetValue", .pipe = Pipe::kScalar, .types = {kAnyType, kAnyType}};
inline constexpr Api kElementReference{.name = "operator()", .pipe = Pipe::kScalar, .types = {kAnyType, kAnyType}};

inline constexpr TypePair kScalarCasts[] = {
    {kF32, kF16, SetOf(Rounding::kOdd)},
    {kF32, kI32,
        SetOf(Rounding::kNearestEven) | SetOf(Rounding::kFloor) | SetOf(Rounding::kCeil) | SetOf(Rounding::kNearestAway)},
};
inline constexpr Api kScalarCast{.name = "Cast", .form = "of a scalar", .pipe = Pipe::kScalar,
    .pairs = {kScalarCasts, kScalarCasts}};
inline constexpr Api kNumericLimits{.name = "NumericLimits", .pipe = Pipe::kScalar,
    .types = {kInts8 | kInts16 | kInts32 | kFloats, kInts8 | kWords}, .refusesAtCompileTime = kEveryArch};

inline constexpr Api kAtomicAdd{.name = "AtomicAdd", .pipe = Pipe::kScalar,
    .types = {kAbsent, kInts32 | kInts64 | kF32}, .refusesAtCompileTime = kEveryArch};
inline constexpr Api kAtomicMax{.name = "AtomicMax", .pipe = Pipe::kScalar,
    .types = {kAbsent, kInts32 | kInts64 | kF32}, .refusesAtCompileTime = kEveryArch};
inline constexpr Api kAtomicMin{.name = "AtomicMin", .pipe = Pipe::kScalar,
    .types = {kAbsent, kInts32 | kInts64 | kF32}, .refusesAtCompileTime = kEveryArch};
inline constexpr Api kAtomicExch{.name = "AtomicExch", .pipe = Pipe::kScalar, .types = {kAbsent, kU32 | kU64},
    .refusesAtCompileTime = kEveryArch};
inline constexpr Api kAtomicCas{.name = "AtomicCas", .pipe = Pipe::kScalar, .types = {kAbsent, kU32 | kU64},
    .refusesAtCompileTime = kEveryArch};

inline constexpr Api kIBSet{.name = "IBSet", .pipe = Pipe::kScalar, .types = {kAnyType, kAnyType},
    .dst = {kUb, 0}};
inline constexpr Api kIBWait{.name = "IBWait", .pipe = Pipe::kScalar, .types = {kAnyType, kAnyType},
    .dst = {kUb, 0}};
inline constexpr Api kGroupArrive{.name = "GroupBarrier::Arrive", .pipe = Pipe::kScalar, .types = {kAnyType, kAnyType}};
inline constexpr Api kGroupWait{.name = "GroupBarrier::Wait", .pipe = Pipe::kScalar, .types = {kAnyType, kAnyType}};

inline constexpr Range kDumpedAxes[] = {
    {"shapeDim", 0, 8, &rules::kDumpRangeRank, "Merge some axes."},
};
inline constexpr Api kDumpTensor{.name = "DumpTensor", .pipe = kVariousPipes, .types = {kAnyType, kAnyType},
    .unmodelled = {~(kNumbers | kBool), ~(kNumbers | kBool | kFloats8)}, .ranges = kDumpedAxes};
// clang-format on

}  // namespace apis
}  // namespace emu
}  // namespace opsbuild
