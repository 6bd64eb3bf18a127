"""Checkouts that are built as ops-transformer is, on CANN. The one here is made up."""

import json
import re

import pytest
from support.cann import MODULES
from support.cli import opsbuild, write_files
from support.projects import LAUNCHED_KERNEL

from opsbuild.package.archive import read_manifest

OLDER_SCRIPT = 'ENABLE_UT_EXEC=TRUE\nSOCS=("ascend910b" "ascend910_95")\n'
NEWER_SCRIPT = "# Takes --build-type and --cann_3rd_lib_path, and sets CANN_3RD_LIB_PATH and ENABLE_OOM.\n"
CHECKOUT = {
    "build.sh": OLDER_SCRIPT,
    "cmake/func.cmake": "macro(add_modules_sources)\nendmacro()\n",
    "moe/route/op_host/route_def.cpp": 'OP_ADD(Route); AddConfig("ascend910b");',
    "moe/route/op_kernel/route.cpp": "",
    "CMakeLists.txt": """cmake_minimum_required(VERSION 3.16)
project(demo NONE)
add_custom_target(package COMMAND sh ${CMAKE_SOURCE_DIR}/pack.sh ${ENABLE_BUILD_PKG} ${VENDOR_NAME})
""",
    "pack.sh": """set -e
test "$1" = ON
test -x "$BISHENG_REAL_PATH"
test ! -e binary
kernels=binary/packages/vendors/$2_demo/op_impl/ai_core/tbe/kernel/ascend910b
mkdir -p $kernels
touch $kernels/Route_1.o
tar -czf payload -C binary packages
{ echo "filesizes=\\"$(wc -c < payload)\\""; cat payload; } > cann-ops-demo-$2_linux-any.run
""",
}


def planned(root, line):
    """The variables as NAME=VALUE, and the targets."""
    shown = opsbuild(*line.split(), "--dry-run", cwd=root).stdout
    return set(re.findall(r"-D([^\s']+)", shown)), re.findall(r"--target (\w+) --", shown)


@pytest.mark.parametrize(
    ("script", "line", "variables", "targets"),
    [
        (
            OLDER_SCRIPT,
            "--pkg --ops=route --soc=ascend950 --build-type=Debug -O1 --ccache=off",
            "ASCEND_OP_NAME=route ASCEND_COMPUTE_UNIT=ascend910_95; ENABLE_BUILT_IN=OFF ENABLE_BUILD_PKG=ON "
            "ENABLE_OPS_KERNEL=ON ENABLE_DEBUG=ON CMAKE_BUILD_MODE=-O1 ENABLE_CCACHE=OFF ENABLE_UT_EXEC=TRUE",
            "package",
        ),
        (OLDER_SCRIPT, "--pkg --jit", "ENABLE_BUILT_IN=ON ENABLE_OPS_KERNEL=OFF", "package"),
        (OLDER_SCRIPT, "--opkernel --oom", "ENABLE_HOST_TILING=ON OP_DEBUG_CONFIG=oom", "ops_demo_kernel"),
        (NEWER_SCRIPT, "--opkernel --oom", "ENABLE_OOM=ON", "ops_demo_kernel"),
        (NEWER_SCRIPT, "--opapi --build-type=Debug", "CMAKE_BUILD_TYPE=Debug", "opapi_demo"),
        (
            NEWER_SCRIPT,
            "--opapi_test",
            "OP_API_UT=TRUE TESTS_UT_OPS_TEST=all",
            "ops_test_utest demo_op_api_ut",
        ),
    ],
)
def test_variables_and_targets_follow_the_script(cann, tmp_path, script, line, variables, targets):
    given, made = planned(write_files(tmp_path / "checkout", {**CHECKOUT, "build.sh": script}), line)
    assert given >= {*variables.split(), f"CUSTOM_ASCEND_CANN_PACKAGE_PATH={cann.home}"}
    assert made == targets.split()


def test_what_it_cannot_do_is_no_success(cann, tmp_path):
    root = write_files(tmp_path / "checkout", CHECKOUT)
    assert "no such setting" in opsbuild("--pkg", "--noaicpu", cwd=root, status=2).stderr
    assert "no unit tests" in opsbuild("-u", cwd=root, status=1).stderr


def test_a_python_package_builds_the_checkout_inside_it(cann, tmp_path):
    files = {f"csrc/{name}": text for name, text in CHECKOUT.items()}
    top = write_files(tmp_path / "top", {**files, "setup.py": "", "tools/try/a.asc": "int main() {}"})
    for place in (top, top / "csrc/moe"):
        listed = json.loads(opsbuild("list", "--json", cwd=place).stdout)
        assert listed["root"] == str(top / "csrc")
        assert [item["name"] for item in listed["items"]] == ["route", "try"]

    for vendor in ("one", "two"):
        opsbuild("pkg", "--root", top, "--ops", "csrc/moe/route", "--vendor-name", vendor)
        (package,) = top.glob("csrc/build_out/*.run")
        assert read_manifest(package).vendor == f"{vendor}_demo"


def test_its_libraries_of_kernels_are_packed_apart(cann, tmp_path):
    rules = """if(NOT CMAKE_GENERATOR STREQUAL "Unix Makefiles")
  message(FATAL_ERROR "these rules read link.txt")
endif()
function(ascendc_library name)
  file(WRITE "${CMAKE_BINARY_DIR}/stub.cpp" "const char* chip = \\"${SOC_VERSION} ${RUN_MODE}\\";")
  add_library(${name} STATIC "${CMAKE_BINARY_DIR}/stub.cpp")
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
endfunction()
function(ascendc_include_directories)
endfunction()
add_library(host_intf_pub INTERFACE)
"""
    write_files(cann.home / MODULES, {"ascendc.cmake": rules})
    root = write_files(tmp_path / "checkout", {**CHECKOUT, "lora/scale.cpp": LAUNCHED_KERNEL})
    assert "packs only operators" in opsbuild("pkg", "--ops", "route,lora", cwd=root, status=2).stderr
    assert "lora will be left out" in opsbuild("pkg", cwd=root).stderr

    opsbuild("pkg", "--ops", "lora", "--soc", "Ascend910B3", cwd=root)
    opsbuild("install", cwd=root)
    assert b"Ascend910B3 npu" in (cann.home / "opp/vendors/custom_demo/op_api/lib/liblora.so").read_bytes()
