// The high-level APIs that work on rows or whole arrays, other than Matmul.
#pragma once

#include "opsbuild_emu/spec/api.h"
#include "opsbuild_emu/spec/rules/arguments.h"
#include "opsbuild_emu/spec/rules/high_level.h"

// Rows use extensions of C++11.
#pragma GCC system_header

namespace opsbuild {
namespace emu {
namespace apis {

constexpr Archs kOn2201 = SetOf(kDav2201), kOn3510 = SetOf(kDav3510);
constexpr int64_t kAnyCount = INT64_MAX;
constexpr const char* kPadRows = "Pad each row to a multiple of 32 bytes.";
constexpr const char* kFitBasicBlock = "Leave isBasicBlock false for this shape.";

// clang-format off
inline constexpr Range kSoftmaxLimits[] = {
    {"row's bytes % 32", 0, 0, &rules::kArgument, kPadRows},
    {"basic block's srcK % 64", 0, 0, &rules::kArgumentValue, kFitBasicBlock, kOn2201},
    {"basic block's srcK", 0, 2047, &rules::kArgumentValue, kFitBasicBlock, kOn2201},
    {"basic block's row bytes", 256, kAnyCount, &rules::kArgumentUndocumented, kFitBasicBlock, kOn2201},
    {"basic block's srcM % 8", 0, 0, &rules::kArgumentUndocumented, kFitBasicBlock, kOn2201},
};
inline constexpr Range kFlashLimits[] = {
    kSoftmaxLimits[0], kSoftmaxLimits[1], kSoftmaxLimits[2], kSoftmaxLimits[3], kSoftmaxLimits[4],
    {"basic update's row bytes", 256, kAnyCount, &rules::kArgumentValue, kFitBasicBlock, kOn2201},
};
inline constexpr Range kFlashV2Limits[] = {
    kSoftmaxLimits[0], kSoftmaxLimits[1], kSoftmaxLimits[2], kSoftmaxLimits[3], kSoftmaxLimits[4],
    {"config.mode with outReduceMax", 1, 1, &rules::kArgument, "Use SOFTMAX_OUTPUT_WITHOUT_BRC, or it does nothing."},
};
inline constexpr Range kLogSoftmaxLimits[] = {
    kSoftmaxLimits[0],
    {"isDataFormatNZ with float", 0, 0, &rules::kArgumentValue, "Use ND or half: this form computes no softmax.", kOn2201},
};
inline constexpr Range kFlashV3Limits[] = {
    {"srcK", 512, kAnyCount, &rules::kArgument, "Use SoftmaxFlashV2 for shorter rows."},
    {"srcK % 64", 0, 0, &rules::kArgument, "Use SoftmaxFlashV2 for this shape."},
    {"srcK - oriSrcK", 0, 0, &rules::kArgument, "Use SoftmaxFlashV2 for padded rows."},
    {"srcM % 8", 0, 0, &rules::kArgumentUndocumented, "Pad the rows to a multiple of 8."},
    {"splitMeanCnt", 8, 8, &rules::kArgument, "Leave it at 8."},
    {"loopCnt", 1, kAnyCount, &rules::kArgumentValue, "Count the calls from 1."},
};
inline constexpr Api kSoftMax{.name = "SoftMax", .pipe = Pipe::kVector, .types = {kFloats, kFloats},
    .refusesAtCompileTime = kOn2201, .ranges = kSoftmaxLimits, .reusesSource = true};
inline constexpr Api kSimpleSoftMax{.name = "SimpleSoftMax", .pipe = Pipe::kVector, .types = {kFloats, kFloats},
    .refusesAtCompileTime = kOn2201, .ranges = kSoftmaxLimits};
inline constexpr Api kLogSoftMax{.name = "LogSoftMax", .pipe = Pipe::kVector, .types = {kFloats, kFloats},
    .refusesAtCompileTime = kOn2201, .ranges = kLogSoftmaxLimits};
inline constexpr Api kSoftmaxFlash{.name = "SoftmaxFlash", .pipe = Pipe::kVector, .types = {kFloats, kFloats},
    .ranges = kFlashLimits};
inline constexpr Api kSoftmaxFlashV2{.name = "SoftmaxFlashV2", .pipe = Pipe::kVector, .types = {kFloats, kFloats},
    .refusesAtCompileTime = kOn2201, .ranges = kFlashV2Limits};
inline constexpr Api kSoftmaxFlashV3{.name = "SoftmaxFlashV3", .pipe = Pipe::kVector, .types = {kF16, kF16},
    .refusesAtCompileTime = kEveryArch, .ranges = kFlashV3Limits};
inline constexpr Api kSoftmaxGrad{.name = "SoftmaxGrad", .pipe = Pipe::kVector, .types = {kFloats, kFloats},
    .ranges = kSoftmaxLimits};
inline constexpr Api kSoftmaxGradFront{.name = "SoftmaxGradFront", .pipe = Pipe::kVector, .types = {kFloats, kFloats},
    .ranges = kSoftmaxLimits};
inline constexpr Api kAdjustSoftMaxRes{.name = "AdjustSoftMaxRes", .pipe = Pipe::kVector, .types = {kFloats, kFloats},
    .ranges = kSoftmaxLimits};

inline constexpr Range kWholeBlockRows[] = {{"row's bytes % 32", 0, 0, &rules::kArgument, kPadRows}};
inline constexpr Range kRowNormLimits[] = {
    {"row's bytes % 32", 0, 0, &rules::kArgument, kPadRows},
    {"basic block's H % 64", 0, 0, &rules::kArgumentValue, kFitBasicBlock, kOn2201},
    {"basic block's H", 0, 2047, &rules::kArgumentValue, kFitBasicBlock, kOn2201},
    {"basic block's rows % 8", 0, 0, &rules::kArgumentUndocumented, kFitBasicBlock, kOn2201},
};
inline constexpr Range kBatchNormLimits[] = {
    {"row's bytes % 32", 0, 0, &rules::kArgument, "Pad S * H to a multiple of 32 bytes."},
    {"basic block's S * H % 64", 0, 0, &rules::kArgumentValue, kFitBasicBlock, kOn2201},
    {"basic block's B % 8", 0, 0, &rules::kArgumentValue, kFitBasicBlock, kOn2201},
};
inline constexpr Range kNormalizeLimits[] = {
    {"row's bytes % 32", 0, 0, &rules::kArgument, kPadRows},
    {"aLength - config.aLength", 0, 0, &rules::kArgumentUndocumented, "Make them equal, or leave the config's at -1."},
};
inline constexpr Range kGradBetaLimits[] = {
    {"row's bytes % 32", 0, 0, &rules::kArgument, kPadRows},
    {"H - original H", 0, 0, &rules::kArgumentValue, "Give the padded H as both: CANN steps by the original.", kOn2201},
};
inline constexpr Range kWelfordUpdateLimits[] = {
    {"row's bytes % 32", 0, 0, &rules::kArgumentUndocumented, "Pad abLength to a multiple of 32 bytes."},
    {"rnLength", 1, 1, &rules::kArgumentValue, "Call it once for each row."},
};
inline constexpr Range kWelfordFinalizeLimits[] = {
    {"abLength % 8", 0, 0, &rules::kArgumentUndocumented, "Pad abLength to a multiple of 32 bytes."},
    {"abLength - headCountLength - tailCountLength", 0, 0, &rules::kArgumentUndocumented, "Make the parts add up."},
    {"tailCountLength with no tailCount", 0, 0, &rules::kArgumentValue, "Leave the empty part out.", kOn2201},
};
inline constexpr Api kBatchNorm{.name = "BatchNorm", .pipe = Pipe::kVector, .types = {kFloats, kFloats},
    .refusesAtCompileTime = kOn2201, .ranges = kBatchNormLimits};
inline constexpr Api kDeepNorm{.name = "DeepNorm", .pipe = Pipe::kVector, .types = {kFloats, kFloats},
    .refusesAtCompileTime = kOn2201, .ranges = kRowNormLimits, .reusesSource = true};
inline constexpr Api kGroupNorm{.name = "GroupNorm", .pipe = Pipe::kVector, .types = {kFloats, kFloats},
    .refusesAtCompileTime = kOn2201, .reusesSource = true};
inline constexpr Api kLayerNormGrad{.name = "LayerNormGrad", .pipe = Pipe::kVector, .types = {kFloats, kFloats},
    .ranges = kWholeBlockRows, .reusesSource = true};
inline constexpr Api kLayerNormGradBeta{.name = "LayerNormGradBeta", .pipe = Pipe::kVector,
    .types = {kFloats, kFloats}, .ranges = kGradBetaLimits, .reusesSource = true};
inline constexpr Api kRmsNorm{.name = "RmsNorm", .pipe = Pipe::kVector, .types = {kFloats, kFloats},
    .ranges = kRowNormLimits};
inline constexpr Api kLayerNorm{.name = "LayerNorm", .pipe = Pipe::kVector, .types = {kFloats, kFloats | kBf16},
    .ranges = kWholeBlockRows, .reusesSource = true};
inline constexpr Api kNormalize{.name = "Normalize", .pipe = Pipe::kVector, .types = {kFloats, kFloats | kBf16},
    .refusesAtCompileTime = kEveryArch, .ranges = kNormalizeLimits};
inline constexpr Api kWelfordUpdate{.name = "WelfordUpdate", .pipe = Pipe::kVector,
    .types = {kFloats, kFloats | kBf16}, .refusesAtCompileTime = kEveryArch, .ranges = kWelfordUpdateLimits,
    .reusesSource = true};
inline constexpr Api kWelfordFinalize{.name = "WelfordFinalize", .pipe = Pipe::kVector, .types = {kF32, kF32},
    .refusesAtCompileTime = kEveryArch, .ranges = kWelfordFinalizeLimits};

inline constexpr Range kQuantLimits[] = {
    {"calCount's bytes % 32", 0, 0, &rules::kArgumentUndocumented, "Pad the data to a multiple of 32 bytes."},
    {"scaleCount", 1, kAnyCount, &rules::kArgument, "Give the number of scales."},
    {"calCount % scaleCount", 0, 0, &rules::kArgumentValue, "Give whole rows: the rest is not converted."},
    {"scaleCount % 32", 0, 0, &rules::kArgument, "Pad each row of the result to a multiple of 32 bytes."},
    {"offsetCount - scaleCount", 0, 0, &rules::kArgumentUndocumented, "Give an offset for each scale."},
};
inline constexpr Api kAscendQuant{.name = "AscendQuant", .pipe = Pipe::kVector, .types = {kFloats, kFloats | kBf16},
    .refusesAtCompileTime = kOn2201, .ranges = kQuantLimits};
inline constexpr TypePair kDequantised[] = {
    {kI32, kFloats | kBf16},
};
inline constexpr Range kDequantLimits[] = {
    {"n % 8", 0, 0, &rules::kArgument, kPadRows},
    {"n - calCount", 0, kAnyCount, &rules::kArgument, "Keep calCount within a row."},
};
inline constexpr Api kAscendDequant{.name = "AscendDequant", .pipe = Pipe::kVector,
    .pairs = {kDequantised, kDequantised}, .ranges = kDequantLimits};
inline constexpr TypePair kAntiQuantised[] = {
    {kI8 | kI4, kF16 | kBf16},
};
inline constexpr TypePair kAntiQuantisedOn3510[] = {
    {kI8 | kI4 | kHif8 | kE4m3 | kE5m2, kF16 | kBf16},
};
inline constexpr Range kAntiQuantLimits[] = {
    {"source's bytes % 32", 0, 0, &rules::kArgumentUndocumented, "Pad the data to a multiple of 32 bytes."},
    {"transposed row's bytes % 32", 0, 0, &rules::kArgumentUndocumented, "Pad k to a multiple of 32 bytes."},
    {"groups, where it takes a row of scales at once", 1, 1, &rules::kArgumentValue, "Call it once for each group."},
};
inline constexpr Api kAscendAntiQuant{.name = "AscendAntiQuant", .pipe = Pipe::kVector,
    .pairs = {kAntiQuantised, kAntiQuantisedOn3510}, .ranges = kAntiQuantLimits};

inline constexpr Range kRowSumLimits[] = {
    {"row's bytes % 32", 0, 0, &rules::kArgument, kPadRows},
    {"inner - n", 0, kAnyCount, &rules::kArgumentUndocumented, "Give the padded length of a row as inner."},
    {"n", 1, kAnyCount, &rules::kArgumentValue, "Skip the call when there is nothing to add."},
};
inline constexpr Range kPatternLimits[] = {
    {"srcInnerPad", 1, 1, &rules::kArgumentUndocumented, "Pad each row to 32 bytes, and pass true.", kOn2201},
    {"shorter axis", 1, kAnyCount, &rules::kArgumentValue, "Skip the call for an empty shape.", kOn2201},
    {"row's bytes % 32 with srcInnerPad", 0, 0, &rules::kUnlikePage,
     "On this chip rows lie side by side: pass false, or give the padded length in the shape.", kOn3510},
};
inline constexpr Range kWholeBlockPatternLimits[] = {
    kPatternLimits[0],
    kPatternLimits[1],
    {"row's bytes % 32", 0, 0, &rules::kArgumentValue, "Pad each row, and give the padded length in the shape.", kOn3510},
};
inline constexpr Range kPatternMeanLimits[] = {
    kPatternLimits[0],
    kPatternLimits[1],
    kPatternLimits[2],
    {"row of half", 0, 64, &rules::kArgumentValue, "Cast it to float first.", kOn2201},
};
// Sums of rows are stored one by one, so they may start at any element.
inline constexpr Api kSum{.name = "Sum", .pipe = Pipe::kVector, .types = {kFloats, kFloats}, .dst = {kUb, 2},
    .ranges = kRowSumLimits};
inline constexpr Api kMean{.name = "Mean", .pipe = Pipe::kVector, .types = {kFloats, kFloats}, .ranges = kRowSumLimits};
inline constexpr Api kCumSum{.name = "CumSum", .pipe = Pipe::kVector, .types = {kFloats, kFloats},
    .ranges = kWholeBlockRows};
inline constexpr Api kAxisReduceMean{.name = "ReduceMean", .pipe = Pipe::kVector, .types = {kF32, kF32},
    .tolerated = {kF16}, .refusesAtCompileTime = kEveryArch, .ranges = kPatternMeanLimits, .reusesSource = true};
inline constexpr Api kAxisReduceProd{.name = "ReduceProd", .pipe = Pipe::kVector, .types = {kF32, kF32},
    .refusesAtCompileTime = kEveryArch, .ranges = kWholeBlockPatternLimits, .reusesSource = true};
inline constexpr Api kAxisReduceSum{.name = "ReduceSum", .form = "high-level", .pipe = Pipe::kVector,
    .types = {kF32, kF32 | kInts32 | kInts64}, .refusesAtCompileTime = kEveryArch,
    .ranges = kPatternLimits, .reusesSource = true};
inline constexpr Api kAxisReduceMax{.name = "ReduceMax", .form = "high-level", .pipe = Pipe::kVector,
    .types = {kFloats, kNumbers}, .refusesAtCompileTime = kEveryArch,
    .ranges = kPatternLimits, .reusesSource = true};
inline constexpr Api kAxisReduceMin{.name = "ReduceMin", .form = "high-level", .pipe = Pipe::kVector,
    .types = {kFloats, kNumbers}, .refusesAtCompileTime = kEveryArch,
    .ranges = kPatternLimits, .reusesSource = true};
inline constexpr Api kAxisReduceAny{.name = "ReduceAny", .pipe = Pipe::kVector, .types = {kU8 | kF32, kU8 | kF32},
    .refusesAtCompileTime = kEveryArch, .ranges = kWholeBlockPatternLimits, .reusesSource = true};
inline constexpr Api kAxisReduceAll{.name = "ReduceAll", .pipe = Pipe::kVector, .types = {kU8 | kF32, kU8 | kF32},
    .refusesAtCompileTime = kEveryArch, .ranges = kWholeBlockPatternLimits, .reusesSource = true};
inline constexpr Api kReduceXorSum{.name = "ReduceXorSum", .pipe = Pipe::kVector, .types = {kI16, kI16},
    .refusesAtCompileTime = kEveryArch, .reusesSource = true};

inline constexpr Range kArangeLimits[] = {
    {"count", 1, kAnyCount, &rules::kArgumentUndocumented, "Skip the call when there is nothing to write."},
    {"diffValue's sign", 0, 1, &rules::kArgumentUndocumented, "Count upwards, and negate the result."},
};
// A result of one block or less is stored by the scalar unit, and may start at any element.
inline constexpr Api kArange{.name = "Arange", .pipe = Pipe::kVector,
    .types = {kFloats | kI16 | kI32, kFloats | kI16 | kI32 | kI64}, .dst = {kUb, 2}, .ranges = kArangeLimits};
inline constexpr Range kTopKLimits[] = {
    {"inner % 32", 0, 0, &rules::kArgument, "Pad each row to a multiple of 32, with values that sort last."},
    {"inner", 32, 4096, &rules::kArgumentUndocumented, "Split the rows, and merge the results.", kOn2201},
    {"inner with TOPK_NSMALL", 32, 32, &rules::kArgument, "Use TOPK_NORMAL."},
    {"isHasfinish with TOPK_NSMALL", 0, 0, &rules::kArgumentValue, "Use TOPK_NORMAL: this mode ignores finishLocal."},
    {"k", 1, kAnyCount, &rules::kArgument, "Keep 1 <= k <= n <= inner."},
    {"n - k", 0, kAnyCount, &rules::kArgumentUndocumented, "Keep 1 <= k <= n <= inner."},
    {"inner - n", 0, kAnyCount, &rules::kArgumentUndocumented, "Keep 1 <= k <= n <= inner."},
    {"inner - k", 0, kAnyCount, &rules::kArgument, "Keep 1 <= k <= n <= inner."},
    {"n - k with RADIX_SELECT", 0, kAnyCount, &rules::kArgument, "Keep 1 <= k <= n <= inner.", kOn3510},
    {"config.order against isLargest with MERGE_SORT", 0, 0, &rules::kUnlikePage,
     "Say it with isLargest: this algorithm ignores config.order.", kOn3510},
};
inline constexpr Api kTopK{.name = "TopK", .pipe = Pipe::kVector, .types = {kFloats, kFloats},
    .refusesAtCompileTime = kOn3510, .ranges = kTopKLimits};
inline constexpr Range kMatrixTransposeLimits[] = {
    {"height % 16", 0, 0, &rules::kArgumentValue, "Pad the matrix to multiples of 16.", kOn2201},
    {"row's bytes % 32", 0, 0, &rules::kArgumentValue, "Pad the matrix to multiples of 16.", kOn2201},
};
inline constexpr Api kTransposeHeads{.name = "Transpose", .form = "high-level", .pipe = Pipe::kVector,
    .types = {kWords, kWords}, .ranges = kMatrixTransposeLimits};
inline constexpr Range kInterleavingLimits[] = {
    {"interleaved element's bytes", 1, 1, &rules::kArgument, "This scene is for int8_t and uint8_t."},
    {"interleaved height % 2", 0, 0, &rules::kArgumentValue, "Add a row: rows are taken in pairs."},
    {"row's bytes % 32", 0, 0, &rules::kArgument, kPadRows},
};
inline constexpr Api kTransposeAxes{.name = "Transpose", .form = "high-level, scenes 13 to 16", .pipe = Pipe::kVector,
    .types = {kAbsent, kWords | kInts8}, .ranges = kInterleavingLimits};
inline constexpr Api kTransData{.name = "TransData", .pipe = Pipe::kVector,
    .types = {kInts16 | kF16 | kBf16, kInts16 | kF16 | kBf16}, .refusesAtCompileTime = kEveryArch};
inline constexpr Range kBroadcastLimits[] = {
    {"dim", 1, 2, &rules::kArgumentUndocumented, "Join the axes that are broadcast alike."},
    {"axis", 0, 1, &rules::kArgumentUndocumented, "Join the axes that are broadcast alike."},
};
inline constexpr Api kBroadcast{.name = "Broadcast", .pipe = Pipe::kVector,
    .types = {kFloats | kInts8, kAbsent}, .tolerated = {kWords | kBool}, .ranges = kBroadcastLimits};
inline constexpr Range kPadLimits[] = {
    {"leftPad for rows of whole blocks", 0, 0, &rules::kArgumentValue, "Pad such rows only on the right."},
    {"padding's bytes on one side", 0, 31, &rules::kArgumentUndocumented, "Pad only up to the next block."},
    {"unaligned source's size % 8", 0, 0, &rules::kArgumentValue, "Give a source of whole blocks.", kOn2201},
    {"source's bytes % 32", 0, 0, &rules::kArgumentUndocumented, "Give a source of whole blocks."},
};
inline constexpr Api kPad{.name = "Pad", .pipe = Pipe::kVector, .types = {kWords, kWords & ~kBf16},
    .ranges = kPadLimits};
inline constexpr Range kUnPadLimits[] = {
    {"row's bytes % 32", 0, 0, &rules::kArgumentValue, kPadRows},
    {"rightPad's bytes", 0, 31, &rules::kArgumentUndocumented, "Take off less than a block."},
    {"srcWidth - rightPad", 0, kAnyCount, &rules::kArgument, "Take off no more than a row."},
};
inline constexpr Api kUnPad{.name = "UnPad", .pipe = Pipe::kVector, .types = {kWords, kWords & ~kBf16},
    .ranges = kUnPadLimits};
inline constexpr Range kSelectByBytesLimits[] = {
    {"maskLastAxis - srcLastAxis", 0, kAnyCount, &rules::kArgument, "Give a mask element for each source element."},
    {"longer mask row's bytes % 32", 0, 0, &rules::kArgumentValue, kPadRows, kOn2201},
    {"maskLastAxis % 16", 0, 0, &rules::kArgumentUndocumented, "Pad the mask's rows."},
    {"row's bytes % 32", 0, 0, &rules::kArgumentUndocumented, kPadRows},
    {"source's size - firstAxis * srcLastAxis", 0, 0, &rules::kArgumentUndocumented,
     "Call SetSize on the source: that many elements are written.", kOn2201},
};
inline constexpr Api kSelectByBytes{.name = "Select", .form = "high-level", .pipe = Pipe::kVector,
    .types = {kFloats, kFloats}, .ranges = kSelectByBytesLimits};
inline constexpr Range kDropOutLimits[] = {
    {"dropOutMode", 0, 4, &rules::kArgument, "Leave it at 0, and the shape decides."},
    {"longer mask row's bytes % 32", 0, 0, &rules::kArgumentValue, kPadRows, kOn2201},
    {"longer mask row's used bytes % 2", 0, 0, &rules::kArgumentValue, "Use an even number of bytes.", kOn2201},
};
inline constexpr Api kDropOut{.name = "DropOut", .pipe = Pipe::kVector, .types = {kFloats, kFloats | kBf16},
    .ranges = kDropOutLimits};
// clang-format on

}  // namespace apis
}  // namespace emu
}  // namespace opsbuild
