"""What a folder's own CMake project says about itself."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from opsbuild.project.cmake_text import Call, read_calls
from opsbuild.project.discovery import SKIPPED_FOLDERS, cmake_text, read_source
from opsbuild.project.includes import files_under
from opsbuild.project.items import Operator, OwnProject
from opsbuild.project.readme import read_readme
from opsbuild.toolkit.soc import ARCH_NAME, Soc, soc_of_chip

# A row of a README's list of products, unless it marks the product as unsupported.
_LISTS_950 = re.compile(r"^[|*-] *Ascend ?950(?!.*(不支持|not support|unsupported|[×✗]))", re.I | re.M)
_VARIABLE = "CMAKE_ASC_ARCHITECTURES"


@dataclass(frozen=True)
class Architectures:
    """`allowed` is empty if the project does not say."""

    allowed: tuple[str, ...]
    where: str
    """The file and line that limit it."""


@dataclass(frozen=True)
class Chip:
    soc: Soc
    is_fixed: bool
    """The command line cannot replace it."""
    where: str


def builds_operators(folder: Path) -> bool:
    files = (folder / "CMakeLists.txt", *folder.glob("*/CMakeLists.txt"))
    return any(
        re.search(r"^\s*npu_op_package\s*\(", read_source(file), re.MULTILINE)
        for file in filter(Path.is_file, files)
    )


def operator_folders(project: OwnProject) -> list[Operator]:
    """Where a package's project may have examples and cases: at its top, and beside each op_host/."""
    if not builds_operators(project.folder):
        return []
    files = files_under(project.folder, (*SKIPPED_FOLDERS, "tests", "examples"))
    hosts = (folder for file in files for folder in file.parents if folder.name == "op_host")
    folders = [project.folder, *(host.parent for host in hosts if host.is_relative_to(project.folder))]
    return [Operator(folder.name, folder, project.experimental) for folder in dict.fromkeys(folders)]


def read_architectures(folder: Path) -> Architectures:
    every_call = read_calls(folder / "CMakeLists.txt")
    looks_first = any(call.name == "if" and {"NOT", _VARIABLE} <= set(call.arguments) for call in every_call)
    calls = [call for call in every_call if _named_in(call)]
    # What one branch fixes, such as one scenario of several, binds no other.
    if fixed := [
        call
        for call in _unconditional(every_call)
        if call in calls and _fixes_architecture(call, looks_first)
    ]:
        allowed = [name for call in fixed for name in _named_in(call)]
    elif calls:
        # A default can be overridden, but a sample for one chip names no other anywhere.
        allowed = [name for call in calls for name in _named_in(call)]
        readme = ARCH_NAME.findall(read_readme(folder))
        if not readme:
            return Architectures((), "")
        allowed += readme + ["dav-3510"] * bool(_LISTS_950.search(read_readme(folder)))
    else:
        return Architectures(tuple(dict.fromkeys(ARCH_NAME.findall(read_readme(folder)))), "its README")
    first = (fixed or calls)[0]
    return Architectures(tuple(dict.fromkeys(allowed)), f"{first.file}:{first.line}")


def uses_older_rules(folder: Path) -> bool:
    """It includes the toolkit's ascendc.cmake, which goes by SOC_VERSION and RUN_MODE."""
    return "ascendc.cmake" in cmake_text(folder)


def read_chip(folder: Path) -> Chip | None:
    """The SOC_VERSION that it sets for itself, if that is a chip's name."""
    calls = read_calls(folder / "CMakeLists.txt")
    for call in calls:
        name, value, *rest = (*call.arguments, "", "")
        if call.name == "set" and name == "SOC_VERSION" and (soc := soc_of_chip(value)):
            is_fixed = call in _unconditional(calls) and ("FORCE" in rest or "CACHE" not in rest)
            return Chip(soc, is_fixed, f"{call.file}:{call.line}")
    return None


def _unconditional(calls: list[Call]) -> Iterator[Call]:
    depth = 0
    for call in calls:
        depth += (call.name == "if") - (call.name == "endif")
        if depth == 0:
            yield call


def _named_in(call: Call) -> list[str]:
    return ARCH_NAME.findall(" ".join(call.arguments))


def _fixes_architecture(call: Call, looks_first: bool) -> bool:
    """`looks_first`: the project tests whether the variable is set, so setting it gives only a default."""
    if call.name == "set" and call.arguments[0] == _VARIABLE:
        return not looks_first and ("FORCE" in call.arguments or "CACHE" not in call.arguments)
    return call.name != "message" and any("--npu-arch=dav-" in argument for argument in call.arguments)
