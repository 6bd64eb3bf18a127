"""Makes the first phase of a call, which runs the tiling function, and learns what that decided."""

import json
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

from opsbuild import progress
from opsbuild.call.arguments import Call
from opsbuild.call.caller import Result
from opsbuild.errors import UsageError
from opsbuild.project.discovery import read_source
from opsbuild.runner.execute import execute
from opsbuild.runner.outcome import Executable, Outcome
from opsbuild.testing.chosen_case import ChosenCase
from opsbuild.testing.trials import Trial
from opsbuild.workspace import locked

_ON_EMULATOR = {"OPSBUILD_EMU_SHOW_TILING": "1"}
# CANN's runtime has no function that returns the key or the blocks, but it logs them as information.
_ON_CANN = {"ASCEND_GLOBAL_LOG_LEVEL": "1", "ASCEND_SLOG_PRINT_TO_STDOUT": "1"}
_LOGGED = re.compile(r"Tiling outputs of (\w+) are \[tilingKey: (\d+), (?:numBlocks|blockDim): (\d+)")


@dataclass(frozen=True)
class Decision:
    operator: str
    key: int | None
    blocks: int | None
    """Both are None if the toolkit did not tell."""
    workspace: int
    data: bytes


@dataclass(frozen=True)
class Observed:
    trial: Trial
    decisions: tuple[Decision, ...] = ()
    """One for each kernel that the call would launch."""
    failure: Outcome | None = None
    was_refused: bool = False


class _Listener(progress.Reporter):
    """Keeps what a call prints, which on CANN is its runtime's whole log."""

    def __init__(self) -> None:
        self.printed: list[str] = []

    def program_output(self, text: str, is_error: bool = False) -> None:
        self.printed.append(text)


class Observer:
    def __init__(self, case: ChosenCase) -> None:
        self._case, self._printed, self._journal = case, "", b""
        self._has_journal = case.run.workspace.toolkit.keeps_journal

    def observe(self) -> Iterator[Observed]:
        """A process for each call, since CANN would take a second call's tiling from its cache."""
        runner, trials = self._case.runner(self._execute), self._case.group.trials
        checker = runner.checker
        with locked(checker.caller.folder):
            for trial, call in zip(trials, checker.calls(trials), strict=True):
                if not self._has_journal:
                    self._require_generated(call, runner.op_types)
                (result,) = checker.caller.call_all([replace(call, only_tiling=True)])
                # The outcome itself may have failed for a mere word in the log.
                if result.outputs is None or result.outcome.errors:
                    yield Observed(trial, failure=result.outcome, was_refused=result.refused_with is not None)
                else:
                    yield Observed(
                        trial, self._from_journal() if self._has_journal else self._from_log(call, result)
                    )

    def _execute(self, executable: Executable) -> Outcome:
        inherited = {
            name: value for name, value in executable.env.items() if name != "ASCEND_MODULE_LOG_LEVEL"
        }
        environment = {**inherited, **(_ON_EMULATOR if self._has_journal else _ON_CANN)}
        with progress.reporting_to(listener := _Listener()):
            outcome = execute(replace(executable, env=environment), self._case.run.options)
        self._printed = "".join(listener.printed)
        if self._has_journal:
            progress.reporter().program_output(self._printed, is_error=True)
        else:
            progress.reporter().detail(self._printed)
        journal = executable.journal
        self._journal = journal.read_bytes() if journal and journal.is_file() else b""
        return outcome

    def _from_journal(self) -> tuple[Decision, ...]:
        events = (json.loads(line.decode(errors="replace")) for line in self._journal.splitlines())
        return tuple(
            Decision(
                each["operator"], each["key"], each["blocks"], each["workspace"], bytes.fromhex(each["data"])
            )
            for each in events
            if each["event"] == "tiling_data"
        )

    def _from_log(self, call: Call, result: Result) -> tuple[Decision, ...]:
        told = json.loads((result.folder / "tiling.json").read_bytes())
        workspace, data = told["workspace"], bytes.fromhex(told["data"])
        if logged := _LOGGED.search(self._printed):
            return (Decision(logged[1], int(logged[2]), int(logged[3]), workspace, data),)
        return (
            (Decision(call.signature.name.removeprefix("aclnn"), None, None, workspace, data),)
            if data
            else ()
        )

    def _require_generated(self, call: Call, op_types: Collection[str]) -> None:
        """The executor of any other API is of another type, which NnopbaseGetTilingData would misread."""
        folder, name = self._case.operator.folder, call.signature.name
        files = (file for part in ("op_api", "op_host") for file in (folder / part).rglob("*.cpp"))
        if call.signature.launch == "aclnn" and (
            name.removeprefix("aclnn") not in op_types
            or any(f"{name}GetWorkspaceSize" in read_source(f) for f in files)
        ):
            raise UsageError(
                f"CANN does not tell the tiling of a hand-written API, such as {name}",
                "Use a case with `launch: opdef`, or pass --toolkit emu.",
            )
