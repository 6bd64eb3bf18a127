"""The C API's copies, scalar functions and cube on dav-3510, against NumPy and under the checker."""

import numpy as np
from support.c_api import NEWER, PRELUDE, ROUNDINGS, in_other_forms
from support.kernels import Case, Table, bfloat16
from support.matrices import (
    VALUES,
    as_scale,
    draw,
    draw_scales,
    draw_small,
    nz,
    product,
    quantiser,
    scale_blocks,
)

X = np.arange(1, 257, dtype=np.float32)
M, N, K = 32, 64, 128
A, B = draw((M, K)), draw((K, N))
C = product(A, B)
HELPERS = f"""
#define L0 __ca__ uint8_t a0[8192]; __cb__ uint8_t b0[16384]; __cc__ float c0[{M * N}];
#define ARRAYS __cbuf__ uint8_t a1[8192], b1[16384], more[1024]; L0
#define AS(T, name, dst, src, ...) name((T*)(dst), (T*)(src), __VA_ARGS__)
#define PLAIN(toNd, toDn) 0, false, toNd, NoConv, 0, false, 0, false, false, false, toDn
#define IN_L1(to, from) asc_copy_gm2l1_sync(to, P(from), 1, from.GetSize() * sizeof(*P(from)) / 32, 0, 0, 0);
"""


def loaded(name, code, z):
    return Case(name, code, {"x": X}, {"z": np.float32(z)})


def copy_cases():
    code = "asc_copy_gm2ub(P(z), P(xGm), 2, 32, 40, 64); asc_copy_gm2ub_sync(P(z) + 24, P(xGm), 32);"
    yield loaded("gm2ub", code, [*X[:8], *[0] * 8, *X[10:18], *X[:8]])
    load = "asc_copy_gm2ub_align(P(z) + {}, P(xGm), {}, asc_load_l2_cache_mode::NOTALLOC_KEEP, {});".format
    code = "asc_set_copy_pad_val(9.0F);" + load(0, "2, 20, 1, 2, true", "24, 32")
    code += (
        load(16, "1, 20, 1, 0, false", "0, 0")
        + "asc_set_gm2ub_pad(0);"
        + load(24, "2, 12, 0, 0, true", "16, 12")
    )
    code += "asc_copy_gm2ub_align_sync(P(z) + 32, P(xGm) + 1, 12);"
    z = [9, *X[:5], 9, 9, 9, *X[6:11], 9, 9, 1, *X[:5], 1, 1, 1, 2, 3, 5, 6, 7, 0, 0, 2, 3, 4, *[2] * 5]
    yield loaded("gm2ub_align", code, z)
    loops = """asc_set_{0}_loop_size(2, 2); asc_set_{0}_loop1_stride(64, 32);
        asc_set_{0}_loop2_stride(32, 64);
        asc_copy_{0}_align({1}, 32); asc_set_{0}_loop_size(1, 1);""".format
    turned = X[:32].reshape(2, 2, 8).transpose(1, 0, 2).ravel()
    yield loaded("gm2ub-loops", loops("gm2ub", "P(z), P(xGm)"), turned)
    code = f"""asc_init(); float* x = P(StageIn(xGm)); {loops("ub2gm", "P(zGm), x")}
        asc_copy_ub2gm(P(zGm) + 32, x, 2, 12, 16, 32); asc_copy_ub2gm_sync(P(zGm) + 40, x, 32);
        asc_copy_ub2gm_align_sync(P(zGm) + 35, x, 4);
        asc_copy_ub2gm_align(P(zGm) + 48, x, 2, 12, asc_store_l2_cache_mode::NOTALLOC_CLEAN, 16, 12);
        asc_copy_ub2gm_align(P(zGm) + 56, x, 2, 12, 0, 12, 0);"""
    z = [*turned, 1, 2, 3, 1, 9, 10, 11, 0, *X[:8], 1, 2, 3, 0, 4, 5, 6, 0, 1, 2, 3, 1, 2, 3]
    yield Case("ub2gm", code, {"x": X}, {"z": np.float32(z)}, staged=False)
    axes = """asc_set_ndim_loop0_stride(1, 6); asc_set_ndim_loop1_stride(8, 1);
        asc_set_ndim_loop2_stride(64, 30);
        asc_set_ndim_loop3_stride(128, 60); asc_set_ndim_loop4_stride(256, 120); asc_ndim_copy_dci();
        asc_ndim_pad_count_config counts; counts.loop1_lp_count = counts.loop1_rp_count = 1;
        asc_set_ndim_pad_count(counts); asc_set_ndim_pad_value(-1.0F);"""
    source, pads = X[:240].reshape(8, 5, 6).transpose(0, 2, 1), [(0, 0), (1, 1), (1, 2)]
    for constant, z in {
        "true": np.pad(source, pads, constant_values=-1),
        "false": np.pad(source, pads, "edge"),
    }.items():
        call = f"asc_ndim_copy_gm2ub(P(z), P(xGm), 5, 6, 2, 2, 2, 1, 2, {constant}, 0);"
        yield loaded(f"axes-{constant}", axes + call, z)
    code = """__ubuf__ float x[8]; asc_init();
        asc_lock(PIPE_MTE2, 31, ASC_LOCK_NON_BLOCK); asc_copy_gm2ub(x, P(xGm), 32);
        asc_unlock(PIPE_MTE2, 31, ASC_LOCK_NON_BLOCK);
        asc_lock(PIPE_MTE3, 31); asc_copy_ub2gm(P(zGm), x, 32); asc_unlock(PIPE_MTE3, 31);"""
    yield Case("mutex", code, {"x": X}, {"z": X[:8]}, staged=False, has_pipe=False)
    x = np.arange(256, dtype=np.uint16).reshape(16, 16)
    yield Case("transpose", "asc_transpose_sync(P(z), P(x));", {"x": x}, {"z": x.T.copy()})


