"""How a call fails."""

from collections.abc import Iterable
from typing import Any

Finding = dict[str, Any]
"""As the emulator's journal has it: `rule`, `message`, `fix`, `sites` and more."""


class CallError(RuntimeError):
    """Its message names the cause, and its hint the next step."""

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message)
        self.message, self.hint = message, hint

    def __str__(self) -> str:
        return f"{self.message}\n{self.hint}".strip()


class StatusError(CallError):
    """A function returned this status. `is_refusal`: it ran the operator's own code."""

    def __init__(self, message: str, status: int, is_refusal: bool) -> None:
        super().__init__(message)
        self.status, self.is_refusal = status, is_refusal


class ArgumentError(CallError):
    """The operator does not take what it was given."""


class NeedsValues(CallError):
    """The shapes of the outputs depend on the values of an input."""


class KernelFault(CallError):
    def __init__(self, message: str, hint: str = "", findings: Iterable[Finding] = ()) -> None:
        super().__init__(message, hint)
        self.findings = tuple(findings)


class KernelWarning(UserWarning):
    """A kernel breaks a documented rule, in a way that is harmless as it is written."""


def no_tensors_of(dtype: str | int, library: str = "Python") -> CallError:
    hint = "Call this operator from an example instead."
    return CallError(f"an output has the dtype {dtype}, of which {library} has no tensors", hint)


def finding_text(finding: Finding) -> str:
    places = [f"{site['file']}:{site['line']}" for site in finding["sites"]]
    lines = [f"{places[0] + ': ' if places else ''}{finding['message']} [{finding['rule']}]"]
    lines += [f"other line: {place}" for place in places[1:]]
    if finding["kernel"]:
        lines.append(f"in {', '.join(filter(None, (finding['kernel'], finding['core'])))}")
    return "\n    ".join([*lines, f"fix: {finding['fix']}"])
