"""How fast the emulator runs kernels. The programs time themselves, and their results are checked."""

import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.builds import COMPILER
from benchmarks.measure import OPSBUILD, Row, run, seconds

SOURCES = Path(__file__).parent
# About 16M, and a whole number of tiles even at a tenth of the size.
ELEMENTS = 2050 * 8192
ROWS = 40_000
SIDE = 1024
NUMPY_MATMUL = """
import statistics, timeit, numpy as np
a, b = (np.fromfile(f"{name}.bin", np.float16).astype(np.float32).reshape(1024, 1024) for name in "ab")
print("seconds float", statistics.median(timeit.repeat(lambda: a @ b, number=1, repeat=15)))
"""
NUMPY_SOFTMAX = """
import statistics, timeit, numpy as np
x = np.random.default_rng(0).uniform(-1, 1, (4096, 1024)).astype(np.float32)
def softmax():
    powers = np.exp(x - x.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)
print("seconds float", statistics.median(timeit.repeat(softmax, number=1, repeat=15)))
"""


def built(folder: Path, program: str, *flags: str) -> tuple[str, ...]:
    """The command that runs it. Building comes first, so that the compiler's memory is not counted."""
    for name in (program, "timing.h"):
        shutil.copy(SOURCES / name, folder)
    run(*OPSBUILD, "build", "--ops", program, *flags, cwd=folder)
    return (*OPSBUILD, "run", program, *flags)


def plain_add(folder: Path) -> float:
    run(COMPILER, "-O3", SOURCES / "plain_add.cpp", "-o", "plain", cwd=folder)
    return seconds(run("./plain", str(ELEMENTS), cwd=folder))["float"]


def add(folder: Path) -> Iterator[Row]:
    command, plain = built(folder, "add.asc"), plain_add(folder)
    full = run(*command, str(ELEMENTS), cwd=folder)
    unchecked = run(*command, "--no-check", str(ELEMENTS), cwd=folder)
    for finished, suffix, target in ((full, "", 2.5), (unchecked, ", `--no-check`", 3)):
        for dtype, time in seconds(finished).items():
            yield Row(f"Add, 16M {dtype}{suffix}", time, "`-O3` float loop", plain, target)
    tenth = run(*command, str(ELEMENTS // 10), cwd=folder)
    yield Row("Add, 16M float: time", seconds(full)["float"], "1.6M", seconds(tenth)["float"], 12)
    yield Row("Add, 16M float: memory", full.megabytes, "1.6M", tenth.megabytes, 12, unit="MB")


def add_on_dav3510(folder: Path) -> Iterator[Row]:
    command, plain = built(folder, "add_dav3510.asc", "--soc", "ascend950"), plain_add(folder)
    full = run(*command, str(ELEMENTS), cwd=folder)
    unchecked = run(*command, "--no-check", str(ELEMENTS), cwd=folder)
    for finished, suffix, share in ((full, "", 1), (unchecked, ", `--no-check`", 0.5)):
        for name, target in (("registers", 5), ("threads", 15)):
            what = f"Add, 16M float, with {name}{suffix}"
            yield Row(what, seconds(finished)[name], "`-O3` float loop", plain, share * target)
    tenth, name = run(*command, str(ELEMENTS // 10), cwd=folder), "Add, 16M float, with threads"
    yield Row(f"{name}: time", seconds(full)["threads"], "1.6M threads", seconds(tenth)["threads"], 12)
    yield Row(f"{name}: memory", full.megabytes, "1.6M threads", tenth.megabytes, 12, unit="MB")


def softmax(folder: Path) -> Iterator[Row]:
    """Its instructions are short, so that the checker's share is at its largest."""
    command = built(folder, "softmax.asc")

    def timed(dtype: str, rows: int, columns: int, *flags: str, **variables: str) -> float:
        return seconds(run(*command, *flags, dtype, str(rows), str(columns), cwd=folder, env=variables))[
            dtype
        ]

    full, tenth = (timed("float", rows, 256) for rows in (ROWS, ROWS // 10))
    unchecked = timed("float", ROWS, 256, "--no-check", OPSBUILD_EMU_THREADS="1")
    yield Row("Softmax by rows, 40,000 x 256", full, "`--no-check`, one thread", unchecked, 4)
    yield Row("Softmax by rows, 40,000 x 256: time", full, "4,000 rows", tenth, 12)
    numpy = seconds(run(sys.executable, "-c", NUMPY_SOFTMAX, cwd=folder))["float"]
    for flags, target in (((), 3), (("--no-check",), 1.5)):
        name = ", ".join(["Softmax of 4096 x 1024 halves", *(f"`{flag}`" for flag in flags)])
        yield Row(name, timed("half", 4096, 1024, *flags), "NumPy in float32", numpy, target)


def matmul(folder: Path) -> Iterator[Row]:
    command = built(folder, "matmul.asc")
    a, b = np.random.default_rng(0).uniform(-1, 1, (2, SIDE, SIDE)).astype(np.float16)
    files = [folder / f"{name}.bin" for name in "abc"]
    for file, values in zip(files, (a, b, np.zeros((SIDE, SIDE), np.float32)), strict=True):
        values.tofile(file)
    threads = str(len(os.sched_getaffinity(0)))
    environment = dict.fromkeys(("OPSBUILD_EMU_THREADS", "OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"), threads)
    ours = seconds(run(*command, *files, cwd=folder, env=environment))["half"]
    numpy = seconds(run(sys.executable, "-c", NUMPY_MATMUL, cwd=folder, env=environment))["float"]
    result = np.fromfile(files[2], np.float32).reshape(SIDE, SIDE)
    np.testing.assert_allclose(result, a.astype(np.float32) @ b.astype(np.float32), atol=1e-3)
    yield Row("Matmul, 1024 x 1024 x 1024 half", ours, f"NumPy in float32, {threads} threads", numpy, 6)
