// Lane-by-lane instructions, casts and compound instructions.
#pragma once

#include "opsbuild_emu/spec/api.h"
#include "opsbuild_emu/spec/rules/arguments.h"

// Rows use extensions of C++11.
#pragma GCC system_header

namespace opsbuild {
namespace emu {
namespace apis {

// clang-format off
inline constexpr Api kAbs{.name = "Abs", .pipe = Pipe::kVector, .types = {kFloats, kFloats | kI8 | kI16 | kI32 | kI64},
    .refusesAtCompileTime = kEveryArch, .byCountOnly = {0, kNotWords}, .overlap = Overlap::kInPlace};
inline constexpr Api kExp{.name = "Exp", .pipe = Pipe::kVector, .types = {kFloats, kFloats},
    .refusesAtCompileTime = kEveryArch, .overlap = Overlap::kInPlace};
inline constexpr Api kLn{.name = "Ln", .pipe = Pipe::kVector, .types = {kFloats, kFloats},
    .refusesAtCompileTime = kEveryArch, .overlap = Overlap::kInPlace};
inline constexpr Api kSqrt{.name = "Sqrt", .pipe = Pipe::kVector, .types = {kFloats, kFloats},
    .refusesAtCompileTime = kEveryArch, .overlap = Overlap::kInPlace};
inline constexpr Api kRsqrt{.name = "Rsqrt", .pipe = Pipe::kVector, .types = {kFloats, kFloats},
    .refusesAtCompileTime = kEveryArch, .overlap = Overlap::kInPlace};
inline constexpr Api kLeakyRelu{.name = "LeakyRelu", .pipe = Pipe::kVector, .types = {kFloats, kFloats},
    .refusesAtCompileTime = kEveryArch, .overlap = Overlap::kInPlace};
inline constexpr Api kReciprocal{.name = "Reciprocal", .pipe = Pipe::kVector, .types = {kFloats, kFloats | kInts64},
    .refusesAtCompileTime = kEveryArch, .byCountOnly = {0, kNotWords}, .overlap = Overlap::kInPlace};
inline constexpr Api kRelu{.name = "Relu", .pipe = Pipe::kVector, .types = {kFloats | kI32, kFloats | kI32 | kI64},
    .refusesAtCompileTime = kEveryArch, .byCountOnly = {0, kNotWords}, .overlap = Overlap::kInPlace};
inline constexpr Api kNot{.name = "Not", .pipe = Pipe::kVector, .types = {kInts16, kInts | kFloats},
    .refusesAtCompileTime = kEveryArch, .byCountOnly = {0, kNotWords}, .overlap = Overlap::kInPlace};

inline constexpr Api kAdd{.name = "Add", .pipe = Pipe::kVector,
    .types = {kFloats | kI16 | kI32, kNumbers | kComplexes}, .refusesAtCompileTime = kEveryArch,
    .byCountOnly = {0, kNotWords}, .overlap = Overlap::kAccumulates};
inline constexpr Api kSub{.name = "Sub", .pipe = Pipe::kVector,
    .types = {kFloats | kI16 | kI32, kNumbers | kComplexes}, .refusesAtCompileTime = kEveryArch,
    .byCountOnly = {0, kNotWords}, .overlap = Overlap::kAccumulates};
inline constexpr Api kMax{.name = "Max", .pipe = Pipe::kVector, .types = {kFloats | kI16 | kI32, kNumbers},
    .refusesAtCompileTime = kEveryArch, .byCountOnly = {0, kNotWords}, .overlap = Overlap::kAccumulates};
inline constexpr Api kMin{.name = "Min", .pipe = Pipe::kVector, .types = {kFloats | kI16 | kI32, kNumbers},
    .refusesAtCompileTime = kEveryArch, .byCountOnly = {0, kNotWords}, .overlap = Overlap::kAccumulates};
inline constexpr Api kMul{.name = "Mul", .pipe = Pipe::kVector,
    .types = {kFloats | kI16 | kI32, kWords | kInts64 | kComplexes}, .refusesAtCompileTime = kEveryArch,
    .byCountOnly = {0, kNotWords}, .overlap = Overlap::kAccumulates};
inline constexpr Api kDiv{.name = "Div", .pipe = Pipe::kVector,
    .types = {kFloats, kFloats | kInts16 | kInts32 | kInts64 | kComplexes}, .refusesAtCompileTime = kEveryArch,
    .byCountOnly = {0, kNotWords}, .overlap = Overlap::kInPlace};
inline constexpr Api kAnd{.name = "And", .pipe = Pipe::kVector, .types = {kInts16 | kInts32, kInts},
    .refusesAtCompileTime = kEveryArch, .byCountOnly = {kInts32, kNotWords}, .overlap = Overlap::kInPlace};
inline constexpr Api kOr{.name = "Or", .pipe = Pipe::kVector, .types = {kInts16 | kInts32, kInts},
    .refusesAtCompileTime = kEveryArch, .byCountOnly = {kInts32, kNotWords}, .overlap = Overlap::kInPlace};
inline constexpr Range kShifts[] = {
    {"shift of 16 bits", 0, 16, &rules::kArgumentValue, "Clamp the shift.", SetOf(kDav2201)},
    {"shift of 32 bits", 0, 32, &rules::kArgumentValue, "Clamp the shift.", SetOf(kDav2201)},
    {"shift", 0, INT64_MAX, &rules::kArgumentValue, "Shift the other way.", SetOf(kDav3510)},
};
inline constexpr Api kShiftLeft{.name = "ShiftLeft", .pipe = Pipe::kVector, .types = {kInts16 | kInts32, kInts},
    .refusesAtCompileTime = kEveryArch, .byCountOnly = {0, kNotWords}, .ranges = kShifts, .overlap = Overlap::kInPlace};
inline constexpr Api kShiftRight{.name = "ShiftRight", .pipe = Pipe::kVector, .types = {kInts16 | kInts32, kInts},
    .refusesAtCompileTime = SetOf(kDav3510), .byCountOnly = {0, kNotWords}, .ranges = kShifts,
    .overlap = Overlap::kInPlace};

inline constexpr Api kAdds{.name = "Adds", .pipe = Pipe::kVector,
    .types = {kFloats | kI16 | kI32, (kNumbers & ~(kU16 | kU32)) | kComplexes}, .refusesAtCompileTime = kEveryArch,
    .byCountOnly = {0, kNotWords}, .overlap = Overlap::kInPlace};
inline constexpr Api kMaxs{.name = "Maxs", .pipe = Pipe::kVector,
    .types = {kFloats | kI16 | kI32, kNumbers & ~(kU16 | kU32)}, .refusesAtCompileTime = kEveryArch,
    .byCountOnly = {0, kNotWords}, .overlap = Overlap::kInPlace};
inline constexpr Api kMins{.name = "Mins", .pipe = Pipe::kVector,
    .types = {kFloats | kI16 | kI32, kNumbers & ~(kU16 | kU32)}, .refusesAtCompileTime = kEveryArch,
    .byCountOnly = {0, kNotWords}, .overlap = Overlap::kInPlace};
inline constexpr Api kMuls{.name = "Muls", .pipe = Pipe::kVector,
    .types = {kFloats | kI16 | kI32, (kNumbers & ~(kInts8 | kU16 | kU32)) | kComplexes}, .refusesAtCompileTime = kEveryArch,
    .byCountOnly = {0, kNotWords}, .overlap = Overlap::kInPlace};
inline constexpr Api kDuplicate{.name = "Duplicate", .pipe = Pipe::kVector,
    .types = {kWords, kNumbers | kBool | kSmallFloats | kComplexes}, .refusesAtCompileTime = kEveryArch,
    .byCountOnly = {0, kNotWords}, .overlap = Overlap::kInPlace};

constexpr Roundings kNone = SetOf(Rounding::kDefault), kOdd = SetOf(Rounding::kOdd);
constexpr Roundings kTowardZero = SetOf(Rounding::kTruncate);
constexpr Roundings kNamed = SetOf(Rounding::kNearestEven) | SetOf(Rounding::kFloor) | SetOf(Rounding::kCeil) |
    SetOf(Rounding::kNearestAway) | kTowardZero;
inline constexpr TypePair kCastsOf2201[] = {
    {kI4 | kInts8, kF16, kNone},
    {kI16, kF16, kNone | kNamed},
    {kI16 | kF16 | kBf16, kF32, kNone},
    {kF16, kI4 | kInts8, kNone | kNamed},
    {kF16, kI16 | kI32, kNamed},
    {kBf16, kI32, kNamed},
    {kI32, kI16 | kI64, kNone},
    {kI32, kF16},
    {kI32, kF32, kNone | kNamed},
    {kF32, kF16, kNone | kNamed | kOdd},
    {kF32, kI16 | kI32 | kI64 | kBf16 | kF32, kNamed},
    {kI64, kI32, kNone},
    {kI64, kF32, kNamed},
};
// Where the page gives only named modes for a pair that dav-2201 takes with CAST_NONE, CANN reads that as CAST_RINT.
inline constexpr TypePair kCastsOf3510[] = {
    {kI4, kI16 | kF16 | kBf16, kNone},
    {kI8, kI16 | kF16 | kI32, kNone},
    {kU8, kU16 | kF16 | kU32, kNone},
    {kI16, kI4 | kU8 | kInts32 | kF32, kNone},
    {kI16, kF16, kNone | kNamed},
    {kU16, kU8 | kU32, kNone},
    {kF16, kI4 | kInts8, kNone | kNamed},
    {kF16, kI16 | kI32 | kBf16, kNamed},
    {kF16 | kBf16, kF32, kNone},
    {kBf16, kF16 | kI32, kNamed},
    {kInts32, kU8 | kInts16, kNone},
    {kI32, kI64, kNone},
    {kI32, kF16},
    {kI32, kF32, kNone | kNamed},
    {kF32, kF16, kNone | kNamed | kOdd},
    {kF32, kI16 | kI32 | kI64 | kBf16 | kF32, kNamed},
    {kI64, kI32, kNone},
    {kI64, kF32 | kF64, kNamed},
    {kF64, kBf16 | kF32, kNamed},
    {kF64, kI32 | kI64, kTowardZero},
    {kFloats4, kBf16, kNone},
    {kBf16, kFloats4, kNamed},
    {kHif8, kFloats, kNone},
    {kFloats, kHif8, SetOf(Rounding::kNearestAway) | SetOf(Rounding::kHybrid)},
    {kE4m3 | kE5m2, kF32, kNone},
    {kF32, kE4m3 | kE5m2, SetOf(Rounding::kNearestEven)},
    {kC32, kC64, kNone},
    {kC64, kC32, kNone | kNamed | kOdd},
    {kC64, kC64, kNamed},
};
inline constexpr Api kCast{.name = "Cast", .pipe = Pipe::kVector, .pairs = {kCastsOf2201, kCastsOf3510},
    .byCountOnly = {0, kF64 | kComplexes}, .overlap = Overlap::kInPlace};

inline constexpr TypePair kDequantCasts[] = {
    {kI32, kF16},
    {kI16, kInts8},
};
inline constexpr Api kCastDequant{.name = "CastDequant", .pipe = Pipe::kVector,
    .pairs = {kDequantCasts, kDequantCasts}, .refusesAtCompileTime = SetOf(kDav3510), .overlap = Overlap::kInPlace};
inline constexpr Api kSetDeqScale{.name = "SetDeqScale", .form = "with a table", .pipe = Pipe::kScalar,
    .types = {kU64, kU64}, .tolerated = {kI64, kI64}, .dst = {kUb}};

inline constexpr TypePair kProductsOf2201[] = {
    {kF16, kFloats},
    {kF32, kF32},
};
inline constexpr TypePair kProductsOf3510[] = {
    {kF16, kFloats},
    {kF32, kF32},
    {kI64, kI64},
    {kU64, kU64},
};
inline constexpr TypePair kAxpysOf3510[] = {
    {kF16, kFloats},
    {kF32, kF32},
    {kBf16, kBf16},
    {kI64, kI64},
    {kU64, kU64},
};
inline constexpr Api kAxpy{.name = "Axpy", .pipe = Pipe::kVector, .pairs = {kProductsOf2201, kAxpysOf3510},
    .refusesAtCompileTime = SetOf(kDav3510), .byCountOnly = {0, kNotWords}, .overlap = Overlap::kUpdates};
inline constexpr Api kMulAddDst{.name = "MulAddDst", .pipe = Pipe::kVector,
    .pairs = {kProductsOf2201, kProductsOf3510}, .refusesAtCompileTime = kEveryArch, .byCountOnly = {0, kNotWords},
    .overlap = Overlap::kUpdates};
inline constexpr Api kFusedMulAdd{.name = "FusedMulAdd", .pipe = Pipe::kVector,
    .types = {kFloats, kFloats | kBf16 | kInts64}, .refusesAtCompileTime = kEveryArch, .byCountOnly = {0, kNotWords},
    .overlap = Overlap::kUpdates};
inline constexpr Api kMulAddRelu{.name = "MulAddRelu", .pipe = Pipe::kVector, .types = {kFloats, kFloats | kInts64},
    .refusesAtCompileTime = kEveryArch, .byCountOnly = {0, kNotWords}, .overlap = Overlap::kUpdates};
inline constexpr Api kFusedMulAddRelu{.name = "FusedMulAddRelu", .pipe = Pipe::kVector,
    .types = {kFloats, kFloats | kInts64}, .refusesAtCompileTime = kEveryArch, .byCountOnly = {0, kNotWords},
    .overlap = Overlap::kUpdates};
inline constexpr Api kAddRelu{.name = "AddRelu", .pipe = Pipe::kVector,
    .types = {kFloats | kI16, kFloats | kI16 | kInts64}, .refusesAtCompileTime = kEveryArch,
    .byCountOnly = {0, kNotWords}, .overlap = Overlap::kAccumulates};
inline constexpr Api kSubRelu{.name = "SubRelu", .pipe = Pipe::kVector,
    .types = {kFloats | kI16, kFloats | kI16 | kInts64}, .refusesAtCompileTime = kEveryArch,
    .byCountOnly = {0, kNotWords}, .overlap = Overlap::kAccumulates};

inline constexpr TypePair kReluCastsOf2201[] = {
    {kF16 | kI16, kI8},
    {kF32, kF16},
};
inline constexpr TypePair kReluCastsOf3510[] = {
    {kF16 | kI16, kI8},
    {kF32, kF16},
    {kI64, kF32 | kI32},
};
inline constexpr Api kAddReluCast{.name = "AddReluCast", .pipe = Pipe::kVector,
    .pairs = {kReluCastsOf2201, kReluCastsOf3510}, .refusesAtCompileTime = kEveryArch, .byCountOnly = {0, kNotWords},
    .overlap = Overlap::kInPlace};
inline constexpr Api kSubReluCast{.name = "SubReluCast", .pipe = Pipe::kVector,
    .pairs = {kReluCastsOf2201, kReluCastsOf3510}, .refusesAtCompileTime = kEveryArch, .byCountOnly = {0, kNotWords},
    .overlap = Overlap::kInPlace};

inline constexpr TypePair kMulCastsOf2201[] = {
    {kF16, kInts8},
};
inline constexpr TypePair kMulCastsOf3510[] = {
    {kF16, kInts8},
    {kI64, kF32 | kI32},
};
inline constexpr Api kMulCast{.name = "MulCast", .pipe = Pipe::kVector, .pairs = {kMulCastsOf2201, kMulCastsOf3510},
    .refusesAtCompileTime = SetOf(kDav3510), .byCountOnly = {0, kNotWords}, .overlap = Overlap::kInPlace};

inline constexpr TypePair kIntegerToHalf[] = {
    {kI32, kF16},
};
inline constexpr Api kAddDeqRelu{.name = "AddDeqRelu", .pipe = Pipe::kVector,
    .pairs = {kIntegerToHalf, kIntegerToHalf}, .overlap = Overlap::kInPlace};
// clang-format on

}  // namespace apis
}  // namespace emu
}  // namespace opsbuild
