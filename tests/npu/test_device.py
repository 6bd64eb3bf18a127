"""A process gets the device once and for all, so the tests of it, in fixtures/, run in one of their own."""

import re
import shutil
import sys
from pathlib import Path

import pytest
from support.cli import opsbuild, write_files
from support.programs import shell

from opsbuild.emulator.environment import NPU_PATH

FIXTURES = Path(__file__).with_name("fixtures")
ASKED = {"PYTHONPATH": str(NPU_PATH)}


def python(*arguments, **settings):
    return shell("env", sys.executable, *arguments, **settings)


def passes(name, **variables):
    alone = ("-q", "-c", "/dev/null", "--noconftest", "-p", "no:cacheprovider", "-p", "no:opsbuild")
    result = python("-m", "pytest", *alone, FIXTURES / name, env={**ASKED, **variables})
    return re.search(r"^\d+ passed", result.stdout, re.MULTILINE) and "skipped" not in result.stdout


@pytest.fixture(scope="module")
def extension(tmp_path_factory):
    """What `opsbuild run` printed, with nothing asked for, and the library that it built."""
    root = tmp_path_factory.mktemp("project")
    shutil.copytree(FIXTURES / "extension", root / "scaling")
    result = opsbuild("run", "scaling", cwd=root)
    return result.stdout + result.stderr, next(root.glob("build/**/libscaling.so"))


def test_torchs_own_operators():
    assert passes("test_operators.py")


def test_fractal_nz():
    assert passes("test_formats.py")


def test_run_builds_an_extension_and_runs_the_script_that_its_readme_names(extension):
    assert re.search(r"Ran 1 test in .*\n+OK\n", extension[0])


def test_kernels_among_torchs_operators(extension):
    assert passes("test_kernels.py", LIBRARY=str(extension[1]))


def test_captured_graphs(extension):
    assert passes("test_graphs.py", LIBRARY=str(extension[1]))


def test_a_fault_that_nothing_waits_for_fails_its_own_process(extension):
    program = f"""
import multiprocessing, torch
torch.ops.load_library({str(extension[1])!r})

def launch(room):
    torch.ops.scaling.twice_into(torch.ones(256).npu(), torch.ones(room).npu(), 256)

def fork(work, *arguments):
    child = multiprocessing.get_context("fork").Process(target=work, args=arguments)
    child.start()
    child.join()
    print(child.exitcode, end=" ", flush=True)

fork(launch, 256)
fork(launch, 8)
launch(8)
fork(int)
"""
    result = python("-c", program, env=ASKED, status=1)
    assert result.stdout == "0 1 0 " and result.stderr.count("nothing waited for it") == 2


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
