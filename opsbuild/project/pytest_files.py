"""Finds an item's pytest files, and what else their tests depend on."""

import ast
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from opsbuild.project.includes import files_under
from opsbuild.project.items import Item, KernelLibrary, Operator, OwnProject
from opsbuild.project.own_project import operator_folders
from opsbuild.project.project import Project
from opsbuild.project.python_imports import with_imports

_NAME = re.compile(r"test_.*\.py|.*_test\.py")
_CONFIGURATIONS = ("pytest.toml", "pytest.ini", ".pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg")
_MENTION = re.compile(rb"\bops(build)?\b")


def pytest_files(project: Project, item: Item) -> list[Path]:
    """Those that use opsbuild. Trees have other scripts with such names, for other tools."""
    return [
        file
        for file in _named_as_tests(item)
        if any(map(_uses_opsbuild, (file, *_beside_and_above(project, file, ["conftest.py"]))))
    ]


def unrelated_files(project: Project, item: Item) -> list[Path]:
    used = pytest_files(project, item)
    return [file for file in _named_as_tests(item) if file not in used]


def read_by_tests(project: Project, files: Sequence[Path]) -> list[Path]:
    """With their conftest.py files, and the project's modules that they import. Some may not exist."""
    shared = [each for file in files for each in _beside_and_above(project, file, ["conftest.py"])]
    settings = [each for file in files for each in _beside_and_above(project, file, _CONFIGURATIONS)]
    # pytest puts the folder of each conftest.py on sys.path, and `python -m pytest` the current one.
    search = list(dict.fromkeys(file.parent for file in shared))
    return [*with_imports([*files, *shared], search), *dict.fromkeys(settings)]


def called_by_tests(project: Project, item: Item, files: Sequence[Path]) -> list[Item]:
    """The other items that their code names."""
    words = {word.replace(b"_", b"").lower() for word in _words_in(project, files)}
    return [
        other
        for other in project.items
        if other.name != item.name
        and other.experimental == item.experimental
        and os.fsencode(other.name).replace(b"_", b"").lower() in words
    ]


def mentions_npu(project: Project, files: Sequence[Path]) -> bool:
    return not _words_in(project, files).isdisjoint([b"npu", b"torch_npu"])


def _words_in(project: Project, files: Sequence[Path]) -> set[bytes]:
    code = (file for file in read_by_tests(project, files) if file.suffix == ".py" and file.is_file())
    return {word for file in code for word in re.findall(rb"\w+", file.read_bytes())}


def _named_as_tests(item: Item) -> list[Path]:
    owners: Sequence[Item] = [item] if isinstance(item, Operator | KernelLibrary) else []
    if isinstance(item, OwnProject) and any(item.folder.glob("**/tests")):
        owners = operator_folders(item)
    folders = filter(Path.is_dir, (owner.folder / "tests" for owner in owners))
    files = (file for folder in folders for file in files_under(folder, ["build", "__pycache__"]))
    return [file for file in dict.fromkeys(files) if _NAME.fullmatch(file.name)]


def _beside_and_above(project: Project, file: Path, names: Sequence[str]) -> Iterator[Path]:
    top = project.outer or project.root
    for folder in file.parents:
        if folder == file.parent or folder.is_relative_to(top):
            yield from (folder / name for name in names)


def _uses_opsbuild(file: Path) -> bool:
    """It imports opsbuild, or asks for the fixture `ops`."""
    if not file.is_file() or not _MENTION.search(content := file.read_bytes()):
        return False
    try:
        nodes = list(ast.walk(ast.parse(content)))
    except (SyntaxError, ValueError, RecursionError):  # pytest says what is wrong with it.
        return bool(re.search(rb"\bopsbuild\b|def test\w*\([^)]*\bops\b", content))
    functions = [node for node in nodes if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)]
    has_own_fixture = any(function.name == "ops" for function in functions)
    return any(map(_imports_opsbuild, nodes)) or (not has_own_fixture and any(map(_asks_for_ops, functions)))


def _imports_opsbuild(node: ast.AST) -> bool:
    names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
    names += [node.module] if isinstance(node, ast.ImportFrom) and node.module else []
    return any(name.partition(".")[0] == "opsbuild" for name in names)


def _asks_for_ops(function: ast.FunctionDef | ast.AsyncFunctionDef) -> bool:
    decorators = " ".join(map(ast.unparse, function.decorator_list))
    if re.search(r"parametrize\([\[(]?'[\w, ']*\bops\b", decorators):
        return False
    parameters = [each.arg for each in (*function.args.args, *function.args.kwonlyargs)]
    asks = "ops" in parameters or "getfixturevalue('ops')" in ast.unparse(function)
    return asks and (function.name.startswith("test") or "fixture" in decorators)
