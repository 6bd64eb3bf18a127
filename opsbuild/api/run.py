"""`run` and `run-example`."""

import shlex
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from opsbuild import progress
from opsbuild.api.settings import one_of
from opsbuild.diagnose.folders import make_private, next_run, runs_folder
from opsbuild.errors import UsageError
from opsbuild.ownership import claiming_new_entries
from opsbuild.runner.examples import find_examples
from opsbuild.runner.execute import execute, show_commands
from opsbuild.runner.options import RunOptions
from opsbuild.runner.outcome import Executable, Outcome
from opsbuild.runner.sequence import ItemRun, Origin, item_run
from opsbuild.toolkit.base import ExampleKind, Wrapper
from opsbuild.toolkit.soc import find_soc
from opsbuild.workspace import Workspace

if TYPE_CHECKING:
    from opsbuild.testing.chosen_case import ChosenCase

_KINDS: tuple[ExampleKind, ...] = ("eager", "graph")

OnOutcome = Callable[[Workspace, Path | None, Outcome], None]
"""The path is that of the log."""


@dataclass(frozen=True)
class RunRequest:
    name: str
    kind: str = "eager"
    example: str | None = None
    dump: bool = False
    on_outcome: OnOutcome | None = None
    """Called as each example or command ends."""
    case: str | None = None
    """In place of an example: a case's name, or the label of one of its calls."""
    repeat_flags: tuple[str, ...] = ()
    """The rest of the command line that repeats a case's failure."""


def run_item(workspace: Workspace, options: RunOptions, request: RunRequest) -> list[Outcome]:
    item = workspace.project.find(request.name, workspace.options.experimental)
    with item_run(workspace, item, options) as run:
        if case := case_for(run, request):
            return run_case(case, request)
        return run_all(run, run.executables(example_kind(request.kind), request.example), request)


def case_for(run: ItemRun, request: RunRequest) -> "ChosenCase | None":
    """The one that was asked for or, if there is nothing else to run, the first."""
    wants_example = request.example is not None or request.kind != "eager"
    if request.case is not None and wants_example:
        raise UsageError("a case runs in place of an example", "Drop --case, or --example-name and --graph.")
    if request.case is None and (wants_example or not run.has_only_cases):
        return None
    from opsbuild.testing.chosen_case import choose_case

    return choose_case(run, request.case)


def run_case(case: "ChosenCase", request: RunRequest, tool: Wrapper | None = None) -> list[Outcome]:
    """Makes its calls, inside `tool`, and compares their results."""
    run = case.run
    if run.workspace.options.dry_run:
        show_calls(case)
        return []

    def start(dump: Path | None, executable: Executable) -> Outcome:
        return execute(_dumping_to(dump, executable.inside(tool) if tool else executable), run.options)

    _ = run.provider
    progress.note(f"Running {case.group.name}")
    with _dump_folder(run, run.item.name) if request.dump else nullcontext() as dump:
        runner = case.runner(partial(start, dump), request.repeat_flags)
        outcome = runner.run(case.group)
    if request.on_outcome:
        request.on_outcome(run.workspace, runner.log, outcome)
    return [outcome]


def show_calls(case: "ChosenCase") -> None:
    """For --dry-run."""
    _ = case.run.provider
    for trial in case.group.trials:
        progress.reporter().would_run(f"call {case.operator.name} with {trial.label}")


def run_examples(
    workspace: Workspace,
    options: RunOptions,
    request: RunRequest,
    *,
    package: str | None = None,
    no_build: bool = False,
    noexec: bool = False,
) -> list[Outcome]:
    """As `build.sh --run_example`. `package` is `cust` for the installed one."""
    kind, options = example_kind(request.kind), replace(options, survives_faults=True)
    origin: Origin = "built-in"
    if package is not None and one_of("package", package, ["cust"]):
        origin = "installed" if no_build else "installed or sources"
        workspace = _with_installed_soc(workspace)
    operator = workspace.project.find_operator(request.name, workspace.options.experimental)
    build_folder, dry_run = workspace.project.build_folder, workspace.options.dry_run
    with item_run(workspace, operator, options, origin) as run:
        sources = find_examples(operator, kind, workspace.options.soc, request.example)
        if not dry_run:
            workspace.toolkit.prepare()
            (run.workspace.item_folder(operator) / "build.log").unlink(missing_ok=True)
        executables = (run.example(source, build_folder) for source in sources)
        if noexec:
            for executable in executables:
                progress.note(f"Built {executable.cwd / executable.name}")
            return []
        with nullcontext() if dry_run else claiming_new_entries(build_folder):
            return run_all(run, executables, request)


def example_kind(kind: str) -> ExampleKind:
    return one_of("kind of example", kind, _KINDS)


def run_all(run: ItemRun, executables: Iterable[Executable], request: RunRequest) -> list[Outcome]:
    """Stops at the first failure."""
    outcomes: list[Outcome] = []
    for executable in executables:
        if run.workspace.options.dry_run:
            show_commands(executable)
            continue
        progress.note(f"Running {executable.name}")
        with _dump_folder(run, executable.name) if request.dump else nullcontext() as dump:
            outcome = execute(_dumping_to(dump, executable), run.options)
        if outcome.verdict == "skipped" and executable.is_host_only:
            outcome = replace(outcome, verdict="ran")
        outcomes.append(outcome)
        if request.on_outcome:
            request.on_outcome(run.workspace, executable.log, outcomes[-1])
        if not outcomes[-1].ok:
            break
    return outcomes


@contextmanager
def _dump_folder(run: ItemRun, name: str) -> Iterator[Path]:
    """The dump of a run that failed is parsed too: that is when it is wanted most."""
    folder = next_run(runs_folder(run.workspace.project.build_folder, "dumps", name))
    make_private(folder)
    yield folder
    _parse_dump(folder)


def _dumping_to(folder: Path | None, executable: Executable) -> Executable:
    return (
        replace(executable, env={**executable.env, "ASCEND_DUMP_PATH": str(folder)}) if folder else executable
    )


def _parse_dump(folder: Path) -> None:
    from opsbuild.diagnose.dump.parse import parse
    from opsbuild.diagnose.dump.records import Problem
    from opsbuild.diagnose.dump.runs import Selection, find_runs

    def warn(problem: Problem) -> None:
        progress.warn(str(problem))

    if not any(folder.rglob("*.bin")):
        shutil.rmtree(folder)
        progress.warn("no kernel dumped anything", "Call DumpTensor or printf in it. CANN dumps from 9.0 on.")
        return
    # Its text has already been on the console.
    for parsed in parse(find_runs(folder, warn), folder, Selection(), lambda _: None, warn, npy=True).runs:
        progress.note(
            f"{parsed.tensors} tensors from {parsed.files} files are in {parsed.folder / 'dump_data'}"
        )
    progress.note(f"To list them: opsbuild dump {shlex.quote(str(folder))} --summary")


def _with_installed_soc(workspace: Workspace) -> Workspace:
    """Without --soc, an example runs on the SoC that its package was built for."""
    from opsbuild.package.vendors import read_vendor

    manifest = read_vendor(workspace.toolkit.opp / "vendors" / workspace.vendor).manifest
    options = workspace.options
    if options.soc_was_chosen or not manifest or not manifest.socs or options.soc.name in manifest.socs:
        return workspace
    return replace(workspace, options=replace(options, socs=(find_soc(manifest.socs[0]),)))
