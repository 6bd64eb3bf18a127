"""Where the fields of a C++ struct lie, and their values in its bytes."""

import math
import struct
from typing import Any, Literal

import msgspec

_FLOATS = {2: "<e", 4: "<f", 8: "<d"}


class Number(msgspec.Struct, frozen=True, tag=True):
    size: int
    kind: Literal["signed", "unsigned", "float", "bool"]
    bits: tuple[int, int] | None = None
    """For a bit field: its lowest bit, and its width."""


class Repeated(msgspec.Struct, frozen=True, tag=True):
    item: "Layout"
    count: int

    @property
    def size(self) -> int:
        return self.count * self.item.size


class Record(msgspec.Struct, frozen=True, tag=True):
    name: str
    size: int
    fields: "tuple[tuple[str, int, Layout], ...]"
    """With their names and offsets."""


Layout = Number | Repeated | Record


def decode(layout: Layout, data: bytes, offset: int = 0) -> Any:
    """Numbers, lists and dicts. JSON has no infinity or NaN, so they are text."""
    if isinstance(layout, Record):
        return {name: decode(field, data, offset + start) for name, start, field in layout.fields}
    if isinstance(layout, Repeated):
        size = layout.item.size
        return [decode(layout.item, data, offset + index * size) for index in range(layout.count)]
    own = data[offset : offset + layout.size]
    if layout.kind == "float" and layout.size in _FLOATS:
        return _shortest(own)
    lowest, width = layout.bits or (0, 8 * layout.size)
    value = (int.from_bytes(own, "little") >> lowest) % (1 << width)
    if layout.kind == "signed" and value >> (width - 1):
        return value - (1 << width)
    return bool(value) if layout.kind == "bool" and value < 2 else value


def _shortest(data: bytes) -> float | str:
    """1.7, and not the 1.7000000476837158 that a float holds for it."""
    import numpy as np

    (value,) = struct.unpack(_FLOATS[len(data)], data)
    return float(str(np.dtype(f"f{len(data)}").type(value))) if math.isfinite(value) else str(value)
