"""The C API on dav-2201's cube cores, against NumPy and under the checker."""

import numpy as np
from support.c_api import PRELUDE, in_other_forms
from support.kernels import Case, Table
from support.matrices import as_scale, draw, nz, packed, product, quantiser, random, sparse, zz

M, N, K = 32, 48, 64
A, B = draw((M, K)), draw((K, N))
C = product(A, B)
PLACES = "half *a1 = At<half>(0), *b1 = At<half>(8192), *a0 = a1, *b0 = a1; float* c0 = At<float>(1024);"
TO_L1 = f"""{PLACES} asc_copy_gm2l1_nd2nz(a1, P(aGm), 1, {M}, {K}, 0, {K}, {M}, 1, 0);
    asc_copy_gm2l1_nd2nz_sync(b1, P(bGm), 1, {K}, {N}, 0, {N}, {K}, 1, 0);"""
TO_L0 = f"""{TO_L1} for (int i = 0; i < 2; ++i) asc_copy_l12l0a(a0 + 1024 * i, a1, i, 4, 2, 0);
    for (int i = 0; i < 4; ++i) asc_copy_l12l0b_trans_sync(b0 + 768 * i, b1, i, 3, 4, 0, false, 0);"""
MAD = f"asc_mmad_sync(c0, a0, b0, {M}, {K}, {N}, 0, false, false, true);"


def drained(mode="NoQuant", m=M, n=N):
    return f"""asc_set_l0c_copy_params(1, 0, 0);
        asc_copy_l0c2gm(P(cGm), c0, {n}, {m}, {n}, {m}, 0, {mode}, 0, false, true);"""


def case(name, code, c, **given):
    return Case(name, code, given, {"c": c}, 1e-5, 1e-4, cores="__cube__", staged=False)


