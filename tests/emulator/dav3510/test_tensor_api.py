"""The tensor API: its layouts against their pages' values, and its copies and products against NumPy."""

from dataclasses import replace

import numpy as np
import pytest
from support.kernels import Case, Table, bfloat16, type_name
from support.matrices import (
    as_scale,
    draw,
    draw_scales,
    draw_small,
    nz,
    product,
    quantiser,
    random,
    scale_blocks,
    stored,
)
from support.tensor_api import PRELUDE

LAYOUTS = """
namespace layouts {
using namespace AscendC::Te;
using AscendC::Te::MakeLayout;
constexpr auto kGapped = MakeLayout(MakeShape(4, 2), MakeStride(4, 1));
static_assert(kGapped.Size() == 8 && kGapped.Capacity() == 16 && kGapped(MakeCoord(1, 1)) == 5);
static_assert(Cosize(kGapped) == 14 && Coshape<0>(kGapped) == 13);
static_assert(Rank(kGapped) == 2 && Rank<0>(kGapped) == 1);
static_assert(GetShape<0>(Select<1, 0>(kGapped)) == 2 && Size(Get<0>(kGapped)) == 4);
static_assert(kGapped.Get<1, 0>() == 4 && Crd2Idx(MakeCoord(2, 1), kGapped) == 9);
constexpr auto kNested = MakeLayout(MakeShape(MakeShape(2, 3), MakeShape(2, 4)));
static_assert(Get<0, 1>(kNested.Stride()) == 4 && Get<1, 0>(kNested.Stride()) == 2);
static_assert(Get<1, 1>(GetStride(kNested)) == 12 && kNested(MakeCoord(3, 5)) == 1 + 4 + 2 + 24);
static_assert(MakeLayout(MakeShape(3, 4, 5))(MakeCoord(2, 1, 3)) == 48 && decltype(kNested)::depth == 4);

template <typename Kind, typename Trait>
constexpr bool Places(int row, int column, size_t at) {
    constexpr auto frame = MakeFrameLayout<Kind, Trait>(40, 20);
    using Bare = decltype(MakeLayout(frame.Shape(), frame.Stride()));
    constexpr bool likeExt =
        Std::is_same_v<Kind, ScaleANDLayoutPtn> || Std::is_same_v<Kind, ScaleBDNLayoutPtn>;
    return frame(MakeCoord(row, column)) == at && Std::is_same_v<GetLayoutPattern<Bare>, Kind> != likeExt;
}
static_assert(Places<NDLayoutPtn, half>(17, 9, 349) && Places<NDExtLayoutPtn, half>(17, 9, 349));
static_assert(Places<DNLayoutPtn, half>(17, 9, 377) && Places<DNExtLayoutPtn, half>(17, 9, 377));
static_assert(Places<NZLayoutPtn, float>(17, 9, 48 * 8 + 17 * 8 + 1));
static_assert(Places<ZNLayoutPtn, float>(17, 9, 2 * 8 * 32 + 9 * 8 + 1));
static_assert(Places<ZZLayoutPtn, float>(17, 9, 16 * 24 + 128 + 8 + 1));
static_assert(Places<NNLayoutPtn, _2>(17, 19, 40 * 16 + 8 * 32 + 3 * 2 + 1));
static_assert(Places<ScaleANDLayoutPtn, _2>(17, 9, 349) && Places<ScaleBDNLayoutPtn, _2>(17, 9, 377));
static_assert(Places<ScaleADNLayoutPtn, _2>(17, 9, 4 * 80 + 34 + 1));
static_assert(Places<ScaleBNDLayoutPtn, _2>(17, 9, 8 * 40 + 18 + 1));
static_assert(Std::is_same_v<GetLayoutPattern<decltype(kGapped)>, Std::ignore_t>);
static_assert(Get<0>(MakeFrameLayout<NZLayoutPtn, fp4x2_e2m1_t>(3, 20, 70).Stride()) == 32 * 128);
}  // namespace layouts
"""
M, N, K = 40, 80, 64


def case(name, code, given, expected, cores="__cube__", rtol=1e-5):
    return Case(name, code, given, {"c": expected}, rtol, 1e-3, 1, cores, staged=False)


