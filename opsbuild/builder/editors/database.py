"""Each item's commands lie in build/.opsbuild-editor/, and compile_commands.json is the sum of them."""

import hashlib
import json
import os
import re
import shutil
import zlib
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from opsbuild import __version__, progress
from opsbuild.builder.files import write_if_changed
from opsbuild.emulator.selfbuild.compiler import find_compiler
from opsbuild.errors import OpsbuildError
from opsbuild.ownership import claim_while_unchanged
from opsbuild.project.closure import CODE_SUFFIXES
from opsbuild.project.includes import files_under
from opsbuild.project.items import Item
from opsbuild.project.project import Project
from opsbuild.workspace import Workspace

FILE_NAME = "compile_commands.json"
FOLDER_NAME = ".opsbuild-editor"
_COMMANDS = "commands.json"
_STAMP = "stamp"
_FORMAT = 1


class Command(NamedTuple):
    file: Path
    language: str
    flags: Sequence[str]
    """Many files have the same, so they go into a response file."""
    after: Sequence[Path] = ()
    """The headers that its includer has read before it."""


def item_folder(project: Project, item: Item) -> Path:
    return project.build_folder / FOLDER_NAME / f"{zlib.crc32(os.fsencode(project.relative(item.path))):08x}"


def is_current(workspace: Workspace, item: Item, build: str = "") -> bool:
    """With `build`, only if its commands were stored with the same."""
    with suppress(OSError, ValueError):
        stamp, _, stored = (item_folder(workspace.project, item) / _STAMP).read_text("ascii").partition(" ")
        return stamp == _stamp(workspace, item) and build in ("", stored)
    return False


def store(workspace: Workspace, item: Item, commands: Iterable[Command], build: str = "") -> None:
    """Of several commands for one file, the first counts."""
    folder, compiler = item_folder(workspace.project, item), find_compiler().command[0]
    stamp = _stamp(workspace, item)
    flag_files: dict[tuple[str, ...], Path] = {}
    entries: dict[str, list[str]] = {}
    for command in commands:
        if (flags := tuple(command.flags)) not in flag_files:
            flag_files[flags] = _flag_file(folder, flags)
        earlier = (word for header in command.after for word in ("-include", str(header)))
        words = [compiler, "-x", command.language, f"@{flag_files[flags]}", *earlier, "-c", str(command.file)]
        entries.setdefault(str(command.file), words)
    places = {"root": workspace.project.root, "path": item.path, "folder": item.folder}
    content = json.dumps({"format": _FORMAT, **places, "entries": entries}, default=str).encode()
    write_if_changed(folder / _COMMANDS, content)
    write_if_changed(folder / _STAMP, f"{stamp} {build}")
    for unused in set(folder.glob("*.flags")) - set(flag_files.values()):
        unused.unlink()


def publish(project: Project) -> None:
    """A file that several items include is read as its own item reads it."""
    entries: dict[str, list[str]] = {}
    for record in sorted((project.build_folder / FOLDER_NAME).glob(f"*/{_COMMANDS}")):
        item = _read_record(project, record)
        if item is None:
            shutil.rmtree(record.parent)
            continue
        entries |= {
            file: words
            for file, words in item["entries"].items()
            if file not in entries or file.startswith(f"{item['folder']}/")
        }
    rows = (
        {"directory": str(project.root), "file": file, "arguments": words} for file, words in entries.items()
    )
    text = ",\n".join(json.dumps(row, ensure_ascii=False) for row in rows)
    content = os.fsencode(f"[\n{text}\n]\n")
    try:
        target = claim_while_unchanged(project.build_folder, FILE_NAME, content)
    except OpsbuildError as error:
        progress.reporter().detail(f"{error.message}, so editors will go by that one.\n")
        return
    # An editor may read it at any moment.
    draft = project.build_folder / FOLDER_NAME / FILE_NAME
    if not target.exists() or target.read_bytes() != content:
        draft.write_bytes(content)
        draft.replace(target)


def link(place: Path, target: Path) -> None:
    """`place` lies in an item's folder. One below another link would lie among the user's files."""
    if place.parent.resolve() != _unresolved(place.parent):
        return
    if not place.is_symlink() and place.is_dir():
        shutil.rmtree(place)
    if not place.is_symlink() or place.readlink() != target:
        place.parent.mkdir(parents=True, exist_ok=True)
        place.unlink(missing_ok=True)
        place.symlink_to(target)


def _read_record(project: Project, record: Path) -> Any:
    """None if it is damaged, if its item has gone, or if it came here with a copy of the project."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        item = json.loads(record.read_bytes())
        if (item["format"], item["root"]) == (_FORMAT, str(project.root)) and Path(item["path"]).exists():
            return item
    return None


def _stamp(workspace: Workspace, item: Item) -> str:
    """Changes with the item's code, its place, the project's settings and the toolkit."""
    files = files_under(item.folder, skipped=("build", "build_out"))
    times = [(str(file), file.stat().st_ctime_ns) for file in files if file.suffix in CODE_SUFFIXES]
    facts = (__version__, _FORMAT, workspace.toolkit.home, workspace.project.config, times)
    return hashlib.sha256(ascii(facts).encode()).hexdigest()


def _unresolved(folder: Path) -> Path:
    """Where it would be if no link led out of build/.opsbuild-editor/."""
    top = next(parent for parent in folder.parents if parent.name == FOLDER_NAME)
    return top.resolve() / folder.relative_to(top)


def _flag_file(folder: Path, flags: Sequence[str]) -> Path:
    """The name follows the text, since an editor watches only the database for changes."""
    content = os.fsencode("".join(re.sub(r"""[\s\\"']""", r"\\\g<0>", flag) + "\n" for flag in flags))
    file = folder / f"{hashlib.sha256(content).hexdigest()[:16]}.flags"
    write_if_changed(file, content)
    return file
