"""Reads the rows of a TTK case file, as far as that can be done before the operator is built."""

import difflib
import math
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from opsbuild.call.descriptions import ALL_FORMATS
from opsbuild.call.signature import FORMATS, Launch
from opsbuild.dtypes import find_dtype
from opsbuild.errors import UsageError
from opsbuild.testing.formats.table import Record, literal, number_literal, read_table
from opsbuild.testing.ttk.row import Bounds, Closeness, Operand, Row, RowTensor, flat

MAX_AXES = 32
MAX_TENSORS = 4096
# Of a gert::Shape.
_MAX_ORIGINAL_AXES = 25

_REQUIRED: dict[Launch, tuple[str, ...]] = {
    "opdef": ("op_name", "input_shapes", "input_dtypes", "output_shapes", "output_dtypes"),
    "aclnn": ("api_name", "tensor_view_shapes", "tensor_dtypes"),
}
_OPTIONAL = (
    *("attributes", "input_data_ranges", "is_enabled", "soc_series", "testcase_name"),
    *("precision_tolerances", "absolute_precision", "output_inplace_indexes", "output_shape_unknown_indexes"),
    *(f"{side}_{rest}" for side in ("input", "output") for rest in ("formats", "ori_formats", "ori_shapes")),
    *("tensor_formats", "tensor_view_strides", "tensor_view_offsets", "tensor_storage_shapes"),
    *("output_tensor_indexes", "scalar_dtypes", "scalar_data_ranges"),
)
_NOT_MODELLED = (
    *("manual_input_binaries", "manual_golden_binaries", "manual_tensor_binaries", "golden_api"),
    *("batch_seed", "batch_axis", "batch_slice_info", "input_as_list_distribution"),
    *("other_compilation_params", "other_runtime_params"),
)
_KNOWN = (*_REQUIRED["opdef"], *_REQUIRED["aclnn"], *_OPTIONAL, *_NOT_MODELLED)
_SHORT_DTYPES = {"c64": "complex64", "c128": "complex128"}
_SEE_DOCS = "See docs/reference/ttk.md."

_Item = TypeVar("_Item")


