"""Calls a built vendor's operators in this process. A wheel carries a copy of this folder.

So it imports only itself and the standard library, and finds NumPy and torch in `sys.modules`.

    device = open_device("emu", home, "Ascend910B1")    # or "cann", with ASCEND_HOME_PATH
    vendor = Vendor(device, folder)                      # on CANN also inference=<library>: see below
    add = Operator(vendor, Signature.from_json(stored))  # stored = signature.to_json()
    z = add(x, y)                                        # NumPy arrays, or torch tensors on the CPU or an NPU
    add.infer(Spec((8,), "float32"), Spec((8,), "float32"))    # {"z": Spec((8,), "float32")}, with no data
    Api(vendor, signature)(x, y, out)                    # an aclnn function, with its header's parameters

- `opsbuild.call.described.describe(folder, compute_unit)` gives the signatures of a vendor.
- On CANN, `opsbuild.call.inferring.build_inference(workspace, file)` makes the library for `inference`.
- An `Operator` takes its OpDef's inputs in order, its attributes as keywords, and `out=`. It returns one
  value for each output, and a tuple for several. An input that changes in place is returned itself.
- For an output whose shape the kernel decides, `infer` gives the largest shape. It raises `NeedsValues` if
  the operator's inference reads an input that is only a `Spec`.
- `operator.changing("cache")` is the same function for a kernel that writes an input without saying so.
- Failures are `CallError`s: `ArgumentError` for a wrong call, and `KernelFault`, with `.findings`.
- Below that, `launching.launch` takes `Tensor`s, which are an address, a shape, strides and a dtype.
"""

from .apis import Api
from .device import Device, Vendor
from .errors import ArgumentError, CallError, KernelFault, KernelWarning, NeedsValues
from .opening import open_device
from .operators import Operator
from .signature import Parameter, Signature
from .tensors import Spec, Tensor

__all__ = [
    "Api",
    "ArgumentError",
    "CallError",
    "Device",
    "KernelFault",
    "KernelWarning",
    "NeedsValues",
    "Operator",
    "Parameter",
    "Signature",
    "Spec",
    "Tensor",
    "Vendor",
    "open_device",
]
