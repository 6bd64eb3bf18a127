"""The element-wise high-level APIs, reductions along an axis, broadcasting and filters."""

import math

import numpy as np
from support.kernels import Case, Table, bfloat16, type_name
from support.samples import FLOATS, Samples, bits, per_block, tolerance

samples = Samples(5)
COUNT = 301
ROOMY = "auto t = Scratch<uint8_t>(8192);"


def swish(x, beta):
    return x / (1 + np.exp(-beta * x))


def gelu(x):
    return x * (1 + np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x**3))) / 2


def faster_gelu_v2(x):
    return x * (np.copysign(0.5 - 0.1444 * (np.minimum(np.abs(0.7071 * x), 1.769) - 1.769) ** 2, x) + 0.5)


def lgamma(x):
    return np.inf if x <= 0 and x == np.floor(x) else math.lgamma(x)


EXACT = {
    "Ceil": np.ceil,
    "Floor": np.floor,
    "Round": np.rint,
    "Trunc": np.trunc,
    "Sign": np.sign,
    "Frac": lambda x: x - np.trunc(x),
}
ROUNDED = {
    "Acos": np.arccos, "Acosh": np.arccosh, "Asin": np.arcsin, "Asinh": np.arcsinh, "Atan": np.arctan,
    "Atanh": np.arctanh, "Cos": np.cos, "Cosh": np.cosh, "Sin": np.sin, "Sinh": np.sinh, "Tan": np.tan,
    "Tanh": np.tanh, "Log": np.log, "Log2": np.log2, "Log10": np.log10, "Erf": np.vectorize(math.erf),
    "Erfc": np.vectorize(math.erfc), "Lgamma": np.vectorize(lgamma),
    "Sigmoid": lambda x: 1 / (1 + np.exp(-x)),
    "Gelu": gelu, "FasterGelu": lambda x: swish(x, 1.702), "FasterGeluV2": faster_gelu_v2,
}  # fmt: skip


DOMAINS = {"Acos": (-1, 1), "Asin": (-1, 1), "Acosh": (1, 60000), "Atanh": (0.002, 0.98), "Power": (-3, 3)}
# These round each step to half.
STEPWISE = ("Sigmoid", "Silu", "Swish", "Gelu", "FasterGelu", "FasterGeluV2", "Asin", "Acos")
# The error of the series that CANN sums for these.
COARSE = {"Asin": 1e-4, "Acos": 1e-4, "Atan": 1e-5, "Lgamma": 1e-4}


def ordinary(label, dtype):
    """Special values are in test_math_functions.py."""
    values = samples.with_special(samples.real(dtype, COUNT), [np.nan] * (label != "Sign"))
    values[-7:] = 0.5, 1.5, 2.5, -0.5, -2.5, 1, -1
    return np.clip(values, *DOMAINS.get(label, (-100, 100))).astype(dtype)


def formula_case(label, dtype, calls, function, sources="x", exact=False):
    """`calls` are the ways to compute the same result; @ stands for it."""
    given = {source: ordinary(label, dtype) for source in sources}
    result = function(*(array.astype(np.float64) for array in given.values())).astype(dtype)
    code = ROOMY + "".join(call.replace("@", f"z{number}") + ";" for number, call in enumerate(calls))
    expected = {f"z{number}": result for number in range(len(calls))}
    allowed = 0 if exact else tolerance(dtype, 16 if dtype == np.float32 else 3 if label in STEPWISE else 1)
    allowed = max(allowed, COARSE.get(label, 0))
    return Case(f"{label}-{type_name(dtype)}", code, given, expected, allowed, allowed / 2)


def formula_cases(dtype):
    name = type_name(dtype)

    def both(api, arguments):
        calls = [f"{api}(@, {arguments}, {COUNT})", f"{api}(@, {arguments}, t, {COUNT})"]
        return calls[:1] if api in ("Log", "Log10") else calls

    for api, function in {**EXACT, **ROUNDED}.items():
        yield formula_case(api, dtype, both(api, "x"), function, exact=api in EXACT)
    yield formula_case("whole-tensor", dtype, ["Sin(@, x)", f"Sin<{name}, true>(@, x, t)"], np.sin)
    yield formula_case("Exp", dtype, both(f"Exp<{name}, 0>", "x") + both(f"Exp<{name}, 12>", "x"), np.exp)
    yield formula_case(
        "Exp-one-term",
        dtype,
        both(f"Exp<{name}, 1>", "x"),
        lambda x: np.exp(np.floor(x)) * (1 + x % 1),
    )
    yield formula_case("Silu", dtype, [f"Silu(@, x, {COUNT})"], lambda x: swish(x, 1))
    yield formula_case("Swish", dtype, [f"Swish(@, x, {COUNT}, {name}(1.5))"], lambda x: swish(x, 1.5))
    for api, function in {"ClampMin": np.maximum, "ClampMax": np.minimum}.items():
        calls = [f"{api}(@, x, {name}(1), {COUNT})", f"{api}(@, x, t, {name}(1), {COUNT})"]
        yield formula_case(api, dtype, calls, lambda x, function=function: function(x, 1), exact=True)
    yield formula_case("Power-of-tensor", dtype, both("Power", f"x, {name}(3)"), lambda x: x**3)
    yield formula_case("Power-of-scalar", dtype, both("Power", f"{name}(1.5), x"), lambda x: 1.5**x)
    for api, arguments, function in [
        ("Power", "x, y", np.power),
        ("Fmod", "x, y", np.fmod),
        ("GeGLU", "x, y", lambda x, y: x * gelu(y)),
        ("ReGlu", "x, y", lambda x, y: x * np.maximum(y, 0)),
        ("SwiGLU", "x, y, 1.5F", lambda x, y: x * swish(y, 1.5)),
    ]:
        yield formula_case(api, dtype, both(api, arguments), function, "xy")


