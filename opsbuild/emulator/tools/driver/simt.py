"""What SIMT functions need of the driver: launch bounds, their own math, and the order of a warp's calls."""

import re
from collections.abc import Iterator

from opsbuild.emulator.tools.driver.outline import SIDE_KEYWORD, Declaration, outline
from opsbuild.emulator.tools.driver.scanning import Source

_SIMT = "::opsbuild::emu::simt"
_DEFAULT_BOUND, _LARGEST_BOUND = "1024", "2048"
_BOUND = re.compile(r"__(launch_bounds|maxnreg)__\s*(?=\()")
_KEYWORD = re.compile(r"__simt_(?:vf|callee)__")
_OWN_NAMESPACE = re.compile(r"namespace own (?=\{)")
_OWN_FUNCTION = re.compile(r"\b(?:float|int|long|bool|void|T|uint64_t) (\w+)\(")
_CALL = re.compile(r"(?<![\w.>:])(::\s*)?([a-z_]\w*)(?=\s*(?:<[\w\s:]*>\s*)?\()")
_NAME = re.compile(r"\b\w+(?=\s*[(<])")
_IN_SOURCE_ORDER = re.compile(r"(__attribute__\(\(.*\)\)) void InSourceOrder")
_LOOP = re.compile(r"\b(?:(?:for|while)\s*(?=\()|do\b)")
# The calls at which lanes wait for each other.
_MEETING = re.compile(
    r"asc_(?:shfl\w*|reduce_(?:add|max|min)|all|any|ballot|activemask|threadfence\w*)|Warp\w+Sync|WarpActiveMask"
    r"|ThreadFence|Uni|shfl(?:_up|_down|_xor)?|any|all|ballot|sync|coalesced_threads|binary_partition"
)


def is_all_simt(source: Source) -> bool:
    """With --enable-simt, every device function is a thread's."""
    return " LaunchGrid(const Grid&" in source.code


def prepare_simt(source: Source) -> None:
    all_simt = is_all_simt(source)
    if all_simt or any(source.find_in_users(_KEYWORD)):
        functions = [each for each in outline(source) if each.name]
        marked = [
            each
            for each in functions
            if each.body and (each.side != "host" if all_simt else _KEYWORD.search(_head(source, each)))
        ]
        _check_bounds(source, functions, marked)
        _call_own_functions(source, functions, marked)
        _mark_meetings(source, marked)
    for found in source.find_in_users(_BOUND):
        source.replace(found.start(), source.after_group(found.end()))


def _head(source: Source, function: Declaration) -> str:
    return source.code[function.start : function.body or function.end]


def _check_bounds(source: Source, functions: list[Declaration], marked: list[Declaration]) -> None:
    for function in marked:
        if not re.search("__simt_vf__|__global__", _head(source, function)):
            continue
        declared = (
            _LARGEST_BOUND if each.is_template else bound
            for each in functions
            if not each.body and each.name == function.name and (bound := _bound(source, each))
        )
        bound = _bound(source, function) or next(declared, _DEFAULT_BOUND)
        source.insert(function.body + 1, f" {_SIMT}::Enter<({bound})>(__func__);")


def _bound(source: Source, function: Declaration) -> str:
    found = _BOUND.search(source.code, function.start, function.body or function.end)
    if found is None:
        return ""
    arguments = source.one_line(found.end(), source.after_group(found.end()))
    return f"{_SIMT}::BoundOfRegisters<{arguments}>()" if found[1] == "maxnreg" else arguments


def _call_own_functions(source: Source, functions: list[Declaration], marked: list[Declaration]) -> None:
    names = {
        name
        for found in _OWN_NAMESPACE.finditer(source.code)
        for name in _OWN_FUNCTION.findall(source.code, found.end(), source.after_group(found.end()))
    }
    names -= {function.name for function in functions if function.side != "host"}
    for function in marked:
        for call in _CALL.finditer(source.code, function.body, function.end):
            if call[2] in names and not source.code.endswith(
                ("::", ".", "->"), 0, source.skip_back(call.start())
            ):
                source.replace(*call.span(), f"{_SIMT}::own::{call[2]}")


def _mark_meetings(source: Source, marked: list[Declaration]) -> None:
    called = {each: set(_NAME.findall(source.code, each.body, each.end)) for each in marked}
    meetings = {name for names in called.values() for name in names if _MEETING.fullmatch(name)}
    while more := {each.name for each, names in called.items() if names & meetings} - meetings:
        meetings |= more
    attributes = _IN_SOURCE_ORDER.search(source.text) if meetings else None
    for function in (each for each, names in called.items() if names & meetings):
        keyword = SIDE_KEYWORD.search(source.code, function.start, function.name_end)
        if keyword and attributes:
            source.insert(keyword.start(), f" {attributes[1]} ")
        for start, end in _loop_bodies(source, function):
            if not meetings.isdisjoint(_NAME.findall(source.code, start, end)):
                source.insert(start, f" {{ const {_SIMT}::LoopTurn opsbuild_turn; ")
                source.insert(end, " } ")


def _loop_bodies(source: Source, function: Declaration) -> Iterator[tuple[int, int]]:
    for loop in _LOOP.finditer(source.code, function.body, function.end):
        start = loop.end() if loop[0] == "do" else source.after_group(loop.end())
        yield start, _statement_end(source, start)


def _statement_end(source: Source, start: int) -> int:
    code = source.code
    head = re.compile(r"\s*(?:(if|for|while|switch)\b(?:\s*constexpr)?\s*|(do)\b|(?=\{))").match(code, start)
    if head is None:
        return source.find_outside_groups(";", start) + 1
    if head[2]:
        return source.find_outside_groups(";", _statement_end(source, head.end())) + 1
    if not head[1]:
        return source.after_group(head.end())
    end = _statement_end(source, source.after_group(head.end()))
    otherwise = re.compile(r"\s*else\b").match(code, end) if head[1] == "if" else None
    return _statement_end(source, otherwise.end()) if otherwise else end
