"""What a case can say about a real operator, and the commands that take a case, on the emulator."""

import json
import re
from pathlib import Path
from xml.etree import ElementTree

import ml_dtypes
import numpy as np
import pytest
from support.cli import opsbuild

import opsbuild as library
from opsbuild.errors import OpsbuildError, UsageError
from opsbuild.testing.inputs import read_array


@pytest.fixture(scope="module")
def tested(steps):
    files = ("--junit", "junit.xml", "--html", "report.html")
    return opsbuild("test", "--ops", "decay", "--json", "-v", "--sweep", "12", *files, cwd=steps, status=1)


@pytest.fixture(scope="module")
def results(tested):
    return {entry["name"].removeprefix("case "): entry for entry in json.loads(tested.stdout)["results"]}


@pytest.mark.parametrize(
    ("name", "verdict", "text"),
    [
        ("steps", "verified", "in 2 trials"),
        ("sweep of 12", "verified", "in 12 trials"),
        ("other constant", "failed", "elements of out are wrong"),
        ("views", "verified", ""),
        ("strided output", "failed", "wrote between the elements of out"),
        ("made", "verified", ""),
        ("sorted", "verified", ""),
        ("in place", "verified", ""),
        ("in place by OpDef", "verified", ""),
        ("as an output", "verified", ""),
        ("undeclared", "failed", "constant-input"),
        ("one ignored", "verified", "ignored: state"),
        ("ignored and returned", "verified", "ignored: state"),
        ("all ignored", "ran", "nothing was compared"),
        ("too long", "verified", "refused with 561002"),
        ("in words", "verified", "in 2 trials, saying 'at most 4096'"),
        ("somehow", "ran", "for a reason that nothing checked"),
        ("other words", "failed", "without the words"),
        ("our words", "failed", "without the words"),
        ("other status", "failed", "561002, and not with 161002"),
        ("accepted", "failed", "accepted/float16/4096: it should be refused"),
    ],
)
def test_verdicts(results, name, verdict, text):
    entry = results[name]
    assert entry["verdict"] == verdict, entry
    assert text in entry["evidence"] + entry["reason"]


def test_a_changed_input_fails_without_the_checker_too(steps):
    said = opsbuild(
        "test", "--ops", "decay", "--no-check", "--case", "undeclared", cwd=steps, status=1
    ).stderr
    assert "it changed its input state" in said
    assert "in_place: true" in said


def test_each_report_shows_each_call(steps, tested, results):
    label, shapes = "steps/float16/t=4/h=512", "x [4, 1024], state [4, 1024], out [4, 1024]"
    call = results["steps"]["calls"][1]
    assert (call["label"], call["dtype"], call["shapes"]["out"]) == (label, "float16", [[4, 1024]])
    assert 0 < call["margin"] < 1
    assert results["other constant"]["calls"][0]["margin"] < 0
    margin = f"margin {int(100 * call['margin'])}%"
    assert f"{label}: {shapes}: {margin}" in tested.stderr
    junit = ElementTree.parse(steps / "junit.xml").find(f".//property[@name='call {label}']")
    assert junit.get("value") == f"{shapes}: {margin}"
    assert re.search(
        rf"{label}.*float16.*{re.escape(shapes)}.*\n.*{margin}", (steps / "report.html").read_text()
    )


def test_printf_shows_under_verbose_only(steps, tested):
    assert "length 1024\n" in tested.stderr
    assert "length" not in opsbuild("test", "--ops", "decay", "--case", "steps", cwd=steps).stderr


def test_run_takes_the_first_case_that_runs(steps):
    shown = opsbuild("run", "decay", cwd=steps)
    assert re.findall(r"length (\d+)", shown.stdout) == ["1024", "4096"]
    assert "case steps ran, and its check passed" in shown.stderr


def test_run_from_python(steps):
    (outcome,) = library.run("decay", case="steps/half/t=3/h=8", root=steps)
    assert (outcome.verdict, outcome.calls[0].shapes["x"]) == ("verified", ((3, 16),))
    with pytest.raises(OpsbuildError, match="case other constant failed"):
        library.run("decay", case="other constant", root=steps)
    with pytest.raises(UsageError, match="unknown case 'step'"):
        library.run("decay", case="step", root=steps)
    with pytest.raises(UsageError, match="in place of an example"):
        library.run("decay", case="steps", graph=True, root=steps)


def test_a_profile_counts_the_chosen_call(steps):
    opsbuild("profile", "decay", "--case", "sorted/half/3x320", cwd=steps)
    (counts,) = (steps / "build/profiles").rglob("counts.json*")
    assert str(3 * 320 * 2) in counts.read_text()


def test_the_debugger_stops_in_the_kernel(steps):
    session = ("--batch", "--break", "decay.cpp:24", "--ex", "print length")
    assert "$1 = 21" in opsbuild("debug", "decay", "--case", "sorted/half/3x7", *session, cwd=steps).stdout


def test_files_of_arrays():
    np.save("short.npy", np.array([1.5, -2], ml_dtypes.bfloat16))
    assert read_array(Path("short.npy"), "bfloat16").tolist() == [1.5, -2]
    np.save("objects.npy", np.array([{}], object))
    np.save("words.npy", np.array(["a"]))
    Path("cut.npy").write_bytes(Path("short.npy").read_bytes()[:-1])
    Path("empty.npy").touch()
    for name in ("objects.npy", "words.npy", "cut.npy", "empty.npy", "short.npy"):
        with pytest.raises(UsageError, match=name):
            read_array(Path(name), "float16")
