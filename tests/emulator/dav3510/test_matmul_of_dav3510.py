"""What dav-3510 adds to the Matmul object, against NumPy. Every case runs under the checker."""

import itertools

import ml_dtypes
import numpy as np
import pytest
from support.kernels import Case, Table, bfloat16
from support.matrices import (
    as_scale,
    draw,
    draw_scales,
    draw_small,
    product,
    quantiser,
    random,
    scale_blocks,
    stored,
)

PRELUDE = """
#include "lib/matmul_intf.h"
#include "tiling/tiling_api.h"
constexpr TPosition GM = TPosition::GM, UB = TPosition::VECOUT;
constexpr CubeFormat ND = CubeFormat::ND, NZ = CubeFormat::NZ, DN = CubeFormat::COLUMN_MAJOR;
using E4 = fp8_e4m3fn_t;
template <typename T, CubeFormat format = ND, bool turns = false>
using Of = MatmulType<GM, format, T, turns>;
using F = Of<float>;
template <typename T, CubeFormat scales = ND, TPosition at = GM, bool turns = true>
using Mx = MatmulTypeWithScale<GM, at, ND, T, true, GM, scales, turns>;
template <typename A, typename B, typename C = F, const auto& config = CFG_NORM>
using Scaled = MatmulClient<A, B, C, F, config, MatmulCallBackFunc<>, Impl::Detail::MatmulWithScalePolicy>;
using Shared = MatmulType<GM, ND, half, false, LayoutMode::NONE, true>;
template <MATMUL_POLICY_TEMPLATE_OF(Policy), typename A = Shared, CubeFormat format = CubeFormat::ND_ALIGN>
using IntoUb = MatmulClient<A, A, MatmulType<TPosition::VECIN, format, float>, F, CFG_NORM,
                            MatmulCallBackFunc<>, Policy>;
using namespace Impl::Detail;

void* const kWorkspace = opsbuild::emu::AllocateGlobal(16 << 20);
TCubeTiling Tiling(int m, int n, int k) {
    TCubeTiling t;
    t.M = t.singleCoreM = m, t.N = t.singleCoreN = n, t.Ka = t.Kb = t.singleCoreK = k;
    t.baseM = 32, t.baseN = t.baseK = 64;
    t.stepM = t.stepN = t.stepKa = t.stepKb = t.depthA1 = t.depthB1 = t.isBias = 1;
    return t;
}
TCubeTiling HostTiling(int m, int n, int k) {
    namespace host = matmul_tiling;
    host::MatmulApiTiling api(*platform_ascendc::PlatformAscendCManager::GetInstance("Ascend950PR_9589"));
    api.SetAType(host::TPosition::GM, host::CubeFormat::ND, host::DataType::DT_FLOAT8_E4M3FN);
    api.SetBType(host::TPosition::GM, host::CubeFormat::ND, host::DataType::DT_FLOAT8_E4M3FN);
    api.SetScaleAType(host::TPosition::GM, host::CubeFormat::ND);
    api.SetScaleBType(host::TPosition::GM, host::CubeFormat::ND);
    api.SetMadType(host::MatrixMadType::MXMODE);
    api.SetOrgShape(m, n, k);
    TCubeTiling t;
    api.GetTiling(t);
    return t;
}
template <typename T>
auto Scales(const GlobalTensor<T>& bytes) { return Retyped<fp8_e8m0_t>(bytes); }
"""
M, N, K = 46, 70, 150
ALL = "mm.IterateAll(cGm);"


def case(name, matmul, code, given, expected, shape=(M, N, K), tiling="", vectors=1, rtol=1e-5):
    start = f"""{matmul} mm;
        TCubeTiling t = Tiling{shape}; {tiling}
        REGIST_MATMUL_OBJ(&pipe, kWorkspace, mm, &t);"""
    code = f"{start}\n{code}\nmm.End();"
    return Case(name, code, given, {"c": expected}, rtol, 1e-3, 1, f"__mix__(1, {vectors})", staged=False)


def factors(left, right, turned=0):
    return f"mm.SetTensorA(Retyped<{left}>(aGm), {turned}); mm.SetTensorB(Retyped<{right}>(bGm), {turned});"


