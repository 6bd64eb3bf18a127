#!/usr/bin/env python3
"""Measures opsbuild on the emulator. Each figure is a ratio to a baseline from the same run.

    ci/benchmark.py [GROUP ...] [--operators 200]

Prints a Markdown table, and exits 1 if a target is missed. docs/reference/performance.md explains the method.
"""

import argparse
import os
import platform
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks import builds, calls, cases, dumps, kernels
from benchmarks.measure import Row

GROUPS = {
    "first": builds.first_run,
    "loop": builds.edit_loop,
    "large": builds.large_operator,
    "output": builds.long_output,
    "scale": builds.at_scale,
    "add": kernels.add,
    "add950": kernels.add_on_dav3510,
    "softmax": kernels.softmax,
    "matmul": kernels.matmul,
    "call": calls.python_call,
    "cases": cases.many_cases,
    "dump": dumps.dump,
}


def machine() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    model = next((line.split(":")[1].strip() for line in lines if "model name" in line), platform.machine())
    compiler = subprocess.check_output([builds.COMPILER, "--version"], text=True).splitlines()[0]
    return f"{len(os.sched_getaffinity(0))} cores of {model}; {compiler}; Python {platform.python_version()}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=f"{', '.join(GROUPS)}; all by default")
    parser.add_argument("--operators", type=int, default=200, help="the size of the large project")
    options = parser.parse_args()
    if unknown := set(options.groups) - GROUPS.keys():
        parser.error(f"no group {unknown.pop()}; choose from {', '.join(GROUPS)}")

    print(f"{machine()}; load {os.getloadavg()[0]:.1f}\n")
    print("| What | Measured | Baseline | Result | Target | Met |\n|---|---|---|---|---|---|", flush=True)
    rows: list[Row] = []
    with tempfile.TemporaryDirectory(prefix="opsbuild-benchmark-") as scratch:
        # A compiler cache would answer the repeated compiles.
        os.environ.update(OPSBUILD_TOOLKIT="emu", OPSBUILD_HOME=f"{scratch}/home", CCACHE_DISABLE="1")
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        for name in options.groups or GROUPS:
            folder = Path(scratch, name)
            folder.mkdir()
            sizes = (options.operators,) if name == "scale" else ()
            for row in GROUPS[name](folder, *sizes):
                rows.append(row)
                print(row.markdown(), flush=True)
    return 0 if all(row.is_met for row in rows) else 1


if __name__ == "__main__":
    sys.exit(main())
