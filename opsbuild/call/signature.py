"""Finds an operator's signature, and its parameters, by the names that users give them."""

import re
from collections.abc import Collection, Mapping

from opsbuild.call.runtime import signature as plain
from opsbuild.call.runtime.signature import FORMATS, Launch, Parameter
from opsbuild.errors import UsageError, unknown_name

__all__ = ["FORMATS", "Launch", "Parameter", "Signature", "choose", "plain_name"]


class Signature(plain.Signature):
    def parameter(self, name: str) -> Parameter:
        """Takes the API's name for it, or the OpDef's: `keep_dims` for keepDims, `y` for yOut."""
        by_name = {parameter.name: parameter for parameter in self.parameters}
        if name in by_name:
            return by_name[name]
        for suffixes in ("", "Optional", "(Out|Ref)?(Optional)?"):
            for parameter in self.parameters:
                if plain_name(name) == plain_name(re.sub(f"(?:{suffixes})$", "", parameter.name, count=1)):
                    return parameter
        if name == "out" and self.launch == "opdef" and len(self.outputs) == 1:
            return self.outputs[0]
        raise UsageError(f"{self.name} has no parameter '{name}'", f"It is {self}.")


def plain_name(name: str) -> str:
    return name.replace("_", "").lower()


def choose(
    launch: Launch, signatures: Mapping[str, Signature], wanted: str | None, operator_names: Collection[str]
) -> Signature:
    """`wanted`, else the one that is named after the operator, else the only one."""
    kind = "API" if launch == "aclnn" else "OpDef"
    by_spelling = {plain_name(name.removeprefix("aclnn")): each for name, each in signatures.items()}
    if wanted:
        if found := by_spelling.get(
            plain_name(wanted.removesuffix("GetWorkspaceSize").removeprefix("aclnn"))
        ):
            return found
        raise unknown_name(kind, wanted, signatures)
    for name in operator_names:
        if plain_name(name) in by_spelling:
            return by_spelling[plain_name(name)]
    # A vendor's only OpDef may be that of an operator which this one depends on.
    if len(signatures) == 1 and launch == "aclnn":
        return next(iter(signatures.values()))
    if launch == "opdef":
        raise UsageError("the operator has no OpDef with an AI Core kernel", "Call its aclnn API instead.")
    if not signatures:
        raise UsageError("the operator has no aclnn API to call", "Set `launch` to opdef.")
    raise UsageError("the operator has several APIs", f"Set `api` to one of: {', '.join(signatures)}.")
