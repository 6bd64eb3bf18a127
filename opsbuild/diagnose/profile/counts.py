"""The work that the emulator counted for one kernel. None of it is a time."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

from opsbuild.diagnose.profile.advice import find_advice
from opsbuild.diagnose.profile.launches import PIPES, CountedLaunch, OperatorCall, Tally, Tensors
from opsbuild.diagnose.profile.view import (
    Advice,
    Chart,
    Figure,
    KernelView,
    balance,
    filled,
    present,
    quantity,
)
from opsbuild.dtypes import DTYPES

_DTYPE_NAMES = {dtype.acl: dtype.name for dtype in DTYPES.values()}
_PLAIN_FORMAT = 2
_SHOWN_SIZES = 6


@dataclass
class LineCounts:
    file: str
    line: int
    api: str
    calls: int = 0
    bytes: int = 0
    lanes: int = 0
    active_lanes: int = 0


@dataclass
class KernelCounts:
    """Sums over the launches. Bytes are those moved by a transfer, and those read and written by the rest."""

    name: str
    chip: str
    blocks: int
    launches: int = 0
    faulted: bool = False
    global_bytes_read: int = 0
    global_bytes_written: int = 0
    vector_repeats: int = 0
    lanes: int = 0
    active_lanes: int = 0
    multiply_adds: int = 0
    pipe_bytes: Counter[str] = field(default_factory=Counter)
    pipe_instructions: Counter[str] = field(default_factory=Counter)
    core_bytes: Counter[str] = field(default_factory=Counter)
    balance: float | None = None
    """Mean work over the greatest, for the less even of the two kinds of core."""
    peak_bytes: dict[str, int] = field(default_factory=dict)
    capacity_bytes: dict[str, int] = field(default_factory=dict)
    lines: list[LineCounts] = field(default_factory=list)
    """Costliest first."""
    tensors: str = ""
    """This and the tiling key describe an operator's launch."""
    tiling_key: int | None = None
    buffers: str = ""
    """This and `launched_at` describe a program's."""
    launched_at: str = ""
    advice: list[Advice] | None = None
    """None if waste was not looked for."""

    def view(self) -> KernelView:
        peaks = (
            Figure(f"Peak {name}", peak, "bytes", f"{peak / (self.capacity_bytes[name] or 1):.1%} full")
            for name, peak in self.peak_bytes.items()
            if peak
        )
        figures = present(
            Figure("Launches", self.launches if self.launches > 1 else None),
            Figure("Blocks", self.blocks),
            Figure("Read from GM", self.global_bytes_read, "bytes"),
            Figure("Written to GM", self.global_bytes_written, "bytes"),
            Figure("Vector repeats", self.vector_repeats or None),
            Figure("Lane use", self.active_lanes / self.lanes if self.lanes else None, "ratio"),
            Figure("Multiply-adds", self.multiply_adds or None),
            *peaks,
            Figure("Core balance", self.balance, "ratio", "mean over busiest"),
        )
        pipes = (
            Figure(pipe, self.pipe_bytes[pipe], "bytes", _calls(self.pipe_instructions[pipe]))
            for pipe in PIPES
            if pipe in self.pipe_instructions
        )
        charts = filled(
            Chart("Bytes per pipe", tuple(pipes)),
            Chart("Work per core", tuple(Figure(*core, "bytes") for core in self.core_bytes.items())),
            Chart("Costliest source lines", tuple(map(_line_figure, self.lines)), ranked=True),
        )
        verdict = "The kernel stopped at a fault, so the counts are partial." if self.faulted else ""
        work = {"launches": str(self.launches), "ending": "a fault" if self.faulted else "normal"}
        work |= {"tensors": self.tensors} if self.tensors else {}
        # Where there are no shapes, the size of the output is the nearest sign of them.
        traits = {
            "bytes written": f"{self.global_bytes_written:,}",
            "chip": self.chip,
            "blocks": str(self.blocks),
        }
        traits |= {"buffers": self.buffers} if self.buffers else {}
        traits |= {"tiling key": str(self.tiling_key)} if self.tiling_key is not None else {}
        remarks = (
            self.tensors,
            f"tiling key {self.tiling_key}" if self.tiling_key is not None else "",
            f"launched at {self.launched_at}" if self.launched_at else "",
            f"buffers of {self.buffers}" if self.buffers else "",
            f"on an emulated {self.chip}",
        )
        subtitle = "; ".join(filter(None, remarks))
        return KernelView(self.name, subtitle, verdict, figures, charts, work, traits, advice=self.advice)


