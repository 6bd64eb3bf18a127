"""The files through which a call goes to the child program, acl.py, and its outputs come back."""

import ctypes
import json
import math
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from opsbuild.call.arguments import NUMBERS, Argument, Call, Tensor, tensors_of
from opsbuild.call.layout import Layout
from opsbuild.call.signature import FORMATS, Parameter
from opsbuild.dtypes import Array, DType, dtype_of
from opsbuild.errors import OpsbuildError, UsageError

Outputs = dict[str, Array | list[Array]]
_Json = dict[str, Any]
# NnopbaseAttrDtype
_ATTRIBUTE_KINDS = {bool: 0, float: 1, int: 2, str: 3}
_HOST_ARRAYS = {"int64": "aclIntArray", "float32": "aclFloatArray", "bool": "aclBoolArray"}


def tensor_file(folder: Path, parameter: Parameter, index: int, suffix: str) -> Path:
    return folder / f"{parameter.name}.{index}{suffix}"


def write_call(call: Call, folder: Path) -> None:
    folder.mkdir(parents=True)
    is_opdef = call.signature.launch == "opdef"
    arguments = {}
    for parameter, argument in call.arguments.items():
        if is_opdef and not parameter.holds_tensors:
            described = _raw_attribute(parameter, argument)
        elif parameter.is_read_by_tiling and isinstance(argument, Tensor) and parameter not in call.outputs:
            described = _host_tensor(parameter, argument.array)
        else:
            described = _argument(parameter, argument, folder)
        arguments[parameter.name] = {"type": parameter.type, **described}
    request = {
        "name": call.signature.name,
        "arguments": arguments,
        "outputs": [output.name for output in call.outputs],
        "changed": [parameter.name for parameter in call.changed],
        "only_tiling": call.only_tiling,
        "opdef": _opdef(call) if is_opdef else None,
    }
    (folder / "call.json").write_text(json.dumps(request))


def read_outputs(call: Call, folder: Path) -> Outputs:
    """With the shapes that the operator left them."""
    shapes = json.loads((folder / "done").read_text())
    outputs: Outputs = {}
    for parameter in call.outputs:
        arrays = []
        for index, tensor in enumerate(tensors_of(call.arguments[parameter])):
            file = tensor_file(folder, parameter, index, ".actual")
            shape, values = shapes[file.name], np.fromfile(file, tensor.array.dtype)
            if layout := tensor.layout:
                storage, values = values, layout.gather(values).ravel()
                if layout.scatter(values.reshape(layout.shape)).tobytes() != storage.tobytes():
                    raise OpsbuildError(
                        f"the operator wrote between the elements of {parameter.name}, whose strides are "
                        f"{list(layout.strides)} from the offset {layout.offset}",
                        "Its kernel must follow the strides, or its API must copy to them.",
                    )
            if min(shape, default=0) < 0 or math.prod(shape) > values.size:
                raise OpsbuildError(
                    f"the operator gave {parameter.name} the shape {shape}, which {values.size} elements "
                    "cannot hold",
                    "Check the shape that its kernel writes, and the size of the output.",
                )
            arrays.append(values[: math.prod(shape)].reshape(shape))
        outputs[parameter.name] = arrays if parameter.is_list else arrays[0]
    return outputs


def _argument(parameter: Parameter, argument: Any, folder: Path) -> _Json:
    if argument is None:
        return {}
    if parameter.holds_tensors:
        tensors = enumerate(tensors_of(argument))
        return {"tensors": [_tensor(each, tensor_file(folder, parameter, i, ".bin")) for i, each in tensors]}
    if parameter.type.startswith("aclScalar"):
        arrays = map(np.asarray, argument if parameter.is_list else [argument])
        return {"scalars": [{"dtype": dtype_of(each).acl, "bytes": each.tobytes().hex()} for each in arrays]}
    if isinstance(argument, DType):
        return {"ctype": "c_int", "value": argument.acl}
    return {"value": argument, "ctype": None if isinstance(argument, str) else NUMBERS[parameter.type][0]}


def _tensor(tensor: Tensor, file: Path) -> _Json:
    array = tensor.array
    layout = tensor.layout or Layout.contiguous(array.shape)
    storage = tensor.layout.scatter(array) if tensor.layout else array
    file.write_bytes(storage.tobytes())
    kind = {"dtype": dtype_of(array).acl, "format": FORMATS[tensor.format]}
    return {"file": file.name, **kind, **asdict(layout), "storage": storage.shape}


def _host_tensor(parameter: Parameter, array: Array) -> _Json:
    """Tiling cannot read the device's memory, so the values go as an array on the host."""
    kind = _HOST_ARRAYS.get(array.dtype.name)
    if kind is None or array.ndim != 1:
        raise UsageError(
            f"the tiling function reads {parameter.name}, so a launch by OpDef needs it to have one axis, "
            f"and to be {' or '.join(_HOST_ARRAYS)}",
            "Give it so, or call the operator's aclnn API.",
        )
    return {"type": kind, "value": array.tolist(), "ctype": NUMBERS[kind][0]}


def _raw_attribute(parameter: Parameter, argument: Argument) -> _Json:
    if isinstance(argument, str):
        return {"bytes": (argument.encode() + b"\0").hex(), "kind": _ATTRIBUTE_KINDS[str]}
    name, python_type = NUMBERS[parameter.type]
    values, ctype = argument if isinstance(argument, list) else [argument], getattr(ctypes, name)
    raw = {"bytes": bytes((ctype * len(values))(*values)).hex(), "kind": _ATTRIBUTE_KINDS[python_type]}
    return {**raw, "item_size": ctypes.sizeof(ctype)} if isinstance(argument, list) else raw


def _opdef(call: Call) -> _Json:
    """For each side, how many tensors or values each name takes: 0 if optional, 1, or 2 for a list."""
    parameters, outputs = call.signature.parameters, call.signature.outputs
    sides = {
        "inputs": [p for p in parameters if p.holds_tensors and (p.is_in_place or p not in outputs)],
        "outputs": outputs,
        "attributes": [p for p in parameters if not p.holds_tensors],
    }
    counts = {
        side: {p.name: 2 if p.is_list else int(not p.is_optional) for p in members}
        for side, members in sides.items()
    }
    return {**counts, "computed_shapes": [output.name for output in outputs if output.has_computed_shape]}
