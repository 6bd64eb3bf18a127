"""The helpers that tiling functions and hand-written aclnn functions take from the toolkit."""

from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
from support.programs import build, shell, toolkit_home

from opsbuild.runner.statements import says_failed


@pytest.fixture(scope="module")
def printed():
    program = build(
        Path(__file__).parent / "fixtures/host_helpers.cpp", f"-I{toolkit_home()}/include/aclnn", "-lnnopbase"
    )
    lines = (line.split(":") for line in shell(program).stdout.splitlines())
    return {label: [float(word) for word in words.split()] for label, words in lines}


HALF = np.float16(0.1) + np.float16(1000)
BFLOAT16 = ml_dtypes.bfloat16
EINVAL, ERANGE, ERANGE_AND_RESET, EOVERLAP_AND_RESET, SHAPE_ERROR = 22, 34, 162, 182, 561001
EXPECTED = {
    "CeilDiv": [4, -3, 4, 7, 2**31],
    "aligned": [64, 32, 0, 0, 3],
    "LastPow2": [1, 64, 512],
    "split": [4, 3, 1, 3, 2],
    "half": [np.float16(0.1).view(np.uint16), HALF, np.inf, 1, 2],
    "rounded": np.array(
        [2049, 2051, -2047.5, 6.102e-5, 2.98e-8, 2.99e-8, 65519.9, np.inf, -np.inf, -0.0], np.float16
    ).view(np.uint16),
    "bfloat16": [
        np.array(0.1, BFLOAT16).view(np.uint16),
        ml_dtypes.finfo(BFLOAT16).max,
        np.finfo(np.float16).eps,
    ],
    "overflows": [1] * 5,
    "fits": [0] * 5,
    "broadcast": np.broadcast_shapes((5, 1, 3), (4, 1)),
    "broadcast dtype": [6],
    "no broadcast": [SHAPE_ERROR],
    "reduce": np.zeros((2, 3, 4)).sum((0, -1)).shape,
    "reduce and keep": np.zeros((2, 3, 4)).sum((0, -1), keepdims=True).shape,
    "rows": [2, 3, 6, 11],
    "memcpy_s too long": [ERANGE_AND_RESET, 0, ord("d")],
    "memcpy_s overlap": [EOVERLAP_AND_RESET],
    "memset_s": [ERANGE, EINVAL, ERANGE_AND_RESET],
    "strings": [0, 0, 0],
    "strcpy_s too long": [ERANGE_AND_RESET],
    "data paths": [1, 0],
    "sprintf_s": [5, -1, -1],
}


@pytest.mark.parametrize("label", EXPECTED)
def test_gives(printed, label):
    assert printed[label] == [float(value) for value in EXPECTED[label]]


DTYPES = {
    0: "f4",
    1: "f2",
    2: "i1",
    3: "i4",
    4: "u1",
    6: "i2",
    9: "i8",
    11: "f8",
    12: "?",
    16: "c8",
    17: "c16",
}
CATEGORIES = {"b": 0, "u": 1, "i": 1, "f": 2, "c": 3}


def test_promotion_and_casting_follow_pytorch(printed):
    """That is NumPy's promotion, except that an integer never widens a float."""
    for left, one in DTYPES.items():
        for right, other in DTYPES.items():
            ranks = [CATEGORIES[np.dtype(dtype).kind] for dtype in (one, other)]
            wider = (
                np.result_type(one, other)
                if min(ranks) > 1 or max(ranks) < 2
                else (one, other)[np.argmax(ranks)]
            )
            promoted, castable = printed[f"{left} with {right}"]
            assert (np.dtype(DTYPES[promoted]), castable) == (np.dtype(wider), ranks[0] <= ranks[1]), (
                one,
                other,
            )


def test_bfloat16_promotes(printed):
    assert [printed[f"27 with {other}"][0] for other in (1, 9, 0, 11, 16)] == [0, 27, 0, 11, 16]


def test_destroying_an_object_twice_is_refused_by_name():
    result = shell(build(Path(__file__).parent / "fixtures/destroy_twice.cpp", "-lnnopbase"))
    invalid = "161002"
    assert result.stdout.split() == ["0", invalid, "0", invalid, invalid, "0"]
    lines = result.stderr.splitlines()
    assert [line.split()[1] for line in lines] == [
        "aclDestroyTensor",
        "aclDestroyTensor",
        "aclDestroyTensorList",
    ]
    assert all("already destroyed" in line and says_failed(line) for line in lines)
