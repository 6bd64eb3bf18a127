"""Gets the right results of trials from the user's golden functions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from opsbuild.call.arguments import tensors_of
from opsbuild.call.signature import Parameter
from opsbuild.dtypes import Array, dtype_of, find_dtype
from opsbuild.testing.binding import Binding
from opsbuild.testing.functions import Answer, Functions, Request
from opsbuild.testing.inputs import fitting_dtype
from opsbuild.testing.ttk.cross_check import CrossCheck


@dataclass(frozen=True, eq=False)
class Expected:
    arrays: Mapping[Parameter, list[Array]]
    """For each output's tensors, rounded to their dtypes. If it is not compared, only shapes count."""
    overflowed: bool = False
    """In the golden function, or in that rounding."""
    error: str = ""
    """Why there are no arrays."""
    rooms: Mapping[Parameter, list[tuple[int, ...] | None]] = field(default_factory=dict)
    """The shapes with which an output goes in, where its kernel may leave it a smaller one."""
    cross_checks: Mapping[tuple[Parameter, int], CrossCheck] = field(default_factory=dict)
    """By output and place in its list. They decide in place of the tolerance."""
    is_reviewed: bool = False
    """A TTK spec's own functions get the outputs first."""


def expected_results(bindings: Sequence[Binding], functions: Functions) -> list[Expected]:
    requests = {binding: request for binding in bindings if (request := _request(binding)).results}
    answers = dict(zip(requests, functions.call(list(requests.values())), strict=True))
    return [_expected(binding, answers.get(binding, Answer())) for binding in bindings]


def _request(binding: Binding) -> Request:
    """It need not return an output that is not compared, if the shape of that is known."""
    case = binding.trial.case
    results = {
        parameter.name: parameter.is_list
        for parameter, output in binding.outputs.items()
        if parameter in binding.compared or (output.shape is None and parameter not in binding.inputs)
    }
    arguments = {parameter.name: value for parameter, value in binding.inputs.items()}
    every = tuple(parameter.name for parameter in binding.outputs)
    return Request(case.file.parent, case.golden, arguments, results, all_results=every)


def _expected(binding: Binding, answer: Answer) -> Expected:
    if answer.error:
        return Expected({}, error=answer.error)
    trial, overflowed = binding.trial, answer.overflowed
    arrays: dict[Parameter, list[Array]] = {}
    for parameter, output in binding.outputs.items():
        before = [tensor.array for tensor in tensors_of(binding.inputs.get(parameter))]
        shape, results = trial.shape_of(output), answer.arrays.get(parameter.name)
        if results is None:
            blank = np.zeros(shape or (), find_dtype(output.dtype or trial.dtype).numpy)
            arrays[parameter] = before if parameter in binding.inputs else [blank]
            continue
        shapes = ", ".join(str(list(array.shape)) for array in results) or "no tensor"
        if shape is not None and any(array.shape != shape for array in results):
            return Expected(
                {}, error=f"the case gives {parameter.name} the shape {list(shape)}, not {shapes}"
            )
        if parameter not in binding.inputs:
            dtypes = [fitting_dtype(array, output.dtype, trial.dtype) for array in results]
        elif [array.shape for array in results] == [array.shape for array in before]:
            dtypes = [dtype_of(array) for array in before]
        else:
            return Expected({}, error=f"{parameter.name} is changed in place, but its result is {shapes}")
        arrays[parameter] = []
        for result, dtype in zip(results, dtypes, strict=True):
            with np.errstate(all="ignore"):
                rounded = result.astype(dtype.numpy)
            overflowed |= bool((np.isfinite(result) & ~np.isfinite(rounded)).any())
            arrays[parameter].append(rounded)
    return Expected(arrays, overflowed)
