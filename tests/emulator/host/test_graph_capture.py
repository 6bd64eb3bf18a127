"""Captured graphs and the profiler's calls. The status codes are those that CANN's runtime documents."""

import json
import re
import struct
from pathlib import Path

import pytest
from support.programs import build, numbers_and_findings, shell

SOURCE = Path(__file__).parent / "fixtures/graphs.asc"
INVALID, IN_CAPTURE, NOT_RELAXED, SPOILT = 107000, 107027, 107030, 507903


def run(*arguments, **env):
    return numbers_and_findings(build(SOURCE), *arguments, **env)


@pytest.mark.parametrize("check", ["0", "1"])
def test_tasks_run_only_in_replays_with_their_captured_arguments_and_the_latest_data(check):
    before, once, twice = [0, 0], [2 * 5 + 1, 1, 1], [2 * 11 + 1, 1, 2]
    assert run("Replays", OPSBUILD_EMU_CHECK=check) == ([*before, *once, *twice], 0, [])
    tasks = [event["args"] for event in json.loads(Path("graph.json").read_text())]
    kinds = ["MEMSET_ASYNC", "MEMCPY_ASYNC", "KERNEL", "MEMCPY_ASYNC", "HOST_FUNC"]
    assert [task["Task Type"] for task in tasks] == kinds
    assert struct.pack("f", 1).hex() in tasks[2]["Kernel Args"]


@pytest.mark.parametrize(
    ("name", "printed"),
    [
        ("Lifetime", [1, 107026, 107026, 0, True, INVALID, 7, 0, INVALID]),
        (
            "Forbidden",
            [
                *(INVALID, 107029),
                *[IN_CAPTURE] * 5,
                *(107028, 107024, 207000, 107031),
                *(NOT_RELAXED, NOT_RELAXED, INVALID, 107041),
            ],
        ),
        ("Modes", [NOT_RELAXED, NOT_RELAXED, NOT_RELAXED, 0, 0, 0, 0, NOT_RELAXED, 107038]),
        ("Joins", [107036, 107025, 107032, SPOILT, SPOILT]),
        ("ThroughVariable", [3 * 10 + 4]),
        ("FaultInLane", [0, 507035]),
        ("UpdatesBehindEvent", [5, 6, 507009, 507000, 107033, 107029]),
        (
            "ProfilerRun",
            [100043, 0, 100002, True, 0, 100042, True, 0, 0, True, True, True, 100010, 0, 0, 0, 100043],
        ),
        ("DescribedLaunch", [True, False, 100000, 0, 0, 9, 100000, 100000]),
    ],
)
def test_status_codes_and_values(name, printed):
    shown, status, findings = run(name)
    assert (shown, status) == (printed, 0)
    expected = {"Forbidden": ["uncaptured-work"], "FaultInLane": ["trap"]}
    assert [finding["id"] for finding in findings] == expected.get(name, [])


@pytest.mark.parametrize(
    ("name", "rule", "printed"),
    [
        ("TwoLanes", "stream-race", [12]),
        ("EarlyReplay", "stream-race", [4]),
        ("NoWait", "missing-sync", []),
        ("FreedInput", "replay-freed", []),
        ("FreedThroughTable", "replay-freed", []),
        ("FreedPinned", "replay-freed", []),
        ("DefaultStream", "uncaptured-work", []),
    ],
)
def test_a_mistake_is_found_at_its_lines_and_its_twin_is_clean(name, rule, printed):
    lines = list(enumerate(SOURCE.read_text().splitlines(), 1))
    marked = [
        at for mark in ("here", "other") for at, line in lines if re.search(rf"// {mark}: {name}\b", line)
    ]
    [finding] = run(name)[2]
    assert (finding["id"], {site["line"] for site in finding["sites"]}) == (rule, {*marked})
    assert run(name, "fixed") == (printed, 0, [])


@pytest.mark.parametrize("name", ["FreedInput", "FreedThroughTable", "FreedPinned"])
def test_freed_memory_fails_the_stream_without_the_checker_too(name):
    _, status, [finding] = run(name, OPSBUILD_EMU_CHECK="0")
    assert (status, finding["id"]) == (3, "replay-freed")


@pytest.mark.parametrize(
    ("name", "words"),
    [("NeverRecorded", "waits for an external event"), ("ThroughTable", "local variables")],
)
def test_what_is_not_modelled_stops_by_name(name, words):
    assert words in shell(build(SOURCE), name, status=1).stderr
