"""What a library of kernels is built from, and the options that its project's own CMake gives them."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from opsbuild.project.cmake.conditions import generated
from opsbuild.project.cmake.interpreter import Interpreter
from opsbuild.project.cmake.state import State
from opsbuild.project.description import BUILD_FOLDER, TOOLKIT
from opsbuild.project.direct_launch import SOURCE_SUFFIXES, code_of, needs_torch, not_included, sources_under
from opsbuild.project.discovery import cmake_text, has_main, read_source
from opsbuild.project.items import KernelLibrary

_PROJECT_CALL = re.compile(r"^\s*project\s*\(", re.IGNORECASE | re.MULTILINE)
_DEVICE_CODE = re.compile(r"__global__|__aicore__|<<<|kernel_operator\.h")


@dataclass(frozen=True)
class KernelSettings:
    definitions: tuple[str, ...] = ()
    options: tuple[str, ...] = ()
    includes: tuple[Path, ...] = ()


def own_search_path(library: KernelLibrary) -> list[Path]:
    folders = (library.folder / part for part in ("op_host", "op_kernel", "include", "."))
    return list(filter(Path.is_dir, folders))


def host_sources(library: KernelLibrary, search_path: Sequence[Path]) -> list[Path]:
    """Its tiling and launching code, but not programs, and not bindings to torch or Python."""
    folder = library.folder
    if (folder / "op_kernel").is_dir():
        files = sources_under(folder / "op_host") + sources_under(folder / "op_kernel")
    else:
        files = sorted(file for file in folder.glob("[!.]*") if file.suffix in SOURCE_SUFFIXES)
    plain = [file for file in files if file.is_file() and not _DEVICE_CODE.search(code_of(file))]
    kept = [file for file in plain if not has_main(file) and not needs_torch(file, search_path)]
    return not_included(kept, by=[*kept, *library.sources])


def scripts_above(library: KernelLibrary, top: Path) -> list[Path]:
    """Where the CMakeLists.txt that builds it may be, nearest first."""
    above = (folder for folder in library.folder.parents if folder.is_relative_to(top))
    return [folder / "CMakeLists.txt" for folder in (library.folder, *above)]


def kernel_groups(
    library: KernelLibrary, top: Path, variables: Mapping[str, str]
) -> dict[KernelSettings, list[Path]]:
    """Its kernels, by the settings of the `ascendc_library` that has each when CMake gets `variables`."""
    scripts = list(filter(Path.is_file, scripts_above(library, top)))
    remaining, groups = list(library.sources), dict[KernelSettings, list[Path]]()
    if any("ascendc_library" in cmake_text(script.parent) for script in scripts):
        # A subfolder's file may need what its project has set.
        for script in sorted(scripts, key=lambda script: not _PROJECT_CALL.search(read_source(script))):
            run = _run(script.parent, library, variables)
            for call in (call for call in run.calls if call.name == "ascendc_library"):
                named = {Path(os.path.normpath(call.folder / word)) for word in call.arguments[2:]}
                if found := [file for file in remaining if file in named]:
                    groups.setdefault(_settings(call.arguments[0], run), []).extend(found)
                    remaining = [file for file in remaining if file not in named]
            if not remaining:
                break
    if remaining:
        groups.setdefault(KernelSettings(), []).extend(remaining)
    return groups


def _run(folder: Path, library: KernelLibrary, variables: Mapping[str, str]) -> Interpreter:
    cache = {
        **dict.fromkeys(("CMAKE_SOURCE_DIR", "PROJECT_SOURCE_DIR"), str(folder)),
        **dict.fromkeys(("ASCEND_CANN_PACKAGE_PATH", "ASCEND_HOME_PATH"), TOOLKIT),
        "CMAKE_BINARY_DIR": BUILD_FOLDER,
        **variables,
    }

    def leads_to_it(inner: Path) -> bool:
        return library.folder.is_relative_to(inner) or inner.is_relative_to(library.folder)

    run = Interpreter(State(folder, {"ASCEND_HOME_PATH": TOOLKIT}, cache), leads_to_it, {})
    run.enter(folder)
    return run


def _settings(target: str, run: Interpreter) -> KernelSettings:
    def given(function: str) -> list[tuple[Path, str]]:
        calls = (c for c in run.calls if c.name == f"ascendc_{function}" and c.arguments[:1] == (target,))
        return [(c.folder, word) for c in calls for word in generated(";".join(c.arguments[2:]), run.state)]

    folders = (Path(os.path.normpath(base / word)) for base, word in given("include_directories"))
    return KernelSettings(
        tuple(word.removeprefix("-D") for _, word in given("compile_definitions")),
        tuple(word for _, word in given("compile_options")),
        tuple(filter(Path.is_dir, folders)),
    )
