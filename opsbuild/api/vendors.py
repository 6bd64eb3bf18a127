"""`install`, `uninstall`, `vendors` and `env`."""

import os
from dataclasses import dataclass
from pathlib import Path

from opsbuild import process, progress
from opsbuild.api.settings import open_toolkit
from opsbuild.errors import OpsbuildError, UsageError, unknown_name
from opsbuild.package import installer
from opsbuild.package.manifest import Manifest, check_vendor_name
from opsbuild.package.output import is_ours, packages_in
from opsbuild.package.vendors import Vendor, find_clashes, find_vendors
from opsbuild.project.project import Project
from opsbuild.toolkit.base import Toolkit, prepend_paths

# A shell sets these for itself.
_SHELL_VARIABLES = ("_", "PWD", "OLDPWD", "SHLVL")


@dataclass(frozen=True)
class Listing:
    opp: Path
    vendors: list[Vendor]
    clashes: dict[str, list[Path]]
    """For each operator type that several vendors have, those vendors. The first wins."""


def install_package(
    toolkit: Toolkit,
    package: Path,
    install_path: Path | None,
    *,
    for_all: bool = False,
    force: bool = False,
    dry_run: bool = False,
) -> installer.Installation | None:
    with installer.open_package(package) as (script, manifest):
        if manifest.toolkit_kind != toolkit.kind and install_path is None:
            raise OpsbuildError(
                f"{package} was built for the {manifest.toolkit_kind} toolkit, not for {toolkit.title}",
                f"Run `opsbuild pkg` again, or pass --toolkit {manifest.toolkit_kind}.",
            )
        if dry_run:
            argv = installer.install_command(package, install_path, for_all=for_all, force=force)
            progress.reporter().would_run(process.command_line(argv))
            return None
        done = installer.install(
            script, install_path, env=toolkit.environment(), for_all=for_all, force=force
        )
    for warning in done.warnings:
        progress.warn(warning)
    _warn_if_outdated(toolkit, done.manifest)
    return done


def _warn_if_outdated(toolkit: Toolkit, manifest: Manifest) -> None:
    """An --install-path may rightly hold packages for the other kind of toolkit."""
    if manifest.toolkit_kind == toolkit.kind and (misfit := manifest.misfit(toolkit.kind, toolkit.abi)):
        progress.warn(
            f"{manifest.vendor} {misfit}, so it cannot run",
            "Build it again with `opsbuild pkg`, and install that.",
        )


def only_package(project: Project) -> Path:
    folder = project.output_folder
    packages = packages_in(folder)
    packages = list(filter(is_ours, packages)) or packages
    if not packages:
        raise UsageError(
            f"there is no package in {folder}", "Build one with `opsbuild pkg`, or name a .run file."
        )
    if len(packages) > 1:
        names = "".join(f"\n  {package}" for package in packages)
        raise UsageError(f"{folder} holds several packages", f"Name one:{names}")
    return packages[0]


def uninstall(
    project: Project, toolkit: str | None, vendor: str, install_path: Path | None, dry_run: bool
) -> Path:
    """Returns the vendor's folder."""
    check_vendor_name(vendor)
    found = (
        find_vendors(install_path.absolute()) if install_path else _searched(open_toolkit(project, toolkit))
    )
    folders = {each.name: each.path for each in reversed(found)}
    folder = folders.get(vendor) or folders.get(f"{vendor}_{project.name}")
    if folder is None:
        raise unknown_name("installed vendor", vendor, folders)
    for warning in installer.uninstall(folder, dry_run=dry_run):
        progress.warn(warning)
    return folder


def list_vendors(toolkit: Toolkit, install_path: Path | None) -> Listing:
    opp = install_path.absolute() if install_path else toolkit.opp
    vendors = _searched(toolkit, opp)
    for vendor in vendors:
        if vendor.manifest:
            _warn_if_outdated(toolkit, vendor.manifest)
    clashes = {op_type: [vendor.path for vendor in found] for op_type, found in find_clashes(vendors).items()}
    return Listing(opp, vendors, clashes)


def exports(toolkit: Toolkit, npu: bool = False) -> dict[str, str]:
    """What a program outside opsbuild needs in its environment."""
    toolkit.prepare(everything=True)
    environment = {**toolkit.environment(), **toolkit.shell_variables()}
    if npu:
        environment.update(toolkit.npu_variables(environment))
    libraries = (vendor.path / "op_api/lib" for vendor in _searched(toolkit) if vendor.active)
    prepend_paths(environment, "LD_LIBRARY_PATH", *libraries)
    return {
        name: value
        for name, value in sorted(environment.items())
        if name.isidentifier()
        and name not in _SHELL_VARIABLES
        and (os.environ.get(name) != value or (name.startswith("ASCEND_") and name.endswith("_PATH")))
    }


def _searched(toolkit: Toolkit, opp: Path | None = None) -> list[Vendor]:
    return find_vendors(opp or toolkit.opp, toolkit.environment().get("ASCEND_CUSTOM_OPP_PATH", ""))
