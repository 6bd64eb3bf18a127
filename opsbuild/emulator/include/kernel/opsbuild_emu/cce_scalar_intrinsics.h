// The compiler's own scalar instructions and special registers, and the APIs that only name them.
#pragma once

#include "basic_api/kernel_operator_cache_intf.h"
#include "basic_api/kernel_operator_common_intf.h"
#include "basic_api/kernel_operator_scalar_intf.h"
#include "basic_api/kernel_utils.h"
#include "opsbuild_emu/control.h"

// Kernels name these in branches that never run. Each compiles, and stops the kernel if it is called.
#define OPSBUILD_CCE_UNMODELLED(name)                \
    template <typename... Arguments>                 \
    [[noreturn]] int64_t name(const Arguments&...) { \
        ::opsbuild::emu::Unsupported(#name);         \
    }

namespace opsbuild::emu::cce {

struct SyncBase {
    uint64_t address;
};

template <typename T>
T* AtNoOffset(const char* name, T* address, int16_t offset) {
    if (offset != 0) Unsupported(name, "with an offset");
    return address;
}

}  // namespace opsbuild::emu::cce

namespace opsbuild::emu::builtins {

inline int64_t bcnt0(uint64_t value) { return AscendC::GetBitCount<0>(value); }
inline int64_t bcnt1(uint64_t value) { return AscendC::GetBitCount<1>(value); }
inline int64_t sff0(uint64_t value) { return AscendC::GetSFFValue<0>(value); }
inline int64_t sff1(uint64_t value) { return AscendC::GetSFFValue<1>(value); }
inline int64_t clz(uint64_t value) { return AscendC::CountLeadingZero(value); }
inline int64_t sflbits(int64_t value) { return AscendC::CountBitsCntSameAsSignBit(value); }
constexpr uint64_t sbitset0(uint64_t value, int64_t bit) { return value & ~(uint64_t{1} << (bit & 63)); }
constexpr uint64_t sbitset1(uint64_t value, int64_t bit) { return value | uint64_t{1} << (bit & 63); }

// Each argument gives 16 bits, the lowest first.
constexpr uint64_t get_imm(uint64_t first, uint64_t second = 0, uint64_t third = 0, uint64_t fourth = 0) {
    return first | second << 16 | third << 32 | fourth << 48;
}

#define OPSBUILD_CCE_SCALAR_CAST(name, To, mode)                      \
    template <typename T = float>                                     \
    To conv_f322##name(std::common_type_t<T> value) {                 \
        return AscendC::Cast<T, To, AscendC::RoundMode::mode>(value); \
    }
OPSBUILD_CCE_SCALAR_CAST(s32r, int32_t, CAST_RINT)
OPSBUILD_CCE_SCALAR_CAST(s32f, int32_t, CAST_FLOOR)
OPSBUILD_CCE_SCALAR_CAST(s32c, int32_t, CAST_CEIL)
OPSBUILD_CCE_SCALAR_CAST(s32a, int32_t, CAST_ROUND)
OPSBUILD_CCE_SCALAR_CAST(f16o, half, CAST_ODD)
#undef OPSBUILD_CCE_SCALAR_CAST

// Kernels bring a part of their tiling data to the stack with it.
inline void copy_data_align64(uint8_t* dst, const uint8_t* src, uint64_t bytes) { __builtin_memcpy(dst, src, bytes); }

template <typename T>
uint64_t ld_dev(const T* address, int16_t offset) {
    return ScalarBits(AscendC::ReadGmByPassDCache(cce::AtNoOffset("ld_dev", address, offset)));
}

template <typename T>
void st_dev(std::common_type_t<T> value, T* address, int16_t offset) {
    AscendC::WriteGmByPassDCache(cce::AtNoOffset("st_dev", address, offset), value);
}

inline int64_t get_ctrl() { return ReadControl(); }
inline void set_ctrl(uint64_t bits) {
    WriteControl("set_ctrl", bits);
    NoteMode(KeptMode::kMaskCounter, ThisCore().registers.counterMode);
}

// The flags between cores work without it here.
inline void set_ffts_base_addr(uint64_t address) { CoreLocal<cce::SyncBase>().address = address; }
inline int64_t get_ffts_base_addr() { return CoreLocal<cce::SyncBase>().address; }

inline int64_t get_sys_cnt() { return AscendC::GetSystemCycle(); }
__attribute__((noinline)) inline int64_t get_pc() { return reinterpret_cast<intptr_t>(__builtin_return_address(0)); }

// Preloads change speed and never values.
inline void preload(const void*, int64_t = 0) {}
inline void icache_preload(int64_t) {}
inline void dc_preload(const void*, int64_t) {}
inline int64_t get_icache_prl_st() { return AscendC::GetICachePreloadStatus(); }

OPSBUILD_CCE_UNMODELLED(get_arch_ver)
OPSBUILD_CCE_UNMODELLED(get_coreid)
OPSBUILD_CCE_UNMODELLED(get_overflow_status)
OPSBUILD_CCE_UNMODELLED(get_para_base)
OPSBUILD_CCE_UNMODELLED(get_st_atomic_cfg)
OPSBUILD_CCE_UNMODELLED(get_stack_phy_base)
OPSBUILD_CCE_UNMODELLED(get_status)
OPSBUILD_CCE_UNMODELLED(get_sys_va_base)
OPSBUILD_CCE_UNMODELLED(set_st_atomic_cfg)
OPSBUILD_CCE_UNMODELLED(st_atomic)
OPSBUILD_CCE_UNMODELLED(vld_va_reg)
OPSBUILD_CCE_UNMODELLED(vreduce)

}  // namespace opsbuild::emu::builtins

#define PRELOAD(length) ::opsbuild::emu::builtins::preload(nullptr, length)

namespace AscendC {

inline void SetSyncBaseAddr(uint64_t address) { set_ffts_base_addr(address); }
inline int64_t GetProgramCounter() { return get_pc(); }
inline void PreLoad(int64_t length) { ICachePreLoad(length); }

constexpr uint16_t GetffstMsg(uint16_t mode, uint16_t flag) {
    return 1 | (mode & 3) << SYNC_MODE_SHIFT_VALUE | (flag & 15) << SYNC_FLAG_SHIFT_VALUE;
}

enum class AtomicDtype { ATOMIC_NONE, ATOMIC_F32, ATOMIC_F16, ATOMIC_S16, ATOMIC_S32, ATOMIC_S8, ATOMIC_BF16 };
enum class AtomicOp { ATOMIC_SUM };

// No store is atomic at the start, and none can be made so.
template <AtomicDtype type, AtomicOp>
void SetStoreAtomicConfig() {
    if (type != AtomicDtype::ATOMIC_NONE) opsbuild::emu::Unsupported("SetStoreAtomicConfig");
}
inline void GetStoreAtomicConfig(uint16_t& type, uint16_t& operation) { type = operation = 0; }

template <bool>
void SetCastOverflowMode() {
    opsbuild::emu::Unsupported("SetCastOverflowMode");
}

template <uint32_t>
GM_ADDR GetHcclContext() {
    opsbuild::emu::Unsupported("GetHcclContext");
}

inline void GetArchVersion(uint32_t&) { opsbuild::emu::Unsupported("GetArchVersion"); }

}  // namespace AscendC

#undef OPSBUILD_CCE_UNMODELLED
