"""SIMT's functions of numbers, each against NumPy or exact arithmetic. One launch evaluates them all."""
# ruff: noqa: E501

import functools
import math
import operator
import statistics
import tempfile
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import ml_dtypes
import numpy as np
import pytest
from support import programs

COUNT = 32
INF, NAN = math.inf, math.nan
F32, F16, BF16 = np.dtype(np.float32), np.dtype(np.float16), np.dtype(ml_dtypes.bfloat16)
I32, U32, I64, U64 = map(np.dtype, (np.int32, np.uint32, np.int64, np.uint64))
TYPES = {
    F32: "float",
    F16: "half",
    BF16: "bfloat16_t",
    I32: "int",
    U32: "unsigned",
    I64: "long",
    U64: "size_t",
}
ROWS = []
QUADRATURE = np.polynomial.legendre.leggauss(200)

PROGRAM = """
#include "acl/acl.h"
#include "kernel_operator.h"
#include "simt_api/asc_fp8.h"
using namespace AscendC;
template <typename T>
__simt_callee__ T As(uint64_t bits) { return *reinterpret_cast<T*>(&bits); }
template <typename T>
__simt_callee__ uint64_t Bits(T value) {
    uint64_t bits = 0;
    *reinterpret_cast<T*>(&bits) = value;
    return bits;
}
__simt_vf__ void Apply(__gm__ uint64_t* table, int row) {
    __gm__ uint64_t* own = table + 4 * (row * blockDim.x + threadIdx.x);
    const uint64_t a = own[0], b = own[1], c = own[2];
    float real[3] = {};
    int whole = 0;
    switch (row) { CASES }
}
__global__ __vector__ void All(__gm__ uint64_t* table) {
    const int controls[] = {CONTROLS};
    for (int row = 0; row < ROWS; ++row) {
        SetCtrlSpr<60, 60>(controls[row] >> 1);
        SetCtrlSpr<48, 48>(controls[row] & 1);
        asc_vf_call<Apply>(dim3(COUNT), table, row);
    }
    SetCtrlSpr<60, 60>(1);
    SetCtrlSpr<48, 48>(1);
}
int main(int, char** argv) {
    static uint64_t words[ROWS * COUNT * 4];
    FILE* file = fopen(argv[1], "r+b");
    if (fread(words, sizeof(words), 1, file) != 1) return 2;
    aclInit(nullptr);
    aclrtSetDevice(0);
    uint64_t* table;
    aclrtMalloc(reinterpret_cast<void**>(&table), sizeof(words), ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemcpy(table, sizeof(words), words, sizeof(words), ACL_MEMCPY_HOST_TO_DEVICE);
    All<<<1, 0, nullptr>>>(table);
    const int status = aclrtSynchronizeDevice();
    aclrtMemcpy(words, sizeof(words), table, sizeof(words), ACL_MEMCPY_DEVICE_TO_HOST);
    rewind(file);
    fwrite(words, sizeof(words), 1, file);
    return fclose(file) != 0 || status != 0;
}
"""
# Bits 60 and 48 of the control register.
USUAL, EACH_DECIDES, SATURATING = 0b11, 0b01, 0b10


class Row(NamedTuple):
    code: str
    arguments: list[np.ndarray]
    expected: np.ndarray
    ulps: int
    control: int


def array(values, dtype):
    with np.errstate(all="ignore"):
        return np.array(values, np.float64 if dtype.kind not in "iu" else object).astype(dtype)


def exact(values):
    return [int(value) if values.dtype.kind in "iu" else float(value) for value in values]


def row(code, result, reference, *arguments, ulps=0, control=USUAL):
    """`code` calls the arguments x, y and z. `reference` is the results, or a function of one set of them."""
    if callable(reference):
        with np.errstate(all="ignore"):
            reference = [reference(*each) for each in zip(*map(exact, arguments), strict=True)]
    ROWS.append(Row(code, list(arguments), array(reference, result), ulps, control))


def spread(least, most, dtype=F32, seed=0):
    return array(np.random.default_rng(seed).uniform(least, most, COUNT), dtype)


def integers(dtype, seed=0):
    info = np.iinfo(dtype)
    edges = [info.min, info.max, 0, 1, 2049, 2051, 65519, 65520, 2**24 + 1, 2**24 + 3, 257, 259]
    edges += [-1, -2049, -(2**24) - 1] if info.min else []
    rest = np.random.default_rng(seed).integers(info.min, info.max, COUNT - len(edges), dtype)
    return np.roll(array([*edges, *exact(rest)], dtype), seed)


