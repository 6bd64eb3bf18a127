"""Follows a kernel's results through a test's own code, to a check that they pass."""

import ast
import inspect
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import FrameType
from typing import Any

from opsbuild.pytest_plugin.checks import Checks
from opsbuild.pytest_plugin.statements import A_CALL, Statement, last_word, statements_in

_LONGEST_TEXT = 100
_EXPRESSIONS = ("<lambda>", "<genexpr>", "<listcomp>", "<setcomp>", "<dictcomp>")


class Evidence:
    """It traces the test until it has seen one such check pass."""

    def __init__(self, launches: Callable[[], int], fixtures: Iterable[str] = ()) -> None:
        """`fixtures` are those that have launched a kernel."""
        self.found = ""
        self.attributes: set[str] = set()
        """Such as `self.z`, that hold results."""
        self._launches, self._seen = launches, launches()
        self._fixtures = set(fixtures)
        if self._fixtures:
            self._fixtures.add("self")  # A class's setup keeps its results there.

    @contextmanager
    def watching(self) -> Iterator[None]:
        previous = sys.gettrace()
        sys.settrace(self._on_call)
        try:
            yield
        finally:
            sys.settrace(previous)

    def has_new_launch(self) -> bool:
        before, self._seen = self._seen, self._launches()
        return self._seen > before

    def _on_call(self, frame: FrameType, event: str, argument: Any) -> Any:
        code = frame.f_code
        # These are part of the statement that calls them.
        if code.co_name in _EXPRESSIONS or not (statements := statements_in(code.co_filename)):
            return None
        if isinstance(frame.f_trace, _Function):  # A generator goes on.
            return frame.f_trace
        starred = bool(code.co_flags & inspect.CO_VARARGS) + bool(code.co_flags & inspect.CO_VARKEYWORDS)
        parameters = set(code.co_varnames[: code.co_argcount + code.co_kwonlyargcount + starred])
        results = parameters & self._fixtures
        if caller := _caller_of(frame):
            results |= caller.results.intersection(code.co_freevars)
            results |= parameters if caller.passes_results(code.co_name) else set()
        return _Function(self, statements, results)


class _Function:
    """The trace function of one call of the user's own."""

    def __init__(self, evidence: Evidence, statements: dict[int, Statement], results: set[str]) -> None:
        self._evidence, self._statements = evidence, statements
        self.results = results
        """Its variables whose values came from a kernel."""
        self._has_launched_at_all = False
        self._begin(None)

    def __call__(self, frame: FrameType, event: str, argument: Any) -> Any:
        statement = self._statement
        if event == "line" and statement and frame.f_lineno in statement.lines:
            return self
        gives_result = False
        if statement is None or statement.has_call:
            self._launched |= self._evidence.has_new_launch()
            self._has_launched_at_all |= self._launched or self._helper_launched
        if statement and event != "exception":
            gives_result = self._end(statement, frame, argument)
        if event == "return" and (caller := _caller_of(frame)):
            caller._after_helper(
                self, gives_result, frame.f_back is not None and frame.f_back.f_trace is caller
            )
        self._begin(self._statements.get(frame.f_lineno) if event == "line" else None)
        return self

    def passes_results(self, helper: str) -> bool:
        if not (statement := self._statement):
            return False
        # A helper of the user's counts by what it does, and not by its name.
        self._is_helpers_check |= last_word(getattr(statement.node, "value", statement.node)) == helper
        self._launched |= self._evidence.has_new_launch()
        return self._launched or self._was_given_result or not statement.reads.isdisjoint(self._known())

    def _begin(self, statement: Statement | None) -> None:
        self._statement = statement
        self._launched = self._helper_launched = self._was_given_result = self._is_helpers_check = False

    def _after_helper(self, helper: "_Function", gave_result: bool, is_called_directly: bool) -> None:
        if is_called_directly:
            self._helper_launched |= helper._has_launched_at_all
            self._was_given_result |= gave_result
        else:  # A library called it, and may return its result or anything else.
            self._launched |= helper._has_launched_at_all

    def _known(self) -> set[str]:
        return self.results | self._evidence.attributes

    def _end(self, statement: Statement, frame: FrameType, returned: Any) -> bool:
        """Returns whether the statement's value came from a kernel."""
        known, node = self._known(), statement.node
        if not (known or self._launched or self._helper_launched or self._was_given_result):
            return False
        # What a binding or a timer returns in place of a kernel's result.
        statuses = (int, type(None), float) if self._launched else (int, type(None))
        is_status = statement.may_be_status and type(_value_of(node, frame, returned)) in statuses
        if self._was_given_result or (self._launched and not is_status):
            known.add(A_CALL)
        is_result = not statement.reads.isdisjoint(known) and (self._was_given_result or not is_status)

        checks = Checks(known, lambda name: _is_flag(frame.f_locals.get(name)), self._was_given_result)
        if not self._is_helpers_check and checks.is_check(node):
            text = ast.unparse(node).partition("\n")[0]
            text = text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}..."
            self._evidence.found = f"{Path(frame.f_code.co_filename).name}:{node.lineno} passed: {text}"
            sys.settrace(None)

        written = set(statement.assigns if is_result else ())
        if self._launched or self._helper_launched:
            # A call whose value is no result has left that in its arguments.
            is_in_place = not is_result or isinstance(node, ast.Expr | ast.Assert | ast.If)
            written |= statement.arguments if is_in_place else statement.outputs
        if isinstance(node, ast.Assign):
            self.results -= {target.id for target in node.targets if isinstance(target, ast.Name)}
        # A module that is mentioned, such as torch, holds no result.
        code = frame.f_code
        own = {*code.co_varnames, *code.co_cellvars, *code.co_freevars}
        self.results |= written & own
        self._evidence.attributes |= {name for name in written - own if name.partition(".")[0] in own}
        return is_result


def _caller_of(frame: FrameType) -> _Function | None:
    outer = frame.f_back
    while outer and not isinstance(outer.f_trace, _Function):
        outer = outer.f_back
    return outer.f_trace if outer and isinstance(outer.f_trace, _Function) else None


def _value_of(node: ast.stmt, frame: FrameType, returned: Any) -> Any:
    """`...` if it cannot be seen."""
    match node:
        case ast.Assign(targets=[ast.Name(id=name)]):
            return frame.f_locals.get(name, ...)
        case ast.Return():
            return returned
    return ...


def _is_flag(value: Any) -> bool:
    return "bool" in str(getattr(value, "dtype", type(value)))
