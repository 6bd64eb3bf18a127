"""Makes a built kernel program ready to run, as its recipe says."""

import re
import sys
from dataclasses import replace
from pathlib import Path

from opsbuild.builder.inputs import program_closure
from opsbuild.builder.programs import BuiltProgram
from opsbuild.errors import UsageError
from opsbuild.project.discovery import read_source
from opsbuild.project.items import KernelLibrary, Program, Standalone, Subprogram
from opsbuild.project.program_settings import ProgramSettings
from opsbuild.project.recipe import Command
from opsbuild.project.torch_use import uses_npu
from opsbuild.runner.environment import run_environment, run_settings, vendor_libraries
from opsbuild.runner.examples import NothingToRun
from opsbuild.runner.options import RunOptions
from opsbuild.runner.outcome import Executable, Script
from opsbuild.runner.run_folder import RunFolder
from opsbuild.toolkit.base import prepend_paths
from opsbuild.workspace import Workspace

# Tells a README's checks from its other scripts, such as one that plots the results.
_CHECKS = re.compile(r"verif|compar|check|validat|test|^cmp$|^diff$", re.IGNORECASE)
_LAUNCHING = re.compile(r"__global__|<<<|\bacl(?:rt|nn|Init)|ACLRT_|\bge::Session")
_GUESSED = (
    "Nothing states its arguments, so the usual ones were tried. Give others under `checks` in opsbuild.yaml."
)


def executables_of(
    workspace: Workspace, item: Standalone, built: BuiltProgram, options: RunOptions
) -> list[Executable]:
    toolkit, recipe = workspace.toolkit, built.recipe
    if isinstance(item, KernelLibrary):
        raise NothingToRun(
            f"{item.name} builds, but is a library with no program",
            "Pack it with `opsbuild pkg`, or link it.",
        )
    stated = workspace.project.config.programs.get(item.name, ProgramSettings())
    commands = _stated_commands(built, workspace.options.dry_run) if stated.commands else _commands(built)
    if not commands and workspace.options.dry_run:
        commands = [(str(built.folder / "demo"),)]
    if not commands:
        raise NothingToRun(
            f"{item.name} builds, but makes no program",
            "Pack it with `opsbuild pkg`, and run a program that calls it." if built.vendor else "",
        )
    settings = run_settings(workspace, options, built.folder.parent, built.soc)
    vendors = [built.vendor] if built.vendor else list(built.provided.vendors)
    inherited = run_environment(toolkit, settings, vendors)
    # CANN's older rules leave a program no search path of its own.
    prepend_paths(inherited, "LD_LIBRARY_PATH", *built.library_folders)
    if recipe.vendors:
        prepend_paths(inherited, "ASCEND_CUSTOM_OPP_PATH", *(built.folder / name for name in recipe.vendors))
    environment = {**recipe.environment, **inherited}
    for name, value in (stated.environment or {}).items():
        # The toolkit's own folders must stay on a search path.
        if name in ("PATH", "LD_LIBRARY_PATH", "PYTHONPATH", "ASCEND_CUSTOM_OPP_PATH"):
            environment[name] = ":".join(filter(None, [value, inherited.get(name)]))
        else:
            environment[name] = value
    if any(uses_npu(Path(command[0])) for command in (*recipe.before, *commands, *recipe.after)):
        environment.update(toolkit.npu_variables(environment))
    if not workspace.options.dry_run:
        libraries = [
            *(file for place in {built.folder, *built.library_folders} for file in place.glob("*.so")),
            *(file for v in vendors for file in vendor_libraries(v)),
        ]
        toolkit.prepare_to_run([*built.executables, *libraries])
    python = toolkit.python or sys.executable
    folder = _run_folder(item, built)

    def script(command: Command) -> Script:
        if not recipe.runs_at_top:
            return Script(_argv(command, python))
        # It may find its data by its own path.
        name = command[0].replace(f"{folder.sources}/", f"{folder.path}/")
        return Script(_argv((name, *command[1:]), python), cwd=folder.path / recipe.places.get(command, "."))

    before = tuple(map(script, recipe.before))
    after = tuple(
        replace(
            script(command),
            is_check=bool(stated.checks or _CHECKS.search(Path(command[0]).name)),
            hint=_GUESSED if command in recipe.guessed else "",
        )
        for command in recipe.after
    )
    arguments = options.arguments or stated.arguments
    last = len(commands) - 1
    return [
        Executable(
            name=item.name if len(commands) == 1 else " ".join([Path(program).name, *own_arguments]),
            argv=(
                *toolkit.run_prefix(settings),
                *([python] if _is_own_script(program) else []),
                program,
                *(arguments or own_arguments),
            ),
            cwd=folder.path
            / recipe.places.get((f"./{Path(program).name}", *own_arguments), built.folder.name),
            env=environment,
            journal=settings.journal if toolkit.keeps_journal else None,
            before=before if index == 0 else (),
            after=after if index == last else (),
            log=built.log,
            soc=built.soc.name,
            is_host_only=isinstance(item, Program) and not _may_launch(workspace, item),
            vendor=next(iter(vendors), None),
            source_map=built.provided.source_map,
            folder=folder,
            is_first=index == 0,
            printed_to=folder.path / built.folder.name / recipe.printed_to
            if recipe.printed_to and after and index == last
            else None,
            success_line=stated.success if index == last or not after else "",
            unused_checks=tuple(recipe.unused_checks) if index == last else (),
        )
        for index, (program, *own_arguments) in enumerate(commands)
    ]


