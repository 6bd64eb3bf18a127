// The cube unit's basic APIs.
#pragma once

#include "basic_api/kernel_common.h"
#include "basic_api/kernel_cube_unmodelled.h"
#include "basic_api/kernel_operator_fixpipe_intf.h"
#include "basic_api/kernel_operator_mm_intf.h"

#if OPSBUILD_ARCH_HAS_MX
#include "basic_api/kernel_operator_mm_mx_intf.h"
#include "basic_api/kernel_operator_mm_packed_intf.h"
#endif
