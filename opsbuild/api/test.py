"""`test`."""

import re
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from opsbuild import progress
from opsbuild.api.settings import (
    Names,
    RunningSettings,
    one_of,
    open_workspace,
    run_options,
    split_list,
    split_names,
)
from opsbuild.builder.targets import makes_operators
from opsbuild.errors import UsageError
from opsbuild.project.goldens import ROW_ELEMENTS
from opsbuild.project.items import Item, Operator
from opsbuild.testing.coverage.model import merge_coverage
from opsbuild.testing.report import Entry, Report, counted, in_order
from opsbuild.toolkit.base import ExampleKind
from opsbuild.workspace import Workspace

if TYPE_CHECKING:
    from opsbuild.testing.suite import SuiteOptions
    from opsbuild.testing.unit.driver import UnitTests

EXAMPLES: dict[str, tuple[ExampleKind, ...]] = {
    "all": ("eager", "graph"),
    "eager": ("eager",),
    "graph": ("graph",),
    "none": (),
}
LARGEST_SWEEP = 100_000


@dataclass(frozen=True)
class UnitSelection:
    suites: tuple[str, ...] = ()
    """Named as their flags are. By default, all."""
    gtest_filter: str = ""
    noexec: bool = False
    asan: bool = False


@dataclass(frozen=True)
class Selection:
    ops: Names = None
    changed: str | None = None
    shard: str | tuple[int, int] | None = None
    examples: str = "all"
    sweep: int = 0
    case: str | None = None
    seed: int | None = None
    no_build: bool = False
    coverage: bool = False
    unit: UnitSelection | None = None
    """Runs the gtest suites, in place of all else."""
    max_elements: int = ROW_ELEMENTS
    compare: str | None = None


def run_tests(
    settings: RunningSettings, selection: Selection, on_entry: Callable[[Entry], None] = lambda _: None
) -> Report:
    """A dry run gives a report with no results."""
    from opsbuild.testing.cases import CaseOptions
    from opsbuild.testing.suite import SuiteOptions, run_suite, shard_of
    from opsbuild.testing.ttk.row import STANDARDS

    started, shard = time.monotonic(), _shard(selection.shard)
    if not 0 <= selection.sweep <= LARGEST_SWEEP or (selection.seed or 0) < 0:
        raise UsageError("the sweep or the seed is out of range", f"A sweep has 0 to {LARGEST_SWEEP} shapes.")
    workspace = open_workspace(settings)
    if selection.coverage:
        workspace = _for_coverage(workspace, selection)
    kinds = EXAMPLES[one_of("kind of example", selection.examples, EXAMPLES)]
    compare = selection.compare and one_of("standard", selection.compare, STANDARDS)
    repeat = repeat_flags(workspace, settings, selection.no_build)
    options = SuiteOptions(
        run_options(workspace.project, settings),
        () if selection.case else kinds,
        selection.no_build,
        CaseOptions(selection.case, selection.sweep, selection.seed, repeat, selection.max_elements, compare),
        settings=settings,
    )
    if selection.unit:
        options = replace(options, unit=_unit_tests(workspace, selection, selection.unit, options).entries)
    jobs = [(item, soc) for item in _items(workspace, selection) for soc in workspace.options.socs]
    jobs = shard_of(jobs, *shard) if shard else jobs
    entries: list[Entry] = []
    if workspace.options.dry_run:
        for item, soc in jobs:
            progress.reporter().would_run(f"{workspace.project.relative(item.path)} {soc.name}")
    else:
        title = f"Testing {len(jobs)} item{'' if len(jobs) == 1 else 's'}"
        with progress.step(title), closing(run_suite(workspace, jobs, options)) as finished:
            for done, new in enumerate(finished, start=1):
                entries += new
                for entry in new:
                    on_entry(entry)
                progress.reporter().advance(done / len(jobs), f"{done} of {len(jobs)}")
    return Report(
        project=workspace.project.name,
        toolkit=workspace.toolkit.kind,
        toolkit_title=workspace.toolkit.title,
        checked=options.run.check is True,
        unchecked=options.run.check is False,
        shard=shard,
        changed=selection.changed is not None,
        seconds=round(time.monotonic() - started, 3),
        counts=counted(entries),
        results=in_order(entries),
        coverage=merge_coverage(options.coverage) if selection.coverage else None,
    )


def write_report(report: Report, junit: Path | None, html: Path | None, lcov: Path | None = None) -> None:
    if junit or html or lcov:
        from opsbuild.testing.report_files import write_html, write_junit, write_lcov

        for file, write in ((junit, write_junit), (html, write_html), (lcov, write_lcov)):
            if file:
                write(report, file)
                progress.note(f"Wrote {file}")


def unit_selection(unit: bool, chosen: UnitSelection) -> UnitSelection | None:
    """Naming a suite asks for unit tests too."""
    if unit or chosen.suites:
        return chosen
    if chosen != UnitSelection():
        raise UsageError("--gtest_filter, --noexec and --asan apply to unit tests only", "Add --unit.")
    return None


