"""Storage formats. Of the private ones, which do not keep the usual order, only FRACTAL_NZ is modelled."""

import math
from collections.abc import Sequence
from enum import IntEnum
from typing import Any

import torch

from opsbuild.npu.errors import NotModelled

__all__ = [
    "Format",
    "empty_with_format",
    "get_npu_format",
    "get_storage_size",
    "npu_format_cast",
    "npu_format_cast_",
]

_operators = torch.ops.opsbuild_npu


class Format(IntEnum):
    UNDEFINED = -1
    NCHW = 0
    NHWC = 1
    ND = 2
    NC1HWC0 = 3
    FRACTAL_Z = 4
    NC1HWC0_C04 = 12
    HWCN = 16
    NDHWC = 27
    FRACTAL_NZ = 29
    NCDHW = 30
    NDC1HWC0 = 32
    FRACTAL_Z_3D = 33
    NC = 35
    NCL = 47


def get_npu_format(tensor: torch.Tensor) -> Format:
    return Format(_operators.format_of(tensor))


def get_storage_size(tensor: torch.Tensor) -> int:
    """In elements, with the padding."""
    return math.prod(_operators.storage_sizes(tensor))


def empty_with_format(
    size: Sequence[int],
    *,
    dtype: torch.dtype | None = None,
    device: torch.device | str = "npu",
    acl_format: int = Format.ND,
) -> torch.Tensor:
    return _operators.empty_with_format(
        size, dtype or torch.get_default_dtype(), torch.device(device), int(acl_format)
    )


def npu_format_cast(
    tensor: torch.Tensor, acl_format: int | torch.Tensor, customize_dtype: Any = None, input_dtype: Any = None
) -> torch.Tensor:
    if customize_dtype is not None or input_dtype is not None:
        raise NotModelled("npu_format_cast with customize_dtype or input_dtype", "Run this on a device.")
    wanted = get_npu_format(acl_format) if isinstance(acl_format, torch.Tensor) else acl_format
    return _operators.format_cast(tensor, int(wanted))


def npu_format_cast_(tensor: torch.Tensor, src: int | torch.Tensor, **dtypes: Any) -> torch.Tensor:
    """Gives the tensor the format `src`, or else the values of that tensor."""
    if isinstance(src, torch.Tensor):
        return tensor.copy_(npu_format_cast(src, src, **dtypes))
    cast = npu_format_cast(tensor.detach(), src, **dtypes)
    with torch.no_grad():
        return tensor.set_(cast.untyped_storage(), cast.storage_offset(), cast.shape, cast.stride())


def _deep_copy(storage: Any, memo: dict[Any, Any], plainly: Any = torch.TypedStorage._deepcopy) -> Any:
    """torch's own would give the right values, but in ND."""
    untyped = storage._untyped_storage
    if untyped.device.type != "npu" or not _operators.is_blocked(untyped):
        return plainly(storage, memo)
    copies = memo.setdefault("torch", {})
    if untyped._cdata not in copies:
        base = _operators.base_of(untyped)
        copy = empty_with_format(base.shape, dtype=base.dtype, acl_format=Format.FRACTAL_NZ).copy_(base)
        copies[untyped._cdata] = copy.untyped_storage()
    return storage._new_wrapped_storage(copies[untyped._cdata])


torch.TypedStorage._deepcopy = _deep_copy
