"""Decides whether a statement that has passed held a kernel's result against something."""

import ast
from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass

from opsbuild.pytest_plugin.statements import is_metadata, last_word, may_be_status, names_read

_NOT_OF_VALUES = ("Raises", "Warns", "Logs", "Is", "Not", "_raises", "_warns", "_called")


@dataclass(frozen=True)
class Checks:
    results: Set[str]
    """The names whose values came from a kernel."""
    is_flag: Callable[[str], bool]
    """That variable holds booleans."""
    was_given_result: bool
    """By a function of the user's. What any other returns may be only a status."""

    def is_check(self, node: ast.stmt) -> bool:
        match node:
            case ast.Assert(test=test):
                return self._compares(test, True)
            case ast.If(test=test, body=body) if any(map(_fails_test, body)):
                return self._compares(test, False)
            case ast.Expr(value=ast.Call() as call) | ast.Return(value=ast.Call() as call):
                return self._is_assertion(call)
        return False

    def _is_assertion(self, call: ast.Call) -> bool:
        function = last_word(call)
        if not function.startswith("assert") or any(part in function for part in _NOT_OF_VALUES):
            return False
        operands = [*call.args, *(keyword.value for keyword in call.keywords)][:2]
        if function in ("assertTrue", "assertFalse", "assert_"):
            return any(self._compares(test, function != "assertFalse") for test in operands[:1])
        return self._are_compared(operands, is_lower_bound="Greater" in function)

    def _compares(self, node: ast.expr, holds: bool) -> bool:
        """The test demands that `node` is true if `holds`, and else that it is false."""
        if is_metadata(node):
            return False
        match node:
            case ast.UnaryOp(op=ast.Not() | ast.Invert(), operand=inner):
                return self._compares(inner, not holds)
            case ast.BoolOp(op=operator, values=values):
                needs = any if isinstance(operator, ast.And) == holds else all
                return needs(self._compares(value, holds) for value in values)
            case ast.Compare(left=left, ops=[operator, *_], comparators=others):
                # That a result differs from something says next to nothing.
                if isinstance(operator, ast.Is | ast.IsNot | (ast.NotEq if holds else ast.Eq)):
                    return False
                is_lower_bound = isinstance(operator, ast.Gt | ast.GtE) == holds
                is_bound = not isinstance(operator, ast.Eq | ast.NotEq)
                return self._are_compared([left, *others], is_bound and is_lower_bound)
            case ast.Call(func=ast.Attribute(value=inner), args=[]) | ast.Call(args=[inner]) if last_word(
                node
            ) in ("all", "any", "item", "bool"):
                return last_word(node) != ("any" if holds else "all") and self._compares(inner, holds)
            case (
                ast.Call(args=[first, second, *_])
                | ast.Call(
                    func=ast.Attribute(value=first, attr="equal" | "allclose" | "isclose" | "eq"),
                    args=[second],
                )
            ):
                return holds and self._are_compared([first, second])
            case ast.GeneratorExp(elt=inner, generators=loops) | ast.ListComp(elt=inner, generators=loops):
                taken = (loop.target for loop in loops if self._is_result(loop.iter))
                results = self.results | {name for target in taken for name in names_read(target)}
                return Checks(results, lambda _: False, self.was_given_result)._compares(inner, holds)
            case ast.Name(id=name) if holds:
                return name in self.results and self.is_flag(name)
        # `not (z - expected).any()` demands zeros.
        return not holds and self._is_result(node)

    def _are_compared(self, operands: Sequence[ast.expr], is_lower_bound: bool = False) -> bool:
        if len(set(map(_without_copies, operands))) < 2 or any(map(is_metadata, operands)):
            return False
        match operands:
            case [_, ast.Constant(value=0)] if is_lower_bound:  # As in `z.abs().sum() > 0`.
                return False
            case [call, ast.Constant(value=0)] if may_be_status(call) and not self.was_given_result:
                return False
        return any(map(self._is_result, operands))

    def _is_result(self, node: ast.expr) -> bool:
        return not self.results.isdisjoint(names_read(node))


def _without_copies(node: ast.expr) -> str:
    match node:
        case ast.Call(func=ast.Attribute(value=inner, attr="copy" | "clone" | "cpu" | "numpy"), args=[]):
            return _without_copies(inner)
    return ast.dump(node)


def _fails_test(node: ast.stmt) -> bool:
    match node:
        case ast.Raise(exc=ast.expr() as error):
            return last_word(error) == "AssertionError"
        case ast.Expr(value=ast.Call() as call):
            return last_word(call) == "fail"
    return False
