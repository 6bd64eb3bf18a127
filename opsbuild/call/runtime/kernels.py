"""Directly launched kernels as Python functions. templates/kernel_launcher.cpp.j2 is the other side."""

import ctypes
import inspect
import re
import struct
import sys
from collections.abc import Callable, Sequence
from ctypes import c_int64, c_uint32, c_void_p
from pathlib import Path
from typing import Any

from .arrays import NUMPY, library_of, main_library
from .device import Vendor
from .errors import ArgumentError
from .functions import Function, Passed, blamed
from .launching import run
from .preparing import Prepared
from .presenting import Words, distinct_names
from .staging import Staging, array_of
from .tensors import DTYPES, Tensor, Use
from .values import NUMBERS, checked_number, dtype_name

# Ascend C's names for the dtypes.
C_TYPES = {
    "float32": "float",
    "float16": "half",
    "bfloat16": "bfloat16_t",
    "float64": "double",
    "bool": "bool",
    **{name: f"{name}_t" for name in DTYPES if "int" in name},
}
# A pointer to bytes, as GM_ADDR is, stands for any.
_POINTEES = {c_type: dtype for dtype, c_type in C_TYPES.items() if dtype != "uint8"} | {"int": "int32"}
_MOST_BLOCKS = 65535

Declared = Sequence[tuple[str, str]]
"""Each parameter's type and name."""


class _Declaration(Function):
    def __init__(self, name: str, declared: Declared, doc: str) -> None:
        self._names = distinct_names(
            [each or f"argument{i}" for i, (_, each) in enumerate(declared)], {"blocks"}
        )
        kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
        parameters = [
            inspect.Parameter(each, kind, annotation=Words(c_type))
            for each, (c_type, _) in zip(self._names, declared, strict=True)
        ]
        parameters.append(inspect.Parameter("blocks", inspect.Parameter.KEYWORD_ONLY, annotation=int))
        super().__init__(name, parameters, doc)


class KernelTemplate(_Declaration):
    def __init__(
        self, name: str, template: str, declared: Declared, make: Callable[[list[str]], "Kernel"]
    ) -> None:
        self._make, self._advice = make, f"Call {name}.of(...) with the arguments of its {template}."
        super().__init__(name, declared, f"A template of kernels. {self._advice}")

    def of(self, *arguments: Any) -> "Kernel":
        """The kernel for these template arguments: dtypes, numbers, or names in C++."""
        return self._make([blamed(self.__name__, _template_argument, each) for each in arguments])

    def __call__(self, /, *arguments: Any, **keywords: Any) -> None:
        raise ArgumentError(f"{self.__name__} is a template", self._advice)


class Kernel(_Declaration):
    def __init__(self, vendor: Vendor, library: Path, name: str, declared: Declared) -> None:
        doc = f"Launches the kernel {name} on `blocks` blocks. It changes the arrays that it is given."
        super().__init__(name, declared, doc)
        self._vendor, self._types = vendor, [c_type for c_type, _ in declared]
        self._library = vendor.device.run(vendor, name, lambda: vendor.device.open_library(library))
        words = (c_int64 * (2 * len(declared)))()
        self._library.OpsbuildDescribeKernel(words)
        self._kinds = list(zip(map(chr, words[::2]), words[1::2], strict=True))

    def _call(self, values: Sequence[Any]) -> None:
        *given, blocks = values
        if not 1 <= (blocks := blamed("blocks", checked_number, "int64_t", blocks)) <= _MOST_BLOCKS:
            raise ArgumentError(f"blocks is {blocks}", f"Launch from 1 to {_MOST_BLOCKS} blocks.")
        library, passed = main_library(filter(library_of, given)), Passed()
        with library.current():
            arguments = [
                blamed(name, _pointer, passed, c_type, value)
                if kind == "p"
                else blamed(name, _bytes, c_type, kind, size, value)
                for name, c_type, (kind, size), value in zip(
                    self._names, self._types, self._kinds, given, strict=True
                )
            ]

            def start(staging: Staging) -> Prepared:
                contents = (
                    struct.pack("P", staging.addresses[a]) if isinstance(a, Tensor) else a for a in arguments
                )
                buffers = list(map(ctypes.create_string_buffer, contents))

                def finish(_: c_void_p, stream: c_void_p) -> None:
                    addresses = array_of(c_void_p, list(map(ctypes.addressof, buffers)))
                    launch = self._library.OpsbuildLaunchKernel
                    staging.device.enter(self.__name__, launch, c_uint32(int(blocks)), stream, addresses)

                return Prepared(0, finish)

            tensors = [each for each in arguments if isinstance(each, Tensor)]
            run(self._vendor, self.__name__, tensors, start, library.queue, {})
            passed.write_back()


