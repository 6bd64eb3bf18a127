"""Takes one operator through the chosen suites, and makes an entry of each case."""

import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path

from opsbuild import progress
from opsbuild.builder.failure import BuildError, headline
from opsbuild.builder.objects import Compiler
from opsbuild.builder.plan import NotForThisSoc
from opsbuild.builder.third_party import ThirdParty
from opsbuild.errors import OpsbuildError
from opsbuild.project.items import Item, Operator
from opsbuild.runner.examples import NothingToRun
from opsbuild.runner.options import RunOptions
from opsbuild.runner.outcome import Outcome
from opsbuild.runner.sequence import ItemRun, with_own_timeout
from opsbuild.testing.coverage.model import Coverage
from opsbuild.testing.report import NOT_RUN, Entry, entry_of
from opsbuild.testing.unit.cases import CaseRunner, ProgramDied
from opsbuild.testing.unit.protocol import Job, Suite, files_with_cases
from opsbuild.testing.unit.suites import SUITES
from opsbuild.workspace import Workspace, locked


@dataclass
class UnitTests:
    """What one command asks for."""

    run: RunOptions
    parts: tuple[str, ...]
    third_party: ThirdParty
    gtest_filter: str = ""
    noexec: bool = False
    asan: bool = False
    coverage: list[Coverage] = field(default_factory=list)
    """Each operator adds its own, if the workspace builds for coverage."""
    _compilers: dict[Path, Compiler] = field(default_factory=dict)
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def entries(self, workspace: Workspace, item: Item) -> list[Entry]:
        """`workspace` has one SoC."""
        assert isinstance(item, Operator)
        with self._lock:
            compiler = self._compilers.setdefault(workspace.folder, Compiler(workspace, self.asan))
        folder = compiler.folder / workspace.item_folder(item).name
        jobs = {part: Job(workspace, item, folder / part, compiler, self.third_party) for part in self.parts}
        run = ItemRun(workspace, item, with_own_timeout(workspace, item, self.run), "sources")
        try:
            # The lock tells `clean` that the folder is ours, and in use.
            with locked(compiler.folder, shared=True), self._measuring(run, item) as run:
                runs = (_SuiteRun(self, job, part, run.options) for part, job in jobs.items())
                entries = [entry for each in runs for entry in each.entries()]
        except OpsbuildError as error:
            return [entry_of(workspace, item, Outcome(item.name, "failed", error.message, error.hint))]
        if len(self.parts) == len(SUITES) and files_with_cases(item.folder / "tests/ut/op_graph"):
            graph = Outcome("opgraph", "skipped", "these tests link CANN's graph compiler")
            entries.append(entry_of(workspace, item, graph))
        wanted = f" that matches {self.gtest_filter}" if self.gtest_filter else ""
        nothing = Outcome(
            item.name, "skipped", f"it has no unit test for {workspace.options.soc.name}{wanted}"
        )
        return entries or [entry_of(workspace, item, nothing)]

    def _measuring(self, run: ItemRun, operator: Operator) -> AbstractContextManager[ItemRun]:
        if not run.workspace.options.coverage:
            return nullcontext(run)
        from opsbuild.testing.coverage.measuring import measuring
        from opsbuild.testing.coverage.sources import unit_test_sources

        return measuring(run, self.coverage, unit_test_sources(run.workspace, operator, self.parts))


class _SuiteRun:
    def __init__(self, tests: UnitTests, job: Job, part: str, options: RunOptions) -> None:
        self.options = options
        self.tests = tests
        self.job = job
        self.part = part

    def entries(self) -> Iterator[Entry]:
        suite, job = SUITES[self.part], self.job
        try:
            files = suite.files(job)
        except (OpsbuildError, OSError) as error:
            yield self._error(self.part, error)
            return
        for file in files:
            try:
                with locked(job.folder):
                    yield from self._cases(suite, file)
            except (OpsbuildError, OSError) as error:
                yield self._error(f"{self.part}/{file.name}", error)

    def _cases(self, suite: Suite, file: Path) -> Iterator[Entry]:
        job = self.job
        program = suite.build(job, file)
        if self.tests.noexec:
            yield self._entry(Outcome(f"{self.part}/{file.name}", "skipped", NOT_RUN))
            return
        job.workspace.toolkit.prepare_to_run([program.file, *program.libraries])
        log = job.folder / f"{file.stem}.log"
        log.unlink(missing_ok=True)
        runner = CaseRunner(job, program, self.options, log)
        for name in runner.names(self.tests.gtest_filter):
            started = time.monotonic()
            outcome = suite.refine(job, runner.run(name))
            if outcome.verdict == "verified" and program.caveat:
                outcome = replace(outcome, evidence=f"{outcome.evidence}, {program.caveat}")
            printed = outcome.result.stdout if outcome.result else ""
            progress.reporter().detail(printed)
            yield entry_of(
                job.workspace,
                job.operator,
                outcome,
                name=f"{self.part}/{name}",
                output=printed if not outcome.ok else "",
                log=log,
                seconds=time.monotonic() - started,
            )

    def _error(self, name: str, error: OpsbuildError | OSError) -> Entry:
        if isinstance(error, OSError):
            return self._entry(Outcome(name, "failed", str(error)))
        if isinstance(error, NotForThisSoc | NothingToRun):
            return self._entry(Outcome(name, "skipped", error.message))
        if not isinstance(error, BuildError | ProgramDied):
            return self._entry(Outcome(name, "failed", error.message, error.hint))
        reason, output, log = (
            (f"it did not build: {headline(error.first_error)}", error.first_error, error.log)
            if isinstance(error, BuildError)
            else (error.message, error.output, None)
        )
        if apis := error.unsupported:
            reason = f"the toolkit does not model {', '.join(apis)}"
        hint = error.advice if isinstance(error, BuildError) else ""
        outcome = Outcome(name, "unsupported" if apis else "failed", reason, hint, unsupported=apis)
        return self._entry(outcome, output, log)

    def _entry(self, outcome: Outcome, output: str = "", log: Path | None = None) -> Entry:
        return entry_of(self.job.workspace, self.job.operator, outcome, output=output, log=log)
