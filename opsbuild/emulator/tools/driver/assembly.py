"""The calls in a compiler's assembly text, each with the line of source that makes it."""

import re
from collections.abc import Callable
from typing import NamedTuple

from opsbuild.emulator.tools.driver.scanning import unescape

Place = tuple[str, int]

_FILE = re.compile(r'\n\t\.file[ \t](\d+) "((?:[^"\\]|\\.)*)"(?: "((?:[^"\\]|\\.)*)")?')
# `call` is x86-64's, and `bl` is AArch64's.
_FUNCTION = re.compile(r"\n\t\.type\t([^,\n]+), ?[@%]function")
_LINE = re.compile(r"\n\t\.loc[ \t](\d+) (\d+)")
_LINE_OR_CALL = re.compile(r"\n\t(?:\.loc[ \t](\d+) (\d+)|(?:callq?|bl)\t\*?([^\s@%(]+))")
_CALL = re.compile(r"\n\t(?:callq?|bl)\t\*?([^\s@%(]+)")
_ADDRESS = r"(?:leaq|movq)\t(_Z\w+)(?:@GOTPCREL)?\(%rip\)|adrp\tx\d+, (?::got:)?(_Z\w+)"
_LINE_OR_ADDRESS = re.compile(rf"\n\t(?:\.loc[ \t](\d+) (\d+)|{_ADDRESS})")
_DOUBLE = re.compile(
    r"\n\t(?:v?(?:(?:add|sub|mul|div|u?comi|min|max|cmp[a-z]+)sd|cvt(?:s[si]2sd|t?sd2s[si])[lq]?)\t"
    r"|(?:f(?:add|sub|mul|div|cmpe?|cvt\w*)|[su]cvtf)\t[^\n]*\bd\d)"
)
_ALIAS = re.compile(r"\n\t?\.set[ \t]([^,\n]+), ?(\S+)")


class Call(NamedTuple):
    callee: str
    place: Place
    # The latest line of the function's own before it. That differs inside code that was inlined.
    near: Place


class Assembly:
    def __init__(self, text: str, resolve: Callable[[str], str]) -> None:
        """`resolve` turns the name that the compiler recorded for a file into the usual one."""
        self._text = text
        self._files = {
            number: resolve(unescape("/".join(filter(None, parts)))) for number, *parts in _FILE.findall(text)
        }
        starts = list(_FUNCTION.finditer(text))
        ends = [*(start.start() for start in starts[1:]), len(text)]
        self._ranges = {start[1]: (start.end(), end) for start, end in zip(starts, ends, strict=False)}
        # A constructor has two symbols for one body.
        self._aliases = dict(_ALIAS.findall(text))

    @property
    def functions(self) -> list[str]:
        return list(self._ranges)

    def place_of(self, symbol: str) -> Place | None:
        """None if the function is defined elsewhere."""
        found = _LINE.search(self._text, *self._range(symbol))
        return (self._files[found[1]], int(found[2])) if found else None

    def callees(self, symbol: str) -> set[str]:
        return {self._aliases.get(name, name) for name in _CALL.findall(self._text, *self._range(symbol))}

    def calls(self, symbol: str, is_own: Callable[[Place], bool]) -> list[Call]:
        calls = []
        place = near = ("", 0)
        for number, line, callee in _LINE_OR_CALL.findall(self._text, *self._range(symbol)):
            if callee:
                calls.append(Call(callee, place, near))
            else:
                place = (self._files[number], int(line))
                near = place if is_own(place) else near
        return calls

    def addresses(self, symbol: str) -> list[Call]:
        """The functions of this text whose addresses it takes."""
        taken = []
        place = ("", 0)
        for number, line, *names in _LINE_OR_ADDRESS.findall(self._text, *self._range(symbol)):
            if number:
                place = (self._files[number], int(line))
            elif (name := "".join(names)) in self._ranges:
                taken.append(Call(name, place, place))
        return taken

    def double_operations(self) -> set[Place]:
        """The lines that compute with a double, or convert one, when they run."""
        starts = (self._text.rfind("\n\t.loc", 0, found.start()) for found in _DOUBLE.finditer(self._text))
        lines = (_LINE.match(self._text, start) for start in starts if start >= 0)
        return {(self._files[line[1]], int(line[2])) for line in lines if line}

    def _range(self, symbol: str) -> tuple[int, int]:
        return self._ranges.get(self._aliases.get(symbol, symbol), (0, 0))
