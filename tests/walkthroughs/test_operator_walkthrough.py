"""Package, install, run and edit an operator, on the emulator."""

import json
import re
import subprocess

import numpy as np
import pytest
from support.cli import opsbuild, replace_in, sample_project, write_files
from support.operators import checkout

ADD = "AscendC::Add(zLocal, xLocal, yLocal, tileLength_);"
EDIT = 'AscendC::PRINTF("z = x + y + y\\n");\nAscendC::Add(zLocal, zLocal, yLocal, tileLength_);'
PKG = ("pkg", "--soc", "ascend910b", "--ops", "add_example")
RUN = ("run-example", "add_example", "eager", "cust")


def results(output: str) -> list[float]:
    return [float(value) for value in re.findall(r"result\[\d+\] is: (\S+)", output)]


def times(root, pattern) -> dict:
    found = {file: file.stat().st_mtime_ns for file in root.glob(f"build/emu-*/package/build/{pattern}")}
    assert found
    return found


def test_package_install_run_and_edit(tmp_path):
    root = sample_project(tmp_path)
    kernel = root / "ops/add_example/op_kernel/add_example.h"
    example = root / "ops/add_example/examples/test_aclnn_add_example.cpp"
    assert "not installed" in opsbuild(*RUN, "--no-build", status=1).stderr

    assert 'Self-extractable archive "cann-ops-cv-custom-emu-linux' in opsbuild(*PKG).stdout
    (package,) = root.glob("build_out/cann-ops-cv-*linux*.run")
    subprocess.run([package], check=True, capture_output=True)
    first = opsbuild(*RUN)
    assert "add_example result[7] is: 2.000000" in first.stdout
    assert results(first.stdout) == [2] * 8
    assert "warning" not in first.stderr
    assert (root / "build/test_aclnn_add_example").is_file()

    objects, libraries = times(root, "CMakeFiles/**/*.o"), times(root, "libcust*.so")
    assert "Nothing has changed" in opsbuild(*PKG).stderr

    replace_in(kernel, ADD, ADD + EDIT)
    stale = opsbuild(*RUN)
    assert results(stale.stdout) == [2] * 8
    assert "have changed since" in stale.stderr
    opsbuild(*PKG)
    assert (times(root, "CMakeFiles/**/*.o"), times(root, "libcust*.so")) == (objects, libraries)
    opsbuild("install")
    edited = opsbuild(*RUN)
    assert results(edited.stdout) == [3] * 8
    assert "z = x + y + y" in edited.stdout
    assert "Compiling" not in edited.stderr

    replace_in(example, "{32, 4, 4, 4}", "{8, 8, 8, 8}")
    replace_in(example, "input[i] = 1;", "input[i] = i % 10;")
    again = opsbuild(*RUN)
    assert results(again.stdout) == [3 * value for value in range(8)]
    assert "Compiling test_aclnn_add_example.cpp" in again.stderr
    assert "warning" not in again.stderr

    # The example only prints, and the cases notice that the installed kernel no longer adds.
    flags = ("--ops", "add_example", "--examples", "eager", "--no-build", "--json")
    entries = json.loads(opsbuild("test", *flags, status=1).stdout)["results"]
    assert {(entry["name"] == example.stem, entry["verdict"]) for entry in entries} == {
        (True, "ran"),
        (False, "failed"),
    }

    replace_in(kernel, ADD, "NoSuchName();")
    line = kernel.read_text().partition("NoSuchName")[0].count("\n") + 1
    broken = opsbuild(*PKG, status=1).stderr
    assert "add_example did not build" in broken
    assert f"{kernel}:{line}:" in broken
    assert broken.rstrip().endswith("build.log")
    assert not list(root.glob("build_out/*.run"))


def test_a_new_operator_is_right_for_sizes_that_divide_by_nothing(tmp_path):
    opsbuild("new", "experimental/math/my_op")
    assert results(opsbuild("run", "my_op", "--experimental").stdout) == [2] * 8
    example = tmp_path / "experimental/math/my_op/examples/test_aclnn_my_op.cpp"
    replace_in(example, "{32, 4, 4, 4}", '{std::atoll(std::getenv("SIZE"))}')
    replace_in(example, "input[i] = 1;", "input[i] = static_cast<Element>(i) - 3;")
    replace_in(example, " && i < 8", "")
    for element, dtype in (("float", "ACL_FLOAT"), ("int32_t", "ACL_INT32")):
        replace_in(example, "Element = float", f"Element = {element}")
        replace_in(example, "= ACL_FLOAT", f"= {dtype}")
        for size in (1, 7, 100003):
            output = opsbuild("run", "my_op", "--check", env={"SIZE": str(size)}).stdout
            np.testing.assert_array_equal(results(output), 2 * (np.arange(size) - 3))


