"""Which objects a kernel needs. Combinations share one unless the source reads a macro that differs."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from opsbuild.emulator.tools.driver.toolkit import Pass
from opsbuild.emulator.tools.operators.kernel_compiler import ONLY_ITS_KEY, Built, KernelCompiler
from opsbuild.emulator.tools.operators.kernel_scan import Scan
from opsbuild.emulator.tools.operators.kernel_source import (
    OLDER_KERNEL_TYPES,
    Entry,
    entry_table,
    parameter_macros,
)
from opsbuild.emulator.tools.operators.macro_text import integer
from opsbuild.emulator.tools.operators.support import Json
from opsbuild.emulator.tools.operators.template_keys import INPUT_BIAS, OUTPUT_BIAS, TemplateKey
from opsbuild.errors import OpsbuildError

# A kernel with more characters of its own code than this takes longer than the toolkit's headers do.
LARGE_KERNEL = 48_000
# Template keys in one object: enough to share the headers' cost, or few enough to waste little.
KEYS_IN_OBJECT, KEYS_IN_LARGE_OBJECT, KEYS_IN_OBJECT_ON_DEMAND = 32, 8, 4


class Variant(NamedTuple):
    macros: tuple[tuple[str, str], ...]
    entries: tuple[Entry, ...]
    keys: tuple[str, ...]  # Empty if only the compiler can tell their values.
    passes: tuple[Pass | None, ...]
    structs: str
    is_mixed: bool
    purpose: str


class _Kernel(NamedTuple):
    """The source as one combination sees it."""

    macros: dict[str, str]
    scan: Scan
    entries: list[Entry]

    @property
    def is_large(self) -> bool:
        return self.scan.size > LARGE_KERNEL

    def groups(self, template_keys: int) -> list[list[Entry]]:
        """The entries that may share an object."""
        has_many_structs = not self.scan.tiling_struct and any(entry.tiling_struct for entry in self.entries)
        size = len(self.entries) if self.scan.template_keys is None else template_keys
        size = 1 if self.scan.needs_constant_key or has_many_structs else size
        return [self.entries[start : start + size] for start in range(0, len(self.entries), size)]


class Variants:
    def __init__(
        self, description: Json, compiler: KernelCompiler, host_structs: Callable[[], tuple[str, str]]
    ) -> None:
        self._description, self._compiler, self._host_structs = description, compiler, host_structs
        self._scans: list[tuple[dict[str, str], Scan]] = []

    def of(self, combination: int) -> list[Variant]:
        """Those of every key."""
        kernel = self._kernel(combination)
        groups = kernel.groups(KEYS_IN_LARGE_OBJECT if kernel.is_large else KEYS_IN_OBJECT)
        return [self._shared(kernel, group) for group in groups]

    def all_keys(self) -> dict[str, str]:
        """Those of every combination, each with its instance if the kernel is a template."""
        function, combinations = self._description["entry"], range(self._description["combinations"])
        entries = (entry for combination in combinations for entry in self._kernel(combination).entries)
        return {entry.key: entry.callee(function) if entry.arguments else "" for entry in entries}

    def for_launch(self, combination: int, key: str) -> list[Variant]:
        """The one that has the key, or none if the kernel does not name it."""
        kernel = self._kernel(combination)
        entries = [entry for entry in kernel.entries if entry.key == key or not entry.key.isdecimal()]
        if not entries:
            return []
        if kernel.is_large or kernel.scan.needs_constant_key:
            # Where the kernel type is inferred from the instructions, those of every key count.
            is_typed = all(entry.kernel_type for entry in entries)
            can_drop = is_typed or kernel.scan.is_mixed or not kernel.scan.may_use_cube
            return [self._variant(kernel, entries, key, {ONLY_ITS_KEY: "1"} if can_drop else {})]
        groups = kernel.groups(KEYS_IN_OBJECT_ON_DEMAND)
        return [self._shared(kernel, group) for group in groups if entries[0] in group]

    def cheap_sample(self, combination: int) -> list[Variant]:
        """One that a launch may need, or none if a wrong guess would cost much."""
        kernel = self._kernel(combination)
        if kernel.is_large or not kernel.entries:
            return []
        key = kernel.entries[0].key
        if key.isdecimal():
            return self.for_launch(combination, key)
        return [self._shared(kernel, kernel.groups(KEYS_IN_OBJECT_ON_DEMAND)[0])]

    def build(self, variant: Variant) -> dict[str, Built]:
        """Its objects, by the kind of core that runs each."""
        table = entry_table(
            self._description,
            variant.entries,
            is_mixed=variant.is_mixed,
            counts_keys=self._compiler.counts_lines,
        )
        return {
            core or "both": self._compiler.build(
                dict(variant.macros), core, variant.structs, table, variant.purpose
            )
            for core in variant.passes
        }

    def _shared(self, kernel: _Kernel, group: list[Entry]) -> Variant:
        return self._variant(kernel, group, group[0].key if kernel.scan.needs_constant_key else "", {})

    def _variant(
        self, kernel: _Kernel, group: list[Entry], constant_key: str, more: dict[str, str]
    ) -> Variant:
        scan, defined = kernel.scan, {**kernel.macros, **more}
        structs, default_struct = "", scan.tiling_struct
        if not scan.has_own_tiling and not any(entry.tiling_struct for entry in kernel.entries):
            structs, default_struct = self._host_structs()
        if struct := default_struct or group[0].tiling_struct:
            defined["OPSBUILD_TILING_STRUCT"] = struct
        if any(name.endswith("/graph/types.h") for name in scan.inputs):
            defined["OPSBUILD_LATE_TYPE_IDS"] = "1"
        if constant_key:
            defined["TILING_KEY_VAR"] = (
                f"{constant_key}UL" if constant_key.isdecimal() else f"({constant_key})"
            )
        keys = (constant_key,) if constant_key else tuple(entry.key for entry in group)
        dtypes = ", ".join(f"{name}={value}" for name, value in kernel.macros.items())
        return Variant(
            macros=tuple(defined.items()),
            entries=tuple(group),
            keys=keys if all(key.isdecimal() for key in keys) else (),
            passes=_passes(scan, group),
            structs=structs,
            is_mixed=scan.is_mixed,
            purpose=f" with {dtypes}" if dtypes else "",
        )

    def _kernel(self, combination: int) -> _Kernel:
        combination = self._description["compiled_as"][combination]
        macros, scan = self._scan(parameter_macros(self._description, combination))
        return _Kernel(macros, scan, list(self._entries(scan, combination)))

    def _scan(self, macros: dict[str, str]) -> tuple[dict[str, str], Scan]:
        """The macros that the source reads, and what it says with them."""
        for used, scan in self._scans:
            if used.items() <= macros.items():
                return used, scan
        scan = self._compiler.scan(macros, "vector")
        if scan.depends_on_core:
            scan = self._compiler.scan(macros, "cube").joined(scan)
        used = {name: value for name, value in macros.items() if scan.uses(name)}
        self._scans.append((used, scan))
        return used, scan

    def _entries(self, scan: Scan, combination: int) -> Iterator[Entry]:
        def kernel_type(key: str, selected: str = "") -> str:
            named = (selected, scan.kernel_types.get(key), scan.kernel_types.get("default"))
            return next((name for name in named if name and name not in OLDER_KERNEL_TYPES), "")

        for key in scan.template_keys or []:
            if self._holds(key, combination):
                number = str(key.key)
                yield Entry(
                    number, tuple(key.arguments), kernel_type(number, key.kernel_type), key.tiling_struct
                )
        if scan.template_keys is None:
            texts = (
                text if (value := integer(text)) is None else str(value) for text in scan.key_expressions
            )
            for text in dict.fromkeys(texts) or ["0"]:
                yield Entry(text, (), kernel_type(text))

    def _holds(self, key: TemplateKey, combination: int) -> bool:
        for aspect, bound, value in key.conditions:
            side, index = (
                ("outputs", bound - OUTPUT_BIAS) if bound >= OUTPUT_BIAS else ("inputs", bound - INPUT_BIAS)
            )
            if index >= len(self._description[side]):
                raise OpsbuildError(
                    f"ASCENDC_TPL_ARGS_DECL refers to number {index} of the {side}, and there is none"
                )
            if self._description[side][index][aspect][combination] != value:
                return False
        return True


def _passes(scan: Scan, entries: list[Entry]) -> tuple[Pass | None, ...]:
    if not scan.depends_on_core:
        return (None,)
    ratios = {entry.ratio for entry in entries}
    return ("vector",) if ratios == {(0, 1)} else ("cube",) if ratios == {(1, 0)} else ("cube", "vector")
