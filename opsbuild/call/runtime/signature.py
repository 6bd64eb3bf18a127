"""What an operator takes and gives: the parameters of one of its aclnn functions, or of its OpDef."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, Literal

Launch = Literal["aclnn", "opdef"]
FORMATS = {"NCHW": 0, "NHWC": 1, "ND": 2, "HWCN": 16, "NDHWC": 27, "NCDHW": 30, "NCL": 47}
# The one private format that a tensor of torch_npu's may bring along. No caller can choose it.
NZ, NZ_NUMBER = "FRACTAL_NZ", 29


@dataclass(frozen=True)
class Parameter:
    name: str
    type: str
    """In C, without `const` and `*`: aclTensor, int64_t, char."""
    is_optional: bool = False
    is_in_place: bool = False

    # Only an OpDef tells the rest.
    default: Any = None
    dtypes: tuple[str, ...] = ()
    """One for each combination that the operator takes."""
    is_read_by_tiling: bool = False
    has_computed_shape: bool = False
    formats: tuple[str, ...] = ()
    takes_views: bool = False
    """The kernel follows its strides."""

    @property
    def holds_tensors(self) -> bool:
        return self.type in ("aclTensor", "aclTensorList")

    @property
    def is_list(self) -> bool:
        return self.type in ("aclTensorList", "aclScalarList")


@dataclass(frozen=True)
class Signature:
    launch: Launch
    name: str
    """aclnnAdd, or the OpDef's type."""
    parameters: tuple[Parameter, ...]
    """An OpDef's inputs, attributes and outputs, in that order. One that changes in place is here once."""
    outputs: tuple[Parameter, ...]
    """A header does not mark them, so an aclnn function's are those that look like outputs."""
    generated: "Signature | None" = None
    """The aclnn function that the toolkit made from this OpDef. It has the same parameters, in order."""

    def __str__(self) -> str:
        return f"{self.name}({', '.join(f'{each.type} {each.name}' for each in self.parameters)})"

    @property
    def inputs(self) -> tuple[Parameter, ...]:
        return tuple(
            p for p in self.parameters if p.holds_tensors and (p.is_in_place or p not in self.outputs)
        )

    @property
    def attributes(self) -> tuple[Parameter, ...]:
        return tuple(parameter for parameter in self.parameters if not parameter.holds_tensors)

    def combinations(self, dtypes: Mapping[Parameter, str]) -> list[dict[Parameter, str]]:
        """The OpDef's combinations that have these dtypes."""
        typed = [parameter for parameter in self.parameters if parameter.dtypes]
        rows = (dict(zip(typed, row, strict=True)) for row in zip(*(p.dtypes for p in typed), strict=False))
        return [row for row in rows if all(row.get(p, dtype) == dtype for p, dtype in dtypes.items())]

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @staticmethod
    def from_json(stored: Mapping[str, Any]) -> "Signature":
        def parameters(side: str) -> tuple[Parameter, ...]:
            return tuple(Parameter(**{key: _frozen(each[key]) for key in each}) for each in stored[side])

        generated = stored["generated"] and Signature.from_json(stored["generated"])
        sides = parameters("parameters"), parameters("outputs")
        return Signature(stored["launch"], stored["name"], *sides, generated)


def _frozen(value: Any) -> Any:
    return tuple(value) if isinstance(value, list) else value
