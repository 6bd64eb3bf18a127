"""The Matmul object against NumPy. Every case runs under the checker, so none may draw a finding."""

import itertools

import numpy as np
import pytest
from support.kernels import Case, Table, bfloat16, type_name
from support.matrices import as_scale, draw, nz, packed, product, quantiser, random, sparse

PRELUDE = """
#include "lib/matmul_intf.h"
template <typename T, bool transposed = false, CubeFormat format = CubeFormat::ND,
          TPosition at = TPosition::GM>
using Of = MatmulType<at, format, T, transposed>;
template <typename T, LayoutMode layout, bool transposed = false>
using Batch = MatmulType<TPosition::GM, CubeFormat::ND, T, transposed, layout>;
using H = Of<half>;
using F = Of<float>;
using InUb = Of<float, false, CubeFormat::ND, TPosition::VECIN>;
using Sparse = SparseMatmulType<TPosition::GM, TPosition::GM, CubeFormat::ND, int8_t, true>;
using Shared = MatmulType<TPosition::GM, CubeFormat::ND, half, false, LayoutMode::NONE, true>;

void* const kWorkspace = opsbuild::emu::AllocateGlobal(16 << 20);
TCubeTiling Tiling(int m, int n, int k) {
    TCubeTiling t;
    t.M = t.singleCoreM = m, t.N = t.singleCoreN = n, t.Ka = t.Kb = t.singleCoreK = k;
    t.baseM = t.baseN = t.baseK = 32, t.stepM = t.stepN = t.depthA1 = t.depthB1 = t.isBias = 1;
    return t;
}
constexpr MatmulConfig With(bool MatmulConfig::*field) {
    MatmulConfig config = CFG_NORM;
    config.*field = true;
    return config;
}
constexpr MatmulConfig kSplit = With(&MatmulConfig::isEnableChannelSplit);
constexpr MatmulConfig kPartial = With(&MatmulConfig::isPartialOutput);
constexpr MatmulConfig kDual = With(&MatmulConfig::enableMixDualMaster);
constexpr MatmulConfig kRounds = With(&MatmulConfig::isNBatch);
constexpr MatmulConfig kOuter = GetNormalConfig(
    false, false, false, BatchMode::NONE, true, IterateOrder::ORDER_M, ScheduleType::OUTER_PRODUCT);
constexpr auto kConstant = GetMatmulApiTiling<H, H, F, F>(
    GetMMConfig<MatmulConfigMode::CONFIG_MDL>(MatmulShapeParams{45, 70, 50, 16, 32, 16}));
template <size_t... sizes>
using Sizes = Shape<Std::Int<sizes>...>;
constexpr auto kByShapes = GetMatmulApiTiling<H, H, F, F, Sizes<45, 70, 50>,
    Sizes<16, 32, 32>, Sizes<16, 32, 16>>(CFG_MDL);
static_assert(kByShapes.stepKa == 2 && kByShapes.depthA1 == 4);

template <typename IMPL, typename Input, const auto& config>
class OwnLoader : public Impl::Detail::CopyCubeIn<IMPL, Input, config> {
    MATMUL_USE_MODULE(MatmulShapeInfo);
    MATMUL_USE_MODULE_ON(CubeInBuffer, Input::TAG);
    auto LoadData(int row) { return MATMUL_MODULE(CubeInBuffer)->template AllocTensor<1>(row); }
};
template <const auto& config, typename IMPL, typename... Types>
struct SameModules : Impl::Detail::MatmulPolicy<config, IMPL, Types...> {};
template <const auto& config, typename IMPL, typename A, typename B, typename C, typename Bias>
struct OtherModules : SameModules<config, IMPL, A, B, C, Bias> {
    using CopyCubeInB = OwnLoader<IMPL, MatmulInputBType<B>, config>;
};

void LoadEveryOtherRow(const LocalTensor<int8_t>& to, const void* a, int row, int column, int height,
                       int width, uint64_t k, uint64_t) {
    GlobalTensor<half> from;
    from.SetGlobalBuffer((half*)a + row * 64 * k + column * 32);
    DataCopy(to.ReinterpretCast<half>(), from,
             Nd2NzParams(1, height, width, 0, 2 * k, AlignUp(height, 16), 1, 0));
}
void StoreRectified(const void* c, const LocalTensor<int8_t>& sums, const void* block, uint64_t, uint64_t) {
    const auto& copy = *static_cast<const DataCopyOutParams*>(block);
    GlobalTensor<float> to;
    to.SetGlobalBuffer((float*)c);
    const int rows = copy.burstLen / 2;
    Fixpipe(to, sums.ReinterpretCast<float>(),
            FixpipeParamsV220(copy.oriNSize, rows, AlignUp(rows, 16), copy.dstStride, true));
}
"""
M, N, K = 45, 70, 50
A, B = draw((M, K)), draw((K, N))
C = product(A, B)
BOTH = {"a": A, "b": B}
SET = "mm.SetTensorA(aGm); mm.SetTensorB(bGm);"
ALL = "mm.IterateAll(cGm);"


