// The scalar unit's caches.
#pragma once

#include "c_api/functions.h"

namespace opsbuild::emu::builtins {

inline void asc_dcci_single(const volatile void* address) {
    OPSBUILD_C_CALL;
    dcci(address, SINGLE_CACHE_LINE);
}

// UB is never cached here: bit 49 of the control register fails by name.
inline void asc_ub_dcci_single(const volatile void*) {}

#define OPSBUILD_C_FLUSH(name, target)            \
    inline void name() {                          \
        OPSBUILD_C_CALL;                          \
        dcci(nullptr, ENTIRE_DATA_CACHE, target); \
    }
OPSBUILD_C_FLUSH(asc_dcci_entire_all, CACHELINE_ALL)
OPSBUILD_C_FLUSH(asc_dcci_entire_out, CACHELINE_OUT)
OPSBUILD_C_FLUSH(asc_dcci_entire_atomic, CACHELINE_ATOMIC)
#if OPSBUILD_ARCH_HAS_VECTOR_REGISTERS
OPSBUILD_C_UNMODELLED(asc_dci)
#else
inline void asc_dcci_entire_ub() {}
#endif
#undef OPSBUILD_C_FLUSH

inline void asc_datacache_preload(uint64_t* address, int64_t offset) { dc_preload(address, offset); }
inline void asc_icache_preload(const void* address, int64_t length) { preload(address, length); }
inline int64_t asc_get_icache_preload_status() { return get_icache_prl_st(); }

}  // namespace opsbuild::emu::builtins
