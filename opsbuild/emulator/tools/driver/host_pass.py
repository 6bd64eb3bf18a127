"""Host code as CANN's host pass sees it, without the macros that only the device's pass defines.

One text serves both sides here. It is the device's, with the host's functions taken from the host's.
"""

import re
from itertools import pairwise

from opsbuild.emulator.tools.driver.outline import SIDE_KEYWORD, Declaration, outline
from opsbuild.emulator.tools.driver.scanning import Source

_LAUNCH = re.compile(r"<<\s*<")


class HostPass:
    def __init__(self, source: Source) -> None:
        self._source = source
        with source.blaming_lines():
            self._declarations = outline(source)
        self._identities = _identities(source, self._declarations)

    def missing_headers(self, device: str) -> list[str]:
        """The system headers that the user's code includes for the host alone."""
        known = {file for file, _, _ in Source(device, "").file_ranges()} | self._source.user_files()
        own = self._source.user_files()
        files = pairwise(file for file, _, _ in self._source.file_ranges())
        return [file for before, file in files if before in own and file not in known]

    def give_code(self, device: Source) -> None:
        """Where both passes declare something other than a function, the device's declaration stays."""
        host, ours, theirs = self._source, outline(device), self._declarations
        for kind, first, last, their_first, their_last in _differences(
            _identities(device, ours), self._identities
        ):
            own, other = ours[first:last], theirs[their_first:their_last]
            if kind == "equal":
                for mine, twin in zip(own, other, strict=True):
                    if (
                        _is_hosts(mine)
                        and device.text[mine.body : mine.end] != host.text[twin.body : twin.end]
                    ):
                        device.splice(mine.body, mine.end, host, twin.body, twin.end)
                continue
            for mine in own:
                # The host cannot call a function that only the device's pass has.
                if _is_hosts(mine) and _LAUNCH.search(device.code, mine.body, mine.end):
                    device.replace(mine.body, mine.end, ";")
            names = {mine.name for mine in own if mine.name}
            added = [twin for twin in other if twin.name not in names and not _is_never_run(host, twin)]
            if all(mine.name for mine in own) or all(twin.name for twin in added):
                position = ours[last].start if last < len(ours) else len(device.text)
                for twin in added:
                    device.splice(position, position, host, twin.start, twin.end)


def _differences(first: list[str], second: list[str]) -> list[tuple[str, int, int, int, int]]:
    """As difflib gives them. It takes quadratic time, so it gets only what lies between the equal ends."""
    from difflib import SequenceMatcher

    head = _common_length(first, second)
    tail = _common_length(first[head:][::-1], second[head:][::-1])
    ends = len(first) - tail, len(second) - tail
    middle = SequenceMatcher(None, first[head : ends[0]], second[head : ends[1]], autojunk=False)
    return [
        ("equal", 0, head, 0, head),
        *((kind, a + head, b + head, c + head, d + head) for kind, a, b, c, d in middle.get_opcodes()),
        ("equal", ends[0], len(first), ends[1], len(second)),
    ]


def _common_length(first: list[str], second: list[str]) -> int:
    pairs = enumerate(zip(first, second, strict=False))
    return next((index for index, (one, other) in pairs if one != other), min(len(first), len(second)))


def _is_hosts(declaration: Declaration) -> bool:
    return bool(declaration.body) and declaration.side == "host" and not declaration.is_constexpr


def _is_never_run(host: Source, declaration: Declaration) -> bool:
    """A device function that only the host's pass sees, such as one in the #else for another chip."""
    return (
        declaration.side == "device"
        and "__global__" not in host.code[declaration.start : declaration.name_end]
    )


def _identities(source: Source, declarations: list[Declaration]) -> list[str]:
    heads = (source.code[each.start : each.body + 1 if each.body else each.end] for each in declarations)
    return ["".join(SIDE_KEYWORD.sub("", head).split()) for head in heads]