def case(name, types, code, given, expected, shape=(M, N, K), tiling="", vectors=0, rtol=1e-5, blocks=1):
    start = f"""
        {"MatmulClient" if vectors else "MatmulImpl"}<{types}> mm;
        TCubeTiling t = Tiling{shape}; {tiling}
        REGIST_MATMUL_OBJ(&pipe, kWorkspace, mm, &t);"""
    cores = f"__mix__(1, {vectors})" if vectors else "__cube__"
    return Case(name, f"{start}\n{code}\nmm.End();", given, expected, rtol, 1e-4, blocks, cores, staged=False)


def blocks_of(matrix, order):
    """Each 32 by 32 block, or what the edge leaves of it, at the start of 1024 elements."""
    blocks = [matrix[32 * row :, 32 * column :][:32, :32].ravel() for row, column in order]
    return np.stack([np.pad(block, (0, 1024 - block.size)) for block in blocks])


def shape_cases():
    shapes = itertools.cycle([(1, 1, 1), (17, 33, 5), (100, 7, 300), (64, 64, 64), (3, 129, 517)])
    for dtype, turn_a, turn_b in itertools.product(
        (np.float16, bfloat16, np.float32, np.int8), (0, 1), (0, 1)
    ):
        m, n, k = shape = next(shapes)
        a, b = draw((m, k), dtype), draw((k, n), dtype)
        c = product(a, b)
        bias = draw(n, c.dtype)
        name = type_name(dtype)
        yield case(
            f"{name}-{m}x{n}x{k}-{'NT'[turn_a]}{'NT'[turn_b]}",
            f"Of<{name}, true>, Of<{name}, true>, Of<{type_name(c.dtype)}>",
            f"mm.SetTensorA(aGm, {turn_a}); mm.SetTensorB(bGm, {turn_b}); mm.SetBias(biasGm); {ALL}",
            {"a": a.T if turn_a else a, "b": b.T if turn_b else b, "bias": bias},
            {"c": c + bias},
            shape,
            vectors=turn_a,
        )


def format_cases():
    yield case("half-result", "H, H, H", SET + ALL, BOTH, {"c": C.astype(np.float16)}, rtol=1e-3)
    fractal = "Of<half, false, CubeFormat::NZ>"
    code = f"mm.SetOrgShape(48, 80, 64, 64, {N}); mm.SetTail({M}, {N}, {K}); {SET} {ALL}"
    given = {"a": nz(A), "b": nz(B)}
    yield case("nz-operands", f"{fractal}, {fractal}, F", code, given, {"c": C}, (48, 80, 64))
    result = "Of<float, false, CubeFormat::NZ>"
    yield case("nz-result", f"H, H, {result}", SET + ALL, BOTH, {"c": nz(C, 16)}, tiling="t.M = 48;")
    yield case("channel-split", f"H, H, {result}, F, kSplit", SET + ALL, BOTH, {"c": nz(C, 8)})
    expected = {"c": np.pad(C, [(0, 0), (0, 2)])}
    yield case("aligned-rows", "H, H, Of<float, false, CubeFormat::ND_ALIGN>", SET + ALL, BOTH, expected)
    code = f"mm.SetTensorA(half(2)); mm.SetTensorB(bGm); {ALL}"
    expected = {"c": 2 * B.astype(np.float32).sum(0)}
    yield case("scalar", "Of<half, false, CubeFormat::SCALAR>, H, F", code, {"b": B}, expected, (1, N, K))
    a, b = random.integers(-8, 8, (M, K)), random.integers(-8, 8, (K, N))
    code = "mm.SetTensorA(Retyped<int4b_t>(aGm)); mm.SetTensorB(Retyped<int4b_t>(bGm));"
    given = {"a": packed(a, 4), "b": packed(b, 4)}
    yield case("int4", "Of<int4b_t>, Of<int4b_t>, Of<int32_t>", code + ALL, given, {"c": product(a, b)})
    a, (full, values, indices) = draw((M, 128), np.int8), sparse(N, 128)
    yield case(
        "sparse",
        "Of<int8_t>, Sparse, Of<int32_t>",
        f"mm.SetTensorA(aGm); mm.SetTensorB(bGm, true); mm.SetSparseIndex(indexGm); {ALL}",
        {"a": a, "b": values, "index": nz(indices, 8)},
        {"c": product(a, full.T)},
        (M, N, 128),
    )


