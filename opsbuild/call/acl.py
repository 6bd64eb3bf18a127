"""A child program: makes each call that exchange.py wrote, as an example in C++ would.

It uses only what CANN's libraries export, so it runs on any toolkit, and only the standard library, so it
starts quickly. It writes each output to a file `.actual`, then their shapes to a file `done`, and stops at
the first failure.
"""

import ctypes
import json
import os
import sys
from contextlib import ExitStack
from ctypes import POINTER, byref, c_int64, c_size_t, c_uint32, c_uint64, c_void_p
from pathlib import Path
from typing import Any

_HOST_TO_DEVICE, _DEVICE_TO_HOST = 1, 2
_HUGE_PAGES_FIRST = 0
_ADD_INPUT = {
    "aclTensor": "NnopbaseAddInput",
    "aclTensorList": "NnopbaseAddDynamicInput",
    "aclIntArray": "NnopbaseAddIntArrayInput",
    "aclFloatArray": "NnopbaseAddFloatArrayInput",
    "aclBoolArray": "NnopbaseAddBoolArrayInput",
}


def array_of(ctype: Any, values: list[Any]) -> Any:
    return (ctype * len(values))(*values)


class Acl:
    def __init__(self, library: ctypes.CDLL) -> None:
        self._library = library
        self._spaces: dict[str, c_void_p] = {}
        self._held = ExitStack()
        self._stream = c_void_p()

    def function(self, name: str, result: Any = ctypes.c_int) -> Any:
        function = getattr(self._library, name, None) or sys.exit(f"error: no library exports {name}")
        function.restype = result
        return function

    def call(self, name: str, *arguments: Any, refusal: Path | None = None) -> None:
        """`refusal` is a file for the status, if the function fails."""
        if status := self.function(name)(*arguments):
            if refusal:
                refusal.write_text(str(status))
            detail = (self.function("aclGetRecentErrMsg", ctypes.c_char_p)() or b"").decode(errors="replace")
            sys.exit(f"error: {name} returned {status}. {detail}".strip())

    def create(self, kind: str, *arguments: Any, is_owned: bool = False) -> c_void_p:
        """`is_owned`: it goes into a list, which destroys it."""
        handle = c_void_p(self.function(f"aclCreate{kind}", c_void_p)(*arguments))
        if not handle:
            sys.exit(f"error: aclCreate{kind} returned null")
        if not is_owned:
            self._held.callback(self.function(f"aclDestroy{kind}"), handle)
        return handle

    def allocate(self, size: int) -> c_void_p:
        address = c_void_p()
        if size:
            self.call("aclrtMalloc", byref(address), c_size_t(size), _HUGE_PAGES_FIRST)
            self._held.callback(self.function("aclrtFree"), address)
        return address

    def copy(self, target: Any, source: Any, size: int, direction: int) -> None:
        if size:
            self.call("aclrtMemcpy", target, c_size_t(size), source, c_size_t(size), direction)

    def tensor(self, tensor: dict[str, Any], folder: Path, is_owned: bool) -> c_void_p:
        data, shape = (folder / tensor["file"]).read_bytes(), tensor["shape"]
        tensor["address"], tensor["size"] = self.allocate(len(data)), len(data)
        self.copy(tensor["address"], data, len(data), _HOST_TO_DEVICE)
        view, storage = (
            (array_of(c_int64, each), c_uint64(len(each))) for each in (shape, tensor["storage"])
        )
        strides = array_of(c_int64, tensor["strides"])
        layout = (tensor["dtype"], strides, c_int64(tensor["offset"]), tensor["format"])
        handle = self.create("Tensor", *view, *layout, *storage, tensor["address"], is_owned=is_owned)
        tensor["handle"] = handle
        return handle

    def scalar(self, scalar: dict[str, Any], is_owned: bool) -> c_void_p:
        data = ctypes.create_string_buffer(bytes.fromhex(scalar["bytes"]))
        return self.create("Scalar", data, scalar["dtype"], is_owned=is_owned)

    def argument(self, argument: dict[str, Any], folder: Path) -> Any:
        kind = argument["type"].removeprefix("acl")
        is_list = kind.endswith("List")
        if "tensors" in argument:
            items = [self.tensor(tensor, folder, is_list) for tensor in argument["tensors"]]
        elif "scalars" in argument:
            items = [self.scalar(scalar, is_list) for scalar in argument["scalars"]]
        elif "bytes" in argument:
            return ctypes.create_string_buffer(bytes.fromhex(argument["bytes"]))
        elif "value" not in argument:
            return None
        elif kind == "char":
            return ctypes.create_string_buffer(argument["value"].encode())
        elif kind.endswith("Array"):
            values = array_of(getattr(ctypes, argument["ctype"]), argument["value"])
            return self.create(kind, values, c_uint64(len(values)))
        else:
            return getattr(ctypes, argument["ctype"])(argument["value"])
        return self.create(kind, array_of(c_void_p, items), c_uint64(len(items))) if is_list else items[0]

    def plan_aclnn(
        self, call: dict[str, Any], values: dict[str, Any], refusal: Path
    ) -> tuple[c_void_p, c_uint64]:
        """Returns the executor, and the size of its workspace."""
        size, executor = c_uint64(), c_void_p()
        self.call(
            f"{call['name']}GetWorkspaceSize", *values.values(), byref(size), byref(executor), refusal=refusal
        )
        return executor, size

    def plan_opdef(
        self, call: dict[str, Any], values: dict[str, Any], refusal: Path
    ) -> tuple[c_void_p, c_uint64]:
        """With the runtime's functions that CANN's generated aclnn code calls, in the same order."""
        opdef, arguments = call["opdef"], call["arguments"]
        executor = self.executor(call["name"], opdef)
        for index, name in enumerate(opdef["outputs"]):
            if name in opdef["inputs"]:
                self.call(
                    "NnopbaseSetRef", executor, c_size_t([*opdef["inputs"]].index(name)), c_size_t(index)
                )
        for index, name in enumerate(opdef["inputs"]):
            self.call(_ADD_INPUT[arguments[name]["type"]], executor, values[name], c_uint32(index))
        for index, name in enumerate(opdef["attributes"]):
            self.add_attribute(executor, index, arguments[name], values[name])
        for index, name in enumerate(opdef["outputs"]):
            function = "NnopbaseAddOutput"
            if arguments[name]["type"] == "aclTensorList":
                function = "NnopbaseAddDynamicOutput"
            elif name in opdef["computed_shapes"]:
                function = "NnopbaseAddOutputShapeDependTensor"
            self.call(function, executor, values[name], c_uint32(index))
        size = c_uint64()
        self.call("NnopbaseRunForWorkspace", executor, byref(size), refusal=refusal)
        return executor, size

    def expect_changes(self, call: dict[str, Any]) -> None:
        """The emulator's checker takes any other write to an input for a fault."""
        if hasattr(self._library, "OpsbuildExpectChanges"):
            tensors = [tensor for name in call["changed"] for tensor in call["arguments"][name]["tensors"]]
            starts = array_of(c_void_p, [tensor["address"] for tensor in tensors])
            sizes = array_of(c_size_t, [tensor["size"] for tensor in tensors])
            self.function("OpsbuildExpectChanges", None)(starts, sizes, c_size_t(len(tensors)))

    def save_tiling(self, executor: c_void_p, workspace: int, file: Path) -> None:
        """CANN tells the data of a generated API or an OpDef. The emulator writes its own journal."""
        data, size = c_void_p(), c_uint64()
        if hasattr(self._library, "NnopbaseGetTilingData"):
            self.function("NnopbaseGetTilingData", None)(executor, byref(data), byref(size))
        file.write_text(
            json.dumps({"workspace": workspace, "data": ctypes.string_at(data, size.value).hex()})
        )

    def executor(self, op_type: str, opdef: dict[str, Any]) -> c_void_p:
        # A space hands out any executor that is idle, so operators cannot share one.
        if op_type not in self._spaces:
            self.call("NnopbaseCreateExecutorSpace", byref(self._spaces.setdefault(op_type, c_void_p())))
        sides = (bytes(opdef[side].values()) for side in ("inputs", "outputs", "attributes"))
        counts = [word for side in sides for word in (side, c_uint32(len(side)))]
        handle = self.function("NnopbaseGetExecutor", c_void_p)(
            self._spaces[op_type], op_type.encode(), *counts
        )
        return c_void_p(handle or sys.exit(f"error: the runtime finds no kernel of {op_type} for this chip"))

    def add_attribute(self, executor: c_void_p, index: int, attribute: dict[str, Any], data: Any) -> None:
        size, last = len(attribute["bytes"]) // 2, (c_size_t(index), attribute["kind"])
        if item_size := attribute.get("item_size"):
            sizes = (c_size_t(size // item_size), c_size_t(item_size))
            self.call("NnopbaseAddArrayAttrWithDtype", executor, data, *sizes, *last)
        else:
            self.call("NnopbaseAddAttrWithDtype", executor, data, c_size_t(size), *last)

    def save(self, tensor: dict[str, Any], file: Path) -> list[int]:
        """Returns its shape, which a kernel may have decided."""
        data = ctypes.create_string_buffer(tensor["size"])
        self.copy(data, tensor["address"], tensor["size"], _DEVICE_TO_HOST)
        file.write_bytes(data.raw)
        sizes, rank = POINTER(c_int64)(), c_uint64()
        self.call("aclGetViewShape", tensor["handle"], byref(sizes), byref(rank))
        return [sizes[axis] for axis in range(rank.value)]

    def make_call(self, folder: Path) -> None:
        call = json.loads((folder / "call.json").read_text())
        values = {name: self.argument(argument, folder) for name, argument in call["arguments"].items()}
        self.expect_changes(call)
        executor, size = (self.plan_opdef if call["opdef"] else self.plan_aclnn)(
            call, values, folder / "refused"
        )
        if call["only_tiling"]:
            self.save_tiling(executor, size.value, folder / "tiling.json")
        elif call["opdef"]:
            self.call("NnopbaseRunWithWorkspace", executor, self._stream, self.allocate(size.value), size)
        else:
            self.call(call["name"], self.allocate(size.value), size, executor, self._stream)
        self.call("aclrtSynchronizeStream", self._stream)
        shapes = {}
        for tensor in (tensor for name in call["outputs"] for tensor in call["arguments"][name]["tensors"]):
            file = (folder / tensor["file"]).with_suffix(".actual")
            shapes[file.name] = self.save(tensor, file)
        self._held.close()
        # Whole or not there, even if the process is killed now.
        (folder / "shapes").write_text(json.dumps(shapes))
        (folder / "shapes").rename(folder / "done")

    def run(self, configuration: str, folders: list[str]) -> None:
        self.call("aclInit", None if configuration == "-" else os.fsencode(configuration))
        self.call("aclrtSetDevice", 0)
        self.call("aclrtCreateStream", byref(self._stream))
        for folder in folders:
            self.make_call(Path(folder))
        self.call("aclrtDestroyStream", self._stream)
        self.call("aclrtResetDevice", 0)
        self.call("aclFinalize")


def main(library: str, configuration: str, *folders: str) -> None:
    """`library` links to the vendor's API, and after it to the toolkit. `configuration` is a file, or -."""
    # ctypes would bind every symbol at once, and an API may name built-in operators that it never calls.
    dlopen = ctypes.CDLL(None).dlopen
    dlopen.restype = ctypes.c_void_p
    try:
        handle = dlopen(os.fsencode(library), os.RTLD_LAZY | os.RTLD_GLOBAL)
        acl = Acl(ctypes.CDLL(library, ctypes.RTLD_GLOBAL, handle))
    except OSError as error:
        sys.exit(f"error: cannot load {error}")
    acl.run(configuration, list(folders))


if __name__ == "__main__":
    main(*sys.argv[1:])
