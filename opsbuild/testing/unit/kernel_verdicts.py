"""The verdict of a kernel's case. gtest's own says little: many drop their script's status, or check nothing.

A case is `verified` only if it passes, and fails when it runs again with every launch left out.
"""

import ast
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import msgspec

from opsbuild.process import Result
from opsbuild.project.discovery import read_source
from opsbuild.runner.judging import judge_script
from opsbuild.runner.outcome import Outcome, Script
from opsbuild.runner.transcript import Transcript
from opsbuild.testing.unit.protocol import Case

# Others, such as cp and chmod, neither make data nor judge it.
_SCRIPT = re.compile(r"[\w.-]+\.(?:py|sh)\b|(?<![\w./-])(?:python[\d.]*|cmp|diff)(?= )")
_PROGRAM = re.compile(r"\.(?:py|sh)$")
_MISSING_MODULE = re.compile(r"^ModuleNotFoundError: .*", re.MULTILINE)
_TRACEBACK = "Traceback (most recent call last)"


class _Event(msgspec.Struct):
    """A `launch`, the `start` of a command, or a `command` that has ended."""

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
        return replace(unchecked, reason="it launched no kernel")
    checks = [script.name for script, _, follows_launch in _scripts(events, python) if follows_launch]
    if not checks and not case.assertions:
        return replace(unchecked, reason="it checks no value")
    again = without_kernels()
    control = _with_scripts(again, python)
    falls_silent = control.ok and _passes_said(again, python) < _passes_said(case, python)
    if not falls_silent and (control.verdict != "failed" or (control.result and control.result.timed_out)):
        if withheld := _withheld_pass(case, python):
            hint = "It is silent on a mismatch: have it print the differences, and exit with an error."
            return replace(unchecked, verdict="failed", reason=withheld, hint=hint)
        return replace(unchecked, reason="it checks no value: it also passes when its kernel does not run")
    names = [*dict.fromkeys(checks), *(["its assertions"] if case.assertions else [])]
    evidence = f"{' and '.join(names)} passed, and the case fails when its kernel does not run"
    return replace(outcome, verdict="verified", reason="", evidence=evidence)


def _with_scripts(case: Case, python: str) -> Outcome:
    """A script that fails to make the data is named first: what else went wrong most likely follows."""
    outcome, events = case.outcome, _events(case)
    if outcome.verdict in ("skipped", "unsupported"):
        return outcome
    for script, event, follows_launch in _scripts(events, python):
        # Before a launch there is no comparison, so only a script's own trouble counts.
        has_trouble = event.status or _TRACEBACK in event.output
        counts = outcome.ok if follows_launch else has_trouble
        if (counts or _MISSING_MODULE.search(event.output)) and not (
            judged := _judged(outcome, script, event)
        ).ok:
            return judged if outcome.ok else replace(judged, reason=f"{judged.reason}; then {outcome.reason}")
    kinds = [event.event for event in events]
    if outcome.ok and kinds.count("start") > kinds.count("command"):
        hint = "Wait for it, with pclose or waitpid."
        return replace(
            outcome,
            verdict="failed",
            reason="it ended before a command that it started",
            hint=hint,
            evidence="",
        )
    return outcome


def _judged(outcome: Outcome, script: Script, event: _Event) -> Outcome:
    start = replace(outcome, verdict="ran", reason="", hint="")
    return judge_script(start, script, Result(event.status, event.output, "", 0), _transcript(event.output))


def _transcript(output: str) -> Transcript:
    transcript = Transcript()
    transcript.add(output)
    transcript.finish()
    return transcript


def _passes_said(case: Case, python: str) -> int:
    outputs = (event.output for _, event, follows_launch in _scripts(_events(case), python) if follows_launch)
    return sum(bool(_transcript(output).success) for output in outputs)


def _withheld_pass(case: Case, python: str) -> str:
    """Some scripts show a mismatch only by not saying that all is well."""
    for script, event, follows_launch in _scripts(_events(case), python):
        if follows_launch and not _transcript(event.output).success:
            for file in _files_named(script.name, event.text, case.cwd):
                if line := _pass_under_a_condition(file):
                    return f"{script.name} did not say {line}, which it says when the values match"
    return ""


def _files_named(name: str, command: str, cwd: Path) -> list[Path]:
    """The command may change its folder first, and the test may have done so."""
    paths = re.findall(r"[\w./-]+", command)
    given = (cwd / folder / path for folder in ("", *paths) for path in paths if Path(path).name == name)
    return list(filter(Path.is_file, given))[:1] or sorted(cwd.rglob(name))


def _pass_under_a_condition(script: Path) -> str:
    try:
        tree = ast.parse(read_source(script))
    except (SyntaxError, ValueError):
        return ""
    # Any script may have `if __name__ == "__main__"`.
    choices = (node for node in ast.walk(tree) if isinstance(node, ast.If))
    choices = (node for node in choices if "__name__" not in ast.unparse(node.test))
    calls = (node for choice in choices for node in ast.walk(choice) if isinstance(node, ast.Call))
    words = (node.value for call in calls for node in call.args if isinstance(node, ast.Constant))
    return next(filter(None, (_transcript(each).success for each in words if isinstance(each, str))), "")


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