def quantising_cases():
    a, b = draw((M, K), np.int8), draw((K, N), np.int8)
    sums, scales = product(a, b).astype(np.float32), random.uniform(0.001, 0.01, N)
    given = {"a": a, "b": b, "q": quantiser(scales)}
    expected = {"c": (sums * as_scale(scales)).astype(np.float16)}
    yield case(
        "dequantised", "Of<int8_t>, Of<int8_t>, H", f"{SET} mm.SetQuantVector(qGm); {ALL}", given, expected
    )
    code = f"{SET} mm.SetQuantScalar({quantiser(0.003, -5)}); {ALL}"
    expected = {"c": np.clip(np.rint(sums * as_scale(0.003)) - 5, -128, 127).astype(np.int8)}
    yield case("requantised", "Of<int8_t>, Of<int8_t>, Of<int8_t>", code, {"a": a, "b": b}, expected)
    tie = {"a": np.float32([1 + 2**-12, 1 + 3 * 2**-12]), "b": np.float32([1024])}
    for mode, first in enumerate([1024, 1024.5]):
        code = f"mm.SetHF32(true, {mode}); {SET} {ALL}"
        yield case(f"hf32-{mode}", "F, F, F", code, tie, {"c": np.float32([first, 1025])}, (2, 1, 1))


def iteration_cases():
    each = f"{SET} for (int i = 0; mm.Iterate(); ++i) mm.GetTensorC(cGm[1024 * i], 0, true);"
    orders = {
        "": [(0, 0), (1, 0), (0, 1), (1, 1), (0, 2), (1, 2)],
        "t.iterateOrder = 1;": [(0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2)],
        "t.stepN = 2;": [(0, 0), (0, 1), (1, 0), (1, 1), (0, 2), (1, 2)],
    }
    for number, (tiling, order) in enumerate(orders.items()):
        yield case(f"order-{number}", "H, H, F", each, BOTH, {"c": blocks_of(C, order)}, tiling=tiling)
    code = f"{SET} while (mm.Iterate()) mm.GetTensorC(cGm);"
    yield case("in-place", "H, H, F", code, BOTH, {"c": C}, vectors=1)
    halves = np.stack([product(A[:32, :32], B[:32, :32]), product(A[:32, 32:], B[32:, :32])])
    code = f"mm.SetTail(32, 32); {each}"
    yield case("partial-output", "H, H, F, F, kPartial", code, BOTH, {"c": halves})
    code = f"""mm.SetOrgShape({M}, {N}, {K}, {K}, 32); mm.SetSingleShape(32, 32, 20); {SET} mm.Iterate();
        mm.SetTail(-1, -1, 30); mm.SetTensorA(aGm[20]); mm.SetTensorB(bGm[20 * {N}]); mm.Iterate(true);
        mm.GetTensorC(cGm);"""
    yield case("partial-sum", "H, H, F", code, BOTH, {"c": C[:32, :32]})
    code = f"""const int k = 10 * GetBlockIdx(); mm.SetTail(-1, -1, 10);
        mm.SetTensorA(aGm[k]); mm.SetTensorB(bGm[k * {N}]); mm.IterateAll(cGm, 1);"""
    yield case("split-k", "H, H, F", code, BOTH, {"c": C}, blocks=5)
    yield case("constant-tiling", "H, H, F, F, kConstant", SET + ALL, BOTH, {"c": C}, (0, 0, 0))
    yield case("tiling-by-shapes", "H, H, F, F, kByShapes", SET + ALL, BOTH, {"c": C}, (0, 0, 0))
    types = "H, H, F, F, CFG_NORM, MatmulCallBackFunc<>, SameModules"
    yield case("derived-policy", types, SET + ALL, BOTH, {"c": C})
    code = f"""mm.SetTail(32, 64); {SET} LocalTensor<float> sums(TPosition::CO1, 0, 2048);
        mm.IterateAll(sums);
        PipeBarrier<PIPE_ALL>(); Fixpipe(cGm, sums, FixpipeParamsV220(64, 32, 32, 64, false));"""
    types = "H, H, Of<float, false, CubeFormat::NZ, TPosition::CO1>"
    yield case("into-l0c", types, code, BOTH, {"c": C[:32, :64]})
    upper = np.arange(M)[:, None] // 32 <= np.arange(N) // 32
    types = "H, H, F, F, CFG_NORM, MatmulCallBackFunc<>, Impl::Detail::TrianUpperMatmulPolicy"
    yield case("triangle", types, SET + ALL, BOTH, {"c": C * upper})
    types = "H, H, F, F, CFG_NORM, MatmulCallBackFunc<StoreRectified, LoadEveryOtherRow>"
    given = {"a": np.repeat(A, 2, 0) * np.float16([[1], [9]] * M), "b": B}
    for vectors in (0, 1):
        code = f"mm.SetUserDefInfo({K}); {SET} {ALL}"
        yield case(f"callbacks-{vectors}", types, code, given, {"c": np.maximum(C, 0)}, vectors=vectors)


