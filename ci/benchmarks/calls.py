"""How long a call from Python takes."""

import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import Row, run, seconds
from benchmarks.projects import make_project

PROGRAM = """
import statistics, timeit, torch, opsbuild
add = opsbuild.load(".").op0
x, y = torch.rand(2, 1024)
assert torch.equal(add(x, y), x + y)
for name, function in (("ours", add), ("torch", torch.add)):
    times = timeit.repeat(lambda: function(x, y), number=200, repeat=9)
    print("seconds", name, statistics.median(times) / 200)
"""


def python_call(folder: Path) -> Iterator[Row]:
    times = seconds(run(sys.executable, "-c", PROGRAM, cwd=make_project(folder, 1)))
    yield Row("A Python call on 1,024 elements", times["ours"], "`torch.add`", times["torch"], 100)
