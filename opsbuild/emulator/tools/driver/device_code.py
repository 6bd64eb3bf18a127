"""Which lines of a translated source run on the device, and the forms of it that the host's compiler gets."""

import re
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from opsbuild.emulator.tools.driver.assembly import Assembly, Call, Place
from opsbuild.emulator.tools.driver.casts import probe_assigned_braces, probe_calls, probe_casts
from opsbuild.emulator.tools.driver.outline import SIDE_KEYWORD, Declaration, outline
from opsbuild.emulator.tools.driver.scanning import Source, SourceError
from opsbuild.emulator.tools.driver.simt import is_all_simt

_ALWAYS_INLINE = " __attribute__((always_inline)) "
# In characters other than spaces. Inlining every function of a large kernel takes GCC minutes.
_SMALL_BODY = 300
_CONSTEXPR = re.compile(r"\bconstexpr\b(?!\s*\()")
_INLINE = re.compile(r"\binline\b")
_CALLED = re.compile(r"(?<![\w.>])(\w+)\(")
_MATH = (
    "exp",
    "exp2",
    "log",
    "log2",
    "log10",
    "pow",
    "sin",
    "cos",
    "tan",
    "tanh",
    "erf",
    "floor",
    "ceil",
    "round",
)
_LIBRARY_NAMES = {"malloc", "free", "rand", *_MATH, *(f"{name}f" for name in _MATH)}
_DOUBLE_LITERAL = re.compile(r"(?<![\w.'])(?:(?:\d+\.\d*|\.\d+)(?:[eE][-+]?\d+)?|\d+[eE][-+]?\d+)(?![\w.'])")
# The host's library may have these only for double.
_FLOAT_ON_DEVICE = re.compile(r"(?<![\w.:>])(?:fabs|sqrt)(?=\s*\()")
_VECTOR_FUNCTION = re.compile(r"__sim[dt]_(?:vf|callee)__")


