// The tensor API, AscendC::Te: tensors that carry their layout, and copies and products that follow it.
#pragma once

#include "c_api/asc_simd.h"

#if OPSBUILD_ARCH_HAS_MX
#include "tensor_api/atoms.h"
#endif
