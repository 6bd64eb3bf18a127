"""Finds a program's recipe: in opsbuild.yaml, else in its README or its run.sh, else from its scripts' names.

No shell reads the README. Only CMake variables, the folder's own scripts, built programs, `mkdir`,
`cmp` and `diff` are taken.
"""

import re
import shlex
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from opsbuild.project.discovery import finds_asc
from opsbuild.project.program_settings import ProgramSettings
from opsbuild.project.readme import code_blocks, read_readme
from opsbuild.project.recipe import (
    ASSIGNMENT,
    LONGEST_WORD,
    PYTHON,
    Command,
    Recipe,
    cmake_definitions,
    folder_to_make,
    own_script,
    with_settings,
)
from opsbuild.project.script_recipe import read_run_script
from opsbuild.project.torch_use import uses_npu
from opsbuild.toolkit.soc import ARCH_NAME

_REFERENCE = re.compile(r"\$\{(\w+)\}|\$(\w+)")
_HERE = re.compile(r"(?:\$\(pwd\)|\$PWD|\$\{PWD\}|\.)/(?:build/)?(\w[\w/-]*)")
_WRAPPING_TOOLS = ("msprof", "msopprof", "mssanitizer")
_DATA_SCRIPT = "scripts/gen_data.py"
_CHECK_SCRIPT = "scripts/verify_result.py"
_CHECK_ARGUMENTS = ("output/output.bin", "output/golden.bin")
_CHECK_NAME = re.compile(
    r"(?:\w+_)?(?:verify|compare|check|validate)(?:_?(?:result|output|data|golden|accuracy|precision)s?)?\.(?:py|sh)",
    re.IGNORECASE,
)
_ANY_CHECK_NAME = re.compile(r"(?:verif|compar|check|validat).*\.(?:py|sh)$", re.IGNORECASE)
_SCRIPT_START = r'(?:python[\d.]*|PYTHON\w*\}?|sh)"? [^\n`;&|]*?|(?:^|`)[ \t$]*\.\.?/[\w/]*'
_REDIRECTION = re.compile(r"\s(?:\d?>&\d|2>>? *\S+)")
_SAVES_OUTPUT = re.compile(
    r"^[ \t$]*\./[^\n#;]*?(?:\| *tee(?: -a)?|[ 1&]>) *(?:\./)?(\w[\w.-]*)(?=\s|;|$)", re.MULTILINE
)


def read_recipe(
    folder: Path,
    npu_arch: str,
    overrides: dict[str, str],
    settings: ProgramSettings | None = None,
    cmake_folder: Path | None = None,
) -> Recipe:
    """`overrides` are the user's -D. They also replace shell variables, and so reach the scripts.

    `cmake_folder` is given for a project with its own CMake, whose run.sh may then count.
    """
    settings = settings or ProgramSettings()
    readme = read_readme(folder).replace("\\\n", " ") if settings.commands is None else ""
    blocks = code_blocks(readme)
    shell: dict[str, str] = {}
    recipe = _from_blocks(blocks, folder, npu_arch, overrides, shell)
    recipe.folders = _folders("".join(blocks))
    if cmake_folder and settings.commands is None:
        is_stated = (
            bool(recipe.programs) or (settings.before, settings.checks, settings.folders) != (None,) * 3
        )
        if not (is_stated and finds_asc(cmake_folder)):
            scripted = read_run_script(folder, overrides)
            recipe = scripted if scripted.programs or cmake_folder != folder else recipe
    recipe = with_settings(recipe, settings, folder)
    if settings.before is None and not recipe.before and (folder / _DATA_SCRIPT).is_file():
        script = folder / _DATA_SCRIPT
        if not _is_run(script, recipe.after):
            recipe.before.append(_mention(script, readme, shell, npu_arch) or (str(script),))
    held = [file for place in (folder / "scripts", folder) for file in sorted(place.glob("*.*"))]
    held = [file for file in held if _ANY_CHECK_NAME.search(file.name) and file.is_file()]
    if settings.checks is None:
        _add_checks(recipe, held, folder, readme, shell, npu_arch)
    recipe.unused_checks = [
        str(file.relative_to(folder))
        for file in held
        if not _is_run(file, recipe.before + recipe.programs + recipe.after)
    ]
    return recipe


