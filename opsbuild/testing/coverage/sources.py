"""The files whose lines count for an item, whether or not a build gets to compile them."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from opsbuild.builder.inputs import operator_flags, program_closure
from opsbuild.builder.plan import host_search_path, plan_operators
from opsbuild.project.closure import CODE_SUFFIXES, Scanner
from opsbuild.project.includes import reachable
from opsbuild.project.items import Item, Operator, OwnProject, Standalone
from opsbuild.project.own_project import operator_folders
from opsbuild.workspace import Workspace

_NOT_COUNTED = (".c", ".aicpu")


@dataclass(frozen=True)
class ItemSources:
    kernel: set[Path] = field(default_factory=set)
    others: set[Path] = field(default_factory=set)
    """An operator's tiling code, or all of a program."""
    entries: set[Path] = field(default_factory=set)
    """An operator's own kernels start in these. What their compiles read counts too."""
    unmeasured: tuple[str, ...] = ()
    others_are_tiling: bool = True
    """False if they include an operator's other host code."""


def item_sources(workspace: Workspace, item: Item) -> ItemSources:
    return _of_operator(workspace, item) if isinstance(item, Operator) else _of_standalone(workspace, item)


def _of_operator(workspace: Workspace, item: Operator) -> ItemSources:
    plan, scanner = plan_operators(workspace.project, [item], workspace.options), Scanner()
    operator = plan.operators[0]
    sources, flags = operator.sources, operator_flags(plan, operator)

    def reached(files: Iterable[Path], search_path: list[Path]) -> set[Path]:
        return set(map(Path, scanner.closure(files, search_path, flags, plan.root).files))

    host_path = [*plan.host_includes, *operator.nearby_includes]
    tiling = reached(sources.tiling, host_path)
    stems = {file.stem for file in tiling}
    tiling |= reached((file for file in operator.borrowed_sources if file.stem in stems), host_path)
    entries = {item.folder / "op_kernel" / kernel.entry for kernel in sources.kernels}
    # The build lays these side by side, and a kernel includes `../other/x.h`.
    copies = [kernels.folder for kernels in operator.kernel.folders]
    kernel = reached(entries, [*operator.kernel.includes, *copies])
    unmeasured = (f"The AI CPU kernel of {item.name} is not measured.",) if sources.aicpu else ()
    return ItemSources(kernel, tiling, entries, unmeasured)


def unit_test_sources(workspace: Workspace, item: Operator, suites: Collection[str]) -> ItemSources:
    """The operator's own code of the kinds that these suites test."""
    sources = workspace.project.sources(item, workspace.options.socs)
    search_path = host_search_path(workspace.project, [sources])
    by_suite = {
        "ophost": (*sources.tiling, *sources.inference),
        "opapi": sources.api,
        "opkernel": tuple(item.folder / "op_kernel" / kernel.entry for kernel in sources.kernels),
        "opkernel_aicpu": sources.aicpu.sources if sources.aicpu else (),
    }

    def own(names: Iterable[str]) -> set[Path]:
        files = [file for name in names for file in by_suite.get(name, ())]
        return {file for file in reachable(files, search_path) if file.is_relative_to(item.folder)}

    kernels = {"opkernel"}.intersection(suites)
    return ItemSources(own(kernels), own(set(suites) - kernels), others_are_tiling=False)


def _of_standalone(workspace: Workspace, item: Standalone) -> ItemSources:
    closure = program_closure(workspace.project, item, workspace.options)
    files = {file for file in map(Path, closure.files) if file.suffix in CODE_SUFFIXES}
    if isinstance(item, OwnProject) and operator_folders(item):

        def below(name: str) -> set[Path]:
            return {
                f for f in files if f.is_relative_to(item.folder) and name in f.relative_to(item.folder).parts
            }

        return ItemSources(below("op_kernel"), below("op_host"), below("op_kernel"))
    left_out = sorted(file for file in files if file.suffix in _NOT_COUNTED)
    reasons = (
        f"{workspace.project.relative(file)} is not measured, as it is not C++ or Ascend C."
        for file in left_out
    )
    return ItemSources(others=files - set(left_out), unmeasured=tuple(reasons))
