// The chip's resources as plain structures.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

// CANN's header has these, and tiling functions rely on them.
using std::map;
using std::string;
using std::vector;

namespace fe {

struct StrInfo {
    std::string short_soc_version;
};

struct SoCInfo {
    uint32_t ai_core_cnt = 0;
    uint32_t vector_core_cnt = 0;
    uint64_t memory_size = 0;
    uint64_t l2_size = 0;
};

struct AiCoreSpec {
    uint64_t l0_a_size = 0;
    uint64_t l0_b_size = 0;
    uint64_t l0_c_size = 0;
    uint64_t l1_size = 0;
    uint64_t ub_size = 0;
    uint64_t ubblock_size = 0;
    uint64_t cube_m_size = 16;
    uint64_t cube_n_size = 16;
    uint64_t cube_k_size = 16;
    uint64_t vec_calc_size = 128;
    uint8_t cube_vector_split = 1;
};

struct PlatformInfo {
    StrInfo str_info;
    SoCInfo soc_info;
    AiCoreSpec ai_core_spec;
};

struct OptionalInfo {
    std::string soc_version;
    uint32_t ai_core_num = 0;
};

}  // namespace fe
