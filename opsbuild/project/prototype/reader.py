"""Reads and checks a file of prototypes."""

import difflib
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from opsbuild.dtypes import DTYPES, dtype_name
from opsbuild.errors import UsageError, unknown_name
from opsbuild.project.prototype.model import PARAM_TYPES, Attribute, Prototype, Tensor, camel_case
from opsbuild.project.prototype.vocabulary import (
    AttributeType,
    attribute_type_named,
    elements_named,
    format_named,
)
from opsbuild.project.scaffold import CPP_KEYWORDS, pascal_case

_LARGEST_FILE = 1 << 20
# A TPipe has 64 buffers, and a tensor takes two.
_MOST_TENSORS = 30
_MOST_ATTRIBUTES = 64
_MOST_COMBINATIONS = 200
_LONGEST_DEFAULT = 256
_LONGEST_NAME = 64
_LARGEST_FLOAT = 3.4028235e38
_API_PARAMETERS = ("workspaceSize", "executor")
_EXAMPLE = "See docs/reference/prototypes.md."

_Fields = dict[str, Any]


def read_prototypes(file: Path) -> list[Prototype]:
    with _at(str(file)):
        document = _parse(file)
        entries = document if isinstance(document, list) else [document]
        if not entries:
            raise UsageError("it has no operator", _EXAMPLE)
        prototypes = [_prototype(entry, f"[{index}]") for index, entry in enumerate(entries)]
        _require_distinct([each.name for each in prototypes], "operators")
    return prototypes


@contextmanager
def _at(place: str) -> Iterator[None]:
    try:
        yield
    except UsageError as error:
        raise UsageError(f"{place}: {error.message}", error.hint) from None


def _parse(file: Path) -> Any:
    try:
        with file.open("rb") as stream:
            content = stream.read(_LARGEST_FILE + 1)
    except OSError as error:
        raise UsageError(error.strerror or str(error), "Name a prototype in msopgen's JSON format.") from None
    if len(content) > _LARGEST_FILE:
        raise UsageError("it is larger than 1 MiB", "Split it into several files.")
    try:
        return json.loads(content, object_pairs_hook=_object)
    except json.JSONDecodeError as error:
        found = (
            repr(error.doc[error.pos : error.pos + 1]) if error.doc[error.pos :] else "the end of the file"
        )
        raise UsageError(
            f"line {error.lineno}, column {error.colno}: {error.msg}, at {found}",
            'JSON has straight "quotes", no comments, and no comma before ] or }.',
        ) from None
    except UnicodeDecodeError:
        raise UsageError("it is not UTF-8 text", "Save it as UTF-8.") from None
    except (RecursionError, ValueError):
        raise UsageError("it is nested too deeply, or has too long a number", _EXAMPLE) from None


def _object(pairs: list[tuple[str, Any]]) -> _Fields:
    fields: _Fields = {}
    for written, value in pairs:
        key = written.strip().lower()
        if key in fields:
            raise UsageError(f"the key '{written}' comes twice in one object", "Keep one.")
        fields[key] = value
    return {key: value for key, value in fields.items() if value is not None}


def _fields(given: Any, required: Sequence[str], optional: Sequence[str]) -> _Fields:
    """Like msopgen, it passes over other keys, unless one looks like a misspelling of a missing key."""
    if not isinstance(given, dict):
        raise UsageError(f"expected an object with {' and '.join(required)}", _EXAMPLE)
    missing = [key for key in (*required, *optional) if key not in given]
    for key in sorted(given.keys() - {*required, *optional}):
        if difflib.get_close_matches(key, missing):
            raise unknown_name("key", key, missing)
    for key in (key for key in required if key in missing):
        raise UsageError(f"`{key}` is missing", _EXAMPLE)
    return given


def _text(fields: _Fields, key: str, default: str = "") -> str:
    value = fields.get(key, default)
    if not isinstance(value, str):
        raise UsageError(f"`{key}` is not a string", _EXAMPLE)
    return value.strip() or default


def _items(fields: _Fields, key: str, most: int) -> list[Any]:
    """One item may stand without its list."""
    value = fields.get(key, [])
    items = value if isinstance(value, list) else [value]
    if len(items) > most:
        raise UsageError(f"`{key}` has {len(items)} items, and the limit is {most}", "Use fewer.")
    return items


