"""How a kernel program is configured, fed, run and checked, and what opsbuild.yaml states of that."""

import posixpath
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from opsbuild.errors import UsageError
from opsbuild.project.program_settings import CommandLine, ProgramSettings

Command = tuple[str, ...]

PYTHON = re.compile(r"(?:.*/)?python[\d.]*|\$\{?PYTHON\w*\}?")
ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)=(.*)")
# Variables that double each other in turn would otherwise fill the memory.
LONGEST_WORD = 4096
# opsbuild's own flags decide these.
_OUR_VARIABLES = ("CMAKE_ASC_ARCHITECTURES", "CMAKE_ASC_RUN_MODE", "CMAKE_BUILD_TYPE", "ASCEND_COMPUTE_UNIT")
_SHELL_OPERATORS = ("|", "||", "&&", ";", "&", ">", ">>", "<", "2>&1")


@dataclass
class Recipe:
    """Commands run in a `build` folder directly below the sources, unless `runs_at_top`."""

    variables: dict[str, str] = field(default_factory=dict)
    environment: dict[str, str] = field(default_factory=dict)
    vendors: list[str] = field(default_factory=list)
    """Folders in `build` that go first in ASCEND_CUSTOM_OPP_PATH."""
    folders: list[Path] = field(default_factory=list)
    """To be made, relative to the folder above `build`."""
    before: list[Command] = field(default_factory=list)
    """Scripts and their arguments."""
    programs: list[Command] = field(default_factory=list)
    printed_to: str = ""
    """The file in `build` in which the scripts expect what the last program printed."""
    after: list[Command] = field(default_factory=list)
    guessed: list[Command] = field(default_factory=list)
    """Those of `after` whose arguments nothing states."""
    unused_checks: list[str] = field(default_factory=list)
    """Scripts in the folder that look like checks, and that no command names."""
    runs_at_top: bool = False
    """Scripts run in the folder above `build`, as a run.sh has them."""
    places: dict[Command, Path] = field(default_factory=dict)
    """Where a command runs instead, relative to the folder above `build`."""


def cmake_definitions(arguments: Sequence[str]) -> dict[str, str]:
    """The -D of a `cmake` command that are the project's to choose, and that need no shell."""
    given = re.findall(r"(?:^|\0)-D\0?(\w+)(?::\w+)?=([^\0]*)", "\0".join(arguments))
    return {
        name: value
        for name, value in given
        if name not in _OUR_VARIABLES and not re.search(r"[$<]|LAUNCHER|COMPILER", name + value)
    }


def folder_to_make(name: str, start: str = "build") -> Path | None:
    """Relative to the folder above `build`. None if it lies outside."""
    path = Path(posixpath.normpath(posixpath.join(start, name)))
    return path if path.parts and path.parts[0] not in ("/", "//", "..") else None


def own_script(folder: Path, name: str) -> Path | None:
    relative = Path(name.removeprefix("../"))
    if relative.is_absolute() or ".." in relative.parts or not (folder / relative).is_file():
        return None
    return folder / relative


def with_settings(recipe: Recipe, settings: ProgramSettings, folder: Path) -> Recipe:
    """Each part that the settings state replaces the recipe's."""
    recipe = replace(recipe)
    if settings.cmake is not None:
        if settings.cmake and not (folder / "CMakeLists.txt").is_file():
            raise _refusal(folder, "cmake", "it has no CMakeLists.txt", "Give -D flags under `options`.")
        recipe.variables = dict(settings.cmake)
    if settings.environment is not None:
        for name, value in settings.environment.items():
            if not re.fullmatch(r"[^=\0]+", name) or "\0" in value:
                raise _refusal(folder, "environment", f"{name!r} cannot be set", "Write `NAME: value`.")
        recipe.environment = dict(settings.environment)
    if settings.folders is not None:
        recipe.folders = [_stated_folder(folder, name) for name in settings.folders]
    if settings.before is not None:
        recipe.before = _scripts(folder, "before", settings.before)
    if settings.commands is not None:
        recipe.programs = [_program(folder, line) for line in settings.commands]
    if settings.checks is not None:
        recipe.after = _scripts(folder, "checks", settings.checks)
    return recipe


def _stated_folder(folder: Path, name: str) -> Path:
    if path := folder_to_make(name):
        return path
    raise _refusal(folder, "folders", f"{name} is outside the run's folder", "Write `output` or `../output`.")


def _program(folder: Path, line: CommandLine) -> Command:
    """Something that the build makes, or one of the folder's own Python scripts."""
    words = _words(folder, "commands", line)
    name = words[1] if PYTHON.fullmatch(words[0]) and words[1:] else words[0]
    return (
        _scripts(folder, "commands", [line])[0]
        if name.endswith(".py") and own_script(folder, name)
        else words
    )


def _scripts(folder: Path, key: str, lines: Sequence[CommandLine]) -> list[Command]:
    commands = []
    for line in lines:
        words = _words(folder, key, line)
        if PYTHON.fullmatch(words[0]) and words[1:] and words[1].endswith(".py"):
            words = words[1:]
        script = own_script(folder, words[0])
        if not script and words[0].endswith((".py", ".sh")) and not Path(words[0]).is_absolute():
            raise _refusal(folder, key, f"there is no {words[0]}", f"Give its path from {folder}.")
        commands.append((str(script or words[0]), *words[1:]))
    return commands


def _words(folder: Path, key: str, line: CommandLine) -> Command:
    hint = "Give one command with its arguments. No shell reads it."
    try:
        words = tuple(shlex.split(line)) if isinstance(line, str) else line
    except ValueError as error:
        raise _refusal(folder, key, f"{line!r}: {str(error).lower()}", hint) from None
    needs_shell = isinstance(line, str) and any(word in _SHELL_OPERATORS for word in words)
    if not words or needs_shell or "\0" in "".join(words):
        raise _refusal(folder, key, f"{line!r} is not one command", hint)
    return words


def _refusal(folder: Path, key: str, cause: str, hint: str) -> UsageError:
    return UsageError(f"opsbuild.yaml: `{key}` for {folder.name}: {cause}", hint)
