// Scalar functions.
#pragma once

#include "c_api/functions.h"

namespace opsbuild::emu::builtins {

inline int64_t asc_clz(uint64_t value) { return clz(value); }
inline int64_t asc_ffs(uint64_t value) { return sff1(value); }
inline int64_t asc_ffz(uint64_t value) { return sff0(value); }
inline int64_t asc_popc(uint64_t value) { return bcnt1(value); }
inline int64_t asc_zero_bits_cnt(uint64_t value) { return bcnt0(value); }
inline int64_t asc_sflbits(int64_t value) { return sflbits(value); }
inline uint64_t asc_set_nthbit(uint64_t bits, int64_t index) { return sbitset1(bits, index); }
inline uint64_t asc_clear_nthbit(uint64_t bits, int64_t index) { return sbitset0(bits, index); }

// dav-2201 declares these four, and defines none.
#if OPSBUILD_ARCH_HAS_VECTOR_REGISTERS
inline int32_t asc_float2int32_rn(float value) { return conv_f322s32r(value); }
inline int32_t asc_float2int32_rna(float value) { return conv_f322s32a(value); }
inline int32_t asc_float2int32_rd(float value) { return conv_f322s32f(value); }
inline int32_t asc_float2int32_ru(float value) { return conv_f322s32c(value); }

template <typename T>
void asc_store_dev(T* address, c::Exactly<T> value) {
    OPSBUILD_C_TAKES(asc_store_dev, c::Is<T>(c::kInts));
    OPSBUILD_C_CALL;
    st_dev(value, address, 0);
}

// Each returns the value before. SIMT functions have their own of these names.
#define OPSBUILD_C_ATOMIC(name, types, after, ...)                               \
    template <typename T>                                                        \
    OPSBUILD_EMU_ANNOUNCED T name(T* address, __VA_ARGS__ c::Exactly<T> value) { \
        OPSBUILD_C_TAKES(name, c::Is<T>(types));                                 \
        OPSBUILD_C_CALL;                                                         \
        T& old = AscendC::detail::AtomicPlace(c::kAtomicAdd, address);           \
        return AscendC::detail::Exchange<T>(old, after);                         \
    }
OPSBUILD_C_ATOMIC(asc_atomic_add, c::kInts32 | c::kInts64 | c::kF32, old + value, )
OPSBUILD_C_ATOMIC(asc_atomic_sub, c::kInts32 | c::kInts64 | c::kF32, old - value, )
OPSBUILD_C_ATOMIC(asc_atomic_max, c::kInts32 | c::kInts64 | c::kF32, value > old ? value : old, )
OPSBUILD_C_ATOMIC(asc_atomic_min, c::kInts32 | c::kInts64 | c::kF32, value < old ? value : old, )
OPSBUILD_C_ATOMIC(asc_atomic_exch, c::kInts32 | c::kInts64 | c::kF32, value, )
OPSBUILD_C_ATOMIC(asc_atomic_cas, c::kInts32 | c::kInts64 | c::kF32, old == expected ? value : old,
                  c::Exactly<T> expected, )
OPSBUILD_C_ATOMIC(asc_atomic_and, c::kInts32 | c::kInts64, (old & value), )
OPSBUILD_C_ATOMIC(asc_atomic_or, c::kInts32 | c::kInts64, old | value, )
OPSBUILD_C_ATOMIC(asc_atomic_xor, c::kInts32 | c::kInts64, old ^ value, )
OPSBUILD_C_ATOMIC(asc_atomic_inc, c::kU32 | c::kU64, old >= value ? 0 : old + 1, )
OPSBUILD_C_ATOMIC(asc_atomic_dec, c::kU32 | c::kU64, old == 0 || old > value ? value : old - 1, )
#undef OPSBUILD_C_ATOMIC
#endif

}  // namespace opsbuild::emu::builtins
