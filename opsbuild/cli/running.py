"""Says how each example or program ended."""

from collections.abc import Sequence
from pathlib import Path

from opsbuild import progress
from opsbuild.cli.console import paint, print_error, print_json
from opsbuild.errors import OpsbuildError
from opsbuild.runner.outcome import CallRecord, Outcome
from opsbuild.workspace import Workspace

_SHOWN_CALLS = 12
_TIGHTEST_CALLS = 3
_ENDINGS = {"verified": "ran, and its check passed", "ran": "ran; nothing checked its results"}


def print_outcomes(workspace: Workspace, outcomes: Sequence[Outcome]) -> None:
    print_json({"toolkit": workspace.toolkit.kind, "soc": workspace.options.soc.name, "outcomes": outcomes})


def show_calls(calls: Sequence[CallRecord], indent: str) -> None:
    """Of many, those that came nearest to their tolerance. The others are for -v."""
    shown = calls
    if len(calls) > _SHOWN_CALLS:
        by_danger = sorted(
            calls, key=lambda call: (call.result not in ("wrong", "failed"), call.margin is None, call.margin)
        )
        shown = by_danger[:_TIGHTEST_CALLS]
    for call in shown:
        progress.note(f"{indent}{call}")
    if others := [call for call in calls if call not in shown]:
        progress.note(f"{indent}and {len(others)} more calls, which -v lists")
        progress.reporter().detail("".join(f"{indent}{call}\n" for call in others))


def show_outcome(workspace: Workspace, log: Path | None, outcome: Outcome) -> None:
    if outcome.ok:
        colour, ending = (
            ("yellow", "ran, with faults") if outcome.errors else ("green", _ENDINGS[outcome.verdict])
        )
        progress.note(f"{paint(outcome.name, colour)} {ending} ({_where(workspace, outcome)})")
        for line in filter(None, [outcome.evidence, outcome.reason, outcome.hint]):
            progress.note(f"  {line}")
        show_calls(outcome.calls, "  ")
        return
    if outcome.calls:
        show_calls(outcome.calls, "  ")
        if outcome.check_output:
            progress.note(outcome.check_output)
    hints = [outcome.hint, f"The whole log is {log}" if log else ""]
    print_error(OpsbuildError(f"{outcome.name} failed: {outcome.reason}", "\n".join(filter(None, hints))))


def _where(workspace: Workspace, outcome: Outcome) -> str:
    launch = next((launch for launch in outcome.launches or () if launch.vector_cores), None)
    if launch is None:
        return f"on {workspace.toolkit.title}"
    return (
        f"on {workspace.toolkit.title}, as {launch.chip} "
        f"with {launch.cube_cores} cube and {launch.vector_cores} vector cores"
    )
