"""The emulator as a device. It hands over what a call printed and found, and outlives the call's faults."""

import ctypes
import json
import os
import sys
import warnings
from collections.abc import Callable
from ctypes import c_char_p, c_double, c_size_t, c_void_p
from pathlib import Path
from typing import Any, TypeVar

from .device import Device, Vendor, open_toolkit
from .errors import CallError, Finding, KernelFault, KernelWarning, finding_text
from .tensors import DTYPES

_Result = TypeVar("_Result")
# Strictness, in src/machine/embedding.h
_STRICTNESS = {False: 0, None: 1, True: 2}


class Emulator(Device):
    kind = "emu"

    def __init__(self, home: Path) -> None:
        # By this name the emulator knows its own code in a stack.
        super().__init__(home, [open_toolkit(home, "opsbuild_machine")])
        self._begin, self._end = self.function("OpsbuildBegin", None), self.function("OpsbuildEnd", c_void_p)
        self._begin.argtypes = (c_char_p, ctypes.c_int, c_double)
        self._aim, self._call = self.function("OpsbuildAim", None), self.function("OpsbuildCall")

    def require(self, chip: str) -> None:
        if chip and not self.function("OpsbuildBecome", ctypes.c_bool)(chip.encode()):
            raise CallError(
                f"the emulator in this process is an {self.chip}, so it cannot be an {chip} too",
                "Use each SoC in a process of its own. OPSBUILD_EMU_SOC, if it is set, chooses the chip.",
            )

    def add_vendor(self, folder: Path) -> None:
        """Each call names its vendor, so several may have operators of one name."""

    def open_library(self, file: Path) -> ctypes.CDLL:
        reason = c_char_p()
        handle = self.function("OpsbuildOpen", c_void_p)(os.fsencode(file), ctypes.byref(reason))
        if not handle:
            raise CallError(f"cannot load {os.fsdecode(reason.value or b'')}", "Build it again.")
        return ctypes.CDLL(str(file), handle=handle)

    def inference_library(self, vendor: Vendor) -> ctypes.CDLL:
        return self._libraries[0]

    def status_of(self, function: Any, *arguments: Any) -> int:
        self._aim(function)
        return int(self._call(*arguments))

    def reports_at_once(self, stream: c_void_p) -> bool:
        """A kernel that a graph captures runs only at its replays."""
        status = ctypes.c_int()
        if stream:
            self.function("aclmdlRICaptureGetInfo")(stream, ctypes.byref(status), None)
        return not status

    def note_written(self, vendor: Vendor, address: int, size: int) -> None:
        if vendor.check is False:
            self.function("OpsbuildNoteWritten", None)(c_void_p(address), c_size_t(size))

    def spoil_unwritten(self, copy: int, original: int, size: int, dtype: str) -> None:
        if dtype == "bool" or "float" in dtype or "complex" in dtype:
            sizes = c_size_t(size), c_size_t(DTYPES[dtype][1])
            self.function("OpsbuildSpoilUnwritten", None)(
                c_void_p(copy), c_void_p(original), *sizes, ctypes.c_bool(dtype == "bool")
            )

    def _initialize(self) -> None:
        """The emulator needs no aclInit, which is left for the program to call once."""

    def run(self, vendor: Vendor, name: str, work: Callable[[], _Result]) -> _Result:
        def embedded() -> _Result:
            failure = None
            try:
                self._begin(vendor.path, _STRICTNESS[vendor.check], vendor.timeout or 0)
                return work()
            except BaseException as error:
                failure = error
                raise
            finally:
                if events := self._end():
                    lines = ctypes.string_at(events)
                    self.function("free", None)(c_void_p(events))
                    _report(vendor, name, lines, failure)
                del failure

        return super().run(vendor, name, embedded)


def _report(vendor: Vendor, name: str, lines: bytes, failure: BaseException | None) -> None:
    events = [json.loads(line.decode(errors="replace")) for line in lines.splitlines()]
    printed = {event["event"]: vendor.source_path(event["text"]) for event in events if "text" in event}
    findings: list[Finding] = [event for event in events if event["event"] == "finding"]
    for site in (site for finding in findings for site in finding["sites"]):
        site["file"] = vendor.source_path(site["file"])
    print(printed.get("stdout", ""), end="")
    log = printed.get("stderr", "")
    faults = [finding for finding in findings if finding["severity"] == "error"]
    if failure is not None and not isinstance(failure, CallError):
        print(log, end="", file=sys.stderr)
    elif faults:
        message = "\n".join([f"{name} failed:", *log.splitlines(), *map(finding_text, faults)])
        raise KernelFault(message, findings=sorted(findings, key=lambda each: each not in faults)) from None
    elif failure is not None:
        failure.message = "\n".join([failure.message, *log.splitlines()])
    else:
        print(log, end="", file=sys.stderr)
        for finding in findings:
            _warn(finding)


def _warn(finding: Finding) -> None:
    site: Finding = next(iter(finding["sites"]), {"file": finding["kernel"] or "opsbuild", "line": 0})
    text = finding_text({**finding, "sites": []})
    warnings.warn_explicit(text, KernelWarning, site["file"], site["line"], registry=_shown)


_shown: dict[Any, Any] = {}