@dataclass(frozen=True)
class Written:
    """A row, of which only what decides whether it runs has been read."""

    file: Path
    record: Record
    launch: Launch
    has_remark_last: bool

    @property
    def name(self) -> str:
        return self.record.cells.get("testcase_name", "")

    @property
    def target(self) -> str:
        """The operator, or its API."""
        return self.record.cells.get(_REQUIRED[self.launch][0], "")

    @property
    def is_enabled(self) -> bool:
        with self._blaming("is_enabled"):
            value = number_literal(self.record.cells.get("is_enabled", "True"))
            if value not in (0, 1):
                raise UsageError(f"{value!r} is neither True nor False", "Write one of them.")
        return bool(value)

    @property
    def socs(self) -> tuple[str, ...]:
        """One with `-` in front is left out."""
        text = self.record.cells.get("soc_series", "")
        words = (word.strip("()[]'\" ") for word in text.split(","))
        return tuple(word for word in words if word and word != "None")

    def read(self) -> Row:
        if self.record.surplus and not self.has_remark_last:
            with self._blaming(""):
                raise UsageError("it has more cells than the header", "Put a cell with commas in quotes.")
        for column in _NOT_MODELLED:
            with self._blaming(column):
                if self.record.cells.get(column, "").replace(" ", "") not in ("", "()", "[]", "{}", "None"):
                    raise UsageError("opsbuild does not model this column", f"Empty the cell. {_SEE_DOCS}")
        row = Row(self.launch, self.target, self._attributes(), closeness=self._closeness())
        row = self._with_kernel(row) if self.launch == "opdef" else self._with_api(row)
        return replace(row, in_place=self._indexes("output_inplace_indexes"))

    @contextmanager
    def _blaming(self, column: str) -> Iterator[None]:
        try:
            yield
        except UsageError as error:
            place = ": ".join(filter(None, [f"{self.file}: line {self.record.line}", column]))
            raise UsageError(f"{place}: {error.message}", error.hint) from None

    def _entries(self, column: str) -> tuple[Any, ...]:
        """A value by itself is the only entry, as in ('ND')."""
        value = literal(self.record.cells.get(column, "()"))
        return value if isinstance(value, tuple) else () if value is None else (value,)

    def _with_kernel(self, row: Row) -> Row:
        inputs = self._ranged(self._tensors("input_shapes", "input"))
        outputs = self._tensors("output_shapes", "output")
        return replace(
            row,
            inputs=self._with_origins(inputs, "input"),
            outputs=self._with_origins(outputs, "output"),
            computed_shapes=self._indexes("output_shape_unknown_indexes"),
        )

    def _with_api(self, row: Row) -> Row:
        tensors = self._ranged(self._tensors("tensor_view_shapes", "tensor"))
        tensors = self._each(tensors, "tensor_view_strides", _with_strides, is_tuple=True)
        tensors = self._each(tensors, "tensor_view_offsets", _with_offset)
        tensors = self._each(tensors, "tensor_storage_shapes", _within_storage, is_tuple=True)
        with self._blaming("scalar_dtypes"):
            scalars = tuple(
                _map(entry, lambda name: RowTensor((), _dtype(name)))
                for entry in self._entries("scalar_dtypes")
            )
        ranged = self._ranged(scalars, "scalar_data_ranges")
        return replace(
            row, inputs=tensors, scalars=ranged, output_places=self._indexes("output_tensor_indexes")
        )

    def _tensors(self, shapes: str, side: str) -> tuple[Operand, ...]:
        with self._blaming(shapes):
            entries = self._entries(shapes)
            if side == "output" and len(entries) == 1 and isinstance(entries[0], str):
                # A rule such as ELEWISE. The golden function's results have the shapes.
                with self._blaming("output_dtypes"):
                    dtypes = self._entries("output_dtypes")
                tensors = tuple(_map(entry, lambda _: RowTensor(None)) for entry in dtypes)
            else:
                entries = (entries,) if entries and all(isinstance(e, int) for e in entries) else entries
                tensors = tuple(_operand(entry, may_be_open=side == "output") for entry in entries)
            if len(flat(tensors)) > MAX_TENSORS:
                raise UsageError(f"a row has at most {MAX_TENSORS} tensors", "Use fewer.")
        tensors = self._each(tensors, f"{side}_dtypes", partial(_with_dtype, self.launch))
        falls_back = side == "output" and "output_formats" not in self.record.cells
        column = "output_ori_formats" if falls_back else f"{side}_formats"
        known = ALL_FORMATS if self.launch == "opdef" else FORMATS
        return self._each(tensors, column, lambda t, given: replace(t, format=_format(given, known)))

    def _ranged(self, tensors: tuple[Operand, ...], column: str = "input_data_ranges") -> tuple[Operand, ...]:
        return self._each(tensors, column, lambda t, given: replace(t, bounds=_bounds(given)), is_tuple=True)

    def _with_origins(self, tensors: tuple[Operand, ...], side: str) -> tuple[Operand, ...]:
        tensors = self._each(tensors, f"{side}_ori_formats", _with_original_format)
        return self._each(tensors, f"{side}_ori_shapes", _with_original_shape, is_tuple=True)

    def _each(
        self,
        tensors: tuple[Operand, ...],
        column: str,
        apply: Callable[[RowTensor, Any], RowTensor],
        is_tuple: bool = False,
    ) -> tuple[Operand, ...]:
        """Gives each tensor its entry of the column, or None. `is_tuple`: an entry is a tuple of numbers."""
        with self._blaming(column):
            entries = self._entries(column)
            if is_tuple and entries and not any(isinstance(entry, tuple) for entry in entries):
                entries = (entries,) if any(entry is not None for entry in entries) else ()
            # One tensor's shape says nothing of the next one's.
            is_shared = not column.endswith(("shapes", "strides", "offsets"))
            if len(tensors) != len(entries) == len(flat(tensors)) > 1:
                entries = _grouped(entries, tensors)
            done: list[Operand] = []
            for tensor, entry in zip(tensors, _spread(entries, len(tensors), is_shared), strict=True):
                if isinstance(tensor, tuple):
                    group = (
                        entry
                        if isinstance(entry, tuple) and (not is_tuple or _is_nested(entry))
                        else (entry,)
                    )
                    own = _spread(group, len(tensor), is_shared)
                    done.append(tuple(map(apply, tensor, own)))
                else:
                    done.append(tensor and apply(tensor, entry))
            return tuple(done)

    def _attributes(self) -> dict[str, Any]:
        with self._blaming("attributes"):
            given = literal(self.record.cells.get("attributes", "{}")) or {}
            if not isinstance(given, dict) or not all(isinstance(name, str) for name in given):
                raise UsageError("it is not a dict of names", "Write such as {'axis': 1}.")
            for name in given:
                if name.startswith(("!", "#", "@")):
                    raise UsageError(f"opsbuild does not model TTK's own attribute {name}", "Remove it.")
        return given

    def _indexes(self, column: str) -> tuple[int | None, ...]:
        with self._blaming(column):
            entries = self._entries(column)
            if not all(entry is None or isinstance(entry, int) for entry in entries):
                raise UsageError("it is not a tuple of whole numbers", "Write such as (0,).")
        return entries

    def _closeness(self) -> tuple[Closeness, ...]:
        with self._blaming("precision_tolerances"):
            pairs = self._entries("precision_tolerances")
            pairs = pairs if not pairs or _is_nested(pairs) else (pairs,)
            pairs = tuple((*_tolerances(pair), None, None)[:2] for pair in _innermost(pairs))
        with self._blaming("absolute_precision"):
            floors = _tolerances(number_literal(self.record.cells.get("absolute_precision", "()")))
        count = max(len(pairs), len(floors))
        both = zip(_spread(pairs, count, True), _spread(floors, count, True), strict=True)
        return tuple(Closeness(*(pair or ()))._replace(atol=atol) for pair, atol in both)


