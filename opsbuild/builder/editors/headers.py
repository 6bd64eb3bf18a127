"""A header often compiles only after those that its includer names before it."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from opsbuild.builder.editors.database import Command
from opsbuild.cpp_text import without_comments
from opsbuild.project.discovery import read_source
from opsbuild.project.includes import existing_file

_DIRECTIVE = re.compile(r'^[ \t]*#[ \t]*(?:include[ \t]*["<]([^">\n\0]+)|(if|el|endif))', re.MULTILINE)
_DEEPEST = 200  # As in compilers.


def with_headers(sources: Iterable[Command], search_path: Sequence[Path], root: Path) -> Iterator[Command]:
    """The sources, and each header below `root` that they reach, with the flags of the first that does."""
    sources = list(sources)
    seen = {source.file for source in sources}

    def follow(includer: Command, depth: int) -> Iterator[Command]:
        # For each open #if, the headers of its branch so far.
        branches: list[list[Path]] = [list(includer.after)]
        for name, condition in _DIRECTIVE.findall(without_comments(read_source(includer.file))):
            if condition in ("el", "endif") and len(branches) > 1:
                branches.pop()
            if condition in ("if", "el"):
                branches.append([])
            if condition:
                continue
            places = (existing_file(folder, name) for folder in (includer.file.parent, *search_path))
            header = next(filter(None, places), None)
            header = header and _real(header, root)
            if header and header not in seen and header.is_relative_to(root) and depth < _DEEPEST:
                seen.add(header)
                earlier = tuple(dict.fromkeys(each for branch in branches for each in branch))
                command = includer._replace(file=header, after=earlier)
                yield command
                yield from follow(command, depth + 1)
            # The compiler knows where the toolkit's and the system's are.
            branches[-1].append(header or Path(name))

    yield from sources
    for source in sources:
        yield from follow(source, 0)


def _real(header: Path, root: Path) -> Path:
    """A header that was found through a link in build/ is the user's file."""
    return Path(os.path.realpath(header)) if header.is_relative_to(root / "build") else header