def _unit_tests(
    workspace: Workspace, selection: Selection, unit: UnitSelection, options: "SuiteOptions"
) -> "UnitTests":
    from opsbuild.builder.third_party import GTEST, ThirdParty
    from opsbuild.testing.unit.driver import UnitTests
    from opsbuild.testing.unit.suites import SUITES

    if workspace.toolkit.kind != "emu":
        checkouts = ", or run the checkout's own with `opsbuild -u`" * workspace.uses_checkout_cmake
        raise UsageError(
            f"opsbuild builds unit tests for the emulator, not for {workspace.toolkit.title}",
            f"Add --toolkit emu{checkouts}.",
        )
    others = {
        "--examples": selection.examples != "all",
        "--sweep": selection.sweep,
        "--case": selection.case,
        "--seed": selection.seed is not None,
        "--no-build": selection.no_build,
        "--coverage beside --noexec": selection.coverage and unit.noexec,
        "-D": workspace.options.defines,
    }
    for flag in filter(others.get, others):
        raise UsageError(f"{flag} does not apply to unit tests", f"Drop {flag.split()[0]}.")
    parts = tuple(one_of("suite", name, SUITES) for name in unit.suites)
    third_party = ThirdParty(workspace.options.third_party_folder(workspace.project))
    third_party.require(GTEST)
    chosen = tuple(part for part in SUITES if part in parts or not parts)
    return UnitTests(
        options.run, chosen, third_party, unit.gtest_filter, unit.noexec, unit.asan, options.coverage
    )


def _for_coverage(workspace: Workspace, selection: Selection) -> Workspace:
    if selection.no_build:
        raise UsageError(
            "--coverage builds code that counts, and an installed package does not", "Drop --no-build."
        )
    if workspace.uses_checkout_cmake:
        raise UsageError(
            f"on {workspace.toolkit.title}, this checkout's own CMake measures only its unit tests' coverage",
            "Run `opsbuild -u --cov` for that, or add --toolkit emu.",
        )
    return replace(workspace, options=replace(workspace.options, coverage=True))


def repeat_flags(workspace: Workspace, settings: RunningSettings, no_build: bool = False) -> tuple[str, ...]:
    """Those of the settings that a case's result can depend on, as flags."""
    options = workspace.options
    values: dict[str, Sequence[object]] = {
        "--root": [settings.get("root")],
        "--toolkit": [settings.get("toolkit")],
        "--mode": [settings.get("mode")],
        "--vendor-name": [settings.get("vendor_name")],
        "--cann_3rd_lib_path": [settings.get("cann_3rd_lib_path")],
        "--build-type": [options.build_type != "Release" and options.build_type],
        "--kernel-option": options.kernel_options,
        "--host-option": options.host_options,
        "--device": [",".join(split_list(settings.get("device")))],
    }
    flags = [f"{flag}={value}" for flag, given in values.items() for value in given if value]
    check = settings.get("check")
    switches = {"--check": check, "--no-check": check is not None and not check, "--no-build": no_build}
    return (
        *flags,
        *(f"-D{name}={value}" for name, value in options.defines),
        *filter(switches.get, switches),
    )


def _items(workspace: Workspace, selection: Selection) -> list[Item]:
    project, options = workspace.project, workspace.options
    items = project.select(split_names(selection.ops), options.experimental)
    if selection.unit:
        # An msopgen project that builds with its own CMake has an operator's folders too.
        items = [
            item if isinstance(item, Operator) else Operator(item.name, item.folder, item.experimental)
            for item in filter(makes_operators, items)
        ]
    if not items:
        raise UsageError(f"nothing to test in {project.root}", "Pass --root DIR, or --experimental.")
    if selection.case and list(map(makes_operators, items)) != [True]:
        raise UsageError("--case needs exactly one operator", "Name it with --ops.")
    for is_operator in {isinstance(item, Operator) for item in items}:
        for soc in options.socs:
            workspace.toolkit.check_target("operators" if is_operator else "program", soc, options.mode)
    if selection.changed is None:
        return items
    from opsbuild.builder.changed import affected, changed_files

    changed = changed_files(project, selection.changed)
    kept = affected(project, items, options, changed)
    if selection.unit:
        from opsbuild.testing.unit.changed import affects_unit_tests

        kept = [item for item in items if item in kept or affects_unit_tests(workspace, item, changed)]
    progress.note(f"Changes since {selection.changed} affect {len(kept)} of {len(items)} items")
    return kept


def _shard(shard: str | tuple[int, int] | None) -> tuple[int, int] | None:
    if shard is None:
        return None
    text = "/".join(map(str, shard)) if isinstance(shard, tuple | list) else str(shard)
    match = re.fullmatch(r"([0-9]{1,6})/([0-9]{1,6})", text.strip())
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise UsageError(f"--shard {text} is not I/N with I from 1 to N", "Try --shard 1/4.")
    return int(match[1]), int(match[2])
