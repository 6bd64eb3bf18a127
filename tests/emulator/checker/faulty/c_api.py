"""Mistakes with the C API on dav-2201. Each name begins with the function that its finding names."""

from functools import partial

from support.c_api import PRELUDE as PRELUDE
from support.faulty import FAULT, SILENT, faulty

plain = partial(faulty, has_pipe=False)
ARRAYS = "asc_init(); __ubuf__ float a[64], b[64];"

FAULTY = [
    plain("asc_abs-before-the-copy-ends", "pipe-race", SILENT, f"""{ARRAYS}
        asc_copy_gm2ub(a, P(xGm), 256);  // other
        if (FIXED) asc_sync_mte2(0);
        asc_abs(b, a, 64);  // here"""),
    plain("asc_rsqrt_sync-has-no-barrier", "pipe-race", SILENT, f"""{ARRAYS}
        asc_duplicate(a, 4, 64);
        FIXED ? asc_sqrt_sync(b, a, 64) : asc_rsqrt_sync(b, a, 64);  // other
        asc_copy_ub2gm(P(zGm), b, 256);  // here"""),
    plain("asc_copy_gm2ub-drops-a-tail", "copy-rounds-down", SILENT, f"""{ARRAYS}
        asc_copy_gm2ub(a, P(xGm), FIXED ? 64 : 40);  // here"""),
    plain("asc_duplicate-past-its-array", "tensor-bounds", SILENT, f"""{ARRAYS}
        asc_duplicate(a, 1, FIXED ? 64 : 72);  // here"""),
    plain("asc_exp-inside-a-block", "alignment", FAULT, f"""{ARRAYS}
        asc_duplicate(a, 1, 64);
        asc_exp(b, a + (FIXED ? 8 : 1), 8);  // here"""),
    plain("asc_duplicate-before-asc_init", "state-unset", SILENT, """
        if (FIXED) asc_init();
        asc_set_mask_norm();
        asc_duplicate(At<half>(0), 1, 1, 1, 8);  // here"""),
    plain("asc_copy_gm2l1-past-its-array", "tensor-bounds", SILENT, """
        __cbuf__ float a[64], b[64];
        asc_copy_gm2l1(a, P(xGm), FIXED ? 256 : 288);  // here""", cores="__cube__"),
    plain("asc_get_phy_buf_addr-inside-an-array", "argument/value", SILENT, """
        if (!FIXED) { __ubuf__ float a[64]; }
        asc_get_phy_buf_addr(128);  // here"""),
    plain("asc_sync_block_arrive-without-a-base", "state-unset/usual", SILENT, """
        if (FIXED || g_coreType == AIC) asc_set_ffts_base_addr(64);
        g_coreType == AIC ? asc_sync_block_wait(PIPE_S, 0) : asc_sync_block_arrive(PIPE_MTE3, 0);  // here""",
        cores="__mix__(1, 1)"),
    plain("asc_dcci_entire_atomic-on-this-chip", "cache-usage", SILENT, """
        FIXED ? asc_dcci_entire_out() : asc_dcci_entire_atomic();  // here"""),
    plain("asc_squeeze-is-not-modelled", "unsupported", FAULT, f"""{ARRAYS}
        if (!FIXED) asc_squeeze(a, b, b, 1, 1, 1, 1, 8, 8, 8);  // here"""),
]  # fmt: skip
