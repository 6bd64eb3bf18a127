// Copies that keep the layout, and fills of global memory.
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
inline constexpr Range kBursts[] = {
    {"blockCount", 0, 4095, &rules::kCopyRangeCount, "Split the copy."},
};
// CANN's code moves the bytes of any type, and its own kernels copy bool.
constexpr DTypes kCopied = kNumbers | kF64;
inline constexpr Api kCopyIn{.name = "DataCopy", .form = "from GM", .pipe = Pipe::kMte2,
    .types = {kCopied, kAnyType}, .tolerated = {kAnyType, 0}, .dst = {kUb | kL1}, .ranges = kBursts};
inline constexpr Api kCopyIntoL1{.name = "DataCopy", .form = "from GM to L1", .pipe = Pipe::kMte2,
    .types = {kAnyType, kAnyType}, .ranges = kBursts};
inline constexpr Api kCopyFromUb{.name = "DataCopy", .form = "from UB", .pipe = kVariousPipes,
    .types = {kCopied, kAnyType}, .tolerated = {kAnyType, 0}, .dst = {kGm | kUb | kL1}, .src = {kUb}, .ranges = kBursts};
// Where this is absent, the copy is a request to the cube core, which listens only after REGIST_MATMUL_OBJ.
inline constexpr Api kCopyUbToL1{.name = "DataCopy", .form = "from UB to L1, without REGIST_MATMUL_OBJ",
    .pipe = Pipe::kMte3, .types = {kAbsent, kAnyType}};
inline constexpr Api kCopyL1ToGm{.name = "DataCopy", .form = "from L1 to GM", .pipe = Pipe::kMte3,
    .types = {kCopied, kAbsent}, .tolerated = {kAnyType, 0}, .ranges = kBursts};
inline constexpr Range kBurstsToUb[] = {
    {"blockCount", 0, 4095, &rules::kCopyRangeCount, "Split the copy."},
    {"number of vector cores in a block", 2, 2, &rules::kNoSuchVectorCore, "Declare the kernel __mix__(1, 2)."},
};
// On dav-3510 too, CANN's code issues nothing for this.
inline constexpr Api kCopyL1ToUb{.name = "DataCopy", .form = "from L1 to UB", .pipe = Pipe::kMte1,
    .types = {kAbsent, kAbsent}};
inline constexpr Api kDataCopyL1ToUB{.name = "DataCopyL1ToUB", .pipe = Pipe::kMte1,
    .types = {kAbsent, kAnyType}, .dst = {kUb}, .src = {kL1}, .ranges = kBurstsToUb};
inline constexpr Api kCopyBias{.name = "DataCopy", .form = "of a bias", .pipe = Pipe::kMte1,
    .types = {kFloats | kI32, kFloats | kBf16 | kI32}, .tolerated = {kAnyType, kAnyType}, .dst = {kBiasBuffer},
    .src = {kL1}, .ranges = kBursts};
inline constexpr Api kCopyQuantisers{.name = "DataCopy", .form = "into the fixpipe buffer", .pipe = Pipe::kFixpipe,
    .types = {kU64, kU64}, .tolerated = {kAnyType, kAnyType}, .dst = {0, 128}, .src = {kL1}, .ranges = kBursts};

inline constexpr Range kPaddedBursts[] = {
    {"blockCount", 0, 4095, &rules::kCopyRangeCount, "Split the copy."},
    {"blockLen", 0, 2097151, &rules::kCopyRange, "Give blockLen in bytes, and split a longer copy."},
    {"leftPadding in bytes", 0, 32, &rules::kCopyRange, "Pad each side by at most 32 bytes."},
    {"rightPadding in bytes", 0, 32, &rules::kCopyRange, "Pad each side by at most 32 bytes."},
    {"local stride", 0, 65535, &rules::kArgumentMisread, "Give it in blocks of 32 bytes.", SetOf(kDav3510)},
    {"global stride plus blockLen", 0, (1LL << 40) + 2097150, &rules::kArgumentMisread, "Give the gap between two bursts.",
     SetOf(kDav3510)},
};
inline constexpr Api kDataCopyPad{.name = "DataCopyPad", .pipe = kVariousPipes, .types = {kCopied, kAnyType},
    .tolerated = {kAnyType, 0}, .dst = {kGm | kUb}, .src = {kGm | kUb}, .ranges = kPaddedBursts};
inline constexpr Api kPadIntoL1{.name = "DataCopyPad", .form = "from GM to L1", .pipe = Pipe::kMte2,
    .types = {kAbsent, kAnyType}, .ranges = kPaddedBursts};

inline constexpr Range kCopyLoops[] = {
    {"loop size", 0, (1 << 21) - 1, &rules::kCopyRange, "Split the copy."},
    {"stride in UB", 0, (1 << 21) - 1, &rules::kCopyRange, "Strides count bytes, and cannot be negative."},
    {"stride in GM", 0, (1LL << 40) - 1, &rules::kCopyRange, "Strides count bytes, and cannot be negative."},
};
inline constexpr Api kSetLoopModePara{.name = "SetLoopModePara", .pipe = Pipe::kScalar, .types = {kAbsent, kAnyType},
    .ranges = kCopyLoops};

inline constexpr Range kSliceAxes[] = {
    {"dimValue", 1, 8, &rules::kSlice, "Pass the number of SliceInfo entries."},
    {"burstLen of an outer axis", 1, 1, &rules::kArgumentMisread, "Only the innermost axis has bursts."},
    {"number of rows", 0, 1536, &rules::kArgumentMisread, "Split the copy: CANN lists the rows in an array of this size."},
    {"number of bursts in a row", 0, 4095, &rules::kCopyRangeCount, "Split the copy."},
};
inline constexpr Api kDataCopySlice{.name = "DataCopy", .form = "of a slice", .pipe = kVariousPipes,
    .types = {kInts8 | kWords, kAnyType}, .tolerated = {kAnyType, 0}, .dst = {kGm | kUb}, .src = {kGm | kUb},
    .ranges = kSliceAxes};

inline constexpr Api kFillGlobal{.name = "Fill", .form = "of global memory", .pipe = Pipe::kMte3,
    .types = {kAnyType, kAnyType}};
inline constexpr Api kInitOutput{.name = "InitOutput", .pipe = Pipe::kMte3, .types = {kAnyType, kAnyType}};
inline constexpr Api kInitGlobalMemory{.name = "InitGlobalMemory", .pipe = Pipe::kMte3, .types = {kAnyType, kAnyType}};
inline constexpr Api kSetAtomicType{.name = "SetAtomicType", .pipe = Pipe::kScalar,
    .types = {kFloats | kBf16 | kI8 | kI16 | kI32, kFloats | kBf16 | kI8 | kI16 | kI32},
    .refusesAtCompileTime = SetOf(kDav3510)};
// clang-format on

}  // namespace apis
}  // namespace emu
}  // namespace opsbuild
