"""The toolkit's runtime, loaded into this process, and the vendors that run on it."""

import ctypes
import os
from collections.abc import Callable, Sequence
from ctypes import byref, c_void_p
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from .errors import CallError, StatusError

_Result = TypeVar("_Result")
_ALREADY_INITIALIZED = 100002


def put_vendor_first(folder: Path) -> None:
    """CANN reads this variable once, when the process first calls any operator."""
    others = os.environ.get("ASCEND_CUSTOM_OPP_PATH", "").split(":")
    os.environ["ASCEND_CUSTOM_OPP_PATH"] = ":".join(dict.fromkeys(filter(None, [str(folder), *others])))


def open_toolkit(home: Path, name: str) -> ctypes.CDLL:
    try:
        return ctypes.CDLL(str(home / f"lib64/lib{name}.so"), ctypes.RTLD_GLOBAL)
    except OSError as error:
        hint = f"Source {home / 'set_env.sh'} before Python starts, on a machine with the driver."
        raise CallError(f"cannot load {error}", hint) from None


def open_lazily(file: Path, scope: int = os.RTLD_LOCAL) -> ctypes.CDLL:
    """ctypes would bind every symbol at once, and an API may name built-in operators that it never calls."""
    process = ctypes.CDLL(None)
    dlopen, dlerror = process.dlopen, process.dlerror
    dlopen.restype, dlerror.restype = c_void_p, ctypes.c_char_p
    if not (handle := dlopen(os.fsencode(file), os.RTLD_LAZY | scope)):
        raise CallError(f"cannot load {os.fsdecode(dlerror())}", "Build it again with this toolkit.")
    return ctypes.CDLL(str(file), handle=handle)


class Device:
    """CANN's. The emulator has a subclass."""

    kind: ClassVar[str] = "cann"
    has_launched: ClassVar[bool] = False

    def __init__(self, home: Path, libraries: Sequence[ctypes.CDLL] = ()) -> None:
        """`libraries` are the toolkit's, if they are loaded already."""
        self.home = home
        self._libraries = libraries or [open_toolkit(home, name) for name in ("ascendcl", "nnopbase")]
        self._functions: dict[str, Any] = {}
        self._streams: dict[int, int] = {}
        self._process = os.getpid()

    @property
    def chip(self) -> str:
        """Such as Ascend910B1."""
        return str((self.function("aclrtGetSocName", ctypes.c_char_p)() or b"").decode())

    def require(self, chip: str) -> None:
        """Only the emulator can be asked to be a chip."""

    def function(self, name: str, result: Any = ctypes.c_int) -> Any:
        if name not in self._functions:
            holder = next((library for library in self._libraries if hasattr(library, name)), None)
            if holder is None:
                raise CallError(f"no library of the toolkit exports {name}")
            function = holder[name]
            function.restype = result
            self._functions[name] = function
        return self._functions[name]

    def call(self, name: str, *arguments: Any) -> None:
        if status := self.function(name)(*arguments):
            raise self.failure(name, status)

    def has(self, name: str) -> bool:
        return name in self._functions or any(hasattr(library, name) for library in self._libraries)

    def enter(self, name: str, function: Any, *arguments: Any) -> None:
        """Calls a function that runs the user's code."""
        if status := self.status_of(function, *arguments):
            raise self.failure(name, status, is_refusal=True)

    def status_of(self, function: Any, *arguments: Any) -> int:
        return int(function(*arguments))

    def failure(self, name: str, status: int, is_refusal: bool = False) -> CallError:
        detail = (self.function("aclGetRecentErrMsg", ctypes.c_char_p)() or b"").decode(errors="replace")
        return StatusError(f"{name} returned {status}. {detail}".strip(), status, is_refusal)

    def open_library(self, file: Path) -> ctypes.CDLL:
        return open_lazily(file)

    def add_vendor(self, folder: Path) -> None:
        put_vendor_first(folder)

    def inference_library(self, vendor: "Vendor") -> ctypes.CDLL | None:
        return self.open_library(vendor.inference) if vendor.inference else None

    def run(self, vendor: "Vendor", name: str, work: Callable[[], _Result]) -> _Result:
        """All use of the runtime for one call of `name` is inside `work`."""
        if os.getpid() != self._process:
            raise CallError(
                f"{name} is called in a process that was forked after its parent had loaded the toolkit",
                "Start the process with multiprocessing's 'spawn' method.",
            )
        return work()

    def reports_at_once(self, stream: c_void_p) -> bool:
        """Whether every call on the stream waits for its kernel, and so raises its own faults."""
        return False

    def note_written(self, vendor: "Vendor", address: int, size: int) -> None:
        """A launch may have written this memory, which outlives the call."""

    def spoil_unwritten(self, copy: int, original: int, size: int, dtype: str) -> None:
        """In the host's copy of a new output. Only the emulator knows which elements those are."""

    def attach(self, index: int) -> None:
        """Gives this thread a context, unless it has one."""
        context = c_void_p()
        if self.function("aclrtGetCurrentContext")(byref(context)) or not context:
            self._initialize()
            self.call("aclrtSetDevice", index)

    def _initialize(self) -> None:
        if (status := self.function("aclInit")(None)) not in (0, _ALREADY_INITIALIZED):
            raise self.failure("aclInit", status)

    def own_stream(self) -> int:
        """For tensors of the host, in the thread's context."""
        context = c_void_p()
        self.call("aclrtGetCurrentContext", byref(context))
        if (key := context.value or 0) not in self._streams:
            stream = c_void_p()
            self.call("aclrtCreateStream", byref(stream))
            self._streams[key] = stream.value or 0
        return self._streams[key]


@dataclass(eq=False)
class Vendor:
    device: Device
    folder: Path
    inference: Path | None = None
    """On CANN, the library that calls the operators' shape and type inference."""
    has_operators: bool = True
    """False for a folder that only has kernels to launch directly."""
    index: int = 0
    """The device for tensors of the host, in a thread that has not chosen one."""

    # The rest is for the emulator.
    check: bool | None = None
    """True makes a breach an error, and False switches the checker off."""
    timeout: float | None = None
    source_path: Callable[[str], str] = str
    """From the paths that the kernels were compiled at to the user's own."""

    def __post_init__(self) -> None:
        if self.has_operators:
            self.device.add_vendor(self.folder)

    @property
    def is_checked(self) -> bool:
        return self.device.kind == "emu" and self.check is not False

    @cached_property
    def path(self) -> bytes:
        return os.fsencode(self.folder) if self.has_operators else b""

    @cached_property
    def api(self) -> ctypes.CDLL:
        return self.device.open_library(self.folder / "op_api/lib/libcust_opapi.so")

    @cached_property
    def inferrer(self) -> ctypes.CDLL | None:
        return self.device.inference_library(self)
