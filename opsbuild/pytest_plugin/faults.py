"""Fails the test that caused a fault, however it launched the kernel."""

import ctypes
import os
import sys
import tempfile
import threading
import warnings
from collections import Counter
from collections.abc import Generator
from contextlib import suppress
from pathlib import Path
from typing import Any

import pytest

from opsbuild.call.runtime import KernelWarning
from opsbuild.errors import KernelError
from opsbuild.runner.journal import Journal, add_events
from opsbuild.runner.judging import describe
from opsbuild.runner.outcome import Finding

_JOURNAL = "OPSBUILD_EMU_JOURNAL"
_PROCESS = ctypes.CDLL(None)
_AT_EXIT = ctypes.CFUNCTYPE(None, ctypes.c_void_p)
_Wrapper = Generator[None, Any, Any]


class Faults:
    def __init__(self, config: pytest.Config, variables: pytest.MonkeyPatch) -> None:
        self.journal = Journal()
        """What the present test has done so far."""
        self._config = config
        self._judged = self._launches = 0
        self._unhandled: list[BaseException] = []
        # Whoever started pytest may read the journal too. Workers cannot share one.
        if not os.environ.get(_JOURNAL) or "PYTEST_XDIST_WORKER" in os.environ:
            folder = tempfile.TemporaryDirectory(prefix="opsbuild-pytest-")
            config.add_cleanup(folder.cleanup)
            variables.setenv(_JOURNAL, f"{folder.name}/journal.jsonl")
        self._file = Path(os.environ[_JOURNAL]).open("a+b")  # noqa: SIM115 - for as long as pytest runs
        config.add_cleanup(self._file.close)
        self._running: pytest.Item | None = None
        self._show_output_at_exit()
        _settle()

    @property
    def position(self) -> int:
        """How much of the journal's file has been read."""
        return self._file.tell()

    def launches(self) -> int:
        """Of the user's kernels, in the present test."""
        self._read()
        return self._launches

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> _Wrapper:
        report = yield
        self._finish(waits=False)
        try:
            self._judge(None)
        except KernelError as error:
            report.outcome, report.longrepr = "failed", f"a kernel that ran on import failed: {error}"
        return report

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> _Wrapper:
        self.journal, self._judged, self._launches, self._running = Journal(), 0, 0, item
        try:
            return (yield)
        finally:
            self._running = None

    # These are innermost, so that pytest still captures what is flushed at their end.
    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_setup(self) -> _Wrapper:
        __tracebackhide__ = True
        # Waiting here would hide a test that does not wait for what its fixtures have queued.
        return (yield from self._watched(waits=False))

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_call(self) -> _Wrapper:
        __tracebackhide__ = True
        return (yield from self._watched(waits=True))

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_teardown(self) -> _Wrapper:
        __tracebackhide__ = True
        return (yield from self._watched(waits=True))

    def _watched(self, waits: bool) -> _Wrapper:
        __tracebackhide__ = True
        usual = threading.excepthook

        def on_thread_failure(failure: threading.ExceptHookArgs) -> None:
            """pytest would only warn."""
            if failure.exc_value and getattr(failure.exc_value, "findings", None):
                self._unhandled.append(failure.exc_value)
            else:
                usual(failure)

        threading.excepthook = on_thread_failure
        try:
            result = yield
        except (Exception, pytest.fail.Exception, pytest.skip.Exception) as error:
            with suppress(RuntimeError):
                self._finish(waits)
            self._judge(error)
            raise
        finally:
            threading.excepthook = usual
        self._finish(waits)
        self._judge(None)
        return result

    def _finish(self, waits: bool) -> None:
        """Leaves no output, and with `waits` no work and no fault, for the next test."""
        __tracebackhide__ = True
        _PROCESS.fflush(None)
        is_emulated = _settle() if waits else False
        if waits and not is_emulated and "torch_npu" in sys.modules:
            npu = getattr(sys.modules["torch"], "npu", None)
            if npu and npu.is_initialized():
                npu.synchronize()

    def _read(self) -> None:
        if lines := self._file.read():
            known = len(self.journal.launches)
            add_events(self.journal, lines, {})
            self._launches += sum(launch.kind != "builtin" for launch in self.journal.launches[known:])

    def _judge(self, failure: BaseException | None) -> None:
        __tracebackhide__ = True
        self._read()
        findings, self._judged = self.journal.findings[self._judged :], len(self.journal.findings)
        unhandled, self._unhandled = self._unhandled, []
        findings = list((Counter(findings) - Counter(_raised_by_npu())).elements())
        if faults := [finding for finding in findings if finding.severity == "error"]:
            _settle()
            message = "\n".join(f"{describe(fault)}\n    fix: {fault.fix}" for fault in faults)
            raise KernelError(message, findings=sorted(findings, key=lambda f: f not in faults)) from failure
        if unhandled:
            raise unhandled[0] from failure
        for breach in findings:
            file, line = (breach.sites[0].file, breach.sites[0].line) if breach.sites else (breach.kernel, 0)
            warnings.warn_explicit(f"{breach.message} [{breach.rule}]", KernelWarning, file, line)

    def _show_output_at_exit(self) -> None:
        """The emulator calls exit() for a host API that it lacks, and pytest would take the reason along."""
        owner = os.getpid()

        def show(_: int) -> None:
            if self._running and os.getpid() == owner:
                _PROCESS.fflush(None)
                if capture := self._config.pluginmanager.get_plugin("capturemanager"):
                    capture.stop_global_capturing()
                print(f"\nThe process ended during {self._running.nodeid}", file=sys.stderr, flush=True)

        callback = _AT_EXIT(show)
        _PROCESS["__cxa_atexit"](callback, None, callback)
        # Once Python has shut down, it cannot be called.
        self._config.add_cleanup(lambda: _PROCESS["__cxa_finalize"](callback))


def _raised_by_npu() -> list[Finding]:
    """Since the last look. A test may expect these."""
    raised = getattr(sys.modules.get("opsbuild.npu.errors"), "raised", [])
    return [raised.pop() for _ in range(len(raised))]


def _settle() -> bool:
    """Waits for the emulator, and makes it forget its faults. False if this process has not loaded it."""
    try:
        emulator = ctypes.CDLL("libopsbuild_machine.so", os.RTLD_NOLOAD)
    except OSError:
        return False
    emulator.OpsbuildSettle()
    return True
