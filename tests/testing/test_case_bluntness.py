"""A wrong operator that stays within a tolerance is not verified. A function in Python stands for it."""

from types import SimpleNamespace

import numpy as np
import pytest
from support.cli import write_files

from opsbuild.call.caller import Result
from opsbuild.call.signature import Parameter, Signature
from opsbuild.runner.outcome import Outcome
from opsbuild.testing import verdicts
from opsbuild.testing.checks import Checker
from opsbuild.testing.formats.yaml import read_cases
from opsbuild.testing.functions import Functions
from opsbuild.testing.trials import trials_of

X, OUT = Parameter("x", "aclTensor"), Parameter("out", "aclTensor")
GOLDEN = """
import numpy as np
def mean(x): return x.mean()
def softmax(x): return np.exp(x) / np.exp(x).sum()
def centred(x): return (x - x.mean()).sum()
def index(x): return np.full(x.shape, 500)
def step(x): return x - 1e-5 * x, 2 * x
"""


def zeros(x, out):
    return x, np.zeros_like(out)


def next_index(x, out):
    return x, np.full_like(out, 501)


def step_the_wrong_way(x, out):
    return x + np.float32(1e-5) * x, 2 * x


def judged(folder, version, case, operator):
    write_files(folder, {"cases.yaml": f"version: {version}\ncases: [{{{case}}}]", "golden.py": GOLDEN})

    def call_all(calls):
        for call in calls:
            x, out = operator(call.arguments[X].array, call.arguments[OUT].array)
            yield Result(Outcome("", "ran"), {"x": x, "out": out}, folder)

    caller = SimpleNamespace(folder=folder, log=None, call_all=call_all)
    api = Signature("aclnn", "aclnnWrong", (X, OUT), (OUT,))
    checker = Checker(caller, lambda _: api, Functions(folder / "golden", None, None, None))
    checked = list(checker.check(trials_of(read_cases(folder / "cases.yaml")[0])))
    failed = (each.outcome for each in checked if each.failed_at)
    return next(failed, None) or verdicts.summary("", checked, is_sweep=False)


MEAN, INDEX = "golden: golden.py:mean, dtype: bf16", "golden: golden.py:index, shape: [4]"
SOFTMAX = "golden: golden.py:softmax, dtype: half, shape: [8192]"
STEP = "golden: golden.py:step, shape: [64], inputs: {x: {in_place: true}}"


@pytest.mark.parametrize(
    ("version", "case", "operator", "verdict", "words"),
    [
        (2, f"{MEAN}, shape: [65536]", zeros, "ran", "zeros in out would be within"),
        (1, SOFTMAX, zeros, "ran", "zeros in out would be within"),
        (2, SOFTMAX, zeros, "failed", "are wrong"),
        (2, f"{SOFTMAX}, atol: 1e-2", zeros, "ran", "zeros in out would be within"),
        (2, "golden: numpy.negative, shape: [64], range: [1e-20, 1e-19]", zeros, "ran", "zeros in out"),
        (2, "golden: golden.py:centred, shape: [999]", zeros, "verified", ""),
        (2, STEP, step_the_wrong_way, "ran", "the change in x is smaller"),
        (2, f"{STEP}, rtol: 1e-6, atol: 0", step_the_wrong_way, "failed", "elements of x are wrong"),
        (2, f"{INDEX}, rtol: 0.01", next_index, "failed", "for its floating outputs"),
        (1, f"{INDEX}, rtol: 0.01", next_index, "verified", ""),
        (2, f"{INDEX}, outputs: {{out: {{atol: 1}}}}", next_index, "verified", ""),
        (2, f"{INDEX}, outputs: {{out: {{off_by_one: 0.01}}}}", next_index, "failed", "4 of 4"),
        (2, f"{INDEX.replace('4', '1')}, outputs: {{out: {{off_by_one: 0.01}}}}", next_index, "ran", "every"),
    ],
)
def test_verdicts(tmp_path, version, case, operator, verdict, words):
    outcome = judged(tmp_path, version, case, operator)
    assert outcome.verdict == verdict, outcome
    assert words in outcome.reason + outcome.hint


def test_another_call_of_the_same_dtype_may_prove_it(tmp_path):
    def mean(x, out):
        return x, np.asarray(x.astype(float).mean()).astype(out.dtype)

    outcome = judged(tmp_path, 2, f"{MEAN}, shape: [[65536], [1], [2]]", mean)
    assert (outcome.verdict, "in 2 trials" in outcome.evidence) == ("verified", True)
