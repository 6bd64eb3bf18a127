"""Checks trials: gets their right results, calls the operator, and compares."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Any, Literal

import numpy as np

from opsbuild.call.arguments import Call, Tensor, make_call, tensors_of
from opsbuild.call.caller import Caller, Result
from opsbuild.call.exchange import tensor_file
from opsbuild.call.signature import Parameter, Signature
from opsbuild.dtypes import Array, dtype_of
from opsbuild.errors import OpsbuildError, UsageError
from opsbuild.runner.outcome import CallRecord, Outcome
from opsbuild.testing.binding import Binding, bind, layout_of
from opsbuild.testing.compare import Comparison, compare, unwritten
from opsbuild.testing.functions import Functions
from opsbuild.testing.golden import Expected, expected_results
from opsbuild.testing.made_inputs import with_made_inputs
from opsbuild.testing.tolerances import far_outliers
from opsbuild.testing.trials import Case, Refusal, Trial, blaming
from opsbuild.testing.ttk.binding import descriptions_of
from opsbuild.testing.ttk.golden import prepare_rows
from opsbuild.testing.ttk.review import ACCEPTS_ANYTHING, Review, review
from opsbuild.testing.vacuity import Vacuity, find_vacuity

_BATCH_TRIALS = 64
_BATCH_ELEMENTS = 1 << 23
# The goldens of rows import frameworks, which takes seconds for each batch.
_BATCH_ROWS, _BATCH_ROW_ELEMENTS = 1024, 1 << 25
_ROWS_IN_PROCESS = 16
_NEWER_TOLERANCES = "The default tolerances of `version: 2` accept this result. The case file has version 1."
_ONLY_FLOATS = (
    "A case's rtol and atol are for its floating outputs. Give an integer one its own, under `outputs`."
)
# What acl.py says of every refusal.
_OWN_WORDS = re.compile(r"error: \w+ returned -?\d+\.")


@dataclass(frozen=True)
class Checked:
    trial: Trial
    outcome: Outcome
    failed_at: Literal["golden", "call", "timeout", "check", "result"] | None = None
    vacuity: Vacuity | None = None
    """Why its passing says nothing."""
    is_wrong: bool = False
    """Besides what the checker found, its values differ from the golden's."""
    used: float | None = None
    """How much of its tolerance it took, if it was compared."""
    refused_with: int | None = None
    """The status, if the operator turned the call down."""
    shapes: tuple[tuple[str, tuple[tuple[int, ...], ...]], ...] = ()

    @property
    def record(self) -> CallRecord:
        if self.failed_at:
            result = "wrong" if self.failed_at == "result" or self.is_wrong else "failed"
        else:
            result = "refused" if self.refused_with else "unchecked" if self.vacuity else "passed"
        used = math.inf if self.used is None or self.vacuity else self.used
        margin = math.floor(1e4 * (1 - used)) / 1e4 if used < 1e300 else None
        return CallRecord(self.trial.label, self.trial.dtype, dict(self.shapes), result, margin)


@dataclass(frozen=True)
class Checker:
    caller: Caller
    signature_of: Callable[[Case], Signature]
    functions: Functions
    opdef: Signature | None = None

    def check(self, trials: Sequence[Trial]) -> Iterator[Checked]:
        """In the order of `trials`, and only as far as they are asked for."""
        for batch in _batches(trials):
            yield from self._checked(self._prepared(batch))

    def check_rows(self, trials: Sequence[Trial]) -> Iterator[Checked]:
        """Each row's launches and mistakes are its own. Rows share a process only if all goes well."""
        for batch in _batches(trials, _BATCH_ROWS, _BATCH_ROW_ELEMENTS):
            prepared = iter(prepare_rows(batch, self.signature_of, self.functions))
            for few in _batches(batch, _ROWS_IN_PROCESS):
                rows = [next(prepared) for _ in few]
                results: list[Result] = []
                with suppress(OpsbuildError):
                    results = self.caller.call_together([_call(*r) for r in rows if isinstance(r, tuple)])
                for trial, row in zip(few, rows, strict=True):
                    try:
                        if isinstance(row, OpsbuildError):
                            raise row
                        checked = next(self._checked([row], [results.pop(0)] if results else ()))
                    except OpsbuildError as error:
                        checked = Checked(trial, Outcome("", "failed", error.message, error.hint), "golden")
                    yield checked

    def calls(self, trials: Sequence[Trial]) -> Iterator[Call]:
        """For a tool that makes them itself. The golden function gives only the shapes of the outputs."""
        for batch in _batches(trials):
            for binding, expected in self._prepared(batch):
                if expected.error:
                    failure = _golden_failure(binding, expected)
                    raise UsageError(f"{binding.trial.label}: {failure.reason}", failure.hint)
                yield _call(binding, expected)

    def _checked(
        self, pairs: Sequence[tuple[Binding, Expected]], made: Sequence[Result] = ()
    ) -> Iterator[Checked]:
        """`made` has the results, if the calls have been made already."""
        calls = (_call(binding, expected) for binding, expected in pairs if not expected.error)
        results = iter(made) if made else self.caller.call_all(list(calls))
        for binding, expected in pairs:
            if expected.error:
                checked = Checked(binding.trial, _golden_failure(binding, expected), "golden")
            else:
                checked = _judged(binding, expected, next(results), self.functions)
            yield replace(checked, shapes=_shapes(binding, expected))

    def _prepared(self, trials: Sequence[Trial]) -> list[tuple[Binding, Expected]]:
        if trials[0].case.row:
            rows = prepare_rows(trials, self.signature_of, self.functions)
            for error in (each for each in rows if isinstance(each, OpsbuildError)):
                raise error
            return [each for each in rows if isinstance(each, tuple)]
        unfinished = [bind(trial, self.signature_of(trial.case), self.opdef) for trial in trials]
        bindings = with_made_inputs(unfinished, self.functions)
        return list(zip(bindings, expected_results(bindings, self.functions), strict=True))


