"""Explicit specialisations inside a class, which GCC lacks, written as overloads.

A specialisation takes no part in the choice among overloads, and an overload does. So each is rewritten only
where that cannot change which function a call reaches, and is refused elsewhere.
"""

import re
from typing import NamedTuple

from opsbuild.emulator.tools.driver.scanning import Source, SourceError

_BRACE_OR_SPECIALIZATION = re.compile(r"[{}t](?:(?<=[{}])|(?<!\wt)emplate\s*<\s*>)")
_TEMPLATE = re.compile(r"\btemplate\s*(?=<)")
_OPERATOR = re.compile(r"\boperator\s*(?:\(\s*\)|\[\s*\]|[-+*/%^&|!=]+)")
_STATIC = re.compile(r"\bstatic\b")
_CLASS_HEAD = re.compile(r"\b(class|struct|union)\b[^()]*$")
_CLASS_NAME = re.compile(r"\s*(?:class|struct)\s+(\w+)\s*")
_PARAMETER = re.compile(r"(?P<kind>[^=]*[\s*&])(?P<name>\w+)\s*(?P<default>=.*)?", re.DOTALL)


class _Member(NamedTuple):
    """A declaration in a class, of the name that is specialised."""

    head: str
    template_parameters: list[str] | None
    parameters: list[str]


def rewrite_specializations(source: Source) -> bool:
    """Says whether any became an overload."""
    scopes: list[int] = []
    rewritten = False
    for found in source.find_in_users(_BRACE_OR_SPECIALIZATION):
        if found[0] == "{":
            scopes.append(found.start())
        elif found[0] == "}":
            del scopes[-1:]
        elif scopes and _CLASS_HEAD.search(source.code[source.statement_start(scopes[-1]) : scopes[-1]]):
            if named := _CLASS_NAME.match(source.code, found.end()):
                _rewrite_class(source, found, named, scopes[-1])
            else:
                _rewrite_function(source, found, scopes[-1])
            rewritten = True
        elif static := _STATIC.search(source.code, found.end(), _parameters_start(source, found.end())):
            # Outside a class, Clang ignores the word and GCC refuses it.
            source.replace(*static.span())
    return rewritten


def _rewrite_class(source: Source, header: re.Match[str], named: re.Match[str], scope: int) -> None:
    """`template <> struct S<half>` becomes `template <class T> requires (T is half) struct S<T>`."""
    name, opening = named[1], named.end()
    end = source.after_angles(opening)
    members = _members(source, scope, rf"\b(?:class|struct)\s+{name}\b(?!\s*<)")
    arguments = [source.one_line(*item) for item in source.items(opening, end)]
    parameters = _plain_parameters(header, name, members[:1], len(arguments))
    if any(member.template_parameters for member in _members(source, scope, rf"\b{name}\s*<.*>\s*(?::|$)")):
        raise _refusal(header, name, "it has a partial specialisation too")
    explicit = re.compile(rf"\btemplate\s*<\s*>\s*(?:class|struct)\s+{name}\b")
    first, *others = explicit.finditer(source.code, scope, source.after_group(scope))
    if others:
        # GCC mixes up specialisations that differ only in their constraints, so these get a spare parameter.
        if first.start() == header.start():
            _add_spare_parameter(source, name, scope)
        source.replace(header.start(), header.end(), "template <class OpsbuildSpare>")
        source.insert(end - 1, ", OpsbuildSpare")
        return
    source.replace(header.start(), header.end(), _constrained(parameters, arguments, [""] * len(arguments)))
    source.replace(opening, end, f"<{', '.join(parameter['name'] for parameter in parameters)}>")


def _add_spare_parameter(source: Source, name: str, scope: int) -> None:
    primary, default = re.compile(rf"\s*(?:class|struct)\s+{name}\b(?!\s*<)"), " = void"
    for header in _TEMPLATE.finditer(source.code, scope, source.after_group(scope)):
        if primary.match(source.code, end := source.after_angles(header.end())):
            source.insert(end - 1, f", class{default}")
            default = ""


