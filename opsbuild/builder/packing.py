"""Builds what `pkg` selects, and packs it."""

import re
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

import msgspec

from opsbuild import progress
from opsbuild.builder.operators import BuiltVendor, build_operators
from opsbuild.builder.shortcut import Shortcut
from opsbuild.builder.targets import for_operators, holding, select_operators, with_presets
from opsbuild.errors import UsageError
from opsbuild.package.archive import pack
from opsbuild.package.contents import require_operators
from opsbuild.package.manifest import Manifest
from opsbuild.package.output import package_name, replacing_packages, retire_packages
from opsbuild.project.items import Item, KernelLibrary, Operator, OwnProject
from opsbuild.toolkit.soc import find_soc
from opsbuild.workspace import BuildOptions, Workspace, locked


def make_package(workspace: Workspace, names: Sequence[str], out: Path | None = None) -> Path:
    """Leaves the new package as the project's only one in `out`, and none there if anything fails."""
    project, options = workspace.project, workspace.options
    out = out or project.output_folder
    if not options.dry_run:
        retire_packages(out, project.name)
    workspace = for_operators(workspace)
    libraries = _libraries(workspace, names)
    others = [name for name in names if project.find(name, options.experimental) not in libraries]
    if workspace.uses_checkout_cmake and (others or not names):
        return _pack_checkout(workspace, others, libraries, out)
    shortcut = Shortcut(workspace, names, out)
    items = _packable(workspace, others, may_be_none=bool(libraries)) if others or not names else []
    own = next((item for item in items if isinstance(item, OwnProject)), None)
    operators = [item for item in items if isinstance(item, Operator)]
    destination = out / package_name(project.name, options.vendor_name, workspace.toolkit.kind)
    folder = workspace.package_folder
    with locked(folder, dry_run=options.dry_run), ExitStack() as held:
        if not options.dry_run:
            shortcut.forget()
        built_apart: list[Item] = [own, *libraries] if own else [*libraries]
        for item in built_apart:
            held.enter_context(holding(workspace, item))
        more = _build_libraries(workspace, libraries)
        vendor = _build_own_project(workspace, own) if own else None
        if operators:
            vendor = _build_operators(workspace, operators, held)
        if options.dry_run:
            return destination
        manifest = vendor.manifest if vendor else _without_operators(workspace)
        manifest = msgspec.structs.replace(manifest, libraries=tuple(each.name for each in libraries))
        with replacing_packages(destination, project.name):
            pack(vendor.path if vendor else None, manifest, destination, folder / "compressed", more)
        # The shortcut knows only of what is built in this folder.
        if vendor and vendor.source_folders and not libraries and vendor.path.is_relative_to(folder):
            shortcut.remember(
                destination, vendor.source_folders, vendor.described_by, vendor.read_environment
            )
    return destination


def _pack_checkout(
    workspace: Workspace, names: Sequence[str], libraries: Sequence[KernelLibrary], out: Path
) -> Path:
    from opsbuild.builder.checkout.build import build_checkout

    if libraries:
        cause = "this checkout's own CMake packs only operators"
        hint = f"Pack it by itself: --ops {libraries[0].name} --vendor-name NAME"
        if names:
            raise UsageError(f"{libraries[0].name} is a library, and {cause}", hint)
        progress.warn(f"{', '.join(each.name for each in libraries)} will be left out: {cause}", hint)
    return next(iter(build_checkout(workspace, names, package=True, out=out)), out)


def _libraries(workspace: Workspace, names: Sequence[str]) -> list[KernelLibrary]:
    items = workspace.project.select(names, workspace.options.experimental)
    libraries = [item for item in items if isinstance(item, KernelLibrary)]
    if libraries and not names and len(workspace.options.socs) > 1:
        progress.warn(f"Leaving out {len(libraries)} libraries of kernels, as each is built for one SoC")
        return []
    return libraries


def _build_libraries(workspace: Workspace, libraries: Sequence[KernelLibrary]) -> dict[str, Path]:
    files: dict[str, Path] = {}
    if not libraries:
        return files
    from opsbuild.builder.libraries import library_file, packed_files
    from opsbuild.builder.programs import build_program

    by_file: dict[Path, KernelLibrary] = {}
    for library in libraries:
        if (first := by_file.setdefault(library_file(library, Path()), library)) != library:
            raise UsageError(
                f"{first.folder} and {library.folder} have one name, and cannot share a package",
                "Choose between them with --ops PATH.",
            )
    for library in libraries:
        built = build_program(workspace, library)
        files.update(() if workspace.options.dry_run else packed_files(library, built.folder))
    return files


def _build_operators(workspace: Workspace, operators: Sequence[Operator], held: ExitStack) -> BuiltVendor:
    """The caller holds the package's folder. Presets that choose other SoCs lead to another."""
    usual, workspace = workspace.package_folder, for_operators(with_presets(workspace, operators))
    options = workspace.options
    if workspace.package_folder != usual:
        held.enter_context(locked(workspace.package_folder, dry_run=options.dry_run))
    vendor = build_operators(workspace, operators, workspace.package_folder)
    if not options.dry_run:
        require_operators(vendor.path, [soc.all_names for soc in options.socs])
    return vendor


def _without_operators(workspace: Workspace) -> Manifest:
    toolkit = workspace.toolkit
    return Manifest(
        vendor=workspace.vendor,
        operators={},
        socs=(workspace.options.soc.name,),
        cpu=toolkit.cpu,
        toolkit_kind=toolkit.kind,
        toolkit_version=toolkit.version,
        emulator_abi=toolkit.abi,
    )


def _packable(workspace: Workspace, names: Sequence[str], may_be_none: bool) -> Sequence[Item]:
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
    if may_be_none and not names:
        return []
    if names:
        program = next(item for item in items if not isinstance(item, Operator))
        raise UsageError(
            f"{program.name} is a {program.kind}, and only operators and libraries are packed",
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
    options = workspace.options
    if options.vendor_was_chosen and built.vendor.name != options.vendor_name:
        raise UsageError(
            f"{project.name}'s own CMake names its vendor {built.vendor.name}, not {options.vendor_name}",
            "Give ${vendor_name} to its npu_op_package, or ask for no vendor name.",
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
