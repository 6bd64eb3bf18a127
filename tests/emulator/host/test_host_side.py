"""Host code is held to what a device allows: each mistake is found at its line, and its twin is clean."""

import re
import shutil
from pathlib import Path

import pytest
from support.cli import opsbuild
from support.programs import build, numbers_and_findings
from support.tables import reference_pages

FIXTURES = Path(__file__).parent / "fixtures"
SOURCE = FIXTURES / "mistakes.asc"
VECTOR_CORE_EXCEPTION = 507035

IN_PROGRAM = {
    "Read": "host-access",
    "Write": "host-access",
    "ReadAfterLaunch": "host-access",
    "ReadInThread": "host-access",
    "WriteFile": "host-access",
    "WriteStream": "host-access",
    "ReadFile": "host-access",
    "CopyOfHostMemory": "host-pointer",
    "PointerToHostMemory": "host-pointer",
    "HostPointerInArgument": "host-pointer",
    "StaticInArgument": "host-pointer",
    "HostPointerInDeviceMemory": "host-pointer",
    "CopyBeforeLaunch": "missing-sync",
    "CopyBeforePointer": "missing-sync",
    "Overwrite": "missing-sync",
    "ReadBeforeDownload": "missing-sync",
    "WriteFileBeforeDownload": "missing-sync",
    "FreeHostBeforeDownload": "missing-sync",
    "RefillBeforeUpload": "missing-sync",
    "EventTooEarly": "missing-sync",
    "TwoStreams": "stream-race",
    "TwoWriters": "stream-race",
    "Meetings": "batch-mode",
    "MeetingsInBatchMode": "batch-mode",
    "MeetingsThatFit": "batch-mode",
    "Fork": "forked-process",
}
IN_OPERATOR = {
    "CopiesToInput": "constant-input",
    "PointsToInput": "constant-input",
    "ChangesTiling": "constant-input",
    "NoWait": "missing-sync",
    "HostTensor": "host-pointer",
    "TilingReads": "host-access",
}


def run(*arguments, **env):
    return numbers_and_findings(build(SOURCE), *arguments, **env)


def marked(files, name):
    """The file names and lines whose comments name the case: `here`, and then `other`."""
    return [
        (file.name, number)
        for mark in ("here", "other")
        for file in files
        for number, line in enumerate(file.read_text().splitlines(), 1)
        if (found := re.search(f"// {mark}: (.*)", line)) and re.fullmatch(found[1], name)
    ]


def test_every_rule_has_a_mistake():
    rules = {rule["id"] for rule in reference_pages.rows_in("rules/host")}
    # The last three are tested in tests/npu.
    tested_apart = {"early-free", "copy-past-end", "task-queue", "dangling-capture", "early-reuse"}
    tested_apart |= {"replay-freed", "uncaptured-work"}  # In test_graph_capture.py.
    tested_apart |= {"mixed-stream"}  # In test_launch_languages.py.
    assert {*IN_PROGRAM.values(), *IN_OPERATOR.values(), *tested_apart} == rules


@pytest.mark.parametrize("name", IN_PROGRAM)
def test_a_mistake_is_an_error_at_its_line(name):
    _, _, [finding] = run(name)
    assert (finding["id"], finding["severity"]) == (IN_PROGRAM[name], "error")
    assert [(Path(site["file"]).name, site["line"]) for site in finding["sites"]] == marked([SOURCE], name)


def test_an_early_free_is_a_fault_only_once_the_memory_may_be_reused():
    for name, expected in (("Free", []), ("AllocateAfterFree", [("missing-sync", "error")])):
        findings = run(name)[2]
        assert [(f["id"], f["severity"]) for f in findings] == [("early-free", "warning"), *expected]
        assert [(Path(s["file"]).name, s["line"]) for s in findings[-1]["sites"]] == marked([SOURCE], name)


