"""The toolkit's functions that go by a pointer's address space, which a cast or a declaration shows."""

import re
from collections.abc import Iterator

from opsbuild.emulator.tools.driver.scanning import Source, SourceError

QUALIFIER = re.compile(r"__(?<!\w__)(gm|ubuf|local_mem|cbuf|ca|cb|cc|fbuf|biasbuf|ssbuf)__\b")
_SPACES = {"local_mem": "ubuf", "ssbuf": "unknown"}
_DUMP = re.compile(r"\basc_dump(?=\s*(?:<[^;(){}]*>\s*)?(\())")
_DUMPS_BY_SPACE = {"cbuf": "asc_dump_l1buf", "cc": "asc_dump_cbuf"}
_MEM_PTR = re.compile(r"\bMakeMemPtr(?=\s*(\())")
_LOCATIONS = {"cbuf": "L1", "ca": "L0A", "cb": "L0B", "cc": "L0C", "biasbuf": "BIAS", "fbuf": "FIXBUF"}
# The C API names a copy's memories. Its bias buffer and its scales take numbers.
_MEMORIES = {"gm": "gm", "ub": "ubuf", "l1": "cbuf", "l0a": "ca", "l0b": "cb", "l0c": "cc", "fb": "fbuf"}
_MEMORY = "|".join(_MEMORIES)
_C_FUNCTION = re.compile(
    rf"\basc_(?:copy_(?P<source>{_MEMORY})2(?P<to>{_MEMORY}|bt)|fill_(?P<filled>{_MEMORY})|mmad)\w*\s*(?P<open>\()"
)
_BRACKET = re.compile(r"[(){}]")
_BODY = re.compile(r"[^;{}]*\{")
_CAST = re.compile(r"\s*(?:\(([^()]*\*[^()]*)\)|\w+_cast\s*<([^()]*)>\s*\()")
_VARIABLE = re.compile(r"\s*(?:&\s*(\w+)\s*\[|(\w+)\s*(?:\+|-(?!>)|$))")


def space_in(code: str) -> str:
    found = QUALIFIER.search(code)
    return _SPACES.get(found[1], found[1]) if found else "plain"


def settle_calls(source: Source) -> None:
    for call in source.find_in_users(_DUMP):
        if function := _DUMPS_BY_SPACE.get(next(_spaces(source, call.start(1)), "")):
            source.replace(*call.span(), function)
    for call in source.find_in_users(_MEM_PTR):
        if location := _LOCATIONS.get(next(_spaces(source, call.start(1)), "")):
            source.insert(call.end(), f"<::AscendC::Te::Location::{location}>")
    for call in source.find_in_users(_C_FUNCTION):
        _require_spaces(source, call)


def _require_spaces(source: Source, call: re.Match[str]) -> None:
    """A plain offset would go to the memory that the function takes, and CANN has no such overload."""
    memories = (
        [call["to"], call["source"]]
        if call["to"]
        else [call["filled"]]
        if call["filled"]
        else ["l0c", "l0a", "l0b"]
    )
    name = call[0].rstrip("( \n")
    for number, (memory, space) in enumerate(
        zip(memories, _spaces(source, call.start("open")), strict=False), 1
    ):
        is_number = memory == "bt" or (number == 1 and memory != "l0c" and "_mx" in name)
        if not is_number and space not in ("plain", _MEMORIES[memory]):
            raise SourceError(
                call.start(),
                f"pointer {number} of {name} must be __{_MEMORIES[memory]}__, and is __{space}__",
            )


def _spaces(source: Source, opening: int) -> Iterator[str]:
    """Of each argument of a call. It is "plain" where nothing shows it."""
    for first, last in source.items(opening, source.after_group(opening)):
        yield _space_of(source.code, first, last)


def _space_of(code: str, first: int, last: int) -> str:
    if cast := _CAST.match(code, first, last):
        return space_in(cast[1] or cast[2])
    if not (variable := _VARIABLE.match(code[first:last])):
        return "plain"
    name = variable[1] or variable[2]
    declaration = re.compile(rf"(?:\w\s+|[*&>,]\s*){name}\s*(?:(=)(?!=)|[,;)\[{{(])")
    # From the latest mention backwards, so that a declaration which shows nothing hides an older one.
    end = first
    while (end := code.rfind(name, 0, end)) > 0:
        start = max(code.rfind(mark, max(end - 200, 0), end) for mark in ";{}(,") + 1
        before = code[start:end]
        if not declaration.search(code, max(end - 40, start), end + len(name) + 40) or not _is_type(before):
            continue
        if not _is_in_scope(code, end, first):
            continue
        if re.search(r"\bauto\b", before) and not QUALIFIER.search(before):
            value = code.find("=", end) + 1
            return _space_of(code, value, code.find(";", value)) if 0 < value < first else "plain"
        return space_in(before)
    return "plain"


def _is_in_scope(code: str, declared: int, used: int) -> bool:
    depth = 0
    for bracket in _BRACKET.finditer(code, declared, used):
        depth += 1 if bracket[0] in "({" else -1
        if depth >= 0:
            continue
        # A parameter is in scope in the body that follows its list.
        body = _BODY.match(code, bracket.end(), used) if bracket[0] == ")" else None
        return body is not None and _is_in_scope(code, body.end(), used)
    return True


def _is_type(code: str) -> bool:
    return bool(
        re.fullmatch(r"\s*(?!return\b)[\w:][\w\s:<>]*[\s*&][\s*&]*(?:const\s+|__restrict\w*\s+)?", code)
    )
