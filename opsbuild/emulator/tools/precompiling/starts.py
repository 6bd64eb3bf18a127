"""The places at which a preprocessed source can be cut into a header and the rest."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from opsbuild.cpp_text import only_preprocessed_code

# Less than this takes no longer to parse than a precompiled header takes to load.
WORTHWHILE_CHARACTERS = 100_000
_MARKER = re.compile(r'\n(# \d+ "(.*)")(?: [12])?(.*)')


class Start(NamedTuple):
    added: str
    """Its text after that of the start before it."""
    end: int
    """Where the rest begins in the source."""


def find_starts(text: str, toolkit: str) -> Iterator[Start]:
    """Each ends where the user's code goes on after much of the toolkit's or the system's.

    Its text does not say what included what, so sources that begin with the same headers share it.
    """
    pieces: list[str] = []
    foreign, depth, is_between_declarations = 0, 0, True
    for marker, following in pairwise([*_MARKER.finditer(text), None]):
        assert marker
        code = text[marker.end() : following.start() if following else None]
        if not code.strip():
            continue
        if marker[3].startswith(" 3") or marker[2].startswith(toolkit):
            foreign += len(code)
        else:
            if foreign >= WORTHWHILE_CHARACTERS and is_between_declarations:
                yield Start("".join(pieces), marker.start())
                pieces, foreign = [], 0
            # A precompiled header does not keep what a pragma has set.
            if "\n#pragma" in code:
                return
            tokens = only_preprocessed_code(code).rstrip()
            depth += sum(tokens.count(pair[0]) - tokens.count(pair[1]) for pair in ("{}", "()"))
            is_between_declarations = depth == 0 and tokens.endswith((";", "}"))
        pieces.append(f"\n{marker[1]}{marker[3]}{code}")


def rest_after(text: str, start: Start, precompiled: str) -> str:
    """The first line names the main file."""
    first, rest = text.partition("\n")[0], _MARKER.sub(r"\n\1\3", text[start.end :])
    return f'{first}\n#pragma GCC pch_preprocess "{precompiled}"{rest}'
