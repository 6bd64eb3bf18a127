// CANN's own names for some intrinsics. Only one of its inner headers has them, so kernels may use them otherwise.
#pragma once

#include "kernel_operator.h"

#define OPSBUILD_NAMED(Name, intrinsic)        \
    template <typename... Arguments>           \
    auto Name(const Arguments&... arguments) { \
        return intrinsic(arguments...);        \
    }
#define OPSBUILD_NAMED_REGISTER(Name, intrinsic) \
    inline int64_t Name() { return intrinsic(); }

namespace AscendC {

OPSBUILD_NAMED_REGISTER(GetCoreid, get_coreid)
OPSBUILD_NAMED_REGISTER(GetCtrl, get_ctrl)
OPSBUILD_NAMED_REGISTER(GetFftsBaseAddr, get_ffts_base_addr)
OPSBUILD_NAMED_REGISTER(GetMaxMinCnt, get_max_min_cnt)
OPSBUILD_NAMED_REGISTER(GetParaBase, get_para_base)
OPSBUILD_NAMED_REGISTER(GetRsvdCnt, get_rsvd_cnt)
OPSBUILD_NAMED_REGISTER(GetStatus, get_status)
OPSBUILD_NAMED_REGISTER(GetSubBlockDim, get_subblockdim)
OPSBUILD_NAMED_REGISTER(GetSubBlockId, get_subblockid)

OPSBUILD_NAMED(Clz, clz)
OPSBUILD_NAMED(DcPreload, dc_preload)
OPSBUILD_NAMED(FftsCrossCoreSync, ffts_cross_core_sync)
OPSBUILD_NAMED(GetCmpmask, get_cmpmask)
OPSBUILD_NAMED(GetImm, get_imm)
OPSBUILD_NAMED(SbitSet0, sbitset0)
OPSBUILD_NAMED(Set_ctrl, set_ctrl)
OPSBUILD_NAMED(SetDeqscale, set_deqscale)
OPSBUILD_NAMED(SetFftsBaseAddr, set_ffts_base_addr)
OPSBUILD_NAMED(SetMovPadVal, set_mov_pad_val)
OPSBUILD_NAMED(Sff0, sff0)
OPSBUILD_NAMED(StDev, st_dev)
OPSBUILD_NAMED(WaitFlagDev, wait_flag_dev)

inline void SetFlag(pipe_t from, pipe_t to, int32_t id) { set_flag(from, to, id); }
inline void WaitFlag(pipe_t from, pipe_t to, int32_t id) { wait_flag(from, to, id); }

}  // namespace AscendC

#undef OPSBUILD_NAMED_REGISTER
#undef OPSBUILD_NAMED
