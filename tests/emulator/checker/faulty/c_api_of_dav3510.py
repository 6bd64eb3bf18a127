"""Mistakes with the C API on dav-3510. Each name begins with the function that its finding names."""

from functools import partial

from support.c_api import NEWER
from support.c_api import PRELUDE as PRELUDE
from support.faulty import FAULT, SILENT, WARNING, faulty

FLAGS = NEWER
plain = partial(faulty, has_pipe=False)
ARRAYS = "asc_init(); __ubuf__ float a[64], b[64]; const bool fixed = FIXED;"
REGISTERS = "__VEC_SCOPE__ { vector_float r, s; auto all = asc_create_mask_b32(PAT_ALL); asc_arange(r, 0);"

FAULTY = [
    plain("asc_loadalign-before-the-copy-ends", "pipe-race", SILENT, f"""{ARRAYS}
        asc_copy_gm2ub(a, P(xGm), 256);  // other
        if (FIXED) asc_sync();
        {REGISTERS} asc_loadalign(s, a); }}  // here"""),
    plain("asc_storealign-past-its-array", "tensor-bounds/last-vector", SILENT, f"""{ARRAYS} {REGISTERS}
        asc_storealign(a, r, fixed ? 0 : 8, all); }}  // here"""),
    plain("asc_load-without-a-barrier", "local-mem-bar", SILENT, f"""{ARRAYS}
        asc_copy_gm2ub_sync(a, P(xGm), 256);
        {REGISTERS} asc_store(a, r);  // other
        if (fixed) asc_mem_bar(VST_VLD);
        asc_load(s, a);  // here
        asc_store(b, s); }} asc_sync(); asc_copy_ub2gm(P(zGm), b, 256);"""),
    plain("asc_update_addr_reg_b32-in-a-falling-loop", "unsupported", FAULT, """
        if (FIXED) { for (uint16_t i = 0; i < 2; ++i) asc_update_addr_reg_b32(64); }
        else { for (uint16_t i = 2; i > 0; --i) asc_update_addr_reg_b32(64); }  // here"""),
    plain("asc_copy_gm2ub-of-64-KB", "copy-range/count", WARNING, f"""{ARRAYS}
        asc_copy_gm2ub(a, P(xGm), FIXED ? 32 : 65568);  // here"""),
    plain("asc_copy_gm2ub_align-with-blocks-for-bytes", "copy-range", FAULT, f"""{ARRAYS}
        asc_copy_gm2ub_align(a, P(xGm), 2, 32, 0, 0, false, 0, 32, FIXED ? 32 : 1);  // here"""),
    plain("asc_copy_gm2ub_align-with-a-gap-for-a-stride", "argument-undocumented", SILENT, f"""{ARRAYS}
        asc_copy_gm2ub_align(a, P(xGm), 2, 32, 0, 0, false, 0, 32, FIXED ? 32 : 0);  // here"""),
    plain("asc_copy_gm2ub-over-itself-and-then-used", "unwritten-data", SILENT, f"""{ARRAYS}
        asc_copy_gm2ub(a, P(xGm), 2, 32, 32, FIXED ? 32 : 0); asc_sync();
        asc_copy_ub2gm(P(zGm), a, 32);  // here"""),
    plain("asc_ndim_copy_gm2ub-without-its-padding", "state-unset", SILENT, f"""{ARRAYS}
        asc_set_ndim_loop0_stride(1, 1); asc_ndim_copy_dci();
        if (FIXED) asc_set_ndim_pad_value(0.0F);
        asc_ndim_copy_gm2ub(a, P(xGm), 7, 1, 1, 1, 1, 1, 0, true, 0);  // here"""),
    plain("asc_unlock-in-another-mode", "mutex-unpaired", SILENT, """
        asc_lock(PIPE_V, 0);
        asc_unlock(PIPE_V, 0, FIXED ? ASC_LOCK_BLOCK : ASC_LOCK_NON_BLOCK);  // here"""),
    plain("asc_copy_ub2gm-after-a-lock-that-does-not-block", "pipe-race", SILENT, f"""{ARRAYS}
        const auto mode = FIXED ? ASC_LOCK_BLOCK : ASC_LOCK_NON_BLOCK;
        asc_lock(PIPE_MTE2, 0); asc_copy_gm2ub(a, P(xGm), 32); asc_unlock(PIPE_MTE2, 0);  // other
        asc_lock(PIPE_MTE3, 0, mode);
        asc_copy_ub2gm(P(zGm), a, 32); asc_unlock(PIPE_MTE3, 0, mode);  // here"""),
    plain("asc_copy_gm2l1_nd2nz-of-no-matrix", "copy-range/count", WARNING, """
        if (FIXED) asc_set_gm2l1_nz_para(1 | 1 << 16 | 16UL << 32);
        asc_copy_gm2l1_nd2nz(At<float>(0), P(xGm), 32, 0, 8, 8, 0, false);  // here""", cores="__cube__"),
    plain("loop-mode-into-l1-left-on", "mode-left-on", SILENT, """
        asc_set_gm2l1_loop_size(2, 1);  // here
        if (FIXED) asc_set_gm2l1_loop_size(1, 1);""", cores="__cube__"),
    plain("asc_copy_gm2l1_align-in-a-loop-that-is-still-on", "copy-overlap", SILENT, """
        asc_set_gm2l1_loop1_stride(32, 32); asc_set_gm2l1_loop_size(FIXED ? 1 : 2, 1);
        asc_copy_gm2l1_align(At<float>(0), P(xGm), 1, 64, 0, 0, false, 0, 0, 0);  // here
        asc_set_gm2l1_loop_size(1, 1);""", cores="__cube__"),
    plain("asc_copy_l12l0a-from-ub", "position", FAULT, """
        __ubuf__ half inUb[256]; __cbuf__ half inL1[256]; __ca__ half a[256];
        asc_copy_l12l0a(a, FIXED ? inL1 : inUb, 0, 0, 1, 1, 1, 1);  // here""", cores="__cube__"),
]  # fmt: skip
