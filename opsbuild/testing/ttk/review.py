"""Hands a row's outputs to its spec's own `pre_compare` and `compare`."""

import json
import math
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from opsbuild.call.arguments import tensors_of
from opsbuild.call.signature import Parameter
from opsbuild.dtypes import Array
from opsbuild.errors import UsageError
from opsbuild.testing.binding import Binding
from opsbuild.testing.compare import Comparison, unwritten
from opsbuild.testing.functions import Functions
from opsbuild.testing.golden import Expected
from opsbuild.testing.trials import blaming
from opsbuild.testing.ttk.questions import ask, described, read_answer, request_of
from opsbuild.testing.vacuity import Vacuity

Arrays = Mapping[Parameter, list[Array]]

ACCEPTS_ANYTHING = Vacuity("blunt", "its spec's own comparison accepts outputs that were never written too")


@dataclass(frozen=True, eq=False)
class Review:
    actual: Arrays
    expected: Expected
    """Both as `pre_compare` left them."""
    verdict: Comparison | None = None
    """That of `compare`, in place of the standard's."""


def review(
    binding: Binding, expected: Expected, actual: Arrays, functions: Functions
) -> tuple[Review, Review | None]:
    """Of the outputs, and of what they held before the call. The spec may raise an error for the second."""
    blanks = {
        p: [t.array for t in tensors_of(binding.inputs.get(p))] or list(map(unwritten, expected.arrays[p]))
        for p in actual
    }
    folders = [functions.folder / "outputs", functions.folder / "blanks"]
    shutil.rmtree(functions.folder, ignore_errors=True)
    for folder, arrays in zip(folders, (actual, blanks), strict=True):
        _write(binding, expected, arrays, folder)
    result = ask(functions, folders)
    if not (folders[0] / "answer.json").exists():
        raise functions.cut_short("spec's", result)
    case = binding.trial.case
    with blaming(case.file, f"{case.key}: {case.golden}"):
        own = _read(expected, actual, folders[0], functions)
    try:
        return own, _read(expected, blanks, folders[1], functions)
    except (UsageError, FileNotFoundError):
        return own, None
    finally:
        shutil.rmtree(functions.folder, ignore_errors=True)


def _write(binding: Binding, expected: Expected, actual: Arrays, folder: Path) -> None:
    folder.mkdir(parents=True)
    shaped = {
        p: [
            array.reshape(right.shape) if array.size == right.size else array
            for array, right in zip(arrays, expected.arrays[p], strict=True)
        ]
        for p, arrays in actual.items()
    }
    compared = [
        described(side[p] if p.is_list else side[p][0], folder, f"{name}.{p.name}")
        for name, side in (("actual", shaped), ("expected", expected.arrays))
        for p in actual
    ]
    request = {**request_of(binding, binding.inputs, folder), "compared": compared}
    (folder / "request.json").write_text(json.dumps(request, default=repr, skipkeys=True))


def _read(expected: Expected, actual: Arrays, folder: Path, functions: Functions) -> Review:
    answer = read_answer(folder, functions)
    if "rejections" in answer:
        return Review(actual, expected, _verdict(answer["rejections"]))
    if expected.cross_checks:
        raise UsageError("opsbuild does not model cross_check after a `pre_compare`", "Give --compare.")
    files = iter(answer["changed"])
    outputs, right = (
        {
            p: [_as_before(np.load(folder / next(files)), old) for old in arrays]
            for p, arrays in actual.items()
        }
        for _ in range(2)
    )
    return Review(outputs, replace(expected, arrays=right))


def _as_before(array: Array, old: Array) -> Array:
    """The tolerance is that of the output's dtype."""
    with np.errstate(all="ignore"):
        kept = array.astype(old.dtype)
    is_kept = np.isfinite(kept) == np.isfinite(array) if old.dtype.kind not in "iub" else kept == array
    if not is_kept.all():
        raise UsageError(f"what its `pre_compare` returned does not fit {old.dtype}", "Keep each dtype.")
    return kept


def _verdict(rejections: Sequence[str | None]) -> Comparison:
    for index, reason in enumerate(rejections):
        if reason is not None:
            summary = f"its spec's `compare` rejects output {index}: {reason}"
            return Comparison(math.inf, summary, summary)
    return Comparison(0)