def sum_launches(launches: Iterable[CountedLaunch]) -> list[KernelCounts]:
    """One entry for the launches that did the same work, in the order of the first of each."""
    groups: dict[tuple[str, str, int, Hashable], list[CountedLaunch]] = {}
    for launch in launches:
        groups.setdefault((launch.kernel, launch.chip, launch.blocks, _work_of(launch)), []).append(launch)
    return [_sum(KernelCounts(*key[:3]), group) for key, group in groups.items()]


def _work_of(launch: CountedLaunch) -> Hashable:
    """A program's kernel has no dtypes or shapes, so it goes by their signs."""
    if launch.operator or not launch.chip_blocks:
        return launch.operator
    return launch.code, launch.allocations, sum(tally.global_written for tally in launch.tallies)


def _describe(kernel: KernelCounts, launch: CountedLaunch) -> None:
    if launch.operator:
        kernel.tensors, kernel.tiling_key = _tensors_text(launch.operator), launch.operator.tiling_key
    elif launch.allocations:
        sizes = [quantity(size, "bytes") for size in reversed(launch.allocations)]
        kernel.buffers = ", ".join(sizes[:_SHOWN_SIZES] + ["..."] * (len(sizes) > _SHOWN_SIZES))
        kernel.launched_at = " from ".join(
            place.short_label for place in launch.stacks[launch.launched_at][:2]
        )


def _tensors_text(call: OperatorCall) -> str:
    """`x, y: float32 [8, 16]; mask: bool [16]`"""

    def kind(tensors: Tensors) -> str:
        dtype = _DTYPE_NAMES.get(tensors.dtype, f"dtype {tensors.dtype}")
        layout = "" if tensors.format == _PLAIN_FORMAT else f" in format {tensors.format}"
        return f"{dtype} {' '.join(str(list(shape)) for shape in tensors.shapes)}{layout}"

    given = (tensors for tensors in (*call.inputs, *call.outputs) if tensors.shapes)
    return "; ".join(
        f"{', '.join(each.name for each in same)}: {text}" for text, same in groupby(given, kind)
    )


def _sum(kernel: KernelCounts, launches: Sequence[CountedLaunch]) -> KernelCounts:
    lines: dict[tuple[str, int, str], LineCounts] = {}
    # A core that did nothing has no tally, and counts against the balance.
    cores = {"cube": launches[0].cube_cores, "vector": launches[0].vector_cores}
    kernel.core_bytes.update({f"{kind} core {core}": 0 for kind in cores for core in range(cores[kind])})
    for launch in launches:
        kernel.launches += 1
        kernel.faulted |= launch.faulted
        for memory in launch.memories:
            kernel.peak_bytes[memory.name] = max(memory.peak, kernel.peak_bytes.get(memory.name, 0))
            kernel.capacity_bytes[memory.name] = memory.capacity
        for tally in launch.tallies:
            place = (tally.file, tally.line, tally.api)
            _add(kernel, lines.setdefault(place, LineCounts(*place)), tally)
    loads = ([n for core, n in kernel.core_bytes.items() if core.startswith(kind)] for kind in cores)
    kernel.balance = min(filter(None, map(balance, loads)), default=None)
    kernel.lines = sorted(lines.values(), key=lambda line: -line.bytes)
    _describe(kernel, launches[0])
    kernel.advice = find_advice(launches)
    return kernel


def _add(kernel: KernelCounts, line: LineCounts, tally: Tally) -> None:
    cost = tally.cost(tally.read, tally.written)
    kernel.global_bytes_read += tally.global_read
    kernel.global_bytes_written += tally.global_written
    kernel.vector_repeats += tally.repeats if tally.pipe == "V" else 0
    kernel.multiply_adds += tally.multiply_adds
    kernel.pipe_bytes[tally.pipe] += cost
    kernel.pipe_instructions[tally.pipe] += tally.calls
    kernel.core_bytes[tally.core_name] += cost
    line.calls += tally.calls
    line.bytes += cost
    for total in (kernel, line):
        total.lanes += tally.lanes
        total.active_lanes += tally.active_lanes


def _calls(count: int) -> str:
    return f"{count:,} call{'' if count == 1 else 's'}"


def _line_figure(line: LineCounts) -> Figure:
    place = f"{Path(line.file).name}:{line.line}" if line.file else "unknown line"
    lanes = f", {line.active_lanes / line.lanes:.0%} of lanes" if line.lanes else ""
    return Figure(f"{place} {line.api}", line.bytes, "bytes", _calls(line.calls) + lanes)
