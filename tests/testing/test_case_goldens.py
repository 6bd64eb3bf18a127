"""Which Python files an operator's cases depend on."""

import pytest
from support.cli import write_files

from opsbuild.project.goldens import golden_files
from opsbuild.project.items import Operator


def found(root, files):
    write_files(root, {"opsbuild.yaml": "", **files})
    return {str(file.relative_to(root)) for file in golden_files(Operator("op", root / "op", False))}


def test_named_imported_and_missing_files(tmp_path):
    files = {
        "op/tests/cases.yaml": "cases: [{}, {golden: numpy.add}, {golden: ../../a/b.py:f}, {golden: x.py:f}]",
        "op/tests/golden.py": "import os, numpy\nimport gone\ndef golden():\n    from maths import erf, PI",
        "op/tests/maths/__init__.py": "import golden",
        "op/tests/maths/erf.py": "from .series import terms",
        "op/tests/maths/series.py": "def broken(:",
        "a/b.py": "import sys\nsys.path.append(str(ROOT / 'common' / 'py'))\nimport rounding",
        "common/py/rounding.py": "",
    }
    unrelated = {"op/tests/unused.py": "", "op/tests/maths/unused.py": ""}
    expected = {*files, "op/tests/x.py", "op/tests/gone.py"} - {"op/tests/cases.yaml"}
    assert found(tmp_path, files | unrelated) == expected


def test_files_that_inputs_come_from(tmp_path):
    inputs = "inputs: {a: {function: '../make.py:a'}, b: [{file: ../../data/b.npy}], c: null}"
    files = {"op/tests/cases.yaml": f"cases: [{{golden: numpy.add, {inputs}}}]"}
    assert found(tmp_path, files) == {"op/make.py", "data/b.npy"}


@pytest.mark.parametrize("text", ["", "[", "[1]", "cases: 3", "cases: [1]", "golden: x"])
def test_a_broken_file_stands_for_the_usual_golden(tmp_path, text):
    assert found(tmp_path, {"op/tests/cases.yaml": text}) == {"op/tests/golden.py"}


@pytest.mark.parametrize("files", [{}, {"op/tests/cases.yaml": "golden: numpy.add\ncases: [{}]"}])
def test_no_python_file_is_needed(tmp_path, files):
    assert found(tmp_path, files) == set()
