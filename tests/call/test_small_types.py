"""Arrays of the dtypes that only Ascend 950 has, in calls from Python and in cases."""

import shutil
import sys
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
from support import cli
from support.programs import shell

import opsbuild
from opsbuild.dtypes import find_dtype
from opsbuild.testing.compare import unwritten


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return shutil.copytree(Path(__file__).parent / "fixtures/small_types", tmp_path_factory.mktemp("t") / "p")


def test_arrays_are_passed(root):
    run = shell("env", sys.executable, "-m", "pytest", "-q", "test_arrays.py", cwd=root)
    assert "5 passed" in run.stdout


def test_cases_are_compared(root):
    assert "verified" in cli.opsbuild("test", cwd=root).stdout
    golden = root / "recode/tests/golden.py"
    cli.replace_in(golden, "return x", "return x / 2")
    for dtype in ("float4_e2m1", "float8_e8m0", "complex32"):
        run = cli.opsbuild("test", "--case", f"odd/{dtype}", cwd=root, status=1)
        assert "201 of 201 elements of yOut are wrong" in run.stdout + run.stderr


def test_an_unwritten_four_bit_float_is_never_the_expected_one():
    every = np.arange(16, dtype=np.uint8).view(ml_dtypes.float4_e2m1fn)
    assert np.abs(unwritten(every).astype(float) - every.astype(float)).min() >= 6


@pytest.mark.parametrize("dtype", ["hifloat8_t", "DT_FLOAT4_E1M2"])
def test_a_dtype_whose_package_is_missing_names_it(monkeypatch, dtype):
    monkeypatch.setitem(sys.modules, "en_dtypes", None)
    with pytest.raises(opsbuild.UsageError, match="en_dtypes"):
        find_dtype(dtype)
