"""What a run was asked to do, and what came of it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from opsbuild.process import Result
from opsbuild.runner.run_folder import RunFolder
from opsbuild.toolkit.base import Invocation, Wrapper

Verdict = Literal["verified", "ran", "failed", "unsupported", "skipped"]
"""`verified`: a check compared the result and passed. `ran`: it ended well, but nothing checked it."""


@dataclass(frozen=True)
class Script:
    """A command that makes a program's data or checks its results."""

    argv: tuple[str, ...]
    is_check: bool = False
    """It is meant to judge the results. That counts only if it reads what the program wrote."""
    hint: str = ""
    """What to try if it fails."""
    cwd: Path | None = None
    """If it is not the program's."""

    @property
    def name(self) -> str:
        return Path(
            next((word for word in self.argv[:2] if word.endswith((".py", ".sh"))), self.argv[0])
        ).name


@dataclass(frozen=True)
class Executable:
    """A built example or program. A debugger or a profiler goes in front of `argv`."""

    name: str
    argv: tuple[str, ...]
    cwd: Path
    env: Mapping[str, str]
    journal: Path | None = None
    before: tuple[Script, ...] = ()
    after: tuple[Script, ...] = ()
    source_map: Mapping[Path, Path] = field(default_factory=dict)
    """From the folders of copied kernel sources to the user's own."""
    log: Path | None = None
    """The build's log, which the run continues."""
    soc: str = ""
    """Set if it is not the one asked for, as a project may be written for one chip."""
    is_debuggable: bool = True
    """`opsbuild debug` can run it."""
    shows_operator: bool = False
    """It is an operator's example, and has failed if it never reaches a kernel."""
    is_host_only: bool = False
    """Its sources have no kernel and no call that could launch one."""
    vendor: Path | None = None
    """The tree of the custom operator that it calls."""
    folder: RunFolder | None = None
    """A program's, around `cwd`."""
    is_first: bool = True
    """A program's later commands go on with the files of its first."""
    printed_to: Path | None = None
    """Where its scripts expect what it printed."""
    success_line: str = ""
    """The line that it, or its check, must print."""
    unused_checks: tuple[str, ...] = ()
    """Scripts among its sources that look like checks, and are not run."""

    def inside(self, tool: Wrapper) -> "Executable":
        wrapped = tool(Invocation(self.argv, self.env, self.vendor, self.source_map))
        return replace(self, argv=wrapped.argv, env=wrapped.env)


@dataclass(frozen=True)
class Launch:
    kernel: str
    kind: str = "aicore"
    """aicore, aicpu or builtin."""
    blocks: int = 0
    cube_cores: int = 0
    vector_cores: int = 0
    chip: str = ""


@dataclass(frozen=True)
class Site:
    file: str
    line: int


@dataclass(frozen=True)
class Finding:
    severity: str
    rule: str
    message: str
    fix: str = ""
    kernel: str = ""
    core: str | int = ""
    sites: tuple[Site, ...] = ()
    count: int = 1
    weight: str = ""
    """`fault` or `breach`. Empty if the tool that found it does not say."""
    stops: bool = False
    """A device would stop or hang, so the kernel was ended."""


@dataclass(frozen=True)
class CallRecord:
    """One call that a case made."""

    label: str
    """For --case."""
    dtype: str
    shapes: Mapping[str, tuple[tuple[int, ...], ...]]
    """Of each parameter's tensors."""
    result: str
    """passed, wrong, failed, refused or unchecked."""
    margin: float | None = None
    """The share of its tolerance that is left: 1 if it is exact, and negative if it is wrong."""

    @property
    def shapes_text(self) -> str:
        return ", ".join(
            f"{name} {' '.join(str(list(each)) for each in own)}" for name, own in self.shapes.items()
        )

    @property
    def margin_text(self) -> str:
        if self.margin is None:
            return self.result
        left = f"margin {math.floor(100 * self.margin)}%"
        measured = left if self.margin >= 0 else f"{1 - self.margin:.3g} times the tolerance"
        return measured if self.result == "passed" else f"{self.result}, {measured}"

    def __str__(self) -> str:
        return f"{self.label}: {self.shapes_text}: {self.margin_text}"


@dataclass(frozen=True)
class Outcome:
    name: str
    verdict: Verdict
    reason: str = ""
    hint: str = ""
    result: Result | None = None
    """The program's exit status, output and time. None if it never started."""
    check_output: str = ""
    """What the scripts that check its results printed."""
    launches: tuple[Launch, ...] | None = None
    """None on a toolkit that keeps no journal."""
    findings: tuple[Finding, ...] = ()
    unsupported: tuple[str, ...] = ()
    """The APIs that the toolkit refused."""
    evidence: str = ""
    """Why it is `verified`."""
    matmul_tilings: tuple[str, ...] = ()
    """Those that the emulator chose during the run, described."""
    calls: tuple[CallRecord, ...] = ()
    """A case's."""

    @property
    def ok(self) -> bool:
        return self.verdict in ("verified", "ran")

    @property
    def errors(self) -> tuple[Finding, ...]:
        """The findings that are more than warnings."""
        return tuple(finding for finding in self.findings if finding.severity == "error")
