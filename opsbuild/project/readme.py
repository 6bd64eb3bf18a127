"""Reads a folder's README."""

import re
from pathlib import Path

from opsbuild.project.discovery import read_source

_READMES = ("readme.md", "readme_en.md")
_CODE_BLOCK = re.compile(r"^[ \t>]*(```|~~~)[^\n`]*\n(.*?)^[ \t>]*\1", re.MULTILINE | re.DOTALL)


def read_readme(folder: Path) -> str:
    files = sorted(file for file in folder.glob("*.[mM][dD]") if file.name.lower() in _READMES)
    text = read_source(files[0]) if files else ""
    # A web page or a Chinese keyboard leaves spaces that look like any other.
    return re.sub(r"[^\S\n\t]", " ", "\n".join(text.splitlines()))


def code_blocks(readme: str) -> list[str]:
    return [block for _, block in _CODE_BLOCK.findall(readme)]
