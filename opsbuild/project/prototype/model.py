"""A prototype, checked and with its spellings made uniform."""

import re
from dataclasses import dataclass
from typing import Any

from opsbuild.naming import snake_case
from opsbuild.project.prototype.vocabulary import AttributeType, Element

PARAM_TYPES = ("required", "optional", "dynamic")


def camel_case(name: str) -> str:
    """As a generated aclnn API spells a parameter."""
    joined = re.sub(r"_+(.?)", lambda match: match[1].upper(), name)
    return joined[:1].lower() + joined[1:]


@dataclass(frozen=True)
class Tensor:
    name: str
    is_output: bool
    index: int
    """Among the inputs, or among the outputs."""
    param_type: str
    elements: tuple[Element, ...]
    """This and `formats` have one entry for each combination."""
    formats: tuple[str, ...]

    @property
    def is_optional(self) -> bool:
        return self.param_type == "optional"

    @property
    def is_list(self) -> bool:
        return self.param_type == "dynamic"

    @property
    def variable(self) -> str:
        """Its ending keeps it apart from keywords, macros and the kernel's own names."""
        return camel_case(self.name) + ("Out" if self.is_output else "In")

    @property
    def capitalised(self) -> str:
        return self.variable[0].upper() + self.variable[1:]


@dataclass(frozen=True)
class Attribute:
    name: str
    type: AttributeType
    is_optional: bool
    default: Any
    """None if the prototype gives none."""


@dataclass(frozen=True)
class Prototype:
    type: str
    inputs: tuple[Tensor, ...]
    outputs: tuple[Tensor, ...]
    attributes: tuple[Attribute, ...]

    @property
    def name(self) -> str:
        return snake_case(self.type)

    @property
    def tensors(self) -> tuple[Tensor, ...]:
        return (*self.inputs, *self.outputs)

    @property
    def combinations(self) -> range:
        return range(len(self.outputs[0].elements))

    @property
    def has_api(self) -> bool:
        """CANN generates none for a list of lists."""
        return all(attribute.type.depth < 2 for attribute in self.attributes)

    def input_of(self, output: Tensor) -> Tensor | None:
        """The input that it changes in place."""
        return next((each for each in self.inputs if each.name == output.name), None)
