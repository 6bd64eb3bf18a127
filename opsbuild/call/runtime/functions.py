"""Operators and aclnn functions as Python functions on arrays."""

import copy
import inspect
import keyword
import math
import sys
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache, partial
from typing import Any, TypeVar

from .arrays import NumPy, library_of, main_library
from .device import Vendor
from .errors import ArgumentError, CallError, KernelFault
from .inference import Inference
from .launching import HOST_ARRAYS, Argument, launch
from .outputs import Plan, Request, make_plan, takes
from .signature import FORMATS, Parameter, Signature
from .tensors import Spec, Tensor
from .values import DTYPE_TYPES, NUMBERS, checked_value

_Self = TypeVar("_Self", bound="Function")
_Result = TypeVar("_Result")
_REMEMBERED_PLANS = 256
# As torch_npu labels the tensors that it gives an aclnn function.
_FORMAT_BY_RANK = {3: "NCL", 4: "NCHW", 5: "NCDHW"}
_EMPTY = inspect.Parameter.empty


class Passed:
    """The arrays of one call, and the tensors that stand for them."""

    def __init__(self) -> None:
        self._written: list[tuple[NumPy, Any, Tensor]] = []

    def tensor(self, array: Any, takes_views: bool, is_written: bool, layout: str = "ND") -> Tensor:
        library = library_for(array)
        tensor = library.tensor(array, takes_views, is_written)
        tensor.format = layout
        if is_written:
            self._written.append((library, array, tensor))
        return tensor

    def write_back(self) -> None:
        for library, array, tensor in self._written:
            library.written(array, tensor.owner)


def library_for(array: Any) -> NumPy:
    if library := library_of(array):
        return library
    kind = "None" if array is None else f"a {type(array).__name__}"
    raise ArgumentError(f"it is a tensor, not {kind}", "Give a NumPy array or a torch tensor.")


def blamed(name: str, work: Callable[..., _Result], *arguments: Any) -> _Result:
    """Puts the name in front of a mistake's message."""
    try:
        return work(*arguments)
    except ArgumentError as error:
        error.message = f"{name}: {error.message}"
        raise


def python_name(name: str) -> str:
    name = "".join(letter if f"_{letter}".isidentifier() else "_" for letter in name)
    return (
        name
        if name.isidentifier() and not keyword.iskeyword(name)
        else f"{name}_"
        if name[:1].isalpha()
        else f"_{name}"
    )


class Function:
    """`inspect.signature` and `help` show its parameters."""

    def __init__(self, name: str, parameters: Sequence[inspect.Parameter], doc: str) -> None:
        self.__name__, self.__doc__ = name, doc
        self.__signature__ = inspect.Signature(parameters)
        self._formats: Mapping[str, str] = {}
        self._tensors: Mapping[str, str] = {}
        self._defaults = {each.name: each.default for each in parameters}
        self._positional = [each.name for each in parameters if each.kind != each.KEYWORD_ONLY]

    def __repr__(self) -> str:
        return f"<operator {self.__name__}{self.__signature__}>"

    def with_formats(self: _Self, /, **formats: str) -> _Self:
        """The same function, which says that these tensors have these formats, such as x="NHWC"."""
        for name, layout in formats.items():
            if name not in self._tensors:
                hint = f"Choose from: {', '.join(self._tensors)}."
                raise ArgumentError(f"{self.__name__} has no tensor '{name}'", hint)
            if layout not in FORMATS:
                raise ArgumentError(f"unknown format '{layout}'", f"Choose from: {', '.join(FORMATS)}.")
        other = copy.copy(self)
        other._formats = {**self._formats, **{self._tensors[name]: formats[name] for name in formats}}
        return other

    def _bind(self, arguments: Sequence[Any], keywords: Mapping[str, Any]) -> list[Any]:
        """A value for each parameter, in order. `Signature.bind` is slow, so it only words the mistakes."""
        given = dict(zip(self._positional, arguments, strict=False), **keywords)
        values = list({**self._defaults, **given}.values())
        fits = len(given) == len(arguments) + len(keywords) and len(values) == len(self._defaults)
        if not fits or any(value is _EMPTY for value in values):
            try:
                self.__signature__.bind(*arguments, **keywords)
            except TypeError as error:
                hint = f"It is {self.__name__}{self.__signature__}."
                raise ArgumentError(f"{self.__name__}: {error}", hint) from None
        for name in (name for name, value in zip(self._defaults, values, strict=True) if value is ...):
            hint = f"It is {self.__name__}{self.__signature__}."
            raise ArgumentError(f"{self.__name__}: missing a required argument: '{name}'", hint)
        return values

    def _explain(self, error: CallError, given: Mapping[str, Any]) -> None:
        """The operator's own code refused, so says what it was given."""
        if isinstance(error, KernelFault) or error.hint:
            return
        tensors = (f"{name} {_shown(value)}" for name, value in given.items() if value is not None)
        error.hint = f"It was given {', '.join(tensors)}.\n{self.__doc__}"


