"""Reads and checks a cases.yaml, as far as that can be done before the operator is built."""

import itertools
import math
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar, get_args

import msgspec

from opsbuild.call.signature import FORMATS, Launch
from opsbuild.dtypes import find_dtype
from opsbuild.errors import UsageError, unknown_name
from opsbuild.project.goldens import DEFAULT_GOLDEN
from opsbuild.runner.error_codes import CODES
from opsbuild.testing.arithmetic import evaluate_all
from opsbuild.testing.trials import (
    MAX_ELEMENTS,
    Bounds,
    Case,
    Count,
    Formulas,
    Input,
    Output,
    Range,
    Refusal,
    Size,
    SweepLimits,
    Tolerance,
    as_inputs,
    blaming,
    check_rank,
    check_shape,
    trials_of,
)

VERSIONS = ("1", "2")
"""They differ only in their tolerances."""
MAX_TRIALS = 1000
MAX_SIZES = 64
MAX_TENSORS = 4096

_Model = TypeVar("_Model", bound=msgspec.Struct)
_SEE_DOCS = "See docs/reference/cases.md."


class _Shared(msgspec.Struct, frozen=True):
    """The keys of a case that the top of the file may give for all cases."""

    launch: str = "aclnn"
    api: str | None = None
    golden: str = DEFAULT_GOLDEN
    seed: Size = 0
    dtype: str | tuple[str, ...] = "float32"
    shape: tuple[Size | str | Formulas, ...] | None = None
    sizes: dict[str, Any] = {}
    range: Range | None = None
    inputs: dict[str, Any] = {}
    attributes: dict[str, Any] = {}
    outputs: dict[str, Any] = {}
    rtol: Tolerance | None = None
    atol: Tolerance | None = None
    sweep: bool | dict[str, Any] = True
    refused: bool | int | str = False


class _Top(_Shared, frozen=True):
    version: int = 1
    cases: tuple[dict[str, Any], ...] = ()


class _Written(_Shared, frozen=True):
    name: str | int = ""


class _Sweep(Bounds, frozen=True):
    """Its other keys are the names of sizes."""

    max_elements: Count | None = None
    shape: tuple[Any, ...] = ()


_Sizes = Mapping[str, int | tuple[int, ...]]


def read_cases(file: Path) -> list[Case]:
    from opsbuild.project.yaml_file import read_yaml

    data = read_yaml(file)
    if isinstance(data, dict) and str(data.get("version", 1)) not in VERSIONS:
        raise UsageError(
            f"{file} has version {data['version']}, and this opsbuild reads {' and '.join(VERSIONS)}",
            "Upgrade opsbuild, or correct `version`.",
        )
    top = _convert(data or {}, _Top, file, "")
    if not top.cases:
        raise UsageError(
            f"{file}: `cases` is missing or empty", "Add one, such as: cases: [{shape: [8, 16]}]"
        )
    shared = {key: value for key, value in data.items() if key in _Shared.__struct_fields__}
    cases: dict[str, Case] = {}
    room = MAX_TRIALS
    for index, own in enumerate(top.cases):
        case = _case(file, index, shared, own, top.version)
        if cases.setdefault(case.name, case) is not case:
            raise UsageError(f"{file}: {case.key}.name: '{case.name}' is used twice", "Rename one of them.")
        room -= len(case.dtypes) * max(1, len(case.shapes)) * math.prod(map(len, case.size_choices))
        if room < 0:
            raise _too_many(file)
        for trial in trials_of(case):
            with blaming(file, case.key):
                trial.check_size()
    known = [*_Sweep.__struct_fields__, *(size for case in cases.values() for size in case.sizes)]
    for name in top.sweep.keys() - known if isinstance(top.sweep, dict) else ():
        raise UsageError(f"{file}: unknown key 'sweep.{name}'", unknown_name("key", name, known).hint)
    return list(cases.values())


def _too_many(file: Path) -> UsageError:
    return UsageError(
        f"{file}: cases: more than {MAX_TRIALS} calls, counting each dtype, shape and size",
        "Use --sweep for more.",
    )


