"""`opsbuild.load`: a project's operators and kernels as Python functions."""

import os
import textwrap
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from functools import cached_property, wraps
from typing import Any

import msgspec

from opsbuild.api.load_items import Loader
from opsbuild.api.load_names import Names
from opsbuild.api.settings import Names as GivenNames
from opsbuild.api.settings import RunningSettings, open_workspace, run_options, split_names
from opsbuild.call import runtime
from opsbuild.emulator.tools.coverage.probes import FOLDER_VARIABLE
from opsbuild.errors import KernelError, OpsbuildError, UsageError, unknown_name
from opsbuild.runner.outcome import Finding

Function = Callable[..., Any]
Scope = Callable[[], AbstractContextManager[None]]
"""What every build runs in."""
# Builds report their progress through one global, and share this process's snapshots.
_BUILDING = threading.RLock()


class NoSuchFunction(UsageError, AttributeError):
    pass


class _Unevaluated(type):
    """Python's completer gets each name that is no property of the class, so a Tab would build them all."""

    def __getattr__(cls, name: str) -> property:
        if name.startswith("_"):
            raise AttributeError(name)
        return property()


def _listing(functions: "Functions") -> str:
    """What `help` shows."""
    names = textwrap.fill(", ".join(dir(functions)) or "There are none.")
    return f"Each of these is built when you first name it, and has help of its own.\n\n{names}"


class Functions(metaclass=_Unevaluated):
    __doc__ = property(_listing)

    def __init__(
        self, kind: str, names: Callable[[], Iterable[str]], find: Callable[[str], Any], scope: Scope
    ) -> None:
        self._kind, self._names, self._find, self._scope = kind, names, find, scope

    def __getattr__(self, name: str) -> Any:
        if name.startswith(("__", "_repr_", "_ipython_")):
            raise AttributeError(name)
        with _BUILDING, _as_opsbuilds(), self._scope():
            if name not in vars(self):
                if (found := self._find(name)) is None:
                    error = unknown_name(self._kind, name, self._names())
                    raise NoSuchFunction(error.message, error.hint)
                setattr(self, name, _as_function(found, self._scope))
        return vars(self)[name]

    def __getitem__(self, name: str) -> Any:
        """Also takes a path, for an operator whose name is not its alone."""
        return getattr(self, name)

    def __repr__(self) -> str:
        return f"<the {self._kind}s of a project>"

    def __dir__(self) -> list[str]:
        with self._scope():
            return [*self._names(), *(["aclnn"] if isinstance(self, Operators) else [])]


class Operators(Functions):
    __doc__ = property(_listing)

    def __init__(self, loader: Loader, scope: Scope) -> None:
        super().__init__("operator or kernel", loader.names.functions, loader.function, scope)
        self._loader = loader

    @cached_property
    def aclnn(self) -> Functions:
        """The aclnn functions, with their headers' parameters."""
        return Functions("aclnn function", self._loader.names.apis, self._loader.api, self._scope)

    def __repr__(self) -> str:
        workspace = self._loader.workspace
        return f"<the operators of {workspace.project.root}, on {workspace.toolkit.title}>"


def load_project(settings: RunningSettings, ops: GivenNames, scope: Scope) -> Operators:
    with _BUILDING, _as_opsbuilds(), scope():
        workspace = open_workspace(settings)
        if workspace.options.dry_run or len(workspace.options.socs) > 1:
            raise UsageError("load really builds, and for one SoC", "Give one soc, and no dry_run.")
        # It is in a pytest file that `opsbuild test --coverage` runs.
        if FOLDER_VARIABLE in os.environ:
            workspace = replace(workspace, options=replace(workspace.options, coverage=True))
        loader = Loader(
            workspace, run_options(workspace.project, settings), Names(workspace, split_names(ops))
        )
        loader.start()
        return Operators(loader, scope)


def _as_function(inner: Any, scope: Scope) -> Any:
    """A real function, since `help` shows only the class of any other callable."""

    def translated(work: Function) -> Function:
        def function(*arguments: Any, **keywords: Any) -> Any:
            __tracebackhide__ = True
            try:
                return work(*arguments, **keywords)
            except runtime.CallError as error:
                failure = _translated(error)
            raise failure

        return function

    def derived(make: Function) -> Function:
        @wraps(make)
        def method(*arguments: Any, **keywords: Any) -> Any:
            with _BUILDING, _as_opsbuilds(), scope():
                return _as_function(make(*arguments, **keywords), scope)

        return method

    function = translated(inner)
    function.__name__ = function.__qualname__ = inner.__name__
    function.__doc__, function.__module__ = inner.__doc__, "opsbuild"
    vars(function)["__signature__"] = inner.__signature__
    for name, wrap in (
        ("infer", translated),
        ("with_formats", derived),
        ("changing", derived),
        ("of", derived),
    ):
        if hasattr(inner, name):
            vars(function)[name] = wrap(getattr(inner, name))
    return function


@contextmanager
def _as_opsbuilds() -> Iterator[None]:
    try:
        yield
    except runtime.CallError as error:
        raise _translated(error) from None
    except OpsbuildError as error:
        _show_hint(error)
        raise


def _translated(error: runtime.CallError) -> OpsbuildError:
    if isinstance(error, runtime.KernelFault):
        findings = msgspec.convert(error.findings, list[Finding], strict=False)
        return _show_hint(KernelError(error.message, error.hint, findings))
    kind = UsageError if isinstance(error, runtime.ArgumentError | runtime.NeedsValues) else OpsbuildError
    return _show_hint(kind(error.message, error.hint))


def _show_hint(error: OpsbuildError) -> OpsbuildError:
    """Here a traceback is all that the user sees."""
    error.args = (f"{error.message}\n{error.hint}".strip(),)
    return error
