"""Tilings obey the limits that TCubeTiling's documentation lists."""

import json
import math
import random
from pathlib import Path
from types import SimpleNamespace

import pytest
from support import programs

from opsbuild.runner.statements import says_failed

KIB = 1024
BITS = {0: 32, 1: 16, 2: 8, 27: 16, 29: 4}


def tile(*problems, choice=0):
    program = programs.build(Path(__file__).with_name("tilings.asc"), "-O0", "-lregister")
    result = programs.shell(
        program,
        *(" ".join(map(str, problem)) for problem in problems),
        env={"OPSBUILD_EMU_MATMUL_TILING": str(choice)},
    )
    lines = result.stdout.splitlines()
    return [
        json.loads(line, object_hook=lambda fields: SimpleNamespace(**fields)) for line in lines
    ], result.stderr


@pytest.mark.parametrize("choice", range(9))
def test_random_problems_get_valid_tilings(choice):
    draw = random.Random(3)
    problems = [
        (
            *(round(2 ** draw.uniform(0, 15)) for _ in "mnk"),
            draw.randint(2, 48),
            draw.choice(list(BITS)),
            *(draw.randint(0, 1) for _ in range(3)),
            -1,
            -1,
            draw.choice([-1, 16 * KIB, 64 * KIB]),
        )
        for _ in range(500)
    ]
    for problem, t in zip(problems, tile(*problems, choice=choice)[0], strict=True):
        m, n, k, cores, dtype, _, _, splits_k, _, _, ub = problem
        a_bytes, b_bytes = (side * t.baseK * BITS[dtype] // 8 for side in (t.baseM, t.baseN))
        parts = math.ceil(m / t.singleCoreM) * math.ceil(n / t.singleCoreN) * math.ceil(k / t.singleCoreK)
        assert (m, n, k, k, 200) == (t.M, t.N, t.Ka, t.Kb, t.bytes), problem
        assert parts == t.usedCoreNum <= cores, problem
        assert t.singleCoreM <= m and t.singleCoreN <= n and (splits_k or t.singleCoreK == k), problem
        assert t.baseM % 16 == t.baseN % 16 == t.baseK % max(16, 256 // BITS[dtype]) == 0, problem
        assert 0 < a_bytes * t.dbL0A <= 64 * KIB and 0 < b_bytes * t.dbL0B <= 64 * KIB, problem
        assert t.baseM * t.baseN * 4 * t.dbL0C <= (128 * KIB if ub == -1 else ub), problem
        assert t.baseN * 4 <= KIB, problem
        assert {t.depthA1 / (t.stepM * t.stepKa), t.depthB1 / (t.stepN * t.stepKb)} <= {1, 2}, problem
        assert a_bytes * t.depthA1 + b_bytes * t.depthB1 + t.baseN * 4 <= 512 * KIB, problem
        assert t.stepM == t.stepN == 1 or t.stepKa * t.baseK >= t.singleCoreK, problem


def test_floats_on_one_core_get_the_tiling_of_cann():
    """The expected fields are what CANN's tiling code gives for these problems."""
    fields = "baseM baseN baseK stepM stepN stepKa stepKb depthA1 depthB1 iterateOrder shareL1Size"
    expected = {
        (20, 700, 37, 0, 0, 0): (32, 256, 32, 1, 3, 2, 2, 2, 6, 0, 205824),
        (500, 300, 2000, 0, 1, 0): (256, 128, 32, 1, 1, 1, 1, 2, 2, 0, 98816),
        (777, 3000, 900, 0, 0, 1): (128, 256, 32, 1, 1, 1, 1, 2, 2, 0, 99328),
        (4000, 130, 96, 1, 0, 0): (160, 144, 96, 5, 1, 1, 1, 10, 1, 0, 335424),
        (300, 5000, 4100, 1, 1, 1): (128, 256, 64, 1, 1, 1, 5, 2, 10, 0, 361472),
        (48, 2100, 1500, 27, 0, 1): (48, 256, 64, 1, 1, 24, 4, 24, 8, 1, 410624),
        (1, 9, 3, 0, 0, 0): (16, 16, 8, 1, 1, 1, 1, 1, 1, 0, 1088),
    }
    problems = [(*key[:3], 1, *key[3:], 0, -1, -1, -1) for key in expected]
    usual, other = (tile(*problems, choice=choice)[0] for choice in (0, 1))
    assert [tuple(getattr(t, field) for field in fields.split()) for t in usual] == list(expected.values())
    assert None not in other and other != usual
    assert tile((12, 512, 64, 1, 1, 0, 0, 0, 32, -1, -1))[0] == [None]


def test_a_fixed_split_is_kept_and_divides_each_share():
    (t,), _ = tile((1000, 900, 64, 8, 1, 0, 0, 0, 96, 48, -1))
    assert (t.baseM, t.baseN) == (96, 48)
    assert t.singleCoreM % 96 == 0 or t.singleCoreM == 1000
    assert t.singleCoreN % 48 == 0 or t.singleCoreN == 900


def test_only_what_cann_refuses_fails():
    (odd, cramped), errors = tile(
        (512, 512, 64, 1, 1, 0, 0, 0, 24, 24, -1), (512, 512, 64, 1, 1, 0, 0, 0, 128, 128, KIB)
    )
    assert errors == "SetFixSplit refuses\n" and odd.baseM % 16 == 0
    assert (cramped.baseM, cramped.baseN, cramped.baseK) == (128, 128, 64)


def test_other_choices_vary_all_that_is_not_fixed():
    free, fixed = (1000, 900, 64, 8, 1, 0, 0, 0, -1, -1, -1), (1000, 900, 64, 8, 1, 0, 0, 0, 96, 48, -1)
    pairs = [tile(free, fixed, choice=choice)[0] for choice in range(1, 9)]
    sizes = [f"{kind}{axis}" for kind in ("singleCore", "base", "step") for axis in "MN"]
    for field in [*sizes, "baseK", "usedCoreNum", "iterateOrder"]:
        assert len({getattr(t, field) for t, _ in pairs}) > 1, field
    assert {(t.baseM, t.baseN) for _, t in pairs} == {(96, 48)}
    assert tile(free, choice=3)[0] == pairs[2][:1]


@pytest.mark.parametrize(
    ("m", "base", "words"),
    [
        (0, -1, "must be positive"),
        (12, 32, "larger than"),
        (512, 256, "does not fit"),
    ],
)
def test_an_impossible_problem_fails_with_its_reason(m, base, words):
    tilings, errors = tile((m, 512, 64, 1, 1, 0, 0, 0, base, base, -1))
    assert tilings == [None] and words in errors
    # The caller may go on to try another size.
    assert not says_failed(errors.strip())
