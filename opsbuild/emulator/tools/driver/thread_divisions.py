"""A thread's `/` takes subnormal floats for zero. The division itself stays on the user's line."""

import re

from opsbuild.emulator.tools.driver.scanning import Source
from opsbuild.emulator.tools.driver.simt import SIMT, thread_functions

_FLUSH = f"{SIMT}::Flush{{}}"
_DIVISION = re.compile(r"/=?")
_DOUBLE = re.compile(r"[\s(+-]*(?:\d+\.\d*|\.\d+|\d+(?=[eE]))(?:[eE][-+]?\d+)?[\s)]*")
_PREFIX = re.compile(r"(?:[\s*&!~+-]|sizeof\b)*")
_WORD = re.compile(r"\.?\d(?:[eEpP][-+]|[\w.'])*|(?:::\s*)?\w+")
_MEMBER = re.compile(r"\s*(?:\.|->|::)\s*(?:template\s+)?\w+|\s*(?:\+\+|--)")
_TEMPLATE_ARGUMENTS = re.compile(r"\s*<(?:[\w\s:,*&]|<[\w\s:,*&]*>)*(?<!&&)>(?=\s*(?:[({]|::))")
_GROUP = re.compile(r"\s*(?=[(\[])|(?=\{)")
_TYPE = re.compile(r"\(\s*(?:float|half|int|long|unsigned|short|\w+_t)\b[\w\s*]*\)")
_OPERAND = re.compile(r"\s*[\w(!~]|\s*\.\d|\s*::")
# After a name in brackets, which may be a type's or a variable's.
_AMBIGUOUS = re.compile(r"\([\w\s:]*\)\s*[-+*&]")
_UNKNOWN_END = re.compile(r"\s*(?:<(?![<=])[^;&|?]*>|\{)")


def flush_divisions(source: Source) -> None:
    code = source.code
    for function in thread_functions(source):
        for division in _DIVISION.finditer(code, function.body, function.end):
            if source.word_before(source.skip_back(division.start())) == "operator":
                continue
            if division[0] == "/=":
                # What may be a double stays as it is, for the check that refuses those.
                if not _DOUBLE.fullmatch(
                    code, division.end(), source.find_outside_groups(";", division.end())
                ):
                    source.insert(division.end(), f" {_FLUSH} = ")
                continue
            source.insert(division.start(), f" % {_FLUSH} ")
            if end := _operand_end(source, division.end()):
                source.insert(division.end(), f" {SIMT}::Flushed(")
                source.insert(end, f") % {_FLUSH} ")


def _operand_end(source: Source, start: int) -> int:
    """0 where only the types of its names could tell."""
    code = source.code
    prefix = _PREFIX.match(code, start)
    position = prefix.end() if prefix else start
    if code[position] == "(":
        opening, position = position, source.after_group(position)
        is_sizeof = "sizeof" in code[start:opening]
        if not is_sizeof and (_TYPE.fullmatch(code, opening, position) or _OPERAND.match(code, position)):
            return _operand_end(source, position)
        if not is_sizeof and _AMBIGUOUS.match(code, opening):
            return 0
    elif word := _WORD.match(code, position):
        position = word.end()
    else:
        return 0
    while (
        more := _MEMBER.match(code, position)
        or _TEMPLATE_ARGUMENTS.match(code, position)
        or _GROUP.match(code, position)
    ):
        position = source.after_group(more.end()) if more.re is _GROUP else more.end()
    return 0 if _UNKNOWN_END.match(code, position) else position
