"""What programs use of torch_npu's extension module."""

import torch

from opsbuild.npu.errors import MissingName


def _tensor_construct_from_storage(storage: torch.UntypedStorage) -> torch.Tensor:
    return torch.ops.opsbuild_npu.base_of(storage)


def __getattr__(name: str) -> object:
    raise MissingName(f"torch_npu._C.{name}")
