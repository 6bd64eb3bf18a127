"""Puts a counter before each statement of preprocessed C++, and reads what the counters left.

A unit carries its own notes, and writes them when it is loaded. So counts never meet another build's notes.
"""

import hashlib
import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from opsbuild.emulator.tools.coverage.statements import find_statements
from opsbuild.emulator.tools.driver.scanning import Source

FOLDER_VARIABLE = "OPSBUILD_COUNTS"
"""Names the folder in which a run leaves a file for each unit."""
_COUNTER_BYTES = 8
_KEY_MARK = re.compile(r"OpsbuildKeyIsChosen\(([0-9a-f]+)\)")


class Probe(NamedTuple):
    file: str
    line: int
    on_device: bool
    hits: int


class Counts(NamedTuple):
    """One unit's."""

    probes: list[Probe]
    chosen_keys: set[tuple[str, str]]  # Each with its operator's type.


def key_mark(op_type: str, key: str) -> str:
    """A statement for the way into a kernel that one tiling key takes. It does nothing until it is probed."""
    return f'(void)"OpsbuildKeyIsChosen({json.dumps([op_type, key]).encode().hex()})";'


def with_probes(source: Source, left_out: str = "", *, in_constexpr: bool = True) -> Source:
    """Every token keeps its line. `left_out` is a folder whose headers are not the user's.

    Before C++14 a constexpr function has room for one statement only.
    """
    places: list[tuple[int, int, bool]] = []
    files: dict[str, int] = {}
    keys: list[list[str]] = []

    def rewrite(edited: Source) -> None:
        own = _without(source, left_out) if left_out else source.only_users()
        for statement in find_statements(own):
            if statement.function.is_constexpr and not in_constexpr:
                continue
            file, line = source.place(statement.start)
            count = f"(!__builtin_is_constant_evaluated() && ::OpsbuildCount({len(places)}))"
            # Ahead of any pragma that belongs to the statement. An `else` still finds its own `if`.
            text = f" if {count} {{}} else " if statement.is_alone else f" (void){count}; "
            edited.insert(own.skip_back(statement.start), text)
            places.append((files.setdefault(file, len(files)), line, statement.function.side != "host"))
        for mark in _KEY_MARK.finditer(source.text):
            edited.replace(mark.start() - 1, mark.end() + 1, f"::OpsbuildCount({len(places) + len(keys)})")
            keys.append(json.loads(bytes.fromhex(mark[1])))
        if count_all := len(places) + len(keys):
            names = [os.path.abspath(file) for file in files]  # noqa: PTH100 - it also drops each `..`
            edited.prepend(_runtime(json.dumps([names, places, keys]), count_all))

    return source.rewritten(rewrite)


def read_counts(folder: Path) -> Iterator[Counts]:
    for file in sorted(folder.iterdir()):
        notes, _, rest = file.read_bytes().partition(b"\0")
        if not notes:  # Its program was killed as it started.
            continue
        names, places, keys = json.loads(notes)
        hits = memoryview(rest).cast("Q").tolist()
        yield Counts(
            [Probe(names[name], *place, count) for (name, *place), count in zip(places, hits, strict=False)],  # type: ignore[call-arg]
            {(key[0], key[1]) for key, count in zip(keys, hits[len(places) :], strict=True) if count},
        )


def _without(source: Source, folder: str) -> Source:
    own = source.only_users()
    pieces, position = [], 0
    for file, start, end in source.file_ranges():
        if file.startswith(f"{folder}/"):
            pieces += [own.code[position:start], " " * (end - start)]
            position = end
    own.code = "".join([*pieces, own.code[position:]])
    return own


def _runtime(notes: str, counters: int) -> str:
    # With its last zero, the text ends where a counter may begin.
    notes += " " * (-(len(notes) + 1) % _COUNTER_BYTES)
    literal = json.dumps(notes).replace("?", "\\?")
    code = re.sub(r"//.*", "", Path(__file__).with_name("counters.h").read_text(encoding="ascii"))
    return (
        f"static const char opsbuildNotes[] = {literal};\n"
        f'static const char opsbuildUnit[] = "{hashlib.sha256(notes.encode()).hexdigest()[:32]}";\n'
        f'static const char opsbuildVariable[] = "{FOLDER_VARIABLE}";\n'
        f"static unsigned long opsbuildSpare[{counters}];\n{code}"
    )
