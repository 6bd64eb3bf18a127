"""The commands that take a case, on the stand-in toolkit with a runtime that doubles numbers."""

import json
import subprocess
from pathlib import Path

import pytest
from support.cann import make_cann
from support.cli import opsbuild, write_files

API = """aclnnStatus aclnnTwiceGetWorkspaceSize(const aclTensor* x, const aclTensor* out, uint64_t* size,
    aclOpExecutor** executor);
aclnnStatus aclnnInplaceTwiceGetWorkspaceSize(aclTensor* xRef, uint64_t* size, aclOpExecutor** executor);
"""
DEFINITION = """#if 0
class Twice : public OpDef {
    Twice() { Input("x"); Output("y"); AICore().AddConfig("ascend910b"); }
};
OP_ADD(Twice);
#endif
"""
TILING = """struct TwiceTiling { unsigned length; float factor; };
struct TilingContext { template <typename T> T* GetTilingData() { return nullptr; } };
TwiceTiling* Tile(TilingContext context) { return context.GetTilingData<TwiceTiling>(); }
"""
CASES = """version: 2
cases:
  - {name: rows, shape: [[2, 3], [8]]}
  - {name: wrong, shape: [8], golden: numpy.negative}
  - {name: long, shape: [101], refused: too long}
  - {name: by hand, shape: [8], api: aclnnInplaceTwice}
"""
ROWS = """testcase_name,api_name,tensor_view_shapes,tensor_dtypes,attributes
row,aclnnTwice,"((2, 3), (2, 3))",fp32,
wrong row,aclnnTwice,"((2, 3), (2, 3))",fp32,{'factor': 3}
"""
ROWS_GOLDEN = """__golden__ = {"aclnn": {"aclnnTwice": "golden"}}
def golden(x, out, *, factor=2): return factor * x
"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cann_cases")
    cann = make_cann(folder / "cann")
    (cann.home / "api.h").write_text(API)
    source = Path(__file__).with_name("twice_runtime.cpp")
    subprocess.run(["c++", "-shared", "-fPIC", source, "-o", cann.home / "lib64/libascendcl.so"], check=True)
    files = {
        "opsbuild.yaml": "name: cv\n",
        "twice/op_host/twice_def.cpp": DEFINITION,
        "twice/op_host/twice_tiling.cpp": TILING,
        "twice/op_kernel/twice.cpp": "",
        "twice/tests/cases.yaml": CASES,
        "twice/tests/st/ttk_aclnn_twice.csv": ROWS,
        "twice/tests/assets/golden.py": ROWS_GOLDEN,
        "twice/tests/golden.py": "def golden(x): return 2 * x\n",
    }
    root = write_files(folder / "project", files)

    def command(name, *arguments, **options):
        return opsbuild(name, "twice", "--toolkit", cann.home, *arguments, cwd=root, **options)

    command.cann = cann
    return command


def test_run_compares(run):
    assert "case rows ran, and its check passed" in run("run").stderr
    assert "elements of out are wrong" in run("run", "--case", "wrong", status=1).stderr
    assert "refused with 561002 in 1 trial, saying 'too long'" in run("run", "--case", "long").stderr
    assert "it changed its input x" in run("run", env={"SPOILS_INPUT": "1"}, status=1).stderr


def test_msprof_gets_the_call(run):
    shown = run("profile", "--case", "rows/float/5")
    assert "7.500 us" in shown.stdout
    assert "rows/float32/5: x [5], out [5]: margin 100%" in shown.stderr


def test_msdebug_gets_a_command_that_makes_the_calls(run):
    run("debug", "--batch", "--break", "twice.cpp:1")
    (given,) = run.cann.take_calls("msdebug")
    assert given[:3] == ["--batch", "-o", "b twice.cpp:1"]
    assert given[-2:] == ["trials/0", "trials/1"]


def test_tiling_comes_from_the_runtime_and_its_log(run):
    shown = run("tiling", "--json", "-v")
    _, call = json.loads(shown.stdout)["calls"]
    assert (call["key"], call["blocks"], call["workspace"]) == (3, 4, 512)
    assert call["fields"] == {"length": 8, "factor": 2.0}
    assert "launched" not in shown.stderr
    assert (
        "hand-written API, such as aclnnInplaceTwice" in run("tiling", "--case", "by hand", status=2).stderr
    )


def test_ttk_rows(run):
    assert "case row ran, and its check passed" in run("run", "--case", "row").stderr
    assert "elements of out are wrong" in run("run", "--case", "wrong row", status=1).stderr
