"""Where the element-wise high-level APIs follow CANN's code for dav-2201, and not mathematics."""

import re
from pathlib import Path

import numpy as np
from numpy import inf, nan
from support.kernels import Case, Table, type_name
from support.programs import shell

half, single = np.float16, np.float32
PRELUDE = """
#include "tiling/tiling_api.h"
ge::Shape Dims(std::initializer_list<int64_t> dims) { return ge::Shape(std::vector<int64_t>(dims)); }
"""


def special(call, dtype, *rows, rtol=0):
    """Each row has the sources, then the result. The call sees them as x, y and z, and their number as n."""
    *sources, result = (np.array(column, dtype) for column in zip(*rows, strict=True))
    name = re.sub(r"\W+", "-", f"{call.partition('(')[0]} {type_name(dtype)}")
    code = f"const uint32_t n = {len(rows)}; {call};"
    return Case(name, code, dict(zip("xy", sources, strict=False)), {"z": result}, rtol)


SPECIAL = [
    special("Sign(z, x)", single, (nan, 0), (-0.0, 0), (-inf, -1), (1e-45, 1)),
    special("Fmod(z, x, y)", single, (1e9, 7, 64), (1, inf, nan), (1, 0, nan), (-4, 2, 0)),
    special("Exp<float, 10>(z, x, n)", single, (-inf, nan), (inf, nan), (-200, 0), (0, 1)),
    special("Exp<float, 0>(z, x, n)", single, (-inf, 0), (inf, inf)),
    special("Frac(z, x)", single, (inf, nan), (-3, 0)),
    special("Acosh(z, x)", single, (inf, nan), (3e38, nan), (0.5, nan), (1, 0)),
    special("Asinh(z, x)", single, (-inf, nan), (3e38, nan), (1e-10, 0)),
    special("Asin(z, x)", single, (1e-30, 0), (2, nan)),
    special("Acos(z, x)", single, (1, -0.0), (-2, nan)),
    special("Atan(z, x)", single, (inf, 1.570696), (-3e38, -1.570696), (1e-45, 0), rtol=1e-6),
    special("Atanh(z, x)", single, (1e-10, 0), (-0.0, 0), (1, inf)),
    special("Tanh(z, x)", single, (1e-10, 0), (-0.0, 0), (nan, nan)),
    special("Sinh(z, x)", single, (1e-10, 0), (-inf, -inf)),
    special("Sin(z, x)", single, (-0.0, 0), (inf, nan)),
    special("Tan(z, x)", half, (-0.0, 0), (-inf, nan)),
    special("Power(z, x, y)", single, (-2, 1e-9, 1), (-2, 0.5, nan), (nan, 0, 1), (-0.0, -1, -inf)),
    special("Power(z, x, y)", np.int32, (2, 40, 0), (-1, -3, -1), (3, -1, 0), (0, -2, 0)),
    special("ClampMax(z, x, 5, n)", np.int32, (2**30 + 1, 5), (-(2**30) - 1, -(2**30) - 1)),
    special("FasterGeluV2(z, x, n)", half, (0, nan), (inf, nan), (9, 9)),
    special("FasterGeluV2<half, true>(z, x, n)", half, (0, 0)),
    special("FasterGeluV2<half, false, true>(z, x, n)", half, (1e-6, inf)),
    # Each of these is far from the function's own value.
    special("Asin<float>(z, x)", single, (0.7, 0.77535129), (0.71, 0.78954989), rtol=2e-7),
    special("Acos<float>(z, x)", single, (0.7, 0.79544508), rtol=2e-7),
    special("Atan<float>(z, x)", single, (2.375, 1.17227805), rtol=2e-7),
    special("Lgamma(z, x, n)", single, (5.5, 3.9577022), (-5.5, -4.5177202), rtol=1e-6),
    special("Lgamma(z, x, n)", half, (-6e-8, 16.84375), (-1.2e-7, 15.90625), (65504, inf)),
    special("Digamma(z, x, n)", half, (1.463, 0.001175), rtol=2e-3),
    # The examples on these two pages.
    special(
        "Reciprocal(z, x, n)", half, (-7.152, -0.1396), (1.771, 0.5645), (-1.339, -0.748), (4.473, 0.2231)
    ),
    special("Rsqrt(z, x, n)", half, (0.8335, 1.094), (2.2, 0.676), (2.672, 0.6113), (5.36, 0.4316)),
    special("FasterGelu<float, false, true>(z, x, n)", single, (64, 64 * 511 / 512)),
    special("Sigmoid(z, x)", half, (-12, 0), (inf, 1)),
    special("Silu(z, x, n)", half, (-12, -0.0), (-inf, nan)),
    special("Gelu(z, x, n)", half, (60000, 60000), (-60000, -0.0), (-inf, nan)),
]


def sizes(name, function, *rows):
    """Each row has the arguments before the two results, then those."""
    code = "uint32_t first = 0, second = 0;" + "".join(
        f"{function}({arguments}, first, second);"
        f"z.SetValue({2 * at}, first); z.SetValue({2 * at + 1}, second);"
        for at, (arguments, *_) in enumerate(rows)
    )
    return Case(name, code, {}, {"z": np.array([row[1:] for row in rows], np.uint32).ravel()})


