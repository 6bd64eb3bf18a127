"""The functions of `import opsbuild`. Each does its command's work, and takes the flags as keywords.

They print nothing. Progress and warnings go to the logger `opsbuild`, and a failure is an OpsbuildError.
"""

from __future__ import annotations

import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from opsbuild import progress
from opsbuild.api import vendors
from opsbuild.api.build import build_items
from opsbuild.api.package import WheelRequest, pack
from opsbuild.api.run import RunRequest, run_examples, run_item
from opsbuild.api.settings import (
    Names,
    Place,
    RunningSettings,
    Settings,
    open_toolkit,
    open_workspace,
    project_at,
    run_options,
    split_list,
    split_names,
)
from opsbuild.api.test import Selection, UnitSelection, repeat_flags, run_tests, unit_selection, write_report
from opsbuild.errors import KernelError, OpsbuildError, from_system, unknown_name
from opsbuild.project.goldens import ROW_ELEMENTS
from opsbuild.runner.outcome import Outcome
from opsbuild.testing.report import Report

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from opsbuild.api.load import Operators

_LOG = logging.getLogger("opsbuild")


def build(*, ops: Names = None, **settings: Unpack[Settings]) -> list[Path]:
    """Builds operators and programs. Returns the vendor's tree and the programs."""
    with _library_call(settings, Settings):
        return build_items(open_workspace(settings), split_names(ops))


def pkg(
    *,
    ops: Names = None,
    out: Place | None = None,
    wheel: bool = False,
    torch_namespace: str | None = None,
    wheel_version: str | None = None,
    **settings: Unpack[Settings],
) -> Path:
    """Builds operators and packs them. Returns the .run file, or with `wheel` the wheel."""
    with _library_call(settings, Settings):
        packed = pack(settings, ops, out, WheelRequest(bool(wheel), torch_namespace, wheel_version))
        return packed.wheel or packed.package


def install(
    package: Place | None = None,
    *,
    install_path: Place | None = None,
    install_for_all: bool = False,
    force: bool = False,
    root: Place | None = None,
    toolkit: Place | None = None,
    dry_run: bool = False,
) -> Path | None:
    """Installs a package, by default the project's. Returns the vendor's folder, or None after a dry run."""
    with _library_call({}, Settings):
        project = project_at(root)
        file = vendors.only_package(project) if package is None else Path(package)
        chosen, place = open_toolkit(project, toolkit), _path(install_path)
        done = vendors.install_package(
            chosen, file, place, for_all=install_for_all, force=force, dry_run=dry_run
        )
        return done.path if done else None


def run(
    name: Place,
    arguments: Sequence[object] = (),
    *,
    graph: bool = False,
    example_name: str | None = None,
    case: str | None = None,
    dump: bool = False,
    **settings: Unpack[RunningSettings],
) -> list[Outcome]:
    """Builds and runs an operator's examples or a case, or a program. Raises if one of them fails."""
    with _library_call(settings, RunningSettings):
        workspace = open_workspace(settings)
        kind, repeat = "graph" if graph else "eager", repeat_flags(workspace, settings)
        request = RunRequest(str(name), kind, example_name, dump, case=case, repeat_flags=repeat)
        return _succeeded(run_item(workspace, run_options(workspace.project, settings, arguments), request))


def run_example(
    name: Place,
    kind: str = "eager",
    package: str | None = None,
    *,
    no_build: bool = False,
    example_name: str | None = None,
    noexec: bool = False,
    dump: bool = False,
    **settings: Unpack[RunningSettings],
) -> list[Outcome]:
    """Runs an operator's examples: with the package "cust", on the installed one. Raises if one fails."""
    with _library_call(settings, RunningSettings):
        workspace = open_workspace(settings)
        options, request = (
            run_options(workspace.project, settings),
            RunRequest(str(name), kind, example_name, dump),
        )
        return _succeeded(
            run_examples(workspace, options, request, package=package, no_build=no_build, noexec=noexec)
        )


def test(
    *,
    ops: Names = None,
    changed: str | None = None,
    shard: str | tuple[int, int] | None = None,
    examples: str = "all",
    sweep: int = 0,
    case: str | None = None,
    seed: int | None = None,
    no_build: bool = False,
    junit: Place | None = None,
    html: Place | None = None,
    coverage: bool = False,
    lcov: Place | None = None,
    max_elements: int = ROW_ELEMENTS,
    compare: str | None = None,
    unit: bool | Names = False,
    gtest_filter: str = "",
    noexec: bool = False,
    asan: bool = False,
    **settings: Unpack[RunningSettings],
) -> Report:
    """Runs every example, case and program. Those that fail are in the report: see its `ok`."""
    with _library_call(settings, RunningSettings):
        suites = () if isinstance(unit, bool) else tuple(split_list(unit))
        gtests = UnitSelection(suites, gtest_filter, noexec, asan)
        selection = Selection(
            *(ops, changed, shard, examples, sweep, case, seed, no_build),
            coverage=bool(coverage or lcov),
            unit=unit_selection(bool(unit), gtests),
            max_elements=max_elements,
            compare=compare,
        )
        report = run_tests(settings, selection)
        if not settings.get("dry_run"):
            write_report(report, _path(junit), _path(html), _path(lcov))
        return report


# pytest would take it for a test of any module that imports it.
test.__test__ = False  # type: ignore[attr-defined]


def load(
    root: Place | None = None, /, *, ops: Names = None, **settings: Unpack[RunningSettings]
) -> Operators:
    """The project's operators and kernels, as functions on NumPy arrays and torch tensors."""
    from opsbuild.api.load import load_project

    if root is not None:
        settings["root"] = root
    return load_project(settings, ops, lambda: _library_call(settings, RunningSettings))


def _path(place: Place | None) -> Path | None:
    return None if place is None else Path(place)


def _succeeded(outcomes: list[Outcome]) -> list[Outcome]:
    for failed in (outcome for outcome in outcomes if not outcome.ok):
        message = f"{failed.name} failed: {failed.reason}"
        if failed.findings:
            raise KernelError(message, failed.hint, failed.findings)
        raise OpsbuildError(message, failed.hint)
    return outcomes


@contextmanager
def _library_call(settings: Mapping[str, object], model: type) -> Iterator[None]:
    for name in sorted(settings.keys() - model.__annotations__.keys()):
        raise unknown_name("setting", name, model.__annotations__)
    try:
        with progress.reporting_to(_Logged()):
            yield
    except OSError as error:
        raise from_system(error) from error


class _Logged(progress.Reporter):
    def step(self, title: str) -> AbstractContextManager[object]:
        _LOG.info(title)
        return nullcontext()

    def note(self, message: str) -> None:
        _LOG.info(message)

    def warn(self, message: str, hint: str = "") -> None:
        _LOG.warning(f"{message}\n{hint}".strip())

    def detail(self, text: str) -> None:
        _LOG.debug(text.rstrip("\n"))

    def would_run(self, command: str) -> None:
        _LOG.info(command)

    def program_output(self, text: str, is_error: bool = False) -> None:
        _LOG.debug(text.rstrip("\n"))
