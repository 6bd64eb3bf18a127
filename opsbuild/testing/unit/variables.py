"""The variables of a test whose values its text settles, as in `bool ok = true; EXPECT_TRUE(ok);`."""

import re
from bisect import bisect_left
from collections.abc import Callable

from opsbuild.cpp_text import only_code

_NAME = re.compile(r"(?<![\w.:])(?<!->)[A-Za-z_]\w*\b(?!\s*(?:[(\[.]|::|->))")
_DIRECTIVE = re.compile(r"^[ \t]*#(?:.*\\\r?\n)*.*", re.MULTILINE)
# An object of a class may run the code under test when it is made or compared.
_SCALAR = re.compile(
    r"(?:(?:static|const|constexpr|volatile|signed|unsigned|long|short)\s+)*"
    r"(?:auto|bool|char|int|long|short|unsigned|float|double|[\w:]+_t|[\w:]+Status|aclError|[\w:]+\s*\*+)"
    r"(?:\s+const)?"
)
_CONST = re.compile(r"\bconstexpr\b|\bconst\b(?!.*\*)")
_VALUE = re.compile(r"\s*(?:=([^;,]*)|\{([^;,]*)\}|\(([^;,]+)\))\s*;")
_ONLY_READS = re.compile(r"(?:\b(?:if|while|(?:EXPECT|ASSERT)_(?!CALL|PRED)\w+))\s*$")
_CHANGED_BEFORE = re.compile(r"(?:(?<!&)&|\+\+|--|>>)\s*$")
_CHANGED_AFTER = re.compile(r"\s*(?:\+\+|--|(?:[-+*/%&|^]|<<|>>)?=(?!=))")
_READ_BEFORE = re.compile(r"(?:\(void\)|<<|^[^&]*=)\s*$")
_REPEATS = re.compile(r"\b(?:for|while|do|goto)\b|\]\s*[({]")
_NO_FUNCTION = re.compile(r"\b(?:namespace|class|struct|extern)\b")
_DEEPEST_CHAIN = 8


class Variables:
    def __init__(self, source: str, is_constant: Callable[[str], bool]) -> None:
        self._is_constant = is_constant
        self._line_ends = [found.start() for found in re.finditer(r"\n|\Z", source)]
        code = only_code(source)
        self._in_macros = {word for each in _DIRECTIVE.findall(code) for word in re.findall(r"\w+", each)}
        self._code = _DIRECTIVE.sub(lambda found: " " * len(found[0]), code)
        self._ends = [found.start() for found in re.finditer("[;{}]", self._code)]
        self._places: list[int] = []
        self._inside: list[int] = []
        """After the bracket at each of those places, where the innermost open one is."""
        self._closing: dict[int, int] = {}
        opened = [-1]
        for found in re.finditer(r"[(){}]", self._code):
            if found[0] in "({":
                opened.append(found.start())
            elif len(opened) > 1:
                self._closing[opened.pop()] = found.start()
            self._places.append(found.start())
            self._inside.append(opened[-1])

    def with_values(self, text: str, line: int) -> str:
        """`text` is in an assertion on that line. Each settled variable gives way to what it holds."""
        if not 0 < line <= len(self._line_ends):
            return text
        start = self._line_ends[line - 2] + 1 if line > 1 else 0
        # A line may hold a whole function.
        found = list(re.finditer(r"\b(?:EXPECT|ASSERT)_", self._code[start : self._line_ends[line - 1]]))
        return self._replaced(text, start + (found[-1].start() if found else 0), _DEEPEST_CHAIN)

    def _replaced(self, text: str, place: int, depth: int) -> str:
        return _NAME.sub(lambda name: self._value(name[0], place, depth) or name[0], text)

    def _value(self, name: str, place: int, depth: int) -> str | None:
        declared = self._declaration(name, place) if depth else None
        if declared is None or not (given := _VALUE.match(self._code, declared + len(name))):
            return None
        kind = self._before(declared).strip()
        if not _SCALAR.fullmatch(kind):
            return None
        value = "".join(filter(None, given.groups())).strip() or "0"
        if not _CONST.search(kind) and not self._is_kept(name, declared, place, self._is_constant(value)):
            return None
        value = self._replaced(value, declared - 1, depth - 1)
        original = self._declaration(value, declared) if _NAME.fullmatch(value) else None
        is_copy = original is not None and self._is_kept(value, original, place, may_be_set=False)
        return f"({value})" if self._is_constant(value) or is_copy else None

    def _declaration(self, name: str, place: int) -> int | None:
        """The last thing before `place` that looks like one, and whose block is still open there."""
        pattern = re.compile(rf"(?<=[\w>])[\s*&]+({name})\b(?=\s*(?:=(?!=)|[;,:(){{\[]))")
        for found in reversed(list(pattern.finditer(self._code, 0, place))):
            block = self._around(found.start(1))
            while block >= 0 and self._code[block] == "(":
                block = self._around(block)
            if self._closing.get(block, place) >= place:
                return found.start(1)
        return None

    def _is_kept(self, name: str, declared: int, place: int, may_be_set: bool) -> bool:
        """Whether it is a local that is only read up to `place`, or set to a constant whatever happens."""
        kind, block, start = self._before(declared).strip(), self._around(declared), declared + len(name)
        if (
            not _SCALAR.fullmatch(kind)
            or "static" in kind
            or block < 0
            or _NO_FUNCTION.search(self._before(block))
        ):
            return False
        end = self._closing.get(block, place) if _REPEATS.search(self._code, start, place) else place
        for found in re.compile(rf"\b{name}\b").finditer(self._code, start, end):
            before, around = self._before(found.start()), self._around(found.start())
            if _CHANGED_AFTER.match(self._code, found.end()):
                given = _VALUE.match(self._code, found.end())
                is_plain = may_be_set and around == block and not before.strip()
                if not (is_plain and given and self._is_constant(given[1])):
                    return False
            elif _CHANGED_BEFORE.search(before):
                return False
            elif around >= 0 and self._code[around] == "(":
                if not _ONLY_READS.search(self._before(around)):
                    return False
            elif not _READ_BEFORE.search(before):
                return False
        return name not in self._in_macros

    def _around(self, place: int) -> int:
        """Where the innermost bracket that is open there starts, or -1."""
        index = bisect_left(self._places, place)
        return self._inside[index - 1] if index else -1

    def _before(self, place: int) -> str:
        """Its statement so far."""
        index = bisect_left(self._ends, place)
        return self._code[self._ends[index - 1] + 1 if index else 0 : place]
