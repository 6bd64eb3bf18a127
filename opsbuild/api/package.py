"""`pkg`."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from opsbuild import progress
from opsbuild.api.settings import Names, Place, Settings, open_workspace, project_at, split_names
from opsbuild.builder.shortcut import Shortcut
from opsbuild.errors import OpsbuildError, UsageError
from opsbuild.project.config import FILE_NAME
from opsbuild.workspace import Workspace


@dataclass(frozen=True)
class Packed:
    toolkit: str
    package: Path
    wheel: Path | None = None


@dataclass(frozen=True)
class WheelRequest:
    wanted: bool = False
    torch_namespace: str | None = None
    version: str | None = None


def pack(settings: Settings, ops: Names, out: Place | None, wheel: WheelRequest) -> Packed:
    """Leaves the new package as the project's only one in `out`, and none there if anything fails."""
    folder = None if out is None else Path(out).absolute()
    try:
        workspace, names = open_workspace(settings), split_names(ops)
        _check_wheel(workspace, wheel)
        folder = folder or workspace.project.output_folder
        package = Shortcut(workspace, names, folder).current_package()
    except (OpsbuildError, OSError):
        withdraw_package(settings, folder)
        raise
    if package:
        progress.note("Nothing has changed since the last package")
    else:
        from opsbuild.builder.packing import make_package

        package = make_package(workspace, names, folder)
    if not wheel.wanted or workspace.options.dry_run:
        return Packed(workspace.toolkit.kind, package)
    from opsbuild.api.wheel import make_wheel

    try:
        made = make_wheel(workspace, package, wheel.torch_namespace, wheel.version)
    except (OpsbuildError, OSError):
        withdraw_package(settings, folder)
        raise
    return Packed(workspace.toolkit.kind, package, made)


def _check_wheel(workspace: Workspace, wheel: WheelRequest) -> None:
    """Before the build, which is long."""
    if not wheel.wanted:
        if wheel != WheelRequest():
            raise UsageError("--torch-namespace and --wheel-version are for a wheel", "Add --wheel.")
        return
    from opsbuild.package.wheel import check_names

    check_names(workspace.vendor, wheel.torch_namespace, wheel.version)


def withdraw_package(settings: Settings, out: Path | None) -> None:
    """For a `pkg` that fails before it builds: the install glob must not find the old package."""
    from opsbuild.package.output import retire_packages

    if settings.get("dry_run"):
        return
    root = settings.get("root")
    with suppress(OpsbuildError, OSError):  # The first failure is the one to report.
        try:
            project = project_at(root)
        except OpsbuildError:  # Its settings are at fault, so its name is unknown.
            folders = [Path(root)] if root else [Path.cwd(), *Path.cwd().parents]
            if found := next((folder for folder in folders if (folder / FILE_NAME).is_file()), None):
                retire_packages(out or found / "build_out")
        else:
            retire_packages(out or project.output_folder, project.name)
