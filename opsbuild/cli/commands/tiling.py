import json
import textwrap
from collections.abc import Iterator
from itertools import groupby
from typing import Annotated, Any

import typer

from opsbuild.api.settings import open_workspace, run_options
from opsbuild.api.tiling import Tiling, tilings
from opsbuild.cli.console import print_json
from opsbuild.cli.options import Json, Name, RunFlags

_LONG_RUN = 4


def command(
    name: Name,
    flags: RunFlags,
    case: Annotated[
        str | None, typer.Option("--case", metavar="NAME[/DTYPE/SHAPE]", help="By default the first.")
    ] = None,
    struct: Annotated[
        str | None, typer.Option("--struct", metavar="NAME", help="The tiling data's, if several could be.")
    ] = None,
    as_json: Json = False,
) -> int:
    """Run only an operator's tiling function, and show what it decides for a case."""
    workspace = open_workspace(flags.settings)
    calls = tilings(workspace, run_options(workspace.project, flags.settings), name, case, struct)
    if as_json:
        print_json({"toolkit": workspace.toolkit.kind, "soc": workspace.options.soc.name, "calls": calls})
    elif calls:
        print("\n\n".join("\n".join(_lines(call)) for call in calls))
    return 0 if all(call.ok for call in calls) else 1


def _lines(call: Tiling) -> Iterator[str]:
    yield call.label
    if call.operator:
        chosen = "" if call.key is None else f"key {call.key}, blocks {call.blocks}, "
        yield f"  {call.operator}: {chosen}workspace {call.workspace} bytes"
    if call.fields:
        rows = list(_rows("", call.fields))
        width = max(len(name) for name, _ in rows)
        yield f"  {call.struct}, {len(call.data) // 2} bytes"
        yield from (f"    {name:{width}}  {value}" for name, value in rows)
    elif call.data:
        words = " ".join(textwrap.wrap(call.data, 8))
        yield from textwrap.wrap(words, 76, initial_indent="    ", subsequent_indent="    ")
    if call.note:
        yield textwrap.indent(call.note, "  ")


def _rows(name: str, value: Any) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict) and value:
        for inner, each in value.items():
            yield from _rows(f"{name}.{inner}" if name else inner, each)
    elif isinstance(value, list) and any(isinstance(each, dict | list) for each in value):
        for index, each in enumerate(value):
            yield from _rows(f"{name}[{index}]", each)
    elif isinstance(value, list):
        runs = ((text, len(list(same))) for text, same in groupby(map(_text, value)))
        parts = (f"{text} ({n} times)" if n >= _LONG_RUN else ", ".join([text] * n) for text, n in runs)
        yield name, f"[{', '.join(parts)}]"
    else:
        yield name, _text(value)


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)