def _case(file: Path, index: int, shared: dict[str, Any], own: dict[str, Any], version: int) -> Case:
    merged = {**shared, **own}
    for section in ("sizes", "inputs", "attributes", "outputs"):
        if isinstance(shared.get(section), dict) and isinstance(own.get(section), dict):
            merged[section] = {**shared[section], **own[section]}
    key = f"cases[{index}]"
    written = _convert(merged, _Written, file, key)

    def place(name: str, entry: str = "") -> str:
        """A key that the case takes from the top of the file is reported there."""
        is_own = entry in (own.get(name) or ()) if entry else name in own
        return ".".join(filter(None, (key if is_own else "", name, entry)))

    name = str(written.name) or f"case{index + 1}"
    with blaming(file, place("name")):
        if not re.fullmatch(r"[^/\x00-\x1f\ud800-\udfff]{1,100}", name):
            raise UsageError("a name has up to 100 printable characters, and no `/`", "Choose another.")
    with blaming(file, place("dtype")):
        spellings = (written.dtype,) if isinstance(written.dtype, str) else written.dtype
        dtypes = tuple(dict.fromkeys(find_dtype(spelling).name for spelling in spellings))
        if not dtypes:
            raise UsageError("the list is empty", "Name a dtype, such as float32.")
    tensors = sum(len(given) if isinstance(given, list) else 1 for given in written.inputs.values())
    if len(written.sizes) > MAX_SIZES or tensors + len(written.outputs) > MAX_TENSORS:
        raise UsageError(
            f"{file}: {key}: a case has at most {MAX_SIZES} sizes and {MAX_TENSORS} tensors", "Use fewer."
        )
    sizes = {size: _size(size, given, file, place("sizes", size)) for size, given in written.sizes.items()}
    if math.prod(len(given) for given in sizes.values() if isinstance(given, tuple)) > MAX_TRIALS:
        raise _too_many(file)
    with blaming(file, place("shape")):
        shapes, sized_shape = _shapes(written.shape, sizes)
    with blaming(file, place("range")):
        _check_range(written.range)
    with blaming(file, place("launch")):
        launches: dict[str, Launch] = {launch: launch for launch in get_args(Launch)}
        if written.launch.lower() not in launches:
            raise unknown_name("way to launch", written.launch, launches)
    _check_tolerances(written, file, place)
    inputs = {n: _input(given, sizes, file, place("inputs", n)) for n, given in written.inputs.items()}
    outputs = {n: _output(given, sizes, file, place("outputs", n)) for n, given in written.outputs.items()}
    with blaming(file, place("refused")):
        refusal = _refusal(written.refused)
    with blaming(file, place("golden")):
        # A case that compares nothing, and gives its outputs' shapes, has no use for one.
        listed = [output for output in outputs.values() if output]
        if "golden" in merged or not listed or not all(o.shape and (o.ignore or refusal) for o in listed):
            _check_function(file.parent, written.golden, may_be_numpy=True)
    # A file's values have one shape, so a sweep must be told which sizes it may vary.
    has_file = any(spec.file for given in inputs.values() for spec in as_inputs(given))
    return Case(
        file=file,
        key=key,
        name=name,
        launch=launches[written.launch.lower()],
        api=written.api,
        golden=written.golden,
        seed=written.seed,
        dtypes=dtypes,
        shapes=shapes,
        sizes=sizes,
        range=written.range,
        inputs=inputs,
        attributes=written.attributes,
        outputs=outputs,
        rtol=written.rtol,
        atol=written.atol,
        sweep=written.sweep is not False and ("sweep" in merged or not has_file),
        sized_shape=sized_shape,
        limits=_limits(written.sweep, shapes, sizes, file, place("sweep"), is_own="sweep" in own),
        refusal=refusal,
        has_old_tolerances=version == 1,
    )


def _size(name: str, given: Any, file: Path, key: str) -> int | tuple[int, ...]:
    if not name.isidentifier():
        raise UsageError(f"{file}: {key}: not a name", "Use letters, digits and `_`.")
    try:
        size: int | tuple[int, ...] = msgspec.convert(given, Size | tuple[Size, ...], strict=False)
    except msgspec.ValidationError as error:
        raise UsageError(f"{file}: {key}: {error}", "Write a whole number, or a list of them.") from None
    if size == ():
        raise UsageError(f"{file}: {key}: the list is empty", "Give it a size.")
    return size if isinstance(size, int) else tuple(dict.fromkeys(size))


