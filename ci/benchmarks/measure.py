"""Timing a command, and one line of the results."""

import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

OPSBUILD = (sys.executable, "-m", "opsbuild")


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float
    """The peak of the largest process."""
    output: str


@dataclass(frozen=True)
class Row:
    what: str
    measured: float
    baseline_name: str
    baseline: float
    target: float
    rule: Literal["times", "times faster", "s more"] = "times"
    unit: str = "s"

    @property
    def result(self) -> float:
        if self.rule == "s more":
            return self.measured - self.baseline
        return self.measured / self.baseline if self.rule == "times" else self.baseline / self.measured

    @property
    def is_met(self) -> bool:
        return self.result >= self.target if self.rule == "times faster" else self.result <= self.target

    def markdown(self) -> str:
        cells = (
            self.what,
            f"{self.measured:.3g} {self.unit}",
            f"{self.baseline:.3g} {self.unit}: {self.baseline_name}",
            f"{self.result:.2f} {self.rule}",
            f"at {'least' if self.rule == 'times faster' else 'most'} {self.target:g}",
            "yes" if self.is_met else "**no**",
        )
        return f"| {' | '.join(cells)} |"


def run(*argv: str | Path, cwd: Path, env: dict[str, str] | None = None) -> Run:
    """Output goes to a file. A failure ends the benchmark."""
    with tempfile.TemporaryFile("w+") as log:
        started = time.perf_counter()
        child = subprocess.Popen(argv, cwd=cwd, env={**os.environ, **(env or {})}, stdout=log, stderr=log)
        _, child.returncode, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - started
        log.seek(0)
        output = log.read()
    if child.returncode:
        sys.exit(f"{' '.join(map(str, argv))} failed:\n{output[-4000:]}")
    return Run(seconds, usage.ru_maxrss / 1024, output)


def seconds(finished: Run) -> dict[str, float]:
    """The times that a program has printed, by name."""
    return {name: float(time) for name, time in re.findall(r"seconds (\w+) (\S+)", finished.output)}


def medians(repeats: int, *measurements: Callable[[], Run]) -> list[float]:
    """Takes turns, so that a change in the machine's load reaches all alike."""
    rounds = [[measure().seconds for measure in measurements] for _ in range(repeats)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]
