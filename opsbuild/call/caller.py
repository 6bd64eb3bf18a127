"""Makes calls in a child process, so that no fault of an operator can end this one."""

import json
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from opsbuild.call.arguments import Call
from opsbuild.call.exchange import Outputs, read_outputs, write_call
from opsbuild.errors import KernelError, OpsbuildError
from opsbuild.runner.environment import run_environment, run_settings
from opsbuild.runner.examples import Provider, link_api_library
from opsbuild.runner.execute import execute
from opsbuild.runner.options import RunOptions
from opsbuild.runner.outcome import Executable, Outcome
from opsbuild.workspace import Workspace, locked

# mssanitizer's guide asks for this: without it, its memory check of an aclnn call is not accurate.
_FOR_SANITIZER = {"dump": {"dump_scene": "lite_exception"}}


@dataclass(frozen=True)
class Result:
    outcome: Outcome
    """Calls that one process made without fault share one, with all of their launches."""
    outputs: Outputs | None
    """None if the call did not end."""
    folder: Path
    """Holds its tensors as raw arrays, until the next calls."""

    @property
    def refused_with(self) -> int | None:
        """The status, if the operator turned the call down before any launch."""
        file = self.folder / "refused"
        return int(file.read_text()) if file.is_file() else None


class Caller:
    """Calls the operators of one vendor. `folder` lies under build/, and is this caller's own."""

    def __init__(
        self,
        workspace: Workspace,
        provider: Provider,
        folder: Path,
        options: RunOptions,
        run: Callable[[Executable], Outcome] | None = None,
    ) -> None:
        toolkit, vendor = workspace.toolkit, provider.vendor
        assert vendor, "only a vendor's operators can be called"
        self.folder, self.log = folder, folder.parent / "build.log"
        self._run = run or (lambda executable: execute(executable, options))
        self._is_emulated = toolkit.kind == "emu"
        settings = run_settings(workspace, options, folder)
        library, configuration = folder / "libapi.so", ""
        with locked(folder):
            shutil.rmtree(answers := folder / "kernels", ignore_errors=True)
            answers.mkdir()
            link_api_library(workspace, library, vendor, settings, self.log)
            if options.check and toolkit.kind == "cann":
                configuration = str(folder / "acl.json")
                Path(configuration).write_text(json.dumps(_FOR_SANITIZER))
        child = (sys.executable, "-I", "-S", str(Path(__file__).with_name("acl.py")))
        self._child = Executable(
            name="call",
            argv=(*toolkit.run_prefix(settings), *child, str(library), configuration or "-"),
            cwd=folder,
            env={**run_environment(toolkit, settings, [vendor]), "OPSBUILD_EMU_KERNEL_ANSWERS": str(answers)},
            journal=settings.journal if toolkit.keeps_journal else None,
            source_map=provider.source_map,
            log=self.log,
            is_debuggable=False,
            vendor=vendor,
        )

    def call(self, call: Call) -> Outputs:
        """New arrays, by name. Raises KernelError for a fault, a crash or a hang."""
        with locked(self.folder):
            (result,) = self.call_all([call])
        outcome, ended = result.outcome, result.outcome.result
        if outcome.ok and result.outputs is not None:
            return result.outputs
        message = f"{call.signature.name}: {outcome.reason}"
        if outcome.errors or (ended and (ended.timed_out or ended.code < 0)):
            raise KernelError(message, outcome.hint, outcome.findings)
        raise OpsbuildError(message, outcome.hint)

    def call_all(self, calls: Sequence[Call]) -> Iterator[Result]:
        """A result for each call, in order, and only as far as they are asked for. Lock `folder` first."""
        return self._results(list(zip(calls, self._written(calls), strict=True)))

    def call_together(self, calls: Sequence[Call]) -> list[Result]:
        """In one process, each with its own launch. Empty unless all that happened can be told apart."""
        if len(calls) < 2 or any(call.signature.launch != "opdef" for call in calls):
            return []
        folders = self._written(calls)
        outcome = self._start(folders)
        if not ((folders[-1] / "done").exists() and _is_one_quiet_kernel_each(outcome, len(calls))):
            return []
        return [
            _result(call, folder, replace(outcome, launches=(launch,)))
            for call, folder, launch in zip(calls, folders, outcome.launches or (), strict=True)
        ]

    def program(self, calls: Iterable[Call]) -> Executable:
        """One process that makes the calls, for a debugger."""
        return self._making(self._written(calls))

    def _written(self, calls: Iterable[Call]) -> list[Path]:
        shutil.rmtree(self.folder / "trials", ignore_errors=True)
        folders = []
        for index, call in enumerate(calls):
            folders.append(self.folder / "trials" / str(index))
            write_call(call, folders[-1], self._is_emulated)
        return folders

    def _making(self, folders: Sequence[Path]) -> Executable:
        argv = (*self._child.argv, *(str(folder.relative_to(self.folder)) for folder in folders))
        return replace(self._child, argv=argv)

    def _results(self, pending: Sequence[tuple[Call, Path]]) -> Iterator[Result]:
        """One process makes many calls, since opening a device is slow. Another goes on after a crash."""
        while pending:
            outcome = self._start([folder for _, folder in pending])
            done = sum((folder / "done").exists() for _, folder in pending)
            if outcome.ok and done < len(pending):
                outcome = replace(outcome, verdict="failed", reason="the process ended during the call")
            if not outcome.ok and len(pending) > 1 and (outcome.errors or done == len(pending)):
                yield from self._one_by_one(pending, outcome)
                return
            good = len(pending) if outcome.ok else min(done, len(pending) - 1)
            passed = replace(outcome, verdict="ran", reason="", hint="", unsupported=())
            for index, (call, folder) in enumerate(pending[: good + 1]):
                yield _result(call, folder, passed if index < good else outcome)
            pending = pending[good + 1 :]

    def _one_by_one(self, pending: Sequence[tuple[Call, Path]], together: Outcome) -> Iterator[Result]:
        """Nothing says which call a finding came from, so each gets a process of its own."""
        is_explained = False
        for index, each in enumerate(pending, start=1):
            (result,) = self._results([each])
            is_explained |= not result.outcome.ok
            yield result if is_explained or index < len(pending) else replace(result, outcome=together)

    def _start(self, folders: Sequence[Path]) -> Outcome:
        for folder in folders:
            (folder / "done").unlink(missing_ok=True)
            (folder / "refused").unlink(missing_ok=True)
        outcome = self._run(self._making(folders))
        # A call need not launch a kernel: an empty tensor needs none.
        return replace(outcome, verdict="ran", reason="") if outcome.verdict == "skipped" else outcome


def _is_one_quiet_kernel_each(outcome: Outcome, calls: int) -> bool:
    """A launch by OpDef starts no more than one kernel of the operator's."""
    launches, ended = outcome.launches or (), outcome.result
    is_quiet = not (outcome.findings or outcome.matmul_tilings or (ended and (ended.stdout or ended.stderr)))
    return outcome.ok and is_quiet and len(launches) == calls == sum(k.kind != "builtin" for k in launches)


def _result(call: Call, folder: Path, outcome: Outcome) -> Result:
    try:
        return Result(outcome, read_outputs(call, folder) if (folder / "done").exists() else None, folder)
    except OpsbuildError as error:
        failed = replace(outcome, verdict="failed", reason=error.message, hint=error.hint)
        return Result(failed if outcome.ok else outcome, None, folder)
