// The vector unit's saturation mode, and the toolkit's own helpers that kernels call.
#pragma once

#include "basic_api/kernel_operator_sys_var_intf.h"
#include "opsbuild_emu/vector_mixing.h"

namespace AscendC {

enum class SaturationMode : uint8_t { FLOAT, FLOAT8, INT, CAST };

template <SaturationMode mode>
void SetSaturationFlag(bool enabled) {
    if (mode == SaturationMode::CAST && enabled) return;
    if (mode != SaturationMode::FLOAT) opsbuild::emu::Unsupported("SetSaturationFlag", "for this mode");
    opsbuild::emu::ThisCore().registers.saturates = enabled;
}

template <SaturationMode mode>
bool GetSaturationFlag() {
    if (mode == SaturationMode::CAST) return true;
    if (mode != SaturationMode::FLOAT) opsbuild::emu::Unsupported("GetSaturationFlag", "for this mode");
    return opsbuild::emu::ThisCore().registers.saturates;
}

namespace detail {

constexpr bool HasControlBits(int first, int last) {
    return opsbuild::emu::kKernelArch.vectorRegisterBytes != 0 || (first == 48 && last == 48);
}

}  // namespace detail

// Bit 48 is clear in saturation mode.
template <int8_t firstBit, int8_t lastBit>
void SetCtrlSpr(int64_t value) {
    static_assert(detail::HasControlBits(firstBit, lastBit), "SetCtrlSpr takes only bit 48 on this architecture");
    if (firstBit != 48 || lastBit != 48) opsbuild::emu::Unsupported("SetCtrlSpr", "for bits other than 48");
    SetSaturationFlag<SaturationMode::FLOAT>(value == 0);
}

template <int8_t firstBit, int8_t lastBit>
int64_t GetCtrlSpr() {
    static_assert(detail::HasControlBits(firstBit, lastBit), "GetCtrlSpr takes only bit 48 on this architecture");
    if (firstBit != 48 || lastBit != 48) opsbuild::emu::Unsupported("GetCtrlSpr", "for bits other than 48");
    return !GetSaturationFlag<SaturationMode::FLOAT>();
}

// How a count of elements splits into repeats, and those into calls.
struct IntriInfo {
    uint32_t c0Count = 0;
    uint32_t repeat = 0;
    uint32_t repeatRounding = 0;
    uint32_t repeatRemaining = 0;
    uint32_t tail = 0;
};

struct AscendCUtils {
    static void SetOverflow(uint64_t allowed) { SetSaturationFlag<SaturationMode::FLOAT>(allowed != 1); }
    static int64_t GetRsvdCnt() { return opsbuild::emu::vector::LastCompressedCount(); }
    static constexpr int32_t GetC0Size() { return ONE_BLK_SIZE; }
    static constexpr int32_t GetC0Count(int32_t elementBytes) { return ONE_BLK_SIZE / elementBytes; }
    static constexpr int32_t GetBitSize(int32_t bytes) { return 8 * bytes; }
    static constexpr int32_t GetDefaultBlockNum() { return DEFAULT_BLK_NUM; }

    template <bool isInt4 = false>
    static IntriInfo CalIntriInfo(uint32_t elementBytes, uint32_t count, uint32_t repeatStride = DEFAULT_BLK_NUM) {
        const uint32_t perBlock = isInt4 ? 2 * ONE_BLK_SIZE : GetC0Count(elementBytes);
        const uint32_t repeats = count / (perBlock * repeatStride);
        return {perBlock, repeats, repeats / MAX_REPEAT_TIMES, repeats % MAX_REPEAT_TIMES,
                count % (perBlock * repeatStride)};
    }

    template <typename T>
    static T* GetTemporaryBufferAddr(int32_t offset, int32_t) {
        using opsbuild::emu::Memory;
        return reinterpret_cast<T*>(opsbuild::emu::ThisCore().base[static_cast<int>(Memory::kUb)] + offset);
    }
    template <typename T>
    static void FreeTemporaryBuffer(T*) {}

    template <typename T, bool isSetMask = true>
    static void SetMask(uint64_t high, uint64_t low) {
        if (isSetMask) SetVectorMask<T>(high, low);
    }
    template <typename T, bool isSetMask = true>
    static void SetMask(int32_t count) {
        if (isSetMask) SetVectorMask<T>(count);
    }
    template <bool isSetMask = true>
    static void ResetMask() {
        if (isSetMask) AscendC::ResetMask();
    }
    template <typename T>
    static void SetMaskCount() {
        AscendC::SetMaskCount();
    }
    template <typename T>
    static void SetMaskNorm() {
        AscendC::SetMaskNorm();
    }
};

}  // namespace AscendC
