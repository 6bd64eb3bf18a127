"""Programs built by bisheng, alone and through CMake."""

import json
import shutil
from pathlib import Path

import pytest
from support.cli import replace_in, write_files
from support.programs import build, numbers, shell

FIXTURES = Path(__file__).parent / "fixtures"


# What four vector cores and then two cube cores added.
@pytest.mark.parametrize(
    ("case", "expected"),
    [
        ("Once", [6, 5, 5, 0, 0, 0, 0]),
        ("Templates", [21, 20, 0, 0, 0, 0]),
        ("Overloads", [1, 0, 0, 0, 2, 2]),
        ("Pointers", [33, 0, 0, 0, 0, 0]),
        ("Macro", [11, 11, 0, 0, 0, 0]),
        ("Literals", [42, 0, 0, 0, 0, 0]),
        ("Mix", [1, 1, 1, 1, 1, 1]),
        ("TaskType", [1, 1, 0, 0, 1, 1]),
        ("Inferred", [1, 1, 1, 0, 0, 0]),
        ("Workspace", [1, 0, 0, 0, 0, 0]),
    ],
)
def test_a_launch_runs_on_its_cores(case, expected):
    assert numbers(build(FIXTURES / "launches.asc"), case) == expected


@pytest.mark.parametrize(
    ("case", "message"),
    [
        ("NoBlocks", "Plain is launched on no blocks"),
        ("DeadStream", "Plain is launched without a live stream"),
        ("HostCall", "Plain is a kernel, and was called like a host function"),
        ("HostFunction", "is not a kernel"),
    ],
)
def test_a_bad_launch_runs_nothing_and_is_journalled(tmp_path, case, message):
    journal = tmp_path / "journal"
    result = shell(
        build(FIXTURES / "launches.asc"), case, env={"OPSBUILD_EMU_JOURNAL": str(journal)}, status=None
    )
    assert result.stdout.split() == ["0"] * 6
    (event,) = map(json.loads, journal.read_text().splitlines())
    assert (event["event"], event["severity"]) == ("finding", "error")
    assert message in event["message"]


def test_each_kind_of_core_runs_its_own_pass():
    assert numbers(build(FIXTURES / "two_passes.asc")) == [101, 8, 8, 100.5, 7.5, 7.5]


SIDE = """
#include "kernel_operator.h"
struct Side {
#ifdef __DAV_C220_CUBE__
    __aicore__ Side() : value(100) {}
#else
    __aicore__ Side() : value(7) {}
#endif
    int value;
};
template <typename T> void RunCube(T* cell);
"""
ON_THE_CUBE = """
#include "side.h"
__global__ __cube__ void OnCube(__gm__ int* cell) { *cell = Side().value; }
template <typename T> void RunCube(T* cell) { OnCube<<<1, nullptr, nullptr>>>(cell); }
template void RunCube<int>(int*);
"""
ON_A_VECTOR_CORE = """
#include "checks.h"
#include "side.h"
__global__ __vector__ void OnVector(__gm__ int* cell) { *cell = Side().value; }
int main() {
    aclrtSetDevice(0);
    int* cells = DeviceZeros<int>(32);
    RunCube(cells);
    OnVector<<<1, nullptr, nullptr>>>(cells + 16);
    for (int cell : {0, 16}) Show(Fetch(cells + cell, 1).data(), 1);
    return deviceFailed;
}
"""


def test_files_for_different_cores_keep_their_own_inline_functions(tmp_path):
    write_files(tmp_path, {"side.h": SIDE, "cube.asc": ON_THE_CUBE, "vector.asc": ON_A_VECTOR_CORE})
    for name in ("cube", "vector"):
        shell(
            "bisheng", "-c", "-O0", f"{name}.asc", f"-I{FIXTURES}", "--npu-arch=dav-2201", "-o", f"{name}.o"
        )
    for objects in (["cube.o", "vector.o"], ["vector.o", "cube.o"]):
        shell("bisheng", *objects, "-o", "both")
        assert numbers(tmp_path / "both") == [100, 7]


