"""What the high-level APIs overwrite of their temporary buffer on dav-3510."""

import numpy as np
from support.kernels import Case, Table

ROOM = 2048
SOFTMAX = "SoftMaxTiling(), {4, 128, 4, 100}"
# Each call, and how many floats of `t` it uses.
CALLS = {
    "Erf(z, x, t, 100)": 0,
    "Lgamma(z, x, t, 100)": 100,
    "Digamma(z, x, t, 96)": 0,
    "Digamma(z.ReinterpretCast<half>(), x.ReinterpretCast<half>(), t, 96)": 192,
    f"SoftMax(z, s, m, x, t, {SOFTMAX})": 4 * (8 + 128),
    f"SoftMax(z, x, t, {SOFTMAX})": 8 + 4 * 128,
    f"SoftMax<float, true>(z, x, t, {SOFTMAX})": 8,
    f"SoftmaxFlashV2(z, s, m, x, s, s, m, t, {SOFTMAX})": 0,
    "ReduceSum<float, Pattern::Reduce::AR>(z, x, t, shape, true)": 4 * 64,
    "ReduceMax<float, Pattern::Reduce::RA>(z, x, t, shape, true)": 2 * 128,
    "ReduceMax<float, Pattern::Reduce::RA, true>(z, x, t, shape, true)": 0,
    "Sum(z, x, t, SumParams{4, 128, 128})": 3 * 32 + 2,
    "CumSum(z, s, x, t, {4, 32})": 2 * 16 * 32,
}
GIVEN = {"x": np.full(512, 2, np.float32), **{name: np.zeros(512, np.float32) for name in "zsm"}}
START = f"""auto room = Scratch<float>({ROOM}); Duplicate(room, 7.0F, {ROOM});
    auto t = room.ReinterpretCast<uint8_t>(); const uint32_t shape[] = {{4, 128}};"""

USES = [
    Case(
        f"{call.partition('(')[0].partition('<')[0]}-{number}",
        f"{START} {call}; for (int at = 0; at < {ROOM}; ++at) changed.SetValue(at, room.GetValue(at) != 7);",
        GIVEN,
        {"changed": (np.arange(ROOM) < floats).astype(np.uint8)},
    )
    for number, (call, floats) in enumerate(CALLS.items())
]
MISTAKES = [
    Case("temporary-size", f"SoftMax(z, x, Scratch<uint8_t>(2048), {SOFTMAX});", GIVEN),
    Case("unwritten-data", f"{START} Lgamma(z, x, t, 8); z.SetValue(0, room.GetValue(7) + 1);", GIVEN),
]
TABLE = Table([*USES, *MISTAKES], flags=("--npu-arch=dav-3510",))


@Table(USES).each
def test_overwrites_what_cann_uses(case):
    TABLE.check(case, OPSBUILD_EMU_CHECK="0")


@Table(MISTAKES).each
def test_the_mistake_is_found(case):
    findings = TABLE.run(case, OPSBUILD_EMU_CHECK="1").findings
    assert [finding["rule"] for finding in findings] == [case.name]
