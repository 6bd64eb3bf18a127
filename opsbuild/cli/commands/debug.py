from typing import Annotated

import typer

from opsbuild.api.debug import debug
from opsbuild.api.run import RunRequest
from opsbuild.api.settings import open_workspace, run_options
from opsbuild.cli.options import Arguments, CaseLabel, ExampleName, Graph, Name, RunFlags
from opsbuild.toolkit.base import DebugRequest


def command(
    name: Name,
    flags: RunFlags,
    arguments: Arguments = None,
    breakpoints: Annotated[
        list[str] | None,
        typer.Option("-b", "--break", metavar="FILE:LINE|FUNCTION", help="Run until it gets here."),
    ] = None,
    block: Annotated[
        int | None,
        typer.Option("--block", min=0, metavar="N", help="On the emulator, stop only in this block."),
    ] = None,
    commands: Annotated[
        list[str] | None,
        typer.Option("-x", "--ex", metavar="COMMAND", help="For the debugger, once it has stopped."),
    ] = None,
    batch: Annotated[bool, typer.Option("--batch", help="Run, do the commands, and leave.")] = False,
    graph: Graph = False,
    example_name: ExampleName = None,
    case: CaseLabel = None,
) -> int:
    """Step through a kernel: in gdb on the emulator, and in msdebug on CANN."""
    workspace = open_workspace(flags.settings)
    options = run_options(workspace.project, flags.settings, arguments)
    session = DebugRequest(
        workspace.options.mode,
        tuple(breakpoints or ()),
        block,
        tuple(commands or ()),
        batch,
        bool(options.check),
    )
    request = RunRequest(name, "graph" if graph else "eager", example_name, case=case)
    return 0 if debug(workspace, options, request, session) else 1
