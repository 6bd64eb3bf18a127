// The basic vector instructions and copies that dav-3510 adds.
#pragma once

#include "opsbuild_emu/spec/api.h"
#include "opsbuild_emu/spec/rules/arguments.h"

// Rows use extensions of C++11.
#pragma GCC system_header

namespace opsbuild {
namespace emu {
namespace apis {

// clang-format off
inline constexpr Api kSubs{.name = "Subs", .pipe = Pipe::kVector,
    .types = {kAbsent, kFloats | kBf16 | kI16 | kI32 | kInts64 | kComplexes}, .refusesAtCompileTime = SetOf(kDav3510),
    .byCountOnly = {0, kNotWords}, .overlap = Overlap::kInPlace};
inline constexpr Api kDivs{.name = "Divs", .pipe = Pipe::kVector, .types = {kAbsent, kFloats | kInts64 | kComplexes},
    .refusesAtCompileTime = SetOf(kDav3510), .byCountOnly = {0, kNotWords}, .overlap = Overlap::kInPlace};
inline constexpr Api kAnds{.name = "Ands", .pipe = Pipe::kVector, .types = {kAbsent, kInts16 | kInts64},
    .refusesAtCompileTime = SetOf(kDav3510), .byCountOnly = {0, kNotWords}, .overlap = Overlap::kInPlace};
inline constexpr Api kOrs{.name = "Ors", .pipe = Pipe::kVector, .types = {kAbsent, kInts16 | kInts64},
    .refusesAtCompileTime = SetOf(kDav3510), .byCountOnly = {0, kNotWords}, .overlap = Overlap::kInPlace};
inline constexpr Api kNeg{.name = "Neg", .pipe = Pipe::kVector, .types = {kAbsent, kFloats | kI8 | kI16 | kI32 | kI64},
    .refusesAtCompileTime = SetOf(kDav3510), .overlap = Overlap::kInPlace};
inline constexpr Api kPrelu{.name = "Prelu", .pipe = Pipe::kVector, .types = {kAbsent, kFloats},
    .refusesAtCompileTime = SetOf(kDav3510), .overlap = Overlap::kInPlace};
inline constexpr Api kAbsSub{.name = "AbsSub", .pipe = Pipe::kVector, .types = {kAbsent, kFloats},
    .refusesAtCompileTime = SetOf(kDav3510), .overlap = Overlap::kInPlace};
inline constexpr Api kMull{.name = "Mull", .pipe = Pipe::kVector, .types = {kAbsent, kInts32},
    .refusesAtCompileTime = SetOf(kDav3510), .overlap = Overlap::kInPlace};
inline constexpr Api kTruncate{.name = "Truncate", .pipe = Pipe::kVector, .types = {kAbsent, kFloats | kBf16},
    .refusesAtCompileTime = SetOf(kDav3510), .overlap = Overlap::kInPlace};

inline constexpr TypePair kPowersOfDifferences[] = {
    {kFloats, kF32},
};
inline constexpr Api kExpSub{.name = "ExpSub", .pipe = Pipe::kVector, .pairs = {{}, kPowersOfDifferences},
    .refusesAtCompileTime = SetOf(kDav3510), .overlap = Overlap::kInPlace};
inline constexpr TypePair kNarrowedProducts[] = {
    {kF32, kF16},
};
inline constexpr Api kMulsCast{.name = "MulsCast", .pipe = Pipe::kVector, .pairs = {{}, kNarrowedProducts},
    .refusesAtCompileTime = SetOf(kDav3510), .overlap = Overlap::kInPlace};
inline constexpr TypePair kMagnitudes[] = {
    {kC32, kF16},
    {kC64, kF32},
};
inline constexpr Api kAbsOfComplex{.name = "Abs", .form = "of complex numbers", .pipe = Pipe::kVector,
    .pairs = {{}, kMagnitudes}, .refusesAtCompileTime = SetOf(kDav3510), .overlap = Overlap::kInPlace};

inline constexpr Api kInterleave{.name = "Interleave", .pipe = Pipe::kVector, .types = {kAbsent, kNumbers},
    .refusesAtCompileTime = SetOf(kDav3510), .overlap = Overlap::kApart};
inline constexpr Api kDeInterleave{.name = "DeInterleave", .pipe = Pipe::kVector, .types = {kAbsent, kNumbers},
    .refusesAtCompileTime = SetOf(kDav3510), .overlap = Overlap::kApart};
inline constexpr Api kCopyByCount{.name = "Copy", .form = "by count", .pipe = Pipe::kVector,
    .types = {kAbsent, kNumbers | kSmallFloats}, .tolerated = {0, kBool | kF64 | kComplexes},
    .overlap = Overlap::kInPlace};

inline constexpr Range kAxes[] = {
    {"loopSize", 0, (1 << 20) - 1, &rules::kCopyRange, "Split the copy."},
    {"loopSrcStride", 0, (1LL << 40) - 1, &rules::kCopyRange, "Strides count elements, and cannot be negative."},
    {"loopDstStride", 0, (1 << 20) - 1, &rules::kCopyRange, "Strides count elements, and cannot be negative."},
};
inline constexpr Api kCopyAxes{.name = "DataCopy", .form = "with NdDmaParams", .pipe = Pipe::kMte2,
    .types = {kAbsent, kNumbers | kBool | kF64 | kComplexes}, .tolerated = {0, kSmallFloats}, .dst = {kUb, 1},
    .ranges = kAxes};
// clang-format on

}  // namespace apis
}  // namespace emu
}  // namespace opsbuild
