"""CANN has thousands of headers. Most of them here only include others, as include/forwarding/ says.

A table has sections. `[a.h b.h]` names what the headers below it include, and `[]` that they include nothing.
A header is named by its path in the toolkit folder, in which `{x y}` stands for each of its words.
"""

import re
from collections.abc import Iterator
from pathlib import Path

_TOKEN = re.compile(r"\[(?P<includes>[^]]*)\]|(?P<paths>(?:\{[^}]*\}|[^\s{[])+)")
_COMMENT = re.compile(r"#.*")
_CHOICE = re.compile(r"\{([^}]*)\}")


def forwarding_headers(sources: Path) -> dict[str, str]:
    """Each header's path and text. One that is in several sections includes what they all name."""
    includes: dict[str, dict[str, None]] = {}
    for table in sorted((sources / "include/forwarding").glob("*.txt")):
        section: dict[str, None] = {}
        for token in _TOKEN.finditer(_COMMENT.sub("", table.read_text(encoding="utf-8"))):
            if token["paths"]:
                for path in _expanded(token["paths"]):
                    includes.setdefault(path, {}).update(section)
            else:
                section = dict.fromkeys(token["includes"].split())
    return {path: "".join(f"#include <{name}>\n" for name in names) for path, names in includes.items()}


def _expanded(pattern: str) -> Iterator[str]:
    if not (choice := _CHOICE.search(pattern)):
        yield pattern
        return
    for word in choice[1].split():
        yield from _expanded(pattern[: choice.start()] + word + pattern[choice.end() :])
