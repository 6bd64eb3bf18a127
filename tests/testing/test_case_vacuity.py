"""A case that a wrong operator would pass is not verified. A function in Python stands for the operator."""

import json
from types import SimpleNamespace

import numpy as np
import pytest
from support.cli import write_files

from opsbuild.call.arguments import tensors_of
from opsbuild.call.caller import Result
from opsbuild.call.signature import Parameter, Signature
from opsbuild.dtypes import DTYPES
from opsbuild.errors import UsageError
from opsbuild.runner.outcome import Outcome
from opsbuild.testing.checks import Checker
from opsbuild.testing.compare import compare, unwritten
from opsbuild.testing.formats.yaml import read_cases
from opsbuild.testing.functions import Functions
from opsbuild.testing.inputs import exact_array, random_array
from opsbuild.testing.tolerances import allowance_for
from opsbuild.testing.trials import Output, trials_of

X, OUT = Parameter("x", "aclTensor"), Parameter("out", "aclTensor")
REF, AXES = Parameter("xRef", "aclTensor", is_in_place=True), Parameter("axes", "aclIntArray", True)
APIS = {
    None: Signature("aclnn", "aclnnSquare", (X, AXES, OUT), (OUT,)),
    "in place": Signature("aclnn", "aclnnInplaceSquare", (REF, AXES), (REF,)),
}
GOLDEN = """
import numpy as np
def golden(x, axes): return x * x
def root(x, axes): return np.sqrt(x)
def nothing(x, axes): x *= x
def empty(x, axes): return []
def meddles(x, axes):
    x[...] = 0
    axes.clear()
    return x
def nans(shape): return np.full(shape, np.nan)
def neighbour(x, axes):
    import compare
    return compare.square(x)
"""
CASES = {
    "ordinary": ({}, None, None),
    "clamped": ({"dtype": "float64", "range": [-1e100, 1e100]}, None, None),
    "specials": ({"inputs": {"x": {"values": ["inf", "nan"]}}}, None, None),
    "domain": ({"golden": "golden.py:root", "inputs": {"x": {"values": [-1]}}}, None, None),
    "some overflow": ({"dtype": "half", "inputs": {"x": {"values": [65504, 1]}}}, None, None),
    "neighbour": ({"golden": "golden.py:neighbour"}, None, None),
    "in place": ({"api": "in place"}, None, None),
    "overflow": ({"dtype": "half", "range": [300, 400], "shape": [1]}, None, "case"),
    "exact overflow": ({"inputs": {"x": {"values": [3e38]}}}, None, "case"),
    "double overflow": ({"dtype": "float64", "inputs": {"x": {"values": [1e200]}}}, None, "case"),
    "all NaN": ({"golden": "golden.py:root", "range": [-2, -1]}, None, "case"),
    "one NaN": ({"golden": "golden.py:root", "range": [-2, -1], "shape": [1]}, None, "chance"),
    "made of NaN": ({"inputs": {"x": {"function": "golden.py:nans"}}}, None, "case"),
    "ignored": ({"outputs": {"out": {"ignore": True}}, "golden": "golden.py:root"}, None, "empty"),
    "huge atol": ({"atol": 1e30}, None, "case"),
    "any int8": ({"dtype": "int8", "atol": 255}, None, "case"),
    "no change": ({"api": "in place", "range": [1, 1]}, None, "case"),
    "no elements": ({"shape": [0]}, None, "empty"),
    "returns nothing": ({"golden": "golden.py:nothing"}, "golden", None),
    "returns no elements": ({"golden": "golden.py:empty"}, "result", None),
    "changes its inputs": ({"golden": "golden.py:meddles", "attributes": {"axes": [1]}}, "result", None),
    "same file name": ({"golden": "other/golden.py:root"}, "golden", None),
}


def compared(expected, actual, output, before=None):
    return compare("y", expected, actual, allowance_for(expected, output), before)


