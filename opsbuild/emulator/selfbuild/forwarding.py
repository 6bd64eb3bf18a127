"""CANN has thousands of headers. Most of them here only include others, as include/forwarding/ says.

A table has sections. `[a.h b.h]` names what the headers below it include, and `[]` that they include nothing.
Below `[-> path]` are links to that path, and below `[-> folder/]` links to their namesakes in that folder.
A header is named by its path in the toolkit folder, in which `{x y}` stands for each of its words,
and `%` for the name of the folder that holds the header.
"""

import re
from collections.abc import Iterator
from pathlib import Path

_TOKEN = re.compile(r"\[(?P<heading>[^]]*)\]|(?P<paths>(?:\{[^}]*\}|[^\s{[])+)")
_COMMENT = re.compile(r"#.*")
_CHOICE = re.compile(r"\{([^}]*)\}")
_LINK = "->"


def forwarding_headers(sources: Path) -> dict[str, str]:
    """Each header's path and text. One that is in several sections includes what they all name."""
    includes: dict[str, dict[str, None]] = {}
    links = forwarding_links(sources)
    linked = tuple(f"{link}/" for link in links)
    for heading, path in _rows(sources):
        if _LINK not in heading:
            # Written through a link, it could replace a header that has text of its own.
            while path.startswith(linked):
                link = next(each[:-1] for each in linked if path.startswith(each))
                path = links[link] + path.removeprefix(link)
            includes.setdefault(path, {}).update(dict.fromkeys(heading))
    return {path: "".join(f"#include <{name}>\n" for name in names) for path, names in includes.items()}


def forwarding_links(sources: Path) -> dict[str, str]:
    """Each link's path and target."""
    targets = {path: heading[1] for heading, path in _rows(sources) if _LINK in heading}
    return {path: to + Path(path).name if to.endswith("/") else to for path, to in targets.items()}


def _rows(sources: Path) -> Iterator[tuple[list[str], str]]:
    for table in sorted((sources / "include/forwarding").glob("*.txt")):
        heading: list[str] = []
        for token in _TOKEN.finditer(_COMMENT.sub("", table.read_text(encoding="utf-8"))):
            if token["paths"]:
                for path in _expanded(token["paths"]):
                    yield heading, path.replace("%", path.split("/")[-2]) if "%" in path else path
            else:
                heading = token["heading"].split()


def _expanded(pattern: str) -> Iterator[str]:
    if not (choice := _CHOICE.search(pattern)):
        yield pattern
        return
    for word in choice[1].split():
        yield from _expanded(pattern[: choice.start()] + word + pattern[choice.end() :])
