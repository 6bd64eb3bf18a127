"""The emulator's instructions as a Chrome trace, which Perfetto opens.

A trace needs a time axis, and the emulator has no times. So a core's instructions are laid end to end in
program order, each as wide as its bytes.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec

from opsbuild.diagnose.profile.launches import PIPES, CountedLaunch

_BYTES_PER_TICK = 32
_AXIS = f"counts, not time: 1 us stands for {_BYTES_PER_TICK} bytes"
_FIRST_VECTOR_CORE = 1000

Event = dict[str, object]


def write_trace(launches: Sequence[CountedLaunch], file: Path) -> None:
    trace = {"otherData": {"axis": _AXIS}, "traceEvents": list(_events(launches))}
    file.write_bytes(msgspec.json.encode(trace))


def is_cut_short(launches: Sequence[CountedLaunch]) -> bool:
    return any(len(launch.trace) < sum(tally.calls for tally in launch.tallies) for launch in launches)


def _events(launches: Sequence[CountedLaunch]) -> Iterator[Event]:
    named: set[int] = set()
    launch_start = 0
    for launch in launches:
        elapsed: Counter[int] = Counter()
        for index, read, written in launch.trace:
            tally = launch.tallies[index]
            process = 1 + tally.core + (0 if tally.cube else _FIRST_VECTOR_CORE)
            # Perfetto takes a thread's id to be unique among all processes.
            thread = 100_000 + process * 10 + (PIPES.index(tally.pipe) if tally.pipe in PIPES else len(PIPES))
            if process not in named:
                yield _name("process_name", process, process, f"{tally.core_name} ({_AXIS})")
            if thread not in named:
                yield _name("thread_name", process, thread, tally.pipe)
            named |= {process, thread}
            ticks = max(1, -(-tally.cost(read, written) // _BYTES_PER_TICK))
            source = f"{tally.file}:{tally.line}"
            yield {
                "ph": "X",
                "name": tally.api,
                "pid": process,
                "tid": thread,
                "ts": launch_start + elapsed[process],
                "dur": ticks,
                "args": {"kernel": launch.kernel, "source": source, "read": read, "written": written},
            }
            elapsed[process] += ticks
        launch_start += max(elapsed.values(), default=0)


def _name(kind: str, process: int, thread: int, name: str) -> Event:
    return {"ph": "M", "name": kind, "pid": process, "tid": thread, "args": {"name": name}}