def wrapped(value, dtype):
    bits = 8 * dtype.itemsize
    return (value + (dtype.kind == "i") * 2 ** (bits - 1)) % 2**bits - (dtype.kind == "i") * 2 ** (bits - 1)


def integral(function, start, end):
    points, weights = QUADRATURE
    return float(np.sum(weights * function((points + 1) * (end - start) / 2 + start)) * (end - start) / 2)


def bessel_j(n, x):
    return integral(lambda t: np.cos(n * t - x * np.sin(t)), 0, np.pi) / np.pi


def bessel_y(n, x):
    tail = integral(lambda t: (np.exp(n * t) + (-1) ** n * np.exp(-n * t)) * np.exp(-x * np.sinh(t)), 0, 7)
    return (integral(lambda t: np.sin(x * np.sin(t) - n * t), 0, np.pi) - tail) / np.pi


def away(x):
    return math.copysign(math.floor(abs(x) + Fraction(1, 2)), x)


quantile = statistics.NormalDist().inv_cdf
WIDE, POSITIVE, UNIT = spread(-9, 9), spread(0.5, 20), spread(-0.99, 0.99)
HALVES = array([*np.arange(-3, 3.5, 0.5), *WIDE[:19]], F32)
# By the name without its f: the older name, the reference and the arguments.
OF_FLOATS = {
    "trunc": ("Trunc", np.trunc, HALVES), "floor": ("Floor", np.floor, HALVES), "ceil": ("Ceil", np.ceil, HALVES),
    "rint": ("Rint", np.rint, HALVES), "nearbyint": ("NearbyInt", np.rint, HALVES), "round": ("Round", away, HALVES),
    "fabs": ("Abs", abs, WIDE), "sqrt": ("Sqrt", np.sqrt, POSITIVE), "rsqrt": ("Rsqrt", lambda x: x**-0.5, POSITIVE),
    "cbrt": ("Cbrt", np.cbrt, WIDE), "rcbrt": ("Rcbrt", lambda x: 1 / np.cbrt(x), WIDE),
    "exp": ("Exp", np.exp, WIDE), "exp2": ("Exp2", np.exp2, WIDE), "exp10": ("Exp10", lambda x: 10**x, WIDE),
    "expm1": ("Expm1", np.expm1, UNIT), "log": ("Log", np.log, POSITIVE), "log2": ("Log2", np.log2, POSITIVE),
    "log10": ("Log10", np.log10, POSITIVE), "log1p": ("Log1p", np.log1p, UNIT),
    "logb": ("Logb", lambda x: math.frexp(x)[1] - 1, WIDE),
    "sin": ("Sin", np.sin, WIDE), "cos": ("Cos", np.cos, WIDE), "tan": ("Tan", np.tan, WIDE),
    "sinpi": ("Sinpi", lambda x: np.sin(np.pi * x), WIDE), "cospi": ("Cospi", lambda x: np.cos(np.pi * x), WIDE),
    "tanpi": ("Tanpi", lambda x: np.tan(np.pi * x), WIDE),
    "asin": ("Asin", np.arcsin, UNIT), "acos": ("Acos", np.arccos, UNIT), "atan": ("Atan", np.arctan, WIDE),
    "sinh": ("Sinh", np.sinh, WIDE), "cosh": ("Cosh", np.cosh, WIDE), "tanh": ("Tanh", np.tanh, WIDE),
    "asinh": ("Asinh", np.arcsinh, WIDE), "acosh": ("Acosh", np.arccosh, POSITIVE + 1),
    "atanh": ("Atanh", np.arctanh, UNIT), "erf": ("Erf", math.erf, WIDE / 3), "erfc": ("Erfc", math.erfc, WIDE),
    "erfinv": ("Erfinv", lambda x: quantile((x + 1) / 2) / 2**0.5, UNIT**5),
    "erfcinv": ("Erfcinv", lambda x: -quantile(x / 2) / 2**0.5, array([1e-30, 1e-9, *UNIT[2:] + 1], F32)),
    "erfcx": ("Erfcx", lambda x: math.exp(x * x) * math.erfc(x), array([25.5, *WIDE[1:]], F32)),
    "normcdf": ("Normcdf", lambda x: math.erfc(-x / 2**0.5) / 2, WIDE), "normcdfinv": ("", quantile, abs(UNIT)),
    "tgamma": ("Tgamma", math.gamma, WIDE), "lgamma": ("Lgamma", math.lgamma, WIDE),
    "j0": ("J0", lambda x: bessel_j(0, x), WIDE), "j1": ("J1", lambda x: bessel_j(1, x), WIDE),
    "y0": ("Y0", lambda x: bessel_y(0, x), POSITIVE), "y1": ("Y1", lambda x: bessel_y(1, x), POSITIVE),
    "cyl_bessel_i0": ("CylBesselI0", np.i0, WIDE * 9),
    "cyl_bessel_i1": (
        "CylBesselI1", lambda x: integral(lambda t: np.exp(x * np.cos(t)) * np.cos(t), 0, np.pi) / np.pi, WIDE),
    "fmax": ("Max", max, WIDE, UNIT[::-1]), "fmin": ("Min", min, WIDE, UNIT[::-1]),
    "fdim": ("Fdim", lambda x, y: max(x - y, 0), WIDE, UNIT), "fmod": ("Mod", math.fmod, WIDE, UNIT[::-1]),
    "remainder": ("Remainder", math.remainder, WIDE, UNIT[::-1]), "fdivide": ("", operator.truediv, WIDE, POSITIVE),
    "copysign": ("CopySign", math.copysign, WIDE, UNIT[::-1]), "atan2": ("Atan2", math.atan2, WIDE, UNIT[::-1]),
    "hypot": ("Hypot", math.hypot, WIDE, UNIT), "rhypot": ("Rhypot", lambda *x: 1 / math.hypot(*x), WIDE, UNIT),
    "pow": ("Pow", pow, POSITIVE, WIDE), "fma": ("Fma", lambda x, y, z: x * y + z, WIDE, UNIT, POSITIVE),
    "norm3d": ("Norm3d", math.hypot, WIDE, UNIT, POSITIVE),
    "rnorm3d": ("Rnorm3d", lambda *x: 1 / math.hypot(*x), WIDE, UNIT, POSITIVE),
}  # fmt: skip
for stem, (older, reference, *arguments) in OF_FLOATS.items():
    for name in [f"{stem}f", *[f"Simt::{older}"] * bool(older)]:
        row(f"{name}({', '.join('xyz'[: len(arguments)])})", F32, reference, *arguments, ulps=1)

