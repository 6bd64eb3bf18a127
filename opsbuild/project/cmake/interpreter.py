"""Runs CMake's control flow: conditions, loops, functions, macros, included files and subfolders."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import zip_longest
from pathlib import Path

from opsbuild.project.cmake import paths, targets, values
from opsbuild.project.cmake.conditions import Word, holds
from opsbuild.project.cmake.state import LONGEST_VALUE, State, Unreadable
from opsbuild.project.cmake.syntax import DEEPEST, Command, elements, expand, parse
from opsbuild.project.cmake_text import Call

MOST_STEPS = 300_000
_COMMANDS = {**values.COMMANDS, **paths.COMMANDS, **targets.COMMANDS}
_REFERENCE = re.compile(r"\$\{([\w./+-]+)\}")
# What a command raises for arguments that are too few, or of the wrong kind.
_BAD_ARGUMENTS = (Unreadable, LookupError, ValueError)
Macro = dict[str, str]
"""The parameters of the macro that a command is in. They are replaced as text, and are no variables."""


class Interpreter:
    """A command that it does not know is only noted in `calls`, as are those of the project's own.

    One that CMake would reject, and `message(FATAL_ERROR)`, are passed over. They mostly follow from what is
    missing here: a toolkit, a download, or a program's output.
    """

    def __init__(
        self, state: State, may_enter: Callable[[Path], bool], parsed: dict[Path, list[Command]]
    ) -> None:
        self.state = state
        self.calls: list[Call] = []
        self.entered: dict[Path, dict[str, str]] = {}
        """The variables of each folder, as its CMakeLists.txt left them."""
        self._may_enter = may_enter
        self._parsed = parsed
        self._steps = self._depth = 0

    def enter(self, folder: Path) -> None:
        state, script = self.state, folder / "CMakeLists.txt"
        if folder in self.entered or not script.is_file():
            return
        inherited = state.owners.get(("DIRECTORY", state["CMAKE_CURRENT_SOURCE_DIR"]), {})
        state.owners["DIRECTORY", str(folder)] = dict(inherited)
        with self._scope():
            self.entered[folder] = state.scopes[-1]
            state["CMAKE_CURRENT_SOURCE_DIR"] = str(folder)
            inner = str(folder).removeprefix(str(state.root))
            state["CMAKE_CURRENT_BINARY_DIR"] = state["CMAKE_BINARY_DIR"] + inner
            self._run_file(script)

    @contextmanager
    def _scope(self) -> Iterator[None]:
        self.state.scopes.append(dict(self.state.scopes[-1]))
        yield
        self.state.scopes.pop()

    def _run_file(self, file: Path) -> None:
        state = self.state
        if file not in self._parsed:
            self._parsed[file] = parse(file)
        state.read_paths[str(file)] = None
        outer = state["CMAKE_CURRENT_LIST_FILE"], state["CMAKE_CURRENT_LIST_DIR"]
        state["CMAKE_CURRENT_LIST_FILE"], state["CMAKE_CURRENT_LIST_DIR"] = str(file), str(file.parent)
        self._run(self._parsed[file], {})
        state["CMAKE_CURRENT_LIST_FILE"], state["CMAKE_CURRENT_LIST_DIR"] = outer

    def _run(self, commands: list[Command], macro: Macro) -> str:
        """Gives "return", "break" or "continue" if one of them ended it."""
        self._depth += 1
        jump = ""
        for command in commands:
            self._count(command)
            with suppress(*_BAD_ARGUMENTS):
                jump = self._step(command, macro)
            if jump:
                break
        self._depth -= 1
        return jump

    def _count(self, command: Command) -> None:
        self._steps += 1
        if self._steps > MOST_STEPS or self._depth > DEEPEST:
            limit = f"{DEEPEST} levels" if self._depth > DEEPEST else f"{MOST_STEPS:,} commands"
            raise command.refusal(f"this CMake has not ended after {limit}", "Look for a loop with no end.")

    def _step(self, command: Command, macro: Macro) -> str:
        match command.name:
            case "if":
                taken = (branch for branch in (command, *command.otherwise) if self._holds(branch, macro))
                return self._run(branch.body, macro) if (branch := next(taken, None)) else ""
            case "while":
                return self._loop(command, iter(lambda: self._holds(command, macro), False), macro)
        words = [word.text for word in self._words(command, macro)]
        match command.name:
            case "foreach":
                return self._loop(command, self._rounds(words), macro)
            case "block":
                return self._block(command, words, macro)
            case "function" | "macro":
                self.state.procedures[words[0].lower()] = command
            case "return" | "break" | "continue":
                self._propagate(words)
                return command.name
            case "cmake_language" if words[0] == "CALL":
                return self._call(command, words[1].lower(), words[2:])
            case _:
                return self._call(command, command.name, words)
        return ""

    def _call(self, command: Command, name: str, words: list[str]) -> str:
        state = self.state
        if name in _COMMANDS and name not in state.procedures:
            _COMMANDS[name](state, words)
            if name != "file":
                return ""
        flat = tuple(part for word in words for part in elements(word))
        self.calls.append(
            Call(name, flat, command.file, command.line, Path(state["CMAKE_CURRENT_SOURCE_DIR"]))
        )
        if name in state.procedures:
            return self._procedure(state.procedures[name], words)
        if name == "include":
            self._include(words[0])
        elif name == "include_guard":
            guards = state.owners.setdefault(("GLOBAL", "guards"), {})
            was_included = str(command.file) in guards
            guards[str(command.file)] = "TRUE"
            return "return" if was_included else ""
        elif name == "add_subdirectory" and self._may_enter(folder := Path(state.absolute(words[0]))):
            self.enter(folder)
        return ""

    def _include(self, name: str) -> None:
        modules = [f"{folder}/{name}.cmake" for folder in self.state.list_of("CMAKE_MODULE_PATH")]
        files = (Path(self.state.absolute(path)) for path in (*modules, name))
        if file := next(filter(Path.is_file, files), None):
            self._run_file(file)

    def _procedure(self, definition: Command, words: list[str]) -> str:
        names = [argument.text for argument in definition.arguments[1:]]
        given = {
            **dict(zip_longest(names, words[: len(names)], fillvalue="")),
            **{f"ARGV{index}": word for index, word in enumerate(words)},
            "ARGC": str(len(words)),
            "ARGV": ";".join(words),
            "ARGN": ";".join(words[len(names) :]),
        }
        if definition.name == "macro":
            return self._run(definition.body, given)
        with self._scope():
            self.state.scopes[-1].update(given, CMAKE_CURRENT_FUNCTION_LIST_DIR=str(definition.file.parent))
            self._run(definition.body, {})
        return ""

    def _block(self, command: Command, words: list[str], macro: Macro) -> str:
        if "SCOPE_FOR" in words and "VARIABLES" not in words:
            return self._run(command.body, macro)
        with self._scope():
            jump = self._run(command.body, macro)
            self._propagate(words)
        return jump

    def _propagate(self, words: list[str]) -> None:
        for name in values.by_keyword(words, ("PROPAGATE",)).get("PROPAGATE", ()):
            self.state.scopes[-2][name] = self.state[name]

    def _loop(self, command: Command, rounds: Iterator[object], macro: Macro) -> str:
        for _ in rounds:
            self._count(command)
            if (jump := self._run(command.body, macro)) in ("break", "return"):
                return "" if jump == "break" else jump
        return ""

    def _rounds(self, words: list[str]) -> Iterator[None]:
        state, (name, *rest) = self.state, words
        rows: Iterator[tuple[str, ...]]
        names = [name]
        if rest[:1] == ["RANGE"]:
            numbers = list(map(int, rest[1:]))
            start, stop, step = (0, numbers[0], 1) if len(numbers) == 1 else (*numbers, 1)[:3]
            step = -step if start > stop and len(numbers) < 3 else step
            rows = ((str(number),) for number in range(start, stop + (1 if step > 0 else -1), step))
        elif "ZIP_LISTS" in rest and "IN" in rest:
            lists = rest[rest.index("ZIP_LISTS") + 1 :]
            names = words[: words.index("IN")]
            names = names if len(names) > 1 else [f"{name}_{index}" for index in range(len(lists))]
            rows = zip_longest(*map(state.list_of, lists), fillvalue="")
        elif rest[:1] == ["IN"]:
            parts = values.by_keyword(rest[1:], ("LISTS", "ITEMS"))
            listed = [item for variable in parts.get("LISTS", ()) for item in state.list_of(variable)]
            rows = zip([*listed, *parts.get("ITEMS", ())])
        else:
            rows = zip(rest)
        scope = state.scopes[-1]
        before = {name: scope.get(name, "") for name in names}
        try:
            for row in rows:
                scope.update(zip(names, row, strict=False))
                yield
        finally:
            scope.update(before)

    def _holds(self, command: Command, macro: Macro) -> bool:
        return command.name == "else" or holds(self._words(command, macro), self.state)

    def _words(self, command: Command, macro: Macro) -> list[Word]:
        words: list[Word] = []
        size = 0

        def value_of(space: str, name: str) -> str:
            nonlocal size
            value = self.state.find(name, space) or ""
            if (size := size + len(value)) > LONGEST_VALUE:
                raise command.refusal(
                    f"the arguments grow past {LONGEST_VALUE >> 20} MiB", "Look for a variable that doubles."
                )
            return value

        for text, kind in command.arguments:
            if kind != "bracket":
                if macro and "$" in text:
                    text = _REFERENCE.sub(lambda reference: macro.get(reference[1], reference[0]), text)
                text = expand(text, value_of)
            if kind == "plain":
                words += [Word(element, False) for element in elements(text) if element]
            else:
                words.append(Word(text, True))
        return words
