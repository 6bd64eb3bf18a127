"""Compiles an operator's examples against a vendor's tree."""

import os
import re
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from opsbuild import process, progress
from opsbuild.builder.failure import BuildError
from opsbuild.builder.plan import host_search_path
from opsbuild.builder.tools import build_environment, find_launcher
from opsbuild.emulator.selfbuild.compiler import find_compiler
from opsbuild.errors import UsageError, unknown_name
from opsbuild.freshness.compiles import parse_depfile
from opsbuild.freshness.step import Result, remembered
from opsbuild.ownership import claim
from opsbuild.project.discovery import read_source
from opsbuild.project.items import Operator
from opsbuild.runner.environment import run_environment, run_settings, vendor_libraries
from opsbuild.runner.options import RunOptions
from opsbuild.runner.outcome import Executable
from opsbuild.toolkit.base import ExampleKind, ExampleLink, RunSettings
from opsbuild.toolkit.soc import Soc
from opsbuild.workspace import Workspace, locked

PREFIXES: dict[ExampleKind, str] = {"eager": "test_aclnn_", "graph": "test_geir_"}
_USES_ACL = 'extern "C" void aclInit(), aclCreateTensor();\nvoid (*used[])() = {aclInit, aclCreateTensor};\n'


class NothingToRun(UsageError):
    """The item has no example or program."""


@dataclass(frozen=True)
class Provider:
    """Where an example finds its operator: in a vendor's tree or, with none, among the toolkit's own."""

    vendor: Path | None
    source_map: Mapping[Path, Path] = field(default_factory=dict)


def find_examples(operator: Operator, kind: ExampleKind, soc: Soc, name: str | None = None) -> list[Path]:
    """Those in a folder such as examples/arch35/ are for that architecture alone."""
    prefix = PREFIXES[kind]
    sources = [
        file for file in operator.examples(prefix) if soc.owns(file.relative_to(operator.folder).parts)
    ]
    if not sources:
        raise NothingToRun(
            f"{operator.name} has no {kind} example for {soc.name}",
            f"Add {operator.folder / 'examples' / (prefix + operator.name)}.cpp.",
        )
    if name is None:
        return sources
    named = [
        source for source in sources if name in (source.stem, source.stem.removeprefix(prefix), source.name)
    ]
    if not named:
        raise unknown_name("example", name, [source.stem.removeprefix(prefix) for source in sources])
    return named


def build_example(
    workspace: Workspace,
    operator: Operator,
    source: Path,
    provider: Provider,
    options: RunOptions,
    program_folder: Path | None = None,
) -> Executable:
    """With `program_folder`, it runs there and leaves a copy there. Other commands may replace that copy."""
    toolkit, vendor = workspace.toolkit, provider.vendor
    folder = workspace.item_folder(operator)
    scratch = folder / "examples" / source.parent.relative_to(operator.folder / "examples")
    program = scratch / source.stem
    kind: ExampleKind = "graph" if source.name.startswith(PREFIXES["graph"]) else "eager"
    settings = run_settings(workspace, options, folder)
    link = toolkit.example_link(kind, None if vendor else workspace.project.name, settings)
    environment = run_environment(toolkit, settings, [vendor] if vendor else [])
    log = folder / "build.log"

    target = scratch / f"{source.stem}.o"
    compile_command = _compile_command(workspace, operator, source, target, vendor, link)
    link_command = _link_command(target, program, vendor, link)
    if workspace.options.dry_run:
        progress.reporter().would_run(process.command_line(compile_command))
        progress.reporter().would_run(process.command_line(link_command))
    else:
        scratch.mkdir(parents=True, exist_ok=True)
        libraries = vendor_libraries(vendor) if vendor else []
        toolkit.prepare_to_run(libraries)
        toolkit.prepare_to_link(kind)
        with locked(folder):
            if vendor:
                _alias_headers(scratch / "include/aclnnop", vendor / "op_api/include")
                _alias_headers(scratch / "older/aclnnop/level2", vendor / "op_api/include")
            _build_if_stale(workspace, source, target, program, (compile_command, link_command), log)
            if program_folder:
                _publish(program, claim(program_folder, program.name))
        toolkit.prepare_to_run([program])
    return Executable(
        name=source.stem,
        argv=(*toolkit.run_prefix(settings), str(program), *options.arguments),
        cwd=program_folder or scratch,
        env=environment,
        journal=settings.journal if toolkit.keeps_journal else None,
        source_map=provider.source_map,
        log=log,
        shows_operator=True,
        vendor=vendor,
    )


