"""What `opsbuild test` and the pytest plugin tell each other, in files under build/."""

from typing import Any, Literal

import msgspec

from opsbuild.runner.outcome import Finding


class Job(msgspec.Struct, frozen=True):
    settings: dict[str, Any]
    """For `opsbuild.load`."""
    records: str
    """The file that gets a `Record` on each line. A test's last one counts."""
    stacks: str
    """The file that gets Python's stacks, if a test takes too long."""
    has_journal: bool
    timeout: float | None
    done: list[str]
    """The tests that an earlier process got to."""


class Record(msgspec.Struct):
    test: str
    """As pytest names it. It is a file, if that could not be collected."""
    state: Literal["started", "passed", "failed", "skipped"] = "passed"
    reason: str = ""
    output: str = ""
    seconds: float = 0.0
    journal_start: int = 0
    kernels: int | None = None
    has_launched: bool = False
    """It, or a fixture of its own, reached a kernel through `ops`."""
    check: str = ""
    """The first check that a kernel's result passed."""
    unsupported: list[str] = []
    findings: list[Finding] = []
    warnings: list[str] = []