def other_formula_cases():
    euler = np.euler_gamma
    x = np.array([1, 0.5, 2, -0.5, 100, 0, -3, np.inf], np.float32)
    harmonic = sum(1 / k for k in range(1, 100))
    half = -euler - 2 * np.log(2)
    expected = np.array(
        [-euler, half, 1 - euler, half + 2, harmonic - euler, -np.inf, np.nan, np.inf], np.float32
    )
    yield Case("Digamma", "Digamma(z, x, 8);", {"x": x}, {"z": expected}, 1e-6)
    x, y = np.array([2, -3, 7, 0, 1, -1, 5, 3], np.int32), np.array([10, 3, 0, 0, -4, -3, -1, 19], np.int32)
    expected = {"z": np.array([1024, -27, 1, 1, 1, -1, 0, 3**19], np.int32), "w": x**2}
    yield Case("Power-int32", "Power(z, x, y); Power(w, x, 2);", {"x": x, "y": y}, expected)
    x, y = samples.whole(np.int16, COUNT, -200, 200), samples.whole(np.int16, COUNT, -200, 200)
    expected = {"z": x ^ y, "w": (x ^ y).sum(keepdims=True).astype(np.int16)}
    yield Case("Xor", f"Xor(z, x, y); ReduceXorSum(w, x, y, {COUNT});", {"x": x, "y": y}, expected)
    given = {"x": np.full(16, 30000, np.int16), "y": np.zeros(16, np.int16)}
    yield Case(
        "ReduceXorSum-saturates", "ReduceXorSum(z, x, y, 16);", given, {"z": np.array([32767], np.int16)}
    )
    x, z = samples.whole(np.float16, COUNT), samples.whole(np.float32, COUNT)
    yield Case("Axpy", f"{ROOMY} Axpy(z, x, half(3), t, {COUNT});", {"x": x, "z": z}, {"z": z + 3 * x})
    x, y = samples.whole(bfloat16, 32, 1, 8), samples.whole(bfloat16, 32)
    yield Case(
        "ReGlu-bfloat16",
        "ReGlu(z, x, y, 32);",
        {"x": x, "y": y},
        {"z": (x * np.maximum(y, 0)).astype(bfloat16)},
    )
    for dtype, first, step in [
        (np.int16, -5, 3),
        (np.int32, 2**24 + 1, 7),
        (np.float16, 1, 0.5),
        (np.float32, -2, 0.25),
    ]:
        name, expected = type_name(dtype), (first + step * np.arange(COUNT)).astype(dtype)
        code = "".join(
            f"{api}<{name}>({to}, {first}, {step}, {COUNT});"
            for api, to in [("Arange", "z"), ("ArithProgression", "w")]
        )
        yield Case(f"Arange-{name}", code, {}, {"z": expected, "w": expected})


def padded(rows, filler=99):
    extra = -rows.shape[1] % per_block(rows.dtype)
    return np.pad(rows, ((0, 0), (0, extra)), constant_values=filler)


def axis_cases():
    for kind, function, dtype, low, high in [
        ("Sum", np.sum, np.float32, -8, 8),
        ("Mean", np.mean, np.float32, -8, 8),
        ("Prod", np.prod, np.float32, 1, 2),
        ("Max", np.max, np.float16, -99, 8),
        ("Min", np.min, np.float32, -8, 99),
        ("Any", np.any, np.uint8, 0, 1),
        ("All", np.all, np.float32, 0, 1),
    ]:
        name, x = type_name(dtype), samples.whole(dtype, (5, 11), low, high)
        x[1], x[3] = low, high
        if kind in ("Sum", "Max", "Min"):
            x[2, 4] = np.nan
        code = f"""{ROOMY} const uint32_t shape[] = {{5, 11}};
            Reduce{kind}<{name}, Pattern::Reduce::AR>(z, x, shape, true);
            Reduce{kind}<{name}, Pattern::Reduce::RA, true>(w, x, t, shape, true);"""
        expected = {"z": function(x, 1).astype(dtype), "w": function(x, 0).astype(dtype)}
        yield Case(f"Reduce{kind}", code, {"x": padded(x)}, expected, 1e-6)
    for dtype in FLOATS:
        name, x = type_name(dtype), samples.whole(dtype, (3, 150))
        shape = f"{{3, {padded(x).shape[1]}, 150}}"
        code = f"{ROOMY} Sum(z, x, t, SumParams{shape}); Mean<{name}, float>(w, x, MeanParams{shape});"
        yield Case(
            f"Sum-and-Mean-{name}",
            code,
            {"x": padded(x)},
            {"z": x.sum(1), "w": x.mean(1)},
            tolerance(dtype, 1),
        )
        x = samples.whole(dtype, (3, 32))
        code = f"""{ROOMY} static constexpr CumSumConfig down{{false, false, false}};
            CumSum(z, last, x, {{3, 32}}); CumSum<{name}, down>(w, unused, x, t, {{3, 32}});"""
        expected = {"z": x.cumsum(1), "last": x[-1].cumsum(), "w": x.cumsum(0), "unused": np.zeros(32, dtype)}
        yield Case(f"CumSum-{name}", code, {"x": x}, expected)
    x = np.full(16, 60000, np.float16)
    code = "Mean(z, x, MeanParams{1, 16, 16}); Mean<half, float>(w, x, MeanParams{1, 16, 16});"
    yield Case("Mean-accumulator", code, {"x": x}, {"z": np.array([np.inf], np.float16), "w": x[:1]})


