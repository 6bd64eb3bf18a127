"""Makes one call from its copies in to its copies back, as an example in C++ would."""

import math
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from ctypes import c_void_p

from .device import Device, Vendor
from .errors import CallError
from .preparing import Argument, Prepared, prepare
from .signature import Signature
from .staging import Queue, Staging
from .tensors import Tensor, Use


def launch(
    vendor: Vendor,
    signature: Signature,
    arguments: Sequence[Argument],
    queue: Queue | None = None,
    reshaped: Mapping[Tensor, str] | None = None,
) -> None:
    """One argument for each parameter. The tensors in `reshaped`, with their names, get their new shapes."""

    def start(staging: Staging) -> Prepared:
        return prepare(staging, lambda: vendor.api, signature, arguments)

    Device.has_launched = True
    run(vendor, signature.name, list(tensors_in(arguments)), start, queue, reshaped or {})


def run(
    vendor: Vendor,
    name: str,
    tensors: Sequence[Tensor],
    start: Callable[[Staging], Prepared],
    queue: Queue | None,
    reshaped: Mapping[Tensor, str],
) -> None:
    device = vendor.device

    def work() -> None:
        staging = Staging(device)
        try:
            device.attach(queue.index if queue else vendor.index)
            staging.upload(tensors)
            prepared = start(staging)
            size = prepared.workspace
            workspace = queue.allocate(size) if queue and size else None
            address = c_void_p(workspace.address if workspace else staging.allocate(size))
            stream = c_void_p(queue.stream() if queue else device.own_stream())
            try:
                staging.expect_changes([each for each in tensors if each.use is Use.WRITE])
                prepared.launch(address, stream)
            finally:
                staging.expect_changes([])
                stays = queue and all(each.is_on_device for each in tensors)
                waits = not stays or device.reports_at_once(stream)
                status = waits and device.function("aclrtSynchronizeStream")(stream)
            if status:
                raise device.failure("aclrtSynchronizeStream", status)
            for tensor, output in reshaped.items():
                _reshape(tensor, output, staging.shape_now(tensor))
            staging.download(tensors)
        finally:
            staging.release()

    device.run(vendor, name, work)
    # This is how `opsbuild test` knows that a test called an operator, and not a wheel's copy of it.
    sys.audit("opsbuild.launch", name, __package__)
    for tensor in tensors:
        if tensor.is_on_device and tensor.use is not Use.READ:
            device.note_written(vendor, tensor.address, tensor.size)


def tensors_in(arguments: Sequence[Argument]) -> Iterator[Tensor]:
    for kind, value in arguments:
        if value is not None and kind.startswith("aclTensor"):
            yield from value if kind == "aclTensorList" else [value]


def _reshape(tensor: Tensor, name: str, shape: tuple[int, ...]) -> None:
    room = math.prod(tensor.shape)
    if min(shape, default=0) < 0 or math.prod(shape) > room:
        raise CallError(
            f"the operator gave {name} the shape {list(shape)}, which {room} elements cannot hold",
            "Check the shape that its kernel writes, and the size of the output.",
        )
    if tensor.strides is None:
        tensor.shape = shape
