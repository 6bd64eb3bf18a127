"""Constants, types and shared functions that the host's pass defines differently from the device's.

Host code gets a copy of its own under another name. A class's members cannot be copied, so those are refused.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from opsbuild.emulator.tools.driver.outline import Declaration
from opsbuild.emulator.tools.driver.scanning import Source, SourceError

SUFFIX = "_on_host"

_WORD = re.compile(r"[A-Za-z_]\w*")
_NO_NAME = re.compile(r"\s*(?:using\s+namespace|static_assert|friend|extern)\b|\s*using\b[^=]*$")
_ENUM = re.compile(r"\benum\s+(class\s+|struct\s+)?(\w*)[^{]*\{([^}]*)\}\s*(\w*)")
_DECLARATOR = re.compile(r"(\w+)\s*(?:\[[^\]]*\]\s*)*$")
_FIXED = re.compile(r"\b(?:const|constexpr|using|typedef|enum|thread_local)\b")
_NO_STORAGE = re.compile(r"\b(?:static|using|typedef|enum)\b")


def declared_names(source: Source, declaration: Declaration) -> list[str]:
    code, (start, end) = source.code, declaration[:2]
    if declaration.name:
        return [declaration.name] if is_shared(declaration) and declaration.name != "operator" else []
    if code[end - 1 : end] != ";" or _NO_NAME.match(code[start:end]):
        return []
    if enum := _ENUM.search(code, start, end):
        enumerators = [] if enum[1] else re.findall(r"(?:^|,)\s*(\w+)", enum[3])
        return [name for name in (enum[2], enum[4], *enumerators) if name]
    names = []
    for first, last in source.items(start - 1, end):
        while (stop := source.find_outside_groups("<={;", first)) < last and code[stop] == "<":
            first = source.after_angles(stop)
        if found := _DECLARATOR.search(code, first, min(stop, last)):
            names.append(found[1])
    return names


def is_shared(function: Declaration) -> bool:
    return function.side == "both" or (function.side == "host" and function.is_constexpr)


def is_hosts(source: Source, declaration: Declaration) -> bool:
    """Device code can neither call such a function nor use such a variable."""
    if declaration.name:
        return declaration.side == "host" and not declaration.is_constexpr
    is_variable = not declaration.owner and source.code[declaration.end - 1 : declaration.end] == ";"
    return is_variable and not _FIXED.search(source.code, declaration.start, declaration.end)


class _Entity(NamedTuple):
    declaration: Declaration
    names: list[str]
    words: set[str]


class HostVersions:
    def __init__(self, host: Source, declarations: list[Declaration], differing: set[Declaration]) -> None:
        """`differing` are those of the host's declarations that the device's pass has in another form."""
        self._host, self._declarations = host, declarations
        self.copied: set[Declaration] = set()
        self._names: set[str] = set()
        self._namespaces = {""}
        if any(declared_names(host, each) and not is_hosts(host, each) for each in differing):
            self._follow(differing)

    def _follow(self, differing: set[Declaration]) -> None:
        host = self._host
        relevant = [each for each in self._declarations if each.side != "device"]
        users = [each for each in relevant if is_hosts(host, each)]
        entities = [
            _Entity(each, names, self._words([each]))
            for each in relevant
            if not is_hosts(host, each) and (names := declared_names(host, each))
        ]
        changed = _closure([each for each in entities if each.declaration in differing], entities)
        used, needed = self._words(users), []
        while more := [each for each in changed if each not in needed and self._is_used(each, used)]:
            needed += more
            used = used.union(*(each.words for each in more))
        for entity in needed:
            if entity.declaration.owner:
                raise _refusal(entity.declaration.start, f"{entity.declaration.owner}::{entity.names[0]}")
        self._names = {name for entity in needed for name in entity.names}
        for entity in (each for each in entities if self._names & set(each.names)):
            if not entity.declaration.owner:
                self.copied.add(entity.declaration)
                self._names.update(entity.names)
                self._namespaces.add(entity.declaration.scope.rpartition("/")[2])
            elif any(user.owner == entity.declaration.owner for user in users):
                # Its methods could mean either.
                raise _refusal(entity.declaration.start, entity.names[0])

    def _is_used(self, entity: _Entity, used: set[str]) -> bool:
        declaration = entity.declaration
        if not declaration.owner:
            return not used.isdisjoint(entity.names)
        if declaration.name or _NO_STORAGE.search(self._host.code, declaration.start, declaration.end):
            return declaration.owner in used and not used.isdisjoint(entity.names)
        # It changes the layout, which the host has no use for in a class of device code.
        methods = (each for each in self._declarations if each.scope == declaration.scope)
        return declaration.owner in used and all(each.side != "device" for each in methods)

    def _words(self, declarations: Iterable[Declaration]) -> set[str]:
        return {
            word for each in declarations for word in _WORD.findall(self._host.code, each.start, each.end)
        }

    def text(self, start: int, end: int) -> str:
        """That part of the host's pass, with the names of the copies."""
        code, pieces = self._host.code, []
        for word in _WORD.finditer(code, start, end) if self._names else ():
            if word[0] in self._names and self._is_unowned(word.start()):
                pieces += [self._host.text[start : word.end()], SUFFIX]
                start = word.end()
        return "".join([*pieces, self._host.text[start:end]])

    def _is_unowned(self, position: int) -> bool:
        host = self._host
        end = host.skip_back(position)
        if host.code.endswith("::", 0, end):
            return host.code[end - 3] != ">" and host.word_before(end - 2) in self._namespaces
        return not host.code.endswith((".", "->"), 0, end)


def _closure(changed: list[_Entity], entities: list[_Entity]) -> list[_Entity]:
    """With whatever is made from them. Outside its class, a member is named with the class."""
    found = {each.declaration: each for each in changed}
    while changed:
        newer, changed = changed, []
        for entity in (each for each in entities if each.declaration not in found):
            if any(_uses(entity, other) for other in newer):
                changed.append(entity)
                found[entity.declaration] = entity
    return list(found.values())


def _uses(entity: _Entity, other: _Entity) -> bool:
    owner = other.declaration.owner
    is_visible = not owner or owner in entity.words or entity.declaration.scope == other.declaration.scope
    return is_visible and not entity.words.isdisjoint(other.names)


def _refusal(position: int, name: str) -> SourceError:
    return SourceError(
        position,
        f"opsbuild-unsupported: host code that uses {name}, which the host's pass and the device's define "
        "differently (both sides share one copy of a class). Give each side a name of its own.",
    )
