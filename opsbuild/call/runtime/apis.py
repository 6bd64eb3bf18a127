"""An aclnn function as a Python function."""

from collections.abc import Sequence
from typing import Any

from .arrays import main_library
from .device import Vendor
from .functions import Function, Passed, are_blocked, arrays_of, blamed, one_or_list, results
from .launching import launch
from .preparing import Argument
from .presenting import distinct_names, positional
from .signature import NZ, Parameter, Signature
from .tensors import Tensor, Use
from .values import DTYPE_TYPES, checked_value

# As torch_npu labels the tensors that it gives an aclnn function.
_FORMAT_BY_RANK = {3: "NCL", 4: "NCHW", 5: "NCDHW"}


class Api(Function):
    """Takes its header's parameters, outputs among them, and returns those outputs."""

    def __init__(self, vendor: Vendor, signature: Signature, opdef: Signature | None = None) -> None:
        """`opdef` is the one that the toolkit made it from, if it did."""
        self.vendor, self.signature = vendor, signature
        parameters = signature.parameters
        names = distinct_names([parameter.name for parameter in parameters])
        outputs = ", ".join(output.name for output in signature.outputs)
        doc = f"Calls {signature}, and returns {outputs or 'nothing'}."
        super().__init__(signature.name, positional(parameters, names), doc)
        self._tensors = {name: p.name for name, p in zip(names, parameters, strict=True) if p.holds_tensors}
        # A hand-written function follows strides itself, and its header does not say for sure what it writes.
        views = [each.takes_views for each in opdef.parameters] if opdef else [True] * len(parameters)
        self._takes_views = dict(zip(parameters, views, strict=True))
        blocks = [NZ in each.formats for each in opdef.parameters] if opdef else [True] * len(parameters)
        self._takes_blocks = dict(zip(parameters, blocks, strict=True))
        self._is_hand_written = opdef is None
        self._other_use = Use.READ if opdef and vendor.is_checked else Use.UNKNOWN

    def _call(self, values: Sequence[Any]) -> Any:
        signature = self.signature
        given = list(zip(signature.parameters, values, strict=True))
        arrays = {
            p.name: [] if value is None else blamed(p.name, arrays_of, p, value)
            for p, value in given
            if p.holds_tensors
        }
        library, passed = main_library(each for items in arrays.values() for each in items), Passed()
        with library.current():
            tensors = {
                p.name: blamed(p.name, self._tensors_of, passed, p, arrays[p.name])
                for p in signature.parameters
                if p.holds_tensors
            }
            arguments = [blamed(p.name, _argument, p, value, tensors.get(p.name)) for p, value in given]
            reshaped = {each: p.name for p in signature.outputs if not p.is_list for each in tensors[p.name]}
            launch(self.vendor, signature, arguments, library.queue, reshaped)
            passed.write_back()
            return results(signature.outputs, arrays, tensors)

    def _tensors_of(self, passed: Passed, parameter: Parameter, arrays: Sequence[Any]) -> list[Tensor]:
        chosen, takes_views = self._formats.get(parameter.name), self._takes_views[parameter]
        if not chosen and self._takes_blocks[parameter] and are_blocked(arrays):
            chosen, takes_views = NZ, self._is_hand_written
        use = Use.WRITE if parameter in self.signature.outputs else self._other_use
        return [
            passed.tensor(array, use, takes_views, chosen or _FORMAT_BY_RANK.get(len(array.shape), "ND"))
            for array in arrays
        ]


def _argument(parameter: Parameter, value: Any, tensors: Sequence[Tensor] | None) -> Argument:
    kind = parameter.type
    # It may take a null that its header does not announce.
    if value is None and (kind == "char" or (kind.startswith("acl") and kind not in DTYPE_TYPES)):
        return kind, None
    return kind, checked_value(kind, value) if tensors is None else one_or_list(parameter, tensors)
