"""Operators whose templates come from the user's opbase. The library here is a small one of our own."""

import re
import shutil

import pytest
from support.cli import REPOSITORY, opsbuild, replace_in, sample_project, write_files

from opsbuild.builder.opbase import find_opbase

OPBASE = {
    "pkg_inc/op_common/atvoss/pieces/cutting.h": """#pragma once
#include <stdint.h>
#include "exe_graph/runtime/shape.h"
uint64_t PieceLength(uint64_t most);
namespace Ops::Base {
inline const gert::Shape& EnsureNotScalar(const gert::Shape& shape) { return shape; }
}
""",
    "src/op_common/atvoss/pieces/cutting.cpp": """#include "op_common/atvoss/pieces/cutting.h"
#include <cstdio>
#include "op_common/log/log.h"
#include "op_common/op_host/tiling_base_util.h"
uint64_t PieceLength(uint64_t most) { return std::puts("cut by version 1"), most; }
""",
    "pkg_inc/op_common/atvoss/pieces/running.h": """#pragma once
#include "adv_api/pad/broadcast.h"
#include "op_kernel/load_store_utils.h"
static_assert(get_repeat_ceiling(65, AscendC::ONE_BLOCK_SIZE) == 3);
template <typename Kernel> __aicore__ inline void Run(Kernel& kernel) { if (kRuns) kernel.Process(); }
""",
    "include/op_common/op_kernel/load_store_utils.h": "constexpr bool kRuns = true;\n",
}
ON_950 = """#if __NPU_ARCH__ == 3510
#include "atvoss/pieces/running.h"
#else
#define Run(kernel) kernel.Process()
#endif
"""


def project(root, on_host=True):
    folder = sample_project(root) / "ops/add_example"
    kernel, tiling = folder / "op_kernel/add_example.cpp", folder / "op_host/add_example_tiling.cpp"
    replace_in(kernel, "kernel.Process()", "Run(kernel)")
    replace_in(kernel, "template <", f"{ON_950}template <")
    if on_host:
        replace_in(tiling, "#include <cstdint>", '#include "atvoss/pieces/cutting.h"')
        replace_in(tiling, "share < MIN_BLOCK_LENGTH", "PieceLength(share) < MIN_BLOCK_LENGTH")
    return root


def test_it_is_sought_where_upstream_seeks_it(tmp_path):
    root, third_party = tmp_path / "ops/ops-math", tmp_path / "elsewhere"
    (third_party / "opbase").mkdir(parents=True)
    assert find_opbase(root, third_party) is None
    for folder in (third_party / "opbase", tmp_path / "ops-base"):
        write_files(folder, OPBASE)
        assert find_opbase(root, third_party).folder == folder


def test_tiling_and_kernel_are_built_with_it_and_follow_its_edits(tmp_path):
    root = project(tmp_path / "project")
    command = ("run", "add_example", "--soc", "ascend950")
    missing = opsbuild(*command, cwd=root, status=1).stderr
    assert f"into {root}/third_party/opbase" in missing
    assert "--cann_3rd_lib_path" in missing

    opbase = write_files(tmp_path / "libraries/opbase", OPBASE)
    command += ("--cann_3rd_lib_path", "../libraries")
    printed = opsbuild(*command, cwd=root).stdout
    assert "cut by version 1" in printed
    assert "result[0] is: 2.000000" in printed
    assert not list(root.glob("build/*/add_example-*/**/cutting.cpp.o"))

    replace_in(opbase / "src/op_common/atvoss/pieces/cutting.cpp", "version 1", "version 2")
    replace_in(opbase / "include/op_common/op_kernel/load_store_utils.h", "true", "false")
    printed = opsbuild(*command, cwd=root, status=None).stdout
    assert "cut by version 2" in printed
    assert "result[0] is: 2.000000" not in printed


def test_a_package_has_its_code_and_none_of_its_sources(tmp_path):
    root = project(tmp_path / "project")
    write_files(root / "third_party/opbase", OPBASE)
    opsbuild("--pkg", "--ops=add_example", "--soc=ascend950", cwd=root)
    assert not list(root.glob("build/*/package/build/staged/**/running.h"))
    shutil.rmtree(root / "third_party")
    home = {"OPSBUILD_HOME": str(tmp_path / "home")}
    opsbuild("install", cwd=root, env=home)
    ran = opsbuild("run-example", "add_example", "eager", "cust", "--soc", "ascend950", cwd=root, env=home)
    assert "cut by version 1" in ran.stdout
    assert "have changed" not in ran.stderr


def test_unit_tests_are_built_with_it(tmp_path):
    root = project(tmp_path)
    manual = (REPOSITORY / "docs/how-to/unit-tests.md").read_text("utf-8")
    [text] = re.findall(r"```cpp\n(// tests/ut/op_host/.*?)```", manual, re.DOTALL)
    write_files(root / "ops/add_example", {text.split()[1]: text})
    command = ("test", "--ophost", "--ops", "add_example")
    assert "third_party/opbase" in opsbuild(*command, cwd=root, status=1).stderr
    write_files(root / "vendored/opbase", OPBASE)
    with (root / "opsbuild.yaml").open("a") as settings:
        settings.write("cann_3rd_lib_path: vendored\n")
    assert "1 verified" in opsbuild(*command, cwd=root).stdout


@pytest.mark.parametrize(("soc", "status"), [("ascend910b", 0), ("ascend950", 1)])
def test_only_code_that_includes_it_needs_it(tmp_path, soc, status):
    ran = opsbuild("run", "add_example", "--soc", soc, cwd=project(tmp_path, on_host=False), status=status)
    assert ("atvoss/pieces/running.h is part of opbase" in ran.stderr) == bool(status)
