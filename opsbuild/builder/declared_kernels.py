"""Reads the kernels that a library's source defines, also through macros, without a toolkit."""

import re
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from opsbuild import process
from opsbuild.builder.libraries import library_variables
from opsbuild.emulator.selfbuild.compiler import find_compiler
from opsbuild.emulator.tools.driver.scanning import Source, SourceError
from opsbuild.emulator.tools.driver.toolkit import arch_macros
from opsbuild.freshness.compiles import parse_depfile
from opsbuild.freshness.stamps import digest_of
from opsbuild.project.items import KernelLibrary
from opsbuild.project.library_sources import KernelSettings, kernel_groups, own_search_path
from opsbuild.project.program_settings import ProgramSettings
from opsbuild.workspace import Workspace

_NOT_NAMES = ("__mix__", "__schedmode__", "__attribute__", "__launch_bounds__", "alignas", "decltype")
_NOT_OF_THE_TYPE = re.compile(r"\b(?:__gm__|__kfc_workspace__|__restrict(?:__)?)\b|\[\[.*?\]\]")
_TYPE_WORDS = {"typename", "class", "auto", "bool", "char", "short", "int", "long", "unsigned"}
_NAMED = re.compile(r"(?!const \w+$)(.*[ *&>.])(\w+)")


@dataclass(frozen=True)
class DeclaredKernel:
    name: str
    library: KernelLibrary
    source: Path
    settings: KernelSettings
    namespaces: tuple[str, ...]
    """Around it. An unnamed one is ""."""
    template: str
    """Its `template <...>`, if it has one."""
    template_names: tuple[str, ...]
    parameters: tuple[tuple[str, str], ...]
    """Each one's type, as the host writes it, and its name."""
    digest: str
    """Of the code in its source."""


def declared_kernels(workspace: Workspace, library: KernelLibrary) -> Iterator[DeclaredKernel]:
    project, options = workspace.project, workspace.options
    own = project.config.programs.get(library.name, ProgramSettings()).options
    groups = kernel_groups(library, project.outer or project.root, library_variables(options))
    for settings, sources in groups.items():
        folders = (*settings.includes, *own_search_path(library), *project.configured_folders("include"))
        flags = [
            *(f"-I{folder}" for folder in folders),
            *(f"-D{definition}" for definition in settings.definitions),
            *(f for f in (*settings.options, *own, *options.kernel_options) if re.match("-[DUI].", f)),
            *_chip_macros(workspace),
        ]
        for source in sources:
            text = _preprocessed(source, flags)
            for found in _definitions(Source(text)):
                yield DeclaredKernel(
                    found[0], library, source, settings, *found[1:], digest_of(text.encode())
                )


def _chip_macros(workspace: Workspace) -> list[str]:
    soc = workspace.options.soc
    return [f"-D{macro}" for macro in arch_macros(soc.arch)] if soc.emulated and soc.arch else []


def _preprocessed(source: Path, flags: list[str]) -> str:
    """Headers that are not the user's count as empty. What that breaks is an error only in the real build."""
    command = [*find_compiler().command, "-x", "c++", "-std=c++17", "-nostdinc", "-w", *flags, str(source)]
    with tempfile.TemporaryDirectory() as scratch:
        # Deep enough for a header that is named as ../../x.h.
        empty = Path(scratch, *"abcdefgh")
        empty.mkdir(parents=True)
        listed = process.run([*command, "-M", "-MG"], cwd=empty).stdout
        for header in (Path(name).resolve() for name in parse_depfile(listed.encode(), str(empty))[1]):
            if header.is_relative_to(Path(scratch).resolve()):
                header.parent.mkdir(parents=True, exist_ok=True)
                header.touch()
        return process.run([*command, "-E", "-P", f"-I{empty}"]).stdout


_Found = tuple[str, tuple[str, ...], str, tuple[str, ...], tuple[tuple[str, str], ...]]


def _definitions(source: Source) -> Iterator[_Found]:
    for keyword in re.finditer(r"\b__global__\b", source.code):
        try:
            if found := _definition(source, keyword.start()):
                yield found
        except SourceError:
            continue


def _definition(source: Source, position: int) -> _Found | None:
    code = source.code
    body, opening = (source.find_outside_groups(characters, position) for characters in (";{", "("))
    while opening < body and source.word_before(source.skip_back(opening)) in _NOT_NAMES:
        opening = source.find_outside_groups("(", source.after_group(opening))
    name = source.word_before(source.skip_back(opening))
    if code[body : body + 1] != "{" or opening >= body or not name or "__aicpu__" in code[position:opening]:
        return None
    template, names = "", []
    if header := re.compile(r"\btemplate\s*<").search(code, source.statement_start(position), position):
        end = source.after_angles(header.end() - 1)
        if not (items := source.items(header.end() - 1, end)):
            return None
        template = " ".join(source.text[header.start() : end].split())
        for kind, each in (_declared(code[start:stop]) for start, stop in items):
            if not each:
                break
            names.append(f"{each}..." if kind.endswith("...") else each)
    declared = (
        _declared(code[start:end]) for start, end in source.items(opening, source.after_group(opening))
    )
    parameters = tuple(each for each in declared if each != ("void", ""))
    return name, _namespaces(source, position), template, tuple(names), parameters


def _declared(text: str) -> tuple[str, str]:
    text = re.sub(r"\bGM_ADDR\b", "uint8_t* ", re.split(r"(?<![=!<>])=(?!=)", text)[0])
    text = " ".join(_NOT_OF_THE_TYPE.sub(" ", text).split())
    named = _NAMED.fullmatch(text)
    return (named[1].strip(), named[2]) if named and named[2] not in _TYPE_WORDS else (text, "")


def _namespaces(source: Source, position: int) -> tuple[str, ...]:
    opened = re.compile(r"\bnamespace\s*([\w:]*)\s*\{").finditer(source.code, 0, position)
    return tuple(found[1] for found in opened if source.after_group(found.end() - 1) > position)
