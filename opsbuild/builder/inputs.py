"""What an item is made from. Builds, --changed, --watch and a package's digests all ask here."""

import hashlib
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from opsbuild.builder.plan import OperatorPlan, PlannedOperator, host_search_path, plan_operators
from opsbuild.errors import UsageError
from opsbuild.freshness.stamps import content_of, digest_of, stamp_of
from opsbuild.package.manifest import source_digest
from opsbuild.project.callers import called_by
from opsbuild.project.closure import CODE_SUFFIXES, Closure, Scanner
from opsbuild.project.cmake_text import read_calls
from opsbuild.project.config import FILE_NAME
from opsbuild.project.declared_options import OPTIONS_TABLE
from opsbuild.project.goldens import golden_files
from opsbuild.project.includes import files_under
from opsbuild.project.items import Item, KernelLibrary, Operator, OwnProject, Program, Standalone, Subprogram
from opsbuild.project.library_sources import host_sources, own_search_path, scripts_above
from opsbuild.project.own_project import operator_folders
from opsbuild.project.program_settings import ProgramSettings
from opsbuild.project.project import Project
from opsbuild.project.python_imports import with_imports
from opsbuild.project.subprograms import scripts_above_subprogram
from opsbuild.workspace import BuildOptions

OUTPUT_FOLDERS = ("build", "build_out", "__pycache__")
_NOT_BUILT = ("examples", "tests", "docs")
_CMAKE_FILES = ("CMakeLists.txt", ".cmake")


@dataclass(frozen=True)
class Inputs:
    files: frozenset[str]
    """Also those that are looked for and do not exist."""
    folders: frozenset[str]
    """Any file that comes or goes below one of these counts."""


def operator_closure(scanner: Scanner, plan: OperatorPlan, operator: PlannedOperator) -> Closure:
    """What the operator's libraries and kernels are compiled from."""
    sources = operator.sources
    files = [
        *(definition.file for definition, _ in sources.definitions),
        *(*sources.tiling, *sources.inference, *sources.api, *sources.api_headers, *sources.proto_headers),
        *(file for kernels in operator.kernel.folders for file in kernels.files),
        *(sources.aicpu.sources if sources.aicpu else ()),
        *operator.borrowed_sources,
    ]
    search_path = [*plan.host_includes, *operator.nearby_includes, *operator.kernel.includes]
    search_path += [
        kernels.folder for kernels in operator.kernel.folders if kernels.name in operator.kernel.copy_includes
    ]
    search_path += [sources.aicpu.folder] if sources.aicpu else []
    if opbase := operator.host_opbase or operator.kernel_opbase:
        files += opbase.tiling_sources
        search_path += opbase.kernel_includes
    return scanner.closure(files, search_path, operator_flags(plan, operator), plan.root)


def operator_flags(plan: OperatorPlan, operator: PlannedOperator) -> list[str]:
    own = (option for kernel in operator.sources.kernels for option in kernel.options)
    description = operator.sources.description
    declared = (
        flag
        for flags in (*description.options.values(), *description.file_options.values())
        for flag in flags
    )
    return [*own, *declared, *operator.sources.host_options, *plan.kernel_options, *plan.host_options]


def operator_digest(scanner: Scanner, plan: OperatorPlan, operator: PlannedOperator) -> str:
    """Of its own folders, and then of what it takes from elsewhere. It is the same from any checkout.

    A command's own flags and opbase are left out, as the command that compares it need not have them.
    """
    own = tuple(f"{folder}/" for folder in operator.folders)
    closure = operator_closure(
        scanner,
        replace(plan.without_flags(), host_includes=operator.host_includes),
        replace(operator, host_opbase=None, kernel_opbase=None),
    )
    outside = sorted(
        (os.path.relpath(file, plan.root), digest_of(content_of(file, stamp_of(file))))
        for file in closure.files
        if not file.startswith(own)
    )
    flags = [flag.replace(str(plan.root), ".") for flag in operator_flags(plan.without_flags(), operator)]
    return source_digest(operator.folders) + hashlib.sha256(ascii([outside, flags]).encode()).hexdigest()[:16]


def program_closure(project: Project, item: Standalone, options: BuildOptions) -> Closure:
    """What it is compiled from. For a project of its own, also whatever else its CMake may read."""
    search_path = [item.folder, *project.configured_folders("include")]
    flags = [*project.config.programs.get(item.name, ProgramSettings()).options, *options.kernel_options]
    if isinstance(item, Program):
        return Scanner().closure(item.sources, search_path, flags, project.root)
    if isinstance(item, KernelLibrary):
        search_path += own_search_path(item)
        sources = [*item.sources, *host_sources(item, search_path)]
        closure = Scanner().closure(sources, search_path, flags, project.root)
        closure.absent.update(map(str, scripts_above(item, project.outer or project.root)))
        return closure
    files = [file for file in files_under(item.folder, OUTPUT_FOLDERS) if file.suffix != ".md"]
    top = item.top if isinstance(item, Subprogram) else item.folder
    files += scripts_above_subprogram(item) if isinstance(item, Subprogram) else []
    named = _named_by_cmake(files, top, project.root)
    files += [path for path in named if path.is_file()]
    search_path += [path for path in named if path.is_dir()]
    closure = Scanner().closure(_code(files), search_path, flags, project.root)
    closure.files.update(map(str, files))
    closure.absent.update(str(path) for path in named if not path.exists())
    return closure


