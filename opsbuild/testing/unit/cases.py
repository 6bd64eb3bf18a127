"""Lists a gtest program's cases, and runs and judges each in a process of its own."""

import os
from collections.abc import Mapping
from copy import copy
from dataclasses import replace
from functools import partial
from pathlib import Path

import msgspec

from opsbuild import process
from opsbuild.builder.failure import unsupported_apis, with_original_paths
from opsbuild.emulator.tools.coverage.probes import FOLDER_VARIABLE
from opsbuild.errors import OpsbuildError
from opsbuild.runner.environment import run_environment, run_settings
from opsbuild.runner.journal import Journal, add_events
from opsbuild.runner.judging import describe, fatal_findings
from opsbuild.runner.options import RunOptions
from opsbuild.runner.outcome import Finding, Outcome, Site
from opsbuild.testing.unit.assertions import AssertionReader
from opsbuild.testing.unit.protocol import Case, Job, Program

_LONGEST_REASON = 300


class _Failure(msgspec.Struct):
    failure: str


class _Test(msgspec.Struct):
    name: str
    result: str = ""
    failures: list[_Failure] = []


class _Group(msgspec.Struct):
    name: str
    testsuite: list[_Test]


class _Results(msgspec.Struct):
    testsuites: list[_Group]


class ProgramDied(OpsbuildError):
    def __init__(self, result: process.Result) -> None:
        super().__init__(f"it {result.ending} before it listed its cases: {_last_words(result)}")
        self.unsupported = unsupported_apis(result.stdout)
        self.output = result.stdout


class CaseRunner:
    def __init__(self, job: Job, program: Program, options: RunOptions, log: Path) -> None:
        self.program = program
        self.options = options
        self.log = log
        self.reader = AssertionReader(job.compiler.folder / "objects/any")
        self.cwd = program.cwd or job.folder
        settings = run_settings(job.workspace, options, job.folder)
        self.journal = settings.journal
        self.results, self.assertions, self.notes = (
            job.folder / name for name in ("gtest.json", "assertions.txt", "notes.txt")
        )
        inherited = run_environment(job.workspace.toolkit, settings)
        self.env = {
            # The emulator, and upstream's helpers, keep memory until the process ends.
            "ASAN_OPTIONS": "detect_leaks=0",
            # GTEST_FILTER and the like would hide cases.
            **{name: value for name, value in inherited.items() if not name.startswith("GTEST_")},
            "OPSBUILD_UNIT_ASSERTIONS": str(self.assertions),
            "OPSBUILD_UNIT_NOTES": str(self.notes),
            **program.env,
        }

    def names(self, pattern: str) -> list[str]:
        result, tests = self._run("--gtest_list_tests", f"--gtest_filter={pattern or '*'}")
        if tests is None or not result.ok:
            raise ProgramDied(result)
        return list(tests)

    def run(self, name: str) -> Case:
        again = partial(self._again, name)
        if any(part.startswith("DISABLED_") for part in name.replace(".", "/").split("/")):
            return Case(Outcome(name, "skipped", "it is disabled"), (), "", self.cwd, again)
        result, tests = self._run(f"--gtest_filter={name}")
        journal = Journal()
        add_events(journal, _content(self.journal), self.program.source_map)
        assertions = self.reader.read(_text(self.assertions))
        outcome = Outcome(
            name,
            "ran",
            result=replace(result, stdout=with_original_paths(result.stdout, self.program.source_map)),
            launches=tuple(journal.launches),
            findings=tuple(map(_with_plain_paths, journal.findings)),
            unsupported=tuple(dict.fromkeys([*journal.unsupported, *unsupported_apis(result.stdout)])),
        )
        judged = self._judged(outcome, result, (tests or {}).get(name), len(assertions))
        return Case(judged, assertions, _text(self.notes), self.cwd, again, journal.has_own_matmul_tiling)

    def _again(self, name: str, cwd: Path, variables: Mapping[str, str]) -> Case:
        other = copy(self)
        other.cwd, other.log = cwd, self.log.with_suffix(".again.log")
        other.env = {key: value for key, value in self.env.items() if key != FOLDER_VARIABLE} | dict(
            variables
        )
        other.log.unlink(missing_ok=True)
        return other.run(name)

    def _judged(self, outcome: Outcome, result: process.Result, test: _Test | None, asserted: int) -> Outcome:
        def failed(reason: str, hint: str = "") -> Outcome:
            return replace(outcome, verdict="failed", reason=reason, hint=hint)

        if outcome.unsupported:
            reason = f"the toolkit does not model {', '.join(outcome.unsupported)}"
            return replace(outcome, verdict="unsupported", reason=reason)
        if fatal := fatal_findings(outcome, self.options):
            return failed(describe(fatal[0]), fatal[0].fix)
        if result.timed_out:
            return failed(f"it {result.ending}", "Look for a loop that never ends, or raise --timeout.")
        if test and test.failures:
            return failed(" ".join(test.failures[0].failure.split())[:_LONGEST_REASON])
        if test is None or not result.ok:
            when = "outside the case itself" if test else "before the case ended"
            return failed(f"it {result.ending} {when}: {_last_words(result)}")
        if test.result != "COMPLETED":
            return replace(outcome, verdict="skipped", reason="it skipped itself")
        if not asserted:
            return replace(outcome, reason="it asserts nothing that can fail")
        evidence = f"{asserted} assertion{'s' * (asserted > 1)} held"
        return replace(outcome, verdict="verified", evidence=evidence)

    def _run(self, *flags: str) -> tuple[process.Result, dict[str, _Test] | None]:
        """gtest writes its results last, so there are none if the program did not get that far."""
        for old in (self.results, self.assertions, self.notes, self.journal):
            old.unlink(missing_ok=True)
        result = process.run(
            [self.program.file, *flags, "--gtest_color=no", f"--gtest_output=json:{self.results}"],
            cwd=self.cwd,
            env=self.env,
            timeout=self.options.timeout,
            merge=True,
            line_buffered=True,
            log=self.log,
        )
        try:
            groups = msgspec.json.decode(_text(self.results), type=_Results).testsuites
        except msgspec.DecodeError:
            return result, None
        return result, {f"{group.name}.{test.name}": test for group in groups for test in group.testsuite}


def _with_plain_paths(finding: Finding) -> Finding:
    """ccache gives the compiler paths that start from the object's folder."""
    return replace(finding, sites=tuple(Site(os.path.normpath(s.file), s.line) for s in finding.sites))


def _last_words(result: process.Result) -> str:
    lines = [line.strip() for line in result.stdout.splitlines() if line.strip()] or ["it printed nothing"]
    summaries = [line for line in lines if line.startswith("SUMMARY: ") or line.endswith(": Failure")]
    return (summaries or lines)[-1][:_LONGEST_REASON]


def _content(file: Path) -> bytes:
    return file.read_bytes() if file.is_file() else b""


def _text(file: Path) -> str:
    return _content(file).decode(errors="replace")
