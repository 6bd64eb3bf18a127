"""An operator as its OpDef declares it, with every dtype and format combination written out."""

import itertools
import math
import re
import struct
from functools import cache
from typing import NamedTuple

from opsbuild.emulator.tools.operators.support import Json, read_text, toolkit_home
from opsbuild.errors import OpsbuildError
from opsbuild.naming import snake_case

MAX_COMBINATIONS = 65536
FORMAT_ND = 2
DT_FLOAT, DT_FLOAT16, DT_DOUBLE, DT_BOOL, DT_BF16 = 0, 1, 11, 12, 27

_KINDS = {1: "optional", 2: "required", 3: "dynamic", 4: "virtual"}
_FLOAT_SCALARS = (8, 9)


class Param(NamedTuple):
    name: str
    kind: str
    form: str
    dtypes: list[int]
    formats: list[int]
    declared: Json

    @property
    def version(self) -> int:
        return int(self.declared.get("version", 0))

    def has(self, flag: str) -> bool:
        return bool(self.declared.get(flag))


class Operator(NamedTuple):
    type: str
    inputs: list[Param]
    attrs: list[Json]
    outputs: list[Param]
    settings: dict[str, str]
    declared: Json

    @property
    def params(self) -> list[Param]:
        return self.inputs + self.outputs

    @property
    def combinations(self) -> int:
        return len(self.params[0].dtypes) if self.params else 1

    def input_index(self, name: str) -> int:
        return next((index for index, param in enumerate(self.inputs) if param.name == name), -1)


@cache
def constant_names(prefix: str) -> dict[int, str]:
    """The names of the `DT_` or the `FORMAT_` numbers."""
    header = read_text(toolkit_home() / "include/graph/types.h")
    return {int(number): name for name, number in re.findall(rf"X\(({prefix}\w+), (\d+)", header)}


def configured_socs(declared: Json) -> list[str]:
    return list(dict.fromkeys(config["soc"] for config in declared["core"][0].get("configs", [])))


def runs_on_ai_core(declared: Json) -> bool:
    return bool(configured_socs(declared)) or not (declared.get("uses_cpu") or declared.get("uses_host_cpu"))


def read_operator(declared: Json, soc: str = "") -> Operator:
    """The definition, with what `AddConfig` changes for `soc`."""
    name = declared["type"]
    configs = [config for config in declared["core"][0].get("configs", []) if config["soc"] == soc]
    config = configs[-1] if configs else {"settings": [{}]}
    inputs, outputs = (
        _merged(declared.get(side, []), config.get(side, [])) for side in ("inputs", "outputs")
    )
    for item in (*inputs, *outputs, *declared.get("attrs", [])):
        if not re.fullmatch(r"[A-Za-z_]\w*", item["name"], re.ASCII):
            raise OpsbuildError(f"{name}: {item['name']!r} cannot name a parameter. Use a C identifier.")
    for attr in declared.get("attrs", []):
        if "kind" not in attr:
            raise OpsbuildError(
                f"{name}: attribute {attr['name']} has no type. Add .Int(), .Float() or the like."
            )
    params = _combine(name, inputs, outputs)
    settings = {
        "opFile.value": snake_case(name),
        "opInterface.value": snake_case(name),
        **config["settings"][0],
    }
    return Operator(
        name, params[: len(inputs)], declared.get("attrs", []), params[len(inputs) :], settings, declared
    )


def initial_bits(param: Param) -> list[int]:
    """`InitValue` as one element's bits, for each combination."""
    flat = param.declared.get("initial", [])
    values = [
        struct.unpack("<f", struct.pack("<I", bits & 0xFFFFFFFF))[0] if kind in _FLOAT_SCALARS else bits
        for kind, bits in zip(flat[::2], flat[1::2], strict=True)
    ]
    if len(values) <= 1:
        return [_element_bits(value, dtype) for value in values for dtype in param.dtypes]
    listed = param.declared.get("dtypes") or param.declared.get("dtypes_list") or param.dtypes
    if len(values) != len(listed):
        raise OpsbuildError(f"{param.name} has {len(values)} initial values for {len(listed)} dtypes")
    return [_element_bits(values[listed.index(dtype)], dtype) for dtype in param.dtypes]


def _element_bits(value: float, dtype: int) -> int:
    layout = {DT_FLOAT: "<f", DT_BF16: "<f", DT_FLOAT16: "<e", DT_DOUBLE: "<d"}.get(dtype)
    try:
        if layout is None:
            return int(value) % 2**64
        bits = int.from_bytes(struct.pack(layout, value), "little")
    except (OverflowError, ValueError):
        raise OpsbuildError(f"InitValue {value} does not fit {constant_names('DT_')[dtype]}") from None
    return (bits + 0x7FFF + (bits >> 16 & 1)) >> 16 if dtype == DT_BF16 else bits


