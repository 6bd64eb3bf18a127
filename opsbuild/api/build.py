"""`build` and `generate`."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from opsbuild import progress
from opsbuild.builder.files import write_if_changed
from opsbuild.builder.plan import NotForThisSoc
from opsbuild.builder.targets import for_operators, holding, own_soc, select_operators, with_presets
from opsbuild.errors import UsageError
from opsbuild.project.discovery import GENERATED_MARK, read_source
from opsbuild.project.items import KernelLibrary, Operator, OwnProject, Program, Subprogram
from opsbuild.project.project import Project
from opsbuild.workspace import BuildOptions, Workspace, locked


def build_items(workspace: Workspace, names: Sequence[str]) -> list[Path]:
    """Returns the vendor's tree, the programs and the libraries."""
    from opsbuild.builder.libraries import library_file
    from opsbuild.builder.programs import build_program

    project, options = workspace.project, workspace.options
    operators = select_operators(project, names, options)
    others = [item for item in project.select(names, options.experimental) if not isinstance(item, Operator)]
    if not operators and not others:
        raise UsageError(f"nothing to build in {project.root}", "Start with `opsbuild new ops/my_op`.")
    outputs = [_build_operators(workspace, operators, named=bool(names))] if operators else []
    for item in others:
        try:
            with holding(workspace, item):
                built = build_program(workspace, item)
        except NotForThisSoc as error:
            if names or not isinstance(item, Subprogram):
                raise
            progress.note(f"Skipping: {error}")
            continue
        if isinstance(item, KernelLibrary):
            outputs.append(library_file(item, built.folder))
        else:
            outputs += [built.vendor] if built.vendor else built.executables or [built.folder]
    return outputs


def _build_operators(workspace: Workspace, operators: Sequence[Operator], named: bool) -> Path:
    if workspace.uses_checkout_cmake:
        from opsbuild.builder.checkout.build import build_checkout

        build_checkout(workspace, [str(operator.path) for operator in operators if named], package=False)
        return workspace.project.build_folder / "binary"
    from opsbuild.builder.operators import build_operators

    workspace = for_operators(with_presets(workspace, operators))
    with locked(workspace.package_folder, dry_run=workspace.options.dry_run):
        return build_operators(workspace, operators, workspace.package_folder).path


def generate(project: Project, names: Sequence[str], options: BuildOptions, out: Path | None) -> Path:
    """Writes a CMakeLists.txt that needs no opsbuild."""
    from opsbuild.builder.libraries import render_library
    from opsbuild.builder.plan import plan_operators, plan_program
    from opsbuild.builder.render import render_operators, render_program

    items = project.select(names, options.experimental)
    operators = select_operators(project, names, options)
    if soc := own_soc(project, operators, options):
        options = replace(options, socs=(soc,))
    file = (out or project.build_folder / "generated").resolve() / "CMakeLists.txt"
    if file.exists() and not read_source(file).startswith(GENERATED_MARK):
        raise UsageError(f"{file} was not written by opsbuild", "Move it away, or choose another --out.")
    # Inside the project, the file moves with it.
    root = Path(os.path.relpath(project.root, file.parent)) if file.is_relative_to(project.root) else None
    if operators and (not names or len(operators) == len(items)):
        text = render_operators(plan_operators(project, operators, options), source_root=root)
    elif len(items) == 1 and isinstance(items[0], Program):
        text = render_program(plan_program(project, items[0], options), root)
    elif len(items) == 1 and isinstance(items[0], KernelLibrary):
        text = render_library(project, items[0], options, root)
    elif len(items) == 1 and isinstance(items[0], OwnProject):
        raise UsageError(f"{items[0].name} has a CMake project of its own", f"It is in {items[0].folder}.")
    else:
        raise UsageError(
            "one CMakeLists.txt builds either operators or one program or library",
            "Choose with --ops; `opsbuild list` shows what there is.",
        )
    write_if_changed(file, text)
    return file
