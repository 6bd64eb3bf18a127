"""What SIMT functions need of the driver: launch bounds, math, arrays and the order of a warp's calls."""

import re
from collections.abc import Iterator

from opsbuild.emulator.tools.driver.outline import SIDE_KEYWORD, Declaration, outline
from opsbuild.emulator.tools.driver.scanning import Source

SIMT = "::opsbuild::emu::simt"
_DEFAULT_BOUND, _LARGEST_BOUND = "1024", "2048"
_BOUND = re.compile(r"__(launch_bounds|maxnreg)__\s*(?=\()")
KEYWORD = re.compile(r"__simt_(?:vf|callee)__")
_OWN_NAMESPACE = re.compile(r"namespace own (?=\{)")
_OWN_FUNCTION = re.compile(r"\b(?:float|int|long|bool|void|T|uint64_t) (\w+)\(")
_CALL = re.compile(r"(?<![\w.>:])(::\s*)?([a-z_]\w*)(?=\s*(?:<[\w\s:]*>\s*)?\()")
_NAME = re.compile(r"\b\w+(?=\s*[(<])")
_IN_SOURCE_ORDER = re.compile(r"(__attribute__\(\(.*\)\)) void InSourceOrder")
_LOOP = re.compile(r"\b(?:(?:for|while)\s*(?=\()|do\b)")
_ARRAY = re.compile(
    r"(?<=[;{}])\s*(?!(?:return|else|do|delete|static|extern|using|typedef|const|constexpr)\b)"
    r"(?:\w+(?:::\w+|<[^;{}()]*>)*(?:\s+|\s*\*+\s*))+\w+\s*\["
)
_ARRAY_NAME = re.compile(r"(\w+)\s*(?:\[[^\]]*\]\s*)+(?:$|[={])")
_IN_UB = re.compile(r"__ubuf__[^*\[]*\[|\b(?:const|constexpr|static)\b[^*\[]*\[")
_LOCAL_CLASS = re.compile(r"\b(?:struct|class|union)\b[^;]*\{")
_JUMP = re.compile(r"\b(?:goto|switch)\b")
# The calls at which lanes wait for each other.
_MEETING = re.compile(
    r"asc_(?:shfl\w*|reduce_(?:add|max|min)|all|any|ballot|activemask|threadfence\w*)|Warp\w+Sync|WarpActiveMask"
    r"|ThreadFence|Uni|shfl(?:_up|_down|_xor)?|any|all|ballot|sync|coalesced_threads|binary_partition"
)


def is_all_simt(source: Source) -> bool:
    """With --enable-simt, every device function is a thread's."""
    return " LaunchGrid(const Grid&" in source.code


def has_threads(source: Source) -> bool:
    return is_all_simt(source) or (any(source.find_in_users(KEYWORD)) and " MarkLines(" in source.code)


def thread_functions(source: Source) -> list[Declaration]:
    if not has_threads(source):
        return []
    all_simt = is_all_simt(source)
    return [
        each
        for each in outline(source)
        if each.body and (each.side != "host" if all_simt else KEYWORD.search(_head(source, each)))
    ]


def called_names(source: Source, start: int, end: int) -> set[str]:
    return set(_NAME.findall(source.code, start, end))


def callers_of(source: Source, functions: list[Declaration], names: set[str]) -> set[str]:
    """These names, and those of the functions that lead to one."""
    called = {each: called_names(source, each.body, each.end) for each in functions}
    while more := {each.name for each in functions if called[each] & names} - names:
        names = names | more
    return names


def prepare_simt(source: Source) -> None:
    if marked := thread_functions(source):
        functions = [each for each in outline(source) if each.name]
        _check_bounds(source, functions, marked)
        _call_own_functions(source, functions, marked)
        _mark_meetings(source, marked)
        for function in marked:
            _count_arrays(source, function)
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
        source.insert(function.body + 1, f" {SIMT}::Enter<({bound})>(__func__);")


def _bound(source: Source, function: Declaration) -> str:
    found = _BOUND.search(source.code, function.start, function.body or function.end)
    if found is None:
        return ""
    arguments = source.one_line(found.end(), source.after_group(found.end()))
    return f"{SIMT}::BoundOfRegisters<{arguments}>()" if found[1] == "maxnreg" else arguments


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
                source.replace(*call.span(), f"{SIMT}::own::{call[2]}")


def _mark_meetings(source: Source, marked: list[Declaration]) -> None:
    called = {each: called_names(source, each.body, each.end) for each in marked}
    meetings = {name for names in called.values() for name in names if _MEETING.fullmatch(name)}
    meetings = callers_of(source, marked, meetings)
    attributes = _IN_SOURCE_ORDER.search(source.text) if meetings else None
    for function in (each for each, names in called.items() if names & meetings):
        keyword = SIDE_KEYWORD.search(source.code, function.start, function.name_end)
        if keyword and attributes:
            source.insert(keyword.start(), f" {attributes[1]} ")
        for start, end in _loop_bodies(source, function):
            if meetings & called_names(source, start, end):
                source.insert(start, f" {{ const {SIMT}::LoopTurn opsbuild_turn; ")
                source.insert(end, " } ")


def _count_arrays(source: Source, function: Declaration) -> None:
    code = source.code
    if function.is_constexpr or _LOCAL_CLASS.search(code, function.body, function.end):
        return
    # Nothing may jump past a variable that has a constructor, so there each array is counted alone.
    may_jump = _JUMP.search(code, function.body, function.end)
    for found in _ARRAY.finditer(code, function.body, function.end):
        end = source.find_outside_groups(";", found.start())
        names = [
            name[1]
            for item in source.split_list(found.start(), end)
            if (name := _array_name(code[slice(*item)]))
        ]
        if names and code[end] == ";" and not _IN_UB.search(found[0]):
            variable = "" if may_jump else f"opsbuild_room_of_{names[0]}"
            sizes = " + ".join(f"sizeof({name})" for name in names)
            source.insert(end + 1, f" {SIMT}::StackArray {variable}{{ptrdiff_t({sizes})}};")


def _array_name(declarator: str) -> re.Match[str] | None:
    found = _ARRAY_NAME.search(declarator)
    return found if found and "=" not in declarator[: found.start()] else None


def _loop_bodies(source: Source, function: Declaration) -> Iterator[tuple[int, int]]:
    for loop in _LOOP.finditer(source.code, function.body, function.end):
        start = loop.end() if loop[0] == "do" else source.after_group(loop.end())
        yield start, statement_end(source, start)


def statement_end(source: Source, start: int) -> int:
    code = source.code
    head = re.compile(r"\s*(?:(if|for|while|switch)\b(?:\s*constexpr)?\s*|(do)\b|(?=\{))").match(code, start)
    if head is None:
        return source.find_outside_groups(";", start) + 1
    if head[2]:
        return source.find_outside_groups(";", statement_end(source, head.end())) + 1
    if not head[1]:
        return source.after_group(head.end())
    end = statement_end(source, source.after_group(head.end()))
    otherwise = re.compile(r"\s*else\b").match(code, end) if head[1] == "if" else None
    return statement_end(source, otherwise.end()) if otherwise else end
