"""Scalar helpers, pools, slices and signalling between cores, against NumPy and documented values."""

import math
from pathlib import Path

import numpy as np
import pytest
from support.programs import build, numbers, shell

SOURCE = Path(__file__).parent / "fixtures/utilities.asc"


def limits():
    for info in map(np.finfo, (np.float16, np.float32)):
        yield from (info.max, info.min, info.tiny, info.smallest_subnormal, np.inf, -np.inf, np.nan, np.nan)
    for info in map(np.iinfo, (np.int8, np.uint16, np.int32)):
        yield from (info.max, info.min, info.min)
    yield np.finfo(np.float16).min


def slices():
    source = np.arange(480).reshape(3, 4, 40)[0:3:2, 1:4:2]
    result = np.zeros((2, 2, 18))
    result[..., 1:9], result[..., 10:18] = source[..., 3:11], source[..., 16:24]
    return result.ravel()


EXPECTED = {
    "Bits": [8, 56, 8, 3, -1, 7, 64, 6, 62, -1, 3, 2, 63],
    "Casts": [2, 3, 2, 3, -2, -3, -3, -2, 2050, 256, 260],
    "Limits": list(limits()),
    "Layouts": [
        np.ravel_multi_index((1, 2, 3), (3, 4, 5)),
        np.ravel_multi_index(np.unravel_index(43, (3, 4, 5), order="F"), (3, 4, 5)),
        np.dot((11 % 2, 11 // 2, 12 % 3, 12 // 3), (3, 6, 1, 24)),
        4,
        9,
    ],
    "Sizes": [32, 16, 32, *np.ceil(np.log2([1, 2, 4, 5, 16, 17]) / 2)],
    "Standard": [11, 2.5, 3, -4, 3, 7, 1.5, math.isqrt(3037000499**2 - 1)],
    # After its Reset, a pool starts at address 0.
    "Pools": [64, 128, 192, 77, 0, 64 + 1024, 192 * 1024 - 128 - 1088],
    "OwnPool": [64, 128, 3],
    "Slices": slices(),
    "Filling": [0, -1, -2, -3, -4, -1, 1501],
    "Engines": [2, 1],
    "Flags": [2, 1, 0, 2, 1, 0],
    "Turns": [0, 1, 2, 0, 1, 2],
    "Groups": [-1, -2, 1024, -11, -12, 1024],
}


@pytest.mark.parametrize("threads", ["1", "4"])
@pytest.mark.parametrize("case", EXPECTED)
def test_values(case, threads):
    found = numbers(build(SOURCE), case, env={"OPSBUILD_EMU_THREADS": threads})
    np.testing.assert_array_equal(found, [float(value) for value in EXPECTED[case]])


@pytest.mark.parametrize("case", EXPECTED)
def test_the_checker_finds_nothing_in_correct_use(case):
    result = shell(build(SOURCE), case, env={"OPSBUILD_EMU_CHECK": "1"})
    assert [line for line in result.stderr.splitlines() if "GetSystemCycle" not in line] == []


@pytest.mark.parametrize(
    ("case", "message"), [("FullPool", "than the 1 that the pool holds"), ("LoneWait", "IBWait")]
)
def test_misuse_stops_the_kernel(case, message):
    assert message in shell(build(SOURCE), case, status=3).stderr


def test_scalar_atomics_return_the_value_before_in_core_order():
    # The cores append their results without waiting for each other, which the checker would disturb.
    unchecked = {"OPSBUILD_EMU_CHECK": "0", "OPSBUILD_EMU_THREADS": "1"}
    found = numbers(build(SOURCE, "--npu-arch=dav-3510"), "Atomics", env=unchecked)
    assert found == [0, 1, 2, 3, 4, 5, 1, 0, 0, 0, 10, 1, 0, 1, 0]