def multiplied(kind, gm_a="ND", l1_a="NZ", gm_b="ND", l1_b="NZ", sums="float", n=N):
    return f"""
        auto a = Staged<{l1_a}>(Te::CopyL12L0A{{}}, Over<{gm_a}, {kind}>(aGm, {M}, {K}), {M}, {K});
        auto b = Staged<{l1_b}>(Te::CopyL12L0B{{}}, Over<{gm_b}, {kind}>(bGm, {K}, {n}), {K}, {n});
        auto c = In<Te::Location::L0C, NZ, {sums}, 16>({M}, {n});
        Multiply({M}, {n}, {K}, c, a, b);"""


STORE = f"Move(Te::CopyL0C2GM{{}}, Over<ND>(cGm, {M}, {N}), c);"


def as_pattern(matrix, pattern):
    return {"ND": matrix, "DN": matrix.T, "NZ": nz(matrix), "ZN": nz(matrix.T)}[pattern]


def route_cases():
    routes = [
        (np.float16, "half", "ND", "NZ", "ND", "NZ"),
        (np.float16, "half", "DN", "ZN", "DN", "ZN"),
        (bfloat16, "bfloat16_t", "DN", "NZ", "ND", "ZN"),
        (np.float32, "float", "ND", "ZN", "DN", "NZ"),
        (np.float32, "float", "NZ", "NZ", "ZN", "ZN"),
        (np.int8, "int8_t", "DN", "ZN", "ND", "NZ"),
    ]
    for dtype, kind, *patterns in routes:
        a, b = draw((M, K), dtype), draw((K, N), dtype)
        code = multiplied(kind, *patterns, sums="int32_t" if dtype is np.int8 else "float") + STORE
        given = {"a": as_pattern(a, patterns[0]), "b": as_pattern(b, patterns[2])}
        yield case("-".join([kind, *patterns]), code, given, product(a, b))


A, B = draw((M, K)), draw((K, N))
C, BOTH = product(A, B), {"a": A, "b": B}


def leaving_cases():
    start = multiplied("half")
    code = f"Move(Te::CopyL0C2GM{{}}, Over<Te::DNLayoutPtn>(cGm, {M}, {N}), c);"
    yield case("to-dn-halves", start + code, BOTH, C.T.astype(np.float16), rtol=2e-3)
    code = (
        f"Te::Copy(Te::MakeCopy(Te::CopyL0C2GM{{}}, Rectified{{}}), Over<NZ, float, 16>(cGm, {M}, {N}), c);"
    )
    yield case("rectified-nz", start + code, BOTH, nz(np.maximum(C, 0), 16))
    code = f"Move(Te::CopyL0C2GM{{}}, Over<ND>(cGm, {M}, {N}), c, {quantiser(0.5)});"
    yield case("one-scale", start + code, BOTH, C / 2)
    scales = random.uniform(0.5, 2, N)
    code = f"""auto q = In<Te::Location::L1, ND, uint64_t>(1, {N});
        Move(Te::CopyGM2L1{{}}, q, Over<ND>(qGm, 1, {N}));
        Move(Te::CopyL12FB{{}}, In<Te::Location::FIXBUF, ND, uint64_t>(1, {N}), q);
        Move(Te::CopyL0C2GM{{}}, Over<ND>(cGm, {M}, {N}), c, q);"""
    yield case("a-scale-for-each", start + code, {**BOTH, "q": quantiser(scales)}, C * as_scale(scales))
    code = f"""__ubuf__ float own[{M // 2 * N}];
        auto ub = Te::MakeTensor(Te::MakeMemPtr(own), Te::MakeFrameLayout<ND>({M}, {N}));
        Te::Copy(Te::MakeCopy(Te::CopyL0C2UB{{}}, Halved{{}}), ub, c);
        if ASCEND_IS_AIC {{ CrossCoreSetFlag<2, PIPE_FIX>(0); return; }}
        CrossCoreWaitFlag(0);
        const auto part = MakeShape({M // 2}, {N});
        const auto start = MakeCoord({M // 2} * GetSubBlockIdx(), 0);
        Move(Te::CopyUB2GM{{}}, Over<ND>(cGm, {M}, {N}).Slice(start, part),
             Te::Slice(ub, MakeCoord(0, 0), part));"""
    yield case("halves-in-ub", start + code, BOTH, C, "__mix__(1, 2)")


