"""`profile`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from opsbuild.api.run import RunRequest, case_for, example_kind, run_all, run_case
from opsbuild.builder.failure import with_original_paths
from opsbuild.diagnose.folders import make_private, next_run, runs_folder
from opsbuild.diagnose.profile.record import finish_counts
from opsbuild.diagnose.profile.results import Profile, read_profile
from opsbuild.errors import OpsbuildError, UsageError
from opsbuild.project.items import Operator
from opsbuild.runner.options import RunOptions
from opsbuild.runner.outcome import Executable
from opsbuild.runner.sequence import item_run
from opsbuild.toolkit.base import ProfileRequest
from opsbuild.workspace import Workspace

PREVIOUS = "previous"


@dataclass(frozen=True)
class ProfileOptions:
    compare: str | None = None
    """A folder of earlier results, or PREVIOUS."""
    kernels: Sequence[str] = ()
    application: bool = False
    launch_count: int = 1


@dataclass(frozen=True)
class Profiled:
    ok: bool
    """The program ended well."""
    profile: Profile | None = None
    baseline: Profile | None = None
    folder: Path | None = None
    trace: Path | None = None


def read_results(folder: Path, wanted: ProfileOptions) -> Profiled:
    baseline = read_profile(Path(wanted.compare), wanted.kernels) if wanted.compare else None
    return Profiled(True, read_profile(folder, wanted.kernels), baseline)


def profile(
    workspace: Workspace, options: RunOptions, request: RunRequest, wanted: ProfileOptions
) -> Profiled:
    project, build, kernels = workspace.project, workspace.options, tuple(wanted.kernels)
    item = project.find(request.name, build.experimental)
    runs = runs_folder(project.build_folder, "profiles", item.name)
    # A profile is no verdict, so a fault that a device would outlive is only shown.
    with item_run(workspace, item, replace(options, survives_faults=True)) as run:
        baseline = read_profile(_baseline(wanted.compare, runs), kernels) if wanted.compare else None
        folder, soc = next_run(runs), run.workspace.options.soc
        profiler = workspace.toolkit.profiler(
            ProfileRequest(
                folder, soc, build.mode, wanted.application, kernels, wanted.launch_count, bool(options.check)
            )
        )
        subject = case_for(run, request) or run.only_executable(example_kind(request.kind), request.example)
        if isinstance(subject, Executable):
            name, source_map = subject.name, subject.source_map
            start = partial(run_all, run, [subject.inside(profiler)], request)
        else:
            name, source_map = subject.group.name, run.provider.source_map
            start = partial(run_case, subject, request, profiler)
        if not build.dry_run:
            make_private(folder)
        outcomes = start()
    ok = all(outcome.ok for outcome in outcomes)
    if build.dry_run:
        return Profiled(ok)
    if not any(folder.iterdir()):
        folder.rmdir()
        if ok:
            raise OpsbuildError(f"{name} left no profile", "Only AI Core kernels are profiled.")
        return Profiled(ok)
    original_path = partial(with_original_paths, source_map=source_map)
    operators = [each for each in project.items if isinstance(each, Operator)]
    trace = finish_counts(folder, original_path, project.build_folder, operators)
    return Profiled(ok, read_profile(folder, kernels), baseline, folder, trace)


def _baseline(choice: str, runs: Path) -> Path:
    if choice != PREVIOUS:
        return Path(choice)
    earlier = sorted(runs.glob("[0-9]*"))
    if not earlier:
        raise UsageError(f"there is no earlier profile in {runs}", "Run once without --compare.")
    return earlier[-1]
