"""Finding one's way in preprocessed C++ without parsing it."""

import os
import re
from bisect import bisect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import copy
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from opsbuild.cpp_text import only_code, only_preprocessed_code
from opsbuild.emulator.tools.driver.commands import CommandFailed

_BRACKET = re.compile(r"[][(){}]")
_LINE_MARKER = re.compile(r'\n# (\d+) "(.*)"(.*)')
_WORD = re.compile(r"[\w$\\]+")
_LONGEST_WORD = 400
OPENING = "([{"
CLOSING = ")]}"


class SourceError(Exception):
    def __init__(self, position: int, message: str) -> None:
        super().__init__(message)
        self.position = position


class _Marker(NamedTuple):
    end: int
    line: int
    name: str
    is_users: bool


class Source:
    """`code` is `text` with strings, characters and directives blanked, so the two share positions."""

    def __init__(self, text: str, code: str | None = None) -> None:
        self.text = text
        self.code = only_preprocessed_code(text) if code is None else code
        self._edits: list[tuple[int, int, str]] = []

    @contextmanager
    def blaming_lines(self) -> Iterator[None]:
        """Makes a SourceError look like the compiler's own."""
        try:
            yield
        except SourceError as error:
            raise CommandFailed(f"{self.location(error.position)}: error: {error}\n") from None

    def copy(self) -> "Source":
        """Without the edits."""
        other = copy(self)
        other._edits = []
        return other

    def take_edits(self, other: "Source") -> None:
        self._edits += other._edits

    def insert(self, position: int, text: str) -> None:
        self._edits.append((position, position, text))

    def prepend(self, text: str) -> None:
        """After the first line marker, which names the main file. It counts as no code of the user's."""
        marker = self.text[: self.text.index("\n") + 1]
        self.insert(len(marker), f'# 1 "<driver>"\n{text}\n{marker}')

    def replace(self, start: int, end: int, text: str = "") -> None:
        """Keeps the range's line breaks and line markers, so that every later token stays on its line."""
        _, *lines = self.text[start:end].split("\n")
        kept = "".join("\n" + (line if line.startswith("#") else "") for line in lines)
        self._edits.append((start, end, text + kept if kept else text.ljust(end - start)))

    def splice(self, start: int, end: int, other: "Source", origin: int, text: str) -> None:
        """Replaces the range with text from `origin` in another. Every token keeps its file and line."""
        self._edits.append((start, end, other.line_marker(origin) + text + self.line_marker(end)))

    def edited(self) -> str:
        return self._edited(self.text, str)

    def rewritten(self, rewrite: Callable[["Source"], None]) -> "Source":
        """Quicker than reading the edited text afresh."""
        source = self.copy()
        with source.blaming_lines():
            rewrite(source)
        if not source._edits:
            return source
        return Source(source.edited(), source._edited(self.code, cache(only_preprocessed_code)))

    def _edited(self, whole: str, convert: Callable[[str], str]) -> str:
        pieces, position = [], 0
        for start, end, text in sorted(self._edits, key=lambda edit: edit[:2]):
            pieces += [whole[position:start], convert(text)]
            position = max(position, end)
        return "".join([*pieces, whole[position:]])

    def one_line(self, start: int, end: int) -> str:
        return " ".join(line for line in self.text[start:end].split("\n") if not line.startswith("#")).strip()

    def after_group(self, opening: int) -> int:
        """The position after the bracket that closes the one at `opening`."""
        depth = 0
        for bracket in _BRACKET.finditer(self.code, opening):
            depth += 1 if bracket[0] in OPENING else -1
            if depth == 0:
                return bracket.end()
        raise SourceError(opening, f"this '{self.code[opening]}' is never closed")

    def before_group(self, end: int) -> int:
        """The start of the brackets, angled ones too, that close just before `end`."""
        angled = self.code[end - 1] == ">"
        opening, closing = ("<", ">") if angled else (OPENING, CLOSING)
        depth, position = 0, end
        while position > 0:
            character = self.code[position - 1]
            if angled and character in CLOSING:
                position = self.before_group(position)
                continue
            if angled and character in OPENING + ";":
                break
            position -= 1
            if angled and self.code[position - 1 : position + 1] == "->":
                continue
            depth += (character in closing) - (character in opening)
            if depth == 0:
                return position
        raise SourceError(end - 1, f"this '{self.code[end - 1]}' is never opened")

    def find_outside_groups(self, characters: str, start: int) -> int:
        """The first of `characters`, or of the closing brackets, that is in no group opened after `start`."""
        pattern = _with_brackets(characters)
        while found := pattern.search(self.code, start):
            if found[0] in characters or found[0] in CLOSING:
                return found.start()
            start = self.after_group(found.start())
        return len(self.code)

    def after_angles(self, opening: int) -> int:
        """The position after the template arguments that open at `opening`."""
        depth, position = 0, opening
        while (position := self.find_outside_groups("<>;", position)) < len(self.code):
            depth += 1 if self.code[position] == "<" else -1
            position += 1
            if depth <= 0:
                break
        return position

    def statement_start(self, position: int) -> int:
        return max(self.code.rfind(character, 0, position) for character in ";{}") + 1

    def split_list(self, start: int, end: int) -> list[tuple[int, int]]:
        """The ranges between commas. Those of template arguments split too."""
        items = []
        while start < end:
            comma = min(self.find_outside_groups(",", start), end)
            items.append((start, comma))
            start = comma + 1
        return items

    def items(self, opening: int, end: int) -> list[tuple[int, int]]:
        """The ranges between the commas of a list in brackets, keeping template arguments whole."""
        items, start, position = [], opening + 1, opening + 1
        while (position := self.find_outside_groups("<,>", position)) < end - 1:
            if self.code[position] == "<":
                position = self.after_angles(position)
                continue
            if self.code[position] == ",":
                items.append((start, position))
                start = position + 1
            position += 1
        return [*items, (start, end - 1)] if self.code[start : end - 1].strip() else items

    def skip_back(self, end: int) -> int:
        step = 64
        while end > 0:
            start = max(end - step, 0)
            if kept := len(self.code[start:end].rstrip()):
                return start + kept
            end, step = start, step * 4
        return 0

    def word_before(self, end: int) -> str:
        backwards = _WORD.match(self.code[max(end - _LONGEST_WORD, 0) : end][::-1])
        return backwards[0][::-1] if backwards else ""

    @cached_property
    def _markers(self) -> list[_Marker]:
        return _read_markers(self.text)

    @cached_property
    def user_ranges(self) -> list[tuple[int, int]]:
        """The parts of the text that come from no system header. The toolkit's headers count as such."""
        ranges: list[tuple[int, int]] = []
        ends = [*(marker.end for marker in self._markers[1:]), len(self.text)]
        for marker, end in zip(self._markers, ends, strict=False):
            if marker.is_users:
                start = ranges.pop()[0] if ranges and ranges[-1][1] == marker.end else marker.end
                ranges.append((start, end))
        return ranges

    def find_in_users(self, pattern: re.Pattern[str]) -> Iterator[re.Match[str]]:
        for start, end in self.user_ranges:
            yield from pattern.finditer(self.code, start, end)

    def user_files(self) -> set[str]:
        return set(map(unescape, {marker.name for marker in self._markers if marker.is_users}))

    def file_ranges(self) -> list[tuple[str, int, int]]:
        """Each run of text from one file: the file and the range."""
        ends = [*(marker.end for marker in self._markers[1:]), len(self.text)]
        return [(unescape(m.name), m.end, end) for m, end in zip(self._markers, ends, strict=False)]

    def only_users(self) -> "Source":
        """The same text, with no code but the user's."""
        pieces, position = [], 0
        for start, end in self.user_ranges:
            pieces += [" " * (start - position), self.code[start:end]]
            position = end
        own = self.copy()
        own.code = "".join(pieces).ljust(len(self.text))
        return own

    def line_marker(self, position: int) -> str:
        """Makes the text that follows it count as being at `position`."""
        return f'\n# {self.place(position)[1]} "{self._marker_before(position).name}"\n'

    def place(self, position: int) -> tuple[str, int]:
        """The file and the line that the position comes from."""
        marker = self._marker_before(position)
        return unescape(marker.name), marker.line + self.text.count("\n", marker.end, position) - 1

    def places(self, start: int, end: int) -> list[tuple[str, int]]:
        """The lines of a range, which #include or #line may take into other files."""
        places = []
        markers = list(_LINE_MARKER.finditer(self.text, start, end))
        starts, ends = (
            [start, *(each.end() + 1 for each in markers)],
            [*(each.start() for each in markers), end],
        )
        for first, last in zip(starts, ends, strict=True):
            if not self.code[first:last].isspace() and first < last:
                file, line = self.place(first)
                count = self.text.count("\n", first, self.skip_back(last))
                places += [(file, number) for number in range(line, line + count + 1)]
        return list(dict.fromkeys(places))

    def _marker_before(self, position: int) -> _Marker:
        index = bisect(self._markers, position, key=lambda marker: marker.end)
        return self._markers[index - 1] if index else _Marker(0, 2, "<input>", False)

    def location(self, position: int) -> str:
        return ":".join(map(str, self.place(position)))


def user_files(text: str) -> set[str]:
    """The files behind preprocessed text, other than system headers."""
    return Source(text, "").user_files()


def user_code(text: str) -> str:
    """The code of those files as it was written, with its directives and macros."""
    files = [file for file in map(Path, sorted(user_files(text))) if file.is_file()]
    return "\n".join(only_code(os.fsdecode(file.read_bytes())) for file in files)


def _read_markers(text: str) -> list[_Marker]:
    return [
        _Marker(found.end() - 1, int(found[1]), found[2], "3" not in found[3] and found[2][:1] != "<")
        for found in _LINE_MARKER.finditer(f"\n{text}")
    ]


@cache
def _with_brackets(characters: str) -> re.Pattern[str]:
    return re.compile(f"[{re.escape(characters + OPENING + CLOSING)}]")


@cache
def unescape(name: str) -> str:
    """Line markers and assemblers quote names as C does."""
    raw = name.encode("utf-8", "surrogateescape").decode("unicode_escape").encode("latin-1")
    return raw.decode("utf-8", "surrogateescape")
