"""Builds what `pkg` selects, and packs it."""

import re
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path

from opsbuild.builder.operators import BuiltVendor, build_operators
from opsbuild.builder.shortcut import Shortcut
from opsbuild.builder.targets import for_operators, holding, select_operators
from opsbuild.errors import UsageError
from opsbuild.package.archive import pack
from opsbuild.package.contents import require_operators
from opsbuild.package.output import package_name, replacing_packages, retire_packages
from opsbuild.project.items import Item, Operator, OwnProject
from opsbuild.toolkit.soc import find_soc
from opsbuild.workspace import BuildOptions, Workspace, locked


def make_package(workspace: Workspace, names: Sequence[str], out: Path | None = None) -> Path:
    """Leaves the new package as the project's only one in `out`, and none there if anything fails."""
    project, options = workspace.project, workspace.options
    out = out or project.output_folder
    if not options.dry_run:
        retire_packages(out, project.name)
    workspace = for_operators(workspace)
    if workspace.uses_checkout_cmake:
        from opsbuild.builder.checkout.build import build_checkout

        return next(iter(build_checkout(workspace, names, package=True, out=out)), out)
    shortcut = Shortcut(workspace, names, out)
    items = _packable(workspace, names)
    destination = out / package_name(project.name, options.vendor_name, workspace.toolkit.kind)
    own_project = holding(workspace, items[0]) if isinstance(items[0], OwnProject) else nullcontext()
    with locked(workspace.package_folder, dry_run=options.dry_run), own_project:
        if not options.dry_run:
            shortcut.forget()
        if isinstance(items[0], OwnProject):
            vendor = _build_own_project(workspace, items[0])
        else:
            operators = [item for item in items if isinstance(item, Operator)]
            vendor = build_operators(workspace, operators, workspace.package_folder)
            if not options.dry_run:
                require_operators(vendor.path, [soc.all_names for soc in options.socs])
        if vendor and not options.dry_run:
            with replacing_packages(destination, project.name):
                pack(vendor.path, vendor.manifest, destination, workspace.package_folder / "compressed")
            if vendor.source_folders:
                shortcut.remember(
                    destination, vendor.source_folders, vendor.described_by, vendor.read_environment
                )
    return destination


def _packable(workspace: Workspace, names: Sequence[str]) -> Sequence[Item]:
    project = workspace.project
    items = project.select(names, workspace.options.experimental)
    operators = select_operators(project, names, workspace.options)
    if operators and (not names or len(operators) == len(items)):
        return operators
    from opsbuild.project.own_project import builds_operators

    packages = [item for item in items if isinstance(item, OwnProject) and builds_operators(item.folder)]
    if len(packages) == 1 and (not names or len(items) == 1):
        return packages
    if packages:
        raise UsageError(
            f"{packages[0].name} has its own CMake project, and makes a package by itself",
            f"Name it alone: --ops {project.relative(packages[0].path)}",
        )
    if names:
        program = next(item for item in items if not isinstance(item, Operator))
        raise UsageError(
            f"{program.name} is a {program.kind}, and only operators are packed",
            f"Try `opsbuild run {program.name}`.",
        )
    raise UsageError(
        f"{project.root} holds no operator for {workspace.options.soc.name}",
        "`opsbuild list` shows what there is, and `opsbuild new ops/my_op` creates one.",
    )


def _build_own_project(workspace: Workspace, project: OwnProject) -> BuiltVendor | None:
    from opsbuild.builder.programs import build_program
    from opsbuild.package.vendors import describe_tree

    built, toolkit = build_program(workspace, project), workspace.toolkit
    if workspace.options.dry_run:
        return None
    if built.vendor is None:
        raise UsageError(
            f"{project.name} makes a library, not a package of TYPE RUN", f"It is built, in {built.folder}."
        )
    require_operators(built.vendor, _configured_socs(built.folder, workspace.options))
    return BuiltVendor(
        built.vendor, describe_tree(built.vendor, toolkit.kind, toolkit.version, toolkit.abi), built.log
    )


def _configured_socs(build_folder: Path, options: BuildOptions) -> list[tuple[str, ...]]:
    """The names of each SoC that an own project was built for. Without --soc, its preset chooses them."""
    cache = (build_folder / "CMakeCache.txt").read_text(encoding="utf-8", errors="replace")
    units = re.search(r"^ASCEND_COMPUTE_UNIT:\w+=(.+)", cache, re.MULTILINE)
    if options.soc_was_chosen or not units:
        return [soc.all_names for soc in options.socs]
    return [_names_of(unit) for unit in units[1].split(";") if unit]


def _names_of(unit: str) -> tuple[str, ...]:
    try:
        return (unit, *find_soc(unit).all_names)
    except UsageError:  # CANN may know a SoC that opsbuild does not.
        return (unit, unit.lower())