def small_float_cases():
    for left, right in [("fp8_e4m3fn_t", "fp8_e5m2_t"), ("hifloat8_t", "hifloat8_t")]:
        (a, x), (b, y), bias = draw_small((M, K), left), draw_small((K, N), right), draw(N, bfloat16)
        matmul = f"MatmulClient<Of<{left}>, Of<{right}>, F, Of<bfloat16_t>>"
        code = f"{factors(left, right)} mm.SetBias(biasGm); {ALL}"
        yield case(left, matmul, code, {"a": a, "b": b, "bias": bias}, x @ y + bias.astype(np.float32))
    (a, x), (b, y) = draw_small((M, K), "fp8_e4m3fn_t"), draw_small((K, N), "fp8_e4m3fn_t")
    code = f"{factors('E4', 'E4')} mm.SetQuantScalar({quantiser(0.25)}); mm.IterateAll(Retyped<E4>(cGm));"
    codes = (x @ y / 4).astype(ml_dtypes.float8_e4m3fn).view(np.uint8)
    yield case("to-fp8", "MatmulClient<Of<E4>, Of<E4>, Of<E4>, F>", code, {"a": a, "b": b}, codes)
    scales = random.uniform(0.5, 2, N)
    code = f"{factors('E4', 'E4')} mm.SetQuantVector(qGm); {ALL}"
    given = {"a": a, "b": b, "q": quantiser(scales)}
    yield case("scaled-floats", "MatmulClient<Of<E4>, Of<E4>, F>", code, given, x @ y * as_scale(scales))


def by_pairs(codes):
    return codes.reshape(len(codes), -1, 2).transpose(1, 0, 2).copy()


def scaled(name, matmul, scales, store=(np.copy, np.copy), types=("fp8_e4m3fn_t",) * 2, turned=0, **more):
    m, n, k = more.get("shape", (M, N, K))
    (a, x), (b, y) = draw_small((m, k), types[0]), draw_small((k, n), types[1])
    (p, rows), (q, columns) = draw_scales(m, k), draw_scales(n, k)
    given = {
        "a": stored(a.T if turned else a, types[0]),
        "b": stored(b.T if turned else b, types[1]),
        "p": store[0](p),
        "q": store[1](q),
    }
    code = f"{factors(*types, turned)} {scales} {ALL}"
    return case(name, matmul, code, given, np.float32((x * rows) @ (y * columns.T)), rtol=1e-4, **more)


SCALES = "mm.SetTensorScaleA(Scales(pGm)); mm.SetTensorScaleB(Scales(qGm));"
TURNED_SCALES = "mm.SetTensorScaleA(Scales(pGm), true); mm.SetTensorScaleB(Scales(qGm), false);"
MX = "Scaled<Mx<E4>, Mx<E4>>"
MDL = "Scaled<Mx<E4>, Mx<E4>, F, CFG_MDL>"


def scaled_cases():
    yield scaled("mx", MX, SCALES)
    yield scaled("mx-in-pairs", MX, TURNED_SCALES, (by_pairs, by_pairs), turned=1)
    types = ("fp4x2_e2m1_t", "fp4x2_e1m2_t")
    matmul = f"Scaled<Mx<{types[0]}, NZ>, Mx<{types[1]}, NZ>>"
    yield scaled("fp4-with-nz-scales", matmul, SCALES, (scale_blocks, scale_blocks), types)
    matmul = "Scaled<Mx<E4, ND, UB>, Mx<E4, ND, UB>>"
    code = """mm.SetTensorScaleA(StageIn(pGm).ReinterpretCast<fp8_e8m0_t>());
        mm.SetTensorScaleB(StageIn(qGm).ReinterpretCast<fp8_e8m0_t>(), false);"""

    def in_blocks(rows):
        return np.pad(rows, ((0, 0), (0, -rows.shape[1] % 32)), constant_values=255)

    yield scaled(
        "scales-in-ub", matmul, code, (in_blocks, lambda q: in_blocks(by_pairs(q).reshape(-1, 2 * N)))
    )
    yield scaled("mx-vector", "Scaled<Mx<E4, CubeFormat::VECTOR>, Mx<E4>>", SCALES, shape=(1, N, K))
    shape = (130, 260, 3000)
    yield scaled("host-tiling", MDL, SCALES, shape=shape, tiling=f"t = HostTiling{shape};")


