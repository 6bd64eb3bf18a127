"""Builds and runs many items, each by itself, so that one that is broken stops no other."""

import threading
import time
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import AbstractContextManager, ExitStack, nullcontext, suppress
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path

import msgspec

from opsbuild import process, progress
from opsbuild.builder.failure import BuildError, headline
from opsbuild.builder.plan import NotForThisSoc, require_soc
from opsbuild.errors import OpsbuildError, UsageError
from opsbuild.project.goldens import has_cases
from opsbuild.project.items import Item, Operator
from opsbuild.project.pytest_files import pytest_files, unrelated_files
from opsbuild.runner.devices import Devices
from opsbuild.runner.examples import PREFIXES, NothingToRun, find_examples
from opsbuild.runner.execute import execute
from opsbuild.runner.judging import ONLY_BUILT_IN
from opsbuild.runner.options import RunOptions
from opsbuild.runner.outcome import Executable, Outcome
from opsbuild.runner.sequence import ItemRun, Origin, item_run
from opsbuild.testing.cases import CaseOptions, CaseRunner, Group, having_case, plan_cases, repeat_hint
from opsbuild.testing.coverage.model import Coverage
from opsbuild.testing.pytest_runs import PytestRun
from opsbuild.testing.report import Entry, entry_of
from opsbuild.testing.tilings import sweep_tilings, with_choice
from opsbuild.testing.trials import Trial
from opsbuild.toolkit.base import ExampleKind
from opsbuild.toolkit.soc import Soc
from opsbuild.workspace import Workspace

Job = tuple[Item, Soc]


@dataclass(frozen=True)
class SuiteOptions:
    run: RunOptions
    examples: tuple[ExampleKind, ...] = ("eager", "graph")
    no_build: bool = False
    """Operators come from the installed package."""
    cases: CaseOptions = field(default_factory=CaseOptions)
    coverage: list[Coverage] = field(default_factory=list)
    """Each job adds its own, if the workspace builds for coverage."""
    settings: Mapping[str, object] = field(default_factory=dict)
    """The command's, with which pytest files load their operators."""
    unit: Callable[[Workspace, Item], list[Entry]] | None = None
    """Runs an item's unit tests, in place of all else."""


def shard_of(jobs: Sequence[Job], index: int, total: int) -> list[Job]:
    """Depends on the jobs alone, and not on their order, so that every machine makes the same split."""
    return sorted(jobs, key=lambda job: (job[0].path.parts, job[1].name))[index - 1 :: total]


