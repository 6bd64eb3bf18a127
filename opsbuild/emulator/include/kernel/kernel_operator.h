// All of Ascend C that the emulator models.
#pragma once

#ifdef __NPU_COMPILER_INTERNAL_PURE_SIMT__
#error "A file that is built with --enable-simt has only the headers of simt_api/ and utils/."
#endif

#include "adv_api/kernel_api.h"
#include "basic_api/kernel_common.h"
#include "basic_api/kernel_cube_intf.h"
#include "basic_api/kernel_vec_intf.h"
#include "opsbuild_emu/cce_cube_intrinsics.h"
#include "opsbuild_emu/cce_intrinsics.h"
#include "opsbuild_emu/inner_vector_apis.h"
#include "utils/std/algorithm.h"
#include "utils/std/type_traits.h"

#if OPSBUILD_ARCH_HAS_VECTOR_REGISTERS
#include "simt_api/cpp/kernel_simt_intf.h"
#endif

// No earlier, since a test may have the host's enumerators of these names beside tikicpulib.h.
#if defined(OPSBUILD_EMU_CPU_DEBUG) && !defined(OPSBUILD_NO_TYPE_IDS)
#include "opsbuild_emu/type_ids.h"
#endif
