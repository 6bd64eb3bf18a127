"""Gets the inputs and the right results of rows, from the functions that their operator registers for TTK."""

import json
import shutil
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np

from opsbuild.call.arguments import Argument, Tensor, tensors_of
from opsbuild.call.signature import Parameter, Signature
from opsbuild.dtypes import Array, DType, dtype_of, find_dtype, savable
from opsbuild.errors import OpsbuildError, UsageError
from opsbuild.testing.binding import Binding
from opsbuild.testing.functions import Functions
from opsbuild.testing.golden import Expected
from opsbuild.testing.trials import MAX_ELEMENTS, Case, Trial, blaming
from opsbuild.testing.ttk.binding import attributes_of, bind_row, laid_out, place
from opsbuild.testing.ttk.row import Closeness, Operand, Row, RowTensor
from opsbuild.testing.ttk.standards import allowance_for

Prepared = tuple[Binding, Expected] | OpsbuildError


def prepare_rows(
    trials: Sequence[Trial], signature_of: Callable[[Case], Signature], functions: Functions
) -> list[Prepared]:
    """One process serves them all, since imports may take seconds. A mistake fails only its row."""
    shutil.rmtree(functions.folder, ignore_errors=True)
    prepared: dict[int, Prepared] = {}
    waiting: list[tuple[int, _Question]] = []
    for index, trial in enumerate(trials):
        assert trial.case.row, "these are rows"
        try:
            binding = bind_row(trial, trial.case.row, signature_of(trial.case))
        except UsageError as error:
            prepared[index] = error
            continue
        except MemoryError:
            prepared[index] = OpsbuildError("its inputs do not fit in memory", "Lower --max-elements.")
            continue
        waiting.append((index, _Question(binding, trial.case.row, functions.folder / str(index))))
        waiting[-1][1].write()
    while waiting:
        result = functions.run(Path(__file__).with_name("reference.py"), [q.folder for _, q in waiting])
        while waiting:
            index, question = waiting.pop(0)
            if not (question.folder / "answer.json").exists():
                prepared[index] = functions.cut_short("golden function's", result)
                break
            try:
                prepared[index] = question.answered(functions)
            except UsageError as error:
                prepared[index] = error
    shutil.rmtree(functions.folder, ignore_errors=True)
    return [prepared[index] for index in range(len(trials))]


