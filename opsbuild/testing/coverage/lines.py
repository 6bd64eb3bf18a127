"""Which lines of a file could run, read from the file as it is written, and how often each did.

No compiler could say: it has nothing to show for a template or an `#if` branch that it never compiled.
"""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from opsbuild.cpp_text import only_code
from opsbuild.emulator.tools.coverage.statements import Statement, find_statements
from opsbuild.emulator.tools.driver.scanning import CLOSING, OPENING, Source

_MARKER = '# 1 "source"\n'
_DIRECTIVE = re.compile(r"^[ \t]*#[ \t]*(\w*)((?:\\\n|.)*)", re.MULTILINE)
_BRACKET = re.compile(r"[][(){}]")
_RUNS_NOTHING = re.compile(r";|(?:using|typedef|static_assert|(?:(?:static|const)\s+)*constexpr)\b")
_EXCLUSION = re.compile(r"\bLCOV_EXCL_(LINE|START|STOP)\b")


class Hits(NamedTuple):
    counts: Sequence[int]
    """For each statement that was compiled from the line."""
    on_device: bool


class Lines(NamedTuple):
    counts: dict[int, int]
    partly: set[int]
    on_device: set[int]


def count_lines(text: str, hits: Mapping[int, Hits]) -> Lines:
    source = Source(_MARKER + text, " " * len(_MARKER) + _code(text))
    breaks = [found.start() for found in re.finditer("\n", source.text)]
    line_at = partial(bisect_left, breaks)
    statements = find_statements(source, as_written=True)
    starts = {line_at(statement.start) for statement in statements}

    def own_lines(statement: Statement) -> list[int]:
        """Where a macro's expansion ends, its semicolon may be counted on a later line."""
        first, last = line_at(statement.start), line_at(statement.end - 1)
        return (
            [first] if first in hits else [n for n in range(first, last + 1) if n in hits and n not in starts]
        )

    lines, on_each = Lines({}, set(), set()), Counter[int]()
    for statement, following in pairwise([*statements, None]):
        assert statement
        line, compiled = line_at(statement.start), own_lines(statement)
        is_empty_macro = (
            statement.is_bare_macro
            and not compiled
            and following is not None
            and line_at(following.start) in hits
            and not re.search(r"[#}]", source.text[statement.end : following.start])
        )
        if is_empty_macro or _RUNS_NOTHING.match(source.code, statement.start):
            continue
        on_each[line] += 1
        lines.counts[line] = max((count for n in compiled for count in hits[n].counts), default=0)
        if statement.function.side != "host" or any(hits[n].on_device for n in compiled):
            lines.on_device.add(line)
    for line in (line for line, written in on_each.items() if written > 1 and line in hits):
        if 0 < sum(map(bool, hits[line].counts)) < on_each[line]:
            lines.partly.add(line)
    # A macro may define whole functions of a kernel. On the host, such macros are the toolkit's.
    functions = {statement.function for statement in statements}
    known = {n for each in functions for n in range(line_at(each.start), line_at(each.end - 1) + 1)}
    for line in (line for line, hit in hits.items() if hit.on_device and line not in known):
        lines.counts[line] = max(hits[line].counts)
        lines.on_device.add(line)
        if lines.counts[line] and not all(hits[line].counts):
            lines.partly.add(line)
    kept = set(lines.counts) - _excluded(text)
    return Lines({n: lines.counts[n] for n in sorted(kept)}, lines.partly & kept, lines.on_device & kept)


def _code(text: str) -> str:
    """The same length, with no comments, literals or directives, and with brackets that match."""
    code = only_code(text)
    dropped: list[tuple[int, int]] = []
    groups: list[list[re.Match[str]]] = []
    for directive in _DIRECTIVE.finditer(code):
        dropped.append(directive.span())
        if directive[1].startswith("if"):
            groups.append([directive])
        elif groups and directive[1].startswith(("el", "endif")):
            groups[-1].append(directive)
            if directive[1] == "endif":
                dropped += _dropped_branches(code, groups.pop())
    code = _blanked(code, dropped).replace("\\\n", " \n")
    return _blanked(code, _unmatched(code))


def _dropped_branches(code: str, directives: list[re.Match[str]]) -> list[tuple[int, int]]:
    """That of an `#if 0`, and all but the first where each opens or closes a bracket for what follows."""
    branches = [(head.end(), following.start()) for head, following in pairwise(directives)]
    dropped = [branches.pop(0)] if (directives[0][1], directives[0][2].strip()) == ("if", "0") else []
    return dropped + [(start, end) for start, end in branches[1:] if _unmatched(code[start:end])]


def _unmatched(code: str) -> list[tuple[int, int]]:
    opened: list[re.Match[str]] = []
    stray = []
    for bracket in _BRACKET.finditer(code):
        if bracket[0] in OPENING:
            opened.append(bracket)
        elif opened and opened[-1][0] == OPENING[CLOSING.index(bracket[0])]:
            opened.pop()
        else:
            stray.append(bracket)
    return [bracket.span() for bracket in (*stray, *opened)]


def _blanked(code: str, ranges: list[tuple[int, int]]) -> str:
    pieces, position = [], 0
    for start, end in sorted(ranges):
        if end > position:
            start = max(start, position)
            pieces += [code[position:start], re.sub(r"[^\n]", " ", code[start:end])]
            position = end
    return "".join([*pieces, code[position:]])


def _excluded(text: str) -> set[int]:
    """By lcov's comments. A start with no stop excludes nothing."""
    excluded: set[int] = set()
    start = None
    for number, line in enumerate(text.split("\n"), start=1):
        for word in _EXCLUSION.findall(line):
            if word == "START":
                start = start or number
            elif word == "LINE":
                excluded.add(number)
            elif start:
                excluded.update(range(start, number + 1))
                start = None
    return excluded