def scalar_cases():
    atomics = {"add(at, 5)": 17, "sub(at, 5)": 7, "max(at, 20)": 20, "min(at, 5)": 5, "exch(at, 5)": 5}
    atomics |= {"cas(at, 12, 5)": 5, "cas(at, 11, 5)": 12, "and(at, 5)": 4, "or(at, 5)": 13, "xor(at, 5)": 9}
    atomics |= {"inc(at, 12)": 0, "inc(at, 13)": 13, "dec(at, 5)": 5, "dec(at, 12)": 11}
    code = "auto* at = P(zGm);" + "".join(
        f"asc_store_dev(at + 1, asc_atomic_{call}); at += 2;" for call in atomics
    )
    z = np.uint32([[after, 12] for after in atomics.values()])
    yield Case("atomics", code, {"z": np.uint32([[12, 0]] * len(z))}, {"z": z}, staged=False)
    calls = {
        f"asc_float2int32_{mode}({x}F)": ROUNDINGS[mode](x)
        for mode in ("rn", "rna", "rd", "ru")
        for x in (2.5, -1.25)
    }
    calls["asc_get_vf_len()"] = 256
    code = "".join(f"P(z)[{index}] = {call};" for index, call in enumerate(calls))
    yield Case("scalars", code, {}, {"z": np.int32(list(calls.values()))})


def cube(name, code, c, cores="__cube__", **given):
    return Case(name, f"asc_init(); ARRAYS {code}", given, {"c": c}, 1e-3, 1e-3, cores=cores, staged=False)


TO_L1 = f"""asc_set_gm2l1_nz_para(1 | 1 << 16 | {M}UL << 32);
    AS(half, asc_copy_gm2l1_nd2nz, a1, P(aGm), {2 * K}, 0, {M}, {K}, 0, false);
    asc_set_gm2l1_nz_para(1 | 1 << 16 | {N}UL << 32);
    AS(half, asc_copy_gm2l1_dn2nz_sync, b1, P(bGm), {2 * N}, 0, {N}, {K}, 0, false);"""
MAD = f"asc_mmad_sync(c0, (half*)a0, (half*)b0, {M}, {K}, {N}, 0, true, false, true);"
SUMS = f"""{TO_L1} AS(half, asc_copy_l12l0a, a0, a1, 0, 0, 2, 8, 2, 2);
    AS(half, asc_copy_l12l0b_sync, b0, b1, 0, 0, 4, 8, 4, 4); {MAD}"""


def drained(mode="NoQuant"):
    return f"""asc_set_l0c2gm_nz2nd(1, 0, 0);
        asc_copy_l0c2gm(P(cGm), c0, {N}, {M}, {N}, {M}, 0, 0, 0, {mode}, PLAIN(true, false));"""


