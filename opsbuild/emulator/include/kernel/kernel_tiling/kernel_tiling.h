// The tiling structs of the high-level APIs, as kernels see them.
#pragma once

#include <stdint.h>

// A test's own tiling header counts on this for memcpy.
#ifdef OPSBUILD_EMU_CPU_DEBUG
#include <cstring>
#endif

#include "opsbuild_emu/cube_tiling.h"
#include "opsbuild_emu/vector_tilings.h"