def inputs_of(project: Project, item: Item, options: BuildOptions) -> Inputs:
    """All that building, running and checking the item read."""
    scanner, folders = Scanner(), [item.folder]
    files = files_under(item.folder, OUTPUT_FOLDERS)
    if isinstance(item, Operator):
        files = [file for file in files if file.suffix != ".md"] + golden_files(item)
        files.append(project.root / OPTIONS_TABLE)
        plans = _plans(project, item, options)
        search_path = host_search_path(project, [plan.operators[0].sources for plan in plans])
        search_path.append(item.folder / "op_graph")
        closures = [scanner.closure(_code(files), search_path, options.host_options, project.root)]
        for plan in plans:
            files += filter(Path.is_file, map(Path, plan.described_by))
            closures += [operator_closure(scanner, plan, operator) for operator in plan.operators]
            others = {folder for operator in plan.operators for folder in operator.folders} - {item.folder}
            folders += [part for folder in others for part in _built_parts(folder)]
    else:
        closures = [program_closure(project, item, options)]
        files += with_imports(file for file in files if file.suffix == ".py")
        for operator in operator_folders(item) if isinstance(item, OwnProject) else ():
            files += golden_files(operator)
        settings = project.config.programs.get(item.name, ProgramSettings())
        files += _named_by_settings(settings, item.folder, project.root)
    files += [file for folder in folders[1:] for file in files_under(folder, OUTPUT_FOLDERS)]
    paths = {path for closure in closures for path in (*closure.files, *closure.absent)}
    paths.update(map(str, (*files, *folders[1:], project.root / FILE_NAME)))
    called = called_by(project, item) if isinstance(item, OwnProject) else None
    theirs = [inputs_of(project, other, options) for other in (called.items if called else ())]
    return Inputs(
        frozenset(paths).union(*(each.files for each in theirs)),
        frozenset(map(str, folders)).union(*(each.folders for each in theirs)),
    )


def _plans(project: Project, operator: Operator, options: BuildOptions) -> list[OperatorPlan]:
    """A broken operator has no plan, but can still be changed."""
    with suppress(UsageError):
        return [plan_operators(project, [operator], options, for_examples=True)]
    return []


def _built_parts(folder: Path) -> list[Path]:
    return [path for path in folder.iterdir() if path.name not in _NOT_BUILT and path.suffix != ".md"]


def _code(files: Iterable[Path]) -> list[Path]:
    return [file for file in files if file.suffix in CODE_SUFFIXES]


def _named_by_cmake(files: list[Path], top: Path, root: Path) -> set[Path]:
    """The folders, and the files outside the project, that its CMake files name."""
    scripts = [file for file in files if file.name.endswith(_CMAKE_FILES)]
    named: set[Path] = set()
    for script in scripts:
        for word in (word for call in read_calls(script) for word in call.arguments):
            inner = re.sub(r"^-I|^\$\{\w*(?:SOURCE|LIST)_DIR\}/?", "", word.removeprefix("-I")) or "."
            if "$" in inner or "\0" in inner or len(inner) > 255:
                continue
            for path in {Path(os.path.normpath(base / inner)) for base in (script.parent, top)} - named:
                is_outside = not path.is_relative_to(top) and ("../" in inner or path.is_relative_to(root))
                if not (is_outside or (path.is_dir() and path.is_relative_to(top))):
                    continue
                found = [path]
                if is_outside and "*" in path.name:
                    found += path.parent.glob(path.name)
                elif is_outside and (path / "CMakeLists.txt").is_file() and not top.is_relative_to(path):
                    found += files_under(path, OUTPUT_FOLDERS)
                named.update(found)
                scripts += [
                    f for f in found if f.name.endswith(_CMAKE_FILES) and f.is_file() and f not in scripts
                ]
    return named


def _named_by_settings(settings: ProgramSettings, folder: Path, root: Path) -> list[Path]:
    """The scripts and data that a recipe in opsbuild.yaml may name."""
    words = re.findall(r"[^\s'\"(),=\[\]{}]{1,255}", repr(settings))
    paths = (
        Path(os.path.normpath(base / word)) for word in words for base in (folder, folder / "build", root)
    )
    files = list(dict.fromkeys(filter(Path.is_file, paths)))
    return [*files, *with_imports(file for file in files if file.suffix == ".py")]