def _batches(
    trials: Sequence[Trial], most: int = _BATCH_TRIALS, most_elements: int = _BATCH_ELEMENTS
) -> Iterator[list[Trial]]:
    """Few enough at a time that their arrays stay small."""
    batch: list[Trial] = []
    elements = 0
    for trial in trials:
        batch.append(trial)
        elements += trial.elements
        if len(batch) == most or elements > most_elements:
            yield batch
            batch, elements = [], 0
    if batch:
        yield batch


def _golden_failure(binding: Binding, expected: Expected) -> Outcome:
    case = binding.trial.case
    hint = "If it has no result for this call, give each output a `shape`." if case.refusal else ""
    return Outcome("", "failed", f"{case.golden}: {expected.error}", hint)


def _shapes(binding: Binding, expected: Expected) -> tuple[tuple[str, tuple[tuple[int, ...], ...]], ...]:
    inputs = {p: [tensor.array for tensor in tensors_of(argument)] for p, argument in binding.inputs.items()}
    both = {**inputs, **expected.arrays}
    return tuple((p.name, tuple(array.shape for array in arrays)) for p, arrays in both.items() if arrays)


def _constant_inputs(binding: Binding) -> list[Parameter]:
    """They are read back too, since only the emulator's checker would see a write to them."""
    changeable = (*binding.outputs, *binding.signature.outputs)
    given = (parameter for parameter, argument in binding.inputs.items() if tensors_of(argument))
    return [p for p in given if p not in changeable and not p.is_read_by_tiling]


def _blanks(expected: Expected, output: Parameter) -> Iterator[Array]:
    """What its tensors hold before the call."""
    for array, room in zip_longest(expected.arrays[output], expected.rooms.get(output, ())):
        is_roomier = room is not None and math.prod(room) >= array.size
        yield np.resize(unwritten(array), room) if is_roomier else unwritten(array)


def _call(binding: Binding, expected: Expected) -> Call:
    trial = binding.trial
    given: dict[str, Any] = {p.name: binding.inputs.get(p) for p in binding.signature.parameters}
    for parameter, output in binding.outputs.items():
        with blaming(trial.case.file, f"{trial.case.key}.outputs.{parameter.name}"):
            tensors = tensors_of(binding.inputs.get(parameter))
            if parameter not in binding.inputs:
                blanks = _blanks(expected, parameter)
                tensors = [
                    Tensor(each, output.format, layout_of(trial, output, each.shape)) for each in blanks
                ]
                given[parameter.name] = tensors if parameter.is_list else tensors[0]
            elif output.strides is not None or output.offset:
                raise UsageError("it is changed in place", "Give its strides under `inputs`.")
            if any(tensor.layout and tensor.layout.overlaps for tensor in tensors):
                raise UsageError("its strides put two elements in one place", "An output needs larger ones.")
    with blaming(trial.case.file, trial.case.key):
        brought_back = [each.name for each in (*binding.outputs, *_constant_inputs(binding))]
        descriptions = descriptions_of(trial.case.row, binding.signature) if trial.case.row else None
        call = make_call(binding.signature, given, brought_back, descriptions)
    return replace(call, changed=tuple(p for p in binding.outputs if p in binding.inputs))


