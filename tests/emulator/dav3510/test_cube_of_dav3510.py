"""What dav-3510 adds to the cube's instructions, against NumPy. Every case runs under the checker."""

import ml_dtypes
import numpy as np
import pytest
from support.kernels import Case, Table, bfloat16, type_name
from support.matrices import (
    VALUES,
    as_scale,
    draw,
    draw_scales,
    draw_small,
    nz,
    padded,
    product,
    quantiser,
    scale_blocks,
    stored,
)

PRELUDE = """
constexpr TPosition A1 = TPosition::A1, A2 = TPosition::A2, B2 = TPosition::B2, CO1 = TPosition::CO1;
constexpr CO2Layout NZ = CO2Layout::NZ, ND = CO2Layout::ROW_MAJOR, DN = CO2Layout::COLUMN_MAJOR;
constexpr FixpipeConfig kNzToUb{NZ, true}, kNdToUb{ND, true}, kDnToUb{DN, true};
void Drain() { PipeBarrier<PIPE_ALL>(); }
template <typename T>
LocalTensor<T> At(TPosition position, uint32_t bytes = 32768) {
    const auto memory = opsbuild::emu::MemoryOf(position);
    const uint32_t address = opsbuild::emu::ReserveLocal(GetTPipePtr()->arena, memory, bytes);
    return LocalTensor<uint8_t>(position, address, bytes).ReinterpretCast<T>();
}
template <typename T, typename U>
LocalTensor<T> InL1(const GlobalTensor<U>& from) {
    const auto to = At<U>(A1);
    DataCopy(to, from, from.GetSize());
    Drain();
    return to.template ReinterpretCast<T>();
}
// For an array that is in L0's layout already.
template <typename T, typename U>
LocalTensor<T> InL0(TPosition position, const GlobalTensor<U>& from) {
    const auto to = At<T>(position);
    const uint16_t fractals = from.GetSize() * sizeof(U) / 512;
    LoadData(to, InL1<T>(from), LoadData2DParamsV2(0, 0, fractals, 1, 0, 0, false, 0));
    Drain();
    return to;
}
template <typename T, typename U, typename S>
LocalTensor<T> Multiplied(LocalTensor<U> a, LocalTensor<S> b, int m, int n, int k) {
    const auto c = At<T>(CO1);
    Drain();
    Mmad(c, a, b, MmadParams(m, n, k, 0, false, true));
    Drain();
    return c;
}
template <typename T>
void Store(const GlobalTensor<T>& to, const LocalTensor<T>& c, int m, int n) {
    Drain();
    Fixpipe(to, c, FixpipeParamsArch3510<>(n, m, AlignUp(m, 16), n));
}
template <typename T>
LoadData3DParamsV2<T> Whole(int rows, int columns, bool transposes) {
    const uint8_t none[4] = {};
    const uint16_t channels = AlignUp(columns, 32 / sizeof(T)), height = AlignUp(rows, 16);
    return {none, 1, height, channels, channels, height, 0, 0, 1, 1, 1, 1, 1, 1, transposes, false, 0};
}
// The cube core runs `fill`, and each vector core then writes that part of its UB to its own part of `to`.
template <typename T, typename Fill>
void ThroughUb(const GlobalTensor<T>& to, Fill fill) {
    const uint32_t count = to.GetSize() / 2;
    const auto ub = Scratch<T>(count);
    if ASCEND_IS_AIC {
        fill(ub);
        Drain();
        CrossCoreSetFlag<4, PIPE_FIX>(3), CrossCoreSetFlag<4, PIPE_FIX>(19);
    } else {
        CrossCoreWaitFlag<4, PIPE_MTE3>(3);
        DataCopy(to[GetSubBlockIdx() * count], ub, count);
    }
}
// L1 has no way to global memory but through UB. Both halves of `to` get the same.
template <typename T>
void Show(const GlobalTensor<T>& to, const LocalTensor<T>& l1) {
    ThroughUb(to, [&](const auto& ub) {
        Drain();
        DataCopyL1ToUB(ub, l1, ub.GetSize());
        DataCopyL1ToUB<T, 1>(ub, l1, DataCopyParams(2, ub.GetSize() * sizeof(T) / 64, 0, 0));
    });
}
"""
M, N, K = 30, 64, 128
MIXED = "__mix__(1, 2)"


def case(name, code, given, expected, rtol=1e-5, cores="__cube__"):
    return Case(name, code, given, expected, rtol, 1e-4, cores=cores, staged=False)


