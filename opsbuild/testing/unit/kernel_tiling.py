"""The header that goes before a kernel and its tests, with the tiling data's structs and macros."""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from opsbuild.builder.files import write_if_changed
from opsbuild.cpp_text import only_code
from opsbuild.emulator.tools.operators.kernel_source import tiling_structs
from opsbuild.project.discovery import read_source
from opsbuild.testing.unit.protocol import Job

# Where the kernel names its own struct, upstream's header has this one, for the test to define.
_PLACEHOLDER = "TestUtDefaultTilingStruct"
_OWN_STRUCT = re.compile(r"\bREGISTER_TILING_DEFAULT\s*\(([^;\n]*)\)|\bBroadcastSch\b")
_OWN_READER = re.compile(r"\bInitTilingData\b|\bdefine\s+GET_TILING_DATA")


def tiling_header(
    job: Job, op_type: str, entry: Path, options: Sequence[str], library: Callable[[], Path]
) -> Path:
    """`library` builds the tiling code, which is asked only for structs that no source defines."""
    name, tests = job.operator.name, job.tests / "op_kernel"
    if (own := tests / f"{name}_tiling.h").is_file():
        return own
    of_tests, of_kernels = (
        code_of(source_files(tests)),
        code_of(source_files(job.operator.folder / "op_kernel")),
    )
    if any(_PLACEHOLDER in text for text in (*options, of_tests)):
        structs, default = "", _PLACEHOLDER
    elif not _own_struct(job, entry) and _OWN_STRUCT.search(of_kernels) and _OWN_READER.search(of_tests):
        structs, default = "", ""
    else:
        structs, default = kernel_structs(job, op_type, entry, library)
    header = job.folder / f"{name}_tiling_data.h"
    write_if_changed(
        header,
        '#pragma once\n#include "kernel_tiling/kernel_tiling.h"\n#include "opsbuild_emu/builtins.h"\n'
        + (f"#define OPSBUILD_TILING_STRUCT {default}\n" if default else "")
        + f'#include "opsbuild_emu/tiling_data.h"\n{structs}',
    )
    return header


def kernel_structs(job: Job, op_type: str, entry: Path, library: Callable[[], Path]) -> tuple[str, str]:
    """The structs that a build writes for the kernel, and the name of its default one."""
    if named := _own_struct(job, entry):
        return "", named[1] or ""
    return tiling_structs(_layouts(job, library()), op_type, job.workspace.toolkit.home)


def _own_struct(job: Job, entry: Path) -> re.Match[str] | None:
    kernels = job.operator.folder / "op_kernel"
    # The other .cpp files there are the entries of other SoCs.
    headers = (file for file in source_files(kernels) if file.suffix != ".cpp")
    owned = (file for file in headers if job.soc.owns(file.relative_to(kernels).parts))
    return _OWN_STRUCT.search(code_of([entry, *owned]))


def source_files(folder: Path) -> list[Path]:
    return sorted(file for file in folder.rglob("*") if file.suffix in (".h", ".hpp", ".cpp", ".cc"))


def code_of(files: Iterable[Path]) -> str:
    return "\n".join(only_code(read_source(file)) for file in files if file.is_file())


def _layouts(job: Job, library: Path) -> dict[str, object]:
    toolkit, output = job.workspace.toolkit, job.folder / "layouts.json"
    toolkit.prepare_to_run([library])
    command = [toolkit.home / "tools/opbuild/op_inspect", library, output]
    job.compiler.step(job.folder / "layouts", command, [library], [output])
    return dict(json.loads(output.read_bytes())["tiling"])
