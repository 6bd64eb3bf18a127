"""CMake's grammar: commands, blocks, references to variables, and lists."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from opsbuild.errors import UsageError
from opsbuild.project.discovery import read_source

_TOKEN = re.compile(
    r"#\[(=*)\[.*?(?:\]\1\]|\Z)|#[^\r\n]*"
    r"|\[(=*)\[\n?(?P<bracket>.*?)(?:\]\2\]|\Z)"
    r'|"(?P<quoted>(?:\\.|[^"\\])*)"?'
    r'|(?P<plain>[()]|(?:\$\(\w+\)|\\.|[^\s()#"\\]|"(?:\\.|[^"\\\n()#])*")+)',
    re.DOTALL,
)
_EXPANSION = re.compile(r"\\(.)|\$(ENV|CACHE|)\{|\}", re.DOTALL)
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", ";": "\\;", "\n": ""}
_LIST_MARK = re.compile(r"\\;|[;\[\]]")
_BLOCKS = ("if", "foreach", "while", "function", "macro", "block")
_UNCLOSED = "("
DEEPEST = 100
"""Of blocks, calls and files inside each other."""


class Argument(NamedTuple):
    text: str
    kind: Literal["plain", "quoted", "bracket"]


@dataclass
class Command:
    name: str
    """In lower case."""
    arguments: list[Argument]
    file: Path
    line: int
    body: "list[Command]" = field(default_factory=list)
    otherwise: "list[Command]" = field(default_factory=list)
    """The `elseif` and `else` of an `if`."""

    def refusal(self, cause: str, hint: str) -> UsageError:
        return UsageError(f"{self.file}:{self.line}: {cause}", hint)


def flat_commands(file: Path) -> Iterator[Command]:
    text = read_source(file).replace("\r\n", "\n")
    name, depth, line, counted = "", 0, 1, 0
    arguments: list[Argument] = []
    for token in _TOKEN.finditer(text):
        word = token["plain"]
        depth += (word == "(") - (word == ")" and depth > 0)
        if word == ")" and not depth:
            yield Command(name, arguments, file, line)
            arguments = []
        elif word and not depth:
            line += text.count("\n", counted, token.start())
            name, counted = word.lower(), token.start()
        elif word and (word != "(" or depth > 1):
            arguments.append(Argument(word, "plain"))
        elif token["quoted"] is not None and depth:
            arguments.append(Argument(token["quoted"], "quoted"))
        elif token["bracket"] is not None and depth:
            arguments.append(Argument(token["bracket"], "bracket"))
    if depth:
        yield Command(_UNCLOSED, [], file, line)


def parse(file: Path) -> list[Command]:
    top: list[Command] = []
    opened: list[Command] = []
    for command in flat_commands(file):
        if command.name == _UNCLOSED:
            raise command.refusal("this command is never closed", "Add the missing `)` or quote.")
        inner = opened[-1] if opened else None
        is_branch = command.name in ("elseif", "else")
        if is_branch or (command.name.startswith("end") and command.name[3:] in _BLOCKS):
            wanted = "if" if is_branch else command.name[3:]
            if inner is None or inner.name != wanted:
                raise command.refusal(f"`{command.name}` has no `{wanted}`", "Check the blocks above it.")
            if is_branch:
                inner.otherwise.append(command)
            else:
                opened.pop()
            continue
        (top if inner is None else (inner.otherwise or [inner])[-1].body).append(command)
        if command.name in _BLOCKS:
            opened.append(command)
            if len(opened) > DEEPEST:
                raise command.refusal(f"blocks are nested more than {DEEPEST} deep", "Close some of them.")
    if opened:
        raise opened[-1].refusal(f"`{opened[-1].name}` is never closed", f"Add `end{opened[-1].name}()`.")
    return top


def expand(text: str, value_of: Callable[[str, str], str]) -> str:
    """`value_of` gets "ENV", "CACHE" or "", and a name."""
    if "$" not in text and "\\" not in text:
        return text
    parts: list[str] = []
    opened: list[tuple[str, int]] = []
    done = 0
    for mark in _EXPANSION.finditer(text):
        parts.append(text[done : mark.start()])
        done = mark.end()
        if mark[1] is not None:
            parts.append(_ESCAPES.get(mark[1], mark[1]))
        elif mark[2] is not None:
            opened.append((mark[2], len(parts)))
        elif opened:
            space, start = opened.pop()
            parts[start:] = [value_of(space, "".join(parts[start:]))]
        else:
            parts.append("}")
    return "".join(parts) + text[done:]


def elements(value: str) -> list[str]:
    """The empty ones too. A `;` that is escaped, or inside square brackets, parts nothing."""
    if "[" not in value and "\\;" not in value:
        return value.split(";") if value else []
    found, depth, start = [], 0, 0
    for mark in _LIST_MARK.finditer(value):
        depth += (mark[0] == "[") - (mark[0] == "]")
        if mark[0] == ";" and not depth:
            found.append(value[start : mark.start()])
            start = mark.end()
    return [element.replace("\\;", ";") for element in (*found, value[start:])]


def is_false(value: str) -> bool:
    upper = value.upper()
    return upper in ("", "0", "OFF", "NO", "FALSE", "N", "IGNORE", "NOTFOUND") or upper.endswith("-NOTFOUND")