class Operator(Function):
    """Calls an operator as its OpDef declares it."""

    def __init__(self, vendor: Vendor, signature: Signature, name: str = "") -> None:
        self.vendor, self.signature = vendor, signature
        self._inputs, self._attributes = signature.inputs, signature.attributes
        self._made = [output for output in signature.outputs if not output.is_in_place]
        names = _distinct([p.name for p in (*self._inputs, *self._attributes)], taken={"out"})
        count = len(self._inputs)
        parameters = _positional(self._inputs, names[:count])
        parameters += [
            _declared(p, name, True) for p, name in zip(self._attributes, names[count:], strict=True)
        ]
        parameters.append(inspect.Parameter("out", inspect.Parameter.KEYWORD_ONLY, default=None))
        super().__init__(name or signature.name, parameters, _operator_doc(signature))
        self._tensors = {p.name: p.name for p in self._made} | {
            n: p.name for n, p in zip(names, self._inputs, strict=False)
        }
        self._inference = Inference(vendor, signature)
        self._remembered_plan = lru_cache(_REMEMBERED_PLANS)(partial(_plan, signature, self._inference))

    def infer(self, /, *arguments: Any, **keywords: Any) -> dict[str, Spec | list[Spec] | None]:
        """The outputs of this call, by name. A `Spec` may stand for any tensor."""
        _, _, plan = blamed(self.__name__, self._planned, self._bind(arguments, keywords))
        return {
            p.name: _one_or_list(p, specs)
            for p, specs in zip(self.signature.outputs, plan.outputs, strict=True)
        }

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        values = self._bind(arguments, keywords)
        try:
            return blamed(self.__name__, self._call, values)
        except CallError as error:
            self._explain(error, dict(zip(self._defaults, values, strict=True)))
            raise

    def _planned(self, values: Sequence[Any]) -> tuple[dict[str, list[Any]], dict[str, Any], Plan]:
        """The arrays and the attributes by name, and the plan. An array that is to be made is None."""
        count = len(self._inputs)
        arrays = {
            p.name: blamed(p.name, _arrays, p, value) for p, value in zip(self._inputs, values, strict=False)
        }
        attributes = {
            p.name: blamed(
                p.name, checked_value, p.type, p.default if value is None and p.is_optional else value
            )
            for p, value in zip(self._attributes, values[count:], strict=False)
        }
        arrays.update(self._given_outputs(values[-1], arrays))
        specs = {name: tuple(blamed(name, _spec, each) for each in items) for name, items in arrays.items()}
        is_needed = any(None in specs[output.name] for output in self._made)
        read = [
            p.name
            for p in self._inputs
            if is_needed and (p.is_read_by_tiling or p.name in self._inference.read_inputs)
        ]
        request = Request(
            tuple(specs[p.name] for p in self._inputs),  # type: ignore[misc]
            tuple(
                (name, tuple(map(_data, arrays[name]))) for name in read if all(map(library_of, arrays[name]))
            ),
            tuple(attributes.values()),
            tuple(specs[p.name] for p in self.signature.outputs),
        )
        # Values may be large, so a plan that rests on them is not kept.
        plan = self._remembered_plan.__wrapped__ if request.values else self._remembered_plan
        return arrays, attributes, plan(request, tuple(self._formats.items()))

    def _given_outputs(self, out: Any, inputs: Mapping[str, list[Any]]) -> dict[str, list[Any]]:
        made = self._made
        if out is None:
            out = [None] * len(made)
        elif len(made) == 1:
            out = [out]
        elif not made:
            raise ArgumentError(
                "out: it changes its inputs in place, and has no other output", "Leave out= out."
            )
        elif not isinstance(out, tuple | list) or len(out) != len(made):
            hint = "Give a tuple of as many, with None for each that is to be made."
            raise ArgumentError(f"out: its outputs are {', '.join(p.name for p in made)}", hint)
        outputs: dict[str, list[Any]] = {}
        for parameter, given in zip(made, out, strict=True):
            if parameter.is_list and given is None:
                given = next((len(inputs[p.name]) for p in self._inputs if p.is_list), None)
                if given is None:
                    hint = "Pass out= its tensors, or their number."
                    raise ArgumentError(f"nothing says how many tensors {parameter.name} has", hint)
            if given is None or (parameter.is_list and type(given) is int):
                outputs[parameter.name] = [None] * (1 if given is None else given)
            else:
                outputs[parameter.name] = blamed(parameter.name, _arrays, parameter, given)
        return outputs

    def _call(self, values: Sequence[Any]) -> Any:
        arrays, attributes, plan = self._planned(values)
        signature = self.signature
        library = main_library(each for items in arrays.values() for each in items if each is not None)
        passed, tensors, fresh = Passed(), {}, set()
        with library.current():
            for output, specs in zip(signature.outputs, plan.outputs, strict=True):
                items = arrays[output.name]
                for index in (index for index, item in enumerate(items) if item is None):
                    items[index] = library.empty(specs[index])
                    fresh.add(output.name)
            called = signature.generated or signature
            arguments: list[Argument] = []
            for parameter, declared in zip(signature.parameters, called.parameters, strict=True):
                name, kind = parameter.name, declared.type
                if name in attributes:
                    arguments.append((kind, attributes[name]))
                elif (
                    parameter.is_read_by_tiling
                    and not parameter.is_in_place
                    and (kind != "aclTensor" or called is signature)
                ):
                    arguments.append(blamed(name, _host_array, kind, arrays[name]))
                else:
                    takes_views = parameter.takes_views and called is not signature
                    how = (
                        takes_views,
                        parameter.is_in_place or name not in self._input_names,
                        plan.formats[name],
                    )
                    tensors[name] = [blamed(name, passed.tensor, each, *how) for each in arrays[name]]
                    for tensor in tensors[name]:
                        tensor.is_fresh = name in fresh
                    arguments.append((kind, _one_or_list(parameter, tensors[name])))
            reshaped = {t: p.name for p in signature.outputs if p.has_computed_shape for t in tensors[p.name]}
            launch(self.vendor, called, arguments, library.queue, reshaped)
            passed.write_back()
            results = [
                _one_or_list(p, list(map(_as_left, arrays[p.name], tensors[p.name])))
                for p in signature.outputs
            ]
        return _returned(results)

    @property
    def _input_names(self) -> set[str]:
        return {parameter.name for parameter in self._inputs}


