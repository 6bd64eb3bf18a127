"""The files of an element-wise operator that matches a prototype, from templates/prototype/."""

import keyword
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from opsbuild.project.prototype import cases
from opsbuild.project.prototype.model import Attribute, Prototype, Tensor, camel_case
from opsbuild.project.prototype.vocabulary import ELEMENTS
from opsbuild.project.scaffold import upstream_declaration
from opsbuild.rendering import render

_SOURCES = (
    "op_host/{}_def.cpp",
    "op_host/{}_infershape.cpp",
    "op_host/{}_tiling.cpp",
    "op_kernel/{}.cpp",
    "op_kernel/{}.h",
    "op_kernel/{}_tiles.h",
    "op_kernel/{}_tiling_data.h",
)
_TESTS = ("tests/cases.yaml", "tests/golden.py")
# Each buffer of a queue holds one of a pair of pipes' eight event IDs.
_MOST_DOUBLED_QUEUES = 4
_FLOAT_BYTES = 4
_ROOMY_TILE_BYTES = 256
_LEAST_ITEMS = 16
_LEAST_CHARACTERS = 64


@dataclass(frozen=True)
class _Field:
    """An attribute in the tiling data."""

    attribute: Attribute
    name: str
    capacity: int


def operator_files(prototype: Prototype, folder: Path, upstream: bool) -> dict[Path, str]:
    values = _template_values(prototype)
    files = {
        folder / name.format(prototype.name): render(f"prototype/{name.format('op')}.j2", **values)
        for name in (*_SOURCES, *(_TESTS if values["cases"] else ()))
    }
    if upstream or not prototype.has_api:
        api = "aclnn" if prototype.has_api else "aclnn_exclude"
        files[folder / "CMakeLists.txt"] = upstream_declaration(prototype.name, api)
    return files


def _template_values(prototype: Prototype) -> dict[str, Any]:
    tensors, used = prototype.tensors, {each for tensor in prototype.tensors for each in tensor.elements}
    present = [tensor for tensor in tensors if not tensor.is_optional]
    is_for_each = any(output.is_list for output in prototype.outputs)
    is_crowded = max(len(prototype.inputs), len(prototype.outputs)) > _MOST_DOUBLED_QUEUES
    rows = ([tensor.elements[combination] for tensor in tensors] for combination in prototype.combinations)
    tile_bytes = _FLOAT_BYTES + max(sum(element.tile_bytes for element in row) for row in rows)
    return {
        "op": prototype,
        "guard": prototype.name.upper(),
        "elements": [element for element in ELEMENTS.values() if element in used],
        "widens_bytes": any(element.is_widened and element.bits == 8 for element in used),
        "is_for_each": is_for_each,
        "is_crowded": is_crowded,
        # The tensor whose shape the others share.
        "lead": next(tensor for tensor in present if tensor.is_list or not is_for_each),
        "summed": [tensor for tensor in prototype.inputs if tensor.is_list and not is_for_each],
        "tile_bytes": tile_bytes,
        # Enough for 512 bytes of any dtype, unless UB has no room for such a tile.
        "alignment": 512 if tile_bytes <= _ROOMY_TILE_BYTES else 128,
        "fields": list(_fields(prototype)),
        "dtype_rules": {output: _dtype_rule(prototype, output) for output in prototype.outputs},
        "cases": cases.plan_cases(prototype),
        "attribute_values": cases.attribute_values(prototype),
        "results": list(cases.golden_results(prototype)),
        "as_yaml": cases.as_yaml,
        "yaml_name": cases.yaml_name,
        "as_cpp": _as_cpp,
        "python_name": _python_name,
        "dtype_macro": lambda tensor: f"ORIG_DTYPE_{tensor.name.upper()}",
    }


def _fields(prototype: Prototype) -> Iterable[_Field]:
    taken = {
        "totalLength",
        "tileLength",
        "lengths",
        "listSize",
        *(f"has{t.capitalised}" for t in prototype.tensors),
    }
    for attribute in prototype.attributes:
        name, default = camel_case(attribute.name), attribute.default or ()
        while {name, f"{name}Size", f"{name}RowSizes"} & taken:
            name += "Attr"
        taken |= {name, f"{name}Size", f"{name}RowSizes"} if attribute.type.depth else {name}
        if attribute.type.item == "string":
            capacity = max(_LEAST_CHARACTERS, len("".join(default).encode()) + 1)
        elif attribute.type.depth:
            rows = default if attribute.type.depth == 2 else ()
            capacity = max(_LEAST_ITEMS, len(default), sum(map(len, rows)))
        else:
            capacity = 0
        yield _Field(attribute, name, capacity)


def _dtype_rule(prototype: Prototype, output: Tensor) -> Tensor | dict[tuple[tuple[Tensor, str], ...], str]:
    """The input whose dtype it has; or its dtype for each choice of the inputs' that matter."""
    inputs = [each for each in prototype.inputs if not each.is_optional]
    if source := next((each for each in inputs if each.elements == output.elements), None):
        return source
    varying = [each for each in inputs if len({*each.elements}) > 1 and len({*output.elements}) > 1]
    rule: dict[tuple[tuple[Tensor, str], ...], str] = {}
    for combination, element in enumerate(output.elements):
        rule.setdefault(
            tuple((each, each.elements[combination].constant) for each in varying), element.constant
        )
    return rule


def _as_cpp(value: Any) -> str:
    if isinstance(value, list):
        return "{" + ", ".join(map(_as_cpp, value)) + "}"
    if isinstance(value, str):
        plain = (
            chr(b) if chr(b).isascii() and (chr(b).isalnum() or chr(b) in " _.,:+-") else f"\\{b:03o}"
            for b in value.encode()
        )
        return f'"{"".join(plain)}"'
    return f"{value!r}f" if isinstance(value, float) else str(value).lower()


def _python_name(name: str) -> str:
    return f"{name}_" if keyword.iskeyword(name) or name == "np" else name
