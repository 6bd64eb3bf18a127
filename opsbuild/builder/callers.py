"""Gives a host program the custom operators that it calls."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from opsbuild import progress
from opsbuild.builder.targets import for_operators, with_presets
from opsbuild.package.vendors import find_vendors
from opsbuild.project.callers import Called
from opsbuild.project.items import OwnProject
from opsbuild.workspace import Workspace

BuildPackage = Callable[[Workspace, OwnProject, Path], Path | None]


@dataclass(frozen=True)
class Provided:
    vendors: tuple[Path, ...] = ()
    source_map: Mapping[Path, Path] = field(default_factory=dict)


def provide(workspace: Workspace, called: Called, folder: Path, build_package: BuildPackage) -> Provided:
    """From ASCEND_CUSTOM_OPP_PATH, else from the project's sources, built in `folder`, else as installed."""
    named = os.environ.get("ASCEND_CUSTOM_OPP_PATH", "")
    installed = [
        vendor.path
        for vendor in find_vendors(workspace.toolkit.opp, named)
        if vendor.active and any(any(vendor.path.glob(f"op_api/include/**/{h}")) for h in called.headers)
    ]
    is_chosen = bool(installed) and installed[0] in map(Path, named.split(":"))
    if is_chosen or not called.items or workspace.uses_checkout_cmake:
        if installed:
            progress.note(f"Calling the operators installed in {installed[0]}")
        elif called.headers:
            progress.warn(
                f"no installed vendor has {' or '.join(called.headers)}, and no single operator here does",
                "Pack and install the operator, or pass a --root that holds it too.",
            )
        return Provided(tuple(installed))
    progress.note(f"Calling {', '.join(item.name for item in called.items)}, built from the sources")
    if called.package:
        vendor = build_package(_for_this_soc(workspace), called.package, folder)
        return Provided((vendor,) if vendor else ())
    from opsbuild.builder.operators import build_operators

    if not workspace.options.dry_run:
        folder.mkdir(exist_ok=True)
    workspace = for_operators(with_presets(_for_this_soc(workspace), called.operators))
    built = build_operators(workspace, called.operators, folder, packable=False)
    return Provided((built.path,), built.source_map)


def _for_this_soc(workspace: Workspace) -> Workspace:
    """The program runs on one, whichever others the operators' presets list."""
    return replace(workspace, options=replace(workspace.options, soc_was_chosen=True))
