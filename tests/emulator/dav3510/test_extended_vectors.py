"""The vector instructions, forms and element types that dav-3510 adds."""

import ml_dtypes
import numpy as np
from support.kernels import Case, Table, bfloat16, type_name

half, single = np.float16, np.float32
random = np.random.default_rng(2)
X, Y = (random.uniform(0.5, 4, (2, 128)) * random.choice([-1, 1], (2, 128))).astype(single)
LONG, OTHER = random.integers(-(2**62), 2**62, (2, 70))
BY_MASK = "40, 2, {1, 1, 8, 8}"
MASKED = np.arange(128) % 64 < 40


def scalar_cases():
    code = f"""static constexpr BinaryConfig first{{0}};
        Subs(a, x, 2, 128); Subs(b, 2.0F, x, 128); Divs(c, x, y[3], 128);
        Divs<BinaryDefaultType, true, first>(d, y[5], x, 128); Subs(e, 1, x, {BY_MASK});
        Adds(f, 3.0F, x, 128); Muls(g, x, y[8], {BY_MASK}); Maxs<BinaryDefaultType>(h, x, 0, 128);
        Mins(i, -1.0F, x, 128); Duplicate(j, y[7], 128);"""
    results = [
        X - 2,
        2 - X,
        X / Y[3],
        Y[5] / X,
        np.where(MASKED, 1 - X, 0),
        X + 3,
        np.where(MASKED, X * Y[8], 0),
    ]
    results += [np.maximum(X, 0), np.minimum(X, -1), np.full(128, Y[7])]
    yield Case("either-side", code, {"x": X, "y": Y}, dict(zip("abcdefghij", results, strict=True)))
    code = "Ands(a, x, 0xf0f0f0f0f0, 70); Ors(b, x, y[1], 70); Divs(c, x, -1000, 70); Subs(d, 5, x, 70);"
    results = [LONG & 0xF0F0F0F0F0, LONG | OTHER[1], np.sign(-LONG) * (abs(LONG) // 1000), 5 - LONG]
    yield Case("integers", code, {"x": LONG, "y": OTHER}, dict(zip("abcd", results, strict=True)))
    code = """static constexpr BinaryConfig first{0}; constexpr auto mode = SELMODE::VSEL_TENSOR_SCALAR_MODE;
        Compares(less, 1.0F, x, CMPMODE::LT, 128); Compares(more, x, y[2], CMPMODE::GE, 128);
        PipeBarrier<PIPE_V>(); Select(a, less, 9.0F, x, mode, 128);
        Select<BinaryDefaultType, uint8_t, first>(b, more, y[1], x, mode, 128);
        Select<BinaryDefaultType, uint8_t, true, DEFAULT_BINARY_CONFIG>(c, more, x, y, mode, 40, 2, {});
        MulsCast(h, 3.0F, x, 128); MulsCast(k, ties, ties[2], 2);"""
    less, more = X > 1, Y[2] <= X
    expected = {"less": np.packbits(less, bitorder="little"), "more": np.packbits(more, bitorder="little")}
    expected |= {"a": np.where(less, 9, X), "b": np.where(more, Y[1], X), "h": (3 * X).astype(half)}
    expected |= {"c": np.where(MASKED, np.where(more, X, Y[0]), 0), "k": half([2050, -2050])}
    yield Case("choices", code, {"x": X, "y": Y, "ties": single([1024.5, -1024.5, 2])}, expected)


def precision_cases():
    tiny = 2.0**-130
    calls = {
        "Exp": ([-90, 1], np.exp, [0, np.e]),
        "Ln": ([tiny, 1], np.log, [-np.inf, 0]),
        "Sqrt": ([tiny, 4], np.sqrt, [0, 2]),
        "Rsqrt": ([tiny, 4], lambda x: x**-0.5, [np.inf, 0.5]),
        "Reciprocal": ([2.0**127, 4], np.reciprocal, [0, 0.25]),
        "Div": ([tiny, 4], lambda x: x / x, [np.nan, 1]),
    }
    for name, (x, function, flushed) in calls.items():
        sources = "x, x" if name == "Div" else "x"
        code = f"""static constexpr {name}Config kept{{{name}Algo::PRECISION_1ULP_FTZ_FALSE}}, usual;
            {name}(a, {sources}, 2); {name}<float, usual>(b, {sources}, 2);
            {name}<float, kept>(c, {sources}, 2); {name}<float, true, kept>(d, {sources}, 2, 1, {{}});"""
        exact = function(np.float64(x)).astype(single)
        expected = {"a": single(flushed), "b": single(flushed), "c": exact, "d": exact}
        yield Case(f"subnormals-{name}", code, {"x": single(x)}, expected, rtol=2e-7)
    code = """static constexpr SqrtConfig fast{SqrtAlgo::FAST_INVERSE}; Sqrt<float, fast>(z, x, 3);
        static constexpr ExpConfig kept{ExpAlgo::PRECISION_1ULP_FTZ_FALSE};
        Exp(a, h, 1); Exp<half, kept>(b, h, 1);"""
    expected = {"z": single([2.0**-65, 3, 0]), "a": half([0]), "b": half([np.exp(-12)])}
    yield Case("fast-root-and-half", code, {"x": single([tiny, 9, 2.0**127]), "h": half([-12])}, expected)


def function_cases():
    h, k = X.astype(half), Y.astype(half)
    code = """Neg(a, x, 128); Prelu(b, x, y, 128); FusedAbsSub(c, x, y, 128); Copy(d, x, 128); Not(e, x, 128);
        Neg(f, h, 128); Neg(g, n, 70);"""
    results = [-X, np.where(X > 0, X, X * Y), abs(X - Y), X, (~X.view(np.int32)).view(single), -h, -LONG]
    given = {"x": X, "y": Y, "h": h, "n": LONG}
    yield Case("functions", code, given, dict(zip("abcdefg", results, strict=True)))
    code = "ExpSub(a, x, y, 128); FusedExpSub(b, h, k, 128);"
    expected = {"a": np.exp(X - Y), "b": np.exp(h.astype(single) - k)}
    yield Case("exp-sub", code, {"x": X, "y": Y, "h": h, "k": k}, expected, rtol=3e-7)
    for dtype in (single, half, bfloat16):
        x = np.array([0.5, 1.5, 2.5, -2.5, -0.25, 7.75])
        modes = {"RINT": np.rint(x), "FLOOR": np.floor(x), "CEIL": np.ceil(x), "TRUNC": np.trunc(x)}
        modes["ROUND"] = np.trunc(x + np.copysign(0.5, x))
        code = "".join(f"Truncate<{type_name(dtype)}, RoundMode::CAST_{m}>(z{m}, x, 6);" for m in modes)
        expected = {f"z{mode}": values.astype(dtype) for mode, values in modes.items()}
        yield Case(f"truncate-{type_name(dtype)}", code, {"x": x.astype(dtype)}, expected)
    places = abs(OTHER) % 70
    code = "ShiftLeft(a, x, n, 70); ShiftRight(b, x, n, 70); Reciprocal(c, small, 4);"
    expected = {"a": LONG << places, "b": LONG >> places, "c": np.int64([1, -1, 0, -1])}
    yield Case("shifts", code, {"x": LONG, "n": places, "small": np.int64([1, -1, 5, 0])}, expected)
    for dtype, wide in ((np.int32, np.int64), (np.uint32, np.uint64)):
        x, y = LONG.astype(dtype), OTHER.astype(dtype)
        low, high = (x.astype(wide) * y).view(dtype).reshape(-1, 2).T
        yield Case(
            f"mull-{type_name(dtype)}", "Mull(a, b, x, y, 70);", {"x": x, "y": y}, {"a": low, "b": high}
        )
    for dtype in (np.uint8, half, np.int64):
        x, y = (LONG % 100).astype(dtype), (OTHER % 100).astype(dtype)
        a, b = np.stack([x, y], 1).reshape(2, 70)
        code = "Interleave(a, b, x, y, 70); DeInterleave(c, d, x, y, 70); DeInterleave(e, f, x, 70);"
        results = [a, b, *np.append(x, y).reshape(70, 2).T, x[::2], x[1::2]]
        yield Case(
            f"interleave-{type_name(dtype)}",
            code,
            {"x": x, "y": y},
            dict(zip("abcdef", results, strict=True)),
        )
    x = np.int16([30000, -30000, 5, -32768])
    code = (
        "Add(a, x, x, 4); SetCtrlSpr<53, 53>(1); Add(b, x, x, 4); Muls(c, x, int16_t(-3), 4); Abs(d, x, 4);"
    )
    wide = x.astype(np.int32)
    results = [x + x, *(z.clip(-32768, 32767).astype(np.int16) for z in (2 * wide, -3 * wide, abs(wide)))]
    yield Case("integers-saturate", code, {"x": x}, dict(zip("abcd", results, strict=True)))
    x = np.resize([1.5, 0.0, np.nan, 1 + 2**-40], 32)
    y = np.resize([1.5, -0.0, np.nan, 1], 32)
    code = "Compare(a, x, y, CMPMODE::EQ, 32); Compares(b, x, 1.5, CMPMODE::EQ, 32);"
    expected = {"a": np.packbits(x == y, bitorder="little"), "b": np.packbits(x == 1.5, bitorder="little")}
    yield Case("doubles", code, {"x": x, "y": y}, expected)


def complex_cases():
    for name, part, rtol in (("complex64", single, 1e-6), ("complex32", half, 1e-2)):
        x, y = X.astype(part), Y.astype(part)
        u, v = (values.astype(single).view(np.complex64) for values in (x, y))
        code = f"""const auto C = [](auto tensor) {{ return tensor.template ReinterpretCast<{name}>(); }};
            Add(C(a), C(x), C(y), 64); Sub(C(b), C(x), C(y), 64); Mul(C(c), C(x), C(y), 64);
            Div(C(d), C(x), C(y), 64); Muls(C(e), C(x), {name}(0, 2), 64); Divs(C(f), {name}(1), C(x), 64);
            Duplicate(C(g), {name}(1, -2), 64); Abs(size, C(x), 64);"""
        results = [u + v, u - v, u * v, u / v, u * 2j, 1 / u, np.full(64, 1 - 2j, np.complex64)]
        expected = {key: z.view(single).astype(part) for key, z in zip("abcdefg", results, strict=True)}
        yield Case(
            name, code, {"x": x, "y": y}, {**expected, "size": abs(u).astype(part)}, rtol=rtol, atol=rtol
        )
    code = """const auto wide = x.ReinterpretCast<complex64>();
        const auto narrow = h.ReinterpretCast<complex32>();
        Cast(narrow, wide, RoundMode::CAST_RINT, 64); PipeBarrier<PIPE_V>();
        Cast(a.ReinterpretCast<complex64>(), narrow, RoundMode::CAST_NONE, 64);
        Cast(b.ReinterpretCast<complex64>(), wide, RoundMode::CAST_FLOOR, 64);"""
    yield Case(
        "complex-casts",
        code,
        {"x": X},
        {"h": X.astype(half), "a": X.astype(half).astype(single), "b": np.floor(X)},
    )


def cast_cases():
    def through(name, mode, count, result="z"):
        return f"""{{ auto small = Scratch<uint8_t>(256).ReinterpretCast<{name}>();
            Cast(small, x, RoundMode::CAST_{mode}, {count}); PipeBarrier<PIPE_V>();
            Cast({result}, small, RoundMode::CAST_NONE, {count}); }}"""

    x = single([1.3, -0.01, 1e6, -np.inf, np.nan])
    for name, dtype in (("fp8_e4m3fn_t", ml_dtypes.float8_e4m3fn), ("fp8_e5m2_t", ml_dtypes.float8_e5m2)):
        code = through(name, "RINT", 5) + "SetCtrlSpr<48, 48>(0);" + through(name, "RINT", 5, "a")
        code += "SetCtrlSpr<50, 50>(1);" + through(name, "RINT", 5, "b")
        largest = float(ml_dtypes.finfo(dtype).max)
        clipped = x.clip(-largest, largest).astype(dtype).astype(single)
        expected = {"z": x.astype(dtype).astype(single), "a": np.nan_to_num(clipped), "b": clipped}
        yield Case(f"cast-{name}", code, {"x": x}, expected)
    x = np.array([2.5, -2.5, 0.3, 100], bfloat16)
    modes = {
        "RINT": [2, -2, 0.5, 6],
        "FLOOR": [2, -3, 0, 6],
        "CEIL": [3, -2, 0.5, 6],
        "ROUND": [3, -3, 0.5, 6],
    }
    code = "".join(through("fp4x2_e2m1_t", mode, 4, f"z{mode}") for mode in modes)
    code += "Cast(bytes.ReinterpretCast<fp4x2_e1m2_t>(), x, RoundMode::CAST_TRUNC, 4);"
    expected = {f"z{mode}": np.array(values, bfloat16) for mode, values in modes.items()}
    yield Case("cast-fp4", code, {"x": x}, {**expected, "bytes": np.uint8([0xF7, 0x71])})
    # Between 16 and 20, a quarter of the step is cut off. The lowest 14 bits are the threshold for that.
    x = np.append((single([17, 17]).view(np.uint32) + np.uint32([0x0F00, 0x2000])).view(single), single(1.07))
    code = through("hifloat8_t", "HYBRID", 3) + through("hifloat8_t", "ROUND", 3, "a")
    yield Case("cast-hybrid", code, {"x": x}, {"z": single([20, 16, 1.125]), "a": single([16, 16, 1.125])})
    # For a half, the threshold is a quarter, or three quarters if its last bit is set.
    x = half([17, 17 + 2**-6, 19 + 2**-6, 16.5])
    yield Case(
        "cast-hybrid-half", through("hifloat8_t", "HYBRID", 4), {"x": x}, {"z": half([20, 16, 20, 16])}
    )
    code = """Duplicate(a.ReinterpretCast<fp8_e5m2_t>(), fp8_e5m2_t(1.5), 40);
        Duplicate(b.ReinterpretCast<fp4x2_e2m1_t>(), fp4x2_e2m1_t::FromBits(0x21), 40);"""
    a = np.full(40, 1.5, ml_dtypes.float8_e5m2).view(np.uint8)
    yield Case("duplicate-small-floats", code, {}, {"a": a, "b": np.full(40, 0x21, np.uint8)})


TABLE = Table(
    [*scalar_cases(), *precision_cases(), *function_cases(), *complex_cases(), *cast_cases()],
    flags=("--npu-arch=dav-3510",),
)


@TABLE.each
def test_extended_vectors(case):
    TABLE.check(case)