class Api(Function):
    """Calls an aclnn function with its header's parameters, outputs among them. Returns those outputs."""

    def __init__(self, vendor: Vendor, signature: Signature, opdef: Signature | None = None) -> None:
        """`opdef` is the one that the toolkit made it from, if it did."""
        self.vendor, self.signature = vendor, signature
        names = _distinct([parameter.name for parameter in signature.parameters])
        outputs = ", ".join(output.name for output in signature.outputs)
        doc = f"Calls {signature}.\n\nReturns {outputs or 'nothing'}."
        super().__init__(signature.name, _positional(signature.parameters, names), doc)
        self._tensors = {
            n: p.name for n, p in zip(names, signature.parameters, strict=True) if p.holds_tensors
        }
        # A hand-written function follows strides itself.
        self._takes_views = [p.takes_views for p in opdef.parameters] if opdef else [True] * len(names)
        self._is_generated = opdef is not None

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        values = self._bind(arguments, keywords)
        try:
            return blamed(self.__name__, self._call, values)
        except CallError as error:
            self._explain(error, dict(zip(self._defaults, values, strict=True)))
            raise

    def _call(self, values: Sequence[Any]) -> Any:
        signature = self.signature
        given = list(zip(signature.parameters, values, self._takes_views, strict=True))
        arrays = {
            p.name: [] if v is None else blamed(p.name, _arrays, p, v) for p, v, _ in given if p.holds_tensors
        }
        library = main_library(each for items in arrays.values() for each in items)
        passed, tensors = Passed(), {}
        arguments: list[Argument] = []
        with library.current():
            for parameter, value, takes_views in given:
                name, kind = parameter.name, parameter.type
                # It may take a null that its header does not announce.
                if value is None and (kind == "char" or (kind.startswith("acl") and kind not in DTYPE_TYPES)):
                    arguments.append((kind, None))
                elif parameter.holds_tensors:
                    tensors[name] = [
                        blamed(name, self._tensor, passed, parameter, each, takes_views)
                        for each in arrays[name]
                    ]
                    arguments.append((kind, tensors[name] if parameter.is_list else tensors[name][0]))
                else:
                    arguments.append((kind, blamed(name, checked_value, kind, value)))
            reshaped = {
                t: p.name for p in signature.outputs if not p.is_list for t in tensors.get(p.name, ())
            }
            launch(self.vendor, signature, arguments, library.queue, reshaped)
            passed.write_back()
            left = (map(_as_left, arrays[p.name], tensors.get(p.name, ())) for p in signature.outputs)
            return _returned(
                [_one_or_list(p, list(each)) for p, each in zip(signature.outputs, left, strict=True)]
            )

    def _tensor(self, passed: Passed, parameter: Parameter, array: Any, takes_views: bool) -> Tensor:
        library = library_for(array)
        layout = self._formats.get(parameter.name) or _FORMAT_BY_RANK.get(array.ndim, "ND")
        tensor = passed.tensor(array, takes_views, parameter in self.signature.outputs, layout)
        if not tensor.is_written and not self._is_generated and library.is_writable(array):
            # A header does not say for sure what the function writes, so a copy's values all come back.
            if tensor.owner is array:
                tensor.is_written = True
            else:
                tensor = passed.tensor(array, takes_views, True, layout)
        return tensor


