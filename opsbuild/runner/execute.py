"""Runs a built example or program between the scripts that make its data and check its results."""

import os
import re
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path

from opsbuild import process, progress
from opsbuild.builder.failure import with_original_paths
from opsbuild.runner.fresh_files import Stamps, stamps_below, watching_reads, written_since
from opsbuild.runner.journal import read_journal
from opsbuild.runner.judging import judge_program, judge_script, with_last_word
from opsbuild.runner.options import RunOptions
from opsbuild.runner.outcome import Executable, Outcome, Script
from opsbuild.runner.transcript import Transcript
from opsbuild.workspace import locked

_EXPECTED_VALUES = re.compile(r"gold|expect|ref", re.IGNORECASE)


def execute(executable: Executable, options: RunOptions) -> Outcome:
    # Its folder holds one journal and one set of data files, and another command may be about to rebuild it.
    with locked(executable.log.parent) if executable.log else nullcontext():
        if problem := make_data(executable, options):
            return problem
        with _noting_leftovers(executable):
            return _execute(executable, options)


def make_data(executable: Executable, options: RunOptions) -> Outcome | None:
    """Prepares the folder, and runs the scripts that come first. Returns the outcome if one of them fails."""
    if executable.folder and executable.is_first:
        executable.folder.reset()
    if executable.is_first and any(script.is_check for script in executable.after):
        # So that the check fails, if the program writes no result.
        places = {script.cwd or executable.cwd for script in executable.after}
        for stale in (file for place in places for file in place.glob("output/output*.bin")):
            if not _EXPECTED_VALUES.search(stale.name):
                stale.unlink()
    for script in executable.before:
        with _noting_leftovers(executable):
            result, transcript = _run(script.argv, executable, options, script.cwd)
        outcome = judge_script(Outcome(executable.name, "ran"), script, result, transcript)
        if not outcome.ok:
            return outcome
    return None


def show_commands(executable: Executable) -> None:
    """For --dry-run."""
    for step in (*executable.before, Script(executable.argv), *executable.after):
        progress.reporter().would_run(process.command_line(step.argv, step.cwd or executable.cwd))


def _execute(executable: Executable, options: RunOptions) -> Outcome:
    if executable.journal:
        executable.journal.parent.mkdir(parents=True, exist_ok=True)
        executable.journal.unlink(missing_ok=True)
    before = _stamps(executable)
    result, transcript = _run(executable.argv, executable, options)
    if executable.printed_to:
        executable.printed_to.unlink(missing_ok=True)
        executable.printed_to.write_text(result.stdout, encoding="utf-8")
    journal = read_journal(executable.journal, executable) if executable.journal else None
    outcome = judge_program(executable, result, transcript, journal, options)
    return with_last_word(_checked(outcome, executable, options, before), executable)


def _checked(outcome: Outcome, executable: Executable, options: RunOptions, before: Stamps) -> Outcome:
    """`before` is the folder as the program found it."""
    now = _stamps(executable)
    fresh = written_since(before, now)
    for script in executable.after:
        if not outcome.ok:
            break
        with watching_reads(fresh) as read:
            result, transcript = _run(script.argv, executable, options, script.cwd)
        before, now = now, _stamps(executable)
        fresh = {file: stamp for file, stamp in fresh.items() if now.get(file) == stamp}
        names = sorted(
            process.printable(os.path.relpath(file, script.cwd or executable.cwd))
            for file in read
            if file in fresh
        )
        outcome = judge_script(outcome, script, result, transcript, names)
        if names:
            # One script may convert the results for the next.
            fresh.update(written_since(before, now))
    return outcome


def _stamps(executable: Executable) -> Stamps:
    if not executable.after:
        return {}
    stamps = executable.folder.stamps() if executable.folder else stamps_below(executable.cwd)
    return {file: stamp for file, stamp in stamps.items() if file not in (executable.log, executable.journal)}


def _noting_leftovers(executable: Executable) -> AbstractContextManager[None]:
    return executable.folder.noting_leftovers() if executable.folder else nullcontext()


def _run(
    argv: Sequence[str], executable: Executable, options: RunOptions, cwd: Path | None = None
) -> tuple[process.Result, Transcript]:
    reporter = progress.reporter()
    transcript = Transcript(executable.success_line)

    def listen(text: str, is_error: bool) -> None:
        text = with_original_paths(text, executable.source_map)
        transcript.add(text, is_error)
        reporter.program_output(process.printable(text), is_error=is_error)

    result = process.run(
        argv,
        cwd=cwd or executable.cwd,
        env=executable.env,
        timeout=options.timeout,
        on_stdout=partial(listen, is_error=False),
        on_stderr=partial(listen, is_error=True),
        line_buffered=True,
        log=executable.log,
    )
    transcript.finish()
    stdout, stderr = (
        with_original_paths(text, executable.source_map) for text in (result.stdout, result.stderr)
    )
    return replace(result, stdout=stdout, stderr=stderr), transcript
