"""Writes the reference pages on rules, chips and APIs from the emulator's tables."""

import json
import re
import subprocess
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, reduce
from operator import or_
from pathlib import Path
from typing import Any

from api_names import HOST, names_by_header

from opsbuild.emulator import chips
from opsbuild.emulator.selfbuild.compiler import find_compiler

Row = dict[str, Any]

FOLDER = Path(__file__).parents[1] / "docs/reference"
SPEC = HOST / "opsbuild_emu/spec"
ORIGIN = "`python ci/reference_pages.py` writes this page from the emulator's tables."
ANY_TYPE = 2**32 - 1
TYPE_NAMES = {
    "int4_t": "int4b_t",
    "bfloat": "bfloat16_t",
    "hif8_t": "hifloat8_t",
    "fp8e4m3_t": "fp8_e4m3fn_t",
    "fp8e5m2_t": "fp8_e5m2_t",
    "fp8e8m0_t": "fp8_e8m0_t",
    "fp4e2m1_t": "fp4x2_e2m1_t",
    "fp4e1m2_t": "fp4x2_e1m2_t",
    "int4pair": "int4x2_t",
    "complex32_t": "complex32",
    "complex64_t": "complex64",
}
ROUNDINGS = ("NONE", "RINT", "FLOOR", "CEIL", "ROUND", "TRUNC", "ODD", "HYBRID")
PIPES = ("S", "V", "M", "MTE1", "MTE2", "MTE3", "FIX", "various")
MEMORIES = (
    "GM",
    "UB",
    "L1",
    "L0A",
    "L0B",
    "L0C",
    "the bias buffer",
    "the fixpipe buffer",
    "L0A's scales",
    "L0B's scales",
)
OVERLAPS = (
    "",
    "In place, or apart",
    "Destination apart from the sources",
    "In place, or apart. With a repeat stride of 0, `half`, `float` and `int32_t` accumulate in src1",
    "In place, or apart. A narrower source stays apart",
    "In place, or apart. The destination's block stride may be 0",
)
MODES = ("", " with `isReuseSource`", " with `highPrecision`", " with a scalar", " with no series")
REREADS = (
    (),
    ("wrong in place of the first source",),
    ("wrong in place of the second",),
    ("wrong in place",),
)

RULES = f"""# Rules

Every mistake that the emulator reports in a kernel, by the name that ends the finding's first line. [The
checker](checker.md) says how to read a finding. {ORIGIN}

- A **fault** can give a wrong value on a device, or hang or stop it. A **breach** is against a documented
  rule, but harmless as written. A fault fails the run and a breach warns; under `--check`, both fail it.
- *Stops* means that a device would stop or hang. The kernel ends, even with `--no-check`, and the next
  synchronisation returns 507035, or 507015 if cube cores ran.
- A name has several rows where its mistakes have different weights or effects.
"""
CHIPS = f"""# Chips

`--soc` takes any SoC or model on this page, in any letter case. A SoC stands for its first model. {ORIGIN}
"""
APIS = f"""# APIs

The APIs that the emulator has, and what it holds their calls to. {ORIGIN}

Any other API stops the build with `opsbuild-unsupported: <API>`. A listed API may lack a mode or an element
type; such a call stops the run with the same text.

An operand in UB or L1 starts at a multiple of 32 bytes, one in L0A or L0B at 512, and one in the cube's
other buffers at 64, unless its row says otherwise. The vector unit's operands are in UB. A call that
breaks its row is reported under one of the [rules](rules.md).
"""
NAMES = """## Names by header

The functions, classes and macros that the headers define for dav-2201. Their parameter structures and
enumerations come with them; operators' tiling macros are in [Operators](emulator-operators.md).
"""


@cache
def read_rows() -> list[Row]:
    """The compiler reads the C++ tables, so the pages show what the emulator sees."""
    files = {
        str(file.relative_to(SPEC)): file.read_text(encoding="utf-8") for file in sorted(SPEC.glob("*/*.h"))
    }
    includes = "".join(f'#include "opsbuild_emu/spec/{file}"\n' for file in files)
    visits = " ".join(
        f'visit("{file}", {Path(file).parent}::{name});'
        for file, text in files.items()
        for name in re.findall(r"constexpr (?:Api|Rule) (\w+)", text)
    )
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "rows.h").write_text(f"{includes}#define EACH_ROW(visit) {visits}\n", encoding="utf-8")
        source, program = Path(__file__).with_name("print_tables.cpp"), f"{folder}/print_tables"
        flags = ["-std=c++17", f"-I{HOST}", f"-I{folder}", "-o", program]
        subprocess.run([*find_compiler().command, str(source), *flags], check=True)
        return [json.loads(line) for line in subprocess.check_output([program], text=True).splitlines()]


def rows_in(prefix: str) -> list[Row]:
    return [row for row in read_rows() if row["file"].startswith(prefix)]


