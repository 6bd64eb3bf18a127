"""What a build does for editors. It does so even if it fails, since a broken file is the one to be opened."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from opsbuild import progress
from opsbuild.builder.editors.commands import Describer, last_binary
from opsbuild.builder.editors.database import FILE_NAME, FOLDER_NAME, Command, is_current, publish, store
from opsbuild.builder.plan import OperatorPlan, plan_operators
from opsbuild.builder.targets import workspace_for
from opsbuild.errors import OpsbuildError
from opsbuild.ownership import claim
from opsbuild.project.items import Item, Operator, OwnProject, Standalone
from opsbuild.workspace import Workspace, locked

# In a project with no more items than this, a build also describes those that are new or have changed.
_SMALL_PROJECT = 25

_Described = tuple[Item, Iterable[Command], str]
"""The arguments of `store`."""


def describe_operators(
    workspace: Workspace, plan: OperatorPlan, binary: Path, digests: Mapping[str, str]
) -> None:
    """`digests` cover each operator's sources, so that an edit to one of many costs little here."""

    def described() -> Iterator[_Described]:
        for operator in plan.operators:
            item = operator.sources.operator
            socs = [soc.name for soc in plan.socs]
            digest = digests[operator.name] if operator.sources.tiling else digests
            build = ascii((digest, binary, socs, plan.kernel_options, plan.host_options))
            if not is_current(workspace, item, build):
                yield item, Describer(workspace, item, binary).operator(plan, operator), build

    _update(workspace, described())


def describe_standalone(workspace: Workspace, item: Standalone, binary: Path) -> None:
    def described() -> Iterator[_Described]:
        yield item, Describer(workspace, item, binary).standalone(item), ""

    _update(workspace, described())


def describe_unbuilt(workspace: Workspace, items: Sequence[Item], binary: Path | None = None) -> None:
    """For items that no generated project has planned. `binary` is where their build takes place."""
    _update(workspace, _planned(workspace, items, binary))


def _update(workspace: Workspace, described: Iterable[_Described]) -> None:
    project = workspace.project
    if workspace.options.dry_run:
        return
    try:
        with ExitStack() as held:
            # Builds that run side by side take turns here, which is not worth a message.
            with progress.reporting_to(progress.Reporter()):
                held.enter_context(locked(claim(project.build_folder, FOLDER_NAME)))
            for each in described:
                store(workspace, *each)
            for item in project.items if len(project.items) <= _SMALL_PROJECT else ():
                _refresh(workspace, item)
            publish(project)
    except (OpsbuildError, OSError) as error:  # The build needs none of this.
        progress.warn(f"build/{FILE_NAME} was not updated for editors: {error}")


def _refresh(workspace: Workspace, item: Item) -> None:
    """What is wrong with another item is for its own build to say, and so are its warnings."""
    with suppress(OpsbuildError, OSError), progress.reporting_to(progress.Reporter()):
        if not is_current(workspace, item):
            for each in _planned(workspace, [item], None):
                store(workspace, *each)


def _planned(workspace: Workspace, items: Iterable[Item], binary: Path | None) -> Iterator[_Described]:
    """One that cannot be planned keeps the commands it had. Only CMake knows what an own project compiles."""
    for item in (item for item in items if not isinstance(item, OwnProject)):
        commands: list[Command] | None = None
        with suppress(OpsbuildError, OSError):
            own = workspace_for(workspace, item)
            own.toolkit.check_target(
                "operators" if isinstance(item, Operator) else "program", own.options.soc, own.options.mode
            )
            describer = Describer(own, item, binary or last_binary(own, item))
            if isinstance(item, Operator):
                plan = plan_operators(own.project, [item], own.options)
                commands = list(describer.operator(plan, plan.operators[0]))
            else:
                commands = list(describer.standalone(item))
        if commands is not None:
            yield item, commands, ""