def _merged(common: list[Json], changes: list[Json]) -> list[Json]:
    merged = {param["name"]: dict(param) for param in common}
    for change in changes:
        param = merged.setdefault(change["name"], {})
        for aspect in ("dtypes", "formats"):
            if {aspect, f"{aspect}_list", f"{aspect}_follow"} & change.keys():
                for key in [key for key in param if key.startswith(aspect)]:
                    del param[key]
        param.update(change)
    return list(merged.values())


def _combine(operator: str, inputs: list[Json], outputs: list[Json]) -> list[Param]:
    """`DataType` and `Format` give one column for each combination; each `List` form multiplies them."""
    declared = inputs + outputs
    cells = [(index, aspect) for index in range(len(declared)) for aspect in ("dtypes", "formats")]
    sources = {cell: _source(operator, inputs, declared, *cell) for cell in cells}
    heads = [(index, aspect) for index, aspect in cells if sources[index, aspect] == index]
    plain = {
        (index, aspect): declared[index][aspect] for index, aspect in heads if declared[index].get(aspect)
    }
    listed = {
        (index, aspect): declared[index][f"{aspect}_list"]
        for index, aspect in heads
        if declared[index].get(f"{aspect}_list")
    }
    lengths = {len(values) for values in plain.values()} or {1}
    if len(lengths) > 1:
        counts = ", ".join(f"{declared[i]['name']} has {len(v)} {aspect}" for (i, aspect), v in plain.items())
        raise OpsbuildError(f"{operator}: every DataType and Format list must be equally long, but {counts}")
    sizes = [*lengths, *map(len, listed.values())]
    if math.prod(sizes) > MAX_COMBINATIONS:
        raise OpsbuildError(
            f"{operator} has over {MAX_COMBINATIONS} dtype and format combinations. Use Follow()."
        )
    choices = list(itertools.product(*map(range, sizes)))
    axes = {**dict.fromkeys(plain, 0), **{cell: axis for axis, cell in enumerate(listed, start=1)}}

    def column(index: int, aspect: str, suffix: str = "") -> list[int]:
        cell = (sources[index, aspect], aspect)
        head = declared[cell[0]]
        if cell not in axes:
            if aspect == "dtypes" and "to_dtype" not in head:
                raise OpsbuildError(
                    f"{operator}: {head['name']} has no dtype. Add .DataType({{...}}) or .Follow()."
                )
            return [head["to_dtype"] if aspect == "dtypes" else FORMAT_ND] * len(choices)
        values = listed.get(cell) or plain[cell]
        chosen = head.get(aspect + suffix) or values
        if len(chosen) != len(values):
            raise OpsbuildError(
                f"{operator}: {head['name']}'s ForBinQuery list differs in length from its {aspect}"
            )
        return [chosen[choice[axes[cell]]] for choice in choices]

    params = []
    for index, param in enumerate(declared):
        dtypes = column(index, "dtypes")
        binary = {f"binary_{aspect}": column(index, aspect, "_binary") for aspect in ("dtypes", "formats")}
        kind = _KINDS.get(param.get("option", 2), "required")
        form = _form(param, dtypes)
        params.append(Param(param["name"], kind, form, dtypes, column(index, "formats"), {**param, **binary}))
    return params


def _source(operator: str, inputs: list[Json], declared: list[Json], index: int, aspect: str) -> int:
    """The parameter that gives this one its dtypes or formats."""
    names = [param["name"] for param in inputs]
    for _ in range(len(declared)):
        param = declared[index]
        followed = param.get(f"{aspect}_follow")
        if aspect == "dtypes" and not (followed or param.get("dtypes") or param.get("dtypes_list")):
            followed = param.get("to_input")
        if not followed:
            return index
        if followed not in names:
            raise OpsbuildError(f"{operator}: {param['name']} follows {followed!r}, which is not an input")
        index = names.index(followed)
    raise OpsbuildError(f"{operator}: {declared[index]['name']} follows itself")


def _form(param: Json, dtypes: list[int]) -> str:
    if "form" in param or not param.get("value_depend"):
        return str(param.get("form", "tensor"))
    return {(DT_FLOAT,): "float_array", (DT_BOOL,): "bool_array"}.get(tuple(set(dtypes)), "int_array")  # type: ignore[arg-type]
