"""Decides which rows of an operator's TTK files run on a SoC, and makes a case of each."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from opsbuild.call.signature import plain_name
from opsbuild.errors import UsageError
from opsbuild.project.goldens import ttk_files, ttk_scripts
from opsbuild.project.items import Operator
from opsbuild.runner.outcome import Outcome
from opsbuild.testing.formats.ttk import Written, read_rows
from opsbuild.testing.trials import Case, Trial
from opsbuild.testing.ttk.hooks import Registry
from opsbuild.testing.ttk.row import Row, flat
from opsbuild.toolkit.soc import Soc


@dataclass(frozen=True)
class Planned:
    name: str
    """The row's, or that of a file that cannot be read."""
    plan: Trial | Outcome
    """An outcome says why it does not run."""


def plan_rows(
    operator: Operator, soc: Soc, max_elements: int, seed: int, standard: str = ""
) -> list[Planned]:
    """Another architecture's files serve only if the operator has none for this SoC."""
    files = {file: file.relative_to(operator.folder).parts[:-1] for file in ttk_files(operator)}
    own = [file for file, folders in files.items() if soc.owns(folders)]
    registry = cache(lambda: Registry(ttk_scripts(operator)))
    planner = _Planner(operator, soc, max_elements, seed, standard, registry)
    planned: dict[str, Planned] = {}
    for file in own or files:
        written_for = next((folder for folder in files[file] if not soc.owns([folder])), "")
        for each in planner.rows(file, written_for, taken=planned.__contains__):
            planned[each.name] = each
    return list(planned.values())


@dataclass(frozen=True)
class _Planner:
    operator: Operator
    soc: Soc
    max_elements: int
    seed: int
    standard: str
    registry: Callable[[], Registry]

    def rows(self, file: Path, written_for: str, taken: Callable[[str], bool]) -> Iterator[Planned]:
        place = ".".join(file.relative_to(self.operator.folder).parts[2:])
        try:
            rows = read_rows(file)
            self.registry()
        except UsageError as error:
            yield Planned(place, Outcome("", "failed", error.message, error.hint))
            return
        if not rows:
            yield Planned(place, _skipped("it has no rows"))
        for written in rows:
            name = re.sub(r"[/\x00-\x1f]", "_", written.name)[:200]
            if not name or taken(name):
                name = f"{name or 'row'}@{place}:{written.record.line}"
            try:
                yield Planned(name, self._plan(written, name, written_for))
            except UsageError as error:
                yield Planned(name, Outcome("", "failed", error.message, error.hint))

    def _plan(self, written: Written, name: str, written_for: str) -> Trial | Outcome:
        if not written.is_enabled:
            return _skipped("its is_enabled is false")
        if not self._is_for_this_soc(written.socs):
            return _skipped(f"its soc_series leaves out {self.soc.name}")
        if not written.target:
            raise UsageError(
                f"{written.file}: line {written.record.line}: it names no operator or API",
                "Fill in its op_name or api_name, or remove the row.",
            )
        if written.launch == "aclnn" and not written.target.startswith("aclnn"):
            return _skipped(f"it tests {written.target}, and opsbuild runs kernel and aclnn rows")
        hooks = self.registry().hooks(written.launch, written.target)
        if not (hooks.spec or hooks.golden):
            return _skipped(f"no golden.py registers a function for {written.target}")
        facts = {"short_soc_version": "Ascend" + self.soc.name[6:].upper(), "full_soc_version": self.soc.chip}
        row = replace(
            written.read(), hooks=hooks, soc_facts=facts, standard=self.standard, written_for=written_for
        )
        if row.elements > self.max_elements:
            return _skipped(
                f"it has a tensor of {row.elements} elements, and --max-elements is {self.max_elements}"
            )
        case = self._case(written, name, row)
        return Trial(case, case.dtypes[0], None, ())

    def _is_for_this_soc(self, listed: tuple[str, ...]) -> bool:
        names = {name.lower() for name in (*self.soc.all_names, self.soc.chip)}
        wanted = {name.lower() for name in listed if not name.startswith("-")}
        excluded = {name.lower()[1:] for name in listed if name.startswith("-")}
        return names.isdisjoint(excluded) and (not wanted or not names.isdisjoint(wanted))

    def _case(self, written: Written, name: str, row: Row) -> Case:
        is_own_name = row.launch == "opdef" and plain_name(row.target) == plain_name(self.operator.name)
        hook = row.hooks.spec or row.hooks.golden
        assert hook, "a row with no golden is skipped"
        return Case(
            file=written.file,
            key=f"line {written.record.line}",
            name=name,
            launch=row.launch,
            api=None if is_own_name else row.target,
            golden=f"{hook.file.name}:{hook.name}",
            seed=self.seed,
            dtypes=(next((tensor.dtype for tensor in flat((*row.inputs, *row.outputs))), "float32"),),
            row=row,
        )


def _skipped(reason: str) -> Outcome:
    return Outcome("", "skipped", reason)