def read_rows(file: Path) -> list[Written]:
    table = read_table(file, ("op_name", "api_name"))
    launch: Launch = "aclnn" if "api_name" in table.columns else "opdef"
    for column in _REQUIRED[launch]:
        if column not in table.columns:
            is_old = "stc_inputs" in table.columns
            hint = "Columns such as stc_inputs are an older TTK's. " * is_old + _SEE_DOCS
            raise UsageError(f"{file} has no column {column}", hint)
    # TTK ignores a column that it does not know, and people keep notes in them.
    absent = [column for column in _KNOWN if column not in table.columns]
    for column in (each for each in table.columns[:MAX_TENSORS] if each not in _KNOWN):
        for near in difflib.get_close_matches(column, absent, 1, cutoff=0.9):
            raise UsageError(f"{file}: unknown column '{column}'", f"Did you mean {near}?")
    return [Written(file, record, launch, table.columns[-1] == "remark") for record in table.records]


def _is_nested(entry: tuple[Any, ...]) -> bool:
    return any(isinstance(item, tuple) for item in entry)


def _innermost(entry: Any) -> list[Any]:
    is_group = isinstance(entry, tuple) and (not entry or _is_nested(entry))
    return [each for item in entry for each in _innermost(item)] if is_group else [entry]


def _map(entry: Any, make: Callable[[Any], RowTensor]) -> Operand:
    return tuple(map(make, entry)) if isinstance(entry, tuple) else None if entry is None else make(entry)


def _spread(entries: Sequence[_Item], count: int, is_shared: bool) -> list[_Item | None]:
    if is_shared and len(entries) == 1:
        return [entries[0]] * count
    return [*entries, *[None] * count][:count]


def _grouped(entries: tuple[Any, ...], tensors: tuple[Operand, ...]) -> tuple[Any, ...]:
    """From one entry for each tensor, to one for each parameter."""
    rest = iter(entries)
    return tuple(
        tuple(next(rest) for _ in each) if isinstance(each, tuple) else each and next(rest)
        for each in tensors
    )


