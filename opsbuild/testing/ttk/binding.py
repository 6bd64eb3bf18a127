"""Matches a row's tensors and attributes to an operator's parameters, and makes its inputs."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from opsbuild.call.arguments import Argument, Tensor, argument_for
from opsbuild.call.descriptions import Description
from opsbuild.call.layout import Layout
from opsbuild.call.runtime.values import NUMBERS
from opsbuild.call.signature import Parameter, Signature, plain_name
from opsbuild.dtypes import DTYPES, Array, dtype_name
from opsbuild.errors import UsageError
from opsbuild.testing.binding import Binding
from opsbuild.testing.trials import Output, Trial, blaming
from opsbuild.testing.ttk.row import Operand, Row, RowTensor, flat
from opsbuild.testing.ttk.values import drawn, written_out

Placed = dict[Parameter, list[RowTensor]]
"""The tensors of each parameter. One that is left out has none."""

_ACL_DTYPES = {dtype.acl: name for name, dtype in DTYPES.items()}


def place(row: Row, signature: Signature) -> tuple[Placed, Placed]:
    """The inputs, and the outputs. What changes in place is in both."""
    if row.launch == "opdef":
        _check_outputs(row, signature)
        return _zipped("input_shapes", signature.inputs, row.inputs), _zipped(
            "output_shapes", signature.outputs, row.outputs
        )
    parameters = [each for each in signature.parameters if each.holds_tensors]
    tensors = _zipped("tensor_view_shapes", parameters, row.inputs)
    places = [index for index in row.output_places if index is not None]
    if not all(-len(row.inputs) <= index < len(row.inputs) for index in places):
        raise UsageError("output_tensor_indexes names a tensor that is not there", f"It is {signature}.")
    outputs = [parameters[index % len(row.inputs)] for index in places] or signature.outputs
    changed = [p for index, p in enumerate(parameters) if p.is_in_place or index in row.in_place]
    inputs = {p: own for p, own in tensors.items() if p in changed or p not in outputs}
    return inputs, {p: tensors[p] for p in dict.fromkeys([*outputs, *changed])}


def descriptions_of(row: Row, signature: Signature) -> dict[Parameter, list[Description]]:
    """TTK hands the tiling function each tensor as the row writes it."""
    inputs, outputs = place(row, signature) if row.launch == "opdef" else ({}, {})
    return {p: [each.description for each in own] for p, own in (*outputs.items(), *inputs.items()) if own}


def undeclared_dtypes(row: Row, signature: Signature) -> str:
    """The row's dtypes, if the OpDef has no such combination."""
    inputs, outputs = place(row, signature)
    dtypes = {p: own[0].written_dtype for p, own in {**outputs, **inputs}.items() if own and p.dtypes}
    is_taken = not dtypes or signature.combinations(dtypes)
    return "" if is_taken else ", ".join(f"{p.name} {dtypes[p]}" for p in signature.parameters if p in dtypes)


def attributes_of(row: Row, signature: Signature) -> tuple[dict[Parameter, Any], dict[str, Any]]:
    """Those that name a parameter, and the others, which only the golden function gets."""
    by_name = {plain_name(p.name): p for p in signature.parameters} if row.launch == "aclnn" else {}
    exact = {p.name: p for p in signature.parameters}
    if row.launch == "opdef":
        for parameter in (p for p in signature.parameters if p.name not in row.attributes):
            spelt = [name for name in _other_spellings(parameter.name) if name in row.attributes]
            exact.update((name, parameter) for name in spelt[:1] if name not in exact)
    found = {name: exact.get(name) or by_name.get(plain_name(name)) for name in row.attributes}
    return (
        {parameter: row.attributes[name] for name, parameter in found.items() if parameter},
        {name: row.attributes[name] for name, parameter in found.items() if not parameter},
    )


def _other_spellings(name: str) -> list[str]:
    """That TTK takes for a kernel's parameter. CANN's Python adds the suffix to a name."""
    aliases = {"axis": ["axes"], "axes": ["axis"]}.get(name, [])
    return [*aliases, *(f"{each}_in__" for each in (name, *aliases))]


