"""Where the elements of a tensor that is not contiguous lie in its storage."""

import math
from dataclasses import dataclass

import numpy as np

from opsbuild.dtypes import Array

# A NaN in every float format, so a kernel that ignores the strides gets no plausible values.
_GAP = 0xFF


@dataclass(frozen=True)
class Layout:
    """Strides and the offset count elements."""

    shape: tuple[int, ...]
    strides: tuple[int, ...]
    offset: int = 0

    @classmethod
    def contiguous(cls, shape: tuple[int, ...], offset: int = 0) -> "Layout":
        return cls(shape, tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape))), offset)

    @property
    def span(self) -> int:
        """The elements of its storage."""
        last = sum((size - 1) * stride for size, stride in zip(self.shape, self.strides, strict=True))
        return self.offset + (last + 1 if all(self.shape) else 0)

    @property
    def overlaps(self) -> bool:
        taken = np.zeros(self.span, bool)
        self._view(taken)[...] = True
        return int(taken.sum()) < math.prod(self.shape)

    def scatter(self, array: Array) -> Array:
        """A storage that holds the array."""
        storage = np.full(self.span * array.itemsize, _GAP, np.uint8).view(array.dtype)
        self._view(storage)[...] = array
        return storage

    def gather(self, storage: Array) -> Array:
        return self._view(storage).copy(order="C")

    def _view(self, storage: Array) -> Array:
        size = storage.itemsize
        return np.ndarray(
            self.shape, storage.dtype, storage, self.offset * size, [s * size for s in self.strides]
        )
