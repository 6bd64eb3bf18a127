"""Follows a Python script's imports through the project's own files, without running it."""

import ast
import os
import sys
from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from pathlib import Path

_ROOT_MARKS = ("opsbuild.yaml", ".git")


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
