"""The compiler's own cube instructions and the toolkit's inner layer, against NumPy and under the checker."""

import numpy as np
import pytest
from support.kernels import Case, Table
from support.matrices import as_scale, draw, nz, packed, product, quantiser, random, zz

PRELUDE = """
void Drain() { pipe_barrier(PIPE_ALL); }
template <typename T>
T* At(uintptr_t address) { return reinterpret_cast<T*>(address); }
"""
M, N, K = 32, 48, 64
A, B = draw((M, K)), draw((K, N))
C = product(A, B)
# A starts at address 0 of each memory, and B at 8192 of L1.
TO_L1 = f"""
    half *a1 = At<half>(0), *b1 = At<half>(8192), *a0 = At<half>(0), *b0 = At<half>(0);
    float* c0 = At<float>(1024);
    copy_gm_to_cbuf_multi_nd2nz_b16(a1, aGm.GetPhyAddr(), 0, 1, {M}, {K}, 0, {K}, {M}, 1, 0);
    copy_gm_to_cbuf_multi_nd2nz_b16(b1, bGm.GetPhyAddr(), 0, 1, {K}, {N}, 0, {N}, {K}, 1, 0);
    Drain();"""
TO_L0 = f"""{TO_L1}
    for (int i = 0; i < 2; ++i) load_cbuf_to_ca(a0 + 1024 * i, a1, i, 4, 2, 0, 0, false, inc);
    for (int i = 0; i < 4; ++i) load_cbuf_to_cb(b0 + 768 * i, b1, i, 3, 4, 0, true);
    Drain();"""
MAD = f"mad(c0, a0, b0, {M}, {K}, {N}, 0, false, false, true); Drain();"


def drained(mode="NoQuant"):
    return f"""set_nd_para(1);
        copy_matrix_cc_to_gm(cGm.GetPhyAddr(), c0, 0, {N}, {M}, {N}, {M}, 0, {mode}, 0, false, true);"""


def case(name, code, given, expected, cores="__cube__"):
    return Case(name, code, given, expected, 1e-5, 1e-4, cores=cores, staged=False)


def cases():
    both = {"a": A, "b": B}
    yield case("product", TO_L0 + MAD + drained(), both, {"c": C})
    code = f"""{TO_L1} set_fmatrix({M} | 1 << 16); set_padding(0); set_l3d_rpt(1 << 16);
        img2colv2_cbuf_to_ca(a0, a1, {K}, {M}, 0, 0, 1, 1, 1, 1, 1, 1, false, false, false, false, {K});
        const uint8_t none[4] = {{}}; Load3DSetFMatrixCal(1, {K}, none);
        img2colv2_cbuf_to_cb(b0, b1, {N}, {K}, 0, 0, 1, 1, 1, 1, 1, 1, false, false, false, false, {N});
        Drain(); {MAD} {drained()}"""
    yield case("windows", code, both, {"c": C})
    bias = draw(64)
    load = """copy_gm_to_cbuf(At<half>(32768), biasGm.GetPhyAddr(), 0, 1, 4, 0, 0, PAD_NONE); Drain();
        copy_cbuf_to_bt(256, At<half>(32768), 1, 1, 2, 0, 0); Drain();"""
    for name, first in {
        "argument": "c0, a0, b0, 256",
        "address": "At<float>(1024 | 256UL << 32), a0, b0",
    }.items():
        code = f"{TO_L0} {load} mad({first}, {M}, {K}, {N}, 0, false, true, false); Drain(); {drained()}"
        yield case(f"bias-by-{name}", code, {**both, "bias": bias}, {"c": C + bias[:N]})
    a, b, scales = random.integers(-8, 8, (M, K)), random.integers(-8, 8, (K, N)), random.uniform(0.1, 1, N)
    code = f"""int32_t* c0 = At<int32_t>(0);
        load_gm_to_ca(At<uint8_t>(0), aGm.GetPhyAddr(), 0, 2, 1, 0);
        load_gm_to_cbuf(At<uint8_t>(0), bGm.GetPhyAddr(), 0, 3, 1, 0, 0, inc);
        LocalTensor<uint64_t> staged(TPosition::A1, 4096, {N}), table(TPosition::C2PIPE2GM, 512, {N});
        DataCopyGM2L1Impl((uint64_t*)staged.GetPhyAddr(), qGm.GetPhyAddr(), DataCopyParams(1, 12, 0, 0));
        Drain(); load_cbuf_to_cb_s4(At<void>(0), At<void>(0), 0, 3, 1, 0, 0, false, inc);
        copy_cbuf_to_fbuf((uint64_t*)table.GetPhyAddr(), (uint64_t*)staged.GetPhyAddr(), 1, 3, 0, 0);
        SetFpcImpl(table.GetPhyAddr() >> 7 << 8);
        Drain(); mad_s4(c0, At<void>(0), At<void>(0), {M}, {K}, {N}, 0, false, false, true); Drain();
        {drained("VDEQF16")}"""
    given = {"a": zz(packed(a, 4)), "b": nz(packed(b.T, 4)), "q": quantiser(scales)}
    expected = (product(a, b).astype(np.float32) * as_scale(scales)).astype(np.float16)
    yield case("int4-dequantised", code, given, {"c": expected})
    fixpipe = f"""Fixpipe(cGm, LocalTensor<int32_t>(TPosition::CO1, 0, {M * N}),
        FixpipeParamsV220({N}, {M}, {M}, {N}, false, VDEQF16));"""
    yield case("table-in-the-register", code.replace(drained("VDEQF16"), fixpipe), given, {"c": expected})
    code = """create_cbuf_matrix(At<half>(0), 1 | 3 << 16, half(1)); Drain();
        create_cbuf_matrix(At<half>(0), 2 | 1 << 16 | 1UL << 32, uint32_t{0x42004000}); Drain();
        copy_cbuf_to_gm(yGm.GetPhyAddr(), At<half>(0), 0, 1, 3, 0, 0);"""
    yield case("fill", code, {}, {"y": np.float16([2, 3] * 8 + [1] * 16 + [2, 3] * 8)})
    x = draw(24, np.float32)
    code = """auto x = Scratch<float>(24); float* at = (float*)x.GetPhyAddr();
        DataCopyPadGm2UBImpl(at, xGm.GetPhyAddr(), DataCopyExtParams(1, 20, 0, 0, 0), {true, 0, 3, 7});
        DataCopy(x[8], xGm[8], DataCopyParams(1, 2, 0, 0), DataCopyEnhancedParams()); Drain();
        DataCopyPadUB2GMImpl(yGm.GetPhyAddr(), at, DataCopyExtParams(1, 96, 0, 0, 0));"""
    yield case("padded", code, {"x": x}, {"y": np.float32([*x[:5], 7, 7, 7, *x[8:]])}, "__mix__(0, 1)")


