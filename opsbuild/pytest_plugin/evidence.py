"""Finds a check of values that a test passed after it had launched a kernel."""

import ast
import sys
import sysconfig
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import FrameType
from typing import Any

# What a tensor may have whether or not its kernel is right.
_METADATA = {
    *("shape", "size", "ndim", "dim", "numel", "len", "dtype", "nbytes", "itemsize", "stride", "strides"),
    *("device", "is_npu", "is_cpu", "flags", "layout", "is_contiguous", "data_ptr", "requires_grad"),
    *("type", "isinstance", "hasattr", "callable", "is_tensor"),
    *("isfinite", "isnan", "isinf"),
}
_NOT_OF_VALUES = ("Raises", "Warns", "Logs", "IsNone", "IsNotNone", "IsInstance", "_raises", "_warns")
_LIBRARIES = (sysconfig.get_path("stdlib"), str(Path(__file__).parents[1]) + "/")
_LONGEST_TEXT = 100


@dataclass(frozen=True)
class _Check:
    lines: range
    text: str
    function: str = ""
    """The one that does the checking, such as assert_close."""


class Evidence:
    """Follows the lines of the user's own files, until it has seen one such check pass."""

    def __init__(self, has_launched: Callable[[], bool]) -> None:
        self.found = ""
        self._has_launched = has_launched
        self._begun: dict[FrameType, _Check] = {}

    @contextmanager
    def watching(self) -> Iterator[None]:
        previous = sys.gettrace()
        sys.settrace(None if self.found else self._on_call)
        try:
            yield
        finally:
            sys.settrace(previous)
            self._begun.clear()

    def _on_call(self, frame: FrameType, event: str, argument: Any) -> Any:
        checks = _checks_in(frame.f_code.co_filename)
        if checks is None:
            return None
        # A helper of the user's counts by what it does, and not by its name.
        if frame.f_back in self._begun and self._begun[frame.f_back].function == frame.f_code.co_name:
            del self._begun[frame.f_back]
        return self._on_line if checks else None

    def _on_line(self, frame: FrameType, event: str, argument: Any) -> Any:
        begun = self._begun.get(frame)
        if begun and (event != "line" or frame.f_lineno not in begun.lines):
            del self._begun[frame]
            if event != "exception" and self._has_launched():
                self.found = f"{Path(frame.f_code.co_filename).name}:{begun.lines[0]} passed: {begun.text}"
                sys.settrace(None)
        if event == "line" and (check := (_checks_in(frame.f_code.co_filename) or {}).get(frame.f_lineno)):
            self._begun[frame] = check
        return self._on_line


@cache
def _checks_in(file: str) -> dict[int, _Check] | None:
    """By each of their lines. None if the file is not the user's."""
    if file.startswith(_LIBRARIES) or not {"site-packages", "dist-packages"}.isdisjoint(file.split("/")):
        return None
    try:
        tree = ast.parse(Path(file).read_bytes())
    except (OSError, SyntaxError, ValueError):
        return None
    statements = [node for node in ast.walk(tree) if isinstance(node, ast.stmt)]
    # Lines cannot tell whether the assertion of `if flag: assert ...` ran.
    shared = {node.lineno for node in statements if any(b.lineno == node.lineno for b in _body(node))}
    checks = filter(None, (_check(node) for node in statements if node.lineno not in shared))
    return {line: check for check in checks for line in check.lines}


def _check(node: ast.stmt) -> _Check | None:
    whole: ast.stmt | ast.expr = node
    function = ""
    match node:
        case ast.Assert(test=test) if not isinstance(test, ast.Tuple):
            operands = [test]
        case ast.If(test=test, body=body) if any(map(_fails_test, body)):
            operands, whole = [test], test
        case ast.Expr(value=ast.Call() as call) | ast.Return(value=ast.Call() as call):
            function = _name(call.func)
            if not function.startswith("assert") or any(part in function for part in _NOT_OF_VALUES):
                return None
            operands = [*call.args, *(keyword.value for keyword in call.keywords)][:2]
        case _:
            return None
    if not _compares_values(operands):
        return None
    text = ast.unparse(node).partition("\n")[0]
    text = text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}..."
    return _Check(range(whole.lineno, (whole.end_lineno or whole.lineno) + 1), text, function)


def _body(node: ast.stmt) -> Sequence[ast.stmt]:
    return getattr(node, "body", ())


def _fails_test(node: ast.stmt) -> bool:
    match node:
        case ast.Raise(exc=ast.expr() as error):
            return _name(error) == "AssertionError"
        case ast.Expr(value=ast.Call() as call):
            return _name(call) == "fail"
    return False


def _name(node: ast.expr) -> str:
    """The last word of `a.b`, `a.b()` or `a.b[0]`."""
    match node:
        case ast.Name(id=name) | ast.Attribute(attr=name):
            return name
        case ast.Call(func=inner) | ast.Subscript(value=inner):
            return _name(inner)
    return ""


def _compares_values(operands: Sequence[ast.expr]) -> bool:
    """None of them is a shape or the like, and they are neither all constant nor all the same."""
    if len(operands) > 1 and len(set(map(ast.dump, operands))) == 1:
        return False
    return not any(map(_is_metadata, operands)) and any(map(_reads_values, operands))


def _is_metadata(node: ast.expr) -> bool:
    match node:
        case ast.Call(func=ast.Name(id="list" | "tuple" | "str"), args=[inner]):
            return _is_metadata(inner)
        case ast.Call(func=ast.Attribute(value=inner, attr="all" | "any" | "sum" | "item"), args=[]):
            return _is_metadata(inner)
        case ast.Attribute(value=inner) if _name(inner) == "device":
            return True
    return not isinstance(node, ast.Name) and _name(node) in _METADATA


def _reads_values(node: ast.expr) -> bool:
    match node:
        case ast.Compare(left=left, ops=operators, comparators=others):
            is_identity = all(isinstance(operator, ast.Is | ast.IsNot) for operator in operators)
            return not is_identity and _compares_values([left, *others])
        case ast.BoolOp(op=ast.Or(), values=values):
            return all(map(_reads_values, values))
        case ast.Call(args=[first, second, *_]) if not _is_metadata(node):
            return _compares_values([first, second])
        case ast.Call(args=[first]) if _name(node) in ("all", "any"):
            return _reads_values(first)
        case ast.Call(func=ast.Attribute(value=inner, attr="all" | "any" | "item"), args=[]):
            return _reads_values(inner)
        case ast.GeneratorExp(elt=inner) | ast.ListComp(elt=inner):
            return _reads_values(inner)
        case ast.Name():
            return True
    children = (child for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr))
    return not _is_metadata(node) and any(map(_reads_values, children))