@pytest.mark.parametrize("check", [{}, {"OPSBUILD_EMU_CHECK": "0"}])
def test_a_copy_to_the_host_that_passes_the_end_warns_and_brings_garbage(check):
    shown, status, [finding] = run("CopyPastEnd", **check)
    assert (shown, status) == ([0, 0, 0xA5], 0)
    assert (finding["id"], finding["severity"]) == ("copy-past-end", "warning")
    assert [(Path(s["file"]).name, s["line"]) for s in finding["sites"]] == marked([SOURCE], "CopyPastEnd")


@pytest.mark.parametrize(
    "name",
    [
        *IN_PROGRAM,
        "Free",
        "AllocateAfterFree",
        "CopyPastEnd",
        "PointerInPadding",
        "PointerPastPadding",
        "PointerBeforeStart",
    ],
)
def test_its_twin_is_clean(name):
    assert run(name, "fixed")[1:] == (0, [])


@pytest.mark.parametrize(("name", "status"), [("Read", 1), ("PointerToHostMemory", 3), ("Overwrite", 0)])
def test_without_the_checker_only_what_a_device_stops_for_is_found(name, status):
    _, actual, findings = run(name, OPSBUILD_EMU_CHECK="0")
    assert (actual, len(findings)) == (status, status != 0)


@pytest.mark.parametrize(
    ("name", "rule", "byte"),
    [
        ("PointerInPadding", "gm-bounds/padding", 16384),
        ("PointerPastPadding", "gm-bounds", 16384 + 32),
        ("PointerBeforeStart", "gm-bounds", -4),
    ],
)
def test_a_pointer_that_writes_just_outside_is_found(name, rule, byte):
    _, _, [finding] = run(name)
    assert (finding["id"], finding["kernel"]) == (rule, "Poke")
    assert (
        finding["message"] == f"a pointer writes bytes {byte} to {byte + 3} of an allocation of 16384 bytes"
    )


@pytest.mark.parametrize("check", ["0", "1"])
@pytest.mark.parametrize(
    ("name", "printed"),
    [
        ("Halves", []),
        ("OrdinaryMemoryWaits", [1, 2]),
        ("Polls", [1, 2]),
        ("CallsBack", [1, 2]),
        ("OwnHandler", [1, 2]),
    ],
)
def test_what_a_device_allows_is_clean(name, printed, check):
    assert run(name, OPSBUILD_EMU_CHECK=check) == (printed, 0, [])


def test_a_huge_allocation_takes_only_the_memory_that_is_used():
    assert run("Huge") == ([1, 2, True], 0, [])


def test_a_forked_child_gets_errors_and_its_parent_goes_on():
    assert run("Fork")[:2] == ([0], 0)


def test_a_fault_belongs_to_its_stream():
    fault = VECTOR_CORE_EXCEPTION
    by_streams, by_events, by_device = [0, 0, fault, 0], [0, fault], [fault]
    assert run("Faults")[0] == [*by_streams, *by_events, *by_device]


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return shutil.copytree(FIXTURES / "project", tmp_path_factory.mktemp("meddle") / "project")


def test_a_launch_by_opdef_gives_the_tiling_function_the_values_that_it_declares(root):
    assert "verified" in opsbuild("test", "--examples", "none", "--root", root).stdout


def test_a_call_by_the_operators_type(root):
    printed = opsbuild("run", "meddle", "--root", root, env={"BY_TYPE": "1"}, status=None).stdout
    assert "100023 100023 100024 100021 0 8\n" in printed


def test_an_operators_mistakes_and_their_twins(root):
    assert "error" not in opsbuild("run", "meddle", "--root", root, env={"FIXED": "1"}).stderr
    log = opsbuild("run", "meddle", "--root", root, status=1).stderr
    for name, rule in IN_OPERATOR.items():
        here, *others = marked(sorted(root.glob("meddle/*/*.cpp")), name)
        notes = "".join(rf"\n +other line: \S*{file}:{line}" for file, line in others)
        assert re.search(rf"{here[0]}:{here[1]}: error: .*\[{rule}\]{notes}", log), (name, log)
