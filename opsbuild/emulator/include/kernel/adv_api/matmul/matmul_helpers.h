// What CANN's Matmul headers define for themselves, and kernels use too.
#pragma once

#include "adv_api/matmul/matmul_type.h"

namespace AscendC {

template <typename T>
constexpr T CeilT(T value, T divisor) {
    return (value + divisor - 1) / divisor;
}
template <typename T>
constexpr T CeilAlignT(T value, T unit) {
    return CeilT(value, unit) * unit;
}
template <typename T>
constexpr T Ceil(T value, T divisor) {
    return CeilT(value, divisor);
}
template <typename T>
constexpr T CeilAlign(T value, T unit) {
    return CeilAlignT(value, unit);
}
// These truncate in CANN too.
constexpr uint16_t CeilDiv(uint16_t value, uint16_t divisor) { return CeilT(value, divisor); }
constexpr uint16_t CeilAlign(uint16_t value, uint16_t unit) { return CeilAlignT(value, unit); }

// Not every release of CANN has these, so the empty pack lets a kernel's own function of the same name win.
template <typename T, typename... None, std::enable_if_t<sizeof...(None) == 0, int> = 0>
constexpr T CeilNoLog(T value, T divisor, None...) {
    return divisor == 0 ? 0 : CeilT(value, divisor);
}
template <typename T, typename... None, std::enable_if_t<sizeof...(None) == 0, int> = 0>
constexpr T Align(T value, T unit, None...) {
    return unit == 0 ? 0 : CeilAlignT(value, unit);
}
template <typename T, typename... None, std::enable_if_t<sizeof...(None) == 0, int> = 0>
constexpr T AlignDown(T value, T unit, None...) {
    return unit == 0 ? 0 : value / unit * unit;
}
template <typename T, typename... Others>
constexpr T MaxValue(T most, Others... others) {
    return ((most = most > static_cast<T>(others) ? most : static_cast<T>(others)), ..., most);
}
template <typename T, typename... Others>
constexpr T MinValue(T least, Others... others) {
    return ((least = least < static_cast<T>(others) ? least : static_cast<T>(others)), ..., least);
}

template <typename T, typename U>
constexpr bool IsSameTypeV = std::is_same_v<T, U>;
template <typename T, typename... Choices>
constexpr bool IsTypeOneOfV = (std::is_same_v<T, Choices> || ...);
template <typename T>
constexpr bool IsGlobalTensorV = false;
template <typename T>
constexpr bool IsGlobalTensorV<GlobalTensor<T>> = true;

template <typename T>
constexpr int32_t GetBitSize() {
    return opsbuild::emu::kBits<T>;
}
// The elements in a row of a fractal.
template <typename T>
constexpr int32_t AuxGetC0Size() {
    return ONE_BLK_SIZE * 8 / opsbuild::emu::kBits<T>;
}

constexpr bool PhyPosIsGM(TPosition position) {
    return opsbuild::emu::MemoryOf(position) == opsbuild::emu::Memory::kGlobal;
}
constexpr bool PhyPosIsUB(TPosition position) { return GetPhyType(position) == Hardware::UB; }
constexpr bool PhyPosIsL1(TPosition position) { return GetPhyType(position) == Hardware::L1; }
constexpr bool PhyPosIsL0C(TPosition position) { return position == TPosition::CO1; }

#define OPSBUILD_CONFIG_TEST(Name, field)       \
    template <typename Config>                  \
    constexpr bool Name(const Config& config) { \
        return ToMatmulConfig(config).field;    \
    }
OPSBUILD_CONFIG_TEST(DoMatmulNorm, doNorm)
OPSBUILD_CONFIG_TEST(DoMatmulMDL, doMultiDataLoad)
OPSBUILD_CONFIG_TEST(DoMatmulSpecialMDL, doSpecialMDL)
OPSBUILD_CONFIG_TEST(DoMatmulBasicBlock, doBasicBlock)
OPSBUILD_CONFIG_TEST(DoMatmulSpecialBasicBlock, doSpecialBasicBlock)
OPSBUILD_CONFIG_TEST(DoMatmulIBShareNorm, doIBShareNorm)
OPSBUILD_CONFIG_TEST(EnUnitFlag, enUnitFlag)
OPSBUILD_CONFIG_TEST(IsA2B2Shared, isA2B2Shared)
#undef OPSBUILD_CONFIG_TEST

namespace Impl {
constexpr int32_t QUEUE_DEPTH = 1, DB_FACTOR = 2, DB_OFF = 1, DB_ON = 2, MAX_BLOCK_COUNT_SIZE = 4095;
constexpr int32_t B4_C0SIZE = 64, B8_C0SIZE = 32, B16_C0SIZE = 16, B32_C0SIZE = 8, C0_BYTE_SIZE = 32;
constexpr uint8_t UNIT_FLAG_CHECK = 2, UNIT_FLAG_SET = 3, ATOMIC_ADD = 1, ATOMIC_MAX = 2, ATOMIC_MIN = 3;
}  // namespace Impl

}  // namespace AscendC