def table(heads: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [f"| {' | '.join(map(str, row))} |\n" for row in (heads, *rows)]
    return f"{lines[0]}|{'---|' * len(heads)}\n{''.join(lines[1:])}"


def families(folder: str) -> Iterator[tuple[str, list[Row]]]:
    """Each file's heading and first comment, with its rows."""
    for file in dict.fromkeys(row["file"] for row in rows_in(folder)):
        summary = (SPEC / file).read_text(encoding="utf-8").partition("\n")[0].removeprefix("// ")
        yield f"## {Path(file).stem.replace('_', '-').capitalize()}\n\n{summary}\n", rows_in(file)


def members(bits: int, names: Sequence[str], separator: str = ", ") -> str:
    return separator.join(name for index, name in enumerate(names) if bits >> index & 1)


@cache
def type_names() -> list[str]:
    body = re.findall(r"enum class DType.*?\{(.*?)\}", (SPEC / "terms.h").read_text("utf-8"), re.DOTALL)[0]
    names = [re.sub(r"(\d)$", r"\1_t", name.lower()) for name in re.findall(r"^ +k(\w+)", body, re.MULTILINE)]
    return [TYPE_NAMES.get(name, name) for name in names]


def types_cell(row: Row, arch: int) -> str:
    def listed(bits: int) -> str:
        return "any" if bits == ANY_TYPE else members(bits, type_names())

    taken, unmodelled = row["types"][arch], row["unmodelled"][arch]
    if unmodelled == ANY_TYPE:
        return "not modelled"
    parts = [listed(taken & ~unmodelled)] if taken else []
    for source, result, roundings in row["pairs"][arch]:
        modes = f" ({members(roundings, ROUNDINGS)})" if roundings else ""
        parts.append(f"{listed(source)} → {listed(result)}{modes}")
    if tolerated := row["tolerated"][arch] & ~taken:
        parts.append(f"Undocumented: {listed(tolerated)}")
    if unmodelled:
        parts.append(f"Not modelled: {'the rest' if taken == ANY_TYPE else listed(taken & unmodelled)}")
    sources = reduce(or_, (pair[0] for pair in row["pairs"][arch]), taken)
    if by_count := row["byCountOnly"][arch] & sources:
        parts.append(f"Only by count: {listed(by_count)}")
    if row["refusesAtCompileTime"] >> arch & 1:
        parts.append("Others do not compile")
    return "<br>".join(parts) or "absent"


def constraints(row: Row) -> Iterator[str]:
    for role in ("dst", "src", "src1", "extra"):
        memories, alignment = row[role]
        if memories:
            yield f"{role} in {members(memories, MEMORIES, ' or ')}"
        if alignment:
            yield f"{role} at a multiple of {alignment} bytes"
    for argument, least, most, _, archs in row["ranges"]:
        where = f" on {members(archs, [arch['name'] for arch in rows_in('archs')])}" if archs else ""
        span = f"is {least}" if least == most else f"from {least}{'' if most == 2**63 - 1 else f' to {most}'}"
        yield f"{argument} {span}{where}"
    if row["overlap"]:
        yield OVERLAPS[row["overlap"]]
    for types, mode, least, reread in row["usages"]:
        case = members(types, type_names()) + MODES[mode]
        if notes := [*([f"{least} temporary bytes or more"] if least else []), *REREADS[reread]]:
            yield f"{case}: {'; '.join(notes)}"
    if row["domain"]:
        yield f"Values {row['domain']}"
    if row["reusesSource"]:
        yield "`isReuseSource` lets it overwrite the source"


def apis_page() -> Iterator[str]:
    yield APIS
    archs = [arch["name"] for arch in rows_in("archs")]
    for heading, rows in families("apis/"):
        alike: dict[tuple[str, ...], list[str]] = {}
        for row in rows:
            types = (types_cell(row, arch) for arch in range(len(archs)))
            cells = (PIPES[row["pipe"]], *types, "<br>".join(constraints(row)))
            alike.setdefault(cells, []).append(f"`{row['name']}` {row['form']}".strip())
        yield heading
        heads = ["API", "Pipe", *(f"Types on {arch}" for arch in archs), "Other constraints"]
        yield table(heads, ((", ".join(names), *cells) for cells, names in alike.items()))
    yield NAMES
    by_header = (
        (f"`{header}`", ", ".join(sorted(names, key=lambda name: (name.lower(), name))))
        for header, names in sorted(names_by_header().items())
    )
    yield table(["Header", "Names"], by_header)


def rules_page() -> Iterator[str]:
    yield RULES
    for heading, rows in families("rules/"):
        yield heading
        cells = (
            (
                f"`{row['id'].partition('/')[0]}`",
                row["explanation"],
                ("Breach", "Fault")[row["weight"]],
                ("Stops", "Warns", "Not seen")[row["effect"]],
            )
            for row in rows
        )
        yield table(["Rule", "Finds", "Weight", "With `--no-check`"], cells)


def chips_page() -> Iterator[str]:
    yield CHIPS
    yield "## Emulated models\n\nThe figures are those of the `platform_config` files in CANN's runtime.\n"
    models = (
        (f"`{model.name}`", f"`{soc.name}`", soc.arch and soc.arch.name, *model[1:])
        for soc in chips.EMULATED_SOCS
        for model in soc.models
    )
    yield table(
        ["Model", "SoC", "Architecture", "Cube cores", "Vector cores", "L2 (MiB)", "Memory (GiB)"], models
    )
    yield "## Each core's buffers\n\nSizes are in KiB.\n"
    buffers = ("ub", "l1", "l0a", "l0b", "l0c", "bias", "fixpipe")
    sizes = ((arch["name"], *(arch[f"{name}Bytes"] >> 10 for name in buffers)) for arch in rows_in("archs"))
    yield table(["Architecture", "UB", "L1", "L0A", "L0B", "L0C", "Bias", "Fixpipe"], sizes)
    yield "## SoCs that need CANN\n"
    others = (
        (f"`{soc.name}`", soc.arch.name if soc.arch else "", ", ".join(model.name for model in soc.models))
        for soc in chips.SOCS.values()
        if not soc.emulated
    )
    yield table(["SoC", "Architecture", "Models"], others)


PAGES = {"apis.md": apis_page, "chips.md": chips_page, "rules.md": rules_page}


def render(page: str) -> str:
    return "\n".join(PAGES[page]())


if __name__ == "__main__":
    for page in PAGES:
        (FOLDER / page).write_text(render(page), encoding="utf-8")
