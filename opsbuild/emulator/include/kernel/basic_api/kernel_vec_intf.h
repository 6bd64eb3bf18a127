// The vector unit's basic APIs.
#pragma once

#include "basic_api/kernel_common.h"
#include "basic_api/kernel_operator_limits_intf.h"
#include "basic_api/kernel_operator_proposal_intf.h"
#include "basic_api/kernel_operator_vec_cmpsel_intf.h"
#include "basic_api/kernel_operator_vec_compound_intf.h"
#include "basic_api/kernel_operator_vec_elementwise_intf.h"
#include "basic_api/kernel_operator_vec_gather_intf.h"
#include "basic_api/kernel_operator_vec_mode_intf.h"
#include "basic_api/kernel_operator_vec_reduce_intf.h"
#include "basic_api/kernel_operator_vec_transpose_intf.h"
#include "basic_api/kernel_vec_unmodelled.h"
#include "opsbuild_emu/cce_intrinsics.h"

#if OPSBUILD_ARCH_HAS_VECTOR_REGISTERS
#include "basic_api/kernel_operator_vec_scalar_forms_intf.h"
#include "basic_api/kernel_reg_intf.h"
#endif
