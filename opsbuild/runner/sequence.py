"""The steps from an item to its runs, which `run`, `run-example`, `debug`, `profile` and `test` share."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from opsbuild import progress
from opsbuild.builder.targets import holding, workspace_for
from opsbuild.errors import UsageError
from opsbuild.project.goldens import has_cases
from opsbuild.project.items import Item, Operator, OwnProject
from opsbuild.project.own_project import operator_folders
from opsbuild.runner import providers
from opsbuild.runner.examples import PREFIXES, NothingToRun, Provider, build_example, find_examples
from opsbuild.runner.options import RunOptions
from opsbuild.runner.outcome import Executable
from opsbuild.toolkit.base import ExampleKind
from opsbuild.workspace import Workspace

if TYPE_CHECKING:
    from opsbuild.builder.programs import BuiltProgram

Origin = Literal["sources", "installed", "installed or sources", "built-in"]
"""Where an operator's examples and cases find the operator."""


@dataclass(frozen=True)
class ItemRun:
    workspace: Workspace
    item: Item
    options: RunOptions
    origin: Origin

    @cached_property
    def built(self) -> "BuiltProgram":
        from opsbuild.builder.programs import build_program

        assert not isinstance(self.item, Operator)
        return build_program(self.workspace, self.item)

    @cached_property
    def operators(self) -> list[Operator]:
        """The folders whose examples and cases test the item."""
        if isinstance(self.item, Operator):
            return [self.item]
        return operator_folders(self.item) if isinstance(self.item, OwnProject) else []

    @cached_property
    def provider(self) -> Provider:
        """Builds the operator, if it comes from its sources."""
        workspace, operator = self.workspace, self.item
        if not isinstance(operator, Operator):
            if self.built.vendor is None and not workspace.options.dry_run:
                raise NothingToRun(f"{operator.name} builds, but makes no package of TYPE RUN to call")
            return Provider(self.built.vendor)
        if self.origin in ("installed", "installed or sources"):
            return providers.installed(workspace, operator, may_build=self.origin != "installed")
        if self.origin == "built-in" and workspace.toolkit.has_builtin_operators:
            return Provider(None)
        return providers.from_sources(workspace, operator)

    @property
    def provider_if_built(self) -> Provider | None:
        provider: Provider | None = vars(self).get("provider")
        return provider

    @property
    def has_only_cases(self) -> bool:
        """It has cases, and neither an example for this SoC nor a program of its own."""
        if not any(map(has_cases, self.operators)):
            return False
        for operator, kind in product(self.operators, PREFIXES):
            with suppress(NothingToRun):
                return not find_examples(operator, kind, self.workspace.options.soc)
        return isinstance(self.item, Operator) or not self.built.executables

    def example(self, source: Path, folder: Path | None = None) -> Executable:
        operator = next(each for each in self.operators if source.is_relative_to(each.folder / "examples"))
        return build_example(self.workspace, operator, source, self.provider, self.options, folder)

    def executables(self, kind: ExampleKind = "eager", example: str | None = None) -> list[Executable]:
        """An operator's examples, or a program's commands, built."""
        item = self.item
        if not isinstance(item, Operator):
            from opsbuild.runner.programs import executables_of

            shown = [each for each in self.operators if any(map(each.examples, PREFIXES.values()))]
            if self.built.executables or not (shown and self.built.vendor):
                return executables_of(self.workspace, item, self.built, self.options)
            return [each for operator in shown for each in self._examples(operator, kind, example)]
        return self._examples(item, kind, example)

    def _examples(self, item: Operator, kind: ExampleKind, example: str | None) -> list[Executable]:
        # An operator that does not build says so first, even if it has no example.
        _ = self.provider
        if not item.examples(PREFIXES["eager"]) and item.examples(PREFIXES["graph"]):
            kind = "graph"
        return list(map(self.example, find_examples(item, kind, self.workspace.options.soc, example)))

    def only_executable(self, kind: ExampleKind, example: str | None) -> Executable:
        """For the commands that look at one run."""
        first, *others = self.executables(kind, example)
        if others and first.shows_operator:
            names = ", ".join(executable.name for executable in (first, *others))
            raise UsageError(f"there are several examples: {names}", "Choose one with --example-name.")
        if others:
            progress.note(f"Of {len(others) + 1} commands, only the first is run: {first.name}")
        return first


@contextmanager
def item_run(
    workspace: Workspace, item: Item, options: RunOptions, origin: Origin = "sources"
) -> Iterator[ItemRun]:
    """Until it ends, no other command builds or runs the item in the same folder."""
    if len(workspace.options.socs) > 1:
        raise UsageError("a run is for one SoC", "Give one --soc; `opsbuild test` takes several.")
    workspace = _for_checking(workspace_for(workspace, item), item, options)
    with holding(workspace, item):
        yield ItemRun(workspace, item, with_own_timeout(workspace, item, options), origin)


def with_own_timeout(workspace: Workspace, item: Item, options: RunOptions) -> RunOptions:
    config = workspace.project.config
    settings = (config.operators if isinstance(item, Operator) else config.programs).get(item.name)
    if options.timeout_was_chosen or settings is None or settings.timeout is None:
        return options
    return replace(options, timeout=settings.timeout or None)


def _for_checking(workspace: Workspace, item: Item, options: RunOptions) -> Workspace:
    """With --check, a toolkit may need the kernels to be compiled differently."""
    build = workspace.options
    extra = workspace.toolkit.check_options(
        "operators" if isinstance(item, Operator) else "program", build.soc
    )
    if not options.check or not extra:
        return workspace
    if build.build_type == "Debug":
        raise UsageError("on CANN, --check needs optimised kernels", "Leave --build-type Debug out.")
    build = replace(build, kernel_options=(*build.kernel_options, *extra), instrumented=True)
    return replace(workspace, options=build)
