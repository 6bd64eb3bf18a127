"""`__gm__`, `__ubuf__` and the like: part of a type on CANN, which no host compiler can give them.

So they are removed, after what depends on them has been rewritten to do without, or refused.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from opsbuild.emulator.tools.driver.outline import SIDE_KEYWORD, Declaration, outline
from opsbuild.emulator.tools.driver.scanning import Source, SourceError
from opsbuild.emulator.tools.driver.spaces_in_calls import QUALIFIER, settle_calls, space_in

_INDIRECT = re.compile(r"[*&\[]")
_NAMED = re.compile(r"(.*[\s*&>])(?<!const )(\w+)\s*((?:\[[^\]]*\]\s*)*)|(.*\bconst )(\w+)()", re.DOTALL)
_LABELS = re.compile(r"(?:\s*(?:public|protected|private)\s*:)*")
_NO_TYPE = re.compile(r"\b(?:inline|__inline__|static)\b|__attribute__\s*\(\(\w*\)\)")
_TRAIT = re.compile(r"(?:struct|class)\s+(\w+)\s*(?=<)")
_COMPARISON = re.compile(r"(?:is_same(?:_v)?|IsSameType(?:V)?)\s*(?=<)")


class _Parameter(NamedTuple):
    type: str  # With no qualifier and no spaces.
    name: str
    space: str


class _Overload(NamedTuple):
    function: Declaration
    start: int
    # All but its parameters' names, its qualifiers and its body.
    signature: tuple[str, ...]
    parameters: list[_Parameter]


def without_address_spaces(source: Source) -> Source:
    return source.rewritten(_settle).rewritten(_remove)


def _settle(source: Source) -> None:
    own = source.only_users()
    if any(own.find_in_users(QUALIFIER)):
        _settle_traits(own)
        _settle_overloads(own)
        settle_calls(own)
    source.take_edits(own)


def _remove(source: Source) -> None:
    for found in QUALIFIER.finditer(source.code):
        source.replace(*found.span())


def _erased(code: str) -> str:
    return "".join(QUALIFIER.sub("", code).split())


def _settle_traits(source: Source) -> None:
    """Specialisations that say the same for every address space need only one of them."""
    code = source.code
    for found in source.find_in_users(_COMPARISON):
        if QUALIFIER.search(code, found.end(), source.after_angles(found.end())):
            raise _refusal(found.start(), "comparing types by their address spaces")
    heads = ((found, source.after_angles(found.end())) for found in source.find_in_users(_TRAIT))
    marked = {found[1]: found.start() for found, end in heads if QUALIFIER.search(code, found.end(), end)}
    for name, position in marked.items():
        definitions = list(_definitions(source, name))
        has_general = any(not arguments for _, _, arguments, _ in definitions)
        is_used = len(re.findall(rf"(?<!struct )(?<!class )\b{name}\s*<", code)) > 0
        alike = defaultdict(list)
        for definition in definitions:
            start, _, arguments, _ = definition
            parameters = re.findall(r"(\w+)\s*(?:=[^,>]*)?[,>]", code[start:].partition(name)[0])
            alike[_erased(arguments) or f"<{','.join(parameters)}>"].append(definition)
        for group in alike.values():
            is_plain = [not QUALIFIER.search(arguments) for _, _, arguments, _ in group]
            differs = len({_erased(body) for *_, body in group}) > 1 or (has_general and not any(is_plain))
            if differs and is_used:
                raise _refusal(position, f"specialising {name} for an address space")
            for start, end, _, _ in group[1:]:
                source.replace(start, end)


def _definitions(source: Source, name: str) -> Iterator[tuple[int, int, str, str]]:
    """Of a class template and its specialisations: the range, the template's arguments, and the rest."""
    code = source.code
    for found in re.finditer(rf"\b(?:struct|class)\s+{name}\b\s*", code):
        after = source.after_angles(found.end()) if code[found.end()] == "<" else found.end()
        brace = source.find_outside_groups(";{", after)
        if code[brace : brace + 1] == "{":
            end = source.after_group(brace)
            start = _after_labels(source, source.statement_start(found.start()))
            yield start, source.find_outside_groups(";", end) + 1, code[found.end() : after], code[after:end]


def _after_labels(source: Source, start: int) -> int:
    labels = _LABELS.match(source.code, start)
    return labels.end() if labels else start


def _refusal(position: int, what: str) -> SourceError:
    return SourceError(
        position,
        f"opsbuild-unsupported: {what} (the emulator's types have none). "
        "Pass the memory as a template argument of its own, such as a TPosition.",
    )


def _settle_overloads(source: Source) -> None:
    try:
        declarations = outline(source)
    except SourceError:
        # Brackets that do not match are for the compiler to explain.
        return
    namesakes = defaultdict(list)
    for function in (each for each in declarations if each.name):
        namesakes[function.scope, function.owner, function.name].append(function)
    for functions in (each for each in namesakes.values() if len(each) > 1):
        if any(QUALIFIER.search(source.code, each.name_end, each.body or each.end) for each in functions):
            _settle_namesakes(source, [_read(source, function) for function in functions])


