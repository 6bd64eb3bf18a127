"""Finds the struct of an operator's tiling data, by compiling its host code with debug information."""

import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

import msgspec

from opsbuild import __version__, process, progress
from opsbuild.builder import file_api
from opsbuild.builder.failure import first_error, headline
from opsbuild.builder.tools import build_environment
from opsbuild.cpp_text import only_code
from opsbuild.emulator.selfbuild.compiler import find_compiler
from opsbuild.errors import OpsbuildError, unknown_name
from opsbuild.freshness.compiles import parse_depfile
from opsbuild.freshness.stamps import digest_of
from opsbuild.freshness.step import Result, remembered
from opsbuild.project.discovery import read_source
from opsbuild.project.items import Operator
from opsbuild.testing.tiling_data.debug_info import Candidate, read_candidates
from opsbuild.testing.tiling_data.layouts import Record
from opsbuild.workspace import Workspace

_MACROS = Path(__file__).with_name("plain_macros.h")
_FOR_DEBUG_INFO = ("-w", "-O0", "-g", "-gdwarf-4", "-gno-split-dwarf", "-fno-lto", "-fno-debug-types-section")
_FILLS_DATA = re.compile(r"\b(?:GetTilingData|GetRawTilingData|SaveToBuffer)\b")
_NAMED_BY_KERNEL = re.compile(
    r"\b(?:REGISTER_TILING_DEFAULT|ASCENDC_TPL_TILING_STRUCT_SEL|GET_TILING_DATA_(?:PTR_)?WITH_STRUCT|"
    r'REGISTER_TILING_FOR_TILINGKEY)\s*\((?:\s*"+\s*,)?\s*(?:\w*::)*(\w+)'
)
_PADDING = 8


def find_candidates(
    workspace: Workspace, operator: Operator, binary: Path, wanted: str | None
) -> list[Candidate]:
    """`binary` is the CMake build that made the operator. `wanted` names one more struct."""
    compiles = {
        file: flags
        for file, language, flags in file_api.compiles(binary)
        if language == "CXX" and not file.is_relative_to(binary)
    }
    code = {file: only_code(read_source(file)) for file in compiles}
    # The calls may all be in headers.
    files = [file for file in code if _FILLS_DATA.search(code[file])] or [
        f for f in code if "Tiling" in code[f]
    ]
    names = sorted({*_kernel_structs(operator), *([_plain(wanted)] if wanted else [])})
    folder = workspace.item_folder(operator) / "tiling"
    found = (each for file in files for each in _in_source(workspace, file, compiles[file], names, folder))
    return list(dict.fromkeys(each for each in found if each.layout.size))


def choose_struct(
    candidates: Sequence[Candidate], op_type: str, key: int | None, size: int, wanted: str | None
) -> Record:
    """Raises if the sources do not tell."""
    if wanted:
        named = [
            each.layout
            for each in candidates
            if _plain(wanted) in (each.layout.name, _plain(each.layout.name))
        ]
        exact = [layout for layout in named if layout.name == wanted]
        if not named:
            raise unknown_name("struct", wanted, (each.layout.name for each in candidates))
        fitting = [layout for layout in exact or named if layout.size <= size]
    else:
        for_key = [each.layout for each in candidates if each.owner == f"{op_type}_{key}"]
        named = for_key or [each.layout for each in candidates if each.owner in (op_type, "")]
        padded = [layout for layout in named if 0 <= size - layout.size < _PADDING and size % _PADDING == 0]
        fitting = [layout for layout in named if layout.size == size] or padded
    if len({layout.fields for layout in fitting}) == 1:
        return fitting[0]
    known = ", ".join(dict.fromkeys(f"{layout.name} ({layout.size} bytes)" for layout in fitting or named))
    problem = "several structs fit" if fitting else "no struct fits"
    raise OpsbuildError(
        f"{problem} the {size} bytes of tiling data" + (f": {known}" if known else ""),
        "Name its struct with --struct.",
    )


def _plain(name: str) -> str:
    return name.partition("<")[0].rpartition("::")[2]


def _kernel_structs(operator: Operator) -> Iterator[str]:
    for file in (operator.folder / "op_kernel").rglob("*"):
        if file.suffix in (".h", ".hpp", ".cpp", ".asc") and file.is_file():
            yield from _NAMED_BY_KERNEL.findall(only_code(read_source(file)))


def _in_source(
    workspace: Workspace, source: Path, flags: Sequence[str], names: Collection[str], folder: Path
) -> list[Candidate]:
    compiler, own = find_compiler(), folder / digest_of(bytes(source))[:16]
    target, depfile = own / "source.o", own / "source.d"
    command = [*compiler.command, *compiler.flags, *flags, *_FOR_DEBUG_INFO, "-include", str(_MACROS)]
    command += ["-MD", "-MF", str(depfile), "-c", str(source), "-o", str(target)]

    def make() -> Result:
        with progress.step(f"Reading the structs of {source.name}"):
            result = process.run(command, env=build_environment(workspace), merge=True)
            if not result.ok:
                raise OpsbuildError(
                    f"cannot read the structs of {source}: {headline(first_error(result.stdout))}"
                )
            structs = msgspec.to_builtins(read_candidates(target, names))
        target.unlink()
        return {"inputs": parse_depfile(depfile.read_bytes(), str(Path.cwd()))[1], "structs": structs}

    own.mkdir(parents=True, exist_ok=True)
    structs = remembered(own / "structs.json", [*command, __version__, *names], make)["structs"]
    return msgspec.convert(structs, list[Candidate])
