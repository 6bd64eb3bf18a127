"""Completes the folder of a profile that the emulator has just counted."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import groupby
from pathlib import Path

import msgspec

from opsbuild import progress
from opsbuild.cpp_text import only_code
from opsbuild.diagnose.profile.launches import CountedLaunch, Place, Stack, read_launches
from opsbuild.diagnose.profile.trace import is_cut_short, write_trace
from opsbuild.naming import snake_case
from opsbuild.project.items import Operator
from opsbuild.toolkit.base import COUNTS_FILE

_LONGEST_TEXT = 200


def finish_counts(
    folder: Path,
    original_path: Callable[[str], str],
    generated: Path | None = None,
    operators: Iterable[Operator] = (),
) -> Path | None:
    """Makes the counts name and quote the user's own files, and writes their trace.

    None if there are no counts. Callers in the folder `generated` are left out.
    """
    counts, trace = folder / COUNTS_FILE, folder / "trace.json"
    if not counts.is_file():
        return None
    launches = list(read_launches(counts))
    original_path, lines_of = cache(original_path), cache(_lines_of)
    folders = {operator.name: operator.folder for operator in operators}
    block_setter = cache(lambda name: _block_setter(folders[name]) if name in folders else ())

    @cache
    def quoted(stack: Stack) -> Stack:
        files = ((original_path(place.file), place.line) for place, _ in groupby(stack))
        return tuple(
            Place(file, line, "".join(lines_of(file)[line - 1 : line]).strip()[:_LONGEST_TEXT])
            for depth, (file, line) in enumerate(files)
            if not (depth and generated and Path(file).is_relative_to(generated))
        )

    for launch in launches:
        for tally in launch.tallies:
            tally.file = original_path(tally.file)
        if launch.operator:
            _set_launch_line(launch, block_setter(snake_case(launch.kernel)))
        launch.stacks = [quoted(stack) for stack in launch.stacks]
    counts.write_bytes(msgspec.json.Encoder().encode_lines(launches))
    write_trace(launches, trace)
    if is_cut_short(launches):
        traced = sum(len(launch.trace) for launch in launches)
        progress.note(f"The trace holds only the first {traced:,} instructions; the counts cover all")
    return trace


def _lines_of(file: str | Path) -> Sequence[str]:
    path = Path(file)
    return path.read_text(encoding="utf-8-sig", errors="replace").split("\n") if path.is_file() else []


def _set_launch_line(launch: CountedLaunch, stack: Stack) -> None:
    """An operator's blocks are chosen by its tiling function, and not by its caller."""
    launch.launched_at = len(launch.stacks)
    launch.stacks.append(stack)


def _block_setter(operator: Path) -> Stack:
    """The line that sets the number of blocks, if the operator has only one."""
    files = (file for file in (operator / "op_host").rglob("*") if file.suffix in (".cpp", ".cc", ".h"))
    texts = {file: "\n".join(_lines_of(file)) for file in files}
    places = [
        Place(str(file), 1 + text.count("\n", 0, call.end()))
        for file, text in texts.items()
        for call in re.finditer(r"(?:->|\.)\s*Set(?:BlockDim|SimdNumBlocks)\b", only_code(text))
    ]
    return tuple(places) if len(places) == 1 else ()
