"""The case that `run`, `debug`, `profile` or `tiling` uses in place of an example."""

from collections.abc import Callable
from dataclasses import dataclass

from opsbuild.errors import UsageError, unknown_name
from opsbuild.project.items import Operator
from opsbuild.runner.examples import NothingToRun
from opsbuild.runner.outcome import Executable, Outcome
from opsbuild.runner.sequence import ItemRun
from opsbuild.testing.cases import CaseOptions, CaseRunner, Group, plan_cases


@dataclass(frozen=True)
class ChosenCase:
    run: ItemRun
    operator: Operator
    group: Group

    def runner(self, execute: Callable[[Executable], Outcome], flags: tuple[str, ...] = ()) -> CaseRunner:
        """Builds the operator. `flags` are for the command that repeats a failure."""
        run, options = self.run, CaseOptions(repeat_flags=flags)
        return CaseRunner(run.workspace, self.operator, run.provider, options, run.options, execute, run.item)


def choose_case(run: ItemRun, label: str | None) -> ChosenCase:
    """By default the first that is not expected to be refused. Needs no build."""
    if run.options.arguments:
        raise UsageError("a case takes no arguments", "Set its attributes and sizes in cases.yaml.")
    soc = run.workspace.options.soc
    found = [(each, group) for each in run.operators for group in plan_cases(each, CaseOptions(), soc)]
    planned = [each for each in found if label is not None or each[1].trials]
    if not planned:
        if not run.operators:
            raise UsageError(
                f"{run.item.name} is a {run.item.kind}, and only operators have cases", "Drop --case."
            )
        file = run.operators[0].folder / "tests/cases.yaml"
        raise NothingToRun(f"{run.item.name} has no cases", f"Write {file}; see docs/how-to/testing.md.")
    if label is None:
        return ChosenCase(run, *min(planned, key=lambda each: bool(each[1].trials[0].case.refusal)))
    name, names = label.partition("/")[0], [group.name.removeprefix("case ") for _, group in planned]
    if name not in names:
        raise unknown_name("case", name, names)
    having = {operator for (operator, _), each in zip(planned, names, strict=True) if each == name}
    if len(having) > 1:
        raise UsageError(f"several operators of {run.item.name} have a case '{name}'", "Rename all but one.")
    (operator,) = having
    group = plan_cases(operator, CaseOptions(only=label), soc)[0]
    if group.outcome:
        raise UsageError(f"{name} cannot run: {group.outcome.reason}", group.outcome.hint)
    return ChosenCase(run, operator, group)