def test_new_operators_for_ascend950_pass_with_no_flag():
    for kind in ("register", "simt"):
        assert opsbuild("new", f"ops/my_{kind}", "--kind", kind).stderr.endswith(f"opsbuild run my_{kind}\n")
    results = json.loads(opsbuild("test", "--json").stdout)["results"]
    verified = {(each["item"], each["soc"]) for each in results if each["verdict"] == "verified"}
    assert verified == {("my_register", "ascend950"), ("my_simt", "ascend950")}
    assert (
        "is for ascend950, not ascend910b"
        in opsbuild("run", "my_simt", "--soc", "ascend910b", status=2).stderr
    )


def test_one_kernel_includes_anothers_header(tmp_path):
    for name in ("first", "second"):
        opsbuild("new", f"ops/{name}")
    header = tmp_path / "ops/first/op_kernel/shared.h"
    write_files(header.parent, {header.name: "#define COMBINE AscendC::Sub\n"})
    kernel = tmp_path / "ops/second/op_kernel/second.h"
    replace_in(kernel, "AscendC::Add(", "COMBINE(")
    replace_in(kernel, "template <typename T>", '#include "../first/shared.h"\ntemplate <typename T>')
    opsbuild("pkg")
    opsbuild("install")
    assert results(opsbuild("run-example", "first", "eager", "cust").stdout) == [2] * 8
    assert results(opsbuild("run-example", "second", "eager", "cust").stdout) == [0] * 8
    header.write_text("\n#error broken\n")
    assert f"{header}:2:" in opsbuild("pkg", status=1).stderr


@pytest.mark.exhaustive
def test_operators_leave_and_join_a_package(tmp_path):
    for name in ("first", "second"):
        opsbuild("new", f"ops/{name}")
    for names in ("first,second", "second", "first,second"):
        opsbuild("pkg", "--ops", names)
        vendor = next(tmp_path.glob("build/emu-*/package/build/staged/packages/vendors/*"))
        assert sorted(file.stem for file in vendor.glob("op_api/include/*.h")) == [
            f"aclnn_{name}" for name in names.split(",")
        ]
        assert any(vendor.rglob("First_*")) == ("first" in names)


INNER_HEADER = """#include "aclnn/acl_meta.h"
extern "C" {
aclnnStatus aclnnMyOpGetWorkspaceSize(const aclTensor*, const aclTensor*, aclTensor*, uint64_t*,
                                      aclOpExecutor**);
aclnnStatus aclnnMyOp(void*, uint64_t, aclOpExecutor*, aclrtStream);
}
"""
INNER_WRAPPER = """#include "aclnn_my_op.h"
#include "aclnnInner_my_op.h"
#include "op_api/greeting.h"
aclnnStatus aclnnMyOpGetWorkspaceSize(const aclTensor* x, const aclTensor* y, aclTensor* z, uint64_t* size,
                                      aclOpExecutor** executor)
{
    Greet();
    return aclnnInnerMyOpGetWorkspaceSize(x, y, z, size, executor);
}
aclnnStatus aclnnMyOp(void* workspace, uint64_t size, aclOpExecutor* executor, aclrtStream stream)
{
    return aclnnInnerMyOp(workspace, size, executor, stream);
}
"""


@pytest.mark.exhaustive
def test_a_checkouts_own_api_wraps_the_generated_one_and_uses_common_code(tmp_path):
    checkout(tmp_path)
    opsbuild("new", "any/my_op")
    replace_in(tmp_path / "any/my_op/CMakeLists.txt", "ACLNNTYPE aclnn", "ACLNNTYPE aclnn_inner")
    files = {
        "any/my_op/op_api/aclnn_my_op.h": INNER_HEADER,
        "any/my_op/op_api/aclnn_my_op.cpp": INNER_WRAPPER,
        "common/inc/op_api/greeting.h": "void Greet();\n",
        "common/src/api/greeting.cpp": '#include <cstdio>\nvoid Greet() { std::puts("from common"); }\n',
    }
    write_files(tmp_path, files)
    output = opsbuild("run", "my_op").stdout
    assert "from common" in output
    assert results(output) == [2] * 8