def client_cases():
    code = f"""const int row = 12 * GetBlockIdx(); mm.SetTail(row == 36 ? 9 : 12);
        mm.SetTensorA(aGm[row * {K}]); mm.SetTensorB(bGm); mm.IterateAll(cGm[row * {N}]);"""
    yield case("four-clients", "H, H, F", code, BOTH, {"c": C}, vectors=2, blocks=2)
    code = f"{SET} auto c = Scratch<float>({M * N}); mm.IterateAll(c); Abs(c, c, {M * N}); StageOut(cGm, c);"
    yield case("into-ub", "H, H, InUb", code, BOTH, {"c": np.abs(C)}, vectors=1)
    code = f"""auto a = StageIn(aGm); mm.SetTensorA(a); mm.SetTensorB(bGm);
        PipeBarrier<PIPE_ALL>(); Duplicate(a, half(0), {M * K}); {ALL}"""
    types = "Of<half, false, CubeFormat::ND, TPosition::VECOUT>, H, F"
    yield case("from-ub", types, code, BOTH, {"c": C}, vectors=1)
    code = f"""TSCM<TPosition::GM> queue; pipe.InitBuffer(queue, 1, 32 * 64 * 2);
        const int row = 23 * GetBlockIdx(), rows = row == 0 ? 23 : 22;
        auto a = queue.AllocTensor<half>();
        DataCopy(a, aGm[row * {K}], Nd2NzParams(1, rows, {K}, 0, {K}, 32, 1, 0));
        queue.EnQue(a); a = queue.DeQue<half>();
        mm.SetTail(rows); mm.SetTensorA(a); mm.SetTensorB(bGm); mm.IterateAll(cGm[row * {N}]);
        queue.FreeTensor(a);"""
    types = "Of<half, false, CubeFormat::NZ, TPosition::TSCM>, H, F"
    yield case("from-l1", types, code, BOTH, {"c": C}, vectors=2)
    code = f"""mm.SetTail(32, 64); {SET} mm.SetWorkspace(spareGm); mm.Iterate<false>();
        auto c = Scratch<float>(2048); mm.GetTensorC<false>(c); mm.GetTensorC<false>(c[1024]);
        StageOut(cGm, c);"""
    given = {**BOTH, "spare": np.zeros(2048, np.float32)}
    yield case("asynchronous", "H, H, InUb", code, given, {"c": blocks_of(C, [(0, 0), (0, 1)])}, vectors=1)
    code = f"""mm.SetTail(20, 13); {SET} mm.SetWorkspace(spareGm); mm.Iterate<false>();
        auto c = Scratch<float>(320); mm.GetTensorC<false, true>(c, 0, false, 20, 13);
        Abs(c, c, 320); StageOut(cGm, c);"""
    expected = {"c": np.pad(abs(C[:20, :13]), [(0, 0), (0, 3)])}
    yield case("padded-block", "H, H, InUb", code, given, expected, vectors=1)
    code = f"""mm.SetTail(32, 32); {SET} mm.SetWorkspace(spareGm); mm.Iterate<false>();
        auto c = Scratch<float>(512); mm.GetTensorC<false>(c); Abs(c, c, 512); StageOut(cGm, c);"""
    yield case("part-of-a-block", "H, H, InUb", code, given, {"c": abs(C[:16, :32])}, vectors=1)
    bias = draw(N, np.float32)
    code = f"{SET} mm.SetBias(biasGm); {ALL} {SET} mm.IterateAll(dGm);"
    for vectors, second in enumerate([C + bias, C]):
        expected = {"c": C + bias, "d": second}
        yield case(f"bias-once-{vectors}", "H, H, F", code, {**BOTH, "bias": bias}, expected, vectors=vectors)
    code = f"""MatmulClient<H, H, F> mm, other; TCubeTiling t = Tiling({M}, {N}, {K});
        REGIST_MATMUL_OBJ(&pipe, kWorkspace, mm, other, &t); mm.Init(&t);
        {SET} {ALL} other.SetTensorA(aGm); other.SetTensorB(bGm); other.IterateAll(dGm);"""
    yield Case("two-objects", code, BOTH, {"c": C, "d": C}, 1e-5, 1e-4, cores="__mix__(1, 1)", staged=False)
    code = f"""decltype(mm) chosen; {SET} mm.IterateAll(dGm); chosen = mm; mm.SetTail(1, 1);
        chosen.SetTensorA(aGm); chosen.SetTensorB(bGm); chosen.IterateAll(cGm);"""
    yield case("assigned", "H, H, F", code, BOTH, {"c": C, "d": C}, vectors=1)
    code = f"{SET} mm.IterateAll(cGm, 1); if (GetSubBlockIdx() == 1) StageOut(dGm, StageIn(cGm));"
    yield case("shared-operands", "Shared, Shared, F", code, BOTH, {"c": C, "d": C}, vectors=2)
    yield case("dual-master", "H, H, F, F, kDual", code, BOTH, {"c": C, "d": C}, vectors=2)
    code = f"""if (g_coreType == AIV && GetSubBlockIdx() == 1) StageOut(aGm, StageIn(lateGm));
        {SET} mm.IterateAll<false>(cGm, 0, false, true); mm.WaitIterateAll();"""
    given = {"a": np.zeros_like(A), "late": A, "b": B}
    for name, types in {"shared": "Shared, Shared, F", "dual": "H, H, F, F, kDual"}.items():
        yield case(f"{name}-waits-for-both", types, code, given, {"c": C}, vectors=2)


