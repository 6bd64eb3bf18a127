from typing import Annotated

import typer

from opsbuild.api.test import EXAMPLES, LARGEST_SWEEP, Selection, run_tests
from opsbuild.cli.options import NoBuild, Ops, RunFlags
from opsbuild.cli.reporting import ReportFlags, show_entry


def command(
    flags: RunFlags,
    report_flags: ReportFlags,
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
    )
    report = run_tests(flags.settings, selection, show_entry)
    return 0 if flags.dry_run else report_flags.publish(report)