@pytest.fixture(scope="module")
def checked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("vacuity")
    cases = [{"name": name, "shape": [64], **keys} for name, (keys, _, _) in CASES.items()]
    files = {"golden.py": GOLDEN, "other/golden.py": "", "compare.py": "def square(x): return x * x"}
    write_files(folder, {"cases.yaml": json.dumps({"cases": cases}), **files})

    def call_all(calls):
        for call in calls:
            x = tensors_of(next(iter(call.arguments.values())))[0].array
            assert call.arguments[AXES] in (None, [1])
            with np.errstate(all="ignore"):
                result = np.sqrt(x) if (x <= -1).all() and x.size else x * x
            yield Result(Outcome("", "ran"), {"x": x, call.outputs[0].name: result}, folder)

    caller = SimpleNamespace(folder=folder, log=None, call_all=call_all)
    trials = [trial for case in read_cases(folder / "cases.yaml") for trial in trials_of(case)]
    checker = Checker(caller, lambda case: APIS[case.api], Functions(folder / "golden", None, None, None))
    return {each.trial.case.name: each for each in checker.check(trials)}


@pytest.mark.parametrize("name", CASES)
def test_what_a_trial_proves(checked, name):
    found = checked[name]
    assert (found.failed_at, found.vacuity and found.vacuity.cause) == CASES[name][1:], found


@pytest.mark.parametrize("dtype", [dtype for dtype in DTYPES.values() if dtype.library], ids=lambda d: d.name)
@pytest.mark.parametrize("tolerance", [None, 1, 1e300])
def test_an_unwritten_element_never_passes(dtype, tolerance):
    values = [0, 1, *dtype.limits, *([np.nan, -1] if dtype.is_inexact else [])]
    expected, output = np.array(values, dtype.numpy), Output(rtol=tolerance, atol=tolerance)
    assert compared(expected, expected, output).agrees
    for index in range(expected.size):
        actual = expected.copy()
        actual.view(f"V{dtype.size}")[index] = unwritten(expected).view(f"V{dtype.size}")[index]
        assert "nothing was written" in compared(expected, actual, output).summary


@pytest.mark.parametrize(
    ("dtype", "expected", "actual", "agrees"),
    [
        ("bool", 1, 0, False),
        ("int64", 2**60, 2**60 + 2, False),
        ("uint8", 0, 255, False),
        ("int8", -1, 0, True),
    ],
)
def test_a_tolerance_of_one(dtype, expected, actual, agrees):
    assert compared(np.array(expected, dtype), np.array(actual, dtype), Output(atol=1)).agrees == agrees


@pytest.mark.parametrize(
    "dtype", [d for d in DTYPES.values() if d.library and d.is_inexact], ids=lambda d: d.name
)
def test_random_inputs_are_finite(dtype):
    array = random_array((1000,), dtype, (-1e299, 1e299), np.random.default_rng(0))
    assert np.isfinite(array).all()
    assert len(set(array.tolist())) > 10


@pytest.mark.parametrize(
    ("dtype", "bounds"),
    [("float32", (1e39, 1e40)), ("float16", (-1e6, -7e4)), ("float16", (1e-12, 1e-11)), ("int8", (0.2, 0.8))],
)
def test_a_range_that_the_dtype_cannot_hold(dtype, bounds):
    with pytest.raises(UsageError, match=dtype):
        random_array((4,), DTYPES[dtype], bounds, np.random.default_rng(0))


@pytest.mark.parametrize(
    ("dtype", "values"),
    [("float16", [1, 7e4]), ("bfloat16", 1e39), ("complex64", [1e39]), ("int8", [128]), ("float32", [None])],
)
def test_values_that_the_dtype_cannot_hold(dtype, values):
    with pytest.raises(UsageError, match="the values"):
        exact_array(values, DTYPES[dtype])


@pytest.mark.parametrize(("left", "agrees"), [(slice(0, None, 2), True), (slice(-32, None), False)])
def test_a_change_in_place_that_is_within_the_tolerance_must_still_be_made(left, agrees):
    before = np.arange(200, dtype=np.int32)
    actual = before + 1
    actual[left] = before[left]
    assert compared(before + 1, actual, Output(atol=1), before).agrees == agrees
