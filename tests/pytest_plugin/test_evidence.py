"""Which assertions make a test `verified`."""

import runpy
import textwrap

import numpy as np
import pytest

from opsbuild.pytest_plugin import statements
from opsbuild.pytest_plugin.evidence import Evidence

PRELUDE = """
import time, timeit, unittest
import numpy as np, pytest

def assert_nothing(a, b):
    pass

def compare(a, b):
    assert np.array_equal(a, b)

def is_close(a, b):
    return np.allclose(a, b)

def timed(function):
    start = time.time()
    function()
    return time.time() - start

def test(launch, fill, kept):
    want = np.ones(3)
"""


@pytest.fixture(autouse=True)
def only_the_written_file_is_the_users(monkeypatch):
    monkeypatch.setattr(statements, "_LIBRARIES", (*statements._LIBRARIES, __file__))


def evidence_of(body, tmp_path):
    file = tmp_path / "test_it.py"
    file.write_text(PRELUDE + textwrap.indent(body, "    "))
    launches = []
    names = runpy.run_path(str(file))

    def launch(*inputs, out=None):
        launches.append(1)
        return np.ones(3)

    def fill(array):
        """As a binding in C does, it returns a status."""
        array[:] = launch()
        return 0

    evidence = Evidence(lambda: len(launches), ["kept"])
    with evidence.watching():
        names["test"](launch, fill, np.ones(3))
    return evidence.found


@pytest.mark.parametrize(
    "body",
    [
        "assert (launch() == want).all()",
        "z = launch()\nnp.testing.assert_allclose(\n    z,\n    want,\n)",
        "compare(launch(), want)",
        "z = launch()\nassert z.shape == (3,) and z[0] == 1",
        "error = abs(launch() - want).max()\nassert error < 1e-3, 'too large'",
        "unittest.TestCase().assertEqual(launch().tolist(), [1, 1, 1])",
        "if not np.allclose(launch(), want):\n    pytest.fail('wrong')",
        "for z in [launch()]:\n    assert all(a == b for a, b in zip(z, want))",
        "compare(kept, want)",
        "assert is_close(launch(), want)",
        "z = launch()\nis_right = np.allclose(z, want)\nassert is_right",
        "z = launch()\nassert not (z - want).any()",
        "z = launch()\nif (z != want).any():\n    raise AssertionError",
        "z = launch()\nassert np.count_nonzero(z - want) == 0",
        "z = launch()\nunittest.TestCase().assertTrue(np.array_equal(z, want))",
        "z = np.zeros(3)\nfill(z)\ncompare(z, want)",
        "z = np.zeros(3)\nstatus = fill(z)\nassert status == 0\ncompare(z, want)",
        "z = np.zeros(3)\nassert fill(z) == 0\ncompare(z, want)",
        "z = np.ones(3)\nreturned = launch(out=z)\ncompare(z, want)",
        "def run(z):\n    fill(z)\nz = np.zeros(3)\nrun(z)\ncompare(z, want)",
        "def run():\n    z = launch()\n    return z, want\nz, expected = run()\ncompare(z, expected)",
        "def run():\n    return launch()\ndef check():\n    compare(z, want)\nz = run()\ncheck()",
        "def each():\n    z = launch()\n    yield 1\n    compare(z, want)\nlist(each())",
        "found = []\nfound.append(launch())\ncompare(found[0], want)",
        "found = {n: launch() for n in range(2)}\nfor z in found.values():\n    compare(z, want)",
        "it = unittest.TestCase()\nit.z = launch()\nit.assertEqual(it.z.sum(), 3)",
    ],
)
def test_a_check_of_values_counts(body, tmp_path):
    assert evidence_of(body, tmp_path).startswith("test_it.py:")


@pytest.mark.parametrize(
    "body",
    [
        "launch()",
        "launch()\nassert True",
        "assert want.sum() == 3\nlaunch()",
        "z = launch()\nassert z is not None",
        "z = launch()\nassert z.shape == want.shape and z.dtype == np.float64",
        "z = launch()\nassert list(z.shape) == [3] and len(z) == 3 and isinstance(z, np.ndarray)",
        "z = launch()\nnp.testing.assert_equal(z.shape, (3,))",
        "z = launch()\nassert np.allclose(z, z)",
        "z = launch()\nassert np.isfinite(z).all() and not np.isnan(z).any()",
        "z = launch()\nassert (z == 5).all() or True",
        "z = launch()\nassert (np.allclose(z, 5), 'a tuple is always true')",
        "z = launch()\nnp.allclose(z, want)",
        "assert_nothing(launch(), want)",
        "z = launch()\nif z is None: assert z[0] == 1",
        "z = launch()\ntry:\n    assert z[0] == 5\nexcept AssertionError:\n    pass",
        "z = launch(want)\ncompare(want, np.ones(3))",
        "z = launch()\nz = np.ones(3)\ncompare(z, want)",
        "z = launch()\ncount = len(z)\nassert count == 3",
        "z = launch()\nis_finite = np.isfinite(z).all()\nassert is_finite",
        "z = launch()\nnp.testing.assert_allclose(z, z.copy())",
        "z = launch()\nassert z.any() and z.all() and z.sum() != 0 and abs(z).max() > 0",
        "z = launch()\nassert not np.array_equal(z, np.zeros(3))",
        "z = launch()\nunittest.TestCase().assertTrue(z.shape == (3,), 'its shape')",
        "both = [launch(), launch()]\nassert both",
        "assert all(z.shape == (3,) for z in [launch()])",
        "start = time.time()\nlaunch()\nassert time.time() - start < 1e9",
        "seconds = timed(launch)\nassert seconds < 1e9",
        "seconds = timeit.timeit(launch, number=1)\nassert seconds < 1e9",
        "z = np.zeros(3)\nfill(z)\nassert fill(z) == 0",
        "for _ in range(2): launch()\nnp.testing.assert_allclose(np.ones(3), want)",
        "z = launch()\nstatus = fill(z)\nassert status == 0",
        "with pytest.raises(ZeroDivisionError):\n    launch() + 1 / 0\ncompare(want, np.ones(3))",
    ],
)
@pytest.mark.filterwarnings("ignore::SyntaxWarning")
def test_anything_less_does_not(body, tmp_path):
    assert evidence_of(body, tmp_path) == ""
