// The host side of the high-level APIs: their tiling functions and the sizes of their temporary buffers.
#pragma once

// Programs count on these, which CANN's header brings with it.
#include <algorithm>
#include <cmath>
#include <iostream>
#include <map>
#include <string>

#include "graph/types.h"
#include "register/tilingdata_base.h"
#include "securec.h"
#include "tiling/matmul/bmm_tiling.h"
#include "tiling/platform/platform_ascendc.h"
#include "tiling/vector/math_sizes.h"
#include "tiling/vector/norm_tiling.h"
#include "tiling/vector/quantization_sizes.h"
#include "tiling/vector/reduce_sizes.h"
#include "tiling/vector/register_sizes.h"
#include "tiling/vector/reshape_tiling.h"
#include "tiling/vector/softmax_tiling.h"
#include "tiling/vector/sort_tiling.h"
#include "tiling/vector/transpose_tiling.h"
