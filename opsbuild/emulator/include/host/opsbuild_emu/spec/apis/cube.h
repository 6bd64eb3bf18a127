// The cube's instructions, the copies that change the layout, and the Matmul object.
#pragma once

#include "opsbuild_emu/spec/api.h"
#include "opsbuild_emu/spec/rules/arguments.h"
#include "opsbuild_emu/spec/rules/cube.h"

// Rows use extensions of C++11.
#pragma GCC system_header

namespace opsbuild {
namespace emu {
namespace apis {

// clang-format off
constexpr DTypes kFractalTypes = kInts8 | kWords;
constexpr DTypes kTransposable = kFractalTypes & ~kInts16;
constexpr DTypes kSmallFactors = kSmallFloats & ~kE8m0, kMxFactors = kE4m3 | kE5m2 | kFloats4;

inline constexpr Range kToFractalRanges[] = {
    {"ndNum", 0, 4095, &rules::kArgumentMisread, "Split the copy."},
    {"nValue", 0, 16384, &rules::kArgumentMisread, "Split the copy."},
    {"dstNzC0Stride", 0, 16384, &rules::kArgumentMisread, "Give it in blocks of 32 bytes."},
    {"dstNzNStride", 0, 16384, &rules::kArgumentMisread, "Give it in blocks of 32 bytes."},
    {"smallest of srcDValue, dstNzC0Stride and dstNzNStride", 1, 65535, &rules::kArgumentUndocumented,
     "Make a stride that is not used 1."},
    {"dValue with enableSmallC0", 1, 4, &rules::kArgumentMisread, "Switch enableSmallC0 off.", SetOf(kDav3510)},
    {"dstNzMatrixStride in bytes, modulo 32", 0, 0, &rules::kArgumentMisread, "Start each matrix at a whole block.",
     SetOf(kDav3510)},
};
inline constexpr Api kGmToFractals{.name = "DataCopy", .form = "from ND in GM to NZ in L1", .pipe = Pipe::kMte2,
    .types = {kFractalTypes | kI4, kFractalTypes | kBool | kSmallFloats | kC32}, .tolerated = {kBool, kI4}, .dst = {kL1},
    .src = {kGm}, .ranges = kToFractalRanges};
inline constexpr Range kColumnsToFractalRanges[] = {
    {"ndNum", 0, 4095, &rules::kArgumentMisread, "Split the copy."},
    {"nValue", 0, 16384, &rules::kArgumentMisread, "Split the copy."},
    {"dValue", 0, 2097151, &rules::kArgumentMisread, "Split the copy."},
    {"dstNzC0Stride", 0, 16384, &rules::kArgumentMisread, "Give it in blocks of 32 bytes."},
    {"dstNzNStride", 0, 16384, &rules::kArgumentMisread, "Give it in blocks of 32 bytes."},
    {"smallest of srcDValue, dstNzC0Stride and dstNzNStride", 1, INT64_MAX, &rules::kArgumentUndocumented,
     "Make a stride that is not used 1."},
    {"dValue with enableSmallC0", 1, 4, &rules::kArgumentMisread, "Switch enableSmallC0 off."},
    {"dstNzMatrixStride in bytes, modulo 32", 0, 0, &rules::kArgumentMisread, "Start each matrix at a whole block."},
    {"nValue of a 4-bit type, modulo 2", 0, 0, &rules::kArgumentUndocumented, "Pad the matrix."},
};
inline constexpr Api kColumnsToFractals{.name = "DataCopy", .form = "from DN in GM to NZ in L1", .pipe = Pipe::kMte2,
    .types = {kAbsent, kFractalTypes | kSmallFloats}, .dst = {kL1}, .src = {kGm}, .ranges = kColumnsToFractalRanges};
inline constexpr Api kGmToFractalsInUb{.name = "DataCopy", .form = "from ND in GM to NZ in UB", .pipe = Pipe::kMte2,
    .types = {kFractalTypes, kFractalTypes | kBool | kSmallFloats}, .tolerated = {kAnyType, kAnyType}, .dst = {kUb},
    .src = {kGm}, .ranges = kToFractalRanges};
inline constexpr Range kOneMatrix[] = {
    {"ndNum", 1, 1, &rules::kArgumentMisread, "Copy one matrix at a time."},
    {"nValue", 0, 16384, &rules::kArgumentMisread, "Split the copy."},
    {"dstNzC0Stride", 0, 16384, &rules::kArgumentMisread, "Give it in blocks of 32 bytes."},
    {"dstNzNStride", 0, 16384, &rules::kArgumentMisread, "Give it in blocks of 32 bytes."},
    {"smallest of srcDValue, dstNzC0Stride and dstNzNStride", 1, 65535, &rules::kArgumentUndocumented,
     "Make a stride that is not used 1."},
    {"blockCount", 0, 4095, &rules::kCopyRangeCount, "Split the copy."},
};
inline constexpr Api kUbToFractals{.name = "DataCopy", .form = "from ND in UB to NZ", .pipe = Pipe::kMte3,
    .types = {kFractalTypes, kFractalTypes | kBool | kSmallFloats}, .tolerated = {kBool | kI4, kI4}, .dst = {kL1},
    .src = {kUb}, .ranges = kOneMatrix};
inline constexpr Api kPadToFractals{.name = "DataCopyPad", .form = "from ND to NZ", .pipe = Pipe::kMte3,
    .types = {kFractalTypes, kAnyType}, .tolerated = {kBool | kI4, 0}, .dst = {kL1}, .src = {kUb},
    .ranges = kOneMatrix};

// CANN loops over these, so most limits are only the page's.
inline constexpr Range kFromFractalRanges[] = {
    {"ndNum", 0, 4095, &rules::kArgumentUndocumented, "Split the copy."},
    {"nValue", 1, 8192, &rules::kArgumentUndocumented, "Split the copy, or leave an empty one out."},
    {"dValue", 1, 8192, &rules::kArgumentUndocumented, "Split the copy, or leave an empty one out."},
    {"dValue modulo 16", 0, 0, &rules::kArgumentUndocumented, "Copy whole strips of 16 columns."},
    {"srcNdMatrixStride", 1, 512, &rules::kArgumentUndocumented, "Give it in units of 256 elements."},
    {"srcNStride", 0, 4096, &rules::kArgumentUndocumented, "Give it in units of 16 elements."},
    {"last strip's 32-bit columns", 9, 16, &rules::kArgumentMisread, "Copy whole strips of 16 columns.", SetOf(kDav2201)},
};
inline constexpr Api kCopyFromFractals{.name = "DataCopy", .form = "from NZ to ND", .pipe = Pipe::kMte3,
    .types = {kWords, kAnyType}, .tolerated = {kInts64 | kF64, 0}, .unmodelled = {0, kBool | kI4 | kInts8 | kSmallFloats},
    .src = {kUb}, .ranges = kFromFractalRanges};

inline constexpr TypePair kWidenedOn2201[] = {{kF16, kF32}};
inline constexpr TypePair kWidenedOn3510[] = {{kF16 | kBf16, kF32}};
inline constexpr Range kBiasBursts[] = {{"blockCount", 0, 4095, &rules::kCopyRangeCount, "Split the copy."}};
inline constexpr Api kWidenBias{.name = "DataCopy", .form = "between types", .pipe = Pipe::kMte1,
    .pairs = {kWidenedOn2201, kWidenedOn3510}, .dst = {kBiasBuffer}, .src = {kL1},
    .ranges = kBiasBursts};

inline constexpr Range kFillRanges[] = {
    {"repeatTimes", 0, 32767, &rules::kArgumentMisread, "Split the call."},
    {"blockNum", 0, 32767, &rules::kArgumentMisread, "Split the call."},
    {"dstGap", 0, 32767, &rules::kArgumentMisread, "Give it in blocks of 32 bytes in L1, and of 512 in L0."},
};
inline constexpr Api kFillL1{.name = "Fill", .form = "of L1", .pipe = Pipe::kMte2, .types = {kWords, kWords},
    .dst = {kL1}, .ranges = kFillRanges};
inline constexpr Api kFillL0{.name = "Fill", .form = "of L0", .pipe = Pipe::kMte1, .types = {kWords, kAbsent},
    .dst = {kL0a | kL0b}, .ranges = kFillRanges};

inline constexpr Range kLoadRanges[] = {{"sid", 0, 0, &rules::kArgumentUndocumented, "Leave it 0."}};
inline constexpr Api kLoadFromL1{.name = "LoadData", .form = "from L1", .pipe = Pipe::kMte1,
    .types = {kFractalTypes | kI4, kFractalTypes}, .refusesAtCompileTime = SetOf(kDav3510), .dst = {kL0a | kL0b},
    .src = {kL1}, .ranges = kLoadRanges};
inline constexpr Api kLoadFromGm{.name = "LoadData", .form = "from GM to L1", .pipe = Pipe::kMte2,
    .types = {kFractalTypes, kFractalTypes}, .refusesAtCompileTime = SetOf(kDav3510), .dst = {kL1}, .src = {kGm},
    .ranges = kLoadRanges};
inline constexpr Api kLoadGmToL0{.name = "LoadData", .form = "from GM to L0", .pipe = Pipe::kMte2,
    .types = {kFractalTypes, kAbsent}, .dst = {kL0a | kL0b}, .src = {kGm}, .ranges = kLoadRanges};
inline constexpr Range kRectangleRanges[] = {
    {"mStep", 0, 255, &rules::kArgumentMisread, "Split the call."},
    {"kStep", 0, 255, &rules::kArgumentMisread, "Split the call."},
    {"srcStride from L1", -32768, 32767, &rules::kArgumentMisread, "Give it in fractals of 512 bytes."},
};
inline constexpr Api kLoadRectangleFromL1{.name = "LoadData", .form = "with LoadData2DParamsV2, from L1",
    .pipe = Pipe::kMte1, .types = {kAbsent, kTransposable | kSmallFactors}, .refusesAtCompileTime = SetOf(kDav3510),
    .dst = {kL0a | kL0b}, .src = {kL1}, .ranges = kRectangleRanges};
inline constexpr Api kLoadRectangleFromGm{.name = "LoadData", .form = "with LoadData2DParamsV2, from GM",
    .pipe = Pipe::kMte2, .types = {kAbsent, kTransposable | kSmallFactors}, .refusesAtCompileTime = SetOf(kDav3510),
    .dst = {kL1}, .src = {kGm}, .ranges = kRectangleRanges};
inline constexpr Api kLoadScaled{.name = "LoadData", .form = "with LoadData2DMxParams", .pipe = Pipe::kMte1,
    .types = {kAbsent, kMxFactors}, .refusesAtCompileTime = SetOf(kDav3510), .dst = {kL0a | kL0b}, .src = {kL1},
    .extra = {kL1}};
inline constexpr Api kSetLoadDataBoundary{.name = "SetLoadDataBoundary", .pipe = Pipe::kScalar,
    .types = {kAnyType, kAbsent}};
inline constexpr Range kImageRanges[] = {
    {"l1H", 0, 32767, &rules::kArgumentMisread, "Load the image in parts."},
    {"l1W", 0, 32767, &rules::kArgumentMisread, "Load the image in parts."},
    {"strideH", 0, 63, &rules::kArgumentMisread, "Use a smaller stride."},
    {"strideW", 0, 63, &rules::kArgumentMisread, "Use a smaller stride."},
    {"mStartPt", 0, 32767, &rules::kArgumentMisread, "Load the image in parts."},
    {"repeatMode", 0, 1, &rules::kArgumentMisread, "Give SetLoadDataRepeat 0 for M, or 1 for K."},
    {"fMatrixCtrl", 0, 0, &rules::kArgumentUndocumented, "Use FMATRIX_LEFT for both matrices."},
};
inline constexpr Api kLoadImage{.name = "LoadData", .form = "in its 3D form", .pipe = Pipe::kMte1,
    .types = {kTransposable | kI4, kFractalTypes | kHif8 | kE4m3 | kE5m2}, .dst = {kL0a | kL0b}, .src = {kL1},
    .ranges = kImageRanges};
inline constexpr Api kTransposeIntoL0a{.name = "LoadDataWithTranspose", .form = "into L0A", .pipe = Pipe::kMte1,
    .types = {kTransposable, kAbsent}, .dst = {kL0a}, .src = {kL1}};
inline constexpr Api kLoadDataWithTranspose{.name = "LoadDataWithTranspose", .form = "into L0B", .pipe = Pipe::kMte1,
    .types = {kTransposable | kI4, kTransposable}, .refusesAtCompileTime = SetOf(kDav3510), .dst = {kL0b},
    .src = {kL1}};
inline constexpr Api kLoadDataWithSparse{.name = "LoadDataWithSparse", .pipe = Pipe::kMte1, .types = {kI8, kAbsent},
    .refusesAtCompileTime = kEveryArch, .dst = {kL0b}, .src = {kL1}, .extra = {kL1}};

// From the factors to the sums.
inline constexpr TypePair kSumsOf2201[] = {
    {kFloats | kBf16, kF32},
    {kI8 | kI4, kI32},
};
inline constexpr TypePair kSumsOf3510[] = {
    {kFloats | kBf16 | kHif8 | kE4m3 | kE5m2, kF32},
    {kI8, kI32},
};
inline constexpr TypePair kSparseSums[] = {{kI8, kI32}};
inline constexpr Range kSides[] = {
    {"m", 0, 4095, &rules::kCopyRange, "Split the product."},
    {"n", 0, 4095, &rules::kCopyRange, "Split the product."},
    {"k", 0, 4095, &rules::kCopyRange, "Split the product."},
    {"kDirectionAlign", 0, 0, &rules::kArgumentUndocumented, "Leave it false.", SetOf(kDav3510)},
};
inline constexpr Api kMmad{.name = "Mmad", .pipe = Pipe::kCube, .pairs = {kSumsOf2201, kSumsOf3510},
    .dst = {kL0c, 1024}, .src = {kL0a}, .src1 = {kL0b}, .extra = {kBiasBuffer | kL0c}, .ranges = kSides};
inline constexpr TypePair kScaledSums[] = {{kMxFactors, kF32}};
inline constexpr Range kScaledSides[] = {
    {"m", 0, 4095, &rules::kCopyRange, "Split the product."},
    {"n", 0, 4095, &rules::kCopyRange, "Split the product."},
    {"k", 0, 4095, &rules::kCopyRange, "Split the product."},
    {"k modulo 64", 0, 0, &rules::kArgumentMisread, "Pad K with zeros, and the scales with numbers."},
    {"address of an 8-bit factor, modulo 1024", 0, 0, &rules::kArgumentMisread, "Move the tensor."},
    {"kDirectionAlign", 0, 0, &rules::kArgumentUndocumented, "Leave it false."},
};
inline constexpr Api kMmadMx{.name = "MmadMx", .pipe = Pipe::kCube, .pairs = {{}, kScaledSums},
    .refusesAtCompileTime = SetOf(kDav3510), .dst = {kL0c, 1024}, .src = {kL0a}, .src1 = {kL0b},
    .extra = {kBiasBuffer | kL0c}, .ranges = kScaledSides};
inline constexpr Range kSparseSides[] = {
    {"m", 2, 4095, &rules::kArgumentMisread, "Split a larger product, and pad a single row: there is no sparse GEMV."},
    {"n", 0, 4095, &rules::kCopyRange, "Split the product."},
    {"k", 0, 4095, &rules::kCopyRange, "Split the product."},
    {"kDirectionAlign", 0, 0, &rules::kArgumentUndocumented, "Leave it false."},
};
inline constexpr Api kMmadWithSparse{.name = "MmadWithSparse", .pipe = Pipe::kCube, .pairs = {kSparseSums, {}},
    .refusesAtCompileTime = kEveryArch, .dst = {kL0c, 1024}, .src = {kL0a}, .src1 = {kL0b}, .ranges = kSparseSides};

// From the sums to the results.
inline constexpr TypePair kDrained[] = {
    {kF32, kFloats | kBf16 | kInts8},
    {kI32, kI32 | kF16 | kInts8},
};
inline constexpr TypePair kDrainedIntoL1[] = {
    {kF32, kF16 | kBf16 | kInts8},
    {kI32, kF16 | kInts8},
};
inline constexpr TypePair kDrainedOn3510[] = {
    {kF32, kFloats | kBf16 | kInts8 | kHif8 | kE4m3},
    {kI32, kI32 | kF16 | kBf16 | kInts8},
};
inline constexpr Range kDrainRanges[] = {
    {"nSize", 0, 4095, &rules::kArgumentMisread, "Split the call."},
    {"mSize for ND", 0, 8192, &rules::kArgumentMisread, "Split the call.", SetOf(kDav2201)},
    {"mSize for DN", 0, 32767, &rules::kArgumentMisread, "Split the call.", SetOf(kDav3510)},
    {"srcNzC0Stride", 1, 65535, &rules::kArgumentMisread, "Give 1, to take every row.", SetOf(kDav3510)},
    {"srcNzC0Stride with a unitFlag", 0, 1, &rules::kArgumentMisread, "Switch unitFlag off.", SetOf(kDav3510)},
    {"length of a line in UB or L1, modulo 32 bytes", 0, 0, &rules::kArgumentMisread, "Round nSize up for ND, and mSize for DN.",
     SetOf(kDav3510)},
    {"dualDstCtl", 0, 2, &rules::kArgumentMisread, "Give 0, 1 to split M, or 2 to split N.", SetOf(kDav3510)},
    {"mSize that is split, modulo 2", 0, 0, &rules::kArgumentMisread, "Round mSize up.", SetOf(kDav3510)},
    {"nSize that is split, modulo 32", 0, 0, &rules::kArgumentMisread, "Round nSize up.", SetOf(kDav3510)},
    {"srcNdStride", 0, 512, &rules::kArgumentMisread, "Give it in fractals of 1024 bytes.", SetOf(kDav2201)},
    {"dstStride", 1, 4294967295, &rules::kArgumentUndocumented, "Give the distance between two rows, or two strips."},
};
inline constexpr Api kFixpipe{.name = "Fixpipe", .form = "into GM", .pipe = Pipe::kFixpipe,
    .pairs = {kDrained, kDrainedOn3510}, .dst = {kGm}, .src = {kL0c}, .extra = {kL1}, .ranges = kDrainRanges};
inline constexpr Api kFixpipeToL1{.name = "Fixpipe", .form = "into L1", .pipe = Pipe::kFixpipe,
    .pairs = {kDrainedIntoL1, kDrainedOn3510}, .dst = {kL1}, .src = {kL0c}, .extra = {kL1}, .ranges = kDrainRanges};
inline constexpr Api kCopySums{.name = "DataCopy", .form = "from L0C to GM", .pipe = Pipe::kFixpipe,
    .pairs = {kDrained, kDrained}, .refusesAtCompileTime = SetOf(kDav3510), .dst = {kGm}, .src = {kL0c},
    .extra = {SetOf(Memory::kFixpipe), 128}, .ranges = kDrainRanges};
inline constexpr Api kCopySumsToL1{.name = "DataCopy", .form = "from L0C to L1", .pipe = Pipe::kFixpipe,
    .pairs = {kDrainedIntoL1, kDrained}, .refusesAtCompileTime = SetOf(kDav3510), .dst = {kL1}, .src = {kL0c},
    .extra = {SetOf(Memory::kFixpipe), 128}, .ranges = kDrainRanges};
inline constexpr Api kFixpipeRowsToL1{.name = "Fixpipe", .form = "into L1, as ND", .pipe = Pipe::kFixpipe,
    .types = {kAbsent, kAnyType}};
inline constexpr Api kFixpipeToUb{.name = "Fixpipe", .form = "into UB", .pipe = Pipe::kFixpipe,
    .pairs = {{}, kDrainedOn3510}, .dst = {kUb}, .src = {kL0c}, .extra = {kL1}, .ranges = kDrainRanges};
inline constexpr Api kFixpipeByElements{.name = "Fixpipe", .form = "with FixpipeParamsArch3510", .pipe = Pipe::kFixpipe,
    .types = {kAbsent, kAnyType}};

// From the factors to C, and to the bias.
inline constexpr TypePair kMatmulResultsOf2201[] = {
    {kFloats | kBf16, kFloats | kBf16 | kInts8},
    {kI8 | kI4, kI32 | kF16 | kInts8},
};
inline constexpr TypePair kMatmulResultsOf3510[] = {
    {kFloats | kBf16, kFloats | kBf16 | kInts8},
    {kI8, kI32 | kF16 | kBf16 | kInts8},
    {kE4m3 | kE5m2, kFloats | kBf16 | kE4m3},
    {kHif8, kFloats | kBf16 | kHif8},
};
inline constexpr TypePair kScaledResults[] = {{kMxFactors, kFloats | kBf16}};
inline constexpr TypePair kBiasesOf2201[] = {{kFloats | kBf16, kFloats}, {kI8 | kI4, kI32}};
inline constexpr TypePair kBiasesOf3510[] = {{kFloats | kBf16 | kSmallFactors, kFloats | kBf16}, {kI8, kI32}};
inline constexpr Range kTilingRanges[] = {
    {"depthA1", 1, INT32_MAX, &rules::kMatmulTiling, "Take the tiling from GetTiling."},
    {"depthB1", 1, INT32_MAX, &rules::kMatmulTiling, "Take the tiling from GetTiling."},
    {"stepM", 1, INT32_MAX, &rules::kMatmulTiling, "Take the tiling from GetTiling."},
    {"stepN", 1, INT32_MAX, &rules::kMatmulTiling, "Take the tiling from GetTiling."},
    {"iterateOrder", 0, 1, &rules::kMatmulTiling, "Give 0 for M first, or 1 for N first."},
    {"isBias", 0, 1, &rules::kArgumentUndocumented, "Give 0 or 1."},
    {"number of objects", 1, 4, &rules::kArgumentUndocumented, "Use one object for products of the same types."},
    {"number of objects in CANN's table", 1, 8, &rules::kMatmulCombination,
     "Use one object for products of the same types."},
};
inline constexpr Api kMatmul{.name = "Matmul", .pipe = kVariousPipes, .pairs = {kMatmulResultsOf2201, kMatmulResultsOf3510},
    .ranges = kTilingRanges};
inline constexpr Api kMatmulWithScales{.name = "Matmul", .form = "with MatmulTypeWithScale", .pipe = kVariousPipes,
    .pairs = {{}, kScaledResults}};
inline constexpr Api kSetBias{.name = "SetBias", .form = "of Matmul, from the factors to the bias",
    .pipe = kVariousPipes, .pairs = {kBiasesOf2201, kBiasesOf3510}};
inline constexpr Api kSetTensor{.name = "SetTensor", .form = "of Matmul", .pipe = Pipe::kMte3,
    .types = {kAnyType, kAnyType}};
inline constexpr Api kIterate{.name = "Iterate", .form = "of Matmul", .pipe = kVariousPipes,
    .types = {kAnyType, kAnyType}};
inline constexpr Api kIterateAll{.name = "IterateAll", .form = "of Matmul", .pipe = kVariousPipes,
    .types = {kAnyType, kAnyType}};
inline constexpr Api kIterateBatch{.name = "IterateBatch", .form = "of Matmul", .pipe = kVariousPipes,
    .types = {kAnyType, kAnyType}};
inline constexpr Api kIterateNBatch{.name = "IterateNBatch", .form = "of Matmul", .pipe = kVariousPipes,
    .types = {kAnyType, kAnyType}};
inline constexpr Api kGetTensorC{.name = "GetTensorC", .form = "of Matmul", .pipe = kVariousPipes,
    .types = {kAnyType, kAnyType}};
inline constexpr Api kGetBatchTensorC{.name = "GetBatchTensorC", .form = "of Matmul", .pipe = kVariousPipes,
    .types = {kAnyType, kAnyType}};
// clang-format on

}  // namespace apis
}  // namespace emu
}  // namespace opsbuild
