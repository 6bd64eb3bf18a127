"""Host code as CANN's host pass sees it, without the macros that only the device's pass defines.

One text serves both sides here. It is the device's, with the host's code taken from the host's.
"""

import re
from itertools import pairwise
from typing import NamedTuple

from opsbuild.emulator.tools.driver.host_versions import HostVersions, declared_names, is_hosts, is_shared
from opsbuild.emulator.tools.driver.outline import SIDE_KEYWORD, Declaration, outline
from opsbuild.emulator.tools.driver.scanning import Source

_LAUNCH = re.compile(r"<<\s*<")
_DIRECTIVE = re.compile(r"\n#.*")


class _Gap(NamedTuple):
    """Declarations that stand in the same place in the two passes, and differ."""

    own: list[Declaration]
    hosts: list[Declaration]
    position: int


class HostPass:
    def __init__(self, source: Source) -> None:
        self._source = source
        with source.blaming_lines():
            self._declarations = outline(source)
        self._identities = _identities(source, self._declarations)

    def missing_headers(self, device: str) -> list[str]:
        """The system headers that the user's code includes for the host alone."""
        own = self._source.user_files()
        known = own | {file for file, _, _ in Source(device, "").file_ranges()}
        files = pairwise(file for file, _, _ in self._source.file_ranges())
        return [file for before, file in files if before in own and file not in known]

    def give_code(self, device: Source) -> None:
        host = self._source
        twins, gaps = self._match(device)
        with host.blaming_lines():
            versions = HostVersions(host, self._declarations, self._differing(device, twins, gaps))

        def put(start: int, end: int, twin: Declaration) -> None:
            device.splice(start, end, host, twin.start, versions.text(twin.start, twin.end))

        for mine, twin in twins:
            if twin in versions.copied:
                put(mine.end, mine.end, twin)
            elif is_hosts(host, twin) and not _is_same(device, mine, versions.text(twin.start, twin.end)):
                put(mine.start, mine.end, twin)
        for own, others, position in gaps:
            variables = {
                name for twin in others if is_hosts(host, twin) for name in declared_names(host, twin)
            }
            for mine in (each for each in own if is_hosts(device, each)):
                if variables & set(declared_names(device, mine)):
                    device.replace(mine.start, mine.end)
                # The host cannot call a function that only the device's pass has.
                elif mine.body and _LAUNCH.search(device.code, mine.body, mine.end):
                    device.replace(mine.body, mine.end, ";")
            functions = {mine.name for mine in own if mine.name}
            added = [twin for twin in others if twin.name not in functions and not _is_never_run(host, twin)]
            if not (all(mine.name for mine in own) or all(twin.name for twin in added)):
                added = [twin for twin in added if self._can_be_added(twin, device, own)]
            for twin in (each for each in others if each in added or each in versions.copied):
                put(position, position, twin)

    def _can_be_added(self, twin: Declaration, device: Source, own: list[Declaration]) -> bool:
        """Among other declarations that differ. The braces of a class or a namespace cannot."""
        if any(each.scope != twin.scope or not (each.name or declared_names(device, each)) for each in own):
            return False
        names = declared_names(self._source, twin)
        taken = {name for each in own if not is_hosts(device, each) for name in declared_names(device, each)}
        return bool(twin.name or (names and not twin.owner)) and taken.isdisjoint(names)

    def _match(self, device: Source) -> tuple[list[tuple[Declaration, Declaration]], list[_Gap]]:
        ours, theirs = outline(device), self._declarations
        twins: list[tuple[Declaration, Declaration]] = []
        gaps = []
        for kind, first, last, their_first, their_last in _differences(
            _identities(device, ours), self._identities
        ):
            own, others = ours[first:last], theirs[their_first:their_last]
            if kind == "equal":
                twins += zip(own, others, strict=True)
            else:
                gaps.append(_Gap(own, others, ours[last].start if last < len(ours) else len(device.text)))
        # The two passes may reach one header at different points.
        unmatched = {_origin(device, mine): (mine, gap) for gap in gaps for mine in gap.own}
        for gap in gaps:
            for twin in list(gap.hosts):
                if moved := unmatched.pop(_origin(self._source, twin), None):
                    twins.append((moved[0], twin))
                    moved[1].own.remove(moved[0])
                    gap.hosts.remove(twin)
        return twins, gaps

    def _differing(
        self, device: Source, twins: list[tuple[Declaration, Declaration]], gaps: list[_Gap]
    ) -> set[Declaration]:
        host = self._source
        found = {
            twin
            for mine, twin in twins
            if twin.body and is_shared(twin) and not _is_same(device, mine, host.text[twin.start : twin.end])
        }
        names = {
            (mine.owner, name) for gap in gaps for mine in gap.own for name in declared_names(device, mine)
        }
        classes = {twin.owner for _, twin in twins if twin.owner}
        for twin in (twin for gap in gaps for twin in gap.hosts):
            if twin.owner in classes or any(
                (twin.owner, name) in names for name in declared_names(host, twin)
            ):
                found.add(twin)
        return found


def _is_same(source: Source, declaration: Declaration, other: str) -> bool:
    text = source.text[declaration.start : declaration.end]
    return text == other or _DIRECTIVE.sub("", text).split() == _DIRECTIVE.sub("", other).split()


def _origin(source: Source, declaration: Declaration) -> tuple[str, int, str]:
    file, line = source.place(declaration.start)
    return file.rpartition("/")[2], line, _identities(source, [declaration])[0]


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


def _is_never_run(host: Source, declaration: Declaration) -> bool:
    """A device function that only the host's pass sees, such as one in the #else for another chip."""
    return (
        declaration.side == "device"
        and "__global__" not in host.code[declaration.start : declaration.name_end]
    )


def _identities(source: Source, declarations: list[Declaration]) -> list[str]:
    identities = []
    for each in declarations:
        head = source.code[each.start : each.body + 1 if each.body else each.end]
        if '"' in head and not each.name:
            head = _DIRECTIVE.sub("", source.text[each.start : each.end])
        identities.append("".join(SIDE_KEYWORD.sub("", head).split()))
    return identities
