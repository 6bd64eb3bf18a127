"""The toolkit folder has CANN's host headers and libraries, and their names work or stop by name."""

import os
import platform
import subprocess
import sys
from pathlib import Path

import pytest

from opsbuild.emulator.home import SOURCES, ensure_home
from opsbuild.emulator.selfbuild.components import read_components
from opsbuild.emulator.selfbuild.libraries import ARCHIVES, SHARED

FIXTURES = Path(__file__).parent / "fixtures"
# In the order of a project that names its narrowest folders first.
SEARCHED = ("pkg_inc/base", "include/base", "include/toolchain", "pkg_inc/runtime", "include/aclnn")
SEARCHED_LAST = ("include/op_common", "pkg_inc/op_common", "pkg_inc", "include")


def run(*command, status=0, **options):
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert status is None or result.returncode == status, result.stderr[:4000]
    return result


def compile_host(home, *arguments, **options):
    folders = (f"-I{home / folder}" for folder in (*SEARCHED, *SEARCHED_LAST))
    return run("c++", *folders, *arguments, **options)


def check(home, text, *flags):
    compile_host(home, *flags, "-fsyntax-only", "-", input=text)


def host_headers(home):
    """Kernels have their own headers here too, and AI CPU kernels their own log macros."""
    others = ("/op_kernel/", "/aicpu_common/", "/aicpu/cpu_kernels/", "include/aicpu/", "/opsbuild_emu/")
    found = (path for part in ("include", "pkg_inc") for path in (home / part).rglob("*.h"))
    headers = [path for path in found if not any(part in str(path) for part in others)]
    return sorted(
        path
        for path in headers
        if not {"ascendc", "kernel_tiling"} & set(path.relative_to(home).parts)
        and home / "asc" not in path.resolve().parents
    )


def test_every_link_leads_somewhere():
    assert [path for path in ensure_home().rglob("*") if not path.exists()] == []


def test_all_host_headers_can_be_included_together():
    home = ensure_home()
    headers = host_headers(home)
    assert len(headers) > 500
    check(home, "".join(f'#include "{header}"\n' for header in headers), "-xc++", "-std=c++17")


@pytest.mark.parametrize(
    ("language", "headers", "uses"),
    [
        (
            "c11",
            "acl/acl.h acl/acl_prof.h base/alog_pub.h hccl/hccl_types.h securec.h",
            "int a = OP + ACL_HOST;",
        ),
        ("c++11", "register/op_def_registry.h register/register.h", "ge::Status a = ge::SUCCESS;"),
        (
            "c++11",
            "exe_graph/runtime/tiling_context.h",
            "std::map<int, std::set<int>> a; auto& b = std::cout;",
        ),
        ("c++17", "ascendc/host_api/tiling/template_argument.h", "using namespace AscendC;"),
        # These have the log, but leave the names of its other modules free.
        ("c++17", "log/log.h opdev/common_types.h", "int HCCL, MB = OP + ACLNN_SUCCESS + OP_LOG_INFO;"),
    ],
)
def test_a_header_brings_in_what_code_counts_on(language, headers, uses):
    text = "".join(f"#include <{header}>\n" for header in headers.split()) + uses
    check(ensure_home(), text, "-xc++" if "+" in language else "-xc", f"-std=gnu{language[1:]}")


def test_an_aclnn_function_can_keep_its_own_log_macros():
    text = """#include "opdev/op_log.h"
        #include "log/log.h"
        void Log() { OP_LOGE(ACLNN_ERR_INNER, "%d", 1); OP_LOGE_FOR_INVALID_VALUE("Add", "x", "1", "2"); }"""
    check(ensure_home(), text, "-xc++", "-DOP_LOG_LIBOPAPI_ONLY")


def build_program(name, folder):
    home, program = ensure_home(), folder / name
    libraries = (f"-L{home}/lib64/stub", f"-Wl,-rpath,{home}/lib64/stub", "-lascendcl", "-lnnopbase")
    compile_host(home, "-std=c++17", FIXTURES / f"{name}.cpp", "-o", program, *libraries)
    return program


@pytest.fixture(scope="module")
def names(tmp_path_factory):
    return build_program("names", tmp_path_factory.mktemp("names"))


def test_contexts_platforms_and_registries_made_by_hand(tmp_path):
    result = run(build_program("contexts", tmp_path))
    assert result.stdout == "ok\n"
    assert "no compile info" in result.stderr
    assert "libabsent.so" in result.stderr


def test_host_names_work(names):
    result = run(names, env={**os.environ, "OPSBUILD_EMU_SOC": "Ascend910B1"})
    assert result.stdout == "ok\n"
    for message in ("alog 7", "E1: size = 3", "x has the shape [2, 3]; expected a rank <= 1"):
        assert message in result.stderr


@pytest.mark.parametrize("name", ["aclrtMapMem", "aclprofSetConfig", "aclrtBinaryLoadFromFile", "sscanf_s"])
def test_what_is_not_modelled_stops_by_name(names, name):
    result = run(names, name, status=None)
    assert result.returncode != 0
    assert name in result.stderr


LOADER = """
import ctypes, sys
home, *names = sys.argv[1:]
loaded = {name: ctypes.CDLL(f"lib{name}.so") for name in names}
by_path = ctypes.CDLL(f"{home}/lib64/libascendcl.so")
assert loaded["ascendcl"].aclrtSetDevice(0) == 0
device = ctypes.c_int(-1)
assert by_path.aclrtGetDevice(ctypes.byref(device)) == 0 and device.value == 0
address = lambda function: ctypes.cast(function, ctypes.c_void_p).value
assert address(loaded["nnopbase"].aclCreateTensor) == address(loaded["opapi"].aclCreateTensor)
assert loaded["opapi"]._ZN4l0op10ContiguousEPK9aclTensorP13aclOpExecutor
"""


def test_libraries_load_and_share_one_device():
    home = ensure_home(["opdev"])
    environment = {**os.environ, "LD_LIBRARY_PATH": str(home / "lib64")}
    run(sys.executable, "-c", LOADER, home, *SHARED.split(), env=environment)


def test_a_shared_library_stands_for_one_component():
    on_demand = [c for c in read_components(SOURCES).values() if c.on_demand]
    shared = [name for c in on_demand for name in c.link_names if name not in ARCHIVES]
    assert len(shared) == len(set(shared))


def test_the_folders_that_projects_search_have_the_libraries():
    home, machine = ensure_home(), platform.machine()
    for folder in (
        "acllib/lib64",
        "runtime/lib64/stub",
        f"{machine}-linux/devlib",
        f"devlib/linux/{machine}",
    ):
        assert (home / folder / "libascendcl.so").samefile(home / "lib64/libascendcl.so")
