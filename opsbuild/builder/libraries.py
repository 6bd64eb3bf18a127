"""Generates the CMake project of a library of kernels, and says where its files go in a package."""

import re
from collections.abc import Iterator
from pathlib import Path

from opsbuild.builder.flags import program_flags
from opsbuild.builder.render import cmake_path
from opsbuild.errors import UsageError
from opsbuild.project.direct_launch import code_of
from opsbuild.project.discovery import GENERATED_MARK
from opsbuild.project.includes import reachable
from opsbuild.project.items import KernelLibrary
from opsbuild.project.library_sources import KernelSettings, host_sources, kernel_groups, own_search_path
from opsbuild.project.program_settings import ProgramSettings
from opsbuild.project.project import Project
from opsbuild.rendering import render
from opsbuild.workspace import BuildOptions

_TAKES_OPERATORS_TILING = re.compile(r"(?<!define )\bGET_TILING_DATA\s*\(")


def library_file(library: KernelLibrary, binary: Path) -> Path:
    return binary / "lib" / f"lib{_link_name(library)}.so"


def packed_files(library: KernelLibrary, binary: Path) -> Iterator[tuple[str, Path]]:
    """By their paths in a vendor's folder. Each header declares one kernel, with its parameters."""
    file = library_file(library, binary)
    yield f"op_api/lib/{file.name}", file
    content = file.read_bytes()
    # The build only adds headers, also after a kernel has gone. Of two with one name, the newer is packed.
    for header in sorted(binary.glob("include/*/aclrtlaunch_*.h"), key=lambda path: path.stat().st_mtime_ns):
        if f"{header.stem}\0".encode() in content:
            yield f"op_api/include/{_link_name(library)}/{header.name}", header


def library_variables(options: BuildOptions) -> dict[str, str]:
    """What its project's own CMake would be given."""
    variables = {"SOC_VERSION": options.soc.chip, "RUN_MODE": "npu", "CMAKE_BUILD_TYPE": options.build_type}
    return {**variables, **{name.partition(":")[0]: value for name, value in options.defines}}


def render_library(
    project: Project,
    library: KernelLibrary,
    options: BuildOptions,
    source_root: Path | None = None,
    launcher: dict[KernelSettings, list[Path]] | None = None,
) -> str:
    """`launcher` is a source that includes one of the library's, and is then built in place of them all."""
    if len(options.socs) > 1:
        raise UsageError(f"{library.name} is a library, and is built for one SoC", "Give one --soc.")
    settings = project.config.programs.get(library.name, ProgramSettings())
    includes = [*own_search_path(library), *project.configured_folders("include")]
    _refuse_operators_kernels(library)
    return render(
        "cmake/library.cmake.j2",
        mark=GENERATED_MARK,
        name=_link_name(library),
        options=options,
        source_root=source_root or project.root,
        path=lambda path: cmake_path(project.root, path),
        is_asc=library.is_asc,
        groups=launcher or kernel_groups(library, project.outer or project.root, library_variables(options)),
        host=[] if launcher else host_sources(library, includes),
        includes=includes,
        flags=(*settings.options, *options.kernel_options),
        compile_flags=program_flags,
        # In a running process, another library may have a function of a kernel's name.
        libraries=(*settings.libraries, *(["-Wl,-Bsymbolic-functions"] if launcher else [])),
    )


def _link_name(library: KernelLibrary) -> str:
    return re.sub(r"[^A-Za-z0-9_]", "_", library.name)


def _refuse_operators_kernels(library: KernelLibrary) -> None:
    for source in library.sources:
        code = "".join(map(code_of, reachable([source], own_search_path(library))))
        is_provided = re.search(r"define GET_TILING_DATA\b|REGISTER_TILING_DEFAULT", code)
        if _TAKES_OPERATORS_TILING.search(code) and not is_provided:
            raise UsageError(
                f"{source} uses GET_TILING_DATA, whose struct comes from a registered operator's host code, "
                f"and {library.name} has no OpDef",
                "Add one with OP_ADD in op_host/, or pass the kernel its tiling struct as a parameter.",
            )