def cube_cases():
    unread = """half slope = 2; asc_set_l0c2gm_lrelu_alpha(slope); asc_set_l0c2gm_relu_alpha(1 << 30);
        asc_set_l0c2gm_quant_post(1 << 30); asc_set_gm2l1_pad(7);"""
    yield cube("product", unread + SUMS + drained(), C, a=A, b=B)
    code = f"""{SUMS} asc_set_l0c2gm_nz2nd(1, 0, 0); asc_set_l0c2gm_channel_para(1UL << 48);
        asc_copy_l0c2gm_sync(P(cGm), c0, {N}, {M}, {M}, {M}, 0, 0, 0, NoQuant, PLAIN(false, true));"""
    yield cube("by-columns", code, C.T.copy(), a=A, b=B)
    code = f"""IN_L1(a1, aGm) IN_L1(b1, bGm) AS(half, asc_copy_l12l0a_transpose, a0, a1, 0, 0, 8, 2, 8, 2);
        AS(half, asc_copy_l12l0b_transpose_sync, b0, b1, 0, 0, 8, 4, 8, 4); {MAD} {drained()}"""
    yield cube("transposed", code, C, a=nz(A.T), b=nz(B))
    code = f"""IN_L1(a1, aGm) IN_L1(b1, bGm) asc_l13d_fmatrix_config map{{{M} | 1 << 16}};
        asc_load3d_v2_config repeats{{1 << 16 | 2UL << 32}}; asc_set_l13d_fmatrix(map);
        asc_set_l13d_rpt(repeats);
        AS(half, asc_copy_l12l0a, a0, a1, {K}, {M}, 0, 0, 1, 1, 1, 1, 1, 1, false, false, false, false, {K});
        for (int i = 0; i < 8; ++i) AS(half, asc_copy_l12l0b_trans_sync, b0 + 2048 * i, b1, i, 4, 8, 0, 0, 0);
        {MAD} {drained()}"""
    yield cube("windows", code, C, a=nz(A), b=nz(B))
    code = f"""IN_L1(a1, aGm) IN_L1(b1, bGm) asc_l13d_fmatrix_config map{{{M - 1} | 1 << 16 | 1UL << 40}};
        asc_set_l13d_fmatrix_b(map); asc_set_l3d_rpt_b(1 << 16 | 2UL << 32);
        asc_set_l12l0_padding_val(0x3c00);
        AS(half, asc_copy_l12l0a, a0, a1, {K}, {M}, 0, 0, 1, 1, 1, 1, 1, 1, false, false, false, true, {K});
        AS(half, asc_copy_l12l0b_sync, b0, b1, 0, 0, 4, 8, 4, 4); {MAD} {drained()}"""
    ones = np.r_[A[:-1], np.ones((1, K), np.float16)]
    yield cube("right-registers", code, product(ones, B), a=nz(A)[:, :-1].copy(), b=nz(B.T))
    bias, scales = draw(N, bfloat16), np.linspace(0.5, 2, N)
    code = SUMS.replace(
        MAD, "IN_L1(more, biasGm) asc_copy_l12bt(0, (bfloat16_t*)more, 1, 1, 4, 0, 0); asc_sync();"
    )
    code += MAD.replace("false, true)", "true, false)")
    code += """__fbuf__ uint64_t unused[16], table[64];
        IN_L1(more, qGm) asc_copy_l12fb(table, more, 1, 8, 0, 0);
        asc_set_l0c2gm_config(0, uint64_t(table) / 128, false); asc_sync();"""
    c = ((C + bias.astype(np.float32)) * as_scale(scales)).astype(np.float16)
    yield cube("bias-and-table", code + drained("VQF322F16_PRE"), c, a=A, b=B, bias=bias, q=quantiser(scales))
    (a, x), (b, y) = draw_small((M, K), "fp8_e4m3fn_t"), draw_small((K, N), "fp8_e4m3fn_t")
    (of_a, by_row), (of_b, by_column) = draw_scales(M, K), draw_scales(N, K)
    given = {"a": nz(a), "b": nz(b.T)}
    load = """IN_L1(a1, aGm) IN_L1(b1, bGm) auto *a = (fp8_e4m3fn_t*)a0 + 1024, *b = (fp8_e4m3fn_t*)b0;
        asc_copy_l12l0a(a, (fp8_e4m3fn_t*)a1, 0, 0, 2, 4, 2, 2);
        asc_copy_l12l0b_sync(b, (fp8_e4m3fn_t*)b1, 0, 0, 4, 4, 4, 4);"""
    arguments = f"(c0, a, b, {M}, {K}, {N}, 0, true, false, true);"
    code = f"""{load} IN_L1(more, ofAGm) IN_L1(more + 512, ofBGm)
        asc_copy_l12l0a_mx(uint64_t(a) / 16, (fp8_e8m0_t*)more, 0, 0, 2, 2, 2, 2);
        asc_copy_l12l0b_mx_sync(uint64_t(b) / 16, (fp8_e8m0_t*)more + 512, 0, 0, 4, 2, 2, 2);
        asc_mmad_mx_sync{arguments} {drained()}"""
    c = product(x * by_row, y * by_column.T)
    yield cube("scaled", code, c, **given, ofA=scale_blocks(of_a), ofB=scale_blocks(of_b))
    a, b = draw_small((M, K), "hifloat8_t")[0], draw_small((K, N), "hifloat8_t")[0]
    code = f"{load} asc_enable_hif8(); asc_mmad_sync{arguments} asc_enable_fp8(); {drained()}"
    yield cube("hif8", code, product(VALUES["hifloat8_t"][a], VALUES["hifloat8_t"][b]), a=nz(a), b=nz(b.T))
    yield from shared_cases()


