// The high-level APIs, and the forms of them, that only a vector unit with registers has.
#pragma once

#include "opsbuild_emu/spec/apis/tiled.h"

// Rows use extensions of C++11.
#pragma GCC system_header

namespace opsbuild {
namespace emu {
namespace apis {

// clang-format off
#define OPSBUILD_TAKES(set) .pipe = Pipe::kVector, .types = {kAbsent, set}, .refusesAtCompileTime = kEveryArch
#define OPSBUILD_CONVERTS(list) .pipe = Pipe::kVector, .pairs = {{}, list}, .refusesAtCompileTime = kEveryArch
#define OPSBUILD_APART .overlap = Overlap::kApart

inline constexpr Api kBitwiseAnd{.name = "BitwiseAnd", OPSBUILD_TAKES(kInts), OPSBUILD_APART};
inline constexpr Api kBitwiseOr{.name = "BitwiseOr", OPSBUILD_TAKES(kInts), OPSBUILD_APART};
inline constexpr Api kBitwiseXor{.name = "BitwiseXor", OPSBUILD_TAKES(kInts), OPSBUILD_APART};
inline constexpr Api kBitwiseNot{.name = "BitwiseNot", OPSBUILD_TAKES(kInts), OPSBUILD_APART};

inline constexpr TypePair kTruths[] = {{kNumbers | kBool, kBool}};
inline constexpr Api kLogicalAnd{.name = "LogicalAnd", OPSBUILD_CONVERTS(kTruths), OPSBUILD_APART};
inline constexpr Api kLogicalOr{.name = "LogicalOr", OPSBUILD_CONVERTS(kTruths), OPSBUILD_APART};
inline constexpr Api kLogicalXor{.name = "LogicalXor", OPSBUILD_CONVERTS(kTruths), OPSBUILD_APART};
inline constexpr Api kLogicalNot{.name = "LogicalNot", OPSBUILD_CONVERTS(kTruths), OPSBUILD_APART};
inline constexpr Api kLogicalAnds{.name = "LogicalAnds", OPSBUILD_CONVERTS(kTruths), OPSBUILD_APART};
inline constexpr Api kLogicalOrs{.name = "LogicalOrs", OPSBUILD_CONVERTS(kTruths), OPSBUILD_APART};

inline constexpr TypePair kClassified[] = {{kF16, kF16 | kBool}, {kF32, kF32 | kBool}};
inline constexpr TypePair kClassifiedAsFinite[] = {kClassified[0], kClassified[1], {kBf16, kBf16 | kBool}};
inline constexpr Api kIsInf{.name = "IsInf", OPSBUILD_CONVERTS(kClassified), OPSBUILD_APART};
inline constexpr Api kIsNan{.name = "IsNan", OPSBUILD_CONVERTS(kClassified), OPSBUILD_APART};
inline constexpr Api kIsFinite{.name = "IsFinite", OPSBUILD_CONVERTS(kClassifiedAsFinite), OPSBUILD_APART};

inline constexpr Range kEqualOperands[] = {
    {"difference in the sources' sizes", 0, 0, &rules::kSourceSizes, "Give both sources the same size."}};
inline constexpr Api kClamp{.name = "Clamp", OPSBUILD_TAKES(kNumbers), OPSBUILD_APART};
inline constexpr Api kWhere{.name = "Where", OPSBUILD_TAKES(kNumbers | kBool), OPSBUILD_APART};
inline constexpr Api kFma{.name = "Fma", OPSBUILD_TAKES(kFloats), OPSBUILD_APART};
inline constexpr Api kRint{.name = "Rint", OPSBUILD_TAKES(kFloats), OPSBUILD_APART};
inline constexpr Api kSinCos{.name = "SinCos", OPSBUILD_TAKES(kFloats), OPSBUILD_APART};
inline constexpr Api kHypot{.name = "Hypot", OPSBUILD_TAKES(kFloats | kBf16), .ranges = kEqualOperands, OPSBUILD_APART};

inline constexpr Api kPreciseSin{.name = "Sin", .form = "RADIAN_REDUCTION", OPSBUILD_TAKES(kFloats), OPSBUILD_APART};
inline constexpr Api kPreciseCos{.name = "Cos", .form = "RADIAN_REDUCTION", OPSBUILD_TAKES(kFloats), OPSBUILD_APART};
inline constexpr Api kPreciseTanh{.name = "Tanh", .form = "SUBSECTION_COMPENSATION", OPSBUILD_TAKES(kFloats),
    OPSBUILD_APART};
inline constexpr Api kPreciseErf{.name = "Erf", .form = "SUBSECTION_POLYNOMIAL_APPROXIMATION", OPSBUILD_TAKES(kFloats),
    OPSBUILD_APART};
inline constexpr Api kPreciseAtan{.name = "Atan", .form = "POLYNOMIAL_APPROXIMATION", OPSBUILD_TAKES(kF32),
    OPSBUILD_APART};
inline constexpr Api kPrecisePower{.name = "Power", .form = "DOUBLE_FLOAT_TECH", OPSBUILD_TAKES(kFloats | kBf16),
    OPSBUILD_APART};
inline constexpr Api kIteratedFmod{.name = "Fmod", .form = "ITERATION_COMPENSATION", OPSBUILD_TAKES(kF32),
    .ranges = kEqualOperands, OPSBUILD_APART};

inline constexpr Range kShapedBroadcastLimits[] = {
    {"rank", 1, 9, &rules::kArgument, "Join the axes that are broadcast alike."},
    {"dim", 1, 2, &rules::kArgument, "Use the form that takes a BroadcastTiling."},
    {"axis", 0, 1, &rules::kArgumentUndocumented, "Name the axis that is broadcast."},
    {"rank - constRank", 0, 0, &rules::kArgument, "Make them equal, or leave constRank at -1."},
    {"srcInnerPad", 0, 0, &rules::kArgumentValue, "Pass false, and rows with no gaps: CANN's code ignores it."},
};
inline constexpr Api kShapedBroadcast{.name = "Broadcast", .form = "of up to 9 axes", .pipe = Pipe::kVector,
    .types = {kAbsent, kAnyType}, .ranges = kShapedBroadcastLimits, OPSBUILD_APART};

inline constexpr Range kPhiloxLimits[] = {
    {"row * column", 1, kAnyCount, &rules::kArgumentUndocumented, "Skip the call when there is nothing to write."},
    {"column % 4", 0, 0, &rules::kArgument, "A counter gives four numbers, so make rows of whole fours."},
    {"stride % 4", 0, 0, &rules::kArgument, "A counter gives four numbers, so make rows of whole fours."},
    {"stride - column", 0, kAnyCount, &rules::kArgumentValue, "Otherwise rows repeat each other's numbers."},
};
inline constexpr Api kPhiloxRandom{.name = "PhiloxRandom", OPSBUILD_TAKES(kInts32 | kF32), .ranges = kPhiloxLimits};

inline constexpr Range kConfiguredSortLimits[] = {
    {"calCount", 1, kAnyCount, &rules::kArgumentUndocumented, "Skip the call when there is nothing to sort."},
    {"calCount % 32 with MERGE_SORT", 0, 0, &rules::kArgument, "Pad the data with values that sort last."},
};
inline constexpr Api kRadixSort{.name = "Sort", .form = "RADIX_SORT", OPSBUILD_TAKES(kNumbers),
    .ranges = kConfiguredSortLimits, OPSBUILD_APART, .reusesSource = true};
inline constexpr Api kMergeSort{.name = "Sort", .form = "MERGE_SORT", OPSBUILD_TAKES(kFloats),
    .ranges = kConfiguredSortLimits, OPSBUILD_APART};
inline constexpr Api kRadixTopK{.name = "TopK", .form = "RADIX_SELECT", OPSBUILD_TAKES(kNumbers), .ranges = kTopKLimits,
    .reusesSource = true};

inline constexpr Range kScalingLimits[] = {
    {"elements past a row's last whole block", 0, 0, &rules::kArgument,
     "Pad each row to a multiple of 32 bytes, in both the source and the result."},
    {"elements past the last whole block", 0, 0, &rules::kArgumentUndocumented, "Pad the data to a multiple of 32 bytes."},
    {"groupSize", 1, kAnyCount, &rules::kArgument, "Give the number of elements that share a scale."},
    {"groupSize % 32", 0, 0, &rules::kArgumentUndocumented, "Use groups of a multiple of 32 elements."},
    {"hasOffset with floats of 4 bits", 0, 0, &rules::kArgumentUndocumented, "Leave it false: the offset is ignored."},
};
inline constexpr Range kCountedScalingLimits[] = {
    kScalingLimits[0], kScalingLimits[1], kScalingLimits[2], kScalingLimits[3], kScalingLimits[4],
    {"n", 1, kAnyCount, &rules::kArgument, "Give the length of a row."},
    {"calCount % n", 0, 0, &rules::kArgumentValue, "Give whole rows: the rest is not converted."},
};
#define OPSBUILD_COUNTED kCountedScalingLimits[0], kCountedScalingLimits[1], kCountedScalingLimits[2], \
    kCountedScalingLimits[3], kCountedScalingLimits[4], kCountedScalingLimits[5], kCountedScalingLimits[6]
inline constexpr Range kQuantToAnyLimits[] = {
    OPSBUILD_COUNTED,
    {"offsetCount - scaleCount", 0, 0, &rules::kArgumentUndocumented, "Give an offset for each scale."},
};
inline constexpr Range kDequantByPolicyLimits[] = {
    OPSBUILD_COUNTED,
    {"hasOffset with int32_t or float", 0, 0, &rules::kUnlikePage, "Leave it false: the offset is ignored."},
};
#undef OPSBUILD_COUNTED
constexpr DTypes kQuantised = kI8 | kHif8 | kE4m3 | kE5m2;
inline constexpr TypePair kToQuantised[] = {{kFloats | kBf16, kQuantised | kFloats4}};
inline constexpr TypePair kFromAccumulated[] = {{kI32 | kF32, kFloats | kBf16}};
inline constexpr TypePair kFromQuantised[] = {{kQuantised, kFloats | kBf16}, {kFloats4, kF16 | kBf16}};
inline constexpr Api kQuantize{.name = "Quantize", OPSBUILD_CONVERTS(kToQuantised), .ranges = kScalingLimits,
    OPSBUILD_APART};
inline constexpr Api kDequantize{.name = "Dequantize", OPSBUILD_CONVERTS(kFromAccumulated), .ranges = kScalingLimits,
    OPSBUILD_APART};
inline constexpr Api kAntiQuantize{.name = "AntiQuantize", OPSBUILD_CONVERTS(kFromQuantised), .ranges = kScalingLimits,
    OPSBUILD_APART};
inline constexpr Api kAscendQuantToAny{.name = "AscendQuant", .form = "to any type, or with a policy",
    OPSBUILD_CONVERTS(kToQuantised), .ranges = kQuantToAnyLimits, .overlap = Overlap::kInPlace};
inline constexpr Api kAscendDequantByPolicy{.name = "AscendDequant", .form = "with a policy",
    OPSBUILD_CONVERTS(kFromAccumulated), .ranges = kDequantByPolicyLimits, OPSBUILD_APART};
inline constexpr Api kAscendAntiQuantByPolicy{.name = "AscendAntiQuant", .form = "with a policy, or from 4-bit floats",
    OPSBUILD_CONVERTS(kFromQuantised), .ranges = kCountedScalingLimits, OPSBUILD_APART};

#undef OPSBUILD_APART
#undef OPSBUILD_CONVERTS
#undef OPSBUILD_TAKES
// clang-format on

}  // namespace apis
}  // namespace emu
}  // namespace opsbuild
