"""Finds the waste in a kernel's counts, and says what to do about it.

Each rule names a kind of waste only if it is a noticeable part of the launch.
docs/how-to/profiling.md states the limits.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from opsbuild.diagnose.profile.launches import Clash, Copies, CountedLaunch, Stack, Tally
from opsbuild.diagnose.profile.view import Advice, Spot, quantity

_NOTICEABLE_SHARE = 0.1
_NOTICEABLE_BYTES = 64 << 10
_NOTICEABLE_REPEATS = 256
_SCALAR_LOOP_ACCESSES = 256
_SMALL_COPIES_PER_CORE = 4
_TOLERABLE_COPY_BYTES = 4 << 10
_NEARLY_FULL = 0.75
_OVERLOAD = 1.25
_LEAST_SHARE_OF_A_KIND = 0.02


@dataclass
class _Line:
    """The tallies of one call in the source, over all cores and launches."""

    stack: Stack
    api: str
    pipe: str
    tallies: list[Tally] = field(default_factory=list)
    first_load: Stack = ()
    queue: Stack = ()

    @property
    def copies(self) -> list[Copies]:
        return [tally.copies for tally in self.tallies if tally.copies]

    @property
    def global_bytes(self) -> int:
        return sum(tally.global_read + tally.global_written for tally in self.tallies)

    def total(self, count: str) -> int:
        return sum(getattr(tally, count) for tally in self.tallies)

    def of_copies(self, count: str) -> int:
        return sum(getattr(copies, count) for copies in self.copies)

    def spot(self, weight: int, detail: str) -> "_Weighed":
        return weight, Spot(f"{self.api} {detail}", self.stack)


_Weighed = tuple[int, Spot]


class _Kernel:
    """Launches that did the same work."""

    def __init__(self, launches: Sequence[CountedLaunch]) -> None:
        self.launches = launches
        self.first = launches[0]
        lines: dict[tuple[Stack, str, str], _Line] = {}
        for launch in launches:
            for tally in launch.tallies:
                key = (launch.stacks[tally.stack], tally.api, tally.pipe)
                line = lines.setdefault(key, _Line(*key))
                line.tallies.append(tally)
                if tally.copies:
                    line.first_load = line.first_load or launch.stacks[tally.copies.first_load]
                    line.queue = line.queue or launch.stacks[tally.copies.queue]
        self.lines = list(lines.values())
        self.copying = [line for line in self.lines if line.copies]
        self.global_bytes = sum(line.global_bytes for line in self.lines)
        self.repeats = sum(line.total("repeats") for line in self.lines if line.pipe == "V")

    def is_noticeable(self, spots: Iterable[_Weighed], whole: int, least: int = _NOTICEABLE_BYTES) -> bool:
        part = sum(weight for weight, _ in spots)
        return part >= least * len(self.launches) and part >= _NOTICEABLE_SHARE * whole

    def free_bytes(self, memory: str) -> int:
        uses = (use for launch in self.launches for use in launch.memories if use.name == memory)
        return max(0, min((use.capacity - use.peak for use in uses), default=0))

    def is_nearly_full(self, memory: str) -> bool:
        uses = (use for use in self.first.memories if use.name == memory)
        return any(use.peak > _NEARLY_FULL * use.capacity for use in uses)

    def room(self, lines: Iterable[_Line]) -> str:
        memories = sorted({copies.memory for line in lines for copies in line.copies})
        return " ".join(f"{name} has {_bytes(self.free_bytes(name))} free." for name in memories)


def find_advice(launches: Sequence[CountedLaunch]) -> list[Advice] | None:
    """In the order in which to follow it. None if the counts are partial, or do not cover waste."""
    if any(launch.faulted or not launch.chip_blocks for launch in launches):
        return None
    kernel = _Kernel(launches)
    return [advice for rule in _RULES for advice in rule(kernel)]


def _advice(kind: str, title: str, remedy: str, spots: Sequence[_Weighed]) -> Advice:
    least = _LEAST_SHARE_OF_A_KIND * max(weight for weight, _ in spots)
    ranked = sorted(spots, key=lambda spot: -spot[0])
    return Advice(kind, title, remedy, tuple(spot for weight, spot in ranked if weight >= least))


def _bytes(count: float) -> str:
    return quantity(count, "bytes")


def _scalar_loops(kernel: _Kernel) -> Iterator[Advice]:
    spots = [
        line.spot(calls, f"handles {calls:,} elements one at a time")
        for line in kernel.lines
        if line.pipe == "S"
        and line.total("read") + line.total("written")
        and (calls := line.total("calls")) >= _SCALAR_LOOP_ACCESSES * len(line.tallies)
    ]
    # One access is set against one repeat: each is a step of its unit.
    if spots and sum(weight for weight, _ in spots) >= kernel.repeats:
        yield _advice(
            "scalar-loop",
            "The scalar unit works through a tensor",
            "Use a vector API on the whole tile: one repeat handles 256 bytes. Gather, Brcb and Select "
            "replace most indexing.",
            spots,
        )


def _idle_cores(kernel: _Kernel) -> Iterator[Advice]:
    launch = kernel.first
    # Matmul's work is counted on the vector core that asks for it, so a cube core goes with its vector cores.
    blocks = min(launch.blocks, launch.chip_blocks) or 1
    vectors_per_block = launch.vector_cores // blocks
    together = (vectors_per_block or 1) if launch.cube_cores else 1
    available = launch.chip_blocks * (1 if launch.cube_cores else vectors_per_block or 1)
    loads: Counter[int] = Counter()
    for tally in (tally for line in kernel.lines for tally in line.tallies):
        loads[tally.core if tally.cube else tally.core // together] += tally.cost(tally.read, tally.written)
    loads = +loads
    total, busiest = (
        work // len(kernel.launches) for work in (loads.total(), max(loads.values(), default=0))
    )
    # Starting a core costs time too, so none is worth it for less than this.
    useful = min(available, max(1, total // (2 * _NOTICEABLE_BYTES)))
    even = total / useful
    if busiest < _OVERLOAD * even or busiest - even < _NOTICEABLE_BYTES:
        return
    cores = "AI cores" if launch.cube_cores else "vector cores"
    work = (
        f"the busiest does {_bytes(busiest)} of work, and {useful} even shares would be {_bytes(even)} each"
    )
    detail = f"{len(loads)} of {available} {cores} work; {work}"
    spots = [(1, Spot(detail, launch.stacks[launch.launched_at]))]
    if len(loads) * _OVERLOAD > useful:
        remedy = (
            "Cut the work into smaller pieces, and spread the remainder over the first cores, one piece each."
        )
        yield _advice("uneven-cores", "Cores wait for the busiest", remedy, spots)
    elif blocks < launch.chip_blocks:
        count = "GetCoreNumAic" if launch.cube_cores else "GetCoreNumAiv"
        remedy = f"Launch more blocks, up to {count}(), and choose each one's part by GetBlockIdx()."
        yield _advice("idle-cores", "Cores are idle", remedy, spots)
    else:
        remedy = (
            "Blocks are launched that get nothing to do. Split the work along a longer axis, or along two."
        )
        yield _advice("idle-cores", "Cores are idle", remedy, spots)


def _repeated_loads(kernel: _Kernel) -> Iterator[Advice]:
    lines = [line for line in kernel.copying if line.of_copies("reloaded_bytes")]
    spots = []
    for line in lines:
        again = line.of_copies("reloaded_bytes")
        distinct = max(copies.reloaded_distinct_bytes for copies in line.copies)
        detail = f"loads {_bytes(again)} that its core has loaded before"
        if line.first_load and line.first_load != line.stack:
            differing = next((p for p in line.first_load if p not in line.stack), line.first_load[0])
            detail += f", at {differing.short_label}"
        spots.append(
            line.spot(again, detail + (f": the same {_bytes(distinct)} on a core" if distinct else ""))
        )
    if kernel.is_noticeable(spots, kernel.global_bytes):
        remedy = (
            "Load them once, before the loop, into a buffer that stays. If they do not fit, use each piece "
            "for more work before you load the next."
        )
        yield _advice(
            "repeated-load", "The same bytes are loaded again", f"{remedy} {kernel.room(lines)}", spots
        )


def _could_copy_more(kernel: _Kernel, line: _Line) -> bool:
    count, small = line.of_copies("count"), line.of_copies("small")
    if small < max(_SMALL_COPIES_PER_CORE * len(line.copies), count / 2):
        return False
    return line.global_bytes < _TOLERABLE_COPY_BYTES * count or not kernel.is_nearly_full(
        line.copies[0].memory
    )


def _small_copies(kernel: _Kernel) -> Iterator[Advice]:
    lines = [line for line in kernel.copying if _could_copy_more(kernel, line)]
    spots = []
    for line in lines:
        count = line.of_copies("count")
        detail = f"makes {count:,} copies of {_bytes(line.global_bytes / count)} on average"
        spots.append(line.spot(line.of_copies("small"), detail))
    # A small copy costs far more than its bytes, so these go by their number.
    if kernel.is_noticeable(spots, sum(line.of_copies("count") for line in kernel.copying), 16):
        remedy = "Copy 16 KiB or more at a time: make the tile larger, or move several rows in one call."
        yield _advice("small-copies", "Copies are small", f"{remedy} {kernel.room(lines)}", spots)


def _unaligned_copies(kernel: _Kernel) -> Iterator[Advice]:
    spots = [
        line.spot(off, f"moves {_bytes(off)} of its {_bytes(line.global_bytes)} from such a start")
        for line in kernel.copying
        if (off := line.of_copies("unaligned_bytes"))
    ]
    if kernel.is_noticeable(spots, kernel.global_bytes):
        remedy = "Make each core's share and each tile a multiple of 512 bytes. Only the last may be less."
        yield _advice("unaligned-copies", "Copies start off a 512-byte boundary of GM", remedy, spots)


def _single_buffers(kernel: _Kernel) -> Iterator[Advice]:
    lines = [
        line
        for line in kernel.copying
        if line.of_copies("refills") >= max(2 * len(line.copies), line.of_copies("count") / 8)
    ]
    spots = []
    for line in lines:
        buffer = "the buffer that the last one did"
        if line.queue:
            buffers = max(copies.queue_buffers for copies in line.copies)
            buffer += f"; InitBuffer at {line.queue[0].short_label} gives the queue {buffers}"
        spots.append(line.spot(line.global_bytes, f"has {line.of_copies('refills'):,} tiles use {buffer}"))
    if kernel.is_noticeable(spots, kernel.global_bytes):
        remedy = (
            "Copying and computing have to take turns. Give InitBuffer 2 buffers for each tensor, "
            "or alternate between two tensors with an event ID each. Halve the tile if they do not fit."
        )
        yield _advice("single-buffer", "Buffers are not doubled", f"{remedy} {kernel.room(lines)}", spots)


def _streamed_through_l2(kernel: _Kernel) -> Iterator[Advice]:
    touched = min(sum(kernel.first.allocations), kernel.global_bytes // len(kernel.launches))
    spots = [
        line.spot(streamed, f"loads {_bytes(streamed)} that nothing reads again")
        for line in kernel.copying
        if (streamed := line.of_copies("streamed_bytes"))
    ]
    if touched > kernel.first.l2_bytes and kernel.is_noticeable(spots, kernel.global_bytes):
        remedy = (
            f"The launch uses {_bytes(touched)}, and L2 holds {_bytes(kernel.first.l2_bytes)}. Call "
            "SetL2CacheHint(CacheMode::CACHE_MODE_DISABLE) on these tensors, unless a neighbouring kernel "
            "uses them too."
        )
        yield _advice("l2-streaming", "Data that is read once goes through the L2 cache", remedy, spots)


_STRIDE_REMEDY = (
    "Make the block stride odd, by padding each row with one block, or go along the rows and not across them."
)
_CLASHES = {
    "read-stride": ("Bank conflicts: the blocks of one source share a bank group", _STRIDE_REMEDY),
    "write-stride": ("Bank conflicts: the blocks of one result share a bank group", _STRIDE_REMEDY),
    "two-sources": (
        "Bank conflicts: two sources share a bank group",
        "Start the sources an odd multiple of 256 bytes apart, by padding the buffers between them. "
        "If their repeat strides differ, choose strides that keep them in opposite halves of each 512 bytes.",
    ),
    "source-and-result": (
        "Bank conflicts: a result shares a bank with a source",
        "Put the result in another 64 KiB of UB than its sources. Beside only one source, whose elements "
        "are as wide, a multiple of 256 bytes from it will do.",
    ),
}


def _bank_conflicts(kernel: _Kernel) -> Iterator[Advice]:
    for kind, (title, remedy) in _CLASHES.items():
        spots = []
        for line in kernel.lines:
            if clashes := [each for tally in line.tallies for each in tally.clashes if each.kind == kind]:
                repeats, worst = (
                    sum(each.repeats for each in clashes),
                    max(clashes, key=lambda each: each.turns),
                )
                detail = f"waits in {repeats:,} of {line.total('repeats'):,} repeats: {_clash_text(worst)}"
                spots.append(line.spot(repeats * (worst.turns - 1), detail))
        if kernel.is_noticeable(spots, kernel.repeats, _NOTICEABLE_REPEATS):
            yield _advice(f"bank-{kind}", title, remedy, spots)


def _clash_text(clash: Clash) -> str:
    if clash.kind == "two-sources":
        return f"the sources start at {clash.address:#x} and {clash.other_address:#x}"
    if clash.kind == "source-and-result":
        return f"the source starts at {clash.address:#x}, and the result at {clash.other_address:#x}"
    return f"with a block stride of {clash.block_stride}, a repeat takes {clash.turns} turns"


_RULES: tuple[Callable[[_Kernel], Iterator[Advice]], ...] = (
    _scalar_loops,
    _idle_cores,
    _repeated_loads,
    _small_copies,
    _unaligned_copies,
    _single_buffers,
    _streamed_through_l2,
    _bank_conflicts,
)
