// asc_init.
#pragma once

#include "c_api/functions.h"

namespace opsbuild::emu::builtins {

// As in CANN, it leaves a cube core as it is.
inline void asc_init() {
    if (ThisCore().cube) return;
    set_atomic_none();
    set_mask_norm();
    set_vector_mask(UINT64_MAX, UINT64_MAX);
}

}  // namespace opsbuild::emu::builtins
