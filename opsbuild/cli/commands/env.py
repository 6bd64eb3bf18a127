import shlex
from typing import Annotated

import typer

from opsbuild.api.settings import open_toolkit, project_at
from opsbuild.api.vendors import exports
from opsbuild.cli.console import print_json
from opsbuild.cli.options import Json, Root, ToolkitName

Npu = Annotated[bool, typer.Option("--npu", help="Let the emulator stand in for a missing torch_npu.")]


def command(root: Root = None, toolkit: ToolkitName = None, npu: Npu = False, as_json: Json = False) -> None:
    """Print the exports that other programs need: eval "$(opsbuild env)"."""
    variables = exports(open_toolkit(project_at(root), toolkit), npu)
    if as_json:
        print_json(variables)
        return
    for name, value in variables.items():
        print(f"export {name}={shlex.quote(value)}")
