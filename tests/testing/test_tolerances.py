"""The default tolerances pass right kernels and fail wrong ones. NumPy rounds each step as a kernel would."""

import ml_dtypes
import numpy as np
import pytest

from opsbuild.testing.compare import compare
from opsbuild.testing.tolerances import allowance_for
from opsbuild.testing.trials import Output

FLOATS = [np.float16, ml_dtypes.bfloat16, np.float32]
SIZES = [1, 2, 7, 33, 100, 1001, 65537]


def softmax(x, *_):
    powers = np.exp(x - x.max())
    return powers / powers.astype(np.float64).sum().astype(x.dtype)


FORMULAS = {
    "scaled sum": lambda x, y, z, c: (x * y + z) * c(1.7),
    "two constants": lambda x, y, z, c: (x * c(0.3) + y) * c(0.7),
    "cube": lambda x, y, z, c: x * x * x - y,
    "sigmoid": lambda x, y, z, c: y / (c(1) + np.exp(-x)),
    "softmax": softmax,
}


def results(formula, dtype, size, seed=0):
    """Rounded once, and at each step."""
    inputs = np.random.default_rng([size, seed]).uniform(-2, 2, (3, size)).astype(dtype)
    stepwise = FORMULAS[formula](*inputs, dtype)
    assert stepwise.dtype == dtype
    return FORMULAS[formula](*inputs.astype(np.float64), float).astype(dtype), stepwise


def compared(expected, actual, is_old=False, **output):
    return compare("y", expected, actual, allowance_for(expected, Output(**output), is_old), None)


@pytest.mark.parametrize("formula", FORMULAS)
@pytest.mark.parametrize("dtype", FLOATS)
def test_a_right_kernel_of_several_steps_passes(formula, dtype):
    for size in SIZES:
        for seed in range(20 if size < 2000 else 1):
            assert compared(*results(formula, dtype, size, seed)).summary == ""


def test_version_1_is_as_strict_as_it_was():
    assert not compared(*results("scaled sum", np.float16, 65537), is_old=True).agrees


@pytest.mark.parametrize("formula", FORMULAS)
@pytest.mark.parametrize(("dtype", "slip"), list(zip(FLOATS, [4e-3, 2e-2, 2e-4], strict=True)))
@pytest.mark.parametrize("size", [100, 65537])
def test_a_wrong_kernel_fails(formula, dtype, slip, size):
    expected, right = results(formula, dtype, size)
    tail, one_bad = right.copy(), right.copy()
    tail[-3:] = 0
    largest = np.abs(expected.astype(float)).argmax()
    one_bad[largest] = dtype(float(expected[largest]) * 1.1)
    wrong_constant = (right.astype(float) * (1 + slip)).astype(dtype)
    assert [compared(expected, each).agrees for each in (tail, one_bad, wrong_constant)] == [False] * 3


@pytest.mark.parametrize(("count", "steps", "agrees"), [(10, 6, True), (11, 6, False), (1, 9, False)])
def test_one_in_a_hundred_may_miss_by_up_to_double(count, steps, agrees):
    expected = np.ones(1000, np.float16)
    actual = expected.copy()
    actual[:count] += steps * 2**-10
    assert compared(expected, actual).agrees == agrees
    assert not compared(expected, actual, rtol=2**-9).agrees


@pytest.mark.parametrize(("dtype", "step"), [(np.int8, 1), (ml_dtypes.float8_e4m3fn, 2), (np.float16, 2**-6)])
@pytest.mark.parametrize(("count", "steps", "agrees"), [(5, 1, True), (6, 1, False), (1, 2, False)])
def test_a_share_that_may_be_off_by_one(dtype, step, count, steps, agrees):
    values = np.full(100, 20.0)
    expected = values.astype(dtype)
    values[:count] -= steps * step
    assert compared(expected, values.astype(dtype), off_by_one=0.05, rtol=0, atol=0).agrees == agrees


def test_the_margin_is_that_of_the_worst_element():
    expected = np.array([1, 10, np.nan, np.inf], np.float32)
    actual = np.array([1.125, 10.5, np.nan, np.inf], np.float32)
    assert compared(expected, actual, rtol=0.1, atol=1).used == 0.25
    assert compared(expected, expected).used == 0
