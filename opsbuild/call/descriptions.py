"""What a graph knows of a tensor, and an aclTensor cannot say. Only the emulator takes it."""

from dataclasses import dataclass

from opsbuild.call.signature import FORMATS

ALL_FORMATS = {
    **FORMATS,
    "NC1HWC0": 3,
    "FRACTAL_Z": 4,
    "NC1HWC0_C04": 12,
    "FRACTAL_Z_C04": 13,
    "CHWN": 14,
    "C1HWNCOC0": 25,
    "FRACTAL_NZ": 29,
    "DHWCN": 31,
    "NDC1HWC0": 32,
    "FRACTAL_Z_3D": 33,
    "NC": 35,
    "DHWNC": 36,
    "FRACTAL_ZN_LSTM": 38,
    "ND_RNN_BIAS": 43,
    "FRACTAL_ZN_RNN": 44,
    "C1HWC0": 49,
    **{f"FRACTAL_NZ_C0_{c0}": 50 + index for index, c0 in enumerate((16, 32, 2, 4, 8))},
}


@dataclass(frozen=True)
class Description:
    format: str = "ND"
    original_format: str = "ND"
    original_shape: tuple[int, ...] | None = None
    """None if it is the shape of its storage."""
    is_complex32: bool = False
    """Its array is of float16, with the two parts along one more axis."""

    @property
    def fits_acl(self) -> bool:
        is_plain = self.format in FORMATS and self.original_format == self.format
        return is_plain and self.original_shape is None and not self.is_complex32

    def words(self) -> list[int]:
        """As OpsbuildDescribeTensor reads them."""
        shape = [-1] if self.original_shape is None else [len(self.original_shape), *self.original_shape]
        return [ALL_FORMATS[self.format], ALL_FORMATS[self.original_format], self.is_complex32, *shape]
