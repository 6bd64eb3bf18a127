"""C++ that only Clang accepts, where it takes GCC's errors to find it."""

import re
from collections.abc import Iterator
from itertools import pairwise

from opsbuild.emulator.tools.driver.commands import without_colours
from opsbuild.emulator.tools.driver.local_statics import CRASH, defer_local_statics
from opsbuild.emulator.tools.driver.scanning import Source

_ERROR = r"(?m)^(.+?:\d+):(?:\d+:)? error: "
# GCC's wording, then Clang's, to which half is a class too.
_MIXED_CONDITIONAL = re.compile(
    _ERROR + r"(?:operands to .\?:. have different types|conditional expression is ambiguous).*Float16<"
)
_DESIGNATOR_ORDER = re.compile(_ERROR + r"designator order for field .*?(\w+)(?:<.*>)?::\w+. does not match")
_UNSET_MEMBER = re.compile(
    r"error: member .*::(\w+). must be initialized by mem-initializer.*\n"
    r"(?: .*\n)*(.+?:\d+):(?:\d+:)? note: declared"
)
_UNMENDED = re.compile(r"\?(?! ::opsbuild::emu::Branch)")
_MENDED = re.compile(r"\? ::opsbuild::emu::Branch")
_DESIGNATED = re.compile(r"\{(?=\s*\.\s*[A-Za-z_])")
_DESIGNATOR = re.compile(r"\s*\.\s*(\w+)")
_MEMBER = re.compile(r"(\w+)\s*(?:[;,=\[{]|:(?!:))")


def mend(source: Source, errors: str) -> None:
    errors = without_colours(errors)
    if places := set(_MIXED_CONDITIONAL.findall(errors)):
        for question in (found.start() for found in source.find_in_users(re.compile(r"\?"))):
            if source.location(question) in places:
                _convert_operands(source, question)
    for name, place in set(_UNSET_MEMBER.findall(errors)):
        # A constexpr constructor may set a member in its body only from C++20 on.
        for member in source.find_in_users(re.compile(rf"\b{name}\s*(?:\[[^;=]*?\]\s*)*(?=[;,])")):
            if source.location(member.start()) == place:
                source.insert(member.end(), "{}")
    if CRASH in errors:
        defer_local_statics(source)
    if classes := {name for _, name in _DESIGNATOR_ORDER.findall(errors)}:
        _sort_designators(
            source, [order for name in sorted(classes) for order in _members(source, name)], errors
        )


def _convert_operands(source: Source, question: int) -> None:
    """For `c ? h : 0`, where each operand converts to the other's type."""
    colon = _operand_end(source, question + 1)
    operands = [(question + 1, colon), (colon + 1, _operand_end(source, colon + 1))]
    # One inside another comes first, and GCC then says whether the outer one needs it too.
    if any(_UNMENDED.search(source.code, *operand) for operand in operands) or _MENDED.match(
        source.code, question
    ):
        return
    for (start, end), other in zip(operands, reversed(operands), strict=True):
        source.insert(start, f" ::opsbuild::emu::Branch<decltype({source.one_line(*other)})>(")
        source.insert(end, ")")


def _operand_end(source: Source, position: int) -> int:
    code, nested = source.code, 0
    while (position := source.find_outside_groups("?:,;<", position)) < len(code):
        if code.startswith("::", position):
            position += 1
        elif code[position] == "<":
            end = source.after_angles(position)
            is_template = code[end - 1] == ">" and not re.search(r"[?&|]", code[position:end])
            position = end - 1 if is_template else position
        elif code[position] == "?":
            nested += 1
        elif code[position] == ":" and nested:
            nested -= 1
        else:
            break
        position += 1
    return position


def _members(source: Source, name: str) -> Iterator[list[str]]:
    """For each class of that name, the names in its body that may be members, in order."""
    code = source.code
    bodies = [
        found.end() - 1
        for found in re.finditer(rf"\b(?:struct|class)\b[^;{{}}]*\b{name}\b[^;{{}}(]*\{{", code)
    ]
    bodies += [source.before_group(found.start() + 1) for found in re.finditer(rf"\}}\s*{name}\s*;", code)]
    for body in bodies:
        names, start, end = [], body + 1, source.after_group(body) - 1
        while start < end:
            stop = min(source.find_outside_groups("({", start), end)
            # What follows an equals sign is a value, and may name other members.
            names += _MEMBER.findall(re.sub(r"=[^,;]*", "=", code[start : stop + 1]))
            start = source.after_group(stop) if stop < end else end
        yield names


def _sort_designators(source: Source, orders: list[list[str]], errors: str) -> None:
    """Clang initialises the members in their own order too."""
    places = {place for place, _ in _DESIGNATOR_ORDER.findall(errors)}
    done = 0
    for brace in (found.start() for found in source.find_in_users(_DESIGNATED)):
        end = source.after_group(brace)
        statement = source.statement_start(brace), source.find_outside_groups(";", end) + 1
        if brace < done or not places & {f"{file}:{line}" for file, line in source.places(*statement)}:
            continue
        commas = [
            stop
            for _, stop in source.split_list(brace + 1, end - 1)
            if _DESIGNATOR.match(source.code, stop + 1)
        ]
        last = source.skip_back(end - 1)
        bounds = [brace, *commas, last - (source.code[last - 1] == ",")]
        items = [(start + 1, stop) for start, stop in pairwise(bounds)]
        names = {item: found[1] for item in items if (found := _DESIGNATOR.match(source.code, item[0]))}
        order = next((order for order in orders if set(names.values()) <= set(order)), None)
        if order and (wanted := sorted(items, key=lambda item: order.index(names[item]))) != items:
            for slot, item in zip(items, wanted, strict=True):
                source.splice(*slot, source, item[0], source.text[slice(*item)])
            done = end