def into_ub(name, emptying, expected, pipe="PIPE_FIX", first=0):
    """The cube core fills `own` in the vector cores from `first` on, and each stores it as a part of c."""
    each = expected.size // (2 - first)
    code = f"""{multiplied("half", n=64)} __ubuf__ {type_name(expected.dtype)} own[{each}]; {emptying}
        if ASCEND_IS_AIC {{ CrossCoreSetFlag<2, {pipe}>(0); return; }}
        CrossCoreWaitFlag(0);
        if (GetSubBlockIdx() < {first}) return;
        auto part = Over<ND>(cGm[{each} * (GetSubBlockIdx() - {first})], 1, {each});
        Move(Te::CopyUB2GM{{}}, part, On<ND>(own, 1, {each}));"""
    return case(name, code, {"a": A, "b": B[:, :64].copy()}, expected, "__mix__(1, 2)", 2e-3)


def trait_cases():
    start, c = multiplied("half"), C[:, :64].copy()
    code = f"""auto ub = On<ND>(own, {M}, 64);
        Te::Copy(Te::MakeCopy(Te::CopyL0C2UB{{}}).with(Te::FixpipeParams(0, true)), ub, c);"""
    yield into_ub("second-vector-core", code, c, first=1)
    code = f"""auto rows = Te::MakePatternLayout<ND, Te::LayoutTraitDefault<float>>(
            MakeShape(MakeShape(Te::_1(), {M}), MakeShape(Te::_1(), 64)),
            MakeStride(MakeStride(Te::_0(), 32), MakeStride(Te::_0(), Te::_1())));
        auto ub = Te::MakeTensor(Te::MakeMemPtr(own), rows);
        Te::Copy(Te::MakeCopy(Te::CopyL0C2UB{{}}, HalvedColumns{{}}), ub, c);"""
    yield into_ub("halves-of-n", code, np.stack(np.hsplit(c, 2)))
    code = f"""auto l1 = In<Te::Location::L1, NZ, half>({M}, {N});
        auto left = In<Te::Location::L0A, NZ, half>({M}, {N});
        Move(Te::CopyL0C2L1{{}}, l1, c); Move(Te::CopyL12L0A{{}}, left, l1);
        Multiply({M}, {N}, {K}, c, left, b);"""
    again = product(c.astype(np.float16), B)
    yield replace(case("back-through-l1", start + code + STORE, BOTH, again), atol=0.1)
    code = f"Te::Copy(Te::MakeCopy(Te::CopyL0C2GM{{}}, Split{{}}), Over<NZ, float, 8>(cGm, {M}, {N}), c);"
    yield case("split-channels", start + code, BOTH, nz(C, 8))
    code = f"""const auto adding = Te::MakeMmad(Te::MmadOperation{{}});
        Te::Mmad(adding.with(Te::MmadParams({M}, {N}, {K}, 3, false)), c, a, b);
        Te::Copy(Te::MakeCopy(Te::CopyL0C2GM{{}}).with(Te::FixpipeParams(3)), Over<ND>(cGm, {M}, {N}), c);"""
    yield case("adds-under-a-unit-flag", start + code, BOTH, 2 * C)
    code = f"Multiply({M}, {N}, {K}, c, a, b, c); {STORE}"
    yield case("bias-in-l0c", start + code, BOTH, 2 * C)
    code = f"""auto row = In<Te::Location::L1, ND, half>(16, 16);
        auto a = In<Te::Location::L0A, NZ, half>(16, 16);
        Move(Te::CopyGM2L1{{}}, row, Over<ND>(aGm, 16, 16));
        Move(Te::CopyL12L0A{{}}, a, Te::MakeTensor(row.Data(), a.Layout()));
        auto b = Staged<NZ>(Te::CopyL12L0B{{}}, Over<ND>(bGm, {K}, {N}), {K}, {N});
        auto c = In<Te::Location::L0C, NZ, float, 16>(1, {N});
        Multiply<OfVector>(1, {N}, {K}, c, a, b); Move(Te::CopyL0C2GM{{}}, Over<ND>(cGm, 1, {N}), c);"""
    yield case("gemv", code, BOTH, C[:1])
    # hifloat8_t holds these sums exactly, so no way of rounding changes them.
    codes, values = draw_small((M, N), "hifloat8_t")
    code = f"""Te::Copy(Te::MakeCopy(Te::CopyL0C2GM{{}}, Hybrid{{}}), Over<ND, hifloat8_t>(cGm, {M}, {N}), c,
                        {quantiser(0.5)});"""
    given = {
        "a": np.eye(M, K, dtype=np.float16),
        "b": np.pad(2 * values, ((0, K - M), (0, 0))).astype(np.float16),
    }
    yield case("hybrid-rounding", start + code, given, codes)


