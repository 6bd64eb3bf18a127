"""asc_update_addr_reg takes only strides, as a device's address register follows the loops around the call.

Here the call is given those loops' counters. Where they are not plain, it is left to fail by name.
"""

import re

from opsbuild.emulator.tools.driver.outline import outline
from opsbuild.emulator.tools.driver.scanning import Source

_CALL = re.compile(r"\basc_(?:update_addr|create_iter)_reg_b(?:8|16|32)\s*(?=\()")
_LOOP = re.compile(r"\b(?:(?:for|while)\s*(?=\()|do\b)")
_COUNTS_UP = re.compile(
    r"\([\w\s:]*?\b(?P<counter>\w+)\s*=\s*(?:\([\w\s:]+\)\s*|static_cast<[\w\s:]+>\s*)?\(?0[uU]?\)?\s*;[^;]*;\s*"
    r"(?:\+\+\s*(?P=counter)|(?P=counter)\s*(?:\+\+|\+=\s*1[uU]?))\s*\)"
)


def pass_loop_counters(source: Source) -> None:
    calls = list(source.find_in_users(_CALL))
    functions = [each for each in outline(source) if each.body] if calls else []
    for call in calls:
        body = next((each.body for each in functions if each.body < call.start() < each.end), call.start())
        counters = _counters_around(source, body, call.start())
        if len(counters) == len(source.items(call.end(), source.after_group(call.end()))) and all(counters):
            turns = ", ".join(f"uint32_t({counter})" for counter in counters)
            source.insert(call.end() + 1, f"::opsbuild::emu::c::Turns<{len(counters)}>{{{{{turns}}}}}, ")


def _counters_around(source: Source, start: int, position: int) -> list[str]:
    """One for each loop, the outermost first. It is empty unless the loop counts up from 0 by 1."""
    counters = []
    for loop in _LOOP.finditer(source.code, start, position):
        body = loop.end() if loop[0] == "do" else source.after_group(loop.end())
        end = source.find_outside_groups(";{", body)
        if position < (source.after_group(end) if source.code[end] == "{" else end):
            head = _COUNTS_UP.fullmatch(source.code, loop.end(), body)
            counters.append(head["counter"] if head else "")
    return counters
