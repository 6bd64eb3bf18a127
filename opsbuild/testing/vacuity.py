"""Finds the trials whose comparison would pass for a wrong operator too."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from opsbuild.call.arguments import tensors_of
from opsbuild.call.signature import Parameter
from opsbuild.dtypes import Array, dtype_of, find_dtype, widened
from opsbuild.testing.binding import Binding
from opsbuild.testing.golden import Expected
from opsbuild.testing.tolerances import NOISE, Allowance, measure, with_case_tolerances, within
from opsbuild.testing.ttk.row import flat

# So few random elements can all miss the function's domain, or all stay as they are, by chance.
_FEW = 32
# A result this many times the largest expected value is wrong by any measure.
_FAR = 100


@dataclass(frozen=True)
class Vacuity:
    cause: Literal["case", "chance", "empty", "blunt"]
    """`empty`: the case asked for an empty tensor, or ignores every output.

    `blunt`: it was compared, but a plainly wrong value of one output is within the tolerance too.
    """
    reason: str
    hint: str = ""


def find_vacuity(binding: Binding, expected: Expected) -> Vacuity | None:
    outputs = {p: [array for array in expected.arrays[p] if array.size] for p in binding.compared}
    if not outputs:
        return Vacuity("empty", "its outputs are all ignored, so nothing was compared")
    if not any(outputs.values()):
        sizes = (tensor.array.size for value in binding.inputs.values() for tensor in tensors_of(value))
        row = binding.trial.case.row
        written = (tensor.span for tensor in flat((*row.inputs, *row.outputs))) if row else ()
        if 0 in (*sizes, *binding.trial.extents, *written):
            return Vacuity("empty", "its outputs are empty, so nothing was compared")
        return Vacuity("case", "the golden function's results are empty", "Return each output's values.")
    for parameter, arrays in outputs.items():
        if any(_admits_anything(binding, parameter, array) for array in arrays):
            return Vacuity("case", f"any {parameter.name} is within the tolerance", "Lower `rtol` or `atol`.")
        if arrays and not any(np.isfinite(a).any() for a in arrays) and not _is_meant(binding, expected):
            return Vacuity(
                "case" if expected.overflowed or _count(arrays) >= _FEW else "chance",
                f"every expected value of {parameter.name} is NaN or infinite"
                + (" through overflow" if expected.overflowed else ""),
                "Choose a `range` in which results are finite. To test special values, write them in "
                "`values`, beside ordinary ones.",
            )
    if _needs_no_change(binding, expected):
        return Vacuity(
            "case" if sum(map(_count, outputs.values())) >= _FEW else "chance",
            f"{', '.join(parameter.name for parameter in outputs)} is within the tolerance before the call",
            "Choose inputs that the operator changes, or lower the tolerance.",
        )
    found = (_bluntness(binding, p, expected.arrays[p]) for p, arrays in outputs.items() if arrays)
    return next(filter(None, found), None)


def _bluntness(binding: Binding, parameter: Parameter, arrays: list[Array]) -> Vacuity | None:
    allowances = [_allowance(binding, parameter, array) for array in arrays]

    def accepts(others: list[Array]) -> bool:
        return all(measure(*each).used <= 1 for each in zip(others, arrays, allowances, strict=True))

    name, before = parameter.name, [tensor.array for tensor in tensors_of(binding.inputs.get(parameter))]
    # A mistake in so small a change, even in its sign, would not show.
    if before and accepts(before) and not all(map(_is_same, before, arrays)):
        return Vacuity(
            "blunt",
            f"the change in {name} is smaller than its tolerance",
            "Choose inputs that change it more, or lower its `rtol` and `atol`.",
        )
    if accepts([np.zeros_like(array) for array in arrays]) and _largest(arrays) > _noise(binding):
        return Vacuity(
            "blunt",
            f"zeros in {name} would be within the tolerance too",
            "Choose inputs with larger results, or lower its `atol`.",
        )
    if 0 < binding.outputs[parameter].off_by_one < 1 and all(
        allowance.spare(array.size) == array.size for array, allowance in zip(arrays, allowances, strict=True)
    ):
        return Vacuity("blunt", f"every element of {name} may be off by one", "Add a larger shape.")
    return None


def _allowance(binding: Binding, parameter: Parameter, expected: Array) -> Allowance:
    return binding.allowance(parameter, expected, binding.trial.case.has_old_tolerances)


def _is_same(left: Array, right: Array) -> bool:
    return bool(within(left, right, 0, 0).all())


def _largest(arrays: list[Array]) -> float:
    finite = (widened(array[np.isfinite(array)]) for array in arrays)
    return max((float(np.abs(each * 1.0).max(initial=0)) for each in finite), default=0.0)


def _noise(binding: Binding) -> float:
    """Up to this, a result is the golden function's rounding error around an exact 0."""
    inputs = [tensor.array for argument in binding.inputs.values() for tensor in tensors_of(argument)]
    return NOISE * min(1.0, _largest(inputs) or 1.0)


def _count(arrays: list[Array]) -> int:
    return sum(array.size for array in arrays)


def _admits_anything(binding: Binding, parameter: Parameter, expected: Array) -> bool:
    output = with_case_tolerances(binding.outputs[parameter], expected, binding.trial.case)
    if output.rtol is None and output.atol is None and not binding.allowances:
        return False
    dtype, allowance = dtype_of(expected), _allowance(binding, parameter, expected)
    if allowance.cap is not None and allowance.cap < _FAR:
        return False
    rtol, atol = allowance.rtol, allowance.atol
    finite = expected[np.isfinite(expected)]
    far = _FAR * max(1.0, float(np.abs(finite.astype(np.complex128)).max(initial=0)))
    least, greatest = dtype.limits
    extremes = (np.full_like(finite, limit) for limit in (max(least, -far), min(greatest, far)))
    return bool(finite.size) and all(within(extreme, finite, rtol, atol).all() for extreme in extremes)


def _is_meant(binding: Binding, expected: Expected) -> bool:
    """The case wrote a special value, or exact values outside the function's domain, such as log's 0."""
    trial, arguments = binding.trial, binding.inputs.values()
    specs = [spec for spec in trial.case.input_specs if spec.values is not None]
    # Those from a file or a function were not written out, and may be there by mistake.
    is_written = specs or trial.case.row
    if is_written and not all(
        np.isfinite(t.array).all() for argument in arguments for t in tensors_of(argument)
    ):
        return True
    items = (
        item for argument in arguments for item in (argument if isinstance(argument, list) else [argument])
    )
    has_special = any(isinstance(item, np.generic | float) and not np.isfinite(item) for item in items)
    exact = (find_dtype(spec.dtype or trial.dtype) for spec in specs)
    return not expected.overflowed and (has_special or any(dtype.is_inexact for dtype in exact))


def _needs_no_change(binding: Binding, expected: Expected) -> bool:
    """All outputs are changed in place, and an operator that did nothing would pass."""
    for parameter in binding.compared:
        arrays = expected.arrays[parameter]
        if parameter not in binding.inputs:
            if _count(arrays):
                return False
            continue
        for tensor, array in zip(tensors_of(binding.inputs[parameter]), arrays, strict=True):
            if measure(tensor.array, array, _allowance(binding, parameter, array)).used > 1:
                return False
    return True
