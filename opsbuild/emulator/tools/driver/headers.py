"""Which headers are the user's, whatever flag they were found through.

The checks and rewrites go by the line markers, where the preprocessor says which are system headers.
"""

import os
import re
from functools import cache
from pathlib import Path

from opsbuild.emulator.tools.driver.scanning import Source, unescape

_MARKER = re.compile(r'\n(# \d+ "(.*)"(?: [12])?)( 3(?: 4)?)?(?=\n)')
_DEVICE_CODE = re.compile(r"__(?:aicore|global|host_aicore)__|aicore\s*\]")


def with_true_owners(text: str, toolkit: Path) -> tuple[str, set[str]]:
    """The toolkit's headers become system headers, and those in a folder with device code stop being so.

    Returns the text, and the latter.
    """
    source, home = Source(text, ""), f"{(toolkit / 'asc').resolve().parent}/"
    own, runs = source.user_files(), source.file_ranges()
    files = {file for file, _, _ in runs if not file.startswith("<")}
    toolkits = {file for file in files if f"{_folder(file)}/".startswith(home)}
    others = files - own - toolkits
    folders = {_folder(file) for file, *run in runs if file in others and _DEVICE_CODE.search(text, *run)}
    adopted = {file for file in others if _folder(file) in folders - {"/usr/include"}}
    if not adopted and not own & toolkits:
        return text, set()

    def marker(found: re.Match[str]) -> str:
        file = unescape(found[2])
        return f"\n{found[1]}{'' if file in adopted else found[3] or (' 3' if file in toolkits else '')}"

    return _MARKER.sub(marker, text), adopted


def _folder(file: str) -> str:
    return _resolved(file.rpartition("/")[0])


@cache
def _resolved(folder: str) -> str:
    return os.path.realpath(folder)
