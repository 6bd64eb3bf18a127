"""Reads a trial back from its label, as `--case` takes it."""

import re
from collections.abc import Mapping
from dataclasses import replace

from opsbuild.dtypes import find_dtype
from opsbuild.errors import UsageError, unknown_name
from opsbuild.testing.arithmetic import solve
from opsbuild.testing.trials import MAX_ELEMENTS, NO_AXES, Case, Trial, check_shape, shape_text, trials_of


def trial_from_label(case: Case, label: str) -> Trial:
    """What the label leaves out is as in the case's first trial."""
    trial, shape, chosen = trials_of(case)[0], None, set()
    for part in label.split("/")[1:]:
        name, equals, size = part.partition("=")
        if equals:
            if name not in case.sizes:
                raise unknown_name("size", name, case.sizes)
            if not re.fullmatch(r"[0-9]{1,12}", size):
                raise UsageError(f"--case {label}: '{size}' is no size", f"Write such as {name}=16.")
            trial = _with_sizes(trial, {name: int(size)})
            chosen.add(name)
        elif re.fullmatch(rf"[0-9]{{1,12}}(x[0-9]{{1,12}})*|{NO_AXES}", part):
            shape = tuple(map(int, re.findall(r"[0-9]+", part)))
            check_shape(shape)
        else:
            trial = replace(trial, dtype=find_dtype(part).name)
    trial = trial if shape is None else _with_shape(trial, shape, chosen)
    try:
        trial.check_size()
    except UsageError as error:
        raise UsageError(f"--case {label}: {error.message}", error.hint) from None
    return trial


def _with_sizes(trial: Trial, sizes: Mapping[str, int]) -> Trial:
    return replace(trial, sizes=tuple({**dict(trial.sizes), **sizes}.items()))


def _with_shape(trial: Trial, shape: tuple[int, ...], chosen: set[str]) -> Trial:
    """A case that is made of `sizes` gets those that give it, or its first input, this shape."""
    case = trial.case
    written = case.sized_shape or next((spec.shape for spec in case.input_specs if spec.shape), None)
    if case.shapes or written is None:
        return replace(trial, shape=shape)
    axes = list(zip(map(str, written), shape, strict=False))
    plain = {name: size for name, size in axes if name in case.sizes and name not in chosen}
    trial, free = _with_sizes(trial, plain), case.sizes.keys() - chosen - plain.keys()
    for formula, size in axes:
        names = free.intersection(re.findall(r"\w+", formula))
        free -= names
        if len(names) == 1 and trial.evaluated([formula]) != (size,):
            (name,) = names
            if found := solve(formula, name, size, dict(trial.sizes), MAX_ELEMENTS):
                trial = _with_sizes(trial, {name: found})
    if trial.evaluated(written) != shape:
        raise UsageError(
            f"the shape {shape_text(shape)} does not fit [{', '.join(map(str, written))}]",
            f"Give the sizes by name, as in --case {trial.label}.",
        )
    return trial