def _rewrite_function(source: Source, header: re.Match[str], scope: int) -> None:
    """`template <> void f<half>()` becomes `template <class T> requires (T is half) void f()`."""
    bracket = _parameters_start(source, header.end())
    end = source.skip_back(bracket)
    opening = source.before_group(end) if source.code[end - 1] == ">" else end
    name = spelling = source.word_before(source.skip_back(opening))
    if operator := _OPERATOR.search(source.code, header.end(), opening):
        name = "".join(operator[0].split())
        spelling = r"\s*".join(["operator", *map(re.escape, name.removeprefix("operator"))])
    elif not name:
        raise _refusal(header, "this member", "it is an operator")
    members = _members(source, scope, rf"(?<![\w=.]){spelling}\s*\(|\busing\b.*::\s*{spelling}\s*$")
    overloads = [member for member in members if member.template_parameters != []]
    if len(overloads) != 1:
        raise _refusal(header, name, "it is overloaded")
    primary = overloads[0]

    own = source.items(bracket, source.after_group(bracket))
    for (start, stop), general in zip(own, primary.parameters, strict=False):
        kind, _, default = general.partition("=")
        # An array binds to the template's reference as it is, and would decay to fit the overload.
        if "&" in kind and source.code.count("*", start, stop) > kind.count("*"):
            raise _refusal(header, name, "it takes a pointer by reference")
        if default:
            source.insert(stop, f" = {default}")
    # A specialisation is static if its template is, without saying so.
    is_static = _STATIC.search(primary.head) and not _STATIC.search(source.code, header.end(), opening)
    static = "static " if is_static else ""

    if opening == end:
        if re.search(rf"\b{spelling}\s*<", source.code):
            raise _refusal(header, name, "its template arguments are given elsewhere, and not here")
        source.replace(header.start(), header.end(), static)
        return
    arguments = [source.one_line(*item) for item in source.items(opening, end)]
    parameters = _plain_parameters(header, name, overloads, len(arguments))
    # A default stands in for deduction, as the function's parameters no longer name the template's.
    deducible = set(re.findall(r"\w+", " ".join(each.partition("=")[0] for each in primary.parameters)))
    defaults = [
        parameter["default"]
        if parameter["default"] and parameter["name"] not in deducible
        else f"= {argument}"
        for parameter, argument in zip(parameters, arguments, strict=True)
    ]
    source.replace(header.start(), header.end(), _constrained(parameters, arguments, defaults) + static)
    source.replace(opening, end)


def _refusal(header: re.Match[str], name: str, reason: str) -> SourceError:
    return SourceError(
        header.start(),
        f"opsbuild-unsupported: specialising {name} inside its class (GCC lacks that, and {reason}). "
        "Use `if constexpr` or an overload, or set CXX=clang++.",
    )


def _constrained(parameters: list[re.Match[str]], arguments: list[str], defaults: list[str]) -> str:
    declared, conditions = [], []
    for parameter, argument, default in zip(parameters, arguments, defaults, strict=True):
        name = parameter["name"]
        declared.append(f"{parameter['kind']} {name} {default}")
        is_type = parameter["kind"].strip() in ("class", "typename")
        conditions.append(f"__is_same({name}, {argument})" if is_type else f"{name} == ({argument})")
    return f"template <{', '.join(declared)} > requires ({' && '.join(conditions)}) "


def _plain_parameters(
    header: re.Match[str], name: str, primary: list[_Member], count: int
) -> list[re.Match[str]]:
    texts = [text for member in primary for text in member.template_parameters or []]
    parameters = [found for text in texts if "..." not in text and (found := _PARAMETER.fullmatch(text))]
    if not count or not count == len(texts) == len(parameters):
        raise _refusal(header, name, "not every template parameter has a name and one argument")
    return parameters


def _members(source: Source, scope: int, pattern: str) -> list[_Member]:
    """The class's own declarations whose head, before any body or initialiser, matches."""
    declares = re.compile(pattern, re.DOTALL)
    members, start, last = [], scope + 1, source.after_group(scope) - 1
    while (stop := source.find_outside_groups(";{", start)) < last:
        template_parameters = None
        if header := _TEMPLATE.search(source.code, start, stop):
            start = source.after_angles(header.end())
            template_parameters = [source.one_line(*item) for item in source.items(header.end(), start)]
        bracket = _parameters_start(source, start)
        if declares.search(source.code, start, min(bracket + 1, stop)):
            items = source.items(bracket, source.after_group(bracket)) if bracket < stop else []
            parameters = [source.one_line(*item) for item in items]
            members.append(_Member(source.code[start:stop], template_parameters, parameters))
        start = source.after_group(stop) if source.code[stop] == "{" else stop + 1
    return members


def _parameters_start(source: Source, position: int) -> int:
    """Brackets straight after `operator` are its name."""
    while True:
        position = source.find_outside_groups("(<;{", position)
        word = source.word_before(source.skip_back(position))
        if source.code[position : position + 1] == "<":
            position = position + 2 if word == "operator" else source.after_angles(position)
        elif word in ("__attribute__", "decltype", "operator"):
            position = source.after_group(position)
        else:
            return position
