"""What the statements of a test's Python files read, write and check."""

import ast
import re
import sysconfig
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

A_CALL = "()"
"""Stands, among names, for what a statement's calls return."""

# What a tensor may have whether or not its kernel is right.
_METADATA = {
    *("shape", "size", "ndim", "dim", "numel", "len", "dtype", "nbytes", "itemsize", "stride", "strides"),
    *("device", "is_npu", "is_cpu", "flags", "layout", "is_contiguous", "data_ptr", "requires_grad"),
    *("type", "isinstance", "hasattr", "callable", "is_tensor", "id", "shares_memory", "element_size"),
    *("isfinite", "isnan", "isinf", "empty_like", "zeros_like", "ones_like"),
}
_MAKES_A_NUMBER = {"item", "int", "float", "sum", "max", "min", "mean", "abs", "norm", "count_nonzero"}
_STORES = re.compile(r"append|extend|add|insert|update|put|.*(copy|cpy).*|.*_", re.IGNORECASE)
_LIBRARIES = (sysconfig.get_path("stdlib") + "/", f"{Path(__file__).parents[1]}/")


@dataclass(frozen=True)
class Statement:
    """Of one with a body, only the head."""

    node: ast.stmt
    lines: range
    reads: frozenset[str]
    """The names, such as `z` and `self.z`, whose values go into its own."""
    assigns: frozenset[str]
    arguments: frozenset[str]
    """Those that a kernel may have written, if it launched one."""
    outputs: frozenset[str]
    """The arguments that are given as `out=` or the like."""
    has_call: bool
    may_be_status: bool
    """If its value is a plain number, that is a status or a time, and not a kernel's result."""


@cache
def statements_in(file: str) -> dict[int, Statement] | None:
    """By each of their lines. None if the file is not the user's."""
    if file.startswith(_LIBRARIES) or not {"site-packages", "dist-packages"}.isdisjoint(file.split("/")):
        return None
    try:
        tree = ast.parse(Path(file).read_bytes())
    except (OSError, SyntaxError, ValueError, RecursionError):
        return None
    nodes = [node for node in ast.walk(tree) if isinstance(node, ast.stmt)]
    # Lines cannot tell whether the assertion of `if flag: assert ...` ran.
    starts = Counter(node.lineno for node in nodes)
    statements = filter(None, (_statement(node) for node in nodes if starts[node.lineno] == 1))
    return {line: statement for statement in statements for line in statement.lines}


def names_read(node: ast.AST) -> Iterator[str]:
    """For their values."""
    if is_metadata(node):
        return
    if isinstance(node, ast.Name | ast.Attribute):
        yield _place(node)
    elif isinstance(node, ast.Call):
        yield A_CALL
    for child in ast.iter_child_nodes(node):
        yield from names_read(child)


def is_metadata(node: ast.AST) -> bool:
    match node:
        case ast.Call(func=ast.Name(id="list" | "tuple" | "str"), args=[inner]):
            return is_metadata(inner)
        case ast.Call(func=ast.Attribute(value=inner, attr="all" | "any" | "sum" | "item"), args=[]):
            return is_metadata(inner)
        case ast.Attribute(value=inner) if last_word(inner) == "device":
            return True
        case ast.Name() | ast.Subscript(value=ast.Name()):
            return False
    return last_word(node) in _METADATA


def may_be_status(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) and last_word(node) not in _MAKES_A_NUMBER


def last_word(node: ast.AST) -> str:
    """Of `a.b`, `a.b()` or `a.b[0]`."""
    match node:
        case ast.Name(id=name) | ast.Attribute(attr=name):
            return name
        case ast.Call(func=inner) | ast.Subscript(value=inner):
            return last_word(inner)
    return ""


def _statement(node: ast.stmt) -> Statement | None:
    targets: Sequence[ast.expr] = []
    match node:
        case ast.Assign(targets=targets, value=value):
            pass
        case (
            ast.AnnAssign(target=target, value=ast.expr() as value)
            | ast.AugAssign(target=target, value=value)
            | ast.For(target=target, iter=value)
        ):
            targets = [target]
        case ast.Expr(value=ast.Call(func=function, args=given) as value) if _STORES.fullmatch(
            last_word(function)
        ):
            targets = [*given[:1], *([function.value] if isinstance(function, ast.Attribute) else [])]
        case (
            ast.Expr(value=value)
            | ast.Return(value=ast.expr() as value)
            | ast.Assert(test=value)
            | ast.If(test=value)
        ):
            pass
        case _:
            return None
    calls = [each for each in ast.walk(value) if isinstance(each, ast.Call)]
    keywords = [keyword for call in calls for keyword in call.keywords]
    last = value if isinstance(node, ast.If | ast.For) else node
    return Statement(
        node,
        range(node.lineno, (last.end_lineno or node.lineno) + 1),
        frozenset(names_read(value)),
        frozenset(name for target in targets for name in _assigned(target)),
        _places_in([*(each for call in calls for each in call.args), *keywords]),
        _places_in([keyword for keyword in keywords if (keyword.arg or "").startswith("out")]),
        bool(calls),
        may_be_status(value),
    )


def _assigned(target: ast.expr) -> Iterator[str]:
    match target:
        case ast.Tuple(elts=parts) | ast.List(elts=parts):
            yield from (name for part in parts for name in _assigned(part))
        case ast.Starred(value=inner) | ast.Subscript(value=inner):
            yield from _assigned(inner)
        case ast.Name() | ast.Attribute():
            yield _place(target)


def _places_in(nodes: Sequence[ast.AST]) -> frozenset[str]:
    parts = (part for node in nodes for part in ast.walk(node))
    return frozenset(_place(part) for part in parts if isinstance(part, ast.Name | ast.Attribute))


def _place(node: ast.AST) -> str:
    return f"{_place(node.value)}.{node.attr}" if isinstance(node, ast.Attribute) else getattr(node, "id", "")
