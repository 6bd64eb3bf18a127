from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from opsbuild import progress
from opsbuild.api.profile import PREVIOUS, ProfileOptions, profile, read_results
from opsbuild.api.run import RunRequest
from opsbuild.api.settings import open_workspace, run_options, split_list
from opsbuild.api.test import repeat_flags
from opsbuild.cli.options import Arguments, CaseLabel, ExampleName, Graph, Json, RunFlags, complete_names
from opsbuild.cli.profile_output import show_profile
from opsbuild.cli.running import show_outcome
from opsbuild.errors import UsageError


@dataclass(frozen=True)
class ProfileFlags:
    results: Annotated[
        Path | None, typer.Option("--from", metavar="DIR", help="Read these results, and run nothing.")
    ] = None
    compare: Annotated[
        str | None,
        typer.Option("--compare", metavar=f"DIR|{PREVIOUS}", help="Show what changed since these results."),
    ] = None
    kernel: Annotated[
        list[str] | None, typer.Option("--kernel", metavar="A,B", help="Only kernels whose names start so.")
    ] = None
    application: Annotated[
        bool, typer.Option("--application", help="On CANN, profile the whole program and not one kernel.")
    ] = False
    launch_count: Annotated[
        int,
        typer.Option("--launch-count", min=1, max=5000, metavar="N", help="On CANN, how many launches."),
    ] = 1
    html: Annotated[
        Path | None, typer.Option("--html", metavar="FILE", help="Where the page with charts goes.")
    ] = None
    graph: Graph = False
    example_name: ExampleName = None
    case: CaseLabel = None


def command(
    own: ProfileFlags,
    flags: RunFlags,
    name: Annotated[
        str | None,
        typer.Argument(metavar="[NAME]", help="An operator or a program.", autocompletion=complete_names),
    ] = None,
    arguments: Arguments = None,
    as_json: Json = False,
) -> int:
    """Profile a kernel: its times with msprof on CANN, or the work that it does on the emulator."""
    wanted = ProfileOptions(own.compare, split_list(own.kernel), own.application, own.launch_count)
    if name is not None and own.results is None:
        workspace = open_workspace(flags.settings)
        request = RunRequest(
            name,
            "graph" if own.graph else "eager",
            own.example_name,
            on_outcome=show_outcome,
            case=own.case,
            repeat_flags=repeat_flags(workspace, flags.settings),
        )
        done = profile(workspace, run_options(workspace.project, flags.settings, arguments), request, wanted)
    elif name is None and own.results is not None:
        done = read_results(own.results, wanted)
    else:
        raise UsageError(
            "give either NAME or --from DIR", "NAME is built and run; DIR holds earlier results."
        )
    if done.profile:
        page = own.html or (done.folder and done.folder / "profile.html")
        show_profile(done.profile, done.baseline, page, as_json)
    if done.folder:
        progress.note(f"Trace, for Perfetto: {done.trace}" if done.trace else f"Results: {done.folder}")
    return 0 if done.ok else 1
