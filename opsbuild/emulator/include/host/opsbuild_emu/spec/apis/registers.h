// The register APIs of dav-3510, in `AscendC::Reg`.
#pragma once

#include "opsbuild_emu/spec/api.h"

// Rows use extensions of C++11.
#pragma GCC system_header

namespace opsbuild {
namespace emu {
namespace apis {

// clang-format off
constexpr auto OfRegisters(const char* name, DTypes types, Items<TypePair> pairs = {}) -> Api {
    return {.name = name, .pipe = Pipe::kVector, .types = {kAbsent, types}, .pairs = {{}, pairs},
            .refusesAtCompileTime = kEveryArch};
}

inline constexpr Api kRegLoadAlign = OfRegisters("Reg::LoadAlign", kAnyType);
inline constexpr Api kRegStoreAlign = OfRegisters("Reg::StoreAlign", kAnyType);
inline constexpr Api kRegLoadUnAlignPre = OfRegisters("Reg::LoadUnAlignPre", kAnyType);
inline constexpr Api kRegLoadUnAlign = OfRegisters("Reg::LoadUnAlign", kAnyType);
inline constexpr Api kRegStoreUnAlign = OfRegisters("Reg::StoreUnAlign", kAnyType);
inline constexpr Api kRegStoreUnAlignPost = OfRegisters("Reg::StoreUnAlignPost", kAnyType);
inline constexpr Api kRegLoad = OfRegisters("Reg::Load", kAnyType);
inline constexpr Api kRegStore = OfRegisters("Reg::Store", kAnyType);
inline constexpr Api kRegGather = OfRegisters("Reg::Gather", kAnyType);
inline constexpr Api kRegGatherB = OfRegisters("Reg::GatherB", kAnyType);
inline constexpr Api kRegScatter = OfRegisters("Reg::Scatter", kAnyType);
inline constexpr Api kRegLocalMemBar = OfRegisters("Reg::LocalMemBar", kAnyType);

inline constexpr Api kRegCreateMask = OfRegisters("Reg::CreateMask", kAnyType);
inline constexpr Api kRegUpdateMask = OfRegisters("Reg::UpdateMask", kAnyType);
inline constexpr Api kRegMoveMask = OfRegisters("Reg::MoveMask", kAnyType);
inline constexpr Api kRegMaskGenWithRegTensor = OfRegisters("Reg::MaskGenWithRegTensor", kAnyType);
inline constexpr Api kRegSelect = OfRegisters("Reg::Select", kAnyType);
inline constexpr Api kRegInterleave = OfRegisters("Reg::Interleave", kAnyType);
inline constexpr Api kRegDeInterleave = OfRegisters("Reg::DeInterleave", kAnyType);
inline constexpr Api kRegClearSpr = OfRegisters("Reg::ClearSpr", kAnyType);
inline constexpr Api kRegGetSpr = OfRegisters("Reg::GetSpr", kAnyType);
inline constexpr Api kRegMove = OfRegisters("Reg::Move", kNumbers | kBool);
inline constexpr Api kRegDuplicate = OfRegisters("Reg::Duplicate", kNumbers | kBool | kSmallFloats | kComplexes);
inline constexpr Api kRegArange = OfRegisters("Reg::Arange", kI8 | kI16 | kI32 | kI64 | kFloats);

inline constexpr Api kRegAdd = OfRegisters("Reg::Add", kNumbers | kComplexes);
inline constexpr Api kRegSub = OfRegisters("Reg::Sub", kNumbers | kComplexes);
inline constexpr Api kRegAdds = OfRegisters("Reg::Adds", kNumbers | kComplexes);
inline constexpr Api kRegMul = OfRegisters("Reg::Mul", kWords | kInts64 | kComplexes);
inline constexpr Api kRegMuls = OfRegisters("Reg::Muls", kInts16 | kInts32 | kInts64 | kFloats | kComplexes);
inline constexpr Api kRegDiv = OfRegisters("Reg::Div", kInts16 | kInts32 | kInts64 | kFloats | kComplexes);
inline constexpr Api kRegMax = OfRegisters("Reg::Max", kNumbers);
inline constexpr Api kRegMin = OfRegisters("Reg::Min", kNumbers);
inline constexpr Api kRegMaxs = OfRegisters("Reg::Maxs", kNumbers);
inline constexpr Api kRegMins = OfRegisters("Reg::Mins", kNumbers);
inline constexpr Api kRegCompare = OfRegisters("Reg::Compare", kNumbers);
inline constexpr Api kRegCompares = OfRegisters("Reg::Compares", kNumbers);
inline constexpr Api kRegNeg = OfRegisters("Reg::Neg", kI8 | kI16 | kI32 | kI64 | kFloats);
inline constexpr TypePair kRegAbsPairs[] = {{kC32, kF16}, {kC64, kF32}};
inline constexpr Api kRegAbs = OfRegisters("Reg::Abs", kI8 | kI16 | kI32 | kI64 | kFloats, kRegAbsPairs);
inline constexpr Api kRegRelu = OfRegisters("Reg::Relu", kI32 | kI64 | kFloats);
inline constexpr Api kRegExp = OfRegisters("Reg::Exp", kFloats);
inline constexpr Api kRegLn = OfRegisters("Reg::Ln", kFloats);
inline constexpr Api kRegLog = OfRegisters("Reg::Log", kFloats);
inline constexpr Api kRegLog2 = OfRegisters("Reg::Log2", kFloats);
inline constexpr Api kRegLog10 = OfRegisters("Reg::Log10", kFloats);
inline constexpr Api kRegSqrt = OfRegisters("Reg::Sqrt", kFloats);
inline constexpr Api kRegPrelu = OfRegisters("Reg::Prelu", kFloats);
inline constexpr Api kRegLeakyRelu = OfRegisters("Reg::LeakyRelu", kFloats);
inline constexpr Api kRegPairReduceElem = OfRegisters("Reg::PairReduceElem", kFloats);
inline constexpr Api kRegMull = OfRegisters("Reg::Mull", kInts32);
inline constexpr Api kRegAddC = OfRegisters("Reg::AddC", kInts32);
inline constexpr Api kRegSubC = OfRegisters("Reg::SubC", kInts32);
inline constexpr Api kRegAnd = OfRegisters("Reg::And", kInts | kBool);
inline constexpr Api kRegOr = OfRegisters("Reg::Or", kInts | kBool);
inline constexpr Api kRegXor = OfRegisters("Reg::Xor", kInts | kBool);
inline constexpr Api kRegNot = OfRegisters("Reg::Not", kInts | kFloats);
inline constexpr Api kRegShiftLeft = OfRegisters("Reg::ShiftLeft", kInts);
inline constexpr Api kRegShiftRight = OfRegisters("Reg::ShiftRight", kInts);
inline constexpr Api kRegShiftLefts = OfRegisters("Reg::ShiftLefts", kInts);
inline constexpr Api kRegShiftRights = OfRegisters("Reg::ShiftRights", kInts);
inline constexpr Api kRegAbsSub = OfRegisters("Reg::AbsSub", kFloats | kI64);
inline constexpr Api kRegAxpy = OfRegisters("Reg::Axpy", kFloats | kInts64);
inline constexpr Api kRegMulAddDst = OfRegisters("Reg::MulAddDst", kWords | kInts64);
inline constexpr Api kRegMulDstAdd = OfRegisters("Reg::MulDstAdd", kFloats | kBf16);
inline constexpr Api kRegTruncate = OfRegisters("Reg::Truncate", kFloats | kBf16);
inline constexpr TypePair kRegExpSubPairs[] = {{kFloats, kF32}};
inline constexpr Api kRegExpSub = OfRegisters("Reg::ExpSub", kAbsent, kRegExpSubPairs);
inline constexpr TypePair kRegMulsCastPairs[] = {{kF32, kF16}};
inline constexpr Api kRegMulsCast = OfRegisters("Reg::MulsCast", kAbsent, kRegMulsCastPairs);

inline constexpr TypePair kRegReducePairs[] = {{kI16, kI32}, {kU16, kU32}};
inline constexpr Api kRegReduce = OfRegisters("Reg::Reduce", kInts16 | kInts32 | kInts64 | kFloats, kRegReducePairs);
inline constexpr TypePair kRegReduceDataBlockPairs[] = {{kI16, kI32}, {kU16, kU32}};
inline constexpr Api kRegReduceDataBlock = OfRegisters("Reg::ReduceDataBlock", kInts16 | kInts32 | kFloats, kRegReduceDataBlockPairs);
inline constexpr TypePair kRegPackPairs[] = {{kInts16, kU8}, {kInts32, kU16}, {kInts64, kU32}};
inline constexpr Api kRegPack = OfRegisters("Reg::Pack", kAbsent, kRegPackPairs);
inline constexpr TypePair kRegUnPackPairs[] = {
    {kI8, kI16}, {kU8, kU16}, {kI16, kI32}, {kU16, kU32}, {kI32, kI64}, {kU32, kU64}};
inline constexpr Api kRegUnPack = OfRegisters("Reg::UnPack", kAbsent, kRegUnPackPairs);
inline constexpr TypePair kRegHistogramsPairs[] = {{kU8, kU16}};
inline constexpr Api kRegHistograms = OfRegisters("Reg::Histograms", kAbsent, kRegHistogramsPairs);
inline constexpr Api kRegSqueeze = OfRegisters("Reg::Squeeze", kInts8 | kInts16 | kInts32 | kFloats);
inline constexpr Api kRegUnsqueeze = OfRegisters("Reg::Unsqueeze", kInts8 | kInts16 | kInts32);

constexpr Roundings kRegUsual = SetOf(Rounding::kNearestEven) | SetOf(Rounding::kFloor) | SetOf(Rounding::kCeil) |
    SetOf(Rounding::kNearestAway) | SetOf(Rounding::kTruncate);
constexpr Roundings kRegUsualOrNone = kRegUsual | SetOf(Rounding::kDefault);
inline constexpr TypePair kRegCastPairs[] = {
    {kI4x2, kI16 | kF16 | kBf16}, {kI8, kI16 | kI32 | kF16}, {kU8, kU16 | kU32 | kF16},
    {kI16, kI4x2 | kU8 | kInts32 | kF32}, {kI16, kF16, kRegUsualOrNone}, {kU16, kU8 | kU32},
    {kI32, kU8 | kInts16 | kI64}, {kI32, kF32, kRegUsualOrNone}, {kU32, kU8 | kInts16},
    {kI64, kI32}, {kI64, kF32, kRegUsual},
    {kFloats4 | kE8m0, kBf16}, {kHif8, kFloats}, {kE4m3 | kE5m2 | kF16 | kBf16, kF32},
    {kF16, kI4x2 | kInts8, kRegUsualOrNone}, {kF16, kI16 | kI32 | kBf16, kRegUsual},
    {kFloats, kHif8, SetOf(Rounding::kNearestAway) | SetOf(Rounding::kHybrid)},
    {kBf16, kE8m0}, {kBf16, kFloats4 | kF16 | kI32, kRegUsual},
    {kF32, kE4m3 | kE5m2, SetOf(Rounding::kNearestEven)}, {kF32, kF16, kRegUsualOrNone | SetOf(Rounding::kOdd)},
    {kF32, kI16 | kI32 | kI64 | kBf16, kRegUsual},
};
// CANN compiles any other pair to nothing, so a kernel may hold one in a branch that it never takes.
inline constexpr Api kRegCast{.name = "Reg::Cast", .pipe = Pipe::kVector, .pairs = {{}, kRegCastPairs}};
// clang-format on

}  // namespace apis
}  // namespace emu
}  // namespace opsbuild