THREE = "(real[0] = x, real[1] = y, real[2] = 2, "
for codes, result, reference in [
    (["norm4df(x, y, 2, 3)", "Simt::Norm4d(x, y, 2.F, 3.F)"], F32, lambda x, y: math.hypot(x, y, 2, 3)),
    (["rnorm4df(x, y, 2, 3)", "Simt::Rnorm4d(x, y, 2.F, 3.F)"], F32, lambda x, y: 1 / math.hypot(x, y, 2, 3)),
    ([THREE + "normf(3, real))", THREE + "Simt::Norm(3, real))"], F32, lambda x, y: math.hypot(x, y, 2)),
    ([THREE + "rnormf(3, real))", THREE + "Simt::Rnorm(3, real))"], F32, lambda x, y: 1 / math.hypot(x, y, 2)),
    (["jnf(3, y)", "Simt::Jn(3, y)"], F32, lambda x, y: bessel_j(3, y)),
    (["ynf(3, y)", "Simt::Yn(3, y)"], F32, lambda x, y: bessel_y(3, y)),
    (["ldexpf(x, 5)", "scalbnf(x, 5)", "scalblnf(x, 5)", "Simt::Ldexp(x, 5)", "Simt::ScaLbn(x, 5)"], F32,
     lambda x, y: 32 * x),
    (["frexpf(x, &whole)", "Simt::Frexp(x, whole)"], F32, lambda x, y: math.frexp(x)[0]),
    (["(frexpf(x, &whole), whole)", "ilogbf(x) + 1", "Simt::Ilogb(x) + 1"], I32, lambda x, y: math.frexp(x)[1]),
    (["modff(x, real)"], F32, lambda x, y: math.modf(x)[0]),
    (["(modff(x, real), *real)"], F32, lambda x, y: math.modf(x)[1]),
    (["remquof(x, y, &whole)", "Simt::RemQuo(x, y, &whole)"], F32, math.remainder),
    (["(remquof(x, y, &whole), whole)"], I32, lambda x, y: int(math.fmod(round(x / y), 8))),
    (["(sincosf(x, real, real + 1), real[0])", "(Simt::Sincos(x, real[0], real[1]), real[0])"], F32,
     lambda x, y: np.sin(x)),
    (["(sincosf(x, real, real + 1), real[1])"], F32, lambda x, y: np.cos(x)),
    (["(sincospif(x, real, real + 1), real[0])"], F32, lambda x, y: np.sin(np.pi * x)),
    (["(Simt::Sincospi(x, real[0], real[1]), real[1])"], F32, lambda x, y: np.cos(np.pi * x)),
    (["__fdividef(x, y)"], F32, operator.truediv),
    (["__saturatef(x / 4)"], F32, lambda x, y: np.clip(x / 4, 0, 1)),
]:  # fmt: skip
    for code in codes:
        row(code, result, reference, WIDE, POSITIVE, ulps=int(result == F32))
