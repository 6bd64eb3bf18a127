"""Arrays of the dtypes that only Ascend 950 has, in calls from Python and in cases."""

import shutil
import sys
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
import torch
from support import cli

import opsbuild
from opsbuild.dtypes import find_dtype
from opsbuild.testing.compare import unwritten


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return shutil.copytree(Path(__file__).parent / "fixtures/small_types", tmp_path_factory.mktemp("t") / "p")


@pytest.mark.parametrize(
    ("values", "dtype", "first"),
    [
        # The first of two goes in the low half: 0.5 is 0x1, and -6 is 0xF.
        ([0.5, -6, 1, 0, 3], ml_dtypes.float4_e2m1fn, 0xF1),
        ([4, 0.25], ml_dtypes.float8_e8m0fnu, 129),
        ([1.25 + 2j, -3j], ml_dtypes.complex32, 0),
    ],
)
def test_an_array_reaches_the_kernel_and_comes_back(root, values, dtype, first):
    x = np.array(values).astype(dtype)
    y, head = opsbuild.load(root).recode(x)
    assert (y.dtype, y.tobytes(), head[0]) == (x.dtype, x.tobytes(), first)


def test_a_view_of_four_bit_floats_is_packed_and_written_back(root):
    x, out = np.array([[1, 2, 3], [4, 6, -1]]).astype(ml_dtypes.float4_e2m1fn), np.zeros((2, 3))
    out = out.astype(x.dtype)
    opsbuild.load(root).recode(x.T, out=(out.T, np.zeros(1, np.uint8)))
    assert out.tobytes() == x.tobytes()


@pytest.mark.filterwarnings("ignore:ComplexHalf")
def test_torch_has_complex32_too(root):
    x = torch.tensor([1 + 2j, -0.5j]).to(torch.complex32)
    assert torch.equal(opsbuild.load(root).recode(x)[0].cfloat(), x.cfloat())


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
