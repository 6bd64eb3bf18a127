from dataclasses import replace
from typing import Annotated

import typer

from opsbuild.api.run import RunRequest, run_item
from opsbuild.api.settings import open_workspace, project_at, run_options
from opsbuild.api.test import repeat_flags
from opsbuild.cli.console import print_error
from opsbuild.cli.options import Arguments, CaseLabel, Dump, ExampleName, Graph, Json, Name, RunFlags
from opsbuild.cli.running import print_outcomes, show_outcome
from opsbuild.errors import OpsbuildError, from_system
from opsbuild.workspace import Workspace


def command(
    name: Name,
    flags: RunFlags,
    arguments: Arguments = None,
    graph: Graph = False,
    example_name: ExampleName = None,
    case: CaseLabel = None,
    watch: Annotated[bool, typer.Option("--watch", help="Run again whenever a source is saved.")] = False,
    dump: Dump = False,
    as_json: Json = False,
) -> int:
    """Build and run an operator's examples or a case, or a program with its data and its check."""
    request = RunRequest(name, "graph" if graph else "eager", example_name, dump, show_outcome, case)

    def run(workspace: Workspace) -> int:
        options = run_options(workspace.project, flags.settings, arguments)
        outcomes = run_item(
            workspace, options, replace(request, repeat_flags=repeat_flags(workspace, flags.settings))
        )
        if as_json:
            print_outcomes(workspace, outcomes)
        return 0 if all(outcome.ok for outcome in outcomes) else 1

    workspace = open_workspace(flags.settings)
    if not watch:
        return run(workspace)
    from opsbuild.api.watch import after_each_save

    for _ in after_each_save(workspace, name):
        try:
            run(replace(workspace, project=project_at(workspace.project.root)))
        except OpsbuildError as error:
            print_error(error)
        except FileNotFoundError as error:
            print_error(from_system(error))
    return 0
