"""An operator as a Python function, by its OpDef."""

import copy
import inspect
import sys
from collections.abc import Mapping, Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple

from .arrays import library_for, library_of, main_library
from .device import Vendor
from .errors import ArgumentError
from .functions import Function, Passed, are_blocked, arrays_of, blamed, one_or_list, results
from .inference import Inference
from .launching import launch
from .outputs import Plan, Request, make_plan
from .preparing import HOST_ARRAYS, Argument
from .presenting import distinct_names, keyword_only, operator_doc, positional, what_it_takes
from .signature import NZ, Parameter, Signature
from .tensors import Spec, Tensor, Use
from .values import NUMBERS, checked_value

_REMEMBERED_PLANS = 256


class _Planned(NamedTuple):
    arrays: dict[str, list[Any]]
    """One that is to be made is None."""
    values: dict[str, Any]
    """The attributes, and the inputs that the API takes as scalars."""
    plan: Plan


class Operator(Function):
    def __init__(self, vendor: Vendor, signature: Signature, name: str = "") -> None:
        self.vendor, self.signature = vendor, signature
        inputs, attributes = self._inputs, self._attributes = signature.inputs, signature.attributes
        self._made = [output for output in signature.outputs if not output.is_in_place]
        self._called = signature.generated or signature
        self._kinds = {
            p.name: own.type for p, own in zip(signature.parameters, self._called.parameters, strict=True)
        }
        self._written = {output.name for output in signature.outputs}
        names = distinct_names([each.name for each in (*inputs, *attributes)], taken={"out"})
        parameters = [
            *positional(inputs, names[: len(inputs)]),
            *map(keyword_only, attributes, names[len(inputs) :]),
            inspect.Parameter("out", inspect.Parameter.KEYWORD_ONLY, default=None),
        ]
        super().__init__(name or signature.name, parameters, operator_doc(signature))
        self._tensors = {each: p.name for each, p in zip(names, inputs, strict=False)}
        self._tensors.update((output.name, output.name) for output in self._made)
        self._inference = Inference(vendor, signature)
        self._plan = partial(make_plan, signature, self._inference)
        self._remembered_plan = lru_cache(_REMEMBERED_PLANS)(self._plan)

    def infer(self, /, *arguments: Any, **keywords: Any) -> dict[str, Spec | list[Spec] | None]:
        """The outputs of this call, by name. A `Spec` may stand for any tensor."""
        planned = blamed(self.__name__, lambda: self._planned(self._bind(arguments, keywords)))
        outputs = zip(self.signature.outputs, planned.plan.outputs, strict=True)
        return {output.name: one_or_list(output, specs) for output, specs in outputs}

    def changing(self, *names: str) -> "Operator":
        """The same function, for a kernel that writes these inputs though its OpDef does not say so."""
        for name in (name for name in names if name not in self._tensors):
            hint = f"Choose from: {', '.join(self._tensors)}."
            raise ArgumentError(f"{self.__name__} has no tensor '{name}'", hint)
        other = copy.copy(self)
        other._written = self._written | {self._tensors[name] for name in names}
        return other

    def _usage(self) -> str:
        return f"{super()._usage()}\n{what_it_takes(self.signature)}"

    def _planned(self, given: Sequence[Any]) -> _Planned:
        arrays, values = {}, {}
        for parameter, value in zip((*self._inputs, *self._attributes), given, strict=False):
            name, kind = parameter.name, self._kinds[parameter.name]
            if not parameter.holds_tensors:
                value = parameter.default if value is None else value
                values[name] = blamed(name, checked_value, parameter.type, value)
            elif kind.startswith("aclScalar"):
                is_absent = value is None and parameter.is_optional
                values[name] = None if is_absent else blamed(name, checked_value, kind, value)
            else:
                arrays[name] = blamed(name, _input_arrays, parameter, value)
        arrays.update(self._given_outputs(given[-1], arrays))
        specs = {name: tuple(blamed(name, _spec, each) for each in items) for name, items in arrays.items()}
        for scalar in (parameter for parameter in self._inputs if parameter.name in values):
            specs[scalar.name] = self._scalar_specs(scalar, values[scalar.name], specs)
        request = Request(
            tuple(specs[parameter.name] for parameter in self._inputs),
            self._read_values(arrays),
            tuple(values[parameter.name] for parameter in self._attributes),
            tuple(specs[parameter.name] for parameter in self.signature.outputs),
            tuple({**self._blocked(arrays), **self._formats}.items()),
        )
        # Values may be large, so a plan that rests on them is not kept.
        return _Planned(arrays, values, (self._plan if request.values else self._remembered_plan)(request))

    def _blocked(self, arrays: Mapping[str, list[Any]]) -> dict[str, str]:
        """The parameters that the OpDef allows in FRACTAL_NZ, and that are given so."""
        allowed = (p.name for p in self.signature.parameters if NZ in p.formats and p.name in arrays)
        return {name: NZ for name in allowed if blamed(name, are_blocked, arrays[name])}

    def _scalar_specs(
        self, scalar: Parameter, value: Any, specs: Mapping[str, Sequence[Any]]
    ) -> tuple[Any, ...]:
        """The API converts it to the dtype that goes with the tensors."""
        if value is None:
            return ()
        dtypes = {p: specs[p.name][0].dtype for p in self._inputs if specs.get(p.name)}
        dtype = next((row[scalar] for row in self.signature.combinations(dtypes)), scalar.dtypes[0])
        return (Spec((len(value),) if self._kinds[scalar.name].endswith("List") else (), dtype),)

    def _read_values(self, arrays: Mapping[str, list[Any]]) -> tuple[tuple[str, tuple[bytes, ...]], ...]:
        """Those of the inputs that inference may read."""
        read = self._inference.given_inputs if self._made else ()
        known = (name for name in read if name in arrays and all(map(library_of, arrays[name])))
        return tuple((name, tuple(library_for(each).data(each) for each in arrays[name])) for name in known)

    def _given_outputs(self, out: Any, inputs: Mapping[str, list[Any]]) -> dict[str, list[Any]]:
        made = self._made
        if out is None or len(made) == 1:
            out = [out] * len(made)
        elif not made:
            raise ArgumentError("out: it has only outputs that change in place", "Leave out= out.")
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
                outputs[parameter.name] = blamed(parameter.name, arrays_of, parameter, given)
        return outputs

    def _call(self, given: Sequence[Any]) -> Any:
        arrays, values, plan = self._planned(given)
        signature, is_generated = self.signature, self._called is not self.signature
        library = main_library(each for items in arrays.values() for each in items if each is not None)
        passed = Passed()
        # Unless the checker forbids it, a kernel may write any input, and then a copy must not hide that.
        read = Use.READ if self.vendor.is_checked or library.queue else Use.UNKNOWN
        tensors: dict[str, list[Tensor]] = {}
        arguments: list[Argument] = []
        with library.current():
            fresh = {name for name, items in arrays.items() if items and items[0] is None}
            for output, specs in zip(signature.outputs, plan.outputs, strict=True):
                if output.name in fresh:
                    arrays[output.name] = list(map(library.empty, specs))
            for parameter in signature.parameters:
                name, kind = parameter.name, self._kinds[parameter.name]
                use = Use.FILL if name in fresh else Use.WRITE if name in self._written else read
                if name in values:
                    arguments.append((kind, values[name]))
                elif kind in NUMBERS or (parameter.is_read_by_tiling and use is read and not is_generated):
                    arguments.append(blamed(name, _host_array, kind, arrays[name]))
                else:
                    layout = plan.formats[name]
                    how = (use, parameter.takes_views and is_generated and layout != NZ, layout)
                    tensors[name] = [blamed(name, passed.tensor, each, *how) for each in arrays[name]]
                    arguments.append((kind, one_or_list(parameter, tensors[name])))
            reshaped = {t: p.name for p in signature.outputs if p.has_computed_shape for t in tensors[p.name]}
            launch(self.vendor, self._called, arguments, library.queue, reshaped)
            passed.write_back()
            return results(signature.outputs, arrays, tensors)


def _input_arrays(parameter: Parameter, value: Any) -> list[Any]:
    """One that the tiling function reads may be a list of numbers."""
    if parameter.is_read_by_tiling and not parameter.is_list and type(value) in (list, tuple):
        dtype = next((each for each in HOST_ARRAYS if each in parameter.dtypes), parameter.dtypes[0])
        numbers = checked_value(
            HOST_ARRAYS.get(dtype, "aclFloatArray" if "float" in dtype else "aclIntArray"), value
        )
        if numpy := sys.modules.get("numpy"):
            return [numpy.array(numbers, dtype)]
        return [
            sys.modules["torch"].tensor(numbers, dtype=getattr(sys.modules["torch"], dtype), device="cpu")
        ]
    return arrays_of(parameter, value)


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


def _spec(array: Any) -> Any:
    return array if array is None or isinstance(array, Spec) else library_for(array).spec(array)
