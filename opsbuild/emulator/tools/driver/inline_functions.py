"""Keeps the linker from taking another core's copy of an inline function for the cube's."""

import re
from pathlib import Path

from opsbuild.emulator.tools.driver.commands import run
from opsbuild.emulator.tools.driver.toolkit import Toolkit

# In nm's table: a function that the linker merges, or the name of a group of constructors or destructors.
_MERGED = re.compile(r"^(_Z\S+?) *\|\w*\| +(?:W .*\|\.text\._Z|n )", re.MULTILINE)
_EXPLICIT_INSTANTIATION = re.compile(r"(?:^|[;{}])[ \t]*template\s+(\w[^;{(]*)", re.MULTILINE)


def rename_for_cube(toolkit: Toolkit, text: str, compiled: str) -> None:
    """`compiled` is the cube's pass of `text`. Explicit instantiations serve other files, so they stay."""
    offered = {
        f"{len(name)}{name}"
        for statement in _EXPLICIT_INSTANTIATION.findall(text)
        for name in re.findall(r"(\w+)\s*(?:<|$)", statement)
    }
    target = str(Path(compiled).absolute())
    symbols = set(_MERGED.findall(run([toolkit.tool("nm"), "--defined-only", "--format=sysv", target])))
    if not (renamed := sorted(name for name in symbols if not any(each in name for each in offered))):
        return
    table = Path(f"{target}.names")
    try:
        table.write_text("".join(f"{name} {name}.cube\n" for name in renamed), encoding="utf-8")
        run([toolkit.tool("objcopy"), f"--redefine-syms={table}", target])
    finally:
        table.unlink(missing_ok=True)
