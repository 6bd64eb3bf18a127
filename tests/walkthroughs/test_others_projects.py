"""msopgen projects and their callers, kernel-launch projects, and libraries of kernels, on the emulator."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
from support.cli import opsbuild, replace_in, write_files
from support.projects import (
    CALLER,
    KERNEL_LAUNCH,
    LAUNCHED_KERNEL,
    LIBRARY_USER,
    NEWER_MSOPGEN,
    OLDER_MSOPGEN,
    inside,
    operator,
)

from opsbuild.package.archive import read_manifest

CASES = {
    "tests/golden.py": "def twice(x):\n    return 2 * x\n\n\ndef thrice(x):\n    return 3 * x\n",
    "tests/cases.yaml": """version: 1
cases:
  - {name: two, api: aclnnTwice, golden: "golden.py:twice", shape: [8]}
  - {name: three, api: aclnnThrice, golden: "golden.py:thrice", shape: [8]}
""",
}


def verdicts(*arguments, status=0):
    results = json.loads(opsbuild("test", "--json", *arguments, status=status).stdout)["results"]
    return {result["name"]: result["verdict"] for result in results}


def by_hand(script, cwd):
    """In a shell that has run `eval "$(opsbuild env)"`."""
    environment = {**os.environ, **json.loads(opsbuild("env", "--json").stdout)}
    environment["PATH"] = f"{Path(sys.executable).parent}:{environment['PATH']}"
    done = subprocess.run(["bash", "-c", script], cwd=cwd, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_newer_msopgen_project_is_tested_packed_and_called(tmp_path):
    files = {**NEWER_MSOPGEN, **operator("Twice", 2), **operator("Thrice", 3), **CASES}
    write_files(tmp_path, {**inside("Scaling", files), **inside("Caller", CALLER)})
    assert verdicts("--ops", "Scaling") == {"case two": "verified", "case three": "verified"}

    opsbuild("pkg")
    opsbuild("install")
    assert read_manifest(*tmp_path.glob("build_out/*.run")).vendor == "customize"
    # From inside its own folder, the caller has only the installed package.
    assert "installed in" in opsbuild("run", ".", cwd=tmp_path / "Caller").stderr
    assert os.listdir(tmp_path / "Caller/output") == [".keep"]  # noqa: PTH208
    by_hand("bash run.sh", tmp_path / "Caller")

    replace_in(tmp_path / "Scaling/op_kernel/thrice.cpp", "3 *", "4 *")
    assert verdicts("--ops", "Scaling", "--case", "three", status=1) == {"case three": "failed"}


def test_an_older_msopgen_project_follows_its_presets_and_its_caller_the_sources(tmp_path):
    files = {**OLDER_MSOPGEN, **operator("Twice", 2)}
    write_files(tmp_path, {**inside("Scaling", files), **inside("Caller", CALLER)})
    opsbuild("pkg")
    opsbuild("install")
    (vendor,) = Path(os.environ["OPSBUILD_HOME"]).glob("opp/vendors/*/op_api")
    assert vendor.parent.name == "customize" and not list(vendor.parent.rglob("twice.cpp"))

    assert verdicts("--ops", "Caller") == {"Caller": "verified"}
    replace_in(tmp_path / "Scaling/op_kernel/twice.cpp", "2 *", "5 *")
    assert verdicts("--ops", "Caller/src", status=1) == {"Caller": "failed"}


def test_the_vendor_is_named_as_asked_or_not_packed(tmp_path):
    write_files(tmp_path, {**NEWER_MSOPGEN, **operator("Twice", 2)})
    opsbuild("pkg", "--vendor-name", "acme")
    assert read_manifest(*tmp_path.glob("build_out/*.run")).vendor == "acme"
    refused = opsbuild("pkg", "--vendor-name", "other", "-D", "vendor_name=acme", status=2)
    assert "names its vendor acme, not other" in refused.stderr
    assert not list(tmp_path.glob("build_out/*.run"))


def test_a_kernel_launch_project_needs_no_variable(tmp_path):
    write_files(tmp_path, inside("launch", KERNEL_LAUNCH))
    assert verdicts() == {"launch": "verified"}
    assert verdicts("-D", "FACTOR=4", status=1) == {"launch": "failed"}
    assert not (tmp_path / "launch/output").exists()


def test_a_library_is_packed_with_its_launchers_and_without_torch(tmp_path):
    files = {
        "CMakeLists.txt": """project(extension)
find_package(Torch REQUIRED)
file(GLOB kernels ${CMAKE_CURRENT_SOURCE_DIR}/csrc/*/op_kernel/*.cpp)
ascendc_library(all_kernels SHARED ${kernels})
if(SOC_VERSION MATCHES 910)
  ascendc_compile_definitions(all_kernels PRIVATE -DFACTOR=7 $<$<BOOL:${OTHER}>:FACTOR=1>)
endif()
""",
        "csrc/scaling/op_kernel/scale.cpp": LAUNCHED_KERNEL
        + "void Start(void* stream, void* x, float* y) { scale<<<1, nullptr, stream>>>(x, y, 4); }",
        "csrc/scaling/op_host/tiling/count.cpp": "#include <cstdint>\nuint32_t Count() { return 4; }\n",
        "csrc/scaling/op_host/binding.cpp": '#include "binding.h"\n',
        "csrc/scaling/op_host/binding.h": "#include <torch/extension.h>\n",
        "user/main.cpp": LIBRARY_USER,
        "user/input/x.bin": "",
        "user/output/y.bin": "",
    }
    write_files(tmp_path, files)
    opsbuild("pkg")
    opsbuild("install")
    assert read_manifest(*tmp_path.glob("build_out/*.run")).libraries == ("scaling",)
    x = np.arange(8, dtype=np.float32)
    x.tofile(tmp_path / "user/input/x.bin")
    by_hand(
        "api=$(echo $DDK_PATH/opp/vendors/*/op_api); "
        "c++ main.cpp -I$api/include -I$DDK_PATH/include "
        "-L$api/lib -L$NPU_HOST_LIB -lscaling -lascendcl && ./a.out",
        tmp_path / "user",
    )
    assert np.array_equal(np.fromfile(tmp_path / "user/output/y.bin", np.float32), 7 * x)

    replace_in(tmp_path / "csrc/scaling/op_kernel/scale.cpp", "scale", "times")
    opsbuild("pkg")
    opsbuild("install")
    (header,) = Path(os.environ["OPSBUILD_HOME"]).rglob("aclrtlaunch_*.h")
    assert "aclrtlaunch_times(" in header.read_text() and "uint32_t count" in header.read_text()
