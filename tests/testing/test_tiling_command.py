"""`opsbuild tiling` on the emulator. It must show what the fixtures' tiling functions set."""

import json

import pytest
from support.cli import opsbuild

from opsbuild.errors import OpsbuildError
from opsbuild.testing.tiling_data.debug_info import Candidate
from opsbuild.testing.tiling_data.layouts import Number, Record
from opsbuild.testing.tiling_data.structs import choose_struct


def calls(root, *arguments, status=0):
    return json.loads(opsbuild("tiling", *arguments, "--json", cwd=root, status=status).stdout)["calls"]


def test_a_struct_made_with_macros(steps):
    first, second = calls(steps, "decay")
    assert [first[name] for name in ("label", "key", "blocks", "workspace", "struct")] == [
        *("steps/float16/t=1/h=512", 0, 1, 96, "DecayTiling")
    ]
    assert second["fields"] == {"keeps": 0, "extent": {"length": 4096, "axes": [4, 1024, -1]}, "rate": 1.7}


def test_its_text_and_that_no_kernel_runs(steps):
    shown = opsbuild("tiling", "decay", "--case", "sorted/half/2x3", cwd=steps)
    assert shown.stdout.splitlines() == [
        "sorted/float16/2x3",
        "  Decay: key 0, blocks 1, workspace 96 bytes",
        "  DecayTiling, 48 bytes",
        "    keeps          0",
        "    extent.length  6",
        "    extent.axes    [2, 3, -1]",
        "    rate           1.7",
    ]
    assert "length 6" not in shown.stderr


@pytest.mark.parametrize(("case", "status"), [("too long", 0), ("sorted/half/5000", 1)])
def test_a_refusal_fails_unless_the_case_expects_it(steps, case, status):
    (call,) = calls(steps, "decay", "--case", case, status=status)
    assert (call["fields"], call["ok"]) == (None, not status)
    assert "561002" in call["note"]


def test_plain_structs(steps):
    long, short, empty = calls(steps, "spread")
    assert (long["key"], long["blocks"], long["struct"]) == (10000000000, 2, "Long<2>")
    assert long["fields"] == {
        "isLong": True,
        "order": -1,
        "shares": [{"first": 0, "count": 100}, {"first": 100, "count": 30}],
        "grid": [[1, 2, 3], [-4, 5, 6]],
        "low": 5,
        "high": -3,
        "scale": 1.0,
        "scaleBits": 0x3F800000,
    }
    assert "no tiling function ran" in empty["note"]

    assert (short["fields"], short["data"][:8]) == (None, "07000000")
    assert all(word in short["note"] for word in ("several structs", "Short", "Twin", "--struct"))
    (chosen,) = calls(steps, "spread", "--case", "all/7", "--struct", "Short")
    assert chosen["fields"] == {"length": 7, "ratio": 0.1}


def test_a_struct_that_is_registered_for_the_key_wins():
    def registered(name, owner):
        return Candidate(Record(name, 8, ((name, 0, Number(8, "signed")),)), owner)

    candidates = [registered("Usual", "Add"), registered("Seventh", "Add_7"), registered("Inner", "InnerOp")]
    assert [choose_struct(candidates, "Add", key, 8, None).name for key in (7, 70)] == ["Seventh", "Usual"]
    with pytest.raises(OpsbuildError, match=r"no struct fits the 24 bytes.*Usual \(8 bytes\)"):
        choose_struct(candidates, "Add", 0, 24, None)
