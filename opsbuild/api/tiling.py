"""`tiling`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from opsbuild.api.run import show_calls
from opsbuild.errors import OpsbuildError, UsageError
from opsbuild.project.items import Operator
from opsbuild.runner.options import RunOptions
from opsbuild.runner.sequence import ItemRun, item_run
from opsbuild.workspace import Workspace

if TYPE_CHECKING:
    from opsbuild.testing.tiling_data.layouts import Record
    from opsbuild.testing.tiling_data.observing import Decision, Observed


@dataclass(frozen=True)
class Tiling:
    """What a tiling function decided in one call of a case."""

    label: str
    operator: str = ""
    key: int | None = None
    blocks: int | None = None
    workspace: int | None = None
    struct: str = ""
    fields: dict[str, Any] | None = None
    data: str = ""
    """In hexadecimal."""
    note: str = ""
    """Why something is missing."""
    ok: bool = True


def tilings(
    workspace: Workspace, options: RunOptions, name: str, label: str | None, struct: str | None
) -> list[Tiling]:
    """Builds the operator, and launches no kernel. `struct` names the tiling data's struct."""
    from opsbuild.testing.chosen_case import choose_case

    item = workspace.project.find(name, workspace.options.experimental)
    with item_run(workspace, item, options) as run:
        case = choose_case(run, label)
        if workspace.options.dry_run:
            show_calls(case)
            return []
        from opsbuild.testing.tiling_data.observing import Observer

        struct_of = _struct_finder(run, case.operator, struct)
        return [each for observed in Observer(case).observe() for each in _described(observed, struct_of)]


def _struct_finder(run: ItemRun, operator: Operator, wanted: str | None) -> Callable[["Decision"], "Record"]:
    from opsbuild.testing.tiling_data.debug_info import Candidate
    from opsbuild.testing.tiling_data.structs import choose_struct, find_candidates

    @cache
    def candidates() -> list[Candidate] | OpsbuildError:
        try:
            return find_candidates(run.workspace, operator, _cmake_folder(run), wanted)
        except OpsbuildError as error:
            return error

    def struct_of(decision: "Decision") -> "Record":
        if isinstance(found := candidates(), OpsbuildError):
            raise found
        return choose_struct(found, decision.operator, decision.key, len(decision.data), wanted)

    return struct_of


def _cmake_folder(run: ItemRun) -> Path:
    if not isinstance(run.item, Operator):
        return run.built.folder
    if run.workspace.uses_checkout_cmake:
        raise OpsbuildError(
            "fields cannot be named in a build by a checkout's own CMake",
            "For their names, pass --toolkit emu.",
        )
    return run.workspace.item_folder(run.item) / "build"


def _described(observed: "Observed", struct_of: Callable[["Decision"], "Record"]) -> Iterator[Tiling]:
    from opsbuild.testing.tiling_data.layouts import decode

    label = observed.trial.label
    if failure := observed.failure:
        is_expected = observed.was_refused and observed.trial.case.refusal is not None
        yield Tiling(label, note=" ".join(filter(None, [f"{failure.reason}.", failure.hint])), ok=is_expected)
    elif not observed.decisions:
        yield Tiling(
            label, note="no tiling function ran: the outputs are empty, or no AI Core kernel is needed"
        )
    for each in observed.decisions:
        name, fields, notes = "", None, []
        if each.key is None:
            notes.append("this CANN did not log the key and the blocks.")
        try:
            layout = struct_of(each) if each.data else None
            name, fields = (layout.name, decode(layout, each.data)) if layout else ("", {})
        except UsageError:
            raise
        except OpsbuildError as error:
            notes.append(f"{error.message}. {error.hint}".strip())
        numbers = (each.key, each.blocks, each.workspace)
        yield Tiling(label, each.operator, *numbers, name, fields, each.data.hex(), " ".join(notes))