def batch_cases():
    a, b, bias = draw((6, 20, 24)), draw((3, 24, 40)), draw((6, 1, 40), np.float32)
    types = (
        "Batch<half, LayoutMode::NORMAL>, Batch<half, LayoutMode::NORMAL>, Batch<float, LayoutMode::NORMAL>"
    )
    given, expected = {"a": a, "b": b, "bias": bias}, {"c": product(a, np.repeat(b, 2, 0)) + bias}
    code = f"{SET} mm.SetBias(biasGm); mm.SetBatchNum(6, 3); mm.IterateBatch(cGm, false, 0, false);"
    yield case("broadcast-batch", types, code, given, expected, (20, 40, 24))
    a, b = draw((2, 3, 20, 24)), draw((2, 3, 40, 24))
    c = product(a, b.swapaxes(2, 3))
    tiling = """t.ALayoutInfoB = t.BLayoutInfoB = t.CLayoutInfoB = 2;
        t.ALayoutInfoG = t.BLayoutInfoG = t.CLayoutInfoG = 3;
        t.ALayoutInfoN = t.BLayoutInfoN = t.CLayoutInfoN = 1; t.ALayoutInfoD = t.BLayoutInfoD = 24;
        t.ALayoutInfoS = t.CLayoutInfoS1 = 20; t.BLayoutInfoS = t.CLayoutInfoS2 = 40;"""
    code = """mm.SetTensorA(aGm); mm.SetTensorB(bGm, true); mm.SetWorkspace(cGm);
        mm.IterateNBatch(2, 3, 3, false);"""
    for layout, axes in {"BSNGD": (0, 2, 1, 3), "SBNGD": (2, 0, 1, 3), "BNGS1S2": (0, 1, 2, 3)}.items():
        mode = f"LayoutMode::{layout}"
        types = f"Batch<half, {mode}>, Batch<half, {mode}, true>, Batch<float, {mode}>, F, kRounds"
        given = {"a": a.transpose(axes), "b": b.transpose(axes)}
        fetch = f"""{code} auto d = Scratch<float>(4800);
            for (int i = 0; i < 2; ++i) mm.GetBatchTensorC<false>(d[2400 * i], 3, 3);
            StageOut(dGm, d);"""
        yield case(
            layout, types, fetch, given, {"c": c.transpose(axes), "d": c}, (20, 40, 24), tiling, vectors=1
        )
    yield case(
        "reduced-g", types, code, given, {"c": c.sum(1)}, (20, 40, 24), f"{tiling} t.CLayoutInfoG = 1;", 1
    )