def _evaluated(formulas: Sequence[int | str], sizes: _Sizes) -> list[tuple[int, ...]]:
    """For each choice of the sizes, if it names any."""
    check_rank(formulas)
    if all(isinstance(formula, int) for formula in formulas):
        return [evaluate_all(formulas, {})]
    choices = ((given,) if isinstance(given, int) else given for given in sizes.values())
    return [
        evaluate_all(formulas, dict(zip(sizes, each, strict=True))) for each in itertools.product(*choices)
    ]


def _shapes(
    written: tuple[int | str | Formulas, ...] | None, sizes: _Sizes
) -> tuple[tuple[tuple[int, ...], ...], Formulas | None]:
    """Those made of numbers, or else the one that is made of sizes."""
    if written is None:
        return (), None
    shapes = tuple(shape for shape in written if isinstance(shape, tuple))
    if shapes and len(shapes) < len(written):
        raise UsageError("it mixes sizes and shapes", "Write [8, 16], or a list such as [[8, 16], [7]].")
    shapes = shapes or (tuple(size for size in written if not isinstance(size, tuple)),)
    if any(isinstance(size, str) and re.search(r"\b[^\W\d]", size) for shape in shapes for size in shape):
        if len(shapes) > 1:
            raise UsageError("a shape made of sizes is the case's only one", "List the values under `sizes`.")
        for shape in _evaluated(shapes[0], sizes):
            check_shape(shape)
        return (), shapes[0]
    numbers = tuple(evaluate_all(shape, {}) for shape in shapes)
    for shape in numbers:
        check_shape(shape)
    return numbers, None


def _refusal(given: bool | int | str) -> Refusal | None:
    if isinstance(given, bool):
        return Refusal() if given else None
    if not str(given).strip("0 "):
        raise UsageError(
            "it names no refusal", "Write true, a status such as 561002, or words of the message."
        )
    text = str(given).strip()
    text = next((status for status, code in CODES.items() if code.name == text), text)
    return Refusal(status=int(text)) if re.fullmatch(r"-?[0-9]{1,10}", text) else Refusal(words=text)


def _limits(
    given: bool | dict[str, Any],
    shapes: Sequence[tuple[int, ...]],
    sizes: _Sizes,
    file: Path,
    key: str,
    is_own: bool,
) -> SweepLimits:
    if isinstance(given, bool):
        return SweepLimits()
    named = {name: value for name, value in given.items() if name in sizes}
    others = {name: value for name, value in given.items() if name not in sizes}
    if not is_own:
        # The top of the file may bound a size that only some cases have. `read_cases` finds misspelt ones.
        others = {name: value for name, value in others.items() if name in _Sweep.__struct_fields__}
    for name in others.keys() - _Sweep.__struct_fields__:
        hint = unknown_name("key", name, [*_Sweep.__struct_fields__, *sizes]).hint
        raise UsageError(f"{file}: unknown key '{key}.{name}'", hint)
    sweep = _convert(others, _Sweep, file, key)
    common = {name: getattr(sweep, name) for name in Bounds.__struct_fields__}

    def bounds(own: Any, place: str) -> Bounds | None:
        if own is False:
            return None
        own = {} if own in (True, None) else own
        found = _convert({**common, **own} if isinstance(own, dict) else own, Bounds, file, place)
        if found.least > found.greatest:
            raise UsageError(
                f"{file}: {place}: no size is within these bounds", "Check min, max and multiple_of."
            )
        return found

    if sweep.shape and ((is_own and not shapes) or any(len(shape) != len(sweep.shape) for shape in shapes)):
        raise UsageError(
            f"{file}: {key}.shape: it needs one entry for each axis of a `shape` of numbers",
            "Write such as [{}, {max: 64}]. To bound one of `sizes`, use its name as the key.",
        )
    return SweepLimits(
        bounds(True, key) or Bounds(),
        tuple(bounds(own, f"{key}.shape[{axis}]") for axis, own in enumerate(sweep.shape)),
        {name: bounds(own, f"{key}.{name}") for name, own in named.items()},
        sweep.max_elements and min(sweep.max_elements, MAX_ELEMENTS),
    )


