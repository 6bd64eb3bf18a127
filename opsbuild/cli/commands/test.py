from dataclasses import dataclass
from typing import Annotated

import typer

from opsbuild.api.test import EXAMPLES, LARGEST_SWEEP, Selection, UnitSelection, run_tests, unit_selection
from opsbuild.cli.help import UNIT
from opsbuild.cli.options import NoBuild, Ops, RunFlags, flag
from opsbuild.cli.reporting import ReportFlags, show_entry
from opsbuild.project.goldens import ROW_ELEMENTS


@dataclass(frozen=True)
class UnitFlags:
    unit: Annotated[bool, flag(UNIT, "--unit", "Run the gtest suites under tests/ut/ instead.")] = False
    ophost: Annotated[bool, flag(UNIT, "--ophost", "Those of tiling and shape functions.")] = False
    opapi: Annotated[bool, flag(UNIT, "--opapi", "Those of hand-written APIs.")] = False
    opkernel: Annotated[bool, flag(UNIT, "--opkernel", "Those of AI Core kernels.")] = False
    opkernel_aicpu: Annotated[bool, flag(UNIT, "--opkernel_aicpu", "Those of AI CPU kernels.")] = False
    gtest_filter: Annotated[str | None, flag(UNIT, "--gtest_filter", "Only these cases.", "PATTERN")] = None
    noexec: Annotated[bool, flag(UNIT, "--noexec", "Build them, and stop.")] = False
    asan: Annotated[bool, flag(UNIT, "--asan", "Build host code with AddressSanitizer.")] = False

    @property
    def selection(self) -> UnitSelection | None:
        suites = [name for name in ("ophost", "opapi", "opkernel", "opkernel_aicpu") if getattr(self, name)]
        chosen = UnitSelection((*suites,), self.gtest_filter or "", self.noexec, self.asan)
        return unit_selection(self.unit, chosen)


def command(
    flags: RunFlags,
    report_flags: ReportFlags,
    unit_flags: UnitFlags,
    ops: Ops = None,
    changed: Annotated[
        str | None, typer.Option("--changed", metavar="REF", help="Only what a change since REF can affect.")
    ] = None,
    shard: Annotated[
        str | None, typer.Option("--shard", metavar="I/N", help="The Ith of N parts, counted from 1.")
    ] = None,
    examples: Annotated[
        str, typer.Option("--examples", metavar="|".join(EXAMPLES), help="Which of an operator's to run.")
    ] = "all",
    sweep: Annotated[
        int,
        typer.Option(
            "--sweep",
            min=0,
            max=LARGEST_SWEEP,
            metavar="N",
            help="Also try N awkward shapes, and other Matmul tilings.",
        ),
    ] = 0,
    case: Annotated[
        str | None, typer.Option("--case", metavar="NAME[/DTYPE/SHAPE]", help="Run only this case.")
    ] = None,
    seed: Annotated[
        int | None, typer.Option("--seed", min=0, metavar="N", help="In place of the cases' own seeds.")
    ] = None,
    max_elements: Annotated[
        int, typer.Option("--max-elements", min=0, metavar="N", help="Skip TTK rows with a larger tensor.")
    ] = ROW_ELEMENTS,
    compare: Annotated[
        str | None,
        typer.Option(
            "--compare", metavar="STANDARD", help="For the floats of TTK rows, such as close or mixed."
        ),
    ] = None,
    no_build: NoBuild = False,
    coverage: Annotated[
        bool,
        typer.Option("--coverage", help="Show the tiling keys and the lines that the run never reached."),
    ] = False,
) -> int:
    """Build and run every example, case and program, and give each a verdict."""
    selection = Selection(
        ops or None,
        changed,
        shard,
        examples,
        sweep,
        case,
        seed,
        no_build,
        coverage=coverage or bool(report_flags.lcov),
        unit=unit_flags.selection,
        max_elements=max_elements,
        compare=compare,
    )
    report = run_tests(flags.settings, selection, show_entry)
    return 0 if flags.dry_run else report_flags.publish(report)
