"""The element types of tensors, under NumPy's names. Importing this does not import NumPy."""

from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from opsbuild.errors import UsageError, unknown_name

if TYPE_CHECKING:
    import numpy as np

    Array: TypeAlias = np.ndarray[Any, np.dtype[Any]]
else:
    Array = Any


@dataclass(frozen=True)
class DType:
    name: str
    acl: int
    """Its aclDataType, which is also its ge::DataType and its number in a dump."""
    size: int
    kind: Literal["float", "complex", "integer", "bool"]
    library: Literal["numpy", "ml_dtypes"] | None = "numpy"
    """The module that has arrays of it."""

    @property
    def is_inexact(self) -> bool:
        return self.kind in ("float", "complex")

    @property
    def numpy(self) -> "np.dtype[Any]":
        import numpy as np

        import_module(self.library or "numpy")
        return np.dtype(self.name)

    @property
    def limits(self) -> tuple[float, float]:
        """Its least and greatest finite values."""
        if self.kind == "bool":
            return 0, 1
        library = import_module(self.library or "numpy")
        if self.kind == "integer":
            return library.iinfo(self.numpy).min, library.iinfo(self.numpy).max
        greatest = float(library.finfo(self.numpy).max)
        return -greatest, greatest


DTYPES = {
    dtype.name: dtype
    for dtype in (
        DType("float32", 0, 4, "float"),
        DType("float16", 1, 2, "float"),
        DType("bfloat16", 27, 2, "float", "ml_dtypes"),
        DType("float8_e5m2", 35, 1, "float", "ml_dtypes"),
        DType("float8_e4m3fn", 36, 1, "float", "ml_dtypes"),
        DType("float8_e8m0", 37, 1, "float", library=None),
        DType("hifloat8", 34, 1, "float", library=None),
        DType("float64", 11, 8, "float"),
        DType("complex64", 16, 8, "complex"),
        DType("complex128", 17, 16, "complex"),
        DType("int8", 2, 1, "integer"),
        DType("int16", 6, 2, "integer"),
        DType("int32", 3, 4, "integer"),
        DType("int64", 9, 8, "integer"),
        DType("uint8", 4, 1, "integer"),
        DType("uint16", 7, 2, "integer"),
        DType("uint32", 8, 4, "integer"),
        DType("uint64", 10, 8, "integer"),
        DType("bool", 12, 1, "bool"),
    )
}
_SPELLINGS = {
    **dict.fromkeys(("float", "fp32", "f32"), "float32"),
    **dict.fromkeys(("half", "fp16", "f16"), "float16"),
    **dict.fromkeys(("double", "fp64", "f64"), "float64"),
    "bf16": "bfloat16",
    "int": "int32",
}
_PREFIXES = ("ge::", "dt_", "acl_", "np.", "numpy.", "torch.")


def dtype_name(spelling: str) -> str:
    """Takes the names of NumPy, PyTorch, C++, ACL and the OpDef, in any letter case."""
    name = spelling.strip().lower().removesuffix("_t")
    for prefix in _PREFIXES:
        name = name.removeprefix(prefix)
    return _SPELLINGS.get(name, name)


def find_dtype(spelling: str) -> DType:
    """One that arrays can have."""
    dtype = DTYPES.get(dtype_name(spelling))
    if dtype is None:
        raise unknown_name("dtype", spelling, (name for name, known in DTYPES.items() if known.library))
    if dtype.library is None:
        raise UsageError(f"NumPy has no arrays of {dtype.name}", "Call the operator from an example instead.")
    return dtype


def dtype_of(array: Array) -> DType:
    return find_dtype(array.dtype.name)


def widened(array: Array) -> Array:
    """The same values in double precision. Integers stay as they are."""
    return array.astype({"float": "float64", "complex": "complex128"}.get(dtype_of(array).kind, array.dtype))
