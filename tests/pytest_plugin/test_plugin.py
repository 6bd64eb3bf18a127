"""The plugin, in a pytest of its own."""

import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import msgspec
import pytest
from support.cli import REPOSITORY, write_files
from support.programs import shell, toolkit_environment

import opsbuild as library

WITH_OPS = """
import threading
import numpy as np, pytest, opsbuild

def test_right(ops):
    total = np.ones(5, "f")
    ops.axpy(total, np.full(5, 4, "f"), also="talk")
    np.testing.assert_array_equal(total, 3)

def test_fault(ops):
    ops.axpy(np.ones(5, "f"), np.ones(5, "f"), also="overrun")

def test_fault_in_a_thread(ops):
    thread = threading.Thread(target=test_fault, args=[ops])
    thread.start()
    thread.join()

def test_expected_fault(ops):
    with pytest.raises(opsbuild.KernelError):
        test_fault(ops)
"""
WITH_BINDING = """
import ctypes, pytest
binding = ctypes.CDLL("./libbinding.so")

def test_fault():
    binding.poke(1000)

def test_innocent():
    binding.poke(1)
    assert binding.finish() == 0

def test_same_fault_again():
    binding.poke(1000)
    pytest.skip("this hides nothing")

@pytest.fixture
def faulty():
    binding.poke(1000)

def test_fault_in_a_fixture(faulty):
    pass

def test_exit():
    ctypes.CDLL(None).puts(b"last words")
    ctypes.CDLL(None).exit(1)
"""
WITH_NPU = """
import ctypes, opsbuild, pytest, torch
binding = ctypes.CDLL("./libbinding.so")

def test_fault():
    binding.poke(1000)

def test_innocent():
    assert (torch.ones(2).npu() + 1).cpu().tolist() == [2, 2]

def test_expected_fault():
    binding.poke(1000)
    with pytest.raises(opsbuild.KernelError):
        torch.npu.synchronize()
"""
FOR_VERDICTS = """
import os, time
import numpy as np, pytest

def doubled(ops):
    return ops.axpy(np.ones(5, "f"), np.ones(5, "f"), alpha=1)

@pytest.fixture(scope="module")
def result(ops):
    return doubled(ops)

def test_values(result):
    assert (result == 2).all()

def test_wrong(result):
    assert (result == 3).all()

def test_crash(ops):
    os.abort()

def test_after_the_crash(result):
    assert result.shape == (5,)

def test_shared_result(result):
    np.testing.assert_allclose(result, 2)

def test_no_kernel(ops):
    assert np.allclose(np.ones(2), 1)

def test_fault(ops):
    ops.axpy(np.ones(5, "f"), np.ones(5, "f"), also="overrun")

@pytest.mark.skip(reason="not today")
def test_skipped(ops):
    pass
"""


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    root = tmp_path_factory.mktemp("plugin")
    shutil.copytree(REPOSITORY / "tests/wheel/fixtures/project/axpy", root / "axpy")
    return write_files(root, {"opsbuild.yaml": "name: kit\n"})


@pytest.fixture
def project(built):
    yield built
    shutil.rmtree(built / "axpy/tests", ignore_errors=True)


def run_pytest(*arguments, env=None):
    """It finds the plugin as it is installed. Returns the output, and each test's failure and own output."""
    command = [sys.executable, "-m", "pytest", "--junit-xml=junit.xml", "-o", "junit_logging=all", *arguments]
    result = subprocess.run(command, env=env, capture_output=True, text=True)
    cases = ElementTree.parse("junit.xml").iter("testcase") if Path("junit.xml").exists() else ()
    tests = {
        case.get("name"): (
            "".join(each.get("message") for each in case if each.tag in ("failure", "error")),
            case.findtext("system-out"),
        )
        for case in cases
    }
    return result.stdout + result.stderr, tests


def test_it_is_idle_unless_it_is_used(tmp_path):
    test = """
import os, sys, pytest

@pytest.fixture
def ops():
    return "the project's own"

def test_idle(ops):
    assert [name for name in sys.modules if name.startswith("opsbuild.")] == ["opsbuild.pytest_plugin"]
    assert "OPSBUILD_EMU_JOURNAL" not in os.environ and "torch" not in sys.modules
"""
    write_files(tmp_path, {"test_idle.py": test})
    assert " 1 passed" in (said := run_pytest()[0]), said


@pytest.mark.parametrize("flags", [[], ["-n2"]])
def test_the_fixture_calls_the_project_around_the_tests(project, flags):
    write_files(project, {"axpy/tests/test_axpy.py": WITH_OPS})
    said, tests = run_pytest(project / "axpy", *flags)
    assert "2 failed, 2 passed" in said, said
    assert "axpy has 5 elements" in tests["test_right"][1]
    for name in ("test_fault", "test_fault_in_a_thread"):
        assert "KernelError" in tests[name][0]
        assert f"{project}/axpy/op_kernel/axpy.cpp:" in tests[name][0]


