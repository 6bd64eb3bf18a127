"""Marks the statements between a GetValue and the first use of its value, for a kernel with auto-sync off.

The scalar unit goes on until it needs the value, so an instruction among them can overwrite the source first.
Only straight runs of calls are marked: anything else may use the value, as far as the text shows.
"""

import re

from opsbuild.emulator.tools.driver.scanning import Source

_KEYWORD = r"(?:if|else|for|while|do|switch|case|default|return|goto|break|continue|static)\b"
_READ = re.compile(
    rf"\s*(?!{_KEYWORD})(?P<type>(?:[\w:]+\s+)+)?(?:this\s*->\s*)?(?P<name>\w+)\s*=\s*"
    r"(?:this\s*->\s*)?(?P<tensor>\w+)(?:\[[^][]*\])?\s*\.\s*GetValue\s*"
)
_STATEMENT = re.compile(rf"\s*(?!{_KEYWORD})[\w:]")
_CALL = re.compile(r"\s*[\w:]+\s*(?:<[^;]*>)?\s*\(")
_FLAG = re.compile(r"\b(?:PipeBarrier|pipe_barrier|SetFlag|WaitFlag|set_flag|wait_flag)\b")


def mark_unused_values(source: Source) -> None:
    for start, end in source.user_ranges:
        for call in re.compile(r"\bGetValue\s*\(").finditer(source.code, start, end):
            read = _READ.fullmatch(source.code, source.statement_start(call.start()), call.end() - 1)
            after = source.after_group(call.end() - 1)
            if read is None or source.code[after : after + 1] != ";":
                continue
            if last := _end_of_unused(source, read, after + 1):
                source.insert(after + 1, " ::opsbuild::emu::MarkUnusedValue(true);")
                source.insert(last, " ::opsbuild::emu::MarkUnusedValue(false);")


def _end_of_unused(source: Source, read: re.Match[str], position: int) -> int | None:
    """After the last call that comes before the value can be needed."""
    last = None
    while True:
        end = source.find_outside_groups(";{", position)
        text = source.code[position:end]
        words = set(re.findall(r"\w+", text))
        if source.code[end : end + 1] != ";" or not _STATEMENT.match(text) or read["name"] in words:
            return last
        # Another function may use a variable that is not declared here.
        if not (read["type"] or read["tensor"] in words or _FLAG.search(text)):
            return last
        position = end + 1
        if _CALL.match(text):
            last = position