LONG, SHORT, SCALAR = "Dims({8, 1024})", "Dims({7})", "Dims({1})"
SIZES = [
    sizes("Erf", "GetErfMaxMinTmpSize", (f"{LONG}, 2, false", 131072, 2048),
          (f"{SHORT}, 4, false", 768, 768)),
    sizes("Sin", "GetSinMaxMinTmpSize", (f"{LONG}, 4, false", 98304, 768), (f"{LONG}, 4, true", 65536, 512),
          (f"{LONG}, 2, true", 131072, 2048)),
    sizes("Floor", "GetFloorMaxMinTmpSize", (f"{LONG}, 4, false", 0, 0), (f"{LONG}, 2, false", 32768, 512)),
    sizes("Acosh", "GetAcoshMaxMinTmpSize", (f"{SHORT}, 4, false", 1024, 256)),
    sizes("Clamp", "GetClampMaxMinTmpSize", (f"{LONG}, 4, false", 8192, 64),
          (f"{SHORT}, 2, false", 128, 128)),
    sizes("Gelu", "GetGeluMaxMinTmpSize", (f"{LONG}, 2", 98304, 768)),
    sizes("Power", "GetPowerMaxMinTmpSize", (f"{LONG}, {LONG}, false, 4, false", 131328, 1280),
          (f"{SCALAR}, {LONG}, true, 4, false", 229376, 1792),
          (f"{SHORT}, {SCALAR}, false, 2, false", 2048, 2048)),
    sizes("Lgamma-factor", "GetLgammaTmpBufferFactorSize", ("2", 13, 0), ("4", 8, 0)),
    sizes("Power-factor", "GetPowerTmpBufferFactorSize", ("true, false, false, 4", 5, 256)),
]  # fmt: skip


def overwritten(name, call, *runs, source=False):
    """The call has 40 floats in x, and 512 in t. `runs` are those of t that change."""
    changed = np.zeros(512, np.uint8)
    for start in runs:
        changed[start : start + 40] = 1
    code = f"""auto t = Scratch<float>(512); Duplicate(t, 7.0F, 512);
        auto bytes = t.ReinterpretCast<uint8_t>(); auto z = Scratch<float>(40); {call};
        for (int at = 0; at < 512; ++at) changed.SetValue(at, t.GetValue(at) != 7);
        source.SetValue(0, x.GetValue(39) != 2);"""
    expected = {"changed": changed, "source": np.array([source], np.uint8)}
    return Case(name, code, {"x": np.full(40, 2, single)}, expected)


OVERWRITTEN = [
    overwritten("strips-are-spread", "Sin(z, x, bytes, 40)", 0, 160, 320),
    overwritten("strips-are-packed", "Tan(z, x, bytes, 40)", 0, 64, 128, 192),
    overwritten("source-is-reused", "Sin<float, true>(z, x, bytes, 40)", 0, 256, source=True),
    overwritten("reuse-is-reserved", "Tanh<float, true>(z, x, bytes, 40)", 0),
    overwritten("nothing-is-touched", "Ceil(z, x, bytes, 40)"),
]

# The call, and the rule that it breaks. `p` is positive and `m` negative.
IN_PLACE = {
    "Gelu(p, p, 8)": None,
    "Round(p, p, 8)": None,
    "Floor(p, p, 8)": "in-place",
    "ReGlu(m, p, m, 8)": "in-place",
    "ReGlu(p, p, m, 8)": "operand-overlap",
    "Frac(p, p)": "operand-overlap",
    "Frac(h, h)": "in-place",
    "Sin<float, true>(p, p)": "operand-overlap",
    "Power(p, p, 3.0F)": "in-place",
    "Power(m, m, 2.0F)": "in-place",
    "Power(m, m, 3.0F)": "operand-overlap",
    "Power(i, i, 4)": "in-place",
    "Power(i, i, 3)": "operand-overlap",
    "Xor(s, s, s[16], 16)": "in-place",
    "Xor(s[16], s, s[16], 16)": "operand-overlap",
    "Gelu(p[8], p, 16)": "operand-overlap",
}
OPERANDS = {
    "p": np.full(24, 2, single),
    "m": np.full(24, -2, single),
    "h": np.full(16, 2, half),
    "i": np.full(8, 2, np.int32),
    "s": np.repeat(np.array([1, 3], np.int16), 16),
}
OVERLAPPING = [Case(f"overlap-{at}", f"{call};", OPERANDS) for at, call in enumerate(IN_PLACE)]

TABLE = Table(
    [*SPECIAL, *SIZES, *OVERWRITTEN, *OVERLAPPING], PRELUDE, ("-ltiling_api", "-lregister", "-lplatform")
)


@Table([*SPECIAL, *SIZES, *OVERWRITTEN]).each
def test_gives_what_cann_gives(case):
    TABLE.check(case, OPSBUILD_EMU_CHECK="0")


@Table(OVERLAPPING).each
def test_a_call_in_place_is_a_fault_only_if_it_goes_wrong(case):
    rule = IN_PLACE[case.code.removesuffix(";")]
    findings = TABLE.run(case, OPSBUILD_EMU_CHECK="1").findings
    assert [finding["rule"] for finding in findings] == ([rule] if rule else [])


def test_other_element_types_do_not_compile():
    calls = {"Sin": "Sin(i, i)", "Floor": "Floor(i, i, 8)", "Xor": "Xor(i, i, i)", "Silu": "Silu(i, i, 8)"}
    kernel = f"__aicore__ void Use(AscendC::LocalTensor<int32_t> i) {{ {'; '.join(calls.values())}; }}"
    Path("k.asc").write_text(f'#include "kernel_operator.h"\n{kernel}\n')
    errors = shell("bisheng", "-c", "k.asc", "--npu-arch=dav-2201", status=1).stderr
    assert [api for api in calls if f"{api} does not take this element type" not in errors] == []