def through_ub(name, code, c, pipe="PIPE_MTE1", **given):
    """Each vector core writes what the cube core has left in `ub` to its half of c."""
    code = f"""__ubuf__ uint8_t ub[{c.nbytes // 2}];
        if ASC_IS_AIC {{ {code} asc_sync_intra_arrive({pipe}, 1); asc_sync_intra_arrive({pipe}, 17); }}
        else {{
            asc_sync_intra_wait(PIPE_MTE3, 1);
            asc_copy_ub2gm((uint8_t*)P(cGm) + sizeof(ub) * asc_get_sub_block_id(), ub, sizeof(ub));
        }}"""
    return cube(name, code, c, "__mix__(1, 2)", **given)


def shared_cases():
    code = f"""{SUMS} asc_set_l0c2gm_nz2nd(1, 0, 0);
        asc_copy_l0c2ub((float*)ub, c0, {N}, {M}, {N}, {M}, 1, false, 0, 0, NoQuant, PLAIN(true, false));"""
    yield through_ub("l0c2ub", code, C, "PIPE_FIX", a=A, b=B)
    halves = (
        "for (int i = 0; i < 2; ++i) asc_copy_l12ub(ub, b1 + sizeof(ub) * i, i, 1, sizeof(ub) / 32, 0, 0);"
    )
    code = f"""{SUMS} asc_copy_l0c2l1((half*)b1, c0, {N}, {M}, {M * 16}, {M}, 0, 0, F322F16, 1, false, false,
                                      NoConv, 0, false, 0, 0, false); asc_sync(); {halves}"""
    yield through_ub("l0c2l1", code, nz(np.maximum(C, 0).astype(np.float16)), a=A, b=B)
    code = f"""asc_set_gm2l1_loop_size(2, 2); asc_set_gm2l1_loop1_stride(4, 64);
        asc_set_gm2l1_loop2_stride(8, 128);
        AS(float, asc_copy_gm2l1_align_sync, b1, P(xGm), 2, 24, 1, 1, false, 0, 40, 32);
        asc_set_gm2l1_loop_size(1, 1); asc_copy_gm2l1_sync(b1 + 256, P(xGm), 2, 1, 0, 3, 1); {halves}"""
    padded = [X[at + np.array([0, 0, 1, 2, 3, 4, 5, 0])] for turn in range(4) for at in (turn, turn + 10)]
    yield through_ub("gm2l1", code, np.r_[np.ravel(padded), X[:8], X[24:32]], x=X)
    code = f"""asc_set_gm2l1_loop1_stride(64, 32); asc_set_gm2l1_loop_size(2, 1);
        DataCopy(LocalTensor<float>(TPosition::A1, 8192, 16), xGm, 8);
        asc_set_gm2l1_loop_size(1, 1); asc_sync(); {halves}"""
    yield through_ub("datacopy-in-loop-mode", code, np.r_[X[:8], X[16:24]], x=X)
    code = """__ubuf__ float ub[16], back[16];
        if ASC_IS_AIC {
            asc_sync_block_wait(PIPE_MTE1, 1); asc_copy_l12ub_sync(back, a1, 0, 1, 2, 0, 0);
            asc_sync_block_arrive(PIPE_MTE1, 2);
        } else {
            const int64_t part = asc_get_sub_block_id() * 32;
            asc_copy_gm2ub_sync(ub, P(xGm) + part / 4, 32); asc_copy_ub2l1_sync(a1 + part, ub, 32);
            asc_sync_block_arrive(PIPE_MTE3, 1); asc_sync_block_wait(PIPE_MTE3, 2);
            if (part == 0) asc_copy_ub2gm(P(cGm), back, 64);
        }"""
    yield cube("ub2l1", code, X[:16], "__mix__(1, 2)", x=X)


CASES = [*copy_cases(), *scalar_cases(), *cube_cases()]
CASES += in_other_forms(
    CASES,
    """copy_ub2l1 copy_gm2l1_align copy_gm2l1 copy_gm2l1_nd2nz_sync copy_gm2l1_dn2nz copy_l12l0a_sync
    copy_l12l0a_transpose_sync copy_l12l0a_mx_sync copy_l12l0b copy_l12l0b_transpose copy_l12l0b_mx
    copy_l12l0b_trans copy_l0c2ub_sync mmad mmad_mx""",
)
TABLE = Table(CASES, PRELUDE + HELPERS, NEWER)


@TABLE.each
def test_agrees_with_numpy(case):
    TABLE.check(case)
