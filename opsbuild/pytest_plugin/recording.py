"""Tells `opsbuild test` what each test did."""

import faulthandler
import json
import linecache
import os
import sys
from collections.abc import Generator
from pathlib import Path
from typing import Any

import msgspec
import pytest

from opsbuild.call import runtime
from opsbuild.pytest_plugin.evidence import Evidence
from opsbuild.pytest_plugin.faults import Faults
from opsbuild.runner.outcome import Finding
from opsbuild.testing.pytest_records import Job, Record

# The emulator's own limit on a call comes first, as it names the kernel.
_GRACE_SECONDS = 10
_Wrapper = Generator[None, Any, Any]


class Recorder:
    def __init__(self, job: Job, faults: Faults) -> None:
        self._job, self._faults = job, faults
        self._record = Record("")
        self._calls = 0
        self._launching_fixtures: set[str] = set()
        self._fixtures: set[str] = set()
        self._stacks = os.open(job.stacks, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o644)
        sys.addaudithook(self._count_call)
        self._start_clock()

    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        done = set(self._job.done)
        items[:] = [item for item in items if item.nodeid not in done]

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if not report.passed and report.nodeid not in self._job.done:
            self._record = Record(report.nodeid)
            self._note(report)
            self._write()

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> _Wrapper:
        self._record = Record(item.nodeid, "started", journal_start=self._faults.position)
        self._calls = 0
        self._fixtures = set(getattr(item, "fixturenames", ()))
        self._write()
        record = self._record
        record.state = "passed"
        result = yield
        record.kernels = self._faults.launches() if self._job.has_journal else None
        record.has_launched = self._launches() > 0 or not self._fixtures.isdisjoint(self._launching_fixtures)
        record.unsupported = list(dict.fromkeys(self._faults.journal.unsupported))
        record.findings = list(dict.fromkeys([*record.findings, *self._faults.journal.findings]))
        self._write()
        return result

    @pytest.hookimpl(wrapper=True)
    def pytest_fixture_setup(self, fixturedef: "pytest.FixtureDef[Any]") -> _Wrapper:
        """Later tests may check the results that it keeps."""
        before = self._launches()
        result = yield
        if self._launches() > before or not self._launching_fixtures.isdisjoint(fixturedef.argnames):
            self._launching_fixtures.add(fixturedef.argname)
        else:
            self._launching_fixtures.discard(fixturedef.argname)
        return result

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_call(self) -> _Wrapper:
        evidence = Evidence(self._launches, self._fixtures & self._launching_fixtures)
        with evidence.watching():
            result = yield
        self._record.check = evidence.found
        return result

    def pytest_runtest_logstart(self) -> None:
        self._start_clock()

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self, call: "pytest.CallInfo[None]") -> _Wrapper:
        if call.excinfo:
            found = getattr(call.excinfo.value, "findings", ())
            self._record.findings += msgspec.convert(found, list[Finding], strict=False, from_attributes=True)
        return (yield)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._record.seconds += report.duration
        self._note(report)
        if report.when == "teardown":
            self._record.output = "".join(text for _, text in report.sections) + self._record.output

    def pytest_warning_recorded(self, warning_message: Any, nodeid: str) -> None:
        """This comes after the test has been recorded."""
        if (
            nodeid == self._record.test
            and warning_message.category.__name__ == runtime.KernelWarning.__name__
        ):
            place = f"{warning_message.filename}:{warning_message.lineno}"
            self._record.warnings.append(f"{place}: warning: {warning_message.message}")
            self._write()

    def pytest_sessionfinish(self) -> None:
        self._start_clock()

    def _note(self, report: pytest.TestReport | pytest.CollectReport) -> None:
        record = self._record
        if report.passed or record.state == "failed":
            return
        if report.failed:
            record.state, record.reason, record.output = "failed", _cause(report), report.longreprtext
        elif hasattr(report, "wasxfail"):
            record.state, record.reason = "skipped", f"it failed, as expected: {report.wasxfail}".rstrip(": ")
        elif isinstance(report.longrepr, tuple):
            record.state, record.reason = "skipped", report.longrepr[2].removeprefix("Skipped: ")

    def _launches(self) -> int:
        """Through `ops` alone. A wheel or somebody's own binding may be older than the sources."""
        return min(self._calls, self._faults.launches()) if self._job.has_journal else self._calls

    def _count_call(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "opsbuild.launch" and arguments[1] == runtime.__name__:
            self._calls += 1

    def _start_clock(self) -> None:
        if self._job.timeout:
            faulthandler.dump_traceback_later(
                self._job.timeout + _GRACE_SECONDS, exit=True, file=self._stacks
            )

    def _write(self) -> None:
        text = msgspec.to_builtins(self._record)
        with Path(self._job.records).open("a", encoding="utf-8", errors="replace") as file:
            print(json.dumps(text, ensure_ascii=False), file=file)


def _cause(report: pytest.TestReport | pytest.CollectReport) -> str:
    crash = getattr(report.longrepr, "reprcrash", None)
    if crash is None:
        errors = [line[1:] for line in report.longreprtext.splitlines() if line.startswith("E ")]
        return errors[-1] if errors else report.longreprtext
    if not crash.message.startswith("assert "):
        return str(crash.message)
    # pytest shows only the values, and then whole arrays.
    statement = linecache.getline(crash.path, crash.lineno).strip()
    return f"{Path(crash.path).name}:{crash.lineno}: {statement}: {crash.message.splitlines()[0]}"
