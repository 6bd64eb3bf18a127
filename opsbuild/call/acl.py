"""A child program: makes each call that exchange.py wrote, as an example in C++ would.

It runs on any toolkit, and needs only the standard library, so it starts quickly. It writes each output to a
file `.actual`, then their shapes to a file `done`, and stops at the first failure.
"""

import ctypes
import json
import os
import sys
from ctypes import byref, c_uint64, c_void_p
from pathlib import Path
from typing import Any

# It is started without site-packages.
sys.path.append(str(Path(__file__).parents[2]))

from opsbuild.call.runtime.device import Device, open_lazily
from opsbuild.call.runtime.errors import CallError, StatusError
from opsbuild.call.runtime.preparing import Prepared, prepare
from opsbuild.call.runtime.signature import Signature
from opsbuild.call.runtime.staging import Staging
from opsbuild.call.runtime.tensors import Tensor, Use
from opsbuild.call.runtime.values import Scalar


def read_tensor(described: dict[str, Any], folder: Path) -> Tensor:
    data = ctypes.create_string_buffer((folder / described.pop("file")).read_bytes())
    return Tensor(ctypes.addressof(data), **described, owner=data)


def save_tiling(device: Device, prepared: Prepared, file: Path) -> None:
    """CANN tells the data of a generated API or an OpDef. The emulator writes its own journal."""
    data, size = c_void_p(), c_uint64()
    if device.has("NnopbaseGetTilingData"):
        device.function("NnopbaseGetTilingData", None)(prepared.executor, byref(data), byref(size))
    text = ctypes.string_at(data, size.value).hex()
    file.write_text(json.dumps({"workspace": prepared.workspace, "data": text}))


def make_call(device: Device, library: ctypes.CDLL, stream: c_void_p, folder: Path) -> None:
    call, staging = json.loads((folder / "call.json").read_text()), Staging(device)
    files: dict[Tensor, Path] = {}
    tensors: dict[str, list[Tensor]] = {}
    arguments = []
    for name, (kind, value) in call["arguments"].items():
        if value is not None and kind.startswith("aclTensor"):
            actual = [(folder / each["file"]).with_suffix(".actual") for each in value]
            value = tensors[name] = [read_tensor(each, folder) for each in value]
            files.update(zip(value, actual, strict=True))
        elif value is not None and kind.startswith("aclScalar"):
            value = [Scalar(bytes.fromhex(data), dtype) for data, dtype in value]
        arguments.append((kind, value[0] if value and kind in ("aclTensor", "aclScalar") else value))
    for tensor in files:
        staging.upload([tensor])
    staging.expect_changes([tensor for name in call["changed"] for tensor in tensors[name]])
    try:
        signature = Signature.from_json(call["signature"])
        prepared = prepare(staging, lambda: library, signature, arguments, call["descriptions"])
    except StatusError as error:
        if error.is_refusal:
            (folder / "refused").write_text(str(error.status))
        raise
    if call["only_tiling"]:
        save_tiling(device, prepared, folder / "tiling.json")
    else:
        prepared.launch(c_void_p(staging.allocate(prepared.workspace)), stream)
    device.call("aclrtSynchronizeStream", stream)
    shapes = {}
    for tensor in (tensor for name in call["outputs"] for tensor in tensors[name]):
        tensor.use = Use.WRITE
        staging.download([tensor])
        files[tensor].write_bytes(tensor.owner.raw[:-1])
        shapes[files[tensor].name] = staging.shape_now(tensor)
    staging.expect_changes([])
    staging.release()
    # Whole or not there, even if the process is killed now.
    (folder / "shapes").write_text(json.dumps(shapes))
    (folder / "shapes").rename(folder / "done")


def main(library_file: str, configuration: str, *folders: str) -> None:
    """The library links to the vendor's API, and after it to the toolkit. `configuration` is a file, or -."""
    library = open_lazily(Path(library_file), os.RTLD_GLOBAL)
    device, stream = Device(Path(library_file), [library]), c_void_p()
    device.call("aclInit", None if configuration == "-" else os.fsencode(configuration))
    device.call("aclrtSetDevice", 0)
    device.call("aclrtCreateStream", byref(stream))
    for folder in folders:
        make_call(device, library, stream, Path(folder))
    device.call("aclrtDestroyStream", stream)
    device.call("aclrtResetDevice", 0)
    device.call("aclFinalize")


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except CallError as error:
        sys.exit(f"error: {error.message}")
