"""Runs an item's pytest files in a child process, and gives each test a verdict."""

import os
import re
import shlex
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import msgspec

from opsbuild import process
from opsbuild.errors import OpsbuildError
from opsbuild.project.items import Item
from opsbuild.project.pytest_files import called_by_tests, mentions_npu
from opsbuild.runner.devices import Devices
from opsbuild.runner.environment import run_environment, run_settings
from opsbuild.runner.examples import NothingToRun
from opsbuild.runner.journal import Journal, add_events
from opsbuild.runner.judging import describe
from opsbuild.runner.options import RunOptions
from opsbuild.runner.outcome import Executable, Outcome, Verdict
from opsbuild.testing.pytest_records import Job, Record
from opsbuild.workspace import Workspace, locked

_LONGEST_REASON = 300
_SOME_FAILED, _NO_TESTS = 1, 5
_PYTESTS_FRAMES = re.compile(
    r'^(  File ".*(/_?pytest/|/pluggy/|runpy>).*|Extension modules: .*)\n', re.MULTILINE
)


@dataclass(frozen=True)
class Tested:
    outcome: Outcome
    output: str
    seconds: float = 0.0
    kernels: int | None = None


class PytestRun:
    """The caller must not hold the item's build folder, in which the tests build."""

    def __init__(
        self,
        workspace: Workspace,
        item: Item,
        files: Sequence[Path],
        options: RunOptions,
        settings: Mapping[str, Any],
    ) -> None:
        """`settings` are the command's."""
        self._workspace, self._item, self._files, self._options = workspace, item, files, options
        self._settings = settings
        self._top = workspace.project.outer or workspace.project.root
        # Providing it imports torch, and builds for a while the first time.
        self._device_flag = ["--opsbuild"] if mentions_npu(workspace.project, files) else []
        built = workspace.item_folder(item)
        self._folder = built.with_name(f"{built.name}-pytest")
        self.log = self._folder / "pytest.log"

    def tests(self, devices: Devices) -> Iterator[Tested]:
        workspace = self._workspace
        if workspace.toolkit.kind == "cann" and (workspace.options.mode != "npu" or self._options.check):
            raise NothingToRun("CANN's simulator, CPU debugger and sanitizer cannot run pytest files")
        if not find_spec("pytest"):
            raise OpsbuildError(
                f"{self._files[0].name} needs pytest, which is not installed",
                f"Install it: {shlex.quote(sys.executable)} -m pip install pytest",
            )
        with locked(self._folder):
            self.log.unlink(missing_ok=True)
            done: list[str] = []
            is_cut_short = True
            while is_cut_short:
                result, records = self._run(devices, done)
                done += records
                yield from (self._tested(record, result) for record in records.values())
                is_cut_short = any(record.state == "started" for record in records.values())
            explains = _SOME_FAILED if any(each.state == "failed" for each in records.values()) else 0
            if result.code not in (0, explains, _NO_TESTS) or not done:
                yield self._unexplained(result)

    def _run(self, devices: Devices, done: list[str]) -> tuple[process.Result, dict[str, Record]]:
        workspace, folder = self._workspace, self._folder
        settings = run_settings(workspace, self._options, folder)
        records = folder / "records.jsonl"
        records.write_text("")
        settings.journal.write_text("")
        job = Job(
            self._load_settings(),
            str(records),
            str(folder / "stacks.txt"),
            workspace.toolkit.keeps_journal,
            self._options.timeout,
            done,
        )
        Path(job.stacks).write_text("")
        (folder / "job.json").write_bytes(msgspec.json.encode(job, enc_hook=str))
        argv = (
            # By its module, the plugin is found even where it is not installed or not loaded by itself.
            *(sys.executable, "-m", "pytest", "-p", "no:opsbuild", "-p", "opsbuild.pytest_plugin"),
            *(*self._device_flag, f"--opsbuild-job={folder / 'job.json'}", f"--rootdir={self._top}"),
            *("-o", f"cache_dir={folder / 'cache'}", "--continue-on-collection-errors", "--maxfail=0"),
            *("--color=no", "--tb=short", *map(str, self._files)),
        )
        child = Executable("pytest", argv, self._top, run_environment(workspace.toolkit, settings))
        with devices.holding_one(child) as placed:
            result = process.run(placed.argv, cwd=placed.cwd, env=placed.env, merge=True, log=self.log)
        # A process that was killed leaves half a line.
        lines = records.read_bytes().split(b"\n")[:-1]
        return result, {
            each.test: each for each in (msgspec.json.decode(line, type=Record) for line in lines)
        }

    def _load_settings(self) -> dict[str, Any]:
        workspace, item = self._workspace, self._item
        project, options = workspace.project, workspace.options
        # On CANN, all that is loaded is built at once. And a name must not lead to another operator.
        is_all = workspace.toolkit.kind == "emu" and project.by_name.get(item.name) == [item]
        chosen = [item, *called_by_tests(project, item, self._files)]
        return {
            **self._settings,
            "root": project.root,
            "toolkit": "emu" if workspace.toolkit.kind == "emu" else workspace.toolkit.home,
            "soc": options.soc.chip,
            "cann_3rd_lib_path": self._settings.get("cann_3rd_lib_path") and options.third_party,
            "ops": None if is_all else [each.path for each in chosen],
            "experimental": item.experimental,
            "jobs": options.jobs,
            "device": None,
            "timeout": self._options.timeout or 0,
        }

    def _tested(self, record: Record, result: process.Result) -> Tested:
        if record.state == "started":
            record = self._cut_short(record, result)
        verdict, reason = _verdict(record)
        file, separator, rest = record.test.partition("::")
        name = os.path.relpath(self._top / file, self._item.folder).removeprefix("tests/") + separator + rest
        hint = f"Repeat it with: {self._repeat(record)}" if verdict in ("failed", "unsupported") else ""
        outcome = Outcome(name, verdict, reason, hint, evidence=record.check)
        outcome = replace(outcome, findings=tuple(record.findings), unsupported=tuple(record.unsupported))
        return Tested(outcome, "\n".join([*record.warnings, record.output]), record.seconds, record.kernels)

    def _cut_short(self, record: Record, result: process.Result) -> Record:
        journal = Journal()
        add_events(journal, (self._folder / "journal.jsonl").read_bytes()[record.journal_start :], {})
        stacks = (self._folder / "stacks.txt").read_text(errors="replace")
        reason = (
            f"it took more than {self._options.timeout:g} s" if stacks else f"pytest {result.ending} in it"
        )
        record = Record(
            record.test, "failed", reason, _PYTESTS_FRAMES.sub("", stacks or result.stdout).strip()
        )
        record.findings, record.unsupported = journal.findings, journal.unsupported
        return record

    def _unexplained(self, result: process.Result) -> Tested:
        if result.code in (0, _NO_TESTS):
            return Tested(Outcome("pytest", "skipped", "pytest found no test in its files"), result.stdout)
        lines = result.stdout.strip().splitlines()
        said = next((line for line in reversed(lines) if "error" in line.lower()), "").removeprefix("E ")
        reason = f"pytest {result.ending}: {said.strip()[:_LONGEST_REASON]}".removesuffix(": ")
        return Tested(Outcome("pytest", "failed", reason), result.stdout)

    def _repeat(self, record: Record) -> str:
        check = {True: ["--opsbuild-check"], False: ["--opsbuild-no-check"], None: []}[self._options.check]
        soc = f"--opsbuild-soc={self._workspace.options.soc.chip}"
        file, separator, rest = record.test.partition("::")
        return shlex.join(
            ["pytest", *self._device_flag, soc, *check, os.path.relpath(self._top / file) + separator + rest]
        )


def _verdict(record: Record) -> tuple[Verdict, str]:
    faults = [finding for finding in record.findings if finding.severity == "error"]
    if record.state == "skipped":
        return "skipped", record.reason
    if record.state == "failed" and record.unsupported:
        return "unsupported", f"the toolkit does not model {', '.join(record.unsupported)}"
    if record.state == "failed":
        said = " ".join(record.reason.split())[:_LONGEST_REASON]
        return "failed", describe(faults[0]) if faults else said
    if not record.has_launched and record.kernels:
        return "ran", "its kernels are not those of `ops`, so they may be older than the sources"
    if not record.has_launched:
        return "ran", "it launched no kernel" if record.kernels is not None else "it called nothing of `ops`"
    if not record.check:
        return "ran", "it compared no result of a kernel with anything"
    return "verified", ""
