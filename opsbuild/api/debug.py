"""`debug`."""

from dataclasses import replace
from functools import partial

from opsbuild import process, progress
from opsbuild.api.run import RunRequest, case_for, example_kind, show_calls
from opsbuild.errors import OpsbuildError, UsageError
from opsbuild.project.items import Operator
from opsbuild.runner.execute import execute, make_data, show_commands
from opsbuild.runner.options import RunOptions
from opsbuild.runner.sequence import item_run
from opsbuild.toolkit.base import DebugRequest
from opsbuild.workspace import Workspace


def debug(workspace: Workspace, options: RunOptions, request: RunRequest, session: DebugRequest) -> bool:
    """Gives the terminal to the debugger. True if that ends well."""
    if session.block is not None and not session.breakpoints:
        raise UsageError("--block says where --break stops", "Add --break FILE:LINE.")
    toolkit, build = workspace.toolkit, workspace.options
    item = workspace.project.find(request.name, build.experimental)
    debugger = toolkit.debugger(session)
    # A checkout's own CMake chooses its kernels' flags, by the build type.
    takes_flags = not (workspace.uses_checkout_cmake and isinstance(item, Operator))
    kernel_options = (*(toolkit.debug_options(build.mode) if takes_flags else ()), *build.kernel_options)
    build = replace(build, build_type="Debug", kernel_options=kernel_options)
    with item_run(replace(workspace, options=build), item, options) as run:
        case = case_for(run, request)
        if case and build.dry_run:
            show_calls(case)
            return True
        if case:
            checker = case.runner(partial(execute, options=run.options)).checker
            executable = replace(
                checker.caller.program(checker.calls(case.group.trials)), name=case.group.name
            )
        else:
            executable = run.only_executable(example_kind(request.kind), request.example)
        executable = executable.inside(debugger)
        if build.dry_run:
            show_commands(executable)
            return True
        if problem := make_data(executable, run.options):
            raise OpsbuildError(problem.reason, problem.hint)
        progress.note(f"Debugging {executable.name}")
        return process.run_interactive(executable.argv, cwd=executable.cwd, env=executable.env) == 0
