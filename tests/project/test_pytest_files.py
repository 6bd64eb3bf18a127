"""Which files `opsbuild test` gives to pytest, and which changes select them."""

import pytest
from support.cli import write_files
from support.operators import operator

from opsbuild.builder.changed import affected
from opsbuild.project.project import open_project
from opsbuild.project.pytest_files import pytest_files
from opsbuild.workspace import BuildOptions

PLAIN = "def test_it(x): pass"


@pytest.mark.parametrize(
    ("files", "is_run"),
    [
        ({"test_a.py": "def test_it(ops): pass"}, True),
        ({"a_test.py": "\ufeff# 测试\r\nclass TestIt:\r\n    def test_it(self, ops): pass\r\n"}, True),
        ({"st/test_a.py": "from opsbuild import load"}, True),
        ({"test_a.py": PLAIN, "conftest.py": "@pytest.fixture\ndef x(ops): pass"}, True),
        ({"test_a.py": "def test_it(ops:\n"}, True),
        ({"test_a.py": "import torch\ndef test_it(): torch.ops.npu.f()"}, False),
        ({"test_a.py": "@pytest.mark.parametrize('n, ops', [])\ndef test_it(n, ops): pass"}, False),
        ({"test_a.py": "@pytest.fixture\ndef ops(): pass\ndef test_it(ops): pass"}, False),
        ({"test_a.py": "def count(ops): pass"}, False),
        ({"test_a.py": "print 'ops'"}, False),
    ],
)
def test_only_files_that_use_opsbuild_are_run(tmp_path, files, is_run):
    write_files(operator(tmp_path / "add") / "tests", files)
    project = open_project(tmp_path)
    assert len(pytest_files(project, project.find("add"))) == is_run


@pytest.mark.parametrize(
    ("changed", "names"),
    [
        ("conftest.py", ["add"]),
        ("pytest.ini", ["add"]),
        ("helpers.py", ["add"]),
        ("neg/op_kernel/neg.cpp", ["add", "neg"]),
        ("mul/op_kernel/mul.cpp", ["mul"]),
        ("other.py", []),
    ],
)
def test_a_change_selects_the_tests_that_it_can_affect(tmp_path, changed, names):
    operator(tmp_path / "add", {"tests/test_add.py": "import helpers\ndef test_it(ops): ops.add(ops.neg())"})
    operator(tmp_path / "neg")
    operator(tmp_path / "mul")
    project = open_project(write_files(tmp_path, {"helpers.py": "", "other.py": ""}))
    found = affected(project, project.items, BuildOptions(), {project.root / changed})
    assert sorted(item.name for item in found) == names
