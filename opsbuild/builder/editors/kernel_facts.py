"""What the kernel build defines for an operator, read from its text, so that no build is needed."""

import re
from collections.abc import Iterator

from opsbuild.emulator.tools.operators.kernel_source import CPP_TYPES

_PARAMETER = re.compile(r'\b(Input|Output)\s*\(\s*"(\w+)"\s*\)([^;]*)')
_FOLLOWS = re.compile(r'\bFollow\s*\(\s*"(\w+)"')
_STRUCT = re.compile(r"\bBEGIN_TILING_DATA_DEF\s*\(\s*(\w+)\s*\)(.*?)\bEND_TILING_DATA_DEF", re.DOTALL)
_FIELD = re.compile(r"\bTILING_DATA_FIELD_DEF\w*\s*\(\s*([\w: ]+?)\s*,(?:([^;\n]*),)?\s*(\w+)\s*\)")
_REGISTERED = re.compile(r"\bREGISTER_TILING_DATA_CLASS\s*\(\s*(\w+)\s*,\s*([\w:]+)")
_OWN_STRUCT = re.compile(r"\b(?:REGISTER_TILING_DEFAULT|ASCENDC_TPL_TILING_STRUCT_SEL)\s*\(([^()]+)\)")
_TESTED_KEY = re.compile(r"\bTILING_KEY_VAR\s*==\s*(\w+)|\bTILING_KEY_IS\s*\(\s*(\d\w*)")
# For an array whose length only a compiler could work out. No index below it draws a warning.
_UNKNOWN_LENGTH = "4096"


def parameter_macros(definition: str) -> dict[str, str]:
    """For the first dtype and format of each input and output. `definition` is the OpDef's code."""
    macros: dict[str, str] = {}
    inputs: dict[str, str] = {}
    for side, name, settings in _PARAMETER.findall(definition):
        followed = _FOLLOWS.search(settings)
        settings += inputs.get(followed[1], "") if followed else ""
        suffix = "_REF" if side == "Output" and name in inputs else ""
        if side == "Input":
            inputs.setdefault(name, settings)
        dtype = _first("DT_", "DataType", settings, definition) or "DT_FLOAT"
        name = name.upper() + suffix
        macros.setdefault(f"DTYPE_{name}", CPP_TYPES.get(dtype, "float"))
        macros.setdefault(f"ORIG_DTYPE_{name}", dtype)
        macros.setdefault(f"FORMAT_{name}", _first("FORMAT_", "Format", settings, definition) or "FORMAT_ND")
    return macros


def constant_key(kernel: str) -> str:
    """The first key that the kernel tests, as some need theirs to be a constant."""
    tested = (found[1] or found[2] for found in _TESTED_KEY.finditer(kernel))
    return next((key for key in tested if key[0].isdigit() or re.search(rf"define\s+{key}\b", kernel)), "0")


def tiling_structs(op_type: str, kernel: str, host: str) -> tuple[str, str]:
    """The name of the default struct, and C++ for those that the host registers in the kernel's stead."""
    if own := _OWN_STRUCT.search(kernel):
        return " ".join(own[1].split()), ""
    registered = {
        owner: name.rpartition(":")[2]
        for owner, name in _REGISTERED.findall(host)
        if re.fullmatch(rf"{op_type}(_\d+)?", owner)
    }
    bodies: dict[str, str] = dict(_STRUCT.findall(host))
    text = "".join(struct for name in registered.values() for struct in _structs(name, bodies, host))
    return registered.get(op_type, ""), text


def _first(prefix: str, method: str, settings: str, definition: str) -> str | None:
    """The list may be written in place, or be a variable."""
    constant = rf"[^;]*?\b({prefix}\w+)"
    given = re.search(rf"\.\s*{method}(?:List)?\s*\(([^)]*)", settings)
    if given is None:
        return None
    variable = re.fullmatch(r"\s*(\w+)\s*", given[1])
    found = (
        re.search(rf"\b{variable[1]}\s*[={{(]{constant}", definition)
        if variable
        else re.match(constant, given[1])
    )
    return found[1] if found else None


def _structs(name: str, bodies: dict[str, str], host: str) -> Iterator[str]:
    """After those that it holds. Each is taken out of `bodies`, so that it comes once."""
    if name not in bodies:
        return
    members = []
    for kind, length, field in _FIELD.findall(bodies.pop(name)):
        kind = kind.rpartition(":")[2]
        yield from _structs(kind, bodies, host)
        members.append(f"    {kind} {field}{f'[{_length(length.strip(), host)}]' if length else ''};\n")
    yield f"struct {name} {{\n{''.join(members)}}};\n"


def _length(text: str, host: str) -> str:
    named = re.search(rf"\b{re.escape(text)}\s*=?\s*(\d+)[uUlL]*\s*(?:;|\n)", host)
    return text if text.isdecimal() else named[1] if named else _UNKNOWN_LENGTH
