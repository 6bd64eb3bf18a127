"""Reads tiling structs from the debug information of host code that was compiled with plain_macros.h."""

import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any, Literal

import msgspec
from elftools.elf.elffile import ELFFile

from opsbuild.testing.tiling_data.layouts import Layout, Number, Record, Repeated

_RECORDS = ("DW_TAG_structure_type", "DW_TAG_class_type", "DW_TAG_union_type")
_REGISTRATION = re.compile(r"opsbuild_owner_(\w+?)_opsbuild_\w+")
# DW_ATE_boolean, DW_ATE_float, DW_ATE_signed and DW_ATE_signed_char
_KINDS: dict[int, Literal["signed", "float", "bool"]] = {2: "bool", 4: "float", 5: "signed", 6: "signed"}


class Candidate(msgspec.Struct, frozen=True):
    layout: Record
    owner: str = ""
    """What REGISTER_TILING_DATA_CLASS registers it for: an operator's type, perhaps with _KEY."""


def read_candidates(object_file: Path, names: Collection[str]) -> list[Candidate]:
    """The structs that are registered, that GetTilingData<T> is called with, or that have one of `names`."""
    with object_file.open("rb") as file:
        units = ELFFile(file).get_dwarf_info().iter_CUs()
        found = [each for unit in units for each in _search(unit.get_top_DIE(), names)]
        layouts = ((_layout(entry), owner) for entry, owner in found)
        return [Candidate(layout, owner) for layout, owner in layouts if isinstance(layout, Record)]


def _search(scope: Any, names: Collection[str]) -> Iterator[tuple[Any, str]]:
    for entry in scope.iter_children():
        name = _name(entry)
        if entry.tag == "DW_TAG_namespace" and name not in ("std", "__gnu_cxx"):
            yield from _search(entry, names)
        elif entry.tag == "DW_TAG_variable" and (registered := _REGISTRATION.fullmatch(name)):
            yield _type(entry), registered[1]
        elif entry.tag in _RECORDS and name == "TilingContext":
            getters = (each for each in entry.iter_children() if _name(each).startswith("GetTilingData<"))
            # Each returns a pointer to its struct.
            yield from ((_type(_type(getter)), "") for getter in getters if _has(_type(getter), "type"))
        elif entry.tag in (*_RECORDS, "DW_TAG_typedef") and name.partition("<")[0] in names:
            yield entry, ""


def _layout(entry: Any) -> Layout:
    if entry.tag in _RECORDS:
        fields = tuple(_fields(entry))
        # std::array has one member, with a name of the library's own.
        if _name(entry).startswith("array<") and len(fields) == 1:
            return fields[0][2]
        return Record(_name(entry), _value(entry, "byte_size"), fields)
    if entry.tag == "DW_TAG_array_type":
        layout = _layout(_type(entry))
        for axis in reversed(list(entry.iter_children())):
            layout = Repeated(layout, _value(axis, "count", _value(axis, "upper_bound", -1) + 1))
        return layout
    if entry.tag in ("DW_TAG_base_type", "DW_TAG_pointer_type") or not _has(entry, "type"):
        return Number(_value(entry, "byte_size", 8), _KINDS.get(_value(entry, "encoding"), "unsigned"))
    layout = _layout(_type(entry))
    is_nameless = isinstance(layout, Record) and not layout.name
    return msgspec.structs.replace(layout, name=_name(entry)) if is_nameless else layout


def _fields(record: Any) -> Iterator[tuple[str, int, Layout]]:
    for member in record.iter_children():
        if member.tag not in ("DW_TAG_member", "DW_TAG_inheritance") or _has(member, "declaration"):
            continue
        name, layout = _name(member), _layout(_type(member))
        offset = _value(member, "data_member_location")
        if isinstance(layout, Record) and not name:
            # A base class, or a nameless union.
            yield from ((inner, offset + start, field) for inner, start, field in layout.fields)
        elif isinstance(layout, Number) and (width := _value(member, "bit_size")):
            from_top = 8 * (offset + layout.size) - _value(member, "bit_offset") - width
            first = _value(member, "data_bit_offset", from_top)
            yield name, first // 8, Number((first % 8 + width + 7) // 8, layout.kind, (first % 8, width))
        else:
            yield name, offset, layout


def _has(entry: Any, attribute: str) -> bool:
    return f"DW_AT_{attribute}" in entry.attributes


def _value(entry: Any, attribute: str, default: int = 0) -> int:
    return int(entry.attributes[f"DW_AT_{attribute}"].value) if _has(entry, attribute) else default


def _name(entry: Any) -> str:
    return str(entry.attributes["DW_AT_name"].value.decode(errors="replace")) if _has(entry, "name") else ""


def _type(entry: Any) -> Any:
    return entry.get_DIE_from_attribute("DW_AT_type")