def _read(source: Source, function: Declaration) -> _Overload:
    code, start = source.code, _after_labels(source, function.start)
    opening = source.before_group(function.after_parameters)
    parameters = []
    for first, last in source.items(opening, function.after_parameters):
        text = code[first:last].partition("=")[0].strip()
        named = _NAMED.fullmatch(text)
        kind, name = (named[1] + named[3], named[2]) if named and named[1] else (text, "")
        parameters.append(_Parameter(_erased(kind), name, space_in(kind) if _INDIRECT.search(kind) else ""))
    # A member function may have one for its object.
    tail = code[function.after_parameters : function.body or function.end - 1]
    parameters.append(_Parameter("*", "this", space_in(tail.partition(":")[0])))
    head = _erased(_NO_TYPE.sub("", SIDE_KEYWORD.sub("", code[start:opening])))
    return _Overload(function, start, (head, *(each.type for each in parameters), _erased(tail)), parameters)


def _settle_namesakes(source: Source, overloads: list[_Overload]) -> None:
    alike = defaultdict(list)
    for overload in overloads:
        alike[overload.signature, bool(overload.function.body)].append(overload)
    groups = [group for group in alike.values() if _telling(group)]
    for group in groups:
        if group[0].function.body:
            _merge(source, group)
        else:
            for twin in group[1:]:
                source.replace(twin.start, twin.function.end)
    merged = {overload.start for group in groups for overload in group}
    for first, second in combinations((each for each in overloads if each.function.body), 2):
        if first.signature != second.signature and (telling := _confusable(source, first, second)):
            for own, other in ((first, second), (second, first)):
                if own.start not in merged:
                    source.insert(own.function.body + 1, _guard(own, other, telling))


def _telling(overloads: list[_Overload]) -> list[int]:
    """The parameters whose address spaces differ."""
    columns = zip(*(overload.parameters for overload in overloads), strict=True)
    return [index for index, column in enumerate(columns) if len({each.space for each in column}) > 1]


def _confusable(source: Source, first: _Overload, second: _Overload) -> list[int]:
    """The parameters that choose between the two on CANN, if the host's compiler could take either."""
    if len(first.parameters) != len(second.parameters):
        return []
    heads = " ".join(source.code[each.start : each.function.name_end] for each in (first, second))
    general = {"void", *re.findall(r"\b(?:class|typename)\s+(\w+)", heads)}
    telling = []
    for index in _telling([first, second]):
        one, other = first.parameters[index], second.parameters[index]
        pointees = {re.sub(r"^const|[*&]|const$", "", each.type) for each in (one, other)}
        if one.space and other.space and (len(pointees) == 1 or pointees & general):
            telling.append(index)
    return telling


def _test(names: _Overload, spaces: _Overload, telling: list[int]) -> str:
    """Whether the arguments of `names` lie where `spaces` wants them."""
    tests = []
    for index in telling:
        kind, name, _ = names.parameters[index]
        if name:
            address = name if re.search(r"[*\[]", kind.rpartition(">")[2]) else f"&{name}"
            space = spaces.parameters[index].space
            tests.append(f"::opsbuild::emu::SpaceOf({address}) == ::opsbuild::emu::Space::{space}")
    return " && ".join(tests) or "false"


def _guard(own: _Overload, other: _Overload, telling: list[int]) -> str:
    if own.function.is_constexpr:
        return ""
    return f' if ({_test(own, other, telling)}) ::opsbuild::emu::FailToChoose("{own.function.name}");'


def _merge(source: Source, twins: list[_Overload]) -> None:
    """The last one gets all the bodies, and chooses when it is called."""
    *others, last = twins
    for twin in others:
        function = twin.function
        source.replace(
            *((twin.start, function.end, "") if function.owner else (function.body, function.end, ";"))
        )
    texts = {
        (
            *(each.name for each in twin.parameters),
            _erased(source.text[twin.function.body : twin.function.end]),
        )
        for twin in twins
    }
    if len(texts) == 1:
        return
    function, telling = last.function, _telling(twins)
    if not all(last.parameters[index].name for index in telling):
        raise _refusal(
            last.start, f"overloading {function.name} on the address space of an unnamed parameter"
        )
    named = [(index, each.name) for index, each in enumerate(last.parameters[:-1]) if each.name]
    source.insert(function.body, "{" + "".join(f" auto& opsbuild_{n} = {name};" for n, name in named))
    for twin in others:
        own = [(n, twin.parameters[n].name) for n, _ in named if twin.parameters[n].name]
        bound = "".join(f" [[maybe_unused]] auto& {name} = opsbuild_{n};" for n, name in own)
        source.insert(function.body, f" if ({_test(last, twin, telling)}) {{{bound}")
        body = source.text[twin.function.body : twin.function.end]
        source.splice(function.body, function.body, source, twin.function.body, body)
        source.insert(function.body, "} else")
    source.insert(function.body, f" if ({_test(last, last, telling)}) ")
    source.insert(function.end, f' else ::opsbuild::emu::FailToChoose("{function.name}"); }}')
