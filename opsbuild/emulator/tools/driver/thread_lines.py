"""Lists what the checker cannot see of a thread's load, by line. src/units/simt/lines.cpp reads the list.

The kinds: `v` skips the cache, `w` is in a loop that may wait, `f` is in one that flushes the cache, and
`s` starts threads, so that what called it is none of theirs.
"""

import json
import re
from collections.abc import Iterator

from opsbuild.emulator.tools.driver.outline import Declaration, outline
from opsbuild.emulator.tools.driver.scanning import Source
from opsbuild.emulator.tools.driver.simt import SIMT, called_names, callers_of, has_threads, statement_end

_STATEMENT = re.compile(r"[^;{}\s][^;{}]*")
_START = re.compile(r"\b(?:asc_vf_call|VF_CALL|async_invoke)\b")
_VOLATILE = re.compile(r"\bvolatile\b")
_DECLARED = r"\b(?:{})\b[\w\s:*&]*?(?<=[\s*&])(\w+)\s*(?=[;,)=\[{{])"
_ALIAS = re.compile(r"\b(?:using|auto)\b[\s*&]*(?:const\s+)?(\w+)\s*=([^;]*)")
_UNCOUNTED_LOOP = re.compile(r"\b(?:while\s*\(|do\b|for\s*\([^;]*;[^;]*;\s*\))")
_FLUSHES = {"asc_dcci_single", "asc_dcci_entire"}

_Mark = tuple[str, int, int]


def mark_thread_lines(source: Source) -> None:
    if not has_threads(source):
        return
    declarations = outline(source)
    functions = [each for each in declarations if each.body and each.side != "host"]
    marks = [*_uncached(source, declarations, functions), *_waits(source, functions)]
    if not marks:
        return
    marks += [("s", *found.span()) for found in source.find_in_users(_START)]
    lines = {(*place, kind) for kind, start, end in marks for place in source.places(start, end)}
    rows = ", ".join(
        f"{{{json.dumps(file.rpartition('/')[2], ensure_ascii=False)}, {line}, '{kind}'}}"
        for file, line, kind in sorted(lines)
    )
    source.insert(
        len(source.text),
        f"\nstatic const {SIMT}::MarkedLine opsbuild_lines[] = {{{rows}}};"
        f" static const bool opsbuild_has_lines = {SIMT}::MarkLines(opsbuild_lines, {len(lines)});\n",
    )


def _uncached(
    source: Source, declarations: list[Declaration], functions: list[Declaration]
) -> Iterator[_Mark]:
    code = source.code
    outside = " ".join(code[each.start : each.end] for each in declarations if not each.name)
    shared = _volatile_names(outside, {"volatile"})
    # These mark their own loads, and may have plain ones too.
    takers = {each.name for each in functions if _VOLATILE.search(code, each.start, each.body)}
    for function in functions:
        names = "|".join(_volatile_names(code[function.start : function.end], shared))
        mention = re.compile(rf"\b(?:{names}|asc_ldcg)\b")
        element = re.compile(rf"\b(?:{names})\s*\[|\*\s*(?:{names})\b")
        if not mention.search(code, function.body, function.end):
            continue
        for statement in _STATEMENT.finditer(code, function.body, function.end):
            pattern = mention if takers.isdisjoint(called_names(source, *statement.span())) else element
            if pattern.search(statement[0]) and not _START.search(statement[0]):
                yield "v", *statement.span()


def _volatile_names(code: str, known: set[str]) -> set[str]:
    """Of types and variables, with those that are declared from them."""
    while True:
        names = "|".join(known)
        found = set(re.findall(_DECLARED.format(names), code))
        if found or re.search(rf"\b(?:{names})\b", code):
            found |= {
                name for name, value in _ALIAS.findall(code) if re.search(rf"\b(?:{names})\b(?!\s*\[)", value)
            }
        if found <= known:
            return known
        known = known | found


def _waits(source: Source, functions: list[Declaration]) -> Iterator[_Mark]:
    loops = [
        loop for each in functions for loop in _UNCOUNTED_LOOP.finditer(source.code, each.body, each.end)
    ]
    flushing = callers_of(source, functions, _FLUSHES) if loops else set()
    for loop in loops:
        end = statement_end(source, loop.start())
        if not _START.search(source.code, loop.start(), end):
            yield "w", loop.start(), end
            if flushing & called_names(source, loop.start(), end):
                yield "f", loop.start(), end
