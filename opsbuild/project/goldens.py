"""Finds an operator's case files, and the files that their functions and inputs are made of."""

import ast
import os
import sys
from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from pathlib import Path

from opsbuild.errors import OpsbuildError
from opsbuild.project.items import Operator

DEFAULT_GOLDEN = "golden.py:golden"
ROW_ELEMENTS = 1 << 20
"""By default, a TTK row with a larger tensor is skipped."""
_ROOT_MARKS = ("opsbuild.yaml", ".git")


def cases_file(operator: Operator) -> Path | None:
    files = (operator.folder / "tests" / name for name in ("cases.yaml", "cases.yml"))
    return next(filter(os.path.isfile, files), None)


def ttk_files(operator: Operator) -> list[Path]:
    found = (operator.folder / "tests/st").rglob("[tT][tT][kK]_*.[cC][sS][vV]")
    return sorted(filter(os.path.isfile, found))


def ttk_scripts(operator: Operator) -> list[Path]:
    """The files in which functions for its TTK rows may be registered."""
    tests, folders = operator.folder / "tests", dict.fromkeys(file.parent for file in ttk_files(operator))
    named = [folder / "golden.py" for folder in (tests / "assets", tests, *folders)]
    found = dict.fromkeys([*named, *sorted((tests / "assets").rglob("[!_.]*.py"))])
    return list(filter(os.path.isfile, found)) if folders else []


def has_cases(operator: Operator) -> bool:
    return bool(cases_file(operator) or ttk_files(operator))


def golden_files(operator: Operator) -> list[Path]:
    """Those that its cases name, and the project's own that they import. Some may not exist.

    A file that cannot be read adds nothing: running the cases reports it.
    """
    file = cases_file(operator)
    return with_imports([*(_named_files(file) if file else ()), *ttk_scripts(operator)])


def with_imports(scripts: Iterable[Path], folders: Iterable[Path] = ()) -> list[Path]:
    """`folders` are searched after each script's own."""
    found: set[Path] = set()
    for script in scripts:
        search, seen, pending = [script.parent, *folders], {script}, [script]
        while pending:
            new = set(_imported_files(pending.pop(), search)) - seen
            seen |= new
            pending += sorted(new)
        found |= seen
    return sorted(found)


def _named_files(file: Path) -> set[Path]:
    from opsbuild.project.yaml_file import read_yaml

    try:
        top = read_yaml(file)
        shared = top.get("golden") or DEFAULT_GOLDEN
        goldens = [case.get("golden") or shared for case in top["cases"]]
        given = (each for part in (top, *top["cases"]) for each in (part.get("inputs") or {}).values())
        inputs = [spec for each in given for spec in (each if isinstance(each, list) else [each]) if spec]
        goldens += [spec.get("function") for spec in inputs]
        data = [spec.get("file") for spec in inputs]
    except (OpsbuildError, OSError, AttributeError, KeyError, TypeError):
        goldens, data = [DEFAULT_GOLDEN], []
    scripts = (golden.rpartition(":")[0] for golden in goldens if isinstance(golden, str))
    names = (name for name in (*scripts, *data) if name and isinstance(name, str) and name.isprintable())
    return {_joined(file.parent, name) for name in names}


def _imported_files(file: Path, search: list[Path]) -> Iterator[Path]:
    """Adds to `search` the folders that the file may put on `sys.path`."""
    if file.suffix == ".npy":
        return
    try:
        nodes = list(ast.walk(ast.parse(file.read_bytes())))
    except (OSError, SyntaxError, ValueError, RecursionError):
        return
    search += [folder for folder in _added_folders(file, nodes) if folder not in search]
    for node in nodes:
        if isinstance(node, ast.Import):
            for alias in node.names:
                yield from _module_files(alias.name, search)
        elif isinstance(node, ast.ImportFrom):
            folders = [_joined(file, *[".."] * node.level)] if node.level else search
            if node.module:
                yield from _module_files(node.module, folders)
            for alias in node.names:
                # The name may be a module of a package, or only a function.
                inner = ".".join(filter(None, (node.module, alias.name)))
                yield from filter(os.path.isfile, _module_files(inner, folders))


def _added_folders(file: Path, nodes: list[ast.AST]) -> list[Path]:
    """A guess that errs towards more: the folders above the file, and those below them that it spells."""
    if not any(isinstance(node, ast.Attribute) and ast.unparse(node) == "sys.path" for node in nodes):
        return []
    roots = (
        i for i, up in enumerate(file.parents) if any(os.access(up / mark, os.F_OK) for mark in _ROOT_MARKS)
    )
    folders = list(file.parents)[: next(roots, 2) + 1]
    texts = [node for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)]
    for text in sorted(texts, key=lambda node: (node.lineno, node.col_offset)):
        below = (_joined(folder, str(text.value).lstrip("/")) for folder in folders)
        folders = list(dict.fromkeys([*folders, *filter(os.path.isdir, below)]))
    return folders


def _module_files(name: str, folders: list[Path]) -> list[Path]:
    """With the packages around it. A module that is nowhere to be found belongs in the first folder."""
    parts = name.split(".")
    stems = [folder.joinpath(*parts[:depth]) for folder in folders for depth in range(1, len(parts) + 1)]
    files = (file for stem in stems for file in (stem.with_suffix(".py"), stem / "__init__.py"))
    found = list(filter(os.path.isfile, files))
    wanted = [folder.joinpath(*parts) for folder in folders]
    if any(os.access(path, os.F_OK) for stem in wanted for path in (stem, stem.with_suffix(".py"))):
        return found
    if not found and (parts[0] in (*sys.stdlib_module_names, *sys.modules) or find_spec(parts[0])):
        return []
    return [*found, wanted[0].with_suffix(".py")]


def _joined(folder: Path, *parts: str) -> Path:
    return Path(os.path.normpath(folder.joinpath(*parts)))
