"""What CANN's compiler refuses and the host's accepts, found in the host compiler's warnings and assembly."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from opsbuild.emulator.chips import Arch
from opsbuild.emulator.tools.driver.assembly import Call, Place
from opsbuild.emulator.tools.driver.casts import ASSIGNED_BRACES
from opsbuild.emulator.tools.driver.commands import without_colours
from opsbuild.emulator.tools.driver.device_code import DeviceCode
from opsbuild.emulator.tools.driver.host_calls import host_calls, scalar_calls
from opsbuild.emulator.tools.driver.outline import Declaration
from opsbuild.emulator.tools.driver.stack import overflowing
from opsbuild.emulator.tools.driver.toolkit import Toolkit
from opsbuild.emulator.tools.driver.unincluded import unincluded_names

Refusal = tuple[Place, str]

MAX_SHOWN = 30
_DOUBLE = "device code cannot compute with a double, or convert one. Use float, and write literals as 0.5f."
_VIRTUAL = "device code cannot have virtual functions. Choose the function with a template argument."
# By their marks in opsbuild_emu/device_limits.h.
_MARKED = {
    "opsbuild-half-operation": "this chip cannot compute or compare half scalars. "
    "Cast each operand to float first.",
    "opsbuild-double-cast": _DOUBLE,
    "opsbuild-unsigned-cast": "this chip has no cast between an unsigned and a floating type. "
    "Go through a signed one, as in static_cast<float>(static_cast<int32_t>(n)).",
}
_BFLOAT_CAST = (
    "this chip has no scalar cast to or from bfloat16_t. Use AscendC::ToFloat or AscendC::ToBfloat16."
)
# What GCC needs -fpermissive for, although Clang accepts it. A pointer to UB may fit in 32 bits.
_CLANG_ACCEPTS = re.compile(
    r"changes meaning of|loses precision|cannot have a storage class|too many template headers|shift"
    r"|overflow in constant expression|is used but never defined|in different namespace|must explicitly use"
    r"|no user-provided default constructor|uninitialized .const|conflicts with previous|flexible array"
)
# GCC's way of naming a member of a class template.
_MEMBER_OF_TEMPLATE = re.compile(r">\s*\*\)this\)")
_WARNING = re.compile(r"^(.+?):(\d+):(?:\d+:)? warning: (.*?)(?: \[(-[\w+=-]+)\])?$", re.MULTILINE)
_LOCAL = re.compile(r"size of (\S+) (\d+) bytes exceeds")
# More than any of the emulator's own types.
_LARGE_LOCAL_BYTES = 2048
_FRAME = re.compile(r"frame size (?:of |\()(\d+)")
# The symbols of bfloat16_t's conversion to float, its constructor with the source's type, its conversion to
# half, and its arithmetic.
_BFLOAT_FUNCTION = re.compile(
    r"_ZNK?8opsbuild3emu(?:7Float16ILi7EE(?:cvf|C[12]I(\w))|7Float16ILi10EEC[12]I\w*ILi7E"
    r"|(?:p[lL]|m[iIlL]|d[vV])ILi7E)"
)


class Limits(NamedTuple):
    stack_bytes: int
    allows_narrowing: bool
    is_clang: bool
    # The user's headers that were found as system headers. Clang lets those narrow.
    system_headers: set[str]
    # Set if the APIs may not use this architecture's reserved UB.
    without_reserved_ub: Arch | None

    def warning_flags(self) -> list[str]:
        narrowing = "c++11-narrowing" if self.is_clang else "narrowing"
        return [
            *("-Wno-error", f"-W{narrowing}", f"-Wno-error={narrowing}", "-Wdeprecated-declarations"),
            "-Wdouble-promotion",
            *(
                f"-Wframe-larger-than={min(self.stack_bytes, _LARGE_LOCAL_BYTES)}",
                f"-Wlarger-than={_LARGE_LOCAL_BYTES}",
            ),
        ]


class Compiled(NamedTuple):
    code: DeviceCode
    assembly: str
    warnings: str


class _Warning(NamedTuple):
    place: Place
    text: str
    flag: str


Optimiser = Callable[[Callable[[DeviceCode], str]], Compiled | None]


def refusals(compiled: Compiled, limits: Limits, toolkit: Toolkit, optimised: Optimiser) -> list[str]:
    """Error messages for an unoptimised compile.

    CANN's compiler meets casts of bfloat16_t and large frames only after it has optimised. Where there may be
    one, `optimised` is asked to compile a form of the code that shows whether it remains. The same goes
    for a double, which may turn out to be a constant.
    """
    code, warnings = compiled.code, _read_warnings(compiled)
    assembly = code.read(compiled.assembly)
    calls = code.calls(assembly)
    with_variables = {place for place, text, _ in warnings if "opsbuild-variable-argument" in text}
    found = [*_from_warnings(code, warnings, limits), *host_calls(code, assembly, calls, with_variables)]
    found += [*_virtual_functions(code), *unincluded_names(code, assembly, calls)]
    if limits.without_reserved_ub:
        from opsbuild.emulator.tools.driver.reserved_ub import reserved_ub_users

        found += reserved_ub_users(code, calls, limits.without_reserved_ub, toolkit)
    found += scalar_calls(code, assembly, calls)
    casts = _bfloat_casts(code, calls, warnings)
    promotions = {place for place, _, flag in warnings if flag == "-Wdouble-promotion"}
    doubles = set(filter(code.is_device, promotions | assembly.double_operations()))
    # An unoptimised frame holds every temporary too. Only GCC says how much of it is large variables.
    frames = _frames(code, warnings)
    if not limits.is_clang:
        frames = {function: _large_locals(code, warnings, function) for function in frames}
    large = overflowing(code, assembly, frames, limits.stack_bytes)
    # Each has a compile of its own, as the inlining that casts need would merge frames.
    if not found:
        if doubles and (folded := optimised(lambda code: code.with_inexact_literals(doubles))):
            remaining = folded.code.read(folded.assembly).double_operations()
            found += [(place, _DOUBLE) for place in doubles & remaining]
        if casts and (folded := optimised(lambda code: code.inlined(toolkit.home, casts))):
            found += _remaining_casts(folded, casts)
        if large and (folded := optimised(lambda code: code.inlined(toolkit.home, []))):
            found += _overflows(folded, limits.stack_bytes)
    return [f"{file}:{line}: error: {text}" for (file, line), text in sorted(set(found))[:MAX_SHOWN]]


def _read_warnings(compiled: Compiled) -> list[_Warning]:
    return [
        _Warning((compiled.code.resolve(file), int(line)), text, flag)
        for file, line, text, flag in _WARNING.findall(without_colours(compiled.warnings))
    ]


def _from_warnings(code: DeviceCode, warnings: list[_Warning], limits: Limits) -> Iterator[Refusal]:
    own = code.source.user_files() if warnings else set()
    aggregates = {warning.place for warning in warnings if "opsbuild-aggregate" in warning.text}
    for place, text, flag in (warning for warning in warnings if warning.place[0] in own):
        if "narrowing" in flag:
            allowed = limits.allows_narrowing or place[0] in limits.system_headers
            if not allowed and not _clang_overlooks_narrowing(code, place, text, aggregates):
                yield place, f"{text}. CANN's compiler refuses that inside braces: add a static_cast."
        elif flag == "-fpermissive" and not _CLANG_ACCEPTS.search(text):
            yield place, f"{text}. That is not valid C++, and CANN's compiler refuses it."
        elif code.is_device(place):
            yield from ((place, message) for mark, message in _MARKED.items() if mark in text)


def _clang_overlooks_narrowing(code: DeviceCode, place: Place, text: str, aggregates: set[Place]) -> bool:
    """In a class template, Clang puts off checking a member that braces give a constructor, and forgets."""
    source = code.source
    return _MEMBER_OF_TEMPLATE.search(text) is not None and any(
        place in source.places(found.end() - 1, source.after_group(found.end() - 1))
        for function in code.functions_at(place)
        for found in ASSIGNED_BRACES.finditer(source.code, function.start, function.end)
        if source.place(found.start(1)) not in aggregates
    )


def _virtual_functions(code: DeviceCode) -> Iterator[Refusal]:
    for function in (each for each in code.functions if each.side == "device"):
        if re.search(r"\bvirtual\b", code.source.code[function.start : function.name_end]):
            yield code.source.place(function.name_end), _VIRTUAL


def _bfloat_casts(code: DeviceCode, calls: list[Call], warnings: list[_Warning]) -> list[Place]:
    """The lines that may have one. An int or a double is nearly always a literal, unless a probe says not."""
    places = [warning.place for warning in warnings if "opsbuild-bfloat-cast" in warning.text]
    for call in calls:
        if (cast := _BFLOAT_FUNCTION.match(call.callee)) and cast[1] not in ("i", "d"):
            places.append(call.place)
    return [place for place in places if code.is_scalar(place)]


def _remaining_casts(folded: Compiled, suspects: list[Place]) -> Iterator[Refusal]:
    calls = folded.code.calls(folded.code.read(folded.assembly)) if suspects else []
    for file, line in (call.near for call in calls if "UnfoldedBfloatCast" in call.callee):
        yield (
            min(suspects, key=lambda place: (place[0] != file, abs(place[1] - line), -place[1])),
            _BFLOAT_CAST,
        )


def _frames(code: DeviceCode, warnings: list[_Warning]) -> dict[Declaration, int]:
    """The device functions whose frames are large, with their sizes."""
    frames: dict[Declaration, int] = {}
    for place, text, _ in warnings:
        if (size := _FRAME.search(text)) and code.is_device(place) and (function := code.function_at(place)):
            frames[function] = max(int(size[1]), frames.get(function, 0))
    return frames


def _large_locals(code: DeviceCode, warnings: list[_Warning], function: Declaration) -> int:
    sizes: dict[tuple[Place, str], int] = {}
    for place, text, _ in warnings:
        if (local := _LOCAL.search(text)) and code.function_at(place) == function:
            # A template has a size for each of its instances.
            sizes[place, local[1]] = max(int(local[2]), sizes.get((place, local[1]), 0))
    return sum(sizes.values())


def _overflows(folded: Compiled, limit: int) -> Iterator[Refusal]:
    assembly = folded.code.read(folded.assembly)
    frames = _frames(folded.code, _read_warnings(folded))
    for function, size in overflowing(folded.code, assembly, frames, limit).items():
        yield (
            folded.code.source.place(function.name_end),
            f"{function.name} and the functions that it calls need {size} bytes of stack, "
            f"and a core has {limit}. Keep large local arrays in a TBuf.",
        )
