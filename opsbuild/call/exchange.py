"""The files through which a call goes to the child program, acl.py, and its outputs come back."""

import json
import math
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from opsbuild.call.arguments import Call, Tensor, tensors_of
from opsbuild.call.layout import Layout
from opsbuild.call.runtime.packing import PACKED, pack, unpack
from opsbuild.call.runtime.preparing import HOST_ARRAYS
from opsbuild.call.signature import Parameter
from opsbuild.dtypes import Array, DType, dtype_of
from opsbuild.errors import OpsbuildError, UsageError

Outputs = dict[str, Array | list[Array]]
_Json = dict[str, Any]


def tensor_file(folder: Path, parameter: Parameter, index: int, suffix: str) -> Path:
    return folder / f"{parameter.name}.{index}{suffix}"


def write_call(call: Call, folder: Path, is_emulated: bool = False) -> None:
    descriptions = call.descriptions if is_emulated else {}
    for parameter, own in call.descriptions.items():
        if not (is_emulated or all(each.fits_acl for each in own)):
            raise UsageError(
                f"on CANN, a launch by OpDef cannot give {parameter.name} a private format, complex32, or an "
                "original shape or format of its own",
                "Run this row with --toolkit emu.",
            )
    folder.mkdir(parents=True)
    arguments = {}
    for parameter, argument in call.arguments.items():
        is_on_host = parameter.is_read_by_tiling and parameter not in (*call.outputs, *descriptions)
        if is_on_host and isinstance(argument, Tensor):
            arguments[parameter.name] = _host_tensor(parameter, argument.array)
        else:
            arguments[parameter.name] = parameter.type, _argument(parameter, argument, folder)
    request = {
        "signature": call.signature.to_json(),
        "arguments": arguments,
        "outputs": [output.name for output in call.outputs],
        "changed": [parameter.name for parameter in call.changed],
        "only_tiling": call.only_tiling,
        "descriptions": [
            [is_input, index, item, each.words()]
            for is_input, side in ((True, call.signature.inputs), (False, call.signature.outputs))
            for index, parameter in enumerate(side)
            for item, each in enumerate(descriptions.get(parameter, ()))
        ],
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
            shape, values = shapes[file.name], _read_storage(file, tensor)
            if layout := tensor.layout:
                storage, values = values, layout.gather(values).ravel()
                if _on_device(layout.scatter(values.reshape(layout.shape))) != _on_device(storage):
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


def _argument(parameter: Parameter, argument: Any, folder: Path) -> Any:
    """Tensors and scalars are in a list, even if there is one."""
    if argument is None:
        return None
    if parameter.holds_tensors:
        tensors = enumerate(tensors_of(argument))
        return [_tensor(each, tensor_file(folder, parameter, index, ".bin")) for index, each in tensors]
    if parameter.type.startswith("aclScalar"):
        arrays = map(np.asarray, argument if parameter.is_list else [argument])
        return [(each.tobytes().hex(), dtype_of(each).name) for each in arrays]
    return argument.acl if isinstance(argument, DType) else argument


def _tensor(tensor: Tensor, file: Path) -> _Json:
    array = tensor.array
    layout = tensor.layout or Layout.contiguous(array.shape)
    storage = tensor.layout.scatter(array) if tensor.layout else array
    file.write_bytes(_on_device(storage))
    kind = {"dtype": dtype_of(array).name, "format": tensor.format}
    return {"file": file.name, **kind, **asdict(layout), "storage": storage.shape}


def _on_device(storage: Array) -> bytes:
    return pack(storage.tobytes()) if dtype_of(storage).name in PACKED else storage.tobytes()


def _read_storage(file: Path, tensor: Tensor) -> Array:
    if dtype_of(tensor.array).name not in PACKED:
        return np.fromfile(file, tensor.array.dtype)
    count = tensor.layout.span if tensor.layout else tensor.array.size
    return np.frombuffer(unpack(file.read_bytes(), count), tensor.array.dtype)


def _host_tensor(parameter: Parameter, array: Array) -> tuple[str, Any]:
    """Tiling cannot read the device's memory, so the values go as an array on the host."""
    kind = HOST_ARRAYS.get(array.dtype.name)
    if kind is None or array.ndim != 1:
        raise UsageError(
            f"the tiling function reads {parameter.name}, so a launch by OpDef needs it to have one axis, "
            f"and to be {' or '.join(HOST_ARRAYS)}",
            "Give it so, or call the operator's aclnn API.",
        )
    return kind, array.tolist()