def link_api_library(
    workspace: Workspace, library: Path, vendor: Path, settings: RunSettings, log: Path
) -> None:
    """Makes a library that loads what an eager example would, for a program that calls ACL by name."""
    source = library.with_suffix(".cpp")
    source.write_text(_USES_ACL)
    link = workspace.toolkit.example_link("eager", None, settings)
    command = _link_command(source, library, vendor, link, "-shared", "-fPIC", "-Wl,--no-as-needed")
    result = process.run(command, env=build_environment(workspace), merge=True, log=log)
    if not result.ok:
        raise BuildError(library.name, result.stdout, log)
    workspace.toolkit.prepare_to_run([*vendor_libraries(vendor), library])


def _compile_command(
    workspace: Workspace,
    operator: Operator,
    source: Path,
    target: Path,
    vendor: Path | None,
    link: ExampleLink,
) -> list[str]:
    compiler, launcher = find_compiler(), find_launcher(workspace)
    own = (
        [
            target.parent / "include",
            target.parent / "older",
            vendor / "op_api/include",
            vendor / "op_proto/inc",
        ]
        if vendor
        else []
    )
    project, socs = workspace.project, workspace.options.socs
    sources = [operator.folder / "op_graph", *host_search_path(project, [project.sources(operator, socs)])]
    # The headers ops_proto_*.h are CANN's.
    includes_prototype = re.search(r'(_proto|(?<!ops)_proto_\w+)\.h"', read_source(source))
    is_built_in = project.upstream and not operator.experimental and not includes_prototype
    return [
        *([launcher] if launcher else []),
        *compiler.command,
        "-std=gnu++17",
        "-g"
        if workspace.options.build_type in ("Debug", "RelWithDebInfo")
        else "-g1",  # For findings' lines.
        *compiler.flags,
        *workspace.options.host_options,
        *(["-DOPSBUILD_CHECKOUT_IS_BUILT_IN"] if is_built_in and source.match("test_geir_*") else []),
        *(f"-I{folder}" for folder in (*own, *link.include_folders, *sources)),
        *("-MD", "-MF", str(target.with_suffix(".d")), "-c", str(source), "-o", str(target)),
    ]


def _link_command(
    target: Path, program: Path, vendor: Path | None, link: ExampleLink, *flags: str
) -> list[str]:
    compiler = find_compiler()
    has_api = vendor is not None and (vendor / "op_api/lib/libcust_opapi.so").is_file()
    folders = [*([vendor / "op_api/lib"] if vendor and has_api else []), *link.library_folders]
    return [
        *compiler.command,
        *compiler.flags,
        *(*flags, str(target), "-o", str(program)),
        *(word for folder in folders for word in (f"-L{folder}", "-Xlinker", f"-rpath={folder}")),
        *(["-lcust_opapi"] if has_api else []),
        *(f"-l{library}" for library in link.libraries),
        *link.options,
        "-pthread",
    ]


def _alias_headers(alias: Path, headers: Path) -> None:
    """Examples include "aclnnop/aclnn_x.h", which is where a built-in operator's header would be."""
    if not alias.is_symlink() or alias.readlink() != headers:
        alias.parent.mkdir(parents=True, exist_ok=True)
        alias.unlink(missing_ok=True)
        alias.symlink_to(headers)


def _publish(program: Path, copy: Path) -> None:
    draft = copy.with_name(f".{copy.name}.{os.getpid()}")
    shutil.copy(program, draft)
    draft.replace(copy)


def _build_if_stale(
    workspace: Workspace, source: Path, target: Path, program: Path, commands: Sequence[list[str]], log: Path
) -> None:
    environment = build_environment(workspace)

    def make() -> Result:
        with progress.step(f"Compiling {source.name}"):
            for command in commands:
                result = process.run(
                    command, env=environment, merge=True, log=log, on_stdout=progress.reporter().detail
                )
                if not result.ok:
                    raise BuildError(source.name, result.stdout, log)
        return {"inputs": parse_depfile(target.with_suffix(".d").read_bytes(), str(Path.cwd()))[1]}

    words = [word for command in commands for word in command]
    remembered(target.parent / ".compiled" / f"{source.stem}.json", words, make, [program])
