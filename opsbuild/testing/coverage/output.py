"""Coverage as a summary for the terminal, as an lcov file, and as the rows of a page."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from opsbuild.testing.coverage.model import Coverage, FileCoverage, KeyCoverage

_SHOWN_PLACES = 20
_SHOWN_IN_A_PLACE = 12


class Row(NamedTuple):
    number: int
    text: str
    hits: int | None
    state: str  # "hit", "partly", "missed", or nothing for a line that starts no statement.


def summary_lines(coverage: Coverage) -> Iterator[str]:
    tallies = ", ".join(f"{tally} {name} ({tally.percent}%)" for name, tally in coverage.tallies.items())
    yield f"Coverage: {tallies or 'nothing was measured'}"
    places = [*_missed_keys(coverage), *(line for file in coverage.files for line in _missed_lines(file))]
    yield from (f"  {place}" for place in places[:_SHOWN_PLACES])
    if len(places) > _SHOWN_PLACES:
        yield f"  and {len(places) - _SHOWN_PLACES} more; --html FILE shows them all"
    yield from (f"  {reason}" for reason in coverage.unmeasured)


def keys_by_kernel(coverage: Coverage) -> list[list[KeyCoverage]]:
    return [list(keys) for _, keys in groupby(coverage.keys, lambda key: (key.path, key.operator, key.soc))]


def missed_ranges(file: FileCoverage) -> list[tuple[int, int]]:
    """Lines with no statement, such as comments, do not end a range."""
    runs = (
        list(lines) for ran, lines in groupby(sorted(file.counts), lambda n: file.counts[n] > 0) if not ran
    )
    return [(lines[0], lines[-1]) for lines in runs]


def source_rows(file: FileCoverage) -> Iterator[Row]:
    partly = set(file.partly)
    for number, text in enumerate(file.source.removesuffix("\n").split("\n"), start=1):
        count = file.counts.get(number)
        state = "" if count is None else "partly" if number in partly else "hit" if count else "missed"
        yield Row(number, text, count, state)


def lcov_text(coverage: Coverage) -> str:
    """A line that ran in part has a branch that was taken, and one that was not."""
    lines = []
    for file in coverage.files:
        lines += ["TN:", f"SF:{file.path}"]
        for line in file.partly:
            lines += [f"BRDA:{line},0,0,{file.counts.get(line, 0)}", f"BRDA:{line},0,1,0"]
        lines += [f"BRF:{2 * len(file.partly)}", f"BRH:{len(file.partly)}"] if file.partly else []
        lines += [f"DA:{line},{count}" for line, count in sorted(file.counts.items())]
        lines += [f"LF:{file.tally.total}", f"LH:{file.tally.reached}", "end_of_record"]
    return "".join(f"{line}\n" for line in lines)


def _missed_keys(coverage: Coverage) -> Iterator[str]:
    for keys in keys_by_kernel(coverage):
        missed = [key.key + (f" ({key.instance})" if key.instance else "") for key in keys if not key.chosen]
        if missed:
            name = f"{keys[0].operator} [{keys[0].soc}]"
            yield f"never chosen: {name} tiling key{'s' * (len(missed) > 1)} {_listed(missed)}"


def _missed_lines(file: FileCoverage) -> Iterator[str]:
    if ranges := missed_ranges(file):
        names = [str(first) if first == last else f"{first}-{last}" for first, last in ranges]
        yield f"never ran:    {file.path}:{_listed(names)}"
    if file.partly:
        yield f"ran in part:  {file.path}:{_listed(list(map(str, file.partly)))}"


def _listed(names: list[str]) -> str:
    more = len(names) - _SHOWN_IN_A_PLACE
    return ", ".join(names[:_SHOWN_IN_A_PLACE]) + (f" and {more} more" if more > 0 else "")