def _run_folder(item: Standalone, built: BuiltProgram) -> RunFolder:
    """It is around the build, unless the run or the build needs folders such as ../output for itself."""
    around, folders = built.folder.parent, tuple(built.recipe.folders)
    spills = not all(file.resolve().is_relative_to(built.folder.resolve()) for file in built.executables)
    if built.recipe.runs_at_top or spills:
        sources = item.top if isinstance(item, Subprogram) else item.folder
        return RunFolder(sources, around / ".run", (*folders, Path(built.folder.name)))
    return RunFolder(item.folder, around, folders)


def _may_launch(workspace: Workspace, program: Program) -> bool:
    files = program_closure(workspace.project, program, workspace.options).files
    return any(_LAUNCHING.search(read_source(Path(file))) for file in files)


def _is_own_script(name: str) -> bool:
    return name.endswith(".py") and Path(name).is_absolute()


def _commands(built: BuiltProgram) -> list[Command]:
    by_name = {file.name: str(file) for file in built.executables}
    # CMake does not list the programs of external projects.
    for name, *_ in built.recipe.programs:
        if ".." not in name and (built.folder / name).is_file():
            by_name.setdefault(Path(name).name, str(built.folder / name))
    by_name.update({Path(name).name: name for name, *_ in built.recipe.programs if _is_own_script(name)})
    named = [
        (by_name[Path(name).name], *arguments)
        for name, *arguments in built.recipe.programs
        if Path(name).name in by_name and not any(re.search(r"[$<\[]", word) for word in arguments)
    ]
    return list(dict.fromkeys(named)) or [(file,) for file in by_name.values()]


def _stated_commands(built: BuiltProgram, dry_run: bool) -> list[Command]:
    by_name = {file.name: file for file in built.executables}
    commands = []
    for name, *arguments in built.recipe.programs:
        file = built.folder / name
        file = file if file.is_file() else by_name.get(file.name, file)
        if not file.is_file() and not dry_run:
            raise UsageError(
                f"opsbuild.yaml: `commands` names {name}, which the build did not make",
                f"It made: {', '.join(by_name) or 'no program'}.",
            )
        commands.append((str(file), *arguments))
    return commands


def _argv(command: Command, python: str) -> Command:
    interpreter = {".py": (python,), ".sh": ("bash",)}.get(Path(command[0]).suffix, ())
    return (*interpreter, *command)
