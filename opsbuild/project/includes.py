"""Follows #include lines through a project's own files, in every branch of the preprocessor."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from opsbuild.errors import UsageError

_INCLUDE = re.compile(rb'^(?:\xef\xbb\xbf)?[ \t]*#[ \t]*include[ \t]*["<]([^">\n\0]+)', re.MULTILINE)


def included_names(file: Path) -> list[str]:
    return [os.fsdecode(name) for name in _INCLUDE.findall(file.read_bytes())]


def existing_file(folder: Path, name: str) -> Path | None:
    path = os.path.normpath(f"{folder}/{name}")
    return Path(path) if os.path.isfile(path) else None  # noqa: PTH113 - most probes miss, and Path is slow


def reachable(files: Iterable[Path], search_path: Sequence[Path]) -> Iterator[Path]:
    """The files and all that they include."""
    queue = list(dict.fromkeys(files))
    seen = set(queue)
    for file in queue:
        yield file
        candidates = (
            next(filter(None, (existing_file(folder, name) for folder in (file.parent, *search_path))), None)
            for name in included_names(file)
        )
        for found in filter(None, candidates):
            if found not in seen:
                seen.add(found)
                queue.append(found)


def _refuse_unreadable(error: OSError) -> None:
    if isinstance(error, PermissionError):
        raise UsageError(
            f"cannot read {error.filename}: {error.strerror}", "Make it readable, or move it away."
        )


def files_under(folder: Path, skipped: Sequence[str] = ()) -> list[Path]:
    """Without hidden files, editors' backups, dangling links and the folders named in `skipped`."""
    found = []
    for parent, subfolders, names in os.walk(folder, onerror=_refuse_unreadable, followlinks=True):
        real = os.path.realpath(parent) + "/"
        subfolders[:] = sorted(
            name
            for name in subfolders
            if name[0] != "."
            and name not in skipped
            and not real.startswith(os.path.realpath(f"{parent}/{name}") + "/")
        )
        found += [Path(parent, name) for name in sorted(names) if name[0] != "." and name[-1] != "~"]
    return [file for file in found if file.is_file()]
