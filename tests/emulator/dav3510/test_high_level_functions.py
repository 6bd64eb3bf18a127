"""dav-3510's own high-level functions of each element, and its choices of algorithm."""

import math

import numpy as np
from support.kernels import Case, Table, bfloat16, type_name
from support.samples import FLOATS, SPECIAL, Samples, tolerance

samples = Samples(18)
COUNT = 150
ROOMY = "auto t = Scratch<uint8_t>(4096);"


def anything(dtype):
    """All the bits of an integer, and the special values of a float. A third are zero."""
    if np.dtype(dtype).kind in "iu":
        values = samples.random.integers(0, 256, COUNT * np.dtype(dtype).itemsize, np.uint8).view(dtype)
    else:
        values = samples.with_special(samples.real(dtype, COUNT), SPECIAL[:3])
    return np.where(samples.random.random(COUNT) < 0.3, np.zeros(1, dtype), values)


def case(name, given, results, allowed=0.0, before=""):
    """`results` has what each call gives. In a call, @ is the destination and # the count."""
    calls = (call.replace("@", f"z{at}").replace("#", str(COUNT)) for at, call in enumerate(results))
    expected = {f"z{at}": result for at, result in enumerate(results.values())}
    label = f"{name}-{type_name(next(iter(given.values())).dtype)}"
    return Case(label, ROOMY + before + ";".join(calls) + ";", given, expected, allowed)


def bitwise(dtype):
    x, y = anything(dtype), anything(dtype)
    results = {"BitwiseAnd(@, x, y, #)": x & y, "BitwiseOr(@, x, y, #)": x | y}
    results |= {"BitwiseXor(@, x, y, #)": x ^ y, "BitwiseNot<DEFAULT_BITWISE_NOT_CONFIG>(@, x, #)": ~x}
    return case("bitwise", {"x": x, "y": y}, results)


def logical(dtype):
    x, y = anything(dtype), anything(dtype)
    y[3:5] = 0, 1
    a, b, name = x != 0, y != 0, type_name(dtype)
    results = {
        "LogicalAnd(@, x, y, #)": a & b,
        "LogicalOr(@, x, y, #)": a | b,
        "LogicalXor(@, x, y, #)": a ^ b,
        "LogicalNot(@, x, #)": ~a,
        f"LogicalAnds(@, x, {name}(1), #)": a,
        f"LogicalOrs(@, {name}(0), x, #)": a,
        "LogicalAnds(@, x, y[3], #)": a & False,
        "LogicalOrs<left>(@, y[4], x, #)": a | True,
    }
    return case(
        "logical", {"x": x, "y": y}, results, before="static constexpr LogicalOrsConfig left{false, 0};"
    )


def choosing(dtype):
    x, y, w = (anything(dtype) for _ in range(3))
    chosen = samples.random.random(COUNT) < 0.5
    one, two = np.array([1, 2], dtype)
    before = f"const {type_name(dtype)} one = 1, two = 2;"
    with np.errstate(invalid="ignore"):
        results = {
            "Clamp(@, x, y, w, #)": np.minimum(np.maximum(x, y), w),
            "Clamp(@, x, one, two, #)": np.minimum(np.maximum(x, one), two),
            "Clamp(@, x, two, y, #)": np.minimum(np.maximum(x, two), y),
            "Where(@, x, y, chosen, #)": np.where(chosen, x, y),
            "Where(@, one, y, chosen, #)": np.where(chosen, one, y),
            "Where(@, one, two, chosen, #)": np.where(chosen, one, two),
        }
    return case("choosing", {"x": x, "y": y, "w": w, "chosen": chosen}, results, before=before)


def classifying(dtype):
    x = anything(dtype)
    x[:3] = SPECIAL[:3]
    results = {"IsFinite(@, x, #)": np.isfinite(x), "IsFinite(@, x, # )": np.isfinite(x).astype(dtype)}
    if dtype != bfloat16:
        results |= {"IsInf(@, x, #)": np.isinf(x), "IsInf(@, x, t, #)": np.isinf(x).astype(dtype)}
        results |= {"IsNan(@, x, t, #)": np.isnan(x), "IsNan(@, x, #)": np.isnan(x).astype(dtype)}
    return case("classifying", {"x": x}, results)


def exact(dtype):
    x, y = samples.real(dtype, COUNT), samples.real(dtype, COUNT)
    x[:4] = 0.5, 1.5, -2.5, -0.25
    # Adding the negated product leaves only what rounding it would lose.
    w = -(x * y)
    fused = (x.astype(np.float64) * y + w).astype(dtype)
    results = {"Rint(@, x, #)": np.rint(x), "Fma(@, x, y, w, #)": fused, "Fma(@, x, y, w, t, #)": fused}
    return case("exact", {"x": x, "y": y, "w": w}, results)


