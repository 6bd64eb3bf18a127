"""Casts and some calls in device functions, respelled so that opsbuild_emu/device_limits.h sees their types.

CANN's compiler objects only to a cast that is written, and not to the same conversion made implicitly.
"""

import re
from collections.abc import Collection, Iterable

from opsbuild.emulator.tools.driver.outline import Declaration
from opsbuild.emulator.tools.driver.scanning import Source

_BUILT_IN = (
    r"float|(?:::)?(?:half|bfloat16_t)|float16_t|float32_t|(?:std::)?(?:uint(?:8|16|32|64)_t|size_t)|unsigned"
)
_ALIAS = re.compile(
    r"\b(?:(?:typename|class)\s+(\w+)\s*[,>=]|using\s+(\w+)\s*=|typedef\b[^;(){}]*\s(\w+)\s*;)"
)
_LITERAL = re.compile(r"\s*-?\s*[\d.][\w.']*\s*")
_PREFIX = re.compile(r"[\s*&!~+-]*")
_NAME = re.compile(r"\s*(?:(?:::|\.|->)\s*(?:template\s+)?)?\w+")
_SUFFIX = re.compile(r"\s*(?:[(\[<.]|::|->|\+\+|--)")
_AFTER_TEMPLATE = re.compile(r"\s*(?:\(|::)")
_STARTS_OPERAND = re.compile(r"\s*[\w(]")
ASSIGNED_BRACES = re.compile(r"(?:[;{})]|\belse\b)\s*(\w+)\s*=\s*\{")
"""A statement such as `params = {`."""
_TYPE_HEAD = re.compile(r"\b(?:struct|class|union|enum)\b")
# What cannot stand in decltype, or is no single expression.
_UNCOPYABLE = re.compile(r"[{;]|\.\.\.|^\s*$")


def probe_casts(source: Source, functions: Iterable[Declaration]) -> None:
    aliases = {found[1] or found[2] or found[3] for found in source.find_in_users(_ALIAS)}
    name = "|".join([_BUILT_IN, *sorted(aliases)])
    spelled = rf"(?:const\s+)?(?:unsigned(?:\s+(?:char|short|int|long))+|{name})"
    casts = re.compile(
        rf"static_cast\s*<\s*(?P<named>{spelled}|typename\s[\w:]+)\s*>\s*(?=\()"
        rf"|\(\s*(?P<bracketed>{spelled})\s*\)"
        rf"|(?:(?<=[=(,+*/?-])|(?<=return\s))\s*(?P<called>{name})\s*(?=\()"
    )
    for function in functions:
        for cast in casts.finditer(source.code, function.after_parameters, function.end):
            form = str(cast.lastgroup)
            if form == "bracketed":
                if source.word_before(source.skip_back(cast.start())) not in ("", "return", "else"):
                    continue
                end = _after_operand(source, cast.end())
            else:
                end = source.after_group(cast.end())
                if form == "called" and len(source.split_list(cast.end() + 1, end - 1)) != 1:
                    continue
            operand = source.code[cast.end() : end].strip().removeprefix("(").removesuffix(")")
            if not _UNCOPYABLE.search(operand) and not _LITERAL.fullmatch(operand):
                kind = source.one_line(*cast.span(form))
                source.replace(*cast.span(form), _checked_type(kind, source.one_line(cast.end(), end)))


def probe_calls(source: Source, functions: Iterable[Declaration], names: Collection[str]) -> None:
    """Marks each call of these that is given a number which is no constant."""
    calls = re.compile(rf"\b(?:{'|'.join(names)})\s*(?:<[^;(){{}}]*>\s*)?\(")
    for function in functions if names else ():
        for call in calls.finditer(source.code, function.after_parameters, function.end):
            for start, end in source.items(call.end() - 1, source.after_group(call.end() - 1)):
                if not _UNCOPYABLE.search(code := source.code[start:end]) and not _LITERAL.fullmatch(code):
                    argument = source.one_line(start, end)
                    verdict = f"TagOfArgument<decltype({argument}), __builtin_constant_p({argument})>"
                    source.insert(
                        start,
                        f"(void(sizeof(::opsbuild::emu::CheckArgument(::opsbuild::emu::{verdict}()))), ",
                    )
                    source.insert(end, ")")


def probe_assigned_braces(source: Source, functions: Iterable[Declaration]) -> None:
    """Marks those whose target has no constructor."""
    for function in functions:
        for found in ASSIGNED_BRACES.finditer(source.code, function.body, function.end):
            if _follows_type(source, found.start()):
                continue
            verdict = f"::opsbuild::emu::TagOfTarget<decltype({found[1]})>()"
            source.insert(found.start(1), f"void(sizeof(::opsbuild::emu::CheckTarget({verdict}))), ")


def _follows_type(source: Source, last: int) -> bool:
    """As in `struct {…} name = {` and `decltype(x) name = {`, which declare the name."""
    if source.code[last] not in ")}":
        return False
    opening = source.before_group(last + 1)
    if source.code[last] == ")":
        return source.word_before(source.skip_back(opening)) not in ("if", "for", "while", "constexpr")
    return bool(_TYPE_HEAD.search(source.code, source.statement_start(opening), opening))


def _checked_type(kind: str, operand: str) -> str:
    verdict = f"::opsbuild::emu::TagOfCast<{kind}, decltype({operand}), __builtin_constant_p({operand})>"
    return f" typename decltype(::opsbuild::emu::CheckCast<{kind}>({verdict}()))::Type"


def _after_operand(source: Source, start: int) -> int:
    """The end of the unary expression that follows `(T)`, or `start` if there is none."""
    code = source.code
    prefix = _PREFIX.match(code, start)
    position = prefix.end() if prefix else start
    if code[position] == "(":
        position = source.after_group(position)
        # That was another cast, or a call of what is in the brackets.
        if _STARTS_OPERAND.match(code, position):
            return _after_operand(source, position)
    elif name := _NAME.match(code, position):
        position = name.end()
    else:
        return start
    while suffix := _SUFFIX.match(code, position):
        last = suffix.end() - 1
        if code[last] in "([":
            position = source.after_group(last)
        elif code[last] in "+-":
            position = suffix.end()
        elif code[last] == "<":
            end = source.after_angles(last)
            if code[end - 1] != ">" or not _AFTER_TEMPLATE.match(code, end) or "&&" in code[last:end]:
                break
            position = end
        elif name := _NAME.match(code, position):
            position = name.end()
        else:
            return start
    return position
