"""Reads the aclnn functions that a vendor's headers declare, generated or hand-written."""

import re
from collections.abc import Iterable
from pathlib import Path

from opsbuild.call.signature import Parameter, Signature
from opsbuild.project.definitions import without_comments
from opsbuild.project.discovery import read_source

_DECLARATION = re.compile(r"\baclnnStatus\s+(aclnn\w+)GetWorkspaceSize\s*\(([^;{]*)\)\s*;")
_NOISE = re.compile(r"\[\[.*?\]\]|\b(?:const|struct|enum)\b|\b\w+::|[*&]|=.*", re.DOTALL)
_OUTPUT_NAME = re.compile(r"(?:^out(?:put)?|Out(?:put)?|Ref)\d*(?:Optional)?$")


def read_apis(vendor: Path) -> dict[str, Signature]:
    return declared_apis(sorted((vendor / "op_api/include").rglob("*.h")))


def declared_apis(headers: Iterable[Path]) -> dict[str, Signature]:
    apis = {}
    for header in headers:
        for name, text in _DECLARATION.findall(without_comments(read_source(header))):
            # The last two are the workspace's size and the executor.
            is_const = {_parameter(each): _is_const(each) for each in text.split(",")[:-2]}
            apis[name] = Signature("aclnn", name, tuple(is_const), _apparent_outputs(is_const))
    return apis


def _parameter(text: str) -> Parameter:
    *type_words, name = _NOISE.sub(" ", text).split()
    is_in_place = name.removesuffix("Optional").endswith("Ref")
    return Parameter(name, " ".join(type_words), name.endswith("Optional"), is_in_place)


def _is_const(text: str) -> bool:
    return "const" in text.partition("*")[0].split()


def _apparent_outputs(is_const: dict[Parameter, bool]) -> tuple[Parameter, ...]:
    """By their names and, where the API tells them apart that way, by their lack of `const`."""
    tensors = [parameter for parameter in is_const if parameter.holds_tensors]
    marks_inputs = any(is_const[parameter] for parameter in tensors)
    named = [p for p in tensors if _OUTPUT_NAME.search(p.name) and not p.name.startswith("gradOut")]
    mutable = [p for p in tensors if not is_const[p] and (marks_inputs or p in named)]
    return tuple(mutable or named or tensors[-1:])
