"""Calls to functions that exist only elsewhere: on the host, or for a thread on the scalar unit."""

import re
from collections.abc import Iterator

from opsbuild.emulator.tools.driver.assembly import Assembly, Call, Place
from opsbuild.emulator.tools.driver.device_code import DeviceCode
from opsbuild.emulator.tools.driver.outline import SIDE_KEYWORD, Declaration
from opsbuild.emulator.tools.driver.scanning import user_code
from opsbuild.emulator.tools.driver.simt import KEYWORD, is_all_simt, thread_functions

# The device has these too, or the host's compiler calls them unasked.
_HARMLESS = re.compile(r"(_[^Z]|_ZSt\d+__|_Zd[la]|mem|f?printf|puts|putchar).*|sqrtf?|l*abs|fabsf?|abort")
_STANDARD = re.compile(r"_ZN?K?S[tabsiod]|_Zn[wa]")
_CONSTRUCTOR = re.compile(r"[CD][012][EI]")
_TOOLKITS = re.compile(r"8opsbuild|7AscendC")


def host_calls(
    code: DeviceCode, assembly: Assembly, calls: list[Call], with_variables: set[Place]
) -> Iterator[tuple[Place, str]]:
    """Each line that makes one, and what to say of it.

    An unmarked constexpr function counts only on the lines that pass it a variable.
    """
    verdicts = {symbol: _verdict(code, assembly, symbol) for symbol in {call.callee for call in calls}}
    own = code.source.user_files()
    for call in calls:
        # GCC puts the call of a template's argument at the line that gave the argument.
        if (verdict := verdicts[call.callee]) and call.place[0] in own and code.is_device(call.near):
            yield call.near, verdict
    others = [(call, "takes the address of", False) for call in code.addresses(assembly)]
    others += [(call, "passes a variable to", True) for call in calls if call.place in with_variables]
    for call, action, is_constexpr in others:
        function = _users_host_function(code, assembly, call.callee, is_constexpr=is_constexpr)
        if function and code.is_device(call.place):
            yield call.place, _advice(code, action, function)


def scalar_calls(code: DeviceCode, assembly: Assembly, calls: list[Call]) -> Iterator[tuple[Place, str]]:
    """Inside a vector kernel, a thread may call only functions that are marked for threads."""
    source = code.source
    threads = set() if is_all_simt(source) else set(thread_functions(source))
    for call in calls if threads else ():
        place = assembly.place_of(call.callee)
        callers = code.functions_at(call.near)
        if place is None or not callers or not threads.issuperset(callers):
            continue
        for function in (each for each in code.functions_at(place) if _is_named(each, call.callee)):
            declared = [
                each for each in code.functions if (each.owner, each.name) == (function.owner, function.name)
            ]
            heads = (source.code[each.start : each.name_end] for each in declared)
            if function.side != "host" and not function.is_constexpr and not any(map(KEYWORD.search, heads)):
                yield (
                    call.near,
                    f"a thread calls {function.name}, which is not a function of threads. "
                    f"Mark it __simt_callee__, at {source.location(function.name_end)}.",
                )


def _is_named(function: Declaration, symbol: str) -> bool:
    """A lambda's symbol has the name of the function around it."""
    return _may_be(function, symbol) and not symbol.startswith("_ZZ")


def _advice(code: DeviceCode, action: str, function: Declaration) -> str:
    place = code.source.location(function.name_end)
    keyword = "__host_aicore__" if function.is_constexpr else "__aicore__"
    return f"device code {action} {function.name}, which is a host function. Mark it {keyword}, at {place}."


def _verdict(code: DeviceCode, assembly: Assembly, symbol: str) -> str | None:
    if function := _users_host_function(code, assembly, symbol, is_constexpr=False):
        return _advice(code, "calls", function)
    if needed := _library_function(code, assembly, symbol):
        return (
            f"device code needs {needed} from the host's libraries. "
            "Use an Ascend C API, or work the value out on the host and pass it in."
        )
    return None


def _users_host_function(
    code: DeviceCode, assembly: Assembly, symbol: str, *, is_constexpr: bool
) -> Declaration | None:
    if place := assembly.place_of(symbol):
        candidates = code.functions_at(place)
        # What the compiler writes for a class has the line of the class, which a method may share.
        candidates = [each for each in candidates if _may_be(each, symbol) or each.name == "operator"]
    elif _TOOLKITS.search(symbol) or _STANDARD.match(symbol) or _HARMLESS.fullmatch(symbol):
        return None
    else:
        candidates = [each for each in code.functions if _may_be(each, symbol)]
    if not candidates or any(each.side != "host" or each.is_constexpr != is_constexpr for each in candidates):
        return None
    return None if _has_device_namesake(code, candidates[0]) else candidates[0]


def _may_be(function: Declaration, symbol: str) -> bool:
    if function.name == function.owner and not _CONSTRUCTOR.search(symbol):
        return False
    return symbol == function.name or f"{len(function.name)}{function.name}" in symbol


def _has_device_namesake(code: DeviceCode, function: Declaration) -> bool:
    """CANN's compiler would choose that overload, or take the keyword from that declaration."""
    name = function.owner, function.name
    if any((each.owner, each.name) == name and each.side != "host" for each in code.functions):
        return True
    if function.owner:
        return False
    declared = re.compile(rf"[\w>&*]\s+{function.name}\s*\(")
    source = code.source
    apis = ((start, end) for file, start, end in source.file_ranges() if "/asc/include/" in file)
    return any(declared.search(source.code, start, end) for start, end in apis)


def _library_function(code: DeviceCode, assembly: Assembly, symbol: str) -> str | None:
    if _STANDARD.match(symbol):
        return _reached_outside(assembly, symbol, set())
    if symbol.startswith("_Z") or _HARMLESS.fullmatch(symbol) or assembly.place_of(symbol):
        return None
    source = code.source
    named = re.compile(rf"\b{re.escape(symbol)}\s*\(")
    # It may be a library's device function, or come from one of the toolkit's macros.
    heads = ((source.statement_start(found.start()), found.start()) for found in named.finditer(source.code))
    if any(SIDE_KEYWORD.search(source.code, *head) for head in heads):
        return None
    return symbol if named.search(user_code(source.text)) else None


def _reached_outside(assembly: Assembly, symbol: str, seen: set[str]) -> str | None:
    """Standard templates that need nothing compiled, such as std::min, are let through."""
    if symbol in seen or _HARMLESS.fullmatch(symbol):
        return None
    seen.add(symbol)
    if assembly.place_of(symbol):
        reached = (_reached_outside(assembly, callee, seen) for callee in sorted(assembly.callees(symbol)))
        return next(filter(None, reached), None)
    if symbol.startswith("_Zn"):
        return "operator new"
    if _STANDARD.match(symbol):
        return "a part of std"
    return None if symbol.startswith("_Z") else symbol
