"""The statements of C++ code, found from its text: also those of templates that nothing instantiates."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from opsbuild.emulator.tools.driver.outline import Declaration, outline
from opsbuild.emulator.tools.driver.scanning import Source

_MACRO = re.compile(r"[A-Z_][A-Z0-9_]{2,}\b")
_TOKEN = re.compile(r"\w+|\S")
_LABEL = re.compile(r"\w+\s*:(?!:)")
_CASE_END = re.compile(r"(?<!:):(?!:)")
_STARTS_BLOCK = re.compile(r"\{\s*(?:if|for|while|switch|try|do)\b")
_CLASS_HEAD = re.compile(r"\b(?:struct|class|union)\b([^\]=]*)$")
_BRACE_OR_MACRO = re.compile(r"\{|\b[A-Z_][A-Z0-9_]{2,}\s*\(")
_BRACE = re.compile(r"\{")


class Statement(NamedTuple):
    start: int
    end: int  # Of its own text: a loop's or a branch's ends before the body.
    is_alone: bool  # It is the body of another, with no braces around it.
    function: Declaration
    is_bare_macro: bool = False  # It has no semicolon, and may expand to nothing.


def find_statements(source: Source, *, as_written: bool = False) -> list[Statement]:
    """In the order of the text. With `as_written`, its macros have not been expanded."""
    found: list[Statement] = []
    for declaration in outline(source):
        reader = _Reader(source, declaration, as_written)
        if declaration.body:
            found += reader.block(declaration.body)
        elif source.code[declaration.end - 1 : declaration.end] == ";":
            found += reader.inside(declaration.start, declaration.end)
    return found


class _Reader:
    def __init__(self, source: Source, function: Declaration, as_written: bool) -> None:
        self._source, self._code = source, source.code
        self._function, self._as_written = function, as_written
        self._position = 0

    def block(self, opening: int) -> Iterator[Statement]:
        self._position = opening + 1
        while self._next() not in ("}", ""):
            yield from self._statement(is_alone=False)
        self._position += 1

    def inside(self, start: int, end: int) -> Iterator[Statement]:
        """Those of the lambdas and local classes in a range."""
        position = start
        while found := (_BRACE_OR_MACRO if self._as_written else _BRACE).search(self._code, position, end):
            position = found.end()
            if found[0] != "{":
                # A compiler puts all of a macro's arguments on its first line.
                position = self._source.after_group(position - 1)
            elif self._is_block(found.start()):
                yield from self.block(found.start())
                position = self._position
        self._position = end

    def _statement(self, is_alone: bool) -> Iterator[Statement]:
        """A loop, since a chain of `else if` may be hundreds long."""
        while self._next() not in ("}", ""):
            start = self._position
            while self._code.startswith("[[", self._position):
                self._skip_token()
                self._next()
            word = self._next()
            if word == "{":
                yield from self.block(self._position)
                return
            if word in ("if", "for", "while", "switch"):
                yield from self._head(start, is_alone)
                yield from self._statement(is_alone=True)
                if word != "if" or self._next() != "else":
                    return
            elif word == "do":
                self._skip_token()
                yield from self._statement(is_alone=True)
                self._position = self._source.find_outside_groups(";", self._position)
                self._position += self._next() == ";"
                return
            elif word == "try":
                yield from self._try()
                return
            elif word == "case" or _LABEL.match(self._code, self._position):
                colon = _CASE_END.search(self._code, self._position)
                self._position = colon.end() if colon else len(self._code)
                continue
            elif word != "else":
                yield from self._simple(start, is_alone)
                return
            self._skip_token()
            is_alone = True

    def _head(self, start: int, is_alone: bool) -> Iterator[Statement]:
        self._skip_token()
        if self._next() == "constexpr":
            self._skip_token()
        # A macro may bring the parentheses, as in `if ASCEND_IS_AIV {`.
        self._skip_token()
        yield Statement(start, self._position, is_alone, self._function)
        yield from self.inside(start, self._position)

    def _try(self) -> Iterator[Statement]:
        self._skip_token()
        yield from self._statement(is_alone=True)
        while self._next() == "catch":
            self._skip_token()
            self._skip_token()
            yield from self._statement(is_alone=True)

    def _simple(self, start: int, is_alone: bool) -> Iterator[Statement]:
        code = self._code
        if self._as_written and _MACRO.match(code, start):
            self._skip_token()
            end = self._position
            if self._next() == "(":
                self._skip_token()
                end = self._position
            following = self._next()
            if following == "{" and self._is_block(self._position):
                yield from self.block(self._position)
                return
            if following == "}" or (
                following.isidentifier() and "\n" in self._source.text[end : self._position]
            ):
                yield Statement(start, end, is_alone, self._function, is_bare_macro=True)
                return
        end = self._source.find_outside_groups(";", start)
        if code[end : end + 1] == ";":
            yield Statement(start, end + 1, is_alone, self._function)
        yield from self.inside(start, end + (code[end : end + 1] != "}"))

    def _is_block(self, opening: int) -> bool:
        """And neither a class's body nor a list of values, which never has a semicolon."""
        source, code = self._source, self._code
        head = _CLASS_HEAD.search(code, source.statement_start(opening), opening)
        if head and head[1].count("(") == head[1].count(")"):
            return False
        end = source.find_outside_groups(";", opening + 1)
        return code[end : end + 1] == ";" or bool(_STARTS_BLOCK.match(code, opening))

    def _next(self) -> str:
        """Moves to the next token, and returns it."""
        token = _TOKEN.search(self._code, self._position)
        self._position = token.start() if token else len(self._code)
        return token[0] if token else ""

    def _skip_token(self) -> None:
        """An opening bracket stands for its whole group."""
        token = self._next()
        is_group = token in ("(", "[", "{")
        self._position = self._source.after_group(self._position) if is_group else self._position + len(token)