def _plan(
    signature: Signature, inference: Inference, request: Request, formats: tuple[tuple[str, str], ...]
) -> Plan:
    return make_plan(signature, inference, request, dict(formats))


def _arrays(parameter: Parameter, value: Any) -> list[Any]:
    if value is None and (parameter.is_optional or parameter.is_list):
        return []
    if parameter.is_list:
        if not isinstance(value, list | tuple) or isinstance(value, Spec):
            raise ArgumentError(
                f"it is a list of tensors, not a {type(value).__name__}", "Put them in a list."
            )
        items = list(value)
    elif parameter.is_read_by_tiling and isinstance(value, list | tuple) and not isinstance(value, Spec):
        items = [_array_of_values(parameter, value)]
    else:
        items = [value]
    for item in items:
        if not isinstance(item, Spec):
            library_for(item)
    return items


def _array_of_values(parameter: Parameter, values: Sequence[Any]) -> Any:
    dtype = next((each for each in HOST_ARRAYS if each in parameter.dtypes), parameter.dtypes[0])
    checked = checked_value(
        HOST_ARRAYS.get(dtype, "aclFloatArray" if "float" in dtype else "aclIntArray"), values
    )
    if numpy := sys.modules.get("numpy"):
        return numpy.array(checked, dtype)
    return sys.modules["torch"].tensor(checked, dtype=getattr(sys.modules["torch"], dtype), device="cpu")