def shape_cases():
    for dtype in (np.uint8, *FLOATS):
        name = type_name(dtype)
        for label, source, target, axis in [
            ("column", (5, 1), (5, 13), 1),
            ("row", (1, 32), (3, 32), 0),
            ("element", (1,), (37,), 0),
            ("same", (2, 7), (2, 7), 1),
        ]:
            x = samples.whole(dtype, source, 0, 99)
            shapes = [", ".join(map(str, shape)) for shape in (target, source)]
            arguments = f"<{name}, {len(source)}, {axis}>"
            code = f"""{ROOMY} const uint32_t to[] = {{{shapes[0]}}}, from[] = {{{shapes[1]}}};
                Broadcast{arguments}(z, x, to, from); BroadCast{arguments}(w, x, to, from, t);"""
            expected = np.broadcast_to(x, target).copy()
            yield Case(f"Broadcast-{label}-{name}", code, {"x": x}, {"z": expected, "w": expected})


def filter_cases(dtype):
    name, x = type_name(dtype), samples.real(dtype, (3, 48))
    keep = samples.whole(np.uint8, (3, 48), 0, 1)
    packed = bits(keep).reshape(3, 6)
    for mode, mask in enumerate([padded(keep), keep, packed, padded(packed)], 1):
        code = f"""{ROOMY} DropOutShapeInfo info; info.firstAxis = 3; info.srcLastAxis = 48;
            info.maskLastAxis = {mask.shape[1]};
            DropOut(z, x, m, 0.5F, info); DropOut<{name}, false, {mode}>(w, x, n, t, 0.5F, info);"""
        yield Case(
            f"DropOut-{mode}-{name}",
            code,
            {"x": x, "m": mask, "n": mask},  # A call closes the gaps in its mask, so each has its own.
            {"z": x * keep * 2, "w": x * keep * 2},
            atol=1e-9,
        )
    # Select leaves its scalar where a DropOut with isInitBitMode expects zero.
    code = f"""{ROOMY} DropOutShapeInfo info{{{{3, 48, 6}}}}; DropOutBitModeInit(t);
        DropOut<{name}, true, DROPOUT_MODE_BIT_ALIGN>(z, x, m, t, 0.5F, info); PipeBarrier<PIPE_V>();
        Select(v, x, {name}(7), k, t, SelectWithBytesMaskShapeInfo{{{{1, 144, 144}}}}); PipeBarrier<PIPE_V>();
        DropOut<{name}, true>(w, x, m, t, 0.5F, info); DropOutBitModeInit();
        DropOut<{name}, true>(v, x, m, t, 0.5F, info);"""
    expected = {"z": x * keep * 2, "w": np.where(keep, x, dtype(7)) * 2, "v": x * keep * 2}
    yield Case(f"DropOutBitModeInit-{name}", code, {"x": x, "m": packed, "k": keep}, expected, atol=1e-9)
    for mask_type in (bool, np.int32):
        mask = np.pad(keep * 3, ((0, 0), (0, 16))).astype(mask_type)
        code = f"""{ROOMY} SelectWithBytesMaskShapeInfo info; info.firstAxis = 3; info.srcLastAxis = 48;
            info.maskLastAxis = 64; Select(z, x, {name}(7), m, t, info);
            SelectWithBytesMask(w, {name}(7), x, n, t, info);"""
        expected = {"z": np.where(keep, dtype(7), x), "w": np.where(keep, x, dtype(7))}
        yield Case(f"Select-{type_name(mask_type)}-{name}", code, {"x": x, "m": mask, "n": mask}, expected)


with np.errstate(all="ignore"):
    TABLE = Table(
        [
            *(case for cases in (formula_cases, filter_cases) for dtype in FLOATS for case in cases(dtype)),
            *other_formula_cases(),
            *axis_cases(),
            *shape_cases(),
        ]
    )


@TABLE.each
def test_agrees_with_numpy(case):
    TABLE.check(case, OPSBUILD_EMU_CHECK="1")
