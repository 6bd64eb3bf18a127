"""Graphs of AI Core and AI CPU operators on the emulator, from the scaffold to an installed package."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from support.cli import opsbuild, sample_project, write_files
from support.operators import checkout

from opsbuild.errors import UsageError
from opsbuild.project.aicpu import find_aicpu_kernel, read_entries

PICK_ABOVE = Path(__file__).parent / "fixtures/pick_above"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    root = sample_project(tmp_path_factory.mktemp("graphs"))
    shutil.copytree(PICK_ABOVE, root / "ops/pick_above")
    with (root / "opsbuild.yaml").open("a") as settings:
        settings.write("operators:\n  pick_above:\n    dependencies: [add_example]\n")
    return root


@pytest.fixture(scope="module")
def results(project):
    # The example makes mistakes on purpose, and their errors fail the run.
    printed = opsbuild("run", "pick_above", "--graph", cwd=project, status=1).stdout
    return dict(line.split(": ", 1) for line in printed.splitlines())


def test_values_pass_from_an_ai_core_node_to_an_ai_cpu_node(results):
    sums = 2 * np.arange(6).reshape(2, 3) + [10, 20, 30] + np.array([[0], [100]])
    assert results["whole"] == " ".join(map(str, sums[sums > 20])) + f" ({np.sum(sums > 20)})"
    assert results["in place"] == "22 34 117 128 140 (5)"
    assert results["described"] == "22 32 22 32 22 32 (6)"


@pytest.mark.parametrize(
    ("case", "message"),
    [
        ("refused", "PickAbove 'pick': its AI CPU kernel returned 1"),
        ("few", "has 2 Data nodes, and is given 1 tensors"),
        ("short", "Data 'b': its tensor is DT_FLOAT[4], and holds 4 bytes"),
        ("shape", "declared as DT_FLOAT[-1, 3], and is given DT_FLOAT[1, 2]"),
        ("port", "it has no input named x2"),
        ("output", "AddExample 'add' has no output w"),
        ("loose", "its input x is not connected"),
        ("unset", "its required attribute limit is not set"),
        ("room", "the size of its output picked is unknown"),
        ("cycle", "depends on its own output"),
    ],
)
def test_mistakes_in_a_graph(results, case, message):
    assert message in results[case]


@pytest.mark.parametrize(("level", "lowest"), [("0", 0), ("1", 1), ("2", 2), ("3", 3), ("4", 4), ("x", 3)])
def test_log_levels(project, level, lowest):
    variables = {"ASCEND_GLOBAL_LOG_LEVEL": level}
    log = opsbuild("run", "pick_above", "--graph", cwd=project, env=variables, status=None).stderr
    line = r"^\[(\w+)\] AICPU\(\d+,\w+\):[\d:.-]+ \[pick_above_aicpu.cpp:\d+\]\[Compute\]\[tid:\d+\](.*)"
    expected = [
        ("DEBUG", "3 inputs"),
        ("INFO", "label unnamed"),
        ("WARNING", "last of rows 3"),
        ("ERROR", "limit -1.0 is negative"),
    ]
    assert set(re.findall(line, log, re.MULTILINE)) == set(expected[lowest:])


def test_canns_headers_declare_the_operators_of_a_checkout(project):
    root = checkout(Path("checkout"))
    shutil.copytree(project / "ops/add_example", root / "math/add_example")
    example = """#include <cstdio>
        #include "experiment_ops.h"
        #include "ops_proto_math.h"
        int main() { std::puts(ge::op::AddExample("sum").GetName().c_str()); }"""
    write_files(root, {"math/add_example/examples/test_geir_add_example.cpp": example})
    assert opsbuild("run", "add_example", "--graph", cwd=root, status=None).stdout == "sum\n"
    # Unless the example has a declaration of its own.
    own = "namespace ge { REG_OP(AddExample).OP_END_FACTORY_REG(AddExample) }\n"
    example = example.replace("int main", '#include "more_proto_extend.h"\nint main')
    files = {"test_geir_add_example.cpp": example, "more_proto_extend.h": own}
    write_files(root / "math/add_example/examples", files)
    assert opsbuild("run", "add_example", "--graph", cwd=root, status=None).stdout == "sum\n"


def test_a_hand_written_api_launches_the_ai_cpu_kernel(project):
    assert opsbuild("run", "pick_above", cwd=project).stdout == "2 values: 4 3\n"


def test_add_example_in_a_graph(project):
    result = opsbuild("run-example", "add_example", "graph", "--check", cwd=project)
    assert result.stdout == "add_example graph check passed\n"


def test_new_aicpu_operator_is_packed_installed_and_run(tmp_path):
    write_files(tmp_path, {"opsbuild.yaml": "name: demo\n"})
    opsbuild("new", "ops/my_sum", "--kind", "aicpu")
    opsbuild("pkg")
    opsbuild("install")
    result = opsbuild("run-example", "my_sum", "graph", "cust", "--no-build", "--json")
    (outcome,) = json.loads(result.stdout)["outcomes"]
    assert (outcome["verdict"], outcome["launches"][0]["kind"]) == ("verified", "aicpu")


def test_entries_from_an_opdef():
    entry = read_entries(find_aicpu_kernel(PICK_ABOVE), "libx.so")["PickAbove"]
    assert (entry["opInfo"]["kernelSo"], entry["opInfo"]["subTypeOfInferShape"]) == ("libx.so", "3")
    assert (entry["input1"]["name"], entry["output1"]["type"]) == ("bias", "DT_INT64")


@pytest.mark.parametrize(("text", "message"), [("{", "op.json"), ('{"Op": 1}', "op.json"), ("{}", "nothing")])
def test_bad_description(tmp_path, text, message):
    write_files(tmp_path, {"op_kernel_aicpu/op.cpp": "", "op_kernel_aicpu/op.json": "\ufeff" + text})
    with pytest.raises(UsageError, match=message):
        read_entries(find_aicpu_kernel(tmp_path), "libx.so")
