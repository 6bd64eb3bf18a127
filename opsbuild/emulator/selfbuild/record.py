"""How a toolkit folder records what it was made from, and what it holds."""

import hashlib
import os
from collections.abc import Callable
from pathlib import Path

from opsbuild.emulator.selfbuild.compiler import Compiler, is_strict

RECORD_NAME = "opsbuild-emulator.json"
RECORD_FORMAT = 2

Progress = Callable[[int, int, str], None]


def fingerprint(compiler: Compiler, sources: Path) -> str:
    """Changes when a source or the compiler does. It reads no file, as every command pays for it."""
    seen = [(file, *_stamp(file)) for file in compiler.files()]
    for part in ("bin", "cmake", "include", "selfbuild", "src"):
        for folder, subfolders, files in os.walk(sources / part):
            subfolders[:] = sorted(set(subfolders) - {"__pycache__"})
            seen += [(file, *_stamp(file)) for file in sorted(f"{folder}/{name}" for name in files)]
    return digest([seen, is_strict()])


def survey(home: Path, by_content: bool) -> str:
    """A digest of the folder's files, which tells whether one was lost, damaged or added."""
    seen: list[object] = []
    folders = [str(home)]
    for folder in folders:
        # A link changes only with its folder, whose time is noted. The top one's changes with the record.
        skips_links = not by_content and folder != folders[0]
        with os.scandir(folder) as entries:
            children = [child for child in entries if not (skips_links and child.is_symlink())]
        for child in sorted(children, key=lambda child: child.name):
            is_folder = child.is_dir(follow_symlinks=False)
            # CANN's inner headers are links in hundreds of folders, too many to visit for every command.
            if is_folder and (by_content or not child.path.endswith("/asc/impl")):
                folders.append(child.path)
            if RECORD_NAME not in child.name and not (by_content and is_folder):
                seen += (child.path, _content(child) if by_content else _last_change(child))
    return digest(seen)


def _last_change(file: os.DirEntry[str]) -> int:
    return file.stat(follow_symlinks=False).st_ctime_ns


def _content(file: os.DirEntry[str]) -> object:
    if file.is_symlink():
        return Path(file.path).readlink()
    return hashlib.sha256(Path(file.path).read_bytes()).digest(), file.stat().st_mode & 0o100


def _stamp(file: str) -> tuple[int, int]:
    try:
        status = os.stat(file)  # noqa: PTH116 - pathlib would triple the fingerprint's cost
    except FileNotFoundError:  # An editor's lock is a dangling link.
        return 0, 0
    return status.st_size, status.st_mtime_ns


def digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()
