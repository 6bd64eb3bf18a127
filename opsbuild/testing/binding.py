"""Matches a trial to an operator's parameters, and makes its inputs."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import msgspec
import numpy as np

from opsbuild.call.arguments import Argument, Tensor, argument_for, tensors_of
from opsbuild.call.layout import Layout
from opsbuild.call.runtime.values import NUMBERS
from opsbuild.call.signature import Parameter, Signature
from opsbuild.dtypes import DTYPES, Array, find_dtype
from opsbuild.errors import UsageError
from opsbuild.testing.arithmetic import evaluate
from opsbuild.testing.inputs import exact_array, fitting_dtype, random_array, read_array
from opsbuild.testing.tolerances import Allowance, allowance_for, with_case_tolerances
from opsbuild.testing.trials import MAX_ELEMENTS, Case, Input, Output, Trial, as_inputs, blaming, check_shape

_Given = TypeVar("_Given")


class Unmade(NamedTuple):
    """An input that a function is still to make."""

    parameter: Parameter
    place: int
    """In its list."""
    spec: Input


@dataclass(frozen=True, eq=False)
class Binding:
    trial: Trial
    signature: Signature
    inputs: Mapping[Parameter, Argument]
    """With the attributes, in order: what the golden function gets."""
    listed_outputs: Mapping[Parameter, Output]
    unmade: tuple[Unmade, ...] = ()
    allowances: Mapping[tuple[Parameter, str], Allowance] = field(default_factory=dict)
    """By output and dtype, in place of the case's."""

    def allowance(self, parameter: Parameter, expected: Array, is_old: bool) -> Allowance:
        if own := self.allowances.get((parameter, expected.dtype.name)):
            return own
        output = with_case_tolerances(self.outputs[parameter], expected, self.trial.case)
        return allowance_for(expected, output, is_old)

    @cached_property
    def outputs(self) -> dict[Parameter, Output]:
        """In the order in which the golden function returns them, with the dtypes that the OpDef gives."""
        return {
            parameter: msgspec.structs.replace(
                output, dtype=output.dtype or _declared_dtype(self.signature, parameter, self.inputs)
            )
            for parameter, output in self.listed_outputs.items()
        }

    @property
    def compared(self) -> list[Parameter]:
        return [
            p for p, output in self.listed_outputs.items() if not (output.ignore or self.trial.case.refusal)
        ]


class _Scalar(msgspec.Struct, forbid_unknown_fields=True):
    value: bool | int | float
    dtype: str


def bind(trial: Trial, signature: Signature, opdef: Signature | None = None) -> Binding:
    """`opdef` tells what a header does not: which tensors are inputs, and what `out` is called."""
    case = trial.case
    specs = _by_parameter(case, signature, "inputs", case.inputs)
    outputs_by_name = {_output_name(name, signature, opdef): each for name, each in case.outputs.items()}
    if len(outputs_by_name) < len(case.outputs):
        raise UsageError(f"{case.file}: {case.key}.outputs: two of them name the same one", "Keep one.")
    listed = _by_parameter(case, signature, "outputs", outputs_by_name)
    attributes = _by_parameter(case, signature, "attributes", case.attributes)
    changed = [p for p, given in specs.items() if any(spec.in_place for spec in as_inputs(given))]
    listed = {**dict.fromkeys(changed, Output()), **listed}
    if signature.launch == "opdef":
        results = list(dict.fromkeys([*signature.outputs, *listed]))
        only_outputs = [p for p in signature.outputs if not p.is_in_place and p not in specs]
    else:
        apparent = [p for p in signature.outputs if p.is_in_place or p not in specs]
        results = [p for p in signature.parameters if p in listed or p in apparent]
        only_outputs = [p for p in results if not p.is_in_place and p not in specs]
        only_outputs = [
            p for p in only_outputs if p in signature.outputs or p not in _inputs_of(signature, opdef)
        ]

    generator = np.random.default_rng(trial.seed)
    inputs: dict[Parameter, Argument] = {}
    for parameter in (each for each in signature.parameters if each not in only_outputs):
        section = "inputs" if parameter.holds_tensors else "attributes"
        with blaming(case.file, f"{case.key}.{section}.{parameter.name}"):
            if parameter.holds_tensors:
                spec = specs.get(parameter, None if parameter.is_optional else Input())
                inputs[parameter] = _input(trial, parameter, spec, generator)
            else:
                given = {parameter: _attribute(trial, parameter, attributes.get(parameter))}
                inputs[parameter] = argument_for(
                    signature, parameter, given if parameter in attributes else {}
                )

    outputs = {
        parameter: output
        for parameter in results
        if (output := listed.get(parameter, Output())) and inputs.get(parameter, True) is not None
    }
    for parameter in (p for p in results if p.is_in_place or p in changed):
        if parameter not in outputs and inputs.get(parameter) is not None:
            raise UsageError(
                f"{case.file}: {case.key}.outputs.{parameter.name}: it is null, but changes in place",
                "Write {} to compare it, or {ignore: true}.",
            )
    if not outputs:
        raise UsageError(f"{case.file}: {case.key}.outputs: nothing is left to check", f"It is {signature}.")
    unmade = tuple(
        Unmade(parameter, place, spec)
        for parameter in inputs
        for place, spec in enumerate(as_inputs(specs.get(parameter)))
        if spec.function
    )
    return Binding(trial, signature, inputs, outputs, unmade)