def _judged(binding: Binding, expected: Expected, result: Result, functions: Functions) -> Checked:
    trial, outcome = binding.trial, result.outcome
    for parameter in binding.compared:
        for index, array in enumerate(expected.arrays[parameter]):
            tensor_file(result.folder, parameter, index, ".expected").write_bytes(array.tobytes())
    if outcome.result and outcome.result.timed_out:
        return Checked(trial, outcome, "timeout")
    if trial.case.refusal and not outcome.errors and not outcome.unsupported:
        return _judged_refusal(trial, trial.case.refusal, result)
    if not outcome.ok and not outcome.errors:
        return Checked(trial, outcome, "call", refused_with=result.refused_with)
    if result.outputs is None:
        return Checked(trial, outcome, "check")
    actual = {p: [array for _, _, array in _actual(result, p)] for p in binding.compared}
    seen, blanks = (
        review(binding, expected, actual, functions)
        if expected.is_reviewed
        else (Review(actual, expected), None)
    )
    comparisons = [
        *_comparisons(binding, seen, trial.case.has_old_tolerances),
        *_changed_inputs(binding, result),
    ]
    used = max((each.used for each in comparisons), default=None)
    mismatch = next((each for each in comparisons if not each.agrees), None)
    if not outcome.ok:
        return Checked(trial, _with_values(outcome, mismatch), "check", is_wrong=bool(mismatch), used=used)
    if mismatch is None:
        vacuity = find_vacuity(binding, expected) or _far_outliers(binding, seen)
        if blanks and all(each.agrees for each in _comparisons(binding, blanks, is_old=False)):
            vacuity = vacuity or ACCEPTS_ANYTHING
        return Checked(trial, outcome, vacuity=vacuity, used=used)
    hint = mismatch.hint
    if all(
        each.agrees
        for each in (*_comparisons(binding, seen, is_old=False), *_changed_inputs(binding, result))
    ):
        hint = _NEWER_TOLERANCES
    wrong = replace(
        outcome, verdict="failed", reason=mismatch.summary, check_output=mismatch.details, hint=hint
    )
    return Checked(trial, wrong, "result", used=used)


def _far_outliers(binding: Binding, seen: Review) -> Vacuity | None:
    """TTK lets one element in a hundred be far off, which is enough to hide a wrong tail."""
    for parameter in binding.compared if binding.allowances and not seen.verdict else ():
        for index, name, array in _named(parameter, seen.actual[parameter]):
            right = seen.expected.arrays[parameter][index]
            if count := far_outliers(array, right, binding.allowance(parameter, right, is_old=False)):
                which = f"{count} of {right.size} elements of {name}"
                return Vacuity("blunt", f"TTK's rule accepts it, but {which} are far outside rtol and atol")
    return None


def _judged_refusal(trial: Trial, wanted: Refusal, result: Result) -> Checked:
    """Only the API's first phase can refuse. A crash, or a launch that fails, is no refusal."""
    outcome, status = result.outcome, result.refused_with
    if outcome.ok:
        accepted = replace(outcome, verdict="failed", reason="it should be refused, and was accepted")
        return Checked(trial, accepted, "result")
    if status is None or outcome.result is None or outcome.result.code < 0:
        return Checked(trial, outcome, "call")
    if wanted.status not in (None, status):
        reason = f"it was refused with {status}, and not with {wanted.status}"
    elif wanted.words not in outcome.result.stdout + _OWN_WORDS.sub("", outcome.result.stderr):
        reason = f"it was refused with {status}, but without the words '{wanted.words}'"
    else:
        return Checked(trial, replace(outcome, verdict="ran", reason="", hint=""), refused_with=status)
    return Checked(trial, replace(outcome, reason=reason), "result")


def _with_values(outcome: Outcome, mismatch: Comparison | None) -> Outcome:
    """Adds to a finding whether the call's values were right all the same."""
    if mismatch:
        reason = f"{outcome.reason}; and {mismatch.summary}"
        hint = "\n".join(filter(None, [outcome.hint, mismatch.hint]))
        return replace(outcome, reason=reason, hint=hint, check_output=mismatch.details)
    return replace(outcome, reason=f"{outcome.reason}; its values are right here")


def _actual(result: Result, parameter: Parameter) -> Iterator[tuple[int, str, Array]]:
    assert result.outputs is not None, "a call that ended has outputs"
    own = result.outputs[parameter.name]
    return _named(parameter, own if isinstance(own, list) else [own])


def _named(parameter: Parameter, arrays: Sequence[Array]) -> Iterator[tuple[int, str, Array]]:
    for index, array in enumerate(arrays):
        yield index, f"{parameter.name}[{index}]" if parameter.is_list else parameter.name, array


def _comparisons(binding: Binding, seen: Review, is_old: bool) -> Iterator[Comparison]:
    if seen.verdict:
        yield seen.verdict
        return
    case, expected = binding.trial.case, seen.expected
    for parameter in binding.compared:
        inputs = tensors_of(binding.inputs.get(parameter))
        for index, name, array in _named(parameter, seen.actual[parameter]):
            right = expected.arrays[parameter][index]
            before = inputs[index].array if inputs and inputs[index].array.size == right.size else None
            if cross_check := expected.cross_checks.get((parameter, index)):
                yield cross_check.compare(name, right, array, before)
                continue
            allowance = binding.allowance(parameter, right, is_old)
            compared = compare(name, right, array, allowance, before)
            is_exact = dtype_of(right).kind == "integer" and not (allowance.rtol or allowance.atol)
            yield replace(compared, hint=_ONLY_FLOATS) if is_exact and (case.rtol or case.atol) else compared


def _changed_inputs(binding: Binding, result: Result) -> Iterator[Comparison]:
    for parameter in _constant_inputs(binding):
        inputs = tensors_of(binding.inputs[parameter])
        for index, name, array in _actual(result, parameter):
            if not inputs[index].array.tobytes().startswith(array.tobytes()):
                summary = f"it changed its input {name}"
                hint = f"If it should, give {parameter.name} `in_place: true` and a golden result."
                yield Comparison(math.inf, summary, summary, "" if binding.trial.case.row else hint)
