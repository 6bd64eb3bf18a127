"""How a function shows in `help`, and in the messages about it."""

import inspect
import keyword
import re
from collections.abc import Collection, Sequence
from typing import Any

from .arrays import library_of
from .signature import Parameter, Signature
from .values import DTYPE_TYPES, NUMBERS

_NO_DEFAULT = inspect.Parameter.empty


class Words(str):
    """An annotation that shows as it is."""

    def __repr__(self) -> str:
        return str(self)


def distinct_names(names: Sequence[str], taken: Collection[str] = ()) -> list[str]:
    """As Python's parameters: `lambda` becomes `lambda_`."""
    result: list[str] = []
    for name in (re.sub(r"\W|^(?=\d)", "_", each) for each in names):
        while keyword.iskeyword(name) or name in taken or name in result:
            name += "_"
        result.append(name)
    return result


def positional(parameters: Sequence[Parameter], names: Sequence[str]) -> list[inspect.Parameter]:
    """Python wants a default for one that is needed but follows an optional one, so that gets `...`."""
    declared: list[inspect.Parameter] = []
    for parameter, name in zip(parameters, names, strict=True):
        each = keyword_only(parameter, name).replace(kind=inspect.Parameter.POSITIONAL_OR_KEYWORD)
        follows_default = declared and declared[-1].default is not _NO_DEFAULT
        declared.append(each.replace(default=...) if follows_default and not parameter.is_optional else each)
    return declared


def keyword_only(parameter: Parameter, name: str) -> inspect.Parameter:
    kind = parameter.type
    item = NUMBERS[kind][1].__name__ if kind in NUMBERS else "str" if kind == "char" else kind
    item = "dtype" if kind in DTYPE_TYPES else item.removeprefix("acl").removesuffix("List")
    annotation = Words(f"list[{item}]" if kind.endswith(("List", "Array")) else item)
    default = parameter.default if parameter.is_optional else _NO_DEFAULT
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


def operator_doc(signature: Signature) -> str:
    returned = ", ".join(map(_output, signature.outputs)) or "nothing"
    return f"Calls the operator {signature.name}, and returns {returned}.\n\n{what_it_takes(signature)}"


def what_it_takes(signature: Signature) -> str:
    rows = (", ".join(f"{p.name} {dtype}" for p, dtype in row.items()) for row in signature.combinations({}))
    return "\n  ".join(["It takes:", *dict.fromkeys(rows)])


def shown(value: Any) -> str:
    if isinstance(value, list | tuple) and any(map(library_of, value)):
        return f"[{', '.join(map(shown, value))}]"
    if library_of(value):
        return f"{str(value.dtype).removeprefix('torch.')}{list(value.shape)}"
    return repr(value)


def _output(parameter: Parameter) -> str:
    notes = {"in place": parameter.is_in_place, "its kernel decides its shape": parameter.has_computed_shape}
    said = ", ".join(note for note, holds in notes.items() if holds)
    return f"{parameter.name} ({said})" if said else parameter.name