def bind_row(trial: Trial, row: Row, signature: Signature) -> Binding:
    case, generator = trial.case, np.random.default_rng(trial.seed)
    with blaming(case.file, case.key):
        tensors, outputs = place(row, signature)
        scalars = _zipped(
            "scalar_dtypes", [p for p in signature.attributes if "Scalar" in p.type], row.scalars
        )
        if not any(outputs.values()):
            raise UsageError("it has no output to check", f"It is {signature}.")
    given, _ = attributes_of(row, signature)
    inputs: dict[Parameter, Argument] = {}
    for parameter in (p for p in signature.parameters if p in tensors or not p.holds_tensors):
        with blaming(case.file, f"{case.key}: {parameter.name}"):
            value = given.get(parameter)
            if parameter.holds_tensors or scalars.get(parameter):
                specs = tensors.get(parameter) or scalars.get(parameter, [])
                arrays = _arrays(specs, value, parameter.is_list, generator)
                made = list(map(laid_out, specs, arrays)) if parameter.holds_tensors else arrays
                value = made if parameter.is_list and made else next(iter(made), None)
            else:
                value = _attribute(parameter, value)
            inputs[parameter] = argument_for(signature, parameter, {parameter: value})
    listed = {p: _output(p, own, p in tensors) for p, own in outputs.items() if own}
    return Binding(trial, signature, inputs, listed)


def laid_out(spec: RowTensor, array: Array) -> Tensor:
    if spec.strides is None and not spec.offset:
        return Tensor(array, spec.array_format)
    layout = Layout(array.shape, spec.strides or Layout.contiguous(array.shape).strides, spec.offset)
    # Elements that share a place, as with a stride of 0, must have one value.
    return Tensor(layout.gather(layout.scatter(array)), spec.format, layout)


def _zipped(column: str, parameters: Sequence[Parameter], operands: Sequence[Operand]) -> Placed:
    names = ", ".join(each.name for each in parameters) or "nothing"
    if any(operand is not None for operand in operands[len(parameters) :]):
        hint = "Give one for each. Write a list as one more level: (((2, 3), (4, 3)),)."
        raise UsageError(f"{column} has {len(operands)} entries, for {names}", hint)
    placed = {p: flat(operands[index : index + 1]) for index, p in enumerate(parameters)}
    for parameter, tensors in placed.items():
        if len(tensors) > 1 and not parameter.is_list:
            raise UsageError(f"{column} has a list for {parameter.name}", "It is one tensor.")
    return placed


def _check_outputs(row: Row, signature: Signature) -> None:
    """The runtime takes both facts from the OpDef."""
    for index, overwritten in enumerate(row.in_place):
        output, source = signature.outputs[index:][:1], signature.inputs[overwritten or 0 :][:1]
        if overwritten is not None and (not output or output != source):
            raise UsageError(
                f"output_inplace_indexes: the OpDef's output {index} is not its input {overwritten}",
                "Give both the same name there, or empty the cell.",
            )
    computed = {index for index, output in enumerate(signature.outputs) if output.has_computed_shape}
    for unknown in set(row.computed_shapes) - computed - {None}:
        raise UsageError(
            f"output_shape_unknown_indexes: the OpDef's output {unknown} has no computed shape",
            "Add OutputShapeDependOnCompute() there, or empty the cell.",
        )


def _arrays(
    specs: Sequence[RowTensor], values: Any, is_list: bool, generator: np.random.Generator
) -> list[Array]:
    if values is None:
        return [drawn(spec, generator) for spec in specs]
    each = values if is_list and isinstance(values, tuple) else (values,)
    if specs and len(each) not in (1, len(specs)):
        raise UsageError(f"it has {len(specs)} tensors, and values for {len(each)}", "Correct either.")
    return [written_out(spec, each[index % len(each)]) for index, spec in enumerate(specs)]


def _attribute(parameter: Parameter, value: Any) -> Any:
    """TTK converts a value to the parameter's type. Here that happens only where nothing is lost."""
    if value is None or parameter.type not in NUMBERS:
        return (
            _ACL_DTYPES.get(value, value)
            if "DataType" in parameter.type and isinstance(value, int)
            else value
        )
    wanted = NUMBERS[parameter.type][1]

    def converted(item: Any) -> Any:
        if wanted is int and isinstance(item, str) and dtype_name(item) in DTYPES:
            return DTYPES[dtype_name(item)].acl
        is_exact = item in (0, 1) or (wanted is int and isinstance(item, float) and item.is_integer())
        return wanted(item) if is_exact and not isinstance(item, complex) else item

    if parameter.type.endswith("Array"):
        return [converted(item) for item in (value if isinstance(value, tuple) else (value,))]
    return converted(value)


def _output(parameter: Parameter, tensors: Sequence[RowTensor], is_input: bool) -> Output:
    first = tensors[0]
    if parameter.is_list and any(t.strides or t.offset or t.format != first.format for t in tensors):
        raise UsageError(
            f"opsbuild does not model strides, offsets or mixed formats in the list {parameter.name}",
            "Make its tensors contiguous, and of one format.",
        )
    if is_input:
        return Output(first.dtype)
    return Output(first.dtype, format=first.array_format, strides=first.strides, offset=first.offset)