def test_settings_reach_the_fixture_and_mistakes_in_them_are_named(project, tmp_path):
    test = "def test_it(ops):\n    ops.axpy\n"
    write_files(project, {"axpy/tests/test_axpy.py": test})
    assert "ascend950" in run_pytest(project / "axpy", "--opsbuild-soc=ascend950")[1]["test_it"][0]
    assert "opsbuild: unknown SoC 'ascend9'" in run_pytest(project / "axpy", "--opsbuild-soc=ascend9")[0]
    write_files(tmp_path, {"other/opsbuild.yaml": "", "other/test_other.py": test})
    assert "belong to several projects" in run_pytest(project / "axpy", "other")[1]["test_it"][0]


@pytest.fixture(scope="module")
def binding(tmp_path_factory):
    source, library = (
        Path(__file__).with_name("fixtures") / "binding.asc",
        tmp_path_factory.mktemp("own") / "libbinding.so",
    )
    shell("bisheng", source, "--npu-arch=dav-2201", "-shared", "-fPIC", "-o", library)
    return library


def test_the_flag_provides_the_npu_device_before_any_conftest(binding, tmp_path):
    shutil.copy(binding, tmp_path)
    write_files(tmp_path, {"test_npu.py": WITH_NPU, "conftest.py": "import torch_npu"})
    said, tests = run_pytest("--opsbuild")
    assert "1 failed, 2 passed" in said, said
    assert "binding.asc:9" in tests["test_fault"][0]


def test_a_fault_behind_somebodys_own_binding_fails_its_test_alone(binding, tmp_path):
    shutil.copy(binding, tmp_path)
    write_files(tmp_path, {"test_binding.py": WITH_BINDING})
    said, tests = run_pytest("-k", "not exit", env=toolkit_environment())
    assert "2 failed, 1 passed, 1 deselected, 1 error" in said, said
    for name in ("test_fault", "test_same_fault_again", "test_fault_in_a_fixture"):
        assert "binding.asc:9" in tests[name][0]
    assert "poking 1\n" in tests["test_innocent"][1]
    said, _ = run_pytest("-k", "exit", env=toolkit_environment())
    assert "last words" in said
    assert "The process ended during test_binding.py::test_exit" in said


def test_opsbuild_test_gives_each_test_an_honest_verdict(project):
    files = {
        "axpy/tests/test_axpy.py": FOR_VERDICTS,
        "axpy/tests/more/test_broken.py": "import opsbuild, missing_module",
        "axpy/tests/test_script.py": "raise SystemExit('this is for some other tool')",
    }
    write_files(project, files)
    report = msgspec.to_builtins(library.test(root=project, junit="junit.xml"))
    results = {result["name"].removeprefix("test_axpy.py::"): result for result in report["results"]}
    assert {name: result["verdict"] for name, result in results.items()} == {
        "more/test_broken.py": "failed",
        "test_values": "verified",
        "test_wrong": "failed",
        "test_crash": "failed",
        "test_after_the_crash": "ran",
        "test_shared_result": "verified",
        "test_no_kernel": "ran",
        "test_fault": "failed",
        "test_skipped": "skipped",
        "test_script.py": "skipped",
    }
    assert results["test_values"]["evidence"] == "test_axpy.py:13 passed: assert (result == 2).all()"
    assert (results["test_values"]["kernels"], results["test_no_kernel"]["kernels"]) == (1, 0)
    assert "No module named 'missing_module'" in results["more/test_broken.py"]["reason"]
    assert results["test_wrong"]["reason"] == "test_axpy.py:16: assert (result == 3).all(): assert np.False_"
    assert "in test_crash" in results["test_crash"]["output"].splitlines()[-1]
    assert "signal 6" in results["test_crash"]["reason"]
    assert results["test_fault"]["findings"][0]["sites"][0]["file"].endswith("axpy/op_kernel/axpy.cpp")
    assert len(list(ElementTree.parse("junit.xml").iter("testcase"))) == len(results)
    assert not [*project.glob("axpy/**/__pycache__"), *project.glob(".pytest_cache")]


def test_opsbuild_test_names_what_keeps_pytest_from_running(project, monkeypatch):
    write_files(
        project, {"axpy/tests/test_axpy.py": WITH_OPS, "axpy/tests/conftest.py": "import missing_module"}
    )
    (result,) = library.test(root=project).results
    assert result.verdict == "failed"
    assert "No module named 'missing_module'" in result.reason
    monkeypatch.setitem(sys.modules, "pytest", None)
    (result,) = library.test(root=project).results
    assert (result.verdict, result.reason) == ("failed", "test_axpy.py needs pytest, which is not installed")
