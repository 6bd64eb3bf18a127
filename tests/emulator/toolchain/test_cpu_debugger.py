"""Projects that link tikicpulib, and launch with ICPU_RUN_KF."""

from pathlib import Path

import pytest
from support.programs import numbers, shell, toolkit_environment

PROJECT = Path(__file__).parent / "fixtures/cpu_debugger"


def configure(folder, chip):
    home = toolkit_environment()["ASCEND_HOME_PATH"]
    shell("cmake", "-S", PROJECT, "-B", folder, f"-DASCEND_CANN_PACKAGE_PATH={home}", f"-DSOC_VERSION={chip}")


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cpu debugger")
    configure(folder, "Ascend910B3")
    shell("cmake", "--build", folder)
    return folder / "debugged"


# What four vector cores and then two cube cores wrote.
@pytest.mark.parametrize(
    ("mode", "expected"),
    [
        pytest.param(-1, [1, 1, 1, 1, 100, 100], id="default"),
        pytest.param(1, [0, 0, 0, 0, 100, 100], id="AIC_MODE"),
        pytest.param(2, [8, 8, 0, 0, 0, 0], id="AIV_MODE and a key"),
        pytest.param(3, [1, 1, 0, 0, 100, 100], id="MIX_AIC_1_1"),
    ],
)
def test_the_mode_chooses_the_cores(program, mode, expected):
    assert numbers(program, "mode", mode) == expected


def test_the_host_uses_the_memory_between_launches(program):
    result = shell(program, "twice", 0)
    assert (result.stdout.split(), result.stderr) == (["0", "2", "0", "4"], "")


@pytest.mark.parametrize(
    ("what", "mistake", "status", "words"),
    [
        ("twice", 1, 0, ["[unwritten-data]", "(uint8_t*)y"]),
        ("twice", 2, 0, ["kernels.cpp:25", "error"]),
        ("twice", 3, 0, ["kernels.cpp:28", "[gm-bounds]"]),
        ("twice", 4, 1, ["kernels.cpp:29", "[trap]"]),
        ("host", 0, 1, ["[host-pointer]"]),
        ("free", 0, 1, ["GmFree", "already free"]),
    ],
)
def test_a_mistake_is_reported(program, what, mistake, status, words):
    printed = shell(program, what, mistake, status=status).stderr
    assert [word for word in words if word not in printed] == [], printed


def test_a_chip_that_is_not_emulated_is_named(tmp_path):
    configure(tmp_path, "Ascend310P3")
    result = shell("cmake", "--build", tmp_path, "--target", "kernels", status=None)
    assert (
        result.returncode and "does not model the architecture 'Ascend310P3'" in result.stdout + result.stderr
    )
