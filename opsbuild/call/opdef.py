"""Reads the OpDefs of a vendor's AI Core operators, from the ops-info file that both toolkits install."""

import json
import struct
from dataclasses import replace
from itertools import count, takewhile
from pathlib import Path
from typing import Any

from opsbuild.call.signature import Parameter, Signature
from opsbuild.dtypes import dtype_name
from opsbuild.errors import OpsbuildError

_Fields = dict[str, str]
_ATTRIBUTE_TYPES = {
    "int": "int64_t",
    "float": "float",
    "bool": "bool",
    "str": "char",
    "listInt": "aclIntArray",
    "listFloat": "aclFloatArray",
    "listBool": "aclBoolArray",
}


def read_opdefs(vendor: Path, compute_unit: str) -> dict[str, Signature]:
    signatures = {}
    for file in sorted((vendor / "op_impl/ai_core/tbe/config" / compute_unit).glob("*ops-info*.json")):
        try:
            for name, info in json.loads(file.read_bytes()).items():
                if (description := file.parent / "operators" / f"{name}.json").is_file():
                    _add_emulator_facts(info, json.loads(description.read_bytes()))
                signatures[name] = _signature(name, info)
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise OpsbuildError(
                f"{file} is damaged: {error!r}", "Build or install the operator again."
            ) from None
    return signatures


def _signature(name: str, info: dict[str, _Fields]) -> Signature:
    inputs, outputs = (
        {
            info[key]["name"]: _tensor(info[key])
            for key in takewhile(info.get, (f"{side}{n}" for n in count()))
        }
        for side in ("input", "output")
    )
    for both in inputs.keys() & outputs.keys():
        computed = outputs[both].has_computed_shape
        inputs[both] = outputs[both] = replace(inputs[both], is_in_place=True, has_computed_shape=computed)
    names = filter(None, info.get("attr", {}).get("list", "").split(","))
    attributes = [_attribute(each, info[f"attr_{each}"]) for each in names]
    only_outputs = [output for output in outputs.values() if not output.is_in_place]
    return Signature("opdef", name, (*inputs.values(), *attributes, *only_outputs), tuple(outputs.values()))


def _tensor(fields: _Fields) -> Parameter:
    kind = fields.get("paramType", "required")
    return Parameter(
        fields["name"],
        "aclTensorList" if kind == "dynamic" else "aclTensor",
        is_optional=kind in ("optional", "virtual"),
        dtypes=tuple(map(dtype_name, filter(None, fields.get("dtype", "").split(",")))),
        is_read_by_tiling=fields.get("valueDepend", "").lower() in ("required", "optional"),
        has_computed_shape=fields.get("outputShapeDependOnCompute") == "true",
        formats=tuple(filter(None, fields.get("format", "").split(","))),
        takes_views=fields.get("ignoreContiguous") == "true",
    )


def _attribute(name: str, fields: _Fields) -> Parameter:
    kind = fields["type"]
    parameter = Parameter(name, _ATTRIBUTE_TYPES.get(kind, kind), fields.get("paramType") == "optional")
    if not parameter.is_optional or kind not in _ATTRIBUTE_TYPES:
        return parameter
    text = fields.get("defaultValue", "")
    if kind == "str":
        return replace(parameter, default=text)
    item: Any = {"int": int, "float": float, "bool": _is_true}[kind.removeprefix("list").lower()]
    values = tuple(item(word) for word in text.strip("[]").replace(",", " ").split())
    return replace(parameter, default=values if kind.startswith("list") else next(iter(values), None))


def _is_true(word: str) -> bool:
    return word.lower() in ("true", "1")


def _add_emulator_facts(info: dict[str, _Fields], description: dict[str, Any]) -> None:
    """The emulator keeps these in a file of its own."""
    for side in ("input", "output"):
        for index, tensor in enumerate(description[f"{side}s"]):
            if tensor["value_depend"]:
                info[f"{side}{index}"]["valueDepend"] = "required"
            if tensor["ignore_contiguous"]:
                info[f"{side}{index}"]["ignoreContiguous"] = "true"
            if tensor["shape_depends_on_compute"]:
                info[f"{side}{index}"]["outputShapeDependOnCompute"] = "true"
    for attribute in description["attrs"]:
        floats = [struct.unpack("<f", struct.pack("<I", bits))[0] for bits in attribute["float_bits"]]
        numbers = ",".join(map(str, floats or attribute["ints"]))
        info[f"attr_{attribute['name']}"]["defaultValue"] = attribute["text"] or numbers
