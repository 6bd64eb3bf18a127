"""Which items a command builds, what each is really built for, and so in which folder."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from pathlib import Path

from opsbuild import progress
from opsbuild.builder.plan import NotForThisSoc
from opsbuild.errors import UsageError
from opsbuild.package.manifest import check_vendor_name
from opsbuild.project.callers import called_by
from opsbuild.project.items import Item, Operator, OwnProject
from opsbuild.project.own_project import builds_operators, read_architectures, read_chip, uses_older_rules
from opsbuild.project.presets import MSOPGEN_VENDOR, preset_variables
from opsbuild.project.project import Project
from opsbuild.toolkit.soc import SOCS, Soc, find_soc
from opsbuild.workspace import BuildOptions, Workspace, locked


def select_operators(project: Project, names: Sequence[str], options: BuildOptions) -> list[Operator]:
    """The operators among `names`; with no names, all those that are for one of the SoCs."""
    operators = [item for item in project.select(names, options.experimental) if isinstance(item, Operator)]
    if names:
        return operators
    if len(operators) == 1 and not options.soc_was_chosen and preset_variables(operators[0].folder):
        return operators
    if own_soc(project, operators, options):
        return operators
    kept = [o for o in operators if not project.sources(o, options.socs).is_for_other_socs]
    if left_out := len(operators) - len(kept):
        progress.note(f"Leaving out {left_out} operators that have no AddConfig for {options.soc.name}")
    return kept


def own_soc(project: Project, operators: Sequence[Operator], options: BuildOptions) -> Soc | None:
    """Stands in for the default SoC, if none of them is for that. A checkout keeps its build.sh's default."""
    if options.soc_was_chosen or project.upstream or not operators:
        return None
    sources = [project.sources(operator, options.socs) for operator in operators]
    if not all(each.is_for_other_socs for each in sources):
        return None
    emulated = (soc for soc in SOCS.values() if soc.emulated)
    return next((soc for soc in emulated if all(soc.name in each.declared_socs for each in sources)), None)


def for_operators(workspace: Workspace) -> Workspace:
    """A simulator runs the same package as a device, so the two share a build."""
    options = workspace.options
    for soc in options.socs:
        workspace.toolkit.check_target("operators", soc, options.mode)
    return replace(workspace, options=replace(options, mode="npu")) if options.mode == "sim" else workspace


def makes_operators(item: Item) -> bool:
    return isinstance(item, Operator) or (isinstance(item, OwnProject) and builds_operators(item.folder))


def preset_units(workspace: Workspace, folder: Path) -> dict[str, Soc | None]:
    """The SoCs of its preset that the toolkit may build for, by their names there. CANN may know more."""
    units: dict[str, Soc | None] = {}
    for unit in filter(None, preset_variables(folder).get("ASCEND_COMPUTE_UNIT", "").split(";")):
        soc = None
        with suppress(UsageError):
            soc = find_soc(unit)
        if workspace.toolkit.has_device_compiler:
            units[unit] = soc
        elif soc and soc.emulated:
            units[soc.name] = soc
    return units


def with_presets(workspace: Workspace, operators: Sequence[Operator], one_soc: bool = False) -> Workspace:
    """An older msopgen project is an operator's folder with presets, which its generated project follows.

    Other operators may still have a SoC of their own.
    """
    presets = {o.folder: variables for o in operators if (variables := preset_variables(o.folder))}
    if not presets:
        soc = own_soc(workspace.project, operators, workspace.options)
        return replace(workspace, options=replace(workspace.options, socs=(soc,))) if soc else workspace
    options = workspace.options
    switches = ("ENABLE_SOURCE_PACKAGE", "ENABLE_BINARY_PACKAGE")
    switched_off = [name for name in switches if any(_is_off(each.get(name)) for each in presets.values())]
    options = replace(
        options,
        defines=(*((name, "False") for name in switched_off), *options.defines),
        host_options=(*options.host_options, *(f"-I{folder / 'op_kernel'}" for folder in presets)),
    )
    vendors = {each.get("vendor_name", MSOPGEN_VENDOR) for each in presets.values()}
    if len(presets) == len(operators) and (options.vendor_was_chosen or len(vendors) == 1):
        vendor = options.vendor_name if options.vendor_was_chosen else vendors.pop()
        check_vendor_name(vendor)
        options = replace(options, vendor_folder=vendor)
    if len(operators) == 1 and not options.soc_was_chosen:
        listed = filter(None, preset_units(workspace, operators[0].folder).values())
        socs = [s for s in listed if not workspace.project.sources(operators[0], (s,)).is_for_other_socs]
        options = replace(options, socs=_one_of(socs, options) if one_soc else tuple(socs) or options.socs)
    return replace(workspace, options=options)


def _is_off(value: str | None) -> bool:
    return value is not None and value.upper() in ("FALSE", "OFF", "NO", "N", "0")


def _one_of(socs: Sequence[Soc], options: BuildOptions) -> tuple[Soc, ...]:
    return options.socs if not socs or options.soc in socs else (socs[0],)


def workspace_for(workspace: Workspace, item: Item) -> Workspace:
    """For one item by itself. Its own project may be written for one architecture, or prefer one."""
    options = workspace.options
    if isinstance(item, Operator):
        return with_presets(workspace, [item], one_soc=True)
    if not isinstance(item, OwnProject):
        return workspace
    if makes_operators(item):
        listed = () if options.soc_was_chosen else preset_units(workspace, item.folder).values()
        return replace(workspace, options=replace(options, socs=_one_of(list(filter(None, listed)), options)))
    if len(options.socs) > 1:
        raise UsageError(f"{item.name} is a program, and is built for one SoC", "Give one --soc.")
    called = None if options.soc_was_chosen else called_by(workspace.project, item)
    if called and len(called.items) == 1:
        socs = workspace_for(workspace, called.items[0]).options.socs
        return replace(workspace, options=replace(options, socs=socs))
    if uses_older_rules(item.cmake_folder) and (chip := read_chip(item.cmake_folder)):
        if chip.is_fixed and options.soc_was_chosen and options.soc.name != chip.soc.name:
            raise NotForThisSoc(
                f"{item.name} is for {chip.soc.chip} ({chip.where}), not {options.soc.name}",
                f"Pass --soc {chip.soc.chip}, or change that line.",
            )
        if not options.soc_was_chosen and (chip.is_fixed or chip.soc.emulated):
            return replace(workspace, options=replace(options, socs=(chip.soc,)))
    architectures = read_architectures(item.cmake_folder)
    if not architectures.allowed or options.soc.npu_arch in architectures.allowed:
        return workspace
    if options.soc_was_chosen:
        raise NotForThisSoc(
            f"{item.name} is for {' and '.join(architectures.allowed)} ({architectures.where}), "
            f"and {options.soc.name} is {options.soc.npu_arch}",
            f"Pass --npu-arch {architectures.allowed[0]}, or change that line.",
        )
    return replace(workspace, options=replace(options, socs=(find_soc(architectures.allowed[0]),)))


def holding(workspace: Workspace, item: Item) -> AbstractContextManager[None]:
    """Held from a build until its products have been used, lest another command replace them in between."""
    workspace = for_operators(workspace) if makes_operators(item) else workspace_for(workspace, item)
    return locked(workspace.item_folder(item) / ".running", dry_run=workspace.options.dry_run)
