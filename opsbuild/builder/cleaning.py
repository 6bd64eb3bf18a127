"""Removes what opsbuild made in build/ and build_out/, and nothing else."""

import os
import re
import shutil
import stat
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path

from opsbuild import guard, ownership
from opsbuild.ownership import BUILD_FOLDER, LOCK, RECORD
from opsbuild.package import output
from opsbuild.project.discovery import GENERATED_MARK, read_source
from opsbuild.project.project import Project
from opsbuild.workspace import try_lock

_DOOMED = ".opsbuild-removing-"
# The folder of one dump or profile is named by its time.
_RUN = re.compile(r"\d{8}-\d{6}-\d{3}")
# What CMake and CPack write at the top of a checkout's build/, and the log of that build.
_CMAKE_OUTPUT = re.compile(
    r"CMakeCache\.txt|CMakeFiles|Makefile|cmake_install\.cmake|CTestTestfile\.cmake"
    r"|CPack\w*Config\.cmake|_CPack_Packages|install_manifest\w*\.txt|opsbuild\.log|autogen|binary|tbe"
)


@dataclass
class Cleaning:
    removed: list[Path] = field(default_factory=list)
    """A folder that went as a whole stands for its entries."""
    foreign: list[Path] = field(default_factory=list)
    """Left, since opsbuild did not make them."""
    in_use: list[Path] = field(default_factory=list)
    """Left, since a command is running in them."""


def clean(project: Project, dry_run: bool = False) -> Cleaning:
    cleaner = _Cleaner(dry_run)
    for folder in (project.build_folder, project.output_folder):
        if folder.is_dir():
            with output.holding(folder):
                cleaner.sweep(folder, folder)
    return cleaner.done


class _Cleaner:
    def __init__(self, dry_run: bool) -> None:
        self.done = Cleaning()
        self._dry_run = dry_run
        self._working_folders = guard.working_folders()

    def sweep(self, folder: Path, top: Path) -> bool:
        """Cleans a folder that a user's files may share. True if nothing was left, so that it went too."""
        with ExitStack() as held:
            # A checkout's own build locks the whole of build/ and build_out/.
            is_locked = folder == top and (folder / LOCK).is_file()
            if is_locked and not try_lock(folder / LOCK, held):
                self.done.in_use.append(folder)
                return False
            is_cmakes = is_locked and (folder / "CMakeCache.txt").is_file()
            bookkeeping = (RECORD, LOCK) if is_locked else (RECORD,)
            entries = sorted(path for path in folder.iterdir() if path.name not in bookkeeping)
            # Judged before anything goes, since one entry can be the evidence for another.
            ours = {path for path in entries if _is_ours(path, top) or (is_cmakes and _is_cmakes(path))}
            gone = [self._remove(path) if path in ours else self._enter(path, top) for path in entries]
            if not self._dry_run:
                _tidy_record(folder)
                if is_locked and not any(path.is_relative_to(folder) for path in self.done.in_use):
                    (folder / LOCK).unlink()
        # A link says where builds belong, so it stays.
        if not all(gone) or folder.is_symlink():
            return False
        if not self._dry_run:
            try:
                folder.rmdir()
            except OSError:  # A mount point, or a command has just begun.
                return False
        self.done.removed = [path for path in self.done.removed if path.parent != folder] + [folder]
        return True

    def _enter(self, path: Path, top: Path) -> bool:
        if _is_folder(path) and _may_hold_ours(path, top) and os.access(path, os.R_OK | os.X_OK):
            return self.sweep(path, top)
        self.done.foreign.append(path)
        return False

    def _remove(self, path: Path) -> bool:
        with ExitStack() as held:
            place = path.parent.resolve() / path.name
            is_busy = any(folder.is_relative_to(place) for folder in self._working_folders)
            if is_busy or not all(try_lock(lock, held) for lock in _locks_in(path)):
                self.done.in_use.append(path)
                return False
            doomed = path
            if not self._dry_run and _is_folder(path):
                # At one stroke, so that a command that begins now starts afresh and never sees half of it.
                doomed = path.rename(path.with_name(_DOOMED + os.urandom(8).hex()))
        if not self._dry_run:
            _delete(doomed)
        self.done.removed.append(path)
        return True


def _is_ours(path: Path, top: Path) -> bool:
    if path.name.startswith(_DOOMED) or ownership.is_ours(path):
        return True
    if path.is_symlink():
        return False
    match top.name, path.relative_to(top).parts:
        case ("build_out", (_,) | (output.PREVIOUS, _)):
            return output.is_ours(path)
        case ("build", ("generated", "CMakeLists.txt")):
            return path.is_file() and read_source(path).startswith(GENERATED_MARK)
        case ("build", ("dumps" | "profiles", _, _)):
            return _RUN.fullmatch(path.name) is not None and path.is_dir()
        case ("build", (folder, _)) if BUILD_FOLDER.fullmatch(folder):
            return any(_locks_in(path))
    return False


def _may_hold_ours(folder: Path, top: Path) -> bool:
    match top.name, folder.relative_to(top).parts:
        case ("build_out", (output.PREVIOUS,)):
            return True
        case ("build", ("generated",) | ("dumps" | "profiles",) | ("dumps" | "profiles", _)):
            return any(folder.iterdir()) if os.access(folder, os.R_OK) else False
        case ("build", (name,)):
            return BUILD_FOLDER.fullmatch(name) is not None
    return False


def _is_cmakes(path: Path) -> bool:
    return not path.is_symlink() and bool(
        _CMAKE_OUTPUT.fullmatch(path.name)
        # A folder with a cache of its own is somebody's separate build.
        or (os.path.isdir(path / "CMakeFiles") and not os.path.lexists(path / "CMakeCache.txt"))  # noqa: PTH112
    )


def _is_folder(path: Path) -> bool:
    return not path.is_symlink() and path.is_dir()


def _locks_in(path: Path) -> Iterator[Path]:
    if _is_folder(path):
        yield from path.glob(LOCK)
        yield from (lock for lock in path.glob(f"*/{LOCK}") if not lock.parent.is_symlink())


def _tidy_record(folder: Path) -> None:
    record = folder / RECORD
    if _is_folder(record):
        for entry in record.iterdir():
            if not os.path.lexists(folder / entry.name):
                entry.unlink()
        with suppress(OSError):
            record.rmdir()


def _delete(path: Path) -> None:
    if not _is_folder(path):
        path.unlink(missing_ok=True)
        return
    try:
        shutil.rmtree(path)
    except PermissionError:  # Copies keep the modes of read-only sources.
        _open_up(path)
        shutil.rmtree(path)


def _open_up(folder: Path) -> None:
    folder.chmod(stat.S_IRWXU)
    for child in filter(_is_folder, folder.iterdir()):
        _open_up(child)
