"""Answers `pkg` without planning when nothing has changed since it last succeeded.

The record covers what a plan is made from. The build folder's ledger covers all that the compilers read.
"""

import hashlib
import json
import os
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from opsbuild import __version__
from opsbuild.builder.opbase import find_opbase
from opsbuild.builder.state import FILE_NAME as STATE_NAME
from opsbuild.builder.tools import tools_in_use
from opsbuild.builder.tracking import is_current
from opsbuild.project.declared_options import OPTIONS_TABLE
from opsbuild.workspace import Workspace, locked

_RECORD_NAME = "opsbuild-package.json"
_FORMAT = 3
_NOT_SOURCES = ("examples", "tests", "docs", "build", "build_out")
# A file's time comes from a clock that lags the real one by up to a tick.
_TICK_NS = 20_000_000


class Shortcut:
    def __init__(self, workspace: Workspace, names: Sequence[str], out: Path) -> None:
        self._workspace = workspace
        self._out = out
        self._record = workspace.package_folder / _RECORD_NAME
        self._started = time.time_ns()
        project, options = workspace.project, workspace.options
        self._selected = project.select(names, options.experimental)
        settings = {**vars(options), "jobs": 0, "verbose": False}
        items = [[str(item.path) for item in group] for group in (self._selected, project.items)]
        table = project.root / OPTIONS_TABLE
        self._key = ascii(
            (
                _FORMAT,
                __version__,
                tools_in_use(workspace),
                project.config,
                _stamps([str(table)] if table.is_file() else []),
                settings,
                find_opbase(project.root, options.third_party_folder(project)),
                items,
                out,
            )
        )

    def current_package(self) -> Path | None:
        if self._workspace.options.dry_run or not self._record.is_file():
            return None
        if not os.path.lexists(self._workspace.project.build_folder / "compile_commands.json"):
            return None
        with locked(self._record.parent), suppress(OSError, ValueError, LookupError, TypeError):
            record = json.loads(self._record.read_bytes())
            package = Path(record["package"])
            if record["key"] != self._key or record["neighbours"] != self._packages():
                return None
            if (
                _stamps(record["files"]) != record["stamps"]
                or _environment(record["environment"]) != record["environment"]
            ):
                return None
            self._workspace.toolkit.prepare()
            return package if is_current(self._record.with_name("build")) else None
        return None

    def forget(self) -> None:
        self._record.unlink(missing_ok=True)

    def remember(
        self, package: Path, folders: Iterable[Path], described_by: Iterable[str], variables: Iterable[str]
    ) -> None:
        files = list(filter(os.path.exists, described_by))
        for folder in dict.fromkeys([*folders, *(item.folder for item in self._selected)]):
            for parent, subfolders, names in os.walk(folder):
                subfolders[:] = [name for name in subfolders if name[0] != "." and name not in _NOT_SOURCES]
                files += [parent, *(f"{parent}/{name}" for name in names if name[0] != ".")]
        with suppress(OSError):
            # A file that was saved during the build may have missed it.
            if max(_stamps(files)[::2]) > self._started - _TICK_NS:
                return
            # A `build` in between changes the state, and may have left other operators in the folder.
            files += [str(package), str(self._record.with_name(STATE_NAME))]
            record = {
                "key": self._key,
                "package": str(package),
                "files": files,
                "neighbours": self._packages(),
                "environment": _environment(variables),
            }
            self._record.write_text(json.dumps({**record, "stamps": _stamps(files)}))

    def _packages(self) -> list[str]:
        return sorted(file.name for file in self._out.glob("*.run"))


def _environment(variables: Iterable[str]) -> dict[str, str]:
    """Digests, as a value may be a secret."""
    return {name: hashlib.sha256(ascii(os.environ.get(name)).encode()).hexdigest() for name in variables}


def _stamps(files: Iterable[str]) -> list[int]:
    """For each file, its size and a time that no copy or `touch` can set back."""
    return [number for status in map(os.stat, files) for number in (status.st_ctime_ns, status.st_size)]
