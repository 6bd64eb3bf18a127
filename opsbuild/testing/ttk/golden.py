"""Gets the inputs and the right results of rows, from the functions that their operator registers for TTK."""

import json
import shutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from opsbuild.call.arguments import Argument, Tensor, tensors_of
from opsbuild.call.signature import Parameter, Signature
from opsbuild.dtypes import Array, dtype_of, find_dtype
from opsbuild.errors import OpsbuildError, UsageError
from opsbuild.testing.binding import Binding
from opsbuild.testing.functions import Functions
from opsbuild.testing.golden import Expected
from opsbuild.testing.trials import Case, Trial, blaming
from opsbuild.testing.ttk.binding import bind_row, laid_out, place
from opsbuild.testing.ttk.cross_check import CrossCheck
from opsbuild.testing.ttk.questions import ask, read_answer, request_of
from opsbuild.testing.ttk.row import Closeness, Row, RowTensor
from opsbuild.testing.ttk.standards import Declared, Ratios, allowance_for, ratios_for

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
        result = ask(functions, [question.folder for _, question in waiting])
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
        if row.launch == "opdef":
            values = {p: binding.inputs[p] for p in signature.inputs[: len(row.inputs)]}
        else:
            values = {
                p: binding.inputs[p] if p in binding.inputs else self._blank(p) for p in signature.parameters
            }
        request = {
            **request_of(binding, values, self.folder),
            "output_dtypes": [spec.dtype for specs in self.outputs.values() for spec in specs],
            "standard": row.standard,
        }
        (self.folder / "request.json").write_text(json.dumps(request, default=repr, skipkeys=True))

    def answered(self, functions: Functions) -> tuple[Binding, Expected]:
        case = self.binding.trial.case
        with blaming(case.file, f"{case.key}: {case.golden}"):
            answer = read_answer(self.folder, functions)
            binding = replace(
                self.binding, inputs={**self.binding.inputs, **self._customized(answer["inputs"])}
            )
            exact = dict(self._results(binding, answer["results"]))
            arrays = {
                p: [_as_result(p, *each) for each in zip(self.outputs[p], exact[p], strict=True)]
                for p in exact
            }
            declared = Declared(answer["tolerance"], self.row.standard)
            closeness = list(self.row.closeness) * (len(self.outputs) if len(self.row.closeness) == 1 else 1)
            allowances = {
                (parameter, array.dtype.name): allowance_for(dtype_of(array), declared, own)
                for parameter, own in zip(
                    self.outputs, closeness + [Closeness()] * len(self.outputs), strict=False
                )
                for array in arrays.get(parameter, ())
            }
            rivals = dict(self._results(binding, answer["rivals"])) if "rivals" in answer else {}
            cross_checks = {
                (p, index): _cross_check(p, exact[p][index], rival, limits)
                for p, own in rivals.items()
                for index, rival in enumerate(own)
                if (limits := ratios_for(dtype_of(arrays[p][index]), declared))
            }
        rooms = {
            p: [spec.shape for spec in specs]
            for p, specs in self.outputs.items()
            if self.row.launch == "aclnn" or p.has_computed_shape
        }
        expected = Expected(arrays, rooms=rooms, cross_checks=cross_checks, is_reviewed=answer["is_reviewed"])
        return replace(binding, allowances=allowances), expected

    def _blank(self, output: Parameter) -> Argument:
        tensors = [Tensor(np.zeros(s.shape or (), find_dtype(s.dtype).numpy)) for s in self.outputs[output]]
        return tensors if output.is_list else next(iter(tensors), None)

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
                yield parameter, list(map(_shaped, results, shapes))
            for result, shape in zip(results, before, strict=False):
                if result.size != np.prod(shape):
                    raise UsageError(
                        f"{parameter.name} is changed in place, but its result is {list(result.shape)}"
                    )


def _as_input(parameter: Parameter, spec: RowTensor, array: Array) -> Tensor:
    if spec.strides and array.shape != spec.shape:
        raise UsageError(f"its input function changed the shape of {parameter.name}, which has strides")
    return laid_out(spec, array.astype(find_dtype(spec.dtype).numpy))


def _shaped(result: Array, shape: tuple[int, ...] | None) -> Array:
    return result.reshape(shape) if shape is not None and result.size == np.prod(shape) else result


def _cross_check(parameter: Parameter, exact: Array, rival: Array, limits: Ratios) -> CrossCheck:
    if rival.size != exact.size:
        raise UsageError(
            f"its third party gives {parameter.name} the shape {list(rival.shape)}, "
            f"and its golden {list(exact.shape)}"
        )
    return CrossCheck(exact.real.astype(float), rival.real.astype(float), limits)


def _as_result(parameter: Parameter, spec: RowTensor, result: Array) -> Array:
    """Rounded to the output's dtype."""
    dtype = find_dtype(spec.dtype)
    with np.errstate(all="ignore"):
        rounded = (result if dtype.kind == "complex" else result.real).astype(dtype.numpy)
    loses_a_part = dtype.kind == "float" and result.dtype.kind == "c" and result.imag.any()
    if loses_a_part or not (dtype.is_inexact or np.array_equal(rounded, result)):
        raise UsageError(f"its result for {parameter.name} does not fit {dtype.name}", "Return that dtype.")
    return rounded
