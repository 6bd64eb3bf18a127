from pathlib import Path
from typing import Annotated

import typer

from opsbuild import progress
from opsbuild.api.settings import open_toolkit, project_at
from opsbuild.api.vendors import list_vendors
from opsbuild.cli.console import print_json
from opsbuild.cli.options import Json, Root, ToolkitName
from opsbuild.package.vendors import Vendor


def command(
    install_path: Annotated[
        Path | None, typer.Option("--install-path", metavar="DIR", help="Look here, not in the toolkit.")
    ] = None,
    root: Root = None,
    toolkit: ToolkitName = None,
    as_json: Json = False,
) -> None:
    """Show the installed packages in the order that they are searched, with their operators and clashes."""
    listing = list_vendors(open_toolkit(project_at(root), toolkit), install_path)
    opp, vendors, clashes = listing.opp, listing.vendors, listing.clashes
    if as_json:
        print_json(listing)
        return
    if not vendors:
        progress.note(f"No vendor is installed in {opp / 'vendors'}. `opsbuild pkg` builds one to install.")
    for priority, vendor in enumerate(vendors, start=1):
        print(f"{priority if vendor.active else '-'}. {vendor.name}  {vendor.path}")
        for line in _details(vendor):
            print(f"   {line}")
    for op_type, (winner, *hidden) in clashes.items():
        print(f"clash: {op_type} comes from {winner}, which hides {', '.join(map(str, hidden))}")


def _details(vendor: Vendor) -> list[str]:
    if vendor.problem:
        return [f"cannot be used: {vendor.problem}"]
    manifest = vendor.manifest
    origin = (
        f"{manifest.toolkit_kind} {manifest.toolkit_version}, {manifest.cpu}" if manifest else "no manifest"
    )
    lines = [
        f"{', '.join(vendor.socs) or 'any SoC'} ({origin})",
        ", ".join(vendor.op_types) or "no operators",
    ]
    if manifest and manifest.libraries:
        lines.append(f"libraries: {', '.join(manifest.libraries)}")
    if not vendor.active:
        lines.append("not searched: neither config.ini nor ASCEND_CUSTOM_OPP_PATH names it")
    return lines