def twice(array):
    return np.stack([array, array])


def small_product_cases():
    e4m3, e5m2, hif8 = "fp8_e4m3fn_t", "fp8_e5m2_t", "hifloat8_t"
    for left, right, read_as in ((e4m3, e5m2, None), (hif8, hif8, None), (e4m3, e4m3, hif8)):
        (a, x), (b, y) = draw_small((M, 70), read_as or left), draw_small((70, N), read_as or right)
        code = f"""SetCtrlSpr<45, 45>({int(read_as is not None)});
            const auto c = Multiplied<float>(InL0<{left}>(A2, aGm), InL0<{right}>(B2, bGm), {M}, {N}, 70);
            Store(cGm, c, {M}, {N});"""
        yield case(f"{left}-by-{right}", code, {"a": nz(a), "b": nz(b.T)}, {"c": product(x, y)})


def scaled_cases():
    plain = f"MmadParams({M}, {N}, {K}, 0, false, true)"
    biased = f"table, MmadParams({M}, {N}, {K}, 0, false, false)"
    packed = f"table, MmadBitModeParams(MmadParams({M}, {N}, {K}, 0, true, true))"
    for name, left, right, in_l0, call in (
        ("fp8", "fp8_e4m3fn_t", "fp8_e5m2_t", None, f"MmadMx(c, a, b, {plain})"),
        ("fp4-bias", "fp4x2_e2m1_t", "fp4x2_e1m2_t", None, f"MmadMx(c, a, b, {biased})"),
        ("fp4-by-Mmad", "fp4x2_e1m2_t", "fp4x2_e1m2_t", None, f"Mmad(c, a, b, {packed})"),
        ("mx-types", "fp8_e5m2_t", "fp8_e5m2_t", "mx_fp8_e5m2_t", f"Mmad(c, a, b, {plain})"),
    ):
        (a, x), (b, y) = draw_small((M, K), left), draw_small((K, N), right)
        (of_a, by_row), (of_b, by_column) = draw_scales(M + 16, K + 64), draw_scales(N, K)
        bias, width = draw(N, bfloat16), 64 if left.startswith("fp4") else 32
        code = f"""auto a = At<{in_l0 or left}>(A2)[4096]; auto b = At<{in_l0 or right}>(B2);
            auto c = At<float>(CO1), table = At<float>(TPosition::C2, 256);
            DataCopy(table, InL1<bfloat16_t>(biasGm), DataCopyParams(1, 4, 0, 0));
            LoadData(a, InL1<{left}>(aGm), InL1<fp8_e8m0_t>(ofAGm), {{0, 0, 2, {K // width}, 2, 2, false, 0}},
                     LoadData2DMxParams(1, 1, 2, 2, 3, 2));
            LoadData(b, InL1<{right}>(bGm), InL1<fp8_e8m0_t>(ofBGm), {{0, 0, 8, {N // width}, 8, 4, true, 0}},
                     LoadData2DMxParams(0, 0, 4, 2, 2, 2));
            Drain(); {call}; Store(cGm, c, {M}, {N});"""
        given = {"a": nz(stored(a, left)), "b": nz(stored(b, right)), "bias": bias}
        given |= {"ofA": scale_blocks(of_a), "ofB": scale_blocks(of_b)}
        c = product(x * by_row[16:, 64:], y * by_column.T) + ("table" in call) * bias.astype(np.float32)
        yield case(f"mx-{name}", code, given, {"c": c})
    kind = "fp8_e4m3fn_t"
    (a, x), (b, y) = draw_small((1, 512), kind), draw_small((N, K), kind)
    (of_a, by_row), (of_b, by_column) = draw_scales(1, 1024), draw_scales(N, K)
    code = f"""auto a = At<{kind}>(A2), b = At<{kind}>(B2); auto c = At<float>(CO1);
        LoadData(a, InL1<{kind}>(aGm), InL1<fp8_e8m0_t>(ofAGm), {{0, 0, 1, 1, 1, 1, false, 0}},
                 LoadData2DMxParams(0, 0, 1, 1, 1, 0));
        LoadData(b, InL1<{kind}>(bGm), InL1<fp8_e8m0_t>(ofBGm), {{0, 0, 4, 4, 4, 4, false, 0}},
                 LoadData2DMxParams(0, 0, 4, 2, 2, 2));
        Drain(); MmadMx(c, a, b, MmadParams(1, {N}, {K}, 0, false, true)); Store(cGm, c, 1, {N});"""
    given = {"a": a, "b": nz(b), "ofA": of_a, "ofB": scale_blocks(of_b)}
    yield case("mx-gemv", code, given, {"c": product(x[:, :K] * by_row[:, :K], (y * by_column).T)})