for code in ("nextafterf(x, y)", "Simt::NextAfter(x, y)"):
    row(code, F32, np.nextafter(WIDE, POSITIVE), WIDE, POSITIVE)
for prefix in ("l", "ll"):
    row(f"{prefix}rintf(x)", I64, round, HALVES)
    row(f"{prefix}roundf(x)", I64, lambda x: int(away(x)), HALVES)

ODD = array([0.0, -0.0, INF, -INF, NAN, 1.5, -2], F32)
for codes, reference in [
    (["isnan(x)", "Simt::IsNan(x)", "__hisnan(half(x))", "__hisnan(bfloat16_t(x))"], np.isnan),
    (["isinf(x)", "Simt::IsInf(x)", "__hisinf(half(x))", "__hisinf(bfloat16_t(x))"], np.isinf),
    (["isfinite(x)", "Simt::IsFinite(x)"], np.isfinite),
    (["signbit(x)"], np.signbit),
]:
    for code in codes:
        row(code, I32, reference(ODD).astype(int), ODD)

# What the functions' pages give where C's functions differ, or have none.
TINY = 1e-40
for code, result, values in [
    ("sqrtf(x)", F32, {TINY: 0, -1: NAN}), ("rsqrtf(x)", F32, {TINY: INF}), ("expf(x)", F32, {-90: 0, INF: INF}),
    ("exp2f(x)", F32, {-127: 0}), ("exp10f(x)", F32, {-39: 0}), ("expm1f(x)", F32, {TINY: 0, -INF: -1}),
    ("powf(x, 1)", F32, {TINY: 0}), ("fdividef(x, 1)", F32, {TINY: 0}), ("copysignf(2, x)", F32, {NAN: -2, -0.0: 2}),
    ("erfinvf(x)", F32, {1: INF, -1: -INF, 2: NAN, 0: 0}), ("erfcinvf(x)", F32, {0: INF, 2: -INF, 3: NAN}),
    ("erfcxf(x)", F32, {INF: 0, -INF: INF}), ("normcdfinvf(x)", F32, {0: -INF, 1: INF, 2: NAN}),
    ("sinpif(x)", F32, {1: 0, 0.5: 1, 3e38: NAN}), ("cospif(x)", F32, {0.5: 0, 1: -1, INF: NAN}),
    ("cyl_bessel_i1f(x)", F32, {-200: -INF, 0: 0, NAN: NAN}), ("jnf(-1, x)", F32, {1: NAN}),
    ("hypotf(x, ASCRT_NAN_F)", F32, {INF: INF, 1: NAN}), ("rhypotf(x, x)", F32, {3e38: 0, 0: INF}),
    ("(*real = x, normf(0, real))", F32, {-3: 3}), ("fmaxf(x, -0.F)", F32, {NAN: -0.0, 0: 0}),
    ("fminf(0, x)", F32, {NAN: 0, -0.0: -0.0}), ("__saturatef(x)", F32, {NAN: 0}),
    ("ilogbf(x)", I32, {0: -(2**31), NAN: -(2**31), INF: 2**31 - 1}), ("llroundf(x)", I64, {NAN: 0, INF: 2**63 - 1}),
    ("__float_as_uint(x)", U32, {-0.0: 2**31, -INF: 4286578688}), ("__float_as_int(x)", I32, {-INF: -8388608}),
    ("__int_as_float(0x40400000) + __uint_as_float(0xc0000000)", F32, {0: 1}),
]:  # fmt: skip
    row(code, result, list(values.values()), array(list(values), F32))

