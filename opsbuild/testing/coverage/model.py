"""What a run reached, as a report holds it."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

import msgspec

from opsbuild.errors import UsageError


class FileCoverage(msgspec.Struct, frozen=True, kw_only=True):
    path: str
    """Relative to the project's root."""
    source: str
    counts: dict[int, int]
    """How often each line that starts a statement ran."""
    partly: tuple[int, ...] = ()
    """The lines with several statements, of which only some ran."""
    kernel_lines: tuple[int, ...] = ()
    others: Literal["tiling", "host"] = "tiling"
    """What the other lines are: an operator's tiling code, or a program's host code."""

    @property
    def missed(self) -> list[int]:
        return sorted(line for line, count in self.counts.items() if not count)

    @property
    def tally(self) -> "Tally":
        return _tally(self.counts.values())


class KeyCoverage(msgspec.Struct, frozen=True, kw_only=True):
    path: str
    """The item's, relative to the project's root."""
    operator: str
    soc: str
    key: str
    """A number, or the constant that the kernel names."""
    instance: str = ""
    """The kernel's template with this key's arguments."""
    chosen: bool


class Tally(NamedTuple):
    reached: int
    total: int

    @property
    def percent(self) -> int:
        """Rounded down, so that only all of them make 100."""
        return 100 * self.reached // self.total if self.total else 100

    def __str__(self) -> str:
        return f"{self.reached} of {self.total}"


class Coverage(msgspec.Struct, frozen=True, kw_only=True):
    files: tuple[FileCoverage, ...] = ()
    keys: tuple[KeyCoverage, ...] = ()
    unmeasured: tuple[str, ...] = ()
    """What the counts leave out, and why."""

    @property
    def tallies(self) -> dict[str, Tally]:
        """Of the tiling keys, and of each kind of line, where there is any."""
        counts: dict[str, list[int]] = {"tiling keys": [key.chosen for key in self.keys]}
        counts |= {f"{part} lines": [] for part in ("tiling", "kernel", "host")}
        for file in self.files:
            in_kernel = set(file.kernel_lines)
            for line, count in file.counts.items():
                counts[f"{'kernel' if line in in_kernel else file.others} lines"].append(count)
        return {name: _tally(values) for name, values in counts.items() if values}


def merge_coverage(parts: Sequence[Coverage]) -> Coverage:
    files: dict[str, FileCoverage] = {}
    keys: dict[tuple[str, ...], KeyCoverage] = {}
    for part in parts:
        for file in part.files:
            files[file.path] = _added(files[file.path], file) if file.path in files else file
        for key in part.keys:
            name = (key.path, key.operator, key.soc, key.key)
            if key.chosen or name not in keys:
                keys[name] = key
    return Coverage(
        files=tuple(files[path] for path in sorted(files)),
        keys=tuple(sorted(keys.values(), key=lambda key: (key.path, key.operator, key.soc))),
        unmeasured=tuple(sorted({reason for part in parts for reason in part.unmeasured})),
    )


def _added(one: FileCoverage, other: FileCoverage) -> FileCoverage:
    if one.source != other.source:
        raise UsageError(
            f"the coverage of {one.path} comes from two different texts of it",
            "Test every part from the same sources, and leave them alone meanwhile.",
        )
    lines = sorted(one.counts.keys() | other.counts.keys())
    whole = {
        line
        for file in (one, other)
        for line, count in file.counts.items()
        if count and line not in file.partly
    }
    return msgspec.structs.replace(
        one,
        counts={line: one.counts.get(line, 0) + other.counts.get(line, 0) for line in lines},
        partly=tuple(sorted({*one.partly, *other.partly} - whole)),
        kernel_lines=tuple(sorted({*one.kernel_lines, *other.kernel_lines})),
        others=max(one.others, other.others),
    )


def _tally(counts: Iterable[int]) -> Tally:
    reached = list(map(bool, counts))
    return Tally(sum(reached), len(reached))