def load_cases():
    for dtype in (np.int8, np.float16, np.float32):
        a, b = draw((32, 96), dtype), draw((96, 64), dtype)
        c, name, size = product(a, b), type_name(dtype), a.itemsize
        start = (
            f"auto a = At<{name}>(A2), b = At<{name}>(B2), a1 = InL1<{name}>(aGm), b1 = InL1<{name}>(bGm);"
        )
        end = f"Store(cGm, Multiplied<{type_name(c.dtype)}>(a, b, 32, 64, 96), 32, 64);"
        code = f"""{start} SetLoadDataRepeatWithStride({{0, 1, 0, 2}});
            LoadDataWithStride(a, a1, Whole<{name}>(96, 32, true));
            LoadData(b, b1, Whole<{name}>(96, 64, true)); {end}"""
        yield case(f"3d-{name}", code, {"a": nz(a.T), "b": nz(b)}, {"c": c})
        # A square is two fractals down for int8_t, and two across for float.
        step, gaps = {1: (2, "6, 1, 0, 0"), 2: (1, "6, 0, 0, 0"), 4: (1, "12, 0, 3, 5")}[size]
        code = f"""{start}
            LoadData<A2, A1>(a, a1, Load2DBitModeParam({{0, 0, 2, {3 * size}, 2, 2, false, 0}}));
            for (int band = 0; band < 6; band += {step}) LoadDataWithTranspose(b[band * 16 * 64], b1,
                LoadData2dTransposeParamsV2(band, {4 // step}, {gaps})); {end}"""
        yield case(f"squares-{name}", code, {"a": nz(a), "b": nz(b)}, {"c": c})
    image, weights = draw((4, 4, 16)), draw((144, 16))
    framed = np.pad(image, [(1, 1), (1, 1), (0, 0)], constant_values=2)
    windows = np.array([framed[y : y + 3, x : x + 3].ravel() for y in range(4) for x in range(4)])
    code = """auto a = At<half>(A2); const uint8_t pads[] = {1, 1, 1, 1};
        const LoadData3DParamsV2<half> all(pads, 4, 4, 16, 144, 16, 0, 0, 1, 1, 3, 3, 1, 1, false, false, 0);
        SetFmatrix(SetFMatrixBitModeParams(all), FmatrixMode::FMATRIX_LEFT); SetLoadDataPaddingValue(half(2));
        SetLoadDataRepeatWithStride({0, 1, 0, 1});
        LoadData<A2, A1>(a, InL1<half>(imageGm), Load3DBitModeParam(all));
        Store(cGm, Multiplied<float>(a, InL0<half>(B2, bGm), 16, 16, 144), 16, 16);"""
    yield case(
        "packed-convolution", code, {"image": image, "b": nz(weights.T)}, {"c": product(windows, weights)}
    )
    code = """MmadBitModeParams p; p.SetM(1); p.SetK(2); p.SetN(3); p.SetUnitFlag(3); p.SetDisableGemv(true);
        Load2DBitModeParam q; q.SetConfig0(0x040300020001); q.SetKStep(0x105);
        zGm.SetValue(0, p.GetConfig0()); zGm.SetValue(1, q.GetConfig0()); zGm.SetValue(2, q.GetMStep());"""
    words = np.uint64([1 | 2 << 12 | 3 << 24 | 3 << 55 | 1 << 61, 0x050300020001, 3])
    yield case("packed-words", code, {}, {"z": words})


def copy_cases():
    def shown(name, call, x, y):
        code = f"auto l1 = At<{type_name(x.dtype)}>(A1); {call}; Show(yGm, l1);"
        return case(name, code, {"x": x}, {"y": twice(y)}, cores=MIXED)

    for dtype in (np.int8, np.float16, np.float32):
        x = draw((2, 23, 20), dtype)
        y = np.stack([nz(matrix.T[:16]) for matrix in x])
        call = f"DataCopy(l1, xGm, Dn2NzParams(2, 16, 23, 460, 20, 16, 1, {y[0].size}))"
        yield shown(f"dn-{type_name(dtype)}", call, x, y)
    x = draw((7, 3))
    y = padded(x, 8, 4)
    yield shown("small-c0", "DataCopy<half, true>(l1, xGm, Nd2NzParams(1, 7, 3, 0, 3, 0, 0, 0))", x, y)
    yield shown(
        "small-c0-dn", "DataCopy<half, true>(l1, xGm, Dn2NzParams(1, 7, 3, 0, 7, 0, 0, 0))", x.T.copy(), y
    )


