"""Lists the commands of a CMake file, in every branch, without following its logic."""

import re
from dataclasses import dataclass
from pathlib import Path

_REFERENCE = re.compile(r"\$\{(\w+)\}")
_KEYWORD = re.compile(r"[A-Z][A-Z_]+")
# Variables that double each other in turn would otherwise fill the memory.
_LONGEST_VALUE = 1 << 16


@dataclass(frozen=True)
class Call:
    name: str
    """In lower case."""
    arguments: tuple[str, ...]
    file: Path
    line: int
    folder: Path
    """The one that its relative paths start from."""

    def values(self, keyword: str) -> tuple[str, ...]:
        """The arguments between `keyword` and the next keyword."""
        if keyword not in self.arguments:
            return ()
        rest = self.arguments[self.arguments.index(keyword) + 1 :]
        end = next((index for index, word in enumerate(rest) if _KEYWORD.fullmatch(word)), len(rest))
        return rest[:end]


def read_calls(file: Path) -> list[Call]:
    """With the variables that the file itself sets expanded. Other references stay as they are."""
    from opsbuild.project.cmake.syntax import flat_commands

    variables: dict[str, str] = {}
    calls = []
    for command in flat_commands(file):
        words = (text for text, kind in command.arguments if kind != "plain" or text not in ("(", ")"))
        texts = (_REFERENCE.sub(lambda match: variables.get(match[1], match[0]), word) for word in words)
        arguments = tuple(part for text in texts for part in text.split(";"))
        if command.name == "set" and arguments and "CACHE" not in arguments:
            variables[arguments[0]] = ";".join(arguments[1:])[:_LONGEST_VALUE]
        elif command.name == "list" and len(arguments) > 2 and arguments[0] == "APPEND":
            appended = (variables.get(arguments[1], ""), *arguments[2:])
            variables[arguments[1]] = ";".join(filter(None, appended))[:_LONGEST_VALUE]
        calls.append(Call(command.name, arguments, file, command.line, file.parent))
    return calls
