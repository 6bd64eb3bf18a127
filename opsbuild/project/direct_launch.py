"""Tells kernels that a host launches directly from those of a registered operator."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from opsbuild.cpp_text import without_comments
from opsbuild.project.includes import existing_file, files_under, included_names, reachable

SOURCE_SUFFIXES = (".asc", ".cpp", ".cc", ".cxx")
_NOT_OF_THE_LIBRARY = ("build", "test", "tests", "examples")
_REGISTERS = re.compile(
    r"\bOP_ADD\b|\bOpDef\b|\bIMPL_OP|\bTilingContext\b|\bREG_OP\b|\badd_\w*modules_sources|\bOP_TYPE_REGISTER"
)
_ASCEND_C = re.compile(r"__(?:aicore|vector|cube|mix)__|\[aicore\]")
_EXPORTED = re.compile(r'<<<|extern\s+"C"\s+__global__')
_TORCH_HEADERS = ("torch/", "torch_npu/", "ATen/", "c10/", "pybind11/", "Python.h")
_TORCH_NAMES = re.compile(r"\b(?:at|c10|torch|at_npu|c10_npu|pybind11)::|\bTORCH_(?:CHECK|LIBRARY)")


def code_of(file: Path) -> str:
    return without_comments(file.read_bytes().decode("utf-8", "replace"))


def sources_under(folder: Path) -> list[Path]:
    return [file for file in files_under(folder, _NOT_OF_THE_LIBRARY) if file.suffix in SOURCE_SUFFIXES]


def needs_torch(file: Path, search_path: Iterable[Path] = ()) -> bool:
    files = reachable([file], list(search_path))
    return bool(_TORCH_NAMES.search(code_of(file))) or any(
        name.startswith(_TORCH_HEADERS) for each in files for name in included_names(each)
    )


def not_included(files: list[Path], by: Iterable[Path]) -> list[Path]:
    """A source that another one includes is not compiled by itself."""
    included = {existing_file(file.parent, name) for file in by for name in included_names(file)}
    return [file for file in files if file not in included]


def kernels_in_operator_layout(folder: Path) -> list[Path]:
    """The kernels in op_kernel/, if nothing beside them registers an operator."""
    host = folder / "op_host"
    if (host / f"{folder.name}_def.cpp").is_file():
        return []
    scripts = filter(Path.is_file, (folder / "CMakeLists.txt", host / "CMakeLists.txt"))
    others = (file for part in ("op_host", "op_api", "op_graph") for file in files_under(folder / part))
    if any(_REGISTERS.search(code_of(file)) for file in (*scripts, *others) if file.suffix != ".md"):
        return []
    kernels = dict(_kernel_files(sources_under(folder / "op_kernel")))
    # With no host code at all, it may be an operator's that is not finished.
    is_launched = bool(sources_under(host)) or any("<<<" in code for code in kernels.values())
    return list(kernels) if is_launched else []


def kernels_among(files: list[Path]) -> list[Path]:
    """Those that define or launch kernels, if any of them can be called from another library."""
    kernels = dict(_kernel_files(files))
    is_callable = (
        "<<<" in code or (_EXPORTED.search(code) and "GET_TILING_DATA" not in code)
        for code in kernels.values()
    )
    return list(kernels) if any(is_callable) else []


def _kernel_files(files: list[Path]) -> Iterator[tuple[Path, str]]:
    marked = [file for file in files if file.is_file() and re.search(b"__global__|<<<", file.read_bytes())]
    for file in not_included(marked, by=marked):
        # A launcher may keep its kernels in headers.
        code = "\n".join(map(code_of, reachable([file], ())))
        if "__global__" in code and _ASCEND_C.search(code) and not needs_torch(file):
            yield file, code
