// What the driver (ub_arrays.py) makes of `__ubuf__ T a[N];` and `extern __ubuf__ T a[];`.
#pragma once

#include "opsbuild_emu/device.h"

namespace opsbuild::emu {

// `key` is an address that belongs to the declaration. Each core has one array for it, whoever asks.
OPSBUILD_EMU_API void* StaticUbArray(const void* key, const char* name, size_t bytes, size_t alignment = 1);
OPSBUILD_EMU_API void* DynamicUbArray();
// asc_get_phy_buf_addr, which does not mix with static arrays.
OPSBUILD_EMU_API void* UbAtOffset(uint64_t offset);
// Comes before a launch that says how much dynamic UB each block has.
OPSBUILD_EMU_API void NoteDynamicUb(uint64_t bytes);

}  // namespace opsbuild::emu