def batch_case():
    a, b, bias = draw((3, 32, 32)), draw((3, 32, 48)), draw((3, 1, 48))
    code = """
        __cbuf__ half a1[3 * 32 * 32], b1[3 * 32 * 48], bias1[3 * 48];
        __ca__ half a0[3 * 32 * 32];
        __cb__ half b0[3 * 32 * 48];
        __cc__ float c0[3 * 32 * 48];
        __biasbuf__ float table[3 * 48];
        auto a = On<NZ>(a0, 3, 32, 32);
        auto b = On<ZN>(b0, 3, 32, 48);
        auto bias = On<ND>(table, 3, 1, 48);
        auto c = Te::MakeTensor(Te::MakeMemPtr(c0), Te::MakeFrameLayout<NZ>(3, 32, 48));
        Move(Te::CopyGM2L1{}, On<NZ>(a1, 3, 32, 32), Over<ND>(aGm, 3, 32, 32));
        Move(Te::CopyGM2L1{}, On<NZ>(b1, 3, 32, 48), Over<ND>(bGm, 3, 32, 48));
        Move(Te::CopyGM2L1{}, On<ND>(bias1, 3, 1, 48), Over<ND>(biasGm, 3, 1, 48));
        Move(Te::CopyL12L0A{}, a, On<NZ>(a1, 3, 32, 32));
        Move(Te::CopyL12L0B{}, b, On<NZ>(b1, 3, 32, 48));
        Move(Te::CopyL12BT{}, bias, On<ND>(bias1, 3, 1, 48));
        for (int i = 0; i < 3; ++i) {
            auto one = [&](auto all) {
                return all.Slice(MakeCoord(i, MakeCoord(0, 0)), MakeShape(1, MakeShape(99, 99)));
            };
            Multiply(32, 48, 32, one(c), one(a), one(b), one(bias));
        }
        Move(Te::CopyL0C2GM{}, Over<ND>(cGm, 3, 32, 48), c);"""
    expected = np.stack([product(x, y) for x, y in zip(a, b, strict=True)]) + bias
    return case("batches-in-declared-arrays", code, {"a": a, "b": b, "bias": bias}, expected)


def by_pairs(codes):
    return codes.reshape(len(codes), -1, 2).transpose(1, 0, 2).copy()


def scaled_cases():
    k = 128
    forms = [
        ("fp4x2_e2m1_t", "ScaleAND", "ScaleBDN", np.copy),
        ("fp8_e5m2_t", "ScaleADN", "ScaleBND", by_pairs),
        ("fp8_e4m3fn_t", "ZZ", "NN", scale_blocks),
    ]
    for kind, left, right, store in forms:
        (a, x), (b, y) = draw_small((M, k), kind), draw_small((N, k), kind)
        (p, rows), (q, columns) = draw_scales(M, k), draw_scales(N, k)
        code = f"""__ca__ {kind} a0[48 * {k}];
            __cb__ {kind} b0[{N * k}];
            using E8 = fp8_e8m0_t;
            auto a = On<NZ>(a0, {M}, {k});
            auto b = On<ZN>(b0, {k}, {N});
            auto p = Te::MakeTensor(Te::MakeMemPtr<Te::Location::L0ScaleA, E8>(uint64_t(a0) / 16),
                                    Te::MakeFrameLayout<ZZ, 2>({M}, 4));
            auto q = Te::MakeTensor(Te::MakeMemPtr<Te::Location::L0ScaleB, E8>(uint64_t(b0) / 16),
                                    Te::MakeFrameLayout<NN>(4, {N}));
            ThroughL1(Te::CopyL12L0A{{}}, a, Over<ND, {kind}>(aGm, {M}, {k}));
            ThroughL1(Te::CopyL12L0B{{}}, b, Over<DN, {kind}>(bGm, {k}, {N}));
            ThroughL1(Te::CopyL12L0ScaleA{{}}, p, Over<Te::{left}LayoutPtn, E8, 2>(pGm, {M}, 4));
            ThroughL1(Te::CopyL12L0ScaleB{{}}, q, Over<Te::{right}LayoutPtn, E8, 2>(qGm, 4, {N}));
            auto c = In<Te::Location::L0C, NZ, float, 16>({M}, {N});
            Multiply<Scaled>({M}, {N}, {k}, c, a, b); {STORE}"""
        given = {"a": stored(a, kind), "b": stored(b, kind), "p": store(p), "q": store(q)}
        yield case(f"{kind}-{left}", code, given, np.float32((x * rows) @ (y * columns).T), rtol=1e-4)