A, B = draw((M, K)), draw((K, N))
BOTH = {"a": A, "b": B}
SET = "mm.SetTensorA(aGm); mm.SetTensorB(bGm);"


def column_cases():
    matmul = "MatmulClient<Of<half, DN>, Of<half, DN, true>, Of<float, DN>, F>"
    code = f"mm.SetTensorA(aGm); mm.SetTensorB(bGm, true); {ALL}"
    yield case("column-major", matmul, code, {"a": A.T, "b": B}, product(A, B).T)


def through_ub(count, call="mm.IterateAll(ub);"):
    return f"""LocalTensor<float> ub(TPosition::VECIN, 0, {count});
        {call} DataCopy(cGm[GetSubBlockIdx() * {count}], ub, {count});"""


def halved_cases():
    b = B[:, :64].copy()
    c, given = product(A, b), {"a": A, "b": b}
    # The blocks have 32 and 14 rows.
    rows = [*itertools.chain(range(16), range(32, 39), range(16, 32), range(39, 46))]
    for policy in ("SplitMMatmulPolicy", "MatmulPolicy"):
        code = SET + through_ub(23 * 64)
        yield case(policy, f"IntoUb<{policy}>", code, given, c[rows], (M, 64, K), vectors=2)
    code = SET + through_ub(32 * 32, "mm.Iterate(); mm.GetTensorC(ub, 0, true);")
    expected = np.stack(np.hsplit(c[:32], 2))
    yield case("halves-of-n", "IntoUb<SplitNMatmulPolicy>", code, given, expected, (32, 64, K), vectors=2)


def halved(name, matmul, start=SET):
    return case(name, matmul, start + through_ub(4096), BOTH, np.zeros(8192, np.float32), vectors=2)


FAULTS = {
    "has no scales for B": scaled("no-scales", MX, "mm.SetTensorScaleA(Scales(pGm));"),
    "transposes the scales of B": scaled("not-turning", "Scaled<Mx<E4>, Mx<E4, ND, GM, false>>", SCALES),
    "their type says": scaled("elsewhere", "Scaled<Mx<E4, ND, UB>, Mx<E4>>", SCALES),
    "NZ scales with K down": scaled("turned-nz", "Scaled<Mx<E4, NZ>, Mx<E4>>", TURNED_SCALES),
    "not a multiple of 64": scaled("short-k", MX, SCALES, tiling="t.baseK = 32;"),
    "mxTypePara": scaled("no-cache", MDL, SCALES),
    "bytes of L1": scaled("huge-cache", MDL, SCALES, tiling="t.mxTypePara = 0x7f7f7f7f;"),
    "has quantisation": scaled("mx-quantised", MX, f"{SCALES} mm.SetQuantScalar({quantiser(2)});"),
    "fp4x2_e2m1_t": case(
        "unscaled-fp4",
        "MatmulClient<Of<fp4x2_e2m1_t>, Of<fp4x2_e2m1_t>, F>",
        factors("fp4x2_e2m1_t", "fp4x2_e2m1_t") + ALL,
        BOTH,
        product(A, B),
    ),
    "needs IBSHARE": halved("unshared", "IntoUb<SplitMMatmulPolicy, Of<half>>"),
    "one base block": halved("several-blocks", "IntoUb<SplitNMatmulPolicy>"),
    "different operands": halved(
        "own-rows", "IntoUb<SplitMMatmulPolicy>", f"{SET} mm.SetTail(16 + 16 * GetSubBlockIdx());"
    ),
    "rows of 280 bytes": halved("ragged-rows", "IntoUb<MatmulPolicy, Of<half>, ND>"),
}
CASES = [*small_float_cases(), *scaled_cases(), *column_cases(), *halved_cases()]
TABLE = Table([*CASES, *FAULTS.values()], PRELUDE, ("--npu-arch=dav-3510", "-DENABLE_CV_COMM_VIA_SSBUF=true"))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_agrees_with_numpy(case):
    TABLE.check(case, OPSBUILD_EMU_CHECK="1")


@pytest.mark.parametrize("words", FAULTS)
def test_names_the_mistake(words):
    run = TABLE.run(FAULTS[words], OPSBUILD_EMU_CHECK="1")
    assert words in run.stderr
    assert any(finding["severity"] != "warning" for finding in run.findings)