def _from_blocks(
    blocks: list[str], folder: Path, npu_arch: str, overrides: dict[str, str], shell: dict[str, str]
) -> Recipe:
    """Leaves the README's variables in `shell`."""
    starts = [index for index, block in enumerate(blocks) if re.search(r"\bcmake\s", block)]
    starts.sort(key=lambda index: _is_for_another(blocks[index], npu_arch))
    # The commands may go on in the blocks that follow.
    for span in (1, 2, 3, 4):
        for start in starts:
            recipe = _parse("".join(blocks[start : start + span]), folder, npu_arch, overrides, shell)
            if recipe.programs:
                return recipe
    # An extension of torch has no program: a script loads it, and launches its kernels.
    for span in (1, 2, 3, 4):
        for start in starts:
            recipe = _parse("".join(blocks[start : start + span]), folder, npu_arch, overrides, shell)
            if using := [at for at, (script, *_) in enumerate(recipe.before) if uses_npu(Path(script))]:
                scripts, first, end = recipe.before, using[0], using[-1] + 1
                return replace(
                    recipe, before=scripts[:first], programs=scripts[first:end], after=scripts[end:]
                )
    return Recipe()


def _is_for_another(block: str, npu_arch: str) -> bool:
    return npu_arch not in block and bool(ARCH_NAME.search(block))


def _is_run(script: Path, commands: list[Command]) -> bool:
    return any(
        command[0] == str(script) or f"/{script.name}" in " ".join(command[1:]) for command in commands
    )


def _add_checks(
    recipe: Recipe, held: list[Path], folder: Path, readme: str, shell: dict[str, str], npu_arch: str
) -> None:
    """Adds those that the README's commands left out."""
    # The usual check runs before the program only in a README that is out of order.
    recipe.before = [command for command in recipe.before if command[0] != str(folder / _CHECK_SCRIPT)]
    has_check = any(_is_run(script, recipe.after) for script in held)
    for script in held:
        is_wanted = script == folder / _CHECK_SCRIPT or (not has_check and _CHECK_NAME.fullmatch(script.name))
        if not is_wanted or _is_run(script, recipe.before + recipe.programs + recipe.after):
            continue
        command = _mention(script, readme, shell, npu_arch)
        if not command:
            command = (str(script), *_CHECK_ARGUMENTS)
            recipe.guessed.append(command)
        recipe.after.append(command)


def _mention(script: Path, readme: str, shell: dict[str, str], npu_arch: str) -> Command | None:
    """The first command anywhere in the README, prose included, that runs the script."""
    pattern = rf'(?:{_SCRIPT_START})\b{re.escape(script.name)}"?([^\n`]*)'
    for arguments in re.findall(pattern, readme, re.MULTILINE):
        for _, *words in _commands(f"script {arguments}"):
            words = [_expanded(word, shell, npu_arch) for word in words]
            if not re.search(r"[$<\[]", "".join(words)):
                return (str(script), *map(_from_build, words))
            break
    return None


def _folders(text: str) -> list[Path]:
    """What `mkdir` makes in the sources' folder and in its `build`."""
    folders: list[Path | None] = []
    place = "."
    for name, *arguments in _commands(text):
        paths = [word.rstrip("/") for word in arguments if not re.search(r"^[-~]|[$<{*]|^[0-7]{3,4}$", word)]
        if name == "cd":
            place = "build" if any(Path(path).name == "build" for path in paths) else "."
        elif name == "mkdir":
            place = "." if "build" in paths else place
            # Programs run in `build`, even if the README never goes there.
            starts = {place, place if re.search(r"\bcd +\S*build", text) else "build"}
            folders += [
                folder_to_make(path, start) for start in sorted(starts) for path in paths if path != "build"
            ]
    return list(dict.fromkeys(filter(None, folders)))