def fixpipe_cases():
    def leaving(name, call, expected, dtype=np.float16, rtol=1e-5, cores="__cube__", **more):
        a, b, sums = operands[dtype]
        factors = f"InL0<{type_name(dtype)}>(A2, aGm), InL0<{type_name(dtype)}>(B2, bGm)"
        code = f"auto c = Multiplied<{type_name(sums.dtype)}>({factors}, 32, 64, 32); {call}"
        return case(name, code, {"a": nz(a), "b": nz(b.T), **more}, {"c": expected}, rtol, cores)

    # Eighths, so that the sums are exact, and a rounding cannot go either way.
    factors = {
        np.float16: (draw((96, 32), np.int8) // 8 / 8).astype(np.float16),
        np.int8: draw((96, 32), np.int8),
    }
    operands = {dtype: (x[:32], x[32:].T, product(x[:32], x[32:].T)) for dtype, x in factors.items()}
    c, whole = operands[np.float16][2], operands[np.int8][2]
    scales = np.linspace(0.1, 3, 64)
    e4m3 = (c * as_scale(0.3)).astype(ml_dtypes.float8_e4m3fn).view(np.uint8)
    for mode, source, result in (
        ("QF322F16_PRE", np.float16, np.float16),
        ("QF322BF16_PRE", np.float16, bfloat16),
        ("QF322F32_PRE", np.float16, np.float32),
        ("QS322BF16_PRE", np.int8, bfloat16),
    ):
        sums = operands[source][2].astype(np.float32)
        start = "FixpipeParamsArch3510<> p(64, 32, 32, 64); p.quantPre ="
        # Bit 36 asks dav-2201 for a shift.
        call = f"{start} {mode}; p.deqScalar = {quantiser(0.3) | np.uint64(1 << 36)}; Fixpipe(cGm, c, p);"
        yield leaving(mode, call, (sums * as_scale(0.3)).astype(result), source)
        call = f"{start} V{mode}; p.reluEn = true; Fixpipe(cGm, c, InL1<uint64_t>(qGm), p);"
        yield leaving(
            f"V{mode}", call, (sums.clip(0) * as_scale(scales)).astype(result), source, q=quantiser(scales)
        )
    call = f"""FixpipeParamsArch3510<NZ> p(64, 32, 32, 1024);
        p.quantPre = QF322FP8_PRE; p.deqScalar = {quantiser(0.3)};
        Fixpipe<fp8_e4m3fn_t, float, CFG_NZ>(Retyped<fp8_e4m3fn_t>(cGm), c, p);"""
    yield leaving("fp8-as-nz", call, nz(e4m3))
    codes = np.uint8([8, 0x17, 0x18, 0x88, 0x97] * 13)[:64]
    for mode in ("VQF322HIF8_PRE", "VQF322HIF8_PRE_HYBRID"):
        call = f"""FixpipeParamsArch3510<> p(64, 1, 32, 64); p.quantPre = {mode};
            Fixpipe(Retyped<hifloat8_t>(cGm), c, InL1<uint64_t>(qGm), p);"""
        nearly = np.divide(VALUES["hifloat8_t"][codes], c[0], out=np.zeros(64, np.float32), where=c[0] != 0)
        yield leaving(mode, call, codes * (c[0] != 0), q=quantiser(nearly))
    call = "FixpipeParamsArch3510<> p(30, 32, 32, 30); p.params = {2, 64, 960}; Fixpipe(cGm, c, p);"
    yield leaving("two-matrices", call, np.stack([whole[:, :30], whole[:, 32:62]]), np.int8)
    call = """FixpipeParamsArch3510<DN> p(24, 15, 32, 15); p.params = {2, 64, 360, 2};
        Fixpipe<float, float, CFG_COLUMN_MAJOR>(cGm, c, p);"""
    yield leaving("dn", call, np.stack([c[:30:2, :24].T, c[:30:2, 32:56].T]))
    call = """auto l1 = At<half>(A1); FixpipeParamsArch3510<> p(64, 32, 32, 64); p.quantPre = F322F16;
        Fixpipe(l1, c, p); Show(cGm, l1);"""
    yield leaving("nd-in-l1", call, twice(c.astype(np.float16)), cores=MIXED)
    once = "Fixpipe<float, float, k{}ToUb>(ub, c, p);".format
    for name, steps, expected in (
        ("halves-of-m", f"<> p(64, 32, 32, 64); p.dualDstCtl = 1; {once('Nd')}", c),
        ("halves-of-n", f"<> p(64, 32, 32, 32); p.dualDstCtl = 2; {once('Nd')}", np.stack(np.hsplit(c, 2))),
        (
            "halves-as-nz",
            f"<NZ> p(64, 32, 32, 256); p.dualDstCtl = 1; {once('Nz')}",
            np.stack([nz(half, 16) for half in np.vsplit(c, 2)]),
        ),
        (
            "each-core",
            f"<DN> p(32, 32, 32, 32); p.params.srcNzC0Stride = 1; {once('Dn')}"
            f"c = c[1024]; p.subBlockId = 1; {once('Dn')}",
            c.T,
        ),
    ):
        call = f"ThroughUb(cGm, [&](const auto& ub) {{ FixpipeParamsArch3510{steps} }});"
        yield leaving(name, call, expected, cores=MIXED)


def unlike_their_pages():
    """What CANN's code does. Each draws a warning."""
    a, b = draw((16, 128)), draw((16, 32))
    start = "auto a = At<half>(A2), a1 = InL1<half>(aGm);"
    code = f"""{start} LoadData(a, a1, LoadData2DParams(2, 1, 3, 0, 0, false, 0));
        Store(cGm, Multiplied<float>(a, InL0<half>(B2, bGm), 16, 32, 16), 16, 32);"""
    yield case("start-times-stride", code, {"a": nz(a), "b": nz(b.T)}, {"c": product(a[:, 96:112], b)})
    code = """auto c = Multiplied<float>(InL0<half>(A2, aGm), InL0<half>(B2, bGm), 16, 32, 16);
        Fixpipe<float, float, CFG_NZ>(cGm, c, FixpipeParamsV220(32, 16, 16, 256, false));"""
    yield case(
        "older-stride-in-elements", code, {"a": nz(a), "b": nz(b.T)}, {"c": nz(product(a[:, :16], b), 16)}
    )


def table_case():
    a, b, scales = draw((16, 32), np.int8), draw((32, 32), np.int8), np.linspace(0.01, 0.02, 32)
    code = """const auto table = At<uint64_t>(TPosition::C2PIPE2GM, 256);
        DataCopy(table, InL1<uint64_t>(qGm), DataCopyParams(1, 2, 0, 0));
        SetFixPipeConfig(table);
        SetFixpipeNz2ndFlag(1, 1, 1);
        const auto c = Multiplied<int32_t>(InL0<int8_t>(A2, aGm), InL0<int8_t>(B2, bGm), 16, 32, 32);
        DataCopy(cGm, c, DataCopyCO12DstParams(32, 16, 32, 16, VDEQF16, 0, false, true));"""
    expected = (product(a, b).astype(np.float32) * as_scale(scales)).astype(np.float16)
    return case(
        "table-in-128-bytes", code, {"a": nz(a), "b": nz(b.T), "q": quantiser(scales)}, {"c": expected}
    )


CASES = [
    *small_product_cases(),
    *scaled_cases(),
    *load_cases(),
    *copy_cases(),
    *fixpipe_cases(),
    table_case(),
]
UNLIKE_PAGES = list(unlike_their_pages())
DUMP = case(
    "dumped-table",
    """const auto table = At<uint64_t>(TPosition::C2PIPE2GM, 128);
    DataCopy(table, InL1<uint64_t>(qGm), 16);
    DumpTensor(table, 0, 1);""",
    {"q": np.full(16, 2**64 - 1, np.uint64)},
    {},
)
TABLE = Table([*CASES, *UNLIKE_PAGES, DUMP], PRELUDE, ("--npu-arch=dav-3510",))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_agrees_with_numpy(case):
    TABLE.check(case, OPSBUILD_EMU_CHECK="1")


@pytest.mark.parametrize("case", UNLIKE_PAGES, ids=lambda case: case.name)
def test_follows_the_code_where_it_contradicts_the_page(case):
    run = TABLE.run(case)
    np.testing.assert_allclose(run.arrays["c"], case.expected["c"], atol=1e-4)
    assert [(f["id"], f["severity"]) for f in run.findings] == [("argument-unlike-page", "warning")]


def test_a_dump_of_the_fixpipe_buffer_lacks_the_bits_that_it_does_not_keep():
    assert f"[{0x00007FE0FFFFE0FF}]" in TABLE.run(DUMP).stdout
