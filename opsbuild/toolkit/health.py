"""One line of `opsbuild doctor`."""

from dataclasses import dataclass
from typing import Literal

from opsbuild import process
from opsbuild.errors import OpsbuildError


@dataclass(frozen=True)
class Check:
    name: str
    status: Literal["ok", "warning", "problem"]
    """A problem stops builds. A warning stops only some uses."""
    detail: str
    fix: str = ""


def first_line(argv: process.Argv) -> str:
    """What a tool says of its version."""
    result = process.run(argv, merge=True, timeout=60)
    line = next(iter(result.stdout.strip().splitlines()), "")
    if not result.ok:
        raise OpsbuildError(f"{argv[0]} {result.ending}: {line}", "Install it again.")
    return line