class DeviceCode:
    def __init__(self, source: Source) -> None:
        self.source = source
        self._keywords = [
            found
            for found in SIDE_KEYWORD.finditer(self.source.code)
            if not self.source.word_before(found.start())
        ]
        try:
            self.functions = [declaration for declaration in outline(self.source) if declaration.name]
        except SourceError:
            # Brackets that do not match are for the compiler to explain.
            self.functions = []
        self._on_device = [each for each in self.functions if each.body and each.side != "host"]
        self._reached: set[Declaration] = set()
        self._resolved: dict[str, str] = {}

    def plain(self) -> str:
        return self._without_keywords(self.source.copy())

    def with_probes(self) -> str:
        source = self.source.copy()
        try:
            probe_casts(source, self._on_device)
            probe_assigned_braces(source, self._on_device)
            probe_calls(source, self._on_device, self._host_names(is_constexpr=True))
        except SourceError:
            return self.plain()
        self._keep_suspects(source)
        return self._without_keywords(source)

    def _host_names(self, *, is_constexpr: bool) -> set[str]:
        """Of the user's host functions that have no namesake for the device."""
        named = [each for each in self.functions if each.name not in ("operator", each.owner)]
        hosts = {each.name for each in named if each.side == "host" and each.is_constexpr == is_constexpr}
        return hosts - {each.name for each in named if each.side != "host"}

    def _keep_suspects(self, source: Source) -> None:
        """The checks read the assembly, which has no inline function that nothing uses."""
        names = self._host_names(is_constexpr=False) | _LIBRARY_NAMES
        for function in (each for each in self._on_device if each.side == "device" and not each.is_template):
            if not names.isdisjoint(_CALLED.findall(source.code, function.body, function.end)):
                for keyword in SIDE_KEYWORD.finditer(source.code, function.start, function.name_end):
                    source.insert(keyword.start(), " __attribute__((used)) ")

    def with_inexact_literals(self, suspects: Iterable[Place]) -> str:
        """A compiler does `x * 0.5` in float, where that gives the same. It cannot with these."""
        source = self.source.copy()
        for function in {function for place in suspects for function in self.functions_at(place)}:
            for found in _DOUBLE_LITERAL.finditer(source.code, function.body, function.end):
                source.replace(*found.span(), f"({found[0]} + 0x1.0000004p-10)")
            for found in _FLOAT_ON_DEVICE.finditer(source.code, function.body, function.end):
                source.replace(*found.span(), f"__builtin_{found[0]}f")
        return self._without_keywords(source)

    def inlined(self, toolkit: Path, suspects: Iterable[Place]) -> str:
        """Lets constants reach these lines. The emulator's APIs stay calls, so their insides do not count."""
        source = self.source.copy()
        chosen = {function for place in suspects for function in self.functions_at(place)}
        for function in self._on_device if chosen else ():
            if (
                function not in chosen
                and len("".join(source.code[function.body : function.end].split())) > _SMALL_BODY
            ):
                continue
            keywords = list(SIDE_KEYWORD.finditer(source.code, function.start, function.name_end))
            if keywords and all(keyword[0] != "__global__" for keyword in keywords):
                source.insert(keywords[0].start(), _ALWAYS_INLINE)
        for file, start, end in source.file_ranges():
            is_half = file.endswith("/opsbuild_emu/half.h")
            if is_half or not file.startswith(f"{toolkit}/"):
                for pattern in (_CONSTEXPR, _INLINE) if is_half else (_CONSTEXPR,):
                    for found in pattern.finditer(source.code, start, end):
                        source.insert(found.end(), _ALWAYS_INLINE)
        return self._without_keywords(source)

    def function_at(self, place: Place) -> Declaration | None:
        """None too where a macro has put functions of both sides on one line."""
        found = self._functions_by_line.get(place, [])
        return found[0] if len({function.side for function in found}) == 1 else None

    def functions_at(self, place: Place) -> list[Declaration]:
        return self._functions_by_line.get(place, [])

    def is_device(self, place: Place) -> bool:
        function = self.function_at(place)
        return function is not None and (function.side == "device" or function in self._reached)

    def read(self, text: str) -> Assembly:
        """This code's assembly. From now on, the shared functions that it calls count as the device's."""
        assembly = Assembly(text, self.resolve)
        places = ((symbol, assembly.place_of(symbol)) for symbol in assembly.functions)
        shared = {
            symbol: function
            for symbol, place in places
            if place and (function := self.function_at(place)) and function.side == "both"
        }
        unreached, callers = set(shared), self._callers(assembly) if shared else []
        while callers:
            reached = assembly.callees(callers.pop()) & unreached
            unreached -= reached
            callers += reached
        # A template's lines cannot tell an instance that only the host has from the others.
        self._reached = set(shared.values()) - {shared[symbol] for symbol in unreached}
        return assembly

    def is_scalar(self, place: Place) -> bool:
        """Whether it runs on the scalar unit, and not in a vector function."""
        function = self.function_at(place)
        if function is None or not self.is_device(place) or is_all_simt(self.source):
            return False
        return not _VECTOR_FUNCTION.search(self.source.code, function.start, function.name_end)

    def addresses(self, assembly: Assembly) -> list[Call]:
        """The functions whose addresses device functions take."""
        return [taken for symbol in self._callers(assembly) for taken in assembly.addresses(symbol)]

    def _callers(self, assembly: Assembly) -> list[str]:
        places = ((symbol, assembly.place_of(symbol)) for symbol in assembly.functions)
        return [symbol for symbol, place in places if place and self.is_device(place)]

    def calls(self, assembly: Assembly) -> list[Call]:
        """Those that device functions make."""
        return [call for symbol in self._callers(assembly) for call in assembly.calls(symbol, self.is_device)]

    def resolve(self, recorded: str) -> str:
        """The file that a compiler means. A prefix map or a compiler cache may have changed its folders."""
        if recorded not in self._resolved:
            parts = recorded.split("/")
            files = self._files_by_name.get(parts[-1], [])
            self._resolved[recorded] = max(files, key=lambda file: _likeness(file, parts), default=recorded)
        return self._resolved[recorded]

    def _without_keywords(self, source: Source) -> str:
        for keyword in self._keywords:
            source.replace(*keyword.span())
        return source.edited()

    @cached_property
    def _files_by_name(self) -> dict[str, list[str]]:
        files: dict[str, list[str]] = {}
        for file in dict.fromkeys(file for file, _, _ in self.source.file_ranges()):
            files.setdefault(file.rpartition("/")[2], []).append(file)
        return files

    @cached_property
    def _functions_by_line(self) -> dict[Place, list[Declaration]]:
        functions: dict[Place, list[Declaration]] = {}
        for function in (each for each in self.functions if each.body):
            for place in self.source.places(function.start, function.end):
                functions.setdefault(place, []).append(function)
        return functions


def _likeness(file: str, parts: list[str]) -> tuple[int, int]:
    """How many of the last names agree, and then how little is left over."""
    own = file.split("/")
    same = 0
    while same < min(len(own), len(parts)) and own[-1 - same] == parts[-1 - same]:
        same += 1
    return same, same - len(own)
