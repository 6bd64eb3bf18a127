"""Builds a library that launches one kernel, for a caller that has no compiler: Python."""

import re
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from opsbuild import progress
from opsbuild.builder.cmake import CMakeBuild
from opsbuild.builder.declared_kernels import DeclaredKernel
from opsbuild.builder.files import write_if_changed
from opsbuild.builder.inputs import program_closure
from opsbuild.builder.libraries import library_file, render_library
from opsbuild.builder.programs import build_generated
from opsbuild.errors import UsageError
from opsbuild.rendering import render
from opsbuild.workspace import Workspace, locked


@contextmanager
def built_launcher(workspace: Workspace, kernel: DeclaredKernel, arguments: Sequence[str]) -> Iterator[Path]:
    """`arguments` are those of its template. Until it ends, no other build replaces the library."""
    project, toolkit, options, library = (
        workspace.project,
        workspace.toolkit,
        workspace.options,
        kernel.library,
    )
    toolkit.check_target("program", options.soc, options.mode)
    for argument in arguments:
        if not re.fullmatch(r"[\w:<>, +*-]+", argument):
            raise UsageError(f"'{argument}' is no template argument", "Give a dtype, a number or a C++ name.")
    which = zlib.crc32(ascii([kernel.source, kernel.namespaces, arguments]).encode())
    folder = workspace.item_folder(library) / "launchers" / f"{kernel.name}-{which:08x}"
    source = folder / ".generated" / f"launch_{which:08x}{'.asc' if library.is_asc else '.cpp'}"
    # The older rules declare every pointer of a launch as void*.
    types = ["void*" if "*" in kind and not library.is_asc else kind for kind, _ in kernel.parameters]
    text = render(
        "kernel_launcher.cpp.j2", kernel=kernel, include=kernel.source, types=types, arguments=arguments
    )
    toolkit.prepare()
    with locked(folder):
        write_if_changed(source, text)
        with progress.step(f"Building {kernel.name} for {options.soc.name}"):
            generator = None if library.is_asc else toolkit.generator("operators")
            build = CMakeBuild(workspace, "program", folder, kernel.name, generator)
            alone = replace(library, sources=(kernel.source,))
            script = render_library(project, alone, options, launcher={kernel.settings: [source]})
            build_generated(build, script, {*program_closure(project, alone, options).files, str(source)})
        toolkit.prepare_to_run([library_file(library, build.binary)])
        yield library_file(library, build.binary)
