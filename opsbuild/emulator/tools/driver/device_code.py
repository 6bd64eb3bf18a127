"""Which lines of a translated source run on the device, and the forms of it that the host's compiler gets."""

import re
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from opsbuild.emulator.tools.driver.assembly import Assembly, Call, Place
from opsbuild.emulator.tools.driver.casts import probe_casts
from opsbuild.emulator.tools.driver.outline import SIDE_KEYWORD, Declaration, outline
from opsbuild.emulator.tools.driver.scanning import Source, SourceError

_ALWAYS_INLINE = " __attribute__((always_inline)) "
# In characters other than spaces. Inlining every function of a large kernel takes GCC minutes.
_SMALL_BODY = 300
_CONSTEXPR = re.compile(r"\bconstexpr\b(?!\s*\()")
_INLINE = re.compile(r"\binline\b")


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
        self._on_device = [each for each in self.functions if each.body and each.side == "device"]
        # device_limits.h has chosen by the architecture.
        self.has_plain_scalar_unit = "struct CastTarget" in self.source.code
        self._resolved: dict[str, str] = {}

    def plain(self) -> str:
        return self._without_keywords(self.source.copy())

    def with_probes(self) -> str:
        if not self.has_plain_scalar_unit:
            return self.plain()
        source = self.source.copy()
        try:
            probe_casts(source, self._on_device)
        except SourceError:
            return self.plain()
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
        return function is not None and function.side == "device"

    def calls(self, assembly: Assembly) -> list[Call]:
        """Those that device functions make."""
        places = ((symbol, assembly.place_of(symbol)) for symbol in assembly.functions)
        callers = [symbol for symbol, place in places if place and self.is_device(place)]
        return [call for symbol in callers for call in assembly.calls(symbol, self.is_device)]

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