for name, value in {
    "INF": INF, "NAN": NAN, "NEG_ZERO": -0.0, "ZERO": 0, "ONE": 1, "MIN_DENORM": None, "MAX_NORMAL": None
}.items():  # fmt: skip
    for suffix, dtype in {"F": F32, "FP16": F16, "BF16": BF16}.items():
        info = ml_dtypes.finfo(dtype)
        extreme = float(info.max if name == "MAX_NORMAL" else info.smallest_subnormal)
        row(f"ASCRT_{name}_{suffix}", dtype, [extreme if value is None else value])
for name, value in {
    "PI": math.pi, "PIO2": math.pi / 2, "PIO4": math.pi / 4, "3PIO4": 0.75 * math.pi, "2_OVER_PI": 2 / math.pi,
    "SQRT_2_OVER_PI": (2 / math.pi) ** 0.5, "SQRT_TWO": 2**0.5, "SQRT_HALF": 0.5**0.5, "THIRD": 1 / 3,
    "L2E": 1 / math.log(2), "L2T": math.log2(10), "LG2": math.log10(2), "LGE": 1 / math.log(10), "LN2": math.log(2),
    "LNT": math.log(10), "LNPI": math.log(math.pi), "TWO_TO_M126": 2**-126, "TWO_TO_31": 2**31,
}.items():  # fmt: skip
    row(f"ASCRT_{name}_F", F32, [value])


def permuted(x, y, s):
    return sum(((y << 32 | x) >> 8 * (s >> 4 * place & 7) & 255) << 8 * place for place in range(4))


def low24(x):
    return (x + 2**23) % 2**24 - 2**23


