// Numbers that CANN names for its own use. Kernels that grew out of its code use them too.
#pragma once

#include "basic_api/kernel_type.h"

// Without what the device keeps for itself.
constexpr uint64_t ASC_UB_SIZE =
    AscendC::TOTAL_UB_SIZE - opsbuild::emu::kKernelArch.cubeMessageBytes + opsbuild::emu::kReleasedUbBytes;
constexpr uint64_t ASC_L1_SIZE = AscendC::TOTAL_L1_SIZE;
constexpr uint64_t ASC_BT_SIZE = opsbuild::emu::kKernelArch.biasBytes;
constexpr uint64_t ASC_L0A_SIZE = AscendC::TOTAL_L0A_SIZE;
constexpr uint64_t ASC_L0B_SIZE = AscendC::TOTAL_L0B_SIZE;
constexpr uint64_t ASC_L0C_SIZE = AscendC::TOTAL_L0C_SIZE;

namespace AscendC {

// Masks and repeats.
constexpr uint64_t CONST_MASK_VALUE = uint64_t{1} << 63;
constexpr uint16_t MAX_HALF_MASK_LEN = 64, MASK_ARRAY_SIZE = 4;
constexpr int32_t MIN_REPEAT_TIMES = 0, MIN_BLOCK_LEN = 1, DOUBLE_FACTOR = 2, POWER_MASK_NUM = 8;
constexpr bool DEFAULT_REPEAT_STRIDE_MODE = false, STRIDE_SIZE_MODE = false;
constexpr uint32_t BRCB_MAX_REPEAT_SIZE = BRCB_BROADCAST_NUMBER * MAX_REPEAT_TIMES;
constexpr uint32_t TWO_HUNDRED_FIFTY_TWO_REPEAT = 252;
constexpr uint32_t TWO_HUNDRED_FIFTY_TWO_REPEAT_BYTE_SIZE = TWO_HUNDRED_FIFTY_TWO_REPEAT * ONE_REPEAT_BYTE_SIZE;

// Reductions, and the patterns of GatherMask.
constexpr int32_t DEFAULT_REDUCE_DST_REP_STRIDE = 1, VREDUCE_PER_REP_OUTPUT = 2;
constexpr uint32_t PAIR_REDUCE_REPEAT_STRIDE_LEN = 128, PAIR_REDUCE_SUM_MERGES = 2;
constexpr uint32_t REDUCEV2_MODE_ONE = 1, REDUCEV2_MODE_TWO = 2, REDUCEV2_MODE_THREE = 3, REDUCEV2_MODE_SEVEN = 7;

// Widths and limits.
constexpr uint32_t INT4_TWO = 2, INT4_BIT_NUM = 4;
constexpr uint16_t VALUE_512 = 512, UINT12_MAX = 4095, UINT15_MAX = 32767, ONE_PARAM_SIZE = 8;
constexpr int32_t VA_REG_ARRAY_LEN = 8, QUE_MAX_EVENT = 8;
constexpr int32_t DEQ_SHIFT_LEFT_17_BIT = 1 << 17;
constexpr float DEQ_SHIFT_RIGHT_17_BIT = 1.0F / DEQ_SHIFT_LEFT_17_BIT;
constexpr uint32_t FP32_EXP_PART_MASK = 0x7f800000, FP32_MAN_PART_MASK = 0x007fffff;

// Bits of the control register.
constexpr int32_t CTRL_46_BIT = 46, CTRL_47_BIT = 47, CTRL_48_BIT = 48, CTRL_53_BIT = 53;
constexpr int32_t HF32_MODE_BIT = 46, HF32_TRANS_MODE_BIT = 47, LEAKY_RELU_MODE_BIT = 50, MM_LAYOUT_MODE_BIT = 51;
constexpr int32_t CAST_MODE_BIT = 59;

// The flags that SyncAll uses, and their place in the message of ffts_cross_core_sync.
constexpr uint16_t SYNC_AIC_FLAG = 11, SYNC_AIV_FLAG = 12, SYNC_AIC_AIV_FLAG = 13, SYNC_AIV_ONLY_ALL = 14;
constexpr uint16_t SYNC_MODE_SHIFT_VALUE = 4, SYNC_FLAG_SHIFT_VALUE = 8;

enum class ReduceMode : uint8_t { REDUCE_MAX, REDUCE_MIN, REDUCE_SUM };
enum class MemoryT : uint8_t { L1, L0A, L0B, L0C, UB, BIAS };

}  // namespace AscendC
