"""Keeps the precompiled headers of the starts that come again and again."""

import fcntl
import hashlib
import os
import shutil
import subprocess
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from opsbuild.emulator.tools.precompiling.starts import Start, find_starts, rest_after

FOLDER_NAME = "precompiled"
# To make one takes as long as two or three compiles. One that failed, or was cleared out, waits ever longer.
_USES_THAT_MAKE = {3 * 4**attempt for attempt in range(8)}
_KEPT_BYTES = 400 << 20


def folder_for(compiler: Sequence[str], toolkit: Path) -> Path | None:
    """None for a compile that must do without."""
    folder = toolkit.parent / FOLDER_NAME
    # A package's binaries must be the same whatever the cache holds.
    if {'"', "\n", "\\"} & set(str(folder)) or any("-prefix-map=" in flag for flag in compiler):
        return None
    with suppress(OSError):
        folder.mkdir(exist_ok=True)
    return folder


def key_of(compiler: Sequence[str]) -> "hashlib._Hash":
    """It is still to be given the text."""
    program = Path(shutil.which(compiler[0]) or compiler[0]).stat()
    return hashlib.sha256(ascii([compiler, program.st_mtime_ns, program.st_size]).encode())


def keep_newest(files: Iterable[Path], size: int) -> None:
    for file in sorted(files, key=lambda each: -each.stat().st_mtime):
        if (size := size - file.stat().st_size) < 0:
            file.unlink()


def shortened(text: str, compiler: Sequence[str], toolkit: Path) -> str | None:
    """The source with a precompiled header for its start, if there is one. `compiler` has all flags."""
    if not (folder := folder_for(compiler, toolkit)):
        return None
    # A cache may be read-only, and another build may be clearing it out.
    with suppress(OSError):
        key = key_of(compiler)
        starts: list[tuple[Start, Path]] = []
        for start in find_starts(text, f"{toolkit}/"):
            key.update(os.fsencode(start.added))
            starts.append((start, folder / f"{key.hexdigest()[:32]}.gch"))
        while starts:
            start, file = starts[-1]
            if file.exists() or (_is_due(file) and _make(file, [each for each, _ in starts], compiler)):
                os.utime(file)
                return rest_after(text, start, str(file))
            starts.pop()
    return None


def _is_due(file: Path) -> bool:
    """Counts a use that found no header."""
    with file.with_suffix(".uses").open("ab", buffering=0) as uses:
        fcntl.flock(uses, fcntl.LOCK_EX)
        uses.write(b".")
        return uses.tell() in _USES_THAT_MAKE


def _make(file: Path, starts: Sequence[Start], compiler: Sequence[str]) -> bool:
    header, draft = file.with_suffix(".h"), file.with_suffix(".draft")
    header.write_bytes(os.fsencode('# 0 "<precompiled>"' + "".join(start.added for start in starts) + "\n"))
    command = [*compiler, "-fpreprocessed", "-x", "c++-header", str(header), "-o", str(draft)]
    result = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True)
    header.unlink()
    # No later compile would repeat a warning.
    if result.returncode != 0 or result.stderr:
        draft.unlink(missing_ok=True)
        return False
    draft.replace(file)
    keep_newest(file.parent.glob("*.gch"), _KEPT_BYTES)
    return file.exists()
