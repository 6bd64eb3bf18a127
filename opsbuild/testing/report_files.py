"""Writes a report as JUnit XML or as one HTML page."""

import re
from itertools import groupby
from pathlib import Path

from opsbuild import __version__
from opsbuild.errors import UsageError
from opsbuild.rendering import render
from opsbuild.runner.judging import describe
from opsbuild.testing.coverage import output
from opsbuild.testing.report import Report

# Colours, and characters that XML 1.0 cannot hold even when they are escaped.
_NOT_TEXT = re.compile("\x1b\\[[0-9;]*[mK]|[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def write_junit(report: Report, file: Path) -> None:
    by_soc = groupby(sorted(report.results, key=lambda entry: entry.soc), lambda entry: entry.soc)
    suites = {soc: list(entries) for soc, entries in by_soc}
    _write(file, render("reports/junit.xml.j2", report=report, suites=suites, describe=describe))


def write_html(report: Report, file: Path) -> None:
    entries = sorted(report.results, key=lambda entry: (not entry.is_failure, entry.verdict == "skipped"))
    _write(
        file,
        render("reports/report.html.j2", report=report, entries=entries, version=__version__, covered=output),
    )


def write_lcov(report: Report, file: Path) -> None:
    if report.coverage is None:
        raise UsageError(
            "the report has no coverage for --lcov", "Make it with `opsbuild test --coverage --json`."
        )
    _write(file, output.lcov_text(report.coverage))


def _write(file: Path, text: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(_NOT_TEXT.sub("", text), encoding="utf-8")