class _Question:
    def __init__(self, binding: Binding, row: Row, folder: Path) -> None:
        self.binding, self.row, self.folder = binding, row, folder
        self.inputs, self.outputs = place(row, binding.signature)

    def write(self) -> None:
        row, binding, signature = self.row, self.binding, self.binding.signature
        self.folder.mkdir(parents=True)
        given, attributes = attributes_of(row, signature)
        if row.launch == "opdef":
            values = {p: binding.inputs[p] for p in signature.inputs[: len(row.inputs)]}
            attributes.update({p.name: value for p, value in given.items() if not p.holds_tensors})
        else:
            values = {
                p: binding.inputs[p] if p in binding.inputs else self._blank(p) for p in signature.parameters
            }
        request = {
            "launch": row.launch,
            "hooks": {name: hook and [str(hook.file), hook.name] for name, hook in vars(row.hooks).items()},
            "values": {p.name: self._written(value, p.name) for p, value in values.items()},
            "tensors": [p.name for p in values if p.holds_tensors],
            "only_outputs": [p.name for p in values if p not in binding.inputs],
            "attributes": attributes,
            "facts": {**_facts(row), "testcase_name": binding.trial.case.name},
            "seed": zlib.crc32(repr(binding.trial.seed).encode()),
            "max_elements": max(MAX_ELEMENTS, row.elements),
        }
        (self.folder / "request.json").write_text(json.dumps(request, default=repr, skipkeys=True))

    def answered(self, functions: Functions) -> tuple[Binding, Expected]:
        answer, case = json.loads((self.folder / "answer.json").read_text()), self.binding.trial.case
        with blaming(case.file, f"{case.key}: {case.golden}"):
            if missing := answer.get("missing_module"):
                raise UsageError(functions.lacking(missing))
            if "error" in answer:
                raise UsageError(answer["error"].encode(errors="backslashreplace").decode())
            binding = replace(
                self.binding, inputs={**self.binding.inputs, **self._customized(answer["inputs"])}
            )
            arrays = dict(self._results(binding, answer["results"]))
            closeness = list(self.row.closeness) * (len(self.outputs) if len(self.row.closeness) == 1 else 1)
            allowances = {
                (parameter, array.dtype.name): allowance_for(dtype_of(array), answer["tolerance"], own)
                for parameter, own in zip(
                    self.outputs, closeness + [Closeness()] * len(self.outputs), strict=False
                )
                for array in arrays.get(parameter, ())
            }
        rooms = {
            p: [spec.shape for spec in specs]
            for p, specs in self.outputs.items()
            if self.row.launch == "aclnn" or p.has_computed_shape
        }
        return replace(binding, allowances=allowances), Expected(arrays, rooms=rooms)

    def _blank(self, output: Parameter) -> Argument:
        tensors = [Tensor(np.zeros(s.shape or (), find_dtype(s.dtype).numpy)) for s in self.outputs[output]]
        return tensors if output.is_list else next(iter(tensors), None)

    def _written(self, argument: object, name: str) -> dict[str, Any]:
        if isinstance(argument, list):
            return {"items": [self._written(item, f"{name}.{i}") for i, item in enumerate(argument)]}
        if isinstance(argument, DType):
            return {"torch_dtype": argument.name}
        if not isinstance(argument, Tensor | np.generic):
            return {"value": argument}
        array = argument.array if isinstance(argument, Tensor) else np.asarray(argument)
        dtype = dtype_of(array)
        np.save(self.folder / f"{name}.npy", savable(array))
        return {"file": f"{name}.npy", "dtype": dtype.library_name, "library": dtype.library}

    def _customized(self, files: dict[str, list[str | None]]) -> dict[Parameter, Argument]:
        inputs: dict[Parameter, Argument] = {}
        for parameter, specs in self.inputs.items():
            if specs and parameter.name in files:
                arrays = (np.load(self.folder / file) for file in files[parameter.name] if file)
                tensors = [_as_input(parameter, *each) for each in zip(specs, arrays, strict=True)]
                inputs[parameter] = tensors if parameter.is_list else tensors[0]
        return inputs

    def _results(self, binding: Binding, files: list[str | None]) -> Iterator[tuple[Parameter, list[Array]]]:
        """Like TTK, it drops any beyond the row's outputs. One that the row leaves out may have a place."""
        has_gaps = len(files) >= sum(max(1, len(specs)) for specs in self.outputs.values())
        rest = iter(files)
        for parameter, specs in self.outputs.items():
            before = [tensor.array.shape for tensor in tensors_of(binding.inputs.get(parameter))]
            own = [next(rest, None) for _ in range(len(specs) or has_gaps)][: len(specs)]
            if None in own or (before and len(before) != len(own) > 0):
                raise UsageError(
                    f"it returned too few arrays: {parameter.name} needs {len(before or specs)}",
                    "Return a list with one for each tensor of each output.",
                )
            results = [np.load(self.folder / file) for file in own if file]
            shapes = before or [spec.shape if self.row.launch == "aclnn" else None for spec in specs]
            if specs:
                yield (
                    parameter,
                    [_as_result(parameter, *each) for each in zip(specs, results, shapes, strict=True)],
                )
            for result, shape in zip(results, before, strict=False):
                if result.size != np.prod(shape):
                    raise UsageError(
                        f"{parameter.name} is changed in place, but its result is {list(result.shape)}"
                    )


def _as_input(parameter: Parameter, spec: RowTensor, array: Array) -> Tensor:
    if spec.strides and array.shape != spec.shape:
        raise UsageError(f"its input function changed the shape of {parameter.name}, which has strides")
    return laid_out(spec, array.astype(find_dtype(spec.dtype).numpy))


def _as_result(parameter: Parameter, spec: RowTensor, result: Array, shape: tuple[int, ...] | None) -> Array:
    """Rounded to the output's dtype, and in `shape` if it has as many elements."""
    dtype = find_dtype(spec.dtype)
    with np.errstate(all="ignore"):
        rounded = (result if dtype.kind == "complex" else result.real).astype(dtype.numpy)
    loses_a_part = dtype.kind == "float" and result.dtype.kind == "c" and result.imag.any()
    if loses_a_part or not (dtype.is_inexact or np.array_equal(rounded, result)):
        raise UsageError(f"its result for {parameter.name} does not fit {dtype.name}", "Return that dtype.")
    return rounded.reshape(shape) if shape is not None and rounded.size == np.prod(shape) else rounded


def _facts(row: Row) -> dict[str, Any]:
    """The keywords that TTK gives a golden function besides the attributes."""

    def of(operands: Sequence[Operand], fact: str) -> list[Any]:
        return [
            of(each, fact) if isinstance(each, tuple) else each and attrgetter(fact)(each)
            for each in operands
        ]

    facts: dict[str, Any] = dict(row.soc_facts)
    if row.launch == "aclnn":
        facts |= {"tensor_dtypes": of(row.inputs, "dtype"), "tensor_formats": of(row.inputs, "format")}
        return {**facts, "scalar_dtypes": of(row.scalars, "dtype"), "use_torch": True}
    for side, operands in (("input", row.inputs), ("output", row.outputs)):
        facts |= {
            f"{side}_dtypes": of(operands, "written_dtype"),
            f"{side}_formats": of(operands, "format"),
            f"{side}_ori_formats": of(operands, "description.original_format"),
            f"{side}_ori_shapes": of(operands, "written_original_shape"),
        }
    return {**facts, "input_ranges": of(row.inputs, "bounds")}