for codes, source, result, reference in [
    (["__mulhi(x, y)", "Simt::MulHi(x, y)"], I32, I32, lambda x, y, z: x * y >> 32),
    (["__umulhi(x, y)", "Simt::MulHi(x, y)"], U32, U32, lambda x, y, z: x * y >> 32),
    (["__mul64hi(x, y)"], I64, I64, lambda x, y, z: x * y >> 64),
    (["__umul64hi(x, y)"], U64, U64, lambda x, y, z: x * y >> 64),
    (["__mul_i32toi64(x, y)"], I32, I64, lambda x, y, z: x * y),
    (["__mul_i32toi64(x, y)"], U32, U64, lambda x, y, z: x * y),
    (["__mul24(x, y)"], I32, I32, lambda x, y, z: low24(x) * low24(y)),
    (["__umul24(x, y)"], U32, U32, lambda x, y, z: x % 2**24 * (y % 2**24)),
    (["__sad(x, y, z)"], I32, U32, lambda x, y, z: abs(x - y) + z),
    (["__usad(x, y, z)"], U32, U32, lambda x, y, z: abs(x - y) + z),
    (["__hadd(x, y)"], I32, I32, lambda x, y, z: (x + y) // 2),
    (["__uhadd(x, y)"], U32, U32, lambda x, y, z: (x + y) // 2),
    (["__rhadd(x, y)"], I32, I32, lambda x, y, z: (x + y + 1) // 2),
    (["__urhadd(x, y)"], U32, U32, lambda x, y, z: (x + y + 1) // 2),
    (["__byte_perm(x, y, z)", "Simt::BytePerm(x, y, z)"], U32, U32, permuted),
    (["labs(x)", "llabs(x)", "Simt::Abs(x)"], I64, I64, lambda x, y, z: abs(x)),
    *(([f"{prefix}{best.__name__}(x, y)", f"{best.__name__}(x, y)", f"Simt::{best.__name__.title()}(x, y)"],
       dtype, dtype, lambda x, y, z, best=best: best(x, y))
      for prefix, dtype in {"u": U32, "ll": I64, "ull": U64}.items() for best in (min, max)),
    *(each for signed, unsigned, n in ((I32, U32, 32), (I64, U64, 64)) for each in (
        (["__clz(x)", "Simt::Clz(x)"], signed, I32, lambda x, y, z, n=n: n - (x % 2**n).bit_length()),
        (["__ffs(x)", "Simt::Ffs(x)"], signed, I32, lambda x, y, z: (x & -x).bit_length()),
        (["__popc(x)", "Simt::Popc(x)"], unsigned, I32, lambda x, y, z: x.bit_count()),
        (["__brev(x)", "Simt::Brev(x)"], unsigned, unsigned, lambda x, y, z, n=n: int(f"{x:0{n}b}"[::-1], 2)))),
]:  # fmt: skip
    arguments = [integers(source, seed) for seed in range(3)]
    expected = [wrapped(reference(*each), result) for each in zip(*map(exact, arguments), strict=True)]
    for code in codes:
        row(code, result, expected, *arguments)

ROUNDINGS = {
    "rn": round,
    "rz": math.trunc,
    "rd": math.floor,
    "ru": math.ceil,
    "rna": lambda x: math.floor(abs(x) + Fraction(1, 2)) * (1 if x > 0 else -1),
    "ro": lambda x: math.floor(x) | 1 if x != int(x) else int(x),
}
WORDS = {"float": F32, "half": F16, "bfloat16": BF16, "int": I32, "uint": U32, "ll": I64, "ull": U64}
REALS = [
    0,
    0.5,
    1.5,
    2.5,
    -0.5,
    -1.5,
    0.1,
    -0.1,
    2049,
    -2051,
    257,
    259,
    1e-7,
    65519,
    65520,
    -7e4,
    3e9,
    -1e19,
    1e30,
]
REALS += [INF, -INF, NAN]


def converted(x, to, source, mode, saturates=False):
    if to.kind in "iu":
        info = np.iinfo(to)
        return 0 if x != x else ROUNDINGS[mode](Fraction(min(max(x, info.min), info.max)))
    most = float(ml_dtypes.finfo(to).max)
    if x == 0 or not math.isfinite(x):
        return (0 if x != x else np.clip(x, -most, most)) if saturates else x
    least = ml_dtypes.finfo(to).minexp
    power = max(math.frexp(x)[1] - 1 if source.kind not in "iu" else abs(x).bit_length() - 1, least)
    step = 1 if to == source else Fraction(2) ** (power - ml_dtypes.finfo(to).nmant)
    result = math.copysign(ROUNDINGS[mode](Fraction(x) / step) * step, x)
    return result if abs(result) <= most else math.copysign(most if saturates else INF, x)


def conversion(code, source, to, mode, saturates=False, control=USUAL):
    values = integers(source) if source.kind in "iu" else array(REALS, source)
    row(code, to, lambda x: converted(x, to, source, mode, saturates), values, control=control)


for first, source in WORDS.items():
    for second, to in WORDS.items():
        if (source.kind in "iu" and to.kind in "iu") or (source in (F16, BF16) and to == F32):
            continue
        is_odd = (source, to) == (F32, F16)
        for mode in list(ROUNDINGS)[: 6 if is_odd else 5]:
            conversion(f"__{first}2{second}_{mode}(x)", source, to, mode)
            if (to == F16 and source in (F32, BF16, I32, U32)) or (source, to) == (F32, BF16):
                conversion(f"__{first}2{second}_{mode}_sat(x)", source, to, mode, True, EACH_DECIDES)
            if source == F32 and to in (F16, BF16):
                conversion(f"__float22{second}2_{mode}(make_float2(x, 0)).x", source, to, mode)
                conversion(f"__float22{second}2_{mode}_sat({{0, x}}).y", source, to, mode, True, EACH_DECIDES)
for older, mode in {
    "RINT": "rn",
    "EVEN": "rn",
    "FLOOR": "rd",
    "CEIL": "ru",
    "ROUND": "rna",
    "ZERO": "rz",
}.items():
    conversion(f"Simt::Cast<int, float, RoundMode::CAST_{older}>(x)", F32, I32, mode)
conversion(
    "Simt::Cast<half, float, RoundMode::CAST_TRUNC, Simt::SatMode::SAT>(x)",
    F32,
    F16,
    "rz",
    True,
    EACH_DECIDES,
)
# As a core starts, the control register alone decides.
conversion("(0, __float2half_rn_sat(x))", F32, F16, "rn")
conversion("(0, __float2half_rn(x))", F32, F16, "rn", True, SATURATING)
row("__hmul(x, x)", F16, [65504, 0], array([300, NAN], F16), control=SATURATING)

COMPARISONS = {name: getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")}
for word, dtype in {"half": F16, "bfloat16": BF16}.items():
    X, Y, Z = (f"make_{word}2({one}, {other})" for one, other in ("xy", "yz", "zx"))
    conversion(f"__float2{word}(x)", F32, dtype, "rn")
    conversion(f"__floats2{word}2_rn(0, x).y", F32, dtype, "rn")
    for stem in ("sin", "cos", "tanh", "exp", "exp2", "exp10", "log", "log2", "log10", "sqrt", "rsqrt", "rcp",
                 "floor", "ceil", "rint", "trunc"):  # fmt: skip
        _, reference, values = OF_FLOATS.get(stem, ("", lambda x: 1 / x, WIDE))
        for code in (f"h{stem}(x)", f"h2{stem}({X}).x"):
            row(code, dtype, reference, array(values, dtype), ulps=1)
    three = [spread(-9, 9, dtype, seed) for seed in range(3)]
    odd = [
        array(values, dtype)
        for values in ([1, 2, 2, NAN, 1, 0.0], [2, 1, 2, 1, NAN, -0.0], [2, 1, 1, 1, 1, 1])
    ]
    for single, pair, reference, arguments in [
        ("__hadd(x, y)", f"__haddx2({X}, {Y})", lambda x, y, z: x + y, three),
        ("__hsub(x, y)", f"__hsubx2({X}, {Y})", lambda x, y, z: x - y, three),
        ("__hmul(x, y)", f"__hmulx2({X}, {Y})", lambda x, y, z: x * y, three),
        ("__hdiv(x, y)", f"__hdivx2({X}, {Y})", lambda x, y, z: x / y, three),
        (f"({X} + {Y}).x", f"({X} - -{Y})", lambda x, y, z: x + y, three),
        (f"({Z} * {X}).y", f"({X} * ({Y} / make_{word}2(1, 2)))", lambda x, y, z: x * y, three),
        ("__hneg(x)", f"__hnegx2({X})", lambda x, y, z: -x, three),
        ("__habs(x)", f"__habsx2({X})", lambda x, y, z: abs(x), three),
        ("__hfma(x, y, z)", f"__hfmax2({X}, {Y}, {Z})", lambda x, y, z: x * y + z, three),
        ("__hfma_relu(x, y, z)", f"__hfmax2_relu({X}, {Y}, {Z})", lambda x, y, z: max(x * y + z, 0), three),
        ("__hmax(x, y)", f"__hmaxx2({X}, {Y})", [2, 2, 2, 1, 1, 0], odd),
        ("__hmin(x, y)", f"__hminx2({X}, {Y})", [1, 1, 2, 1, 1, -0.0], odd),
        ("__hmax_nan(x, y)", f"__hmaxx2_nan({X}, {Y})", [2, 2, 2, NAN, NAN, 0], odd),
        ("__hmin_nan(x, y)", f"__hminx2_nan({X}, {Y})", [1, 1, 2, NAN, NAN, -0.0], odd),
        (f"__isnanx2({Z}).y", f"__isnanx2({X})", [0, 0, 0, 1, 0, 0], odd),
        (f"__low2{word}({X})", f"__low2{word}2({X})", lambda x, y, z: x, three),
        (f"__high2{word}({X})", f"__high2{word}2({X})", lambda x, y, z: y, three),
        (f"__lows2{word}2({X}, {Y}).y", f"__highs2{word}2({X}, {Y})", lambda x, y, z: y, three),
        (f"__halves2{word}2(x, y).y", f"__lowhigh2highlow({X})", lambda x, y, z: y, three),
    ]:
        row(single, dtype, reference, *arguments)
        row(f"{pair}.x", dtype, reference, *arguments)
    for code in (f"__{word}2float(y)", f"__high2float({X})", f"__low2float({Y})", f"__{word}22float2({X}).y"):
        row(code, F32, lambda x, y, z: y, *three)
    # (2 + 3i)(3 + 5i) + (5 + 2i)
    for part, value in {"x": -4, "y": 21}.items():
        row(f"__hcmadd({X}, {Y}, {Z}).{part}", dtype, [value], *(array([each], dtype) for each in (2, 3, 5)))
    for name, compare in COMPARISONS.items():
        for stem in (name, f"{name}u"):
            low, high = (
                np.array(
                    [
                        compare(a, b) or (stem != name and (a != a or b != b))
                        for a, b in zip(*pair, strict=True)
                    ]
                )
                for pair in ((exact(odd[0]), exact(odd[1])), (exact(odd[1]), exact(odd[2])))
            )
            row(f"__h{stem}(x, y)", I32, low * 1, *odd)
            row(f"__hb{stem}x2({X}, {Y})", I32, (low & high) * 1, *odd)
            row(f"__h{stem}x2({X}, {Y}).y", dtype, high * 1, *odd)
            row(f"__h{stem}x2_mask({X}, {Y})", U32, low * 0xFFFF + high * 0xFFFF0000, *odd)
conversion("__float2bfloat162_rn(x).y", F32, BF16, "rn")
row("__ushort_as_half(0x4200)", F16, [3])
row("__ushort_as_bfloat16(0x4040)", BF16, [3])
for stem in [
    f"{sign}{name}" for name in ("char", "short", "int", "long", "longlong") for sign in ("", "u")
] + ["float"]:
    fields = ("v.x + 10 * v.y", "100 * v.z", "1000 * v.w")
    for size, digits in {2: 21, 3: 321, 4: 4321}.items():
        made = f"make_{stem}{size}({', '.join('1234'[:size])})"
        row(f"({{ const auto v = {made}; int({' + '.join(fields[: size - 1])}); }})", I32, [digits])
row("__bfloat162bfloat162(x).y", BF16, [3], array([3], BF16))

for word, name, dtype in (("e4m3", "E4M3", ml_dtypes.float8_e4m3fn), ("e5m2", "E5M2", ml_dtypes.float8_e5m2)):
    for mode, control, values in (("NOSAT", USUAL, WIDE * 20), ("SATFINITE", EACH_DECIDES, WIDE * 20000)):
        most = float(ml_dtypes.finfo(dtype).max)
        pair = f"As<float8_{word}x2_t>(__asc_cvt_float2_to_fp8x2({{0, x}}, __ASC_{mode}, __ASC_{name}))"
        row(
            f"__{word}x22float2({pair}).y",
            F32,
            np.clip(values, -most, most).astype(dtype),
            values,
            control=control,
        )
# Between 1 and 2, hifloat8_t has three bits of fraction. Its largest number is 32768.
for mode in ("rna", "rh"):
    for source, pair in (("float", "{0, x}"), ("half", "make_half2(0, x)")):
        for suffix, most in (("", INF), ("_sat", 32768)):
            narrowed = f"__{source}22hif82_{mode}{suffix}({pair})"
            values = array([1.0625, -1.55, 65000], F32)
            row(f"__hif822float2({narrowed}).y", F32, [1.125, -1.5, most], values, control=EACH_DECIDES)
row("__hif822half2(__float22hif82_rna({x, 0})).x", F16, [1.5], array([1.5], F32))


@functools.cache
def results():
    table = np.zeros((len(ROWS), COUNT, 4), np.uint64)
    cases = []
    for number, each in enumerate(ROWS):
        kinds = [values.dtype for values in each.arguments] or [F32]
        names = "".join(f"auto {x} = As<{TYPES[kinds[0]]}>({a}); " for x, a in ("xa", "yb", "zc"))
        cases.append(f"case {number}: {{ {names}own[3] = Bits({each.code}); break; }}\n")
        for place, values in enumerate(each.arguments):
            table[number, :, place] = np.resize(values, COUNT).view(f"u{values.itemsize}")
    text = PROGRAM.replace("CONTROLS", ",".join(str(each.control) for each in ROWS))
    text = text.replace("ROWS", str(len(ROWS))).replace("COUNT", str(COUNT)).replace("CASES", "".join(cases))
    with tempfile.TemporaryDirectory() as folder:
        source, data = Path(folder, "library.asc"), Path(folder, "table.bin")
        source.write_text(text)
        table.tofile(data)
        assert not programs.shell(programs.build(source, "--npu-arch=dav-3510", "-O0"), data).stderr
        return np.fromfile(data, np.uint64).reshape(table.shape)[:, :, 3]


def agrees(each, words):
    expected = each.expected
    bits = words[: expected.size].astype(f"u{expected.itemsize}")
    distance = abs(bits.astype(object) - expected.view(bits.dtype).astype(object))
    both_nan = np.isnan(bits.view(expected.dtype).astype(float)) & np.isnan(expected.astype(float))
    return (distance <= each.ulps) | both_nan


@pytest.mark.parametrize("dtype", TYPES, ids=TYPES.values())
def test_functions_that_give(dtype):
    wrong = [
        f"{each.code} of {[values[index] for values in each.arguments]} is not {each.expected[index]}, "
        f"and has the bits {words[index]:#x}"
        for each, words in zip(ROWS, results(), strict=True)
        if each.expected.dtype == dtype
        for index in np.flatnonzero(~agrees(each, words))[:1]
    ]
    assert not wrong, "\n".join(wrong)
