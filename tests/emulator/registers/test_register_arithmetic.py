"""Reg's lane-by-lane instructions and conversions, against NumPy and the documented edge values."""

import ml_dtypes
import numpy as np
import pytest
from support.registers import bfloat16, mask_of, numbers, some, table, vector

f16, f32, i8, u8, i16, u16 = np.float16, np.float32, np.int8, np.uint8, np.int16, np.uint16
i32, u32, i64, u64 = np.int32, np.uint32, np.int64, np.uint64
pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def fused(a, b, c):
    return a * b + c if a.dtype.kind in "iu" else a.astype(float) * b.astype(float) + c.astype(float)


# By the call: its result from x, y and the destination's old values, and the types to try.
# "pair" is int64 with RegTraitNumTwo.
LANEWISE = {
    "Add(R, x, y, some)": (lambda x, y, z: x + y, [f32, f16, bfloat16, i8, u32, i64, "pair"]),
    "Sub(R, x, y, some)": (lambda x, y, z: x - y, [f32, u16, "pair"]),
    "Mul(R, x, y, some)": (lambda x, y, z: x * y, [f16, i32, "pair"]),
    "Div(R, x, y, some)": (lambda x, y, z: x // y if x.dtype.kind == "u" else x / y, [f32, f16, u32, u64]),
    "Max(R, x, y, some)": (lambda x, y, z: np.maximum(x, y), [f32, u8, "pair"]),
    "Min(R, x, y, some)": (lambda x, y, z: np.minimum(x, y), [bfloat16, i16]),
    "And(R, x, y, some)": (lambda x, y, z: x & y, [u8, "pair"]),
    "Or(R, x, y, some)": (lambda x, y, z: x | y, [i16]),
    "Xor(R, x, y, some)": (lambda x, y, z: x ^ y, [u32]),
    "Not(R, x, some)": (lambda x, y, z: ~x, [i8, u64]),
    "Abs(R, x, some)": (lambda x, y, z: abs(x), [f16, i8, "pair"]),
    "Neg(R, x, some)": (lambda x, y, z: -x, [f32, i32, "pair"]),
    "Relu(R, x, some)": (lambda x, y, z: np.maximum(x, 0), [f16, i64]),
    "Prelu(R, x, y, some)": (lambda x, y, z: np.where(x > 0, x, x * y), [f32]),
    "LeakyRelu(R, x, 0.5F, some)": (lambda x, y, z: np.where(x > 0, x, x / 2), [f16]),
    "Adds(R, x, -3, some)": (lambda x, y, z: x - 3, [f32, i8, "pair"]),
    "Muls(R, x, 3, some)": (lambda x, y, z: x * 3, [f16, u16, i64]),
    "Maxs(R, x, 3, some)": (lambda x, y, z: np.maximum(x, 3), [f32, i16]),
    "Mins(R, x, 3, some)": (lambda x, y, z: np.minimum(x, 3), [f16, "pair"]),
    "ShiftLefts(R, x, int16_t(3), some)": (lambda x, y, z: x << 3, [u8, "pair"]),
    "ShiftRights(R, x, int16_t(5), some)": (lambda x, y, z: x >> 5, [i16, u32, i64]),
    "ShiftRights(R, x, int16_t(256), some)": (lambda x, y, z: np.where(x < 0, -1, 0), [i8]),
    "AbsSub(R, x, y, some)": (lambda x, y, z: abs(x - y), [f32, i64]),
    "FusedAbsSub(R, x, y, some)": (lambda x, y, z: abs(x - y), [f16]),
    "MulAddDst(R, x, y, some)": (fused, [f32, f16, i32, "pair"]),
    "Mula(R, x, y, some)": (fused, [u16]),
    "MulDstAdd(R, x, y, some)": (lambda x, y, z: fused(z, x, y), [f32, f16]),
    "FusedMulDstAdd(R, x, y, some)": (lambda x, y, z: fused(z, x, y), [f32]),
    "Axpy(R, x, 3.0F, some)": (lambda x, y, z: fused(x, np.array(3), z), [f32]),
    "Truncate<DefaultType, RoundMode::CAST_FLOOR>(R, x, some)": (
        lambda x, y, z: np.floor(x),
        [f32, bfloat16],
    ),
    "Truncate(R, x, some)": (lambda x, y, z: np.rint(x), [f16]),
}
MERGING = {
    "Add<DefaultType, M::MERGING>(R, x, y, some)": (lambda x, y, z: x + y, [f32, "pair"]),
    "Max<DefaultType, M::MERGING>(R, x, y, some)": (lambda x, y, z: np.maximum(x, y), [i8]),
    "Min<DefaultType, M::MERGING>(R, x, y, some)": (lambda x, y, z: np.minimum(x, y), [f16]),
    "Move(R, x, some)": (lambda x, y, z: x, [u8, i64, "pair"]),
    "Reg::Copy(R, x, some)": (lambda x, y, z: x, [f32]),
    "Select(R, x, R, some)": (lambda x, y, z: x, [f16, u64, "pair"]),
}


def lanewise_cases():
    """One case for each type, with a row of the result for each call."""
    calls = {**LANEWISE, **MERGING}
    for kind in dict.fromkeys(kind for _, kinds in calls.values() for kind in kinds):
        dtype, count = (i64, 64) if kind == "pair" else (kind, None)
        x, y, z = (numbers(dtype, seed, count) for seed in range(3))
        y = y >> (4 * y.itemsize) | 1 if y.dtype.kind == "u" else y
        code, rows = ["auto R = z;"], []
        for call in (call for call in calls if kind in calls[call][1]):
            code.append(f"R = z; {call}; Put(rowsAt + {len(rows) * x.size}, R);")
            idle = z if call in MERGING else np.zeros_like(z)
            rows.append(np.where(some(x.size), calls[call][0](x, y, z).astype(dtype), idle))
        name = kind if kind == "pair" else np.dtype(kind).name
        yield vector(
            name,
            " ".join(code),
            {"x": x, "y": y, "z": z},
            {"rows": np.stack([*rows, 0 * abs(z), 0 * abs(z)])},
        )


def function_cases():
    functions = {
        "Exp": np.exp,
        "Ln": np.log,
        "Log": np.log,
        "Log2": np.log2,
        "Log10": np.log10,
        "Sqrt": np.sqrt,
    }
    for dtype, rtol in (f32, 2e-7), (f16, 1e-3):
        x = numbers(dtype, low=0.01, high=10)
        code = " ".join(f"{name}(z{name}, x, all);" for name in functions)
        expected = {
            f"z{name}": function(x.astype(float)).astype(dtype) for name, function in functions.items()
        }
        yield vector(f"functions-{x.dtype}", code, {"x": x}, expected, rtol=rtol)
    # The values of Div's and Exp's pages.
    tiny = np.resize(np.array([0x8036A794, 0x0053E3CF], u32).view(f32), 64)
    x = np.resize(np.array([0x3F800000, 0x0014440B], u32).view(f32), 64)
    code = """static constexpr DivSpecificMode kDiv{M::ZEROING, false, DivAlgo::PRECISION_0ULP_FTZ_FALSE};
        static constexpr ExpSpecificMode kExp{M::ZEROING, ExpAlgo::PRECISION_1ULP_FTZ_FALSE};
        static constexpr SqrtSpecificMode kSqrt{M::ZEROING, false, SqrtAlgo::PRECISION_0ULP_FTZ_FALSE};
        Div(a, x, tiny, all); Div<float, &kDiv>(b, x, tiny, all);
        Duplicate(c, -103.2789306640625F); Exp<float, &kExp>(d, c, all); Exp(c, c, all);
        Sqrt(e, x, all); Sqrt<float, &kSqrt>(f, x, all);"""
    expected = {"a": [-np.inf, np.nan], "b": x / tiny, "c": [0], "d": [2**-149], "e": [1, 0], "f": np.sqrt(x)}
    expected = {key: np.resize(np.array(values, f32), 64) for key, values in expected.items()}
    yield vector("subnormals", code, {"x": x, "tiny": tiny}, expected)
    x, y = (
        np.resize(np.array(row, f16), 128)
        for row in ([-0.0, 0, np.nan, 1, 65504], [0, -0.0, 1, np.nan, 65504])
    )
    expected = {"a": [0, 0, np.nan, np.nan, 65504], "b": [-0.0, -0.0, np.nan, np.nan, 65504]}
    expected = {key: np.resize(np.array(row, f16), 128) for key, row in expected.items()}
    yield vector("zeros-and-nan", "Max(a, x, y, all); Min(b, x, y, all);", {"x": x, "y": y}, expected)
    saturated = {"a": np.resize(np.array([0, 0, 0, 0, 65504], f16), 128)}
    modes = {"before": "SetCtrlSpr<48, 48>(0);", "after": "SetCtrlSpr<48, 48>(1);"}
    yield vector("saturation", "Add(a, x, y, all);", {"x": x, "y": y}, saturated, **modes)


def integer_cases():
    x, y, places = numbers(u32), numbers(u32, 1), np.arange(64, dtype=i32)
    wide = x.astype(u64)
    expected = {"a": (wide << places.astype(u64)).astype(u32), "b": (wide >> places.astype(u64)).astype(u32)}
    code = "ShiftLeft(a, x, places, all); ShiftRight(b, x, places, all);"
    yield vector("shifts", code, {"x": x, "places": places}, expected)
    for dtype, product in (u32, wide * y), (i32, x.view(i32).astype(i64) * y.view(i32)):
        expected = {"low": product.astype(dtype), "high": (product >> 32).astype(dtype)}
        given = {"x": x.view(dtype), "y": y.view(dtype)}
        yield vector(f"Mull-{product.dtype}", "Mull(low, high, x, y, all);", given, expected)
    # Two words at a time make 64-bit sums and differences.
    p, q = numbers(u64, 2, 64), numbers(u64, 3, 64)
    words = {"p0": p, "p1": p >> 32, "q0": q, "q1": q >> 32}
    names = [("Add", "AddC", p + q), ("AddCarryOut", "AddCarryOuts", p + q)]
    names += [("Sub", "SubC", p - q), ("SubCarryOut", "SubCarryOuts", p - q)]
    for first, second, total in names:
        code = f"""MaskReg c; {first}(c, low, p0, q0, all); {second}(c, high, p1, q1, c, all);
            StoreAlign(carryAt, c);"""
        carries = mask_of(total < p if "Add" in first else p >= q)
        expected = {"low": total.astype(u32), "high": (total >> 32).astype(u32), "carry": carries}
        yield vector(second, code, {key: value.astype(u32) for key, value in words.items()}, expected)


def comparison_cases():
    modes = {"LT": np.less, "GT": np.greater, "EQ": np.equal, "LE": np.less_equal, "GE": np.greater_equal}
    modes["NE"] = np.not_equal
    for dtype, count in (f16, 128), (i8, 256), (u32, 64), (i64, 32), (u64, 64):
        x, y = (np.random.default_rng(seed).integers(-2, 3, count).astype(dtype) for seed in range(2))
        x[4:6] = np.nan if dtype == f16 else 1
        calls = [f"Reg::Compare<DefaultType, CMPMODE::{mode}>(m, x, y, some);" for mode in modes]
        calls += ["Compares<DefaultType, CMPMODE::GT>(m, x, 1, some);", "CompareScalar(m, x, 1, some);"]
        truths = [*(function(x, y) for function in modes.values()), x > 1, x == 1]
        code = "".join(f"{call} StoreAlign(bitsAt + {32 * row}, m);" for row, call in enumerate(calls))
        bits = np.stack([*(mask_of(truth & some(count)) for truth in truths), np.zeros(32, u8)])
        yield vector(f"Compare-{x.dtype}", f"MaskReg m; {code}", {"x": x, "y": y}, {"bits": bits})


def complex_cases():
    for name, part, count in ("complex64", f32, 64), ("complex64", f32, 128), ("complex32", f16, 256):
        parts = [np.rint(numbers(part, seed, count, 1, 9)) for seed in range(2)]
        x, y = (values.astype(f32).view(np.complex64) for values in parts)
        results = {
            "a": x + y,
            "b": x - y,
            "c": x * y,
            "d": x / y,
            "e": x * (2 + 1j),
            "f": np.full_like(x, 1 - 2j),
        }
        expected = {
            key: values.astype(np.complex64).view(f32).astype(part) for key, values in results.items()
        }
        size = np.zeros(256 // parts[0].itemsize, part)
        size[: x.size] = abs(x)
        code = f"""Add(a, x, y, all); Sub(b, x, y, all); Mul(c, x, y, all); Div(d, x, y, all);
            Muls(e, x, {name}(2, 1), all); Duplicate(f, {name}(1, -2)); Abs(size, x, all);"""
        types = dict.fromkeys(["x", "y", *results], name)
        given = dict(zip("xy", parts, strict=True))
        tolerance = 8 * np.finfo(part).eps
        yield vector(
            f"{name}-{count}",
            code,
            given,
            {**expected, "size": size},
            types=types,
            rtol=tolerance,
            atol=tolerance,
        )


SLOTS = ["ZERO", "ONE", "TWO", "THREE"]
ROUNDINGS = {"RINT": np.rint, "FLOOR": np.floor, "CEIL": np.ceil, "TRUNC": np.trunc}
ROUNDINGS["ROUND"] = lambda x: np.trunc(x + np.copysign(0.5, x))
SMALL = {ml_dtypes.float8_e4m3fn: "fp8_e4m3fn_t", ml_dtypes.float8_e5m2: "fp8_e5m2_t"}


def cast(source, target, slot=0, rounding=None):
    x = numbers(source) if source not in SMALL else numbers(f32, count=256).astype(source)
    lanes = 256 // max(x.itemsize, np.dtype(target).itemsize)
    chosen = slice(slot if x.size > lanes else 0, None, x.size // lanes)
    values = np.where(some(x.size), x, np.zeros_like(x))[chosen]
    if np.dtype(target).kind in "iu":
        values = ROUNDINGS[rounding](values.astype(float)) if rounding else values.astype(object)
        values = np.clip(values, np.iinfo(target).min, np.iinfo(target).max)
    z = np.zeros(256 // np.dtype(target).itemsize, target)
    z[slot if z.size > lanes else 0 :: z.size // lanes] = values
    trait = f"kTrait<RegLayout::{SLOTS[slot]}, RoundMode::{f'CAST_{rounding}' if rounding else 'UNKNOWN'}>"
    types = {key: SMALL[dtype] for key, dtype in {"x": source, "z": target}.items() if dtype in SMALL}
    name = f"Cast-{x.dtype}-{z.dtype}-{slot}-{rounding}"
    x, z = (array.view(u8) if array.dtype.type in SMALL else array for array in (x, z))
    return vector(
        name, f"Cast<DefaultType, DefaultType, {trait}>(z, x, some);", {"x": x}, {"z": z}, types=types
    )


def cast_cases():
    e4m3, e5m2 = SMALL
    exact = [(f16, f32, 1), (bfloat16, f32, 0), (i8, i32, 3), (u8, f16, 1), (i16, u32, 0), (i32, i64, 1)]
    exact += [(i32, u8, 2), (i64, i32, 1), (u32, i16, 0), (e4m3, f32, 1), (e5m2, f32, 2)]
    yield from (cast(*row) for row in exact)
    nearest = [
        (f32, f16, 1),
        (f32, bfloat16, 0),
        (i32, f32, 0),
        (i64, f32, 1),
        (f16, bfloat16, 0),
        (f32, e4m3, 3),
    ]
    yield from (cast(*row, "RINT") for row in nearest)
    for (source, target), rounding in zip(
        [(f32, i32), (f16, i8), (f16, u8), (f32, i64), (bfloat16, i32)], ROUNDINGS, strict=True
    ):
        yield cast(source, target, 0, rounding)
    x, wide = numbers(i32), numbers(i64, count=64) >> 30
    code = "Cast(z, x, some); Cast(narrow, wide, all);"
    expected = {
        "z": np.where(some(64), x, 0).astype(i64),
        "narrow": wide.clip(-(2**31), 2**31 - 1).astype(i32),
    }
    yield vector("Cast-pairs", code, {"x": x, "wide": wide}, expected)
    code = "Cast<int16_t, int32_t, kTrait<RegLayout::ZERO, RoundMode::UNKNOWN, SatMode::NO_SAT>>(z, x, all);"
    modes = {"before": "SetCtrlSpr<60, 60>(0);", "after": "SetCtrlSpr<60, 60>(1);"}
    yield vector("Cast-wraps", code, {"x": x}, {"z": (x & 0xFFFF).view(i16)}, **modes)
    halves, z = numbers(f16), numbers(f32, 1)
    code = """Cast<float, half, kTrait<RegLayout::ZERO, RoundMode::UNKNOWN, SatMode::SAT, M::MERGING>>(
        z, x, some);"""
    yield vector("Cast-merges", code, {"x": halves, "z": z}, {"z": np.where(some(64), halves[::2], z)})
    code = "Cast<float, half, layoutZMrgZ>(z, x, all); Cast<half, float, LayoutZMrgZRndRSatNS>(back, z, all);"
    back = np.where(np.arange(128) % 2 == 0, halves, f16(0))
    yield vector("Cast-borrowed-traits", code, {"x": halves}, {"z": halves[::2].astype(f32), "back": back})
    # A mask for floats has no bit for the odd halves.
    code = "MaskReg m = CreateMask<float>(); Cast<float, half, kTrait<RegLayout::ONE>>(z, x, m);"
    yield vector("Cast-mask-of-the-source", code, {"x": halves}, {"z": np.zeros(64, f32)})
    codes = numbers(u8)
    nibbles = np.stack([codes[1::4] & 15, codes[1::4] >> 4], 1).ravel()
    back = np.where(np.arange(256) % 4 == 1, codes, 0).astype(u8)
    small = {"int4x2_t": ((nibbles.astype(i8) ^ 8) - 8).astype(f16)}
    small["fp4x2_e2m1_t"] = nibbles.view(ml_dtypes.float4_e2m1fn).astype(f32).astype(bfloat16)
    for name, values in small.items():
        code = """Cast<DefaultType, DefaultType, kTrait<RegLayout::ONE>>(z, x, all);
            Cast<DefaultType, DefaultType, kTrait<RegLayout::ONE, RoundMode::CAST_RINT>>(back, z, all);"""
        yield vector(
            f"Cast-{name}", code, {"x": codes}, {"z": values, "back": back}, types={"x": name, "back": name}
        )
    codes = np.arange(256, dtype=u8).clip(1, 254)
    code = """Cast<bfloat16_t, fp8_e8m0_t, kTrait<RegLayout::ONE>>(z, x, all); auto copy = z;
        Cast<fp8_e8m0_t, bfloat16_t, kTrait<RegLayout::ONE>>(back, copy, all);"""
    expected = {
        "z": (2.0 ** (codes[1::2] - 127.0)).astype(bfloat16),
        "back": codes * (np.arange(256, dtype=u8) % 2),
    }
    yield vector("Cast-e8m0", code, {"x": codes}, expected, types={"x": "fp8_e8m0_t", "back": "fp8_e8m0_t"})


def fused_cases():
    x, y, a, b = (numbers(dtype, seed, low=-4, high=4) for seed, dtype in enumerate([f32, f32, f16, f16]))
    code = "ExpSub(z, x, y, some); FusedExpSub<float, half, RegLayout::ONE>(w, a, b, all);"
    expected = {"z": np.exp(x - y) * some(64), "w": np.exp(a[1::2].astype(f32) - b[1::2])}
    yield vector("ExpSub", code, {"x": x, "y": y, "a": a, "b": b}, expected, rtol=3e-7)
    # 2049 and 2051 lie between two halves, and go away from zero.
    x = np.resize(f32([1024.5, -1025.5, 3, 0.25]), 64)
    z, w = np.zeros((2, 128), f16)
    z[::2] = w[1::2] = np.resize([2050, -2052, 6, 0.5], 64)
    code = "MulsCast(z, x, 2.0F, all); FusedMulsCast<half, float, float, RegLayout::ONE>(w, x, 2.0F, all);"
    yield vector("MulsCast", code, {"x": x}, {"z": z, "w": w})


with np.errstate(all="ignore"):
    FAMILIES = [
        lanewise_cases,
        function_cases,
        integer_cases,
        comparison_cases,
        complex_cases,
        cast_cases,
        fused_cases,
    ]
    TABLE = table(case for family in FAMILIES for case in family())


@TABLE.each
@pytest.mark.parametrize("check", ["1", "0"])
def test_matches(case, check):
    TABLE.check(case, OPSBUILD_EMU_CHECK=check)
