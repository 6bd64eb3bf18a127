"""Decides a run's verdict from its exit status, its output, its checks and the toolkit's journal."""

from collections.abc import Sequence
from dataclasses import replace

from opsbuild.builder.failure import first_error, headline, unsupported_apis
from opsbuild.process import Result
from opsbuild.runner.error_codes import explain
from opsbuild.runner.journal import Journal
from opsbuild.runner.options import RunOptions
from opsbuild.runner.outcome import Executable, Finding, Outcome, Script, Verdict
from opsbuild.runner.sanitizer import read_findings
from opsbuild.runner.transcript import Transcript

_LONGEST_REASON = 300
_NAMED_FILES = 3
ONLY_BUILT_IN = "it launched only built-in operators"


def judge_program(
    executable: Executable,
    result: Result,
    transcript: Transcript,
    journal: Journal | None,
    options: RunOptions,
) -> Outcome:
    """The verdict before any script has looked at the results."""
    output = transcript.tool_output
    outcome = Outcome(
        executable.name,
        "ran",
        result=result,
        launches=tuple(journal.launches) if journal else None,
        findings=tuple(journal.findings if journal else read_findings(output)),
        unsupported=tuple(
            dict.fromkeys([*(journal.unsupported if journal else ()), *unsupported_apis(output)])
        ),
        matmul_tilings=tuple(dict.fromkeys(journal.matmul_tilings)) if journal else (),
    )
    verdict, reason, hint = _verdict(executable, outcome, result, transcript, options)
    if verdict == "failed" and not fatal_findings(outcome, options):
        hint = "\n".join(
            filter(None, [*explain(f"{transcript.failure}\n{result.stdout}{result.stderr}"), hint])
        )
    evidence = f"it printed: {transcript.success}" if verdict == "verified" else ""
    return replace(outcome, verdict=verdict, reason=reason, hint=hint, evidence=evidence)


def judge_script(
    outcome: Outcome, script: Script, result: Result, transcript: Transcript, read: Sequence[str] = ()
) -> Outcome:
    """`read` names the files that the program wrote in this run, and that the script then read."""
    output = result.stdout + result.stderr
    outcome = replace(outcome, check_output=outcome.check_output + output)
    failure = transcript.failure or transcript.finding
    if not result.ok or failure:
        last = "".join(output.strip().splitlines()[-1:])[:_LONGEST_REASON]
        # A traceback ends with its cause.
        said = last if failure.startswith("Traceback") else failure or last
        reason = f"{script.name} {result.ending}{', but said' if result.ok else ''}: {said}".removesuffix(
            ": "
        )
        hint = script.hint
        if last.startswith("ModuleNotFoundError"):
            reason = f"{script.name} cannot run: {last}"
            hint = f"Install it for {script.argv[0]}, or name another `python` in opsbuild.yaml."
        return replace(outcome, verdict="failed", reason=reason, hint=hint, evidence="")
    if not script.is_check and not transcript.success:
        return outcome
    if not read:
        return _noted(outcome, f"{script.name} read nothing that the program wrote in this run")
    if transcript.lacks_stated_line:
        return outcome
    files = ", ".join(read[:_NAMED_FILES]) + (" and more" if read[_NAMED_FILES:] else "")
    return replace(outcome, verdict="verified", evidence=f"{script.name} passed on this run's {files}")


def with_last_word(outcome: Outcome, executable: Executable) -> Outcome:
    """The verdict once every script has run."""
    if outcome.verdict == "ran" and executable.success_line:
        missing = f"nothing that saw the results printed its `success` line: {executable.success_line}"
        return replace(_noted(outcome, missing), verdict="failed")
    if outcome.ok and (faults := outcome.errors):
        survived = _noted(outcome, f"a device may go wrong: {describe(faults[0])}")
        return replace(survived, verdict="ran", evidence="", hint=faults[0].fix)
    if outcome.ok and executable.unused_checks:
        outcome = _noted(outcome, f"not run: {', '.join(executable.unused_checks)}")
        return replace(outcome, hint="To run a check, list it under the program's `checks` in opsbuild.yaml.")
    return outcome


def _noted(outcome: Outcome, note: str) -> Outcome:
    return replace(outcome, reason="; ".join(filter(None, [outcome.reason, note])))


def fatal_findings(outcome: Outcome, options: RunOptions) -> Sequence[Finding]:
    """The findings that fail the run, with errors first."""
    if options.check:
        return sorted(outcome.findings, key=lambda f: f.severity != "error" or f.weight == "breach")
    if options.survives_faults:
        return [finding for finding in outcome.errors if finding.stops or not finding.weight]
    return outcome.errors


def _verdict(
    executable: Executable, outcome: Outcome, result: Result, transcript: Transcript, options: RunOptions
) -> tuple[Verdict, str, str]:
    if outcome.unsupported:
        return "unsupported", f"the toolkit does not model {', '.join(outcome.unsupported)}", ""
    if fatal := fatal_findings(outcome, options):
        return "failed", describe(fatal[0]), fatal[0].fix
    if result.timed_out:
        return "failed", f"it {result.ending}", "Look for a loop that never ends, or raise --timeout."
    if not result.ok:
        said = headline(first_error(result.stderr))[:_LONGEST_REASON] or transcript.failure
        hint = "`opsbuild debug` shows where." if result.code < 0 and executable.is_debuggable else ""
        return "failed", f"it {result.ending}" + (f": {said}" if said else ""), hint
    if said := transcript.failure or ("" if outcome.findings else transcript.finding):
        return "failed", f"it exited with status 0, but said: {said}", ""
    if outcome.launches is not None and all(launch.kind == "builtin" for launch in outcome.launches):
        reason = ONLY_BUILT_IN if outcome.launches else "it launched no kernel"
        hint = "Call the API with shapes, dtypes and attributes for which it launches your kernel."
        return ("failed", reason, hint) if executable.shows_operator else ("skipped", reason, "")
    return ("verified" if transcript.success else "ran"), "", ""


def describe(finding: Finding) -> str:
    sites = " and ".join(f"{site.file}:{site.line}" for site in finding.sites)
    return f"{finding.rule}: {finding.message}" + (f" ({sites})" if sites else "")
