"""What operators, aclnn functions and kernels share as Python functions on arrays."""

import copy
import inspect
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from .arrays import Library, library_for, library_of
from .errors import ArgumentError, CallError, KernelFault
from .packing import PACKED
from .presenting import shown
from .signature import FORMATS, NZ, Parameter
from .tensors import Spec, Tensor, Use

_Self = TypeVar("_Self", bound="Function")
_Result = TypeVar("_Result")


class Function:
    """`inspect.signature` shows its parameters."""

    def __init__(self, name: str, parameters: Sequence[inspect.Parameter], doc: str) -> None:
        self.__name__, self.__doc__ = name, doc
        self.__signature__ = inspect.Signature(parameters)
        self._formats: Mapping[str, str] = {}
        self._tensors: Mapping[str, str] = {}
        """From the names of tensors in Python to their own."""
        self._defaults = {
            each.name: ... if each.default is each.empty else each.default for each in parameters
        }
        self._positional = [each.name for each in parameters if each.kind != each.KEYWORD_ONLY]

    def __repr__(self) -> str:
        return f"<function {self.__name__}{self.__signature__}>"

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        values = blamed(self.__name__, self._bind, arguments, keywords)
        try:
            return blamed(self.__name__, self._call, values)
        except CallError as error:
            if not isinstance(error, KernelFault) and not error.hint:
                given = zip(self._defaults, values, strict=True)
                words = ", ".join(f"{name} {shown(value)}" for name, value in given if value is not None)
                error.hint = f"It was given {words}.\n{self._usage()}"
            raise

    def with_formats(self: _Self, /, **formats: str) -> _Self:
        """The same function, which says that these tensors have these formats, such as x="NHWC"."""
        for name, layout in formats.items():
            if name not in self._tensors:
                hint = f"Choose from: {', '.join(self._tensors)}."
                raise ArgumentError(f"{self.__name__} has no tensor '{name}' with a format", hint)
            if layout not in FORMATS:
                raise ArgumentError(f"unknown format '{layout}'", f"Choose from: {', '.join(FORMATS)}.")
        other = copy.copy(self)
        other._formats = {**self._formats, **{self._tensors[name]: formats[name] for name in formats}}
        return other

    def _call(self, values: Sequence[Any]) -> Any:
        raise NotImplementedError

    def _usage(self) -> str:
        return f"It is {self.__name__}{self.__signature__}."

    def _bind(self, arguments: Sequence[Any], keywords: Mapping[str, Any]) -> list[Any]:
        """A value for each parameter, in order. `Signature.bind` is slow, so it only words the mistakes."""
        given = dict(zip(self._positional, arguments, strict=False), **keywords)
        bound = {**self._defaults, **given}
        if len(given) < len(arguments) + len(keywords) or len(bound) > len(self._defaults):
            try:
                self.__signature__.bind_partial(*arguments, **keywords)
            except TypeError as error:
                raise ArgumentError(str(error), Function._usage(self)) from None
        if missing := [name for name, value in bound.items() if value is ...]:
            raise ArgumentError(f"it needs {' and '.join(missing)}", Function._usage(self))
        return list(bound.values())


class Passed:
    """The arrays of one call, and the tensors that stand for them."""

    def __init__(self) -> None:
        self._changing: list[tuple[Library, Any, Tensor]] = []

    def tensor(self, array: Any, use: Use, takes_views: bool = False, layout: str = "ND") -> Tensor:
        library = library_for(array)
        if use is Use.WRITE:
            library.require_writable(array)
        elif use is Use.UNKNOWN and library.is_read_only(array):
            use = Use.READ_ONLY
        tensor = (library.blocks if layout == NZ else library.tensor)(array, takes_views)
        tensor.use, tensor.format = use, layout
        if use in (Use.WRITE, Use.UNKNOWN) or (use is Use.FILL and tensor.dtype in PACKED):
            self._changing.append((library, array, tensor))
        return tensor

    def write_back(self) -> None:
        for library, array, tensor in self._changing:
            if tensor.use in (Use.WRITE, Use.FILL) or (tensor.is_on_device and tensor.owner is not array):
                library.written(array, tensor.owner)


def blamed(name: str, work: Callable[..., _Result], *arguments: Any) -> _Result:
    """Puts the name in front of a mistake's message."""
    try:
        return work(*arguments)
    except ArgumentError as error:
        error.message = f"{name}: {error.message}"
        raise


def are_blocked(arrays: Sequence[Any]) -> bool:
    """Whether a parameter's tensors are in FRACTAL_NZ. The toolkit looks only at the first of a list."""
    found = {bool((library := library_of(array)) and library.is_blocked(array)) for array in arrays}
    if len(found) > 1:
        raise ArgumentError(f"only some of its tensors are in {NZ}", "Give them all one format.")
    return True in found


def arrays_of(parameter: Parameter, value: Any) -> list[Any]:
    """A `Spec` passes for one."""
    if value is None and (parameter.is_optional or parameter.is_list):
        return []
    if parameter.is_list and (not isinstance(value, list | tuple) or isinstance(value, Spec)):
        raise ArgumentError(f"it is a list of tensors, not a {type(value).__name__}", "Put them in a list.")
    items = list(value) if parameter.is_list else [value]
    for item in items:
        if not isinstance(item, Spec):
            library_for(item)
    return items


def one_or_list(parameter: Parameter, items: Sequence[Any]) -> Any:
    return list(items) if parameter.is_list else items[0] if items else None


def results(
    outputs: Sequence[Parameter], arrays: Mapping[str, list[Any]], tensors: Mapping[str, list[Tensor]]
) -> Any:
    """With the shapes that the operator left them."""
    left = [one_or_list(p, list(map(_as_left, arrays[p.name], tensors[p.name]))) for p in outputs]
    return tuple(left) if len(left) > 1 else left[0] if left else None


def _as_left(array: Any, tensor: Tensor) -> Any:
    if tensor.shape == tuple(array.shape):
        return array
    elements = array if tensor.dtype in PACKED else tensor.owner
    return elements.reshape(-1)[: math.prod(tensor.shape)].reshape(tensor.shape)
