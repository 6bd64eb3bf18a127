"""Which entries of build/ and build_out/ opsbuild made. Users keep files of their own there too."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from opsbuild.errors import OpsbuildError

LOCK = ".opsbuild-lock"
RECORD = ".opsbuild-made"
"""A folder with an empty file for each entry, so that commands that run at once need no lock."""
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
    return (path.parent / RECORD / path.name).is_file() or _is_linked_example(path)


def forget(path: Path) -> None:
    """Call it once the entry is gone, so that a user may take its name."""
    (path.parent / RECORD / path.name).unlink(missing_ok=True)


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