def run_suite(
    workspace: Workspace, jobs: Sequence[Job], options: SuiteOptions
) -> Generator[list[Entry], None, None]:
    """Each job's entries, as it ends. Closing it stops the jobs that are still running."""
    if not jobs:
        return
    workspace.toolkit.prepare()
    workers = min(workspace.options.jobs, len(jobs))
    devices = Devices(workspace.toolkit, workspace.options.mode, options.run.devices)

    abandoned, show = threading.Event(), progress.reporter().detail

    def test(job: Job) -> list[Entry]:
        item, soc = job
        own = replace(workspace.options, socs=(soc,), jobs=workspace.options.jobs // workers)
        with process.stopped_by(abandoned):
            if options.unit:
                return options.unit(replace(workspace, options=replace(workspace.options, socs=(soc,))), item)
            return _ItemTest(replace(workspace, options=own), item, options, devices, show).entries()

    pool = ThreadPoolExecutor(workers)
    try:
        for finished in as_completed([pool.submit(test, job) for job in jobs]):
            yield finished.result()
    finally:
        abandoned.set()
        pool.shutdown(wait=False, cancel_futures=True)


class _ItemTest:
    def __init__(
        self,
        workspace: Workspace,
        item: Item,
        options: SuiteOptions,
        devices: Devices,
        show: Callable[[str], None],
    ) -> None:
        """`show` takes what its programs print."""
        self.show = show
        self.workspace = workspace
        self.item = item
        self.options = options
        self.run_options = options.run
        self.devices = devices
        self.started = time.monotonic()
        self._planned = cache(lambda operator, soc: plan_cases(operator, options.cases, soc))

    def entries(self) -> list[Entry]:
        return self._guarded(self.item.name, self._entries) + self._guarded("pytest", self._files_left_out)

    def _files_left_out(self) -> Iterator[Entry]:
        """A checkout's own are for upstream's tools, and not worth a line each."""
        project = self.workspace.project
        for file in (
            () if project.upstream or self.options.cases.only else unrelated_files(project, self.item)
        ):
            reason = "it neither asks for the fixture `ops` nor imports opsbuild"
            yield self._entry(Outcome(file.name, "skipped", reason))

    def _entries(self) -> Iterator[Entry]:
        item, no_build = self.item, self.options.no_build
        if no_build and not isinstance(item, Operator):
            raise NothingToRun("--no-build tests installed operators only")
        origin: Origin = "installed" if no_build else "sources"
        files = [] if self.options.cases.only else pytest_files(self.workspace.project, item)
        with ExitStack() as held:
            plain = held.enter_context(item_run(self._with_needed_parts(), item, self.options.run, origin))
            with self._measuring(plain) as run:
                self.workspace, self.run_options = run.workspace, run.options
                with suppress(NothingToRun) if files else nullcontext():
                    yield from self._examples_and_cases(run)
                if files:
                    held.close()  # Its tests build in this folder.
                    yield from self._guarded("pytest", partial(self._pytest, files))

    def _with_needed_parts(self) -> Workspace:
        """With examples ruled out, cases that launch by OpDef need no API."""
        workspace, item = self.workspace, self.item
        if not isinstance(item, Operator) or (self.options.examples and not self.options.cases.only):
            return workspace
        # A mistake in them is reported later.
        with suppress(UsageError):
            planned = self._planned(item, workspace.options.soc)
            if planned and all(trial.case.launch == "opdef" for group in planned for trial in group.trials):
                return replace(workspace, options=replace(workspace.options, only_by_opdef=True))
        return workspace

    def _examples_and_cases(self, run: ItemRun) -> Iterator[Entry]:
        item = self.item
        if isinstance(item, Operator):
            socs = run.workspace.options.socs
            require_soc(run.workspace.project.sources(item, socs), socs)
            yield from _excusing_built_ins(self._operator(run, item))
            return
        tested = [operator for operator in run.operators if self._has_tests(operator)]
        if only := self.options.cases.only:
            # If none has it, each says which cases it does have.
            tested = having_case(tested, only, run.workspace.options.soc) or tested
        for operator in tested:
            yield from _excusing_built_ins(self._operator(run, operator))
        if self.options.cases.only and not tested:
            raise NothingToRun("it has no tests/cases.yaml")
        if not tested or (run.built.executables and not self.options.cases.only):
            yield from self._commands(self.item.name, run.executables())

    def _pytest(self, files: Sequence[Path]) -> Iterator[Entry]:
        if self.options.no_build:
            raise NothingToRun("pytest files test the sources, and --no-build the installed package")
        run = PytestRun(self.workspace, self.item, files, self.run_options, self.options.settings)
        for tested in run.tests(self.devices):
            entry = self._entry(tested.outcome, tested.output, run.log)
            yield msgspec.structs.replace(entry, seconds=round(tested.seconds, 3), kernels=tested.kernels)

    def _measuring(self, run: ItemRun) -> AbstractContextManager[ItemRun]:
        if not run.workspace.options.coverage:
            return nullcontext(run)
        from opsbuild.testing.coverage.measuring import measuring

        return measuring(run, self.options.coverage)

    def _has_tests(self, operator: Operator) -> bool:
        return has_cases(operator) or any(operator.examples(PREFIXES[k]) for k in self.options.examples)

    def _operator(self, run: ItemRun, operator: Operator) -> Iterator[Entry]:
        workspace = run.workspace
        socs = workspace.options.socs
        planned = self._planned(operator, socs[0])
        groups = [group for group in planned if group.trials]
        examples: list[Path] = []
        for kind in self.options.examples:
            with suppress(NothingToRun):
                examples += find_examples(operator, kind, socs[0])
        provider = run.provider
        if not examples and not planned:
            raise NothingToRun(f"it builds, but has no example for {socs[0].name}, and no tests/cases.yaml")
        for source in examples:
            yield from self._guarded(source.stem, partial(self._example, run, source))
        sweep = self.options.cases.sweep
        tiled: list[Trial] = []
        if groups:
            runner = CaseRunner(
                workspace, operator, provider, self.options.cases, self.run_options, self._execute, self.item
            )
            for group in (each for each in groups if not each.is_row):
                yield from self._guarded(group.name, partial(self._case, runner, group, tiled))
            yield from self._guarded("rows", partial(self._rows, runner, [g for g in groups if g.is_row]))
            if tiled and sweep:
                yield from self._guarded("cases", partial(self._other_tilings, runner, Group("cases", tiled)))
        yield from (self._entry(group.outcome) for group in planned if group.outcome)
        if sweep and not tiled and not any(group.is_sweep for group in groups):
            yield self._entry(Outcome("sweep", "skipped", "it has no case with a `shape` or `sizes` to vary"))

    def _case(self, runner: CaseRunner, group: Group, tiled: list[Trial]) -> Iterator[Entry]:
        """Adds the trials to `tiled` if they pass with a Matmul tiling."""
        outcome = runner.run(group)
        if outcome.ok and outcome.matmul_tilings and not group.is_sweep:
            tiled += group.trials
        yield self._entry(outcome, _printed(outcome), runner.log)

    def _rows(self, runner: CaseRunner, rows: Sequence[Group]) -> Iterator[Entry]:
        for outcome in runner.run_rows(rows):
            yield self._entry(outcome, _printed(outcome), runner.log)

    def _other_tilings(self, runner: CaseRunner, group: Group) -> Iterator[Entry]:
        outcome = sweep_tilings(
            group.name, self.options.cases.sweep, lambda choice: [runner.run(group, choice)]
        )
        yield self._entry(outcome, _printed(outcome), runner.log)

    def _example(self, run: ItemRun, source: Path) -> Iterator[Entry]:
        yield from self._commands(source.stem, [run.example(source)])

    def _commands(self, name: str, executables: Sequence[Executable]) -> Iterator[Entry]:
        outcomes = []
        for executable in executables:
            outcomes.append(self._execute(executable))
            yield self._entry(outcomes[-1], _printed(outcomes[-1]), executable.log, executable.soc)
        sweep = self.options.cases.sweep
        if sweep and all(each.ok for each in outcomes) and any(each.matmul_tilings for each in outcomes):
            outcome = sweep_tilings(name, sweep, partial(self._with_tiling, executables))
            yield self._entry(outcome, _printed(outcome), executables[0].log, executables[0].soc)

    def _with_tiling(self, executables: Sequence[Executable], choice: int) -> list[Outcome]:
        outcomes: list[Outcome] = []
        for executable in executables:
            outcome = self._execute(with_choice(executable, choice))
            if not outcome.ok:
                repeat = repeat_hint(self.workspace, self.item, self.options.cases, tiling=choice)
                return [*outcomes, replace(outcome, hint="\n".join(filter(None, [outcome.hint, repeat])))]
            outcomes.append(outcome)
        return outcomes

    def _execute(self, executable: Executable) -> Outcome:
        with self.devices.holding_one(executable) as placed:
            outcome = execute(placed, self.run_options)
        # All at once, since other items run at the same time.
        if printed := _printed(outcome).rstrip("\n"):
            self.show(f"{self.item.name} printed:\n{printed}\n")
        return outcome

    def _guarded(self, name: str, work: Callable[[], Iterator[Entry]]) -> list[Entry]:
        """The entries of `work`, and one more for an error that cuts it short."""
        entries: list[Entry] = []
        try:
            for entry in work():
                entries.append(entry)
        except (NotForThisSoc, NothingToRun) as error:
            entries.append(self._entry(Outcome(name, "skipped", error.message)))
        except BuildError as error:
            if error.unsupported:
                reason = f"the toolkit does not model {', '.join(error.unsupported)}"
                outcome = Outcome(name, "unsupported", reason, unsupported=error.unsupported)
            else:
                reason = f"it did not build: {headline(error.first_error)}"
                outcome = Outcome(name, "failed", reason, error.advice)
            entries.append(self._entry(outcome, error.first_error, error.log))
        except OpsbuildError as error:
            entries.append(self._entry(Outcome(name, "failed", error.message, error.hint)))
        except OSError as error:
            entries.append(self._entry(Outcome(name, "failed", str(error))))
        return entries

    def _entry(self, outcome: Outcome, output: str = "", log: Path | None = None, soc: str = "") -> Entry:
        started, self.started = self.started, time.monotonic()
        seconds = self.started - started
        return entry_of(self.workspace, self.item, outcome, output=output, log=log, soc=soc, seconds=seconds)


def _excusing_built_ins(entries: Iterator[Entry]) -> Iterator[Entry]:
    """An API may hand some calls to CANN's operators. That fails only if nothing reaches its own kernel."""
    held, is_reached = [], False
    for entry in entries:
        is_reached |= bool(entry.kernels)
        if entry.reason == ONLY_BUILT_IN and entry.name.startswith(tuple(PREFIXES.values())):
            held.append(entry)
        else:
            yield entry
    for entry in held:
        yield msgspec.structs.replace(entry, verdict="skipped", hint="") if is_reached else entry


def _printed(outcome: Outcome) -> str:
    return (outcome.result.stdout + outcome.result.stderr if outcome.result else "") + outcome.check_output
