"""One verdict for the trials of a case or of a sweep."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from opsbuild.runner.judging import describe
from opsbuild.runner.outcome import Finding, Outcome

if TYPE_CHECKING:
    from opsbuild.testing.checks import Checked


def with_others(outcome: Outcome, failures: Sequence["Checked"], passed: int) -> Outcome:
    """Adds what became of the other trials to the outcome of the first one that failed."""
    first, *later = failures
    if first.failed_at != "check" or not (later or passed):
        return outcome
    wrong = [each for each in later if each.is_wrong or each.failed_at != "check"]
    lines = [f"{each.trial.label}: {each.outcome.reason}" for each in wrong]
    tally = f"other trials: {passed} passed, {len(later) - len(wrong)} with a finding but no wrong value"
    return replace(
        outcome,
        reason="; ".join([outcome.reason, f"{tally}, {len(wrong)} wrong", *lines[:1]]),
        check_output="\n".join(filter(None, [outcome.check_output, *lines])),
        findings=_findings([outcome, *(each.outcome for each in later)]),
    )


def summary(name: str, passed: Sequence["Checked"], is_sweep: bool) -> Outcome:
    processes = list({id(each.outcome): each.outcome for each in passed}.values())
    counted = [outcome.launches for outcome in processes if outcome.launches is not None]
    launches = tuple(launch for each in counted for launch in each) if counted else None
    outcome = Outcome(
        name,
        "ran",
        result=processes[-1].result,
        launches=launches,
        findings=_findings(processes),
        matmul_tilings=tuple(tiling for outcome in processes for tiling in outcome.matmul_tilings),
    )
    if faults := outcome.errors:
        return replace(outcome, reason=f"a device may go wrong: {describe(faults[0])}", hint=faults[0].fix)
    if all(each.refused_with for each in passed):
        return _refused(outcome, passed)
    if all(each.vacuity and each.vacuity.cause == "empty" for each in passed):
        return replace(outcome, reason=next(each.vacuity.reason for each in passed if each.vacuity))
    if launches is not None and all(launch.kind == "builtin" for launch in launches):
        return replace(
            outcome, verdict="failed", reason="its results are right, but it never reached a kernel"
        )
    if (blunt := _unproven(passed, is_sweep, "blunt")) and blunt.vacuity:
        return replace(
            outcome, reason=f"{blunt.trial.label}: {blunt.vacuity.reason}", hint=blunt.vacuity.hint
        )
    proving = [each.trial for each in passed if not each.vacuity]
    evidence = f"its outputs matched the golden's in {_trials(len(proving))}"
    outputs = (output for trial in proving for output in trial.case.outputs.items())
    ignored = ", ".join(dict.fromkeys(name for name, output in outputs if output and output.ignore))
    return replace(outcome, verdict="verified", evidence=evidence, reason=ignored and f"ignored: {ignored}")


def of_row(checked: "Checked") -> Outcome:
    """TTK passes a row that proves nothing, so here that has only run."""
    if checked.failed_at:
        return replace(checked.outcome, calls=(checked.record,))
    vacuity = checked.vacuity
    if vacuity and vacuity.cause != "empty":
        vacuity = replace(vacuity, cause="blunt", hint="")
    outcome = summary("", [replace(checked, vacuity=vacuity)], is_sweep=False)
    reason = outcome.reason.removeprefix(f"{checked.trial.label}: ")
    evidence = outcome.evidence and "its outputs matched the golden's, within TTK's tolerance"
    return replace(outcome, reason=reason, evidence=evidence, calls=(checked.record,))


def vacuous(passed: Sequence["Checked"], is_sweep: bool) -> "Checked | None":
    """The trial for which the case is at fault."""
    if is_sweep and not all(each.vacuity for each in passed):
        return None
    faulty = (each for each in passed if each.vacuity and each.vacuity.cause == "case")
    return next(faulty, None) or _unproven(passed, is_sweep, "chance")


def _unproven(passed: Sequence["Checked"], is_sweep: bool, cause: str) -> "Checked | None":
    """A case must prove something in each dtype. A sweep, whose sizes nobody chose, must in one trial."""
    proven = {each.trial.dtype for each in passed if not each.vacuity}
    if is_sweep and proven:
        return None
    idle = (each for each in passed if each.vacuity and each.vacuity.cause == cause)
    return next((each for each in idle if each.trial.dtype not in proven), None)


def _refused(outcome: Outcome, passed: Sequence["Checked"]) -> Outcome:
    """Any mistake in a case gets it refused, so only a refusal that the case described is evidence."""
    wanted = passed[0].trial.case.refusal
    statuses = " or ".join(dict.fromkeys(str(each.refused_with) for each in passed))
    said = f"it was refused with {statuses} in {_trials(len(passed))}"
    if wanted and (wanted.status or wanted.words):
        words = f", saying '{wanted.words}'" if wanted.words else ""
        return replace(outcome, verdict="verified", evidence=f"as expected, {said}{words}")
    hint = "To check why, give `refused` the status, or words of the message."
    return replace(outcome, reason=f"{said}, for a reason that nothing checked", hint=hint)


def _findings(outcomes: Sequence[Outcome]) -> tuple[Finding, ...]:
    found: dict[object, Finding] = {}
    for finding in (finding for outcome in outcomes for finding in outcome.findings):
        found.setdefault((finding.rule, finding.sites), finding)
    return tuple(found.values())


def _trials(count: int) -> str:
    return f"{count} trial{'' if count == 1 else 's'}"
