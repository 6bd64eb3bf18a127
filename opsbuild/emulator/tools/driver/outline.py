"""The declarations of the user's code, outside any function's body, and where each function runs."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from opsbuild.emulator.tools.driver.scanning import Source

Side = Literal["host", "device", "both"]

SIDE_KEYWORD = re.compile(r"__(?:global|aicore|host|host_aicore|sim[dt]_vf|sim[dt]_callee)__\b")
_NOT_NAMES = {"__attribute__", "alignas", "decltype", "__mix__", "__schedmode__", "__asm__", "static_assert"}
_NOT_NAMES |= {"__launch_bounds__", "__maxnreg__"}
_NAMESPACE = re.compile(r'\s*(?:(?:inline\s+)?namespace\b|extern\s*"+\s*$)')
_CLASS = re.compile(
    r"(?<!enum )\b(?:class|struct|union)\b(?:\s*(?:__attribute__|alignas)\s*\(.*?\)+)*\s*(\w*)"
)
_INNER = re.compile(r"(?:namespace\s+|::\s*)(\w+)")
_OPERATOR_WORD = re.compile(r"operator(?<!\woperator)\b")
_OPERATOR = re.compile(r"\s*(?:\(\s*\))?[^(;{]*")
_CONSTEXPR = re.compile(r"constexpr(?<!\wconstexpr)\b")
_TOKEN = re.compile(r"\S")


class Declaration(NamedTuple):
    """It may also be a brace that opens or closes a namespace or a class, with what leads up to it."""

    start: int
    end: int
    # But for `owner` and `scope`, the rest is for functions only. An operator's name is "operator".
    name: str = ""
    name_end: int = 0
    after_parameters: int = 0
    owner: str = ""  # Its class.
    side: Side = "host"
    # An unmarked one may still serve the device's constant expressions.
    is_constexpr: bool = False
    body: int = 0  # The opening brace, if it has one.
    scope: str = ""  # The same for two functions only if they are in one namespace or one class.
    is_template: bool = False  # Or a member of one.


def outline(source: Source) -> list[Declaration]:
    return list(_Reader(source.only_users()).declarations())


class _Reader:
    def __init__(self, source: Source) -> None:
        self._source, self._code = source, source.code
        self._scopes: list[str] = []
        self._path: list[str] = []
        self._templates: list[bool] = []
        self._classes: set[str] = set()

    def declarations(self) -> Iterator[Declaration]:
        position = 0
        while token := _TOKEN.search(self._code, position):
            declaration = self._read(token.start())
            yield declaration
            position = declaration.end

    def _read(self, start: int) -> Declaration:
        source, code = self._source, self._code
        position = after_templates = start
        owner, scope = self._scopes[-1] if self._scopes else "", "".join(self._path)
        while (position := source.find_outside_groups("(<=;{", position)) < len(code):
            character, word_end = code[position], source.skip_back(position)
            word = source.word_before(word_end)
            if operator := _OPERATOR_WORD.search(code, after_templates, position):
                name_end = operator.end()
                symbol = _OPERATOR.match(code, name_end)
                if symbol and code[symbol.end() : symbol.end() + 1] == "(":
                    return self._function(start, "operator", name_end, symbol.end())
            if character == "<":
                position = source.after_angles(position)
                after_templates = position if word == "template" else after_templates
            elif character == "(" and (not word or word in _NOT_NAMES) and code[word_end - 1] != ">":
                position = source.after_group(position)
            elif character == "(":
                name_end = word_end if word else source.skip_back(source.before_group(word_end))
                return self._function(start, source.word_before(name_end), name_end, position)
            elif character == "{" and self._opens_scope(code[after_templates:position], position):
                self._templates.append(after_templates != start)
                break
            elif character in "={":
                position = source.find_outside_groups(";", position)
                break
            else:
                if character == "}":
                    del self._scopes[-1:], self._path[-1:], self._templates[-1:]
                break
        return Declaration(start, position + 1, owner=owner, scope=scope)

    def _opens_scope(self, head: str, brace: int) -> bool:
        if named := _CLASS.search(head):
            self._classes.add(named[1])
        elif not _NAMESPACE.match(head):
            return False
        self._scopes.append(named[1] if named else "")
        self._path.append(f"/{brace}" if named else "".join(f"/{name}" for name in _INNER.findall(head)))
        return True

    def _function(self, start: int, name: str, name_end: int, parameters: int) -> Declaration:
        source, code = self._source, self._code
        after = source.after_group(parameters)
        stop = source.find_outside_groups(";{", after)
        # A constructor may initialise its members with braces.
        while code[stop : stop + 1] == "{" and re.match(
            r"[^:]*:[^:].*[\w>]\s*$", code[after:stop], re.DOTALL
        ):
            stop = source.find_outside_groups(";{", source.after_group(stop))
        body = stop if code[stop : stop + 1] == "{" else 0
        head = code[start:stop]
        keywords = set(SIDE_KEYWORD.findall(head))
        is_shared = keywords & {"__host_aicore__", "__host__"}
        return Declaration(
            start,
            source.after_group(body) if body else stop + 1,
            name,
            name_end,
            after,
            self._owner(name_end - len(name)),
            "host" if keywords <= {"__host__"} else "both" if is_shared else "device",
            _CONSTEXPR.search(head) is not None,
            body,
            "".join(self._path),
            any(self._templates) or "template" in code[start:name_end],
        )

    def _owner(self, name_start: int) -> str:
        source = self._source
        end = source.skip_back(name_start - (self._code[name_start - 1] == "~"))
        if not self._code.endswith("::", 0, end):
            return self._scopes[-1] if self._scopes else ""
        end = source.skip_back(end - 2)
        if self._code[end - 1] == ">":
            end = source.skip_back(source.before_group(end))
        qualifier = source.word_before(end)
        return qualifier if qualifier in self._classes else ""
