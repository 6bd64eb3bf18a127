"""The verdict of a kernel's case. gtest's own says little: many drop their script's status, or check nothing.

A case is `verified` only if it passes, and fails when it runs again with every launch left out.
"""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import replace

import msgspec

from opsbuild.process import Result
from opsbuild.runner.judging import judge_script
from opsbuild.runner.outcome import Outcome, Script
from opsbuild.runner.transcript import Transcript
from opsbuild.testing.unit.protocol import Case

# Others, such as cp and chmod, neither make data nor judge it.
_SCRIPT = re.compile(r"[\w.-]+\.(?:py|sh)\b|(?<![\w./-])(?:python[\d.]*|cmp|diff)(?= )")
_PROGRAM = re.compile(r"\.(?:py|sh)$")
_MISSING_MODULE = re.compile(r"^ModuleNotFoundError: .*", re.MULTILINE)


class _Event(msgspec.Struct):
    """A launch, or a command that the test gave to system()."""

    event: str
    text: str = ""
    status: int = 0
    output: str = ""


def judge_kernel_case(case: Case, python: str, without_kernels: Callable[[], Case]) -> Outcome:
    outcome = _with_scripts(case, python)
    if not outcome.ok:
        return outcome
    events = _events(case)
    unchecked = replace(outcome, verdict="ran", evidence="")
    if not any(event.event == "launch" for event in events):
        return replace(unchecked, reason=_reason("it launched no kernel", case, python))
    checks = [script.name for script, _, follows_launch in _scripts(events, python) if follows_launch]
    if not checks and not case.assertions:
        return replace(unchecked, reason=_reason("it checks no value", case, python))
    control = _with_scripts(without_kernels(), python)
    if control.verdict != "failed" or (control.result and control.result.timed_out):
        why = "it checks no value: it also passes when its kernel does not run"
        return replace(unchecked, reason=_reason(why, case, python))
    names = [*dict.fromkeys(checks), *(["its assertions"] if case.assertions else [])]
    evidence = f"{' and '.join(names)} passed, and the case fails when its kernel does not run"
    return replace(outcome, verdict="verified", reason="", evidence=evidence)


def _with_scripts(case: Case, python: str) -> Outcome:
    """A script that fails before the first launch has failed no comparison, and is only noted."""
    outcome = case.outcome
    scripts = list(_scripts(_events(case), python))
    for script, event, _ in scripts:
        # What else went wrong most likely follows from this.
        if _MISSING_MODULE.search(event.output) and not (judged := _judged(outcome, script, event)).ok:
            return judged
    for script, event, follows_launch in scripts:
        if follows_launch and outcome.ok and not (judged := _judged(outcome, script, event)).ok:
            outcome = judged
    if outcome.verdict == "failed":
        return replace(outcome, reason=_reason(outcome.reason, case, python))
    return outcome


def _reason(text: str, case: Case, python: str) -> str:
    """With the first script that failed to make the data."""
    early = ((script, event) for script, event, late in _scripts(_events(case), python) if not late)
    judged = (_judged(Outcome("", "ran"), script, event) for script, event in early if event.status)
    return "; before that, ".join([text, *(each.reason for each in judged)][:2])


def _judged(outcome: Outcome, script: Script, event: _Event) -> Outcome:
    transcript = Transcript()
    transcript.add(event.output)
    transcript.finish()
    code = os.waitstatus_to_exitcode(event.status) if event.status >= 0 else 127
    start = replace(outcome, verdict="ran", reason="", hint="")
    return judge_script(start, script, Result(code, event.output, "", 0), transcript)


def _scripts(events: list[_Event], python: str) -> Iterator[tuple[Script, _Event, bool]]:
    """Each with whether a launch came before it."""
    launched = False
    for event in events:
        launched |= event.event == "launch"
        if names := _SCRIPT.findall(event.text):
            file = next(filter(_PROGRAM.search, names), "")
            yield Script((python, file) if file else (names[0],)), event, launched


def _events(case: Case) -> list[_Event]:
    """A program that was killed leaves half a line."""
    return [msgspec.json.decode(line, type=_Event) for line in case.notes.split("\n")[:-1]]
