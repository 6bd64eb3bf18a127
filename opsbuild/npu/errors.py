"""The errors of the npu device."""

import json
from collections import deque
from typing import NoReturn

import msgspec

from opsbuild.call.runtime.errors import finding_text
from opsbuild.errors import KernelError, OpsbuildError
from opsbuild.runner.outcome import Finding

raised: deque[Finding] = deque(maxlen=1000)
"""The latest faults that became exceptions. The pytest plugin fails a test for any other."""


class NotModelled(OpsbuildError, NotImplementedError):
    """A part of torch_npu that the emulator lacks."""

    def __init__(self, what: str, hint: str = "Run this on a device.") -> None:
        # `opsbuild run` knows a missing API by this mark.
        super().__init__(f"opsbuild-unsupported: {what}\nThe emulator does not model it. {hint}", hint)


class MissingName(NotModelled, AttributeError):
    """So that hasattr and getattr still work on torch_npu's modules."""


def raise_lacking(what: str, hint: str) -> NoReturn:
    raise NotModelled(what, hint)


def raise_faults(journal: list[int]) -> NoReturn:
    lines = bytes(byte % 256 for byte in journal).decode(errors="replace").rstrip().split("\n")
    findings = [json.loads(line) for line in lines]
    message = "\n".join(["a kernel on the npu device failed:", *map(finding_text, findings)])
    error = KernelError(message, findings=msgspec.convert(findings, list[Finding], strict=False))
    raised.extend(error.findings)
    raise error