def faulty(name, types, code, **options):
    return case(name, types, code, {**BOTH, "c": C}, {}, **options)


FAULTS = {
    "IterateAll has no B": faulty("no-b", "H, H, F", f"mm.SetTensorA(aGm); {ALL}"),
    "a base block of 0 by": faulty("no-tiling", "H, H, F", SET + ALL, tiling="t.baseM = 0;"),
    "bytes of L0A": faulty("large-block", "H, H, F", SET + ALL, tiling="t.baseK = 2048;"),
    "no block to fetch": faulty("early-fetch", "H, H, F", f"{SET} mm.GetTensorC(cGm);"),
    "has no workspace": faulty("no-workspace", "H, H, InUb", f"{SET} mm.Iterate<false>();", vectors=1),
    "whose type forbids it": faulty(
        "transposed", "H, H, F", f"mm.SetTensorA(aGm, true); mm.SetTensorB(bGm); {ALL}"
    ),
    "without a scale": faulty("no-scale", "H, H, Of<int8_t>", f"{SET} mm.IterateAll(Retyped<int8_t>(cGm));"),
    "core-race": faulty(
        "same-result", "H, H, F", f"mm.SetTail(-1, -1, 9 + GetBlockIdx()); {SET} {ALL}", vectors=2
    ),
    "pipe-race": faulty("no-wait", "H, H, F", f"{SET} mm.IterateAll<false>(cGm); StageIn(cGm);", vectors=1),
    "COLUMN_MAJOR": faulty("column-major", "Of<half, false, CubeFormat::COLUMN_MAJOR>, H, F", SET + ALL),
    "MatmulPolicy: one that replaces CopyCubeInB": faulty(
        "own-module", "H, H, F, F, CFG_NORM, MatmulCallBackFunc<>, OtherModules", SET + ALL
    ),
    "OUTER_PRODUCT": faulty("outer-product", "H, H, F, F, kOuter", f"{SET} mm.Iterate();"),
}
CASES = [
    *shape_cases(),
    *format_cases(),
    *quantising_cases(),
    *iteration_cases(),
    *client_cases(),
    *batch_cases(),
]
TABLE = Table([*CASES, *FAULTS.values()], PRELUDE)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_agrees_with_numpy(case):
    TABLE.check(case, OPSBUILD_EMU_CHECK="1")


def test_on_dav_3510_ub_holds_one_cores_rows_in_whole_blocks():
    code = f"mm.SetOrgShape({M}, {N}, 200, {K}); mm.SetTensorA(StageIn(aGm)); mm.SetTensorB(bGm); {ALL}"
    types = "Of<half, false, CubeFormat::ND, TPosition::VECOUT>, H, F"
    given = {"a": np.pad(A, ((0, 0), (0, -K % 16)), constant_values=np.nan), "b": B}
    rows = case("padded-rows", types, code, given, {"c": C}, vectors=1)
    Table([rows], PRELUDE, ("--npu-arch=dav-3510",)).check(rows, OPSBUILD_EMU_CHECK="1")


@pytest.mark.parametrize("words", FAULTS)
def test_names_the_mistake_or_the_missing_mode(words):
    assert words in TABLE.run(FAULTS[words], OPSBUILD_EMU_CHECK="1").stderr
