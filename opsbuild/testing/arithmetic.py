"""Whole-number arithmetic on a case's sizes, such as `2*h`. It is parsed, and never run as Python."""

import ast
import operator
import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import lru_cache

from opsbuild.errors import UsageError

_LONGEST = 200
_BITS = 64
_OPERATIONS: dict[type[ast.AST], Callable[[int, int], int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.floordiv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
}
_ALLOWED = "Use whole numbers, the names in `sizes`, brackets, and + - * / // %."

Formula = int | str


def evaluate(formula: Formula, sizes: Mapping[str, int]) -> int:
    if isinstance(formula, int):
        return formula
    if formula in sizes:
        return sizes[formula]

    def value(node: ast.expr) -> int:
        match node:
            case ast.Constant(value=int(number)) if not isinstance(number, bool):
                return number
            case ast.Name(id=name) if name in sizes:
                return sizes[name]
            case ast.Name(id=name):
                raise UsageError(
                    f"'{name}' is neither a number nor one of `sizes`", f"Add sizes: {{{name}: 16}}"
                )
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                return -value(operand)
            case ast.BinOp(op=sign) if type(sign) in _OPERATIONS:
                return _applied(sign, value(node.left), value(node.right), formula)
        raise _not_arithmetic(formula)

    return value(_parsed(formula))


def evaluate_all(formulas: Iterable[Formula], sizes: Mapping[str, int]) -> tuple[int, ...]:
    """A shape or its strides, in which nothing is negative."""
    values = []
    for formula in formulas:
        values.append(evaluate(formula, sizes))
        if values[-1] < 0:
            raise UsageError(f"'{formula}' is {values[-1]}", "Choose sizes that make it 0 or more.")
    return tuple(values)


def solve(formula: Formula, name: str, wanted: int, sizes: Mapping[str, int], most: int) -> int | None:
    """The least value of one size for which a formula that grows with it is `wanted`."""
    # A remainder would end the search at a value that is merely on its way.
    rounded = re.sub("/+", "//", str(formula))
    with suppress(UsageError):
        found = bisect_left(range(most), wanted, lo=1, key=lambda n: evaluate(rounded, {**sizes, name: n}))
        if evaluate(formula, {**sizes, name: found}) == wanted:
            return found
    return None


def _applied(sign: ast.operator, left: int, right: int, formula: str) -> int:
    if right == 0 and isinstance(sign, ast.Div | ast.FloorDiv | ast.Mod):
        raise UsageError(f"'{formula}' divides by 0", "Choose other sizes.")
    if isinstance(sign, ast.Div) and left % right:
        raise UsageError(f"in '{formula}', {left}/{right} is no whole number", "To round down, write //.")
    result = _OPERATIONS[type(sign)](left, right)
    if result.bit_length() > _BITS:
        raise UsageError(f"'{formula}' needs more than {_BITS} bits", "Choose smaller sizes.")
    return result


@lru_cache(maxsize=1024)
def _parsed(formula: str) -> ast.expr:
    if len(formula) > _LONGEST:
        raise UsageError(f"a formula has at most {_LONGEST} characters", "Write a shorter one.")
    try:
        return ast.parse(formula.strip(), mode="eval").body
    except (SyntaxError, ValueError, MemoryError):
        raise _not_arithmetic(formula) from None


def _not_arithmetic(formula: str) -> UsageError:
    return UsageError(f"'{formula}' is not arithmetic on whole numbers", _ALLOWED)
