// Vector instructions that mix lanes: comparing, selecting, reducing, moving and sorting.
#pragma once

#include "opsbuild_emu/spec/api.h"
#include "opsbuild_emu/spec/rules/arguments.h"

// Rows use extensions of C++11.
#pragma GCC system_header

namespace opsbuild {
namespace emu {
namespace apis {

// clang-format off
inline constexpr Api kCompare{.name = "Compare", .pipe = Pipe::kVector, .types = {kFloats | kI32, kNumbers | kF64},
    .refusesAtCompileTime = SetOf(kDav3510), .byCountOnly = {0, kNotWords},
    .overlap = Overlap::kInPlace};
inline constexpr Api kCompareBits{.name = "Compare", .form = "for its bits", .pipe = Pipe::kVector,
    .types = {kInts8, kInts8}, .tolerated = {kAnyType, 0}, .refusesAtCompileTime = SetOf(kDav3510)};
inline constexpr Api kCompares{.name = "Compares", .pipe = Pipe::kVector, .types = {kFloats | kI32, kNumbers | kF64},
    .refusesAtCompileTime = SetOf(kDav3510), .byCountOnly = {0, kNotWords},
    .overlap = Overlap::kInPlace};
inline constexpr Api kCompareScalar{.name = "CompareScalar", .pipe = Pipe::kVector,
    .types = {kFloats | kI32, kNumbers | kF64}, .refusesAtCompileTime = SetOf(kDav3510),
    .byCountOnly = {0, kNotWords}, .overlap = Overlap::kInPlace};
inline constexpr Api kComparesBits{.name = "Compares", .form = "for its bits", .pipe = Pipe::kVector,
    .types = {kU8, kU8}, .tolerated = {kAnyType, 0}, .refusesAtCompileTime = SetOf(kDav3510)};
inline constexpr Api kCompareToRegister{.name = "Compare", .form = "into the register", .pipe = Pipe::kVector,
    .types = {kFloats, kFloats}, .refusesAtCompileTime = SetOf(kDav3510)};
inline constexpr Api kSetCmpMask{.name = "SetCmpMask", .pipe = Pipe::kVector, .types = {kAnyType, kAnyType},
    .src = {kUb, 16}};
inline constexpr Api kGetCmpMask{.name = "GetCmpMask", .pipe = Pipe::kVector,
    .types = {kWords | kInts8, kWords | kInts8}, .tolerated = {kAnyType, kAnyType}, .dst = {kUb, 16}};
inline constexpr Api kSelect{.name = "Select", .pipe = Pipe::kVector, .types = {kFloats, kNumbers | kComplexes},
    .tolerated = {kWords, 0}, .refusesAtCompileTime = SetOf(kDav3510), .byCountOnly = {0, kNotWords},
    .overlap = Overlap::kInPlace};
inline constexpr Api kSelectBits{.name = "Select", .form = "for its bits", .pipe = Pipe::kVector,
    .types = {kU8 | kU16 | kU32 | kU64, kU8 | kU16 | kU32 | kU64}, .tolerated = {kAnyType, 0},
    .refusesAtCompileTime = SetOf(kDav3510)};

constexpr Range kRepeatsInAByte{"repeatTime", 0, 255, &rules::kRepeatRange,
    "Split the call into pieces of at most 255 repeats."};
constexpr Range kSourceStride{"srcRepStride", 0, 65535, &rules::kArgumentValue, "Strides count blocks, not elements."};
inline constexpr Range kGroupReductions[] = {
    kRepeatsInAByte,
    kSourceStride,
    {"srcBlkStride", 0, 65535, &rules::kArgumentValue, "Strides count blocks, not elements."},
    {"dstRepStride", 0, 65535, &rules::kArgumentValue, "This stride counts the results of whole repeats."},
};
inline constexpr Api kReduceRepeat{.name = "ReduceRepeat", .pipe = Pipe::kVector,
    .types = {kFloats, kFloats | kInts16 | kInts32}, .refusesAtCompileTime = SetOf(kDav3510),
    .ranges = kGroupReductions, .overlap = Overlap::kInPlace};
inline constexpr Api kWholeReduceSum{.name = "WholeReduceSum", .pipe = Pipe::kVector,
    .types = {kFloats, kFloats | kInts16 | kInts32}, .refusesAtCompileTime = SetOf(kDav3510),
    .ranges = kGroupReductions, .overlap = Overlap::kInPlace};
inline constexpr Api kWholeReduceMax{.name = "WholeReduceMax", .pipe = Pipe::kVector,
    .types = {kFloats, kFloats | kInts16 | kInts32}, .refusesAtCompileTime = SetOf(kDav3510),
    .ranges = kGroupReductions, .overlap = Overlap::kInPlace};
inline constexpr Api kWholeReduceMin{.name = "WholeReduceMin", .pipe = Pipe::kVector,
    .types = {kFloats, kFloats | kInts16 | kInts32}, .refusesAtCompileTime = SetOf(kDav3510),
    .ranges = kGroupReductions, .overlap = Overlap::kInPlace};
inline constexpr Api kRepeatReduceSum{.name = "RepeatReduceSum", .pipe = Pipe::kVector,
    .types = {kFloats, kFloats | kInts16 | kInts32}, .refusesAtCompileTime = SetOf(kDav3510),
    .ranges = kGroupReductions, .overlap = Overlap::kInPlace};
inline constexpr Api kReduceDataBlock{.name = "ReduceDataBlock", .pipe = Pipe::kVector, .types = {kFloats, kFloats},
    .refusesAtCompileTime = SetOf(kDav3510), .ranges = kGroupReductions, .overlap = Overlap::kInPlace};
inline constexpr Api kBlockReduceSum{.name = "BlockReduceSum", .pipe = Pipe::kVector, .types = {kFloats, kFloats},
    .refusesAtCompileTime = SetOf(kDav3510), .ranges = kGroupReductions, .overlap = Overlap::kInPlace};
inline constexpr Api kBlockReduceMax{.name = "BlockReduceMax", .pipe = Pipe::kVector, .types = {kFloats, kFloats},
    .refusesAtCompileTime = SetOf(kDav3510), .ranges = kGroupReductions, .overlap = Overlap::kInPlace};
inline constexpr Api kBlockReduceMin{.name = "BlockReduceMin", .pipe = Pipe::kVector, .types = {kFloats, kFloats},
    .refusesAtCompileTime = SetOf(kDav3510), .ranges = kGroupReductions, .overlap = Overlap::kInPlace};
inline constexpr Api kReducePairElem{.name = "ReducePairElem", .pipe = Pipe::kVector, .types = {kFloats, kFloats},
    .refusesAtCompileTime = SetOf(kDav3510), .ranges = kGroupReductions, .overlap = Overlap::kInPlace};
inline constexpr Api kPairReduceSum{.name = "PairReduceSum", .pipe = Pipe::kVector, .types = {kFloats, kFloats},
    .refusesAtCompileTime = SetOf(kDav3510), .ranges = kGroupReductions, .overlap = Overlap::kInPlace};
inline constexpr Range kWholeReductions[] = {kSourceStride};
inline constexpr Api kReduceSum{.name = "ReduceSum", .pipe = Pipe::kVector, .types = {kFloats, kFloats | kInts64},
    .refusesAtCompileTime = SetOf(kDav3510), .byCountOnly = {0, kNotWords},
    .ranges = kWholeReductions, .overlap = Overlap::kInPlace};
inline constexpr Api kReduceMax{.name = "ReduceMax", .pipe = Pipe::kVector,
    .types = {kFloats, kFloats | kInts16 | kInts32 | kInts64},
    .refusesAtCompileTime = SetOf(kDav3510), .byCountOnly = {0, kNotWords}, .ranges = kWholeReductions,
    .overlap = Overlap::kInPlace};
inline constexpr Api kReduceMin{.name = "ReduceMin", .pipe = Pipe::kVector,
    .types = {kFloats, kFloats | kInts16 | kInts32 | kInts64},
    .refusesAtCompileTime = SetOf(kDav3510), .byCountOnly = {0, kNotWords}, .ranges = kWholeReductions,
    .overlap = Overlap::kInPlace};
inline constexpr Api kGetReduceRepeatSumSpr{.name = "GetReduceRepeatSumSpr", .pipe = Pipe::kScalar,
    .types = {kFloats, kFloats}};
inline constexpr Api kGetReduceRepeatMaxMinSpr{.name = "GetReduceRepeatMaxMinSpr", .pipe = Pipe::kScalar,
    .types = {kFloats, kAbsent}};

// dav-3510's code for moving elements looks only at their width.
constexpr DTypes kOnlyMoved = kBool | kF64 | kFloats8 | kI4x2 | kComplexes;
inline constexpr Range kBrcbStrides[] = {
    {"dstBlkStride", 1, 65535, &rules::kArgumentValue, "Use 1 for neighbouring blocks."},
};
inline constexpr Api kBrcb{.name = "Brcb", .pipe = Pipe::kVector, .types = {kWords, kNumbers},
    .tolerated = {0, kOnlyMoved}, .ranges = kBrcbStrides, .overlap = Overlap::kApart};
constexpr DTypes kByteTypes = kBool | kInts8 | kFloats8 | kI4x2;
inline constexpr Range kOffsets[] = {
    {"offset of 8 bits", 0, 65535, &rules::kArgumentValue, "Move the base address up.", SetOf(kDav3510)},
    {"offset of 16 bits", 0, 131071, &rules::kArgumentValue, "Move the base address up.", SetOf(kDav3510)},
};
inline constexpr Api kGather{.name = "Gather", .pipe = Pipe::kVector, .types = {kWords, kNumbers},
    .tolerated = {0, kOnlyMoved}, .byCountOnly = {0, kByteTypes}, .ranges = kOffsets, .overlap = Overlap::kApart};
inline constexpr Api kScatter{.name = "Scatter", .pipe = Pipe::kVector, .types = {kAbsent, kNumbers},
    .tolerated = {0, kOnlyMoved}, .byCountOnly = {0, kByteTypes}, .ranges = kOffsets, .overlap = Overlap::kInPlace};
inline constexpr Api kGatherb{.name = "Gatherb", .pipe = Pipe::kVector, .types = {kU16 | kU32, kNumbers},
    .tolerated = {kWords, kOnlyMoved}, .overlap = Overlap::kApart};
inline constexpr Range kBuiltInPatterns[] = {
    {"src1Pattern", 1, 7, &rules::kArgument, "Give a pattern from 1 to 7, or a tensor of bits."},
    {"mask in counter mode", 1, UINT32_MAX, &rules::kArgumentUndocumented, "Skip the call when there is no element."},
};
inline constexpr Api kGatherMask{.name = "GatherMask", .pipe = Pipe::kVector, .types = {kWords, kWords | kInts8},
    .tolerated = {kAnyType, 0}, .refusesAtCompileTime = SetOf(kDav3510), .ranges = kBuiltInPatterns,
    .overlap = Overlap::kInPlace};
inline constexpr Api kGatherMaskBits{.name = "GatherMask", .form = "for its bits", .pipe = Pipe::kVector,
    .types = {kU16 | kU32, kU8 | kU16 | kU32}, .refusesAtCompileTime = kEveryArch};
inline constexpr Api kCreateVecIndex{.name = "CreateVecIndex", .pipe = Pipe::kVector,
    .types = {kFloats | kI16 | kI32, kFloats | kI8 | kI16 | kI32 | kI64}, .refusesAtCompileTime = kEveryArch,
    .byCountOnly = {0, kNotWords}, .overlap = Overlap::kInPlace};
inline constexpr Range kCopyRepeatSizes[] = {
    {"dstRepeatSize", 0, 4095, &rules::kArgumentValue, "Make a call for each repeat."},
    {"srcRepeatSize", 0, 4095, &rules::kArgumentValue, "Make a call for each repeat."},
};
inline constexpr Api kCopy{.name = "Copy", .pipe = Pipe::kVector, .types = {kWords, kNumbers | kBool | kSmallFloats},
    .tolerated = {0, kOnlyMoved}, .ranges = kCopyRepeatSizes, .overlap = Overlap::kCopies};
inline constexpr Api kTranspose{.name = "Transpose", .form = "of a 16 by 16 matrix", .pipe = Pipe::kVector,
    .types = {kInts16 | kF16, kInts16 | kF16}, .tolerated = {kBf16, kBf16}, .overlap = Overlap::kInPlace};
inline constexpr Api kTransposeB16{.name = "Transpose", .form = "with TRANSPOSE_ND2ND_B16", .pipe = Pipe::kVector,
    .types = {kU16, kInts16 | kF16}, .tolerated = {kI16 | kF16, kBf16}, .overlap = Overlap::kInPlace};
constexpr DTypes kTransposedOn2201 = kInts8 | kInts16 | kInts32 | kFloats;
inline constexpr Range kImageSizes[] = {
    {"cSize", 0, 255, &rules::kRepeatRange, "Transpose fewer channels at a time.", SetOf(kDav2201)},
    {"cSize", 0, 4095, &rules::kArgumentValue, "Transpose fewer channels at a time.", SetOf(kDav3510)},
    {"hSize * wSize", 0, 4095, &rules::kArgumentValue, "Transpose fewer pixels at a time."},
};
inline constexpr Api kTransposeChannels{.name = "Transpose", .form = "between NCHW and NHWC", .pipe = Pipe::kVector,
    .types = {kTransposedOn2201, kWords | kInts8 | kSmallFloats | kI4x2 | kC32}, .tolerated = {0, kBool},
    .refusesAtCompileTime = kEveryArch, .ranges = kImageSizes, .overlap = Overlap::kApart};
inline constexpr Api kTransDataTo5HD{.name = "TransDataTo5HD", .pipe = Pipe::kVector,
    .types = {kTransposedOn2201, kWords | kInts8}, .refusesAtCompileTime = SetOf(kDav3510),
    .overlap = Overlap::kInPlace};
// dav-2201's series of instructions keeps the last three in 8 bits.
inline constexpr Range kInterpolationShape[] = {
    {"hRepeat", 1, 255, &rules::kArgumentValue, "Skip the call when there is no term."},
    {"vRepeat", 1, 255, &rules::kArgumentValue, "Skip the call when there is no row."},
    {"vROffset", 128, 65534, &rules::kArgumentValue, "Leave a whole repeat for each row."},
    {"hRepeat * vRepeat", 0, 255, &rules::kRepeatRange, "Make fewer rows at a time.", SetOf(kDav2201)},
    {"hRepeat for several rows", 0, 31, &rules::kArgumentValue, "Make one row at a time.", SetOf(kDav2201)},
    {"vROffset for several rows", 0, 4095, &rules::kArgumentValue, "Make one row at a time.", SetOf(kDav2201)},
};
inline constexpr Api kBilinearInterpolation{.name = "BilinearInterpolation", .pipe = Pipe::kVector,
    .types = {kF16, kF16}, .refusesAtCompileTime = SetOf(kDav3510), .ranges = kInterpolationShape};

inline constexpr Range kSortRepeats[] = {kRepeatsInAByte};
inline constexpr Api kSort32{.name = "Sort32", .pipe = Pipe::kVector, .types = {kFloats, kFloats},
    .ranges = kSortRepeats, .overlap = Overlap::kInPlace};
inline constexpr Api kSort{.name = "Sort", .pipe = Pipe::kVector, .types = {kFloats, kFloats}, .ranges = kSortRepeats,
    .overlap = Overlap::kInPlace};
inline constexpr Range kMergeSizes[] = {
    kRepeatsInAByte,
    {"elementLengths", 0, 4095, &rules::kArgumentValue, "Merge the lists in pieces, with ifExhaustedSuspension."},
};
inline constexpr Api kMrgSort{.name = "MrgSort", .pipe = Pipe::kVector, .types = {kFloats, kFloats}, .src = {kUb, 8},
    .ranges = kMergeSizes, .overlap = Overlap::kApart};
inline constexpr Range kExtractRepeats[] = {
    {"repeatTime", 0, 255, &rules::kArgumentUndocumented, "Split the call into pieces of at most 255 repeats."},
};
inline constexpr Api kExtract{.name = "Extract", .pipe = Pipe::kVector, .types = {kFloats, kFloats},
    .ranges = kExtractRepeats};
// clang-format on

}  // namespace apis
}  // namespace emu
}  // namespace opsbuild
