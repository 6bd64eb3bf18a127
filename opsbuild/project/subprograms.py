"""One CMake project may hold many programs, each in a subfolder with a README that says how to run it."""

import os
import re
from pathlib import Path

from opsbuild.project.discovery import PROJECT_CALL, SKIPPED_FOLDERS, is_experimental, read_source
from opsbuild.project.items import Subprogram
from opsbuild.project.readme import read_readme

# A project's own wrapper counts too.
_ADDS_PROGRAM = re.compile(r"^[ \t]*\w*add_executable\w*\s*\(\s*([\w.+-]+)", re.IGNORECASE | re.MULTILINE)
_SWITCHED_OFF = re.compile(
    r'^[ \t]*option\s*\(\s*(\w+)\s+"[^"]*"\s*(?:OFF\s*)?\)', re.IGNORECASE | re.MULTILINE
)


def subprograms_of(top: Path, root: Path) -> list[Subprogram]:
    """Empty if it has a program at its top, or only one below: it is then built and run as a whole."""
    text = read_source(top / "CMakeLists.txt")
    if _ADDS_PROGRAM.search(text) or "add_subdirectory" not in text.lower():
        return []
    found = []
    for place, folders, files in os.walk(top):
        folder = Path(place)
        skips = (name for name in folders if name not in SKIPPED_FOLDERS and not name.startswith("."))
        folders[:] = sorted(skips)
        if folder == top or "CMakeLists.txt" not in files:
            continue
        if PROJECT_CALL.search(read_source(folder / "CMakeLists.txt")):
            folders.clear()
        elif _readme_runs_program(folder):
            found.append(Subprogram(folder.name, folder, is_experimental(folder, root), top=top))
    return found if len(found) > 1 else []


def may_be_subprogram(folder: Path) -> bool:
    file = folder / "CMakeLists.txt"
    return (
        os.access(file, os.R_OK)
        and not PROJECT_CALL.search(read_source(file))
        and _readme_runs_program(folder)
    )


def program_names(folder: Path) -> list[str]:
    return _ADDS_PROGRAM.findall(read_source(folder / "CMakeLists.txt"))


def switches(folder: Path) -> list[str]:
    """The options that its CMakeLists.txt leaves off."""
    return _SWITCHED_OFF.findall(read_source(folder / "CMakeLists.txt"))


def scripts_above_subprogram(program: Subprogram) -> list[Path]:
    """The project's CMake files that configure it."""
    above = [folder for folder in program.folder.parents if folder.is_relative_to(program.top)]
    scripts = [folder / "CMakeLists.txt" for folder in above]
    scripts += [file for folder in above for file in (*folder.glob("*.cmake"), *folder.glob("cmake/*.cmake"))]
    return [file for file in scripts if file.is_file()]


def _readme_runs_program(folder: Path) -> bool:
    if not (names := program_names(folder)):
        return False
    started = re.findall(
        r"(?:^|&&|;)[ \t$]*\.\.?/(?:\S*/)?([\w.+-]+)(?!\S)", read_readme(folder), re.MULTILINE
    )
    return not set(names).isdisjoint(started)
