"""Which assertions make a test `verified`."""

import runpy
import textwrap

import pytest

from opsbuild.pytest_plugin.evidence import Evidence

PRELUDE = """
import unittest
import numpy as np, pytest

def assert_nothing(a, b):
    pass

def compare(a, b):
    assert np.array_equal(a, b)

def test(launch):
    want = np.ones(3)
"""


def evidence_of(body, tmp_path):
    file = tmp_path / "test_it.py"
    file.write_text(PRELUDE + textwrap.indent(body, "    "))
    launches = []
    names = runpy.run_path(str(file))
    evidence = Evidence(lambda: bool(launches))
    with evidence.watching():
        names["test"](lambda: launches.append(1) or names["np"].ones(3))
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
    ],
)
@pytest.mark.filterwarnings("ignore::SyntaxWarning")
def test_anything_less_does_not(body, tmp_path):
    assert evidence_of(body, tmp_path) == ""
