"""A process gets the device once and for all, so the tests of it, in fixtures/, run in one of their own."""

import re
import sys
from pathlib import Path

from support.cli import opsbuild, write_files
from support.programs import shell

from opsbuild.emulator.environment import NPU_PATH

FIXTURES = Path(__file__).with_name("fixtures")
ASKED = {"PYTHONPATH": str(NPU_PATH)}


def python(*arguments, **settings):
    return shell("env", sys.executable, *arguments, **settings)


def test_torchs_own_operators():
    pytest = ("-m", "pytest", "-q", "-c", "/dev/null", "--noconftest", "-p", "no:cacheprovider")
    result = python(*pytest, FIXTURES / "test_operators.py", env=ASKED)
    assert re.search(r"^\d\d passed", result.stdout, re.MULTILINE)


def test_it_is_there_only_when_asked_for_and_then_in_children_too():
    program = """
import importlib.util, subprocess, sys
import opsbuild.npu, torch
assert not hasattr(torch, "npu") and not importlib.util.find_spec("torch_npu")
assert opsbuild.npu.provide() and opsbuild.npu.provide()
subprocess.run([sys.executable, "-c", "import torch_npu, torch; print(torch.ones(2).npu())"], check=True)
"""
    assert python("-c", program).stdout == "tensor([1., 1.], device='npu:0')\n"


def test_a_real_torch_npu_wins_wherever_it_is_on_the_path(tmp_path):
    write_files(tmp_path, {"site/torch_npu/__init__.py": "import torch\nis_real = True\n"})
    program = "import torch_npu, opsbuild.npu; print(torch_npu.is_real, opsbuild.npu.provide())"
    assert python("-c", program, env={"PYTHONPATH": f"{NPU_PATH}:{tmp_path}/site"}).stdout == "True False\n"


def test_env_adds_it_only_with_the_flag():
    assert "PYTHONPATH" not in opsbuild("env").stdout
    assert (
        f"export PYTHONPATH=/mine:{NPU_PATH}\n"
        in opsbuild("env", "--npu", env={"PYTHONPATH": "/mine"}).stdout
    )