def precise(dtype):
    """The usual algorithms lose these angles and small tangents."""
    given = {
        "x": samples.real(dtype, COUNT, 1e-3),
        "y": samples.real(dtype, COUNT),
        "far": samples.real(dtype, COUNT),
    }
    given["far"] *= np.sqrt(np.finfo(dtype).max)
    x, y, far = (array.astype(np.float64) for array in given.values())
    configs = {"Sin": "RADIAN_REDUCTION", "Cos": "RADIAN_REDUCTION", "Tanh": "SUBSECTION_COMPENSATION"}
    configs |= {"Erf": "SUBSECTION_POLYNOMIAL_APPROXIMATION", "Atan": "POLYNOMIAL_APPROXIMATION"}
    configs |= {"Power": "DOUBLE_FLOAT_TECH"}
    before = f"using T = {type_name(dtype)};" + "".join(
        f"[[maybe_unused]] static constexpr {api}Config k{api}{{{api}Algo::{algo}}};"
        for api, algo in configs.items()
    )
    results = {
        "Sin<T, false, kSin>(@, far, t, #)": np.sin(far),
        "Cos<T, false, kCos>(@, far)": np.cos(far),
        "SinCos(@, Scratch<T>(#), far, t, #)": np.sin(far),
        "SinCos(Scratch<T>(#), @, far, #)": np.cos(far),
        "Tanh<T, false, kTanh>(@, x, #)": np.tanh(x),
        "Erf<T, false, kErf>(@, y, t)": np.vectorize(math.erf)(y),
        "Hypot(@, far, y)": np.hypot(far, y),
        "Power<T, false, kPower>(@, y, T(3), t, #)": y**3,
        "Power<T, false, kPower>(@, T(2), y)": 2**y,
    }
    if dtype == np.float32:
        results["Atan<T, false, kAtan>(@, y, #)"] = np.arctan(y)
    results = {call: result.astype(dtype) for call, result in results.items()}
    return case("precise", given, results, tolerance(dtype, 1), before)


def integer_power(dtype):
    x, y = samples.whole(dtype, COUNT, 0, 100), samples.whole(dtype, COUNT, 0, 20)
    name = type_name(dtype)
    results = {
        "Power(@, x, y, #)": x**y,
        f"Power(@, x, {name}(5))": x**5,
        f"Power(@, {name}(3), y, t)": dtype(3) ** y,
    }
    return case("power", {"x": x, "y": y}, results)


def remainders():
    x, y = samples.real(np.float32, COUNT, 1e30), samples.real(np.float32, COUNT)
    near = samples.whole(np.float32, COUNT, 1, 1000)
    results = {
        "Fmod<float, false, iterated>(@, x, y, #)": np.fmod(x, y),
        "Fmod(@, near, seven, t)": np.fmod(near, np.float32(7)),
        "Fmod(@, near, endless)": near,
    }
    given = {"x": x, "y": y, "near": near, "seven": np.full_like(x, 7), "endless": np.full_like(x, np.inf)}
    return case(
        "fmod",
        given,
        results,
        before="static constexpr FmodConfig iterated{FmodAlgo::ITERATION_COMPENSATION};",
    )


WIDE = anything(np.int64)
BASES, EXPONENTS = (
    np.resize(np.int16([1, -1, -1, 2, 0]), COUNT),
    np.resize(np.int16([-3, -3, -2, -1, 0]), COUNT),
)
CASES = [
    *map(bitwise, (np.uint8, np.int16, np.uint32, np.int64)),
    *map(logical, (np.bool_, np.float16, np.float32, np.uint64)),
    *map(choosing, (np.int8, bfloat16, np.float32, np.int64, np.uint64)),
    *map(classifying, (*FLOATS, bfloat16)),
    *map(exact, FLOATS),
    *map(precise, FLOATS),
    *map(integer_power, (np.int8, np.uint16, np.uint32)),
    remainders(),
    case("sign", {"x": WIDE}, {"Sign(@, x)": np.sign(WIDE)}),
    case(
        "negative-powers",
        {"x": BASES, "y": EXPONENTS},
        {"Power(@, x, y)": np.resize(np.int16([1, -1, 1, 0, 1]), COUNT)},
    ),
    Case(
        "where-takes-nothing-from-the-other-source",
        "Where(z, x, Scratch<float>(64), all, 64);",
        {"x": np.ones(64, np.float32), "all": np.ones(64, bool)},
        {"z": np.ones(64, np.float32)},
    ),
]

