"""The C++ around a kernel's entry file: its dtype macros, its tiling structs, and the table of its keys."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from opsbuild.emulator.tools.coverage.probes import key_mark
from opsbuild.emulator.tools.operators.definition import constant_names
from opsbuild.emulator.tools.operators.support import Json
from opsbuild.errors import OpsbuildError

CPP_TYPES = {
    **{f"DT_{sign.upper()}INT{bits}": f"{sign}int{bits}_t" for sign in ("", "u") for bits in (8, 16, 32, 64)},
    "DT_FLOAT": "float",
    "DT_FLOAT16": "half",
    "DT_BF16": "bfloat16_t",
    "DT_DOUBLE": "double",
    "DT_BOOL": "bool",
    "DT_UINT1": "uint1b_t",
    "DT_INT2": "int2b_t",
    "DT_INT4": "int4b_t",
    "DT_COMPLEX32": "complex32",
    "DT_COMPLEX64": "complex64",
    "DT_HIFLOAT8": "hifloat8_t",
    "DT_FLOAT8_E5M2": "fp8_e5m2_t",
    "DT_FLOAT8_E4M3FN": "fp8_e4m3fn_t",
    "DT_FLOAT8_E8M0": "fp8_e8m0_t",
    "DT_FLOAT4_E2M1": "fp4x2_e2m1_t",
    "DT_FLOAT4_E1M2": "fp4x2_e1m2_t",
}
_CORE_RATIOS = {
    "KERNEL_TYPE_AIV_ONLY": (0, 1),
    "KERNEL_TYPE_MIX_AIV_1_0": (0, 1),
    "KERNEL_TYPE_AIC_ONLY": (1, 0),
    "KERNEL_TYPE_MIX_AIC_1_0": (1, 0),
    "KERNEL_TYPE_MIX_AIC_1_1": (1, 1),
    "KERNEL_TYPE_MIX_AIC_1_2": (1, 2),
}
# CANN passes over the types of older chips, so that one kernel may serve those too.
OLDER_KERNEL_TYPES = {
    f"KERNEL_TYPE_{name}" for name in ("AICORE", "VECTORCORE", "MIX_AICORE", "MIX_VECTOR_CORE")
}


class Entry(NamedTuple):
    """One way into the kernel."""

    key: str  # A C++ expression.
    arguments: Sequence[int | str]
    kernel_type: str
    tiling_struct: str = ""

    def callee(self, function: str) -> str:
        template = ", ".join(
            CPP_TYPES.get(a, "void") if isinstance(a, str) else str(a) for a in self.arguments
        )
        return function + (f"<{template}>" if self.arguments else "")

    @property
    def ratio(self) -> tuple[int, int]:
        """Its cube and vector cores, or (0, 0) if the kernel leaves them to be inferred."""
        if self.kernel_type and self.kernel_type not in _CORE_RATIOS:
            raise OpsbuildError(
                f"opsbuild-unsupported: {self.kernel_type} (it is not a kernel type of this SoC)"
            )
        return _CORE_RATIOS.get(self.kernel_type, (0, 0))


def parameter_macros(description: Json, combination: int) -> dict[str, str]:
    macros = {}
    inputs = {param["name"].upper() for param in description["inputs"]}
    for side in ("inputs", "outputs"):
        for param in description[side]:
            name = param["name"].upper()
            name += "_REF" if side == "outputs" and name in inputs else ""
            dtype = constant_names("DT_").get(param["dtypes"][combination], "DT_UNDEFINED")
            macros[f"DTYPE_{name}"] = CPP_TYPES.get(dtype, "unknown")
            macros[f"ORIG_DTYPE_{name}"] = dtype
            form = param["formats"][combination] & 0xFF
            macros[f"FORMAT_{name}"] = constant_names("FORMAT_").get(form, "FORMAT_RESERVED")
    return macros


def tiling_structs(layouts: Json, operator: str, home: Path) -> tuple[str, str]:
    """The structs that the host registered for `operator`, as C++, and the name of the default one."""
    owned = [layout for owner, layout in layouts.items() if owner.rstrip("0123456789") == f"{operator}_"]
    default = [layouts[operator]] if operator in layouts else []
    structs = {
        layout["struct"]["name"]: _struct(layout, is_nested=layout is not root)
        for root in default + owned
        for layout in _with_nested(root)
        if not _is_in_toolkit(layout["struct"]["file"], home)
    }
    return "".join(structs.values()), (default[0]["struct"]["name"] if default else "")


def entry_table(
    description: Json, entries: Sequence[Entry], *, is_mixed: bool, counts_keys: bool = False
) -> str:
    """Follows the entry file, and exports its kernels."""
    count = len(description["inputs"]) + len(description["outputs"])
    count += any(param["shape_depends_on_compute"] for param in description["outputs"]) + 2
    passed = ", ".join(f"opsbuildArguments[{index}]" for index in range(count))
    lines = [f'#line 1 "<the call of {description["entry"]} with {count} arguments, as its OpDef declares>"']
    lines += ["OPSBUILD_KERNEL_IS_MIXED"] if is_mixed else []
    functions: dict[str, str] = {}
    rows = []
    for entry in entries:
        mark = key_mark(description["type"], entry.key) if counts_keys else ""
        call = f"{mark}{entry.callee(description['entry'])}({passed})"
        if call not in functions:
            functions[call] = f"OpsbuildEntry{len(functions)}"
            lines.append(f"OPSBUILD_KERNEL_ENTRY({functions[call]}, {call})")
        cube, vector = entry.ratio
        key = f"{entry.key}ULL" if entry.key.isdecimal() else f"static_cast<uint64_t>({entry.key})"
        kind = "::opsbuild::emu::KernelKind::" + (
            "kUnmixed" if entry.kernel_type.endswith("_ONLY") else "kMixed"
        )
        rows.append(f"{{{key}, {functions[call]}, {{{cube}, {vector}, {kind}}}}}")
    return "\n".join([*lines, f"OPSBUILD_KERNEL_OBJECT({', '.join(rows)})", ""])


def _is_in_toolkit(header: str, home: Path) -> bool:
    """Kernels have those structs already. A prefix map may have given the toolkit's folder any name."""
    _, found, name = header.rpartition("/include/")
    return bool(found) and (home / "include" / name).is_file()


def _with_nested(layout: Json) -> Iterator[Json]:
    for field in layout["fields"]:
        if "nested" in field:
            yield from _with_nested(field["nested"])
    yield layout


def _struct(layout: Json, *, is_nested: bool) -> str:
    name = layout["struct"]["name"]
    members, checks, after_struct = [], [], False
    initial = "{}" if is_nested else ""  # As CANN writes them.
    for field in layout["fields"]:
        alignment = "alignas(8) " if after_struct or "nested" in field else ""
        extent = f"[{field['count']}]" if field["count"] else ""
        members.append(f"    {alignment}{field['type']} {field['name']}{extent}{initial};\n")
        offset = f"__builtin_offsetof({name}, {field['name']}) == {field['offset']}"
        checks.append(f'static_assert({offset}, "the host and the kernel lay out {name} differently");\n')
        after_struct = "nested" in field
    return f"struct alignas(8) {name} {{\n{''.join(members)}}};\n{''.join(checks)}"
