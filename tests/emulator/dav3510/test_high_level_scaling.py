"""dav-3510's quantisation by a policy, and to and from the small floats."""

import ml_dtypes
import numpy as np
from support.kernels import Case, Table, bfloat16
from support.samples import Samples

samples = Samples(8)
M, N = 40, 64
E4M3, E5M2, E2M1 = ml_dtypes.float8_e4m3fn, ml_dtypes.float8_e5m2, ml_dtypes.float4_e2m1fn
# The rows and the columns that share a scale, and the policy and kDim that say so.
SHARING = {
    "tensor": (M, N, "PER_TENSOR", 1),
    "channel": (M, 1, "PER_CHANNEL", 1),
    "token": (1, N, "PER_TOKEN", 1),
    "rows": (1, 32, "PER_GROUP", 1),
    "columns": (32, 1, "PER_GROUP", 0),
}
PRELUDE = """template <typename T, typename U>
auto As(const LocalTensor<U>& all) { return all.template ReinterpretCast<T>(); }"""
SHAPE, COUNTED = f"{{{M}, {N}, 32}}", f"{{{M}, {N}, {M * N}, 32}}"


def factors(sharing, dtype, values=None):
    """A factor for each part, and the same for each element."""
    rows, columns = SHARING[sharing][:2]
    shape = -(-M // rows), N // columns
    given = (
        samples.real(dtype, shape) if values is None else samples.random.choice(values, shape).astype(dtype)
    )
    return given, given.repeat(rows, 0).repeat(columns, 1)[:M]


def stored(values):
    """The bytes of small floats. Two of 4 bits share one, the first in its low half."""
    codes = values.view(np.uint8)
    return codes[:, ::2] | codes[:, 1::2] << 4 if values.dtype == E2M1 else codes


def saturated(values, dtype):
    limit = float(ml_dtypes.finfo(dtype).max)
    return stored(np.clip(values, -limit, limit).astype(dtype))


def operands(sharing):
    return "s.GetValue(0), o.GetValue(0)" if sharing == "tensor" else "s, o"


def quantize(sharing, target, mode, convert):
    x, (s, scales), (o, offsets) = (
        samples.real(np.float32, (M, N), 90),
        *(factors(sharing, np.float32) for _ in "so"),
    )
    policy, axis = SHARING[sharing][2:]
    adds = "fp4" not in target
    code = f"""static constexpr QuantizeConfig c{{QuantizePolicy::{policy}, {int(adds)},
            RoundMode::CAST_{mode}, {axis}}};
        Quantize<c>(As<{target}>(z), x, {operands(sharing)}, {SHAPE});"""
    x /= 1 if adds else 40
    z = convert(x * scales + offsets if adds else (x * scales).astype(bfloat16).astype(np.float32))
    return Case(f"quantize-{sharing}-{target}", code, {"x": x, "s": s, "o": o}, {"z": z})


def dequantize(sharing, dtype):
    x, (s, scales) = samples.whole(np.int32, (M, N), -5000, 5000), factors(sharing, np.float32)
    policy, axis = SHARING[sharing][2:]
    code = f"""static constexpr DequantizeConfig c{{DequantizePolicy::{policy}, false, {axis}}};
        Dequantize<c>(z, x, {operands(sharing)}, Scratch<uint8_t>(32), {SHAPE});"""
    expected = {"z": (x.astype(np.float32) * scales).astype(dtype)}
    if sharing not in ("tensor", "channel"):
        code += f"""static constexpr AscendDeQuantConfig old{{false, {axis}}};
            static constexpr auto policy = AscendDeQuantPolicy::{policy};
            AscendDequant<half, int32_t, float, old, policy>(w, x, s, o, {COUNTED});"""
        expected["w"] = expected["z"]
    return Case(f"dequantize-{sharing}", code, {"x": x, "s": s, "o": s}, expected)


def antiquantize(sharing, source, dtype):
    x, (s, scales), (o, offsets) = (
        samples.real(dtype, (M, N), 20),
        *(factors(sharing, np.float16) for _ in "so"),
    )
    policy, axis = SHARING[sharing][2:]
    code = f"""static constexpr AntiQuantizeConfig c{{AntiQuantizePolicy::{policy}, true, {axis}}};
        AntiQuantize<c>(z, As<{source}>(x), {operands(sharing)}, {SHAPE});"""
    z = ((x.astype(np.float32) + offsets) * scales).astype(np.float16)
    return Case(f"antiquantize-{sharing}", code, {"x": stored(x), "s": s, "o": o}, {"z": z})


def from_four_bits():
    x = samples.real(np.float32, (M, N)).astype(E2M1)
    s, exponents = factors("rows", np.uint8, range(120, 135))
    z = (x.astype(np.float32) * 2.0 ** (exponents - 127.0)).astype(np.float16)
    code = f"""auto q = As<fp4x2_e2m1_t>(x); auto e = As<fp8_e8m0_t>(s);
        static constexpr AntiQuantizeConfig c{{AntiQuantizePolicy::PER_GROUP, false, 1}};
        AntiQuantize<c>(z, q, e, e, {SHAPE});
        AscendAntiQuant<fp4x2_e2m1_t, half, true>(w, q, e, {N}, {{0, 0, {M}, 2}});"""
    return Case("from-four-bits", code, {"x": stored(x), "s": s}, {"z": z, "w": z})


def older_names():
    """These round each step to half, except for fp8."""
    x, q = samples.real(np.float16, (M, N), 30), samples.whole(np.int8, (M, N), -128, 127)
    (s, scales), (o, offsets) = (factors("channel", np.float16) for _ in "so")
    t, tokens = factors("token", np.float16)
    code = f"""static constexpr AscendQuantConfig c{{true, 1, RoundMode::CAST_CEIL}};
        static constexpr auto byToken = AscendQuantPolicy::PER_TOKEN;
        AscendQuant<int8_t, half, half, false, c, byToken>(a, x, t, half(3), {COUNTED});
        AscendQuant(As<fp8_e4m3fn_t>(b), x, s, o); AscendQuant<fp8_e5m2_t, half>(As<fp8_e5m2_t>(d),
            x, 0.3F, 1.0F);
        static constexpr AscendAntiQuantConfig turned{{true, true}};
        static constexpr auto policy = AscendAntiQuantPolicy::PER_TOKEN;
        AscendAntiQuant<half, int8_t, half, turned, policy>(e, q, s, o, {COUNTED});
        AscendQuant(As<hifloat8_t>(f), x, 0.0F, 1.0F, 32);"""
    wide = x.astype(np.float32)
    expected = {
        "a": np.clip(np.ceil(x * tokens + np.float16(3)), -128, 127).astype(np.int8),
        "b": saturated(wide * scales + offsets, E4M3),
        "d": saturated(wide * np.float32(0.3) + 1, E5M2),
        "e": (q.astype(np.float16) + offsets) * scales,
        # HiFloat8's code for 1: the dot bits 0001, and a mantissa of 0.
        "f": np.full(32, 0b0_0001_000, np.uint8),
    }
    return Case("older-names", code, {"x": x, "q": q, "s": s, "o": o, "t": t}, expected)


def offset_width():
    """Transposed, CANN's code takes offsetWidth for the number of rows, or else the offsets' own height."""
    q, s, o = samples.whole(np.int8, (4, 32), -8, 7), *(samples.whole(np.float16, (4, 1), 1, 4) for _ in "so")
    code = """AscendAntiQuant<int8_t, half, true>(z, q, o, s, 32, {0, 3, 4, 1});
        const uint32_t shape[] = {4, 1};
        o.SetShapeInfo(ShapeInfo(2, shape));
        AscendAntiQuant<int8_t, half, true>(w, q, o, s, 32);"""
    w = (q.astype(np.float16) + o) * s
    return Case(
        "offset-width", code, {"q": q, "s": s, "o": o}, {"z": np.pad(w[:3], ((0, 1), (0, 0))), "w": w}
    )


def whole(rounded):
    return lambda values: np.clip(rounded(values), -128, 127).astype(np.int8)


CASES = [
    quantize("tensor", "int8_t", "FLOOR", whole(np.floor)),
    quantize("channel", "fp8_e4m3fn_t", "RINT", lambda values: saturated(values, E4M3)),
    # fp8 has no other mode, and takes its own.
    quantize("token", "fp8_e5m2_t", "TRUNC", lambda values: saturated(values, E5M2)),
    quantize("columns", "int8_t", "RINT", whole(np.rint)),
    quantize("rows", "fp4x2_e2m1_t", "RINT", lambda values: saturated(values, E2M1)),
    *(
        dequantize(sharing, dtype)
        for sharing, dtype in zip(SHARING, (np.float32, bfloat16, *[np.float16] * 3), strict=True)
    ),
    antiquantize("tensor", "int8_t", np.int8),
    antiquantize("channel", "fp8_e4m3fn_t", E4M3),
    antiquantize("columns", "fp8_e5m2_t", E5M2),
    from_four_bits(),
    older_names(),
    offset_width(),
]
SOME = {"x": np.ones(256, np.float32), "z": np.zeros(256, np.int8)}
GROUPED = "static constexpr QuantizeConfig c{{QuantizePolicy::PER_GROUP}}; Quantize<c>(z, x, {}, x, {{{}}});"
TWO_GROUPS = """auto h = As<half>(x);
    AscendAntiQuant<int8_t, half, true>(Scratch<half>(256), z, h, h, 128, {2, 2, 2, 2});"""
MISTAKES = {
    TWO_GROUPS: "argument",
    TWO_GROUPS.replace("2, 2, 2, 2", ""): "argument",
    TWO_GROUPS.replace("2, 2, 2, 2", "2, 1, 2, 1"): "unlike-page",
    GROUPED.format("x", "2, 48, 32"): "argument",
    GROUPED.format("x", "2, 64, 0"): "argument",
    GROUPED.format("x", "2, 64, 16"): "argument-undocumented",
    GROUPED.format("Scratch<float>(8)", "2, 64, 32") + "StageOut(zGm, z);": "unwritten-data",
}
FAULTY = [Case(f"{rule}-{at}", code, SOME) for at, (code, rule) in enumerate(MISTAKES.items())]
TABLE = Table([*CASES, *FAULTY], PRELUDE, flags=("--npu-arch=dav-3510",))


@Table(CASES).each
def test_agrees_with_numpy(case):
    TABLE.check(case, OPSBUILD_EMU_CHECK="1")


@Table(FAULTY).each
def test_the_mistake_is_found(case):
    assert [finding["rule"] for finding in TABLE.run(case, OPSBUILD_EMU_CHECK="1").findings] == [
        MISTAKES[case.code]
    ]