def _words(fields: _Fields, key: str) -> list[str]:
    return [
        word
        for item in _items(fields, key, _MOST_COMBINATIONS)
        for word in _text({key: item}, key).split(",")
    ]


def _prototype(given: Any, place: str) -> Prototype:
    with _at(place):
        fields = _fields(given, ["op", "output_desc"], ["input_desc", "attr"])
        op_type = _text(fields, "op")
        if not re.fullmatch(r"[A-Z][A-Za-z0-9]*", op_type):
            example = pascal_case(op_type) if re.fullmatch(r"[a-z][a-z0-9_]*", op_type) else "AddCustom"
            raise UsageError(
                f"{op_type!r} cannot be an operator's type: it takes a capital, then letters and digits",
                f"Write such as {example}.",
            )
    with _at(op_type):
        inputs, outputs = (
            [_tensor(item, key, index) for index, item in enumerate(_items(fields, key, _MOST_TENSORS))]
            for key in ("input_desc", "output_desc")
        )
        items = _items(fields, "attr", _MOST_ATTRIBUTES)
        attributes = tuple(_attribute(item, index) for index, item in enumerate(items))
        if not outputs:
            raise UsageError("it has no output", "Add one to `output_desc`.")
        tensors = _of_one_length([*inputs, *outputs])
        prototype = Prototype(op_type, tensors[: len(inputs)], tensors[len(inputs) :], attributes)
        _check_together(prototype)
    return prototype


def _name(fields: _Fields) -> str:
    name = _text(fields, "name")
    if not re.fullmatch(rf"[A-Za-z][A-Za-z0-9_]{{0,{_LONGEST_NAME - 1}}}", name):
        raise UsageError(
            f"{name!r} cannot be a name",
            f"Use up to {_LONGEST_NAME} of A-Z, a-z, 0-9 and `_`, a letter first.",
        )
    if camel_case(name) in (*CPP_KEYWORDS, *_API_PARAMETERS):
        raise UsageError(f"'{name}' cannot be a parameter of the operator's C++ API", f"Try {name}_value.")
    return name


def _param_type(fields: _Fields, choices: Sequence[str]) -> str:
    written = _text(fields, "param_type", "required")
    if written.lower() not in choices:
        raise unknown_name("param_type", written, choices)
    return written.lower()


def _tensor(given: Any, key: str, index: int) -> Tensor:
    with _at(f"{key}[{index}]"):
        fields = _fields(given, ["name", "type"], ["param_type", "format"])
        families = [elements_named(word) for word in _words(fields, "type")]
        formats = [format_named(word) for word in _words(fields, "format")] or ["ND"]
        if not families:
            raise UsageError("`type` is empty", 'Write such as ["float16"].')
        members = [element for family in families for element in family]
        if len(formats) == 1:
            pairs = [(element, formats[0]) for element in members]
        elif len(formats) == len(members):
            pairs = list(zip(members, formats, strict=True))
        elif len(families) in (1, len(formats)):
            pairs = [(each, form) for n, form in enumerate(formats) for each in families[n % len(families)]]
        else:
            raise UsageError(
                f"it has {len(families)} types and {len(formats)} formats",
                "Give one format, or one for each type.",
            )
        elements, layouts = zip(*pairs, strict=True)
        return Tensor(
            _name(fields), key == "output_desc", index, _param_type(fields, PARAM_TYPES), elements, layouts
        )


def _of_one_length(tensors: Sequence[Tensor]) -> tuple[Tensor, ...]:
    """A tensor with one type has it in every combination."""
    longest = max(tensors, key=lambda tensor: len(tensor.elements))
    count = len(longest.elements)
    for tensor in tensors:
        if len(tensor.elements) not in (1, count):
            raise UsageError(
                f"{longest.name} has {count} types, and {tensor.name} has {len(tensor.elements)}",
                "The first types of all tensors go together, then the second, and so on. Give each as many.",
            )
    if count > _MOST_COMBINATIONS or len(tensors) > _MOST_TENSORS:
        raise UsageError(
            f"it has {len(tensors)} tensors and {count} combinations of types",
            f"The limits are {_MOST_TENSORS} and {_MOST_COMBINATIONS}.",
        )
    return tuple(
        replace(each, elements=(each.elements * count)[:count], formats=(each.formats * count)[:count])
        for each in tensors
    )


