"""Tells the checker where a vector function starts, and where its addresses come from."""

import re
from collections.abc import Iterator
from contextlib import suppress

from opsbuild.emulator.tools.driver.outline import Declaration, outline
from opsbuild.emulator.tools.driver.scanning import Source, SourceError

_KEYWORD = re.compile(r"__simd_vf__\b")
# The variable of __VEC_SCOPE__, which only a chip with vector registers has.
_VARIABLE = "opsbuildVectorScope"
_ENTRY = f" const ::opsbuild::emu::reg::Scope {_VARIABLE}; if (!{_VARIABLE}.runs) return;"
_USES_REGISTERS = re.compile(rf"__simd_(?:vf|callee)__|{_VARIABLE}|RegTensor")
_TRANSFER = re.compile(
    r"(?<![\w.>])(?P<namespace>(?:Reg|MicroAPI)\s*::\s*)?"
    r"(?P<name>(?:Load|Store|DataCopy)(?:Align|UnAlign)?|(?:DataCopy)?(?:GatherB?|Scatter)"
    r"|asc_(?:load|store)(?:un)?align(?!_pre\b|_post\b)\w*)\s*(?=[(<])"
)
# A variable, perhaps in casts, and then a sum or nothing.
_ADDRESS = re.compile(
    r"(?:\s|\([\w\s:]*\*\s*\)|\w+_cast\s*<[^()<>]*>|\()*"
    r"(?P<base>[A-Za-z_]\w*(?:(?:\.|->)\w+)*)(?:\s*(?P<sum>\+)(?![+=])(?s:.*)|[\s)]*)"
)
_POINTER_TYPE = re.compile(r"(?:\w\s*\*|\bauto\b)\s*(?:const\s+)?$")
_LAMBDA = re.compile(r"\]\s*[({]")


def mark_vector_functions(source: Source) -> None:
    if _VARIABLE not in source.code:
        return
    for keyword in _KEYWORD.finditer(source.code):
        body = source.find_outside_groups(";{", keyword.end())
        if source.code[body : body + 1] == "{":
            source.insert(body + 1, _ENTRY)
    if any(source.find_in_users(_USES_REGISTERS)):
        # Brackets that do not match are for the compiler to explain.
        with suppress(SourceError):
            _note_origins(source)


def _note_origins(source: Source) -> None:
    """`in + offset` may be an address in the next buffer, and only `in` shows that it should not be."""
    functions = [each for each in outline(source) if each.body]
    own_names = {function.name for function in functions}
    for function in functions:
        if not _USES_REGISTERS.search(source.code, function.start, function.end):
            continue
        for start, end in _arguments(source, function, own_names):
            if origin := _origin(source.code, function, start, end):
                source.insert(start, f" (::opsbuild::emu::reg::NoteOrigin({origin}), ")
                source.insert(end, ")")


def _arguments(source: Source, function: Declaration, own_names: set[str]) -> Iterator[tuple[int, int]]:
    for call in _TRANSFER.finditer(source.code, function.body, function.end):
        if call["name"] in own_names and not call["namespace"]:
            continue
        # A comparison among the arguments may look like the start of a template's.
        with suppress(SourceError):
            opening = source.after_angles(call.end()) if source.code[call.end()] == "<" else call.end()
            if source.code[opening] == "(":
                yield from source.items(opening, source.after_group(opening))


def _origin(code: str, function: Declaration, start: int, end: int) -> str:
    """The variable that an expression adds to, followed back through those that are set only once."""
    address = _ADDRESS.fullmatch(code, start, end)
    if address is None:
        return ""
    origin = address["base"] if address["sum"] else ""
    settings = _settings(code, function, address["base"])
    if len(settings) == 1 and _declares(code, setting := settings[0]) and setting.end() < start:
        earlier = _origin(code, function, *setting.span("value"))
        is_steady = earlier and all(
            each.end() <= setting.start() for each in _settings(code, function, earlier)
        )
        if is_steady and not _LAMBDA.search(code, setting.end(), start):
            return earlier
    return origin


def _settings(code: str, function: Declaration, name: str) -> list[re.Match[str]]:
    word = re.escape(name)
    pattern = re.compile(rf"{word}(?<![\w.>]{word})\s*=(?!=)(?P<value>[^;,]*)")
    return list(pattern.finditer(code, function.body, function.end))


def _declares(code: str, setting: re.Match[str]) -> bool:
    return _POINTER_TYPE.search(code, max(setting.start() - 40, 0), setting.start()) is not None