def test_errors_name_the_users_line(tmp_path):
    header = "#define GO(k) k<<<1, 0, nullptr>>>()\n__global__ __vector__ void k() {\n  wrong_here;\n}\n"
    source = '#include "内核 a.h"\nvoid f() {\n  GO(k);\n  k<<<1,\n 0, nullptr>>>(\n);\n  and_here;\n}\n'
    write_files(tmp_path, {"内核 a.h": header, "main.asc": "\ufeff" + source.replace("\n", "\r\n")})
    errors = shell("bisheng", "-c", "main.asc", "--npu-arch=dav-2201", status=1).stderr
    places = [line.split(":")[:2] for line in errors.splitlines() if " error: " in line]
    assert [(Path(file).name, line) for file, line in places] == [("内核 a.h", "3"), ("main.asc", "7")]
    assert sorted(file.name for file in tmp_path.iterdir()) == ["main.asc", "内核 a.h"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-c", "a.asc"], "no architecture is given for a.asc"),
        (["--npu-arch=dav-2201"], "no input files"),
        (["-c", "--npu-arch=dav-2201", "missing.asc"], "missing.asc"),
        (["@missing.rsp"], "missing.rsp"),
    ],
)
def test_a_bad_command_says_why(arguments, message):
    assert message in shell("bisheng", *arguments, status=1).stderr


def test_an_archive_is_made_and_linked_without_cmake():
    sources = FIXTURES / "libraries"
    kernels = [sources / "shared.asc", sources / "launcher.asc", "-x", "asc", sources / "static.cpp"]
    shell("bisheng", "-lib", "--npu-soc=Ascend950PR_9599", "-DAMOUNT=50", *kernels, "-o", "libk.a")
    shell("bisheng", sources / "main.cpp", "libk.a", "-o", "demo")
    assert shell("./demo").stdout.startswith("351 Ascend950")


@pytest.mark.parametrize("generator", ["Ninja", pytest.param("Unix Makefiles", marks=pytest.mark.exhaustive)])
def test_cmake_builds_libraries_and_follows_headers(tmp_path, generator):
    project = shutil.copytree(FIXTURES / "libraries", tmp_path / "a project")
    launcher = (
        write_files(tmp_path, {"launcher": f'#!/bin/sh\necho >> "{tmp_path}/launched"\nexec "$@"\n'})
        / "launcher"
    )
    launcher.chmod(0o755)
    shell("cmake", "-S", project, "-B", "build", "-G", generator, f"-DCMAKE_ASC_COMPILER_LAUNCHER={launcher}")
    shell("cmake", "--build", "build")
    assert shell("./build/demo", env={"LD_LIBRARY_PATH": ""}).stdout == "321 Ascend910B1\n"
    assert (tmp_path / "launched").read_text().count("\n") == 3

    replace_in(project / "kernels.h", "amount + 0", "amount + 4000")
    shell("cmake", "--build", "build")
    assert shell("./build/demo").stdout.split()[0] == "4321"
    assert (tmp_path / "launched").read_text().count("\n") == 5


def test_cmake_refuses_an_unknown_run_mode():
    result = shell("cmake", "-S", FIXTURES / "libraries", "-B", "build", "-DCMAKE_ASC_RUN_MODE=gpu", status=1)
    assert "Set it to npu, cpu or sim" in result.stderr


def test_an_older_project_launches_through_generated_headers():
    shell(
        "cmake", "-S", FIXTURES / "older_project", "-B", "build", "-G", "Ninja", "-DSOC_VERSION=Ascend910B2"
    )
    shell("cmake", "--build", "build")
    assert shell("./build/demo").stdout == "0 42 0 9\n"


def test_what_only_clang_accepts_means_the_same():
    assert numbers(build(FIXTURES / "clang_only.asc")) == [1, 2, 3, 4, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14]
