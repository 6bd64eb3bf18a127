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
    """Of an element of an array. A device keeps two floats of 4 bits in a byte."""
    kind: Literal["float", "complex", "integer", "bool"]
    library: Literal["numpy", "ml_dtypes", "en_dtypes"] = "numpy"
    """The module that has arrays of it."""
    suffix: str = ""
    """What that module adds to its name."""

    @property
    def library_name(self) -> str:
        return self.name + self.suffix

    @property
    def is_inexact(self) -> bool:
        return self.kind in ("float", "complex")

    @property
    def numpy(self) -> "np.dtype[Any]":
        import numpy as np

        try:
            scalar = (
                self.name
                if self.library == "numpy"
                else getattr(import_module(self.library), self.library_name)
            )
        except (ImportError, AttributeError):
            raise UsageError(
                f"arrays of {self.name} need a recent {self.library}", f"Run: pip install -U {self.library}"
            ) from None
        return np.dtype(scalar)

    @property
    def limits(self) -> tuple[float, float]:
        """Its least and greatest finite values."""
        if self.kind == "bool":
            return 0, 1
        library = import_module(self.library)
        if self.kind == "integer":
            return library.iinfo(self.numpy).min, library.iinfo(self.numpy).max
        return float(library.finfo(self.numpy).min), float(library.finfo(self.numpy).max)


DTYPES = {
    dtype.name: dtype
    for dtype in (
        DType("float32", 0, 4, "float"),
        DType("float16", 1, 2, "float"),
        DType("bfloat16", 27, 2, "float", "ml_dtypes"),
        DType("float8_e5m2", 35, 1, "float", "ml_dtypes"),
        DType("float8_e4m3fn", 36, 1, "float", "ml_dtypes"),
        DType("float8_e8m0", 37, 1, "float", "ml_dtypes", "fnu"),
        DType("hifloat8", 34, 1, "float", "en_dtypes"),
        DType("float4_e2m1", 40, 1, "float", "ml_dtypes", "fn"),
        DType("float4_e1m2", 41, 1, "float", "en_dtypes"),
        DType("float64", 11, 8, "float"),
        DType("complex32", 33, 4, "complex", "ml_dtypes"),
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
    **{dtype.library_name: name for name, dtype in DTYPES.items()},
    **{f"fp8_{bits}": f"float8_{bits}" for bits in ("e5m2", "e4m3fn", "e8m0")},
    **{f"fp4x2_{bits}": f"float4_{bits}" for bits in ("e2m1", "e1m2")},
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
        raise unknown_name("dtype", spelling, DTYPES)
    if dtype.library != "numpy" and dtype.name != "bfloat16":
        _ = dtype.numpy  # Its module may be missing.
    return dtype


def dtype_of(array: Array) -> DType:
    return find_dtype(array.dtype.name)


def savable(array: Array) -> Array:
    """The same values in a dtype of NumPy's own."""
    dtype = dtype_of(array)
    return (
        array if dtype.library == "numpy" else array.astype({"float": "float32"}.get(dtype.kind, "complex64"))
    )


def widened(array: Array) -> Array:
    """The same values in double precision. Integers stay as they are."""
    return array.astype({"float": "float64", "complex": "complex128"}.get(dtype_of(array).kind, array.dtype))