def _check_together(prototype: Prototype) -> None:
    in_place = {output: source for output in prototype.outputs if (source := prototype.input_of(output))}
    _require_distinct([output.name for output in prototype.outputs], "outputs")
    named: list[Tensor | Attribute] = [each for each in prototype.tensors if each not in in_place]
    _require_distinct([each.name for each in (*named, *prototype.attributes)], "parameters")
    for output, source in in_place.items():
        if replace(output, is_output=False, index=source.index) != source:
            raise UsageError(
                f"the input and the output {output.name} are one tensor, but they are described differently",
                "Give both the same param_type, types and formats, or rename one.",
            )
    if all(output.is_optional for output in prototype.outputs) and all(
        each.is_optional for each in prototype.inputs
    ):
        raise UsageError("all its tensors are optional, so none gives it a shape", "Make one required.")


def _require_distinct(names: Sequence[str], kind: str) -> None:
    """The API and the kernel's macros drop `_` or change the letter case."""
    seen: dict[str, str] = {}
    for name in names:
        plain = name.replace("_", "").lower()
        if plain in seen:
            raise UsageError(f"two {kind} are named alike: {seen[plain]} and {name}", "Rename one.")
        seen[plain] = name


def _attribute(given: Any, index: int) -> Attribute:
    with _at(f"attr[{index}]"):
        fields = _fields(given, ["name", "type"], ["param_type", "default_value"])
        kind = attribute_type_named(_text(fields, "type"))
        is_optional = _param_type(fields, PARAM_TYPES[:2]) == "optional"
        default = fields.get("default_value")
        with _at("default_value"):
            is_blank = default is None or (kind.item != "string" and not str(default).strip())
            return Attribute(_name(fields), kind, is_optional, None if is_blank else _value(default, kind))


def _value(given: Any, kind: AttributeType) -> Any:
    """A value of any type may be written as a string, since msopgen pastes it into C++."""
    if kind.depth == 0:
        return _item(given, kind.item)
    if isinstance(given, str):
        try:
            text = re.sub(r"[\w.:+-]+", r'"\g<0>"', given.replace('"', ""))
            given = json.loads(text.translate(str.maketrans("{}()", "[][]")))
        except (ValueError, RecursionError):
            raise UsageError(f"{given[:40]!r} is not a list", "Write such as [1, 2].") from None
    if not isinstance(given, list) or len(given) > _LONGEST_DEFAULT:
        raise UsageError(f"expected a list of up to {_LONGEST_DEFAULT} items", "Write such as [1, 2].")
    return [_value(item, replace(kind, depth=kind.depth - 1)) for item in given]


def _item(given: Any, kind: str) -> Any:
    word = str(given).strip()
    if isinstance(given, list | dict):
        raise UsageError(f"expected one {kind}", "Correct the value or the type.")
    if kind == "string":
        if not isinstance(given, str) or not word.isprintable() or len(word.encode()) > _LONGEST_DEFAULT:
            raise UsageError(
                f"expected up to {_LONGEST_DEFAULT} bytes of printable text", "Write it in quotes."
            )
        return word
    if kind == "bool" and word.lower() in ("true", "false", "1", "0"):
        return word.lower() in ("true", "1")
    if kind == "dtype" and dtype_name(word) in DTYPES:
        return DTYPES[dtype_name(word)].acl
    if kind in ("int", "dtype") and (match := re.fullmatch(r"([-+]?(?:0|[1-9][0-9]{0,18}))(?:\.0*)?", word)):
        if abs(int(match[1])) < 1 << 63:
            return int(match[1])
    elif kind == "float" and re.fullmatch(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)(e[-+]?[0-9]+)?f?", word.lower()):
        number = float(word.rstrip("fF"))
        if abs(number) <= _LARGEST_FLOAT:
            return number
    raise UsageError(f"{word[:40]!r} is not a value of the type {kind}", "Correct the value or the type.")
