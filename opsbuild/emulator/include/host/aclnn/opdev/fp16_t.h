// The narrow floating-point types of hand-written aclnn functions.
#pragma once

#include <math.h>

#include <algorithm>

#include "opsbuild_emu/host_floats.h"

namespace op {

// Operators use these as the numbers of axes.
constexpr uint16_t DIM_0 = 0, DIM_1 = 1, DIM_2 = 2, DIM_3 = 3, DIM_4 = 4, DIM_5 = 5, DIM_6 = 6, DIM_7 = 7, DIM_8 = 8,
                   DIM_9 = 9, DIM_10 = 10, DIM_11 = 11, DIM_12 = 12, DIM_13 = 13, DIM_14 = 14, DIM_15 = 15, DIM_16 = 16;

using fp16_t = opsbuild::emu::HostHalf;
using bfloat16 = opsbuild::emu::HostBfloat16;
using Float8E5M2 = opsbuild::emu::HostFloat<ge::DT_FLOAT8_E5M2, uint8_t>;
using Float8E4M3FN = opsbuild::emu::HostFloat<ge::DT_FLOAT8_E4M3FN, uint8_t>;
using Float8E8M0 = opsbuild::emu::HostFloat<ge::DT_FLOAT8_E8M0, uint8_t>;
using Float6E3M2 = opsbuild::emu::HostFloat<ge::DT_FLOAT6_E3M2, uint8_t>;
using Float6E2M3 = opsbuild::emu::HostFloat<ge::DT_FLOAT6_E2M3, uint8_t>;
using Float4E2M1 = opsbuild::emu::HostFloat<ge::DT_FLOAT4_E2M1, uint8_t>;
using Float4E1M2 = opsbuild::emu::HostFloat<ge::DT_FLOAT4_E1M2, uint8_t>;
using HiFloat4 = opsbuild::emu::HostFloat<ge::DT_HIFLOAT4, uint8_t>;
using HiFloat8 = opsbuild::emu::HostFloat<ge::DT_HIFLOAT8, uint8_t>;

}  // namespace op