def _operand(entry: Any, may_be_open: bool) -> Operand:
    def tensor(shape: Any) -> RowTensor:
        sizes = _whole_numbers(shape, least=-2 if may_be_open else 0)
        return RowTensor(sizes if min(sizes, default=0) >= 0 else None)

    if entry is None:
        return None
    return tuple(map(tensor, entry)) if isinstance(entry, tuple) and _is_nested(entry) else tensor(entry)


def _whole_numbers(given: Any, least: int = 0) -> tuple[int, ...]:
    numbers = given if isinstance(given, tuple) else (given,)
    if len(numbers) > MAX_AXES or not all(type(each) is int and least <= each < 2**63 for each in numbers):
        raise UsageError(f"it needs up to {MAX_AXES} sizes, none negative", "Write such as ((8, 16), (16,)).")
    return numbers


def _dtype(name: Any) -> str:
    if not isinstance(name, str):
        raise UsageError("a tensor has no dtype", "Give one for all tensors, or one for each.")
    return find_dtype(_SHORT_DTYPES.get(name, name)).name


def _with_dtype(launch: Launch, tensor: RowTensor, name: Any) -> RowTensor:
    if launch == "opdef" and name in ("complex32", "c32"):
        shape = None if tensor.shape is None else (*tensor.shape, 2)
        return replace(tensor, shape=shape, dtype="float16", is_complex32=True)
    return replace(tensor, dtype=_dtype(name))


def _format(given: Any, known: Collection[str]) -> str:
    name = str(given or "ND").upper()
    if name not in known:
        raise UsageError(f"opsbuild does not model the format {name}", f"It has {', '.join(known)}.")
    return name


def _with_original_format(tensor: RowTensor, given: Any) -> RowTensor:
    name = tensor.format if given is None else _format(given, ALL_FORMATS)
    return tensor if name == tensor.format else replace(tensor, original_format=name)


def _with_original_shape(tensor: RowTensor, given: Any) -> RowTensor:
    """A negative size is one that is not known when the kernel is compiled."""
    if given is None or tensor.shape is None or isinstance(given, str):
        return tensor
    sizes = _whole_numbers(given, least=-2)
    if min(sizes, default=0) < 0 or (sizes or (1,)) == (tensor.written_original_shape or (1,)):
        return tensor
    if len(sizes) > _MAX_ORIGINAL_AXES:
        raise UsageError(f"an original shape has at most {_MAX_ORIGINAL_AXES} axes", "Use fewer.")
    return replace(tensor, original_shape=sizes)


def _with_strides(tensor: RowTensor, given: Any) -> RowTensor:
    strides = _whole_numbers(given) if given else None
    if strides and len(strides) != len(tensor.shape or ()):
        raise UsageError("a tensor needs as many strides as it has axes", "Give one for each axis.")
    return replace(tensor, strides=strides)


def _with_offset(tensor: RowTensor, given: Any) -> RowTensor:
    return replace(tensor, offset=sum(_whole_numbers(given or 0)))


def _within_storage(tensor: RowTensor, given: Any) -> RowTensor:
    if given and tensor.span > math.prod(_whole_numbers(given)):
        raise UsageError(f"a view spans {tensor.span} elements, more than its storage", "Correct either.")
    return tensor


def _bounds(given: Any) -> Bounds:
    numbers = (*(given or ()),) if given is None or isinstance(given, tuple) else (given,)
    numbers = numbers[0] if len(numbers) == 1 and isinstance(numbers[0], tuple) else numbers
    low, high, *more = numbers * 2 if len(numbers) == 1 else numbers or (None, None)
    bounds = (-2 if low is None else low, 2 if high is None else high, *more)
    if not all(isinstance(each, float) or (isinstance(each, int) and abs(each) < 1e308) for each in bounds):
        raise UsageError(
            "a range is (low, high), and then values that must occur", "Write such as ((-1, 1),)."
        )
    return bounds


def _tolerances(given: Any) -> tuple[float | None, ...]:
    if isinstance(given, tuple):
        return tuple(each for item in given for each in _tolerances(item))
    if given is not None and not (isinstance(given, int | float) and 0 <= given < 1e300):
        raise UsageError(f"{given!r} is no tolerance", "Write a finite number, 0 or more.")
    return (given,)
