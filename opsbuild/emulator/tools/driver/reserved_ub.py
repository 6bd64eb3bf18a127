"""The APIs that keep data in UB's reserved part, and so do not compile when a flag gives it to the kernel."""

import re
from collections.abc import Iterator

from opsbuild.emulator.chips import Arch
from opsbuild.emulator.tools.driver.assembly import Call, Place
from opsbuild.emulator.tools.driver.commands import run
from opsbuild.emulator.tools.driver.device_code import DeviceCode
from opsbuild.emulator.tools.driver.toolkit import Toolkit

_ANY_FORM = ""
_BY_MASK = "RepeatParams"
# Select whose mode is a template argument.
_BY_REGISTER = "^(?!.*SELMODE).*RepeatParams"
# For each architecture: the APIs, and a pattern for the parameters of their refused forms.
_USERS = {
    "dav-2201": {
        "AddDeqRelu|Select|SelectWithBytesMask|DropOut": _ANY_FORM,
        "Digamma|Lgamma|Power|Sign|LayerNorm|WelfordFinalize": _ANY_FORM,
    },
    "dav-3510": {
        "Exp|Ln|Abs|Reciprocal|Sqrt|Rsqrt|Relu|LeakyRelu|Not|Shift(Left|Right)|Copy": _BY_MASK,
        "(Add|Sub|Mul|Div|Max|Min|And|Or)s?|Compares|CompareScalar|Cast|CastDeq|CastDequant": _BY_MASK,
        "Axpy|(Add|Sub)Relu(Cast)?|AddDeqRelu|MulAddDst|MulCast|FusedMulAdd|(Fused)?MulAddRelu": _BY_MASK,
        "Select": _BY_REGISTER,
        "Compare": r"(?<!unsigned char), \S*RepeatParams",
        "Duplicate": r"unsigned char, unsigned short, unsigned char$",
        "GatherMask": r"unsigned char, bool",
        "Reduce(Repeat|DataBlock|PairElem)|(Block|Whole|Pair|Repeat)Reduce(Sum|Max|Min)": _ANY_FORM,
        "AscendAntiQuant|AdjustSoftMaxRes": _ANY_FORM,
        "TopK": r"LocalTensor<bool> const&, (unsigned )?int",
    },
}
_PRINTS = re.compile(r"\b(printf|PRINTF|asc_dump(?:_reg|_ubuf)?)\s*[(<]")
_VECTOR_FUNCTION = re.compile(r"__simd_(?:vf|callee)__")
_API = re.compile(r"_ZN7AscendC(\d+)")


def reserved_ub_users(
    code: DeviceCode, calls: list[Call], arch: Arch, toolkit: Toolkit
) -> Iterator[tuple[Place, str]]:
    for place, name in [*_calls(calls, arch, toolkit), *_printing(code)]:
        yield (
            place,
            f"{name} uses the reserved part of UB, which --cce-disable-asc-reserved-ubuf takes away. "
            "Use another form or API, or build without that flag.",
        )


def _calls(calls: list[Call], arch: Arch, toolkit: Toolkit) -> Iterator[tuple[Place, str]]:
    suspects = [
        (call, name, parameters)
        for call in calls
        if (api := _API.match(call.callee)) and (name := call.callee[api.end() :][: int(api[1])])
        for names, parameters in _USERS[arch.name].items()
        if re.fullmatch(names, name)
    ]
    symbols = sorted({call.callee for call, _, _ in suspects})
    readable = run([toolkit.tool("c++filt"), *symbols]).splitlines() if symbols else []
    signatures = dict(zip(symbols, readable, strict=True))
    for call, name, parameters in suspects:
        if re.search(parameters, _parameters_of(signatures[call.callee])):
            yield call.near, name


def _parameters_of(signature: str) -> str:
    return signature.rpartition(">(")[2].removesuffix(")")


def _printing(code: DeviceCode) -> Iterator[tuple[Place, str]]:
    text = code.source.code
    for found in code.source.find_in_users(_PRINTS):
        place = code.source.place(found.start())
        function = code.function_at(place)
        if function and _VECTOR_FUNCTION.search(text, function.start, function.name_end):
            yield place, f"In a vector function, {found[1]}"
