"""The tiling keys that ASCENDC_TPL_ARGS_DECL and ASCENDC_TPL_SEL describe, with their template arguments."""

import itertools
import math
import re
from typing import NamedTuple

from opsbuild.emulator.tools.driver.scanning import Source
from opsbuild.emulator.tools.operators.definition import constant_names
from opsbuild.emulator.tools.operators.macro_text import calls, integer
from opsbuild.errors import OpsbuildError

MAX_KEYS = 65536
INPUT_BIAS, OUTPUT_BIAS = 100_000_000, 900_000_000
_RANGE, _LIST = 0, 1
_KERNEL_TYPES = {
    0: "KERNEL_TYPE_AIV_ONLY",
    1: "KERNEL_TYPE_AIC_ONLY",
    4: "KERNEL_TYPE_MIX_AIV_1_0",
    5: "KERNEL_TYPE_MIX_AIC_1_0",
    6: "KERNEL_TYPE_MIX_AIC_1_1",
    7: "KERNEL_TYPE_MIX_AIC_1_2",
}


class TemplateKey(NamedTuple):
    key: int
    arguments: list[int | str]  # A `DT_` name stands for that C++ type.
    kernel_type: str
    tiling_struct: str
    # [dtypes or formats, ASCENDC_TPL_INPUT(n) or _OUTPUT(n), value]: the key exists where all of these hold.
    conditions: list[tuple[str, int, int]]


class _Parameter(NamedTuple):
    kind: str
    bits: int
    values: list[int]


def template_keys(text: Source) -> list[TemplateKey] | None:
    """None if the preprocessed `text` declares no template arguments."""
    declarations = [arguments for _, arguments in calls(text, "opsbuild_scan_declare")]
    if not declarations:
        return None
    parameters: dict[str, _Parameter] = {}
    for macro, (name, *words) in calls(Source(",".join(declarations[0])), r"ASCENDC_TPL_\w+_DECL"):
        kind = macro.removeprefix("ASCENDC_TPL_").removesuffix("_DECL")
        values = _numbers(macro, name, words)
        bits = values.pop(0) if kind == "UINT" else 1 if kind == "BOOL" else 8
        parameters[name] = _Parameter(kind, bits, _unsigned(name, values) if kind == "UINT" else values)
        if kind == "UINT" and len(parameters[name].values) > 2 ** min(bits, 64):
            raise OpsbuildError(f"{macro}({name}) has more values than {bits} bits can tell apart")
    if sum(parameter.bits for parameter in parameters.values()) > 64:
        raise OpsbuildError("ASCENDC_TPL_ARGS_DECL needs more than the 64 bits of a tiling key")

    # As on CANN, the first declaration and the first selection count. An #if may leave the selection empty.
    selected = next(calls(text, "opsbuild_scan_select"), None)
    if selected is None:
        raise OpsbuildError("ASCENDC_TPL_ARGS_DECL needs an ASCENDC_TPL_SEL that lists the allowed arguments")
    keys: dict[int, TemplateKey] = {}
    # As on CANN, a group lasts until the next one, wherever its bracket closes.
    for selections in re.split(r"\bASCENDC_TPL_ARGS_SEL\b", ",".join(selected[1]))[1:]:
        keys.update((key.key, key) for key in _selected(parameters, selections, len(keys)))
    return list(keys.values())


def _selected(parameters: dict[str, _Parameter], text: str, earlier: int) -> list[TemplateKey]:
    chosen: dict[str, list[int]] = {}
    kernel_type = tiling_struct = ""
    for macro, words in calls(Source(text), r"ASCENDC_TPL_\w+_SEL"):
        if macro == "ASCENDC_TPL_KERNEL_TYPE_SEL":
            kernel_type = _kernel_type(_numbers(macro, "", words)[0])
        elif macro == "ASCENDC_TPL_TILING_STRUCT_SEL":
            tiling_struct = words[0]
        elif macro != "ASCENDC_TPL_DETERMINISTIC_SEL":
            name, values = words[0], _numbers(macro, words[0], words[1:])
            if name not in parameters:
                raise OpsbuildError(f"{macro} selects {name}, which ASCENDC_TPL_ARGS_DECL does not declare")
            chosen[name] = _unsigned(name, values) if parameters[name].kind == "UINT" else values
            for value in sorted(set(chosen[name]) - set(parameters[name].values)):
                raise OpsbuildError(f"{macro} selects {name} = {value}, which its declaration does not list")
    for name in sorted(parameters.keys() - chosen.keys()):
        raise OpsbuildError(f"an ASCENDC_TPL_ARGS_SEL selects no value for {name}")
    if earlier + math.prod(map(len, chosen.values())) > MAX_KEYS:
        raise OpsbuildError(f"ASCENDC_TPL_SEL allows over {MAX_KEYS} tiling keys. Select fewer.")
    rows = itertools.product(*(chosen[name] for name in parameters))
    return [_encode(list(parameters.values()), row, kernel_type, tiling_struct) for row in rows]


def _encode(parameters: list[_Parameter], row: tuple[int, ...], kernel_type: str, struct: str) -> TemplateKey:
    key = shift = 0
    arguments: list[int | str] = []
    conditions = []
    for parameter, value in zip(parameters, row, strict=True):
        key |= (parameter.values.index(value) if parameter.kind == "UINT" else value) << shift
        shift += parameter.bits
        arguments.append(constant_names("DT_").get(value, "") if parameter.kind == "DATATYPE" else value)
        if parameter.kind == "KERNEL_TYPE":
            kernel_type = _kernel_type(value)
        elif parameter.kind in ("DATATYPE", "FORMAT"):
            aspect = "dtypes" if parameter.kind == "DATATYPE" else "formats"
            conditions += [(aspect, bound, value) for bound in parameter.values if bound >= INPUT_BIAS]
    return TemplateKey(key, arguments, kernel_type, struct, conditions)


def _kernel_type(number: int) -> str:
    return _KERNEL_TYPES.get(number, "KERNEL_TYPE_AICORE")


def _numbers(macro: str, name: str, words: list[str]) -> list[int]:
    names = {
        f"C_{text}": number for kind in ("DT_", "FORMAT_") for number, text in constant_names(kind).items()
    }
    numbers = []
    for word in words:
        number = integer(word, names)
        if number is None:
            raise OpsbuildError(f"{macro}({name}) has the value {word}. Use a number, or a macro for one.")
        numbers.append(number)
    if len(numbers) < (3 if macro == "ASCENDC_TPL_UINT_DECL" else 1):
        raise OpsbuildError(f"{macro}({name}) lists no values")
    return numbers


def _unsigned(name: str, numbers: list[int]) -> list[int]:
    """Expands `form, values...`: a list, a count of ranges and their bounds, or ranges and then a list."""
    form, *rest = numbers
    if form == _LIST:
        return rest
    end = 1 + 2 * rest[0] if rest else 1
    ranges = list(zip(rest[1:end:2], rest[2:end:2], strict=False))
    if len(rest) < end or sum(max(last - first, 0) for first, last in ranges) > MAX_KEYS:
        raise OpsbuildError(
            f"the ranges of the template argument {name} are incomplete, or over {MAX_KEYS} long"
        )
    values = [value for first, last in ranges for value in range(first, last + 1)]
    return values if form == _RANGE else values + rest[end:]