NAMED = {
    "load_cbuf_to_ca: with falling": "load_cbuf_to_ca(At<half>(0), At<half>(0), 1, 2, 1, 0, 0, false, dec);",
    "copy_gm_to_cbuf: with padding": "copy_gm_to_cbuf(nullptr, aGm.GetPhyAddr(), 0, 1, 1, 0, 0, PAD_MODE1);",
    "from DN in GM": "DataCopy(l1, aGm, Dn2NzParams(1, 16, 16, 0, 16, 16, 1, 0));",
    "with DataCopyEnhancedParams": "DataCopy(l1, l0c, DataCopyParams(), DataCopyEnhancedParams());",
    "FixpipeParamsArch3510": "Fixpipe(aGm, l0c, FixpipeParamsC310<>(16, 16, 16, 16));",
    "quantisation mode": "Fixpipe(aGm, l0c, FixpipeParamsV220(16, 16, 16, 16, false, QF322F16_PRE));",
    "SetLoopModePara": "SetLoopModePara(LoopModeParams{1, 1, 0, 0, 0, 0}, DataCopyMVType::OUT_TO_UB);",
    "beyond the first 2048": """LocalTensor<uint64_t> all(TPosition::C2PIPE2GM, 0, 896);
        SetFixPipeConfig(all[256]); set_nd_para(1);
        copy_matrix_cc_to_gm(aGm.GetPhyAddr(), At<int>(0), 0, 16, 1, 16, 16, 0, VDEQF16, 0, false, true);""",
    "pipe-race": f"{TO_L1} load_cbuf_to_ca(a0, a1, 0, 8, 1, 0, false); {MAD}",
}
TENSORS = "LocalTensor<half> l1(TPosition::A1, 0, 256); LocalTensor<float> l0c(TPosition::CO1, 0, 256);"
FAULTS = {
    words: case(f"named-{number}", TENSORS * (words != "pipe-race") + code, {"a": A, "b": B}, {})
    for number, (words, code) in enumerate(NAMED.items())
}
CASES = list(cases())
TABLE = Table([*CASES, *FAULTS.values()], PRELUDE)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_agrees_with_numpy(case):
    TABLE.check(case, OPSBUILD_EMU_CHECK="1")


@pytest.mark.parametrize("words", FAULTS)
def test_names_the_mistake_or_the_missing_mode(words):
    run = TABLE.run(FAULTS[words], OPSBUILD_EMU_CHECK="1")
    assert run.findings and words in run.stderr
