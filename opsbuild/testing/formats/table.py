"""Reads a CSV file whose cells are Python literals, also after a spreadsheet has saved it."""

import ast
import csv
import io
import json
import math
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from opsbuild.errors import UsageError

MAX_BYTES = 8 << 20
MAX_ROWS = 10_000
MAX_NESTING = 16

_WORDS = {"inf": math.inf, "nan": math.nan, "true": True, "false": False, "none": None}
_DECIMAL_COMMA = re.compile(r"-?\d+,\d+([eE][-+]?\d+)?")
_TYPED_PUNCTUATION = str.maketrans("“”‘’，：（）\u00a0\u3000−", "\"\"'',:()  -")


@dataclass(frozen=True)
class Record:
    line: int
    cells: dict[str, str]
    """Those that are not empty, by their column's name in lower case."""
    surplus: int
    """How many cells there are beyond the header's."""


@dataclass(frozen=True)
class Table:
    columns: tuple[str, ...]
    records: tuple[Record, ...]


def read_table(file: Path, marks: Collection[str]) -> Table:
    """The header is the first row that has one of the columns `marks`."""
    with file.open("rb") as stream:
        data = stream.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise UsageError(f"{file} is larger than {MAX_BYTES >> 20} MiB", "Split it into several files.")
    text = data.decode(json.detect_encoding(data), errors="replace")
    for delimiter in ",;\t":
        rows = _rows(file, text, delimiter)
        for _, cells in rows if re.search(_beside(marks, delimiter), text, re.IGNORECASE) else ():
            columns = tuple(map(_column, cells))
            if not set(marks).isdisjoint(columns):
                return _table(file, columns, rows)
    raise UsageError(f"{file} has no column {' or '.join(marks)}", "Name the columns in its first row.")


def literal(text: str) -> Any:
    """Nothing is executed. Lists come back as tuples, and a bare word such as ND as a string."""
    text = text.translate(_TYPED_PUNCTUATION) if not text.isascii() else text
    try:
        return _value(ast.parse(text.strip(), mode="eval").body, MAX_NESTING)
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        shown = text if len(text) <= 60 else f"{text[:60]}..."
        raise UsageError(
            f"{shown!r} is not a literal",
            f"Write out numbers, strings, tuples and dicts, at most {MAX_NESTING} deep. No cell is executed.",
        ) from None


def number_literal(text: str) -> Any:
    """For a cell that is usually one number, which a spreadsheet writes as its language does."""
    return literal(text.replace(",", ".") if _DECIMAL_COMMA.fullmatch(text) else text)


def _beside(marks: Collection[str], delimiter: str) -> str:
    names = "|".join(mark.replace("_", ".") for mark in marks)
    return rf"(?:{names})[\"\s]*{delimiter}|{delimiter}[\"\s]*(?:{names})"


def _column(cell: str) -> str:
    return re.sub(r"[\s-]+", "_", cell.strip("\ufeff").lower())


def _rows(file: Path, text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            yield line, [cell.strip() for cell in cells]
            line = reader.line_num + 1
    except csv.Error as error:
        raise UsageError(f"{file}: line {line}: {error}", "Check its quotes, and save it as CSV.") from None


def _table(file: Path, columns: tuple[str, ...], rows: Iterator[tuple[int, list[str]]]) -> Table:
    named = [column for column in columns if column]
    if len(set(named)) < len(named):
        raise UsageError(f"{file}: two columns have the same name", "Keep one of them.")
    records: list[Record] = []
    for line, cells in rows:
        if not any(cells) or cells[0].startswith("#") or tuple(map(_column, cells)) == columns:
            continue
        if len(records) == MAX_ROWS:
            raise UsageError(f"{file} has more than {MAX_ROWS} rows", "Split it into several files.")
        filled = {column: cell for column, cell in zip(columns, cells, strict=False) if column and cell}
        records.append(Record(line, filled, sum(map(bool, cells[len(columns) :]))))
    return Table(tuple(named), tuple(records))


def _value(node: ast.expr | None, depth: int) -> Any:
    if depth < 0:
        raise ValueError("too deep")
    match node:
        case ast.Constant(value=None | int() | float() | complex() | str() as value):
            return value
        case ast.Name(id=word):
            return _WORDS.get(word.lower(), word)
        case ast.Tuple(elts=items) | ast.List(elts=items):
            return tuple(_value(item, depth - 1) for item in items)
        case ast.Dict(keys=keys, values=values):
            return {_value(k, depth - 1): _value(v, depth - 1) for k, v in zip(keys, values, strict=True)}
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return -_value(operand, depth - 1)
        case ast.UnaryOp(op=ast.UAdd(), operand=operand):
            return +_value(operand, depth - 1)
        # Python has no other way to write an infinity.
        case ast.Call(
            func=ast.Name(id="float"), args=[ast.Constant(value=str() | int() as text)], keywords=[]
        ):
            return float(text)
    raise ValueError("not a literal")