def tensor_from(trial: Trial, spec: Input, values: Array) -> Tensor:
    """`values` come from a file or a function."""
    check_shape(values.shape)
    if spec.shape is not None and values.shape != (shape := trial.evaluated(spec.shape)):
        raise UsageError(
            f"its values have the shape {list(values.shape)}, not {list(shape)}", "Correct either."
        )
    return _laid_out(trial, spec, exact_array(values, fitting_dtype(values, spec.dtype, trial.dtype)))


def layout_of(trial: Trial, spec: Input | Output, shape: tuple[int, ...]) -> Layout | None:
    (offset,) = trial.evaluated([spec.offset])
    if spec.strides is None:
        return Layout.contiguous(shape, offset) if offset else None
    if len(spec.strides) != len(shape):
        raise UsageError(
            f"it has {len(shape)} axes and {len(spec.strides)} strides", "Give one for each axis."
        )
    layout = Layout(shape, trial.evaluated(spec.strides), offset)
    if layout.span > MAX_ELEMENTS:
        raise UsageError(f"it spans more than {MAX_ELEMENTS} elements", "Use smaller strides.")
    return layout


def _found(signature: Signature, name: str) -> Parameter | None:
    with suppress(UsageError):
        return signature.parameter(name)
    return None


def _inputs_of(api: Signature, opdef: Signature | None) -> list[Parameter | None]:
    return [_found(api, p.name) for p in opdef.parameters if p not in opdef.outputs] if opdef else []


def _output_name(name: str, api: Signature, opdef: Signature | None) -> str:
    """A generated API calls a single output `out`, whatever its OpDef calls it."""
    is_only_output = opdef is not None and (_found(opdef, name),) == opdef.outputs
    return "out" if is_only_output and not _found(api, name) and _found(api, "out") else name


def _by_parameter(
    case: Case, signature: Signature, section: str, given: Mapping[str, _Given]
) -> dict[Parameter, _Given]:
    found = {}
    for name, value in given.items():
        with blaming(case.file, f"{case.key}.{section}.{name}"):
            parameter = signature.parameter(name)
            if parameter.holds_tensors == (section == "attributes"):
                right = "inputs" if parameter.holds_tensors else "attributes"
                raise UsageError(f"its type is {parameter.type}", f"Give it under `{right}`.")
            found[parameter] = value
    return found


def _input(
    trial: Trial,
    parameter: Parameter,
    given: Input | tuple[Input, ...] | None,
    generator: np.random.Generator,
) -> Argument:
    if given is None:
        return None
    if isinstance(given, tuple) and not parameter.is_list:
        raise UsageError("it is one tensor, not a list", "Write such as {shape: [8, 16]}.")
    tensors = [_tensor(trial, spec, generator) for spec in as_inputs(given)]
    return tensors if parameter.is_list else tensors[0]


def _tensor(trial: Trial, spec: Input, generator: np.random.Generator) -> Tensor:
    dtype = find_dtype(spec.dtype or trial.dtype)
    if spec.function:
        return Tensor(np.empty(0, dtype.numpy))
    if spec.file is not None:
        return tensor_from(trial, spec, read_array(trial.case.file.parent / spec.file, spec.dtype))
    if spec.values is not None:
        return _laid_out(trial, spec, exact_array(spec.values, dtype))
    if (shape := trial.shape_of(spec)) is None:
        raise UsageError("it has no shape", "Give the case or this input a `shape`.")
    return _laid_out(trial, spec, random_array(shape, dtype, spec.range or trial.case.range, generator))


def _laid_out(trial: Trial, spec: Input, array: Array) -> Tensor:
    layout = layout_of(trial, spec, array.shape)
    if layout is None:
        return Tensor(array, spec.format)
    # Elements that share a place, as with a stride of 0, must have one value.
    shared = layout.gather(layout.scatter(array))
    if (spec.values is not None or spec.file or spec.function) and shared.tobytes() != array.tobytes():
        raise UsageError(
            "its strides put different values in one place", "Correct the strides or the values."
        )
    return Tensor(shared, spec.format, layout)


def _attribute(trial: Trial, parameter: Parameter, given: Any) -> Any:
    if given is None:
        return None
    is_scalar = parameter.type.startswith("aclScalar")
    if not is_scalar and (parameter.type not in NUMBERS or NUMBERS[parameter.type][1] is not int):
        return given
    convert = _scalar if is_scalar else _integer
    return [convert(item, trial) for item in given] if isinstance(given, list) else convert(given, trial)


def _integer(given: Any, trial: Trial) -> Any:
    """A word is arithmetic on the case's sizes, or stands for a dtype's number."""
    if not isinstance(given, str):
        return given
    sizes = dict(trial.sizes)
    return DTYPES[given].acl if given in DTYPES and given not in sizes else evaluate(given, sizes)


def _scalar(given: Any, trial: Trial) -> Any:
    fields = given if isinstance(given, dict) else {"value": given}
    try:
        scalar = msgspec.convert({"dtype": trial.dtype, **fields}, _Scalar)
    except msgspec.ValidationError as error:
        raise UsageError(str(error), "Write a number, or such as {value: 2, dtype: int64}.") from None
    return exact_array(scalar.value, find_dtype(scalar.dtype))


def _declared_dtype(
    signature: Signature, output: Parameter, inputs: Mapping[Parameter, Argument]
) -> str | None:
    """If the OpDef has only one for these inputs."""
    given = {
        p: tensor.array.dtype.name for p, argument in inputs.items() for tensor in tensors_of(argument)[:1]
    }
    dtypes = {row[output] for row in signature.combinations(given) if output in row}
    return dtypes.pop() if len(dtypes) == 1 else None
