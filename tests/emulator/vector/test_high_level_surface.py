"""Forms of the high-level APIs that a kernel may name, and what comes of running them."""

from pathlib import Path

import numpy as np
from support.kernels import Case, Table
from support.programs import shell

FLOATS = {"x": np.ones(512, np.float32), "z": np.ones(512, np.float32)}
SOFTMAX = (
    "SoftMaxTiling tiling; auto t = Scratch<uint8_t>(8192); static constexpr SoftmaxConfig trusts{false};"
)

# Each call, and what the finding that stops it names.
STOPPING = {
    "Where(z, x, 1.0F, x.ReinterpretCast<bool>(), 8)": "Where",
    "Clamp(z, x, 0.0F, 1.0F, 8)": "Clamp",
    "IsNan<DEFAULT_IS_NAN_CONFIG>(z, x, 8)": "IsNan",
    "LogicalAnds(z, x, true, 8)": "LogicalAnds",
    "Hypot(z, x, x)": "Hypot",
    "Sort(z, x, 32)": "SortConfig",
    "PhiloxRandom<10>(z, {1, 2}, {3, 4, 5, 6}, 64)": "PhiloxRandom",
    "SoftmaxFlashV2<float, true>(z, z, z, z, x, z, x, x, SoftMaxTiling())": "outReduceMax",
}
RUN = [Case(name, f"{call};", FLOATS) for call, name in STOPPING.items()]

SCORES = np.linspace(-3, 3, 24 * 64, dtype=np.float32).reshape(24, 64)
POWERS = np.exp(SCORES - SCORES.max(1, keepdims=True))
COMPUTING = [
    Case(
        "named-and-never-run",
        f"if (x.GetValue(0) == 0) {{ {'; '.join(STOPPING)}; }} Adds(z, x, 1.0F, 512);",
        FLOATS,
        {"z": np.full(512, 2, np.float32)},
    ),
    Case(
        "tiling-made-by-the-kernel",
        f"""{SOFTMAX} const SoftMaxShapeInfo shape{{24, 64, 20, 64}};
        SoftMaxTilingFunc(9 * 72, shape, tiling, 4, 4); SoftMax(z, x, t, tiling, shape);
        cut.SetValue(0, tiling.splitM); cut.SetValue(1, tiling.rangeM); cut.SetValue(2, tiling.tailM);""",
        {"x": SCORES},
        {
            "z": np.pad((POWERS / POWERS.sum(1, keepdims=True))[:20], ((0, 4), (0, 0))),
            "cut": np.array([8, 2, 4], np.uint32),
        },
        1e-5,
    ),
    Case(
        "basic-blocks-need-no-shape-and-have-no-tail",
        f"""{SOFTMAX} tiling = SoftMaxFlashV2TilingFunc({{24, 64, 24, 64}}, 4, 4, 16 * 72 * 4);
        auto sum = Scratch<float>(192), max = Scratch<float>(192);
        SoftmaxFlashV2<float, false, true, true, false, trusts>(x, sum, max, x, sum, sum, max, t, tiling);""",
        {"x": SCORES},
        {"x": np.vstack([POWERS[:16], SCORES[16:]])},
        1e-5,
    ),
]
TABLE = Table([*RUN, *COMPUTING])


@Table(RUN).each
def test_a_form_that_is_not_modelled_stops_by_name(case):
    run = TABLE.run(case)
    assert run.faulted and case.name in run.findings[0]["message"]


@Table(COMPUTING).each
def test_agrees_with_numpy(case):
    TABLE.check(case, OPSBUILD_EMU_CHECK="1")


def test_a_scalar_of_another_type_does_not_compile():
    calls = {"Arange": "Arange(f, 0, 1, 8)", "Power": "Power(f, f, 2)", "Swish": "Swish(f, f, 8, 1.0)"}
    kernel = f"__aicore__ void Use(AscendC::LocalTensor<float> f) {{ {'; '.join(calls.values())}; }}"
    Path("k.asc").write_text(f'#include "kernel_operator.h"\n{kernel}\n')
    errors = shell("bisheng", "-c", "k.asc", "--npu-arch=dav-2201", status=1).stderr
    refused = [line for line in errors.splitlines() if "no matching function" in line]
    assert [api for api in calls if not any(api in line for line in refused)] == []
