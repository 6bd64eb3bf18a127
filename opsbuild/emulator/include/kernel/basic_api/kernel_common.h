// What every kernel needs, whichever unit it computes on.
#pragma once

#include "basic_api/kernel_operator_atomic_intf.h"
#include "basic_api/kernel_operator_block_sync_intf.h"
#include "basic_api/kernel_operator_cache_intf.h"
#include "basic_api/kernel_operator_common_intf.h"
#include "basic_api/kernel_operator_data_copy_intf.h"
#include "basic_api/kernel_operator_data_copy_slice_intf.h"
#include "basic_api/kernel_operator_determine_compute_sync_intf.h"
#include "basic_api/kernel_operator_dump_tensor_intf.h"
#include "basic_api/kernel_operator_scalar_intf.h"
#include "basic_api/kernel_operator_set_atomic_intf.h"
#include "basic_api/kernel_operator_sys_var_intf.h"
#include "basic_api/kernel_prof_trace_intf.h"
#include "basic_api/kernel_tbuf_pool.h"
#include "basic_api/kernel_tensor.h"
#include "basic_api/kernel_tpipe.h"
#include "basic_api/kernel_utils.h"
#include "opsbuild_emu/cce_scalar_intrinsics.h"
#include "utils/std/algorithm.h"
#include "utils/std/cmath.h"
#include "utils/std/tuple.h"

#if OPSBUILD_ARCH_HAS_VECTOR_REGISTERS
#include "basic_api/kernel_mutex.h"
#include "basic_api/kernel_operator_data_copy_modes_intf.h"
#include "basic_api/kernel_operator_extended_sys_intf.h"
#endif
