"""The settings and environment that a user's program runs with."""

from collections.abc import Sequence
from pathlib import Path

from opsbuild.runner.options import RunOptions
from opsbuild.toolkit.base import RunSettings, Toolkit, prepend_paths
from opsbuild.toolkit.soc import Soc
from opsbuild.workspace import Workspace


def run_settings(
    workspace: Workspace, options: RunOptions, folder: Path, soc: Soc | None = None
) -> RunSettings:
    """`folder` lies under build/, and belongs to one operator or program."""
    return RunSettings(
        soc=soc or workspace.options.soc,
        mode=workspace.options.mode,
        devices=options.devices,
        check=options.check,
        scratch=folder / ".toolkit",
        journal=folder / "journal.jsonl",
        counts=options.counts,
    )


def run_environment(toolkit: Toolkit, settings: RunSettings, vendors: Sequence[Path] = ()) -> dict[str, str]:
    """`vendors` win over every installed one."""
    environment = toolkit.run_environment(settings)
    if vendors:
        prepend_paths(environment, "ASCEND_CUSTOM_OPP_PATH", *vendors)
        prepend_paths(environment, "LD_LIBRARY_PATH", *(vendor / "op_api/lib" for vendor in vendors))
    if settings.counts:
        from opsbuild.emulator.tools.coverage.probes import FOLDER_VARIABLE

        environment[FOLDER_VARIABLE] = str(settings.counts)
    # Data scripts import their neighbours, and the source tree is not ours to write to.
    environment["PYTHONDONTWRITEBYTECODE"] = "1"
    return environment


def vendor_libraries(vendor: Path) -> list[Path]:
    """All that a run loads from it. The emulator's kernels are libraries too."""
    tbe = "op_impl/ai_core/tbe"
    patterns = (
        "op_api/lib/*.so",
        "op_proto/lib/*/*/*.so",
        f"{tbe}/op_tiling/lib/*/*/*.so",
        f"{tbe}/kernel/*/*/*.o",
    )
    return [library for pattern in patterns for library in vendor.glob(pattern)]