def vector_cases():
    x = draw((20, 30), np.float32)
    code = """__ubuf__ float rows[8 * 16], row[16];
        auto ub = On<ND>(rows, 8, 16).Slice(MakeCoord(0, 0), MakeShape(8, 11));
        Move(Te::CopyGM2UB{}, ub, Over<ND>(aGm, 20, 30).Slice(MakeCoord(12, 19), MakeShape(99, 99)));
        ub[MakeCoord(1, 2)] = Over<ND>(aGm, 20, 30)[MakeCoord(3, 4)];
        Drain();
        Move(Te::CopyUB2UB{}, On<ND>(row, 1, 8), ub.Slice(MakeCoord(1, 0), MakeShape(1, 8)));
        Move(Te::CopyUB2GM{}, Over<ND>(cGm, 9, 11), ub);
        Move(Te::CopyUB2GM{}, Over<ND>(cGm, 9, 11)(MakeCoord(0, 8), MakeCoord(0, 0)), On<ND>(row, 1, 8));"""
    expected = np.pad(x[12:, 19:], ((0, 1), (0, 0)))
    expected[1, 2] = x[3, 4]
    expected[8, :8] = expected[1, :8]
    yield case("through-ub", code, {"a": x}, expected, "__vector__")
    code = """__ubuf__ half in[512], out[512];
        __cbuf__ half kept[512];
        if ASCEND_IS_AIV {
            Move(Te::CopyGM2UB{}, On<NZ>(in, 16, 32), Over<NZ>(aGm, 16, 32));
            if (GetSubBlockIdx() == 0) Move(Te::CopyUB2L1{}, On<NZ>(kept, 16, 32), On<NZ>(in, 16, 32));
            CrossCoreSetFlag<2, PIPE_MTE3>(0);
            CrossCoreWaitFlag(1);
            if (GetSubBlockIdx() == 0) Move(Te::CopyUB2GM{}, Over<NZ>(cGm, 16, 32), On<NZ>(out, 16, 32));
        } else {
            CrossCoreWaitFlag(0);
            Move(Te::CopyL12UB{}, On<NZ>(out, 16, 32), On<NZ>(kept, 16, 32));
            CrossCoreSetFlag<2, PIPE_MTE1>(1);
        }"""
    x = draw(512)
    yield case("through-l1", code, {"a": x}, x, "__mix__(1, 2)")


def offset_case():
    """Each pointer's memory shows in a cast, a declaration or a parameter."""
    a, b = draw((16, 16)), draw((16, 16))
    code = """const auto nz = Te::MakeFrameLayout<NZ, half>(16, 16);
        LocalTensor<half> kept(TPosition::A1, 1024, 256);
        auto a1 = Te::MakeTensor(Te::MakeMemPtr((__cbuf__ half*)kept.GetPhyAddr()), nz);
        auto* start = reinterpret_cast<__cbuf__ half*>(2048);
        auto b1 = Te::MakeTensor(Te::MakeMemPtr(start + 256), nz);
        __ca__ half* left = nullptr;
        { __cb__ half* left = nullptr; }
        auto a = Te::MakeTensor(Te::MakeMemPtr(left), nz);
        auto b = [](__cb__ half* left) {
            return Te::MakeTensor(Te::MakeMemPtr(left), Te::MakeFrameLayout<ZN, half>(16, 16));
        }(nullptr);
        auto c = Te::MakeTensor(Te::MakeMemPtr((__cc__ float*)0), Te::MakeFrameLayout<NZ>(16, 16));
        static_assert(std::is_same_v<Te::GetMemLocation<decltype(a)>, Te::Location::L0A>);
        Move(Te::CopyGM2L1{}, a1, Over<ND>(aGm, 16, 16)); Move(Te::CopyL12L0A{}, a, a1);
        Move(Te::CopyGM2L1{}, b1, Over<ND>(bGm, 16, 16)); Move(Te::CopyL12L0B{}, b, b1);
        Multiply(16, 16, 16, c, a, b); Move(Te::CopyL0C2GM{}, Over<ND>(cGm, 16, 16), c);"""
    return case("plain-offsets", code, {"a": a, "b": b}, product(a, b))


CASES = [
    *route_cases(),
    *leaving_cases(),
    *trait_cases(),
    batch_case(),
    offset_case(),
    *scaled_cases(),
    *vector_cases(),
]
TABLE = Table(CASES, PRELUDE + LAYOUTS, ("--npu-arch=dav-3510",))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_agrees_with_numpy(case):
    TABLE.check(case, OPSBUILD_EMU_CHECK="1")
