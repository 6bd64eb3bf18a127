"""Says where in the project a header lies that a compiler did not find."""

import os
import re
from pathlib import Path

from opsbuild.builder.opbase import is_opbase_header, missing_hint
from opsbuild.project.config import FILE_NAME

_MISSING = re.compile(r"fatal error: (?:'(.+)' file not found|(.+): No such file or directory)")
_NOT_SEARCHED = ("build", "build_out", "node_modules", "__pycache__")
_SUBMODULE = re.compile(r"^\s*path\s*=\s*(.+?)\s*$", re.MULTILINE)
_MOST_PLACES = 3


def header_hint(error: str, root: Path) -> str:
    """A line for the error's hint, or nothing."""
    if not (missing := _MISSING.search(error)):
        return ""
    name = re.sub(r"^(\.\.?/)+", "", missing[1] or missing[2])
    if is_opbase_header(name):
        return f"{missing_hint(name, root)}\n"
    files = _files_named(Path(name).name, root)
    if folders := [
        file.removesuffix(name).rstrip("/") or "." for file in files if f"/{file}".endswith(f"/{name}")
    ]:
        places = " and ".join(folders[:_MOST_PLACES])
        if name != (missing[1] or missing[2]):
            return f"{name} is in {places}. Correct the path in the #include.\n"
        return f"{name} is in {places}. Add `include: [{folders[0]}]` to {root / FILE_NAME}.\n"
    if empty := _empty_submodules(root):
        return f"The submodule {empty[0]} is empty. If it has {name}, run `git submodule update --init`.\n"
    return f"The project has {' and '.join(files[:_MOST_PLACES])}. Check the #include.\n" if files else ""


def _files_named(name: str, root: Path) -> list[str]:
    found = []
    for parent, subfolders, names in os.walk(root):
        is_foreign = parent != str(root) and {"pyvenv.cfg", "CMakeCache.txt"}.intersection(names)
        subfolders[:] = (
            [] if is_foreign else (f for f in subfolders if f[0] != "." and f not in _NOT_SEARCHED)
        )
        found += [os.path.relpath(f"{parent}/{name}", root)] if name in names and not is_foreign else []
    return sorted(found, key=lambda file: (file.count("/"), file))


def _empty_submodules(root: Path) -> list[Path]:
    lists = filter(Path.is_file, (folder / ".gitmodules" for folder in (root, root.parent)))
    folders = (
        file.parent / path for file in lists for path in _SUBMODULE.findall(os.fsdecode(file.read_bytes()))
    )
    return [folder for folder in folders if folder.is_relative_to(root) and not any(folder.glob("*"))]
