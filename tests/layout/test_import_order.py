"""Imports point down, also those inside functions, and only the command line parses or prints."""

import ast
import sys
from graphlib import TopologicalSorter
from importlib.util import resolve_name

import pytest
from support.cli import REPOSITORY

LAYERS = [
    "__main__",
    "cli pytest_plugin",
    "api",
    "npu testing",
    "call diagnose",
    "runner",
    "builder",
    "workspace",
    "package",
    "project",
    "toolkit",
    "emulator",
    "process rendering",
    "cpp_text dtypes freshness guard logs naming ownership progress",
    "errors",
]
DEPTH = {part: depth for depth, parts in enumerate(LAYERS) for part in parts.split()}
# What wheels copy, and what each may import besides the standard library.
COPIED = {"call.runtime": set(), "call.wheel": {"torch"}}
PACKAGE = REPOSITORY / "opsbuild"
FILES = {
    ".".join(file.relative_to(PACKAGE).with_suffix("").parts).removesuffix(".__init__"): file
    for file in PACKAGE.rglob("*.py")
    if file != PACKAGE / "__init__.py" and "templates" not in file.relative_to(PACKAGE).parts
}


@pytest.fixture(scope="module")
def trees():
    parsed = {module: ast.parse(file.read_bytes()) for module, file in FILES.items()}
    for module, tree in parsed.items():
        tree.package = ".".join(FILES[module].parent.relative_to(PACKAGE).parts)
    return parsed


def imported(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.level:
            yield resolve_name("." * node.level + node.module, f"opsbuild.{tree.package}")
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                whole = f"{node.module}.{alias.name}"
                yield whole if whole.removeprefix("opsbuild.") in FILES else node.module


def own_imports(tree):
    return {name.removeprefix("opsbuild.") for name in imported(tree) if name.startswith("opsbuild.")}


def part(module):
    return module.partition(".")[0]


def test_imports_point_down(trees):
    assert {part(module) for module in trees} == DEPTH.keys()
    pairs = ((module, other) for module, tree in trees.items() for other in own_imports(tree))
    assert [(m, o) for m, o in pairs if part(m) != part(o) and DEPTH[part(o)] <= DEPTH[part(m)]] == []


def test_only_what_wheels_copy_has_relative_imports_and_it_needs_no_other(trees):
    for module, tree in trees.items():
        sources = [node for node in ast.walk(tree) if isinstance(node, ast.Import | ast.ImportFrom)]
        absolute = [node for node in sources if not getattr(node, "level", 0)]
        if tree.package in COPIED:
            needed = {part(name) for node in absolute for name in imported(node)}
            assert needed <= sys.stdlib_module_names | COPIED[tree.package]
            assert all(name.startswith(("call.runtime", tree.package)) for name in own_imports(tree))
        else:
            assert absolute == sources, module


def test_there_is_no_cycle(trees):
    order = TopologicalSorter({module: own_imports(tree) for module, tree in trees.items()}).static_order()
    assert set(order) == trees.keys()


def test_only_the_command_line_parses_and_it_does_no_work(trees):
    assert [m for m, tree in trees.items() if part(m) != "cli" and "typer" in map(part, imported(tree))] == []
    working = ("builder", "call", "emulator", "runner.execute", "runner.sequence", "testing.suite")
    allowed = {"builder.checkout.request", "builder.cleaning"}
    used = {other for module, tree in trees.items() if part(module) == "cli" for other in own_imports(tree)}
    assert {module for module in used if module.startswith(working)} <= allowed
