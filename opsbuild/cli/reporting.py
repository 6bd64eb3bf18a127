"""Shows and writes the report of `test` and `report`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from opsbuild import progress
from opsbuild.api.test import write_report
from opsbuild.cli.console import paint, print_error, print_json
from opsbuild.cli.help import OUTPUT
from opsbuild.cli.options import Json, flag
from opsbuild.cli.running import show_calls
from opsbuild.errors import OpsbuildError
from opsbuild.testing.coverage.output import summary_lines
from opsbuild.testing.report import Entry, Report

_COLOURS = {"verified": "green", "ran": "green", "failed": "red", "unsupported": "yellow", "skipped": "dim"}
_DETAILED_FAILURES = 10
_DETAIL_LINES = 12


@dataclass(frozen=True)
class ReportFlags:
    as_json: Json = False
    junit: Annotated[Path | None, flag(OUTPUT, "--junit", "Write JUnit XML.", "FILE")] = None
    html: Annotated[Path | None, flag(OUTPUT, "--html", "Write one HTML page.", "FILE")] = None
    lcov: Annotated[Path | None, flag(OUTPUT, "--lcov", "Write the coverage in lcov's format.", "FILE")] = (
        None
    )

    def publish(self, report: Report) -> int:
        """Returns the exit status."""
        failures = [entry for entry in report.results if entry.is_failure]
        for entry in failures[:_DETAILED_FAILURES]:
            lines = [
                *entry.output.strip().splitlines()[-_DETAIL_LINES:],
                *entry.hint.splitlines(),
                entry.log and f"log: {entry.log}",
            ]
            progress.note(f"\n{entry_line(entry)}" + "".join(f"\n    {line}" for line in lines if line))
        if self.as_json:
            print_json(report)
        print_summary = progress.note if self.as_json else print
        if report.coverage:
            print_summary("\n".join(summary_lines(report.coverage)))
        unchecked = ", with --no-check" if report.unchecked else ""
        print_summary(f"{report.summary} on {report.toolkit_title}{unchecked} ({report.seconds:.1f} s)")
        write_report(report, self.junit, self.html, self.lcov)
        if report.tested_nothing:
            reasons = list(dict.fromkeys(entry.reason for entry in report.results))[:_DETAILED_FAILURES]
            print_error(OpsbuildError("everything was skipped, so nothing was tested", "\n".join(reasons)))
        return report.exit_status


def show_entry(entry: Entry) -> None:
    progress.note(entry_line(entry))
    show_calls(entry.calls, " " * 14)


def entry_line(entry: Entry) -> str:
    verdict = paint(f"{entry.verdict:11}", _COLOURS[entry.verdict])
    warnings = (
        "" if entry.is_failure else ", ".join(dict.fromkeys(f"warning: {f.rule}" for f in entry.findings))
    )
    reason = "; ".join(filter(None, [entry.evidence, entry.reason, warnings]))
    return f"{verdict} {entry.title} [{entry.soc}]" + (f": {reason}" if reason else "")
