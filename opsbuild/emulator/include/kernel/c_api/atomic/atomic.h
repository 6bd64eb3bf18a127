// The atomic mode of copies into global memory.
#pragma once

#include "c_api/functions.h"

namespace opsbuild::emu::builtins {

#define OPSBUILD_C_ATOMIC_MODE(mode, suffix, type)   \
    inline void asc_set_atomic_##mode##_##suffix() { \
        set_atomic_##mode();                         \
        set_atomic_##type();                         \
    }
#define OPSBUILD_C_ATOMIC_MODES(suffix, type) \
    OPSBUILD_C_ATOMIC_MODE(add, suffix, type) \
    OPSBUILD_C_ATOMIC_MODE(max, suffix, type) \
    OPSBUILD_C_ATOMIC_MODE(min, suffix, type)
OPSBUILD_C_ATOMIC_MODES(float, f32)
OPSBUILD_C_ATOMIC_MODES(float16, f16)
OPSBUILD_C_ATOMIC_MODES(bfloat, bf16)
OPSBUILD_C_ATOMIC_MODES(int, s32)
OPSBUILD_C_ATOMIC_MODES(int16, s16)
OPSBUILD_C_ATOMIC_MODES(int8, s8)
#undef OPSBUILD_C_ATOMIC_MODES
#undef OPSBUILD_C_ATOMIC_MODE

inline void asc_set_atomic_none() { set_atomic_none(); }

// No scalar store is atomic at the start, and none can be made so.
inline void asc_get_store_atomic_config(asc_store_atomic_config& config) { config.config = 0; }
#if OPSBUILD_ARCH_HAS_SCALAR_ATOMICS
OPSBUILD_C_UNMODELLED(asc_set_store_atomic_config_v2)
#else
OPSBUILD_C_UNMODELLED(asc_set_store_atomic_config_v1)
#endif

}  // namespace opsbuild::emu::builtins
