// Flags and barriers, between pipes and between cores.
#pragma once

#include "c_api/functions.h"
#include "opsbuild_emu/spec/rules/sync.h"

namespace opsbuild::emu::c {

inline void HoldOthers(pipe_t pipe, pipe_t otherTransfers, int id) {
    set_flag(pipe, otherTransfers, id);
    set_flag(pipe, PIPE_V, id);
    wait_flag(pipe, otherTransfers, id);
    wait_flag(pipe, PIPE_V, id);
    pipe_barrier(pipe);
}

// The page asks for it only for the flags between a block's cube core and its vector cores.
inline void RequireSyncBase(uint32_t mode) {
    if (mode != 2 || kKernelArch.vectorRegisterBytes != 0 || get_ffts_base_addr() != 0) return;
    Report(rules::kStateUnsetUsual, "Give asc_set_ffts_base_addr the address from aclrtGetHardwareSyncAddr first.",
           "%s needs the base address of the flags, which the kernel has not set", RunningCFunction());
}

}  // namespace opsbuild::emu::c

namespace opsbuild::emu::builtins {

#define OPSBUILD_C_ORDERING(declaration, ...) \
    inline void declaration {                 \
        OPSBUILD_C_CALL;                      \
        __VA_ARGS__;                          \
    }
OPSBUILD_C_ORDERING(asc_sync(), pipe_barrier(PIPE_ALL))
OPSBUILD_C_ORDERING(asc_sync_vec(), pipe_barrier(PIPE_ALL))
OPSBUILD_C_ORDERING(asc_sync_pipe(pipe_t pipe), pipe_barrier(pipe))
OPSBUILD_C_ORDERING(asc_sync_notify(pipe_t from, pipe_t to, int32_t id), set_flag(from, to, id))
OPSBUILD_C_ORDERING(asc_sync_wait(pipe_t from, pipe_t to, int32_t id), wait_flag(from, to, id))
OPSBUILD_C_ORDERING(asc_sync_mte2(int id), c::HoldOthers(PIPE_MTE2, PIPE_MTE3, id))
OPSBUILD_C_ORDERING(asc_sync_mte3(int id), c::HoldOthers(PIPE_MTE3, PIPE_MTE2, id))
OPSBUILD_C_ORDERING(asc_sync_data_barrier(mem_dsb_t memory), dsb(memory))

// `mode` is that of CrossCoreSetFlag.
#define OPSBUILD_C_CROSS_CORE(arrive, wait, mode)                                   \
    OPSBUILD_C_ORDERING(arrive(pipe_t pipe, uint32_t id), c::RequireSyncBase(mode); \
                        SetCrossCoreFlag(mode, PipeOf(pipe), id))                   \
    OPSBUILD_C_ORDERING(wait(pipe_t pipe, uint32_t id), c::RequireSyncBase(mode);   \
                        WaitCrossCoreFlag(id, mode, PipeOf(pipe)))
OPSBUILD_C_CROSS_CORE(asc_sync_inter_arrive, asc_sync_inter_wait, 0)
OPSBUILD_C_CROSS_CORE(asc_sync_subblock_arrive, asc_sync_subblock_wait, 1)
OPSBUILD_C_CROSS_CORE(asc_sync_block_arrive, asc_sync_block_wait, 2)
#if OPSBUILD_ARCH_HAS_VECTOR_REGISTERS
OPSBUILD_C_CROSS_CORE(asc_sync_intra_arrive, asc_sync_intra_wait, 4)

enum ascMutexExecuteMode { ASC_LOCK_BLOCK, ASC_LOCK_NON_BLOCK };
OPSBUILD_C_ORDERING(asc_lock(pipe_t pipe, uint32_t id, ascMutexExecuteMode mode = ASC_LOCK_BLOCK),
                    LockMutex(PipeOf(pipe), id, mode == ASC_LOCK_BLOCK))
OPSBUILD_C_ORDERING(asc_unlock(pipe_t pipe, uint32_t id, ascMutexExecuteMode mode = ASC_LOCK_BLOCK),
                    UnlockMutex(PipeOf(pipe), id, mode == ASC_LOCK_BLOCK))
#endif
#undef OPSBUILD_C_CROSS_CORE
#undef OPSBUILD_C_ORDERING

}  // namespace opsbuild::emu::builtins
