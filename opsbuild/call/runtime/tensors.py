"""Tensors, whichever library holds them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, NamedTuple

from .packing import PACKED

# Each one's aclDataType, and its size.
DTYPES = {
    "float32": (0, 4),
    "float16": (1, 2),
    "bfloat16": (27, 2),
    "float64": (11, 8),
    "float8_e5m2": (35, 1),
    "float8_e4m3fn": (36, 1),
    "float8_e8m0": (37, 1),
    "hifloat8": (34, 1),
    "float4_e2m1": (40, 1),
    "float4_e1m2": (41, 1),
    "complex32": (33, 4),
    "complex64": (16, 8),
    "complex128": (17, 16),
    "bool": (12, 1),
    "int8": (2, 1),
    "int16": (6, 2),
    "int32": (3, 4),
    "int64": (9, 8),
    "uint8": (4, 1),
    "uint16": (7, 2),
    "uint32": (8, 4),
    "uint64": (10, 8),
}
DTYPE_NAMES = {number: name for name, (number, _) in DTYPES.items()}


class Spec(NamedTuple):
    shape: tuple[int, ...]
    dtype: str


class Use(Enum):
    """What a launch does with a tensor, and so what is copied if it is on the host."""

    READ = auto()
    FILL = auto()
    """It holds no values yet."""
    WRITE = auto()
    UNKNOWN = auto()
    """It becomes WRITE if its values turn out to have changed."""
    READ_ONLY = auto()
    """As UNKNOWN, but a change is an error."""


@dataclass(eq=False, slots=True)
class Tensor:
    address: int
    """Of its first element."""
    shape: tuple[int, ...]
    """A launch changes that of an output, if the operator decides it."""
    dtype: str
    strides: tuple[int, ...] | None = None
    """In elements, and none below 0. None if it is contiguous."""
    is_on_device: bool = False
    format: str = "ND"
    use: Use = Use.READ
    owner: Any = None
    """Keeps the memory alive."""
    storage: tuple[int, ...] | None = None
    """The shape of all that lies at `address`, if the tensor starts `offset` elements into that."""
    offset: int = 0

    @property
    def extent(self) -> int:
        """How many elements lie from `address` to its end."""
        if self.storage is not None:
            return math.prod(self.storage)
        if self.strides is None or 0 in self.shape:
            return math.prod(self.shape)
        return 1 + sum((size - 1) * stride for size, stride in zip(self.shape, self.strides, strict=True))

    @property
    def size(self) -> int:
        """The same in bytes."""
        return (self.extent + 1) // 2 if self.dtype in PACKED else self.extent * DTYPES[self.dtype][1]


def contiguous_strides(shape: Sequence[int]) -> list[int]:
    return [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]
