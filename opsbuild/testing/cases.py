"""Chooses which of an operator's cases to run, and gives each its verdict."""

import shlex
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING

from opsbuild.call.aclnn import read_apis
from opsbuild.call.opdef import read_opdefs
from opsbuild.call.signature import Launch, Signature, choose
from opsbuild.errors import UsageError, unknown_name
from opsbuild.project.definitions import read_definitions
from opsbuild.project.discovery import HOST_SUFFIXES
from opsbuild.project.goldens import ROW_ELEMENTS, cases_file
from opsbuild.project.items import Item, Operator
from opsbuild.project.sources import files_in
from opsbuild.runner.examples import Provider
from opsbuild.runner.options import RunOptions
from opsbuild.runner.outcome import Executable, Outcome
from opsbuild.testing import verdicts
from opsbuild.testing.formats.yaml import read_cases
from opsbuild.testing.labels import trial_from_label
from opsbuild.testing.sweep import draw_trials, shrunk
from opsbuild.testing.tilings import CHOICE_VARIABLE, with_choice
from opsbuild.testing.trials import MAX_ELEMENTS, Case, Trial, blaming, trials_of
from opsbuild.testing.ttk.planning import plan_rows
from opsbuild.testing.ttk.row import STANDARDS
from opsbuild.toolkit.soc import DEFAULT_SOC, Soc
from opsbuild.workspace import Workspace, locked

if TYPE_CHECKING:
    from opsbuild.testing.checks import Checked

_BOUND_THE_SWEEP = (
    "If the operator is meant to refuse this, bound the sweep, as in sweep: {max_elements: 4096}."
)


@dataclass(frozen=True)
class CaseOptions:
    only: str | None = None
    """A case's name, or a trial's label."""
    sweep: int = 0
    seed: int | None = None
    repeat_flags: tuple[str, ...] = ()
    """The rest of the command line that a repeat needs."""
    max_elements: int = ROW_ELEMENTS
    """A TTK row with a larger tensor is skipped."""
    compare: str | None = None
    """TTK's word for the standard that rows are held to, in place of their spec's."""


@dataclass(frozen=True)
class Group:
    """Trials that get one verdict together."""

    name: str
    trials: Sequence[Trial]
    is_sweep: bool = False
    outcome: Outcome | None = None
    """In place of trials: why a TTK row does not run."""

    @property
    def is_row(self) -> bool:
        return bool(self.trials and self.trials[0].case.row)


def plan_cases(operator: Operator, options: CaseOptions, soc: Soc = DEFAULT_SOC) -> list[Group]:
    """Needs no build, so a mistake in the file is reported at once."""
    file = cases_file(operator)
    found: list[Case] = read_cases(file) if file else []
    rows = _plan_rows(operator, options, soc)
    if options.only and (name := options.only.partition("/")[0]) not in (case.name for case in found):
        if name not in rows and (found or rows):
            raise unknown_name("case", name, [*(case.name for case in found), *rows])
        if name in rows and name != options.only:
            raise UsageError(f"{name} is a TTK row, which has one dtype and shape", f"Write --case {name}.")
        return [rows[name]] if rows else []
    if options.seed is not None:
        found = [replace(case, seed=options.seed) for case in found]
    if options.only and found:
        name = options.only.partition("/")[0]
        by_name = {case.name: case for case in found}
        found = [by_name[name]]
        if name != options.only:
            return [Group(f"case {name}", [trial_from_label(found[0], options.only)])]
    groups = [Group(f"case {case.name}", trials_of(case)) for case in found]
    if drawn := draw_trials(found, options.sweep):
        groups.append(Group(f"sweep of {len(drawn)}", drawn, is_sweep=True))
    return groups if options.only else [*groups, *rows.values()]


def having_case(operators: Sequence[Operator], label: str, soc: Soc = DEFAULT_SOC) -> list[Operator]:
    name = f"case {label.partition('/')[0]}"
    return [each for each in operators if any(g.name == name for g in plan_cases(each, CaseOptions(), soc))]