def _expanded(word: str, shell: dict[str, str], npu_arch: str) -> str:
    word = _REFERENCE.sub(lambda match: shell.get(match[1] or match[2], match[0]), word)
    return ARCH_NAME.sub(npu_arch, word[:LONGEST_WORD])


def _parse(
    text: str, folder: Path, npu_arch: str, overrides: dict[str, str], shell: dict[str, str]
) -> Recipe:
    recipe = Recipe(printed_to="".join(_SAVES_OUTPUT.findall(text)[:1]))
    shell.clear()
    shell.update(overrides)
    for words in _commands(text):
        words = words if recipe.programs else _unwrapped(words)
        name, *arguments = (_expanded(word, shell, npu_arch) for word in words)
        if name == "export" and arguments and (setting := ASSIGNMENT.fullmatch(arguments[0])):
            shell[setting[1]] = overrides.get(setting[1], setting[2])
            if "$" not in setting[2] and re.match("ASCEND_(?!.*PATH)|ASCEND_.*LOG", setting[1]):
                recipe.environment[setting[1]] = setting[2]
            elif setting[1] == "ASCEND_CUSTOM_OPP_PATH":
                recipe.vendors += [found[1] for found in map(_HERE.fullmatch, setting[2].split(":")) if found]
        elif all(settings := [ASSIGNMENT.fullmatch(word) for word in (name, *arguments)]):
            shell.update({found[1]: overrides.get(found[1], found[2]) for found in filter(None, settings)})
        elif name.startswith(_WRAPPING_TOOLS) and not recipe.programs:
            recipe.programs += [(word,) for word in arguments if word.startswith("./")][-1:]
        elif name == "cmake" and "--build" not in arguments:
            if recipe.programs:
                break
            recipe.variables.update(cmake_definitions(arguments))
        elif script := _python_command(folder, [name, *arguments]):
            (recipe.after if recipe.programs else recipe.before).append(script)
        elif name in ("cmp", "diff") and recipe.programs and not re.search(r"[$<]", "".join(arguments)):
            recipe.after.append((name, *map(_from_build, arguments)))
        elif name.startswith("./") and not name.endswith((".sh", ".run")) and not recipe.after:
            recipe.programs.append((name, *arguments))
        elif name.startswith("./") and recipe.after:
            break
    return recipe


def _unwrapped(words: list[str]) -> list[str]:
    """The command that a profiler or a sanitizer is given as its --application."""
    given = [word.partition("=")[2] for word in words if word.startswith("--application=")]
    return next(_commands(given[0]), words) if given and words[0].startswith(_WRAPPING_TOOLS) else words


def _python_command(folder: Path, words: list[str]) -> Command | None:
    """One of the folder's own scripts, started by itself or by any spelling of Python."""
    index = next((index for index, word in enumerate(words) if word.endswith(".py")), None)
    if index is None or (index and not any(map(PYTHON.fullmatch, words[:index]))) or "-m" in words[:index]:
        return None
    script = own_script(folder, words[index])
    return (str(script), *map(_from_build, words[index + 1 :])) if script else None


def _from_build(argument: str) -> str:
    """A README may go back up to its sources before it runs a script."""
    return re.sub(r"^(?:\./)?build/(?=.)", "", argument)


def _commands(text: str) -> Iterator[list[str]]:
    for line in text.splitlines():
        line = _REDIRECTION.sub("", line.strip().removeprefix("$ "))
        lexer = shlex.shlex(line, posix=True, punctuation_chars=";&|>")
        lexer.whitespace_split = True
        try:
            tokens = [*lexer, ";"]
        except ValueError:  # Prose or sample output, with an apostrophe in it.
            continue
        words: list[str] = []
        for token in tokens:
            if token.strip(";&|>"):
                words.append(token)
            elif words:
                yield words
                words = []
