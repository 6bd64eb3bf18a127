"""Lays out `--help`: commands and flags in groups, with whole summaries."""

import inspect
from typing import Any

from typer.core import TyperCommand, TyperGroup

TARGET, BUILDING, RUNNING, OUTPUT = "What to build for", "Building", "Running", "Output"
UNIT = "Unit tests"
_FLAG_GROUPS = ("Arguments", "Options", TARGET, BUILDING, RUNNING, UNIT, OUTPUT)
COMMAND_GROUPS = {
    "Develop": ("new", "list", "run", "test", "report"),
    "Build and ship": ("build", "pkg", "install", "run-example", "vendors", "uninstall", "clean"),
    "Look into a kernel": ("debug", "dump", "profile", "tiling"),
    "Toolkits and other build systems": ("doctor", "env", "generate"),
}


class Command(TyperCommand):
    def format_options(self, ctx: Any, formatter: Any) -> None:
        rows: dict[str, list[tuple[str, str]]] = {title: [] for title in _FLAG_GROUPS}
        for parameter in self.get_params(ctx):
            if record := parameter.get_help_record(ctx):
                usual = "Arguments" if parameter.param_type_name == "argument" else "Options"
                rows[getattr(parameter, "rich_help_panel", None) or usual].append(record)
        _write(formatter, rows)


class Group(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        summaries = {
            name: " ".join(inspect.cleandoc(command.help or "").split("\n\n")[0].split())
            for name, command in self.commands.items()
        }
        width = max(map(len, summaries))
        _write(
            formatter,
            {
                title: [(name.ljust(width), summaries[name]) for name in names if name in summaries]
                for title, names in COMMAND_GROUPS.items()
            },
        )


def _write(formatter: Any, groups: dict[str, list[tuple[str, str]]]) -> None:
    for title, rows in groups.items():
        if rows:
            with formatter.section(title):
                formatter.write_dl(rows)
