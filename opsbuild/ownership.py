"""Which entries of build/ and build_out/ opsbuild made. Users keep files of their own there too."""

import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from opsbuild.errors import OpsbuildError

LOCK = ".opsbuild-lock"
RECORD = ".opsbuild-made"
"""A folder with a file for each entry, so that commands that run at once need no lock.

The file is empty, or lists the digests that the entry may have.
"""
BUILD_FOLDER = re.compile(
    r"(emu|cann)-.+-(npu|cpu|sim)-(release|debug|relwithdebinfo|minsizerel)(-check)?(-cov)?"
)


def claim(folder: Path, name: str) -> Path:
    """Call it before writing `folder/name`, which it returns. It refuses a user's own entry of that name."""
    path = folder / name
    if os.path.lexists(path) and not is_ours(path):
        raise OpsbuildError(
            f"{path} is in the way, and opsbuild did not make it",
            "Move it away or delete it, then try again.",
        )
    _record(path)
    return path


def claim_while_unchanged(folder: Path, name: str, content: bytes) -> Path:
    """As `claim`, for a name that other tools write too. The file is ours only while it holds `content`."""
    path = claim(folder, name)
    # The writing may be interrupted.
    contents = [content, *([path.read_bytes()] if path.is_file() else [])]
    (folder / RECORD / name).write_text("".join(f"{_digest(each)}\n" for each in contents))
    return path


@contextmanager
def claiming_new_entries(folder: Path) -> Iterator[None]:
    """Records what appears in `folder` while a program or a build works there, even if that fails."""
    before = set(folder.glob("*"))
    try:
        yield
    finally:
        for path in set(folder.glob("*")) - before:
            if not _keeps_its_own_record(path):
                _record(path)


def is_ours(path: Path) -> bool:
    record = path.parent / RECORD / path.name
    if not record.is_file():
        return _is_linked_example(path)
    try:
        digests = record.read_bytes().decode(errors="replace").split()
        return not digests or (not path.is_symlink() and _digest(path.read_bytes()) in digests)
    except OSError:
        return False


def forget(path: Path) -> None:
    """Call it once the entry is gone, so that a user may take its name."""
    (path.parent / RECORD / path.name).unlink(missing_ok=True)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _record(path: Path) -> None:
    record = path.parent / RECORD
    record.mkdir(parents=True, exist_ok=True)
    (record / path.name).touch()


def _keeps_its_own_record(path: Path) -> bool:
    """Another command may make these meanwhile, and they are not ours as a whole."""
    shared = (LOCK, RECORD, "previous", "dumps", "profiles", "generated")
    return path.name in shared or BUILD_FOLDER.fullmatch(path.name) is not None


def _is_linked_example(path: Path) -> bool:
    """An example's program is known without a record too: its object lies in a build folder beside it."""
    if not path.name.startswith(("test_aclnn_", "test_geir_")) or path.is_symlink() or not path.is_file():
        return False
    objects = (file for file in path.parent.glob("*/*/examples/**/*.o") if file.stem == path.name)
    if not any(BUILD_FOLDER.fullmatch(file.relative_to(path.parent).parts[0]) for file in objects):
        return False
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF"
