// System variables and special registers.
#pragma once

// CANN declares some of the cube's registers here.
#include "c_api/cube_datamove/cube_datamove.h"
#include "c_api/functions.h"

namespace opsbuild::emu::builtins {

inline int64_t asc_get_block_idx() { return get_block_idx(); }
inline int64_t asc_get_block_num() { return get_block_num(); }
inline int64_t asc_get_sub_block_id() { return get_subblockid(); }
inline int64_t asc_get_sub_block_num() { return get_subblockdim(); }
inline int64_t asc_get_system_cycle() { return get_sys_cnt(); }
__attribute__((always_inline)) inline int64_t asc_get_program_counter() { return get_pc(); }

inline int64_t asc_get_ctrl() { return get_ctrl(); }
inline void asc_set_ctrl(uint64_t bits) {
    OPSBUILD_C_CALL;
    set_ctrl(bits);
}

// The low 32 bits are the offset, in whichever memory. A vector core can also reach UB through the result.
inline uint64_t asc_get_phy_buf_addr(uint64_t offset) {
    return ThisCore().cube ? offset : reinterpret_cast<uintptr_t>(UbAtOffset(offset));
}

OPSBUILD_C_UNMODELLED(asc_get_arch_ver)
OPSBUILD_C_UNMODELLED(asc_get_core_id)
OPSBUILD_C_UNMODELLED(asc_get_phy_stack_base)
OPSBUILD_C_UNMODELLED(asc_get_smmu_tag_version)
OPSBUILD_C_UNMODELLED(asc_get_status)
OPSBUILD_C_UNMODELLED(asc_get_sys_virtual_base)

#if OPSBUILD_ARCH_HAS_VECTOR_REGISTERS
constexpr int64_t asc_get_vf_len() { return kKernelArch.vectorRegisterBytes; }
inline int64_t asc_get_squeeze_status() {
    OPSBUILD_C_CALL;
    return reg::StoredBytes(c::kRegGetSpr);
}
inline int64_t asc_get_ar_spr() { return asc_get_squeeze_status(); }
#else
inline void asc_set_ffts_base_addr(uint64_t address) { set_ffts_base_addr(address); }
inline int64_t asc_get_ffts_base_addr() { return get_ffts_base_addr(); }
OPSBUILD_C_UNMODELLED(asc_get_overflow_status)
#endif

}  // namespace opsbuild::emu::builtins