def _plan_rows(operator: Operator, options: CaseOptions, soc: Soc) -> dict[str, Group]:
    # A row that is asked for by name may be as large as any other case.
    most = max(options.max_elements, MAX_ELEMENTS) if options.only else options.max_elements
    return {
        each.name: Group(f"case {each.name}", [each.plan])
        if isinstance(each.plan, Trial)
        else Group(f"case {each.name}", (), outcome=replace(each.plan, name=f"case {each.name}"))
        for each in plan_rows(
            operator, soc, most, options.seed or 0, STANDARDS.get(options.compare or "", "")
        )
    }


def repeat_hint(
    workspace: Workspace, item: Item, options: CaseOptions, case: str = "", tiling: int = 0
) -> str:
    project = workspace.project
    name = item.name if len(project.by_name.get(item.name, ())) == 1 else str(project.relative(item.path))
    words = [f"{CHOICE_VARIABLE}={tiling}"] if tiling else []
    words += ["opsbuild", "test", "--ops", name, *(["--case", case] if case else [])]
    words += ["--soc", workspace.options.soc.chip] if workspace.options.soc_was_chosen else []
    words += [f"--max-elements={options.max_elements}"] * (options.max_elements > MAX_ELEMENTS)
    words += ["--compare", options.compare] if options.compare else []
    words += [] if options.seed is None else ["--seed", str(options.seed)]
    return f"Repeat it with: {shlex.join([*words, *options.repeat_flags])}"


