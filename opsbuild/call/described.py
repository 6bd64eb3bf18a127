"""All that a vendor offers to call."""

from dataclasses import dataclass, replace
from pathlib import Path

from opsbuild.call import runtime
from opsbuild.call.aclnn import read_apis
from opsbuild.call.opdef import read_opdefs
from opsbuild.call.runtime.preparing import HOST_ARRAYS
from opsbuild.call.signature import Parameter, Signature, plain_name


@dataclass(frozen=True)
class Described:
    operators: dict[str, Signature]
    """By their types."""
    apis: dict[str, Signature]

    def made_from(self, api: runtime.Signature) -> Signature | None:
        """The OpDef that the toolkit generated this API from."""
        return next((each for each in self.operators.values() if each.generated == api), None)


def describe(vendor: Path, compute_unit: str) -> Described:
    apis, operators = read_apis(vendor), read_opdefs(vendor, compute_unit)
    for name, opdef in operators.items():
        if (api := apis.get(f"aclnn{name}")) and _mirrors(api, opdef):
            outputs = tuple(api.parameters[opdef.parameters.index(output)] for output in opdef.outputs)
            apis[api.name] = replace(api, outputs=outputs)
            operators[name] = replace(opdef, generated=apis[api.name])
    return Described(operators, apis)


def _mirrors(api: Signature, opdef: Signature) -> bool:
    """It has the names and the types that the generator gives."""

    def is_twin(own: Parameter, declared: Parameter) -> bool:
        name = own.name.removesuffix("Optional")
        if declared.is_in_place:
            expected = f"{declared.name}Ref"
        elif declared in opdef.outputs:
            expected = "out" if len(opdef.outputs) == 1 else f"{declared.name}Out"
        else:
            expected = declared.name
        types = ["double" if declared.type == "float" else declared.type]
        types += HOST_ARRAYS.values() if declared.is_read_by_tiling else ()
        types += ("aclScalar", "aclScalarList") if declared in opdef.inputs else ()
        return plain_name(name) == plain_name(expected) and own.type in types

    return len(api.parameters) == len(opdef.parameters) and all(
        map(is_twin, api.parameters, opdef.parameters)
    )
