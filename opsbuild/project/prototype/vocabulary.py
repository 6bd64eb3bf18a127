"""The dtypes, formats and attribute types that a prototype may name."""

from dataclasses import dataclass

from opsbuild.dtypes import dtype_name
from opsbuild.errors import UsageError, unknown_name


@dataclass(frozen=True)
class Element:
    name: str
    """NumPy's, where it has one."""
    constant: str
    bits: int
    stored: str
    """The C++ type that a kernel holds it in."""
    is_widened: bool = False
    """The kernel computes it as float."""
    remark: str = ""

    @property
    def tile_bytes(self) -> int:
        """For each element: two buffers, the floats, and the halves on the way from one byte to those."""
        size = -(-self.bits // 8)
        return 2 * size + (0 if not self.is_widened else 6 if size == 1 else 4)


_PAIRS, _BITS, _PACKED = "Real and imaginary parts in turn.", "Its bits.", "Packed, lowest bits first."
ELEMENTS = {
    element.name: element
    for element in (
        Element("float16", "DT_FLOAT16", 16, "half", True),
        Element("float32", "DT_FLOAT", 32, "float"),
        Element("float64", "DT_DOUBLE", 64, "double"),
        Element("bfloat16", "DT_BF16", 16, "bfloat16_t", True),
        Element("bool", "DT_BOOL", 8, "uint8_t", True, "0 or 1."),
        *(
            Element(
                f"{q}{sign}int{bits}", f"DT_{q}{sign}int{bits}".upper(), bits, f"{sign}int{bits}_t", bits == 8
            )
            for q, sign, widths in (
                ("", "", (8, 16, 32, 64)),
                ("", "u", (8, 16, 32, 64)),
                ("q", "", (8, 16, 32)),
                ("q", "u", (8, 16)),
            )
            for bits in widths
        ),
        Element("complex32", "DT_COMPLEX32", 32, "half", remark=_PAIRS),
        Element("complex64", "DT_COMPLEX64", 64, "float", remark=_PAIRS),
        Element("complex128", "DT_COMPLEX128", 128, "double", remark=_PAIRS),
        *(
            Element(name, f"DT_{name.upper()}", 8, "uint8_t", remark=_BITS)
            for name in ("hifloat8", "float8_e5m2", "float8_e4m3fn", "float8_e8m0")
        ),
        Element("int4", "DT_INT4", 4, "AscendC::int4b_t"),
        *(
            Element(name, f"DT_{name.upper()}", bits, "uint8_t", remark=_PACKED)
            for name, bits in (
                ("uint1", 1),
                ("int2", 2),
                ("uint2", 2),
                ("float4_e2m1", 4),
                ("float4_e1m2", 4),
            )
        ),
    )
}

_REAL = "float16 float32 float64 int8 int16 int32 int64 uint8 uint16 uint32 uint64"
_NUMBERS = f"{_REAL} qint8 quint8 complex32 complex64 complex128 qint32 int2"
_FAMILIES = {
    "indexnumbertype": "int32 int64",
    "realnumbertype": _REAL,
    "numbertype": _NUMBERS,
    "quantizedtype": "qint8 quint8 qint16 quint16 qint32",
    "basictype": f"{_NUMBERS} qint16 quint16",
    "all": f"{_NUMBERS} qint16 quint16 bool bfloat16",
}
_NOT_IN_KERNELS = ("string", "resource", "variant")

_FORMAT_NAMES = """
    ND NCHW NHWC HWCN CHWN NCDHW NDHWC DHWCN DHWNC NCL NC CN MD NULL
    NC1HWC0 NC1HWC0_C04 NDC1HWC0 NC1C0HWPAD NHWC1C0 C1HWNC0 C1HWNCoC0 C1HWC0 NC1KHKWHWC0 FSR_NCHW
    FRACTAL_NZ FRACTAL_NZ_C0_2 FRACTAL_NZ_C0_4 FRACTAL_NZ_C0_8 FRACTAL_NZ_C0_16 FRACTAL_NZ_C0_32 FRACTAL_ZZ
    FRACTAL_Z FRACTAL_Z_C04 FRACTAL_Z_G FRACTAL_Z_3D FRACTAL_Z_3D_TRANSPOSE FRACTAL_ZN_LSTM FRACTAL_ZN_RNN
    FRACTAL_DECONV FRACTAL_DECONV_TRANSPOSE FRACTAL_DECONV_SP_STRIDE_TRANS FRACTAL_DECONV_SP_STRIDE8_TRANS
    BN_WEIGHT FILTER_HWCK HASHTABLE_LOOKUP_LOOKUPS HASHTABLE_LOOKUP_KEYS HASHTABLE_LOOKUP_VALUE
    HASHTABLE_LOOKUP_OUTPUT HASHTABLE_LOOKUP_HITS
"""
_FORMATS = {name.upper(): name for name in _FORMAT_NAMES.split()}


@dataclass(frozen=True)
class AttributeType:
    item: str
    """int, float, bool or string; or dtype, for an int that stands for one."""
    depth: int = 0
    """Of its lists."""

    @property
    def cpp(self) -> str:
        """Of one item."""
        return {"float": "float", "bool": "bool", "string": "char"}.get(self.item, "int64_t")

    @property
    def method(self) -> str:
        """Of OpAttrDef."""
        return "List" * self.depth + self.item.replace("dtype", "int").capitalize()


_ATTRIBUTE_TYPES = {
    "int": AttributeType("int"),
    "float": AttributeType("float"),
    "bool": AttributeType("bool"),
    "string": AttributeType("string"),
    "type": AttributeType("dtype"),
    "list_int": AttributeType("int", 1),
    "list_float": AttributeType("float", 1),
    "list_bool": AttributeType("bool", 1),
    "list_type": AttributeType("dtype", 1),
    "list_list_int": AttributeType("int", 2),
}
_ATTRIBUTE_SPELLINGS = {
    **{name.replace("_", ""): name for name in _ATTRIBUTE_TYPES},
    "str": "string",
    "int32": "int",
    "int64": "int",
    "float32": "float",
    "boolean": "bool",
}


def elements_named(spelling: str) -> list[Element]:
    """Several for the name of a family, such as IndexNumberType."""
    name = dtype_name(spelling)
    if name in _NOT_IN_KERNELS:
        raise UsageError(
            f"no AI Core kernel takes a tensor of {name}", "Write an AI CPU operator: --kind aicpu."
        )
    if name not in ELEMENTS and name not in _FAMILIES:
        raise unknown_name("dtype", spelling, ELEMENTS)
    return [ELEMENTS[member] for member in _FAMILIES.get(name, name).split()]


def format_named(spelling: str) -> str:
    name = spelling.strip().upper().removeprefix("GE::").removeprefix("FORMAT_")
    name = "FRACTAL_NZ" if name == "NZ" else name
    if name not in _FORMATS:
        raise unknown_name("format", spelling, _FORMATS.values())
    return _FORMATS[name]


def attribute_type_named(spelling: str) -> AttributeType:
    name = "".join(filter(str.isalnum, spelling.lower()))
    if name in ("liststring", "liststr", "tensor", "listtensor"):
        raise UsageError(
            f"an OpDef has no attribute of the type {spelling.strip()}",
            "Make a tensor an input, and join a list of strings into one.",
        )
    if name not in _ATTRIBUTE_SPELLINGS:
        raise unknown_name("attribute type", spelling, _ATTRIBUTE_TYPES)
    return _ATTRIBUTE_TYPES[_ATTRIBUTE_SPELLINGS[name]]
