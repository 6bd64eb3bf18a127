// The C API's enumerations, and the unions that give names to a register's fields.
#pragma once

#include <stdint.h>

enum class asc_load_l2_cache_mode : uint8_t {
    NORMAL_FIRST_VICTIM,
    NORMAL_LAST_VICTIM,
    NORMAL_PERSISTENT,
    NOTALLOC_KEEP = 4,
    NOTALLOC_CLEAN,
    NOTALLOC_DROP
};
enum class asc_store_l2_cache_mode : uint8_t {
    NORMAL_FIRST_VICTIM,
    NORMAL_LAST_VICTIM,
    NORMAL_PERSISTENT,
    NOTALLOC_CLEAN = 4
};

#define OPSBUILD_C_REGISTER(name, initial, ...) \
    union name {                                \
        uint64_t config = initial;              \
        __extension__ struct {                  \
            __VA_ARGS__;                        \
        };                                      \
    };
// clang-format off
OPSBUILD_C_REGISTER(asc_fill_value_config, 0, uint64_t repeat : 15, : 1, blk_num : 15, : 1, dst_gap : 15)
OPSBUILD_C_REGISTER(asc_store_atomic_config, 0, uint64_t atomic_type : 3, atomic_op : 2)
OPSBUILD_C_REGISTER(asc_set_l0c_copy_params_config, 0, uint64_t nd_num : 16, src_nd_stride : 16, dst_nd_stride : 16)
OPSBUILD_C_REGISTER(asc_load3d_v2_config, 1 << 16, uint64_t rpt_stride : 16, rpt_time : 8, rpt_mode : 1)
OPSBUILD_C_REGISTER(asc_ndim_pad_count_config, 0, uint8_t loop1_lp_count, loop1_rp_count, loop2_lp_count,
    loop2_rp_count, loop3_lp_count, loop3_rp_count, loop4_lp_count, loop4_rp_count)
OPSBUILD_C_REGISTER(asc_l13d_fmatrix_config, 0, uint16_t l1_height, l1_width;
    uint8_t padding_left_size, padding_right_size, padding_top_size, padding_bottom_size)
// clang-format on
#undef OPSBUILD_C_REGISTER

constexpr asc_fill_value_config ASC_FILL_VALUE_DEFAULT_CFG{};
constexpr asc_store_atomic_config ASC_STORE_ATOMIC_DEFAULT_CFG{};
constexpr asc_set_l0c_copy_params_config ASC_DEFAULT_SET_L0C_COPY_PARAMS_CFG{};
constexpr asc_load3d_v2_config ASC_DEFAULT_LOAD3D_V2_CONFIG{};
constexpr asc_ndim_pad_count_config ASC_DEFAULT_NDIM_PAD_COUNT_CONFIG{};
constexpr asc_l13d_fmatrix_config ASC_DEFAULT_L13D_FMATRIX_CONFIG{};

constexpr uint16_t ASC_C_API_DATABLOCK_NUM = 8, ASC_C_API_ONE_DATABLOCK_SIZE = 32;
constexpr uint8_t ASC_C_API_MRGSORT_ELEMENT_LEN = 4, ASC_VDEQ_SIZE = 16;
