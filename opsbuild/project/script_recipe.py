"""Finds a program's recipe in its run.sh. No shell reads that: it may delete files, and builds by itself.

Every branch is read. Only CMake variables, the folder's own scripts, built programs, `cd`, `mkdir`, `cmp`
and `diff` are taken.
"""

import posixpath
import re
import shlex
from collections.abc import Iterator
from pathlib import Path

from opsbuild.project.discovery import read_source
from opsbuild.project.recipe import (
    ASSIGNMENT,
    LONGEST_WORD,
    PYTHON,
    Command,
    Recipe,
    cmake_definitions,
    folder_to_make,
    own_script,
)

SCRIPT_NAME = "run.sh"
# Stands for the script's folder, in a form that paths keep.
_TOP = "/@"
_OWN_FOLDER = re.compile(
    r"""\$\(\s*cd\s[^\n]*?dirname[^\n]*\s*?[^\n]*?pwd(?: -P)?\s*\)|`cd\s[^\n]*dirname[^\n]*pwd`
    |\$\((?:(?:realpath|readlink\ -f|dirname)\ "?(?:\$\()?)+"?\$\{?(?:0|BASH_SOURCE)[^)\n]*\)(?:"?\))*""",
    re.VERBOSE,
)
_SUBSTITUTION = re.compile(r"\$\(([^()]*)\)|`([^`]*)`")
_SEPARATORS = ";&|()<>"
_KEYWORDS = ("if", "then", "else", "elif", "do", "!", "{", "time", "exec", "export", "local", "env")
_REFERENCE = re.compile(r"\$\{(\w+)(?::?-([^}]*))?\}|\$(\w+)")


def read_run_script(folder: Path, overrides: dict[str, str]) -> Recipe:
    """Without programs if there is no such script, or it starts none."""
    reader = ScriptReader(folder, overrides)
    if (folder / SCRIPT_NAME).is_file():
        for words in shell_commands(read_source(folder / SCRIPT_NAME)):
            reader.read(words)
    return reader.recipe


class ScriptReader:
    def __init__(self, folder: Path, overrides: dict[str, str]) -> None:
        self.recipe = Recipe(runs_at_top=True)
        self._folder, self._overrides = folder, overrides
        self._variables = {"PWD": _TOP, **overrides}
        self._subshells: list[str] = []
        self._pushed: list[str] = []

    @property
    def _place(self) -> str:
        return self._variables["PWD"]

    def read(self, words: list[str]) -> None:
        words = [_REFERENCE.sub(self._value, word)[:LONGEST_WORD] for word in words]
        while words and (words[0] in _KEYWORDS or ASSIGNMENT.fullmatch(words[0])):
            setting = ASSIGNMENT.fullmatch(words.pop(0))
            # What the command line would set keeps its default.
            if setting and "$" not in setting[2] and setting[1] not in self._overrides:
                self._variables[setting[1]] = setting[2]
        if words and not self._move(*words):
            self._run(*words)

    def go_to(self, place: Path) -> None:
        """`place` is relative to the folder."""
        self._variables["PWD"] = posixpath.normpath(posixpath.join(_TOP, place))

    def _value(self, reference: re.Match[str]) -> str:
        default = reference[0] if reference[2] is None else reference[2]
        return self._variables.get(reference[1] or reference[3], default)

    def _move(self, name: str, *arguments: str) -> bool:
        place = self._place
        if name == "(":
            self._subshells.append(place)
        elif name in (")", "popd"):
            stack = self._subshells if name == ")" else self._pushed
            place = stack.pop() if stack else place
        elif name in ("cd", "pushd") and arguments:
            self._pushed += [place] if name == "pushd" else []
            former = self._variables.get("OLDPWD", place)
            self._variables["OLDPWD"] = place
            # A folder that only a shell could name is, in such scripts, the script's own.
            target = _TOP if "$" in arguments[0] else arguments[0]
            place = former if target == "-" else posixpath.normpath(posixpath.join(place, target))
        else:
            return False
        self._variables["PWD"] = place
        return True

    def _run(self, name: str, *arguments: str) -> None:
        recipe = self.recipe
        if name == "mkdir":
            places = (self._inside(word) for word in arguments if not word.startswith("-"))
            recipe.folders += filter(None, (folder_to_make(place, ".") for place in places if place))
        elif name == "cmake" and not recipe.programs:
            recipe.variables.update(cmake_definitions([word for word in arguments if _TOP not in word]))
        elif script := self._script([name, *arguments]):
            self._add(recipe.after if recipe.programs else recipe.before, script)
        elif name in ("cmp", "diff") and recipe.programs:
            self._add(recipe.after, (name, *arguments))
        elif "/" in name and self._inside(name) and not Path(name).suffix and not recipe.after:
            self._add(recipe.programs, (f"./{Path(name).name}", *arguments))

    def _add(self, commands: list[Command], command: Command) -> None:
        place = self._inside(".")
        if place is None or "$" in "".join(command[1:]):
            return
        to_top = posixpath.relpath(_TOP, self._place)
        command = (command[0], *(word.replace(_TOP, to_top) for word in command[1:]))
        if command not in commands:
            commands.append(command)
            self.recipe.places[command] = Path(place)
            self.recipe.folders += filter(None, [folder_to_make(place, ".")])

    def _inside(self, word: str) -> str | None:
        """The path from the script's folder, if it lies in that."""
        path = posixpath.normpath(posixpath.join(self._place, word))
        return (
            posixpath.relpath(path, _TOP) if f"{path}/".startswith(f"{_TOP}/") and "$" not in path else None
        )

    def _script(self, words: list[str]) -> Command | None:
        if PYTHON.fullmatch(words[0]):
            words = words[2:] if words[1:2] in (["-u"], ["-B"]) else words[1:]
        name = self._inside(words[0]) if words and words[0].endswith(".py") else None
        script = own_script(self._folder, name) if name else None
        return (str(script), *words[1:]) if script else None


def _with_substitutions(line: str) -> Iterator[str]:
    """What the line substitutes, innermost first, and then the line with an unknown variable for each."""
    while not line.lstrip().startswith("#") and (found := _SUBSTITUTION.search(line)):
        yield f"( {found[1] or found[2] or ''} )"
        line = f"{line[: found.start()]}${{?}}{line[found.end() :]}"
    yield line


def shell_commands(text: str) -> Iterator[list[str]]:
    """A parenthesis is a command by itself, and what a substitution runs counts as any other."""
    text = _OWN_FOLDER.sub(_TOP, text.replace("\r", "").replace("\\\n", " "))
    text = re.sub(r"\$\(pwd\)|`pwd`", "${PWD}", text)
    for line in (each for whole in text.splitlines() for each in _with_substitutions(whole)):
        line = re.sub(r"\s(?:[\d&]?>>?&? *[^\s;)]+)", "", line)
        lexer = shlex.shlex(line, posix=True, punctuation_chars=_SEPARATORS)
        lexer.whitespace_split = True
        try:
            tokens = [*lexer, ";"]
        except ValueError:  # A string that goes on in the next line.
            continue
        words: list[str] = []
        for token in tokens:
            if not token or token.strip(_SEPARATORS):
                words.append(token)
                continue
            yield from filter(None, [words])
            yield from ([mark] for mark in token if mark in "()")
            words = []
