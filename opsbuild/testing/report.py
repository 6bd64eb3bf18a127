"""The results of `opsbuild test`, as `--json` prints them."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import get_args

import msgspec

from opsbuild.errors import UsageError
from opsbuild.project.items import Item
from opsbuild.runner.outcome import CallRecord, Finding, Outcome, Verdict
from opsbuild.testing.coverage.model import Coverage, merge_coverage
from opsbuild.workspace import Workspace

FORMAT = 1
NOT_RUN = "it was built, and --noexec runs nothing"
_KEPT_OUTPUT = 4000
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)


class Entry(msgspec.Struct, frozen=True, kw_only=True):
    """One example, program or case on one SoC; or a whole item, if it got no further than its build."""

    item: str
    path: str
    """The item's, relative to the project's root."""
    kind: str
    soc: str
    name: str
    verdict: Verdict
    reason: str = ""
    evidence: str = ""
    """Why it is `verified`."""
    hint: str = ""
    seconds: float = 0.0
    kernels: int | None = None
    """How many were launched. None on a toolkit that does not say."""
    unsupported: tuple[str, ...] = ()
    findings: tuple[Finding, ...] = ()
    calls: tuple[CallRecord, ...] = ()
    """A case's, up to the first that failed."""
    output: str = ""
    """The end of what it printed, or its build's first error."""
    log: str = ""

    @property
    def is_failure(self) -> bool:
        return self.verdict in ("failed", "unsupported")

    @property
    def title(self) -> str:
        return self.item if self.name == self.item else f"{self.item}: {self.name}"


class Report(msgspec.Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    project: str
    toolkit: str
    toolkit_title: str
    checked: bool = False
    """It ran with --check."""
    unchecked: bool = False
    """It, or a part of it, ran with --no-check."""
    shard: tuple[int, int] | None = None
    changed: bool = False
    """It holds only what a change can affect."""
    seconds: float = 0.0
    counts: dict[str, int]
    results: tuple[Entry, ...]
    coverage: Coverage | None = None
    """With --coverage."""

    @property
    def tested_nothing(self) -> bool:
        """Everything was skipped, which only a part of a run may do. Only such a part can be empty."""
        is_part = self.changed or (self.shard is not None and self.shard[1] > 1)
        if any(entry.reason == NOT_RUN for entry in self.results):
            return False
        return not is_part and {entry.verdict for entry in self.results} == {"skipped"}

    @property
    def ok(self) -> bool:
        return self.exit_status == 0

    @property
    def exit_status(self) -> int:
        return int(self.tested_nothing or any(entry.is_failure for entry in self.results))

    @property
    def summary(self) -> str:
        return (
            ", ".join(f"{count} {verdict}" for verdict, count in self.counts.items() if count) or "no results"
        )


def entry_of(
    workspace: Workspace,
    item: Item,
    outcome: Outcome,
    *,
    name: str = "",
    output: str = "",
    log: Path | None = None,
    soc: str = "",
    seconds: float = 0.0,
) -> Entry:
    project = workspace.project
    return Entry(
        item=item.name,
        path=str(project.relative(item.path)),
        kind=item.kind,
        soc=soc or workspace.options.soc.name,
        name=name or outcome.name,
        verdict=outcome.verdict,
        reason=outcome.reason.replace(f"{project.root}/", ""),
        evidence=outcome.evidence if outcome.verdict == "verified" else "",
        hint=outcome.hint,
        seconds=round(seconds, 3),
        kernels=None if outcome.launches is None else sum(k.kind != "builtin" for k in outcome.launches),
        unsupported=outcome.unsupported,
        findings=outcome.findings,
        calls=outcome.calls,
        output=output[-_KEPT_OUTPUT:],
        log=str(project.relative(log)) if log else "",
    )


def counted(entries: Sequence[Entry]) -> dict[str, int]:
    counts = Counter(entry.verdict for entry in entries)
    return {verdict: counts[verdict] for verdict in VERDICTS}


def in_order(entries: Sequence[Entry]) -> tuple[Entry, ...]:
    return tuple(sorted(entries, key=lambda entry: (entry.path, entry.soc)))


class _Versioned(msgspec.Struct):
    format: int


def read_report(file: Path) -> Report:
    try:
        content = file.read_bytes().decode("utf-8-sig")
        if (version := msgspec.json.decode(content, type=_Versioned).format) != FORMAT:
            raise UsageError(
                f"{file} has report format {version}, not {FORMAT}", "Use the opsbuild that wrote it."
            )
        return msgspec.json.decode(content, type=Report)
    except (OSError, ValueError, RecursionError, msgspec.DecodeError) as error:
        raise UsageError(
            f"cannot read {file}: {error}", "Give the output of `opsbuild test --json`."
        ) from None


def merge(reports: Sequence[Report]) -> Report:
    """Refuses to pass off an incomplete set of shards, or a mixture of toolkits, as one run."""
    first = reports[0]
    if other := next((report for report in reports if report.toolkit != first.toolkit), None):
        raise UsageError(
            f"one report is from {first.toolkit_title} and another from {other.toolkit_title}",
            "Merge each toolkit's reports separately.",
        )
    shards = Counter(report.shard for report in reports if report.shard)
    for total in {total for _, total in shards}:
        most = max(count for (_, of), count in shards.items() if of == total)
        if missing := next((index for index in range(1, total + 1) if shards[index, total] < most), None):
            raise UsageError(f"shard {missing}/{total} is missing", "Give every shard's report, once.")
    entries = [entry for report in reports for entry in report.results]
    places = Counter(place for report in reports for place in {(e.path, e.soc) for e in report.results})
    for path, soc in (place for place, count in places.items() if count > 1):
        raise UsageError(f"{path} on {soc} is in two reports", "Give each report once.")
    measured = [report.coverage for report in reports if report.coverage]
    if measured and any(report.results and not report.coverage for report in reports):
        raise UsageError("only some of the reports have coverage", "Run every part with --coverage, or none.")
    return msgspec.structs.replace(
        first,
        coverage=merge_coverage(measured) if measured else None,
        checked=all(report.checked for report in reports),
        unchecked=any(report.unchecked for report in reports),
        shard=None,
        changed=all(report.changed for report in reports),
        seconds=max(report.seconds for report in reports),
        counts=counted(entries),
        results=in_order(entries),
    )
