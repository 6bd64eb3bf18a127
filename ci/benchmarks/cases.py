"""How `opsbuild test` grows with the number of cases."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import OPSBUILD, Row, Run, run
from benchmarks.projects import make_project

USUAL = 100
HEAD = "version: 2\ngolden: golden.py:op0\ndtype: float32\ncases:\n"


def many_cases(folder: Path) -> Iterator[Row]:
    root = make_project(folder, 1)

    def tested(count: int) -> Run:
        cases = (f"  - {{name: c{number}, shape: [{4000 + number % USUAL}]}}\n" for number in range(count))
        (root / "ops/op0/tests/cases.yaml").write_text(HEAD + "".join(cases))
        return run(*OPSBUILD, "test", cwd=root)

    tested(1)
    usual, many = tested(USUAL), tested(10 * USUAL)
    what, baseline = f"`test` of {10 * USUAL:,} cases", f"{USUAL} cases"
    yield Row(f"{what}: time", many.seconds, baseline, usual.seconds, 12)
    yield Row(f"{what}: memory", many.megabytes, baseline, usual.megabytes, 12, unit="MB")
