// The vector unit's saturation mode, and the toolkit's own helpers that kernels call.
#pragma once

#include "basic_api/kernel_operator_sys_var_intf.h"
#include "opsbuild_emu/control.h"
#include "opsbuild_emu/vector_mixing.h"

namespace AscendC {

enum class SaturationMode : uint8_t { FLOAT, FLOAT8, INT, CAST };

namespace detail {

constexpr bool kHasWholeControl = opsbuild::emu::kKernelArch.vectorRegisterBytes != 0;

constexpr uint64_t ControlBits(int first, int last) { return ~0ULL >> (63 - last + first) << first; }

constexpr bool IsWritable(int first, int last) {
    if (!kHasWholeControl) return first == 48 && last == 48;
    return (6 <= first && first <= last && last <= 10) ||
           (first == last && (first == 45 || first == 48 || first == 50 || first == 53 || first == 59 || first == 60));
}

// As on a device, a value that is too wide sets the bits above.
inline void WriteControlBits(const char* api, int first, int last, uint64_t value) {
    opsbuild::emu::WriteControl(api, (opsbuild::emu::ReadControl() & ~ControlBits(first, last)) | value << first);
}

// Each is clear in saturation mode, but for INT's.
constexpr int kSaturationBits[] = {48, 50, 53, 59};

}  // namespace detail

template <SaturationMode mode>
void SetSaturationFlag(bool enabled) {
    constexpr int bit = detail::kSaturationBits[static_cast<int>(mode)];
    detail::WriteControlBits("SetSaturationFlag", bit, bit, enabled == (mode == SaturationMode::INT));
}

template <SaturationMode mode>
bool GetSaturationFlag() {
    if (!detail::kHasWholeControl && (mode == SaturationMode::FLOAT8 || mode == SaturationMode::INT)) {
        opsbuild::emu::Unsupported("GetSaturationFlag", "for this mode");
    }
    constexpr int bit = detail::kSaturationBits[static_cast<int>(mode)];
    return (opsbuild::emu::ReadControl() >> bit & 1) == (mode == SaturationMode::INT);
}

template <int8_t firstBit, int8_t lastBit>
void SetCtrlSpr(int64_t value) {
    static_assert(detail::IsWritable(firstBit, lastBit),
                  "SetCtrlSpr takes only bit 48, and on dav-3510 bits 6 to 10 or one of 45, 50, 53, 59 and 60");
    detail::WriteControlBits("SetCtrlSpr", firstBit, lastBit, value);
}

template <int8_t firstBit, int8_t lastBit>
int64_t GetCtrlSpr() {
    static_assert(0 <= firstBit && firstBit <= lastBit && lastBit < 64, "GetCtrlSpr takes bits 0 to 63, lowest first");
    static_assert(detail::kHasWholeControl || detail::IsWritable(firstBit, lastBit),
                  "GetCtrlSpr takes only bit 48 on this architecture");
    return (opsbuild::emu::ReadControl() & detail::ControlBits(firstBit, lastBit)) >> firstBit;
}

#if OPSBUILD_ARCH_HAS_VECTOR_REGISTERS
template <int8_t firstBit, int8_t lastBit>
void ResetCtrlSpr() {
    static_assert(detail::IsWritable(firstBit, lastBit),
                  "ResetCtrlSpr takes bits 6 to 10, or one of 45, 48, 50, 53, 59 and 60");
    const uint64_t initial = opsbuild::emu::kInitialControl & detail::ControlBits(firstBit, lastBit);
    detail::WriteControlBits("ResetCtrlSpr", firstBit, lastBit, initial >> firstBit);
}

enum class OverrideStrategy : uint8_t { USE_API, USE_GLOBAL };

template <OverrideStrategy strategy>
void SetSaturationStrategy() {
    SetCtrlSpr<60, 60>(strategy == OverrideStrategy::USE_GLOBAL);
}

inline OverrideStrategy GetSaturationStrategy() { return static_cast<OverrideStrategy>(GetCtrlSpr<60, 60>()); }
#endif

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