def _template_argument(given: Any) -> str:
    if isinstance(given, bool | int):
        return str(given).lower()
    if isinstance(given, str):
        return C_TYPES.get(given, given)
    if (dtype := dtype_name(given)) not in C_TYPES:
        raise ArgumentError(f"opsbuild knows no name in C++ for {dtype}", "Give that name as a str.")
    return C_TYPES[dtype]


def _bare(c_type: str) -> str:
    return re.sub(r"\b(?:const|volatile|AscendC::|std::)|[ &*]", "", c_type)


def _pointer(passed: Passed, c_type: str, value: Any) -> Tensor | bytes:
    if value is None:
        return struct.pack("P", 0)
    if library_of(value) is NUMPY and value.dtype.names:
        value = value.reshape(-1).view("uint8") if value.flags.c_contiguous else value.tobytes()
    if (library := library_of(value)) is None:
        data = _buffer(value, "a tensor")
        is_mutable = isinstance(value, bytearray | ctypes.Structure | ctypes.Array)
        held = (ctypes.c_char * len(data)).from_buffer(value if is_mutable else bytearray(data))
        use = Use.UNKNOWN if is_mutable else Use.READ_ONLY
        return Tensor(ctypes.addressof(held), (len(data),), "uint8", use=use, owner=held)
    if (wanted := _POINTEES.get(_bare(c_type))) not in (None, dtype := library.spec(value).dtype):
        raise ArgumentError(f"it points to {wanted}, not {dtype}", "Convert it, or view it as that dtype.")
    return passed.tensor(value, Use.UNKNOWN)


def _bytes(c_type: str, kind: str, size: int, value: Any) -> bytes:
    if kind != "s":
        sign = "u" if kind == "u" or (kind == "e" and isinstance(value, int) and value > 0) else ""
        name = {"b": "bool", "f": "float" if size == 4 else "double"}.get(kind, f"{sign}int{size * 8}_t")
        return bytes(getattr(ctypes, NUMBERS[name][0])(checked_number(name, value)))
    if (dtype := _POINTEES.get(_bare(c_type))) in ("float16", "bfloat16"):
        return _short_float(dtype, checked_number("float", value))
    if len(data := _buffer(value, f"a {c_type}")) != size:
        raise ArgumentError(f"a {c_type} has {size} bytes, not {len(data)}", "Check its fields and padding.")
    return data


def _short_float(dtype: str | None, value: float) -> bytes:
    if dtype == "float16":
        try:
            return struct.pack("e", value)
        except OverflowError:
            raise ArgumentError(f"{value} does not fit its type", "Use a smaller number.") from None
    (bits,) = struct.unpack("I", struct.pack("f", value))
    # To the nearest, and on a tie to the even one.
    return int((bits + 0x7FFF + (bits >> 16 & 1)) >> 16).to_bytes(2, sys.byteorder)


def _buffer(value: Any, wanted: str) -> bytes:
    try:
        return bytes(value.tobytes() if hasattr(value, "tobytes") else memoryview(value))
    except TypeError:
        hint = "Give a struct as bytes, as a ctypes.Structure, or as a structured array of NumPy's."
        raise ArgumentError(f"it is {wanted}, not a {type(value).__name__}", hint) from None
