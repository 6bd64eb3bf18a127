import shlex
from pathlib import Path
from typing import Annotated

import typer

from opsbuild import progress
from opsbuild.api.package import WheelRequest, pack
from opsbuild.cli.console import print_json
from opsbuild.cli.options import BuildFlags, Json, Ops


def command(
    flags: BuildFlags,
    ops: Ops = None,
    out: Annotated[Path | None, typer.Option("--out", metavar="DIR", help="build_out by default.")] = None,
    wheel: Annotated[
        bool, typer.Option("--wheel", help="Also make a wheel, for Python and PyTorch.")
    ] = False,
    torch_namespace: Annotated[
        str | None,
        typer.Option("--torch-namespace", metavar="NAME", help="In torch.ops. The vendor's name by default."),
    ] = None,
    wheel_version: Annotated[
        str | None,
        typer.Option("--wheel-version", metavar="VERSION", help="By default, a digest of its contents."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Build operators and pack them into a self-extracting .run file, and a wheel."""
    packed = pack(flags.settings, ops or None, out, WheelRequest(wheel, torch_namespace, wheel_version))
    package = packed.package
    if as_json:
        print_json(packed)
    elif flags.dry_run:
        progress.note(f"Would pack {package}" + (", and a wheel beside it" if wheel else ""))
    elif packed.wheel:
        print(f'Wheel "{packed.wheel.name}" successfully created.')
        progress.note(f"Install it with: pip install {shlex.quote(str(packed.wheel))}")
    else:
        print(f'Self-extractable archive "{package.name}" successfully created.')
        progress.note(f"Install it with `opsbuild install`, or run {package}")