INF, NAN, TINY = math.inf, math.nan, 1e-40
# What CANN's steps give at the edges, as their divisions, powers and logarithms take subnormals for zero.
EDGES = {
    np.float32: {
        "Log(@, x)": {TINY: -INF, -TINY: -INF, 1e-37: math.log(1e-37)},
        "Log2(@, x)": {TINY: -INF},
        "Log10(@, x)": {TINY: -INF},
        "Sigmoid(@, x)": {-87: math.exp(-87), -88: 0},
        "Silu(@, x, #)": {TINY: 0, 1e-37: 5e-38},
        "Gelu(@, x, #)": {TINY: 0},
        "Exp<float, 0>(@, x, #)": {-88: 0},
        "Exp<float, 10>(@, x, #)": {-88: 0, -INF: 0, INF: INF},
        "Cosh(@, x)": {-88: INF, 88: math.cosh(88)},
        "Sinh(@, x)": {-88: -INF},
        "Asinh(@, x)": {INF: INF, -INF: -INF},
        "Acosh(@, x)": {INF: INF},
        "Asin(@, x)": {1e-20: 0},
        "Erfc(@, x)": {9.5: 0},
        "Lgamma(@, x, #)": {TINY: INF},
        "Power(@, x, 2.0F)": {1e-20: 0},
        "Power(@, -2.0F, x)": {1e-10: NAN},
    },
    np.float16: {
        "Log(@, x)": {1e-5: -INF},
        "Log10(@, x)": {2**-20: math.log10(2**-20)},
        "Sigmoid(@, x)": {-12: 1 / (1 + math.exp(12))},
        "Silu(@, x, #)": {1e-4: 0},
        "Exp<half, 0>(@, x, #)": {-12: 0},
    },
}


def edges(dtype):
    calls, pairs = [], []
    for call, values in EDGES[dtype].items():
        at = len(pairs)
        call = call.replace("@", f"z[{at}]").replace(", x", f", x[{at}]").replace("#", "16")
        calls.append(call if "16)" in call else f"{call[:-1]}, 16)")
        pairs += [*values.items()][:1] * (16 - len(values)) + [*values.items()]
    x, z = np.array(pairs).T.astype(dtype, order="C")
    return Case(f"edges-{type_name(dtype)}", ";".join(calls) + ";", {"x": x}, {"z": z}, 1e-3)


SOFTMAX = """SoftMaxTiling tiling; SoftMax<float>(z, x, tiling, {1, 8, 1, 8});"""
AT_EDGES = [
    *map(edges, EDGES),
    Case(
        "softmax-edges",
        SOFTMAX,
        {"x": np.float32([0, -87, *[-88] * 6])},
        {"z": np.float32([1, math.exp(-87), *[0] * 6])},
        1e-5,
    ),
]

SOME = {
    "x": np.full(128, -3e30, np.float32),
    "y": np.full(128, 7, np.float32),
    "z": np.zeros(128, np.float32),
}
ITERATED = (
    "static constexpr FmodConfig c{{FmodAlgo::ITERATION_COMPENSATION, {}}}; Fmod<float, false, c>({}, x, y);"
)
MISTAKES = [
    Case("domain", ITERATED.format(2, "z"), SOME),
    Case("operand-overlap", ITERATED.format(11, "x"), SOME),
    Case("in-place", "Clamp(x, x, 0.0F, 1.0F, 128);", SOME),
    Case("temporary-size", "SinCos(y, z, x, Scratch<uint8_t>(512), 128);", SOME),
    Case("unwritten-data", "Fma(z, x, y, Scratch<float>(128), 128); DataCopy(zGm, z, 128);", SOME),
]
TABLE = Table([*CASES, *AT_EDGES, *MISTAKES], flags=("--npu-arch=dav-3510",))


@Table(CASES).each
def test_agrees_with_numpy(case):
    TABLE.check(case, OPSBUILD_EMU_CHECK="1")


@Table(AT_EDGES).each
def test_subnormals_count_as_zero(case):
    # Some of these values are outside their domains.
    TABLE.check(case, OPSBUILD_EMU_CHECK="0")


@Table(MISTAKES).each
def test_the_mistake_is_found(case):
    findings = TABLE.run(case, OPSBUILD_EMU_CHECK="1").findings
    assert case.name in [finding["rule"] for finding in findings]