class CaseRunner:
    def __init__(
        self,
        workspace: Workspace,
        operator: Operator,
        provider: Provider,
        options: CaseOptions,
        run_options: RunOptions,
        execute: Callable[[Executable], Outcome],
        item: Item | None = None,
    ) -> None:
        """`item` is the project that builds the operator, if that is not opsbuild."""
        # These import NumPy, which a run without cases does not need.
        from opsbuild.call.caller import Caller
        from opsbuild.testing.checks import Checker
        from opsbuild.testing.functions import Functions

        toolkit, vendor = workspace.toolkit, provider.vendor
        assert vendor, "cases test a vendor's operator"
        self._workspace, self._item, self._options = workspace, item or operator, options
        if isinstance(self._item, Operator):
            definitions = workspace.project.sources(operator, workspace.options.socs).definitions
            op_types = [definition.op_type for definition, _ in definitions]
        else:
            files = files_in(operator.folder / "op_host", HOST_SUFFIXES)
            op_types = [definition.op_type for file in files for definition in read_definitions(file)]
        self.op_types, names = op_types, [operator.name, *op_types]

        @cache
        def signatures(launch: Launch) -> dict[str, Signature]:
            unit = toolkit.compute_unit(workspace.options.soc)
            return read_apis(vendor) if launch == "aclnn" else read_opdefs(vendor, unit)

        def signature_of(case: Case) -> Signature:
            with blaming(case.file, case.key if case.row else f"{case.key}.api"):
                return choose(case.launch, signatures(case.launch), case.api, names)

        opdef = None
        with suppress(UsageError):
            opdef = choose("opdef", signatures("opdef"), None, names)

        def run(executable: Executable) -> Outcome:
            return execute(with_choice(executable, self._tiling))

        self._tiling = 0
        caller = Caller(workspace, provider, workspace.item_folder(operator) / "cases", run_options, run)
        functions = Functions(caller.folder / "golden", toolkit.python, run_options.timeout, caller.log)
        self.checker = Checker(caller, signature_of, functions, opdef)
        self.log = caller.log

    def run(self, group: Group, tiling: int = 0) -> Outcome:
        """`tiling` chooses among the emulator's Matmul tilings."""
        self._tiling = tiling
        if group.is_row:
            (outcome,) = self.run_rows([group])
            return outcome
        passed: list[Checked] = []
        failures: list[Checked] = []
        calls = []
        with locked(self.checker.caller.folder):
            for checked in self.checker.check(group.trials):
                calls.append(checked.record)
                (failures if checked.failed_at else passed).append(checked)
                # A finding leaves the values of the other trials worth comparing.
                if checked.failed_at not in (None, "check"):
                    break
            if failures:
                first = failures[0]
                smallest = self._shrunk(first) if group.is_sweep else first
                calls += [] if smallest is first else [smallest.record]
                outcome = verdicts.with_others(smallest.outcome, failures, len(passed))
                outcome = replace(outcome, calls=tuple(calls))
                if group.is_sweep and smallest.refused_with:
                    outcome = replace(outcome, hint=f"{outcome.hint}\n{_BOUND_THE_SWEEP}".strip())
                if tiling:
                    # One process made many calls, and only this one's tilings are of interest.
                    alone = next(self.checker.check([first.trial]))
                    outcome = replace(outcome, matmul_tilings=alone.outcome.matmul_tilings)
                return self._failed(group, smallest.trial, outcome, drawn=first.trial)
        outcome = replace(verdicts.summary(group.name, passed, group.is_sweep), calls=tuple(calls))
        if (vacuous := verdicts.vacuous(passed, group.is_sweep)) and vacuous.vacuity:
            reason, hint = f"it proves nothing: {vacuous.vacuity.reason}", vacuous.vacuity.hint
            return self._failed(
                group, vacuous.trial, replace(outcome, verdict="failed", reason=reason, hint=hint)
            )
        return outcome

    def run_rows(self, groups: Sequence[Group]) -> Iterator[Outcome]:
        """A verdict for each TTK row. One that fails stops no other."""
        untaken = [self._not_for_this_soc(group) for group in groups]
        trials = [group.trials[0] for group, skip in zip(groups, untaken, strict=True) if not skip]
        with locked(self.checker.caller.folder):
            results = self.checker.check_rows(trials)
            for group, skip in zip(groups, untaken, strict=True):
                outcome = skip or replace(verdicts.of_row(next(results)), name=group.name)
                yield outcome if skip or outcome.ok else self._failed(group, group.trials[0], outcome)

    def _not_for_this_soc(self, group: Group) -> Outcome | None:
        from opsbuild.testing.ttk.binding import undeclared_dtypes

        case = group.trials[0].case
        # Any other mistake is reported when the row runs.
        with suppress(UsageError):
            row, soc = case.row, self._workspace.options.soc.name
            if (
                row
                and row.written_for
                and (dtypes := undeclared_dtypes(row, self.checker.signature_of(case)))
            ):
                reason = (
                    f"it was written for {row.written_for}, and on {soc} the OpDef does not take {dtypes}"
                )
                return Outcome(group.name, "skipped", reason)
        return None

    def _shrunk(self, failure: "Checked") -> "Checked":
        """The smallest trial found that fails at the same stage."""
        found = {failure.trial.label: failure}

        def first_failing(trials: list[Trial]) -> Trial | None:
            alike = (each for each in self.checker.check(trials) if each.failed_at == failure.failed_at)
            first = next(alike, None)
            return found.setdefault(first.trial.label, first).trial if first else None

        if failure.failed_at in ("golden", "timeout"):
            return failure
        return found[shrunk(failure.trial, first_failing).label]

    def _failed(self, group: Group, trial: Trial, outcome: Outcome, drawn: Trial | None = None) -> Outcome:
        origin = f" (shrunk from {drawn.label})" if drawn and drawn != trial else ""
        repeat = repeat_hint(self._workspace, self._item, self._options, trial.label, self._tiling)
        has_crashed = outcome.result is not None and outcome.result.code < 0
        debug = shlex.join(["opsbuild", "debug", self._item.name, "--case", trial.label])
        return replace(
            outcome,
            name=group.name,
            reason=outcome.reason if group.is_row else f"{trial.label}{origin}: {outcome.reason}",
            hint="\n".join(filter(None, [outcome.hint, has_crashed * f"`{debug}` shows where.", repeat])),
        )
