// SIMT's conversions of float, its integer functions, lanes, cached accesses and address spaces.
#pragma once

#include "opsbuild_emu/spec/archs.h"

#if OPSBUILD_ARCH_HAS_VECTOR_REGISTERS
#include "opsbuild_emu/simt/conversions.h"
#include "simt_api/device_sync_functions.h"
#include "simt_api/device_warp_functions.h"

OPSBUILD_INTEGER_CONVERSIONS(float, float)
inline float __int_as_float(int x) { return opsbuild::emu::BitsAs<float>(x); }
inline float __uint_as_float(unsigned int x) { return opsbuild::emu::BitsAs<float>(x); }
inline int __float_as_int(float x) { return opsbuild::emu::BitsAs<int>(x); }
inline unsigned int __float_as_uint(float x) { return opsbuild::emu::BitsAs<unsigned int>(x); }
inline float __saturatef(float x) { return x >= 1 ? 1 : x > 0 ? x : 0; }
inline float __fdividef(float x, float y) { return opsbuild::emu::simt::own::fdividef(x, y); }

inline long long __mul_i32toi64(int x, int y) { return static_cast<long long>(x) * y; }
inline unsigned long long __mul_i32toi64(unsigned int x, unsigned int y) { return static_cast<uint64_t>(x) * y; }
inline int __mulhi(int x, int y) { return __mul_i32toi64(x, y) >> 32; }
inline unsigned int __umulhi(unsigned int x, unsigned int y) { return __mul_i32toi64(x, y) >> 32; }
inline long long __mul64hi(long long x, long long y) { return static_cast<__int128_t>(x) * y >> 64; }
inline unsigned long long __umul64hi(unsigned long long x, unsigned long long y) {
    return static_cast<__uint128_t>(x) * y >> 64;
}
inline unsigned int __umul24(unsigned int x, unsigned int y) { return (x & 0xffffff) * (y & 0xffffff); }
inline int __mul24(int x, int y) {
    return __mul_i32toi64(((x & 0xffffff) ^ 0x800000) - 0x800000, ((y & 0xffffff) ^ 0x800000) - 0x800000);
}
inline unsigned int __usad(unsigned int x, unsigned int y, unsigned int z) { return (x < y ? y - x : x - y) + z; }
inline unsigned int __sad(int x, int y, unsigned int z) { return __usad(x ^ 0x80000000U, y ^ 0x80000000U, z); }
inline int __hadd(int x, int y) { return (int64_t{x} + y) >> 1; }
inline int __rhadd(int x, int y) { return (int64_t{x} + y + 1) >> 1; }
inline unsigned int __uhadd(unsigned int x, unsigned int y) { return (uint64_t{x} + y) >> 1; }
inline unsigned int __urhadd(unsigned int x, unsigned int y) { return (uint64_t{x} + y + 1) >> 1; }

#define OPSBUILD_BIT_FUNCTIONS(T)                                                                                  \
    inline int __clz(T x) { return x < 0 ? 0 : x == 0 ? 8 * sizeof(T) : __builtin_clzll(x) - 64 + 8 * sizeof(T); } \
    inline int __ffs(T x) { return __builtin_ffsll(x); }                                                           \
    inline int __popc(unsigned T x) { return __builtin_popcountll(x); }                                            \
    inline unsigned T __brev(unsigned T x) {                                                                       \
        unsigned T reversed = 0;                                                                                   \
        for (size_t bit = 0; bit < 8 * sizeof(T); ++bit) reversed = reversed << 1 | (x >> bit & 1);                \
        return reversed;                                                                                           \
    }
OPSBUILD_BIT_FUNCTIONS(int)
OPSBUILD_BIT_FUNCTIONS(long)
OPSBUILD_BIT_FUNCTIONS(long long)
#undef OPSBUILD_BIT_FUNCTIONS

inline unsigned int __byte_perm(unsigned int x, unsigned int y, unsigned int selectors) {
    const uint64_t bytes = uint64_t{y} << 32 | x;
    unsigned int result = 0;
    for (int place = 0; place < 4; ++place) result |= (bytes >> 8 * (selectors >> 4 * place & 7) & 0xff) << 8 * place;
    return result;
}

inline int32_t laneid() { return opsbuild::emu::simt::Lane(); }
inline int32_t lanemask_eq() { return 1U << laneid(); }
inline int32_t lanemask_lt() { return (1U << laneid()) - 1; }
inline int32_t lanemask_le() { return lanemask_lt() | lanemask_eq(); }
inline int32_t lanemask_ge() { return ~lanemask_lt(); }
inline int32_t lanemask_gt() { return ~lanemask_le(); }

// It only takes time.
inline void asc_nop() {}

// These choose a cache, which changes no value here.
#define OPSBUILD_CACHED_ACCESSES(load, store)                    \
    template <typename T>                                        \
    T load(const T* address) {                                   \
        opsbuild::emu::simt::RequireGlobal(#load, address);      \
        return *address;                                         \
    }                                                            \
    template <typename T>                                        \
    void store(T* address, opsbuild::emu::simt::Same<T> value) { \
        opsbuild::emu::simt::RequireGlobal(#store, address);     \
        *address = value;                                        \
    }
OPSBUILD_CACHED_ACCESSES(asc_ldca, asc_stwt)
OPSBUILD_CACHED_ACCESSES(asc_ldcg, asc_stcg)
#undef OPSBUILD_CACHED_ACCESSES

#ifdef __NPU_COMPILER_INTERNAL_PURE_SIMT__
#define OPSBUILD_ADDRESS_SPACE(test, word, window)                                                               \
    inline unsigned int test(const void* pointer) { return IsIn(opsbuild::emu::simt::Window::window, pointer); } \
    inline size_t __cvta_generic_to_##word(const void* pointer) {                                                \
        return reinterpret_cast<uintptr_t>(pointer) - BaseOf(opsbuild::emu::simt::Window::window);               \
    }                                                                                                            \
    inline void* __cvta_##word##_to_generic(size_t address) {                                                    \
        return reinterpret_cast<void*>(address + BaseOf(opsbuild::emu::simt::Window::window));                   \
    }
OPSBUILD_ADDRESS_SPACE(__isGlobal, global, kGlobal)
OPSBUILD_ADDRESS_SPACE(__isUbuf, ubuf, kUb)
OPSBUILD_ADDRESS_SPACE(__isLocal, local, kStack)
#undef OPSBUILD_ADDRESS_SPACE
#endif
#endif