def _host_array(kind: str, arrays: Sequence[Any]) -> Argument:
    """Tiling cannot read the device's memory, so the values go as an array on the host."""
    if not arrays:
        return kind, None
    shape, dtype = library_for(arrays[0]).spec(arrays[0])
    kind = kind if kind in NUMBERS else HOST_ARRAYS.get(dtype, "")
    if not kind or len(shape) > 1:
        raise ArgumentError(
            f"the tiling function reads it, so it needs one axis, and to be {' or '.join(HOST_ARRAYS)}",
            "Give it so, or call the operator's aclnn API.",
        )
    return kind, checked_value(kind, arrays[0].reshape(-1))


def _spec(array: Any) -> Spec | None:
    return array if array is None or isinstance(array, Spec) else library_for(array).spec(array)


def _data(array: Any) -> bytes:
    return library_for(array).data(array)


def _shown(value: Any) -> str:
    if isinstance(value, list | tuple) and any(map(library_of, value)):
        return f"[{', '.join(map(_shown, value))}]"
    if library_of(value):
        return f"{str(value.dtype).removeprefix('torch.')}{list(value.shape)}"
    return repr(value)


def _one_or_list(parameter: Parameter, items: Sequence[Any]) -> Any:
    return list(items) if parameter.is_list else items[0] if items else None


def _as_left(array: Any, tensor: Tensor) -> Any:
    """With the shape that the operator gave it."""
    if tensor.shape == tuple(array.shape):
        return array
    return tensor.owner.reshape(-1)[: math.prod(tensor.shape)].reshape(tensor.shape)


def _returned(results: Sequence[Any]) -> Any:
    return tuple(results) if len(results) > 1 else results[0] if results else None


def _distinct(names: Sequence[str], taken: frozenset[str] | set[str] = frozenset()) -> list[str]:
    result: list[str] = []
    for name in map(python_name, names):
        while name in taken or name in result:
            name += "_"
        result.append(name)
    return result


def _positional(parameters: Sequence[Parameter], names: Sequence[str]) -> list[inspect.Parameter]:
    """An optional one may come before one that is needed, which Python writes as a default for both."""
    declared: list[inspect.Parameter] = []
    for parameter, name in zip(parameters, names, strict=True):
        each = _declared(parameter, name, False)
        follows_default = declared and declared[-1].default is not _EMPTY
        declared.append(each.replace(default=...) if follows_default and each.default is _EMPTY else each)
    return declared


def _declared(parameter: Parameter, name: str, is_keyword: bool) -> inspect.Parameter:
    kind = inspect.Parameter.KEYWORD_ONLY if is_keyword else inspect.Parameter.POSITIONAL_OR_KEYWORD
    default = parameter.default if parameter.is_optional else _EMPTY
    return inspect.Parameter(name, kind, default=default, annotation=_annotation(parameter))


class _Words(str):
    def __repr__(self) -> str:
        return str(self)


def _annotation(parameter: Parameter) -> _Words:
    kind = parameter.type
    item = NUMBERS[kind][1].__name__ if kind in NUMBERS else "str" if kind == "char" else kind
    item = "dtype" if kind in DTYPE_TYPES else item.removeprefix("acl").removesuffix("List")
    return _Words(f"list[{item}]" if kind.endswith(("List", "Array")) else item)


def _operator_doc(signature: Signature) -> str:
    def output(parameter: Parameter) -> str:
        notes = {
            "in place": parameter.is_in_place,
            "its kernel decides its shape": parameter.has_computed_shape,
        }
        said = ", ".join(filter(notes.get, notes))
        return f"{parameter.name} ({said})" if said else parameter.name

    returned = ", ".join(map(output, signature.outputs)) or "nothing"
    return "\n  ".join(
        [f"Calls the operator {signature.name}, and returns {returned}. It takes:", *takes(signature)]
    )