def cases():
    yield case("product", "asc_set_mmad_direction_n();" + TO_L0 + MAD + drained(), C, a=A, b=B)
    code = f"""{TO_L1} asc_l13d_fmatrix_config left, right; asc_load3d_v2_config once;
        left.config = {M} | 1 << 16, right.config = {K} | 1 << 16;
        asc_set_l13d_fmatrix(left); asc_set_l13d_fmatrix_b(right); asc_set_l13d_rpt(once);
        asc_set_l13d_padding(half(0)); asc_set_l13d_size(0); asc_set_mmad_direction_m();
        asc_copy_l12l0a(a0, a1, {K}, {M}, 0, 0, 1, 1, 1, 1, 1, 1, false, false, false, false, {K});
        asc_copy_l12l0b_sync(b0, b1, {N}, {K}, 0, 0, 1, 1, 1, 1, 1, 1, false, false, false, true, {N});"""
    yield case("windows", code + MAD + drained(), C, a=A, b=B)
    code = f"""{PLACES} asc_copy_gm2l1(a1, P(aGm), 0, 8, 1, 0); asc_copy_gm2l1_sync(b1, P(bGm), {B.nbytes});
        asc_copy_l12l0a_trans(a0, a1, 0, 8, 1, 0, false, 0); asc_copy_l12l0b_sync(b0, b1, 0, 12, 1, 0);
        asc_mmad_sync(c0, a0, b0, {M}, {K}, {N}, 0, 0, 0, false, false, false, true); {drained()}"""
    yield case("fractals", code, C, a=zz(A).transpose(0, 1, 3, 2).copy(), b=nz(B.T))
    bias = draw(64)
    code = f"""{TO_L0} asc_copy_gm2l1((void*)(b1 + 8192), (void*)P(biasGm), 1, 4, 0, 0); asc_sync();
        asc_copy_l12bt(0, b1 + 8192, 1, 1, 2, 0, 0); asc_sync();
        asc_mmad_sync(c0, a0, b0, {M}, {K}, {N}, 0, false, true, false); {drained()}"""
    yield case("bias", code, C + bias[:N], a=A, b=B, bias=bias)
    # CANN counts 32 of these bytes for each 64 that it copies, and for each 128 into the fixpipe buffer.
    bias = draw(N, np.float32)
    code = f"""{TO_L0} asc_copy_gm2l1_sync(b1 + 8192, P(biasGm), {4 * N});
        asc_copy_l12bt_sync(0, b1 + 8192, {2 * N});
        asc_mmad_sync(c0, a0, b0, {M}, {K}, {N}, 0, false, true, false); {drained()}"""
    yield case("bias-by-size", code, C + bias, a=A, b=B, bias=bias)
    code = f"""{TO_L0} {MAD} asc_copy_l0c2l1_sync(a1, c0, {N}, {M}, {M}, {M}, 0, F322F16, 1, false, false);
        asc_copy_l12gm(P(cGm), a1, 1, {M * N // 16}, 0, 0);"""
    made = case("through-l1", code, nz(np.maximum(C, 0).astype(np.float16)), a=A, b=B)
    made.rtol = 1e-3
    yield made
    a, b, scales = random.integers(-8, 8, (M, K)), random.integers(-8, 8, (K, N)), random.uniform(0.1, 1, N)
    nibbles = f"""int32_t* c0 = At<int32_t>(0); int4b_t* zero = At<int4b_t>(0);
        asc_copy_gm2l0a(zero, (int4b_t*)P(aGm), 0, 2, 1, 0);
        asc_copy_gm2l0b_sync(zero, (int4b_t*)P(bGm), 0, 3, 1, 0);
        asc_mmad_s4_sync(c0, zero, zero, {M}, {K}, {N}, 0, false, false, true);"""
    given, whole = {"a": zz(packed(a, 4)), "b": nz(packed(b.T, 4))}, product(a, b).astype(np.float32)
    code = f"""{nibbles} asc_copy_gm2l1_sync(At<void>(0), P(qGm), 384); asc_set_l0c2gm_config(1, 4, false);
        asc_copy_l12fb(At<void>(128 * asc_get_l0c2gm_prequant()), At<void>(0),
                       asc_get_l0c2gm_relu() + asc_get_l0c2gm_unitflag(), 3, 0, 0);
        asc_sync(); {drained("VDEQF16")}"""
    yield case(
        "int4-table", code, (whole * as_scale(scales)).astype(np.float16), **given, q=quantiser(scales)
    )
    code = f"""{nibbles} asc_copy_gm2l1_sync(At<void>(0), P(qGm), 384); asc_set_l0c2gm_config(0, 0, false);
        asc_copy_l12fb_sync(At<void>(0), At<void>(0), 96); {drained("VDEQF16")}"""
    yield case(
        "table-by-size", code, (whole * as_scale(scales)).astype(np.float16), **given, q=quantiser(scales)
    )
    code = f"{nibbles} asc_set_l0c_copy_prequant({quantiser(0.5)}); {drained('DEQF16')}"
    yield case("int4-scale", code, (whole / 2).astype(np.float16), **given)
    a, (full, values, indices) = draw((32, 128), np.int8), sparse(32, 128)
    code = f"""int32_t* c0 = At<int32_t>(0); int8_t *zero = At<int8_t>(0), *index = At<int8_t>(4096);
        asc_copy_gm2l0a(zero, P(aGm), 0, 8, 1, 0); asc_copy_gm2l1(zero, P(bGm), 2048);
        asc_copy_gm2l1_sync(index, P(indexGm), 512); asc_copy_l12l0b_sparse_sync(zero, zero, index, 0, 4);
        asc_mmad_sparse_sync(c0, zero, zero, 32, 128, 32, 0, false, true); {drained(n=32)}"""
    yield case("sparse", code, product(a, full.T), a=zz(a), b=nz(values), index=nz(indices, 8))
    code = """asc_fill_value_config two; two.repeat = 2, two.blk_num = 1, two.dst_gap = 1;
        asc_fill_l1_sync(At<half>(0), half(1), asc_fill_value_config{1 | 3 << 16});
        asc_fill_l1_sync(At<half>(0), 0x42004000U, two); asc_copy_l12gm(P(cGm), At<half>(0), 1, 3, 0, 0);"""
    yield case("fill-l1", code, np.float16([2, 3] * 8 + [1] * 16 + [2, 3] * 8))
    # This is halfway between two values of HF32.
    halfway = np.float32(1024.25).view(np.uint32)
    for name, modes, each in [
        ("fp32", "", 1024.25),
        ("hf32", "asc_enable_hf32(); asc_enable_hf32_trans(0);", 1024),
    ]:
        code = f"""float* c0 = At<float>(0); const asc_fill_value_config two{{1 | 2 << 16}}; {modes}
            asc_fill_l0a(c0, {halfway}U, two); asc_fill_l0b_sync(c0, 0x3f800000U, two);
            asc_mmad_sync(c0, c0, c0, 16, 8, 16, 0, false, false, true); asc_set_fp32_mode();"""
        yield case(name, code + drained(m=16, n=16), np.full((16, 16), 8 * each, np.float32))


CASES = list(cases())
CASES += in_other_forms(
    CASES,
    """fill_l1 fill_l0a_sync fill_l0b copy_gm2l0b copy_gm2l0a_sync copy_l12l0b copy_l12l0a_sync
    copy_l12l0b_trans copy_l12l0a_trans_sync copy_l12l0b_sparse copy_l0c2gm_sync copy_l0c2l1 copy_l12gm_sync
    mmad mmad_s4 mmad_sparse""",
)
TABLE = Table(CASES, PRELUDE)


@TABLE.each
def test_agrees_with_numpy(case):
    TABLE.check(case, OPSBUILD_EMU_CHECK="1")