def _input(given: Any, sizes: _Sizes, file: Path, key: str) -> Input | tuple[Input, ...] | None:
    if given is None:
        return None
    if isinstance(given, list):
        return tuple(_tensor(item, sizes, file, f"{key}[{index}]") for index, item in enumerate(given))
    return _tensor(given, sizes, file, key)


def _tensor(given: Any, sizes: _Sizes, file: Path, key: str) -> Input:
    spec = _convert(given, Input, file, key)
    with blaming(file, f"{key}.range"):
        _check_range(spec.range)
    if spec.values is not None and (spec.range or spec.shape is not None):
        raise UsageError(f"{file}: {key}: `values` has its own shape and range", "Drop those keys.")
    sources = [name for name in ("range", "values", "file", "function") if getattr(spec, name) is not None]
    if len(sources) > 1:
        raise UsageError(f"{file}: {key}: both {sources[0]} and {sources[1]} give its values", "Keep one.")
    if spec.file is not None and not (file.parent / spec.file).is_file():
        raise UsageError(
            f"{file}: {key}.file: {file.parent / spec.file} does not exist", "Write it with numpy.save."
        )
    if spec.function is not None:
        with blaming(file, f"{key}.function"):
            _check_function(file.parent, spec.function, may_be_numpy=False)
    return _checked_layout(spec, sizes, file, key)


def _output(given: Any, sizes: _Sizes, file: Path, key: str) -> Output | None:
    if given is None:
        return None
    spec = _convert(given, Output, file, key)
    _check_tolerances(spec, file, lambda name: f"{key}.{name}")
    return _checked_layout(spec, sizes, file, key)


_Spec = TypeVar("_Spec", Input, Output)


def _checked_layout(spec: _Spec, sizes: _Sizes, file: Path, key: str) -> _Spec:
    with blaming(file, f"{key}.shape"):
        for shape in _evaluated(spec.shape or (), sizes):
            check_shape(shape)
    with blaming(file, f"{key}.strides"):
        _evaluated(spec.strides or (), sizes)
    with blaming(file, f"{key}.offset"):
        _evaluated([spec.offset], sizes)
    with blaming(file, f"{key}.dtype"):
        dtype = spec.dtype and find_dtype(spec.dtype).name
    with blaming(file, f"{key}.format"):
        if spec.format.upper() not in FORMATS:
            raise unknown_name("format", spec.format, FORMATS)
    return msgspec.structs.replace(spec, dtype=dtype, format=spec.format.upper())


def _check_range(bounds: Range | None) -> None:
    if bounds and not -1e300 < bounds[0] <= bounds[1] < 1e300:
        raise UsageError("a range is [low, high], both finite", "For infinities and NaN, use `values`.")


def _check_tolerances(given: _Written | Output, file: Path, place: Callable[[str], str]) -> None:
    for name, tolerance in (("rtol", given.rtol), ("atol", given.atol)):
        if not math.isfinite(tolerance or 0):
            raise UsageError(
                f"{file}: {place(name)}: any result is within {tolerance}", "Give a finite tolerance."
            )


def _check_function(folder: Path, name: str, may_be_numpy: bool) -> None:
    script, colon, function = name.rpartition(":")
    if not re.fullmatch(r"\w+" if colon else r"(numpy|np)(\.\w+)+", function) or not (colon or may_be_numpy):
        other = ", or such as numpy.add" if may_be_numpy else ""
        raise UsageError(f"'{name}' names no function", f"Write golden.py:FUNCTION{other}.")
    if colon and not (folder / script).is_file():
        raise UsageError(f"{folder / script} does not exist", f"Create it, with a function `{function}`.")


def _convert(data: Any, model: type[_Model], file: Path, key: str) -> _Model:
    prefix = f"{key}." if key else ""
    if isinstance(data, dict):
        for name in data:
            if name not in model.__struct_fields__:
                hint = unknown_name("key", str(name), model.__struct_fields__).hint
                raise UsageError(f"{file}: unknown key '{prefix}{name}'", hint)
        data = {name: value for name, value in data.items() if value is not None}
    try:
        return msgspec.convert(data, model, strict=False)
    except msgspec.ValidationError as error:
        problem, _, inner = str(error).partition(" - at ")
        place = (prefix + inner.rpartition("`$")[2].strip("`.")).rstrip(".")
        raise UsageError(f"{file}: {place + ': ' if place else ''}{problem}", _SEE_DOCS) from None
