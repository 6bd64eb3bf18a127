"""Finds the first error in a tool's output, and names the user's files in it."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import takewhile
from pathlib import Path

from opsbuild.errors import OpsbuildError

_ERROR = re.compile(
    r"(?:.*?(?:\berror\b ?:|undefined reference to|undefined symbol|multiple definition of|\bld: cannot find)"
    r"|CMake Error|\[ERROR\]|\s*(?:\S*[/-])?ld(?:\.\w+)?: (?!.*\b(?:in function|NOTE)\b))"
)
# These may quote the word "error" and be none.
_NO_ERROR = re.compile(r" *\d* \||\[ *\d+(?:/\d+|%)\] |(?:(?!\berror\b ?:).)*?: (?:warning|note): ")
_COLOUR = re.compile(r"\x1b\[[\d;]*[mK]")
_ECHOED_COMMAND = re.compile(r"^FAILED: .*\n.*\n", re.MULTILINE)
_UNSUPPORTED = re.compile(r"""opsbuild-unsupported: ([^\n"'’]+)""")
# The loader's message, with a mangled name: its length, and then itself.
_MISSING_BUILT_IN = re.compile(r"undefined symbol: _ZN4l0op(\d+)(\w+)")
_NOT_A_DIAGNOSTIC = re.compile(r"^ *\d* \|.*\n", re.MULTILINE)
_CONTINUATION = re.compile(r"\s|$|>>> |.*\bnote:|.*first defined here")
_PLACE = r"(?P<place>(?P<file>\S.*?):\d+(?::\d+)?)"
_PLACED_ERROR = re.compile(rf"\s*{_PLACE}: (?P<text>(?:fatal )?error: .*)")
_INCLUDED_FROM = re.compile(rf"\s*(?:In file included )?from {_PLACE}[,:]$")
_REQUIRED_FROM = re.compile(rf"\s*{_PLACE}: +(?:(?:recursively )?required |in .*expansion of |\[ skipping)")
_INLINED_FROM = re.compile(rf"\s*inlined from .* at {_PLACE}[,:]$")
_SCOPE = re.compile(r"(?:.*: |\s*)(?:In|At) .*[:,]$|.*: in function .*:$")
_EXPANDED_AT = re.compile(
    rf"\s*{_PLACE}: note: +(?:in expansion of macro|in instantiation of|while |in call to|.* requested here)"
)
_CMAKE_FRAME = re.compile(r"(?:CMake Error at |  )(?P<place>(?P<file>\S.*):\d+ \(\w+\))")
_QUOTED_SOURCE = re.compile(r" *\d* \|")
_NEXT_DIAGNOSTIC = re.compile(r": warning: |^\[ *\d+[/%]|^FAILED: ")
_CALL_STACK = "Call Stack (most recent call first):"
_OPSBUILD = Path(__file__).parents[1]
_KILLED = re.compile(
    r"Killed signal terminated|: Killed\b|\] (?:Killed|Error 137)|memory exhausted|by signal 9\b"
)
_OUT_OF_MEMORY = "A compiler was killed, most likely for lack of memory. Try a smaller -j.\n"
_CONTEXT_LINES = 8
_LONGEST_LINE = 400
_LONGEST_READ = 4000


class BuildError(OpsbuildError):
    """A tool failed. The message ends with its first error."""

    def __init__(self, subject: str, output: str, log: Path) -> None:
        root = next((folder.parent for folder in log.parents if folder.name == "build"), None)
        last_lines = dict.fromkeys(output.strip().splitlines()[-_CONTEXT_LINES:])
        self.first_error = first_error(output, root) or "\n".join(last_lines)
        self.unsupported = unsupported_apis(output)
        self.log = log
        hint = _OUT_OF_MEMORY if _KILLED.search(output) else ""
        if root:
            from opsbuild.builder.missing_headers import header_hint

            hint += header_hint(self.first_error, root)
        self.advice = hint.strip()
        """The hint, without the place of the log."""
        super().__init__(f"{subject} did not build\n{self.first_error}", f"{hint}The whole log is {log}")


def first_error(output: str, root: Path | None = None) -> str:
    """The error with the lines that explain it, or nothing.

    One that arose in a toolkit's file is given at the line under `root` that led there.
    """
    lines = [line[:_LONGEST_READ] for line in _ECHOED_COMMAND.sub("", _COLOUR.sub("", output)).splitlines()]
    errors = (index for index, line in enumerate(lines) if _is_error(line))
    start = next(errors, None)
    if start is None:
        return ""
    if lines[start].startswith("CMake Error"):
        # A compiler that CMake ran has the more exact message. CMake's own next error only follows from this.
        inner = takewhile(lambda index: not lines[index].startswith("CMake Error"), errors)
        message = list(takewhile(_continues_cmake_error, lines[start + 1 :]))
        end = start + len(message)
        exact = next((index for index in inner if index <= end or _PLACED_ERROR.match(lines[index])), None)
        if exact is None:
            return _excerpt(_cmake_error(lines[start], message, root))
        start = exact
    before = list(takewhile(_leads_to_error, reversed(lines[:start])))[::-1]
    after = list(takewhile(lambda line: not _is_error(line), lines[start + 1 :]))
    return _excerpt(_compiler_error(before, lines[start], after, root))


def _is_error(line: str) -> bool:
    return bool(_ERROR.match(line)) and not _NO_ERROR.match(line)


def _leads_to_error(line: str) -> bool:
    patterns = (_INCLUDED_FROM, _REQUIRED_FROM, _INLINED_FROM, _SCOPE, _QUOTED_SOURCE)
    return any(pattern.match(line) for pattern in patterns)


def _continues_cmake_error(line: str) -> bool:
    return line[:1] in ("", " ") or line == _CALL_STACK


def _excerpt(lines: Iterable[str]) -> str:
    return "\n".join([line[:_LONGEST_LINE] for line in lines if line.strip()][: _CONTEXT_LINES + 1])


def _cmake_error(heading: str, rest: list[str], root: Path | None) -> list[str]:
    message = list(takewhile(lambda line: line != _CALL_STACK, rest))
    frames = filter(None, map(_CMAKE_FRAME.match, [heading, *rest[len(message) :]]))
    # CMake names the files of the project that it was given relative to that.
    own = next((f for f in frames if not f["file"].startswith("/") or _is_own(f["file"], root)), None)
    if own is None or own.string is heading:
        return [heading, *message]
    origin = heading.removeprefix("CMake Error ").rstrip(":")
    return [f"CMake Error at {own['place']}:", *message, f"  (raised {origin})"]


def _compiler_error(before: Sequence[str], error: str, after: Sequence[str], root: Path | None) -> list[str]:
    explanation = list(takewhile(_CONTINUATION.match, after))
    placed = _PLACED_ERROR.match(error)
    if not placed:
        return [*(line for line in before[-1:] if ": in function " in line), error, *explanation]
    if _is_own(placed["file"], root):
        return [*(line for line in before if line.endswith("required from here")), error, *explanation]
    # Clang quotes source without a margin, and lists includes from the outside in. GCC does neither.
    notes = takewhile(lambda line: not _NEXT_DIAGNOSTIC.search(line), after)
    includes = [line for line in before if _INCLUDED_FROM.match(line)]
    if all("In file included" in line for line in includes):
        includes.reverse()
    uses = [*filter(None, map(_EXPANDED_AT.match, notes))]
    uses += filter(None, (_REQUIRED_FROM.match(line) or _INLINED_FROM.match(line) for line in before))
    steps = [*uses, *filter(None, map(_INCLUDED_FROM.match, includes))]
    own = next((step for step in steps if _is_own(step["file"], root)), None)
    if own is None:
        return [*(use.string for use in uses[-1:]), error, *explanation]
    return [f"{own['place']}: {placed['text']}", f"{placed['place']}: note: raised here", *explanation]


def _is_own(file: str, root: Path | None) -> bool:
    if file.startswith("../"):  # A compiler cache makes the project's paths relative to the build folder.
        parts = tuple(part for part in Path(file).parts if part != "..")
    else:
        path = Path(os.path.normpath(file))
        if root is None or not path.is_relative_to(root) or path.is_relative_to(_OPSBUILD):
            return False
        parts = path.relative_to(root).parts
    return parts[:1] != ("build",) and not any(part[0] == "." or part == "site-packages" for part in parts)


def headline(error: str) -> str:
    """An excerpt of `first_error` that fits one line."""
    lines = error.splitlines() or [""]
    if lines[0].startswith("CMake Error"):
        return " ".join(line.strip() for line in lines[:3])
    return next((line.strip() for line in lines if _is_error(line)), lines[-1])


def unsupported_apis(output: str) -> tuple[str, ...]:
    if missing := _MISSING_BUILT_IN.search(output):
        return (f"l0op::{missing[2][: int(missing[1])]}",)
    if "opsbuild-unsupported" not in output:
        return ()
    return tuple(
        dict.fromkeys(api.strip() for api in _UNSUPPORTED.findall(_NOT_A_DIAGNOSTIC.sub("", output)))
    )


def with_original_paths(text: str, source_map: Mapping[Path, Path]) -> str:
    """Replaces the paths of copied kernel sources, which may lead through `<one>/../<other>/`."""
    if not source_map or "kernels/" not in text:
        return text
    copies = next(iter(source_map)).parent
    originals = {copy.relative_to(copies).parts: original for copy, original in source_map.items()}
    # A package names the copies relative to its build folder, and a compiler cache those of another checkout.
    elsewhere = rf"(?<![\w/.-])(?:/[^\s:]*/{copies.parent.name}/|(?:\./)*){copies.name}"
    pattern = rf"(?:{re.escape(str(copies))}|{elsewhere})/+((?:[\w.+-]+/+)+)"

    def original(match: re.Match[str]) -> str:
        parts: list[str] = []
        for part in Path(match[1]).parts:
            parts = parts[:-1] if part == ".." else [*parts, part]
        for count in range(len(parts), 0, -1):
            if folder := originals.get(tuple(parts[:count])):
                return f"{folder.joinpath(*parts[count:])}/"
        return match[0]

    return re.sub(pattern, original, text)
