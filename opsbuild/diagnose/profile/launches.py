"""The file in which the emulator counts each launch. A field that older files lack has a default."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import msgspec

from opsbuild.errors import OpsbuildError

FORMAT_VERSION = 1
# These move bytes from one memory to another, so what they read and write is counted once.
TRANSFER_PIPES = ("MTE1", "MTE2", "MTE3", "FIX")
PIPES = ("MTE2", "MTE1", "V", "M", "FIX", "MTE3", "S")

Count = Annotated[int, msgspec.Meta(ge=0, le=(1 << 63) - 1)]
CoreCount = Annotated[int, msgspec.Meta(ge=0, le=1024)]


class Place(msgspec.Struct, frozen=True):
    file: str
    line: Count
    text: str = ""
    """The line as it was when the profile was made."""

    @property
    def label(self) -> str:
        path = Path(self.file)
        return f"{path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path}:{self.line}"

    @property
    def short_label(self) -> str:
        return f"{Path(self.file).name}:{self.line}"


Stack = tuple[Place, ...]
"""A line, and then its callers. Empty if the program has no line tables."""


class Copies(msgspec.Struct):
    """Those between global memory and a local one."""

    memory: str
    count: Count
    small: Count
    unaligned_bytes: Count
    reloaded_bytes: Count
    reloaded_distinct_bytes: Count
    streamed_bytes: Count
    """Loaded through the L2 cache, from a tensor that the launch reads only once."""
    refills: Count
    """Tiles that go through the buffer that the same tensor's last tile did."""
    first_load: Count
    """This and `queue` are indices in the launch's `stacks`."""
    queue: Count
    queue_buffers: Count


class Clash(msgspec.Struct):
    """Repeats that wait for a bank of UB. All but `repeats` describes the worst."""

    kind: str
    repeats: Count
    turns: Count
    block_stride: Count
    address: Count
    other_address: Count


class Tally(msgspec.Struct, omit_defaults=True):
    """What one core did through one API from one place in the source."""

    cube: bool
    core: Count
    file: str
    line: Count
    api: str
    pipe: str
    calls: Count
    read: Count
    written: Count
    global_read: Count
    global_written: Count
    repeats: Count
    lanes: Count
    active_lanes: Count
    multiply_adds: Count
    stack: Count = 0
    copies: Copies | None = None
    clashes: list[Clash] = []

    @property
    def core_name(self) -> str:
        return f"{'cube' if self.cube else 'vector'} core {self.core}"

    def cost(self, read: int, written: int) -> int:
        return written if self.pipe in TRANSFER_PIPES else read + written


class MemoryUse(msgspec.Struct):
    name: str
    peak: Count
    capacity: Count


class Tensors(msgspec.Struct, frozen=True):
    """An input or output: one shape, none if it is absent, and any number if it is a list."""

    name: str
    dtype: int
    format: int
    shapes: tuple[tuple[int, ...], ...]


class OperatorCall(msgspec.Struct, frozen=True):
    tiling_key: Annotated[int, msgspec.Meta(ge=0)]
    inputs: tuple[Tensors, ...]
    outputs: tuple[Tensors, ...]


class _Versioned(msgspec.Struct):
    version: int


class CountedLaunch(_Versioned):
    kernel: str
    chip: str
    blocks: Count
    faulted: bool
    cube_cores: CoreCount
    vector_cores: CoreCount
    memories: list[MemoryUse]
    tallies: list[Tally]
    trace: list[tuple[Count, Count, Count]]
    """For each instruction in order: its index in `tallies`, and the bytes read and written."""
    chip_blocks: CoreCount = 0
    """How many such blocks the chip runs at once. 0 in a file that has no counts of waste."""
    l2_bytes: Count = 0
    operator: OperatorCall | None = None
    allocations: tuple[Count, ...] = ()
    code: Count = 0
    """Differs between a program's launch statements, and between the instances of a template."""
    stacks: list[Stack] = msgspec.field(default_factory=lambda: [()])
    launched_at: Count = 0

    def stack_indices(self) -> Iterator[int]:
        yield self.launched_at
        for tally in self.tallies:
            yield tally.stack
            yield from (tally.copies.first_load, tally.copies.queue) if tally.copies else ()


def read_launches(file: Path) -> Iterator[CountedLaunch]:
    with file.open(encoding="utf-8", errors="replace") as stream:
        for number, line in enumerate(stream, 1):
            try:
                version = msgspec.json.decode(line, type=_Versioned).version
                if version != FORMAT_VERSION:
                    raise ValueError(f"its version is {version}, and this opsbuild reads {FORMAT_VERSION}")
                launch = msgspec.json.decode(line, type=CountedLaunch)
                if any(index >= len(launch.tallies) for index, _, _ in launch.trace):
                    raise ValueError("its trace names a tally that it lacks")
                if max(launch.stack_indices()) >= len(launch.stacks):
                    raise ValueError("it names a call stack that it lacks")
            except (msgspec.DecodeError, ValueError, RecursionError) as error:
                raise OpsbuildError(f"{file}:{number}: {error}", "Profile again.") from None
            yield launch
