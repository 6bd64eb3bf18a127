"""Finds out what kind of profile a folder holds, and reads it."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from opsbuild.diagnose.profile import msprof
from opsbuild.diagnose.profile.comparison import compare
from opsbuild.diagnose.profile.counts import KernelCounts, sum_launches
from opsbuild.diagnose.profile.launches import read_launches
from opsbuild.diagnose.profile.times import KernelTimes
from opsbuild.diagnose.profile.view import KernelView
from opsbuild.errors import UsageError, unknown_name
from opsbuild.toolkit.base import COUNTS_FILE

Source = Literal["emulator", "kernel", "simulator", "application"]

_TITLES: dict[Source, str] = {
    "emulator": "Counts from the CPU emulator, not device times",
    "kernel": "Device times, from msprof op",
    "simulator": "Simulated times, from msprof op simulator",
    "application": "Device times, from msprof --application",
}


@dataclass(frozen=True)
class Profile:
    path: Path
    source: Source
    kernels: Sequence[KernelTimes | KernelCounts]
    chosen_by_name: bool = False

    @property
    def title(self) -> str:
        return _TITLES[self.source]

    def views(self, baseline: "Profile | None" = None) -> list[KernelView]:
        views = [kernel.view() for kernel in self.kernels]
        if baseline is None:
            return views
        if (self.source == "emulator") != (baseline.source == "emulator"):
            raise UsageError(
                f"{self.path} and {baseline.path} cannot be compared: one has counts and the other times",
                "Compare two profiles from the emulator, or two from CANN.",
            )
        return compare(views, baseline.views(), self.chosen_by_name)


def read_profile(path: Path, prefixes: Sequence[str] = ()) -> Profile:
    """`path` is a folder, searched to any depth, or one table. `prefixes` choose kernels by name."""
    if not path.exists():
        raise UsageError(f"{path} does not exist", "Name a folder that msprof or `opsbuild profile` wrote.")
    root = path if path.is_dir() else path.parent
    files = sorted(_files_under(path), key=_natural_order) if path.is_dir() else [path]
    counts = [file for file in files if file.name == COUNTS_FILE]
    if len(counts) > 1:
        raise UsageError(f"{path} holds {len(counts)} profiles", f"Name one, such as {counts[-1].parent}")
    found: dict[Source, Sequence[KernelTimes | KernelCounts]] = {
        "emulator": sum_launches(launch for file in counts for launch in read_launches(file)),
        "kernel": list(msprof.read_kernels(files, root)),
        "simulator": list(msprof.read_simulations(files, root)),
        "application": list(msprof.read_applications(files, root)),
    }
    sources = [source for source, kernels in found.items() if kernels]
    if not sources:
        raise UsageError(
            f"found no profile of a kernel in {path}",
            "It needs OpBasicInfo.csv, op_summary_*.csv or *_instr_exe.csv. "
            "`msprof --export=on --output=<PROF folder>` makes the tables of an application.",
        )
    if len(sources) > 1:
        raise UsageError(
            f"{path} holds profiles of several kinds: {', '.join(sources)}", "Name one's folder."
        )
    kernels = found[sources[0]]
    chosen = [kernel for kernel in kernels if kernel.name.startswith(tuple(prefixes) or "")]
    if not chosen:
        raise unknown_name("kernel", prefixes[0], {kernel.name for kernel in kernels})
    return Profile(path, sources[0], chosen, bool(prefixes))


def _files_under(folder: Path) -> list[Path]:
    paths = (Path(parent, name) for parent, _, names in os.walk(folder) for name in names)
    return [path for path in paths if path.is_file()]


def _natural_order(file: Path) -> str:
    """Launch 2 and core 2 come before launch 10 and core 10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(file))
