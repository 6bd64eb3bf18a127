"""Finds the functions that an operator registers for TTK. Like TTK, it reads the files and runs none."""

import ast
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from opsbuild.call.signature import Launch
from opsbuild.errors import UsageError
from opsbuild.testing.ttk.row import Hook, Hooks

_TABLES = ("__spec__", "__golden__", "__input__")
_LEVELS = {"opdef": "kernel", "aclnn": "aclnn"}


class Registry:
    def __init__(self, files: Sequence[Path]) -> None:
        """An earlier file comes first."""
        self._tables = {file: _read_tables(file) for file in files}

    def hooks(self, launch: Launch, target: str) -> Hooks:
        by_convention = target.title().replace("_", "") + "TestSpec"
        return Hooks(
            self._find("__spec__", target) or self._find("classes", by_convention),
            self._find("__golden__", _LEVELS[launch], target),
            self._find("__input__", _LEVELS[launch], target),
        )

    def _find(self, *keys: str) -> Hook | None:
        for file, tables in self._tables.items():
            found: Any = tables
            for key in keys:
                found = found.get(key) if isinstance(found, dict) else None
            if isinstance(found, str):
                return Hook(file, found)
        return None


def _read_tables(file: Path) -> dict[str, Any]:
    try:
        statements = ast.parse(file.read_bytes(), file.name).body
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise UsageError(f"{file} is not valid Python: {error}", "Correct it.") from None
    tables: dict[str, Any] = {"classes": {s.name: s.name for s in statements if isinstance(s, ast.ClassDef)}}
    for statement in statements:
        match statement:
            case (
                ast.Assign(targets=[ast.Name(id=name)], value=value)
                | ast.AnnAssign(target=ast.Name(id=name), value=ast.expr() as value)
            ) if name in _TABLES:
                try:
                    tables[name] = ast.literal_eval(value)
                except (ValueError, TypeError):
                    raise UsageError(
                        f"{file}: line {statement.lineno}: {name} is not a literal",
                        "Write the names of its functions and classes in quotes.",
                    ) from None
    return tables
