"""Gives a trial the inputs that the user's Python functions make."""

import zlib
from collections.abc import Sequence
from dataclasses import replace

from opsbuild.call.arguments import Tensor, tensors_of
from opsbuild.dtypes import find_dtype
from opsbuild.errors import UsageError
from opsbuild.testing.binding import Binding, tensor_from
from opsbuild.testing.functions import Answer, Functions, Request
from opsbuild.testing.trials import blaming


def with_made_inputs(bindings: Sequence[Binding], functions: Functions) -> list[Binding]:
    """One input of each at a time, so that a function can be given those that were made before."""
    done = list(bindings)
    while waiting := [index for index, binding in enumerate(done) if binding.unmade]:
        answers = functions.call([_request(done[index]) for index in waiting])
        for index, answer in zip(waiting, answers, strict=True):
            done[index] = _with_first_made(done[index], answer)
    return done


def _request(binding: Binding) -> Request:
    trial, (parameter, index, spec) = binding.trial, binding.unmade[0]
    unmade = {each.parameter for each in binding.unmade}
    ready = {p: value for p, value in binding.inputs.items() if p not in unmade}
    as_in_the_case = (*trial.case.inputs, *trial.case.attributes)
    arguments = {
        **{p.name: value for p, value in ready.items()},
        **{name: ready[p] for name in as_in_the_case if (p := binding.signature.parameter(name)) in ready},
        **dict(trial.sizes),
        "shape": trial.shape_of(spec),
        "dtype": find_dtype(spec.dtype or trial.dtype),
    }
    seed = (*trial.seed, zlib.crc32(parameter.name.encode()), index)
    return Request(trial.case.file.parent, spec.function or "", arguments, {parameter.name: False}, seed)


def _with_first_made(binding: Binding, answer: Answer) -> Binding:
    trial, ((parameter, index, spec), *later) = binding.trial, binding.unmade
    with blaming(trial.case.file, f"{trial.case.key}.inputs.{parameter.name}.function"):
        if answer.error:
            raise UsageError(f"{spec.function}: {answer.error}", f"It was making the call {trial.label}.")
        made = tensor_from(trial, spec, answer.arrays[parameter.name][0])
    tensors: list[Tensor] = tensors_of(binding.inputs[parameter])
    tensors[index] = made
    inputs = {**binding.inputs, parameter: tensors if parameter.is_list else made}
    return replace(binding, inputs=inputs, unmade=tuple(later))
