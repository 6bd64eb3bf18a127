"""The folder that a kernel's tests run in.

They reach their data scripts as ../../../../<operator>/..., so it is build/tests/ut/op_kernel of a
folder that has links to the project's own.
"""

import os
import shlex
import shutil
from pathlib import Path


def tests_folder(top: Path) -> Path:
    return top / "build/tests/ut/op_kernel"


def fresh_folder(top: Path, root: Path, tests: Path) -> Path:
    """With the scripts that an operator's CMake may copy there: those that it names, and those beside it."""
    folder = _mirror(top, root)
    folder.mkdir(parents=True)
    listing = tests / "CMakeLists.txt"
    named = listing.read_bytes() if listing.is_file() else b""
    for script in tests.rglob("*.py"):
        if script.parent == tests or b"/" + os.fsencode(script.name) in named:
            shutil.copyfile(script, folder / script.name)
    return folder


def copy_folder(top: Path, root: Path, original: Path) -> None:
    shutil.copytree(original, _mirror(top, root), symlinks=True)


def python_folder(folder: Path, python: str) -> Path:
    """For PATH. A link would not find its virtual environment."""
    folder.mkdir(parents=True, exist_ok=True)
    for name in ("python", "python3"):
        (folder / name).write_text(f'#!/bin/sh\nexec {shlex.quote(python)} "$@"\n', encoding="utf-8")
        (folder / name).chmod(0o755)
    return folder


def _mirror(top: Path, root: Path) -> Path:
    if top.exists():
        shutil.rmtree(top)
    top.mkdir(parents=True)
    for entry in root.iterdir():
        if entry.name != "build" and not top.is_relative_to(entry):
            (top / entry.name).symlink_to(entry)
    return tests_folder(top)
